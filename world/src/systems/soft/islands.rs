//! Soft bodies that are near each other wake, take their substeps and sleep together.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::BoxTree;
use rockslide_core::{Aabb, Vector};
use rockslide_solver::unite;

use super::SoftBodySlot;
use super::pace::{Needs, Rate};
use super::store::{SoftBodies, SoftBody};
use crate::rigid::{Rigid, WorldSettings};
use crate::space::Space;
use crate::store::Slot;

/// Each awake soft body looks for this many neighbours, and for its share of [`SPARE_PAIRS`]. Two are paired if
/// either finds the other, so a large one can still have any number of small ones on it.
const PAIRS_PER_BODY: usize = 64;
const SPARE_PAIRS: usize = 1 << 21;

/// The awake soft bodies. Each is named by its place among them.
#[derive(Default)]
pub(super) struct SoftIslands<D: Space> {
    /// Ascending.
    slots: Vec<SoftBodySlot>,
    /// What each may reach in this step.
    reaches: Vec<WorldBox<D>>,
    /// The same, measured from the first.
    local_reaches: Vec<Aabb<D>>,
    tree: BoxTree<D>,
    near: Vec<SoftBodySlot>,
    pairs: Vec<[u32; 2]>,
    /// For each: the first of its island.
    roots: Vec<u32>,
    /// For each root: what its island asks for, and whether that is to stay awake.
    needs: Vec<Needs>,
    are_restless: Vec<bool>,
}

crate::store::heap::heap!(SoftIslands<D> { slots reaches local_reaches pairs roots needs are_restless near } uncounted { tree });

impl<D: Space> SoftIslands<D> {
    /// Wakes each island that has an awake body.
    pub fn find(&mut self, soft: &mut SoftBodies<D>, rigid: &Rigid<D>, dt: f32, farthest: f32) {
        let settings = rigid.settings();
        self.wake_neighbours(soft, settings, dt);
        self.find_pairs(soft, settings, dt);
        self.roots.clear();
        self.roots.extend(0..self.slots.len() as u32);
        self.pairs.iter().for_each(|&[a, b]| unite(&mut self.roots, 0, a as usize, b as usize));
        self.needs.clear();
        self.needs.resize(self.slots.len(), Needs::NONE);
        for (place, &slot) in self.slots.iter().enumerate() {
            self.roots[place] = self.roots[self.roots[place] as usize];
            let needs = &mut self.needs[self.roots[place] as usize];
            *needs = needs.with(soft.slots.all[slot].needs(rigid, &soft.loads, dt, farthest));
        }
    }

    /// Has the island of an awake soft body take at least the turns that a fluid does.
    pub fn keep_up_with_fluid(&mut self, slot: SoftBodySlot, intervals: u32) {
        if let Ok(place) = self.slots.binary_search(&slot) {
            let needs = &mut self.needs[self.roots[place] as usize];
            *needs = needs.with(Needs::of_fluid(intervals));
        }
    }

    /// Lists the awake soft bodies, once all that they may reach is awake too.
    fn wake_neighbours(&mut self, soft: &mut SoftBodies<D>, settings: &WorldSettings<D>, dt: f32) {
        self.slots.clear();
        self.slots.extend(soft.active.iter().filter(|&slot| soft.slots.all[slot].is_awake != 0));
        let mut done = 0;
        while done < self.slots.len() && self.slots.len() < soft.ids.len() {
            let body = &soft.slots.all[self.slots[done]];
            self.near.clear();
            soft.find(body.reach(settings, dt), Tiers::RESTING, &mut self.near);
            self.near.retain(|&other| body.may_meet(&soft.slots.all[other], settings));
            self.near.iter().for_each(|&other| soft.resume(other));
            self.slots.extend(&self.near);
            done += 1;
        }
        Slot::sort(&mut self.slots);
    }

    fn find_pairs(&mut self, soft: &SoftBodies<D>, settings: &WorldSettings<D>, dt: f32) {
        let body = |place: u32| &soft.slots.all[self.slots[place as usize]];
        let places = 0..self.slots.len() as u32;
        self.reaches.clear();
        self.reaches.extend(places.clone().map(|place| body(place).reach(settings, dt)));
        let [origin, _] = self.reaches.first().copied().unwrap_or_default().corners();
        self.local_reaches.clear();
        self.local_reaches.extend(self.reaches.iter().map(|reach| reach.seen_from(origin)));
        // This tree follows from the state alone, so its order may decide who is found first.
        let tree = self.tree.rebuild(&self.local_reaches);
        self.pairs.clear();
        for own in places {
            let end = self.pairs.len() + PAIRS_PER_BODY + SPARE_PAIRS / self.slots.len();
            tree.visit(self.local_reaches[own as usize], Vector::zero(), |other| {
                if other != own
                    && self.reaches[own as usize].overlaps(self.reaches[other as usize])
                    && body(own).may_meet(body(other), settings)
                {
                    self.pairs.push([own.min(other), own.max(other)]);
                }
                if self.pairs.len() < end { 1.0 } else { -1.0 }
            });
        }
        self.pairs.sort_unstable();
        self.pairs.dedup();
    }

    /// Those that may collide.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The slot of each, and the rate of its island.
    pub fn rates(&self) -> impl Iterator<Item = (SoftBodySlot, Rate)> {
        self.slots.iter().zip(&self.roots).map(|(&slot, &root)| (slot, self.needs[root as usize].rate()))
    }

    /// Puts the islands to sleep whose bodies are all ready to.
    pub fn sleep(
        &mut self,
        soft: &mut SoftBodies<D>,
        settings: &WorldSettings<D>,
        is_ready: impl Fn(&SoftBody<D>) -> bool,
    ) {
        self.are_restless.clear();
        self.are_restless.resize(self.slots.len(), false);
        let members = self.slots.iter().zip(&self.roots).map(|(&slot, &root)| (slot, root as usize));
        members.clone().for_each(|(slot, root)| self.are_restless[root] |= !is_ready(&soft.slots.all[slot]));
        for (slot, _) in members.filter(|&(_, root)| !self.are_restless[root]) {
            let body = &mut soft.slots.all[slot];
            body.velocities.fill(Vector::zero());
            (body.is_awake, body.top_speed) = (0, 0.0);
            soft.refile(slot, settings);
        }
    }
}

impl<D: Space> SoftBody<D> {
    fn may_meet(&self, other: &Self, settings: &WorldSettings<D>) -> bool {
        self.props.filter.allows(&other.props.filter, &settings.layer_matrix)
    }
}
