//! The turning of a ball joint: a spring, a motor or friction, a cone and a twist limit.
//!
//! The spring and the motor are a [weld's](super::weld) rows. In frame a, with `w = wB - wA`, a swing `s` about the
//! unit axis `n`, and `t = z x n`:
//!
//! ```text
//! cone    C = half angle - s >= 0     s'     = n . w
//! twist   low <= twist <= high        twist' = (z - t tan(s / 2)) . w       K = J W Jt for each
//! ```

use rockslide_core::{Inertia, Lanes, Rotation, Vector, Wide, wide};

use super::axis::Limit;
use super::drive::{Drive, Phase};
use super::geometry::twist_axis;
use super::socket::{LimitVisitor, Turn, TurnStart, Turning};
use super::weld::Orient;
use crate::Solve;
use crate::group::Timing;
use crate::softness::Softness;

wide! {
    /// A limit on the angle whose rate is `direction . spin`.
    struct Stop<D: Solve, L> { limit: Limit<L>, direction: D::Angular<L>, effective_mass: L }
}

wide! {
    pub(super) struct Ball<D: Solve, L> {
        /// The spring, then the motor.
        drives: [Orient<D, L>; 2],
        /// The inverse of the spring's target.
        from_target: D::Rotation<L>,
        /// The twist, then the cone.
        stops: [Stop<D, L>; 2],
    }
}

impl<D: Solve, L: Lanes> Ball<D, L> {
    const TWIST: usize = D::SPIN_AXES - 1;

    #[inline(always)]
    fn update_spring(&mut self, turning: &Turning<D, L>) {
        let spring = &mut self.drives[0];
        if L::any(spring.drive.acts()) {
            spring.set_error(turning.relative * self.from_target);
            spring.set_inverse_effective_mass(turning.inverse_effective_mass);
        }
    }
}

impl<D: Solve, L: Lanes> Turn<D, L> for Ball<D, L> {
    #[inline(always)]
    fn new(start: &TurnStart<D, L>, timing: &Timing) -> Self {
        let (mut ball, [hold, driving, _]) = (Self::default(), start.impulses);
        let motor = &mut ball.drives[1];
        motor.drive = Drive::motor(&start.controls[0], timing);
        motor.wanted_spin = Orient::motor_spin(start);
        motor.impulse = Wide::choose(motor.drive.acts(), driving, Vector::zero());
        for (stop, axis) in ball.stops.iter_mut().zip([Self::TWIST, 0]) {
            stop.limit = Limit::new(&start.controls[axis], &start.allowance, hold.axis(axis));
            stop.limit.impulse = L::select(stop.limit.exists(), stop.limit.impulse, L::ZERO);
        }
        ball
    }

    #[inline(always)]
    fn update_jacobians(&mut self, turning: &mut Turning<D, L>) {
        self.update_spring(turning);
        self.drives[1].set_inverse_effective_mass(turning.inverse_effective_mass);
        let (angles, [twist, cone]) = (D::swing_twist(turning.relative), &mut self.stops);
        // Without a limit, a joint that swings upside down would count turns that mean nothing.
        turning.winding =
            Wide::choose(twist.limit.exists(), turning.winding.following(angles.twist), Default::default());
        (twist.limit.position, twist.direction) = (turning.winding.angle(), angles.gradients[Self::TWIST]);
        (cone.limit.position, cone.direction) = (angles.swing, angles.swing_axis);
        for stop in &mut self.stops {
            stop.effective_mass =
                stop.direction.dot(turning.inverse_effective_mass.apply(stop.direction)).inverse_or_zero();
        }
    }

    #[inline(always)]
    fn tune(&mut self, start: &TurnStart<D, L>, turning: &Turning<D, L>, timing: &Timing) {
        if L::any(start.controls[0].spring.exists()) {
            let spring = &mut self.drives[0];
            spring.drive = Drive::spring(
                &start.controls[0],
                turning.inverse_effective_mass.moments().greatest(),
                timing,
            );
            spring.impulse = Wide::choose(spring.drive.acts(), start.impulses[2], Vector::zero());
            self.from_target = Rotation::from_turn(Vector::from_axes(
                #[inline(always)]
                |axis| -start.controls[axis].target,
            ));
            self.update_spring(turning);
        }
    }

    #[inline(always)]
    fn torque(&self) -> D::Angular<L> {
        let ([spring, motor], [twist, cone]) = (&self.drives, &self.stops);
        spring.impulse
            + motor.impulse
            + twist.direction * twist.limit.impulse
            + cone.direction * cone.limit.impulse
    }

    #[inline(always)]
    fn solve(
        &mut self,
        spin: D::Angular<L>,
        yielded: D::Angular<L>,
        turning: &Turning<D, L>,
        cap: L,
        phase: &Phase<L>,
    ) -> D::Angular<L> {
        let mut torque = D::Angular::<L>::zero();
        for row in &mut self.drives {
            let acts = row.drive.acts();
            if L::any(acts) {
                let change =
                    row.drive(spin + turning.inverse_effective_mass.apply(torque), yielded, cap, phase);
                row.impulse = Wide::choose(acts, row.impulse, Vector::zero());
                torque = Wide::choose(acts, torque + change, torque);
            }
        }
        for Stop { limit, direction, effective_mass } in &mut self.stops {
            let speed = direction.dot(spin - yielded + turning.inverse_effective_mass.apply(torque));
            let wanted = limit.wanted(speed, *effective_mass, phase);
            torque += *direction * (wanted - std::mem::replace(&mut limit.impulse, wanted));
        }
        torque
    }

    fn visit_limits(&mut self, visit: LimitVisitor<D, L>) {
        self.stops.iter_mut().for_each(|stop| visit(&mut stop.limit, stop.direction));
    }

    #[inline(always)]
    fn results(&self, rigid: &Softness<L>) -> ([D::Angular<L>; 3], L::Mask) {
        let ([spring, motor], [twist, cone]) = (&self.drives, &self.stops);
        let hold = D::Angular::<L>::unit(0) * cone.limit.impulse + twist_axis::<D, L>() * twist.limit.impulse;
        let far_outside = twist.limit.is_far_outside(rigid) | cone.limit.is_far_outside(rigid);
        ([hold, motor.impulse, spring.impulse], far_outside)
    }
}
