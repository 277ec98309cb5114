//! Trigonometry from `+ - * /` alone, accurate to about 2e-7.

use std::f32::consts::{FRAC_2_PI, FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use crate::Lanes;

/// Evaluates `c[0] + c[1] x + c[2] x^2 + ...`.
#[cfg_attr(not(unoptimized), inline(always))]
fn polynomial<L: Lanes, const N: usize>(x: L, coefficients: [f32; N]) -> L {
    let mut sum = L::splat(coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + L::splat(coefficients[power]);
    }
    sum
}

/// The sine and cosine of an angle in radians. Accuracy fades beyond 1e4, but the results stay in range.
#[cfg_attr(not(unoptimized), inline(always))]
pub fn sin_cos<L: Lanes>(angle: L) -> (L, L) {
    let quarters = (angle * L::splat(FRAC_2_PI)).nearest_whole();
    // Pi / 2 in three parts, the first two short enough that their products are exact.
    let rest = angle - quarters * L::splat(1.570_312_5) - quarters * L::splat(4.837_513e-4);
    let rest = (rest - quarters * L::splat(7.549_79e-8)).within(-L::ONE, L::ONE);
    let square = rest * rest;
    let sin =
        rest + rest * square * polynomial(square, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0]);
    let cos = polynomial(square, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40_320.0]);

    let quarter = quarters - (quarters * L::splat(0.25)).nearest_whole() * L::splat(4.0);
    let (odd, opposite) = (quarter.abs().equal(L::ONE), quarter.abs().greater(L::ONE));
    let (sin, cos) = (L::select(odd, cos * quarter, sin), L::select(odd, -(sin * quarter), cos));
    (L::select(opposite, -sin, sin), L::select(opposite, -cos, cos))
}

/// The angle of the vector `(x, y)`, in `(-pi, pi]`; zero for the zero vector.
#[cfg_attr(not(unoptimized), inline(always))]
pub fn atan2<L: Lanes>(y: L, x: L) -> L {
    let (small, large) = (x.abs().at_most(y.abs()), x.abs().at_least(y.abs()));
    // Past an eighth of a half turn, measure from the diagonal, where the series converges as fast.
    let from_diagonal = small.greater(large * L::splat(SQRT_2 - 1.0));
    let slope =
        L::select(from_diagonal, small - large, small) / L::select(from_diagonal, small + large, large);
    let slope = L::select(large.greater(L::ZERO), slope, L::ZERO);
    let series = [1.0, -1.0 / 3.0, 1.0 / 5.0, -1.0 / 7.0, 1.0 / 9.0, -1.0 / 11.0, 1.0 / 13.0, -1.0 / 15.0];
    let angle = slope * polynomial(slope * slope, series);
    let angle = L::select(from_diagonal, angle + L::splat(FRAC_PI_4), angle);
    let angle = L::select(y.abs().greater(x.abs()), L::splat(FRAC_PI_2) - angle, angle);
    let angle = L::select(x.less(L::ZERO), L::splat(PI) - angle, angle);
    L::select(y.less(L::ZERO) & angle.less(L::splat(PI)), -angle, angle)
}
