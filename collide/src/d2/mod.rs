//! Geometry and manifolds in 2D.

mod chain;
mod contact;
mod cut;
mod decompose;
mod geometry;
mod hull;
mod links;
mod measure;
mod outline;
mod polygon;
mod precise;
mod profile;
mod ray;
mod stored;
mod tiles;

pub use chain::Chain;
pub use contact::Scratch;
pub use geometry::Geometry;
pub use polygon::{MAX_VERTICES, Polygon};
