//! Four lanes through `wide`: SSE2, NEON or wasm, with no run-time check.

use bytemuck::{Pod, Zeroable};
use wide::{f32x4, f64x2, i32x4};

use super::doubles::{Doubles, double_registers};
use super::{Lanes, MAX_WIDTH, Unaligned, operators, quad};

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct Portable(f32x4);

operators!(Portable, f32x4::add, f32x4::sub, f32x4::mul, f32x4::div, |value| value ^ f32x4::splat(-0.0));

double_registers!(f64x2, f64x2::add, f64x2::sub, f64x2::mul, f64x2::div);

impl Doubles<Portable> for Halves {
    #[inline(always)]
    fn widen(value: Portable) -> Self {
        let [a, b, c, d] = value.0.to_array();
        Self([f64x2::from_array([a.into(), b.into()]), f64x2::from_array([c.into(), d.into()])])
    }
    #[inline(always)]
    fn narrow(self) -> Portable {
        let ([a, b], [c, d]) = (self.0[0].to_array(), self.0[1].to_array());
        Portable(f32x4::from_array([a as f32, b as f32, c as f32, d as f32]))
    }
}

impl super::sealed::Sealed for Portable {}

impl Lanes for Portable {
    const WIDTH: usize = 4;
    const ZERO: Self = Self(f32x4::ZERO);
    const ONE: Self = Self(f32x4::ONE);
    type Mask = f32x4;
    type Double = Halves;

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
    fn mask(bits: u32) -> f32x4 {
        let own = i32x4::from_array([1, 2, 4, 8]);
        bytemuck::cast((i32x4::splat(bits as i32) & own).simd_eq(own))
    }
    #[inline(always)]
    unsafe fn read_quads(rows: &[*const f32; MAX_WIDTH], word: usize) -> [Self; 4] {
        // SAFETY: the caller's promise.
        unsafe {
            let [a, b, c, d] = f32x4::transpose([
                quad!(rows[0], word),
                quad!(rows[1], word),
                quad!(rows[2], word),
                quad!(rows[3], word),
            ]);
            [Self(a), Self(b), Self(c), Self(d)]
        }
    }
    #[inline(always)]
    unsafe fn write_quads(registers: [Self; 4], rows: &[*mut f32; MAX_WIDTH], word: usize) {
        let [a, b, c, d] = registers;
        let quads = f32x4::transpose([a.0, b.0, c.0, d.0]);
        // SAFETY: the caller's promise.
        unsafe {
            *rows[0].add(word).cast() = Unaligned(quads[0]);
            *rows[1].add(word).cast() = Unaligned(quads[1]);
            *rows[2].add(word).cast() = Unaligned(quads[2]);
            *rows[3].add(word).cast() = Unaligned(quads[3]);
        }
    }
}
