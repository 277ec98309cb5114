//! A shape with many blunt corners comes to rest on them, and none sinks in unseen.

use super::super::kinds::convex_around;
use super::stage::*;
use super::*;

/// Drops the hull of some points from their own size, and returns how deep a corner lay in the last second
/// of ten, unless the body was asleep by then.
pub fn rocking_depth(floor: &BodyDef, points: &[Vector], size: f32) -> Option<f64> {
    let mut world = World::new();
    world.spawn(floor).unwrap();
    let body = world.spawn(loose(0.0, size, convex_around(points)?)).unwrap();
    let mut depth = 0f64;
    for step in 0..600 {
        world.step(DT).unwrap();
        let body = world.body(body).unwrap();
        if !body.is_awake() {
            return None;
        }
        for &point in points.iter().filter(|_| step >= 540) {
            depth = depth.max(-body.position().y - f64::from(body.vector_to_world(point).y));
        }
    }
    Some(depth)
}

#[test]
fn no_random_hull_rocks_on_a_hidden_corner() {
    let profile: Vec<_> = (-8..=8).map(|x| [x as f32, 0.0]).collect();
    let (mut random, mut faults) = (Seeded(3), Faults::default());
    for (ground, floor) in [floor(), solid(0.0, 0.0, terrain(&profile))].iter().enumerate() {
        for round in 0..200 {
            let (size, count) = ([1.0, 0.3][round % 2], [8, 10, 16, 30][round / 2 % 4]);
            let points: Vec<_> = (0..count).map(|_| random.vector(0.5 * size)).collect();
            let depth = rocking_depth(floor, &points, size);
            faults.check(depth.is_none_or(|depth| depth < 0.004), || {
                format!("floor {ground}, {round}: {depth:?}")
            });
        }
    }
    faults.assert_none();
}
