//! Keeping the seams between flush tiles from catching what slides over them.
//!
//! A shape that slides on one tile is sunk a little into it, so it meets the side or the edge of the next.
//! That shows in the next tile's top face, its *ledge*: the whole shape lies above it, or only just below.
//! Such a contact takes the ledge's normal. If the two normals are far apart, the shapes only brush past
//! each other, and there is no contact until they overlap more.

use rockslide_core::{Lanes, Mat3, Vec3, Vector, Wide};

use super::batch::sign;
use crate::Margins;
use crate::contact::{BRUSH_COSINE, LEVER_SHARE};

/// How many slops a shape may be sunk below a ledge.
const DEPTH_SLOPS: f32 = 1.4;
/// The share of the thinner shape's inner radius that limits that depth, so that small shapes still collide.
const DEPTH_SHARE: f32 = 0.25;
/// Ledges with a higher cosine are the same surface.
const FLUSH_COSINE: f32 = 0.999;

/// A face, and how far the other shape is from its plane.
#[derive(Clone, Copy)]
pub(super) struct Ledge<L: Lanes = f32> {
    /// The face's normal, turned to point from a to b.
    pub normal: Vec3<L>,
    pub separation: L,
}

impl<L: Lanes> Ledge<L> {
    /// Stands in for a face that is no ledge.
    #[inline(always)]
    pub fn none() -> Self {
        Self { normal: Vec3::zero(), separation: L::splat(f32::MIN) }
    }

    /// `other` where it is farther by more than `bias`, and `self` elsewhere.
    #[inline(always)]
    pub fn or_farther(self, other: Self, bias: L) -> Self {
        let farther = other.separation.greater(self.separation + bias);
        Self {
            normal: Vec3::choose(farther, other.normal, self.normal),
            separation: L::select(farther, other.separation, self.separation),
        }
    }
}

/// The three faces of a cuboid that are turned to the other shape.
#[derive(Clone, Copy)]
pub(super) struct CuboidLedges<L: Lanes>([Ledge<L>; 3]);

impl<L: Lanes> CuboidLedges<L> {
    /// `offset` runs from a to b along the `axes`, and `reach` is the sum of both shapes' extents along them.
    #[inline(always)]
    pub fn new(axes: Mat3<L>, offset: Vec3<L>, reach: Vec3<L>) -> Self {
        let separations = offset.magnitudes() - reach;
        Self([
            Ledge { normal: axes.x * sign(offset.x), separation: separations.x },
            Ledge { normal: axes.y * sign(offset.y), separation: separations.y },
            Ledge { normal: axes.z * sign(offset.z), separation: separations.z },
        ])
    }

    /// For a cuboid in its own frame.
    #[inline(always)]
    pub fn upright(offset: Vec3<L>, reach: Vec3<L>) -> Self {
        Self::new(Mat3 { x: Vec3::unit(0), y: Vec3::unit(1), z: Vec3::unit(2) }, offset, reach)
    }

    #[inline(always)]
    pub fn farthest(&self) -> Ledge<L> {
        self.0[1].or_farther(self.0[0], L::ZERO).or_farther(self.0[2], L::ZERO)
    }
}

/// The verdict on a contact near ledges.
#[derive(Clone, Copy)]
pub(super) struct Aim<L: Lanes = f32> {
    /// The normal that the contact should have.
    pub normal: Vec3<L>,
    /// Whether there should be no contact.
    pub brushes: L::Mask,
    floor: L,
}

/// The least separation from a ledge that is still on top of it.
#[inline(always)]
pub(in crate::d3) fn ledge_floor<L: Lanes>(inner_radii: [L; 2], margins: Margins) -> L {
    let thinner = inner_radii[0].at_most(inner_radii[1]);
    -(thinner * L::splat(DEPTH_SHARE)).at_most(L::splat(DEPTH_SLOPS * margins.slop))
}

impl<L: Lanes> Aim<L> {
    /// Judges a contact's normal by each shape's farthest face.
    #[inline(always)]
    pub fn new(normal: Vec3<L>, [of_a, of_b]: [Ledge<L>; 2], floor: L) -> Self {
        let (on_a, on_b) = (of_a.separation.greater_eq(floor), of_b.separation.greater_eq(floor));
        // If both could be the tile, it is the one that is touched already, or else a.
        let b_is_nearer = of_b.separation.at_least(L::ZERO).less(of_a.separation)
            & of_a.normal.dot(of_b.normal).less(L::splat(FLUSH_COSINE));
        let aimed =
            Vec3::choose(on_b & (!on_a | b_is_nearer), of_b.normal, Vec3::choose(on_a, of_a.normal, normal));
        Self { normal: aimed, brushes: aimed.dot(normal).less(L::splat(BRUSH_COSINE)), floor }
    }

    /// Takes one more ledge of either shape into account.
    #[inline(always)]
    pub fn mind(&mut self, ledge: Ledge<L>) {
        let across = ledge.normal.dot(self.normal).less(L::splat(BRUSH_COSINE));
        self.brushes = self.brushes | (across & ledge.separation.greater_eq(self.floor));
    }

    #[inline(always)]
    pub fn mind_cuboid(&mut self, ledges: &CuboidLedges<L>) {
        for &ledge in &ledges.0 {
            self.mind(ledge);
        }
    }

    /// How far a point on a round surface of b moves as its normal turns from `original`.
    #[inline(always)]
    pub fn roll(&self, original: Vec3<L>, radius: L) -> Vec3<L> {
        (original - self.normal) * (radius * L::splat(1.0 - LEVER_SHARE))
    }
}
