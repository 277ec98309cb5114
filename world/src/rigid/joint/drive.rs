//! Driving a joint to where a pose of its two bodies has it.

use rockslide_core::{Lanes, Pose, Rotation, Vector};
use rockslide_solver::{Control, Spring, Winding};

use super::lower::freest_shift;
use super::{JointKind, JointSpec, JointView, SWING, TRAVEL, TWIST};
use crate::space::Space;

/// Aims one control. It keeps pace with the change of its target, if it was a drive before.
fn drive(control: &mut Control, target: f32, max_effort: f32, dt: f32) {
    if control.low < control.high {
        let target = target.within(control.low, control.high);
        let was_driven = control.spring == Spring::DRIVE && control.max_spring > 0.0;
        let target_speed = if was_driven { (target - control.target) / dt } else { 0.0 };
        *control =
            Control { spring: Spring::DRIVE, target, target_speed, max_spring: max_effort, ..*control };
    }
}

impl<D: Space> JointView<'_, D> {
    /// Its settings with a drive to where it would be, `dt` from now, if its bodies had these poses. It is `None` for
    /// a kind that has no pose to be driven to, and if nothing would change.
    pub fn driven_to(self, poses: [Pose<D>; 2], max_effort: f32, dt: f32) -> Option<JointSpec<D>> {
        let (mut spec, kind) = (self.spec(), self.props().kind());
        let within = |frames: [Pose<D>; 2]| (poses[0] * frames[0]).to(poses[1] * frames[1]);
        let (before, lowered) = (spec.tuning, within(self.rigid.joints.lowered(self.slot).frames));
        let mut angles = D::swing_twist(lowered.rotation);
        // Of all the turns that give the pose, the nearest to where the joint is.
        let winding: Winding = self.rigid.joints.record(self.slot).outcome.winding;
        angles.twist = winding.following(angles.twist).angle();
        let axes = &mut spec.tuning.axes;
        match kind {
            JointKind::Hinge | JointKind::Angle => drive(&mut axes[TWIST], angles.twist, max_effort, dt),
            JointKind::Slider | JointKind::Groove => {
                drive(&mut axes[TRAVEL], lowered.position.axis(0), max_effort, dt)
            }
            JointKind::SixAxis => {
                let shift = freest_shift(&axes[SWING..]);
                for axis in 0..3 {
                    drive(&mut axes[(axis + shift) % 3], lowered.position.axis(axis), max_effort, dt);
                    drive(&mut axes[SWING + (axis + shift) % 3], angles.angles().axis(axis), max_effort, dt);
                }
            }
            JointKind::Ball => {
                let was_driven = axes[TWIST].spring == Spring::DRIVE && axes[TWIST].max_spring > 0.0;
                axes[TWIST] = Control { spring: Spring::DRIVE, max_spring: max_effort, ..axes[TWIST] };
                let rotation = lowered.rotation.normalized();
                let turn = (rotation * before.target.rotation.inverse()).turn();
                // The stored target has been normalized again, which may change its last bits.
                let moves = turn.length() > 1e-6;
                spec.tuning.target_spin =
                    if was_driven && moves { turn * (1.0 / dt) } else { Vector::zero() };
                spec.tuning.target.rotation = if moves { rotation } else { before.target.rotation };
            }
            _ => {}
        }
        (spec.tuning != before).then_some(spec)
    }
}
