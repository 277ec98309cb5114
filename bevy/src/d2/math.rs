//! The 2D vocabulary, and its translation to and from that of a `Transform`.

use bevy_app::App;
use bevy_ecs::world::EntityRef;
use bevy_math::{DQuat, DVec2, DVec3, Dir2, Vec2};

use super::engine::{atan2, sin_cos};
use super::shared::JointParts;

pub(super) type Vector = Vec2;
pub(super) type Position = DVec2;
pub(super) type Direction = Dir2;
pub(super) type Rotation = f32;
pub(super) type Angular = f32;

pub(super) const NO_ROTATION: Rotation = 0.0;
pub(super) const DIAGNOSTICS: &str = "physics_2d";

#[inline]
pub(super) fn flatten(point: DVec3) -> Position {
    point.truncate()
}

/// `like` gives the z.
#[inline]
pub(super) fn lift(point: Position, like: DVec3) -> DVec3 {
    point.extend(like.z)
}

#[inline]
pub(super) fn rotation_of(quat: DQuat) -> Rotation {
    2.0 * atan2(quat.z as f32, quat.w as f32)
}

#[inline]
pub(super) fn quat_of(angle: Rotation) -> DQuat {
    let (sin, cos) = sin_cos(0.5 * angle);
    DQuat::from_xyzw(0.0, 0.0, sin.into(), cos.into())
}

pub(super) fn to_f32(point: Position) -> Vector {
    point.as_vec2()
}

pub(super) fn cross(arm: Vector, push: Vector) -> Angular {
    arm.perp_dot(push)
}

/// From one bit for each axis of space.
pub(super) fn rotation_locks(bits: u8) -> bool {
    bits & 4 != 0
}

pub(super) fn add_own_parts(_: &mut App) {}

pub(super) fn own_joint(_: EntityRef<'_>) -> Option<JointParts> {
    None
}
