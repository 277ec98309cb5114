//! The engine in three dimensions. `use rockslide::d3::*` is the only import needed.
#![doc = include_str!("../shared/overview.md")]
//! | drive | [`VehicleDef`] |

mod geometry;
#[cfg(feature = "serde")]
mod geometry_form;
mod joints;
mod math;
#[path = "../shared/mod.rs"]
mod shared;
mod soft;
mod terrain;
mod vehicle;

#[doc(no_inline)]
pub use glam::{DVec3, Mat3, Quat, Vec3};
pub use joints::{BallDef, SixAxisDef};
pub use math::{
    IntoAngular, IntoPosition, IntoRotation, IntoVector, compose_rotations, rotate_vector,
    rotation_from_axis_angle,
};
pub use shared::*;
pub use vehicle::*;
