//! What vectors of one, two and three axes have in common.

use std::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

use crate::{Lanes, Wide};

/// A vector in lanes. `L` itself is the vector of one axis, which is what a 2D spin is.
pub trait Vector<L: Lanes>:
    Wide<L>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<L, Output = Self>
    + AddAssign
    + SubAssign
{
    /// Builds a vector from a function of the axis.
    fn from_axes(value_of_axis: impl FnMut(usize) -> L) -> Self;
    /// One component.
    fn axis(self, axis: usize) -> L;
    /// Combines the components from first to last.
    fn fold(self, combine: impl Fn(L, L) -> L) -> L;

    /// The zero vector.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn zero() -> Self {
        Self::zeroed()
    }

    /// The same value on every axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn uniform(value: L) -> Self {
        Self::from_axes(
            #[cfg_attr(not(unoptimized), inline(always))]
            |_| value,
        )
    }

    /// The unit vector along one axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn unit(along: usize) -> Self {
        Self::from_axes(
            #[cfg_attr(not(unoptimized), inline(always))]
            |axis| if axis == along { L::ONE } else { L::ZERO },
        )
    }

    /// Combines two vectors axis by axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn zip(self, other: Self, combine: impl Fn(L, L) -> L) -> Self {
        Self::from_axes(
            #[cfg_attr(not(unoptimized), inline(always))]
            |axis| combine(self.axis(axis), other.axis(axis)),
        )
    }

    /// The product on each axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn times(self, other: Self) -> Self {
        self.zip(other, L::mul)
    }

    /// The lesser value on each axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn lower(self, other: Self) -> Self {
        self.zip(other, L::at_most)
    }

    /// The greater value on each axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn upper(self, other: Self) -> Self {
        self.zip(other, L::at_least)
    }

    /// The magnitude on each axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn magnitudes(self) -> Self {
        Self::from_axes(
            #[cfg_attr(not(unoptimized), inline(always))]
            |axis| self.axis(axis).abs(),
        )
    }

    /// The greatest component.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn greatest(self) -> L {
        self.fold(L::at_least)
    }

    /// The least component.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn least(self) -> L {
        self.fold(L::at_most)
    }

    /// The dot product.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn dot(self, other: Self) -> L {
        self.times(other).fold(L::add)
    }

    /// The squared length.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn length_squared(self) -> L {
        self.dot(self)
    }

    /// The length.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn length(self) -> L {
        self.length_squared().sqrt()
    }

    /// The direction, or `fallback` for a vector too short to have one.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn direction_or(self, fallback: Self) -> Self {
        let squared = self.length_squared();
        Self::choose(squared.greater(L::splat(1e-30)), self * (L::ONE / squared.sqrt()), fallback)
    }

    /// Shortens the vector to at most `limit`. A shorter one keeps its bits.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn capped(self, limit: L) -> Self {
        let squared = self.length_squared();
        let over = squared.greater(limit * limit);
        if L::any(over) { Self::choose(over, self * (limit / squared.sqrt()), self) } else { self }
    }
}

impl<L: Lanes> Vector<L> for L {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_axes(mut value_of_axis: impl FnMut(usize) -> L) -> Self {
        value_of_axis(0)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn axis(self, _: usize) -> L {
        self
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn fold(self, _: impl Fn(L, L) -> L) -> L {
        self
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn length(self) -> L {
        self.abs()
    }
}

/// Implements sums, differences and scaling field by field.
macro_rules! linear {
    ($name:ident, $($field:ident),*) => {
        impl<L: Lanes> std::ops::Add for $name<L> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn add(self, other: Self) -> Self {
                Self { $($field: self.$field + other.$field),* }
            }
        }
        impl<L: Lanes> std::ops::Sub for $name<L> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn sub(self, other: Self) -> Self {
                Self { $($field: self.$field - other.$field),* }
            }
        }
        impl<L: Lanes> std::ops::Neg for $name<L> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn neg(self) -> Self {
                Self { $($field: -self.$field),* }
            }
        }
        impl<L: Lanes> std::ops::Mul<L> for $name<L> {
            type Output = Self;
            #[cfg_attr(not(unoptimized), inline(always))]
            fn mul(self, factor: L) -> Self {
                Self { $($field: self.$field * factor),* }
            }
        }
        impl<L: Lanes> std::ops::AddAssign for $name<L> {
            #[cfg_attr(not(unoptimized), inline(always))]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl<L: Lanes> std::ops::SubAssign for $name<L> {
            #[cfg_attr(not(unoptimized), inline(always))]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
    };
}
pub(super) use linear;
