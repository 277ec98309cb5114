//! Regions that are paused or unloaded.

use super::super::rollback::systems;
use super::*;

#[test]
fn a_paused_heap_costs_nothing_and_goes_on_as_if_no_time_had_passed() {
    let (mut world, ids) = heap(120, 5);
    let lift =
        world.spawn(BodyDef::kinematic().at(xy(20.0, 3.0)).velocity(xy(0.0, 1.0)).shape(unit_box())).unwrap();
    let restless = world.spawn(crate_at(20.0, 4.0).can_sleep(false)).unwrap();
    let outsider = world.spawn(crate_at(60.0, 90.0)).unwrap();
    let (ids, mut unpaused) = ([&ids[..], &[lift, restless]].concat(), world.clone());
    world.pause(slab(-40.0, 40.0)).unwrap();
    world.add_field(FieldDef::uniform(xy(0.0, 0.0))).unwrap();
    assert_survives(&mut world, 3, |world| run(world, 0.2));
    assert!(world.awake_bodies().map(|body| body.id()).eq([outsider]));
    assert!(
        ids.iter().all(|&id| world.body(id).unwrap().is_paused()
            && velocity_of(&world, id) == velocity_of(&unpaused, id))
    );
    assert_eq!(farthest_apart(&world, &unpaused, &ids), 0.0);
    world.resume(slab(-40.0, 40.0)).unwrap();
    [&mut world, &mut unpaused].into_iter().for_each(|world| world.step(DT).unwrap());
    // The contacts are solved in another order, which a tumbling heap soon magnifies.
    assert_near(farthest_apart(&world, &unpaused, &ids), 0.0, 0.005);
    assert!(!world.bodies().any(|body| body.is_paused()));
}

#[test]
fn a_pause_takes_whole_assemblies_and_a_touch_ends_it() {
    let mut world = space();
    let ends = [0.0, 30.0].map(|x| world.spawn(crate_at(x, 0.0).velocity(xy(0.0, 1.0))).unwrap());
    world.add_joint(WeldDef::new(ends[0], ends[1], xy(15.0, 0.0))).unwrap();
    world.pause(slab(-1.0, 1.0)).unwrap();
    assert!(world.body(ends[1]).unwrap().is_paused());
    world.spawn(crate_at(33.0, 0.0).velocity(xy(-4.0, 0.0))).unwrap();
    run(&mut world, 1.0);
    assert_near(position_of(&world, ends[0]).y, 0.5, 0.1);
}

#[test]
fn every_game_system_is_paused_or_kept_through_an_unloading() {
    for unloads in [false, true] {
        let (mut world, everywhere) = (systems::start(), slab(-300.0, 300.0));
        let hero = world.characters().next().unwrap().id();
        world.character_mut(hero).unwrap().walk(xy(-1.0, 0.0)).unwrap();
        run(&mut world, 0.2);
        let mut plain = world.clone();
        let bytes = if unloads {
            world.unload(everywhere, &mut Vec::new())
        } else {
            world.pause(everywhere).map(|()| Vec::new())
        }
        .unwrap();
        assert_survives(&mut world, 4, |world| world.step(DT).unwrap());
        assert!(world.counters().awake_bodies == 0 && !world.soft_bodies().any(|body| body.is_awake()));
        if unloads { world.load(&bytes, &mut Vec::new()) } else { world.resume(everywhere) }.unwrap();
        [&mut world, &mut plain].into_iter().for_each(|world| run(world, 0.1));
        let ids: Vec<_> = plain.bodies().map(|body| body.id()).collect();
        assert!(farthest_apart(&world, &plain, &ids) < 0.02, "{unloads}");
        assert!(world.soft_bodies().all(|body| body.is_awake()));
    }
}

#[test]
fn an_unloaded_region_comes_back_with_its_ids_joints_and_contacts() {
    for (settling, steps_away) in [(0.3, 0), (0.3, 5), (3.0, 0), (3.0, 5)] {
        let mut world = yard();
        let (tower, stayer) = (stack(&mut world, 0.0, 12), stack(&mut world, 30.0, 1)[0]);
        let post = world.spawn(solid(5.0, 5.0, unit_box())).unwrap();
        let lamp = world.spawn(crate_at(5.0, 3.0)).unwrap();
        let joint = world.add_joint(WeldDef::new(post, lamp, xy(5.0, 4.0))).unwrap();
        run(&mut world, settling);
        let (before, mut gone, mut back) = (world.clone(), Vec::new(), Vec::new());
        let bytes = world.unload(slab(-10.0, 10.0), &mut gone).unwrap();
        assert_eq!(gone, [&tower[..], &[post, lamp]].concat());
        assert!(
            world.contains(stayer)
                && !world.contains(joint)
                && !gone.iter().any(|&body| world.contains(body))
        );
        let others = stack(&mut world, -40.0, 3);
        run(&mut world, steps_away as f32 * DT);
        world.restore(&Snapshot::from_bytes(&saved(&world).to_bytes()).unwrap()).unwrap();
        world.start_recording();
        world.load(&bytes, &mut back).unwrap();
        world.audit().unwrap();
        assert!(back == gone && others.iter().all(|&body| world.contains(body)));
        assert!(before.shapes().all(|shape| world.shape(shape.id()).unwrap().def() == shape.def()));
        assert_eq!(world.joint(joint).unwrap().force(), before.joint(joint).unwrap().force());
        world.step(DT).unwrap();
        let began =
            world.events().contacts_began().iter().filter(|event| tower.contains(&event.b.body)).count();
        // Without its warm start the tower would sink at several centimetres a second.
        let speed = tower
            .iter()
            .map(|&body| (velocity_of(&world, body) - velocity_of(&before, body)).length())
            .fold(0.0, f32::max);
        assert!(began == 12 && speed < 0.01, "{began} touches began, and a speed changed by {speed}");
        assert!(world.stop_recording().unwrap().verify().is_ok());
    }
}

#[test]
fn a_region_loads_once_and_only_where_it_is_awaited() {
    let (mut world, ids) = heap(30, 6);
    let mut stranger = world.clone();
    let bytes = world.unload(slab(-50.0, 50.0), &mut Vec::new()).unwrap();
    let (mut giver, refuses) = (world.clone(), |world: &mut World| {
        let hash = world.state_hash();
        matches!(world.load(&bytes, &mut Vec::new()), Err(Error::Invalid { .. }))
            && world.state_hash() == hash
    });
    assert!(refusal(world.load(&bytes[..bytes.len() / 2], &mut Vec::new())).contains("truncated"));
    world.load(&bytes, &mut Vec::new()).unwrap();
    giver.give_up(&bytes).unwrap();
    assert!(
        refuses(&mut world) && refuses(&mut stranger) && refuses(&mut giver) && refuses(&mut World::new())
    );
    let new = giver.spawn(crate_at(0.0, 9.0)).unwrap();
    assert!(!ids.contains(&new) && ids.iter().any(|id| id.to_bits() >> 32 == new.to_bits() >> 32));
    giver.audit().unwrap();
}

#[test]
fn a_world_gives_back_the_memory_of_what_is_unloaded() {
    let (mut world, mut ids) = (yard(), Vec::new());
    world
        .spawn_batch((0..5000).map(|place| solid(200.0 + 2.0 * place as f32, 0.0, unit_box())), &mut ids)
        .unwrap();
    world.step(DT).unwrap();
    let (full, before) = (world.memory().persistent, world.clone());
    let bytes = world.unload(slab(150.0, 20_000.0), &mut Vec::new()).unwrap();
    run(&mut world, 10.0);
    assert!(3 * world.memory().persistent < full, "{:?} of {full}", world.memory());
    assert_survives(&mut world, 1, |world| world.load(&bytes, &mut Vec::new()).unwrap());
    assert_eq!(farthest_apart(&world, &before, &ids), 0.0);
}

#[test]
fn what_lies_across_a_border_waits_for_both_sides_in_any_order() {
    for (first_out, first_in) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
        let mut world = World::new();
        let tiles = [8.0, 24.0].map(|x| world.spawn(solid(x, -0.5, block(16.0, 1.0))).unwrap());
        let mut ids: Vec<_> =
            (0..8).map(|place| world.spawn(crate_at(13.0 + place as f32, 0.5)).unwrap()).collect();
        ids.extend([10.0, 23.0].map(|x| world.spawn(crate_at(x, 4.0)).unwrap()));
        world.add_joint(WeldDef::new(ids[8], ids[9], xy(16.0, 4.0))).unwrap();
        world.add_joint(WeldDef::new(tiles[1], ids[9], xy(23.0, 0.0))).unwrap();
        run(&mut world, 1.0);
        let (before, mut bytes) = (world.clone(), [Vec::new(), Vec::new()]);
        for tile in [first_out, 1 - first_out] {
            bytes[tile] = world
                .unload(slab(16.0 * tile as f32 - 0.1, 16.0 * tile as f32 + 16.1), &mut Vec::new())
                .unwrap();
        }
        for tile in [first_in, 1 - first_in] {
            run(&mut world, 1.0);
            world.load(&bytes[tile], &mut Vec::new()).unwrap();
        }
        run(&mut world, 1.0);
        assert!(farthest_apart(&world, &before, &ids) < 0.01 && world.joints().count() == 2);
        assert!(!world.bodies().any(|body| body.is_paused()));
    }
}
