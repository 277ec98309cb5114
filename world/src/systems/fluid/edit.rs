//! Fluids and their particles coming, going and changing.

use std::borrow::Cow;

use rockslide_core::error::{invalid, limit, stale};
use rockslide_core::{Bits64, Error, Handle, Lanes, Vector};
use rockslide_fluid::tuning::MAX_PARTICLES;
use rockslide_solver::Placement;

use super::query::Volume;
use super::store::{Fluid, NEVER, earlier, time_of};
use super::tuning::{CELL_WIDTH, LARGE_BATCH, MAX_CROWDING, MAX_FLUIDS, MAX_PRESSURE};
use super::{FluidId, FluidProps, FluidScratch, FluidSlot, Fluids, Particle};
use crate::rigid::{Port, WorldSettings};
use crate::space::Space;
use crate::store::heap::Heap;
use crate::systems::soft::SoftBodies;

/// A change to the fluids of a world.
#[derive(Clone, Debug)]
pub enum FluidEdit<'a, D: Space> {
    /// Makes a fluid with some particles.
    Add(FluidProps, Cow<'a, [Particle<D>]>),
    /// Removes a fluid.
    Remove(FluidId),
    /// Replaces its settings.
    Props(FluidId, FluidProps),
    /// Adds particles: all of them or none.
    Emit(FluidId, Cow<'a, [Particle<D>]>),
    /// Adds particles like this one wherever a geometry has room for them.
    Fill(FluidId, D::Geometry, Placement<D>, Particle<D>),
    /// Removes the particles in a geometry.
    Drain(FluidId, D::Geometry, Placement<D>),
    /// Removes the particles with these indices.
    RemoveParticles(FluidId, Cow<'a, [u64]>),
    /// Removes all particles.
    Clear(FluidId),
    /// Replaces a particle.
    SetParticle(FluidId, u64, Particle<D>),
    /// Wakes a fluid.
    Wake(FluidId),
}

impl<D: Space> Fluid<D> {
    pub(super) fn checked_index(&self, index: u64) -> Result<usize, Error> {
        let refusal = || {
            invalid("a particle's index", index, format_args!("less than the fluid's length, {}", self.len()))
        };
        if index < self.len() as u64 { Ok(index as usize) } else { Err(refusal()) }
    }

    /// Refuses more particles than it, or a world that has `total`, has room for.
    pub(super) fn check_room(&self, more: usize, total: usize) -> Result<(), Error> {
        let (own, all) = (self.len().saturating_add(more), total.saturating_add(more));
        if own > self.props.max_particles as usize {
            let allowed = format_args!("at most its max_particles, {}", self.props.max_particles);
            return Err(limit("the number of a fluid's particles", own, allowed));
        }
        if all > MAX_PARTICLES {
            return Err(limit(
                "the number of particles in all fluids",
                all,
                format_args!("at most {MAX_PARTICLES}"),
            ));
        }
        Ok(())
    }

    /// Refuses the positions from `first` on if they crowd a place.
    fn check_crowding(&self, first: usize) -> Result<(), Error> {
        let most = MAX_CROWDING * (CELL_WIDTH as usize).pow(D::AXES as u32);
        self.first_crowded(first, most).map_or(Ok(()), |index| {
            let at: Vec<f64> = (0..D::AXES).map(|axis| self.positions[index].axis(axis)).collect();
            Err(limit(
                format_args!("the number of particles in the cell {CELL_WIDTH} spacings wide at {at:?}"),
                most + 1,
                format_args!("at most {most}"),
            ))
        })
    }

    /// Makes it stiff enough for its particles from `first` on, as if they stood on each other, but at most `depth` deep.
    pub(super) fn expect_load(&mut self, first: usize, depth: f32, settings: &WorldSettings<D>) {
        let material = self.props.material(settings);
        let down = material.gravity.direction_or(Vector::zero());
        let heights =
            self.positions[first..].iter().map(|&position| (position - self.positions[first]).dot(down));
        let (top, bottom) =
            heights.fold((0.0, 0.0), |(top, bottom), own| (own.at_most(top), own.at_least(bottom)));
        let load = material.pressure_under((bottom - top + material.spacing).at_most(depth));
        self.load = self.load.at_least(load).at_most(MAX_PRESSURE);
    }

    fn emit(
        &mut self,
        particles: &[Particle<D>],
        (total, clock): (usize, f64),
        settings: &WorldSettings<D>,
    ) -> Result<(), Error> {
        self.check_room(particles.len(), total)?;
        particles.iter().try_for_each(Particle::validate)?;
        if particles.is_empty() {
            return Ok(());
        }
        let first = self.len();
        self.positions.resize(first + particles.len());
        self.positions[first..].iter_mut().zip(particles).for_each(|(own, new)| *own = new.position);
        if let Err(refusal) = self.check_crowding(first) {
            self.positions.resize(first);
            self.grid.forget();
            return Err(refusal);
        }
        self.lengthen();
        (first..).zip(particles).for_each(|(index, particle)| self.set(index, particle, clock));
        // After a batch that makes most of the fluid, the grid would only take up memory.
        if particles.len() > first.max(LARGE_BATCH) {
            self.grid.shrink();
        }
        // They may be rain, which is tall and weighs little.
        self.expect_load(first, 2.0 * self.props.spacing * (particles.len() as f32).sqrt(), settings);
        Ok(())
    }
}

impl<D: Space> Fluids<D> {
    pub fn slot(&self, id: FluidId) -> Result<FluidSlot, Error> {
        if self.ids.contains(id.0) { Ok(FluidSlot::of(id)) } else { Err(stale(id)) }
    }

    pub fn edit(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        edit: &FluidEdit<'_, D>,
        scratch: &mut FluidScratch<D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        scratch.indices.clear();
        match *edit {
            FluidEdit::Add(props, ref particles) => {
                made.push(self.add(props, particles, rigid.settings())?)
            }
            FluidEdit::Props(id, props) => self.set_props(rigid, soft, self.slot(id)?, props, scratch)?,
            FluidEdit::Emit(id, ref particles) => {
                let (slot, world) = (self.slot(id)?, (self.particles(), time_of(self.clock)));
                self.slots.all[slot].emit(particles, world, rigid.settings())?;
                self.note_added(slot, particles.len());
            }
            FluidEdit::Fill(id, ref geometry, placement, ref like) => {
                self.fill((rigid, soft), self.slot(id)?, &Volume::new(geometry, placement)?, like, scratch)?;
            }
            FluidEdit::Drain(id, ref geometry, placement) => {
                let slot = self.slot(id)?;
                Volume::new(geometry, placement)?
                    .visit(&self.slots.all[slot], &mut |index| scratch.indices.push(index as u32));
                self.remove_particles(rigid, soft, slot, scratch);
            }
            FluidEdit::RemoveParticles(id, ref indices) => {
                let slot = self.slot(id)?;
                for &index in indices.iter() {
                    scratch.indices.push(self.slots.all[slot].checked_index(index)? as u32);
                }
                self.remove_particles(rigid, soft, slot, scratch);
            }
            FluidEdit::Clear(id) | FluidEdit::Remove(id) => {
                let slot = self.slot(id)?;
                scratch.indices.extend(0..self.slots.all[slot].len() as u32);
                self.remove_particles(rigid, soft, slot, scratch);
                if let FluidEdit::Remove(_) = edit {
                    self.slots.all[slot] = Fluid::default();
                    self.ids.free(slot);
                }
            }
            FluidEdit::SetParticle(id, index, ref particle) => {
                self.set_particle(self.slot(id)?, index, particle)?
            }
            FluidEdit::Wake(id) => self.wake(self.slot(id)?),
        }
        Ok(())
    }

    fn add(
        &mut self,
        props: FluidProps,
        particles: &[Particle<D>],
        settings: &WorldSettings<D>,
    ) -> Result<Handle, Error> {
        props.validate()?;
        if self.ids.len() == MAX_FLUIDS {
            return Err(limit("the number of fluids", MAX_FLUIDS + 1, format_args!("at most {MAX_FLUIDS}")));
        }
        let mut fluid = Fluid { props, ..Fluid::default() };
        fluid.emit(particles, (self.particles(), time_of(self.clock)), settings)?;
        let handle = self.ids.allocate();
        self.slots.all.grow_to(self.ids.span());
        self.slots.all[FluidSlot::of(handle)] = fluid;
        self.note_added(FluidSlot::of(handle), particles.len());
        Ok(handle)
    }

    pub(super) fn note_added(&mut self, slot: FluidSlot, count: usize) {
        if count > 0 {
            self.total += count as u32;
            self.wake(slot);
        }
    }

    fn set_props(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        slot: FluidSlot,
        props: FluidProps,
        scratch: &mut FluidScratch<D>,
    ) -> Result<(), Error> {
        props.validate()?;
        let (old, len) = (self.slots.all[slot].props, self.slots.all[slot].len());
        if len > 0 && props.spacing != old.spacing {
            return Err(invalid(
                "spacing",
                props.spacing,
                format_args!("{} while the fluid has particles", old.spacing),
            ));
        }
        if len > props.max_particles as usize {
            return Err(invalid(
                "max_particles",
                props.max_particles,
                format_args!("at least the fluid's length, {len}"),
            ));
        }
        if props.filter != old.filter {
            self.wake_around(rigid, soft, slot, scratch);
        }
        let fluid = &mut self.slots.all[slot];
        fluid.props = props;
        if !props.is_sand() {
            fluid.shears.clear();
        }
        if (FluidProps { user_data: old.user_data, color: old.color, ..props }) != old {
            self.wake(slot);
        }
        Ok(())
    }

    fn set_particle(&mut self, slot: FluidSlot, index: u64, particle: &Particle<D>) -> Result<(), Error> {
        let (clock, fluid) = (time_of(self.clock), &mut self.slots.all[slot]);
        let index = fluid.checked_index(index)?;
        particle.validate()?;
        let old = fluid.particle(index, clock);
        if particle.position != old.position {
            let allowed = "where it is: remove it and emit another to move it";
            return Err(invalid("a particle's position", "another", allowed));
        }
        // A lifetime that is read and written back has been rounded.
        let deadline = fluid.deadlines.get(index).copied().filter(|_| particle.lifetime == old.lifetime);
        fluid.set(index, particle, clock);
        if let Some(deadline) = deadline {
            fluid.deadlines[index] = deadline;
            fluid.first_deadline =
                Bits64::new(earlier(time_of(fluid.first_deadline), time_of(deadline)).to_bits());
        }
        if (particle.velocity - old.velocity).length_squared() > 0.0 {
            self.wake(slot)
        } else {
            self.refile(slot)
        }
        Ok(())
    }

    /// Wakes all that a fluid may be holding up.
    fn wake_around(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        slot: FluidSlot,
        scratch: &mut FluidScratch<D>,
    ) {
        let fluid = &self.slots.all[slot];
        if fluid.len() > 0 {
            fluid.wake_bodies(rigid, soft, 0.0, scratch);
            let bounds = fluid.padded_bounds();
            self.wake(slot);
            self.wake_within(bounds);
        }
    }

    /// Removes the particles that the scratch lists, in any order.
    fn remove_particles(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        slot: FluidSlot,
        scratch: &mut FluidScratch<D>,
    ) {
        if scratch.indices.is_empty() {
            return;
        }
        scratch.indices.sort_unstable();
        scratch.indices.dedup();
        self.wake_around(rigid, soft, slot, scratch);
        self.slots.all[slot].remove(&scratch.indices);
        self.total -= scratch.indices.len() as u32;
        self.refile(slot);
    }

    /// Moves the clock on, and removes the particles whose time has come. Those of a paused fluid wait until it resumes.
    pub(super) fn age(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        dt: f32,
        scratch: &mut FluidScratch<D>,
    ) {
        let clock = time_of(self.clock) + f64::from(dt);
        let is_due = |deadline: f64| deadline != NEVER && deadline <= clock;
        self.clock = Bits64::new(clock.to_bits());
        if !is_due(self.first_deadline) {
            return;
        }
        self.first_deadline = NEVER;
        for slot in self.ids.all_slots() {
            if self.slots.all[slot].is_paused != 0 {
                continue;
            }
            if is_due(time_of(self.slots.all[slot].first_deadline)) {
                let (fluid, mut first) = (&mut self.slots.all[slot], NEVER);
                scratch.indices.clear();
                for (index, deadline) in (0..).zip(fluid.deadlines.iter().copied().map(time_of)) {
                    if is_due(deadline) {
                        scratch.indices.push(index)
                    } else {
                        first = earlier(first, deadline)
                    }
                }
                fluid.first_deadline = Bits64::new(first.to_bits());
                self.remove_particles(rigid, soft, slot, scratch);
            }
            self.first_deadline = earlier(self.first_deadline, time_of(self.slots.all[slot].first_deadline));
        }
    }
}
