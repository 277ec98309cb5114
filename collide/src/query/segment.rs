//! The distance from a segment to a triangle or to another segment, in closed form. Characters ask for little else.

use rockslide_core::Dim;

use super::Distance;
use super::fine::{Fine, greater, lesser};
use crate::{Convex, Core};

/// A distance below this share of the size of the pair has no direction to trust.
const NOISE: f64 = 1e-9;

/// A point of each of two cores.
type Points<D> = [Fine<D>; 2];

/// The distance from a to the capsule about a segment in its frame. None if a is no triangle or segment, or if the cores
/// meet: [`signed_distance`](super::signed_distance) answers then.
#[inline]
pub fn capsule_distance<D: Dim>(
    a: Convex<'_, D>,
    ends: [D::Vector<f32>; 2],
    radius: f32,
) -> Option<Distance<D>> {
    let ends: Points<D> = [Fine::new(ends[0]), Fine::new(ends[1])];
    let ([on_a, on_b], corner) = match a.core {
        Core::Segment([from, to]) => (between_segments([Fine::new(from), Fine::new(to)], ends), from),
        Core::Triangle([a, b, c]) => (from_triangle([Fine::new(a), Fine::new(b), Fine::new(c)], ends)?, a),
        _ => return None,
    };
    let square = (on_b - on_a).length_squared();
    let size = (Fine::new(corner) - ends[0]).length_squared() + (ends[1] - ends[0]).length_squared();
    (square > NOISE * NOISE * size).then(|| {
        let distance = square.sqrt();
        let normal = (on_b - on_a) * (1.0 / distance);
        Distance {
            distance: (distance - f64::from(a.radius) - f64::from(radius)) as f32,
            point_a: (on_a + normal * a.radius.into()).rounded(),
            point_b: (on_b - normal * radius.into()).rounded(),
            normal: normal.rounded(),
            cores_overlap: false,
        }
    })
}

#[inline(always)]
fn between_segments<D: Dim>([a, a_end]: Points<D>, [b, b_end]: Points<D>) -> Points<D> {
    // A share of nothing is zero.
    let share = |part: f64, whole: f64| {
        if part <= 0.0 {
            0.0
        } else if part >= whole {
            1.0
        } else {
            part / whole
        }
    };
    let (u, v, apart) = (a_end - a, b_end - b, b - a);
    let (uu, uv, vv, along_u, along_v) = (u.dot(u), u.dot(v), v.dot(v), u.dot(apart), v.dot(apart));
    let s = share(along_u * vv - along_v * uv, uu * vv - uv * uv);
    let t = share(s * uv - along_v, vv);
    [a + u * share(along_u + t * uv, uu), b + v * t]
}

/// None if the triangle is a sliver, or the segment may pass through it.
#[inline(always)]
fn from_triangle<D: Dim>(corners @ [a, b, c]: [Fine<D>; 3], ends: Points<D>) -> Option<Points<D>> {
    let (u, v) = (b - a, c - a);
    let (uu, uv, vv) = (u.dot(u), u.dot(v), v.dot(v));
    let area = uu * vv - uv * uv;
    if area <= NOISE * uu * vv {
        return None;
    }
    let scale = 1.0 / area;
    // The weights of the corners in the foot of a point, and the way from there to the point.
    let drop = |point: Fine<D>| {
        let (along_u, along_v) = (u.dot(point - a), v.dot(point - a));
        let (s, t) = ((along_u * vv - along_v * uv) * scale, (along_v * uu - along_u * uv) * scale);
        ([1.0 - s - t, s, t], point - a - u * s - v * t)
    };
    let (first, second) = (drop(ends[0]), drop(ends[1]));
    let is_first_lower = first.1.length_squared() <= second.1.length_squared();
    let ((weights, rise), end) = if is_first_lower { (first, ends[0]) } else { (second, ends[1]) };
    if first.1.dot(second.1) <= 0.0 {
        let share = first.1.length() / greater(first.1.length() + second.1.length(), f64::MIN_POSITIVE);
        (0..3).find(|&corner| first.0[corner] + (second.0[corner] - first.0[corner]) * share < -NOISE)?;
    } else if lesser(lesser(weights[0], weights[1]), weights[2]) >= 0.0 {
        return Some([end - rise, end]);
    }

    // It is nearest an edge that one of its ends lies beyond.
    let mut best = (f64::MAX, None);
    for corner in (0..3).filter(|&corner| lesser(first.0[corner], second.0[corner]) < 0.0) {
        let points = between_segments([corners[(corner + 1) % 3], corners[(corner + 2) % 3]], ends);
        let square = (points[1] - points[0]).length_squared();
        if square < best.0 {
            best = (square, Some(points));
        }
    }
    best.1
}
