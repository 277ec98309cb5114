//! Sets of cells: a box, a ball, and the bits of one chunk.

use std::array::from_fn;
use std::ops::{BitAnd, BitOr, Not};

use rockslide_core::{Aabb, Columns, Dim, Error, Stored, Vector};

/// The place of a cell in a grid.
pub type Cell = [i32; 3];

/// The cells along each side of a chunk.
pub(super) const SIDE: i32 = 8;
pub(super) const CHUNK_LEN: usize = 512;

/// Each face of a cell, as an axis and a step along it.
pub(super) const FACES: [(usize, i32); 6] = [(0, -1), (0, 1), (1, -1), (1, 1), (2, -1), (2, 1)];

#[inline]
pub(super) fn stepped(mut cell: Cell, axis: usize, by: i32) -> Cell {
    cell[axis] += by;
    cell
}

/// The cells from `start` up to but not including `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// The least cell.
    pub start: Cell,
    /// One past the greatest on each axis.
    pub end: Cell,
}

impl Stored for Block {
    fn store(&self, out: &mut Columns) {
        out.put("start", &self.start.map(i32::cast_unsigned));
        out.put("end", &self.end.map(i32::cast_unsigned));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (start, end): ([u32; 3], [u32; 3]) = (input.take("start")?, input.take("end")?);
        let block = Self { start: start.map(u32::cast_signed), end: end.map(u32::cast_signed) };
        if block.is_empty() || block.within(Self::cube([0; 3], super::MAX_SIDE as i32)) != block {
            return Err(input.fault("must hold some cells of a grid"));
        }
        Ok(block)
    }
}

impl Block {
    /// Holds nothing, and adds nothing to a union.
    pub const EMPTY: Self = Self { start: [i32::MAX; 3], end: [i32::MIN; 3] };

    #[inline]
    pub(super) fn cube(start: Cell, side: i32) -> Self {
        Self { start, end: start.map(|start| start + side) }
    }

    /// Whether it holds no cell.
    #[inline]
    pub fn is_empty(self) -> bool {
        (0..3).any(|axis| self.end[axis] <= self.start[axis])
    }

    /// The number of its cells.
    pub fn len(self) -> u64 {
        (0..3).map(|axis| (i64::from(self.end[axis]) - i64::from(self.start[axis])).max(0) as u64).product()
    }

    /// The space that it fills.
    #[inline]
    pub fn bounds<D: Dim>(self, cell_size: f32) -> Aabb<D> {
        let corner = |cell: Cell| Vector::from_axes(|axis| cell[axis] as f32 * cell_size);
        Aabb { min: corner(self.start), max: corner(self.end) }
    }

    /// The least block that holds both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self {
            start: from_fn(|axis| self.start[axis].min(other.start[axis])),
            end: from_fn(|axis| self.end[axis].max(other.end[axis])),
        }
    }

    /// The cells that both hold.
    #[inline]
    #[must_use]
    pub fn within(self, other: Self) -> Self {
        Self {
            start: from_fn(|axis| self.start[axis].max(other.start[axis])),
            end: from_fn(|axis| self.end[axis].min(other.end[axis])),
        }
    }

    #[inline]
    pub(super) fn holds(self, cell: Cell) -> bool {
        (0..3).all(|axis| (self.start[axis]..self.end[axis]).contains(&cell[axis]))
    }

    pub(super) fn grown(self) -> Self {
        Self { start: self.start.map(|start| start - 1), end: self.end.map(|end| end + 1) }
    }

    #[inline]
    pub(super) fn moved(self, by: Cell) -> Self {
        Self {
            start: from_fn(|axis| self.start[axis] + by[axis]),
            end: from_fn(|axis| self.end[axis] + by[axis]),
        }
    }

    /// The cubes of this side that a block of cells meets, counted from the origin.
    #[inline]
    pub(super) fn in_cubes_of(self, side: i32) -> Self {
        Self { start: self.start.map(|start| start / side), end: self.end.map(|end| (end + side - 1) / side) }
    }

    /// Its cells, with x changing fastest and z slowest.
    pub fn cells(self) -> impl Iterator<Item = Cell> {
        let along = move |axis: usize| self.start[axis]..self.end[axis];
        along(2).flat_map(move |z| along(1).flat_map(move |y| along(0).map(move |x| [x, y, z])))
    }
}

/// The cells that an edit sets: a block, or those of a block whose centres are in a ball. Either way they
/// are joined face to face.
#[derive(Clone, Copy, Debug)]
pub(super) struct Brush {
    pub block: Block,
    /// A centre, in a frame where the centres of cells are whole numbers, and a squared radius.
    pub ball: Option<([f64; 3], f64)>,
}

impl Brush {
    /// Whether it holds some cell of a block.
    pub fn meets(&self, block: Block) -> bool {
        let Block { start, end } = block.within(self.block);
        let nearest = |center: [f64; 3]| {
            from_fn(|axis| ((center[axis] + 0.5) as i32).clamp(start[axis], end[axis] - 1))
        };
        !Block { start, end }.is_empty()
            && self.ball.is_none_or(|(center, _)| self.ball_holds(nearest(center)))
    }

    /// Whether it holds every cell of a block.
    pub fn covers(&self, block: Block) -> bool {
        let Block { start, end } = block;
        let farthest = |center: [f64; 3]| {
            from_fn(|axis| {
                if 2.0 * center[axis] > f64::from(start[axis] + end[axis] - 1) {
                    start[axis]
                } else {
                    end[axis] - 1
                }
            })
        };
        block.within(self.block) == block
            && self.ball.is_none_or(|(center, _)| self.ball_holds(farthest(center)))
    }

    #[inline]
    fn ball_holds(&self, cell: Cell) -> bool {
        self.ball.is_none_or(|(center, radius_squared)| {
            let [x, y, z] = from_fn(|axis| f64::from(cell[axis]) - center[axis]);
            x * x + y * y + z * z <= radius_squared
        })
    }

    /// Its cells in the chunk-sized cube that starts here.
    pub fn mask(&self, origin: Cell) -> Mask {
        let mut mask = Mask::of(self.block.moved(origin.map(|origin| -origin)));
        if self.ball.is_some() {
            for (index, cell) in mask.cells() {
                if !self.ball_holds(from_fn(|axis| origin[axis] + cell[axis])) {
                    mask.set(index, false);
                }
            }
        }
        mask
    }
}

/// A bit for each cell of a chunk: a word for each y, a byte for each z, and a bit for each x.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Mask([u64; 8]);

/// The bits of a word where x is 0.
const FIRST_COLUMN: u64 = 0x0101_0101_0101_0101;

impl Mask {
    pub const NONE: Self = Self([0; 8]);
    pub const ALL: Self = Self([u64::MAX; 8]);

    /// The place, among its chunk's bits or values, of any cell of a grid.
    #[inline]
    pub fn index([x, y, z]: Cell) -> usize {
        ((y & 7) << 6 | (z & 7) << 3 | x & 7) as usize
    }

    #[inline]
    fn cell(index: usize) -> Cell {
        [index & 7, index >> 6, index >> 3 & 7].map(|coordinate| coordinate as i32)
    }

    /// The part of a block that lies in a chunk at the origin.
    #[inline]
    pub fn of(block: Block) -> Self {
        let block @ Block { start, end } = block.within(Block::cube([0; 3], SIDE));
        if block.is_empty() {
            return Self::NONE;
        }
        let bits = |start: i32, end: i32| u64::MAX >> (64 - (end - start)) << start;
        let layer = (bits(start[0], end[0]) * FIRST_COLUMN) & bits(8 * start[2], 8 * end[2]);
        Self(from_fn(|y| if (start[1]..end[1]).contains(&(y as i32)) { layer } else { 0 }))
    }

    pub fn where_values(values: &[u16; CHUNK_LEN], test: impl Fn(u16) -> bool) -> Self {
        let layers = values.as_chunks::<64>().0;
        Self(from_fn(|y| layers[y].iter().rev().fold(0, |word, &value| word << 1 | u64::from(test(value)))))
    }

    #[inline]
    pub fn set(&mut self, index: usize, is_set: bool) {
        let word = &mut self.0[index >> 6];
        *word = *word & !(1 << (index & 63)) | u64::from(is_set) << (index & 63);
    }

    #[inline]
    pub fn any(self) -> bool {
        self.0.iter().fold(0, |all, word| all | word) != 0
    }

    pub fn len(self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    pub fn has_bottom(self) -> bool {
        self.0[0] != 0
    }

    #[inline]
    pub fn first(self) -> Option<Cell> {
        self.cells().next().map(|(_, cell)| cell)
    }

    /// The index and place of each cell.
    #[inline]
    pub fn cells(mut self) -> impl Iterator<Item = (usize, Cell)> {
        let mut y = 0;
        std::iter::from_fn(move || {
            while *self.0.get(y)? == 0 {
                y += 1;
            }
            let index = 64 * y + self.0[y].trailing_zeros() as usize;
            self.0[y] &= self.0[y] - 1;
            Some((index, Self::cell(index)))
        })
    }

    /// Every cell moved one step. Those that leave the chunk are lost.
    #[inline]
    pub fn shifted(self, axis: usize, step: i32) -> Self {
        Self(match (axis, step > 0) {
            (0, true) => self.0.map(|word| word << 1 & !FIRST_COLUMN),
            (0, false) => self.0.map(|word| (word & !FIRST_COLUMN) >> 1),
            (1, true) => from_fn(|y| if y == 0 { 0 } else { self.0[y - 1] }),
            (1, false) => from_fn(|y| if y == 7 { 0 } else { self.0[y + 1] }),
            (_, true) => self.0.map(|word| word << 8),
            (_, false) => self.0.map(|word| word >> 8),
        })
    }

    /// The cells that [`Self::shifted`] loses, as they lie in the next chunk.
    #[inline]
    pub fn spilled(self, axis: usize, step: i32) -> Self {
        Self(match (axis, step > 0) {
            (0, true) => self.0.map(|word| word >> 7 & FIRST_COLUMN),
            (0, false) => self.0.map(|word| (word & FIRST_COLUMN) << 7),
            (1, true) => from_fn(|y| if y == 0 { self.0[7] } else { 0 }),
            (1, false) => from_fn(|y| if y == 7 { self.0[0] } else { 0 }),
            (_, true) => self.0.map(|word| word >> 56),
            (_, false) => self.0.map(|word| word << 56),
        })
    }

    /// Splits it into the pieces whose cells are joined face to face.
    pub fn pieces(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let mut piece = if self == Self::ALL { self } else { Self::of(Block::cube(self.first()?, 1)) };
            loop {
                let wider =
                    FACES.iter().fold(piece, |wider, &(axis, step)| wider | wider.shifted(axis, step) & self);
                if std::mem::replace(&mut piece, wider) == wider {
                    self = self & !piece;
                    return Some(piece);
                }
            }
        })
    }

    /// Tiles it greedily with blocks, which are one cell thick along `thin` if that is given.
    pub fn blocks(mut self, thin: Option<usize>) -> impl Iterator<Item = Block> {
        std::iter::from_fn(move || {
            let mut block = Block::cube(self.first()?, 1);
            let mut taken = Self::of(block);
            for axis in [0, 2, 1].into_iter().filter(|&axis| Some(axis) != thin) {
                while block.end[axis] < SIDE && !(taken.shifted(axis, 1) & !self).any() {
                    taken = taken | taken.shifted(axis, 1);
                    block.end[axis] += 1;
                }
            }
            self = self & !taken;
            Some(block)
        })
    }

    /// The least block that holds it.
    pub fn bounds(self) -> Block {
        let layers = self.0.iter().fold(0, |all, word| all | word).to_le_bytes();
        let used = [
            layers.iter().fold(0, |all, row| all | row),
            self.0.iter().rev().fold(0, |used, &word| used << 1 | u8::from(word != 0)),
            layers.iter().rev().fold(0, |used, &row| used << 1 | u8::from(row != 0)),
        ];
        Block {
            start: used.map(|used| used.trailing_zeros() as i32),
            end: used.map(|used| SIDE - used.leading_zeros() as i32),
        }
    }
}

impl BitAnd for Mask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(from_fn(|y| self.0[y] & other.0[y]))
    }
}

impl BitOr for Mask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(from_fn(|y| self.0[y] | other.0[y]))
    }
}

impl Not for Mask {
    type Output = Self;
    #[inline]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}
