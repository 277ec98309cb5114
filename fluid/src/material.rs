//! What particles are made of.

use rockslide_core::{Dim, Lanes, Vector, Wide, per_lane, wide};

use crate::kernel::{normalisation, pair_moment, tension_per_cohesion};
use crate::pace::Pace;
use crate::tuning::{
    CALM_VISCOSITY, CAPILLARY_VISCOSITY, COHESIVE_SHARE, CORE_PRESSURE, EDDY_VISCOSITY, GRAIN_VISCOSITY,
    SUPPORT, SURFACE_CONFINEMENT,
};

/// One fluid of a pool.
#[derive(Clone, Copy, Debug)]
pub struct Material<D: Dim> {
    /// The distance between particles at rest.
    pub spacing: f32,
    /// The mass of a unit volume.
    pub density: f32,
    /// The dynamic viscosity.
    pub viscosity: f32,
    /// The force along a unit length of its surface.
    pub surface_tension: f32,
    /// The sine of the angle of internal friction. A liquid has none.
    pub friction: f32,
    /// The acceleration of a particle that falls freely.
    pub gravity: D::Vector<f32>,
    /// The Earth's gravity in the world's units, which sets the scale of small speeds.
    pub standard_gravity: f32,
}

impl<D: Dim> Material<D> {
    /// The volume of a particle.
    pub fn volume(&self) -> f32 {
        (1..D::AXES).fold(self.spacing, |volume, _| volume * self.spacing)
    }

    /// The speed of a wave one particle long.
    pub fn ripple_speed(&self) -> f32 {
        (self.standard_gravity * self.spacing).sqrt()
    }

    /// With the part that stands for all motion smaller than a particle, in a pool of some agitation.
    pub(crate) fn kinematic_viscosity(&self, agitation: f32) -> f32 {
        let stir = agitation / self.ripple_speed();
        let eddies = if self.friction > 0.0 {
            GRAIN_VISCOSITY
        } else {
            EDDY_VISCOSITY + CALM_VISCOSITY / (1.0 + 4.0 * stir * stir)
        };
        self.viscosity / self.density
            + eddies * self.spacing * self.ripple_speed()
            + CAPILLARY_VISCOSITY * (self.surface_tension * self.spacing / self.density).sqrt()
    }

    pub(crate) fn cohesion(&self) -> f32 {
        COHESIVE_SHARE * self.surface_tension / (tension_per_cohesion::<D>() * self.spacing)
    }

    /// The pressure that a column of this height has at its foot.
    pub fn pressure_under(&self, height: f32) -> f32 {
        self.density * self.gravity.length() * height + self.surface_tension / self.spacing
    }
}

wide! {
    /// A material in the terms of the passes, for one step.
    pub(crate) struct Coefficients<D: Dim, L> {
        /// Its place among the pool's materials.
        pub index: L,
        pub spacing: L,
        pub mass: L,
        pub inverse_density: L,
        pub inverse_support: L,
        /// `s`: the root of a particle's volume, over that of the first material's.
        pub size: L,
        /// From a sum of `s_j w` to the relative density.
        pub density_scale: L,
        /// The product of two is the `2 pair_moment mu` of their pair.
        pub viscosity_root: L,
        /// Likewise for the pressure that keeps them apart.
        pub core_root: L,
        pub cohesion: L,
        /// `sigma / (rho spacing^2)`, less the share that cohesion gives.
        pub capillarity: L,
        pub friction: L,
        /// The pressure that the weight of a particle puts on those under it.
        pub confinement: L,
        /// The share of its speed along a wall that the first layer loses in a substep.
        pub wall_drag: L,
        pub ripple_speed: L,
        pub gravity: D::Vector<L>,
    }
}

impl<D: Dim> Coefficients<D> {
    pub fn new(materials: &[Material<D>], index: usize, pace: &Pace) -> Self {
        let material = &materials[index];
        let Material { spacing, density, .. } = *material;
        let size = (material.volume() / materials[0].volume()).sqrt();
        let diffusion = spacing * spacing / pace.substep;
        let viscosity = material.kinematic_viscosity(pace.agitation).at_most(pace.max_viscosity / density);
        let core =
            (CORE_PRESSURE * density * material.standard_gravity * spacing).at_most(0.2 * pace.bulk_modulus);
        Self {
            index: index as f32,
            spacing,
            mass: density * material.volume(),
            inverse_density: 1.0 / density,
            inverse_support: 1.0 / (SUPPORT * spacing),
            size,
            density_scale: normalisation::<D>() / size,
            viscosity_root: (2.0 * pair_moment::<D>() * viscosity * density).sqrt(),
            core_root: core.sqrt(),
            cohesion: material.cohesion().at_most(0.1 * pace.bulk_modulus),
            capillarity: (1.0 - COHESIVE_SHARE)
                * (material.surface_tension / spacing).at_most(0.1 * pace.bulk_modulus)
                / (density * spacing),
            friction: material.friction,
            confinement: SURFACE_CONFINEMENT[D::AXES - 2] * density * material.gravity.length() * spacing,
            wall_drag: 2.0 * viscosity / diffusion,
            ripple_speed: material.ripple_speed(),
            gravity: material.gravity,
        }
    }
}

/// The material of each row.
#[derive(Clone, Copy)]
pub(crate) struct Mixture<'a, D: Dim> {
    pub table: &'a [Coefficients<D>],
    /// Empty if there is one material.
    pub kinds: &'a [u16],
}

impl<'a, D: Dim> Mixture<'a, D> {
    #[inline(always)]
    pub fn kind(self, row: usize) -> usize {
        self.kinds.get(row).map_or(0, |&kind| kind.into())
    }

    #[inline(always)]
    pub fn of(self, row: usize) -> &'a Coefficients<D> {
        &self.table[self.kind(row)]
    }

    /// Those of the rows from `first` on.
    #[inline(always)]
    pub fn lanes<L: Lanes>(self, first: usize) -> Coefficients<D, L> {
        if self.kinds.is_empty() {
            return Wide::broadcast(self.table[0]);
        }
        let own = per_lane::<L, _>(|lane| self.of(first + lane));
        Wide::gather(|lane| own[lane])
    }
}
