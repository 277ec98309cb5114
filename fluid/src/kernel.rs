//! The smoothing kernels, which are polynomials in `t = 1 - r^2 / R^2`. They need no root and no division.
//!
//! Between particles of two sizes `R^2 = R_i R_j`.

use rockslide_core::{Dim, Lanes};

use crate::tuning::{KERNEL_TAIL, SUPPORT};

/// The kernel `w` of a pool.
///
/// Pressure drives particles to the arrangement with the least sum of `w`, and holds them there with a strength that is
/// in proportion to the kernel's spectrum at wavelengths near one spacing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Smoothing {
    /// `t^6 + a t^3`. The spectra of the two terms nearly cancel, or a liquid would set like a gel.
    #[default]
    Slipping,
    /// `t^5`, for pools with sand, whose grains should interlock.
    Locking,
}

const fn power(base: f32, exponent: u32) -> f32 {
    if exponent == 0 { 1.0 } else { base * power(base, exponent - 1) }
}

/// `t` at a squared distance in spacings.
const fn closeness_at(squared: f32) -> f32 {
    1.0 - squared / (SUPPORT * SUPPORT)
}

/// The integral of `t^n` over the support, over that of 1.
const fn mean_of_power(axes: usize, n: u32) -> f32 {
    if n == 0 { 1.0 } else { mean_of_power(axes, n - 1) * n as f32 / (n as f32 + 0.5 * axes as f32) }
}

impl Smoothing {
    /// The highest power of `t`.
    #[inline(always)]
    pub const fn power(self) -> f32 {
        match self {
            Self::Slipping => 6.0,
            Self::Locking => 5.0,
        }
    }

    /// `w`, and its *steepness*: `dw / dt` over that power.
    #[inline(always)]
    pub fn at<L: Lanes>(self, t: L) -> (L, L) {
        let square = t * t;
        match self {
            Self::Slipping => {
                let cube = square * t;
                (cube * (cube + L::splat(KERNEL_TAIL)), square * (cube + L::splat(0.5 * KERNEL_TAIL)))
            }
            Self::Locking => (square * square * t, square * square),
        }
    }

    /// The sum of `w` over one layer of a square lattice, from a point of the lattice this many layers away.
    #[inline(always)]
    fn layer_sum<D: Dim>(self, layers: f32) -> f32 {
        let counts = if D::AXES == 2 { [1.0, 2.0, 0.0] } else { [1.0, 4.0, 4.0] };
        let shell = |number: usize| {
            let t = closeness_at(layers * layers + number as f32);
            counts[number] * if self == Self::Locking { power(t, 5) } else { self.at(t).0 }
        };
        shell(0) + shell(1) + shell(2)
    }

    /// The inverse of the sum of `w` at rest density.
    #[inline(always)]
    pub fn normalisation<D: Dim>(self) -> f32 {
        1.0 / (self.layer_sum::<D>(0.0) + 2.0 * self.layer_sum::<D>(1.0))
    }

    /// `(D + 2) R^2 / r^2`, where `r^2` is the mean over the kernel's gradient. It relates sums over pairs to tensors.
    #[inline(always)]
    pub const fn pair_moment<D: Dim>(self) -> f32 {
        let axes = D::AXES as f32;
        match self {
            Self::Slipping => {
                let (peak, tail) =
                    const { (mean_of_power(D::AXES, 6), KERNEL_TAIL * mean_of_power(D::AXES, 3)) };
                (peak + tail) / (peak / (axes + 14.0) + tail / (axes + 8.0))
            }
            Self::Locking => axes + 12.0,
        }
    }

    /// Gives what a wall at a distance adds to a particle's relative density, and how fast that falls with the distance.
    ///
    /// It stands for the mirror image of the particle's layer, at twice the distance. So a wall carries the pressure
    /// that more fluid would, and is felt by the first layer alone.
    #[inline(always)]
    pub fn wall_density<D: Dim>(self) -> impl Fn(f32, f32) -> (f32, f32) {
        let exponent = if self == Self::Locking { 6 } else { 5 };
        let scale = self.normalisation::<D>() * self.layer_sum::<D>(1.0) / power(closeness_at(1.0), exponent);
        move |distance, inverse_support| {
            // Nearer than its steepest point, the slope would fall again.
            let q = (2.0 * distance * inverse_support).at_least(0.3);
            let t = (1.0 - q * q).at_least(0.0);
            let w = scale * ((t * t) * (t * t)) * if exponent == 6 { t } else { 1.0 };
            (w * t, w * (4 * exponent) as f32 * q * inverse_support)
        }
    }

    /// The surface tension that a cohesive pressure `gamma t` between pairs gives, over `gamma` times the spacing.
    ///
    /// It is half the work of parting two half-spaces.
    pub fn tension_per_cohesion<D: Dim>(self) -> f32 {
        let cube = SUPPORT * SUPPORT * SUPPORT;
        self.normalisation::<D>()
            * cube
            * self.power()
            * if D::AXES == 2 { 4.0 / 105.0 } else { SUPPORT * std::f32::consts::PI / 96.0 }
    }
}

/// `t` for the lanes in `bits`, and zero for the others, whose sums it then leaves as they are.
#[inline(always)]
pub(crate) fn closeness<L: Lanes>(squared_over_support: L, bits: u32) -> L {
    L::select(L::mask(bits), (L::ONE - squared_over_support).at_least(L::ZERO), L::ZERO)
}
