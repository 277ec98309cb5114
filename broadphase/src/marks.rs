//! Which shapes of the moving tree are looking for pairs, and where they were.

use rockslide_core::{Dim, set_bits};

use crate::boxes::Boxes;
use crate::node::{Child, Place, bytes_of, make_room, resize_with_room};
use crate::tree::Tree;

/// Between searches nothing is marked.
#[derive(Default)]
pub(crate) struct Marks<D: Dim> {
    /// For each node, the mask of its marked lanes.
    pub lanes: Vec<u16>,
    /// The leaves with any mark.
    pub leaves: Vec<u32>,
    /// For each marked leaf, its boxes before they moved.
    pub before: Vec<Boxes<D>>,
    /// The marked shapes and their former bounds, while the tree is rebuilt under them.
    pub carried: Vec<Child<D>>,
    /// The nodes that wait for a refit.
    pub wave: Vec<u32>,
}

impl<D: Dim> Marks<D> {
    /// Makes room to mark every node of the tree.
    pub fn prepare(&mut self, tree: &Tree<D>) {
        let nodes = tree.nodes.len();
        if self.lanes.len() < nodes {
            resize_with_room(&mut self.lanes, nodes, 0);
            resize_with_room(&mut self.before, nodes, Boxes::empty());
            make_room(&mut self.leaves, nodes);
            make_room(&mut self.wave, nodes);
        }
    }

    /// Marks a place. `boxes` are those of its leaf, and are remembered if this is the leaf's first mark.
    #[inline(always)]
    pub fn mark(&mut self, place: Place, boxes: &Boxes<D>) {
        let node = place.node() as usize;
        mark_lane(place, boxes, &mut self.lanes[node], &mut self.before[node], &mut self.leaves);
    }

    /// Marks the whole of each leaf that is at least half marked. Two such leaves then meet once, not twice.
    /// It finds no extra pair, since a shape that has not moved overlaps what it did before.
    pub fn round_up(&mut self, tree: &Tree<D>) {
        for &leaf in &self.leaves {
            let lanes = &mut self.lanes[leaf as usize];
            *lanes =
                if 2 * lanes.count_ones() >= tree.nodes[leaf].used.count_ones() { u16::MAX } else { *lanes };
        }
    }

    /// Moves the marks into `carried`.
    pub fn lift(&mut self, tree: &Tree<D>) {
        self.carried.clear();
        for &leaf in &self.leaves {
            let (before, shapes) = (&self.before[leaf as usize], &tree.nodes[leaf].children);
            let lanes = set_bits(self.lanes[leaf as usize].into());
            self.carried.extend(lanes.map(|lane| Child { bounds: before.get(lane), id: shapes[lane] }));
        }
        self.clear();
    }

    /// Puts the `carried` marks on the rebuilt tree.
    pub fn lower(&mut self, tree: &Tree<D>, place_of: impl Fn(u32) -> Option<Place>) {
        self.prepare(tree);
        while let Some(shape) = self.carried.pop() {
            if let Some(place) = place_of(shape.id) {
                self.mark(place, &tree.nodes[place.node()].boxes);
                self.before[place.node() as usize].set(place.lane(), shape.bounds);
            }
        }
        self.leaves.sort_unstable();
    }

    pub fn clear(&mut self) {
        self.leaves.drain(..).for_each(|leaf| self.lanes[leaf as usize] = 0);
    }

    pub fn memory_bytes(&self) -> usize {
        let Self { lanes, leaves, before, carried, wave } = self;
        bytes_of(lanes) + bytes_of(leaves) + bytes_of(before) + bytes_of(carried) + bytes_of(wave)
    }
}

/// [`Marks::mark`], given the leaf's own parts of the marks.
#[inline(always)]
pub(crate) fn mark_lane<D: Dim>(
    place: Place,
    boxes: &Boxes<D>,
    lanes: &mut u16,
    before: &mut Boxes<D>,
    leaves: &mut Vec<u32>,
) {
    if *lanes == 0 {
        leaves.push(place.node());
        *before = *boxes;
    }
    *lanes |= 1 << place.lane();
}
