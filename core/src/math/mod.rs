//! Vectors, rotations and trigonometry that are generic over lanes and give the same bits everywhere.
// The declaring macros expand to audited `unsafe impl`s.
#![allow(unsafe_code)]

mod aabb;
mod dim;
mod plane;
mod pose;
mod position;
mod space;
mod trig;
mod vector;

pub use aabb::Aabb;
pub use dim::{AngularOf, D2, D3, Dim, Inertia, InertiaOf, Rotation, RotationOf, VectorOf};
pub use plane::{Rot2, Vec2};
pub use pose::Pose;
pub use position::Position;
pub use space::{Mat3, Quat, Sym3, Vec3};
pub use trig::{atan2, sin_cos};
pub use vector::Vector;
