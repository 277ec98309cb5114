//! The values of a grid, in a tree whose nodes clones share until one of them writes.
//!
//! A cube of one value is always a single node, so equal grids have equal trees and hashes.

use std::array::from_fn;
use std::sync::Arc;

use rockslide_core::StateHasher;

use super::cells::{Block, Brush, CHUNK_LEN, Cell, Mask, SIDE};

/// The children along each side of a branch.
pub(super) const FAN: i32 = 4;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Node {
    Uniform(u16),
    Chunk(Arc<Chunk>),
    Branch(Arc<Branch>),
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Chunk {
    hash: u64,
    solid: Mask,
    pub values: [u16; CHUNK_LEN],
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Branch {
    hash: u64,
    pub children: [Node; 64],
}

/// The cube of cells that a node stands for.
#[derive(Clone, Copy)]
pub(super) struct Cube {
    pub origin: Cell,
    pub side: i32,
}

impl Cube {
    /// The cube of the root of a grid.
    pub fn around(size: Cell) -> Self {
        let mut side = SIDE;
        while size.iter().any(|&size| size > side) {
            side *= FAN;
        }
        Self { origin: [0; 3], side }
    }

    #[inline]
    pub fn block(self) -> Block {
        Block::cube(self.origin, self.side)
    }

    /// The index and cube of the child at a place from 0 to 3 on each axis.
    #[inline]
    pub fn child(self, place: Cell) -> (usize, Self) {
        let side = self.side / FAN;
        let origin = from_fn(|axis| self.origin[axis] + place[axis] * side);
        ((place[0] + FAN * (place[1] + FAN * place[2])) as usize, Self { origin, side })
    }

    /// The places of the children that a block meets.
    #[inline]
    pub fn places_in(self, block: Block) -> Block {
        let inside = block.within(self.block());
        if inside.is_empty() {
            return Block::cube([0; 3], 0);
        }
        inside.moved(self.origin.map(|origin| -origin)).in_cubes_of(self.side / FAN)
    }

    /// The children that a block meets, by ascending index.
    pub fn children_in(self, block: Block) -> impl Iterator<Item = (usize, Self)> {
        self.places_in(block).cells().map(move |place| self.child(place))
    }
}

impl Node {
    pub const EMPTY: Self = Self::Uniform(0);

    pub fn chunk(values: [u16; CHUNK_LEN]) -> Self {
        let mut node = Self::Chunk(Arc::new(Chunk { hash: 0, solid: Mask::NONE, values }));
        node.seal();
        node
    }

    pub fn branch(children: [Self; 64]) -> Self {
        let mut node = Self::Branch(Arc::new(Branch { hash: 0, children }));
        node.seal();
        node
    }

    /// The node of a cube, from the value of each cell of a grid.
    pub fn from_fn(cube: Cube, grid: Block, value_of: &mut dyn FnMut(Cell) -> u16) -> Self {
        if cube.side == SIDE {
            let mut values = [0; CHUNK_LEN];
            grid.within(cube.block()).cells().for_each(|cell| values[Mask::index(cell)] = value_of(cell));
            return Self::chunk(values);
        }
        let mut children = from_fn(|_| Self::EMPTY);
        cube.children_in(grid)
            .for_each(|(index, cube)| children[index] = Self::from_fn(cube, grid, value_of));
        Self::branch(children)
    }

    pub fn hash(&self) -> u64 {
        match self {
            Self::Uniform(value) => u64::from(*value),
            Self::Chunk(chunk) => chunk.hash,
            Self::Branch(branch) => branch.hash,
        }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        matches!(self, Self::Uniform(0))
    }

    /// A child of a node that is larger than a chunk.
    #[inline]
    pub fn child(&self, index: usize) -> &Self {
        if let Self::Branch(branch) = self { &branch.children[index] } else { self }
    }

    /// The chunk or uniform cube that holds a cell of a root of this side.
    #[inline]
    pub fn find(&self, mut side: i32, cell: Cell) -> &Self {
        let mut node = self;
        while let Self::Branch(branch) = node {
            side /= FAN;
            let [x, y, z] = cell.map(|coordinate| coordinate >> side.trailing_zeros() & (FAN - 1));
            node = &branch.children[(x + FAN * (y + FAN * z)) as usize];
        }
        node
    }

    /// The solid cells of a chunk's node.
    #[inline]
    pub fn solid(&self) -> Mask {
        match self {
            Self::Chunk(chunk) => chunk.solid,
            Self::Uniform(1..) => Mask::ALL,
            _ => Mask::NONE,
        }
    }

    /// The value of a cell of a chunk's node.
    #[inline]
    pub fn value(&self, cell: Cell) -> u16 {
        match self {
            Self::Chunk(chunk) => chunk.values[Mask::index(cell)],
            Self::Uniform(value) => *value,
            Self::Branch(_) => 0,
        }
    }

    /// Whether a test passes for the origin and node of any chunk that meets a block and is not empty.
    pub fn any_chunk(&self, cube: Cube, block: Block, test: &mut dyn FnMut(Cell, &Self) -> bool) -> bool {
        if self.is_empty() || block.within(cube.block()).is_empty() {
            return false;
        }
        if cube.side == SIDE {
            return test(cube.origin, self);
        }
        cube.children_in(block).any(|(index, cube)| self.child(index).any_chunk(cube, block, test))
    }

    /// Lists some cells of a chunk's node as blocks of one value each.
    pub fn list_runs(&self, origin: Cell, mut cells: Mask, runs: &mut Vec<(Block, u16)>) {
        while let Some(first) = cells.first() {
            let value = self.value(first);
            let alike = match self {
                Self::Chunk(chunk) => cells & Mask::where_values(&chunk.values, |other| other == value),
                _ => cells,
            };
            runs.extend(alike.blocks(None).map(|block| (block.moved(origin), value)));
            cells = cells & !alike;
        }
    }

    /// Lists all of its solid cells as blocks of one value each.
    pub fn list_all_runs(&self, cube: Cube, runs: &mut Vec<(Block, u16)>) {
        match self {
            Self::Uniform(0) => {}
            Self::Uniform(value) => runs.push((cube.block(), *value)),
            Self::Chunk(chunk) => self.list_runs(cube.origin, chunk.solid, runs),
            Self::Branch(branch) => {
                cube.children_in(cube.block())
                    .for_each(|(index, cube)| branch.children[index].list_all_runs(cube, runs));
            }
        }
    }

    /// The number of its solid cells, and the bytes that it holds.
    pub fn census(&self, side: i32) -> (u64, usize) {
        match self {
            Self::Uniform(value) => (u64::from(*value != 0) * (side as u64).pow(3), 0),
            Self::Chunk(chunk) => (chunk.solid.len().into(), size_of::<Chunk>()),
            Self::Branch(branch) => {
                branch.children.iter().fold((0, size_of::<Branch>()), |(cells, bytes), child| {
                    let own = child.census(side / FAN);
                    (cells + own.0, bytes + own.1)
                })
            }
        }
    }

    /// Sets the cells of a brush, or only those of a mask in each of its chunks. Returns a block around the
    /// cells that became solid or empty.
    pub fn paint(&mut self, cube: Cube, brush: &Brush, only: Option<Mask>, value: u16) -> Block {
        if matches!(self, Self::Uniform(old) if *old == value) || !brush.meets(cube.block()) {
            return Block::EMPTY;
        }
        if only.is_none() && brush.covers(cube.block()) {
            let was_solid = matches!(std::mem::replace(self, Self::Uniform(value)), Self::Uniform(1..));
            return if was_solid && value != 0 { Block::EMPTY } else { cube.block() };
        }
        let mut changed = Block::EMPTY;
        match self {
            &mut Self::Uniform(old) => {
                *self = if cube.side == SIDE {
                    Self::Chunk(Arc::new(Chunk { hash: 0, solid: self.solid(), values: [old; CHUNK_LEN] }))
                } else {
                    Self::Branch(Arc::new(Branch { hash: 0, children: from_fn(|_| Self::Uniform(old)) }))
                };
                return self.paint(cube, brush, only, value);
            }
            Self::Chunk(chunk) => {
                let (chunk, cells) = (Arc::make_mut(chunk), only.unwrap_or_else(|| brush.mask(cube.origin)));
                cells.cells().for_each(|(index, _)| chunk.values[index] = value);
                let flipped = cells & if value == 0 { chunk.solid } else { !chunk.solid };
                if flipped.any() {
                    changed = flipped.bounds().moved(cube.origin);
                }
            }
            Self::Branch(branch) => {
                let branch = Arc::make_mut(branch);
                for (index, cube) in cube.children_in(brush.block) {
                    changed = changed.union(branch.children[index].paint(cube, brush, only, value));
                }
            }
        }
        self.seal();
        changed
    }

    /// Brings what follows from the values up to date, and collapses a cube of one value.
    fn seal(&mut self) {
        let mut hasher = StateHasher::default();
        match self {
            Self::Uniform(_) => {}
            Self::Chunk(chunk) if chunk.values.iter().all(|&value| value == chunk.values[0]) => {
                *self = Self::Uniform(chunk.values[0]);
            }
            Self::Chunk(chunk) => {
                let Chunk { hash, solid, values } = Arc::make_mut(chunk);
                hasher.records(&from_fn::<u32, 256, _>(|pair| {
                    u32::from(values[2 * pair]) | u32::from(values[2 * pair + 1]) << 16
                }));
                (*hash, *solid) = (hasher.finish(), Mask::where_values(values, |value| value != 0));
            }
            Self::Branch(branch) => match branch.children[0] {
                Self::Uniform(value)
                    if branch.children.iter().all(|child| *child == Self::Uniform(value)) =>
                {
                    *self = Self::Uniform(value);
                }
                _ => {
                    branch.children.iter().for_each(|child| hasher.number(child.hash()));
                    Arc::make_mut(branch).hash = hasher.finish();
                }
            },
        }
    }
}
