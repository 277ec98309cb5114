//! The commonest joint: a shared point and nothing else. With the arms `rA` and `rB` to the anchors:
//!
//! ```text
//! C   = xB + rB - xA - rA
//! J v = vB + wB x rB - vA - wA x rA
//! K   = mA^-1 + mB^-1 - [rA]x IA^-1 [rA]x - [rB]x IB^-1 [rB]x
//! lambda = mass_scale (lambda - K^-1 (J v + bias_rate C))
//! ```

use rockslide_core::{Lanes, Rotation, Vector, wide};

use super::drive::Phase;
use super::pair::{BodyPair, Records};
use super::passes::{JointBlock, LockVisitor, Results, take};
use super::{Outcome, Winding};
use crate::group::Context;
use crate::{Solve, Twist, Wrench};

wide! {
    pub(super) struct PointJoint<D: Solve, L> {
        pair: BodyPair<D, L>,
        effective_mass: D::PointMass<L>,
        impulse: D::Vector<L>,
        max_impulse: L,
        total_impulse: D::Vector<L>,
        winding: Winding<L>,
    }
}

impl<D: Solve, L: Lanes> PointJoint<D, L> {
    /// A point leaves one angle free in 2D, which games read. In 3D it leaves no angle in particular.
    const HAS_ANGLE: bool = D::SPIN_AXES == 1;
}

impl<'a, D: Solve, L: Lanes> JointBlock<'a, D, L> for &'a mut PointJoint<D, L> {
    type Layout = ();

    fn words((): ()) -> usize {
        size_of::<PointJoint<D, L>>() / size_of::<L>()
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], (): ()) -> Self {
        take(&mut registers)
    }

    #[inline(always)]
    fn pair(&mut self) -> &mut BodyPair<D, L> {
        &mut self.pair
    }

    #[inline(always)]
    fn prepare(&mut self, records: &Records<'_, D>) {
        let (start, h) = (self.pair.load(records), L::splat(records.context.timing.h));
        self.effective_mass = self.pair.point_mass(None);
        self.impulse = start.outcome.hold.linear * h;
        self.max_impulse = start.strength.max_force * h;
        self.total_impulse = Vector::zero();
        if PointJoint::<D, L>::HAS_ANGLE {
            let relative = start.frames[0].rotation.inverse() * start.frames[1].rotation;
            self.winding = start.outcome.winding.following(D::swing_twist(relative).twist);
        }
    }

    #[inline(always)]
    fn warm_start(&self, velocities: &mut [Twist<D, L>; 2]) {
        self.pair.apply(velocities, self.impulse, self.pair.moments(self.impulse));
    }

    #[inline(always)]
    fn begin_substep(&mut self, velocities: &mut [Twist<D, L>; 2]) {
        self.pair.begin_substep(velocities);
    }

    #[inline(always)]
    fn follow(&mut self, delta_pose: &[Twist<D, L>; 2]) {
        let before = self.pair.moments(self.impulse);
        self.pair.follow(delta_pose);
        self.pair.correct_warm_start(before, self.pair.moments(self.impulse));
        self.effective_mass = self.pair.point_mass(None);
    }

    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Twist<D, L>; 2], phase: &Phase<L>) {
        let mut speed = self.pair.relative_velocity(velocities);
        if phase.correcting {
            speed += (self.pair.gap * phase.rigid.bias_rate).capped(self.pair.max_correction);
        }
        let impulse = (self.impulse - D::point_impulse(&self.effective_mass, speed)) * phase.rigid.mass_scale;
        let impulse = impulse.capped(self.max_impulse);
        let push = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.pair.apply(velocities, push, self.pair.moments(push));
    }

    #[inline(always)]
    fn add_to_load(&mut self, weight: L) {
        self.total_impulse += self.impulse * weight;
    }

    fn visit_locks(&mut self, visit: LockVisitor<'_, D, L>) {
        self.pair.visit_point(&mut self.impulse, visit);
    }

    #[inline(always)]
    fn results(&self, context: &Context<'_, D>) -> Results<D, L> {
        let mut winding = Winding::default();
        if PointJoint::<D, L>::HAS_ANGLE {
            let [a, b] = context.delta_pose.gather(&self.pair.ends);
            winding = self.winding.plus((b.angular - a.angular).axis(0));
        }
        let load = Wrench { linear: self.total_impulse, angular: Vector::zero() };
        let hold = Wrench { linear: self.impulse, angular: Vector::zero() };
        Results { outcome: Outcome { load, winding, hold }, efforts: None, linkage: None }
    }
}
