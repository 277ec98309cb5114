//! Merging the coplanar triangles of a convex surface into polygons.

use super::wrap::{Surface, Triangle};
use super::{normal_of, sides};

/// Indices of points, counter-clockwise from outside.
type Ring = Vec<usize>;

/// The points that are corners, and the faces as indices into those.
pub(super) fn merge(surface: &Surface) -> (Vec<usize>, Vec<Vec<u8>>) {
    // On a gently curved surface merging can make dents. A finer tolerance merges less.
    let mut attempts =
        [1.0, 0.1, 1e-2, 1e-5].into_iter().map(|share| polygons(surface, share * surface.tolerance));
    let rings = attempts
        .find(|rings| is_sound(surface, rings))
        .unwrap_or_else(|| surface.triangles.iter().map(|triangle| triangle.corners.to_vec()).collect());
    let corners = corners_of(&rings);
    let renumber =
        |ring: &Ring| ring.iter().map(|point| corners.partition_point(|at| at < point) as u8).collect();
    let faces = rings.iter().map(renumber).collect();
    (corners, faces)
}

fn corners_of(rings: &[Ring]) -> Vec<usize> {
    let mut corners = rings.concat();
    corners.sort_unstable();
    corners.dedup();
    corners
}

/// Grows a face from each triangle that is still free, largest first.
fn polygons(surface: &Surface, tolerance: f64) -> Vec<Ring> {
    let mut free: Vec<&Triangle> = surface.triangles.iter().collect();
    free.sort_by(|a, b| a.twice_area.total_cmp(&b.twice_area));
    let mut rings: Vec<Ring> = Vec::new();
    while let Some(seed) = free.pop() {
        let mut ring = seed.corners.to_vec();
        let is_level = |triangle: &Triangle| {
            triangle.corners.iter().all(|&corner| surface.height(corner, seed).abs() <= tolerance)
        };
        while let Some(taken) =
            free.iter().position(|other| is_level(other) && absorb(&mut ring, other.corners))
        {
            free.remove(taken);
        }
        rings.push(ring);
    }
    // A point that only two faces share lies along their edge, and a face left with two corners was a sliver.
    loop {
        let uses = rings.concat();
        for ring in &mut rings {
            ring.retain(|point| uses.iter().filter(|&other| other == point).count() > 2);
        }
        rings.retain(|ring| ring.len() > 2);
        if rings.iter().map(Vec::len).sum::<usize>() == uses.len() {
            return rings;
        }
    }
}

/// Adds a neighbouring triangle to a ring, unless the ring would then touch itself.
fn absorb(ring: &mut Ring, corners: [usize; 3]) -> bool {
    for turn in 0..3 {
        let [to, from, apex] = [0, 1, 2].map(|corner| corners[(turn + corner) % 3]);
        let Some(side) = sides(ring).position(|side| side == [from, to]) else { continue };
        if !ring.contains(&apex) {
            ring.insert(side + 1, apex);
            return true;
        } else if ring.len() > 3 && ring[(side + 2) % ring.len()] == apex {
            ring.remove((side + 1) % ring.len());
            return true;
        }
    }
    false
}

/// Whether the rings are convex polygons that close up, and hold every vertex of the surface.
fn is_sound(surface: &Surface, rings: &[Ring]) -> bool {
    let edges: Vec<[usize; 2]> = rings.iter().flat_map(|ring| sides(ring)).collect();
    let is_paired = |&[from, to]: &[usize; 2]| edges.iter().filter(|&&edge| edge == [to, from]).count() == 1;
    let is_convex = |ring: &Ring| {
        let points: Vec<_> = ring.iter().map(|&point| surface.points[point]).collect();
        let (normal, slack) = (normal_of(&points), 2.0 * surface.tolerance);
        let mut corners = surface.triangles.iter().flat_map(|triangle| triangle.corners);
        corners.all(|corner| normal.dot(surface.points[corner] - points[0]) <= slack)
            && sides(&points).all(|[from, to]| {
                let outward = (to - from).cross(normal).direction();
                points.iter().all(|&point| outward.dot(point - from) <= slack)
            })
    };
    rings.len() >= 4
        && corners_of(rings).len() + rings.len() == edges.len() / 2 + 2
        && edges.iter().all(is_paired)
        && rings.iter().all(is_convex)
}
