//! Finding the cells that have no face-to-face path to the bottom layer.
//!
//! The search walks over pieces: the joined cells of one chunk, found with a few word operations. It starts
//! a group at each piece near an edit, and the groups take turns to grow, downward first. Groups merge when
//! they meet, stop when they reach the bottom, and are loose when they run out of pieces. If one group is
//! left and something is known to stand, it is that one. So cost follows the edit and what it frees, unless
//! the edit parts two things that both stand.
//!
//! On a dynamic body nothing stands. All groups are found, and the largest stays.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};
use std::ops::Range;
use std::sync::Arc;

use super::cells::{Block, Cell, FACES, Mask, SIDE, stepped};
use super::tree::Node;
use super::{Grid, Voxels};

/// Cells that are joined face to face, and were taken out of a grid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Clump {
    /// Its cells, as blocks of one value each.
    pub runs: Vec<(Block, u16)>,
    /// The same cells in as few blocks as a greedy search finds, whatever their values.
    pub blocks: Vec<Block>,
}

impl Clump {
    /// The least block that holds it.
    pub fn bounds(&self) -> Block {
        self.blocks.iter().copied().fold(Block::EMPTY, Block::union)
    }

    pub(super) fn add(&mut self, origin: Cell, node: &Node, cells: Mask) {
        self.blocks.extend(cells.blocks(None).map(|block| block.moved(origin)));
        node.list_runs(origin, cells, &mut self.runs);
    }

    /// Joins the blocks that continue each other across the borders of chunks.
    pub(super) fn join_blocks(&mut self) {
        for axis in [0, 2, 1] {
            let section = |block: &Block| {
                [1, 2].map(|turn| (axis + turn) % 3).map(|other| (block.start[other], block.end[other]))
            };
            self.blocks.sort_unstable_by_key(|block| (section(block), block.start[axis]));
            self.blocks.dedup_by(|next, kept| {
                let continues = section(next) == section(kept) && next.start[axis] == kept.end[axis];
                if continues {
                    kept.end[axis] = next.end[axis];
                }
                continues
            });
        }
    }
}

impl Voxels {
    /// Whether an edit since the last [`Self::settle`] may have left cells loose.
    #[inline]
    pub fn is_unsettled(&self) -> bool {
        !self.0.unsettled.is_empty()
    }

    /// Takes out the cells that have no path to the bottom layer or, if the grid is free, to its largest part.
    pub fn settle(&mut self, is_free: bool) -> Vec<Clump> {
        let grid = Arc::make_mut(&mut self.0);
        if is_free {
            grid.unsettle(grid.block(), true);
        }
        let mut search =
            Search { grid, is_free, chunks: BTreeMap::new(), pieces: Vec::new(), groups: Vec::new() };
        search.run();
        let loose = search.loose_pieces();
        let groups = || loose.chunk_by(|a, b| a.group == b.group);
        let cells = |pieces: &&[Piece]| pieces.iter().map(|piece| piece.cells.len()).sum::<u32>();
        let kept = groups().rev().max_by_key(cells).filter(|_| is_free).map(|pieces| pieces[0].group);
        let clumps = groups().filter(|pieces| Some(pieces[0].group) != kept).map(|pieces| {
            let mut clump = Clump::default();
            for piece in pieces {
                clump.add(piece.origin, grid.node_at(piece.origin), piece.cells);
                grid.remove(piece.origin, piece.cells);
            }
            clump.join_blocks();
            clump
        });
        let clumps = clumps.collect();
        grid.unsettled.clear();
        grid.may_all_float = false;
        clumps
    }
}

#[derive(Clone, Copy)]
struct Piece {
    origin: Cell,
    cells: Mask,
    /// The group that reached it first.
    group: Option<usize>,
}

struct Group {
    /// The group that it merged into, or itself.
    leader: usize,
    stands: bool,
    /// The height and index of each piece whose neighbours are yet to be seen.
    frontier: BinaryHeap<Reverse<(i32, usize)>>,
}

struct Search<'a> {
    grid: &'a Grid,
    is_free: bool,
    /// The pieces of each chunk that was reached.
    chunks: BTreeMap<Cell, Range<usize>>,
    pieces: Vec<Piece>,
    groups: Vec<Group>,
}

impl Search<'_> {
    fn run(&mut self) {
        for &origin in &self.grid.unsettled {
            for piece in self.pieces_at(origin) {
                let group = self.groups.len();
                self.groups.push(Group { leader: group, stands: false, frontier: BinaryHeap::new() });
                self.claim(group, piece);
            }
        }
        let mut open: Vec<usize> = (0..self.groups.len()).collect();
        let mut last_stands = !self.grid.may_all_float;
        loop {
            last_stands &= !open.iter().any(|&group| self.groups[group].stands);
            open.retain(|&group| !self.groups[group].stands && !self.groups[group].frontier.is_empty());
            if open.len() <= usize::from(last_stands) {
                return;
            }
            open.iter().for_each(|&group| self.grow(group));
        }
    }

    fn pieces_at(&mut self, origin: Cell) -> Range<usize> {
        let split = || {
            let first = self.pieces.len();
            let pieces = self.grid.node_at(origin).solid().pieces();
            self.pieces.extend(pieces.map(|cells| Piece { origin, cells, group: None }));
            first..self.pieces.len()
        };
        self.chunks.entry(origin).or_insert_with(split).clone()
    }

    fn claim(&mut self, group: usize, index: usize) {
        let (piece, own) = (&mut self.pieces[index], &mut self.groups[group]);
        piece.group = Some(group);
        own.stands |= !self.is_free && piece.origin[1] == 0 && piece.cells.has_bottom();
        own.frontier.push(Reverse((piece.origin[1], index)));
    }

    fn leader(&mut self, mut group: usize) -> usize {
        while self.groups[group].leader != group {
            self.groups[group].leader = self.groups[self.groups[group].leader].leader;
            group = self.groups[group].leader;
        }
        group
    }

    /// Adds the neighbours of a group's lowest open piece. A group that merged into another has none.
    fn grow(&mut self, group: usize) {
        let Some(Reverse((_, index))) = self.groups[group].frontier.pop() else { return };
        let Piece { origin, cells, .. } = self.pieces[index];
        for (axis, step) in FACES {
            let (beyond, reached) = (stepped(origin, axis, step * SIDE), cells.spilled(axis, step));
            if !(reached & self.grid.node_at(beyond).solid()).any() {
                continue;
            }
            for next in self.pieces_at(beyond) {
                match self.pieces[next] {
                    Piece { cells, .. } if !(cells & reached).any() => {}
                    Piece { group: Some(other), .. } => self.absorb(group, other),
                    Piece { group: None, .. } => self.claim(group, next),
                }
            }
        }
    }

    fn absorb(&mut self, group: usize, other: usize) {
        let other = self.leader(other);
        if other != group {
            let Group { leader, stands, frontier } = &mut self.groups[other];
            *leader = group;
            let (stands, mut frontier) = (*stands, std::mem::take(frontier));
            self.groups[group].stands |= stands;
            self.groups[group].frontier.append(&mut frontier);
        }
    }

    /// The pieces of the groups that ran out, group by group.
    fn loose_pieces(mut self) -> Vec<Piece> {
        let mut pieces = std::mem::take(&mut self.pieces);
        pieces.retain_mut(|piece| {
            piece.group = piece.group.map(|group| self.leader(group));
            piece
                .group
                .is_some_and(|group| !self.groups[group].stands && self.groups[group].frontier.is_empty())
        });
        pieces.sort_by_key(|piece| piece.group);
        pieces
    }
}
