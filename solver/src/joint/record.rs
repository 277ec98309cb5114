//! What is kept of a joint from step to step.

use std::f32::consts::TAU;

use rockslide_core::{Dim, Lanes, Pose, record, wide};

use crate::{Frame, Wrench};

/// Which kernel solves a joint, and so what its [`Controls`] mean.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JointKernel {
    /// A shared point and nothing else. It has no controls.
    Point = 1,
    /// A shared point and z axis. The last axis controls the twist.
    Hinge,
    /// A shared point in 3D. The first angular axis limits the swing and the last the twist.
    /// The spring and the motor act on all angular axes, with the strength of the first.
    Ball,
    /// The linear axes, and the angular ones, are each locked, sprung or driven as the first of them says.
    Weld,
    /// Each axis has its own control: travel along the axes of frame a, then swing, then twist.
    Axes,
    /// The first axis controls the distance between the anchors.
    Distance,
    /// The first axis controls `length_a + ratio * length_b`.
    Pulley,
    /// The first axis controls `angle_a + ratio * angle_b - phase`.
    Gear,
    /// The first axis controls the twist past the last tooth. The teeth lie `ratio` apart from `phase` on.
    Ratchet,
    /// The first axis controls `travel + ratio * twist - phase`.
    Rack,
    /// As `Axes`, where frame a follows a curve. The first axis controls the travel along that.
    Path,
}

impl JointKernel {
    pub(crate) const ALL: [Self; 11] = [
        Self::Point,
        Self::Hinge,
        Self::Ball,
        Self::Weld,
        Self::Axes,
        Self::Distance,
        Self::Pulley,
        Self::Gear,
        Self::Ratchet,
        Self::Rack,
        Self::Path,
    ];
}

wide! {
    /// A spring, by its frequency or in force units. All zeros is none.
    pub struct Spring<L> {
        /// The undamped frequency.
        pub hertz: L,
        /// One is critical damping.
        pub damping_ratio: L,
        /// The force per unit of stretch.
        pub stiffness: L,
        /// The force per unit of speed.
        pub damping: L,
    }
}

wide! {
    /// What acts on one axis.
    pub struct Control<L> {
        /// The lower limit, which may be infinite. The axis is locked if it equals `high`.
        pub low: L,
        /// The upper limit.
        pub high: L,
        /// The speed that the motor seeks.
        pub speed: L,
        /// The motor's greatest force or torque; zero for no motor.
        pub max_motor: L,
        /// The spring.
        pub spring: Spring<L>,
        /// Where the spring is at rest.
        pub target: L,
        /// The spring's greatest force or torque.
        pub max_spring: L,
        /// How fast the target moves.
        pub target_speed: L,
    }
}

impl Spring {
    /// The stiffest spring is a drive: it takes its axis to the target by the end of each step.
    pub const DRIVE: Self = Self { hertz: 0.0, damping_ratio: 0.0, stiffness: 1e24, damping: 0.0 };
}

impl<L: Lanes> Control<L> {
    #[inline(always)]
    pub(super) fn is_lock(&self) -> L::Mask {
        self.low.equal(self.high)
    }
}

impl Control {
    /// An axis that nothing acts on.
    pub const FREE: Self = Self {
        low: f32::NEG_INFINITY,
        high: f32::INFINITY,
        speed: 0.0,
        max_motor: 0.0,
        spring: Spring { hertz: 0.0, damping_ratio: 0.0, stiffness: 0.0, damping: 0.0 },
        target: 0.0,
        max_spring: f32::INFINITY,
        target_speed: 0.0,
    };
    /// An axis that is held at zero.
    pub const LOCKED: Self = Self { low: 0.0, high: 0.0, ..Self::FREE };
}

record! {
    /// The settings of a joint that is more than a shared point. Only edits change them.
    pub struct Controls<D: Dim> {
        /// The linear axes, then the angular ones.
        pub axes: [Control; 6],
        /// Of a gear or pulley, or the angle of a ratchet's tooth.
        pub ratio: f32,
        /// Of a gear or ratchet.
        pub phase: f32,
        /// The fixed points that a pulley's ropes run over.
        pub pulleys: [Frame<D>; 2],
    }
}

wide! {
    /// How firmly a joint holds what it locks or limits.
    pub struct Strength<L> {
        /// The frequency of its locks and limits; infinite if they are rigid.
        pub hertz: L,
        /// Their damping ratio.
        pub damping_ratio: L,
        /// The cap on the speed at which an error is corrected.
        pub max_correction: L,
        /// The force beyond which it slips.
        pub max_force: L,
        /// The torque beyond which it slips.
        pub max_torque: L,
        /// The force beyond which it is reported.
        pub break_force: L,
        /// The torque beyond which it is reported.
        pub break_torque: L,
    }
}

wide! {
    /// An angle that does not wrap, and loses no precision as it grows.
    pub struct Winding<L> {
        /// The whole turns.
        pub turns: L,
        /// The rest, in radians.
        pub rest: L,
    }
}

impl<L: Lanes> Winding<L> {
    /// The nearest winding whose rest is `wrapped`, give or take whole turns.
    #[inline(always)]
    pub fn following(self, wrapped: L) -> Self {
        let turns = ((self.rest - wrapped) * L::splat(1.0 / TAU)).nearest_whole();
        Self { turns: self.turns + turns, rest: wrapped }
    }

    /// The same angle, further on.
    #[inline(always)]
    pub(crate) fn plus(self, angle: L) -> Self {
        Self { turns: self.turns, rest: self.rest + angle }
    }

    /// The whole angle.
    #[inline(always)]
    pub fn angle(self) -> L {
        self.turns * L::splat(TAU) + self.rest
    }
}

impl Winding {
    /// The whole angle, without rounding away the rest.
    #[inline(always)]
    pub fn precise(self) -> f64 {
        f64::from(self.turns) * std::f64::consts::TAU + f64::from(self.rest)
    }
}

wide! {
    /// What every joint keeps of the last step.
    pub struct Outcome<D: Dim, L> {
        /// The force on body b, and the torque about its anchor, in world axes and averaged over the step.
        pub load: Wrench<D, L>,
        /// The twist of frame b in frame a. For a gear, the angle of body b.
        pub winding: Winding<L>,
        /// The effort of the locks and limits in the last substep, which the next step starts from.
        pub hold: Wrench<D, L>,
    }
}

wide! {
    /// What a joint with controls also keeps.
    pub struct Efforts<D: Dim, L> {
        /// Of the motors in the last substep.
        pub motor: Wrench<D, L>,
        /// Of the springs in the last substep.
        pub spring: Wrench<D, L>,
        /// One from when its limits are set until it has come inside them, which it does gently.
        pub easing: L,
    }
}

wide! {
    /// What gears, ratchets and paths also keep.
    pub struct Linkage<D: Dim, L> {
        /// The orientation of each gear's frame at an angle of zero. It follows the axle as that tilts.
        pub references: [D::Rotation<L>; 2],
        /// The angle of a gear's body a.
        pub winding_a: Winding<L>,
        /// The number of the last tooth that a ratchet passed.
        pub tooth: L,
        /// How far along its path frame a lies, and how it turns in a unit of travel from there, in its own axes.
        pub travel: L,
        /// See `travel`.
        pub curvature: D::Angular<L>,
    }
}

record! {
    /// One awake joint. The fields that a plain point needs come first.
    pub struct Joint<D: Dim> {
        /// Its frame on each body, from the body's origin.
        pub frames: [Pose<D>; 2],
        /// How firmly it holds.
        pub strength: Strength,
        /// Its load and angle.
        pub outcome: Outcome<D>,
        /// The index of its [`Controls`].
        pub slot: u32,
        /// The efforts of its controls.
        pub efforts: Efforts<D>,
        /// The state of a gear or ratchet.
        pub linkage: Linkage<D>,
    }
}
