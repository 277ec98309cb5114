//! The colliders of 3D.

use bevy_math::{Dir3, Quat, Vec3};

use super::engine::{Error, Geometry};
use super::{Collider, RevoluteJoint};

impl Collider {
    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Geometry::sphere(radius).into()
    }

    /// A box with these full extents.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        Geometry::cuboid(x, y, z).into()
    }

    /// An upright capsule. The length is that between the centres of its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Geometry::capsule(length + 2.0 * radius, radius).into()
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Geometry::cylinder(height, radius).into()
    }

    /// A cone that points up.
    pub fn cone(radius: f32, height: f32) -> Self {
        Geometry::cone(height, radius).into()
    }

    /// The convex hull of some points.
    pub fn convex_hull(points: &[Vec3]) -> Result<Self, Error> {
        Geometry::hull(points).map(Self::from)
    }

    /// A surface of triangles, for a static or kinematic body.
    pub fn trimesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Geometry::mesh(vertices, triangles).map(Self::from)
    }

    /// The solid within a concave mesh, as convex parts. It suits any body.
    pub fn convex_decomposition(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Geometry::solid(vertices, triangles).map(Self::from)
    }
}

impl RevoluteJoint {
    /// Turns about this axis of both bodies, and not about z.
    #[must_use]
    pub fn with_hinge_axis(mut self, axis: Dir3) -> Self {
        self.frames.bases = [Quat::from_rotation_arc(Vec3::Z, *axis); 2];
        self
    }
}
