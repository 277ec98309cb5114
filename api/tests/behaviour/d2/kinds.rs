//! One of each kind of 2D geometry, for the tests of queries.

pub use super::{DVec2 as Position, Vec2 as Vector};
use super::{Geometry, ball, block};

pub fn turn(angle: f32) -> f32 {
    angle
}

pub fn convex_kinds() -> Vec<Geometry> {
    vec![
        ball(0.7),
        block(1.0, 2.0),
        block(1.0, 0.5).rounded(0.2),
        Geometry::capsule(2.0, 0.4),
        Geometry::polygon(&[[-1.0, 0.0], [1.0, -0.5], [0.5, 1.0], [-0.3, 0.9]]).unwrap(),
    ]
}

/// Level terrain at y = 0 that reaches this far each way.
pub fn ground(reach: f32) -> Geometry {
    Geometry::chain(&[[reach, 0.0], [0.0, 0.0], [-reach, 0.0]]).unwrap()
}

/// The hull of some points, unless it is flat or has too many corners.
pub fn convex_around(points: &[Vector]) -> Option<Geometry> {
    Geometry::polygon(points).ok()
}

/// Polygons of many vertices.
pub fn odd_kinds() -> Vec<Geometry> {
    let oval = |count: u8, width: f32| {
        let point = |place| Vector::from_angle(std::f32::consts::TAU * f32::from(place) / f32::from(count));
        Geometry::polygon(&(0..count).map(|place| point(place) * Vector::new(width, 0.6)).collect::<Vec<_>>())
            .unwrap()
    };
    vec![oval(9, 0.6), oval(20, 1.0).rounded(0.1), oval(64, 1.2)]
}
