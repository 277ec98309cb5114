//! The smoothing kernel `w = t^5`, where `t = 1 - r^2 / R^2`. It needs no root and no division.
//!
//! Between particles of two sizes `R^2 = R_i R_j`.

use rockslide_core::{Dim, Lanes};

use crate::tuning::SUPPORT;

/// The power of `t`. With a lower one, particles in strings have less density than in a lattice, and so lose volume.
pub(crate) const POWER: u32 = 5;

/// `t^4`, which the gradient is proportional to.
#[inline(always)]
pub(crate) fn steepness<L: Lanes>(t: L) -> L {
    let square = t * t;
    square * square
}

const fn power(base: f32, exponent: u32) -> f32 {
    if exponent == 0 { 1.0 } else { base * power(base, exponent - 1) }
}

/// `t` at a squared distance in spacings.
const fn closeness_at(squared: f32) -> f32 {
    1.0 - squared / (SUPPORT * SUPPORT)
}

/// The sum of `w` over one layer of a square lattice, from a point of the lattice this many layers away.
const fn layer_sum(axes: usize, layers: f32) -> f32 {
    let counts = if axes == 2 { [1.0, 2.0, 0.0] } else { [1.0, 4.0, 4.0] };
    let (mut sum, mut shell) = (0.0, 0);
    while shell < counts.len() {
        let t = closeness_at(layers * layers + shell as f32);
        sum += counts[shell] * power(t, POWER);
        shell += 1;
    }
    sum
}

/// The inverse of the sum of `w` at rest density.
pub(crate) const fn normalisation<D: Dim>() -> f32 {
    1.0 / (layer_sum(D::AXES, 0.0) + 2.0 * layer_sum(D::AXES, 1.0))
}

/// `(D + 2) R^2 / r^2`, where `r^2` is the mean over the kernel's gradient. It relates sums over pairs to tensors.
pub(crate) const fn pair_moment<D: Dim>() -> f32 {
    (D::AXES as u32 + 2 * POWER + 2) as f32
}

/// `t` for the lanes in `bits`, and zero for the others, whose sums it then leaves as they are.
#[inline(always)]
pub(crate) fn closeness<L: Lanes>(squared_over_support: L, bits: u32) -> L {
    L::select(L::mask(bits), (L::ONE - squared_over_support).at_least(L::ZERO), L::ZERO)
}

/// What a wall at a distance adds to a particle's relative density, and how fast that falls with the distance.
///
/// It stands for the mirror image of the particle's layer, at twice the distance. So a wall carries the pressure
/// that more fluid would, and is felt by the first layer alone.
#[inline(always)]
pub(crate) fn wall_density<D: Dim>(distance: f32, inverse_support: f32) -> (f32, f32) {
    let scale = const {
        let t = closeness_at(1.0);
        normalisation::<D>() * layer_sum(D::AXES, 1.0) / power(t, POWER + 1)
    };
    // Nearer than its steepest point, the slope would fall again.
    let q = (2.0 * distance * inverse_support).at_least(0.3);
    let t = (1.0 - q * q).at_least(0.0);
    let w = scale * steepness(t) * t;
    (w * t, w * (4 * POWER + 4) as f32 * q * inverse_support)
}

/// The surface tension that a cohesive pressure `gamma t` between pairs gives, over `gamma` times the spacing.
///
/// It is half the work of parting two half-spaces.
pub(crate) const fn tension_per_cohesion<D: Dim>() -> f32 {
    let cube = SUPPORT * SUPPORT * SUPPORT;
    normalisation::<D>()
        * cube
        * POWER as f32
        * if D::AXES == 2 { 4.0 / 105.0 } else { SUPPORT * std::f32::consts::PI / 96.0 }
}
