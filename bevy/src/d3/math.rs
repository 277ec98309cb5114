//! The 3D vocabulary, and its translation to and from that of a `Transform`.

use bevy_app::App;
use bevy_math::{DQuat, DVec3, Dir3, Quat, Vec3};

pub(super) use super::joints::own_joint;
use super::shared::{Change, watch_reflected};

pub(super) type Vector = Vec3;
pub(super) type Position = DVec3;
pub(super) type Direction = Dir3;
pub(super) type Rotation = Quat;
pub(super) type Angular = Vec3;

pub(super) const NO_ROTATION: Rotation = Quat::IDENTITY;
pub(super) const DIAGNOSTICS: &str = "physics_3d";

#[inline]
pub(super) fn flatten(point: DVec3) -> Position {
    point
}

#[inline]
pub(super) fn lift(point: Position, _: DVec3) -> DVec3 {
    point
}

#[inline]
pub(super) fn rotation_of(quat: DQuat) -> Rotation {
    quat.as_quat()
}

#[inline]
pub(super) fn quat_of(rotation: Rotation) -> DQuat {
    rotation.as_dquat()
}

pub(super) fn to_f32(point: Position) -> Vector {
    point.as_vec3()
}

pub(super) fn cross(arm: Vector, push: Vector) -> Angular {
    arm.cross(push)
}

/// From one bit for each axis.
pub(super) fn rotation_locks(bits: u8) -> [bool; 3] {
    [1, 2, 4].map(|bit| bits & bit != 0)
}

pub(super) fn add_own_parts(app: &mut App) {
    watch_reflected::<super::SphericalJoint>(app, Change::SETTINGS);
    #[cfg(feature = "mesh")]
    super::mesh::add_to(app);
}
