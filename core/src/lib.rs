//! SIMD lanes, deterministic maths and state stores of the Rockslide physics engine.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.

mod dense;
pub mod error;
mod hash;
mod ids;
mod index;
mod lanes;
mod manifold;
mod math;
mod paged;
mod random;
mod sort;
mod stored;
pub mod tuning;
#[cfg(feature = "serde")]
pub mod wire;

#[doc(hidden)]
pub use bytemuck;
pub use dense::Dense;
pub use error::Error;
pub use hash::{StateHash, StateHasher};
pub use ids::{BodyId, Handle, JointId, ShapeId};
pub use index::{BodyRow, Both, Names, Slot};
pub use lanes::{
    Bits64, Doubles, Field, Kernel, Lanes, MAX_WIDTH, Record, Simd, Wide, own_frame, per_lane, prefetch,
    set_bits,
};
pub use manifold::{Manifold, ManifoldPoint};
pub use math::*;
pub use paged::{PAGE_LEN, Paged};
pub use random::Random;
pub use sort::ShellSort;
pub use stored::{
    Column, Columns, Common, Library, Number, Pass, Stored, Words, difference, sum, variant_code,
};
