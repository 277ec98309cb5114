//! Rebuilding a tree: sort the shapes along a Morton curve, then cut the curve at its widest jumps.
//!
//! The keys also encode size, after Vinkler, Bittner and Havran's extended Morton codes, so a large shape
//! hangs near the root and does not swell a leaf of small ones.

use std::ops::Range;

use rockslide_core::{Aabb, Dim, Lanes, Vector, set_bits};
use rockslide_jobs::{Team, chunks};

use crate::boxes::{FAN, girth};
use crate::node::{Child, Link, NONE, Node, Place, bytes_of, make_room, resize_with_room};
use crate::sort::radix_sort;
use crate::tree::Tree;

/// Keys in a block of parallel work.
const KEY_BLOCK: usize = 1024;
/// How often a crowded cell may be given a finer grid. This spans sizes from 1e30 down to rounding.
const MAX_REFINEMENTS: u16 = 16;

/// A grid over some shapes that gives each a key. From the top, each level of the grid adds one bit that
/// says "larger than this cell" and one bit per axis.
struct Grid<D: Dim> {
    origin: D::Vector<f32>,
    cells_per_length: f32,
}

impl<D: Dim> Grid<D> {
    const STRIDE: usize = D::AXES + 1;
    const LEVELS: usize = 30 / Self::STRIDE;
    const LAST_CELL: usize = (1 << Self::LEVELS) - 1;
    /// Each number's bits, [`Self::STRIDE`] apart.
    const SPREAD: &[u32; 1024] = &{
        let mut table = [0; 1024];
        let mut number = 1;
        while number <= Self::LAST_CELL {
            table[number] = table[number / 2] << Self::STRIDE | (number % 2) as u32;
            number += 1;
        }
        table
    };

    fn over(centers: Aabb<D>) -> Self {
        let cells_per_length =
            (Self::LAST_CELL + 1) as f32 * (centers.max - centers.min).greatest().inverse_or_zero();
        Self { origin: centers.min, cells_per_length }
    }

    #[inline]
    fn key(&self, bounds: Aabb<D>) -> u32 {
        let cells = |length: f32| (length * self.cells_per_length).within(0.0, Self::LAST_CELL as f32) as u32;
        let spread = |number: u32| Self::SPREAD[number as usize % 1024];
        let offset = bounds.center() - self.origin;
        let outgrown_levels = (1 << (2 * cells(bounds.half_extents().greatest()) + 1).ilog2()) - 1;
        (0..D::AXES).fold(spread(outgrown_levels), |key, axis| key << 1 | spread(cells(offset.axis(axis))))
    }
}

/// The scratch space of a rebuild.
#[derive(Default)]
pub(crate) struct Builder<D: Dim> {
    shapes: Vec<Child<D>>,
    /// A key above an index into `shapes`.
    order: Vec<u64>,
    spare: Vec<u64>,
    /// How far the curve jumps before each item of the level being grouped.
    jumps: Vec<u16>,
    /// The first item of each group of that level, and then the number of items.
    cuts: Vec<u32>,
    level: Vec<Link>,
}

impl<D: Dim> Builder<D> {
    /// Rebuilds the tree, and reports the new place of every shape.
    pub fn rebuild(&mut self, team: &Team, tree: &mut Tree<D>, mut relocate: impl FnMut(u32, Place)) {
        self.collect(tree);
        self.sort(team, 0..tree.len, MAX_REFINEMENTS);
        self.cut();
        let leaves = self.cuts.len() - 1;
        tree.nodes.resize(leaves);
        let members = |leaf: usize| {
            let words = &self.order[self.cuts[leaf] as usize..self.cuts[leaf + 1] as usize];
            words.iter().map(|&word| self.shapes[word as u32 as usize]).enumerate()
        };
        tree.nodes.fill(team, leaves, |leaf, node| {
            *node = Node::empty(true);
            members(leaf).for_each(|(lane, shape)| node.put(lane, shape));
            node.fresh_girth = girth(node.boxes.union());
        });
        self.level.clear();
        make_room(&mut self.level, leaves);
        for leaf in 0..leaves as u32 {
            let node = &tree.nodes[leaf];
            set_bits(node.used).for_each(|lane| relocate(node.children[lane % FAN], Place::new(leaf, lane)));
            self.level.push(Link::new(leaf, true));
        }
        while self.level.len() > 1 {
            self.add_level(tree);
        }
        (tree.root, tree.free, tree.wear) = (self.level.first().copied(), NONE, 0.0);
    }

    fn collect(&mut self, tree: &Tree<D>) {
        self.shapes.clear();
        self.shapes.reserve(tree.len);
        for node in (0..tree.nodes.len() as u32).map(|index| &tree.nodes[index]).filter(|node| node.is_leaf) {
            set_bits(node.used).for_each(|lane| self.shapes.push(node.child(lane)));
        }
        self.order.clear();
        self.order.extend(0..tree.len as u64);
        resize_with_room(&mut self.jumps, tree.len, 0);
    }

    /// Sorts a range of `order` on a grid fitted to it, and measures the jumps within it.
    fn sort(&mut self, team: &Team, range: Range<usize>, refinements: u16) {
        let bounds = |word: u64| self.shapes[word as u32 as usize].bounds;
        let order = &mut self.order[range.clone()];
        let centers = order.iter().map(|&word| Aabb::point(bounds(word).center()));
        let grid = Grid::<D>::over(centers.fold(Aabb::empty(), Aabb::union));
        team.for_each_part(chunks(order, KEY_BLOCK), |_, words, _| {
            words
                .iter_mut()
                .for_each(|word| *word = u64::from(grid.key(bounds(*word))) << 32 | *word & 0xffff_ffff);
        });
        radix_sort(team, order, !0 << 32, &mut self.spare);
        for (jump, pair) in self.jumps[range.clone()].iter_mut().skip(1).zip(order.windows(2)) {
            let differing = ((pair[0] ^ pair[1]) >> 32) as u32;
            *jump = differing.checked_ilog2().map_or(0, |bit| 32 * refinements + bit as u16 + 1);
        }
        if refinements == 0 || grid.cells_per_length == 0.0 {
            return;
        }
        let mut start = range.start;
        while start + FAN < range.end {
            let key = self.order[start] >> 32;
            let mut end = start + 1;
            if self.order[start + FAN] >> 32 == key {
                end += self.order[end..range.end].iter().take_while(|&word| word >> 32 == key).count();
                self.sort(team, start..end, refinements - 1);
            }
            start = end;
        }
    }

    /// Groups the items behind `jumps`, and leaves there the jump before each group.
    fn cut(&mut self) {
        let count = self.jumps.len();
        self.cuts.clear();
        make_room(&mut self.cuts, count / 4 + 2);
        let mut start = 0;
        while start < count {
            self.jumps[self.cuts.len()] = self.jumps[start];
            self.cuts.push(start as u32);
            start = match self.jumps[start + 1..].first_chunk::<FAN>() {
                Some(window) => start + 1 + last_greatest(window),
                None => count,
            };
        }
        self.jumps.truncate(self.cuts.len());
        self.cuts.push(count as u32);
    }

    /// Gives the nodes of `level` parents. A node that is alone in its group rises without one.
    fn add_level(&mut self, tree: &mut Tree<D>) {
        self.cut();
        for (group, ends) in self.cuts.windows(2).enumerate() {
            self.level[group] = match &self.level[ends[0] as usize..ends[1] as usize] {
                &[alone] => alone,
                members => add_parent(tree, members),
            };
        }
        self.level.truncate(self.cuts.len() - 1);
    }

    pub fn memory_bytes(&self) -> usize {
        let Self { shapes, order, spare, jumps, cuts, level } = self;
        bytes_of(shapes)
            + bytes_of(order)
            + bytes_of(spare)
            + bytes_of(jumps)
            + bytes_of(cuts)
            + bytes_of(level)
    }
}

fn last_greatest(jumps: &[u16; FAN]) -> usize {
    (0..FAN).map(|i| jumps[i] as i16 * FAN as i16 + i as i16).fold(0, i16::max) as usize % FAN
}

fn add_parent<D: Dim>(tree: &mut Tree<D>, members: &[Link]) -> Link {
    let index = tree.nodes.len() as u32;
    let mut parent = Node::empty(false);
    for (lane, link) in members.iter().enumerate() {
        let member = &mut tree.nodes[link.node()];
        member.parent = Place::new(index, lane);
        parent.put(lane, Child { bounds: member.boxes.union(), id: link.0 });
    }
    tree.nodes.resize(index as usize + 1);
    tree.nodes[index] = parent;
    Link::new(index, false)
}
