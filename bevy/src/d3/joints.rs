//! The joint that only 3D has.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;

use super::engine::BallDef;
use super::math::{Rotation, Vector};
use super::shared::{JointParts, UNKNOWN, joint};
use super::{JointFrames, PhysicsTracked};

joint! {
    /// Two bodies share a point, and turn freely about it.
    SphericalJoint {
        /// The most that the z axes of its frames may part, in radians.
        swing_limit: f32 => with_swing_limit(angle: f32) { angle }
        /// The least and the greatest turn about those axes.
        twist_limits: [f32; 2] => with_twist_limits(low: f32, high: f32) { [low, high] }
    }
}

pub(super) fn own_joint(entity: EntityRef<'_>) -> Option<JointParts> {
    let joint = entity.get::<SphericalJoint>()?;
    let mut def = BallDef::local(UNKNOWN, UNKNOWN);
    (def.cone, def.turning.limits) = (joint.swing_limit.unwrap_or(f32::INFINITY), joint.twist_limits);
    Some(joint.parts(def.into()))
}
