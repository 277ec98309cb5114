//! Structures: pieces joined by bonds, which are one rigid body until those break.
//!
//! A structure is a body with a compound, whose members are the pieces. Nothing of it is simulated but that body. When its
//! loads change, the stress in each bond is found as if it were elastic, bonds that are overloaded go, and what they held
//! becomes bodies of its own.

mod bonding;
mod cells;
mod edit;
mod loads;
mod split;
mod step;
mod store;
mod stress;
mod tuning;

pub use edit::{StructureEdit, StructureSpec};
pub(crate) use step::StructureScratch;
pub use step::{BondBroken, Detachment};
pub(crate) use store::Structures;
pub use store::{Bond, Strengths, StructureView};
