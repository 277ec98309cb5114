//! Geometry, manifolds, distances and casts of the Rockslide physics engine, as pure functions.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.

mod contact;
mod convex;
mod cut;
pub mod d2;
pub mod d3;
mod geometry;
pub mod query;
mod tree;

pub use contact::{BATCH_LEN, Collide, ConvexOutcome, ConvexPair, Margins};
pub use convex::{Convex, Core};
pub use cut::{Cut, Portion};
pub use geometry::{Class, Extent, Geometry, MassProperties, Part, RayHit};
pub use tree::PartTree;
