//! Vectors, rotations and inertia in 2D.

use std::ops::Mul;

use super::vector::linear;
use super::{D2, Inertia, Rotation, Vector, atan2, sin_cos};
use crate::{Lanes, wide};

wide! {
    /// A 2D vector.
    #[allow(missing_docs)]
    pub struct Vec2<L> { pub x: L, pub y: L }
}
linear!(Vec2, x, y);

impl<L: Lanes> Vec2<L> {
    /// A vector from its components.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub const fn new(x: L, y: L) -> Self {
        Self { x, y }
    }

    /// The z component of the cross product.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn cross(self, other: Self) -> L {
        self.x * other.y - self.y * other.x
    }

    /// Turned a quarter counter-clockwise.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn left(self) -> Self {
        Self::new(-self.y, self.x)
    }

    /// Turned a quarter clockwise.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn right(self) -> Self {
        Self::new(self.y, -self.x)
    }
}

impl<L: Lanes> Vector<L> for Vec2<L> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_axes(mut value_of_axis: impl FnMut(usize) -> L) -> Self {
        Self::new(value_of_axis(0), value_of_axis(1))
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn axis(self, axis: usize) -> L {
        if axis == 0 { self.x } else { self.y }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn fold(self, combine: impl Fn(L, L) -> L) -> L {
        combine(self.x, self.y)
    }
}

wide! {
    /// A 2D rotation, as the cosine and sine of its angle.
    #[allow(missing_docs)]
    pub struct Rot2<L> { pub cos: L, pub sin: L }
}

impl<L: Lanes> Mul for Rot2<L> {
    type Output = Self;
    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(self, first: Self) -> Self {
        let Vec2 { x: cos, y: sin } = self.rotate(Vec2::new(first.cos, first.sin));
        Self { cos, sin }
    }
}

impl<L: Lanes> Rotation<D2, L> for Rot2<L> {
    const IDENTITY: Self = Self { cos: L::ONE, sin: L::ZERO };

    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_turn(turn: L) -> Self {
        let (sin, cos) = sin_cos(turn);
        Self { cos, sin }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn turn(self) -> L {
        atan2(self.sin, self.cos)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn inverse(self) -> Self {
        Self { cos: self.cos, sin: -self.sin }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn normalized(self) -> Self {
        let scale = L::ONE / Vec2::new(self.cos, self.sin).length();
        Self { cos: self.cos * scale, sin: self.sin * scale }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate(self, v: Vec2<L>) -> Vec2<L> {
        Vec2::new(self.cos * v.x - self.sin * v.y, self.sin * v.x + self.cos * v.y)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate_spin(self, spin: L) -> L {
        spin
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate_extents(self, half: Vec2<L>) -> Vec2<L> {
        let (cos, sin) = (self.cos.abs(), self.sin.abs());
        Vec2::new(cos * half.x + sin * half.y, sin * half.x + cos * half.y)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn distance(self, other: Self) -> L {
        Vec2::new(self.cos - other.cos, self.sin - other.sin).length()
    }
}

impl<L: Lanes> Inertia<D2, L> for L {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_entries(entry: impl Fn(usize, usize) -> L) -> Self {
        entry(0, 0)
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_moments(moments: L) -> L {
        moments
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn of_point(offset: Vec2<L>) -> L {
        offset.length_squared()
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn moments(self) -> L {
        self
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn apply(self, spin: L) -> L {
        self * spin
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotated(self, _: Rot2<L>) -> L {
        self
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn inverted(self) -> L {
        self.inverse_or_zero()
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn masked(self, factor: L) -> L {
        self * factor * factor
    }
}
