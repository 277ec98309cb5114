//! Particle fluids and sand.

mod def;
mod view;
mod view_mut;

use std::borrow::{Borrow, Cow};

pub use def::{FluidDef, ParticleDef};
pub use rockslide_world::FluidId;
use rockslide_world::base::Error;
use rockslide_world::{self as engine, Edit, FluidEdit, with_default_fenv};
pub use view::{Fluid, ParticleInstance};
pub use view_mut::FluidMut;

use super::World;
use super::convert::Engine;
use super::math::{D, Position, Vector};
use super::world::Apply;

/// Where a ray or sweep first meets a particle of a fluid.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FluidHit {
    /// The fluid.
    pub fluid: FluidId,
    /// The index of the particle.
    pub particle: usize,
    /// The point on the particle. If the cast starts in it, its centre.
    pub point: Position,
    /// The unit normal out of the particle. It is zero if the cast starts in it.
    pub normal: Vector,
    /// The share of the translation before the hit, from 0 to 1.
    pub fraction: f32,
    /// The length of that share.
    pub distance: f32,
}

impl FluidHit {
    pub(super) fn nearest(
        world: &engine::World<D>,
        cast: &engine::Cast<'_, D>,
        filter: &engine::QueryFilter,
    ) -> Result<Option<Self>, Error> {
        with_default_fenv(|| Ok(world.counted(world.systems().cast_at_fluids(cast, filter))?.map(Self::of)))
    }

    fn of(
        engine::FluidHit { fluid, particle, fraction, distance, point, normal }: engine::FluidHit<D>,
    ) -> Self {
        Self { fluid, particle, point: point.public(), normal: normal.public(), fraction, distance }
    }
}

impl World {
    /// Adds a fluid. Then [`fill`](FluidMut::fill) it, or [`emit`](FluidMut::emit) particles.
    pub fn add_fluid(&mut self, def: impl Borrow<FluidDef>) -> Result<FluidId, Error> {
        self.add_fluid_def(def.borrow())
    }

    fn add_fluid_def(&mut self, def: &FluidDef) -> Result<FluidId, Error> {
        let particles = def.particles.iter().copied().map(Engine::of).collect();
        self.engine
            .edit(Edit::Fluid(FluidEdit::Add(def.props(), Cow::Owned(particles))))
            .map(|made| FluidId(made[0]))
    }

    /// Removes a fluid with its particles, and wakes what it touched. Returns whether it was there.
    pub fn remove_fluid(&mut self, id: FluidId) -> bool {
        self.contains(id) && self.engine.edit(Edit::Fluid(FluidEdit::Remove(id))).is_ok()
    }

    /// A fluid, to read.
    pub fn fluid(&self, id: FluidId) -> Result<Fluid<'_>, Error> {
        self.engine.systems().fluid(id).map(Fluid)
    }

    /// A fluid, to change.
    pub fn fluid_mut(&mut self, id: FluidId) -> Result<FluidMut<'_>, Error> {
        self.engine.systems().fluid(id)?;
        Ok(FluidMut { world: &mut self.engine, id })
    }

    /// All fluids, by ascending slot.
    pub fn fluids(&self) -> impl Iterator<Item = Fluid<'_>> {
        self.engine.systems().fluids().map(Fluid)
    }
}
