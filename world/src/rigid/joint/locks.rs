//! What joints rule out, as plain rows, for solvers other than the rigid one.

use std::f32::consts::PI;

use rockslide_core::{Pose, Rotation, Vector};
use rockslide_solver::{Control, JointKernel};

use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{BodySlot, JointSlot};

/// One axis that is locked or limited: how b moves against a along `linear`, and turns about `angular`.
pub(crate) struct Lock<D: Space> {
    pub linear: D::Vector<f32>,
    pub angular: D::Angular<f32>,
    /// Where it acts, from the origin of each body.
    pub arms: [D::Vector<f32>; 2],
    /// How far that may go from here. Both are zero on a locked axis.
    pub room: [f32; 2],
}

impl<D: Space> Rigid<D> {
    /// The slots of a body's joints that are being solved.
    pub(crate) fn awake_joints_of(&self, body: BodySlot) -> impl Iterator<Item = JointSlot> {
        let joints = &self.joints;
        std::iter::successors(joints.after(body, None), move |&joint| joints.after(body, Some(joint)))
            .filter(|&joint| joints.indices[joint].row().is_some())
    }

    /// Leaves out gears, pulleys, ratchets, cones, and joints that slip.
    pub(crate) fn visit_locks(&self, joint: JointSlot, mut visit: impl FnMut(Lock<D>)) {
        let (info, lowered) = (&self.joints.info[joint], self.joints.lowered(joint));
        if info.props.strength.max_force < f32::MAX || info.props.strength.max_torque < f32::MAX {
            return;
        }
        let bodies = info.bodies.map(|body| self.bodies.placement(body));
        let [a, b] = [0, 1]
            .map(|side| Pose { rotation: bodies[side].rotation, ..Pose::identity() } * lowered.frames[side]);
        let between = (bodies[1].position - bodies[0].position) + b.position - a.position;
        let mut offer = |control: &Control, now: f32, linear, angular, arms| {
            let room =
                if control.low == control.high { [0.0; 2] } else { [control.low - now, control.high - now] };
            if room.iter().any(|room| room.is_finite()) {
                visit(Lock { linear, angular, arms, room });
            }
        };
        let (axes, arms) = (&lowered.controls.axes, [a.position + between, b.position]);
        match lowered.kernel {
            JointKernel::Pulley
            | JointKernel::Gear
            | JointKernel::Ratchet
            | JointKernel::Rack
            | JointKernel::Path => return,
            JointKernel::Distance => {
                let along = between.direction_or(Vector::zero());
                return offer(&axes[0], between.length(), along, Vector::zero(), [a.position, b.position]);
            }
            _ => {}
        }
        for (axis, control) in axes[..D::AXES].iter().enumerate() {
            let along = a.rotation.rotate(Vector::unit(axis));
            offer(control, along.dot(between), along, Vector::zero(), arms);
        }
        let turn = (a.rotation.inverse() * b.rotation).turn();
        for (axis, control) in axes[D::AXES..][..D::SPIN_AXES].iter().enumerate() {
            if lowered.kernel != JointKernel::Ball && control.low > -PI && control.high < PI {
                offer(
                    control,
                    turn.axis(axis),
                    Vector::zero(),
                    a.rotation.rotate_spin(Vector::unit(axis)),
                    arms,
                );
            }
        }
    }
}
