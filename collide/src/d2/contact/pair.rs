//! What a kernel reads and writes for one pair.

use rockslide_core::{D2, Lanes, Manifold, ManifoldPoint, Pose, Vec2, Vector, wide};

use crate::ConvexOutcome;

wide! {
    /// Two convex geometries.
    pub(super) struct Pair<L> {
        /// Where b lies in the frame of a.
        pub pose: Pose<D2, L>,
        /// The core's half extents. For a polygon or segment, those of a box that is as thick.
        pub half_a: Vec2<L>,
        pub half_b: Vec2<L>,
        pub radius_a: L,
        pub radius_b: L,
        /// The bits of the pair's cache.
        pub memory: L,
        /// The bits of the pair's place in its batch.
        pub index: L,
    }
}

impl Pair {
    #[inline(always)]
    pub fn index(&self) -> usize {
        self.index.to_bits() as usize
    }
}

impl<L: Lanes> Pair<L> {
    /// The radius of the largest circle in the thinner shape that has an area; zero if neither has.
    #[inline(always)]
    pub fn thickness(&self) -> L {
        let (a, b) = (self.half_a.least() + self.radius_a, self.half_b.least() + self.radius_b);
        L::select(a.at_most(b).greater(L::ZERO), a.at_most(b), a + b)
    }
}

wide! {
    /// One point of a manifold.
    pub(super) struct Point<L> {
        pub point: Vec2<L>,
        pub separation: L,
        pub id: L,
    }
}

wide! {
    /// A [`ConvexOutcome`] in floats.
    pub(super) struct Found<L> {
        pub points: [Point<L>; 2],
        pub normal: Vec2<L>,
        pub len: L,
        pub gap: L,
        pub memory: L,
    }
}

impl Found {
    #[inline(always)]
    pub fn outcome(&self) -> ConvexOutcome<D2> {
        let slots = self.points.map(Point::manifold_point);
        let manifold = Manifold { normal: self.normal, slots, len: small_whole(self.len).into(), part: 0 };
        ConvexOutcome { manifold, gap: self.gap, omitted: None, cache: self.memory.to_bits() }
    }
}

impl Point {
    #[inline(always)]
    pub fn manifold_point(self) -> ManifoldPoint<D2> {
        ManifoldPoint { point: self.point, separation: self.separation, id: small_whole(self.id) }
    }
}

/// Adding 2^23 leaves a small whole number in the low bits, which is cheaper than a saturating cast.
#[inline(always)]
fn small_whole(value: f32) -> u8 {
    (value + 8_388_608.0).to_bits() as u8
}

/// One where the value is positive or zero, and minus one elsewhere.
#[inline(always)]
pub(super) fn sign<L: Lanes>(value: L) -> L {
    L::select(value.less(L::ZERO), -L::ONE, L::ONE)
}
