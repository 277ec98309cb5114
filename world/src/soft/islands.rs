//! Soft bodies that are near each other wake, take their substeps and sleep together.

use rockslide_core::{Aabb, Vector};

use super::store::{SoftBodies, SoftBody};
use crate::{Rules, Space};

#[derive(Default)]
pub(super) struct SoftIslands<D: Space> {
    /// What each soft body may reach in this step and its slot, sorted along one axis.
    reaches: Vec<(Aabb<D>, u32)>,
    pairs: Vec<[u32; 2]>,
    /// For each slot: the least slot of its island.
    roots: Vec<u32>,
    /// For each root: the most substeps of its island, or zero if it sleeps.
    substeps: Vec<u32>,
}

impl<D: Space> SoftIslands<D> {
    /// Wakes each island that has an awake body.
    pub fn find(&mut self, soft: &mut SoftBodies<D>, rules: &Rules<D>, dt: f32) {
        self.pairs.clear();
        self.roots.clear();
        if soft.iter().all(|(_, body)| body.is_awake == 0) {
            return;
        }
        self.find_pairs(soft, rules, dt);
        let bodies = &mut soft.slots.all;
        self.roots.extend(0..bodies.len() as u32);
        for pair in &self.pairs {
            let [a, b] = pair.map(|slot| root_of(&mut self.roots, slot));
            self.roots[a.max(b) as usize] = a.min(b);
        }
        self.substeps.clear();
        self.substeps.resize(bodies.len(), 0);
        for (slot, body) in bodies.iter().enumerate() {
            self.roots[slot] = self.roots[self.roots[slot] as usize];
            self.substeps[self.roots[slot] as usize] |= body.is_awake;
        }
        for (body, &root) in bodies.iter_mut().zip(&self.roots) {
            let substeps = &mut self.substeps[root as usize];
            if *substeps > 0 {
                (body.is_awake, *substeps) = (1, body.props.substeps.max(*substeps));
            }
        }
    }

    fn find_pairs(&mut self, soft: &SoftBodies<D>, rules: &Rules<D>, dt: f32) {
        self.reaches.clear();
        self.reaches.extend(
            soft.iter().map(|(slot, body)| (body.padded_bounds(rules).grown(body.top_speed * dt), slot)),
        );
        let spread =
            self.reaches.iter().fold(Aabb::<D>::empty(), |all, reach| all.union(reach.0)).half_extents();
        let axis = (0..D::AXES).find(|&axis| spread.axis(axis) == spread.greatest()).unwrap_or(0);
        self.reaches.sort_unstable_by(|a, b| a.0.min.axis(axis).total_cmp(&b.0.min.axis(axis)));
        for (place, &(reach, a)) in self.reaches.iter().enumerate() {
            let beside = self.reaches[place + 1..]
                .iter()
                .take_while(|other| other.0.min.axis(axis) <= reach.max.axis(axis));
            for &(_, b) in beside.filter(|other| other.0.overlaps(reach)) {
                let [one, other] = [a, b].map(|slot| &soft.slots.all[slot as usize].props.filter);
                self.pairs.extend(one.allows(other, &rules.layer_matrix).then_some([a.min(b), a.max(b)]));
            }
        }
        self.pairs.sort_unstable();
    }

    /// The slots of soft bodies that may collide.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }

    /// The slot of each awake soft body, and the substeps of its island.
    pub fn substeps(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..)
            .zip(&self.roots)
            .map(|(slot, &root)| (slot, self.substeps[root as usize]))
            .filter(|&(_, substeps)| substeps > 0)
    }

    /// Puts the islands to sleep whose bodies are all ready to.
    pub fn sleep(&mut self, soft: &mut SoftBodies<D>, is_ready: impl Fn(&SoftBody<D>) -> bool) {
        let bodies = &mut soft.slots.all;
        for (body, &root) in bodies.iter().zip(&self.roots) {
            if !is_ready(body) {
                self.substeps[root as usize] = 0;
            }
        }
        for (slot, _) in self.substeps() {
            let body = &mut bodies[slot as usize];
            body.velocities.fill(Vector::zero());
            (body.is_awake, body.top_speed) = (0, 0.0);
        }
    }
}

fn root_of(roots: &mut [u32], mut slot: u32) -> u32 {
    while roots[slot as usize] != slot {
        roots[slot as usize] = roots[roots[slot as usize] as usize];
        slot = roots[slot as usize];
    }
    slot
}
