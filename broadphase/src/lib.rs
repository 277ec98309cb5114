//! The broad phase of the Rockslide physics engine: bounds in, new pairs and query candidates out.
//!
//! Each [`Tier`] of shapes has a bounding tree with 16 children to a node, tested in lanes. Edits update
//! a tree at once, moves refit it, and it is rebuilt when the time lost to its wear would have paid for that.
//!
//! There is no pair table. A pair is new when its boxes overlap after a move and did not before, and
//! both tests run in lanes, so a known pair costs no lookup. Pairs come out sorted, so the shape of a tree
//! never shows in them. Queries visit in tree order: callers sort, or keep the least by a total key.

mod audit;
mod boxes;
mod build;
mod directory;
mod found;
mod marks;
mod meetings;
mod moves;
mod node;
mod pairs;
mod phase;
mod query;
mod search;
mod sort;
mod tier;
mod tree;

pub use found::Room;
pub use moves::Move;
pub use phase::BroadPhase;
pub use sort::radix_sort_within;
pub use tier::{Tier, Tiers};
