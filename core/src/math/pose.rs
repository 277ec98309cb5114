//! Rigid transforms between nearby frames.

use std::ops::Mul;

use super::{Dim, Rotation, Vector};
use crate::{Lanes, wide};

wide! {
    /// Where one frame lies in another. `a * b` applies `b` first.
    pub struct Pose<D: Dim, L> {
        /// The frame's origin.
        pub position: D::Vector<L>,
        /// The frame's orientation.
        pub rotation: D::Rotation<L>,
    }
}

impl<D: Dim, L: Lanes> Pose<D, L> {
    /// The pose of a frame in itself.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn identity() -> Self {
        Self { position: Vector::zero(), rotation: Rotation::IDENTITY }
    }

    /// Takes a point out of the frame.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply(self, point: D::Vector<L>) -> D::Vector<L> {
        self.rotation.rotate(point) + self.position
    }

    /// Takes a point into the frame.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn unapply(self, point: D::Vector<L>) -> D::Vector<L> {
        self.rotation.unrotate(point - self.position)
    }

    /// The opposite transform.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn inverse(self) -> Self {
        Self { position: -self.rotation.unrotate(self.position), rotation: self.rotation.inverse() }
    }

    /// Where `other` lies in this frame.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn to(self, other: Self) -> Self {
        Self { position: self.unapply(other.position), rotation: self.rotation.inverse() * other.rotation }
    }
}

impl<D: Dim, L: Lanes> Mul for Pose<D, L> {
    type Output = Self;
    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(self, first: Self) -> Self {
        Self { position: self.apply(first.position), rotation: self.rotation * first.rotation }
    }
}
