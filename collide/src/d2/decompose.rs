//! Splits a simple outline into convex pieces: ears are clipped, and the triangles merged again wherever
//! the result is convex (Hertel and Mehlhorn).

use rockslide_core::error::{invalid, limit};
use rockslide_core::{Error, ShellSort, Vec2};

use super::chain::without_closing_point;
use super::geometry::{check_points, coincide};
use super::hull::{MIN_THICKNESS, span};
use super::outline::bounds_of;
use super::polygon::FEW_VERTICES;
use super::precise::{Precise, distance, turn};

/// The work grows with the cube of the number of points at worst.
const MAX_POINTS: usize = 1024;
/// A vertex that bends by a smaller sine is rounding noise on a straight side.
const STRAIGHT: f64 = 1e-6;

/// Strictly convex, counter-clockwise pieces that tile the outline.
pub(super) fn decompose(outline: &[Vec2]) -> Result<Vec<Vec<Vec2>>, Error> {
    let outline = without_closing_point(outline);
    check_points(outline, 3)?;
    if outline.len() > MAX_POINTS {
        return Err(limit(
            "the number of an outline's points",
            outline.len(),
            format_args!("at most {MAX_POINTS}"),
        ));
    }
    let mut ring = outline.to_vec();
    ring.dedup_by(|a, b| coincide(*a, *b));
    ring.truncate(without_closing_point(&ring).len());
    let no_area = || invalid("an outline's area", "about 0", "above 0");
    span(&ring).ok_or_else(no_area)?;
    check_simple(&ring)?;
    if (1..ring.len() - 1).map(|index| turn(ring[0], ring[index], ring[index + 1])).sum::<f64>() < 0.0 {
        ring.reverse();
    }
    drop_straight_vertices(&mut ring);
    let mut pieces = merge(clip_ears(ring)?);
    pieces.iter_mut().for_each(drop_straight_vertices);
    // What is left of a sliver has no area worth a shape, and normals that are all noise.
    pieces.retain(|piece| piece.len() > 3 || plumpness(corner(piece, 0)) > 0.1 * MIN_THICKNESS);
    if pieces.is_empty() { Err(no_area()) } else { Ok(pieces) }
}

/// A vertex between its neighbours.
fn corner(ring: &[Vec2], index: usize) -> [Vec2; 3] {
    [ring[(index + ring.len() - 1) % ring.len()], ring[index], ring[(index + 1) % ring.len()]]
}

fn runs_on([a, b, c]: [Vec2; 3]) -> bool {
    (Precise::new(b) - Precise::new(a)).dot(Precise::new(c) - Precise::new(b)) > 0.0
}

fn is_straight([a, b, c]: [Vec2; 3]) -> bool {
    turn(a, b, c).abs() <= STRAIGHT * distance(a, b) * distance(b, c) && runs_on([a, b, c])
}

fn drop_straight_vertices(ring: &mut Vec<Vec2>) {
    while ring.len() > 3
        && let Some(index) = (0..ring.len()).find(|&index| is_straight(corner(ring, index)))
    {
        ring.remove(index);
    }
}

/// A triangle's height over its longest side, as a share of that side; negative if it runs clockwise.
fn plumpness([a, b, c]: [Vec2; 3]) -> f64 {
    let longest = distance(a, b).max(distance(b, c)).max(distance(c, a));
    turn(a, b, c) / (longest * longest)
}

fn check_simple(ring: &[Vec2]) -> Result<(), Error> {
    for first in 0..ring.len() {
        let [before, a, b] = corner(ring, first);
        let doubles_back = turn(before, a, b) == 0.0 && !runs_on([before, a, b]);
        let mut apart = first + 2..ring.len() - usize::from(first == 0);
        if doubles_back
            || apart.any(|second| sides_meet([a, b], [ring[second], ring[(second + 1) % ring.len()]]))
        {
            let place = format!("crossed or touched on the side from ({:?}, {:?})", a.x, a.y);
            return Err(invalid("an outline", place, "clear of itself"));
        }
    }
    Ok(())
}

fn sides_meet([a, b]: [Vec2; 2], [c, d]: [Vec2; 2]) -> bool {
    bounds_of([a, b]).overlaps(bounds_of([c, d]))
        && turn(a, b, c) * turn(a, b, d) <= 0.0
        && turn(c, d, a) * turn(c, d, b) <= 0.0
}

/// Clips the plumpest ear first, which avoids slivers.
fn clip_ears(mut ring: Vec<Vec2>) -> Result<Vec<[Vec2; 3]>, Error> {
    let mut triangles = Vec::new();
    while ring.len() > 3 {
        let mut corners: Vec<_> =
            (0..ring.len()).map(|index| (plumpness(corner(&ring, index)), index)).collect();
        let dents: Vec<_> =
            corners.iter().filter(|corner| corner.0 <= 0.0).map(|corner| ring[corner.1]).collect();
        corners.retain(|corner| corner.0 > 0.0);
        corners.shell_sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let is_ear = |&(_, index): &(f64, usize)| {
            let [a, b, c] = corner(&ring, index);
            let inside = |dent| turn(c, a, dent) >= 0.0 && turn(a, b, dent) >= 0.0 && turn(b, c, dent) >= 0.0;
            !dents.iter().any(|&dent| dent != a && dent != c && inside(dent))
        };
        let Some((_, ear)) = corners.into_iter().find(is_ear) else {
            return Err(invalid("an outline", "within rounding of touching itself", "clear of itself"));
        };
        triangles.push(corner(&ring, ear));
        ring.remove(ear);
    }
    triangles.push(corner(&ring, 0));
    Ok(triangles)
}

/// Grows each triangle by the earlier pieces that it shares a side with.
fn merge(triangles: Vec<[Vec2; 3]>) -> Vec<Vec<Vec2>> {
    let mut pieces: Vec<Vec<Vec2>> = Vec::new();
    for triangle in triangles {
        let mut grown = triangle.to_vec();
        pieces.retain(|piece| join(&grown, piece).map(|joined| grown = joined).is_none());
        pieces.push(grown);
    }
    pieces
}

/// The union of two pieces, if they share a side and it makes a polygon.
fn join(a: &[Vec2], b: &[Vec2]) -> Option<Vec<Vec2>> {
    let (in_a, in_b) = (0..a.len()).find_map(|in_a| {
        let in_b = b.iter().position(|&vertex| vertex == a[(in_a + 1) % a.len()])?;
        (b[(in_b + 1) % b.len()] == a[in_a]).then_some((in_a, in_b))
    })?;
    let rest_of_a = a.iter().cycle().skip(in_a + 1).take(a.len() - 1);
    let joined: Vec<_> =
        rest_of_a.chain(b.iter().cycle().skip(in_b + 1).take(b.len() - 1)).copied().collect();
    let mut simplest = joined.clone();
    drop_straight_vertices(&mut simplest);
    let convex = (0..simplest.len()).all(|index| plumpness(corner(&simplest, index)) > 0.0);
    (convex && simplest.len() <= FEW_VERTICES).then_some(joined)
}
