//! Keeping what a step leaves behind finite, and out of the subnormal range.
//!
//! A value that fades, as a damped velocity or the friction under a still crate does, ends up subnormal, where
//! many CPUs are slow. Flush-to-zero would change results between CPUs, so such values snap to zero instead.

use rockslide_core::{Lanes, Wide};

/// Turns each NaN, and each number nearer to zero than `least`, into zero. Infinities become the greatest float.
#[inline(always)]
pub fn snapped<L: Lanes, W: Wide<L>>(mut value: W, least: f32) -> W {
    for number in bytemuck::cast_slice_mut::<W, L>(std::slice::from_mut(&mut value)) {
        let finite = number.within(L::splat(f32::MIN), L::splat(f32::MAX));
        *number = L::select(number.abs().greater_eq(L::splat(least)), finite, L::ZERO);
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MIN_MOTION;

    #[test]
    fn only_numbers_that_are_tiny_or_not_finite_change() {
        let numbers =
            [1.5, -1e-12, f32::MIN, 9e-13, -1e-40, -0.0, f32::NAN, f32::INFINITY, f32::NEG_INFINITY];
        let expected = [1.5, -1e-12, f32::MIN, 0.0, 0.0, 0.0, 0.0, f32::MAX, f32::MIN];
        assert_eq!(snapped::<f32, _>(numbers, MIN_MOTION).map(f32::to_bits), expected.map(f32::to_bits));
    }
}
