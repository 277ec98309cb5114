//! Mending the triangles of a mesh: welding them, winding them alike, and capping holes.

use rockslide_core::error::{check_range, invalid, limit};
use rockslide_core::tuning::MAX_EXTENT;
use rockslide_core::{Aabb, D3, Error, Vec3, Vector};

use super::super::precise::Precise;
use super::skin::Triangle;

/// The most triangles of a mesh.
const MAX_TRIANGLES: usize = 1 << 20;
/// Vertices on one point of a grid this fine, as a share of the size of the mesh, are one.
const WELD: f32 = 2e-6;

/// The triangles with one number for each place, less those that repeat a corner or another triangle.
pub(super) fn welded(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Vec<[u32; 3]>, Error> {
    if triangles.len() > MAX_TRIANGLES {
        return Err(limit(
            "the number of a solid's triangles",
            triangles.len(),
            format_args!("at most {MAX_TRIANGLES}"),
        ));
    }
    check_range("the number of a solid's triangles", triangles.len(), 1, MAX_TRIANGLES)?;
    let mut bounds = Aabb::<D3>::empty();
    for (number, corner) in
        triangles.iter().enumerate().flat_map(|(number, own)| own.map(|corner| (number, corner)))
    {
        let refusal = || {
            invalid(
                format_args!("a corner of triangle {number}"),
                corner,
                format_args!("below {}", vertices.len()),
            )
        };
        let vertex = *vertices.get(corner as usize).ok_or_else(refusal)?;
        (0..3).try_for_each(|axis| {
            check_range("a coordinate of a solid's vertex", vertex.axis(axis), -MAX_EXTENT, MAX_EXTENT)
        })?;
        bounds = bounds.union(Aabb::point(vertex));
    }
    let (scale, mut numbers) =
        (1.0 / (WELD * (bounds.max - bounds.min).greatest()), std::collections::BTreeMap::new());
    let mut number_of = |corner: u32| {
        let place = (vertices[corner as usize] - bounds.min) * scale;
        // A round number lies well within its cell.
        *numbers.entry([0, 1, 2].map(|axis| (place.axis(axis) + 0.382) as u32)).or_insert(corner)
    };
    let (faces, mut seen) =
        (triangles.iter().map(|triangle| triangle.map(&mut number_of)), std::collections::BTreeSet::new());
    Ok(faces
        .filter(|&(mut face)| {
            face.sort_unstable();
            face[0] != face[1] && face[1] != face[2] && seen.insert(face)
        })
        .collect())
}

/// Triangles that hang together by edges which only two have.
pub(super) struct Patch {
    pub faces: Vec<u32>,
    pub is_closed: bool,
    /// Whether none had to be turned over.
    pub is_as_given: bool,
}

/// Each side of each face: its ends in ascending order, and the face.
fn sides_of(faces: &[[u32; 3]]) -> Vec<([u32; 2], u32)> {
    let sides = (0..).zip(faces).flat_map(|(face, &[a, b, c])| {
        [[a, b], [b, c], [c, a]].map(|[from, to]| ([from.min(to), from.max(to)], face))
    });
    let mut sides: Vec<_> = sides.collect();
    sides.sort_unstable();
    sides
}

fn runs_along([a, b, c]: [u32; 3], ends: [u32; 2]) -> bool {
    [[a, b], [b, c], [c, a]].contains(&ends)
}

/// Winds the triangles of each patch as its first is.
pub(super) fn wind_alike(faces: &mut [[u32; 3]]) -> Vec<Patch> {
    let (mut neighbours, mut is_taken) = (vec![Vec::new(); faces.len()], vec![false; faces.len()]);
    for sharers in sides_of(faces).chunk_by(|a, b| a.0 == b.0) {
        if let &[(ends, first), (_, second)] = sharers {
            neighbours[first as usize].push((second, ends));
            neighbours[second as usize].push((first, ends));
        }
    }
    let mut patches = Vec::new();
    for first in 0..faces.len() {
        if std::mem::replace(&mut is_taken[first], true) {
            continue;
        }
        let (mut patch, mut next) =
            (Patch { faces: vec![first as u32], is_closed: true, is_as_given: true }, 0);
        while let Some(&face) = patch.faces.get(next) {
            patch.is_closed &= neighbours[face as usize].len() == 3;
            for &(other, ends) in &neighbours[face as usize] {
                if !std::mem::replace(&mut is_taken[other as usize], true) {
                    if runs_along(faces[face as usize], ends) == runs_along(faces[other as usize], ends) {
                        faces[other as usize].swap(1, 2);
                        patch.is_as_given = false;
                    }
                    patch.faces.push(other);
                }
            }
            next += 1;
        }
        patches.push(patch);
    }
    patches
}

/// A fan over each hole, from the middle of its rim.
pub(super) fn caps(vertices: &[Vec3], faces: &[[u32; 3]]) -> Vec<Triangle> {
    let mut open = std::collections::BTreeMap::<u32, Vec<u32>>::new();
    for sharers in sides_of(faces).chunk_by(|a, b| a.0 == b.0) {
        let [low, high] = sharers[0].0;
        let excess: i32 = sharers
            .iter()
            .map(|&(ends, face)| if runs_along(faces[face as usize], ends) { 1 } else { -1 })
            .sum();
        let (from, to) = if excess > 0 { (high, low) } else { (low, high) };
        (0..excess.abs()).for_each(|_| open.entry(from).or_default().push(to));
    }
    let mut caps = Vec::new();
    while let Some((&first, _)) = open.first_key_value() {
        let (mut rim, mut corner) = (Vec::new(), first);
        // As many open sides leave a corner as reach it, so the walk comes back.
        while let Some(next) = open.get_mut(&corner).and_then(Vec::pop) {
            rim.push(Precise::new(vertices[corner as usize]));
            if open[&corner].is_empty() {
                open.remove(&corner);
            }
            corner = next;
            if corner == first {
                break;
            }
        }
        let center = rim.iter().fold(Precise::default(), |sum, &own| sum + own) * (1.0 / rim.len() as f64);
        caps.extend(rim.iter().zip(rim.iter().cycle().skip(1)).map(|(&from, &to)| [from, to, center]));
    }
    caps
}
