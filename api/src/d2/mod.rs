//! The engine in two dimensions. `use rockslide::d2::*` is the only import needed.
#![doc = include_str!("../shared/overview.md")]

mod contour;
mod geometry;
#[cfg(feature = "serde")]
mod geometry_form;
mod joints;
mod math;
#[path = "../shared/mod.rs"]
mod shared;
mod soft;
mod terrain;

pub use contour::Contour;
#[doc(no_inline)]
pub use glam::{DVec2, Vec2};
pub use math::{IntoAngular, IntoPosition, IntoRotation, IntoVector, rotate_vector};
pub use shared::*;
pub use terrain::Tile;
