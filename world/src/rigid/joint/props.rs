//! The description of a joint.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Bits64, BodyId, Dim, Error, Handle, Lanes, Pose, Position, record, tuning};
use rockslide_solver::{Control, Strength, Wrench};

use super::{Mount, Track};
use crate::check;
use crate::space::FrameAlong;
use crate::tuning::MAX_ANGLE;

/// The axis of a joint's travel, length or linear spring.
pub const TRAVEL: usize = 0;
/// The axis of a ball's cone or a wheel's steering.
pub const SWING: usize = 3;
/// The axis of a joint's angle or angular spring.
pub const TWIST: usize = 5;

/// What a joint holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum JointKind {
    /// A shared point, and in 3D a shared axis.
    Hinge,
    /// Travel along one axis.
    Slider,
    /// The relative pose.
    Weld,
    /// The distance between two points.
    Distance,
    /// Travel along one axis, and spin.
    Wheel,
    /// A shared point, in 3D.
    Ball,
    /// Each of the six axes as it is told, in 3D.
    SixAxis,
    /// A point within a segment.
    Groove,
    /// The relative rotation only.
    Angle,
    /// Turning one way only.
    Ratchet,
    /// A weighted sum of two angles.
    Gear,
    /// A weighted sum of two lengths.
    Pulley,
    /// A relative pose or velocity, within a budget.
    Servo,
    /// A point, softly, toward a target.
    Drag,
    /// Nothing: it only stops two bodies colliding.
    Filter,
    /// Travel along a curve.
    Path,
    /// The travel of a rack against the angle of its pinion.
    Rack,
}

impl JointKind {
    const ALL: [Self; 17] = {
        use JointKind::*;
        [
            Hinge, Slider, Weld, Distance, Wheel, Ball, SixAxis, Groove, Angle, Ratchet, Gear, Pulley, Servo,
            Drag, Filter, Path, Rack,
        ]
    };
}

record! {
    /// The settings that every joint has.
    pub struct JointProps {
        /// A [`JointKind`], as a number.
        pub kind: u32,
        /// One if its bodies may still collide.
        pub collides: u32,
        /// How firmly it holds.
        pub strength: Strength,
        /// The game's own.
        pub user_data: Bits64,
        /// One if it holds nothing for now.
        pub is_disabled: u32,
    }
}

impl JointProps {
    /// What the joint holds.
    #[inline]
    pub fn kind(&self) -> JointKind {
        JointKind::ALL.get(self.kind as usize).copied().unwrap_or(JointKind::Filter)
    }

    /// Whether it is enabled, and of a kind that the solver sees.
    #[inline]
    pub fn holds(&self) -> bool {
        self.is_disabled == 0 && self.kind() != JointKind::Filter
    }

    /// Whether it stops its bodies colliding.
    #[inline]
    pub(super) fn filters(&self) -> bool {
        self.is_disabled == 0 && self.collides == 0
    }

    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("the kind of a joint", self.kind, 0, JointKind::ALL.len() as u32 - 1)?;
        let strength = &self.strength;
        check_range("the stiffness's hertz", strength.hertz, 1e-3, f32::INFINITY)?;
        check_range("the stiffness's damping_ratio", strength.damping_ratio, 0.0, 1e6)?;
        effort("max_correction_speed", strength.max_correction)?;
        effort("max_force", strength.max_force)?;
        effort("max_torque", strength.max_torque)?;
        effort("break_force", strength.break_force)?;
        effort("break_torque", strength.break_torque)
    }
}

record! {
    /// The fixed points that a pulley's rope runs over.
    #[allow(missing_docs)]
    pub struct Pulleys<D: Dim> { pub a: Position<D>, pub b: Position<D> }
}

impl<D: Dim> Pulleys<D> {
    pub(crate) fn both(self) -> [Position<D>; 2] {
        [self.a, self.b]
    }
}

record! {
    /// The settings that depend on the kind. What the kind locks anyway is left free here.
    pub struct JointTuning<D: Dim> {
        /// Travel along x, y and z, then turning about them. In 2D the angle is the last.
        pub axes: [Control; 6],
        /// The pose of frame b in frame a that a servo seeks, or the rotation that a ball's spring does.
        pub target: Pose<D>,
        /// What a servo or a ball's motor seeks, in the axes of frame a.
        pub velocity: Wrench<D>,
        /// Of a gear or pulley, the angle of a ratchet's tooth, or the radius of a pinion.
        pub ratio: f32,
        /// Of a gear, a ratchet or a rack.
        pub phase: f32,
        /// The fixed points that a pulley's ropes run over.
        pub pulleys: Pulleys<D>,
        /// One if an angle joint keeps the z axes parallel, or a path turns its traveller with it.
        pub is_parallel: u32,
        /// How fast a ball's target turns, in the axes of frame a.
        pub target_spin: D::Angular<f32>,
    }
}

impl<D: Dim> JointTuning<D> {
    /// No limit, motor or spring.
    pub fn plain() -> Self {
        Self { axes: [Control::FREE; 6], target: Pose::identity(), ..Self::default() }
    }

    pub(super) fn validate(&self, kind: JointKind) -> Result<(), Error> {
        for (axis, control) in self.axes.iter().enumerate() {
            check_control(control, if axis < SWING { tuning::MAX_POSITION as f32 } else { MAX_ANGLE })?;
        }
        check::each_axis("target", self.target.position, tuning::MAX_EXTENT)?;
        check::rotation::<D>("target", self.target.rotation)?;
        check::length("velocity", self.velocity.linear, tuning::MAX_SPEED)?;
        check::length("angular_velocity", self.velocity.angular, tuning::MAX_SPEED)?;
        check::length("target_spin", self.target_spin, tuning::MAX_SPEED)?;
        check_range("phase", self.phase, -MAX_ANGLE, MAX_ANGLE)?;
        let travel = &self.axes[TRAVEL];
        match kind {
            JointKind::Distance => {
                check_range("length", travel.target, 0.0, f32::MAX)?;
                check_range("the high limit of a distance", travel.high, 0.0, f32::INFINITY)
            }
            JointKind::Pulley => {
                self.pulleys.both().iter().try_for_each(|&pulley| check::position("pulley", pulley))?;
                check_range("length", travel.target, 0.0, f32::MAX)?;
                check_range("ratio", self.ratio, 1e-4, 1e4)
            }
            JointKind::Gear => check_range("the magnitude of ratio", self.ratio.abs(), 1e-4, 1e4),
            JointKind::Ratchet => check_range("the magnitude of tooth", self.ratio.abs(), 1e-4, 1e4),
            JointKind::Rack => check_range("the magnitude of radius", self.ratio.abs(), 1e-4, 1e4),
            JointKind::Ball => check_range(
                "half_angle",
                self.axes[SWING].high.at_most(self.axes[SWING + 1].high),
                0.0,
                f32::INFINITY,
            ),
            _ => Ok(()),
        }
    }
}

/// Accepts zero up to infinity, which is no bound.
fn effort(argument: &str, value: f32) -> Result<(), Error> {
    check_range(argument, value, 0.0, f32::INFINITY)
}

fn check_control(control: &Control, range: f32) -> Result<(), Error> {
    let Control { low, high, spring, .. } = *control;
    if !(low <= high && low <= range && high >= -range) {
        let allowed = format_args!("low then high, with some of {:?} to {range:?} between them", -range);
        return Err(invalid("limits", format_args!("[{low:?}, {high:?}]"), allowed));
    }
    check_range("the motor's speed", control.speed, -tuning::MAX_SPEED, tuning::MAX_SPEED)?;
    effort("max_effort", control.max_motor)?;
    check_range("hertz", spring.hertz, 0.0, 1e6)?;
    check_range("damping_ratio", spring.damping_ratio, 0.0, 1e6)?;
    check_range("stiffness", spring.stiffness, 0.0, 1e24)?;
    check_range("damping", spring.damping, 0.0, 1e24)?;
    check_range("target", control.target, -range, range)?;
    check_range("target_speed", control.target_speed, -tuning::MAX_SPEED, tuning::MAX_SPEED)?;
    effort("max_effort", control.max_spring)
}

/// All that makes a joint.
#[derive(Clone, Debug)]
pub struct JointSpec<D: Dim> {
    /// Its bodies. In a prefab, the slot of each is its index there.
    pub bodies: [BodyId; 2],
    /// Its frame on each.
    pub mounts: [Mount<D>; 2],
    /// Its general settings.
    pub props: JointProps,
    /// Its kind's settings.
    pub tuning: JointTuning<D>,
    /// Whether the target of its travel is to be the length that it has now. For a path: whether frame b is to be
    /// turned as the track is there.
    pub keeps_length: bool,
    /// The curve of a path.
    pub track: Track<D>,
}

impl<D: FrameAlong> JointSpec<D> {
    /// The id that stands for the body at an index of a prefab. No body has it.
    pub fn part(index: u32) -> BodyId {
        BodyId(Handle { slot: index, generation: 0 })
    }

    /// Checks all that does not depend on the world.
    pub fn validate(&self) -> Result<(), Error> {
        if self.bodies[0] == self.bodies[1] {
            return Err(invalid("body b", format_args!("{:?}", self.bodies[1]), "another than body a"));
        }
        self.props.validate()?;
        self.tuning.validate(self.props.kind())?;
        validate_track(self.props.kind(), &self.tuning, &self.track)
    }
}

pub(super) fn validate_track<D: FrameAlong>(
    kind: JointKind,
    tuning: &JointTuning<D>,
    track: &Track<D>,
) -> Result<(), Error> {
    if kind != JointKind::Path {
        return if track.exists() {
            Err(invalid("the kind of a joint with a path", format_args!("{kind:?}"), "Path"))
        } else {
            Ok(())
        };
    }
    track.validate()?;
    let Control { low, high, .. } = tuning.axes[TRAVEL];
    match track.end() {
        Some(end) if low > end || high < 0.0 => Err(invalid(
            "limits",
            format_args!("[{low:?}, {high:?}]"),
            format_args!("with some of 0.0 to {end:?} between them"),
        )),
        _ => Ok(()),
    }
}
