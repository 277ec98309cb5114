//! Keeping the rows of the dense tables in the order of space.
//!
//! Neighbours then share cache lines, and a worker's share of any table is the same part of the world. The
//! order of rows is state, so only state decides when and how it changes.

use bytemuck::Pod;
use rockslide_broadphase::radix_sort_within;
use rockslide_core::{Lanes, Position, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::Solver;

use crate::rigid::body::AwakeBodies;
use crate::rigid::pair::ROOM;
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BySlot, JointSlot, Reorder, Slot};

/// Fewer bodies fit in cache in any order.
const MIN_BODIES: usize = 1024;
/// The steps between looks at the order.
const PERIOD: u64 = 16;
/// A table is sorted once this share of the sampled rows lies before the row above it.
const TOLERATED_SHARE: usize = 32;
const SAMPLE_STRIDE: usize = 7;
/// The rows that a worker copies at once.
const BLOCK_LEN: usize = 2048;

#[derive(Default)]
pub(super) struct Tidying {
    /// A key above a row.
    order: Vec<u64>,
}

crate::store::heap::heap!(Tidying { order });

/// A new order for the rows of a table.
struct Reordering<'a, D: Space> {
    team: &'a Team,
    order: &'a [u64],
    solver: &'a mut Solver<D>,
}

impl<D: Space> Reorder for Reordering<'_, D> {
    fn apply<T: Pod + Send + Sync>(&mut self, column: &mut [T]) {
        let (order, room) = (self.order, column.len() / self.order.len());
        if room == 0 {
            return;
        }
        let old = self.solver.spare::<T>(column.len());
        self.team.for_each_part(chunks(old, BLOCK_LEN), |block, old, _| {
            old.copy_from_slice(&column[block * BLOCK_LEN..][..old.len()]);
        });
        self.team.for_each_part(chunks(column, BLOCK_LEN * room), |block, new, _| {
            let starts = order[block * BLOCK_LEN..].iter().map(|&word| word as u32 as usize * room);
            if room == 1 {
                new.iter_mut().zip(starts).for_each(|(new, start)| *new = old[start]);
            } else {
                new.chunks_mut(room)
                    .zip(starts)
                    .for_each(|(new, start)| new.copy_from_slice(&old[start..][..room]));
            }
        });
    }
}

impl Tidying {
    /// Sorts the tables that have fallen out of order. Indices must be fresh, and are left so.
    pub fn run<D: Space>(&mut self, rigid: &mut Rigid<D>, team: &Team, solver: &mut Solver<D>) {
        // The first look is in the first step, before a new level has contacts to move.
        if rigid.bodies.awake.len() < MIN_BODIES || rigid.steps.get() % PERIOD != 1 {
            return;
        }
        let (grid, bodies) = (Grid::over(&rigid.bodies.awake), &mut rigid.bodies);
        let positions = &bodies.awake.positions;
        if let Some(order) = self.sorted(team, solver, positions.len(), &|row| grid.key(positions[row])) {
            bodies.awake.reorder(&mut Reordering { team, order, solver });
            reindex(&mut bodies.indices, bodies.awake.labels.iter().map(|label| label.slot()));
            rigid.rows_changed();
            rigid.refresh_indices(team);
        }

        let shapes = &mut rigid.shapes;
        if let Some(order) =
            self.sorted(team, solver, shapes.awake.len(), &|row| shapes.awake.body_rows[row].index() as u32)
        {
            shapes.awake.reorder(&mut Reordering { team, order, solver });
            reindex(&mut shapes.indices, shapes.awake.owners.iter().map(|owner| owner.shape));
            rigid.indices_are_stale = true;
        }

        let joints = &mut rigid.joints;
        if let Some(order) =
            self.sorted(team, solver, joints.awake.len(), &|row| place_of(joints.body_indices[row]))
        {
            joints.awake.reorder(&mut Reordering { team, order, solver });
            reindex(&mut joints.indices, joints.awake.joints.iter().map(|joint| JointSlot::new(joint.slot)));
            rigid.rows_changed();
        }

        for (table, room) in ROOM.into_iter().enumerate() {
            let pairs = rigid.pairs.table_mut(table);
            if let Some(order) =
                self.sorted(team, solver, pairs.len(), &|row| place_of(pairs.body_indices[row]))
            {
                pairs.reorder(&mut Reordering { team, order, solver });
                rigid.plan_is_stale |= room > 0;
            }
        }
        rigid.refresh_indices(team);
    }

    /// The rows by their keys, unless they are nearly in that order.
    fn sorted<D: Space>(
        &mut self,
        team: &Team,
        solver: &mut Solver<D>,
        len: usize,
        key: &(dyn Fn(usize) -> u32 + Sync),
    ) -> Option<&[u64]> {
        let descents = (1..len).step_by(SAMPLE_STRIDE).filter(|&row| key(row) < key(row - 1)).count();
        if descents * SAMPLE_STRIDE * TOLERATED_SHARE <= len {
            return None;
        }
        self.order.resize(len, 0);
        team.for_each_part(chunks(&mut self.order, BLOCK_LEN), |block, words, _| {
            for (row, word) in (block * BLOCK_LEN..).zip(words) {
                *word = u64::from(key(row)) << 32 | row as u64;
            }
        });
        radix_sort_within(team, &mut self.order, !0 << 32, solver.spare(len));
        Some(&self.order)
    }
}

/// The row of the smaller body, or of the only one that is awake.
fn place_of([a, b]: [TableIndex; 2]) -> u32 {
    b.row().or(a.row()).unwrap_or(0)
}

/// Writes only what differs, which keeps shared pages shared.
fn reindex<K>(indices: &mut BySlot<K, TableIndex>, slots: impl Iterator<Item = Slot<K>>) {
    for (place, slot) in (0..).map(TableIndex::awake).zip(slots) {
        if indices[slot] != place {
            indices[slot] = place;
        }
    }
}

/// Cells of a few bodies, numbered along a Morton curve. The numbers wrap, so a stray body does no harm.
struct Grid<D: Space> {
    origin: Position<D>,
    cells_per_length: f32,
}

impl<D: Space> Grid<D> {
    fn over(bodies: &AwakeBodies<D>) -> Self {
        // The mean of the bits is near the geometric mean, which a few huge bodies do not sway.
        let sizes = bodies.dynamics.iter().step_by(SAMPLE_STRIDE);
        let count = sizes.len() as u64;
        let mean =
            sizes.map(|dynamics| u64::from(dynamics.reach.at_least(1e-3).to_bits())).sum::<u64>() / count;
        let cell = 8.0 * f32::from_bits(mean as u32 & f32::INFINITY.to_bits());
        let least = bodies.frames.iter().map(|frame| frame.coarse).reduce(Vector::lower);
        let block = 4.0 * f64::from(cell);
        let snapped =
            |value: f32| ((f64::from(value) / block) as i64 - i64::from(value < 0.0)) as f64 * block;
        let origin = Position::from_axes(|axis| least.map_or(0.0, |least| snapped(least.axis(axis))));
        Self { origin, cells_per_length: 1.0 / cell }
    }

    fn key(&self, point: Position<D>) -> u32 {
        let bits = 30 / D::AXES;
        let (mut key, mut lap) = (0u32, 0u32);
        for axis in 0..D::AXES {
            let cell =
                ((point.axis(axis) - self.origin.axis(axis)) * f64::from(self.cells_per_length)) as i64;
            key = (0..bits).fold(key, |key, bit| key | (cell as u32 >> bit & 1) << (bit * D::AXES + axis));
            lap = (lap ^ (cell / (1 << bits)) as u32).wrapping_mul(0x9E37_79B9);
        }
        // Each lap of the numbers starts elsewhere, or crowds that are far apart could be shuffled together.
        key.wrapping_add(lap)
    }
}
