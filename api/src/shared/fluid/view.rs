//! Reading a fluid.

use rockslide_world::base::bytemuck::cast_slice;
use rockslide_world::base::error::check_range;
use rockslide_world::base::{self, Error, ShapeId};
use rockslide_world::{
    FluidId, FluidView, Placement, checked_placement, with_default_fenv, with_default_rounding,
};

use super::super::Bounds;
use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, NO_ROTATION, Position, Vector};
use super::{FluidDef, FluidMut, ParticleDef};

/// A fluid, to read.
///
/// Its particles are numbered in the order of their coming. When some go, those after them move up.
#[derive(Clone, Copy)]
pub struct Fluid<'w>(pub(super) FluidView<'w, D>);

debug_as_id!(Fluid, FluidMut);

/// A particle in the form that instanced drawing wants.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParticleInstance {
    /// Its centre, measured from the camera.
    pub position: Vector,
    /// How it moves.
    pub velocity: Vector,
    /// Its own colour, or else that of its fluid.
    pub color: [u8; 4],
}

/// Gives both views the readers whose results borrow: the world for one, and the view for the other.
macro_rules! borrowing_readers {
    ($($(#[$doc:meta])* fn $name:ident($view:ident) -> [$item:ty] $body:block)*) => {
        impl<'w> Fluid<'w> {
            $($(#[$doc])* pub fn $name(&self) -> &'w [$item] { let $view = self.0; $body })*
        }
        impl FluidMut<'_> {
            $($(#[$doc])* pub fn $name(&self) -> &[$item] { Fluid(self.view()).$name() })*
        }
    };
}

borrowing_readers! {
    /// Where each particle is.
    fn positions(view) -> [Position] { cast_slice(view.coordinates()) }
    /// The velocity of each particle.
    fn velocities(view) -> [Vector] { cast_slice(view.velocities()) }
    /// The pressure at each particle. It is noisy, so take a mean.
    fn pressures(view) -> [f32] { view.pressures() }
}

impl<'w> Fluid<'w> {
    fn view(&self) -> FluidView<'w, D> {
        self.0
    }

    #[inline(never)]
    fn fill_instances(
        self,
        camera: Placement<D>,
        alpha: f32,
        instances: &mut Vec<ParticleInstance>,
    ) -> Result<(), Error> {
        with_default_fenv(|| {
            self.0.counted(checked_placement(camera).and(check_range("alpha", alpha, 0.0, 1.0)))?;
            let (colors, usual) = (self.0.colors(), self.0.props().color);
            let positions = cast_slice::<_, base::Position<D>>(self.0.coordinates());
            let motions = positions.iter().zip(self.0.moves()).zip(self.velocities());
            let lag = if self.0.is_paused() { 0.0 } else { 1.0 - alpha };
            instances.clear();
            instances.extend(motions.enumerate().map(|(index, ((&position, &moved), &velocity))| {
                ParticleInstance {
                    position: ((position - camera.position) - moved * lag).public(),
                    velocity,
                    color: colors.get(index).copied().filter(|&own| own != 0).unwrap_or(usual).to_le_bytes(),
                }
            }));
            Ok(())
        })
    }
}

for_both_views! {
    impl Fluid, FluidMut {
        /// Its id.
        pub fn id(&self) -> FluidId {
            self.view().id()
        }

        /// The number of its particles.
        pub fn len(&self) -> usize {
            self.view().velocities().len()
        }

        /// Whether it has none.
        pub fn is_empty(&self) -> bool {
            self.len() == 0
        }

        /// Where one particle is.
        pub fn position(&self, index: usize) -> Result<Position, Error> {
            self.particle(index).map(|particle| particle.position)
        }

        /// The velocity of one particle.
        pub fn velocity(&self, index: usize) -> Result<Vector, Error> {
            self.particle(index).map(|particle| particle.velocity)
        }

        /// All of one particle, with what is left of its lifetime.
        pub fn particle(&self, index: usize) -> Result<ParticleDef, Error> {
            with_default_rounding(|| self.view().particle(index).map(Engine::public))
        }

        /// Replaces `instances` with all particles, at a share `alpha` of the way through the last step. Measuring from a
        /// camera keeps `f32` accurate in a large world.
        pub fn instances(&self, camera: impl IntoPosition, alpha: f32, instances: &mut Vec<ParticleInstance>) -> Result<(), Error> {
            Fluid(self.view()).fill_instances(convert::placement(camera, NO_ROTATION), alpha, instances)
        }

        /// How many particles have their centres in a shape, such as a sensor. It is zero if the shape is disabled, or its
        /// layer or masks do not meet the fluid's.
        pub fn count_in(&self, shape: ShapeId) -> Result<usize, Error> {
            with_default_fenv(|| self.view().count_in(shape))
        }

        /// A box that holds the centres of all particles, if there are any.
        pub fn bounds(&self) -> Option<Bounds> {
            self.view().corners().map(|[min, max]| Bounds { min: min.public(), max: max.public() })
        }

        /// The distance between particles at rest.
        pub fn spacing(&self) -> f32 {
            self.view().props().spacing
        }

        /// The mass of each particle.
        pub fn particle_mass(&self) -> f32 {
            with_default_fenv(|| self.view().particle_mass())
        }

        /// Whether the next step simulates it.
        pub fn is_awake(&self) -> bool {
            self.view().is_awake()
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        /// Its def without the particles.
        pub fn settings(&self) -> FluidDef {
            FluidDef::of(self.view().props())
        }

        /// What would add it again, as it is now.
        pub fn def(&self) -> FluidDef {
            with_default_fenv(|| self.settings().particles(self.view().particles().map(Engine::public).collect::<Vec<_>>()))
        }
    }
}
