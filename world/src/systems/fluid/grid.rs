//! Finding a fluid's particles by place, for edits and queries.
//!
//! The grid is built when it is first needed after the particles have moved. Its order must never
//! steer a result.

use std::sync::{PoisonError, RwLock};

use rockslide_broadphase::WorldBox;
use rockslide_core::Position;

use super::store::Fluid;
use super::tuning::CELL_WIDTH;
use crate::space::Space;
use crate::store::heap::Heap;
use crate::systems::cells::{Cell, Cells, cell_at};

/// Looking into a cell takes about as long as testing this many particles in a row.
const CELL_COST: f64 = 8.0;

/// A copy starts empty. The lock lets queries on several threads build it.
#[derive(Default)]
pub(crate) struct Grid(RwLock<Cells>);

impl Grid {
    /// Call when particles move or go.
    pub fn forget(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).clear();
    }
}

impl Clone for Grid {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.forget();
    }
}

impl Heap for Grid {
    fn heap_bytes(&self) -> usize {
        self.0.read().unwrap_or_else(PoisonError::into_inner).heap_bytes()
    }

    fn shrink(&mut self) {
        *self = Self::default();
    }
}

impl<D: Space> Fluid<D> {
    #[inline]
    fn cell_of(&self, position: Position<D>) -> Cell {
        let cells_per_unit = 1.0 / f64::from(CELL_WIDTH * self.props.spacing);
        cell_at::<D>(|axis| position.axis(axis) * cells_per_unit)
    }

    fn members<'a>(&'a self, table: &'a Cells, cell: Cell) -> impl Iterator<Item = usize> {
        table.members(cell, |index| self.cell_of(self.positions[index]))
    }

    fn with_table<R>(&self, read: impl FnOnce(&Cells) -> R) -> R {
        let len = self.positions.len();
        loop {
            let table = self.grid.0.read().unwrap_or_else(PoisonError::into_inner);
            if table.len() == len {
                return read(&table);
            }
            drop(table);
            let mut table = self.grid.0.write().unwrap_or_else(PoisonError::into_inner);
            table.catch_up(len, len / 3, |index| self.cell_of(self.positions[index]));
        }
    }

    /// Whether `test` accepts a particle whose centre is within some bounds. It is asked in no set order, until it does.
    pub fn any_within(&self, bounds: WorldBox<D>, test: &mut dyn FnMut(usize) -> bool) -> bool {
        let [low, high] = bounds.corners();
        let is_apart = |axis| high.axis(axis) < self.low.axis(axis) || low.axis(axis) > self.high.axis(axis);
        if self.len() == 0 || (0..D::AXES).any(is_apart) {
            return false;
        }
        let mut accepts = |index: usize| {
            let position = self.positions[index];
            (0..D::AXES).all(|axis| (low.axis(axis)..=high.axis(axis)).contains(&position.axis(axis)))
                && test(index)
        };
        let [low, high, own_low, own_high] =
            [low, high, self.low, self.high].map(|corner| self.cell_of(corner));
        let span = |axis: usize| low[axis].max(own_low[axis])..=high[axis].min(own_high[axis]);
        let cells: f64 =
            (0..D::AXES).map(|axis| (span(axis).end() - span(axis).start() + 1) as f64).product();
        if cells * CELL_COST > self.len() as f64 {
            return (0..self.len()).any(accepts);
        }
        self.with_table(|table| {
            span(2)
                .any(|z| span(1).any(|y| span(0).any(|x| self.members(table, [x, y, z]).any(&mut accepts))))
        })
    }

    /// Visits those particles, in no set order.
    pub fn visit_within(&self, bounds: WorldBox<D>, visit: &mut dyn FnMut(usize)) {
        self.any_within(bounds, &mut |index| {
            visit(index);
            false
        });
    }

    pub fn has_particle_within(&self, bounds: WorldBox<D>) -> bool {
        self.any_within(bounds, &mut |_| true)
    }

    /// The first of the positions from `first` on whose cell holds more than `most`.
    pub fn first_crowded(&self, first: usize, most: usize) -> Option<usize> {
        self.with_table(|table| {
            (first..self.positions.len())
                .find(|&index| self.members(table, self.cell_of(self.positions[index])).nth(most).is_some())
        })
    }
}
