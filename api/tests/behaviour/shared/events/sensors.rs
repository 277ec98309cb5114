//! Sensors.

use super::*;

fn visitors(world: &World, body: BodyId) -> Vec<ShapeId> {
    let mut found = Vec::new();
    world.shape(shape_of(world, body)).unwrap().visitors(&mut found);
    found
}

#[test]
fn a_ball_falls_through_a_sensor_untouched() {
    let mut worlds = [World::new(), World::new()];
    let falling = worlds
        .each_mut()
        .map(|world| world.spawn(BodyDef::dynamic().at(xy(0.0, 6.0)).shape(ball(0.5))).unwrap());
    let zone = worlds[0].spawn(BodyDef::fixed().shape(sensor(block(4.0, 1.0)))).unwrap();
    let heard = listen(&mut worlds[0], 90);
    listen(&mut worlds[1], 90);
    assert_eq!(height(&worlds[0], falling[0]), height(&worlds[1], falling[1]));
    assert_eq!(heard.counts(), [0, 0, 1, 1]);
    assert_eq!((heard.entered[0].sensor.body, heard.entered[0].visitor.body), (zone, falling[0]));
    // It falls 5 m to enter and 7 m to leave.
    assert_near(heard.entered[0].step as f64, 60.0, 1.0);
    assert_near(heard.left[0].step as f64, 71.0, 1.0);
}

#[test]
fn sensors_see_fixed_kinematic_and_sleeping_shapes_but_not_each_other() {
    for kind in [BodyDef::fixed(), BodyDef::kinematic(), BodyDef::dynamic().awake(false), BodyDef::dynamic()]
    {
        for sensor_first in [true, false] {
            let mut world = weightless();
            let zone = kind.clone().shape(sensor(block(20.0, 2.0)));
            let early = sensor_first.then(|| world.spawn(&zone).unwrap());
            listen(&mut world, 40);
            let seen = [BodyDef::fixed(), BodyDef::kinematic(), BodyDef::dynamic().awake(false)];
            let seen: Vec<_> = (seen.into_iter().zip([-4.0, 0.0, 4.0]))
                .map(|(def, x)| world.spawn(def.at(xy(x, 0.0)).shape(ball(0.5))).unwrap())
                .collect();
            world.spawn(BodyDef::fixed().at(xy(8.0, 0.0)).shape(sensor(ball(0.5)))).unwrap();
            let mut entered = listen(&mut world, 40).entered.len();
            let zone = early.unwrap_or_else(|| world.spawn(&zone).unwrap());
            entered += listen(&mut world, 1).entered.len();
            assert_eq!(entered, 3);
            assert_eq!(
                visitors(&world, zone),
                seen.iter().map(|&body| shape_of(&world, body)).collect::<Vec<_>>()
            );
            assert!(!world.body(seen[2]).unwrap().is_awake());
            assert_eq!(listen(&mut world, 60).counts(), [0; 4]);

            teleport(&mut world, zone, 0.0, 30.0);
            assert_eq!(listen(&mut world, 2).counts(), [0, 0, 0, 3]);
            assert!(!world.body(seen[2]).unwrap().is_awake());
        }
    }
}

#[test]
fn a_sensor_sees_terrain_and_terrain_can_be_a_sensor() {
    for terrain_senses in [true, false] {
        let mut world = weightless();
        world
            .spawn(BodyDef::fixed().shape(ShapeDef::new(kinds::ground(10.0)).sensor(terrain_senses)))
            .unwrap();
        let shape = ShapeDef::new(ball(0.5)).sensor(!terrain_senses).offset(xy(0.0, 1.0));
        world.spawn(BodyDef::kinematic().velocity(xy(0.0, -2.0)).shape(shape)).unwrap();
        let heard = listen(&mut world, 60);
        assert_eq!(heard.counts(), [0, 0, 1, 1]);
        assert_near(heard.entered[0].step as f64, 15.0, 1.0);
    }
}

#[test]
fn a_fast_ball_that_crosses_a_thin_sensor_enters_and_then_leaves() {
    for (is_bullet, ball_senses) in [(true, false), (false, false), (false, true)] {
        for start in [-5.0, -5.7, -6.6, -7.9] {
            let mut world = weightless();
            world.spawn(BodyDef::fixed().shape(ShapeDef::new(block(0.1, 4.0)).sensor(!ball_senses))).unwrap();
            let fast = BodyDef::dynamic().at(xy(start, 0.0)).velocity(xy(200.0, 0.0)).bullet(is_bullet);
            world.spawn(fast.shape(ShapeDef::new(ball(0.1)).sensor(ball_senses))).unwrap();
            let heard = listen(&mut world, 10);
            assert_eq!(heard.counts(), [0, 0, 1, 1]);
            assert!(heard.entered[0].step < heard.left[0].step);
        }
    }
}

#[test]
fn a_sensor_behind_a_wall_hears_nothing_of_a_fast_ball() {
    let mut world = weightless();
    world.spawn(BodyDef::fixed().shape(block(0.1, 4.0))).unwrap();
    world.spawn(BodyDef::fixed().at(xy(0.1, 0.0)).shape(sensor(block(0.1, 4.0)))).unwrap();
    let fast = BodyDef::dynamic().at(xy(-5.0, 0.0)).velocity(xy(200.0, 0.0)).shape(ball(0.1));
    let fast = world.spawn(fast).unwrap();
    assert!(listen(&mut world, 10).entered.is_empty());
    assert!(world.body(fast).unwrap().position().x < 0.0);
}

#[test]
fn whatever_removes_a_box_ends_its_contact_and_its_visit_once() {
    let removals: [fn(&mut World, BodyId, ShapeId); 8] = [
        |world, body, _| assert!(world.despawn(body)),
        |world, _, shape| assert!(world.remove_shape(shape)),
        |world, body, _| world.body_mut(body).unwrap().set_enabled(false).unwrap(),
        |world, _, shape| world.shape_mut(shape).unwrap().set_mask(0).unwrap(),
        |world, _, _| world.set_layers_collide(0, 0, false).unwrap(),
        |world, body, _| teleport(world, body, 0.0, 50.0),
        |world, _, shape| world.shape_mut(shape).unwrap().set_sensor(true).unwrap(),
        |world, body, _| {
            world.despawn(body);
            world.spawn(crate_at(0.0, 50.0)).unwrap();
        },
    ];
    for (remove, steps) in removals.into_iter().flat_map(|remove| [(remove, 5), (remove, 60)]) {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let zone = world.spawn(BodyDef::fixed().at(xy(0.0, 1.2)).shape(sensor(block(4.0, 2.0)))).unwrap();
        let body = world.spawn(crate_at(0.0, 0.5).user_data(5)).unwrap();
        let shape = shape_of(&world, body);
        assert_eq!(listen(&mut world, steps).counts(), [1, 0, 1, 0]);
        remove(&mut world, body, shape);
        let (mut twin, heard) = (world.clone(), listen(&mut world, 3));
        assert_eq!(
            (heard.ended.len(), heard.left.iter().filter(|left| left.sensor.body == zone).count()),
            (1, 1)
        );
        for named in [heard.ended[0].b, heard.left[0].visitor] {
            assert_eq!((named.body, named.shape, named.body_user_data), (body, shape, 5));
        }
        assert_eq!(listen(&mut twin, 3), heard);
    }
}

#[test]
fn a_sensor_without_events_still_lists_its_visitors() {
    let mut world = weightless();
    let zone = world.spawn(BodyDef::fixed().shape(sensor(ball(2.0)).sensor_events(false))).unwrap();
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    assert_eq!(listen(&mut world, 2).counts(), [0; 4]);
    assert_eq!(visitors(&world, zone), [shape_of(&world, body)]);
    assert_eq!(visitors(&world, body), []);
    let mut sensors = Vec::new();
    world.shape(shape_of(&world, body)).unwrap().sensors(&mut sensors);
    assert_eq!(sensors, [shape_of(&world, zone)]);
    world.despawn(body);
    assert_eq!(visitors(&world, zone), []);
}

#[test]
fn coins_are_despawned_while_their_events_are_read() {
    let mut world = weightless();
    for x in 1..=10 {
        world.spawn(BodyDef::fixed().at(xy(x as f32, 0.0)).user_data(x).shape(sensor(ball(0.2)))).unwrap();
    }
    let twins = BodyDef::kinematic().velocity(xy(12.0, 0.0)).shape(ball(0.3)).shape(ball(0.3));
    world.spawn(twins).unwrap();
    let (mut score, mut left) = (0, 0);
    for _ in 0..60 {
        world.step(DT).unwrap();
        left += world.events().sensors_left().len();
        for entered in world.events().sensors_entered() {
            if world.despawn(entered.sensor.body) {
                score += entered.sensor.body_user_data;
            }
        }
    }
    assert_eq!((score, left, world.counters().misuse), (55, 20, 0));
}

#[test]
fn a_sensor_does_not_see_the_floor_that_it_stands_on() {
    for (sunk, seen) in [(0.0, 0), (0.001, 1)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        world.spawn(BodyDef::fixed().at(xy(0.3, 0.7 - sunk)).shape(sensor(block(3.0, 1.4)))).unwrap();
        assert_eq!(listen(&mut world, 2).entered.len(), seen);
    }
}
