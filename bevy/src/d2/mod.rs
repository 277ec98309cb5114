//! Physics in the xy plane. The z of a `Transform` is left to the game.

mod collider;
mod math;
#[path = "../shared/mod.rs"]
mod shared;

pub use rockslide::d2 as engine;
pub use shared::*;
