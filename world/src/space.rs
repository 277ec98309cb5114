//! A dimension that a world can be built in.

use rockslide_collide::Collide;
use rockslide_core::{D2, D3, Quat, Rot2, Rotation, Vec2, Vec3, Vector};
use rockslide_solver::Solve;

use crate::FrameAlong;

/// Everything that the world needs of a dimension.
pub trait Space: Collide + Solve + crate::Simplex + FrameAlong {
    /// How a conveyor's motion is given: a clockwise speed in 2D, a velocity in the shape's frame in 3D.
    type Surface: Vector<f32>;

    /// An upright capsule. The height includes the caps.
    fn capsule(height: f32, radius: f32) -> Self::Geometry;

    /// The direction to the left of one who faces `forward`; zero in 2D, which has no such side.
    fn left_of(up: Self::Vector<f32>, forward: Self::Vector<f32>) -> Self::Vector<f32>;

    /// The velocity of the surface of a shape with this orientation, where its outward normal is `normal`.
    fn surface_velocity(
        surface: Self::Surface,
        rotation: Self::Rotation<f32>,
        normal: Self::Vector<f32>,
    ) -> Self::Vector<f32>;
}

impl Space for D2 {
    type Surface = f32;

    #[inline]
    fn left_of(_: Vec2, _: Vec2) -> Vec2 {
        Vec2::zero()
    }

    fn capsule(height: f32, radius: f32) -> Self::Geometry {
        Self::Geometry::capsule(height, radius)
    }

    #[inline]
    fn surface_velocity(speed: f32, _: Rot2, normal: Vec2) -> Vec2 {
        normal.right() * speed
    }
}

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
