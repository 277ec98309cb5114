//! The description of a fluid, and of a particle.

use rockslide_core::error::check_range;
use rockslide_core::{Bits64, Error, Lanes, Position, VectorOf, record, sin_cos, tuning};
use rockslide_fluid::Material;
use rockslide_fluid::tuning::{MAX_PARTICLES, MAX_SUBSTEPS};

use super::tuning::{
    COMPRESSION_RANGE, DENSITY_RANGE, INTERLOCKING, MAX_GRAVITY_SCALE, MAX_REPOSE_ANGLE, SPACING_RANGE,
    STANDARD_GRAVITY, TRUE_REPOSE_ANGLE,
};
use crate::check;
use crate::check::Maybe;
use crate::rigid::{Filter, WorldSettings};
use crate::space::Space;

record! {
    /// A fluid's settings. See the façade's `FluidDef` for what each means.
    #[allow(missing_docs)]
    pub struct FluidProps {
        pub spacing: f32,
        pub density: f32,
        pub viscosity: f32,
        pub surface_tension: f32,
        pub repose_angle: f32,
        pub friction: f32,
        pub gravity_scale: f32,
        pub compression: f32,
        pub max_substeps: u32,
        pub max_particles: u32,
        pub can_sleep: u32,
        pub color: u32,
        pub filter: Filter,
        pub user_data: Bits64,
    }
}

impl FluidProps {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("spacing", self.spacing, SPACING_RANGE[0], SPACING_RANGE[1])?;
        check_range("density", self.density, DENSITY_RANGE[0], DENSITY_RANGE[1])?;
        check::non_negative("viscosity", self.viscosity)?;
        check::non_negative("surface_tension", self.surface_tension)?;
        check_range("repose_angle", self.repose_angle, 0.0, MAX_REPOSE_ANGLE)?;
        check::non_negative("friction", self.friction)?;
        check_range("gravity_scale", self.gravity_scale, -MAX_GRAVITY_SCALE, MAX_GRAVITY_SCALE)?;
        check_range("compression", self.compression, COMPRESSION_RANGE[0], COMPRESSION_RANGE[1])?;
        check_range("max_substeps", self.max_substeps, 1, MAX_SUBSTEPS)?;
        check_range("max_particles", self.max_particles as usize, 0, MAX_PARTICLES)?;
        check_range("layer", self.filter.layer, 0, 31)
    }

    pub(super) fn is_sand(&self) -> bool {
        self.repose_angle > 0.0
    }

    pub(super) fn material<D: Space>(&self, settings: &WorldSettings<D>) -> Material<D> {
        let interlocking =
            (INTERLOCKING * (TRUE_REPOSE_ANGLE - self.repose_angle)).within(0.0, 0.5 * self.repose_angle);
        Material {
            spacing: self.spacing,
            density: self.density,
            viscosity: self.viscosity * self.density,
            surface_tension: self.surface_tension,
            friction: sin_cos(self.repose_angle - interlocking).0,
            gravity: settings.gravity * self.gravity_scale,
            standard_gravity: STANDARD_GRAVITY * settings.units_per_meter,
        }
    }
}

record! {
    /// One particle. See the façade's `ParticleDef` for what each field means.
    #[allow(missing_docs)]
    pub struct Particle<D: Space> {
        pub position: Position<D>,
        pub velocity: VectorOf<D>,
        pub lifetime: Maybe,
        pub color: u32,
        pub user_data: Bits64,
    }
}

impl<D: Space> Particle<D> {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check::position("a particle's position", self.position)?;
        check::length("a particle's velocity", self.velocity, tuning::MAX_SPEED)?;
        self.lifetime.get().map_or(Ok(()), |lifetime| check::non_negative("a particle's lifetime", lifetime))
    }
}
