//! Solving all joints of an *assembly* at once: the dynamic bodies that joints connect, which are its *links*.
//!
//! With the [law](crate::joint) of the rows put into `M (v' - v) = p + Jt lambda`, a substep is one linear system:
//!
//! ```text
//! (M + D + Jt W J) (v' - v) = p + Jt (kept - W (J v - target))
//! ```
//!
//! `p` is the impulse of everything else, `W` holds the weights of the rows that are clear of their bounds, and `D` is
//! the [geometric stiffness](tension). The matrix has a block for each link and for each pair of joined ones. It is
//! positive definite whatever the loops, and whichever rows repeat each other. The weights follow the mass of the whole
//! assembly, so it is factored in `f64`. Assemblies of one [`Pattern`] lie side by side in lanes.

mod active_set;
mod batches;
mod block;
mod branch;
mod catalog;
mod close;
mod factor;
mod graph;
mod link;
mod pattern;
mod rejoin;
mod stamp;
mod substep;
mod support;
mod tension;
mod topology;

pub(crate) use batches::Batches;
use pattern::Pattern;
pub use rejoin::Hold;
pub(crate) use rejoin::Rejoining;
pub(crate) use topology::Topology;
