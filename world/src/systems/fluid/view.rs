//! Reading fluids.

use rockslide_core::{Error, Position, ShapeId};

use super::query::Volume;
use super::store::{Fluid, time_of};
use super::{FluidId, FluidProps, FluidSlot, Particle};
use crate::rigid::ShapeProps;
use crate::space::Space;
use crate::systems::SystemsView;

/// One fluid of a world.
#[derive(Clone, Copy)]
pub struct FluidView<'a, D: Space> {
    world: SystemsView<'a, D>,
    slot: FluidSlot,
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// Whether a fluid exists.
    pub fn has_fluid(self, id: FluidId) -> bool {
        self.systems.fluids.ids.contains(id.0)
    }

    /// A fluid.
    pub fn fluid(self, id: FluidId) -> Result<FluidView<'a, D>, Error> {
        self.misuse.counted(self.systems.fluids.slot(id)).map(move |slot| self.fluid_in(slot))
    }

    /// The fluid in a slot that is known to be occupied.
    pub fn fluid_in(self, slot: FluidSlot) -> FluidView<'a, D> {
        FluidView { world: self, slot }
    }

    /// All fluids, by ascending slot.
    pub fn fluids(self) -> impl Iterator<Item = FluidView<'a, D>> {
        self.systems.fluids.ids.iter().map(move |slot| self.fluid_in(slot))
    }
}

impl<'a, D: Space> FluidView<'a, D> {
    fn fluid(self) -> &'a Fluid<D> {
        &self.world.systems.fluids.slots.all[self.slot]
    }

    /// Its id.
    pub fn id(self) -> FluidId {
        FluidId(self.world.systems.fluids.ids.handle(self.slot))
    }

    /// Its settings.
    pub fn props(self) -> FluidProps {
        self.fluid().props
    }

    /// The coordinates of each particle in turn.
    pub fn coordinates(self) -> &'a [f64] {
        self.fluid().positions.coordinates()
    }

    /// The velocity of each particle.
    pub fn velocities(self) -> &'a [D::Vector<f32>] {
        &self.fluid().velocities
    }

    /// How far each went in the last step.
    pub fn moves(self) -> &'a [D::Vector<f32>] {
        &self.fluid().moves
    }

    /// The pressure at each.
    pub fn pressures(self) -> &'a [f32] {
        &self.fluid().pressures
    }

    /// The colour of each, or nothing if none has one.
    pub fn colors(self) -> &'a [u32] {
        &self.fluid().colors
    }

    /// All of one particle.
    pub fn particle(self, index: usize) -> Result<Particle<D>, Error> {
        let index = self.world.misuse.counted(self.fluid().checked_index(index as u64))?;
        Ok(self.fluid().particle(index, time_of(self.world.systems.fluids.clock)))
    }

    /// All particles.
    pub fn particles(self) -> impl ExactSizeIterator<Item = Particle<D>> + use<'a, D> {
        let (fluid, clock) = (self.fluid(), time_of(self.world.systems.fluids.clock));
        (0..fluid.len()).map(move |index| fluid.particle(index, clock))
    }

    /// The mass of a particle.
    pub fn particle_mass(self) -> f32 {
        self.props().density * self.props().material(self.world.rigid.settings()).volume()
    }

    /// The least and the greatest corner of a box that holds the centres of all particles, if there are any.
    pub fn corners(self) -> Option<[Position<D>; 2]> {
        (self.fluid().len() > 0).then(|| [self.fluid().low, self.fluid().high])
    }

    /// Whether the next step simulates it.
    pub fn is_awake(self) -> bool {
        self.fluid().is_awake != 0
    }

    /// Whether it is paused, and so stands still for all its last moves.
    pub fn is_paused(self) -> bool {
        self.fluid().is_paused != 0
    }

    /// The number of particles whose centres are in a shape, if that is enabled and their filters agree.
    pub fn count_in(self, shape: ShapeId) -> Result<usize, Error> {
        let rigid = self.world.rigid;
        let shape = self.world.misuse.counted(rigid.shape_slot(shape))?;
        let (props, mut count) = (rigid.shape_props(shape), 0);
        if rigid.is_enabled(rigid.collider(shape).body)
            && !props.has(ShapeProps::<D>::DISABLED)
            && self.props().filter.allows(&props.filter, &rigid.settings().layer_matrix)
        {
            Volume::of_shape(rigid, shape).visit(self.fluid(), &mut |_| count += 1);
        }
        Ok(count)
    }

    /// Passes a result through, and counts it if it is a refusal that a correct program never meets.
    pub fn counted<T>(self, result: Result<T, Error>) -> Result<T, Error> {
        self.world.misuse.counted(result)
    }
}
