//! The convex hull of a point cloud, to a tolerance that follows the cloud's size.

use rockslide_core::error::{invalid, limit};
use rockslide_core::{Error, Vec2, Vector};

use super::MAX_VERTICES;
use super::precise::{distance, turn};

/// Detail smaller than this share of the cloud's length is dropped...
const DETAIL_OF_LENGTH: f64 = 1e-4;
/// ...if it is also smaller than this share of its thickness.
const DETAIL_OF_THICKNESS: f64 = 1e-2;
/// A cloud thinner than this share of its length is a line.
pub(super) const MIN_THICKNESS: f64 = 2e-6;
/// A hull is given up on at this size, which bounds the work for any cloud.
const MAX_TRIED: usize = 4 * MAX_VERTICES;

/// The rough size of a cloud.
pub(super) struct Span {
    /// Two vertices of the hull that are far apart.
    ends: [Vec2; 2],
    length: f64,
    thickness: f64,
}

/// Measures a cloud of at least one point, unless it lies on a line.
pub(super) fn span(points: &[Vec2]) -> Option<Span> {
    let start = greatest(points, |point| distance(points[0], point)).0;
    let (end, length) = greatest(points, |point| distance(start, point));
    let thickness = farthest_outside(points, start, end).1 + farthest_outside(points, end, start).1;
    let rounding = f64::from(start.magnitudes().upper(end.magnitudes()).greatest() * f32::EPSILON);
    let has_area = length > 0.0 && thickness > MIN_THICKNESS * length + 2.0 * rounding;
    has_area.then_some(Span { ends: [start, end], length, thickness })
}

/// The strictly convex hull of finite points, counter-clockwise from the least.
pub(super) fn hull(points: &[Vec2]) -> Result<Vec<Vec2>, Error> {
    let Some(Span { ends: [start, end], length, thickness }) = span(points) else {
        return Err(invalid("a polygon's area", "about 0", "above 0: its points lie on one line"));
    };
    let tolerance = (DETAIL_OF_LENGTH * length).min(DETAIL_OF_THICKNESS * thickness);

    let mut hull = vec![start, end];
    let mut side = 0;
    while side < hull.len() {
        let (point, height) = farthest_outside(points, hull[side], hull[(side + 1) % hull.len()]);
        if height <= tolerance {
            side += 1;
        } else if hull.len() < MAX_TRIED {
            hull.insert(side + 1, point);
        } else {
            return Err(too_many(format_args!("over {MAX_TRIED}")));
        }
    }
    drop_flat_vertices(&mut hull, tolerance);
    if hull.len() > MAX_VERTICES {
        return Err(too_many(hull.len()));
    }
    let order = |a: Vec2, b: Vec2| a.x.total_cmp(&b.x).then(a.y.total_cmp(&b.y));
    let least = (0..hull.len()).min_by(|&a, &b| order(hull[a], hull[b])).unwrap_or(0);
    hull.rotate_left(least);
    Ok(hull)
}

fn too_many(count: impl std::fmt::Display) -> Error {
    let allowed = format!("at most {MAX_VERTICES}; `decompose` splits an outline into polygons");
    limit("the number of a polygon's vertices", count, allowed)
}

/// The first point with the greatest measure, and that measure.
fn greatest(points: &[Vec2], measure: impl Fn(Vec2) -> f64) -> (Vec2, f64) {
    let measured = points.iter().map(|&point| (point, measure(point)));
    measured.fold((points[0], f64::NEG_INFINITY), |best, next| if next.1 > best.1 { next } else { best })
}

/// The point farthest to the right of a line, and how far.
fn farthest_outside(points: &[Vec2], from: Vec2, to: Vec2) -> (Vec2, f64) {
    let (point, area) = greatest(points, |point| turn(from, point, to));
    (point, area / distance(from, to))
}

/// Removes vertices, flattest first, that stand out from their neighbours by no more than the tolerance.
fn drop_flat_vertices(hull: &mut Vec<Vec2>, tolerance: f64) {
    while hull.len() > 3 {
        let height = |index: usize| {
            let (before, after) =
                (hull[(index + hull.len() - 1) % hull.len()], hull[(index + 1) % hull.len()]);
            turn(before, hull[index], after) / distance(before, after)
        };
        match (0..hull.len()).min_by(|&a, &b| height(a).total_cmp(&height(b))) {
            Some(flattest) if height(flattest) <= tolerance => hull.remove(flattest),
            _ => return,
        };
    }
}
