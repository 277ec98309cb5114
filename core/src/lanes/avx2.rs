//! Eight lanes with AVX2.
//!
//! Safety: the type is private, and only [`Simd::run`](super::Simd::run) hands it to generic code, after
//! checking the CPU. So wherever one of its functions runs, the instructions exist.

use std::arch::x86_64::*;

use bytemuck::{Pod, Zeroable};

use super::doubles::{Doubles, double_registers};
use super::{Lanes, MAX_WIDTH, Unaligned, operators, quad};

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub(super) struct Avx2(__m256);

// SAFETY: 8 floats with no padding, and any bits are valid.
unsafe impl Zeroable for Avx2 {}
// SAFETY: as above.
unsafe impl Pod for Avx2 {}

impl Avx2 {
    pub(super) fn is_supported() -> bool {
        is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("popcnt")
    }

    const fn constant(value: f32) -> Self {
        // SAFETY: both sides are 8 floats.
        unsafe { std::mem::transmute::<[f32; 8], Self>([value; 8]) }
    }
}

operators!(Avx2, _mm256_add_ps, _mm256_sub_ps, _mm256_mul_ps, _mm256_div_ps, |value| _mm256_xor_ps(
    value,
    _mm256_set1_ps(-0.0)
));

#[derive(Clone, Copy)]
pub(super) struct Mask(__m256);

operators!(@binary Mask, BitAnd, bitand, _mm256_and_ps);
operators!(@binary Mask, BitOr, bitor, _mm256_or_ps);

impl std::ops::Not for Mask {
    type Output = Self;
    #[inline(always)]
    fn not(self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_xor_ps(self.0, _mm256_castsi256_ps(_mm256_set1_epi32(-1))) })
    }
}

double_registers!(__m256d, _mm256_add_pd, _mm256_sub_pd, _mm256_mul_pd, _mm256_div_pd);

impl Doubles<Avx2> for Halves {
    #[inline(always)]
    fn widen(value: Avx2) -> Self {
        let [low, high] = split(value);
        // SAFETY: see the module's documentation.
        Self(unsafe { [_mm256_cvtps_pd(low), _mm256_cvtps_pd(high)] })
    }
    #[inline(always)]
    fn narrow(self) -> Avx2 {
        // SAFETY: see the module's documentation.
        join(unsafe { [_mm256_cvtpd_ps(self.0[0]), _mm256_cvtpd_ps(self.0[1])] })
    }
}

impl super::sealed::Sealed for Avx2 {}

impl Lanes for Avx2 {
    const WIDTH: usize = 8;
    const ZERO: Self = Self::constant(0.0);
    const ONE: Self = Self::constant(1.0);
    type Mask = Mask;
    type Double = Halves;

    #[inline(always)]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,popcnt")]
        fn with_features<R>(body: impl FnOnce() -> R) -> R {
            body()
        }
        // SAFETY: see the module's documentation.
        unsafe { with_features(body) }
    }
    #[inline(always)]
    fn splat(value: f32) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_set1_ps(value) })
    }
    #[inline(always)]
    fn sqrt(self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_sqrt_ps(self.0) })
    }
    #[inline(always)]
    fn abs(self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_andnot_ps(_mm256_set1_ps(-0.0), self.0) })
    }
    #[inline(always)]
    fn at_least(self, low: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_max_ps(self.0, low.0) })
    }
    #[inline(always)]
    fn at_most(self, high: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_min_ps(self.0, high.0) })
    }
    #[inline(always)]
    fn less(self, other: Self) -> Mask {
        // SAFETY: see the module's documentation.
        unsafe { Mask(_mm256_cmp_ps::<_CMP_LT_OQ>(self.0, other.0)) }
    }
    #[inline(always)]
    fn less_eq(self, other: Self) -> Mask {
        // SAFETY: see the module's documentation.
        unsafe { Mask(_mm256_cmp_ps::<_CMP_LE_OQ>(self.0, other.0)) }
    }
    #[inline(always)]
    fn equal(self, other: Self) -> Mask {
        // SAFETY: see the module's documentation.
        unsafe { Mask(_mm256_cmp_ps::<_CMP_EQ_OQ>(self.0, other.0)) }
    }
    #[inline(always)]
    fn select(mask: Mask, yes: Self, no: Self) -> Self {
        // SAFETY: see the module's documentation.
        Self(unsafe { _mm256_blendv_ps(no.0, yes.0, mask.0) })
    }
    #[inline(always)]
    fn bits(mask: Mask) -> u32 {
        // SAFETY: see the module's documentation.
        unsafe { _mm256_movemask_ps(mask.0) as u32 }
    }
    #[inline(always)]
    fn mask(bits: u32) -> Mask {
        // SAFETY: see the module's documentation.
        Mask(unsafe {
            let own = _mm256_setr_epi32(1, 2, 4, 8, 16, 32, 64, 128);
            _mm256_castsi256_ps(_mm256_cmpeq_epi32(
                _mm256_and_si256(_mm256_set1_epi32(bits as i32), own),
                own,
            ))
        })
    }
    #[inline(always)]
    unsafe fn read_quads(rows: &[*const f32; MAX_WIDTH], word: usize) -> [Self; 4] {
        // SAFETY: the caller's promise.
        unsafe {
            transpose([
                join([quad!(rows[0], word), quad!(rows[4], word)]),
                join([quad!(rows[1], word), quad!(rows[5], word)]),
                join([quad!(rows[2], word), quad!(rows[6], word)]),
                join([quad!(rows[3], word), quad!(rows[7], word)]),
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
        write!(0 1 2 3 4 5 6 7);
    }
}

#[inline(always)]
fn join(quads: [__m128; 2]) -> Avx2 {
    // SAFETY: see the module's documentation.
    Avx2(unsafe { _mm256_set_m128(quads[1], quads[0]) })
}

#[inline(always)]
fn split(row: Avx2) -> [__m128; 2] {
    // SAFETY: see the module's documentation.
    unsafe { [_mm256_castps256_ps128(row.0), _mm256_extractf128_ps::<1>(row.0)] }
}

/// Transposes each 128-bit part of the four registers as a 4 x 4 matrix.
#[inline(always)]
fn transpose([a, b, c, d]: [Avx2; 4]) -> [Avx2; 4] {
    // SAFETY: see the module's documentation.
    unsafe {
        let (ab_low, ab_high) = (_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0));
        let (cd_low, cd_high) = (_mm256_unpacklo_ps(c.0, d.0), _mm256_unpackhi_ps(c.0, d.0));
        [
            Avx2(_mm256_shuffle_ps::<0x44>(ab_low, cd_low)),
            Avx2(_mm256_shuffle_ps::<0xEE>(ab_low, cd_low)),
            Avx2(_mm256_shuffle_ps::<0x44>(ab_high, cd_high)),
            Avx2(_mm256_shuffle_ps::<0xEE>(ab_high, cd_high)),
        ]
    }
}
