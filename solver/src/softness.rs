//! A damped spring as three coefficients of an impulse, after Erin Catto's soft step.

use std::f32::consts::TAU;

use rockslide_core::{Lanes, wide};

wide! {
    /// With it, `impulse += -mass * scale * (speed + rate * error) - leak * impulse`.
    pub struct Softness<L> {
        /// The correcting speed per unit of error.
        pub rate: L,
        /// The share of the rigid impulse that is applied.
        pub scale: L,
        /// The share of the accumulated impulse that is given back.
        pub leak: L,
    }
}

impl<L: Lanes> Softness<L> {
    /// The implicit step over `h` of a spring with this frequency and damping ratio.
    #[inline(always)]
    pub fn new(hertz: L, damping_ratio: L, h: L) -> Self {
        let omega = hertz * L::splat(TAU);
        let damping = damping_ratio + damping_ratio + h * omega;
        let stiffness = h * omega * damping;
        let leak = L::ONE / (L::ONE + stiffness);
        Self { rate: omega * damping.inverse_or_zero(), scale: stiffness * leak, leak }
    }
}
