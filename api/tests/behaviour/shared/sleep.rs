//! What falls asleep, and what wakes it.

use super::stage::*;
use super::*;

/// A world with two crates asleep on a shelf of this kind: the shelf and the crates from below.
fn shelf_with_crates(kind: BodyKind) -> (World, [BodyId; 3]) {
    let mut world = World::new();
    let defs = [solid(0.0, -0.5, block(10.0, 1.0)).kind(kind), crate_at(3.0, 0.5), crate_at(3.0, 1.5)];
    let bodies = defs.map(|def| world.spawn(def).unwrap());
    run(&mut world, 2.0);
    assert_eq!(world.counters().awake_bodies, 0);
    (world, bodies)
}

type Change = fn(&mut World, BodyId) -> Result<(), Error>;

#[test]
fn a_sleeping_crate_falls_when_its_shelf_gives_way() {
    let changes: [Change; 12] = [
        |world, shelf| first_shape(world, shelf).set_geometry(block(1.0, 1.0)),
        |world, shelf| first_shape(world, shelf).set_offset(xy(-20.0, 0.0)),
        |world, shelf| world.body_mut(shelf)?.teleport(xy(50.0, 0.0), tilt(0.0)),
        |world, shelf| world.body_mut(shelf)?.set_enabled(false),
        |world, shelf| world.body_mut(shelf)?.set_kind(BodyKind::Dynamic),
        |world, shelf| first_shape(world, shelf).set_mask(0),
        |world, shelf| first_shape(world, shelf).set_sensor(true),
        |world, shelf| first_shape(world, shelf).set_one_way(Some(-Vector::Y)),
        |world, shelf| world.set_layers_collide(0, 1, false).and(world.body_mut(shelf)?.set_layer(1)),
        |world, _| world.set_layers_collide(0, 0, false),
        |world, shelf| {
            let shape = first_shape(world, shelf).id();
            assert!(world.remove_shape(shape));
            Ok(())
        },
        |world, shelf| {
            assert!(world.despawn(shelf));
            Ok(())
        },
    ];
    for kind in [BodyKind::Fixed, BodyKind::Kinematic] {
        for (number, change) in changes.iter().enumerate() {
            let (mut world, [shelf, _, top]) = shelf_with_crates(kind);
            change(&mut world, shelf).unwrap();
            run(&mut world, 1.0);
            assert!(velocity_of(&world, top).y < -9.5, "change {number} to a {kind:?} shelf");
        }
    }
}

#[test]
fn a_change_to_one_crate_wakes_its_whole_island_and_no_other() {
    let changes: [Change; 11] = [
        |world, body| world.body_mut(body)?.apply_impulse(Vector::X),
        |world, body| world.body_mut(body)?.apply_force(Vector::X),
        |world, body| world.body_mut(body)?.apply_torque(about_z(1.0)),
        |world, body| world.body_mut(body)?.set_velocity(Vector::X),
        |world, body| world.body_mut(body)?.teleport(xy(30.0, 0.0), tilt(0.0)),
        |world, body| world.body_mut(body)?.set_kind(BodyKind::Fixed),
        |world, body| world.body_mut(body)?.set_gravity_scale(-1.0),
        |world, body| world.body_mut(body)?.set_mass_properties(MassProperties::new(3.0, even_inertia(1.0))),
        |world, body| first_shape(world, body).set_group(-1),
        |world, body| first_shape(world, body).set_geometry(ball(0.5)),
        |world, body| world.add_shape(body, ball(0.2)).map(drop),
    ];
    for (number, change) in changes.iter().enumerate() {
        let (mut world, [_, bottom, top]) = shelf_with_crates(BodyKind::Fixed);
        let bystander = world.spawn(crate_at(-3.0, 0.5).awake(false)).unwrap();
        change(&mut world, top).unwrap();
        world.step(DT).unwrap();
        assert!(is_awake(&world, bottom) && !is_awake(&world, bystander), "change {number}");
    }
}

#[test]
fn new_gravity_or_no_sleep_wakes_everything() {
    let (mut world, _) = shelf_with_crates(BodyKind::Fixed);
    let mut twin = world.clone();
    world.set_gravity(xy(0.0, 10.0)).unwrap();
    twin.set_settings(twin.settings().sleep(false)).unwrap();
    for world in [&mut world, &mut twin] {
        run(world, 1.0);
        assert_eq!(world.counters().awake_bodies, 2);
    }
}

#[test]
fn a_sleeping_world_does_not_change() {
    let (mut world, _) = shelf_with_crates(BodyKind::Fixed);
    let defs = |world: &World| world.bodies().map(|body| body.def()).collect::<Vec<_>>();
    let before = defs(&world);
    run(&mut world, 1.0);
    assert_eq!(defs(&world), before);
    assert!(world.events().moved().is_empty());
    assert_eq!((world.counters().pairs, world.counters().contacts), (0, 0));
}

#[test]
fn a_body_sleeps_after_half_a_second_under_its_threshold() {
    let mut world = space();
    let slow = world.spawn(crate_at(0.0, 0.0).velocity(xy(0.04, 0.0))).unwrap();
    let tolerant = world.spawn(crate_at(0.0, 3.0).velocity(xy(0.4, 0.0)).sleep_threshold(0.5)).unwrap();
    world.spawn(crate_at(0.0, 6.0).velocity(xy(0.06, 0.0))).unwrap();
    world.spawn(crate_at(0.0, 9.0).can_sleep(false)).unwrap();
    // Its centre is still, but its ends are not.
    world.spawn(loose(0.0, 50.0, Geometry::capsule(20.0, 0.1)).angular_velocity(about_z(0.01))).unwrap();
    run(&mut world, 0.48);
    assert_eq!(world.counters().awake_bodies, 5);
    run(&mut world, 0.04);
    assert!(!is_awake(&world, slow) && !is_awake(&world, tolerant));
    run(&mut world, 2.0);
    assert_eq!(world.counters().awake_bodies, 3);
}

#[test]
fn one_restless_body_keeps_its_island_awake() {
    let (mut world, [_, bottom, top]) = shelf_with_crates(BodyKind::Fixed);
    world.body_mut(top).unwrap().set_can_sleep(false).unwrap();
    run(&mut world, 2.0);
    assert!(is_awake(&world, bottom));
}

#[test]
fn bodies_put_to_sleep_together_hang_until_one_is_struck() {
    let mut world = World::new();
    let group = [0.0, 5.0].map(|x| world.spawn(crate_at(x, 0.0)).unwrap());
    let alone = world.spawn(crate_at(10.0, 0.0).awake(false)).unwrap();
    world.put_to_sleep(&group).unwrap();
    run(&mut world, 1.0);
    assert_eq!(position_of(&world, group[1]).y, 0.0);
    world.spawn(crate_at(0.0, 2.0)).unwrap();
    run(&mut world, 1.0);
    assert!(position_of(&world, group[1]).y < -1.0);
    assert_eq!(position_of(&world, alone).y, 0.0);
}

#[test]
fn a_stack_made_asleep_stands_when_it_is_struck() {
    let mut world = yard();
    let stack: Vec<_> =
        (0..8).map(|level| world.spawn(crate_at(0.0, level as f32 + 0.5).awake(false)).unwrap()).collect();
    world.spawn(crate_at(0.0, 9.0)).unwrap();
    run(&mut world, 4.0);
    assert_near(position_of(&world, stack[7]).distance(place(0.0, 7.5)), 0.0, 0.03);
}

#[test]
fn a_creeping_platform_carries_its_load() {
    let mut world = World::new();
    let platform = solid(0.0, -0.5, block(10.0, 1.0)).kind(BodyKind::Kinematic).velocity(xy(0.001, 0.0));
    let bodies = [platform, crate_at(0.0, 0.5)].map(|def| world.spawn(def).unwrap());
    run(&mut world, 100.0);
    for body in bodies {
        assert_near(position_of(&world, body).x, 0.1, 0.001);
    }
}

#[test]
fn a_platform_or_conveyor_that_starts_wakes_its_load() {
    let (mut world, [shelf, _, top]) = shelf_with_crates(BodyKind::Kinematic);
    let mut twin = world.clone();
    world.body_mut(shelf).unwrap().set_velocity(xy(-0.5, 0.0)).unwrap();
    first_shape(&mut twin, shelf).set_surface_velocity(belt(-0.5)).unwrap();
    for world in [&mut world, &mut twin] {
        run(world, 2.0);
        assert_near(velocity_of(world, top).x, -0.5, 0.02);
    }
}

#[test]
fn a_fixed_shape_made_inside_a_sleeper_pushes_it_out() {
    let (mut world, [_, bottom, _]) = shelf_with_crates(BodyKind::Fixed);
    world.spawn(solid(3.0, -0.5, block(2.0, 1.0))).unwrap();
    assert!(!is_awake(&world, bottom), "a flush floor is no disturbance");
    world.spawn(solid(3.0, -0.2, block(2.0, 1.0))).unwrap();
    run(&mut world, 2.0);
    assert_near(position_of(&world, bottom).y, 0.8, 0.01);
}

#[test]
fn a_sensor_never_disturbs_sleep() {
    let (mut world, [_, bottom, _]) = shelf_with_crates(BodyKind::Fixed);
    let probe = BodyDef::kinematic().velocity(xy(3.0, 0.0)).shape(unit_box().sensor(true));
    let probe = world.spawn(probe).unwrap();
    run(&mut world, 1.0);
    world.despawn(probe);
    world.step(DT).unwrap();
    assert!(!is_awake(&world, bottom));
}

#[test]
fn each_contact_of_a_despawned_crowd_ends_once() {
    let (mut world, mut ids) = (space(), Vec::new());
    let crowd = (0..10_000).map(|index| loose((index % 100) as f32, (index / 100) as f32, ball(0.5)));
    world.spawn_batch(crowd, &mut ids).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events().contacts_began().len(), 2 * 99 * 100);
    world.despawn_batch(&ids);
    world.step(DT).unwrap();
    let mut ended: Vec<_> =
        world.events().contacts_ended().iter().map(|end| (end.a.shape, end.b.shape)).collect();
    assert_eq!(ended.len(), 2 * 99 * 100);
    ended.sort_unstable();
    ended.dedup();
    assert_eq!(ended.len(), 2 * 99 * 100);
}

#[test]
fn sleep_takes_a_whole_stack_with_its_contacts_and_leaves_the_others() {
    let (mut world, mut random) = (yard(), Seeded(5));
    let mut stack = |x: usize| [0.5, 1.5, 2.5].map(|y| world.spawn(crate_at(2.0 * x as f32, y)).unwrap());
    let stacks: Vec<[BodyId; 3]> = (0..30).map(&mut stack).collect();
    world.body_mut(stacks[0][2]).unwrap().set_can_sleep(false).unwrap();
    run(&mut world, 0.2);
    let mut asleep = [false; 30];
    for _ in 0..300 {
        let (place, level) = (random.between(0.0, 30.0) as usize, random.between(0.0, 3.0) as usize);
        let (mut body, sleeps) =
            (world.body_mut(stacks[place][level]).unwrap(), random.between(0.0, 1.0) < 0.6);
        if sleeps {
            body.sleep().unwrap()
        } else {
            body.wake()
        }
        asleep[place] = sleeps && place != 0;
        assert!((0..30).all(|place| stacks[place].iter().all(|&id| is_awake(&world, id) != asleep[place])));
        assert_eq!(world.counters().contacts, 3 * asleep.iter().filter(|&&asleep| !asleep).count());
    }
    world.audit().unwrap();
    // The bar is lifted as soon as the restless crate is gone.
    world.body_mut(stacks[0][0]).unwrap().sleep().unwrap();
    world.despawn(stacks[0][2]);
    world.body_mut(stacks[0][0]).unwrap().sleep().unwrap();
    assert!(!is_awake(&world, stacks[0][1]));
    world.step(DT).unwrap();
    assert_eq!(world.events().contacts_ended().len(), 1);
}

#[test]
fn each_new_field_wakes_what_has_come_to_rest_since_the_last() {
    let mut world = space();
    let (body, def) = (world.spawn(crate_at(0.0, 0.0)).unwrap(), FieldDef::uniform(Vector::X));
    let mut fields = Vec::new();
    for _ in 0..8 {
        world.body_mut(body).unwrap().sleep().unwrap();
        fields.push(world.add_field(def).unwrap());
        assert!(is_awake(&world, body));
    }
    for place in [5, 0, 2] {
        assert!(world.remove_field(fields.remove(place)) && world.fields().eq(fields.clone()));
        world.audit().unwrap();
    }
    world.step(DT).unwrap();
    assert_near(velocity_of(&world, body).x, 5.0 * f64::from(DT), 1e-6);
}
