//! From the seventeen kinds of joint to the solver's few kernels.

use std::f32::consts::PI;

use rockslide_core::{Lanes, Pose, Rotation, Vector};
use rockslide_solver::{Control, Controls, Frame, JointKernel, Spring};

use super::{JointKind, JointTuning};
use crate::space::Space;

const FREE: Control = Control::FREE;
const LOCKED: Control = Control::LOCKED;

/// A joint as the solver takes it.
pub(super) struct Lowered<D: Space> {
    pub kernel: JointKernel,
    pub frames: [Pose<D>; 2],
    pub controls: Controls<D>,
}

fn has_spring(control: &Control) -> bool {
    let Spring { hertz, stiffness, damping, .. } = control.spring;
    hertz + stiffness + damping > 0.0
}

fn is_idle(control: &Control) -> bool {
    (control.low, control.high, control.max_motor) == (FREE.low, FREE.high, 0.0) && !has_spring(control)
}

fn sprung_or_locked(control: Control) -> Control {
    if has_spring(&control) { control } else { LOCKED }
}

/// One control on every axis, each with its part of a speed and a target.
fn spread<V: Vector<f32>>(control: Control, speed: V, target: V) -> [Control; 3] {
    [0, 1, 2].map(|axis| Control { speed: speed.axis(axis), target: target.axis(axis), ..control })
}

/// A filter joint, which the solver never sees, is lowered to free axes.
pub(super) fn lower<D: Space>(
    kind: JointKind,
    mut frames: [Pose<D>; 2],
    tuning: &JointTuning<D>,
    track_end: Option<f32>,
) -> Lowered<D> {
    let [travel, y, z, swing, tilt, twist] = tuning.axes;
    let mut ratio = tuning.ratio;
    let (velocity, only) = (tuning.velocity, |control| [control, FREE, FREE]);
    let (kernel, linear, angular) = match kind {
        JointKind::Hinge if D::SPIN_AXES == 1 && is_idle(&twist) => {
            (JointKernel::Point, [LOCKED; 3], [FREE; 3])
        }
        JointKind::Hinge => (JointKernel::Hinge, [LOCKED; 3], [LOCKED, LOCKED, twist]),
        JointKind::Ball if [swing, tilt, twist].iter().all(is_idle) => {
            (JointKernel::Point, [LOCKED; 3], [FREE; 3])
        }
        JointKind::Ball => {
            let mut angular = spread(twist, velocity.angular, tuning.target.rotation.turn());
            for (axis, control) in angular.iter_mut().enumerate() {
                control.target_speed = tuning.target_spin.axis(axis);
            }
            // A closed cone has no direction to push in.
            let about_y = if tilt.high == FREE.high { swing.high } else { tilt.high };
            let [about_x, about_y] = [swing.high, about_y].map(|half_angle| half_angle.within(1e-3, PI));
            (angular[0].low, angular[0].high) =
                (FREE.low, if about_x.at_most(about_y) < PI { about_x } else { FREE.high });
            ratio = about_x / about_y;
            (JointKernel::Ball, [LOCKED; 3], angular)
        }
        JointKind::Weld => (JointKernel::Weld, [sprung_or_locked(travel); 3], [sprung_or_locked(twist); 3]),
        JointKind::Servo | JointKind::Drag => {
            frames[0].position = frames[0].apply(tuning.target.position);
            frames[1].rotation = frames[1].rotation * tuning.target.rotation.inverse();
            let max_motor =
                |control| if kind == JointKind::Servo && !has_spring(&control) { f32::INFINITY } else { 0.0 };
            let [travel, twist] =
                [travel, twist].map(|control| Control { max_motor: max_motor(control), ..control });
            let angular = spread(twist, velocity.angular, Vector::zero());
            (JointKernel::Weld, spread(travel, velocity.linear, Vector::zero()), angular)
        }
        JointKind::Slider => (JointKernel::Axes, [travel, LOCKED, LOCKED], [LOCKED; 3]),
        JointKind::Groove => (JointKernel::Axes, [travel, LOCKED, LOCKED], [FREE; 3]),
        JointKind::Wheel => {
            (JointKernel::Axes, [travel, LOCKED, LOCKED], [sprung_or_locked(swing), LOCKED, twist])
        }
        JointKind::Angle if tuning.is_parallel != 0 => {
            let across = sprung_or_locked(Control { spring: twist.spring, ..FREE });
            (JointKernel::Axes, [FREE; 3], [across, across, Control { spring: FREE.spring, ..twist }])
        }
        JointKind::Angle => (JointKernel::Axes, [FREE; 3], [FREE, FREE, twist]),
        JointKind::SixAxis => {
            let (linear, angular) = freest_last(&mut frames, [travel, y, z], [swing, tilt, twist]);
            (JointKernel::Axes, linear, angular)
        }
        JointKind::Filter => (JointKernel::Axes, [FREE; 3], [FREE; 3]),
        // A rod of no length has no direction.
        JointKind::Distance if is_idle(&travel) && travel.target == 0.0 => {
            (JointKernel::Point, [LOCKED; 3], [FREE; 3])
        }
        JointKind::Distance => {
            let rod = Control { low: travel.target, high: travel.target, ..FREE };
            // A length cannot pass zero, so a limit there would only stop the anchors passing each other.
            let range = Control { low: if travel.low > 0.0 { travel.low } else { FREE.low }, ..travel };
            (JointKernel::Distance, only(if is_idle(&travel) { rod } else { range }), [FREE; 3])
        }
        JointKind::Pulley => (JointKernel::Pulley, only(Control { high: travel.target, ..FREE }), [FREE; 3]),
        JointKind::Path => {
            let [low, high] = track_end.map_or([FREE.low, FREE.high], |end| [0.0, end]);
            let travel = Control { low: travel.low.at_least(low), high: travel.high.at_most(high), ..travel };
            (
                JointKernel::Path,
                [travel, LOCKED, LOCKED],
                [if tuning.is_parallel != 0 { LOCKED } else { FREE }; 3],
            )
        }
        JointKind::Rack => (JointKernel::Rack, only(LOCKED), [FREE; 3]),
        JointKind::Gear => (JointKernel::Gear, only(LOCKED), [FREE; 3]),
        JointKind::Ratchet => {
            let pawl =
                if tuning.ratio > 0.0 { Control { low: 0.0, ..FREE } } else { Control { high: 0.0, ..FREE } };
            (JointKernel::Ratchet, only(pawl), [FREE; 3])
        }
    };
    let mut axes = [FREE; 6];
    axes[..D::AXES].copy_from_slice(&linear[..D::AXES]);
    axes[D::AXES..][..D::SPIN_AXES].copy_from_slice(&angular[3 - D::SPIN_AXES..]);
    let pulleys = tuning.pulleys.both().map(|pulley| Frame::new(pulley, Rotation::IDENTITY));
    Lowered { kernel, frames, controls: Controls { axes, ratio, phase: tuning.phase, pulleys } }
}

/// By how many places [`freest_last`] renames the axes.
pub(super) fn freest_shift(angular: &[Control]) -> usize {
    let reach = |axis: usize| angular[axis].high.at_least(-angular[axis].low);
    let freest = [1, 0].into_iter().fold(2, |best, axis| if reach(axis) > reach(best) { axis } else { best });
    (freest + 1) % 3
}

/// Renames the axes in a cycle so that the one with the widest range is z, which alone can turn fully.
fn freest_last<D: Space>(
    frames: &mut [Pose<D>; 2],
    mut linear: [Control; 3],
    mut angular: [Control; 3],
) -> ([Control; 3], [Control; 3]) {
    let shift = freest_shift(&angular);
    if shift != 0 {
        // A third of a turn about the diagonal takes x to y, y to z and z to x.
        let cycle = D::Rotation::from_turn(Vector::uniform(shift as f32 * 2.0 * PI / 27_f32.sqrt()));
        frames.iter_mut().for_each(|frame| frame.rotation = (frame.rotation * cycle).normalized());
        linear.rotate_left(shift);
        angular.rotate_left(shift);
    }
    (linear, angular)
}
