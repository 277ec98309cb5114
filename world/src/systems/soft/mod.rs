//! Soft bodies: particles that links, cells and pressure hold together.
//!
//! They are solved by XPBD with many substeps of one pass each (Macklin and others, "Small Steps in Physics
//! Simulation", 2019), in turns with the rigid solver.

use crate::store::Slot;

mod bench;
mod bounds;
mod build;
mod coupling;
mod draw;
mod edit;
mod fluid;
mod index;
mod islands;
mod lift;
mod pace;
mod probe;
mod props;
mod ray;
mod rest_mesh;
mod skin;
mod solve;
mod step;
mod store;
mod stored;
mod topology;
mod touches;
mod tuning;
mod view;

pub use bench::SoftSubsteps;
pub use edit::SoftEdit;
pub use props::{Holder, SoftProps, SoftSpec};
pub use ray::SoftHit;
pub use rest_mesh::RestMesh;
pub(crate) use skin::SoftRows;
pub(crate) use step::SoftScratch;
pub(crate) use store::SoftBodies;
pub use touches::SoftTouch;
pub use view::SoftView;

rockslide_core::id_type! {
    /// Names a soft body.
    SoftBodyId
}

pub(crate) type SoftBodySlot = Slot<SoftBodyId>;
