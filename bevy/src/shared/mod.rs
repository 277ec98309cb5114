//! The part of the plugin that reads the same in both dimensions. `math` supplies what differs.

mod body;
mod changes;
mod character;
mod collider;
mod commands;
#[cfg(feature = "gizmos")]
mod debug;
mod diagnostics;
mod events;
mod hierarchy;
mod hooks;
mod interpolation;
mod joints;
mod links;
mod pieces;
mod plugin;
mod refusals;
mod rollback;
mod spatial_query;
mod step;
mod sync;
mod touching;
mod write_back;

pub use body::*;
pub use changes::PhysicsTracked;
#[allow(unused_imports, reason = "only 3D has components of its own")]
pub(super) use changes::{Change, watch_reflected};
pub use character::{CharacterController, CharacterState, Walk};
pub use collider::*;
pub use commands::PhysicsCommands;
#[cfg(feature = "gizmos")]
pub use debug::{PhysicsDebugPlugin, PhysicsGizmos};
pub use diagnostics::PhysicsDiagnosticsPlugin;
pub use events::{CollisionEnd, CollisionStart, JointBroken};
pub use hooks::{ActiveCollisionHooks, CollisionHooks, PhysicsHooks};
pub use interpolation::NoTransformInterpolation;
pub use joints::{
    BreakLimits, CustomJoint, DistanceJoint, FixedJoint, JointCollisionEnabled, JointDisabled, JointFrames,
    PrismaticJoint, RevoluteJoint,
};
#[allow(unused_imports, reason = "only 3D has a joint of its own")]
pub(super) use joints::{JointParts, UNKNOWN, joint};
pub use pieces::{Piece, Structure};
pub use plugin::{Gravity, PhysicsPlugin, PhysicsSystems, PhysicsWorld};
pub use rollback::{PhysicsSnapshot, RollbackApp, restore_physics, save_physics};
pub use spatial_query::{SpatialHit, SpatialQuery, SpatialQueryFilter};
pub use step::{step_physics, sync_physics};

use super::{engine, math};
