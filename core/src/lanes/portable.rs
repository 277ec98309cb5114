//! Four lanes through `wide`: SSE2, NEON or wasm, with no run-time check.

use bytemuck::{Pod, Zeroable, cast};
use wide::f32x4;

use super::{Lanes, operators};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Portable(f32x4);

operators!(Portable, f32x4::add, f32x4::sub, f32x4::mul, f32x4::div, |value| value ^ f32x4::splat(-0.0));

impl Lanes for Portable {
    const WIDTH: usize = 4;
    const ZERO: Self = Self(f32x4::ZERO);
    const ONE: Self = Self(f32x4::ONE);
    type Mask = f32x4;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        Self(f32x4::splat(value))
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        Self(self.0.sqrt())
    }
    #[inline(always)]
    fn abs(self) -> Self {
        Self(self.0.abs())
    }
    #[inline(always)]
    fn less(self, other: Self) -> f32x4 {
        self.0.simd_lt(other.0)
    }
    #[inline(always)]
    fn less_eq(self, other: Self) -> f32x4 {
        self.0.simd_le(other.0)
    }
    #[inline(always)]
    fn equal(self, other: Self) -> f32x4 {
        self.0.simd_eq(other.0)
    }
    #[inline(always)]
    fn select(mask: f32x4, yes: Self, no: Self) -> Self {
        Self(mask.select(yes.0, no.0))
    }
    #[inline(always)]
    fn bits(mask: f32x4) -> u32 {
        mask.to_bitmask()
    }
    #[inline(always)]
    fn from_quads(quad: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        cast(f32x4::transpose(cast([quad(0), quad(1), quad(2), quad(3)])))
    }
    #[inline(always)]
    fn into_quads(registers: [Self; 4], mut take: impl FnMut(usize, [f32; 4])) {
        let quads: [[f32; 4]; 4] = cast(f32x4::transpose(cast(registers)));
        take(0, quads[0]);
        take(1, quads[1]);
        take(2, quads[2]);
        take(3, quads[3]);
    }
}
