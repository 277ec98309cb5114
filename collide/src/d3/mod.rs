//! Geometry and manifolds in three dimensions.

mod blocks;
mod cell;
mod clip;
mod cut;
mod geometry;
mod hull;
mod mass;
mod outline;
#[cfg(feature = "d3")]
mod pairs;
mod polytope;
mod precise;
mod ray;
mod reduce;
mod smooth;
mod solid;
mod stored;
mod terrain;

pub use geometry::Geometry;
pub use hull::{Hull, MAX_HULL_VERTICES};
#[cfg(feature = "d3")]
pub use pairs::Scratch;
pub use smooth::{Base, Smooth};
pub(crate) use terrain::MAX_TRIANGLES;
pub(crate) use terrain::Moments;
pub use terrain::{Block, Breakage, Clump, Mesh, Voxels};
