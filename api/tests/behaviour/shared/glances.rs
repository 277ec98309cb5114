//! Near misses and glancing hits.

use super::stage::*;
use super::*;

#[test]
fn a_near_miss_does_nothing() {
    let (mut faults, mut random) = (Faults::default(), Seeded(31));
    for (kind, geometry) in convex_kinds().iter().take(4).enumerate() {
        for trial in 0..120 {
            let (size, speed) = ([0.03, 0.14, 1.0][trial % 3], random.between(2.0, 30.0));
            let geometry = geometry.scaled(Vector::splat(size)).unwrap();
            let (mut world, gap) = (space(), random.between(0.003, 0.015));
            let rotation = turn(if trial / 3 % 2 == 0 { 0.0 } else { random.between(0.0, 6.0) });
            let shape = |x: f32, y: f32| loose(x, y, &geometry).rotation(rotation);
            let other = shape(0.0, 0.0).kind([BodyKind::Fixed, BodyKind::Dynamic][trial / 6 % 2]);
            let other = world.spawn(other).unwrap();
            let bounds = world.shape(world.body(other).unwrap().shapes().next().unwrap()).unwrap().bounds();
            let start = -3.0 * size - speed * DT * random.between(1.0, 2.0);
            let body = shape(start, (bounds.max.y - bounds.min.y) as f32 + gap).velocity(xy(speed, 0.0));
            let body = world.spawn(body).unwrap();
            run(&mut world, -2.0 * start / speed);
            let change = (velocity_of(&world, body) - xy(speed, 0.0)).length() / speed;
            faults.check(change < 1e-4, || format!("kind {kind}, trial {trial}, {speed} m/s: {change}"));
        }
    }
    faults.assert_none();
}

#[test]
fn a_near_miss_of_a_ridge_does_nothing() {
    let (mut faults, mut random) = (Faults::default(), Seeded(32));
    for trial in 0..240 {
        let (radius, drop) = ([0.03, 0.1, 0.7][trial % 3], [0.5, 1.0, 2.0, 5.0][trial / 3 % 4]);
        let (speed, gap, mut world) = (random.between(2.0, 30.0), random.between(0.003, 0.015), space());
        world.spawn(solid(0.0, 0.0, terrain(&[[-1.0, -drop], [0.0, 0.0], [1.0, -drop]]))).unwrap();
        let start = -radius - speed * DT * random.between(1.0, 2.0);
        let body = world.spawn(loose(start, radius + gap, ball(radius)).velocity(xy(speed, 0.0))).unwrap();
        run(&mut world, -2.0 * start / speed);
        let change = (velocity_of(&world, body) - xy(speed, 0.0)).length() / speed;
        faults.check(change < 1e-4, || {
            format!("radius {radius}, drop {drop}, {speed} m/s, gap {gap}: {change}")
        });
    }
    faults.assert_none();
}

#[test]
fn a_glancing_ball_leaves_along_the_normal_of_its_impact() {
    let (mut faults, mut random) = (Faults::default(), Seeded(33));
    for trial in 0..240 {
        let (radius, kind) =
            ([0.03, 0.1, 1.0][trial % 3], [BodyKind::Fixed, BodyKind::Dynamic][trial / 3 % 2]);
        let (speed, sine, mut world) = (random.between(2.0, 40.0), random.between(0.1, 0.9), space());
        let shape = ShapeDef::new(ball(radius)).friction(0.0);
        world.spawn(loose(0.0, 0.0, &shape).kind(kind)).unwrap();
        let start = -2.0 * radius - 0.03 - speed * DT * random.between(1.0, 2.0);
        let body = world.spawn(loose(start, 2.0 * radius * sine, &shape).velocity(xy(speed, 0.0))).unwrap();
        run(&mut world, -start / speed + 0.1);
        let kick = velocity_of(&world, body) - xy(speed, 0.0);
        let error = kick.y.atan2(-kick.x) - sine.asin();
        faults.check(error.abs() < 0.03, || format!("{radius}, {kind:?}, {speed} m/s, sine {sine}: {error}"));
    }
    faults.assert_none();
}
