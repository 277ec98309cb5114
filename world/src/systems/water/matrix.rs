//! A small symmetric matrix over the ways in which a body can move.

use rockslide_core::{Dim, Inertia, Vector};
use rockslide_solver::Wrench;

/// Translations first, then rotations. 2D uses the first three.
pub(super) type Column = [f64; 6];

pub(super) fn column<D: Dim>(linear: D::Vector<f32>, angular: D::Angular<f32>) -> Column {
    std::array::from_fn(|way| match way.checked_sub(D::AXES) {
        None => linear.axis(way).into(),
        Some(axis) if axis < D::SPIN_AXES => angular.axis(axis).into(),
        Some(_) => 0.0,
    })
}

/// The two parts of a column, times a factor.
pub(super) fn wrench_of<D: Dim>(column: Column, factor: f64) -> Wrench<D> {
    let part = |way: usize| (column[way] * factor).clamp(-1e30, 1e30) as f32;
    Wrench::new(Vector::from_axes(part), Vector::from_axes(|axis| part(D::AXES + axis)))
}

/// It is in `f64`, since water can outweigh a body by more than `f32` resolves.
#[derive(Clone, Copy, Default)]
pub(super) struct Matrix<D: Dim>([Column; 6], std::marker::PhantomData<D>);

impl<D: Dim> Matrix<D> {
    pub const WAYS: usize = D::AXES + D::SPIN_AXES;

    #[inline]
    pub fn diagonal(&self, way: usize) -> f64 {
        self.0[way][way]
    }

    /// Adds `weight row row^T`.
    #[inline]
    pub fn add_row(&mut self, row: Wrench<D>, weight: f64) {
        let row = column::<D>(row.linear, row.angular);
        for (column, own) in self.0.iter_mut().zip(row).take(Self::WAYS) {
            column
                .iter_mut()
                .zip(row)
                .take(Self::WAYS)
                .for_each(|(entry, other)| *entry += weight * own * other);
        }
    }

    /// Adds a mass with an inertia for each unit of it.
    pub fn add_mass(&mut self, mass: f64, unit_inertia: D::Inertia<f32>) {
        (0..D::AXES).for_each(|axis| self.0[axis][axis] += mass);
        for axis in 0..D::SPIN_AXES {
            let moments = unit_inertia.apply(Vector::unit(axis));
            for other in 0..D::SPIN_AXES {
                self.0[D::AXES + axis][D::AXES + other] += mass * f64::from(moments.axis(other));
            }
        }
    }

    #[inline]
    pub fn add(&mut self, other: &Self, weight: f64) {
        for (own, other) in self.0.as_flattened_mut().iter_mut().zip(other.0.as_flattened()) {
            *own += weight * other;
        }
    }

    #[inline]
    pub fn times(&self, vector: Column) -> Column {
        self.0.map(|column| {
            column.iter().zip(vector).take(Self::WAYS).map(|(entry, other)| entry * other).sum()
        })
    }

    /// The sum of the squared correlations of one way with those that the solver keeps apart from it.
    pub fn coupling(&self, way: usize) -> f64 {
        let others = (0..Self::WAYS).filter(|&other| other != way && other.min(way) < D::AXES);
        let squared = |other: usize| {
            self.0[way][other] * self.0[way][other] / (self.diagonal(way) * self.diagonal(other))
        };
        others.map(squared).filter(|share| share.is_finite()).sum()
    }

    /// The block of the rotations.
    pub fn inertia(&self) -> D::Inertia<f32> {
        let entry = |a: usize, b: usize| self.0[D::AXES + a][D::AXES + b].clamp(-1e30, 1e30) as f32;
        D::Inertia::<f32>::from_entries(entry)
    }

    /// Solves `self x = vector` for the ways that are free, and leaves the others zero.
    pub fn solve(mut self, mut vector: Column, is_free: impl Fn(usize) -> bool) -> Column {
        let mut inverse_pivots = Column::default();
        for way in (0..Self::WAYS).filter(|&way| is_free(way)) {
            let pivot_row = self.0[way];
            inverse_pivots[way] = if pivot_row[way] > 0.0 { 1.0 / pivot_row[way] } else { 0.0 };
            for later in way + 1..Self::WAYS {
                let factor = pivot_row[later] * inverse_pivots[way];
                (later..Self::WAYS).for_each(|other| self.0[later][other] -= factor * pivot_row[other]);
                vector[later] -= factor * vector[way];
            }
        }
        for way in (0..Self::WAYS).rev() {
            let known: f64 = (way + 1..Self::WAYS).map(|later| self.0[way][later] * vector[later]).sum();
            vector[way] = (vector[way] - known) * inverse_pivots[way];
        }
        vector
    }
}
