//! A wide bounding tree, and its edits. It grows as Guttman's R-tree does, by splitting full nodes.

use std::array::from_fn;

use rockslide_core::{Aabb, Dim, Lanes, Vector, set_bits};

use crate::boxes::{ALL_LANES, FAN, girth};
use crate::node::{Child, Link, NONE, Node, Nodes, Place};

/// The wear of one edit. A tree is rebuilt after edits to about half of its shapes.
const EDIT_WEAR: f32 = 2.0;
/// The wear of one step for a leaf that has doubled its girth.
const STRETCH_WEAR: f32 = 20.0;
/// The most stretch that counts. One stray shape costs a search little, however far it goes.
const MAX_STRETCH: f32 = 8.0;

/// Is told the new place of each shape that is put in a leaf.
pub(crate) type Relocate<'a> = &'a mut dyn FnMut(u32, Place);

/// A leaf whose boxes have changed.
pub(crate) struct Refit<D: Dim> {
    bounds: Aabb<D>,
    parent: Place,
    stretch: f32,
}

impl<D: Dim> Refit<D> {
    #[inline]
    pub fn of(leaf: &Node<D>) -> Self {
        let bounds = leaf.boxes.union();
        let stretch = (girth(bounds) / leaf.fresh_girth - 1.0).within(0.0, MAX_STRETCH);
        Self { bounds, parent: leaf.parent, stretch }
    }
}

pub(crate) struct Tree<D: Dim> {
    pub nodes: Nodes<D>,
    pub root: Option<Link>,
    /// The number of shapes.
    pub len: usize,
    /// The first of the chain of free nodes.
    pub free: u32,
    /// The time lost since the last rebuild, in units of the time it takes to rebuild one shape.
    pub wear: f64,
}

impl<D: Dim> Tree<D> {
    pub fn new(nodes: Nodes<D>) -> Self {
        Self { nodes, root: None, len: 0, free: NONE, wear: 0.0 }
    }

    pub fn copy_from(&mut self, source: &Self) {
        let Self { nodes, root, len, free, wear } = source;
        self.nodes.copy_from(nodes);
        (self.root, self.len, self.free, self.wear) = (*root, *len, *free, *wear);
    }

    /// Whether the wear has cost as much as this many rebuilds.
    pub fn has_lost(&self, rebuilds: f64) -> bool {
        self.wear > rebuilds * self.len as f64 + FAN as f64
    }

    #[inline(always)]
    pub fn bounds_at(&self, place: Place) -> Aabb<D> {
        self.nodes[place.node()].boxes.get(place.lane())
    }

    /// The bounds of all that is in a node.
    #[inline]
    pub fn bounds_of(&self, node: &Node<D>) -> Aabb<D> {
        if node.parent == Place::NOWHERE { node.boxes.union() } else { self.bounds_at(node.parent) }
    }

    pub fn shape_at(&self, place: Place) -> u32 {
        self.nodes[place.node()].children[place.lane()]
    }

    pub fn insert(&mut self, shape: Child<D>, relocate: Relocate) {
        let mut link = self.root.unwrap_or_else(|| self.plant(true));
        while !link.is_leaf() {
            let node = &self.nodes[link.node()];
            let lane = node.boxes.best_host(shape.bounds);
            let (host, next) = (node.boxes.get(lane), node.link(lane));
            if !host.contains(shape.bounds) {
                self.nodes[link.node()].boxes.set(lane, host.union(shape.bounds));
            }
            link = next;
        }
        self.adopt(link.node(), shape, relocate);
        self.len += 1;
        self.wear += f64::from(EDIT_WEAR);
    }

    pub fn remove(&mut self, mut place: Place) {
        self.len -= 1;
        self.wear += f64::from(EDIT_WEAR);
        while place != Place::NOWHERE {
            let node = &mut self.nodes[place.node()];
            node.vacate(place.lane());
            if node.used != 0 {
                return self.refit_path(place.node());
            }
            let next_free = std::mem::replace(&mut self.free, place.node());
            place = std::mem::replace(&mut node.parent, Place(next_free));
        }
        self.root = None;
    }

    /// Changes a shape's bounds in place, unless that would stretch its leaf. Returns whether it did.
    pub fn nudge(&mut self, place: Place, bounds: Aabb<D>) -> bool {
        let parent = self.nodes[place.node()].parent;
        let fits = parent == Place::NOWHERE || self.bounds_at(parent).contains(bounds);
        if fits {
            self.nodes[place.node()].boxes.set(place.lane(), bounds);
            self.refit_path(place.node());
        }
        fits
    }

    /// Refits the ancestors of leaves whose boxes have changed, and counts their stretch as wear.
    pub fn refit_leaves<'a>(&mut self, leaves: impl Iterator<Item = &'a Refit<D>>, wave: &mut Vec<u32>) {
        wave.clear();
        for &Refit { bounds, parent, stretch } in leaves {
            self.wear += f64::from(STRETCH_WEAR * stretch);
            if self.hang(parent, bounds) && wave.last() != Some(&parent.node()) {
                wave.push(parent.node());
            }
        }
        while !wave.is_empty() {
            wave.sort_unstable();
            wave.dedup();
            wave.retain_mut(|index| self.refit(*index).map(|parent| *index = parent).is_some());
        }
    }

    fn refit_path(&mut self, mut index: u32) {
        while let Some(parent) = self.refit(index) {
            index = parent;
        }
    }

    /// Updates a node's box in its parent, and returns the parent if that changed it.
    fn refit(&mut self, index: u32) -> Option<u32> {
        let node = &self.nodes[index];
        let (bounds, parent) = (node.boxes.union(), node.parent);
        self.hang(parent, bounds).then(|| parent.node())
    }

    /// Writes a box only if it differs, which keeps shared pages shared. Returns whether it did.
    #[inline(always)]
    fn hang(&mut self, place: Place, bounds: Aabb<D>) -> bool {
        let differs = place != Place::NOWHERE && self.bounds_at(place) != bounds;
        if differs {
            self.nodes[place.node()].boxes.set(place.lane(), bounds);
        }
        differs
    }

    /// Makes a new, empty root.
    fn plant(&mut self, is_leaf: bool) -> Link {
        let root = Link::new(self.allocate(is_leaf), is_leaf);
        *self.root.insert(root)
    }

    fn allocate(&mut self, is_leaf: bool) -> u32 {
        let mut index = self.free;
        if index == NONE {
            index = self.nodes.len() as u32;
            self.nodes.resize(index as usize + 1);
        } else {
            self.free = self.nodes[index].parent.0;
        }
        self.nodes[index] = Node::empty(is_leaf);
        index
    }

    /// Adds a child to a node whose ancestors already hold its bounds.
    fn adopt(&mut self, index: u32, child: Child<D>, relocate: Relocate) {
        match set_bits(!self.nodes[index].used & ALL_LANES).next() {
            Some(lane) => self.assign(index, lane, &[child], relocate),
            None => self.split(index, child, relocate),
        }
    }

    /// Puts children in consecutive lanes, and tells each where it is.
    fn assign(&mut self, index: u32, first_lane: usize, children: &[Child<D>], relocate: Relocate) {
        let node = &mut self.nodes[index];
        (first_lane..).zip(children).for_each(|(lane, &child)| node.put(lane, child));
        let is_leaf = node.is_leaf;
        if is_leaf {
            node.fresh_girth = girth(node.boxes.union());
        }
        for (lane, child) in (first_lane..).zip(children) {
            let place = Place::new(index, lane);
            if is_leaf { relocate(child.id, place) } else { self.nodes[Link(child.id).node()].parent = place }
        }
    }

    /// Shares the children of a full node, and one more, with a new sibling.
    fn split(&mut self, index: u32, extra: Child<D>, relocate: Relocate) {
        let node = &mut self.nodes[index];
        let (parent, is_leaf) = (node.parent, node.is_leaf);
        let children = along_widest_axis(from_fn(|lane| if lane < FAN { node.child(lane) } else { extra }));
        *node = Node { parent, ..Node::empty(is_leaf) };
        let sibling = self.allocate(is_leaf);
        let (first, second) = children.split_at(FAN / 2);
        let halves = [(index, first), (sibling, second)].map(|(index, children)| {
            self.assign(index, 0, children, relocate);
            Child { bounds: self.nodes[index].boxes.union(), id: Link::new(index, is_leaf).0 }
        });
        if parent == Place::NOWHERE {
            let root = self.plant(false);
            self.assign(root.node(), 0, &halves, relocate);
        } else {
            self.hang(parent, halves[0].bounds);
            self.adopt(parent.node(), halves[1], relocate);
        }
    }

    /// Visits every node below `link`, parents first, with its depth.
    pub fn walk(&self, link: Link, depth: u32, visit: &mut dyn FnMut(Link, &Node<D>, u32)) {
        let node = &self.nodes[link.node()];
        visit(link, node, depth);
        if !link.is_leaf() {
            set_bits(node.used).for_each(|lane| self.walk(node.link(lane), depth + 1, visit));
        }
    }
}

/// Orders children along the axis on which their centres spread most.
fn along_widest_axis<D: Dim>(children: [Child<D>; FAN + 1]) -> [Child<D>; FAN + 1] {
    let centers = children.map(|child| child.bounds.center());
    let spread = centers.iter().fold(Aabb::<D>::empty(), |all, &center| all.union(Aabb::point(center)));
    let extents = spread.half_extents();
    let axis = (0..D::AXES).find(|&axis| extents.axis(axis) == extents.greatest()).unwrap_or(0);
    // Distances are positive, so their bits order them. Ranking by counting has no branch to mispredict.
    let keys: [i32; FAN + 1] =
        from_fn(|i| (centers[i].axis(axis) - spread.min.axis(axis)).to_bits() as i32 & !31 | i as i32);
    let mut sorted = children;
    for (key, child) in keys.iter().zip(children) {
        sorted[keys.iter().map(|other| u32::from(other < key)).sum::<u32>() as usize] = child;
    }
    sorted
}
