//! The 2D vocabulary of the shared tests, and the tests of 2D alone.

mod course;
mod crowds;
mod joints;
mod kinds;
mod outlines;
mod plane;
mod regions;
mod sensors;
#[path = "../shared/mod.rs"]
mod shared;
mod showcase;
mod soft_kinds;
mod tiles;

pub use rockslide::d2::*;

/// A vector in the xy plane.
pub fn xy(x: f32, y: f32) -> Vec2 {
    Vec2::new(x, y)
}

pub fn ball(radius: f32) -> Geometry {
    Geometry::circle(radius)
}

/// A box, as deep as it is wide.
pub fn block(width: f32, height: f32) -> Geometry {
    Geometry::rectangle(width, height)
}
