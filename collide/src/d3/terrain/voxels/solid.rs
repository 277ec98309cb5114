//! A grid as a solid: the blocks that tile it, sums over those, and what breaks off it.

use std::array::from_fn;
use std::sync::Arc;

use rockslide_core::Error;
use rockslide_core::error::check_range;

use super::cells::{Block, Brush, Cell, Mask, SIDE};
use super::tree::Node;
use super::{Clump, Grid, Voxels};

/// How a grid breaks under load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Breakage {
    /// The stresses at which it does, in tension, compression and shear.
    pub strengths: [f32; 3],
    /// The most cells along a side of a piece.
    pub grain: u32,
}

rockslide_core::stored!([] struct Breakage { strengths, grain });

/// Exact sums over the blocks that tile each chunk, so an edit can replace its own terms. Each block is weighted by its cells.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub blocks: i64,
    pub cells: i64,
    /// Of twice the centre.
    pub first: [i64; 3],
    /// Of the products of its coordinates.
    pub second: [[i64; 3]; 3],
    /// Of the squares of the sides.
    pub sides: [i64; 3],
    /// Of the least side.
    pub thickness: i64,
}

impl Moments {
    fn add(&mut self, block: Block, axes: usize, sign: i64) {
        let center: [i64; 3] = from_fn(|axis| (block.start[axis] + block.end[axis]).into());
        let sides: [i64; 3] = from_fn(|axis| (block.end[axis] - block.start[axis]).into());
        let cells = sign * sides.iter().product::<i64>();
        self.blocks += sign;
        self.cells += cells;
        self.thickness += cells * sides[..axes].iter().min().unwrap_or(&0);
        for axis in 0..3 {
            self.first[axis] += cells * center[axis];
            self.sides[axis] += cells * sides[axis] * sides[axis];
            (0..3).for_each(|other| self.second[axis][other] += cells * center[axis] * center[other]);
        }
    }
}

impl Grid {
    /// Visits the blocks that tile each chunk that meets a region, until the visitor returns true.
    fn visit_blocks(&self, region: Block, visit: &mut dyn FnMut(Block) -> bool) {
        let grain = self.breakage.map_or(SIDE, |breakage| breakage.grain as i32);
        let cubes = Block::cube([0; 3], SIDE).in_cubes_of(grain).cells();
        let cubes: Vec<_> =
            cubes.map(|place| Mask::of(Block::cube(place.map(|own| own * grain), grain))).collect();
        self.root.any_chunk(self.cube(), region, &mut |origin, node: &Node| {
            cubes
                .iter()
                .flat_map(|&cube| (node.solid() & cube).blocks(None))
                .any(|block| visit(block.moved(origin)))
        });
    }
}

impl Voxels {
    /// How it breaks, if it does.
    pub fn breakage(&self) -> Option<Breakage> {
        self.0.breakage
    }

    /// Sets that.
    pub fn set_breakage(&mut self, breakage: Option<Breakage>) -> Result<(), Error> {
        if let Some(Breakage { strengths, grain }) = breakage {
            let mut named = ["tension", "compression", "shear"].into_iter().zip(strengths);
            named.try_for_each(|(name, stress)| check_range(name, stress, 1e-9, 1e18))?;
            check_range("grain", grain, 1, SIDE as u32)?;
        }
        Arc::make_mut(&mut self.0).breakage = breakage;
        Ok(())
    }

    /// All of its cells.
    pub fn block(&self) -> Block {
        self.0.block()
    }

    /// The part number of a cell.
    pub fn part_of_cell(&self, cell: Cell) -> u32 {
        self.0.part(cell)
    }

    /// Adds the chunks that meet a region to some sums, or with a sign of -1 takes them out. It gives up beyond `most` blocks.
    pub(crate) fn tally(&self, region: Block, (axes, sign): (usize, i64), most: i64, moments: &mut Moments) {
        self.0.visit_blocks(region, &mut |block| {
            moments.add(block, axes, sign);
            moments.blocks > most
        });
    }

    /// Blocks that tile it, by the part numbers of their starts. Those of a grid that breaks are its pieces.
    pub(crate) fn blocks(&self) -> Vec<Block> {
        let mut clump = Clump::default();
        self.0.visit_blocks(self.block(), &mut |block| {
            clump.blocks.push(block);
            false
        });
        if self.0.breakage.is_none() {
            clump.join_blocks();
        }
        clump.blocks.sort_unstable_by_key(|block| self.0.part(block.start));
        clump.blocks
    }

    /// Takes out some of those pieces.
    pub fn take(&mut self, pieces: impl Iterator<Item = Block>) -> Clump {
        let (grid, mut clump) = (Arc::make_mut(&mut self.0), Clump::default());
        for piece in pieces {
            let origin = piece.start.map(|start| start / SIDE * SIDE);
            let cells = Mask::of(piece.moved(origin.map(|origin| -origin)));
            clump.add(origin, grid.node_at(origin), cells);
            grid.remove(origin, cells);
        }
        clump
    }

    /// A grid of just the cells of a clump, which starts where their bounds do.
    pub fn of_clump(clump: &Clump, cell_size: f32, breakage: Option<Breakage>) -> Result<Self, Error> {
        let Block { start, end } = clump.bounds();
        let mut voxels =
            Self::new(from_fn(|axis| end[axis].saturating_sub(start[axis]).max(0) as u32), cell_size)?;
        voxels.set_breakage(breakage)?;
        let grid = Arc::make_mut(&mut voxels.0);
        for &(block, value) in &clump.runs {
            let brush = Brush { block: block.moved(start.map(|start| -start)), ball: None };
            grid.root.paint(grid.cube(), &brush, None, value);
        }
        Ok(voxels)
    }

    /// Has the next [`Self::settle`] look at some cells that were set, even if they lie in the bottom layer.
    pub(crate) fn doubt(&mut self, changed: Block) {
        if changed.start[1] == 0 {
            Arc::make_mut(&mut self.0).unsettle(changed, true);
        }
    }
}
