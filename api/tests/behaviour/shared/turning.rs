//! Contacts with bodies that turn far within a step.

use super::stage::*;
use super::*;

#[test]
fn the_load_of_a_fast_drum_stays_on_its_wall() {
    let mut faults = Faults::default();
    for (spin, radius) in
        [(2.0, 0.7), (4.0, 0.7), (8.0, 0.7), (12.0, 0.7), (16.0, 0.7), (20.0, 0.3), (5.0, 6.0)]
    {
        for (kind, load) in [
            (BodyKind::Kinematic, block(0.08, 0.08)),
            (BodyKind::Dynamic, block(0.08, 0.08)),
            (BodyKind::Kinematic, ball(0.04)),
        ] {
            let wall = |quarter: u8| {
                let angle = f32::from(quarter) * std::f32::consts::FRAC_PI_2;
                let wall = weighing(slab(0.02, 2.0 * radius + 0.1, 1.0), 500.0).rotation(tilt(angle));
                wall.offset(xy(angle.cos(), angle.sin()) * (radius + 0.05))
            };
            let drum = (0..4).map(wall).fold(BodyDef::dynamic().kind(kind), BodyDef::shape);
            let mut world = space();
            let drum = world.spawn(drum.angular_velocity(about_z(spin))).unwrap();
            let body = loose(radius, 0.0, weighing(load.clone(), 0.1)).velocity(xy(0.0, spin * radius));
            let body = world.spawn(body.angular_velocity(about_z(spin))).unwrap();
            let (mut sink, mut deepest) = (0.0, 0.0f32);
            for _ in 0..60 {
                world.step(DT).unwrap();
                let at = world.body(drum).unwrap().point_to_local(position_of(&world, body));
                sink = at.abs().max_element() - radius;
                deepest = deepest.max(sink);
            }
            // It may slide into a corner on the way, which is an impact like any other.
            faults.check(sink < 0.01 && deepest < 0.04, || {
                format!("{kind:?}, {spin} rad/s at {radius}, {load:?}: {sink}, {deepest}")
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_turning_bat_sends_the_ball_along_the_normal_of_the_impact() {
    let (mut faults, mut random) = (Faults::default(), Seeded(17));
    for trial in 0..120 {
        // Nearer the middle, the bat would catch up with the ball again.
        let (mut world, spin, arm) = (space(), random.between(8.0, 30.0), random.between(1.7, 2.8));
        let (kind, pitch) = ([BodyKind::Kinematic, BodyKind::Dynamic][trial % 2], [0.0, 10.0][trial / 2 % 2]);
        let (smooth, time) =
            (|shape: ShapeDef| shape.friction(0.0).restitution(0.8), DT * random.between(1.0, 2.0));
        // It is level at the impact.
        let bat = loose(0.0, 0.0, smooth(weighing(block(6.0, 0.05), 500.0))).kind(kind);
        world.spawn(bat.rotation(tilt(-spin * time)).angular_velocity(about_z(spin))).unwrap();
        let body = loose(arm, 0.075 + pitch * time, smooth(weighing(ball(0.05), 0.1)));
        let body = world.spawn(body.velocity(xy(0.0, -pitch))).unwrap();
        run(&mut world, 4.0 * DT);
        let expected = xy(0.0, 1.8 * (spin * arm + pitch) - pitch);
        let error = velocity_of(&world, body).distance(expected) / expected.y;
        faults.check(error < 0.05, || format!("{kind:?}, {spin} x {arm}, pitch {pitch}: {error}"));
    }
    faults.assert_none();
}
