//! Changing a fluid.

use std::borrow::{Borrow, Cow};

use rockslide_world::base::Error;
use rockslide_world::{self as engine, Edit, FluidEdit, FluidId, FluidView, Particle, Placement, Slot};

use super::super::Geometry;
use super::super::convert::{Engine, placement};
use super::super::math::{D, IntoPosition, IntoRotation, IntoVector};
use super::super::world::Apply;
use super::{FluidDef, ParticleDef};

/// A fluid, to read and change. A change wakes it, unless that is only of a colour, a lifetime or user data.
pub struct FluidMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: FluidId,
}

impl FluidMut<'_> {
    pub(super) fn view(&self) -> FluidView<'_, D> {
        self.world.systems().fluid_in(Slot::of(self.id))
    }

    /// Returns how many particles came or went.
    fn edit(&mut self, edit: FluidEdit<'_, D>) -> Result<usize, Error> {
        let before = self.len();
        self.world.edit(Edit::Fluid(edit))?;
        Ok(self.len().abs_diff(before))
    }

    fn edit_particle(
        &mut self,
        index: usize,
        change: &dyn Fn(ParticleDef) -> ParticleDef,
    ) -> Result<(), Error> {
        let particle = Engine::of(change(self.particle(index)?));
        self.edit(FluidEdit::SetParticle(self.id, index as u64, particle)).map(drop)
    }

    /// Replaces its settings, and ignores the def's particles. The spacing may change only while it is empty.
    pub fn set_settings(&mut self, settings: impl Borrow<FluidDef>) -> Result<(), Error> {
        self.edit(FluidEdit::Props(self.id, settings.borrow().props())).map(drop)
    }

    /// Fills a convex geometry or a compound with particles at rest, and returns how many were added.
    ///
    /// They stand on a lattice along the geometry's axes. Places are left out that are in a shape or a soft body, under a
    /// height field, or taken by a particle, if the fluid collides with that.
    pub fn fill(
        &mut self,
        geometry: &Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
    ) -> Result<usize, Error> {
        self.fill_with(geometry, position, rotation, ParticleDef::default())
    }

    /// Does [`fill`](Self::fill) with particles that are `like` this one in all but their position.
    ///
    /// With a velocity, and called before each step, it is a tap. Make the geometry at least as long as a step's flow,
    /// rounded up to whole spacings.
    pub fn fill_with(
        &mut self,
        geometry: &Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
        like: impl Borrow<ParticleDef>,
    ) -> Result<usize, Error> {
        self.fill_at(geometry, placement(position, rotation), like.borrow())
    }

    fn fill_at(
        &mut self,
        geometry: &Geometry,
        placement: Placement<D>,
        like: &ParticleDef,
    ) -> Result<usize, Error> {
        self.edit(FluidEdit::Fill(self.id, geometry.0.clone(), placement, Engine::of(*like)))
    }

    /// Adds one particle, whatever is there, and returns its index.
    ///
    /// It is refused where the fluid would be eight times as dense as at rest.
    pub fn emit(&mut self, particle: impl Borrow<ParticleDef>) -> Result<usize, Error> {
        self.emit_slice(&[Engine::of(*particle.borrow())]).map(|()| self.len() - 1)
    }

    /// Adds all of these particles, or none if one is refused.
    pub fn emit_batch(
        &mut self,
        particles: impl IntoIterator<Item = impl Borrow<ParticleDef>>,
    ) -> Result<(), Error> {
        // One more than there is room for is enough to be refused.
        let most = self.view().props().max_particles as usize - self.len() + 1;
        self.emit_slice(
            &particles.into_iter().take(most).map(|def| Engine::of(*def.borrow())).collect::<Vec<_>>(),
        )
    }

    fn emit_slice(&mut self, particles: &[Particle<D>]) -> Result<(), Error> {
        self.edit(FluidEdit::Emit(self.id, Cow::Borrowed(particles))).map(drop)
    }

    /// Removes the particles whose centres are in a geometry, which may be a half-space, and returns how many.
    pub fn drain(
        &mut self,
        geometry: &Geometry,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
    ) -> Result<usize, Error> {
        self.drain_at(geometry, placement(position, rotation))
    }

    fn drain_at(&mut self, geometry: &Geometry, placement: Placement<D>) -> Result<usize, Error> {
        self.edit(FluidEdit::Drain(self.id, geometry.0.clone(), placement))
    }

    /// Removes the particles with these indices, in any order. One call takes about as long for many as for one.
    pub fn remove_particles(&mut self, indices: &[usize]) -> Result<(), Error> {
        self.edit(FluidEdit::RemoveParticles(self.id, indices.iter().map(|&index| index as u64).collect()))
            .map(drop)
    }

    /// Removes all particles.
    pub fn clear(&mut self) {
        let outcome = self.edit(FluidEdit::Clear(self.id));
        debug_assert!(outcome.is_ok(), "the fluid exists while it is borrowed");
    }

    /// Sets the velocity of one particle.
    pub fn set_particle_velocity(&mut self, index: usize, velocity: impl IntoVector) -> Result<(), Error> {
        let velocity = velocity.into_vector();
        self.edit_particle(index, &|particle| ParticleDef { velocity, ..particle })
    }

    /// Sets the seconds that one particle has left, or with `None` lets it stay.
    pub fn set_particle_lifetime(&mut self, index: usize, lifetime: Option<f32>) -> Result<(), Error> {
        self.edit_particle(index, &|particle| ParticleDef { lifetime, ..particle })
    }

    /// Sets the colour of one particle.
    pub fn set_particle_color(&mut self, index: usize, color: [u8; 4]) -> Result<(), Error> {
        self.edit_particle(index, &|particle| particle.color(color))
    }

    /// Sets the game's own number of one particle.
    pub fn set_particle_user_data(&mut self, index: usize, user_data: u64) -> Result<(), Error> {
        self.edit_particle(index, &|particle| particle.user_data(user_data))
    }

    /// Wakes it, or restarts its wait for sleep.
    pub fn wake(&mut self) {
        let outcome = self.edit(FluidEdit::Wake(self.id));
        debug_assert!(outcome.is_ok(), "the fluid exists while it is borrowed");
    }
}
