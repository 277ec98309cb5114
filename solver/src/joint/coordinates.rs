//! The coordinates of the general joints, and how the bodies' motion changes them.

use rockslide_core::{Lanes, MAX_WIDTH, Rotation, Vector, Wide, wide};

use super::general::Row;
use super::geometry::twist_axis;
use super::pair::{BodyPair, Records, Start};
use super::{Controls, JointKernel, Linkage, Winding};
use crate::tuning::{GEAR_TILT, TOOTH_TOLERANCE};
use crate::{Frame, Solve, Twist, Wrench};

wide! {
    pub(super) struct Coordinates<D: Solve, L> {
        first_frames: [D::Rotation<L>; 2],
        /// The joint's winding, and that of a gear's body a, at the start of the step.
        first_windings: [Winding<L>; 2],
        pub winding: Winding<L>,
        pub linkage: Linkage<D, L>,
        /// The angle between the z axes, if the joint measures a twist.
        pub swing: L,
        /// From each pulley to its anchor, at the start of the step.
        first_ropes: [D::Vector<L>; 2],
        ratio: L,
        /// A gear's or ratchet's coordinate at the start of the step.
        first_position: L,
    }
}

impl<D: Solve, L: Lanes> Coordinates<D, L> {
    #[inline(always)]
    pub fn prepare(
        &mut self,
        kernel: JointKernel,
        start: &Start<D, L>,
        records: &Records<'_, D>,
        controls: &[&Controls<D>; MAX_WIDTH],
    ) {
        self.first_frames = [start.frames[0].rotation, start.frames[1].rotation];
        (self.winding, self.swing) = (start.outcome.winding, L::ZERO);
        for (ratio, controls) in self.ratio.as_mut_slice().iter_mut().zip(controls) {
            *ratio = controls.ratio;
        }
        match kernel {
            JointKernel::Distance => {}
            JointKernel::Pulley => {
                for side in 0..2 {
                    let pulley = Frame::<D, L>::gather(|lane| &controls[lane].pulleys[side]);
                    self.first_ropes[side] =
                        pulley.offset_to(start.bodies[side]) + start.frames[side].position;
                }
            }
            JointKernel::Gear | JointKernel::Ratchet => {
                self.linkage = records.gather(|joint| &joint.linkage);
                if kernel == JointKernel::Gear {
                    self.prepare_gear(controls);
                } else {
                    self.follow_twist(self.first_frames);
                    self.prepare_ratchet(controls);
                }
            }
            _ => _ = self.follow_twist(self.first_frames),
        }
        self.first_windings[0] = self.winding;
    }

    /// Both angles grow without bound while their sum stays small, so it is taken in `f64`.
    #[inline(always)]
    fn prepare_gear(&mut self, controls: &[&Controls<D>; MAX_WIDTH]) {
        for (side, winding) in [&mut self.linkage.winding_a, &mut self.winding].into_iter().enumerate() {
            let reference = &mut self.linkage.references[side];
            let angles = D::swing_twist(reference.inverse() * self.first_frames[side]);
            *winding = winding.following(angles.twist);
            let tilted = (*reference * Rotation::from_turn(angles.swing_axis * angles.swing)).normalized();
            *reference = Wide::choose(angles.swing.greater(L::splat(GEAR_TILT)), tilted, *reference);
        }
        self.first_windings[1] = self.linkage.winding_a;
        for (lane, position) in self.first_position.as_mut_slice().iter_mut().enumerate() {
            let (a, b) = (self.linkage.winding_a.lane(lane).precise(), self.winding.lane(lane).precise());
            *position = (a + f64::from(controls[lane].ratio) * b - f64::from(controls[lane].phase)) as f32;
        }
    }

    #[inline(always)]
    fn prepare_ratchet(&mut self, controls: &[&Controls<D>; MAX_WIDTH]) {
        for (lane, position) in self.first_position.as_mut_slice().iter_mut().enumerate() {
            let (pitch, tooth) =
                (f64::from(controls[lane].ratio), &mut self.linkage.tooth.as_mut_slice()[lane]);
            let angle = self.winding.lane(lane).precise() - f64::from(controls[lane].phase);
            *tooth = tooth.at_least((angle / pitch + TOOTH_TOLERANCE / pitch.abs()).floor() as f32);
            *position = (angle - f64::from(*tooth) * pitch) as f32;
        }
    }

    /// Returns the angles of frame b in frame a, and their gradients.
    #[inline(always)]
    fn follow_twist(&mut self, [a, b]: [D::Rotation<L>; 2]) -> (D::Angular<L>, [D::Angular<L>; 3]) {
        let mut angles = D::swing_twist(a.inverse() * b);
        self.winding = self.winding.following(angles.twist);
        (angles.twist, self.swing) = (self.winding.angle(), angles.swing);
        (angles.angles(), angles.gradients)
    }

    /// Sets each row's position and Jacobian.
    #[inline(always)]
    pub fn update_jacobians(
        &mut self,
        kernel: JointKernel,
        pair: &mut BodyPair<D, L>,
        delta_pose: &[Twist<D, L>; 2],
        rows: &mut [Row<D, L>],
    ) {
        let turns = pair.follow(delta_pose);
        let frames = [turns[0] * self.first_frames[0], turns[1] * self.first_frames[1]];
        let (arms, z) = ([pair.sides[0].arm, pair.sides[1].arm], twist_axis::<D, L>());
        match kernel {
            // length' = direction . (velocity of anchor b - velocity of anchor a)
            JointKernel::Distance => {
                let direction = pair.gap.direction_or(Vector::unit(0));
                rows[0].set_jacobian(pair.gap.length(), pair.jacobian_along(direction));
            }
            // (length_a + ratio length_b)' = rope_a . velocity_a + ratio rope_b . velocity_b
            JointKernel::Pulley => {
                let (mut length, mut jacobian) = (L::ZERO, [Wrench::default(); 2]);
                for (side, weight) in [L::ONE, self.ratio].into_iter().enumerate() {
                    let moved = delta_pose[side].linear + (arms[side] - pair.sides[side].first_arm);
                    let rope = self.first_ropes[side] + moved;
                    length += rope.length() * weight;
                    jacobian[side] = Wrench::along(rope.direction_or(Vector::zero()) * weight, arms[side]);
                }
                rows[0].set_jacobian(length, jacobian);
            }
            // (angle_a + ratio angle_b)' = axle_a . spin_a + ratio axle_b . spin_b
            JointKernel::Gear => {
                let axles = [frames[0].rotate_spin(z), frames[1].rotate_spin(z)];
                let (a, b) = (axles[0].dot(delta_pose[0].angular), axles[1].dot(delta_pose[1].angular));
                (self.linkage.winding_a, self.winding) =
                    (self.first_windings[1].plus(a), self.first_windings[0].plus(b));
                let position = self.first_position + (a + self.ratio * b);
                rows[0]
                    .set_jacobian(position, [Wrench::about(axles[0]), Wrench::about(axles[1] * self.ratio)]);
            }
            _ => {
                let first = self.first_windings[0];
                self.winding =
                    first.plus(frames[0].rotate_spin(z).dot(delta_pose[1].angular - delta_pose[0].angular));
                let (angles, gradients) = self.follow_twist(frames);
                if kernel == JointKernel::Ratchet {
                    let turned = Winding {
                        turns: self.winding.turns - first.turns,
                        rest: self.winding.rest - first.rest,
                    };
                    let axis = frames[0].rotate_spin(gradients[D::SPIN_AXES - 1]);
                    return rows[0].set_jacobian(
                        self.first_position + turned.angle(),
                        [Wrench::about(-axis), Wrench::about(axis)],
                    );
                }
                // travel' = axis . (velocity of anchor b - velocity of the point of body a that lies there)
                pair.sides[0].arm += pair.gap;
                for (index, row) in rows[..D::AXES].iter_mut().enumerate() {
                    let axis = frames[0].rotate(Vector::unit(index));
                    row.set_jacobian(axis.dot(pair.gap), pair.jacobian_along(axis));
                }
                // angle' = gradient . (spin_b - spin_a)
                for (index, row) in rows[D::AXES..].iter_mut().enumerate() {
                    let axis = frames[0].rotate_spin(gradients[index]);
                    row.set_jacobian(angles.axis(index), [Wrench::about(-axis), Wrench::about(axis)]);
                }
            }
        }
    }
}
