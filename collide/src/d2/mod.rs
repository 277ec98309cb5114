//! Geometry and manifolds in 2D.

mod cell;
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
mod region;
mod stored;
mod tiles;

pub use chain::Chain;
pub use contact::Scratch;
pub use geometry::Geometry;
pub use polygon::{MAX_VERTICES, Polygon};
