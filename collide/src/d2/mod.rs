//! Geometry and manifolds in 2D.

mod chain;
mod contact;
mod cut;
mod decompose;
mod geometry;
mod hull;
mod measure;
mod outline;
mod polygon;
mod precise;
mod ray;
mod stored;

pub use chain::Chain;
pub use contact::Scratch;
pub use geometry::Geometry;
pub use polygon::{MAX_VERTICES, Polygon};
