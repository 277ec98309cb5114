//! Waking soft bodies and finding them by place, so that those that sleep cost nothing.

use rockslide_broadphase::{Tier, Tiers, WorldBox};
use rockslide_core::Error;
use rockslide_jobs::Team;

use super::SoftBodySlot;
use super::store::{SoftBodies, SoftBody};
use crate::check::ensure;
use crate::rigid::{News, WorldSettings};
use crate::space::Space;
use crate::store::{BodySlot, Slot};
use crate::systems::active::ActiveSet;

fn tier_of<D: Space>(body: &SoftBody<D>) -> Tier {
    if body.is_awake != 0 { Tier::Moving } else { Tier::Resting }
}

impl<D: Space> SoftBodies<D> {
    /// Call after a soft body comes, moves, changes its radius or falls asleep.
    pub(super) fn refile(&mut self, slot: SoftBodySlot, settings: &WorldSettings<D>) {
        let body = &self.slots.all[slot];
        let (bounds, tier) = (body.padded_bounds(settings), tier_of(body));
        if self.tree.get(slot.get()).is_some_and(|(_, old)| old == tier) {
            self.tree.set_bounds(slot.get(), bounds);
        } else {
            self.tree.insert(slot.get(), slot.get(), bounds, tier);
        }
        self.active.activate(slot);
    }

    /// Adds to `slots` the soft bodies of some tiers that may touch something within the bounds, in no order.
    pub fn find(&self, bounds: WorldBox<D>, tiers: Tiers, slots: &mut Vec<SoftBodySlot>) {
        self.tree.overlapping(bounds, tiers, |slot| {
            slots.push(Slot::new(slot));
            true
        });
    }

    /// Has a soft body simulated. It may follow its neighbours back to sleep at once.
    pub fn resume(&mut self, slot: SoftBodySlot) {
        let body = &mut self.slots.all[slot];
        (body.is_awake, body.is_paused) = (1, 0);
        self.tree.set_tier(slot.get(), Tier::Moving);
        self.active.activate(slot);
    }

    /// Wakes a soft body, or restarts the wait of one that is awake.
    pub fn wake(&mut self, slot: SoftBodySlot) {
        self.slots.all[slot].still_time = 0.0;
        self.resume(slot);
    }

    fn wake_all(&mut self) {
        for slot in self.ids.all_slots() {
            if self.ids.is_occupied(slot) && self.slots.all[slot].is_paused == 0 {
                self.wake(slot);
            }
        }
    }

    /// Wakes the soft bodies that may touch something within these bounds.
    #[inline]
    pub(super) fn wake_within(&mut self, bounds: WorldBox<D>) {
        if !self.is_empty() {
            let mut near = Vec::new();
            self.find(bounds, Tiers::ALL, &mut near);
            near.into_iter().for_each(|slot| self.wake(slot));
        }
    }

    /// Stops the awake soft bodies within some bounds. They keep their velocities.
    pub fn pause(&mut self, settings: &WorldSettings<D>, bounds: WorldBox<D>) {
        let mut near = Vec::new();
        self.find(bounds, Tiers::MOVING, &mut near);
        for slot in near {
            let body = &mut self.slots.all[slot];
            (body.is_awake, body.is_paused) = (0, 1);
            self.refile(slot, settings);
        }
    }

    pub fn unpause(&mut self, bounds: WorldBox<D>) {
        let mut near = Vec::new();
        self.find(bounds, Tiers::RESTING, &mut near);
        near.retain(|&slot| self.slots.all[slot].is_paused != 0);
        near.into_iter().for_each(|slot| self.resume(slot));
    }

    pub fn is_awake_within(&self, bounds: WorldBox<D>) -> bool {
        let mut near = Vec::new();
        self.find(bounds, Tiers::MOVING, &mut near);
        !near.is_empty()
    }

    /// The slots of the bodies that particles are anchored to. Some may have gone.
    pub fn anchor_bodies(&self) -> impl Iterator<Item = BodySlot> {
        let holds = self.iter().flat_map(|(_, body)| &body.holds).filter(|hold| !hold.is_pin());
        holds.map(|anchor| BodySlot::of(anchor.body))
    }

    pub fn hear(&mut self, news: &News<D>) {
        news.wakes_within.iter().for_each(|&bounds| self.wake_within(bounds));
        let mut sensed = Vec::new();
        news.senses_within.iter().for_each(|&bounds| self.find(bounds, Tiers::RESTING, &mut sensed));
        sensed.into_iter().for_each(|slot| self.resume(slot));
        if news.wakes_all {
            self.wake_all();
        }
        self.active.hear(news);
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.slots.all.truncate(span);
            self.tree.shrink();
            self.active = ActiveSet::of_all(&self.ids);
        }
    }

    /// Fills in the derived fields.
    pub fn derive(&mut self, settings: &WorldSettings<D>) {
        for slot in self.ids.all_slots() {
            if self.ids.is_occupied(slot) {
                self.refile(slot, settings);
            }
        }
        self.tree.maintain(&Team::inline());
    }

    pub fn audit_tree(&self, settings: &WorldSettings<D>) -> Result<(), Error> {
        for (slot, body) in (0..).zip(self.slots.all.iter()) {
            let expected = (body.len() > 0).then(|| (body.padded_bounds(settings), tier_of(body)));
            ensure!(self.tree.get(slot) == expected, "soft body {slot} is misplaced in its tree");
        }
        Ok(())
    }
}
