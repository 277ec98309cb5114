//! Finding the bodies that can act on each other: those whose fat boxes overlap, or that are joined.

use rockslide_broadphase::{Tiers, WorldBox};

use super::{BodyKind, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, Slot};

/// Slots in the order of their adding.
#[derive(Clone, Default)]
pub(crate) struct BodySet {
    pub list: Vec<BodySlot>,
    bits: Vec<u64>,
}

impl BodySet {
    #[inline]
    pub fn contains(&self, body: BodySlot) -> bool {
        self.bits.get(body.index() / 64).is_some_and(|bits| bits >> (body.index() % 64) & 1 != 0)
    }

    /// Returns whether it is new.
    #[inline]
    pub fn insert(&mut self, body: BodySlot) -> bool {
        let is_new = !self.contains(body);
        if is_new {
            self.bits.resize(self.bits.len().max(body.index() / 64 + 1), 0);
            self.bits[body.index() / 64] |= 1 << (body.index() % 64);
            self.list.push(body);
        }
        is_new
    }
}

impl<D: Space> Rigid<D> {
    pub fn is_fixed(&self, body: BodySlot) -> bool {
        self.bodies.info[body].props.kind() == BodyKind::Fixed
    }

    /// The fat boxes of a body's solid shapes, unless it is disabled.
    pub fn solid_boxes(&self, body: BodySlot) -> impl Iterator<Item = WorldBox<D>> {
        let is_solid = move |shape: &_| self.is_enabled(body) && self.shape_props(*shape).is_solid();
        self.shapes_of(body).filter(is_solid).map(|shape| self.shapes.fat_of(shape))
    }

    /// Visits the bodies that are not fixed and have a solid shape within some bounds, in no set order and maybe twice.
    pub fn visit_movable_within(&self, bounds: WorldBox<D>, visit: &mut dyn FnMut(BodySlot)) {
        self.overlapping(bounds, Tiers::MOVING | Tiers::RESTING, |shape| {
            if self.shape_props(shape).is_solid() {
                visit(self.shapes.colliders[shape].body);
            }
            true
        });
    }

    /// The other body of each of its joints.
    pub fn partners_of(&self, body: BodySlot) -> impl Iterator<Item = BodySlot> {
        let ends = self.joints.of(body).map(|joint| *self.joints.info[joint].bodies);
        ends.map(move |[a, b]| if a == body { b } else { a })
    }

    /// The bodies that have a shape of these tiers within some bounds, ascending.
    pub fn bodies_within(&self, bounds: WorldBox<D>, tiers: Tiers) -> Vec<BodySlot> {
        let mut bodies = BodySet::default();
        self.overlapping(bounds, tiers, |shape| {
            bodies.insert(self.shapes.colliders[shape].body);
            true
        });
        Slot::sort(&mut bodies.list);
        bodies.list
    }

    /// The clusters that reach into some bounds, each ascending. They have no fixed body, and none can act on another.
    pub fn clusters_within(&self, bounds: WorldBox<D>) -> Vec<Vec<BodySlot>> {
        let (mut found, mut clusters) = (BodySet::default(), Vec::new());
        for seed in self.bodies_within(bounds, Tiers::MOVING | Tiers::RESTING) {
            let (first, mut visited) = (found.list.len(), found.list.len());
            found.insert(seed);
            while let Some(&body) = found.list.get(visited) {
                for fat in self.solid_boxes(body) {
                    self.visit_movable_within(fat, &mut |other| _ = found.insert(other));
                }
                self.partners_of(body)
                    .filter(|&other| !self.is_fixed(other))
                    .for_each(|other| _ = found.insert(other));
                visited += 1;
            }
            if visited > first {
                Slot::sort(&mut found.list[first..]);
                clusters.push(found.list[first..].to_vec());
            }
        }
        clusters
    }
}
