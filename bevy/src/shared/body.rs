//! The components of a body.

use std::ops::{Deref, DerefMut};

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;

use super::PhysicsTracked;
use super::engine::BodyKind;
use super::math::{Angular, Vector, cross};

/// Declares components that hold one value, with its default.
macro_rules! values {
    ($($(#[$doc:meta])* $name:ident($type:ty) = $default:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
        #[component(summary_tick)]
        #[reflect(Component, Default, Clone, Debug, PartialEq)]
        pub struct $name(pub $type);

        impl Default for $name {
            fn default() -> Self {
                Self($default)
            }
        }

        impl Deref for $name {
            type Target = $type;

            fn deref(&self) -> &$type {
                &self.0
            }
        }

        impl DerefMut for $name {
            fn deref_mut(&mut self) -> &mut $type {
                &mut self.0
            }
        }
    )*};
}
pub(super) use values;

/// Declares components that hold nothing.
macro_rules! markers {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
        #[component(summary_tick)]
        #[reflect(Component, Default, Clone, Debug, PartialEq)]
        pub struct $name;
    )*};
}
pub(super) use markers;

/// Makes an entity a body. Its shapes are the [`Collider`](super::Collider)s on it and on its descendants.
///
/// Its `Transform` follows the simulation, and changing that teleports it.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
#[require(Transform, LinearVelocity, AngularVelocity, Forces, PhysicsTracked)]
pub enum RigidBody {
    /// Forces, contacts and joints move it.
    #[default]
    Dynamic,
    /// It moves at its velocity, and nothing pushes it back.
    Kinematic,
    /// It stays put.
    Static,
}

impl RigidBody {
    pub(super) fn kind(self) -> BodyKind {
        match self {
            Self::Dynamic => BodyKind::Dynamic,
            Self::Kinematic => BodyKind::Kinematic,
            Self::Static => BodyKind::Fixed,
        }
    }

    pub(super) fn of(kind: BodyKind) -> Self {
        [Self::Dynamic, Self::Kinematic].into_iter().find(|own| own.kind() == kind).unwrap_or(Self::Static)
    }
}

values! {
    /// The velocity of a body's centre of mass. Each step writes it, and the game may too.
    LinearVelocity(Vector) = Vector::ZERO;
    /// A body's spin in radians a second. Each step writes it, and the game may too.
    AngularVelocity(Angular) = Angular::default();
    /// A force that acts on a dynamic body's centre of mass in every step, and so keeps it awake.
    ConstantForce(Vector) = Vector::ZERO;
    /// A body's mass, in place of that from its colliders' densities.
    Mass(f32) = 1.0;
    /// The factor on gravity for a body.
    GravityScale(f32) = 1.0;
    /// The share of its velocity that a body loses in about a second.
    LinearDamping(f32) = 0.0;
    /// The share of its spin that a body loses in about a second.
    AngularDamping(f32) = 0.0;
    /// A cap on a body's speed.
    MaxLinearSpeed(f32) = 400.0;
    /// A body is not pushed by one of a lower dominance.
    Dominance(i32) = 0;
}

markers! {
    /// Takes a body out of the simulation and out of queries, as Bevy's `Disabled` does too.
    RigidBodyDisabled;
    /// Keeps a body awake.
    SleepingDisabled;
    /// Has a body swept against moving bodies even in a large heap. Fast bodies are swept without it everywhere else.
    SweptCcd;
}

/// The world axes that a dynamic body cannot move along or turn about. 2D has translation in x and y, and rotation about z.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct LockedAxes {
    pub(super) translations: u8,
    pub(super) rotations: u8,
}

macro_rules! locks {
    ($($name:ident: $field:ident $bit:literal,)*) => {$(
        /// Locks this axis too.
        #[must_use]
        pub const fn $name(mut self) -> Self {
            self.$field |= $bit;
            self
        }
    )*};
}

impl LockedAxes {
    /// It cannot move.
    pub const TRANSLATION_LOCKED: Self = Self { translations: 7, rotations: 0 };
    /// It cannot turn.
    pub const ROTATION_LOCKED: Self = Self { translations: 0, rotations: 7 };

    /// No axis is locked.
    pub const fn new() -> Self {
        Self { translations: 0, rotations: 0 }
    }

    locks! {
        lock_translation_x: translations 1,
        lock_translation_y: translations 2,
        lock_translation_z: translations 4,
        lock_rotation_x: rotations 1,
        lock_rotation_y: rotations 2,
        lock_rotation_z: rotations 4,
    }
}

/// Collects what is to act on a dynamic body in the next step, in world axes. That step empties it.
///
/// Every body has it. Apply forces in `FixedUpdate`, since those of several frames would add up.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct Forces {
    pub(super) force: Vector,
    pub(super) torque: Angular,
    pub(super) impulse: Vector,
    pub(super) angular_impulse: Angular,
}

impl Forces {
    /// Pushes the centre of mass through the step.
    pub fn apply_force(&mut self, force: Vector) {
        self.force += force;
    }

    /// Pushes at the end of an arm from the centre of mass.
    pub fn apply_force_at_offset(&mut self, force: Vector, arm: Vector) {
        self.force += force;
        self.torque += cross(arm, force);
    }

    /// Twists the body through the step.
    pub fn apply_torque(&mut self, torque: Angular) {
        self.torque += torque;
    }

    /// Kicks the centre of mass.
    pub fn apply_linear_impulse(&mut self, impulse: Vector) {
        self.impulse += impulse;
    }

    /// Kicks at the end of an arm from the centre of mass.
    pub fn apply_linear_impulse_at_offset(&mut self, impulse: Vector, arm: Vector) {
        self.impulse += impulse;
        self.angular_impulse += cross(arm, impulse);
    }

    /// Changes the spin at once.
    pub fn apply_angular_impulse(&mut self, impulse: Angular) {
        self.angular_impulse += impulse;
    }
}
