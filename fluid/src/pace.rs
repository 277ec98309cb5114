//! How stiff a pool is made, and how many substeps that takes.

use rockslide_core::{Dim, Lanes};

use crate::material::Material;
use crate::tuning::{
    BULK_DAMPING, COURANT_NUMBER, LEAST_DEPTH, LONG_STEP, MAX_SUBSTEPS, MAX_VISCOUS_SHARE, RELAXED_SHARE,
    SHEAR_MODULUS, SOUND_OVER_FLOW, VISCOUS_NUMBER,
};

/// What the fluids of a pool ask of a step.
#[derive(Clone, Copy, Debug)]
pub struct Demand {
    /// The pressure where they are deepest.
    pub load: f32,
    /// The share by which that may compress them.
    pub compression: f32,
    /// The greatest speed of a particle against a neighbour or into a wall.
    pub agitation: f32,
    /// With more load than so many substeps bear, they are compressed further. A long step may take more.
    pub max_substeps: u32,
}

/// How a step is cut up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Pace {
    /// Their number: a multiple of the intervals.
    pub substeps: u32,
    /// The length of one.
    pub substep: f32,
    /// `K`, the same for all materials, since the light particles at an interface bear what the heavy ones do.
    pub(crate) bulk_modulus: f32,
    /// The time of the bulk viscosity.
    pub(crate) damping_time: f32,
    /// The share of its way to the lasting pressure that the pressure goes in a substep.
    pub(crate) relaxation: f32,
    pub(crate) agitation: f32,
    /// The greatest dynamic viscosity that is stable.
    pub(crate) max_viscosity: f32,
}

impl Pace {
    /// Sound and viscosity each limit a substep: `1 / h >= c / (courant d) + k nu / d^2`, where `c^2 = K / rho`.
    pub fn new<D: Dim>(materials: &[Material<D>], demand: Demand, dt: f32, intervals: u32) -> Self {
        let greatest = |of: &dyn Fn(&Material<D>) -> f32| materials.iter().map(of).fold(0.0, f32::at_least);
        let stiffness = 1.0 / (demand.compression * RELAXED_SHARE);
        let least_load = greatest(&|own| {
            own.density * own.standard_gravity * own.spacing * LEAST_DEPTH + own.surface_tension / own.spacing
        });
        let sound = SOUND_OVER_FLOW * demand.agitation;
        let wanted = (demand.load.at_least(least_load) * stiffness)
            .at_least(greatest(&|own| own.density) * sound * sound);

        // A coarse particle weighs on a fine neighbour as several fine ones would.
        let coarsest = greatest(&|own| own.volume() / own.spacing);
        let has_sand = greatest(&|own| own.friction) > 0.0;
        let shear = if has_sand { 1.0 + 1.5 * SHEAR_MODULUS } else { 1.0 };
        let rate_per_root = greatest(&|own| {
            let unevenness = (coarsest * own.spacing / own.volume()).sqrt();
            (shear * unevenness / own.density).sqrt() / (COURANT_NUMBER * own.spacing)
        });
        let viscosity = greatest(&|own| own.kinematic_viscosity(demand.agitation) * own.density);
        let viscous_rate = greatest(&|own| {
            let mean = (own.kinematic_viscosity(demand.agitation) * viscosity / own.density).sqrt();
            VISCOUS_NUMBER * mean / (own.spacing * own.spacing)
        });

        let most = (demand.max_substeps as f32 * (dt / LONG_STEP).at_least(1.0)).at_most(MAX_SUBSTEPS as f32);
        let rate = (wanted.sqrt() * rate_per_root + viscous_rate).at_least(viscous_rate / MAX_VISCOUS_SHARE);
        let needed = (rate * dt).ceil().within(1.0, most);
        let substeps = (needed as u32).next_multiple_of(intervals);
        let substep = dt / substeps as f32;
        let spare_rate = (1.0 / substep - viscous_rate).at_least(0.5 / substep);
        let root = wanted.sqrt().at_most(spare_rate / rate_per_root);
        // With too few substeps, viscosity has what sound leaves. The lightest and finest particles set its limit.
        let max_viscosity = if rate * dt > substeps as f32 {
            let left = (1.0 / substep - root * rate_per_root).at_most(MAX_VISCOUS_SHARE / substep);
            left / (VISCOUS_NUMBER * greatest(&|own| 1.0 / (own.density * own.spacing * own.spacing)))
        } else {
            f32::MAX
        };

        // The longest wave of sound in a column of depth H has the angular frequency pi c / 2 H.
        let weight = greatest(&|own| own.density.sqrt() * own.standard_gravity);
        let frequency = std::f32::consts::FRAC_PI_2 * weight * stiffness / root;
        Self {
            substeps,
            substep,
            bulk_modulus: root * root,
            damping_time: BULK_DAMPING / (root * rate_per_root),
            relaxation: (frequency * substep).at_most(0.25),
            agitation: demand.agitation,
            max_viscosity,
        }
    }
}
