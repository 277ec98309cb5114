//! Disabled shapes, thresholds of force, and the lists of what is awake or was removed.

use super::stage::*;
use super::*;

#[test]
fn a_disabled_shape_meets_nothing_and_keeps_its_mass() {
    let mut world = yard();
    let table = world.spawn(loose(0.0, 0.5, unit_box()).shape(unit_box().offset(xy(0.0, 1.0)))).unwrap();
    let load = world.spawn(crate_at(0.0, 2.5)).unwrap();
    let zone = world.spawn(solid(0.0, 1.5, ShapeDef::new(ball(0.2)).sensor(true))).unwrap();
    let [top, sensor] = [table, zone].map(|body| world.body(body).unwrap().shapes().last().unwrap());
    run(&mut world, 1.5);
    assert!(!is_awake(&world, load));

    world.shape_mut(top).unwrap().set_enabled(false).unwrap();
    assert!(world.query().ray(xy(-2.0, 1.9), xy(4.0, 0.0)).nearest().unwrap().is_none());
    world.step(DT).unwrap();
    assert_eq!((world.events().contacts_ended().len(), world.events().sensors_left().len()), (1, 1));
    run(&mut world, 1.5);
    assert_near(position_of(&world, load).y, 1.5, 0.01);
    assert_eq!(world.body(table).unwrap().mass(), 2.0);
    assert!(!world.shape(top).unwrap().is_enabled() && !world.shape(top).unwrap().def().enabled);

    world.despawn(load);
    world.shape_mut(top).unwrap().set_enabled(true).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events().sensors_entered()[0].visitor.shape, top);
    world.shape_mut(sensor).unwrap().set_enabled(false).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.events().sensors_left().len(), 1);
    world.audit().unwrap();
}

#[test]
fn a_force_is_reported_once_each_time_that_it_passes_the_threshold() {
    for dt in [1.0 / 30.0, 1.0 / 240.0] {
        let mut world = World::new();
        world
            .spawn(solid(0.0, -0.5, ShapeDef::new(block(9.0, 1.0)).force_threshold(100.0).surface(7)))
            .unwrap();
        let body = world.spawn(crate_at(0.0, 0.5)).unwrap();
        let mut seen = Vec::new();
        for frame in 0..400 {
            let load = (frame % 200) as f32;
            world.body_mut(body).unwrap().apply_force(xy(0.0, -load)).unwrap();
            world.step(dt).unwrap();
            seen.extend(world.events().contact_forces().iter().map(|event| (load, *event)));
        }
        assert_eq!(seen.len(), 2);
        for (load, event) in seen {
            assert_near(load, 91.0, 2.0);
            assert_near(event.force, 101.0, 1.5);
            assert_eq!((event.a.surface, event.b.body, event.normal), (7, body, xy(0.0, 1.0)));
        }
    }
}

#[test]
fn a_restore_lists_exactly_the_bodies_that_it_removes() {
    let (mut world, mut snapshot, random) = (space(), Snapshot::default(), &mut Seeded(1));
    let ids = |world: &World| world.bodies().map(|body| body.id()).collect::<Vec<_>>();
    let mut change = |world: &mut World| {
        for id in ids(world) {
            if random.between(0.0, 1.0) < 0.2 {
                world.despawn(id);
            }
        }
        for _ in 0..random.between(0.0, 400.0) as u32 {
            let kind = if random.between(0.0, 1.0) < 0.3 { BodyKind::Fixed } else { BodyKind::Dynamic };
            world
                .spawn(
                    crate_at(random.between(-1e4, 1e4), 0.0).kind(kind).awake(random.between(0.0, 1.0) < 0.5),
                )
                .unwrap();
        }
        world.step(DT).unwrap();
    };
    for _ in 0..8 {
        change(&mut world);
        world.save(&mut snapshot);
        change(&mut world);
        let mut gone = ids(&world);
        world.restore(&snapshot).unwrap();
        gone.retain(|&id| !world.contains(id));
        assert_eq!(world.removed_bodies(), gone);

        let mut awake: Vec<_> = world.awake_bodies().map(|body| body.id()).collect();
        awake.sort();
        assert!(awake.into_iter().eq(world.bodies().filter(Body::is_awake).map(|body| body.id())));
    }
    world.step(DT).unwrap();
    assert!(world.removed_bodies().is_empty());
}
