//! The description of a fluid, and of a particle.

use rockslide_world::base::Bits64;
use rockslide_world::{Filter, FluidProps, Particle};

use super::super::convert::Engine;
use super::super::math::{D, IntoPosition, IntoVector, Position, Vector};

def! {
    /// One particle of a fluid.
    #[derive(Copy)]
    pub struct ParticleDef {
        /// Where it is.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// How it moves.
        velocity: Vector = Vector::ZERO => velocity(velocity: impl IntoVector) { velocity.into_vector() };
        /// The seconds after which it is removed. By default it stays.
        lifetime: Option<f32> = None => lifetime(seconds: f32) { Some(seconds) };
        /// Red, green, blue and opacity. Four zeros, as by default, stand for the colour of its fluid.
        color: [u8; 4] = [0; 4];
        /// A number of the game's own.
        user_data: u64 = 0;
    }
}

impl Engine for Particle<D> {
    type Public = ParticleDef;

    fn public(self) -> ParticleDef {
        ParticleDef {
            position: self.position.public(),
            velocity: self.velocity.public(),
            lifetime: self.lifetime.get(),
            color: self.color.to_le_bytes(),
            user_data: self.user_data.get(),
        }
    }

    fn of(def: ParticleDef) -> Self {
        Self {
            position: Engine::of(def.position),
            velocity: Engine::of(def.velocity),
            lifetime: def.lifetime.into(),
            color: u32::from_le_bytes(def.color),
            user_data: Bits64::new(def.user_data),
        }
    }
}

def! {
    /// All that makes a liquid or a sand. It is checked when a world takes it.
    ///
    /// Start from [`water`](Self::water) or [`sand`](Self::sand).
    ///
    /// Each particle stands for a square or cube of the spacing, so a square metre at 10 cm has a hundred.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let mut world = World::new();
    /// let water = world.add_fluid(FluidDef::water(0.1))?;
    /// assert_eq!(world.fluid_mut(water)?.fill(&Geometry::rectangle(1.0, 1.0), [0.0, 0.5], 0.0)?, 100);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct FluidDef {
        /// The distance between particles at rest, from 1e-4 to 1e4. Each stands for a square or cube of this width.
        spacing: f32 = 0.1;
        /// In the units of a shape's density. Water has 1,000, so a shape at its default of 1 floats like a balloon.
        density: f32 = 1000.0;
        /// The kinematic viscosity, in square metres a second. Honey has 0.01. At 4 cm, the eddies that are smaller than a
        /// particle add 0.0005 to it, and up to 0.008 as a liquid grows calm. It acts up to
        /// `0.1 * spacing^2 * max_substeps / dt`.
        viscosity: f32 = 0.0;
        /// The force along a unit length of its surface. A puddle is `2 sqrt(surface_tension / (density g))` deep, so
        /// water at 4 cm forms drops from about 20.
        surface_tension: f32 = 0.0;
        /// The slope of a poured heap, in radians, up to 1. A liquid has none.
        repose_angle: f32 = 0.0;
        /// The coefficient of friction on shapes and soft bodies, which is mixed with theirs. With 0 there is none.
        friction: f32 = 0.0;
        /// The factor on gravity.
        gravity_scale: f32 = 1.0;
        /// The share by which its own weight may compress it where it is deepest, from 0.0001 to 0.1. By default 0.02. A
        /// quarter of that costs twice the substeps.
        compression: f32 = 0.02;
        /// The most substeps in a step, from 1 to 1,024. By default 64, which at 60 Hz bear 30 m of water at 4 cm. Past that
        /// it is compressed further. A step longer than 1/15 s may take more, in proportion.
        max_substeps: u32 = 64;
        /// More particles than this are refused. By default 4,194,304. All fluids together may have four times as many.
        max_particles: u32 = 1 << 22;
        /// Its row of the layer matrix, from 0 to 31. Its own particles always meet each other.
        layer: u8 = 0;
        /// As [`ShapeDef::group`](super::super::ShapeDef::group).
        group: i32 = 0;
        /// What it is, as bits. By default 1.
        category: u64 = 1;
        /// The categories that it collides with. By default all.
        mask: u64 = u64::MAX;
        /// Whether it may fall asleep.
        can_sleep: bool = true;
        /// Red, green, blue and opacity of the particles that have no colour of their own.
        color: [u8; 4] = [0x2E, 0x86, 0xDE, 0xFF];
        /// A number of the game's own.
        user_data: u64 = 0;
        /// The particles that it starts with.
        particles: Vec<ParticleDef> = Vec::new() => particles(particles: impl Into<Vec<ParticleDef>>) { particles.into() };
    }
}

impl FluidDef {
    /// Water, in particles this far apart.
    pub fn water(spacing: f32) -> Self {
        Self::default().spacing(spacing)
    }

    /// Dry sand, in particles this far apart. It has a density of 1,600, a friction of 1, and heaps up at 34 degrees.
    pub fn sand(spacing: f32) -> Self {
        let repose_angle = const { 34.0_f32.to_radians() };
        Self::water(spacing)
            .density(1600.0)
            .repose_angle(repose_angle)
            .friction(1.0)
            .color([0xD9, 0xB3, 0x6C, 0xFF])
    }

    pub(super) fn props(&self) -> FluidProps {
        FluidProps {
            spacing: self.spacing,
            density: self.density,
            viscosity: self.viscosity,
            surface_tension: self.surface_tension,
            repose_angle: self.repose_angle,
            friction: self.friction,
            gravity_scale: self.gravity_scale,
            compression: self.compression,
            max_substeps: self.max_substeps,
            max_particles: self.max_particles,
            can_sleep: self.can_sleep.into(),
            color: u32::from_le_bytes(self.color),
            filter: Filter::new(self.layer, self.group, self.category, self.mask),
            user_data: Bits64::new(self.user_data),
        }
    }

    pub(super) fn of(props: FluidProps) -> Self {
        Self {
            spacing: props.spacing,
            density: props.density,
            viscosity: props.viscosity,
            surface_tension: props.surface_tension,
            repose_angle: props.repose_angle,
            friction: props.friction,
            gravity_scale: props.gravity_scale,
            compression: props.compression,
            max_substeps: props.max_substeps,
            max_particles: props.max_particles,
            layer: props.filter.layer as u8,
            group: props.filter.group,
            category: props.filter.category.get(),
            mask: props.filter.mask.get(),
            can_sleep: props.can_sleep != 0,
            color: props.color.to_le_bytes(),
            user_data: props.user_data.get(),
            particles: Vec::new(),
        }
    }
}
