//! One of each kind of 3D geometry, for the tests of queries.

pub use super::{DVec3 as Position, Vec3 as Vector};
use super::{Geometry, Quat, ball, block};

pub fn turn(angle: f32) -> Quat {
    Quat::from_axis_angle(Vector::new(0.36, 0.48, 0.8), angle)
}

pub fn convex_kinds() -> Vec<Geometry> {
    let corners = [[-1.0, 0.0, -0.5], [1.0, -0.5, -0.5], [0.5, 1.0, -0.4], [0.0, 0.0, 1.0], [-0.5, 0.9, 0.3]];
    vec![
        ball(0.7),
        block(1.0, 2.0),
        Geometry::cylinder(1.5, 0.8),
        Geometry::capsule(2.0, 0.6),
        Geometry::hull(&corners).unwrap(),
    ]
}

/// Level terrain at y = 0 that reaches this far each way.
pub fn ground(reach: f32) -> Geometry {
    let corners = [[-reach, 0.0, -reach], [-reach, 0.0, reach], [reach, 0.0, reach], [reach, 0.0, -reach]];
    Geometry::mesh(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap()
}

/// The hull of some points, unless they are flat.
pub fn convex_around(points: &[Vector]) -> Option<Geometry> {
    Geometry::hull(points).ok()
}

/// Shapes that are tapered, rounded or stretched.
pub fn odd_kinds() -> Vec<Geometry> {
    vec![
        Geometry::cone(1.5, 0.6),
        Geometry::truncated_cone(0.8, 0.4, 0.7),
        Geometry::tapered_capsule(2.0, 0.6, 0.25),
        block(1.0, 0.5).rounded(0.2),
        Geometry::cylinder(0.6, 0.5).rounded(0.1),
        ball(0.5).scaled([2.0, 0.7, 1.0]).unwrap(),
        Geometry::cylinder(1.0, 0.4).scaled([2.0, 1.0, 1.0]).unwrap(),
    ]
}
