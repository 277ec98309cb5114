//! Reading a joint.

use rockslide_world::base::{BodyId, JointId};
use rockslide_world::{BrokenJoint, JointKind, JointView, TRAVEL, TWIST, with_default_rounding};

use super::super::convert::Engine;
use super::super::math::{Angular, D, Position, Rotation, Vector};
use super::{Freedom, JointDef, JointMut, Motor, Spring};

/// A joint, to read. Settings without a method here are in its [`def`](Self::def).
#[derive(Clone, Copy)]
pub struct Joint<'w>(pub(in super::super) JointView<'w, D>);

/// A setting that only some kinds have.
#[derive(Clone, Copy, Debug)]
pub(super) enum Setting {
    Limits,
    Motor,
    Spring,
    Target,
}

impl Setting {
    /// The axes on which a kind has it.
    pub fn axes(self, kind: JointKind) -> &'static [usize] {
        use JointKind::{
            Angle, Ball, Distance, Drag, Groove, Hinge, Path, Pulley, Servo, Slider, Weld, Wheel,
        };
        match (kind, self) {
            (Hinge | Angle, _) | (Wheel, Self::Motor) | (Ball, Self::Limits | Self::Spring) => &[TWIST],
            (Slider | Groove | Distance | Wheel | Path, _)
            | (Drag, Self::Spring)
            | (Pulley, Self::Target) => &[TRAVEL],
            (Weld | Servo, Self::Spring) => &[TRAVEL, TWIST],
            _ => &[],
        }
    }
}

impl<'w> Joint<'w> {
    fn view(&self) -> JointView<'w, D> {
        self.0
    }
}

for_both_views! {
    impl Joint, JointMut {
        /// The joint's id.
        pub fn id(&self) -> JointId {
            self.view().id()
        }

        /// What the joint holds.
        pub fn kind(&self) -> JointKind {
            self.view().props().kind()
        }

        /// Whether it holds.
        pub fn is_enabled(&self) -> bool {
            self.view().props().is_disabled == 0
        }

        /// Bodies a and b.
        pub fn bodies(&self) -> [BodyId; 2] {
            self.view().bodies()
        }

        /// What would add the joint again, with local frames.
        pub fn def(&self) -> JointDef {
            JointDef::of(&self.view().spec())
        }

        /// The force on body b, in world axes and averaged over the last step in which the joint was awake.
        pub fn force(&self) -> Vector {
            self.view().load().linear.public()
        }

        /// The torque on body b about its anchor, in the same way.
        pub fn torque(&self) -> Angular {
            self.view().load().angular.public()
        }

        /// The angle of a hinge, wheel, angle joint, ratchet or pinion, or the twist of a ball. It counts whole turns.
        pub fn angle(&self) -> Option<f32> {
            with_default_rounding(|| self.view().angle())
        }

        /// The travel of a slider, wheel, groove, path or rack, or the length of a distance joint or a pulley's rope.
        pub fn translation(&self) -> Option<f32> {
            with_default_rounding(|| self.view().translation())
        }

        /// Anchors a and b in the world. Anchor a of a path is its point nearest to anchor b.
        pub fn anchors(&self) -> [Position; 2] {
            with_default_rounding(|| self.view().anchors().public())
        }

        /// Where frame b lies in frame a.
        pub fn relative_pose(&self) -> (Vector, Rotation) {
            with_default_rounding(|| {
                let pose = self.view().relative_pose();
                (pose.position.public(), pose.rotation.public())
            })
        }

        /// How far the anchors are from where the joint's locks and limits, or its target pose, want them.
        pub fn position_error(&self) -> f32 {
            with_default_rounding(|| self.view().errors()[0])
        }

        /// The same for the rotation, in radians.
        pub fn angle_error(&self) -> f32 {
            with_default_rounding(|| self.view().errors()[1])
        }

        /// The low and the high limit, if it has any.
        pub fn limits(&self) -> Option<[f32; 2]> {
            self.freedom(Setting::Limits)?.limits
        }

        /// The motor or friction, if it has any.
        pub fn motor(&self) -> Option<Motor> {
            self.freedom(Setting::Motor)?.motor
        }

        /// The spring, if it has one. For a weld or servo it is the linear one.
        pub fn spring(&self) -> Option<Spring> {
            self.freedom(Setting::Spring)?.spring
        }

        /// Where its spring is at rest, or the length of its rod or rope.
        pub fn target(&self) -> Option<f32> {
            Some(self.freedom(Setting::Target)?.target)
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        fn freedom(&self, setting: Setting) -> Option<Freedom> {
            Some(self.view().spec().tuning.axes[*setting.axes(self.kind()).first()?].public())
        }
    }
}

debug_as_id!(Joint, JointMut);

/// A joint was loaded past its break force or torque, and removed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The number of the step.
    pub step: u64,
    /// The id that the joint had.
    pub joint: JointId,
    /// Its bodies a and b.
    pub bodies: [BodyId; 2],
    /// Its user data.
    pub user_data: u64,
    /// The force on body b in that step.
    pub force: Vector,
    /// The torque on body b in that step.
    pub torque: Angular,
}

impl JointBroken {
    pub(in super::super) fn of(
        step: u64,
        &BrokenJoint { joint, bodies, user_data, load }: &BrokenJoint<D>,
    ) -> Self {
        Self { step, joint, bodies, user_data, force: load.linear.public(), torque: load.angular.public() }
    }
}
