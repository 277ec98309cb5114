//! Finding a fluid's particles by place, for edits and queries.
//!
//! The grid is a hash table of cells, built when it is first needed after the particles have moved. Its order must never
//! steer a result.

use std::sync::{PoisonError, RwLock};

use rockslide_broadphase::WorldBox;
use rockslide_core::Position;

use super::store::Fluid;
use super::tuning::CELL_WIDTH;
use crate::space::Space;
use crate::store::heap::Heap;

type Cell = [i64; 3];

/// Ends a chain.
const END: u32 = u32::MAX;
/// Looking into a cell takes about as long as testing this many particles in a row.
const CELL_COST: f64 = 8.0;

#[derive(Default)]
struct Table {
    /// The last particle of each bucket.
    heads: Vec<u32>,
    /// For each particle that has been entered: the one before it in its bucket.
    links: Vec<u32>,
}

impl Table {
    fn bucket(&self, [x, y, z]: Cell) -> usize {
        // Cells that follow each other along x share a line of the cache.
        let row =
            (y as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) ^ (z as u64).wrapping_mul(0xC2B2_AE3D_27D4_EB4F);
        ((row >> 32).wrapping_add(x as u64) & (self.heads.len() as u64 - 1)) as usize
    }

    /// Enters the particles that it lacks.
    fn catch_up<D: Space>(&mut self, fluid: &Fluid<D>) {
        let len = fluid.positions.len();
        if self.links.is_empty() || len > 4 * self.heads.len() {
            self.links.clear();
            self.heads.clear();
            self.heads.resize((len / 3).next_power_of_two(), END);
        }
        let first = self.links.len();
        rockslide_fluid::resize(&mut self.links, len, END);
        for (index, &position) in fluid.positions.iter().enumerate().skip(first) {
            let bucket = self.bucket(fluid.cell_of(position));
            self.links[index] = std::mem::replace(&mut self.heads[bucket], index as u32);
        }
    }

    fn members<'a, D: Space>(&'a self, fluid: &'a Fluid<D>, cell: Cell) -> impl Iterator<Item = usize> {
        let index = |link: u32| (link != END).then_some(link as usize);
        std::iter::successors(index(self.heads[self.bucket(cell)]), move |&last| index(self.links[last]))
            .filter(move |&own| fluid.cell_of(fluid.positions[own]) == cell)
    }
}

/// A copy starts empty. The lock lets queries on several threads build it.
#[derive(Default)]
pub(crate) struct Grid(RwLock<Table>);

impl Grid {
    /// Call when particles move or go.
    pub fn forget(&mut self) {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner).links.clear();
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
        let table = self.0.read().unwrap_or_else(PoisonError::into_inner);
        table.heads.heap_bytes() + table.links.heap_bytes()
    }

    fn shrink(&mut self) {
        *self = Self::default();
    }
}

impl<D: Space> Fluid<D> {
    #[inline]
    fn cell_of(&self, position: Position<D>) -> Cell {
        let cells_per_unit = 1.0 / f64::from(CELL_WIDTH * self.props.spacing);
        let along = |axis: usize| {
            // `floor` is a call on a plain x86-64.
            let place = position.axis(axis) * cells_per_unit;
            (place as i64).saturating_sub(i64::from(place < 0.0))
        };
        std::array::from_fn(|axis| if axis < D::AXES { along(axis) } else { 0 })
    }

    fn with_table<R>(&self, read: impl FnOnce(&Table) -> R) -> R {
        loop {
            let table = self.grid.0.read().unwrap_or_else(PoisonError::into_inner);
            if table.links.len() == self.positions.len() {
                return read(&table);
            }
            drop(table);
            self.grid.0.write().unwrap_or_else(PoisonError::into_inner).catch_up(self);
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
                .any(|z| span(1).any(|y| span(0).any(|x| table.members(self, [x, y, z]).any(&mut accepts))))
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
                .find(|&index| table.members(self, self.cell_of(self.positions[index])).nth(most).is_some())
        })
    }
}
