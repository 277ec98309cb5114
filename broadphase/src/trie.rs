//! Edits of a still tier's tree, which keep it in the order of the [curve](crate::key). So it never wears.
//!
//! Each node holds a stretch of the curve, from its `floor` on. A full node splits at the greatest cut within it, and
//! the two sides of a cut merge again when they have thinned out. Nodes are thus cells of a Morton grid, whatever the
//! history. Heights stay low as in Binna and others' height-optimised trie.

use std::array::from_fn;
use std::ops::Deref;

use rockslide_core::{Dim, ShellSort, set_bits};

use crate::boxes::FAN;
use crate::key::Key;
use crate::node::{Child, Link, Place};
use crate::sector::WorldBox;
use crate::tree::{Relocate, Tree};

/// A node looks for a merger when it is down to one of these numbers of children.
const THIN: [u32; 4] = [6, 4, 2, 0];
/// The most children after a merger, which leaves room so that the next edit does not undo it.
const MERGED: u32 = 12;

/// The children of a node and at most one more, each after its key.
struct Sequence<T> {
    items: [(Key, T); FAN + 1],
    len: usize,
}

impl<T: Copy> Sequence<T> {
    fn sorted(first: (Key, T), rest: impl Iterator<Item = (Key, T)>) -> Self {
        let mut items = [first; FAN + 1];
        let len = 1 + items[1..].iter_mut().zip(rest).map(|(place, item)| *place = item).count();
        items[..len].shell_sort_by_key(|item| item.0);
        Self { items, len }
    }

    /// The item after the greatest cut, and that cut. Of equal ones it takes that nearest the middle.
    fn greatest_cut(&self, cut_between: impl Fn(Key, Key) -> Key) -> (usize, Key) {
        let cuts = (1..self.len).map(|item| (item, cut_between(self[item].0, self[item - 1].0)));
        let greatest = cuts.max_by_key(|&(item, cut)| (cut.rank(), item.min(self.len - item)));
        greatest.unwrap_or((0, self[0].0))
    }

    fn values(&self) -> [T; FAN + 1] {
        from_fn(|item| self.items[item].1)
    }
}

impl<T> Deref for Sequence<T> {
    type Target = [(Key, T)];
    fn deref(&self) -> &Self::Target {
        &self.items[..self.len]
    }
}

impl<D: Dim> Tree<D> {
    pub fn insert_in_order(&mut self, shape: u32, bounds: WorldBox<D>, relocate: Relocate) {
        self.len += 1;
        let (key, shape) = (Key::of(bounds), Child { bounds: bounds.local, id: shape });
        let Some(mut link) = self.root else {
            self.root = Some(self.add_leaf(bounds.sector, &[shape], relocate));
            return;
        };
        let inside = loop {
            let node = &self.nodes[link.node()];
            if !node.is_mixed() && node.sector != bounds.sector {
                break Key::of(node.bounds());
            }
            if link.is_leaf() {
                return self.adopt_in_order(link, (key, shape), relocate);
            }
            match self.child_for(link, key) {
                Ok(child) => link = child,
                Err(inside) => break inside,
            }
        };
        // The shape lies outside the node's cell, so no child should stretch to it.
        let leaf = self.add_leaf(bounds.sector, &[shape], relocate);
        let (cut, node) = (key.cut_between(inside), &self.nodes[link.node()]);
        if !node.is_mixed() && node.sector != bounds.sector {
            return self.divide(
                node.parent,
                node.floor,
                if key < cut { [leaf, link] } else { [link, leaf] },
                cut,
            );
        }
        self.nodes[leaf.node()].floor = cut;
        if key < cut {
            let (_, first) = self.children_in_order(link.node(), None)[0];
            self.nodes[leaf.node()].floor = Key::default();
            self.nodes[first.node()].floor = cut;
        }
        self.adopt_node_in_order(link.node(), leaf);
    }

    /// The child whose stretch holds a key. If the node's cell does not, the greatest cut in that cell.
    fn child_for(&mut self, link: Link, key: Key) -> Result<Link, Key> {
        let node = &self.nodes[link.node()];
        let floor_of = |lane: usize| &self.nodes[node.link(lane).node()].floor;
        // The nearest floor at or before the key has the least distance, which carries its lane. Later floors wrap
        // around. This leaves no branch to mispredict.
        let (place, mut nearest, mut earlier) = (key.among(node.is_mixed()), u128::MAX, 0);
        for lane in set_bits(node.used) {
            let (distance, is_later) = place.overflowing_sub(floor_of(lane).among(node.is_mixed()));
            nearest = nearest.min(distance & !(FAN as u128 - 1) | lane as u128);
            earlier += u32::from(!is_later);
        }
        let lane = nearest as usize % FAN;
        if earlier > 1 && earlier < node.used.count_ones() {
            return Ok(node.link(lane));
        }
        // Only the stretches of the first and the last child reach out of the cell.
        let first = if earlier == 1 {
            lane
        } else {
            set_bits(node.used).min_by_key(|&lane| floor_of(lane)).unwrap_or(lane)
        };
        let cut = set_bits(node.used & !(1 << first)).map(floor_of).max_by_key(|cut| cut.rank());
        if let Some(&cut) = cut.filter(|&&cut| key.cut_between(cut).rank() > cut.rank()) {
            return Err(cut);
        }
        if earlier > 0 {
            return Ok(node.link(lane));
        }
        let first = node.link(first);
        self.nodes[first.node()].floor = Key::default();
        Ok(first)
    }

    fn children_in_order(&self, index: u32, extra: Option<Link>) -> Sequence<Link> {
        let node = &self.nodes[index];
        let links = set_bits(node.used).map(|lane| node.link(lane)).chain(extra);
        let mut children = links.map(|link| (self.nodes[link.node()].floor, link));
        Sequence::sorted(children.next().expect("no node is empty"), children)
    }

    fn adopt_in_order(&mut self, leaf: Link, shape: (Key, Child<D>), relocate: Relocate) {
        if self.try_adopt(leaf.node(), shape.1, relocate) {
            return;
        }
        let node = &self.nodes[leaf.node()];
        let (sector, floor) = (node.sector, node.floor);
        let members = (0..FAN).map(|lane| (shape.0.beside(node.bounds_of(lane)), node.child(lane)));
        let shapes = Sequence::sorted(shape, members);
        let ((middle, cut), shapes) = (shapes.greatest_cut(Key::cut_between), shapes.values());
        let place = self.release(leaf.node());
        let halves = [&shapes[..middle], &shapes[middle..]].map(|half| self.add_leaf(sector, half, relocate));
        self.divide(place, floor, halves, cut);
    }

    /// Hangs the two sides of a cut in the place of a node that had this floor.
    fn divide(&mut self, place: Place, floor: Key, halves: [Link; 2], cut: Key) {
        self.nodes[halves[0].node()].floor = floor.min(cut);
        self.nodes[halves[1].node()].floor = cut;
        if self.needs_own_parent(place, halves) {
            let top = self.add_parent(&halves);
            self.nodes[top.node()].floor = floor;
            return self.graft(place, top);
        }
        self.attach(place, halves[0]);
        self.adopt_node_in_order(place.node(), halves[1]);
    }

    fn adopt_node_in_order(&mut self, parent: u32, link: Link) {
        if let Some(lane) = self.free_lane(parent) {
            return self.graft(Place::new(parent, lane), link);
        }
        let children = self.children_in_order(parent, Some(link));
        let ((middle, cut), children) = (children.greatest_cut(|floor, _| floor), children.values());
        let (floor, place) = (self.nodes[parent].floor, self.release(parent));
        let halves = [&children[..middle], &children[middle..]].map(|half| self.add_parent(half));
        self.divide(place, floor, halves, cut);
    }

    pub fn remove_in_order(&mut self, place: Place, relocate: Relocate) {
        self.len -= 1;
        let mut index = place.node();
        self.nodes[index].vacate(place.lane());
        while let Some(parent) = self.merge(index, relocate) {
            index = parent;
        }
    }

    /// Refits a node that lost a child, or does away with it. Returns its parent if that has lost one in turn.
    fn merge(&mut self, index: u32, relocate: Relocate) -> Option<u32> {
        let node = &self.nodes[index];
        let (place, count) = (node.parent, node.used.count_ones());
        if count == 1 && !node.is_leaf {
            let (child, floor) = (node.link(node.used.trailing_zeros() as usize), node.floor);
            self.nodes[child.node()].floor = floor;
            self.release(index);
            self.graft(place, child);
            return None;
        }
        if count == 0 && place == Place::NOWHERE {
            self.release(index);
            self.root = None;
            return None;
        }
        let partner =
            (THIN.contains(&count) && place != Place::NOWHERE).then(|| self.partner_of(index)).flatten();
        let Some((partner, floor)) = partner else {
            self.refit_path(index);
            return None;
        };
        if !self.nodes[index].is_leaf {
            // The cut between the two lives on between their children.
            for side in [index, partner] {
                let (_, first) = self.children_in_order(side, None)[0];
                self.nodes[first.node()].floor = self.nodes[side].floor;
            }
        }
        for lane in set_bits(self.nodes[index].used) {
            let (child, free) = (self.nodes[index].child(lane), self.free_lane(partner)?);
            if self.nodes[index].is_leaf {
                self.put_shapes(partner, free, &[child], relocate);
            } else {
                self.attach(Place::new(partner, free), Link(child.id));
            }
        }
        self.nodes[partner].floor = floor;
        self.nodes[place.node()].vacate(place.lane());
        self.release(index);
        self.refit(partner);
        Some(place.node())
    }

    /// The neighbour across the lesser of a node's two cuts, if it can take the node in, and their joint floor.
    fn partner_of(&self, index: u32) -> Option<(u32, Key)> {
        let node = &self.nodes[index];
        let row = self.children_in_order(node.parent.node(), None);
        let own = row.iter().position(|sibling| sibling.1.node() == index)?;
        let rank = |item: usize| row.get(item).filter(|_| item > 0).map_or(u32::MAX, |item| item.0.rank());
        let first = if rank(own) < rank(own + 1) { own - 1 } else { own };
        let partner = row[2 * first + 1 - own].1.node();
        let other = &self.nodes[partner];
        let are_one_cell = rank(first + 1) <= rank(first).min(rank(first + 2));
        let are_alike = other.is_leaf == node.is_leaf
            && if node.is_mixed() { other.is_mixed() } else { other.is_all_in(node.sector) };
        let fit = node.used.count_ones() + other.used.count_ones() <= MERGED;
        (node.used == 0 || (are_one_cell && are_alike && fit)).then_some((partner, row[first].0))
    }
}
