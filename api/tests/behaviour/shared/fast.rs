//! Fast bodies and thin walls.

use super::stage::*;
use super::*;

#[test]
fn two_bullets_meet_and_never_swap_sides() {
    let mut world = space();
    let bullet = |side: f32| loose(5.5 * side, 0.0, ball(0.1)).bullet(true).velocity(xy(-120.0 * side, 0.0));
    let [left, right] = [-1.0, 1.0].map(|side| world.spawn(bullet(side)).unwrap());
    let gap = |world: &World| position_of(world, right).x - position_of(world, left).x;
    for _ in 0..60 {
        world.step(DT).unwrap();
        assert!(gap(&world) > 0.0);
    }
    assert_near(gap(&world), 0.2, 0.02);
    assert_near(velocity_of(&world, left).length(), 0.0, 0.01);
}

#[test]
fn each_bullet_of_a_volley_meets_the_one_that_comes_at_it_in_any_direction() {
    let mut random = Seeded(8);
    for count in [1, 5, 40, 300] {
        let (mut world, way) = (space(), random.vector(1.0).normalize());
        let (aside, wind) = (Vector::Y.reject_from(way).normalize(), random.vector(60.0));
        let duel = |index: i32| {
            [-1.0, 1.0].map(|side| {
                let start = aside * (index as f32 * 0.5) + way * (side * (1.0 + index as f32 * 1e-3));
                let bullet =
                    BodyDef::dynamic().at(start).shape(ball(0.05)).bullet(side < 0.0 || index % 2 == 0);
                world.spawn(bullet.velocity(wind - way * (side * 150.0))).unwrap()
            })
        };
        let duels: Vec<_> = (0..count).map(duel).collect();
        world.step(DT).unwrap();
        for [near, far] in duels {
            assert_near((position_of(&world, far) - position_of(&world, near)).length(), 0.1, 0.01);
        }
    }
}

#[test]
fn the_tip_of_a_spinning_body_never_passes_through_a_thin_post() {
    let mut random = Seeded(9);
    for _ in 0..60 {
        let (mut world, arm, turn) = (space(), random.between(2.0, 30.0), random.between(0.2, 2.5));
        let angle = turn * random.between(0.3, 0.9);
        world
            .spawn(solid(arm * angle.cos(), arm * angle.sin(), block(0.2, 0.02)).rotation(tilt(angle)))
            .unwrap();
        let tip = |side: f32| ShapeDef::new(block(0.1, 0.1)).offset(xy(side * arm, 0.0));
        let rotor = loose(0.0, 0.0, tip(1.0)).shape(tip(-1.0)).max_spin(1e3);
        let rotor = world.spawn(rotor.angular_velocity(about_z(turn / DT))).unwrap();
        world.step(DT).unwrap();
        assert_near((angle - angle_of(&world, rotor)) * arm, 0.06, 0.02);
    }
}

#[test]
fn nothing_passes_through_a_thin_floor_at_any_speed_or_spin() {
    let profile: Vec<_> = (-40..=40).map(|x| [x as f32 * 0.5, 0.0]).collect();
    let (mut faults, mut random) = (Faults::default(), Seeded(4));
    for (name, floor) in [("slab", block(40.0, 0.02)), ("terrain", terrain(&profile))] {
        for (kind, geometry) in convex_kinds().iter().enumerate() {
            for trial in 0..24 {
                let (size, speed) = ([0.05, 0.3, 1.0][trial % 3], [8.0, 30.0, 120.0, 390.0][trial % 4]);
                let mut world = World::new();
                world.spawn(solid(0.0, 0.0, &floor)).unwrap();
                let def = loose(
                    random.between(-1.0, 1.0),
                    random.between(2.0, 3.0),
                    geometry.scaled(Vector::splat(size)).unwrap(),
                );
                let def = def
                    .rotation(turn(random.between(0.0, 6.0)))
                    .velocity(xy(random.between(-0.2, 0.2), -1.0) * speed);
                let body = world.spawn(def.angular_velocity(about_z(random.between(-30.0, 30.0)))).unwrap();
                let mut lowest = f64::MAX;
                for _ in 0..40 {
                    world.step(DT).unwrap();
                    let at = world.body(body).unwrap().center_of_mass();
                    if at.x.abs() > 17.0 || (at - place(at.x, at.y)).length() > 1.5 {
                        break;
                    }
                    lowest = lowest.min(at.y);
                }
                faults.check(lowest > 0.0, || {
                    format!("{name}, kind {kind}, size {size}, {speed} m/s: {lowest}")
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn a_fast_ball_stops_at_a_wall_unless_sweeping_is_off_or_filtered() {
    for (continuous, mask, end) in [(true, 1, 9.7), (false, 1, 100.0), (true, 0, 100.0)] {
        let mut world = World::with_settings(space().settings().continuous(continuous)).unwrap();
        world.spawn(solid(10.0, 0.0, ShapeDef::new(block(0.1, 10.0)).mask(mask))).unwrap();
        let body = world.spawn(loose(-1.0, 0.0, ball(0.25)).velocity(xy(202.0, 0.0))).unwrap();
        run(&mut world, 0.5);
        assert_near(position_of(&world, body).x, end, 0.01);
    }
}

#[test]
fn a_bullet_strikes_a_thin_moving_body_awake_or_asleep() {
    for (kind, awake) in [(BodyKind::Dynamic, true), (BodyKind::Dynamic, false), (BodyKind::Kinematic, true)]
    {
        let mut world = space();
        let plate = world
            .spawn(loose(10.0, 0.0, ShapeDef::new(block(0.1, 2.0)).density(100.0)).kind(kind).awake(awake))
            .unwrap();
        let bullet = world.spawn(loose(-1.0, 0.0, ball(0.03)).bullet(true).velocity(xy(300.0, 0.0))).unwrap();
        run(&mut world, 0.3);
        assert!(position_of(&world, bullet).x < position_of(&world, plate).x);
        assert_eq!(velocity_of(&world, plate).x > 0.0, kind == BodyKind::Dynamic);
    }
}

#[test]
fn a_fast_elastic_ball_stays_in_its_room_and_keeps_its_speed() {
    let mut world = space();
    for quarter in 0..4 {
        let wall = ShapeDef::new(block(12.0, 0.05)).offset(xy(0.0, 5.0)).friction(0.0);
        world
            .spawn(solid(0.0, 0.0, wall).rotation(tilt(quarter as f32 * std::f32::consts::FRAC_PI_2)))
            .unwrap();
    }
    let body = world
        .spawn(loose(0.0, 0.0, ShapeDef::new(ball(0.1)).restitution(1.0)).velocity(xy(120.0, 160.0)))
        .unwrap();
    for _ in 0..600 {
        world.step(DT).unwrap();
        assert!(position_of(&world, body).abs().max_element() < 5.0);
    }
    assert_near(velocity_of(&world, body).length(), 200.0, 2.0);
}

#[test]
fn a_heavy_fast_crate_cannot_drive_a_light_one_through_a_wall() {
    for speed in [10.0, 25.0, 60.0] {
        let mut world = space();
        world.spawn(solid(0.0, 0.0, block(10.0, 0.1))).unwrap();
        let light = world.spawn(loose(0.0, 0.31, block(0.5, 0.5))).unwrap();
        world.spawn(loose(0.0, 3.0, unit_box().density(20.0)).velocity(xy(0.0, -speed))).unwrap();
        for _ in 0..30 {
            world.step(DT).unwrap();
            let at = position_of(&world, light);
            assert!(at.y > 0.0 || at.abs().max_element() > 5.0, "{speed} m/s: {at}");
        }
    }
}
