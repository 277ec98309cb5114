//! The particles that may meet in a step, while they take it.
//!
//! They are sorted into *rows* along a curve. Sixteen rows are a *group*, which lies in one zone and is a leaf of the
//! tree. Sixteen groups are a *block*, which one worker takes through a pass.

mod ends;
mod exchange;
mod substeps;

pub use exchange::{Outcome, Source};
use rockslide_core::{Aabb, Dim, MAX_WIDTH, Position, Simd, VectorOf, wide};
use rockslide_jobs::PerWorker;

use crate::bytes_of;
use crate::drops::Drops;
use crate::material::{Coefficients, Material, Mixture};
use crate::mover::Mover;
use crate::neighbours::{Found, Lists};
use crate::pace::Pace;
use crate::sites::Outline;
use crate::stress::Shear;
use crate::tension::Facing;
use crate::tree::Tree;
use crate::walls::{Finder, Obstacle, Walls};
use crate::zones::Zones;

pub(crate) const GROUP_LEN: usize = MAX_WIDTH;
pub(crate) const BLOCK_LEN: usize = 256;
pub(crate) const GROUPS_PER_BLOCK: usize = BLOCK_LEN / GROUP_LEN;

wide! {
    /// A particle, measured from the origin of its zone.
    pub(crate) struct Motion<D: Dim, L> {
        pub position: D::Vector<L>,
        pub velocity: D::Vector<L>,
    }
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Group {
    pub zone: u16,
    /// Its other rows are padding, which has no neighbours and is none.
    pub len: u8,
}

#[derive(Default)]
pub(crate) struct Block<D: Dim> {
    pub lists: Lists,
    pub walls: Walls<D>,
    /// The rows that would change places after this step.
    pub swaps: Vec<[u32; 2]>,
    pub outlines: [Outline<D>; GROUPS_PER_BLOCK],
    agitation: f32,
    mean_pressure: f32,
}

/// What the blocks of a pass all read.
#[derive(Clone, Copy)]
pub(crate) struct Shared<'a, D: Dim> {
    pub motions: &'a [Motion<D>],
    pub mixture: Mixture<'a, D>,
    pub pace: &'a Pace,
    pub max_speed: f32,
}

/// Some fluids during a step. Nothing in it outlasts the step but its memory.
///
/// Set the materials, [`load`](Self::load) the particles, add the obstacles, [`begin`](Self::begin), [`board`](Self::board), take the
/// [`substeps`](Self::substeps), [`finish`](Self::finish), and read each particle's [`outcome`](Self::outcome).
#[derive(Default)]
pub struct Pool<D: Dim> {
    /// One for each fluid.
    pub materials: Vec<Material<D>>,
    /// Whether fluids `a` and `b` meet, at `a * count + b`. Empty if all do.
    pub meetings: Vec<bool>,
    /// What the obstacles are on.
    pub movers: Vec<Mover<D>>,
    /// What the particles may meet. The shapes come first, by ascending mover.
    pub obstacles: Vec<Obstacle<D>>,
    simd: Simd,
    pace: Pace,
    max_speed: f32,
    /// The substeps taken, those before the last search for neighbours and walls, and those before the next.
    done: u32,
    round_start: u32,
    round_end: u32,
    table: Vec<Coefficients<D>>,
    zones: Zones<D>,
    zone_starts: Vec<u32>,
    /// The index of the first particle of each fluid, and the end of the last.
    starts: Vec<u32>,
    /// The row of each index.
    rows: Vec<u32>,
    groups: Vec<Group>,
    blocks: Vec<Block<D>>,
    /// During a search, the lists of the blocks.
    lists: Vec<Lists>,
    tree: Tree,
    /// [`Motion`]s, in words that suit all uses of `next`.
    motions: Vec<u64>,
    /// The motions after the substep. After its first pass it holds the viscous forces, between substeps the sites of a search, and before them the sort keys.
    next: Vec<u64>,
    elastic: Vec<f32>,
    /// With their viscous part, which `elastic` lacks.
    pressures: Vec<f32>,
    leashes: Vec<f32>,
    shears: Vec<Shear<D>>,
    facings: Vec<Facing<D>>,
    tensions: Vec<VectorOf<D>>,
    drops: Drops<D>,
    /// The movers that may have riders in this step.
    vessels: Vec<u32>,
    kinds: Vec<u16>,
    pulls: Vec<VectorOf<D>>,
    workers: PerWorker<(Found, Finder<D>)>,
}

impl<D: Dim> Pool<D> {
    /// The number of blocks, each of which has a list of obstacles.
    pub fn block_count(&self) -> usize {
        self.groups.len().div_ceil(GROUPS_PER_BLOCK)
    }

    /// Visits some bounds, from their origins, that together hold the particles of a block as they were loaded.
    pub fn visit_bounds(&self, block: usize, visit: &mut dyn FnMut(Position<D>, Aabb<D>)) {
        let own = &self.blocks[block];
        let groups =
            &self.groups[block * GROUPS_PER_BLOCK..self.groups.len().min((block + 1) * GROUPS_PER_BLOCK)];
        let mut bounds = own.outlines.iter().map(|own| own.bounds);
        for run in groups.chunk_by(|a, b| a.zone == b.zone) {
            let all = bounds.by_ref().take(run.len()).fold(Aabb::empty(), Aabb::union);
            visit(self.zones.origins[usize::from(run[0].zone)], all);
        }
    }

    /// Lets a block meet an obstacle. Add them in an order that follows from the state.
    pub fn bring_near(&mut self, block: usize, obstacle: u32) {
        self.blocks[block].walls.near.push(obstacle);
    }

    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        let blocks: usize = self
            .blocks
            .iter()
            .map(|block| block.lists.bytes() + block.walls.bytes() + bytes_of(&block.swaps))
            .sum();
        let lists = [
            bytes_of(&self.movers),
            bytes_of(&self.obstacles),
            bytes_of(&self.rows),
            bytes_of(&self.groups),
            bytes_of(&self.blocks),
            bytes_of(&self.lists),
            bytes_of(&self.motions),
            bytes_of(&self.next),
            bytes_of(&self.pressures),
            bytes_of(&self.leashes),
            bytes_of(&self.elastic),
            bytes_of(&self.shears),
            bytes_of(&self.facings),
            bytes_of(&self.tensions),
            self.drops.bytes(),
            bytes_of(&self.vessels),
            bytes_of(&self.kinds),
            bytes_of(&self.pulls),
        ];
        blocks + self.zones.bytes() + self.tree.bytes() + lists.iter().sum::<usize>()
    }
}
