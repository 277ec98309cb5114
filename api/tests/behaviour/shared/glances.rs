//! Near misses.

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
