//! The smoothing kernel, `w = t^7 + a t^4` with `t = 1 - r^2 / R^2`. It needs no root and no division.
//!
//! Pressure drives particles to the arrangement with the least sum of `w`, and holds them there with a strength that is
//! in proportion to the kernel's spectrum at wavelengths near one spacing. The spectra of the two terms nearly cancel
//! there, or a liquid would set like a gel.
//!
//! Between particles of two sizes `R^2 = R_i R_j`.

use rockslide_core::{Dim, Lanes};

use crate::tuning::{KERNEL_TAIL, SUPPORT, WALL_EXCESS, WALL_RANGE};

/// The highest power of `t`.
pub(crate) const POWER: f32 = 7.0;

/// `w`, and its *steepness*: `dw / dt` over [`POWER`].
#[inline(always)]
pub(crate) fn smoothing<L: Lanes>(t: L) -> (L, L) {
    let cube = t * t * t;
    (cube * t * (cube + L::splat(KERNEL_TAIL)), cube * (cube + L::splat(4.0 / POWER * KERNEL_TAIL)))
}

/// `t` for the lanes in `bits`, and zero for the others, whose sums it then leaves as they are.
#[inline(always)]
pub(crate) fn closeness<L: Lanes>(squared_over_support: L, bits: u32) -> L {
    L::select(L::mask(bits), (L::ONE - squared_over_support).at_least(L::ZERO), L::ZERO)
}

/// The sum of `w` over one layer of a square lattice, from a point of the lattice this many layers away.
#[inline(always)]
fn layer_sum<D: Dim>(layers: f32) -> f32 {
    let counts = if D::AXES == 2 { [1.0, 2.0, 0.0, 2.0] } else { [1.0, 4.0, 4.0, 4.0] };
    let shell = |squared: f32| smoothing(closeness((layers * layers + squared) / (SUPPORT * SUPPORT), 1)).0;
    counts[0] * shell(0.0) + counts[1] * shell(1.0) + counts[2] * shell(2.0) + counts[3] * shell(4.0)
}

/// The sum of `w` over the layers on one side of a particle's own.
#[inline(always)]
fn side_sum<D: Dim>() -> f32 {
    layer_sum::<D>(1.0) + layer_sum::<D>(2.0)
}

/// The inverse of the sum of `w` at rest density.
#[inline(always)]
pub(crate) fn normalisation<D: Dim>() -> f32 {
    1.0 / (layer_sum::<D>(0.0) + 2.0 * side_sum::<D>())
}

/// The integral of `t^n` over the support, over that of 1.
const fn mean_of_power(axes: usize, n: u32) -> f32 {
    if n == 0 { 1.0 } else { mean_of_power(axes, n - 1) * n as f32 / (n as f32 + 0.5 * axes as f32) }
}

/// `(D + 2) R^2 / r^2`, where `r^2` is the mean over the kernel's gradient. It relates sums over pairs to tensors.
#[inline(always)]
pub(crate) const fn pair_moment<D: Dim>() -> f32 {
    let (peak, tail) = const { (mean_of_power(D::AXES, 7), KERNEL_TAIL * mean_of_power(D::AXES, 4)) };
    (peak + tail) / (peak / (D::AXES as f32 + 16.0) + tail / (D::AXES as f32 + 10.0))
}

/// Gives what a wall at a distance adds to a particle's relative density, and how fast that falls with the distance.
///
/// It stands for the layers that are missing behind the first. So a wall carries the pressure that more fluid would.
#[inline(always)]
pub(crate) fn wall_density<D: Dim>() -> impl Fn(f32, f32) -> (f32, f32) {
    let first = 1.0 - 0.5 / WALL_RANGE;
    let scale = WALL_EXCESS * normalisation::<D>() * side_sum::<D>() / ((first * first) * (first * first));
    move |distance, inverse_support| {
        let inverse_range = inverse_support * (SUPPORT / WALL_RANGE);
        // One that is in the wall is not thrown out by it.
        let depth = (1.0 - distance * inverse_range).within(0.0, 1.0 - 0.3 / WALL_RANGE);
        let cube = scale * depth * depth * depth;
        (cube * depth, 4.0 * cube * inverse_range)
    }
}

/// The surface tension that a cohesive pressure `gamma t` between pairs gives, over `gamma` times the spacing.
///
/// It is half the work of parting two half-spaces.
pub(crate) fn tension_per_cohesion<D: Dim>() -> f32 {
    let shape = if D::AXES == 2 { 4.0 / 105.0 } else { SUPPORT * std::f32::consts::PI / 96.0 };
    normalisation::<D>() * SUPPORT * SUPPORT * SUPPORT * POWER * shape
}
