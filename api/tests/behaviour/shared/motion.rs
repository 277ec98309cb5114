//! Motion against its closed forms.

use super::stage::*;
use super::*;

#[test]
fn a_dropped_crate_comes_to_rest_on_the_floor() {
    let mut world = yard();
    let body = world.spawn(crate_at(0.0, 2.0)).unwrap();
    run(&mut world, 2.0);
    assert_near(position_of(&world, body).y, 0.5, 0.005);
    assert_near(velocity_of(&world, body).length(), 0.0, 1e-3);
}

#[test]
fn a_thrown_crate_follows_a_parabola() {
    let mut world = World::new();
    let body = world.spawn(crate_at(0.0, 0.0).velocity(xy(3.0, 4.0))).unwrap();
    run(&mut world, 2.0);
    // Each substep takes its speed at its end, which adds g t h / 2.
    assert_near(position_of(&world, body).y, 8.0 - 20.0 - 10.0 / 240.0, 1e-3);
    assert_near(position_of(&world, body).x, 6.0, 1e-4);
    assert_near(velocity_of(&world, body).y, -16.0, 1e-3);
}

#[test]
fn a_sliding_crate_stops_where_friction_says() {
    let mut world = yard();
    let body = world.spawn(crate_at(0.0, 0.5).velocity(xy(6.0, 0.0))).unwrap();
    run(&mut world, 2.0);
    assert_near(position_of(&world, body).x, 36.0 / (2.0 * 6.0), 0.03);
}

/// The speed of a body after two seconds on a slope.
fn speed_down(degrees: f32, shape: Geometry) -> f32 {
    let (mut world, angle) = (World::new(), -degrees.to_radians());
    world.spawn(solid(0.0, 0.0, block(100.0, 1.0)).rotation(tilt(angle))).unwrap();
    let body = world.spawn(loose(-angle.sin(), angle.cos(), shape).rotation(tilt(angle))).unwrap();
    run(&mut world, 2.0);
    velocity_of(&world, body).length()
}

#[test]
fn a_crate_holds_below_the_angle_of_friction_and_slides_above_it() {
    assert_near(speed_down(30.0, block(1.0, 1.0)), 0.0, 1e-3);
    let (sin, cos) = 35f64.to_radians().sin_cos();
    assert_near(speed_down(35.0, block(1.0, 1.0)), 20.0 * (sin - 0.6 * cos), 0.03);
}

#[test]
fn a_ball_rolls_down_a_slope_as_its_inertia_allows() {
    assert_near(speed_down(20.0, ball(0.5)), 20.0 * 20f64.to_radians().sin() / (1.0 + BALL_INERTIA), 0.03);
}

#[test]
fn a_skidding_ball_ends_up_rolling() {
    let mut world = yard();
    let body = world.spawn(loose(0.0, 0.5, ball(0.5)).velocity(xy(7.0, 0.0))).unwrap();
    run(&mut world, 3.0);
    let speed = 7.0 / (1.0 + BALL_INERTIA);
    assert_near(velocity_of(&world, body).x, speed, 0.02);
    assert_near(spin_of(&world, body), -2.0 * speed, 0.05);
}

/// How high a shape of unit height gets after each bounce from 5 m.
fn bounce_heights(shape: ShapeDef, bounces: usize) -> Vec<f64> {
    let mut world = yard();
    let body = world.spawn(loose(0.0, 5.5, shape)).unwrap();
    let (mut peaks, mut was_rising) = (Vec::new(), false);
    for _ in 0..140 * bounces {
        world.step(DT).unwrap();
        let is_rising = velocity_of(&world, body).y > 0.0;
        peaks.extend((was_rising && !is_rising).then(|| position_of(&world, body).y - 0.5));
        was_rising = is_rising;
    }
    peaks
}

#[test]
fn a_bounce_keeps_the_square_of_the_restitution_of_its_height() {
    for shape in [ball(0.5), block(1.0, 1.0)] {
        assert_near(bounce_heights(ShapeDef::new(shape).restitution(0.6), 1)[0], 5.0 * 0.36, 0.06);
    }
}

#[test]
fn a_perfect_ball_is_still_as_high_at_its_tenth_bounce() {
    assert_near(bounce_heights(ShapeDef::new(ball(0.5)).restitution(1.0), 10)[9], 5.0, 0.25);
}

#[test]
fn an_impact_under_the_threshold_does_not_bounce() {
    for (threshold, rebound) in [(1.0, 0.0), (0.5, 0.8)] {
        let settings = Settings::default().gravity(xy(0.0, 0.0)).bounce_threshold(threshold);
        let mut world = World::with_settings(settings).unwrap();
        world.spawn(floor()).unwrap();
        let shape = ShapeDef::new(ball(0.5)).restitution(1.0);
        let body = world.spawn(loose(0.0, 0.7, shape).velocity(xy(0.0, -0.8))).unwrap();
        run(&mut world, 0.5);
        assert_near(velocity_of(&world, body).y, rebound, 0.01);
    }
}

#[test]
fn equal_elastic_balls_swap_their_velocities_at_any_speed() {
    let mut faults = Faults::default();
    for (speed, gap) in
        [2.0, 5.0, 11.0, 20.0].into_iter().flat_map(|speed| (0..8).map(move |gap| (speed, gap)))
    {
        let (mut world, shape) = (space(), ShapeDef::new(ball(0.5)).restitution(1.0));
        let cue =
            world.spawn(loose(-1.5 - 0.013 * gap as f32, 0.0, &shape).velocity(xy(speed, 0.0))).unwrap();
        let struck = world.spawn(loose(0.0, 0.0, &shape)).unwrap();
        run(&mut world, 0.6);
        let after = [cue, struck].map(|body| velocity_of(&world, body).x);
        faults.check(after[0].abs() < 0.01 * speed && (after[1] - speed).abs() < 0.01 * speed, || {
            format!("{speed} m/s, gap {gap}: {after:?}")
        });
    }
    faults.assert_none();
}

#[test]
fn a_cloud_that_falls_in_on_itself_keeps_its_momentum() {
    let (mut world, mut random) = (World::with_settings(space().settings().sleep(false)).unwrap(), Seeded(1));
    for (index, geometry) in convex_kinds().iter().cycle().take(36).enumerate() {
        let at = xy((index % 6) as f32 - 2.5, (index / 6) as f32 - 2.5) * 3.0 + random.vector(0.2);
        let shape = ShapeDef::from(geometry).density(random.between(0.5, 5.0)).restitution(0.3);
        let def = BodyDef::dynamic().at(at).velocity(random.vector(1.0) - 0.7 * at + xy(1.0, 0.0));
        world.spawn(def.rotation(turn(index as f32)).shape(shape)).unwrap();
    }
    let momentum = |world: &World| world.bodies().map(|body| body.velocity() * body.mass()).sum::<Vector>();
    let energy = |world: &World| world.bodies().map(|body| body.kinetic_energy()).sum::<f64>();
    let (before, energy_before) = (momentum(&world), energy(&world));
    run(&mut world, 3.0);
    assert_near((momentum(&world) - before).length() / before.length(), 0.0, 1e-4);
    assert!(energy(&world) < 0.5 * energy_before, "they did not collide");
}

#[test]
fn a_glancing_blow_keeps_the_angular_momentum() {
    let mut world = space();
    world.spawn(crate_at(-2.0, 0.7).velocity(xy(3.0, 0.0))).unwrap();
    let struck = world.spawn(crate_at(0.0, 0.0)).unwrap();
    run(&mut world, 1.0);
    let momentum = |body: Body| {
        let (at, velocity) = (body.position().into_vector(), body.velocity());
        at.x * velocity.y - at.y * velocity.x + z_part(body.angular_velocity()) / 6.0
    };
    assert!(velocity_of(&world, struck).x > 0.5);
    assert_near(world.bodies().map(momentum).sum::<f32>(), -2.1, 0.03);
}

#[test]
fn a_stack_of_twenty_stands_and_sleeps() {
    let mut world = yard();
    let stack: Vec<_> =
        (0..20).map(|level| world.spawn(crate_at(0.0, level as f32 + 0.5)).unwrap()).collect();
    run(&mut world, 10.0);
    let top = position_of(&world, stack[19]);
    assert_near((top - Position::Y * top.y).length(), 0.0, 0.05);
    assert_near(top.y, 19.5, 0.06);
    assert_eq!(world.counters().awake_bodies, 0);
}

#[test]
fn a_varying_time_step_does_not_jolt_a_stack() {
    let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
    world.spawn(floor()).unwrap();
    let top = (0..5).map(|level| world.spawn(crate_at(0.0, level as f32 + 0.5)).unwrap()).last().unwrap();
    run(&mut world, 2.0);
    let (height, mut random) = (position_of(&world, top).y, Seeded(2));
    for step in 0..300 {
        let dt = [random.between(0.004, 0.033), 0.0, 1e-5, DT][if step < 200 { 0 } else { step % 4 }];
        world.step(dt).unwrap();
        assert_near(position_of(&world, top).y, height, 0.005);
        assert_near(velocity_of(&world, top).length(), 0.0, 0.03);
    }
}

#[test]
fn a_varying_time_step_does_not_jolt_a_hanging_chain() {
    for pattern in [[0.033, 0.004], [0.033, 1e-5], [DT, 0.001], [0.1, DT]] {
        let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
        let mut last = world.spawn(BodyDef::fixed()).unwrap();
        for y in (0..5).map(|link| -(link as f32)) {
            let link = world.spawn(crate_at(0.0, y - 0.5)).unwrap();
            world.add_joint(WeldDef::new(last, link, xy(0.0, y))).unwrap();
            last = link;
        }
        (0..200).for_each(|_| world.step(pattern[0]).unwrap());
        for step in 0..200 {
            world.step(pattern[step % 2]).unwrap();
            assert_near(position_of(&world, last).distance(place(0.0, -4.5)), 0.0, pattern[0].into());
        }
    }
}

#[test]
fn a_step_under_a_microsecond_finds_contacts_and_moves_nothing() {
    let mut world = yard();
    let body = world.spawn(crate_at(0.0, 0.45).velocity(xy(1.0, -2.0))).unwrap();
    world.body_mut(body).unwrap().apply_force(xy(5.0, 0.0)).unwrap();
    let before = world.body(body).unwrap().def();
    world.step(9e-7).unwrap();
    assert_eq!(world.events().contacts_began().len(), 1);
    assert_eq!(world.body(body).unwrap().def(), before);
    assert_eq!(world.body(body).unwrap().force(), xy(5.0, 0.0));
}

/// The paths of some tumbling bodies in metres from `origin`, and the step at which all of them sleep.
fn tumble(unit: f32, origin: Position) -> (Vec<Position>, usize) {
    let mut world = World::with_settings(Settings::default().units_per_meter(unit)).unwrap();
    let at = |x: f32, y: f32| origin + (xy(x, y) * unit).into_position();
    world.spawn(BodyDef::fixed().at(at(0.0, -0.5)).shape(block(100.0 * unit, unit))).unwrap();
    let thrown = BodyDef::dynamic().at(at(-9.0, 2.0)).rotation(tilt(0.3)).velocity(xy(2.0, -40.0) * unit);
    world.spawn(thrown.shape(block(unit, unit))).unwrap();
    let rolling = ShapeDef::new(ball(0.5 * unit)).restitution(0.5).rolling_resistance(0.2);
    world.spawn(BodyDef::dynamic().at(at(5.0, 3.0)).velocity(xy(unit, 0.0)).shape(rolling)).unwrap();
    for level in (0..3).map(|level| level as f32) {
        world
            .spawn(BodyDef::dynamic().at(at(0.1 * level, 0.6 + 1.1 * level)).shape(block(unit, unit)))
            .unwrap();
    }
    let mut path = Vec::new();
    for step in 0..600 {
        world.step(DT).unwrap();
        path.extend(world.bodies().map(|body| (body.position() - origin) / f64::from(unit)));
        if world.counters().awake_bodies == 0 {
            return (path, step);
        }
    }
    panic!("they never slept");
}

fn greatest_gap(a: &[Position], b: &[Position]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max)
}

#[test]
fn a_scene_in_other_units_moves_as_in_metres() {
    let (path, asleep) = tumble(1.0, Position::ZERO);
    for unit in [64.0, 1.0 / 64.0] {
        let (scaled, scaled_asleep) = tumble(unit, Position::ZERO);
        assert_near(greatest_gap(&path, &scaled), 0.0, 0.005);
        assert_eq!(scaled_asleep, asleep);
    }
}

#[test]
fn a_scene_far_from_the_origin_moves_as_at_the_origin() {
    let (path, asleep) = tumble(1.0, Position::ZERO);
    for distance in [1e4, 1e6, 9e8] {
        let (far, far_asleep) = tumble(1.0, Position::splat(distance + 0.3));
        assert_near(greatest_gap(&path, &far), 0.0, 0.005);
        assert!(far_asleep.abs_diff(asleep) <= 2);
    }
}

#[test]
fn a_slow_drift_is_not_lost_a_thousand_kilometres_out() {
    let mut world = space();
    let body = world.spawn(crate_at(1e6, 1e6).velocity(xy(0.001, 0.0)).can_sleep(false)).unwrap();
    run(&mut world, 10.0);
    assert_near(position_of(&world, body).x - 1e6, 0.01, 1e-6);
}
