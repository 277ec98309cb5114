//! Bodies that are deep in a liquid.
//!
//! Particles under pressure interlock, and bear a shear stress of about a hundredth of it for ever. That would hold a
//! small body against its buoyancy, so while the body is slower than it should be, it is given back what they withhold.

use rockslide_core::{Dim, Lanes, Vector};

use super::{Contact, Link};
use crate::material::Coefficients;
use crate::tuning::{CLINGING, MAX_FREEING, WETTED_AREA, YIELD_STRESS};

/// A convex body, as a liquid bears it up.
#[derive(Clone, Copy, Debug)]
pub struct Buoy<D: Dim> {
    up: D::Vector<f32>,
    pub(crate) volume: f32,
    /// The force with which it falls.
    weight: f32,
    /// From its centre to its top.
    height: f32,
    /// The mean speed with which the pool rises.
    flow: f32,
    /// Sums over a substep: the area that is wet, and that times the density, the weight of a unit volume and the pressure
    /// at its top.
    area: f32,
    density: f32,
    heaviness: f32,
    load: f32,
    /// The weight of one layer of particles on that area.
    layer: f32,
    /// The upward force of the particles.
    lift: f32,
}

impl<D: Dim> Buoy<D> {
    /// `height` is from its centre to its top, and `flow` is the speed with which the pool rises.
    pub fn new(up: D::Vector<f32>, volume: f32, weight: f32, height: f32, flow: f32) -> Self {
        Self {
            up,
            volume,
            weight,
            height,
            flow,
            area: 0.0,
            density: 0.0,
            heaviness: 0.0,
            load: 0.0,
            layer: 0.0,
            lift: 0.0,
        }
    }

    /// Counts a particle at some pressure.
    #[inline]
    pub(super) fn add(
        &mut self,
        (contact, link): (&Contact<D>, &Link<D>),
        material: &Coefficients<D>,
        pressure: f32,
    ) {
        let area = material.mass * material.inverse_density * contact.slope;
        self.area += area;
        self.density += material.mass * contact.slope;
        let heaviness = -self.up.dot(material.gravity) * material.mass * contact.slope;
        self.heaviness += heaviness;
        self.layer += heaviness * material.spacing;
        // Only the liquid above its top counts, so one that floats is left alone.
        self.load += pressure * area - WETTED_AREA * heaviness * (self.height - self.up.dot(link.arm));
        self.lift -= self.up.dot(contact.normal) * pressure * area;
    }

    /// Ends a substep, and returns the force that frees it.
    pub(crate) fn take_force(&mut self, velocity: D::Vector<f32>) -> D::Vector<f32> {
        let Self { area, density, heaviness, load, layer, lift, .. } = *self;
        *self = Self::new(self.up, self.volume, self.weight, self.height, self.flow);
        let buoyancy = self.volume * heaviness * area.inverse_or_zero();
        let grip = (YIELD_STRESS * load + CLINGING * load.at_most(layer)).at_least(0.0);
        // At its terminal speed, the drag on one of its sides would be all of its excess.
        let (excess, rise) = (buoyancy - self.weight, self.up.dot(velocity) - self.flow);
        let terminal = (excess.abs() * (2 * D::AXES) as f32 * density.inverse_or_zero()).sqrt();
        let lag = (1.0 - rise * excess.signum() * terminal.inverse_or_zero()).within(0.0, 1.0);
        // It is only ever pushed the way that it should go, or it would coast.
        let most = lag * (MAX_FREEING * excess).within(-grip, grip);
        self.up * (buoyancy - lift).within(most.at_most(0.0), most.at_least(0.0))
    }
}
