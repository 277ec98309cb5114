//! Keeping the rows of the dense tables in the order of space.
//!
//! Neighbours then share cache lines, and a worker's share of any table is the same part of the world. The
//! order of rows is state, so only state decides when and how it changes.

use bytemuck::Pod;
use rockslide_broadphase::radix_sort_within;
use rockslide_core::{Lanes, Paged, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::Solver;

use crate::Space;
use crate::body::AwakeBodies;
use crate::pair::ROOM;
use crate::state::{Home, State};

/// Fewer bodies fit in cache in any order.
const FEWEST_BODIES: usize = 1024;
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

crate::memory::heap!(Tidying { order });

/// A new order for the rows of a table.
pub(crate) struct Reordering<'a, D: Space> {
    team: &'a Team,
    order: &'a [u64],
    solver: &'a mut Solver<D>,
}

impl<D: Space> Reordering<'_, D> {
    /// Reorders a column, which may have several records for each row.
    pub fn apply<T: Pod + Send + Sync>(&mut self, column: &mut [T]) {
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
    /// Sorts the tables that have fallen out of order. Homes must be fresh, and are left so.
    pub fn run<D: Space>(&mut self, state: &mut State<D>, team: &Team, solver: &mut Solver<D>) {
        // The first look is in the first step, before a new level has contacts to move.
        if state.bodies.awake.len() < FEWEST_BODIES || state.steps.get() % PERIOD != 1 {
            return;
        }
        let (grid, bodies) = (Grid::over(&state.bodies.awake), &mut state.bodies);
        let frames = &bodies.awake.frames;
        if let Some(order) = self.sorted(team, solver, frames.len(), &|row| grid.key(frames[row].coarse)) {
            bodies.awake.reorder(&mut Reordering { team, order, solver });
            rehouse(&mut bodies.homes, bodies.awake.labels.iter().map(|label| label.handle.slot));
            state.rows_changed();
            state.refresh_homes(team);
        }

        let shapes = &mut state.shapes;
        if let Some(order) = self.sorted(team, solver, shapes.awake.len(), &|row| shapes.awake.body_rows[row])
        {
            shapes.awake.reorder(&mut Reordering { team, order, solver });
            rehouse(&mut shapes.homes, shapes.awake.owners.iter().map(|owner| owner.shape));
            state.homes_are_stale = true;
        }

        let joints = &mut state.joints;
        if let Some(order) =
            self.sorted(team, solver, joints.awake.len(), &|row| place_of(joints.body_homes[row]))
        {
            joints.awake.reorder(&mut Reordering { team, order, solver });
            rehouse(&mut joints.homes, joints.awake.joints.iter().map(|joint| joint.slot));
            state.rows_changed();
        }

        for (table, room) in ROOM.into_iter().enumerate() {
            let pairs = state.pairs.table_mut(table);
            if let Some(order) =
                self.sorted(team, solver, pairs.len(), &|row| place_of(pairs.body_homes[row]))
            {
                pairs.reorder(&mut Reordering { team, order, solver });
                state.plan_is_stale |= room > 0;
            }
        }
        state.refresh_homes(team);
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
fn place_of([a, b]: [Home; 2]) -> u32 {
    b.row().or(a.row()).unwrap_or(0)
}

/// Writes only what differs, which keeps shared pages shared.
fn rehouse(homes: &mut Paged<Home>, slots: impl Iterator<Item = u32>) {
    for (home, slot) in (0..).map(Home::awake).zip(slots) {
        if homes[slot] != home {
            homes[slot] = home;
        }
    }
}

/// Cells of a few bodies, numbered along a Morton curve. The numbers wrap, so a stray body does no harm.
struct Grid<D: Space> {
    origin: D::Vector<f32>,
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
        let snapped =
            |value: f32| ((value / (4.0 * cell)) as i64 - i64::from(value < 0.0)) as f32 * 4.0 * cell;
        let origin = Vector::from_axes(|axis| least.map_or(0.0, |least| snapped(least.axis(axis))));
        Self { origin, cells_per_length: 1.0 / cell }
    }

    fn key(&self, point: D::Vector<f32>) -> u32 {
        let cells = (point - self.origin) * self.cells_per_length;
        (0..D::AXES).fold(0, |key, axis| {
            let cell = cells.axis(axis) as i64 as u32;
            (0..30 / D::AXES).fold(key, |key, bit| key | (cell >> bit & 1) << (bit * D::AXES + axis))
        })
    }
}
