//! A damped spring as the coefficients of an impulse, after Erin Catto's soft step.

use std::f32::consts::TAU;

use rockslide_core::{Lanes, wide};

wide! {
    /// For a row with the error `C`, the velocity `J v` and the inverse effective mass `K = J M^-1 Jt`:
    /// `lambda = mass_scale (lambda - (K + compliance)^-1 (J v + bias_rate C + compliance lambda))`.
    pub(crate) struct Softness<L> {
        /// The correcting speed per unit of error, per second.
        pub bias_rate: L,
        /// The share of the rigid impulse that is applied. The rest is the impulse scale.
        pub mass_scale: L,
        /// The speed that a unit impulse leaves uncorrected. Only a spring in force units has one.
        pub compliance: L,
    }
}

impl<L: Lanes> Softness<L> {
    /// Reaches the wanted speed, whatever the error.
    pub const NONE: Self = Self { bias_rate: L::ZERO, mass_scale: L::ONE, compliance: L::ZERO };

    /// The implicit step over `h` of a spring with the frequency `omega` and the damping ratio `zeta`. With
    /// `a = 2 zeta + h omega`: `bias_rate = omega / a` and `mass_scale = h omega a / (1 + h omega a)`.
    #[inline(always)]
    pub fn new(hertz: L, damping_ratio: L, h: L) -> Self {
        let omega = hertz * L::splat(TAU);
        let damping = damping_ratio + damping_ratio + h * omega;
        let stiffness = h * omega * damping;
        let impulse_scale = L::ONE / (L::ONE + stiffness);
        let bias_rate = omega * damping.inverse_or_zero();
        Self { bias_rate, mass_scale: stiffness * impulse_scale, compliance: L::ZERO }
    }
}
