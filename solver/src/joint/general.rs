//! The kernel over general rows: one for a distance, pulley, gear or ratchet, and one an axis for the rest.
//!
//! Lanes differ in which rows are locked. The sweep operator eliminates those from
//! `K = J M^-1 Jt`, under a mask. With `h` for held and `f` for free rows, that leaves `-Khh^-1` among the held,
//! `Khh^-1 Khf` between the two, and `Kff - Kfh Khh^-1 Khf` among the free. All rows
//! are softened as one block, as those of a [socket](super::socket) do.

use rockslide_core::{Inertia, Lanes, Vector, Wide, wide};

use super::axis::Axis;
use super::coordinates::Coordinates;
use super::drive::{Phase, has_reserve};
use super::geometry::inverse_pivot;
use super::pair::{BodyPair, Records, control_of};
use super::passes::{JointBlock, LockVisitor, Results, take};
use super::{Efforts, JointKernel, Outcome, Spring};
use crate::group::Context;
use crate::tuning::{MIN_PIVOT_SHARE, OVERTURNED_SWING};
use crate::{Solve, Twist, Wrench};

const MAX_ROWS: usize = 6;

wide! {
    /// `position' = jacobian_a . velocity_a + jacobian_b . velocity_b`
    pub(super) struct Row<D: Solve, L> {
        jacobian: [Wrench<D, L>; 2],
        axis: Axis<L>,
        /// One if it is locked and has the strength to stay so.
        held: L,
    }
}

impl<D: Solve, L: Lanes> Row<D, L> {
    #[inline(always)]
    pub fn set_jacobian(&mut self, position: L, jacobian: [Wrench<D, L>; 2]) {
        (self.axis.limit.position, self.jacobian) = (position, jacobian);
    }

    #[inline(always)]
    fn speed(&self, [a, b]: &[Twist<D, L>; 2]) -> L {
        let [on_a, on_b] = &self.jacobian;
        (on_a.linear.dot(a.linear) + on_b.linear.dot(b.linear))
            + (on_a.angular.dot(a.angular) + on_b.angular.dot(b.angular))
    }

    /// Keeps the correction of a length from whirling a body whose anchor is off its line.
    #[inline(always)]
    fn temper(&mut self, pair: &BodyPair<D, L>, inverse_effective_mass: L) {
        let [a, b] = [0, 1].map(
            #[inline(always)]
            |side| pair.sides[side].inverse_inertia.apply(self.jacobian[side].angular).length_squared(),
        );
        self.axis.limit.slow_to(pair.max_turning * inverse_effective_mass / a.at_least(b).sqrt());
    }

    /// How much faster it is than a lock wants.
    #[inline(always)]
    fn excess(&self, velocities: &[Twist<D, L>; 2], phase: &Phase<L>) -> L {
        self.speed(velocities) - self.axis.limit.correction(phase)
    }

    #[inline(always)]
    fn is_held(&self) -> L::Mask {
        self.held.greater(L::ZERO)
    }

    /// Sets the impulse in the held lanes, and returns its change.
    #[inline(always)]
    fn hold(&mut self, wanted: L) -> L {
        let (held, limit) = (self.is_held(), &mut self.axis.limit);
        let impulse = L::select(held, wanted.within(-limit.max_impulse, limit.max_impulse), limit.impulse);
        impulse - std::mem::replace(&mut limit.impulse, impulse)
    }
}

wide! {
    struct Head<D: Solve, L> {
        pair: BodyPair<D, L>,
        slack: Wrench<D, L>,
        coordinates: Coordinates<D, L>,
        /// The linear part of what [`BodyPair::correct_warm_start`] notes.
        velocity_corrections: [D::Vector<L>; 2],
        total: Wrench<D, L>,
        easing: L,
    }
}

pub(super) struct General<'a, D: Solve, L: Lanes> {
    kernel: JointKernel,
    head: &'a mut Head<D, L>,
    rows: &'a mut [Row<D, L>],
    /// The lower triangle, row by row.
    matrix: &'a mut [L],
}

fn row_count<D: Solve>(kernel: JointKernel) -> usize {
    match kernel {
        JointKernel::Distance | JointKernel::Pulley | JointKernel::Gear | JointKernel::Ratchet => 1,
        _ => D::AXES + D::SPIN_AXES,
    }
}

#[inline(always)]
fn at(row: usize, column: usize) -> usize {
    let (low, high) = (row.min(column), row.max(column));
    high * (high + 1) / 2 + low
}

impl<D: Solve, L: Lanes> General<'_, D, L> {
    /// The impulse on each body of an impulse on each row.
    #[inline(always)]
    fn resultant(&self, impulse_of: impl Fn(usize) -> L) -> [Wrench<D, L>; 2] {
        let mut sum = [Wrench::default(); 2];
        for (index, row) in self.rows.iter().enumerate() {
            let impulse = impulse_of(index);
            sum[0].add(row.jacobian[0].scaled(impulse));
            sum[1].add(row.jacobian[1].scaled(impulse));
        }
        sum
    }

    #[inline(always)]
    fn accumulated(&self) -> [Wrench<D, L>; 2] {
        self.resultant(
            #[inline(always)]
            |row| self.rows[row].axis.impulse(),
        )
    }

    #[inline(always)]
    fn apply(&self, velocities: &mut [Twist<D, L>; 2], impulses: &[Wrench<D, L>; 2]) {
        for ((velocity, side), impulse) in velocities.iter_mut().zip(&self.head.pair.sides).zip(impulses) {
            velocity.linear += side.inverse_mass.times(impulse.linear);
            velocity.angular += side.inverse_inertia.apply(impulse.angular);
        }
    }

    /// Not inlined, so that the two passes that need it share one copy.
    #[inline(never)]
    fn update_jacobians(&mut self, delta_pose: &[Twist<D, L>; 2]) {
        L::enter(
            #[inline(always)]
            || {
                self.head.coordinates.update_jacobians(
                    self.kernel,
                    &mut self.head.pair,
                    delta_pose,
                    self.rows,
                );
                if let (Some(twist), true) = (self.rows.last_mut(), D::SPIN_AXES > 1) {
                    // Near upside down the twist leaps about, and chasing it at full speed would add energy.
                    let is_overturned = self.head.coordinates.swing.greater(L::splat(OVERTURNED_SWING));
                    twist.axis.limit.ease_turn(is_overturned);
                    self.head.easing = L::select(is_overturned, L::ONE, self.head.easing);
                }
                let mut free = [L::ZERO; MAX_ROWS];
                for (index, row) in self.rows.iter().enumerate() {
                    let mut velocities = [Twist::default(); 2];
                    self.apply(&mut velocities, &row.jacobian);
                    let (slack, on_b) = (&self.head.slack, &row.jacobian[1]);
                    velocities[1].linear += slack.linear.times(on_b.linear);
                    velocities[1].angular += slack.angular.times(on_b.angular);
                    for (column, other) in self.rows[..=index].iter().enumerate() {
                        self.matrix[at(index, column)] = other.speed(&velocities);
                    }
                    free[index] = self.matrix[at(index, index)];
                }
                if matches!(self.kernel, JointKernel::Distance | JointKernel::Pulley) {
                    self.rows[0].temper(&self.head.pair, free[0]);
                }
                for (index, &inverse_effective_mass) in free.iter().enumerate().take(self.rows.len()) {
                    self.eliminate(index, inverse_effective_mass);
                }
                for (index, row) in self.rows.iter_mut().enumerate() {
                    let least = free[index] * L::splat(MIN_PIVOT_SHARE);
                    row.axis.set_inverse_effective_mass(self.matrix[at(index, index)].at_least(least));
                }
            },
        );
    }

    #[inline(always)]
    fn eliminate(&mut self, pivot: usize, free_inverse_mass: L) {
        let (count, row) = (self.rows.len(), &mut self.rows[pivot]);
        let held = row.axis.limit.is_lock() & has_reserve(row.axis.limit.impulse, row.axis.limit.max_impulse);
        row.held = L::select(held, L::ONE, L::ZERO);
        if !L::any(held) {
            return;
        }
        let matrix = &mut *self.matrix;
        let inverse = inverse_pivot(matrix[at(pivot, pivot)], free_inverse_mass);
        // Downward, so that the pivot's entries in the rows above are still the old ones.
        for row in (0..count).rev().filter(|&row| row != pivot) {
            let ratio = matrix[at(row, pivot)] * inverse;
            for column in (0..=row).filter(|&column| column != pivot) {
                let entry = matrix[at(row, column)];
                matrix[at(row, column)] = L::select(held, entry - ratio * matrix[at(column, pivot)], entry);
            }
            matrix[at(row, pivot)] = L::select(held, ratio, matrix[at(row, pivot)]);
        }
        matrix[at(pivot, pivot)] = L::select(held, -inverse, matrix[at(pivot, pivot)]);
    }

    /// Solves the held rows at once. Returns the change of each row's impulse.
    #[inline(always)]
    fn solve_held(&mut self, velocities: &[Twist<D, L>; 2], phase: &Phase<L>) -> [L; MAX_ROWS] {
        let (count, mut excess, mut changes) = (self.rows.len(), [L::ZERO; MAX_ROWS], [L::ZERO; MAX_ROWS]);
        // The impulse scale must not act on what the free rows need of the held ones.
        let spared = -phase.impulse_scale() * phase.rigid.mass_scale.inverse_or_zero();
        for (excess, row) in excess.iter_mut().zip(self.rows.iter()) {
            *excess = L::select(row.is_held(), row.excess(velocities, phase), row.axis.impulse() * spared);
        }
        for (index, row) in self.rows.iter_mut().enumerate() {
            let mut wanted = row.axis.limit.impulse;
            for (column, &excess) in excess[..count].iter().enumerate() {
                wanted += self.matrix[at(index, column)] * excess;
            }
            changes[index] = row.hold(wanted * phase.rigid.mass_scale);
        }
        changes
    }

    /// Solves the other rows in turn, while the held ones hold. Returns the change of each row's impulse.
    #[inline(always)]
    fn solve_free(&mut self, velocities: &[Twist<D, L>; 2], phase: &Phase<L>) -> [L; MAX_ROWS] {
        let (count, mut changes) = (self.rows.len(), [L::ZERO; MAX_ROWS]);
        // For a free row the speed that the others added, and for a held one the impulse that they need of it.
        let mut effects = [L::ZERO; MAX_ROWS];
        let mut left = [L::ZERO; MAX_ROWS];
        if phase.correcting && count > 1 {
            for (left, row) in left.iter_mut().zip(self.rows.iter()) {
                *left = L::select(row.is_held(), row.excess(velocities, phase), L::ZERO);
            }
        }
        for (index, row) in self.rows.iter_mut().enumerate() {
            let active = row.axis.acts() & !row.is_held();
            if L::any(active) {
                let mut yielded = L::ZERO;
                for (column, &left) in left[..count].iter().enumerate() {
                    yielded += self.matrix[at(index, column)] * left;
                }
                changes[index] =
                    row.axis.solve(row.speed(velocities) + effects[index], yielded, active, phase);
                for (column, effect) in effects[..count].iter_mut().enumerate() {
                    *effect =
                        L::select(active, *effect + self.matrix[at(index, column)] * changes[index], *effect);
                }
            }
        }
        for (index, row) in self.rows.iter_mut().enumerate() {
            changes[index] += row.hold(row.axis.limit.impulse - effects[index]);
        }
        changes
    }
}

impl<'a, D: Solve, L: Lanes> JointBlock<'a, D, L> for General<'a, D, L> {
    type Layout = JointKernel;

    fn words(kernel: JointKernel) -> usize {
        let rows = row_count::<D>(kernel);
        Head::<D, L>::LEN + rows * Row::<D, L>::LEN + at(rows, 0)
    }

    #[inline(always)]
    fn view(mut registers: &'a mut [L], kernel: JointKernel) -> Self {
        let head = take(&mut registers);
        let (rows, matrix) = registers.split_at_mut(row_count::<D>(kernel) * Row::<D, L>::LEN);
        Self { kernel, head, rows: bytemuck::cast_slice_mut(rows), matrix }
    }

    #[inline(always)]
    fn pair(&mut self) -> &mut BodyPair<D, L> {
        &mut self.head.pair
    }

    #[inline(always)]
    fn prepare(&mut self, records: &Records<'_, D>) {
        let (head, timing) = (&mut *self.head, records.context.timing);
        let (start, h) = (head.pair.load(records), L::splat(timing.h));
        head.slack = head.pair.slack();
        let efforts: Efforts<D, L> = records.gather(|joint| &joint.efforts);
        let (allowances, controls) = (start.allowances(&efforts, records.context), records.controls::<L>());
        head.coordinates.prepare(self.kernel, &start, records, &controls);
        (head.velocity_corrections, head.total, head.easing) =
            ([Vector::zero(); 2], Wrench::default(), efforts.easing);

        let turns = matches!(self.kernel, JointKernel::Gear | JointKernel::Ratchet);
        let mut springs = [Spring::<L>::default(); MAX_ROWS];
        for (index, row) in self.rows.iter_mut().enumerate() {
            let (control, allowance) =
                (control_of(&controls, index), &allowances[usize::from(turns || index >= D::AXES)]);
            let impulses = [
                start.outcome.hold.axis(index) * h,
                efforts.motor.axis(index) * h,
                efforts.spring.axis(index) * h,
            ];
            row.axis = Axis::new(&control, allowance, impulses, timing);
            springs[index] = control.spring;
        }
        if self.kernel == JointKernel::Distance {
            springs[0] = springs[0].for_mass(head.pair.inverse_mass_sum().inverse_or_zero());
        }
        self.update_jacobians(&[Twist::default(); 2]);
        for (row, spring) in self.rows.iter_mut().zip(&springs) {
            row.axis.tune_spring(spring, timing);
        }
    }

    #[inline(always)]
    fn warm_start(&self, velocities: &mut [Twist<D, L>; 2]) {
        self.apply(velocities, &self.accumulated());
    }

    #[inline(always)]
    fn begin_substep(&mut self, velocities: &mut [Twist<D, L>; 2]) {
        velocities[0].linear += self.head.velocity_corrections[0];
        velocities[1].linear += self.head.velocity_corrections[1];
        self.head.pair.begin_substep(velocities);
    }

    #[inline(always)]
    fn follow(&mut self, delta_pose: &[Twist<D, L>; 2]) {
        let before = self.accumulated();
        self.update_jacobians(delta_pose);
        let (after, head) = (self.accumulated(), &mut *self.head);
        head.pair
            .correct_warm_start([before[0].angular, before[1].angular], [after[0].angular, after[1].angular]);
        for side in 0..2 {
            head.velocity_corrections[side] =
                head.pair.sides[side].inverse_mass.times(after[side].linear - before[side].linear);
        }
    }

    #[inline(always)]
    fn solve(&mut self, velocities: &mut [Twist<D, L>; 2], phase: &Phase<L>) {
        for held in [true, false] {
            let changes =
                if held { self.solve_held(velocities, phase) } else { self.solve_free(velocities, phase) };
            let impulses = self.resultant(
                #[inline(always)]
                |row| changes[row],
            );
            self.apply(velocities, &impulses);
        }
    }

    #[inline(always)]
    fn add_to_load(&mut self, weight: L) {
        let (Wrench { linear, angular }, head) = (self.accumulated()[1], &mut *self.head);
        let angular = angular - D::cross(head.pair.sides[1].arm, linear);
        head.total.add(Wrench { linear, angular }.scaled(weight));
    }

    fn visit_locks(&mut self, visit: LockVisitor<'_, D, L>) {
        for Row { jacobian, axis: Axis { limit, .. }, .. } in self.rows.iter_mut() {
            limit.visit(*jacobian, &self.head.pair.rigid, visit);
        }
    }

    #[inline(always)]
    fn results(&self, _: &Context<'_, D>) -> Results<D, L> {
        let (head, mut impulses, mut easing) = (&*self.head, [[L::ZERO; 3]; MAX_ROWS], L::ZERO);
        for (impulses, Row { axis, .. }) in impulses.iter_mut().zip(self.rows.iter()) {
            *impulses = [axis.limit.impulse, axis.motor_impulse, axis.spring_impulse];
            easing = L::select(axis.limit.is_far_outside(&head.pair.rigid), head.easing, easing);
        }
        let of = |part: usize| Wrench::from_axes(|row| impulses[row][part]);
        let has_linkage = matches!(self.kernel, JointKernel::Gear | JointKernel::Ratchet);
        Results {
            outcome: Outcome { load: head.total, winding: head.coordinates.winding, hold: of(0) },
            efforts: Some(Efforts { motor: of(1), spring: of(2), easing }),
            linkage: has_linkage.then_some(head.coordinates.linkage),
        }
    }
}
