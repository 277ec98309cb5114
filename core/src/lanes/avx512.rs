//! Sixteen lanes with AVX-512.
//!
//! Safety: the type is private, and only [`Simd::run`](super::Simd::run) hands it to generic code, after
//! checking the CPU. So wherever one of its functions runs, the instructions exist.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::doubles::{Doubles, double_registers};
use super::{Lanes, MAX_WIDTH, Unaligned, operators, quad};

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Avx512(__m512);

// SAFETY: 16 floats with no padding, and any bits are valid.
unsafe impl Zeroable for Avx512 {}
// SAFETY: as above.
unsafe impl Pod for Avx512 {}

impl Avx512 {
    pub(super) fn is_supported() -> bool {
        is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
    }

    const fn constant(value: f32) -> Self {
        // SAFETY: both sides are 16 floats.
        unsafe { std::mem::transmute::<[f32; 16], Self>([value; 16]) }
    }
}

operators!(Avx512, _mm512_add_ps, _mm512_sub_ps, _mm512_mul_ps, _mm512_div_ps, |value| _mm512_xor_ps(
    value,
    _mm512_set1_ps(-0.0)
));

double_registers!(__m512d, _mm512_add_pd, _mm512_sub_pd, _mm512_mul_pd, _mm512_div_pd);

impl Doubles<Avx512> for Halves {
    #[inline(always)]
    fn widen(value: Avx512) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe {
            [
                _mm512_cvtps_pd(_mm512_castps512_ps256(value.0)),
                _mm512_cvtps_pd(_mm512_extractf32x8_ps::<1>(value.0)),
            ]
        })
    }
    #[inline(always)]
    fn narrow(self) -> Avx512 {
        // SAFETY: see the module's documentation.
        Avx512(unsafe {
            _mm512_insertf32x8::<1>(
                _mm512_castps256_ps512(_mm512_cvtpd_ps(self.0[0])),
                _mm512_cvtpd_ps(self.0[1]),
            )
        })
    }
}

impl super::sealed::Sealed for Avx512 {}

impl Lanes for Avx512 {
    const WIDTH: usize = 16;
    const ZERO: Self = Self::constant(0.0);
    const ONE: Self = Self::constant(1.0);
    type Mask = u16;
    type Double = Halves;

    #[inline(always)]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx512f,avx512dq,avx512vl,avx512bw,bmi1,popcnt")]
        fn with_features<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: see the module's documentation.
        unsafe { with_features(body) }
    }
    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_set1_ps(value) })
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_sqrt_ps(self.0) })
    }
    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_andnot_ps(_mm512_set1_ps(-0.0), self.0) })
    }
    #[inline(always)]
    fn at_least(self, low: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_max_ps(self.0, low.0) })
    }
    #[inline(always)]
    fn at_most(self, high: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_min_ps(self.0, high.0) })
    }
    #[inline(always)]
    fn less(self, other: Self) -> u16 {
        // SAFETY: see the module's documentation.
        unsafe { _mm512_cmp_ps_mask::<_CMP_LT_OQ>(self.0, other.0) }
    }
    #[inline(always)]
    fn less_eq(self, other: Self) -> u16 {
        // SAFETY: see the module's documentation.
        unsafe { _mm512_cmp_ps_mask::<_CMP_LE_OQ>(self.0, other.0) }
    }
    #[inline(always)]
    fn equal(self, other: Self) -> u16 {
        // SAFETY: see the module's documentation.
        unsafe { _mm512_cmp_ps_mask::<_CMP_EQ_OQ>(self.0, other.0) }
    }
    #[inline(always)]
    fn select(mask: u16, yes: Self, no: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm512_mask_blend_ps(mask, no.0, yes.0) })
    }
    #[inline(always)]
    fn bits(mask: u16) -> u32 {
        u32::from(mask)
    }
    #[inline(always)]
    fn mask(bits: u32) -> u16 {
        bits as u16
    }
    #[inline(always)]
    unsafe fn read_quads(rows: &[*const f32; MAX_WIDTH], word: usize) -> [Self; 4] {
        // SAFETY: the caller's promise.
        unsafe {
            transpose([
                join([
                    quad!(rows[0], word),
                    quad!(rows[4], word),
                    quad!(rows[8], word),
                    quad!(rows[12], word),
                ]),
                join([
                    quad!(rows[1], word),
                    quad!(rows[5], word),
                    quad!(rows[9], word),
                    quad!(rows[13], word),
                ]),
                join([
                    quad!(rows[2], word),
                    quad!(rows[6], word),
                    quad!(rows[10], word),
                    quad!(rows[14], word),
                ]),
                join([
                    quad!(rows[3], word),
                    quad!(rows[7], word),
                    quad!(rows[11], word),
                    quad!(rows[15], word),
                ]),
            ])
        }
    }
    #[inline(always)]
    unsafe fn write_quads(registers: [Self; 4], rows: &[*mut f32; MAX_WIDTH], word: usize) {
        let [a, b, c, d] = transpose(registers);
        let quads = [split(a), split(b), split(c), split(d)];
        // Spelled out, because a loop that is not unrolled sends the registers through memory.
        macro_rules! write { ($($lane:literal)*) => {
// SAFETY: the caller's promise.
 unsafe { $(*rows[$lane].add(word).cast() = Unaligned(quads[$lane % 4][$lane / 4]);)* }
 }; }
        write!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
    }
}

#[inline(always)]
fn join(quads: [__m128; 4]) -> Avx512 {
    // SAFETY: see the module's documentation.
    unsafe {
        let row = _mm512_insertf32x4::<1>(_mm512_castps128_ps512(quads[0]), quads[1]);
        let row = _mm512_insertf32x4::<2>(row, quads[2]);
        Avx512(_mm512_insertf32x4::<3>(row, quads[3]))
    }
}

#[inline(always)]
fn split(row: Avx512) -> [__m128; 4] {
    // SAFETY: see the module's documentation.
    unsafe {
        [
            _mm512_castps512_ps128(row.0),
            _mm512_extractf32x4_ps::<1>(row.0),
            _mm512_extractf32x4_ps::<2>(row.0),
            _mm512_extractf32x4_ps::<3>(row.0),
        ]
    }
}

/// Transposes each 128-bit part of the four registers as a 4 x 4 matrix.
#[inline(always)]
fn transpose([a, b, c, d]: [Avx512; 4]) -> [Avx512; 4] {
    // SAFETY: see the module's documentation.
    unsafe {
        let (ab_low, ab_high) = (_mm512_unpacklo_ps(a.0, b.0), _mm512_unpackhi_ps(a.0, b.0));
        let (cd_low, cd_high) = (_mm512_unpacklo_ps(c.0, d.0), _mm512_unpackhi_ps(c.0, d.0));
        [
            Avx512(_mm512_shuffle_ps::<0x44>(ab_low, cd_low)),
            Avx512(_mm512_shuffle_ps::<0xEE>(ab_low, cd_low)),
            Avx512(_mm512_shuffle_ps::<0x44>(ab_high, cd_high)),
            Avx512(_mm512_shuffle_ps::<0xEE>(ab_high, cd_high)),
        ]
    }
}
