//! Bounces pass momentum on, and add no energy.

use super::stage::*;
use super::*;

#[test]
fn a_row_of_elastic_balls_passes_an_impact_to_its_last() {
    let (mut faults, mut random) = (Faults::default(), Seeded(1));
    for case in 0..60 {
        let (count, gap) = ([3, 5, 12][case % 3], [0.0, 0.001, 0.01, 0.03][case % 4]);
        let (radius, speed) = ([0.03, 0.1, 0.25, 0.5, 3.0][case % 5], random.between(1.5, 3.0));
        let (mut world, shape) = (space(), ShapeDef::new(ball(radius)).restitution(1.0));
        let cue = loose(-random.between(0.05, 0.1), 0.0, &shape).velocity(xy(speed, 0.0));
        let rest = (1..count).map(|place| loose(place as f32 * (2.0 * radius + gap), 0.0, &shape));
        let balls: Vec<_> = [cue].into_iter().chain(rest).map(|def| world.spawn(def).unwrap()).collect();
        run(&mut world, 0.7);
        let mut errors: Vec<_> = balls.iter().map(|&ball| velocity_of(&world, ball).x / speed).collect();
        errors[count - 1] -= 1.0;
        faults.check(errors.iter().all(|error| error.abs() < 0.01), || format!("case {case}: {errors:?}"));
    }
    faults.assert_none();
}

#[test]
fn a_tumbling_bar_never_gains_energy() {
    let (mut faults, mut random) = (Faults::default(), Seeded(2));
    for case in 0..60 {
        let (length, restitution) = ([0.3, 1.0, 3.0][case % 3], [0.5, 0.8, 0.9, 0.95][case % 4]);
        let shape = ShapeDef::new(block(0.05 * length, length)).restitution(restitution);
        let def = loose(0.0, length + random.between(0.5, 2.0), shape.friction(random.between(0.0, 1.0)));
        let def = def.rotation(turn(case as f32)).angular_velocity(about_z(random.between(-8.0, 8.0)));
        let mut world = yard();
        let bar = world.spawn(def).unwrap();
        let energy = |world: &World| {
            let bar = world.body(bar).unwrap();
            bar.kinetic_energy() + 10.0 * f64::from(bar.mass()) * bar.position().y
        };
        let (start, mut most) = (energy(&world), 0.0f64);
        for _ in 0..300 {
            world.step(DT).unwrap();
            most = most.max(energy(&world) / start);
        }
        faults.check(most < 1.02, || format!("case {case}: {most} times its energy"));
    }
    faults.assert_none();
}

#[test]
fn a_body_that_lands_on_two_feet_bounces_straight_up() {
    for (span, restitution) in [(0.15, 0.8), (0.5, 0.5), (2.0, 1.0)] {
        let foot = |x: f32| ShapeDef::new(ball(0.1)).offset(xy(x, 0.0)).restitution(restitution);
        let mut world = space();
        world.spawn(floor()).unwrap();
        let def = loose(0.0, 0.5, foot(-span)).shape(foot(span)).shape(block(0.1, 0.1));
        let body = world.spawn(def.velocity(xy(0.0, -3.0))).unwrap();
        run(&mut world, 0.3);
        assert_near(velocity_of(&world, body).y, 3.0 * f64::from(restitution), 0.03);
        assert_near(spin_of(&world, body) * span, 0.0, 0.03);
    }
}

#[test]
fn friction_acts_through_the_whole_of_a_bounce() {
    // The impact has the impulse 1.5 * 3, of which friction may use its share until the ball rolls.
    for (friction, speed) in [(0.1, 4.0 - 0.45), (1.0, 4.0 / (1.0 + BALL_INERTIA))] {
        let (mut world, shape) = (space(), |shape| ShapeDef::new(shape).friction(friction).restitution(0.5));
        world.spawn(solid(0.0, -0.5, shape(block(20.0, 1.0)))).unwrap();
        let body = world.spawn(loose(0.0, 0.8, shape(ball(0.5))).velocity(xy(4.0, -3.0))).unwrap();
        run(&mut world, 0.3);
        assert_near(velocity_of(&world, body).x, speed, 0.03);
        assert_near(velocity_of(&world, body).y, 1.5, 0.01);
    }
}

#[test]
fn a_bounce_is_whole_and_reported_once_at_any_phase_of_the_step() {
    let mut faults = Faults::default();
    for (speed, phase) in
        [1.5, 4.0, 30.0].into_iter().flat_map(|speed| (0..40).map(move |phase| (speed, phase)))
    {
        let (mut world, mut impacts) = (space(), 0);
        world.spawn(floor()).unwrap();
        let shape = ShapeDef::new(ball(0.5)).restitution(0.5).impact_events(true);
        let height = 0.55 + speed * DT * phase as f32 / 40.0;
        let body = world.spawn(loose(0.0, height, shape).velocity(xy(0.0, -speed))).unwrap();
        for _ in 0..8 {
            world.step(DT).unwrap();
            impacts += world.events().impacts().len();
        }
        let share = velocity_of(&world, body).y / speed;
        faults.check((share - 0.5).abs() < 0.005 && impacts == 1, || {
            format!("{speed} m/s, phase {phase}: kept {share}, in {impacts} impacts")
        });
    }
    faults.assert_none();
}
