//! 2D geometry and manifolds, checked against brute force.

mod chains;
mod geometry;
mod manifolds;
mod oracle;
mod rays;
mod tiles;
