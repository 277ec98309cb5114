//! The contact points between two facing sides.

use rockslide_core::{Lanes, Vec2, Vector, Wide, wide};

use super::graze::{PARALLEL, Tolerances};
use super::pair::Point;
use crate::d2::MAX_VERTICES;

wide! {
    /// A side of a core, counter-clockwise. It may have no length.
    pub(super) struct Face<L> {
        pub from: Vec2<L>,
        pub to: Vec2<L>,
        /// The outward unit normal.
        pub normal: Vec2<L>,
        /// The numbers of the vertices at `from` and `to`.
        pub vertices: [L; 2],
    }
}

/// A manifold before it is judged.
pub(super) struct LaneManifold<L: Lanes> {
    /// From a to b.
    pub normal: Vec2<L>,
    pub points: [Point<L>; 2],
    pub len: L,
    /// The closest features are two vertices, so the normal is that of no side.
    pub at_vertex: L::Mask,
    /// The sides pass each other by.
    pub beside: L::Mask,
    pub parallel: L::Mask,
    /// Either side has a length, so that something could slide along it.
    pub has_face: L::Mask,
}

impl<L: Lanes> LaneManifold<L> {
    #[inline(always)]
    pub fn separation(&self) -> L {
        self.points[0].separation.at_most(self.points[1].separation)
    }

    #[inline(always)]
    pub fn moved(mut self, offset: Vec2<L>) -> Self {
        self.points[0].point += offset;
        self.points[1].point += offset;
        self
    }
}

/// Clips one side to the span of the other, the *reference*, which is b's where `flipped` holds.
///
/// The origin should be near the smaller shape, so that the points keep their precision.
#[inline(always)]
pub(super) fn clip<L: Lanes>(
    [a, b]: [Face<L>; 2],
    flipped: L::Mask,
    [radius_a, radius_b]: [L; 2],
    tolerances: Tolerances<L>,
) -> LaneManifold<L> {
    let (reference, incident) = (Face::choose(flipped, b, a), Face::choose(flipped, a, b));
    // From here on, x runs along the reference and y is the height above it. The incident side runs backward.
    let (up, along) = (reference.normal, reference.normal.left());
    let (low, high) = (along.dot(reference.from), along.dot(reference.to));
    let first = Vec2::new(along.dot(incident.to), up.dot(incident.to - reference.from));
    let last = Vec2::new(along.dot(incident.from), up.dot(incident.from - reference.from));
    let first_offset = Vec2::new(first.x - first.x.within(low, high), first.y);
    let last_offset = Vec2::new(last.x - last.x.within(low, high), last.y);

    let side = last - first;
    let per_length = side.x.inverse_or_zero();
    let first_cut = L::select(first_offset.x.less(-tolerances.reach), -first_offset.x * per_length, L::ZERO);
    let last_cut = L::select(last_offset.x.greater(tolerances.reach), last_offset.x * per_length, L::ZERO);
    let (first_kept, last_kept) =
        (first + side * first_cut.at_most(L::ONE), last - side * last_cut.at_most(L::ONE));

    let last_is_nearer = last_offset.length_squared().less(first_offset.length_squared());
    let offset = Vec2::choose(last_is_nearer, last_offset, first_offset);
    let distance = offset.length();
    let beside = first_offset.x.greater(tolerances.reach) | last_offset.x.less(-tolerances.reach);
    let at_vertex = offset.x.abs().greater(tolerances.reach)
        & offset.y.greater(-tolerances.reach)
        & (beside | (distance + tolerances.bias).less(first_kept.y.at_most(last_kept.y)));
    let outward = Vec2::choose(at_vertex, offset * (L::ONE / distance), Vec2::unit(1));

    // Each point lies midway between the rounded surfaces, measured back from the incident core.
    let (radius, incident_radius) = (radius_a + radius_b, L::select(flipped, radius_a, radius_b));
    let corner = Vec2::choose(last_is_nearer, last, first);
    let cores = [Vec2::choose(at_vertex, corner, first_kept), last_kept];
    let heights = [L::select(at_vertex, distance, first_kept.y), L::select(at_vertex, distance, last_kept.y)];

    // A point is named after b's vertex at its end, whichever side is the reference and whether or not it
    // was cut. The exception is a tip of a standing on b, which meets either end of b's side as it rocks.
    let parallel = a.normal.dot(b.normal).less(L::splat(-PARALLEL));
    let (by_reference, base) =
        (flipped & parallel, L::select(flipped, L::splat(MAX_VERTICES as f32), L::ZERO));
    let first_id = L::select(by_reference, reference.vertices[0], incident.vertices[1] + base);
    let last_id = L::select(by_reference, reference.vertices[1], incident.vertices[0] + base);
    let ids = [L::select(at_vertex & last_is_nearer, last_id, first_id), last_id];

    let level = up.dot(reference.from);
    let mut points = [Point::default(); 2];
    for end in 0..2 {
        let separation = heights[end] - radius;
        let middle = cores[end] - outward * (incident_radius + separation * L::splat(0.5));
        points[end] = Point { point: along * middle.x + up * (middle.y + level), separation, id: ids[end] };
    }
    let single = at_vertex | (last_kept - first_kept).magnitudes().greatest().less(tolerances.bias);
    let normal = along * outward.x + up * outward.y;
    LaneManifold {
        normal: Vec2::choose(flipped, -normal, normal),
        points,
        len: L::select(single, L::ONE, L::splat(2.0)),
        at_vertex,
        beside,
        parallel,
        has_face: (high - low).at_least(side.x).greater(tolerances.reach),
    }
}
