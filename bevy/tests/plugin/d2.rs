//! The 2D vocabulary of the shared tests.

#[path = "shared/mod.rs"]
mod shared;

pub use bevy_math::{Dir2 as Direction, Vec2 as Vector};
pub use bevy_rockslide::d2::*;

pub const NO_ROTATION: f32 = 0.0;

pub fn xy(x: f32, y: f32) -> Vector {
    Vector::new(x, y)
}

pub fn block(width: f32, height: f32) -> Collider {
    Collider::rectangle(width, height)
}

pub fn ball(radius: f32) -> Collider {
    Collider::circle(radius)
}

pub fn about_z(speed: f32) -> f32 {
    speed
}
