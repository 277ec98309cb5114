//! Edits of the moving tier's tree, which grows as Guttman's R-tree does until it is next rebuilt.

use std::array::from_fn;

use rockslide_core::{Aabb, Dim, Vector};

use crate::boxes::FAN;
use crate::node::{Child, Link, Place};
use crate::sector::WorldBox;
use crate::tree::{Relocate, Tree};

/// The wear of one edit. The tree is rebuilt after edits to about half of its shapes.
const EDIT_WEAR: f32 = 2.0;

impl<D: Dim> Tree<D> {
    pub fn insert(&mut self, shape: u32, bounds: WorldBox<D>, relocate: Relocate) {
        self.len += 1;
        self.wear += f64::from(EDIT_WEAR);
        let shape = Child { bounds: bounds.local, id: shape };
        let Some(mut link) = self.root else {
            self.root = Some(self.add_leaf(bounds.sector, &[shape], relocate));
            return;
        };
        loop {
            let node = &self.nodes[link.node()];
            if !node.is_mixed() && node.sector != bounds.sector {
                let place = node.parent;
                let leaf = self.add_leaf(bounds.sector, &[shape], relocate);
                return self.hang_both(place, [link, leaf]);
            }
            if link.is_leaf() {
                if !self.try_adopt(link.node(), shape, relocate) {
                    self.split(link.node(), shape, |tree, shapes| {
                        tree.add_leaf(bounds.sector, shapes, relocate)
                    });
                }
                return;
            }
            link = node.link(node.boxes.best_host(bounds.in_sector(node.sector)));
        }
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
            place = self.release(place.node());
        }
        self.root = None;
    }

    /// Changes a shape's bounds in place, unless that would stretch its leaf. Returns whether it did.
    pub fn nudge(&mut self, place: Place, bounds: WorldBox<D>) -> bool {
        let leaf = &self.nodes[place.node()];
        let fits = leaf.sector == bounds.sector
            && (self.is_top_of_sector(leaf) || self.bounds_at(leaf.parent).holds(bounds));
        if fits {
            self.nodes[place.node()].boxes.set(place.lane(), bounds.local);
            self.refit_path(place.node());
        }
        fits
    }

    fn adopt_node(&mut self, index: u32, link: Link) {
        if let Some(lane) = self.free_lane(index) {
            return self.graft(Place::new(index, lane), link);
        }
        let bounds = self.nodes[link.node()].bounds().in_sector(self.nodes[index].sector);
        self.split(index, Child { bounds, id: link.0 }, |tree, children| {
            let links: [Link; FAN] = from_fn(|lane| Link(children[lane % children.len()].id));
            tree.add_parent(&links[..children.len()])
        });
    }

    /// Shares the children of a full node, and one more, between two nodes that `add` makes.
    fn split(&mut self, index: u32, extra: Child<D>, mut add: impl FnMut(&mut Self, &[Child<D>]) -> Link) {
        let node = &self.nodes[index];
        let children = along_widest_axis(from_fn(|lane| if lane < FAN { node.child(lane) } else { extra }));
        let (place, (first, second)) = (self.release(index), children.split_at(FAN / 2));
        let halves = [add(self, first), add(self, second)];
        self.hang_both(place, halves);
    }

    fn hang_both(&mut self, place: Place, halves: [Link; 2]) {
        if self.needs_own_parent(place, halves) {
            let top = self.add_parent(&halves);
            self.graft(place, top);
        } else {
            self.attach(place, halves[0]);
            self.adopt_node(place.node(), halves[1]);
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
