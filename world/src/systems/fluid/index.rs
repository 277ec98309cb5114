//! Waking fluids and finding them by place, so that those that sleep cost nothing.

use rockslide_broadphase::{Tier, Tiers, WorldBox};
use rockslide_core::Error;
use rockslide_jobs::Team;

use super::store::{Fluid, earlier, time_of};
use super::{FluidScratch, FluidSlot, Fluids};
use crate::check::ensure;
use crate::rigid::{News, Port, Rigid};
use crate::space::Space;
use crate::store::{ShapeSlot, Slot};
use crate::systems::active::ActiveSet;
use crate::systems::soft::SoftBodies;

impl<D: Space> Fluid<D> {
    fn entry(&self) -> Option<(WorldBox<D>, Tier)> {
        let tier = if self.is_awake != 0 { Tier::Moving } else { Tier::Resting };
        (self.len() > 0).then(|| (self.padded_bounds(), tier))
    }

    /// Wakes the sleeping bodies, rigid and soft, that a particle would feel after going some way.
    pub(super) fn wake_bodies(
        &self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        way: f32,
        scratch: &mut FluidScratch<D>,
    ) {
        let FluidScratch { bodies, soft_bodies, .. } = scratch;
        let (reach, range) = (self.padded_bounds().grown(way), self.feeling_range() + way);
        rigid.overlapping(reach, Tiers::RESTING, |shape| {
            let body = rigid.collider(shape).body;
            if rigid.body_info(body).props.is_dynamic()
                && self.meets(rigid, shape)
                && self.has_particle_within(rigid.fat_box(shape).grown(range))
            {
                bodies.push(body);
            }
            true
        });
        Slot::sort(bodies);
        bodies.drain(..).for_each(|body| rigid.wake(body));

        soft.find(reach, Tiers::RESTING, soft_bodies);
        for slot in soft_bodies.drain(..) {
            let (body, settings) = (soft.get(slot), rigid.settings());
            if self.props.filter.allows(&body.props.filter, &settings.layer_matrix)
                && self.has_particle_within(body.padded_bounds(settings).grown(range))
            {
                soft.wake(slot);
            }
        }
    }
}

impl<D: Space> Fluids<D> {
    /// Call after a fluid moves, gains or loses particles, wakes or falls asleep.
    pub(super) fn refile(&mut self, slot: FluidSlot) {
        let fluid = &self.slots.all[slot];
        match (fluid.entry(), self.tree.get(slot.get())) {
            (Some((bounds, tier)), Some((_, old))) if tier == old => self.tree.set_bounds(slot.get(), bounds),
            (Some((bounds, tier)), _) => self.tree.insert(slot.get(), slot.get(), bounds, tier),
            (None, Some(_)) => self.tree.remove(slot.get()),
            (None, None) => {}
        }
        self.first_deadline = earlier(self.first_deadline, time_of(fluid.first_deadline));
        self.active.activate(slot);
    }

    /// Visits the fluids of some tiers that may feel something within the bounds, in no set order.
    pub(super) fn visit_near(
        &self,
        bounds: WorldBox<D>,
        tiers: Tiers,
        visit: &mut dyn FnMut(FluidSlot, &Fluid<D>),
    ) {
        if self.total > 0 {
            self.tree.overlapping(bounds, tiers, |slot| {
                visit(Slot::new(slot), &self.slots.all[FluidSlot::new(slot)]);
                true
            });
        }
    }

    /// Whether a shape has a particle within about this distance that it collides with.
    pub fn is_near(&self, rigid: &Rigid<D>, shape: ShapeSlot, distance: f32) -> bool {
        let (bounds, mut is_near) = (rigid.fat_box(shape).grown(distance), false);
        self.visit_near(bounds, Tiers::ALL, &mut |_, fluid| {
            is_near = is_near
                || fluid.meets(rigid, shape)
                    && fluid.has_particle_within(bounds.grown(fluid.feeling_range()));
        });
        is_near
    }

    /// Has a fluid simulated. It may go back to sleep at once.
    pub(super) fn resume(&mut self, slot: FluidSlot) {
        let fluid = &mut self.slots.all[slot];
        (fluid.is_awake, fluid.is_paused) = (u32::from(fluid.len() > 0), 0);
        self.refile(slot);
    }

    /// Wakes a fluid, or restarts the wait of one that is awake.
    pub(super) fn wake(&mut self, slot: FluidSlot) {
        self.slots.all[slot].still_time = 0.0;
        self.resume(slot);
    }

    /// Wakes the fluids that may feel something within these bounds.
    pub(super) fn wake_within(&mut self, bounds: WorldBox<D>) {
        let near =
            self.reaching_into(bounds, Tiers::ALL, |fluid| fluid.is_awake == 0 || fluid.still_time != 0.0);
        near.into_iter().for_each(|slot| self.wake(slot));
    }

    /// The fluids of some tiers that pass a test, and have a particle that may feel something within the bounds.
    fn reaching_into(
        &self,
        bounds: WorldBox<D>,
        tiers: Tiers,
        test: fn(&Fluid<D>) -> bool,
    ) -> Vec<FluidSlot> {
        let mut near = Vec::new();
        self.visit_near(bounds, tiers, &mut |slot, fluid| {
            let is_reached = test(fluid) && fluid.has_particle_within(bounds.grown(fluid.feeling_range()));
            near.extend(is_reached.then_some(slot));
        });
        near
    }

    /// Stops the awake fluids that reach into some bounds.
    pub fn pause(&mut self, bounds: WorldBox<D>) {
        for slot in self.reaching_into(bounds, Tiers::MOVING, |_| true) {
            let fluid = &mut self.slots.all[slot];
            (fluid.is_awake, fluid.is_paused) = (0, 1);
            self.refile(slot);
        }
    }

    pub fn unpause(&mut self, bounds: WorldBox<D>) {
        let near = self.reaching_into(bounds, Tiers::RESTING, |fluid| fluid.is_paused != 0);
        near.into_iter().for_each(|slot| self.resume(slot));
    }

    pub fn is_awake_within(&self, bounds: WorldBox<D>) -> bool {
        !self.reaching_into(bounds, Tiers::MOVING, |_| true).is_empty()
    }

    #[inline]
    pub fn hear(&mut self, rigid: &Rigid<D>, news: &News<D>) {
        if self.total == 0 {
            return;
        }
        // One edit of a grid comes in several patches.
        let changed = news.wakes_within.iter().copied().reduce(WorldBox::union);
        for &bounds in &news.wakes_within {
            self.wake_within(bounds);
            self.unearth(rigid, bounds, changed.unwrap_or(bounds));
        }
        for slot in self.ids.all_slots().take_while(|_| news.wakes_all) {
            if self.slots.all[slot].len() > 0 && self.slots.all[slot].is_paused == 0 {
                self.wake(slot);
            }
        }
    }

    /// Lists the awake fluids, ascending.
    pub(super) fn list_awake(&mut self, slots: &mut Vec<FluidSlot>) {
        self.active.sift(|slot| self.slots.all[slot].is_awake != 0, |_| [], slots);
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.slots.all.truncate(span);
            self.tree.shrink();
            self.active = ActiveSet::of_all(&self.ids);
        }
    }

    /// Fills in the derived fields.
    pub fn derive(&mut self) {
        self.ids.all_slots().for_each(|slot| self.refile(slot));
        self.total = self.iter().map(|(_, fluid)| fluid.len() as u32).sum();
        self.tree.maintain(&Team::inline());
    }

    pub fn audit_derived(&self) -> Result<(), Error> {
        self.active.audit(&self.ids, &|slot| self.slots.all[slot].is_awake != 0)?;
        for (slot, fluid) in (0..).zip(self.slots.all.iter()) {
            ensure!(self.tree.get(slot) == fluid.entry(), "fluid {slot} is misplaced in its tree");
        }
        ensure!(
            self.particles() == self.iter().map(|(_, fluid)| fluid.len()).sum(),
            "the particles of fluids are miscounted"
        );
        Ok(())
    }
}
