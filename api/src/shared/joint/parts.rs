//! The parts that joint defs are made of.

use rockslide_world::base::{Bits64, BodyId, Pose};
use rockslide_world::{
    self as engine, Control, JointKind, JointProps, JointSpec, JointTuning, Mount, Strength,
    with_default_rounding,
};

use super::super::convert::Engine;
use super::super::math::{self, D, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector};

/// The damping ratio of what a joint in a net locks and limits.
const RIGID_DAMPING: f32 = 2.0;

/// Where a joint's frame lies on a body. Angles and travel are zero where the two frames coincide.
///
/// Travel is along the x axis of frame a. In 3D an angle is about the z axis.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum JointFrame {
    /// In the body's own frame.
    #[non_exhaustive]
    Local {
        /// The anchor, from the body's origin.
        #[cfg_attr(feature = "serde", serde(default))]
        position: Vector,
        /// How the frame is turned.
        #[cfg_attr(feature = "serde", serde(default))]
        rotation: Rotation,
    },
    /// In the world, at the pose that the body has when the joint is added.
    #[non_exhaustive]
    World {
        /// The anchor; the body's origin if there is none.
        anchor: Option<Position>,
        /// The direction of the frame's x axis.
        x_axis: Option<Vector>,
        /// The direction of the frame's z axis, in 3D.
        z_axis: Option<Vector>,
    },
}

impl JointFrame {
    /// A frame given in the body's own frame.
    pub fn local(position: impl IntoVector, rotation: impl IntoRotation) -> Self {
        Self::Local { position: position.into_vector(), rotation: rotation.into_rotation() }
    }

    pub(crate) fn at(anchor: impl IntoPosition) -> Self {
        Self::World { anchor: Some(anchor.into_position()), x_axis: None, z_axis: None }
    }

    pub(crate) const AT_ORIGIN: Self = Self::World { anchor: None, x_axis: None, z_axis: None };

    /// The same frame with some of its axes aimed. A local frame has its axes already.
    pub(crate) fn along(self, x: Option<Vector>, z: Option<Vector>) -> Self {
        match self {
            Self::World { anchor, x_axis, z_axis } => {
                Self::World { anchor, x_axis: x.or(x_axis), z_axis: z.or(z_axis) }
            }
            local => local,
        }
    }
}

impl Engine for Mount<D> {
    type Public = JointFrame;
    fn public(self) -> JointFrame {
        match self {
            Self::Local(pose) => {
                JointFrame::Local { position: pose.position.public(), rotation: pose.rotation.exact() }
            }
            Self::World { point, x, z } => JointFrame::World {
                anchor: point.map(Engine::public),
                x_axis: x.map(Engine::public),
                z_axis: z.map(Engine::public),
            },
        }
    }
    fn of(frame: JointFrame) -> Self {
        match frame {
            JointFrame::Local { position, rotation } => {
                Self::Local(Pose { position: Engine::of(position), rotation: Engine::of(rotation) })
            }
            JointFrame::World { anchor, x_axis, z_axis } => Self::World {
                point: anchor.map(Engine::of),
                x: x_axis.map(Engine::of),
                z: z_axis.map(Engine::of),
            },
        }
    }
}

/// What every joint has. Each def has a setter for each field.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize),
    serde(default = "JointCommon::unjoined")
)]
pub struct JointCommon {
    /// Bodies a and b.
    pub bodies: [BodyId; 2],
    /// The frame on each.
    pub frames: [JointFrame; 2],
    /// Whether the two bodies still collide.
    pub collide: bool,
    /// Whether it holds. A disabled joint also lets its bodies collide.
    pub enabled: bool,
    /// The force, averaged over a step, beyond which the joint is removed.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub break_force: Option<f32>,
    /// The torque, averaged over a step, beyond which the joint is removed.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub break_torque: Option<f32>,
    /// The force beyond which its locks and limits slip. It is also the budget of a servo or drag.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub max_force: Option<f32>,
    /// The torque beyond which its locks and limits slip. It is also the budget of a servo.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub max_torque: Option<f32>,
    /// The cap on the speed at which an error is corrected, in length or radians a second.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub max_correction_speed: Option<f32>,
    /// The hertz and damping ratio of its locks and limits. Without them they are rigid.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub stiffness: Option<[f32; 2]>,
    /// A number of the game's own, which events repeat.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub user_data: u64,
}

fn bound(value: f32) -> Option<f32> {
    (value != f32::INFINITY).then_some(value)
}

impl JointCommon {
    /// What missing fields load as. No world has these bodies.
    #[cfg(feature = "serde")]
    pub(crate) fn unjoined() -> Self {
        Self::between(BodyId::from_bits(u64::MAX), BodyId::from_bits(u64::MAX))
    }

    pub(crate) fn between(a: BodyId, b: BodyId) -> Self {
        Self {
            bodies: [a, b],
            frames: [JointFrame::local(Vector::ZERO, math::NO_ROTATION); 2],
            collide: false,
            enabled: true,
            break_force: None,
            break_torque: None,
            max_force: None,
            max_torque: None,
            max_correction_speed: None,
            stiffness: None,
            user_data: 0,
        }
    }

    pub(crate) fn spec(&self, kind: JointKind) -> JointSpec<D> {
        let [hertz, damping_ratio] = self.stiffness.unwrap_or([f32::INFINITY, RIGID_DAMPING]);
        let [max_correction, max_force, max_torque, break_force, break_torque] =
            [self.max_correction_speed, self.max_force, self.max_torque, self.break_force, self.break_torque]
                .map(|bound| bound.unwrap_or(f32::INFINITY));
        let strength = Strength {
            hertz,
            damping_ratio,
            max_correction,
            max_force,
            max_torque,
            break_force,
            break_torque,
        };
        let props = JointProps {
            kind: kind as u32,
            collides: self.collide.into(),
            strength,
            user_data: Bits64::new(self.user_data),
            is_disabled: (!self.enabled).into(),
        };
        JointSpec {
            bodies: self.bodies,
            mounts: self.frames.map(Engine::of),
            props,
            tuning: JointTuning::plain(),
            keeps_length: false,
            track: Default::default(),
        }
    }

    pub(crate) fn of(spec: &JointSpec<D>) -> Self {
        let strength = spec.props.strength;
        let stiffness = [strength.hertz, strength.damping_ratio];
        Self {
            bodies: spec.bodies,
            frames: spec.mounts.map(Engine::public),
            collide: spec.props.collides != 0,
            enabled: spec.props.is_disabled == 0,
            break_force: bound(strength.break_force),
            break_torque: bound(strength.break_torque),
            max_force: bound(strength.max_force),
            max_torque: bound(strength.max_torque),
            max_correction_speed: bound(strength.max_correction),
            stiffness: (stiffness != [f32::INFINITY, RIGID_DAMPING]).then_some(stiffness),
            user_data: spec.props.user_data.get(),
        }
    }
}

/// A damped spring. One that is stiffer than a rigid joint acts as a rigid joint does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Spring {
    /// A spring that suits whatever mass it moves.
    #[non_exhaustive]
    Hertz {
        /// The undamped frequency.
        #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
        hertz: f32,
        /// One is the least damping that does not overshoot.
        #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
        damping_ratio: f32,
    },
    /// A spring in force units.
    #[non_exhaustive]
    Constants {
        /// The force or torque per unit of stretch.
        #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
        stiffness: f32,
        /// The force or torque per unit of speed.
        #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
        damping: f32,
    },
}

impl Spring {
    /// That of a servo. It holds a target firmly, and approaches it too calmly to overshoot much when its effort is capped.
    pub(crate) const FIRM: Self = Self::hertz(20.0, 4.0);

    /// The stiffest spring, which `drive_to` sets. It reaches its target by the end of each step, given the effort,
    /// and brakes in time where it cannot.
    pub const DRIVE: Self = Self::constants(engine::Spring::DRIVE.stiffness, 0.0);

    /// A spring of this frequency.
    pub const fn hertz(hertz: f32, damping_ratio: f32) -> Self {
        Self::Hertz { hertz, damping_ratio }
    }

    /// A spring in force units.
    pub const fn constants(stiffness: f32, damping: f32) -> Self {
        Self::Constants { stiffness, damping }
    }
}

#[cfg(feature = "serde")]
impl From<crate::wire::SpringForm> for Option<Spring> {
    fn from(form: crate::wire::SpringForm) -> Self {
        use crate::wire::SpringForm;
        match form {
            SpringForm::Hertz { hertz, damping_ratio } => Some(Spring::hertz(hertz.0, damping_ratio.0)),
            SpringForm::Constants { stiffness, damping } => Some(Spring::constants(stiffness.0, damping.0)),
            SpringForm::None => None,
        }
    }
}

impl Engine for engine::Spring {
    type Public = Option<Spring>;
    fn public(self) -> Option<Spring> {
        with_default_rounding(|| {
            let Self { hertz, damping_ratio, stiffness, damping } = self;
            let in_hertz = (hertz + damping_ratio > 0.0).then_some(Spring::hertz(hertz, damping_ratio));
            in_hertz.or((stiffness + damping > 0.0).then_some(Spring::constants(stiffness, damping)))
        })
    }
    fn of(spring: Option<Spring>) -> Self {
        match spring {
            Some(Spring::Hertz { hertz, damping_ratio }) => Self { hertz, damping_ratio, ..Self::default() },
            Some(Spring::Constants { stiffness, damping }) => Self { stiffness, damping, ..Self::default() },
            None => Self::default(),
        }
    }
}

/// Drives a freedom at a speed. It stops at the limits.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Motor {
    /// In length or radians a second.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub speed: f32,
    /// The greatest force or torque.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub max_effort: f32,
}

impl Motor {
    /// A motor. With a speed of zero it is dry friction.
    pub const fn new(speed: f32, max_effort: f32) -> Self {
        Self { speed, max_effort }
    }
}

/// One way in which a joint can move, with what acts on it. By default nothing does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
pub struct Freedom {
    /// The low and the high limit. Either may be infinite, and equal ones lock it. Angles do not wrap.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub limits: Option<[f32; 2]>,
    /// The motor, or the friction.
    pub motor: Option<Motor>,
    /// The spring.
    pub spring: Option<Spring>,
    /// Where the spring is at rest.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub target: f32,
    /// The spring's greatest force or torque.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub max_spring_effort: Option<f32>,
    /// How fast the target moves. A spring damps the difference from this speed, and a drive keeps pace with it.
    #[cfg_attr(feature = "serde", serde(with = "crate::wire::field"))]
    pub target_speed: f32,
}

impl Freedom {
    /// Nothing acts on it.
    pub const FREE: Self = Self {
        limits: None,
        motor: None,
        spring: None,
        target: 0.0,
        max_spring_effort: None,
        target_speed: 0.0,
    };
    /// It is held at zero.
    pub const LOCKED: Self = Self { limits: Some([0.0; 2]), ..Self::FREE };
}

setters! { Freedom, |freedom|
    /// Keeps it from `low` to `high`.
    limits(low: f32, high: f32) { freedom.limits = Some([low, high]) }
    /// Drives it at a speed, with at most this force or torque.
    motor(speed: f32, max_effort: f32) { freedom.motor = Some(Motor::new(speed, max_effort)) }
    /// Pulls it toward its target with a spring of this frequency.
    spring(hertz: f32, damping_ratio: f32) { freedom.spring = Some(Spring::hertz(hertz, damping_ratio)) }
    /// The same spring in force units.
    spring_constants(stiffness: f32, damping: f32) { freedom.spring = Some(Spring::constants(stiffness, damping)) }
    /// Where the spring is at rest.
    target(target: f32) { freedom.target = target }
    /// How fast the target moves.
    target_speed(speed: f32) { freedom.target_speed = speed }
    /// Drives it to a target and holds it there, with at most this force or torque.
    drive_to(target: f32, max_effort: f32) {
        (freedom.spring, freedom.target, freedom.max_spring_effort) = (Some(Spring::DRIVE), target, Some(max_effort))
    }
}

impl Engine for Control {
    type Public = Freedom;
    fn public(self) -> Freedom {
        with_default_rounding(|| {
            let (limits, motor) = ([self.low, self.high], Motor::new(self.speed, self.max_motor));
            Freedom {
                limits: (limits != [Self::FREE.low, Self::FREE.high]).then_some(limits),
                motor: (motor != Motor::default()).then_some(motor),
                spring: self.spring.public(),
                target: self.target,
                max_spring_effort: bound(self.max_spring),
                target_speed: self.target_speed,
            }
        })
    }
    fn of(freedom: Freedom) -> Self {
        let [low, high] = freedom.limits.unwrap_or([Self::FREE.low, Self::FREE.high]);
        let Motor { speed, max_effort: max_motor } = freedom.motor.unwrap_or_default();
        let (spring, max_spring) =
            (Engine::of(freedom.spring), freedom.max_spring_effort.unwrap_or(f32::INFINITY));
        Self {
            low,
            high,
            speed,
            max_motor,
            spring,
            target: freedom.target,
            max_spring,
            target_speed: freedom.target_speed,
        }
    }
}

impl<T: Engine, const N: usize> Engine for [T; N] {
    type Public = [T::Public; N];
    fn public(self) -> Self::Public {
        self.map(T::public)
    }
    fn of(items: Self::Public) -> Self {
        items.map(T::of)
    }
}

impl Engine for bool {
    type Public = bool;
    fn public(self) -> bool {
        self
    }
    fn of(flag: bool) -> Self {
        flag
    }
}

/// A flag as plain data.
impl Engine for u32 {
    type Public = bool;
    fn public(self) -> bool {
        self != 0
    }
    fn of(flag: bool) -> Self {
        flag.into()
    }
}
