//! A circle against anything convex. Either shape of a pair may be the circle.

use rockslide_core::{Lanes, Rotation, Vec2, Vector, Wide};

use super::graze::{Axis, Tolerances, settle};
use super::pair::{Found, Pair, Point, sign};
use super::patch::LaneManifold;
use super::polygons::Rings;
use crate::Margins;

#[inline(always)]
pub(super) fn with_circle<L: Lanes>(pair: &Pair<L>, margins: Margins) -> Found<L> {
    let center = pair.pose.position;
    let normal = center.direction_or(Vec2::unit(1));
    let separation = center.length() - pair.radius_a - pair.radius_b;
    let point = center - normal * (pair.radius_b + separation * L::splat(0.5));
    Found {
        points: [Point { point, separation, id: L::ZERO }; 2],
        normal,
        len: L::select(separation.less(L::splat(margins.speculative)), L::ONE, L::ZERO),
        gap: separation.at_least(L::ZERO),
        memory: L::ZERO,
    }
}

#[inline(always)]
pub(super) fn with_box<L: Lanes>(pair: &Pair<L>, margins: Margins) -> Found<L> {
    let (flipped, center) = locate_circle(pair);
    let half = pair.half_a + pair.half_b;
    let outside = center.magnitudes() - half;
    let signs = Vec2::new(sign(center.x), sign(center.y));
    let (across, up) = (Vec2::new(signs.x, L::ZERO), Vec2::new(L::ZERO, signs.y));
    let on_side = outside.x.greater(outside.y);
    let face = NearestFace {
        axis: Axis { normal: Vec2::choose(on_side, across, up), separation: outside.greatest() },
        beyond: Vec2::choose(on_side, up, across) * outside.least().at_least(L::ZERO),
        has_length: L::select(on_side, half.y, half.x).greater(L::ZERO),
    };
    with_face(pair, flipped, face, margins)
}

#[inline(always)]
pub(super) fn with_ring<L: Lanes, const N: usize>(
    pair: &Pair<L>,
    rings: &Rings<L, N>,
    margins: Margins,
) -> Found<L> {
    let (flipped, center) = locate_circle(pair);
    let (face, separation) = rings.best_face(
        #[inline(always)]
        |vertex, normal| normal.dot(center - vertex),
    );
    let along = face.normal.left();
    let past = along.dot(center - face.from).at_most(L::ZERO) + along.dot(center - face.to).at_least(L::ZERO);
    let face = NearestFace {
        axis: Axis { normal: face.normal, separation },
        beyond: along * past,
        has_length: along.dot(face.to - face.from).greater(L::ZERO),
    };
    with_face(pair, flipped, face, margins)
}

/// Whether a is the circle, and the circle's centre in the frame of the other shape.
#[inline(always)]
fn locate_circle<L: Lanes>(pair: &Pair<L>) -> (L::Mask, Vec2<L>) {
    let flipped = pair.half_a.y.equal(L::ZERO) & pair.half_b.y.greater(L::ZERO);
    (flipped, Vec2::choose(flipped, pair.pose.inverse().position, pair.pose.position))
}

/// The side that a circle's centre is farthest outside, in the frame of that side's shape.
struct NearestFace<L: Lanes> {
    /// The side's outward normal, and the centre's height above it.
    axis: Axis<L>,
    /// How far the centre lies past the side's end.
    beyond: Vec2<L>,
    has_length: L::Mask,
}

#[inline(always)]
fn with_face<L: Lanes>(pair: &Pair<L>, flipped: L::Mask, face: NearestFace<L>, margins: Margins) -> Found<L> {
    let tolerances = Tolerances::new(margins, pair.thickness());
    let reach = L::select(face.has_length, tolerances.reach, tolerances.reach * L::splat(1e-3));
    let at_vertex = face.beyond.length_squared().greater(reach * reach);
    let offset = face.axis.normal * face.axis.separation + face.beyond;
    let distance = L::select(at_vertex, offset.length(), face.axis.separation);
    let outward = Vec2::choose(at_vertex, offset * (L::ONE / distance), face.axis.normal);

    let radius = pair.radius_a + pair.radius_b;
    let separation = distance - radius;
    let normal = Vec2::choose(flipped, -pair.pose.rotation.rotate(outward), outward);
    let depth = L::select(flipped, pair.radius_a, pair.radius_b) + separation * L::splat(0.5);
    let point = Vec2::choose(flipped, normal * depth, pair.pose.position - normal * depth);
    let patch = LaneManifold {
        normal,
        points: [Point { point, separation, id: L::ZERO }; 2],
        len: L::ONE,
        at_vertex,
        beside: at_vertex,
        parallel: !at_vertex,
        has_face: face.has_length,
    };
    settle(&patch, [face.axis, Axis::none()], radius, pair.memory, tolerances)
}
