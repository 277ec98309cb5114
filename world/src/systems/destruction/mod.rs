//! Things that break: blasts, shattered bodies and carved voxel grids.

mod debris;
mod explosion;
mod fracture;
mod fragment;
mod shatter;
mod voxels;

pub(crate) use debris::Debris;
pub use debris::Retirement;
pub(crate) use explosion::explode;
pub use explosion::{BlastHit, Explosion};
pub use fracture::{FaceVisitor, Fracture};
pub use fragment::{FragmentEvent, hand_over_joints};
pub use shatter::Shard;
pub(crate) use shatter::shatter;
pub use voxels::Cells;
pub(crate) use voxels::{set_cells, shed, shed_fragments, voxel_grids};
