//! Trigonometry for a game's own inputs.

use std::f64::consts::TAU;

use rockslide_world::{base, with_default_rounding};

/// The sine and cosine of an angle in radians, with the same bits on every platform, unlike [`f32::sin_cos`].
pub fn sin_cos(angle: f32) -> (f32, f32) {
    with_default_rounding(|| {
        if !angle.is_finite() {
            return (f32::NAN, f32::NAN);
        }
        let turns = if angle.abs() > std::f32::consts::PI { (f64::from(angle) / TAU).round() } else { 0.0 };
        base::sin_cos((f64::from(angle) - turns * TAU) as f32 % 4.0)
    })
}

/// The angle of the vector `(x, y)` in `(-pi, pi]`, with the same bits on every platform, unlike [`f32::atan2`].
pub fn atan2(y: f32, x: f32) -> f32 {
    with_default_rounding(|| if x.is_nan() || y.is_nan() { f32::NAN } else { base::atan2(y, x) })
}
