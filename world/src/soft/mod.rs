//! Soft bodies: particles that links, cells and pressure hold together.
//!
//! They are solved by XPBD with many substeps of one pass each (Macklin and others, "Small Steps in Physics
//! Simulation", 2019), after the rigid solver and before its bodies move.

mod bench;
mod build;
mod coupling;
mod draw;
mod edit;
mod fabric;
mod fluid;
mod islands;
mod props;
mod ray;
mod simplex;
mod solve;
mod step;
mod store;
mod stored;
mod view;
mod weave;

pub use bench::SoftSubsteps;
pub use edit::SoftEdit;
pub use fabric::Fabric;
pub use props::{Holder, SoftProps, SoftSpec};
pub use ray::SoftHit;
pub use simplex::Simplex;
pub(crate) use step::SoftScratch;
pub(crate) use store::SoftBodies;
pub use view::SoftView;

rockslide_core::id_type! {
    /// Names a soft body.
    SoftBodyId
}
