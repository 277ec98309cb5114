//! Editable grids of cubic cells.

mod cells;
mod faces;
mod solid;
mod stored;
mod support;
mod tree;

use std::array::from_fn;
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, Dim, Error, StateHash, StateHasher, Vec3, Vector};

pub use self::cells::{Block, Cell};
use self::cells::{Brush, FACES, Mask, SIDE, stepped};
pub(super) use self::faces::Slabs;
pub use self::solid::Breakage;
pub(crate) use self::solid::Moments;
pub use self::support::Clump;
use self::tree::{Cube, Node};

/// With more along a side, the rounding of a far corner is no longer small beside a cell.
const MAX_SIDE: u32 = 8192;
/// Counted with each side rounded up to whole chunks.
const MAX_CELLS: u64 = 1 << 30;
const MIN_CELL_SIZE: f32 = 1e-4;

/// A grid of cells that each hold a value, where zero is empty. Clones share the chunks that neither changed.
///
/// Cell `[x, y, z]` reaches from that corner to the next, times the cell size, and is part
/// `x + size_x * (y + size_y * z)`.
#[derive(Clone, PartialEq)]
pub struct Voxels(Arc<Grid>);

#[derive(Clone, PartialEq)]
struct Grid {
    size: Cell,
    cell_size: f32,
    /// The side of the root's cube.
    side: i32,
    root: Node,
    /// Whether cells need a path to the bottom layer.
    is_anchored: bool,
    /// The origins of the chunks where an edit may have left cells with no such path. Any other cell has
    /// a path either to the bottom or to one of these.
    unsettled: BTreeSet<Cell>,
    /// False only if some cell in those chunks is sure to have a path.
    may_all_float: bool,
    breakage: Option<Breakage>,
}

impl Voxels {
    /// An empty grid.
    pub fn new(size: [u32; 3], cell_size: f32) -> Result<Self, Error> {
        if size.contains(&0) {
            return Err(invalid("a voxel grid's size", format_args!("{size:?}"), "at least 1 on each axis"));
        }
        let cells =
            || size.iter().map(|&side| u64::from(side.next_multiple_of(SIDE as u32))).product::<u64>();
        if size.iter().any(|&side| side > MAX_SIDE) || cells() > MAX_CELLS {
            let allowed = format_args!(
                "at most {MAX_SIDE} on each axis, and {MAX_CELLS} cells with each side rounded up to a multiple of {SIDE}"
            );
            return Err(limit("a voxel grid's size", format_args!("{size:?}"), allowed));
        }
        let size = size.map(|side| side as i32);
        check_cell_size(size, cell_size)?;
        Ok(Self(Arc::new(Grid {
            size,
            cell_size,
            side: Cube::around(size).side,
            root: Node::EMPTY,
            is_anchored: true,
            unsettled: BTreeSet::new(),
            may_all_float: false,
            breakage: None,
        })))
    }

    /// Replaces every cell by a function of its place.
    pub fn set_all(&mut self, value_of: &mut dyn FnMut(Cell) -> u16) {
        let grid = Arc::make_mut(&mut self.0);
        grid.root = Node::from_fn(grid.cube(), grid.block(), value_of);
        grid.unsettle(grid.block(), true);
    }

    /// Sets whether cells need a path to the bottom layer.
    pub fn set_anchored(&mut self, is_anchored: bool) {
        if is_anchored != self.0.is_anchored {
            let grid = Arc::make_mut(&mut self.0);
            (grid.is_anchored, grid.may_all_float) = (is_anchored, false);
            grid.unsettled.clear();
            grid.unsettle(grid.block(), true);
        }
    }

    /// Whether cells need a path to the bottom layer.
    pub fn is_anchored(&self) -> bool {
        self.0.is_anchored
    }

    /// The number of cells along each axis.
    pub fn size(&self) -> [u32; 3] {
        self.0.size.map(|side| side as u32)
    }

    /// The length of a cell's edge.
    pub fn cell_size(&self) -> f32 {
        self.0.cell_size
    }

    /// The number of cells that are not empty. It takes a pass over the chunks.
    pub fn solid_cells(&self) -> u64 {
        self.0.root.census(self.0.side).0
    }

    /// The solid cells, as boxes of one value each: a start, an end and the value.
    pub fn runs(&self) -> Vec<([u32; 3], [u32; 3], u16)> {
        let mut runs = Vec::new();
        self.0.root.list_all_runs(self.0.cube(), &mut runs);
        let unsigned = |cell: Cell| cell.map(i32::cast_unsigned);
        runs.into_iter().map(|(block, value)| (unsigned(block.start), unsigned(block.end), value)).collect()
    }

    /// Sets a cell, which must be in the grid, and returns a block as [`Self::set_box`] does.
    pub fn set_cell(&mut self, cell: [u32; 3], value: u16) -> Result<Block, Error> {
        if cell.iter().zip(self.size()).all(|(&place, size)| place < size) {
            return self.set_box(cell, cell.map(|place| place + 1), value);
        }
        Err(invalid("cell", format_args!("{cell:?}"), format_args!("below {:?} on each axis", self.size())))
    }

    /// The value of a cell; zero outside the grid.
    #[inline]
    pub fn value(&self, cell: Cell) -> u16 {
        self.0.node_at(cell).value(cell)
    }

    /// The cell with this part number, if there is one.
    pub fn cell_of_part(&self, part: u32) -> Option<[u32; 3]> {
        let [x, y, z] = self.size();
        (part / x / y < z).then_some([part % x, part / x % y, part / x / y])
    }

    /// The cell of the grid that holds a point, solid or not.
    pub fn cell_at(&self, point: Vec3) -> Option<[u32; 3]> {
        let place: [f32; 3] = from_fn(|axis| point.axis(axis) / self.0.cell_size);
        let cell = place.map(|place| place as i32);
        (place.iter().all(|&place| place >= 0.0) && self.0.block().holds(cell))
            .then_some(cell.map(i32::cast_unsigned))
    }

    /// The part that holds a point, if it is in or on a solid cell.
    pub(in crate::d3) fn part_at(&self, point: Vec3) -> Option<u32> {
        let cell = self.0.cells_at(point).cells().find(|&cell| self.value(cell) != 0)?;
        Some(self.0.part(cell))
    }

    /// Whether a point is in the solid, and not merely on it.
    pub(in crate::d3) fn encloses(&self, point: Vec3) -> bool {
        self.0.cells_at(point).cells().all(|cell| self.value(cell) != 0)
    }

    /// A point of either dimension as one of the grid. A 2D grid is one cell deep.
    pub fn point_of<D: Dim>(&self, point: D::Vector<f32>) -> Vec3 {
        Vec3::from_axes(|axis| if axis < D::AXES { point.axis(axis) } else { 0.5 * self.0.cell_size })
    }

    /// The bounds of some cells.
    pub fn bounds_of<D: Dim>(&self, block: Block) -> Aabb<D> {
        block.bounds(self.0.cell_size)
    }

    /// Sets the cells from `start` up to but not including `end`, as far as they are in the grid. Returns a
    /// block around those that became solid or empty.
    pub fn set_box(&mut self, start: [u32; 3], end: [u32; 3], value: u16) -> Result<Block, Error> {
        if (0..3).any(|axis| end[axis] < start[axis]) {
            return Err(invalid(
                "a box's end",
                format_args!("{end:?}"),
                format_args!("at least its start, {start:?}"),
            ));
        }
        let [start, end] = [start, end].map(|cell| cell.map(|place| place.min(MAX_SIDE) as i32));
        Ok(self.paint(Brush { block: Block { start, end }, ball: None }, value))
    }

    /// Sets the cells whose centres are in a ball, and returns a block as [`Self::set_box`] does.
    pub fn set_ball(&mut self, center: Vec3, radius: f32, value: u16) -> Result<Block, Error> {
        check_range("a ball's radius", radius, 0.0, f32::MAX)?;
        for axis in 0..3 {
            check_range("a ball's center", center.axis(axis), f32::MIN, f32::MAX)?;
        }
        let in_cells = |length: f32| f64::from(length) / f64::from(self.0.cell_size);
        let (center, radius) = (from_fn(|axis| in_cells(center.axis(axis)) - 0.5), in_cells(radius));
        let block = Block {
            start: center.map(|center: f64| (center - radius) as i32),
            end: center.map(|center| (center + radius + 1.0) as i32),
        };
        Ok(self.paint(Brush { block, ball: Some((center, radius * radius)) }, value))
    }

    fn paint(&mut self, brush: Brush, value: u16) -> Block {
        let brush = Brush { block: brush.block.within(self.0.block()), ..brush };
        if brush.block.is_empty() {
            return Block::EMPTY;
        }
        let grid = Arc::make_mut(&mut self.0);
        let is_adrift = value != 0 && grid.is_anchored && !grid.supports(&brush);
        let changed = grid.root.paint(grid.cube(), &brush, None, value);
        if !changed.is_empty() && (value == 0 || is_adrift) {
            grid.unsettle(changed.grown(), is_adrift || changed.start[1] == 0);
        }
        changed
    }

    pub(crate) fn scaled(&self, factor: f32) -> Result<Self, Error> {
        let cell_size = self.0.cell_size * factor;
        check_cell_size(self.0.size, cell_size)?;
        Ok(Self(Arc::new(Grid { cell_size, ..Grid::clone(&self.0) })))
    }

    pub(crate) fn shared_memory(&self) -> (usize, usize) {
        (Arc::as_ptr(&self.0).addr(), size_of::<Grid>() + self.0.root.census(self.0.side).1)
    }
}

fn check_cell_size([x, y, z]: Cell, cell_size: f32) -> Result<(), Error> {
    check_range("cell_size", cell_size, MIN_CELL_SIZE, MAX_EXTENT)?;
    check_range("cell_size times the cells along a side", cell_size * x.max(y).max(z) as f32, 0.0, MAX_EXTENT)
}

impl Grid {
    #[inline]
    fn block(&self) -> Block {
        Block { start: [0; 3], end: self.size }
    }

    #[inline]
    fn cube(&self) -> Cube {
        Cube { origin: [0; 3], side: self.side }
    }

    /// The node of the chunk that holds a cell, which may be outside the grid.
    #[inline]
    fn node_at(&self, cell: Cell) -> &Node {
        if self.block().holds(cell) { self.root.find(self.side, cell) } else { &Node::EMPTY }
    }

    #[inline]
    fn corner(&self, cell: Cell) -> Vec3 {
        Vec3::from_axes(|axis| cell[axis] as f32 * self.cell_size)
    }

    #[inline]
    fn part(&self, [x, y, z]: Cell) -> u32 {
        (x + self.size[0] * (y + self.size[1] * z)) as u32
    }

    /// The cells that a point is in or on, judged by the corners that their faces have.
    fn cells_at(&self, point: Vec3) -> Block {
        let nearest: Cell =
            from_fn(|axis| ((point.axis(axis) / self.cell_size + 0.5) as i32).clamp(0, self.size[axis]));
        let corner = self.corner(nearest);
        Block {
            start: from_fn(|axis| nearest[axis] - i32::from(point.axis(axis) <= corner.axis(axis))),
            end: from_fn(|axis| nearest[axis] + i32::from(point.axis(axis) >= corner.axis(axis))),
        }
    }

    /// Whether a brush reaches the bottom layer, or is in or against a solid cell.
    fn supports(&self, brush: &Brush) -> bool {
        let touches = &mut |origin, node: &Node| {
            let meets = |origin| (brush.mask(origin) & node.solid()).any();
            meets(origin) || FACES.iter().any(|&(axis, step)| meets(stepped(origin, axis, step)))
        };
        brush.meets(Block { start: [0; 3], end: [self.size[0], 1, self.size[2]] })
            || self.root.any_chunk(self.cube(), brush.block.grown(), touches)
    }

    /// Has the cells in and around a block searched for a path to the bottom.
    fn unsettle(&mut self, block: Block, may_all_float: bool) {
        if self.is_anchored {
            self.root.any_chunk(self.cube(), block, &mut |origin, _| {
                self.unsettled.insert(origin);
                false
            });
            self.may_all_float = !self.unsettled.is_empty() && (self.may_all_float || may_all_float);
        }
    }

    /// Empties some cells of the chunk at an origin.
    fn remove(&mut self, origin: Cell, cells: Mask) {
        self.root.paint(self.cube(), &Brush { block: Block::cube(origin, SIDE), ball: None }, Some(cells), 0);
    }
}

impl StateHash for Voxels {
    fn hash_state(&self, hasher: &mut StateHasher) {
        let Grid { size, cell_size, side: _, root, is_anchored, unsettled, may_all_float, breakage } =
            &*self.0;
        hasher.records(size);
        hasher.records(&[cell_size.to_bits(), u32::from(*is_anchored), u32::from(*may_all_float)]);
        if let Some(Breakage { strengths, grain }) = breakage {
            hasher.records(strengths);
            hasher.records(&[*grain]);
        }
        hasher.number(root.hash());
        unsettled.iter().for_each(|origin| hasher.records(origin));
    }
}

impl fmt::Debug for Voxels {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Voxels({:?} cells of {})", self.size(), self.cell_size())
    }
}
