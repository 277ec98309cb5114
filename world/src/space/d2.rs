//! The world in 2D.

use rockslide_core::{D2, Rot2, Vec2, Vector};

use super::Space;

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
