//! The pairs that are collided one at a time: those with a half-space, or with a polygon of many vertices.

use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{D2, Lanes, Manifold, ManifoldPoint, Pose, Rotation, Vec2, Vector};

use super::circles;
use super::graze::Axis;
use super::pair::Pair;
use super::polygons::{self, Rings};
use crate::d2::{Geometry, MAX_VERTICES};
use crate::{ConvexOutcome, ConvexPair, Geometry as _, Margins};

type Ring = Rings<f32, MAX_VERTICES>;

#[inline(never)]
pub(super) fn collide(
    &ConvexPair { a, b, pose, .. }: &ConvexPair<'_, D2>,
    pair: &Pair,
    margins: Margins,
) -> ConvexOutcome<D2> {
    let outcome = match (a.plane_normal(), b.plane_normal()) {
        (Some(_), Some(_)) => ConvexOutcome { gap: f32::MAX, ..ConvexOutcome::default() },
        (Some(normal), None) => on_half_space(normal, b, pose, margins),
        (None, Some(normal)) => {
            let mut outcome = on_half_space(normal, a, pose.inverse(), margins);
            outcome.manifold.normal = -pose.rotation.rotate(normal);
            outcome.manifold.points_mut().iter_mut().for_each(|point| point.point = pose.apply(point.point));
            outcome
        }
        _ if pair.half_a.y == 0.0 => circles::with_ring(pair, &Ring::of(b), margins).outcome(),
        _ if pair.half_b.y == 0.0 => circles::with_ring(pair, &Ring::of(a), margins).outcome(),
        _ => {
            let axes = &mut [Axis::default(); 2 * MAX_VERTICES];
            polygons::collide(pair, [&mut Ring::of(a), &mut Ring::of(b)], axes, margins).outcome()
        }
    };
    let normal = outcome.manifold.normal;
    let rise = third_corner(a, -normal).at_most(third_corner(b, pose.rotation.unrotate(normal)));
    let deepest = outcome.manifold.points().iter().map(|point| point.separation).reduce(f32::at_most);
    ConvexOutcome { omitted: deepest.map(|deepest| deepest + rise), ..outcome }
}

/// How far the third lowest corner of a polygon is above the lowest. A manifold has no room for it.
fn third_corner(geometry: &Geometry, up: Vec2) -> f32 {
    let Geometry::Polygon { polygon, .. } = geometry else { return MAX_EXTENT };
    let [first, _, third] =
        polygon.vertices().iter().fold([f32::MAX; 3], |[first, second, third], &vertex| {
            let height = up.dot(vertex);
            [first.at_most(height), height.within(first, second), height.within(second, third)]
        });
    third - first
}

fn on_half_space(normal: Vec2, convex: &Geometry, pose: Pose<D2>, margins: Margins) -> ConvexOutcome<D2> {
    let (face, radius) = (Ring::of(convex).face_toward(pose.rotation.unrotate(-normal)), convex.radius());
    let slots = [(face.from, face.vertices[0]), (face.to, face.vertices[1])].map(|(vertex, id)| {
        let point = pose.apply(vertex);
        let separation = normal.dot(point) - radius;
        ManifoldPoint { point: point - normal * (radius + 0.5 * separation), separation, id: id as u8 }
    });
    let gap = slots[0].separation.at_most(slots[1].separation);
    let len = if gap >= margins.speculative { 0 } else { 1 + u32::from(face.from != face.to) };
    ConvexOutcome {
        manifold: Manifold { normal, slots, len, part: 0 },
        gap: gap.at_least(0.0),
        ..ConvexOutcome::default()
    }
}
