//! Geometry, manifolds, distances and casts of the Rockslide physics engine, as pure functions.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.

mod compound;
mod contact;
mod convex;
mod cut;
#[cfg(feature = "d2")]
pub mod d2;
#[cfg(feature = "d3")]
pub mod d3;
// Code for any dimension names voxel grids. Nothing else of this module is reached, and so none of it is compiled.
#[cfg(not(feature = "d3"))]
#[allow(dead_code, unused_imports)]
mod d3;
pub mod fracture;
mod geometry;
mod grid;
pub mod query;
mod span;
mod tree;

pub use compound::{Compound, MAX_MEMBERS, Member, any_convex};
pub use contact::{BATCH_LEN, Collide, ConvexOutcome, ConvexPair, Margins};
pub use convex::{Convex, Core, Taper};
pub use cut::{Cut, Portion};
pub use d3::{Block, Breakage, Clump, Voxels};
pub use geometry::{Class, Extent, Geometry, MassProperties, Part, RayHit};
pub use grid::{Grid, GridEdit, GridKind, Patch};
pub use tree::{BoxTree, PartTree};
