//! Casts, overlaps and closest points.
//!
//! The trees only offer candidates. Each is tested in its own frame, and results are chosen or sorted by a
//! total key, so the shape of a tree never shows.

mod cast;
mod exclusions;
pub(crate) mod mover;
mod nearby;
mod posed;
mod probe;
mod search;
mod target;

pub use cast::{Cast, CastHit};
pub(crate) use exclusions::Overflow;
pub use mover::{Capsule, KitScratch, solve_planes};
pub use nearby::Region;
pub(crate) use nearby::check_box;
pub use posed::{ManifoldScratch, PlacedManifold, Posed};
pub(crate) use probe::Probe;
pub use probe::{Cloud, Form};
pub use search::{QueryFilter, Scene, Search};
pub use target::Proximity;
