//! Axis-aligned bounds.

use super::{Dim, Pose, Rotation, Vector};
use crate::{Lanes, wide};

wide! {
    /// An axis-aligned box. Its faces belong to it.
    pub struct Aabb<D: Dim, L> {
        /// The least corner.
        pub min: D::Vector<L>,
        /// The greatest corner.
        pub max: D::Vector<L>,
    }
}

impl<D: Dim, L: Lanes> Aabb<D, L> {
    /// The box that overlaps nothing and adds nothing to a union.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn empty() -> Self {
        let far = D::Vector::uniform(L::splat(f32::INFINITY));
        Self { min: far, max: -far }
    }

    /// The box of one point.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn point(point: D::Vector<L>) -> Self {
        Self { min: point, max: point }
    }

    /// The box with this centre and these half extents.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn around(center: D::Vector<L>, half_extents: D::Vector<L>) -> Self {
        Self { min: center - half_extents, max: center + half_extents }
    }

    /// The centre.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn center(self) -> D::Vector<L> {
        (self.min + self.max) * L::splat(0.5)
    }

    /// Half the size on each axis.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn half_extents(self) -> D::Vector<L> {
        (self.max - self.min) * L::splat(0.5)
    }

    /// The least box that holds both.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.lower(other.min), max: self.max.upper(other.max) }
    }

    /// Moves each face outward.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn grown(self, margin: L) -> Self {
        let margin = D::Vector::uniform(margin);
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The bounds of this box at a pose.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn posed(self, pose: Pose<D, L>) -> Self {
        Self::around(pose.apply(self.center()), pose.rotation.rotate_extents(self.half_extents()))
    }

    /// Moves the box, and grows it by the rounding of that sum and of an `f64` offset to `f32`.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn moved_outward(self, offset: D::Vector<L>) -> Self {
        let rounding = offset.magnitudes() * L::splat(2.0 * f32::EPSILON);
        Self { min: (self.min - rounding) + offset, max: (self.max + rounding) + offset }
    }

    /// Whether the boxes share a point.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn overlaps(self, other: Self) -> L::Mask {
        all_at_most::<D, L>(self.min, other.max) & all_at_most::<D, L>(other.min, self.max)
    }

    /// Whether the other box lies wholly inside.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn contains(self, other: Self) -> L::Mask {
        all_at_most::<D, L>(self.min, other.min) & all_at_most::<D, L>(other.max, self.max)
    }
}

#[cfg_attr(not(unoptimized), inline(always))]
fn all_at_most<D: Dim, L: Lanes>(low: D::Vector<L>, high: D::Vector<L>) -> L::Mask {
    let mut mask = low.axis(0).less_eq(high.axis(0));
    for axis in 1..D::AXES {
        mask = mask & low.axis(axis).less_eq(high.axis(axis));
    }
    mask
}
