//! The masses that one joint feels along its axes, if its two bodies had no others.
//!
//! The sweep operator eliminates the locked axes from `K = J M^-1 Jt`, under a mask. With `h` for held and `f` for
//! free axes, that leaves `-Khh^-1` among the held, and `Kff - Kfh Khh^-1 Khf` among the free.

use rockslide_core::{Lanes, wide};

use super::geometry::inverse_pivot;
use super::{JointRows, Role};
use crate::tuning::MIN_PIVOT_SHARE;
use crate::{InverseMass, Solve};

const AXES: usize = 6;

wide! {
    pub(crate) struct InverseMasses<L> {
        /// Its lower triangle, row by row.
        matrix: [[L; 7]; 3],
        /// One for each axis that is locked.
        held: [L; AXES],
    }
}

#[inline(always)]
fn at(row: usize, column: usize) -> usize {
    let (low, high) = (row.min(column), row.max(column));
    high * (high + 1) / 2 + low
}

impl<D: Solve, L: Lanes> JointRows<'_, D, L> {
    /// `K` of one axis alone.
    #[inline(always)]
    pub fn inverse_mass_along(&self, axis: usize, [a, b]: &[InverseMass<D, L>; 2]) -> L {
        let [on_a, on_b] = self.jacobian(axis);
        on_a.on(&a.velocity_change(on_a)) + on_b.on(&b.velocity_change(on_b))
    }
}

impl<L: Lanes> InverseMasses<L> {
    #[inline(never)]
    pub fn new<D: Solve>(rows: &mut JointRows<'_, D, L>, [a, b]: &[InverseMass<D, L>; 2]) -> Self {
        L::enter(
            #[inline(always)]
            || {
                let (mut own, count) = (Self::default(), rows.axes.len().min(D::AXES + D::SPIN_AXES));
                for run in 0..rows.runs() {
                    let row = rows.row(run);
                    if row.shape.role == Role::Hold && row.shape.axis < count {
                        own.held[row.shape.axis..][..row.shape.len].fill(L::select(
                            row.is_lock(),
                            L::ONE,
                            L::ZERO,
                        ));
                    }
                }
                let (matrix, mut plain) = (own.matrix.as_flattened_mut(), [L::ZERO; AXES]);
                for row in 0..count {
                    let [on_a, on_b] = rows.jacobian(row);
                    let moved = [a.velocity_change(on_a), b.velocity_change(on_b)];
                    for column in 0..=row {
                        let [on_a, on_b] = rows.jacobian(column);
                        matrix[at(row, column)] = on_a.on(&moved[0]) + on_b.on(&moved[1]);
                    }
                    plain[row] = matrix[at(row, row)];
                }
                for (pivot, &plain) in plain[..count].iter().enumerate() {
                    let held = own.held[pivot].greater(L::ZERO);
                    if L::any(held) {
                        sweep(matrix, count, pivot, held, plain);
                    }
                }
                for axis in 0..count {
                    let (entry, least) = (matrix[at(axis, axis)], plain[axis] * L::splat(MIN_PIVOT_SHARE));
                    matrix[at(axis, axis)] =
                        L::select(own.held[axis].greater(L::ZERO), entry, entry.at_least(least));
                }
                own
            },
        )
    }

    #[inline(always)]
    pub fn is_held(&self, axis: usize) -> L::Mask {
        self.held[axis].greater(L::ZERO)
    }

    #[inline(always)]
    pub fn entry(&self, row: usize, column: usize) -> L {
        self.matrix.as_flattened()[at(row, column)]
    }

    /// The speed that a unit impulse gives an axis while the other locks hold.
    #[inline(always)]
    pub fn along(&self, axis: usize) -> L {
        let entry = self.entry(axis, axis);
        L::select(self.is_held(axis), (-entry).inverse_or_zero(), entry)
    }
}

#[inline(always)]
fn sweep<L: Lanes>(matrix: &mut [L], count: usize, pivot: usize, mask: L::Mask, plain: L) {
    let inverse = inverse_pivot(matrix[at(pivot, pivot)], plain);
    // Downward, so that the pivot's entries in the rows above are still the old ones.
    for row in (0..count).rev().filter(|&row| row != pivot) {
        let ratio = matrix[at(row, pivot)] * inverse;
        for column in (0..=row).filter(|&column| column != pivot) {
            let entry = matrix[at(row, column)];
            matrix[at(row, column)] = L::select(mask, entry - ratio * matrix[at(column, pivot)], entry);
        }
        matrix[at(row, pivot)] = L::select(mask, ratio, matrix[at(row, pivot)]);
    }
    matrix[at(pivot, pivot)] = L::select(mask, -inverse, matrix[at(pivot, pivot)]);
}
