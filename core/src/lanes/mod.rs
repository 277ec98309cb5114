//! One trait for every SIMD width, so that each kernel is written once.
//!
//! Every operation is exactly rounded and lane-wise, so all widths give the same bits.
#![allow(unsafe_code)]

#[cfg(all(target_arch = "x86_64", not(portable_only)))]
mod avx2;
#[cfg(all(target_arch = "x86_64", not(portable_only)))]
mod avx512;
mod copy;
mod dispatch;
mod doubles;
mod layout;
mod portable;
mod single;

use std::fmt::Debug;
use std::ops::{Add, AddAssign, BitAnd, BitOr, Div, Mul, MulAssign, Neg, Not, Sub, SubAssign};

use bytemuck::Pod;
pub(crate) use copy::{copy_into_cache, copy_past_cache};
pub use dispatch::{Kernel, Simd};
pub use doubles::Doubles;
pub use layout::{Bits64, Field, Record, Wide};

/// The widest back end. Every width divides it.
pub const MAX_WIDTH: usize = 16;

/// `WIDTH` floats operated on at once. `f32` is width 1.
///
/// Code that is generic over this trait must be `#[inline(always)]`, closures included, all the way up
/// to [`Kernel::run`] or [`Lanes::enter`]. Otherwise each AVX operation becomes a function call.
pub trait Lanes:
    sealed::Sealed
    + Pod
    + Debug
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Neg<Output = Self>
    + AddAssign
    + SubAssign
    + MulAssign
{
    /// The number of lanes.
    const WIDTH: usize;
    /// Zero in every lane.
    const ZERO: Self;
    /// One in every lane.
    const ONE: Self;
    /// One truth value per lane.
    type Mask: Copy + BitAnd<Output = Self::Mask> + BitOr<Output = Self::Mask> + Not<Output = Self::Mask>;
    /// One `f64` per lane.
    type Double: Doubles<Self>;

    /// Runs an `#[inline(always)]` closure with this back end's instructions enabled.
    /// A closure handed to another thread does not inherit them, so it enters again.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn enter<R>(body: impl FnOnce() -> R) -> R {
        body()
    }

    /// The same value in every lane.
    fn splat(value: f32) -> Self;
    /// The square root.
    fn sqrt(self) -> Self;
    /// Clears the sign.
    fn abs(self) -> Self;
    /// `self < other`.
    fn less(self, other: Self) -> Self::Mask;
    /// `self <= other`.
    fn less_eq(self, other: Self) -> Self::Mask;
    /// `self == other`.
    fn equal(self, other: Self) -> Self::Mask;
    /// `yes` where the mask holds, `no` elsewhere, bit for bit.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;
    /// Bit `i` is lane `i` of the mask.
    fn bits(mask: Self::Mask) -> u32;
    /// The inverse of [`Lanes::bits`]. Bits past the width are ignored.
    fn mask(bits: u32) -> Self::Mask;
    /// Turns the four floats from `word` on in each lane's row into four registers.
    ///
    /// # Safety
    /// Those floats must be readable for each of the first `WIDTH` rows.
    unsafe fn read_quads(rows: &[*const f32; MAX_WIDTH], word: usize) -> [Self; 4];
    /// The inverse of [`Lanes::read_quads`].
    ///
    /// # Safety
    /// Those floats must be writable for each of the first `WIDTH` rows.
    unsafe fn write_quads(registers: [Self; 4], rows: &[*mut f32; MAX_WIDTH], word: usize);

    /// Turns four floats per lane into four registers.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_quads(quad_of_lane: impl Fn(usize) -> [f32; 4]) -> [Self; 4] {
        <[Self; 4]>::load_records(&per_lane::<Self, _>(quad_of_lane))
    }

    /// Turns four registers into four floats per lane.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn into_quads(registers: [Self; 4], mut take: impl FnMut(usize, [f32; 4])) {
        let mut quads = [[0.0; 4]; MAX_WIDTH];
        registers.store_records(&mut quads);
        for (lane, &quad) in quads[..Self::WIDTH].iter().enumerate() {
            take(lane, quad);
        }
    }

    /// `self > other`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn greater(self, other: Self) -> Self::Mask {
        other.less(self)
    }

    /// `self >= other`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn greater_eq(self, other: Self) -> Self::Mask {
        other.less_eq(self)
    }

    /// The greater value; `low` on a tie or a NaN.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_least(self, low: Self) -> Self {
        Self::select(self.greater(low), self, low)
    }

    /// The lesser value; `high` on a tie or a NaN.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn at_most(self, high: Self) -> Self {
        Self::select(self.less(high), self, high)
    }

    /// Clamps to `low..=high`.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn within(self, low: Self, high: Self) -> Self {
        self.at_least(low).at_most(high)
    }

    /// `1 / self`, or zero where `self` is too small to invert or negative.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn inverse_or_zero(self) -> Self {
        Self::select(self.greater(Self::splat(f32::MIN_POSITIVE)), Self::ONE / self, Self::ZERO)
    }

    /// The nearest whole number, for magnitudes below 2^22.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn nearest_whole(self) -> Self {
        let shift = Self::splat(12_582_912.0);
        (self + shift) - shift
    }

    /// Whether any lane holds. Use it only to skip work whose result would be selected away.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn any(mask: Self::Mask) -> bool {
        Self::bits(mask) != 0
    }

    /// Reads the first `WIDTH` values.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn load(values: &[f32]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::WIDTH]))
    }

    /// Overwrites the first `WIDTH` values.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn store(self, values: &mut [f32]) {
        values[..Self::WIDTH].copy_from_slice(self.as_slice());
    }

    /// The lanes, one by one.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn as_slice(&self) -> &[f32] {
        layout::words(self)
    }

    /// The lanes, one by one.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn as_mut_slice(&mut self) -> &mut [f32] {
        layout::words_mut(self)
    }
}

/// One value for each of the `L::WIDTH` lanes. The rest repeat the first.
#[cfg_attr(not(unoptimized), inline(always))]
pub fn per_lane<L: Lanes, T: Copy>(value_of_lane: impl Fn(usize) -> T) -> [T; MAX_WIDTH] {
    let (mut values, mut lane) = ([value_of_lane(0); MAX_WIDTH], 1);
    // This is inlined hundreds of times, and a bare loop compiles much faster than an iterator.
    while lane < L::WIDTH {
        values[lane] = value_of_lane(lane);
        lane += 1;
    }
    values
}

/// Runs an `#[inline(always)]` closure: in place, or in an unoptimised build in a stack frame of its own. There a kernel
/// with many large parts would otherwise hold the temporaries of all at once.
#[cfg_attr(not(unoptimized), inline(always))]
pub fn own_frame<R>(body: impl FnOnce() -> R) -> R {
    body()
}

/// Asks for a value's memory to be brought into the cache.
#[inline(always)]
pub fn prefetch<T>(value: *const T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>().div_ceil(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has the instruction, and it accepts any address.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(value.cast::<i8>().wrapping_add(64 * line)) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

/// The positions of the set bits, lowest first.
#[inline(always)]
pub fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = bits.trailing_zeros() as usize;
        bits &= bits.checked_sub(1)?;
        Some(position)
    })
}

/// Implements the arithmetic operators of a back end from its four binary functions and its negation.
macro_rules! operators {
    ($lanes:ident, $add:expr, $sub:expr, $mul:expr, $div:expr, |$value:ident| $neg:expr) => {
        $crate::lanes::operators!(@binary $lanes, Add, add, $add);
        $crate::lanes::operators!(@binary $lanes, Sub, sub, $sub);
        $crate::lanes::operators!(@binary $lanes, Mul, mul, $mul);
        $crate::lanes::operators!(@binary $lanes, Div, div, $div);
        $crate::lanes::operators!(@assign $lanes, AddAssign, add_assign, +);
        $crate::lanes::operators!(@assign $lanes, SubAssign, sub_assign, -);
        $crate::lanes::operators!(@assign $lanes, MulAssign, mul_assign, *);
        impl std::ops::Neg for $lanes {
            type Output = Self;
            #[inline(always)]
            #[allow(unused_unsafe)]
            fn neg(self) -> Self {
                let $value = self.0;
                // SAFETY: a back end's type is reachable only on a CPU that has its instructions.
                Self(unsafe { $neg })
            }
        }
    };
    (@binary $lanes:ident, $trait:ident, $method:ident, $function:expr) => {
        impl std::ops::$trait for $lanes {
            type Output = Self;
            #[inline(always)]
            #[allow(unused_unsafe)]
            fn $method(self, other: Self) -> Self {
                // SAFETY: a back end's type is reachable only on a CPU that has its instructions.
                Self(unsafe { $function(self.0, other.0) })
            }
        }
    };
    (@assign $lanes:ident, $trait:ident, $method:ident, $operator:tt) => {
        impl std::ops::$trait for $lanes {
            #[inline(always)]
            fn $method(&mut self, other: Self) {
                *self = *self $operator other;
            }
        }
    };
}
pub(crate) use operators;

/// Reads the four floats from `$word` on in one of the rows, as a 16-byte type.
macro_rules! quad {
    ($rows:ident[$lane:expr], $word:ident) => {
        (*$rows[$lane].add($word).cast::<$crate::lanes::Unaligned<_>>()).0
    };
}
pub(crate) use quad;

#[repr(C, packed)]
pub(crate) struct Unaligned<T: Copy>(pub T);

/// The layout code relies on a back end being exactly `WIDTH` floats.
mod sealed {
    pub trait Sealed {}
}
