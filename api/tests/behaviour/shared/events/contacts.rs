//! Contact, impact and moved events.

use super::*;

#[test]
fn a_landing_begins_once_and_sleep_does_not_end_it() {
    let mut world = World::new();
    let ground = world.spawn(floor().user_data(7)).unwrap();
    let shape = ShapeDef::new(block(1.0, 1.0)).user_data(8);
    let falling = world.spawn(BodyDef::dynamic().at(xy(0.0, 2.3)).user_data(9).shape(shape)).unwrap();
    let heard = listen(&mut world, 180);
    assert!(!world.body(falling).unwrap().is_awake());
    assert_eq!(heard.counts(), [1, 0, 0, 0]);
    assert!(heard.impacts.is_empty());

    let began = heard.began[0];
    assert_eq!((began.a.body, began.a.body_user_data), (ground, 7));
    assert_eq!((began.b.body, began.b.shape_user_data, began.b.body_user_data), (falling, 8, 9));
    assert_near(began.step as f64, 36.5, 1.5);
    assert_near(began.normal.y, 1.0, 1e-5);
    assert_near(began.approach_speed, 6.0, 0.2);
    assert!(began.points().len() >= 2);
    began.points().iter().for_each(|point| assert_near(point.point.y, 0.0, 0.03));

    world.body_mut(falling).unwrap().wake();
    assert_eq!(listen(&mut world, 5).counts(), [0; 4]);
    world.body_mut(falling).unwrap().set_velocity(xy(0.0, 3.0)).unwrap();
    assert_eq!(listen(&mut world, 5).counts(), [0, 1, 0, 0]);
}

#[test]
fn shapes_that_are_merely_near_do_not_begin() {
    let mut world = weightless();
    world.spawn(floor()).unwrap();
    world.spawn(crate_at(0.0, 0.512).velocity(xy(1.0, 0.0))).unwrap();
    assert_eq!(listen(&mut world, 30).counts(), [0; 4]);
}

#[test]
fn one_shape_that_wants_events_is_enough() {
    for (wants, expected) in [([false, false], 0), ([true, false], 1), ([false, true], 1)] {
        let mut world = World::new();
        let [ground, load] = wants.map(|wants| ShapeDef::new(block(1.0, 1.0)).contact_events(wants));
        world.spawn(BodyDef::fixed().shape(ground)).unwrap();
        let load = world.spawn(BodyDef::dynamic().at(xy(0.0, 1.0)).shape(load)).unwrap();
        assert_eq!(listen(&mut world, 5).began.len(), expected);
        world.despawn(load);
        assert_eq!(listen(&mut world, 5).ended.len(), expected);
    }
}

#[test]
fn an_impact_gives_its_speed_and_impulse_if_it_is_hard_enough() {
    for (speed, impacts) in [(0.5, 0), (5.0, 1)] {
        let mut world = weightless();
        world.spawn(floor()).unwrap();
        let shape = ShapeDef::new(ball(0.5)).impact_events(true).restitution(0.5);
        let thrown = BodyDef::dynamic().at(xy(2.0, 0.7)).velocity(xy(0.0, -speed)).shape(shape);
        let thrown = world.spawn(thrown).unwrap();
        let (heard, mass) = (listen(&mut world, 60), world.body(thrown).unwrap().mass());
        assert_eq!(heard.impacts.len(), impacts);
        for impact in heard.impacts {
            assert_near(impact.speed, 5.0, 0.05);
            assert_near(impact.impulse / mass, 7.5, 0.15);
            assert_near(impact.point.x, 2.0, 1e-3);
            assert_near(impact.normal.y, 1.0, 1e-5);
        }
    }
}

#[test]
fn events_between_two_layers_come_in_the_order_asked_for() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let on_layer = |x: f32, layer: u8| {
        let shape = ShapeDef::new(block(1.0, 1.0)).layer(layer).impact_events(true);
        BodyDef::dynamic().at(xy(x, 0.5)).velocity(xy(0.0, -2.0)).shape(shape)
    };
    let [player, _] = [on_layer(0.0, 3), on_layer(5.0, 4)].map(|def| world.spawn(def).unwrap());
    world.step(DT).unwrap();
    let events = world.events();
    let began: Vec<_> = events.contacts_began_between(3, 0).collect();
    assert_eq!((began.len(), began[0].a.body), (1, player));
    assert_near(began[0].normal.y, -1.0, 1e-5);
    assert_eq!(events.contacts_began_between(0, 3).next().unwrap().b.body, player);
    assert_eq!(events.contacts_began_between(3, 4).count(), 0);
    assert_near(events.impacts_between(3, 0).next().unwrap().normal.y, -1.0, 1e-5);

    world.despawn(player);
    world.step(DT).unwrap();
    assert_eq!(world.events().contacts_ended_between(3, 0).next().unwrap().a.body, player);
}

#[test]
fn moved_events_are_all_that_a_renderer_needs() {
    let mut world = World::new();
    let mut drawn = std::collections::BTreeMap::new();
    let shelf = world.spawn(BodyDef::fixed().at(xy(50.0, 5.0)).shape(block(1.0, 1.0))).unwrap();
    world.spawn(floor()).unwrap();
    world.spawn(crate_at(9.0, 9.0).awake(false)).unwrap();
    let crates = [0.0, 2.0, 4.0].map(|x| world.spawn(crate_at(x, 1.0 + x)).unwrap());
    for step in 1..=240 {
        match step {
            20 => teleport(&mut world, shelf, 60.0, 5.0),
            30 | 40 => world.body_mut(crates[2]).unwrap().set_enabled(step == 40).unwrap(),
            _ => {}
        }
        world.step(DT).unwrap();
        let events = world.events();
        assert!(events.moved().is_sorted_by_key(|moved| moved.body));
        for moved in events.moved() {
            let before = drawn.insert(moved.body, moved.position);
            assert!(moved.body == shelf || before.is_none_or(|before| before == moved.previous_position));
            assert_eq!((moved.step, moved.asleep), (step, !world.body(moved.body).unwrap().is_awake()));
        }
        assert!(world.bodies().all(|body| drawn[&body.id()] == body.position()));
    }
    assert!(world.events().moved().is_empty());
}

#[test]
fn held_events_outlive_later_steps_and_a_refused_step_keeps_them() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    world.spawn(crate_at(0.0, 0.5)).unwrap();
    world.step(DT).unwrap();
    assert!(world.step(f32::NAN).is_err() && world.step_with(-1.0, &mut ()).is_err());
    let held = world.events();
    run(&mut world, 0.1);
    assert_eq!((held.contacts_began().len(), world.events().contacts_began().len()), (1, 0));
}

#[test]
fn each_contact_of_a_despawned_crowd_ends_once() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let crowd: Vec<_> = (0..600)
        .map(|index| {
            world.spawn(crate_at((index / 6) as f32 * 1.5 - 75.0, (index % 6) as f32 + 0.5)).unwrap()
        })
        .collect();
    assert_eq!(listen(&mut world, 3).counts(), [600, 0, 0, 0]);
    crowd.into_iter().for_each(|body| assert!(world.despawn(body)));
    assert_eq!(listen(&mut world, 3).counts(), [0, 600, 0, 0]);
}

#[test]
fn a_restore_empties_the_events_and_lists_the_bodies_that_it_moved() {
    let (mut world, mut snapshots) = (World::new(), Vec::new());
    world.spawn(floor()).unwrap();
    let shelves: Vec<_> = (0..600)
        .map(|x| world.spawn(BodyDef::fixed().at(xy(x as f32, 50.0)).shape(ball(0.1))).unwrap())
        .collect();
    for step in 0..80 {
        match step {
            0 | 10 | 30 => _ = world.spawn(crate_at(step as f32, 0.6)).unwrap(),
            15 => teleport(&mut world, shelves[7], 0.0, 60.0),
            25 => assert!(world.despawn(shelves[300])),
            _ => {}
        }
        world.step(DT).unwrap();
        if step % 10 == 0 {
            snapshots.push(Snapshot::default());
            world.save(&mut snapshots[step / 10]);
        }
    }
    let poses = |world: &World| -> Vec<_> {
        world.bodies().map(|body| (body.id(), body.position(), body.rotation())).collect()
    };
    for index in [0, 7, 3, 3, 1, 2, 6, 4] {
        let before = poses(&world);
        world.restore(&snapshots[index]).unwrap();
        assert!(world.events().moved().is_empty() && world.events().contacts_began().is_empty());
        let moved: Vec<_> =
            poses(&world).iter().filter(|pose| !before.contains(pose)).map(|pose| pose.0).collect();
        assert_eq!(world.restored_bodies(), moved);
        world.step(DT).unwrap();
        assert_eq!(world.restored_bodies(), []);
    }
}
