//! Distances, casts and times of impact, for any geometry of any dimension.
//!
//! Results are in the frame of the first geometry. Inside, everything is `f64`, so that a shape thousands of
//! times larger than the other costs no accuracy. Nothing allocates.

mod depth;
mod distance;
mod fine;
mod gjk;
mod impact;
mod path;
mod plane;
mod proximity;
mod segment;
mod simplex;
mod solid;
mod sweep;

pub use distance::{Distance, distance, signed_distance};
pub(crate) use fine::Fine;
pub use impact::{Impact, time_of_impact};
pub use path::Motion;
pub use plane::Plane;
pub use proximity::{Closest, Separation, closest_point, contains, overlaps, separation};
pub use segment::capsule_distance;
pub use sweep::{SweepHit, sweep, sweep_at_convex, sweep_both_sides};
