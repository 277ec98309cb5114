//! The state and the step of the Rockslide physics engine.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.
//!
//! Each module uses only those in the groups above its own. `docs/architecture.md` says what each is for.

mod canvas;
mod check;
mod space;
mod store;
mod tuning;

mod rigid;

mod query;

mod systems;

mod demand;
mod edit;
mod state;
mod step;

mod inspect;
mod persist;
mod world;

pub use canvas::{Color, DrawLayers, Painter};
pub use check::Maybe;
pub use edit::Edit;
pub use inspect::{Counters, Memory};
pub use persist::{
    Difference, Divergence, Message, Recording, Replayed, Rewound, SIMULATION_REVISION, Snapshot, Unloaded,
};
pub use query::*;
pub use rigid::*;
pub use rockslide_collide as collide;
pub use rockslide_core as base;
pub use rockslide_jobs::{Jobs, with_default_fenv, with_default_rounding};
pub use rockslide_solver::{Control, ForceField, Placement, Spring, Strength, Twist, Wrench};
pub use space::{FrameAlong, Simplex, Space};
pub use step::{EventLog, Profile};
pub use store::{Names, Slot};
pub use systems::*;
pub use world::World;
