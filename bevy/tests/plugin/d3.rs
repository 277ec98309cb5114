//! The 3D vocabulary of the shared tests.

#[path = "shared/mod.rs"]
pub mod shared;

use bevy_math::Quat;
pub use bevy_math::{Dir3 as Direction, Vec3 as Vector};
pub use bevy_rockslide::d3::*;

pub const NO_ROTATION: Quat = Quat::IDENTITY;

pub fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y, 0.0)
}

/// A box, as deep as it is wide.
pub fn block(width: f32, height: f32) -> Collider {
    Collider::cuboid(width, height, width)
}

pub fn ball(radius: f32) -> Collider {
    Collider::sphere(radius)
}

pub fn about_z(speed: f32) -> Vector {
    Vector::Z * speed
}
