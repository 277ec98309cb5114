//! The commonest joint: a shared point and nothing else.

use rockslide_core::{Lanes, Rotation, Vector, wide};

use super::give::Phase;
use super::pair::{Pair, Records};
use super::passes::{Block, LockVisitor, Results, take};
use super::{Outcome, Winding, Wrench};
use crate::group::Sweep;
use crate::{Solve, Twist};

wide! {
    /// `v_b + w_b x arm_b - v_a - w_a x arm_a = -rate * gap`
    pub(super) struct Point<D: Solve, L> {
        pair: Pair<D, L>,
        mass: D::PointMass<L>,
        impulse: D::Vector<L>,
        max_impulse: L,
        total_impulse: D::Vector<L>,
        winding: Winding<L>,
    }
}

impl<D: Solve, L: Lanes> Point<D, L> {
    /// A point leaves one angle free in 2D, which games read. In 3D it leaves no angle in particular.
    const HAS_ANGLE: bool = D::SPIN_AXES == 1;
}

impl<'a, D: Solve, L: Lanes> Block<'a, D, L> for &'a mut Point<D, L> {
    type Layout = ();

    fn words((): ()) -> usize {
        size_of::<Point<D, L>>() / size_of::<L>()
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], (): ()) -> Self {
        take(&mut registers)
    }

    #[inline(always)]
    fn pair(&mut self) -> &mut Pair<D, L> {
        &mut self.pair
    }

    #[inline(always)]
    fn prepare(&mut self, records: &Records<'_, D>) {
        let (start, h) = (self.pair.load(records), L::splat(records.sweep.timing.h));
        self.mass = self.pair.point_mass(None);
        self.impulse = start.outcome.hold.linear * h;
        self.max_impulse = start.strength.max_force * h;
        self.total_impulse = Vector::zero();
        if Point::<D, L>::HAS_ANGLE {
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
    fn follow(&mut self, travel: &[Twist<D, L>; 2]) {
        let before = self.pair.moments(self.impulse);
        self.pair.follow(travel);
        self.pair.owe(before, self.pair.moments(self.impulse));
        self.mass = self.pair.point_mass(None);
    }

    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Twist<D, L>; 2], phase: &Phase<L>) {
        let mut speed = self.pair.parting(velocities);
        if phase.correcting {
            speed += (self.pair.gap * phase.rigid.rate).capped(self.pair.max_correction);
        }
        let impulse = (self.impulse - D::point_impulse(&self.mass, speed)) * phase.rigid.scale;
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
    fn results(&self, sweep: &Sweep<'_, D>) -> Results<D, L> {
        let mut winding = Winding::default();
        if Point::<D, L>::HAS_ANGLE {
            let [a, b] = sweep.travel.gather(&self.pair.ends);
            winding = self.winding.plus((b.angular - a.angular).axis(0));
        }
        let load = Wrench { linear: self.total_impulse, angular: Vector::zero() };
        let hold = Wrench { linear: self.impulse, angular: Vector::zero() };
        Results { outcome: Outcome { load, winding, hold }, efforts: None, linkage: None }
    }
}
