//! Width 1: scalar code, overflow constraints and the oracle for the other widths.

use super::{Lanes, MAX_WIDTH};

impl super::sealed::Sealed for f32 {}

impl Lanes for f32 {
    const WIDTH: usize = 1;
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;
    type Mask = bool;
    type Double = f64;

    #[inline(always)]
    fn splat(value: f32) -> Self {
        value
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        f32::sqrt(self)
    }
    #[inline(always)]
    fn abs(self) -> Self {
        f32::abs(self)
    }
    #[inline(always)]
    fn less(self, other: Self) -> bool {
        self < other
    }
    #[inline(always)]
    fn less_eq(self, other: Self) -> bool {
        self <= other
    }
    #[inline(always)]
    fn equal(self, other: Self) -> bool {
        self == other
    }
    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        if mask { yes } else { no }
    }
    #[inline(always)]
    fn bits(mask: bool) -> u32 {
        u32::from(mask)
    }
    #[inline(always)]
    fn mask(bits: u32) -> bool {
        bits & 1 != 0
    }
    #[inline(always)]
    unsafe fn read_quads(rows: &[*const f32; MAX_WIDTH], word: usize) -> [Self; 4] {
        // SAFETY: the caller's promise.
        unsafe { *rows[0].add(word).cast() }
    }
    #[inline(always)]
    unsafe fn write_quads(registers: [Self; 4], rows: &[*mut f32; MAX_WIDTH], word: usize) {
        // SAFETY: the caller's promise.
        unsafe { *rows[0].add(word).cast() = registers }
    }
}
