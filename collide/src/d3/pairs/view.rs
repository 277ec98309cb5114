//! One polytope, and another as it sees it.

use rockslide_core::{Lanes, Mat3, Vec3, Vector, Wide};

use super::edges::EdgeList;
use super::faces::FaceQuery;
use super::feature::Frame;
use crate::d3::polytope::Polytope;

/// Two polytopes, in the frame of the first.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub own: &'a Polytope<'a>,
    pub other: &'a Polytope<'a>,
    /// Where the other lies.
    pub frame: &'a Frame,
}

/// An edge of each polytope, seen along the direction that is square to both.
#[derive(Clone, Copy)]
pub(super) struct Crossing {
    pub edges: [usize; 2],
    /// That direction, out of the own polytope.
    pub normal: Vec3,
    /// The separation of the whole polytopes along it.
    pub separation: f32,
    /// The closest points of the two edges.
    pub points: [Vec3; 2],
    /// How far those are from the nearest end of their edges; negative if the edges do not cross.
    pub inset: f32,
}

impl View<'_> {
    #[inline(always)]
    pub fn other_vertex(self, vertex: usize) -> Vec3 {
        self.frame.apply(self.other.vertices[vertex])
    }

    /// The least `direction . point` over the other polytope, and the vertex that has it.
    #[inline(always)]
    pub fn lowest<L: Lanes>(self, direction: Vec3) -> (f32, usize) {
        let (depth, vertex) = self.other.support::<L>(-self.frame.axes.apply_transposed(direction));
        (direction.dot(self.frame.origin) - depth, vertex)
    }

    /// Whether a vertex of the other lies over an own face, at least `inset` from its border.
    #[inline(always)]
    pub fn is_over(self, vertex: usize, face: usize, inset: f32) -> bool {
        let (point, normal, ring) =
            (self.other_vertex(vertex), self.own.planes[face].normal, self.own.face(face));
        let (mut from, mut is_over) = (self.own.vertices[usize::from(ring[ring.len() - 1])], true);
        for &corner in ring {
            let to = self.own.vertices[usize::from(corner)];
            let area = normal.cross(to - from).dot(point - from);
            is_over &= area * area.abs() >= inset * inset * (to - from).length_squared();
            from = to;
        }
        is_over
    }

    #[inline(always)]
    pub fn crossing<L: Lanes>(self, edges: [usize; 2]) -> Crossing {
        let (own, other) = (self.own.topology, self.other.topology);
        let [direction, left, right, _] = own.arcs[edges[0]];
        let other_direction = self.frame.axes.apply(other.arcs[edges[1]][0]);
        let across = direction.cross(other_direction).direction_or(left);
        let normal = across * 1.0f32.copysign(across.dot(left + right));
        let separation = self.lowest::<L>(normal).0 - self.own.support::<L>(normal).0;

        let (ends, other_ends) =
            (self.own.ends(&own.edges[edges[0]]), self.other.ends(&other.edges[edges[1]]));
        let lengths = [(ends[1] - ends[0]).length(), (other_ends[1] - other_ends[0]).length()];
        let (other_start, wall) = (self.frame.apply(other_ends[0]), direction.cross(normal));
        let other_along = wall.dot(ends[0] - other_start) / wall.dot(other_direction);
        let on_other = other_start + other_direction * other_along.within(0.0, lengths[1]);
        let along = direction.dot(on_other - ends[0]);
        let points = [ends[0] + direction * along.within(0.0, lengths[0]), on_other];
        let inset = along.at_most(lengths[0] - along).at_most(other_along.at_most(lengths[1] - other_along));
        Crossing { edges, normal, separation, points, inset }
    }

    #[inline(always)]
    pub fn farthest_face<L: Lanes>(self, ledge_floor: f32) -> FaceQuery {
        let (axes, origin) = (Mat3::<L>::broadcast(self.frame.axes), Vec3::<L>::broadcast(self.frame.origin));
        FaceQuery::new(
            self.own,
            ledge_floor,
            #[inline(always)]
            |normals: Vec3<L>| {
                let turned = axes.apply_transposed(normals);
                // Two at a time, so that the chain of minima does not set the pace. An odd one out is the first.
                let (_, twos) = self.other.vertices.as_rchunks::<2>();
                let mut lowest = turned.dot(Vec3::broadcast(self.other.vertices[0]));
                for &[first, second] in twos {
                    let lower =
                        turned.dot(Vec3::broadcast(first)).at_most(turned.dot(Vec3::broadcast(second)));
                    lowest = lower.at_most(lowest);
                }
                lowest + normals.dot(origin)
            },
        )
    }

    /// The own edges that could give a separation above `least`, judged from a vertex of the other.
    #[inline(always)]
    pub fn promising_edges<L: Lanes>(self, vertex: usize, least: f32) -> EdgeList {
        EdgeList::seen_from::<L>(self.own, self.other_vertex(vertex), least.at_most(0.0))
    }

    /// Of some faces of the other, the one that is turned most against `normal`, after its cosine.
    #[inline(always)]
    pub fn opposing(self, faces: &[u8], normal: Vec3) -> (f32, usize) {
        self.other.facing(faces, -self.frame.axes.apply_transposed(normal))
    }
}
