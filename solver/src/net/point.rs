//! The commonest joint of a net: a shared point and nothing else. With the arms `rA` and `rB` to the anchors:
//!
//! ```text
//! C   = xB + rB - xA - rA
//! J v = vB + wB x rB - vA - wA x rA
//! K   = mA^-1 + mB^-1 - [rA]x IA^-1 [rA]x - [rB]x IB^-1 [rB]x
//! lambda = mass_scale (lambda - K^-1 (J v + bias_rate C))
//! ```

use rockslide_core::{Inertia, Lanes, Rotation, Vector, wide};

use super::{Block, softness, turn_inertias};
use crate::access::Ends;
use crate::graph::Entry;
use crate::group::Context;
use crate::joint::{Anchors, Displacement, Records, Start, store_outcome, take};
use crate::tuning::{LOCKED_AXIS_SLACK, MAX_SLOPS_CORRECTED};
use crate::{Findings, JointKernel, Outcome, Solve, Twist, Winding, Wrench};

wide! {
    pub(super) struct Point<D: Solve, L> {
        ends: Ends<L>,
        anchors: Anchors<D, L>,
        inverse_masses: [D::Vector<L>; 2],
        inverse_inertias: [D::Inertia<L>; 2],
        /// What `K` pretends on an axis where neither body yields. Its inverse would magnify any error otherwise.
        slack: L,
        effective_mass: D::PointMass<L>,
        /// The warm start repeats what was applied at the old arms. These move it to the new ones.
        spin_corrections: [D::Angular<L>; 2],
        bias_rate: L,
        mass_scale: L,
        max_correction: L,
        impulse: D::Vector<L>,
        max_impulse: L,
        total_impulse: D::Vector<L>,
        winding: Winding<L>,
    }
}

impl<D: Solve, L: Lanes> Point<D, L> {
    /// A point leaves one angle free in 2D, which games read. In 3D it leaves no angle in particular.
    const HAS_ANGLE: bool = D::SPIN_AXES == 1;

    #[inline(always)]
    fn apply(&self, [a, b]: &mut [Twist<D, L>; 2], push: D::Vector<L>) {
        a.linear -= self.inverse_masses[0].times(push);
        b.linear += self.inverse_masses[1].times(push);
        a.angular -= self.inverse_inertias[0].apply(D::cross(self.anchors.arms[0], push));
        b.angular += self.inverse_inertias[1].apply(D::cross(self.anchors.arms[1], push));
    }

    #[inline(always)]
    fn update_mass(&mut self) {
        let diagonal = (self.inverse_masses[0] + self.inverse_masses[1]).upper(Vector::uniform(self.slack));
        self.effective_mass = D::point_mass(diagonal, self.anchors.arms, self.inverse_inertias);
    }

    #[inline(always)]
    fn follow(&mut self, [a, b]: &[Twist<D, L>; 2]) {
        let before = self.anchors.arms;
        self.anchors.follow([&Displacement::new(a), &Displacement::new(b)]);
        self.spin_corrections = [
            self.inverse_inertias[0].apply(D::cross(before[0] - self.anchors.arms[0], self.impulse)),
            self.inverse_inertias[1].apply(D::cross(self.anchors.arms[1] - before[1], self.impulse)),
        ];
        self.update_mass();
    }
}

impl<'a, D: Solve, L: Lanes> Block<'a, D, L> for &'a mut Point<D, L> {
    fn words(_: JointKernel) -> usize {
        size_of::<Point<D, L>>() / size_of::<L>()
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], _: JointKernel) -> Self {
        take(&mut registers)
    }

    #[inline(always)]
    fn prepare(&mut self, entries: &[Entry], records: &Records<'_, D>, context: &Context<'_, D>) {
        let (mut start, timing, params) = (Start::<D, L>::new(records), context.timing, context.step.params);
        (self.ends, self.anchors) = (Ends::new(entries, &context.velocities), Anchors::new(&start));
        turn_inertias(&mut start.masses, &context.first_velocities.gather(&self.ends), params.dt);
        let ([a, b], h, softness) = (&start.masses, L::splat(timing.h), softness(&start, context));
        (self.inverse_masses, self.inverse_inertias) =
            ([a.inverse, b.inverse], [a.inverse_inertia, b.inverse_inertia]);
        let turning = a.inverse_inertia.moments().greatest() * self.anchors.arms[0].length_squared()
            + b.inverse_inertia.moments().greatest() * self.anchors.arms[1].length_squared();
        let is_blocked = (a.inverse + b.inverse).least().equal(L::ZERO);
        self.slack = L::select(is_blocked, turning * L::splat(LOCKED_AXIS_SLACK), L::ZERO);
        (self.bias_rate, self.mass_scale) = (softness.bias_rate, softness.mass_scale);
        self.max_correction = start
            .strength
            .max_correction
            .at_most(L::splat(MAX_SLOPS_CORRECTED * params.slop * timing.inverse_h));
        (self.impulse, self.max_impulse) = (start.outcome.hold.linear * h, start.strength.max_force * h);
        (self.total_impulse, self.spin_corrections) = (Vector::zero(), [Vector::zero(); 2]);
        if Point::<D, L>::HAS_ANGLE {
            let relative = start.frames[0].rotation.inverse() * start.frames[1].rotation;
            self.winding = start.outcome.winding.following(D::swing_twist(relative).twist);
        }
        self.update_mass();
        let mut velocities = context.velocities.gather(&self.ends);
        self.apply(&mut velocities, self.impulse);
        context.velocities.scatter(&self.ends, &velocities);
    }

    #[inline(always)]
    fn solve(&mut self, is_relaxing: bool, context: &Context<'_, D>) {
        if is_relaxing {
            self.follow(&context.delta_pose.gather(&self.ends));
        }
        let mut velocities = context.velocities.gather(&self.ends);
        let (mut bias, mut mass_scale) = (Vector::zero(), L::ONE);
        if !is_relaxing {
            velocities[0].angular += self.spin_corrections[0];
            velocities[1].angular += self.spin_corrections[1];
            (bias, mass_scale) =
                ((self.anchors.gap * self.bias_rate).capped(self.max_correction), self.mass_scale);
        }
        let speed = self.anchors.relative_velocity([&velocities[0], &velocities[1]]) + bias;
        let impulse = ((self.impulse - D::point_impulse(&self.effective_mass, speed)) * mass_scale)
            .capped(self.max_impulse);
        let push = impulse - std::mem::replace(&mut self.impulse, impulse);
        self.apply(&mut velocities, push);
        if is_relaxing {
            self.total_impulse += impulse;
        }
        context.velocities.scatter(&self.ends, &velocities);
    }

    #[inline(always)]
    fn store(&mut self, records: &Records<'_, D>, context: &Context<'_, D>, findings: &mut Findings) {
        let mut winding = Winding::default();
        if Point::<D, L>::HAS_ANGLE {
            let [a, b] = context.delta_pose.gather(&self.ends);
            winding = self.winding.plus((b.angular - a.angular).axis(0));
        }
        let (load, hold) =
            (Wrench::new(self.total_impulse, Vector::zero()), Wrench::new(self.impulse, Vector::zero()));
        store_outcome(Outcome { load, winding, hold }, records, context, findings);
    }
}
