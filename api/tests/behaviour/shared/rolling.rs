//! The default cap on spin leaves rolling alone.

use super::stage::*;
use super::*;

#[test]
fn what_is_small_and_round_rolls_on_at_any_speed() {
    let mut faults = Faults::default();
    for radius in [0.005, 0.008, 0.03, 0.11] {
        for speed in [1.0, 4.0, -12.0, 40.0] {
            for (kind, shape) in [ShapeDef::new(ball(radius)), roller(radius)].into_iter().enumerate() {
                let mut world = yard();
                let def = loose(0.0, radius, shape).velocity(xy(speed, 0.0));
                let body = world.spawn(def.angular_velocity(about_z(-speed / radius))).unwrap();
                run(&mut world, 2.0);
                let kept = [velocity_of(&world, body).x / speed, -spin_of(&world, body) * radius / speed];
                faults.check(kept.iter().all(|kept| (kept - 1.0).abs() < 0.02), || {
                    format!("kind {kind}, radius {radius}, {speed} m/s: kept {kept:?}")
                });
            }
        }
    }
    faults.assert_none();
}

#[test]
fn a_small_ball_that_skids_spins_up_until_it_rolls() {
    for (radius, speed) in [(0.008, 6.0), (0.02, 10.0)] {
        let mut world = yard();
        let body = world.spawn(loose(0.0, radius, ball(radius)).velocity(xy(speed, 0.0))).unwrap();
        run(&mut world, 2.0);
        assert_near(velocity_of(&world, body).x / speed, 1.0 / (1.0 + BALL_INERTIA), 0.01);
    }
}

#[test]
fn spin_on_the_spot_is_capped_at_an_eighth_of_a_turn_a_substep() {
    let mut world = space();
    let body = world.spawn(crate_at(0.0, 0.0).angular_velocity(about_z(1000.0))).unwrap();
    world.step(DT).unwrap();
    assert_near(spin_of(&world, body), 60.0 * std::f64::consts::PI, 0.01);
}
