//! The surface of a rounded polytope: its faces moved out, a strip along each edge, and a patch at each corner.

use std::f32::consts::PI;

use rockslide_core::{Vec3, Vector, atan2};

use super::super::mass;
use super::super::polytope::Polytope;

/// The pieces across the strip of an edge.
const PIECES: usize = 4;

/// By Steiner's formula.
pub(super) fn volume(polytope: &Polytope<'_>, radius: f32) -> f32 {
    let area: f32 = polytope.triangles().map(|[a, b, c]| 0.5 * (b - a).cross(c - a).length()).sum();
    let wedges = edges(polytope).map(|([tail, head], [left, right])| {
        0.5 * (head.0 - tail.0).length() * atan2(left.cross(right).length(), left.dot(right))
    });
    mass::polyhedron(polytope.vertices[0], polytope.triangles()).volume
        + radius * (area + radius * (wedges.sum::<f32>() + radius * 4.0 / 3.0 * PI))
}

/// The ends of each edge, each with a normal amid those of its corner, and the normals of its two faces.
fn edges(polytope: &Polytope<'_>) -> impl Iterator<Item = ([(Vec3, Vec3); 2], [Vec3; 2])> {
    let normal = |face: u8| polytope.planes[usize::from(face)].normal;
    let corner = move |vertex: u8| {
        let faces = polytope.topology.vertex_faces.get(vertex.into());
        let middle = faces.iter().fold(Vec3::zero(), |sum, &face| sum + normal(face));
        (polytope.vertices[usize::from(vertex)], middle.direction_or(normal(faces[0])))
    };
    polytope.topology.edges.iter().map(move |edge| (edge.vertices.map(corner), edge.faces.map(normal)))
}

fn halfway(a: Vec3, b: Vec3) -> Vec3 {
    (a + b).direction_or(a)
}

fn arc([left, right]: [Vec3; 2]) -> [Vec3; PIECES + 1] {
    let middle = halfway(left, right);
    [left, halfway(left, middle), middle, halfway(middle, right), right]
}

pub(super) fn visit_triangles(polytope: &Polytope<'_>, radius: f32, visit: &mut dyn FnMut([Vec3; 3])) {
    for (face, plane) in polytope.planes.iter().enumerate() {
        let (ring, corner) = (polytope.face(face), |vertex: u8| {
            polytope.vertices[usize::from(vertex)] + plane.normal * radius
        });
        ring[1..].windows(2).for_each(|side| visit([ring[0], side[0], side[1]].map(corner)));
    }
    for ([tail, head], normals) in edges(polytope) {
        for piece in arc(normals).windows(2) {
            let [a, b] = [piece[0] * radius, piece[1] * radius];
            visit([head.0 + a, tail.0 + a, tail.0 + b]);
            visit([head.0 + a, tail.0 + b, head.0 + b]);
            for ((corner, middle), [from, to]) in [(head, [piece[0], piece[1]]), (tail, [piece[1], piece[0]])]
            {
                let [near_from, near_to] = [halfway(from, middle), halfway(to, middle)];
                for normals in [[from, to, near_to], [from, near_to, near_from], [near_from, near_to, middle]]
                {
                    visit(normals.map(|normal| corner + normal * radius));
                }
            }
        }
    }
}

pub(super) fn visit_lines(polytope: &Polytope<'_>, radius: f32, visit: &mut dyn FnMut([Vec3; 2])) {
    for ([tail, head], normals) in edges(polytope) {
        normals.iter().for_each(|&normal| visit([tail.0 + normal * radius, head.0 + normal * radius]));
        for piece in arc(normals).windows(2) {
            [tail.0, head.0]
                .into_iter()
                .for_each(|end| visit([end + piece[0] * radius, end + piece[1] * radius]));
        }
    }
}
