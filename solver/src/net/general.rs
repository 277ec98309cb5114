//! Any joint of a net. Its locks are solved as one soft block, and then its other runs in turn:
//!
//! ```text
//! locks    lambda = mass_scale (lambda - Khh^-1 (J v + bias_rate C))
//! others   lambda += (kept - weight (J v - target) - lambda) / (1 + weight K)
//! ```

use rockslide_core::{Inertia, Lanes, Vector, Wide, own_frame, wide};

use super::{Block, softness, turn_inertias};
use crate::access::Ends;
use crate::graph::Entry;
use crate::group::Context;
use crate::joint::{
    Displacement, InverseMasses, JointRows, MAX_AXES, Records, Role, Row, Scale, Start, take,
};
use crate::softness::Softness;
use crate::tuning::{LOCK_STIFFNESS, NET_MOTOR_BURDEN};
use crate::{Findings, InverseMass, JointKernel, Solve, Twist, Wrench};

wide! {
    struct Sweep<D: Solve, L> {
        ends: Ends<L>,
        masses: [InverseMass<D, L>; 2],
        inverse_masses: InverseMasses<L>,
        softness: Softness<L>,
        /// The warm start repeats what was applied along the old rows. This turns it onto the new ones.
        corrections: [Wrench<D, L>; 2],
    }
}

pub(super) struct General<'a, D: Solve, L: Lanes> {
    sweep: &'a mut Sweep<D, L>,
    rows: JointRows<'a, D, L>,
}

impl<D: Solve, L: Lanes> General<'_, D, L> {
    #[inline(always)]
    fn apply(&self, velocities: &mut [Twist<D, L>; 2], impulses: [Wrench<D, L>; 2]) {
        for (side, velocity) in velocities.iter_mut().enumerate() {
            *velocity = velocity.plus(self.sweep.masses[side].velocity_change(impulses[side]));
        }
    }

    #[inline(always)]
    fn follow(&mut self, [a, b]: &[Twist<D, L>; 2]) {
        self.rows.sum_impulses();
        let before = self.rows.impulses();
        self.rows.follow([&Displacement::new(a), &Displacement::new(b)]);
        let after = self.rows.impulses();
        for side in 0..2 {
            self.sweep.corrections[side] = after[side].plus(before[side].scaled(-L::ONE));
        }
        self.sweep.inverse_masses = InverseMasses::new(&mut self.rows, &self.sweep.masses);
    }

    /// Leaves the change of each axis's impulse as its effort.
    #[inline(always)]
    fn solve_locks(&mut self, softness: &Softness<L>) {
        let (masses, mut excess) = (&self.sweep.inverse_masses, [L::ZERO; MAX_AXES]);
        let count = self.rows.axes.len().min(D::AXES + D::SPIN_AXES);
        let is_lock = |row: &Row<'_, D, L>| row.shape.role == Role::Hold && row.shape.axis < count;
        for run in 0..self.rows.runs() {
            let row = self.rows.row(run);
            for (index, (axis, term)) in
                (row.shape.axis..).zip(row.axes.iter().zip(row.terms.iter())).filter(|_| is_lock(&row))
            {
                let most = row.run.firmness.max_bias;
                let speed = axis.speed + (term.error * softness.bias_rate).within(-most, most);
                excess[index] = L::select(masses.is_held(index), speed, L::ZERO);
            }
        }
        for run in 0..self.rows.runs() {
            let mut row = self.rows.row(run);
            if is_lock(&row) {
                let mut wanted = [L::ZERO; 3];
                for (offset, term) in row.terms.iter().enumerate() {
                    let mut impulse = term.impulse;
                    for (column, &excess) in excess[..count].iter().enumerate() {
                        impulse += masses.entry(row.shape.axis + offset, column) * excess;
                    }
                    wanted[offset] = impulse * softness.mass_scale;
                }
                let held = masses.is_held(row.shape.axis);
                adopt(&mut row, wanted, held);
            }
        }
    }

    /// The same for the runs of one role. They lie on different axes, but for a ball's limits.
    #[inline(always)]
    fn solve_role(&mut self, role: Role, softness: &Softness<L>, inverse_masses: &[L; MAX_AXES]) {
        let (masses, count) = (&self.sweep.inverse_masses, D::AXES + D::SPIN_AXES);
        for run in 0..self.rows.runs() {
            let mut row = self.rows.row(run);
            if row.shape.role != role {
                continue;
            }
            let (mut wanted, mut inverse_mass) = ([L::ZERO; 3], L::ZERO);
            for &own in &inverse_masses[row.shape.axis..][..row.shape.len] {
                inverse_mass += own;
            }
            for (offset, (axis, term)) in row.axes.iter().zip(row.terms.iter()).enumerate() {
                let (mass, speed) = (inverse_mass.inverse_or_zero(), axis.speed - term.target);
                wanted[offset] = if role == Role::Hold {
                    let most = row.run.firmness.max_bias;
                    let bias = (term.error * softness.bias_rate).within(-most, most);
                    (term.impulse - mass * (speed + bias))
                        * L::select(term.error.equal(L::ZERO), L::ONE, softness.mass_scale)
                } else {
                    let left = Row::<D, L>::kept(row.run, term) - term.weight * speed - term.impulse;
                    term.impulse + left / (L::ONE + term.weight * inverse_mass)
                };
            }
            let is_lock =
                if row.shape.axis < count { masses.is_held(row.shape.axis) } else { L::ZERO.less(L::ZERO) };
            adopt(&mut row, wanted, !is_lock);
        }
    }
}

#[inline(always)]
fn adopt<D: Solve, L: Lanes>(row: &mut Row<'_, D, L>, mut wanted: [L; 3], lanes: L::Mask) {
    row.clamp(&mut wanted);
    for ((axis, term), wanted) in row.axes.iter_mut().zip(row.terms.iter_mut()).zip(wanted) {
        let impulse = L::select(lanes, wanted, term.impulse);
        axis.effort += impulse - std::mem::replace(&mut term.impulse, impulse);
    }
}

impl<'a, D: Solve, L: Lanes> Block<'a, D, L> for General<'a, D, L> {
    fn words(kernel: JointKernel) -> usize {
        Sweep::<D, L>::LEN + JointRows::<D, L>::words(kernel)
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], kernel: JointKernel) -> Self {
        Self { sweep: take(&mut registers), rows: JointRows::take(&mut registers, kernel) }
    }

    #[inline(always)]
    fn prepare(&mut self, entries: &[Entry], records: &Records<'_, D>, context: &Context<'_, D>) {
        let (start, sweep, timing) = (Start::<D, L>::new(records), &mut *self.sweep, context.timing);
        let [a, b] = &start.masses;
        // A sweep bears no spring that is stiffer than its locks.
        let omega = std::f32::consts::TAU * timing.joint_hertz;
        let share = L::splat(omega * omega / LOCK_STIFFNESS);
        let mass = (a.inverse.greatest() + b.inverse.greatest()).inverse_or_zero();
        let inertia =
            (a.inverse_inertia.moments().least() + b.inverse_inertia.moments().least()).inverse_or_zero();
        let scale = Scale {
            masses: [mass * share, inertia * share],
            reaches: [L::ONE; 2],
            burden: L::splat(NET_MOTOR_BURDEN),
            carried: [L::ZERO; 2],
        };
        self.rows.prepare(records, &start, &scale, context);
        (sweep.ends, sweep.masses) = (Ends::new(entries, &context.velocities), start.masses);
        (sweep.softness, sweep.corrections) = (softness(&start, context), Default::default());
        turn_inertias(
            &mut sweep.masses,
            &context.first_velocities.gather(&sweep.ends),
            context.step.params.dt,
        );
        sweep.inverse_masses = InverseMasses::new(&mut self.rows, &sweep.masses);
        let mut velocities = context.velocities.gather(&sweep.ends);
        self.rows.sum_impulses();
        self.apply(&mut velocities, self.rows.impulses());
        context.velocities.scatter(&self.sweep.ends, &velocities);
    }

    #[inline(always)]
    fn solve(&mut self, is_relaxing: bool, context: &Context<'_, D>) {
        let mut velocities = context.velocities.gather(&self.sweep.ends);
        if is_relaxing {
            own_frame(
                #[inline(always)]
                || self.follow(&context.delta_pose.gather(&self.sweep.ends)),
            );
        } else {
            self.apply(&mut velocities, self.sweep.corrections);
        }
        self.rows.measure([&velocities[0], &velocities[1]]);
        let mut roles = 0;
        for run in 0..self.rows.runs() {
            let mut row = self.rows.row(run);
            // A spring keeps its target for both iterations, which solve one equation.
            if !is_relaxing || row.shape.role != Role::Spring {
                row.aim(context.timing, context.time_left);
            }
            roles |= u32::from(row.shape.role != Role::Hold || row.shape.is_bounded || row.shape.axis >= 6)
                << row.shape.role as u32;
        }
        let (softness, mut inverse_masses) =
            (if is_relaxing { Softness::NONE } else { self.sweep.softness }, [L::ZERO; MAX_AXES]);
        for (axis, own) in
            inverse_masses[..self.rows.axes.len()].iter_mut().enumerate().filter(|_| roles != 0)
        {
            *own = self.rows.inverse_mass_along(axis, &self.sweep.masses);
        }
        for role in [Some(Role::Spring), Some(Role::Motor), Some(Role::Hold), None] {
            if role.is_some_and(|role| roles >> role as u32 & 1 == 0) {
                continue;
            }
            for axis in self.rows.axes.iter_mut() {
                axis.effort = L::ZERO;
            }
            match role {
                Some(role) => own_frame(
                    #[inline(always)]
                    || self.solve_role(role, &softness, &inverse_masses),
                ),
                None => own_frame(
                    #[inline(always)]
                    || self.solve_locks(&softness),
                ),
            }
            self.apply(&mut velocities, self.rows.impulses());
            self.rows.measure([&velocities[0], &velocities[1]]);
        }
        if is_relaxing {
            self.rows.sum_impulses();
            self.rows.head.load = self.rows.head.load.plus(self.rows.load());
        }
        context.velocities.scatter(&self.sweep.ends, &velocities);
    }

    #[inline(always)]
    fn store(&mut self, records: &Records<'_, D>, context: &Context<'_, D>, findings: &mut Findings) {
        self.rows.store(records, context, findings);
    }
}
