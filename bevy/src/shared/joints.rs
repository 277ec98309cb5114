//! The components of a joint, which is an entity of its own.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;

use super::PhysicsTracked;
use super::body::markers;
use super::engine::{BodyId, DistanceDef, Freedom, HingeDef, JointDef, JointFrame, SliderDef, WeldDef};
use super::math::{self, NO_ROTATION, Rotation, Vector};

/// Stands for a body whose id is not known yet.
pub(crate) const UNKNOWN: BodyId = BodyId::from_bits(0);

/// The entities that are joined, and how.
pub(crate) type JointParts = ([Entity; 2], JointDef);

/// Where a joint lies on each of its bodies, in that body's frame and with no scale. Travel is along x, and turning about z.
#[derive(Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Default, Clone, Debug, PartialEq)]
pub struct JointFrames {
    /// The origins.
    pub anchors: [Vector; 2],
    /// The axes.
    pub bases: [Rotation; 2],
}

impl Default for JointFrames {
    fn default() -> Self {
        Self { anchors: [Vector::ZERO; 2], bases: [NO_ROTATION; 2] }
    }
}

impl JointFrames {
    pub(crate) fn onto(self, mut def: JointDef) -> JointDef {
        def.common_mut().frames = [0, 1].map(|side| JointFrame::local(self.anchors[side], self.bases[side]));
        def
    }
}

/// Declares the component of one kind of joint. Each of its own fields is optional, and has a setter.
macro_rules! joint {
    ($(#[$doc:meta])* $name:ident {
        $($(#[$field_doc:meta])* $field:ident: $type:ty => $setter:ident($($argument:ident: $argument_type:ty),*) $value:block)*
    }) => {
        $(#[$doc])*
        #[derive(Component, Reflect, Clone, Copy, Debug, PartialEq)]
        #[component(summary_tick)]
        #[reflect(Component, Clone, Debug, PartialEq)]
        #[require(PhysicsTracked)]
        #[non_exhaustive]
        pub struct $name {
            /// The entity of one body.
            #[entities]
            pub body1: Entity,
            /// That of the other.
            #[entities]
            pub body2: Entity,
            /// Where it lies on them.
            pub frames: JointFrames,
            $($(#[$field_doc])* pub $field: Option<$type>,)*
        }

        impl $name {
            /// Joins the origins of two bodies. The joint waits until both exist.
            pub fn new(body1: Entity, body2: Entity) -> Self {
                Self { body1, body2, frames: JointFrames::default(), $($field: None,)* }
            }

            /// Where it lies on the first body.
            #[must_use]
            pub fn with_local_anchor1(mut self, anchor: Vector) -> Self {
                self.frames.anchors[0] = anchor;
                self
            }

            /// Where it lies on the second body.
            #[must_use]
            pub fn with_local_anchor2(mut self, anchor: Vector) -> Self {
                self.frames.anchors[1] = anchor;
                self
            }

            /// How it is turned on the first body.
            #[must_use]
            pub fn with_local_basis1(mut self, basis: Rotation) -> Self {
                self.frames.bases[0] = basis;
                self
            }

            /// How it is turned on the second body.
            #[must_use]
            pub fn with_local_basis2(mut self, basis: Rotation) -> Self {
                self.frames.bases[1] = basis;
                self
            }

            $($(#[$field_doc])*
            #[must_use]
            pub fn $setter(mut self, $($argument: $argument_type),*) -> Self {
                self.$field = Some($value);
                self
            })*

            fn parts(&self, def: super::engine::JointDef) -> JointParts {
                ([self.body1, self.body2], self.frames.onto(def))
            }
        }
    };
}
pub(crate) use joint;

joint! {
    /// Two bodies keep their frames together.
    FixedJoint {}
}

joint! {
    /// A hinge.
    RevoluteJoint {
        /// The least and the greatest angle, in radians.
        angle_limits: [f32; 2] => with_angle_limits(low: f32, high: f32) { [low, high] }
        /// The speed that a motor drives it at, and the most torque that this has.
        motor: [f32; 2] => with_motor(speed: f32, max_torque: f32) { [speed, max_torque] }
    }
}

joint! {
    /// A slider along the x axis of its frames.
    PrismaticJoint {
        /// The least and the greatest travel.
        limits: [f32; 2] => with_limits(low: f32, high: f32) { [low, high] }
        /// The speed that a motor drives it at, and the most force that this has.
        motor: [f32; 2] => with_motor(speed: f32, max_force: f32) { [speed, max_force] }
    }
}

joint! {
    /// A rod between two anchors, of the length that they are apart when it is made or changed. With limits it is a rope.
    DistanceJoint {
        /// The least and the greatest distance.
        limits: [f32; 2] => with_limits(low: f32, high: f32) { [low, high] }
    }
}

/// Any of the engine's joints, with all of its options.
#[derive(Component, Reflect, Clone, Debug, PartialEq)]
#[component(summary_tick)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(PhysicsTracked)]
#[non_exhaustive]
pub struct CustomJoint {
    /// The entity of one body.
    #[entities]
    pub body1: Entity,
    /// That of the other.
    #[entities]
    pub body2: Entity,
    /// Its bodies are ignored. Anchors in the world are taken at the poses that the bodies have when the joint is made.
    pub def: JointDef,
}

impl CustomJoint {
    /// `def` is given stand-ins for the two ids, as in `|a, b| HingeDef::new(a, b, anchor).spring(2.0, 0.5)`.
    pub fn new<T: Into<JointDef>>(
        body1: Entity,
        body2: Entity,
        def: impl FnOnce(BodyId, BodyId) -> T,
    ) -> Self {
        Self { body1, body2, def: def(UNKNOWN, UNKNOWN).into() }
    }
}

/// The loads beyond which a joint breaks. It is then given [`JointDisabled`], and a [`JointBroken`](super::JointBroken) is sent.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct BreakLimits {
    /// The most force.
    pub force: Option<f32>,
    /// The most torque.
    pub torque: Option<f32>,
}

markers! {
    /// The joint does not hold.
    JointDisabled;
    /// The joint's bodies still collide with each other.
    JointCollisionEnabled;
}

fn freedom(limits: Option<[f32; 2]>, motor: Option<[f32; 2]>) -> Freedom {
    let mut freedom = motor.map_or(Freedom::FREE, |[speed, effort]| Freedom::FREE.motor(speed, effort));
    freedom.limits = limits;
    freedom
}

/// The joint that an entity's components describe, if any.
pub(super) fn joint_of(entity: EntityRef<'_>) -> Option<JointParts> {
    let (bodies, mut def) = if let Some(joint) = entity.get::<CustomJoint>() {
        ([joint.body1, joint.body2], joint.def.clone())
    } else if let Some(joint) = entity.get::<FixedJoint>() {
        joint.parts(WeldDef::local(UNKNOWN, UNKNOWN).into())
    } else if let Some(joint) = entity.get::<RevoluteJoint>() {
        let mut def = HingeDef::local(UNKNOWN, UNKNOWN);
        def.angle = freedom(joint.angle_limits, joint.motor);
        joint.parts(def.into())
    } else if let Some(joint) = entity.get::<PrismaticJoint>() {
        let mut def = SliderDef::local(UNKNOWN, UNKNOWN);
        def.travel = freedom(joint.limits, joint.motor);
        joint.parts(def.into())
    } else if let Some(joint) = entity.get::<DistanceJoint>() {
        let mut def = DistanceDef::local(UNKNOWN, UNKNOWN);
        def.length.limits = joint.limits;
        joint.parts(def.into())
    } else {
        math::own_joint(entity)?
    };
    let common = def.common_mut();
    common.collide |= entity.contains::<JointCollisionEnabled>();
    if let Some(limits) = entity.get::<BreakLimits>() {
        (common.break_force, common.break_torque) = (limits.force, limits.torque);
    }
    Some((bodies, def))
}
