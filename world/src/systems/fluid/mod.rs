//! Particle fluids and sand. The crate `rockslide-fluid` moves them, in turns with the rigid and the soft solver.

use crate::store::Slot;

mod coupling;
mod disturb;
mod draw;
mod edit;
mod fill;
mod finish;
mod grid;
mod index;
mod islands;
mod obstacles;
mod props;
mod query;
mod solids;
mod step;
mod store;
mod stored;
mod tuning;
mod unearth;
mod view;

pub use edit::FluidEdit;
pub use props::{FluidProps, Particle};
pub use query::FluidHit;
pub(crate) use step::FluidScratch;
pub(crate) use store::Fluids;
pub use view::FluidView;

rockslide_core::id_type! {
    /// Names a fluid.
    FluidId
}

pub(crate) type FluidSlot = Slot<FluidId>;
