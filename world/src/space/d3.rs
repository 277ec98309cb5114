//! The world in 3D.

use rockslide_core::{D3, Quat, Rotation, Vec3, Vector};

use super::Space;

impl Space for D3 {
    type Surface = Vec3;

    #[inline]
    fn left_of(up: Vec3, forward: Vec3) -> Vec3 {
        up.cross(forward)
    }

    fn capsule(height: f32, radius: f32) -> Self::Geometry {
        Self::Geometry::capsule(height, radius)
    }

    #[inline]
    fn surface_velocity(velocity: Vec3, rotation: Quat, normal: Vec3) -> Vec3 {
        let velocity = rotation.rotate(velocity);
        velocity - normal * normal.dot(velocity)
    }
}
