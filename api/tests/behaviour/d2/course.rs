//! What the tests of movers need of 2D.

use super::*;

/// A turn about z.
pub fn roll(angle: f32) -> f32 {
    angle
}

pub fn roll_rate(rate: f32) -> f32 {
    rate
}

/// A vector along z, where there is one.
pub fn sideways(_: f32) -> Vec2 {
    Vec2::ZERO
}

/// The surface velocity that moves a floor toward x.
pub fn belt_velocity(speed: f32) -> f32 {
    speed
}

/// Terrain that is solid to the right of a path.
pub fn strip(path: &[[f32; 2]]) -> Geometry {
    Geometry::chain(&path.iter().rev().collect::<Vec<_>>()).unwrap()
}
