//! Physics in space.

mod collider;
mod joints;
mod math;
#[cfg(feature = "mesh")]
mod mesh;
#[path = "../shared/mod.rs"]
mod shared;

pub use joints::SphericalJoint;
#[cfg(feature = "mesh")]
pub use mesh::{ColliderConstructor, ColliderConstructorHierarchy};
pub use rockslide::d3 as engine;
pub use shared::*;
