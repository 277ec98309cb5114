//! Motion in the xy plane, in the words of 2D.

use super::*;

/// A ball's inertia over its mass times its radius squared.
pub const BALL_INERTIA: f64 = 0.5;
pub const AXES: usize = 2;
pub const NO_TURNING: bool = true;

/// A rotation about z.
pub fn tilt(angle: f32) -> f32 {
    angle
}

/// A spin or torque about z.
pub fn about_z(amount: f32) -> f32 {
    amount
}

pub fn z_part(spin: f32) -> f32 {
    spin
}

/// The same inertia about every axis.
pub fn even_inertia(moment: f32) -> f32 {
    moment
}

pub fn inertia_about_z(inertia: f32) -> f32 {
    inertia
}

/// The surface velocity of a floor that carries its load toward +x.
pub fn belt(speed: f32) -> f32 {
    speed
}

/// Terrain with this profile, whose x ascends.
pub fn terrain(profile: &[[f32; 2]]) -> Geometry {
    Geometry::chain(&profile.iter().rev().collect::<Vec<_>>()).unwrap()
}

/// A box with a depth of its own.
pub fn slab(width: f32, height: f32, _depth: f32) -> Geometry {
    Geometry::rectangle(width, height)
}

/// Something that rolls along x.
pub fn roller(radius: f32) -> ShapeDef {
    ShapeDef::new(ball(radius))
}

/// The spin of a fairground ride: a seesaw that never tips far.
pub fn ride(rate: f32, time: f32) -> f32 {
    0.2 * rate * (2.0 * rate * time).cos()
}

/// A height field with this profile from x = 0 on.
pub fn field(heights: &[f32], cell: f32) -> ShapeDef {
    ShapeDef::new(Geometry::height_field(heights, cell).unwrap())
}

/// Replaces a stretch of the profile of a [`field`].
pub fn reshape(field: &mut ShapeMut<'_>, start: u32, heights: &[f32]) -> Result<(), Error> {
    field.set_heights(start, heights)
}

/// The start and the end of a stretch of the cells of a [`field`].
pub fn stretch(start: u32, end: u32) -> [u32; 2] {
    [start, end]
}
