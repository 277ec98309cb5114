//! Two polytopes: the separating axis test, then the overlap of two faces seen along the normal.

use rockslide_core::{D3, Lanes, ManifoldPoint, Mat3, Pose, Vec3, Vector, Wide};

use super::DEPTH_TOLERANCE;
use super::edges::{EdgeList, farthest_edges};
use super::faces::FaceQuery;
use super::feature::{Features, Frame, apart};
use super::ledge::{Aim, ledge_floor};
use crate::d3::clip::{crossing_id, vertex_id};
use crate::d3::polytope::Polytope;
use crate::{ConvexOutcome, Margins};

/// Crossed edges get one point, unless a face of theirs has this cosine with the normal and may soon lie flat.
const NEARLY_FLAT_COSINE: f32 = 0.98;

/// A later axis must be better by this many slops. Facets can be nearly coplanar, so it is less than for cuboids.
const AXIS_BIAS: f32 = 0.02;

/// The features that give an axis.
#[derive(Clone, Copy)]
enum Axis {
    FaceOfA(usize),
    FaceOfB(usize),
    Edges([usize; 2]),
}

impl Axis {
    #[inline(always)]
    fn cache(self) -> u32 {
        match self {
            Self::FaceOfA(face) => 1 << 16 | face as u32,
            Self::FaceOfB(face) => 2 << 16 | face as u32,
            Self::Edges([of_a, of_b]) => 3 << 16 | (of_b << 8 | of_a) as u32,
        }
    }
}

/// One polytope, and the other as it sees it.
#[derive(Clone, Copy)]
struct View<'a> {
    own: &'a Polytope<'a>,
    other: &'a Polytope<'a>,
    /// Where the other lies.
    frame: &'a Frame,
}

impl View<'_> {
    /// The least `direction . point` over the other polytope, and the vertex that has it.
    #[inline(always)]
    fn lowest<L: Lanes>(self, direction: Vec3) -> (f32, usize) {
        let (depth, vertex) = self.other.support::<L>(-self.frame.axes.apply_transposed(direction));
        (direction.dot(self.frame.origin) - depth, vertex)
    }

    #[inline(always)]
    fn face_separation<L: Lanes>(self, face: usize) -> Option<f32> {
        let plane = self.own.planes.get(face)?;
        Some(self.lowest::<L>(plane.normal).0 - plane.offset)
    }

    /// The unit direction out of the own polytope that is square to both edges, and the separation along it.
    #[inline(always)]
    fn edge_separation<L: Lanes>(self, [own, other]: [usize; 2]) -> Option<(Vec3, f32)> {
        let ([direction, left, right], other) =
            (*self.own.topology.arcs.get(own)?, self.other.topology.arcs.get(other)?);
        let across = direction.cross(self.frame.axes.apply(other[0])).direction_or(left);
        let normal = if across.dot(left + right) < 0.0 { -across } else { across };
        Some((normal, self.lowest::<L>(normal).0 - self.own.support::<L>(normal).0))
    }

    #[inline(always)]
    fn farthest_face<L: Lanes>(self, floor: f32) -> FaceQuery {
        let (axes, origin) = (Mat3::<L>::broadcast(self.frame.axes), Vec3::<L>::broadcast(self.frame.origin));
        FaceQuery::new(
            self.own,
            floor,
            #[inline(always)]
            |normals: Vec3<L>| {
                let (turned, mut lowest) = (axes.apply_transposed(normals), L::splat(f32::MAX));
                for &vertex in self.other.vertices {
                    lowest = turned.dot(Vec3::broadcast(vertex)).at_most(lowest);
                }
                lowest + normals.dot(origin)
            },
        )
    }

    /// The own edges that could give a separation above `least`, judged from a vertex of the other.
    #[inline(always)]
    fn promising_edges<L: Lanes>(self, vertex: usize, least: f32) -> EdgeList {
        EdgeList::seen_from::<L>(self.own, self.frame.apply(self.other.vertices[vertex]), least.at_most(0.0))
    }

    /// Of the other's faces at a vertex, the one that is turned most against `normal`.
    #[inline(always)]
    fn incident_face(self, vertex: usize, normal: Vec3) -> usize {
        let faces = self.other.topology.vertex_faces.get(vertex);
        self.other.facing(faces, -self.frame.axes.apply_transposed(normal)).1
    }

    #[inline(always)]
    fn overlap_faces(
        self,
        faces: [usize; 2],
        normal: Vec3,
        margins: Margins,
        features: &mut Features,
    ) -> f32 {
        features.of_a.set_face(self.own, faces[0], &Frame::IDENTITY, 0);
        features.of_b.set_face(self.other, faces[1], self.frame, 64);
        features.overlap(normal, margins)
    }

    /// Finds the contact points of crossed edges.
    #[inline]
    fn cross_edges(
        self,
        edges: [usize; 2],
        normal: Vec3,
        separation: f32,
        margins: Margins,
        features: &mut Features,
    ) {
        let (own, other) = (&self.own.topology.edges[edges[0]], &self.other.topology.edges[edges[1]]);
        let (own_cosine, own_face) = self.own.facing(&own.faces, normal);
        let (other_cosine, other_face) =
            self.other.facing(&other.faces, -self.frame.axes.apply_transposed(normal));
        features.clear();
        if own_cosine.at_least(other_cosine) > NEARLY_FLAT_COSINE
            && self.overlap_faces([own_face, other_face], normal, margins, features)
                <= separation.at_least(0.0) + margins.slop
        {
            return;
        }
        let ([start, end], ends) =
            (self.own.ends(own), self.other.ends(other).map(|end| self.frame.apply(end)));
        let (edge, other_edge) = (end - start, ends[1] - ends[0]);
        let wall = edge.cross(normal);
        let on_other =
            ends[0] + other_edge * (wall.dot(start - ends[0]) / wall.dot(other_edge)).within(0.0, 1.0);
        let on_own = start + edge * (edge.dot(on_other - start) / edge.length_squared()).within(0.0, 1.0);
        // The lines can cross beyond the ends of the edges, but only if the polytopes are apart.
        let separation = if separation > 0.0 { (on_other - on_own).length() } else { separation };
        features.add(ManifoldPoint {
            point: (on_own + on_other) * 0.5,
            separation,
            id: crossing_id(edges[0] as u8, edges[1] as u8),
        });
    }
}

/// The manifold between a, and b at `pose` in its frame.
#[inline(always)]
pub(super) fn collide<L: Lanes>(
    [a, b]: [&Polytope<'_>; 2],
    pose: Pose<D3>,
    cache: u32,
    margins: Margins,
    features: &mut Features,
) -> ConvexOutcome<D3> {
    let frame = Frame::new(pose);
    let inverse = frame.inverse();
    let (from_a, from_b) =
        (View { own: a, other: b, frame: &frame }, View { own: b, other: a, frame: &inverse });
    let [first, second, kind, _] = cache.to_le_bytes().map(usize::from);
    let remembered = match kind {
        1 | 2 => if kind == 1 { from_a } else { from_b }.face_separation::<L>(first),
        3 => from_a.edge_separation::<L>([first, second]).map(|(_, separation)| separation),
        _ => None,
    };
    if let Some(separation) = remembered.filter(|&separation| separation > margins.speculative) {
        return apart(separation, cache);
    }

    let floor = ledge_floor([a.inner_radius, b.inner_radius], margins);
    let bias = AXIS_BIAS * margins.slop + 2.0 * f32::EPSILON * pose.position.magnitudes().greatest();
    let (faces_a, faces_b) = (from_a.farthest_face::<L>(floor), from_b.farthest_face::<L>(floor));
    let (mut axis, mut separation) = if faces_b.separation > faces_a.separation + bias {
        (Axis::FaceOfB(faces_b.face), faces_b.separation)
    } else {
        (Axis::FaceOfA(faces_a.face), faces_a.separation)
    };
    if separation > margins.speculative {
        return apart(separation, axis.cache());
    }

    let (normal_a, normal_b) = (a.planes[faces_a.face].normal, b.planes[faces_b.face].normal);
    let (deepest_b, deepest_a) = (from_a.lowest::<L>(normal_a).1, from_b.lowest::<L>(normal_b).1);
    let mut normal = if let Axis::FaceOfA(_) = axis { normal_a } else { -frame.axes.apply(normal_b) };
    let edges_a = from_a.promising_edges::<L>(deepest_b, separation + bias);
    if !edges_a.is_empty() {
        let edges_b = from_b.promising_edges::<L>(deepest_a, separation + bias);
        let (estimate, edges) = farthest_edges::<L>([a, b], [&edges_a, &edges_b], &frame);
        if estimate > separation + bias
            && let Some(found) = from_a.edge_separation::<L>(edges)
            && found.1 > separation
        {
            (axis, (normal, separation)) = (Axis::Edges(edges), found);
        }
    }
    if separation > margins.speculative {
        return apart(separation, axis.cache());
    }

    let mut aimed = normal;
    if faces_a.has_ledges() || faces_b.has_ledges() {
        let turn = |normal| -frame.axes.apply(normal);
        let mut aim = Aim::new(normal, [faces_a.ledge(a, |normal| normal), faces_b.ledge(b, turn)], floor);
        faces_a.mind_ledges(a, |normal| normal, &mut aim);
        faces_b.mind_ledges(b, turn, &mut aim);
        if aim.brushes {
            return apart(separation, 0);
        }
        aimed = aim.normal;
    }
    let faces = match axis {
        Axis::FaceOfA(face) => [face, from_a.incident_face(deepest_b, normal_a)],
        Axis::FaceOfB(face) => [from_b.incident_face(deepest_a, normal_b), face],
        Axis::Edges(edges) => {
            from_a.cross_edges(edges, normal, separation, margins, features);
            return features.outcome(aimed, separation, margins);
        }
    };
    let least = from_a.overlap_faces(faces, normal, margins, features);
    // Among nearly coplanar faces, the bias can choose one beside the deepest vertex.
    if separation < 0.0 && least > separation + 2.0 * DEPTH_TOLERANCE * margins.slop {
        let (point, id) = match axis {
            Axis::FaceOfA(_) => {
                (frame.apply(b.vertices[deepest_b]) - normal * (0.5 * separation), deepest_b + 64)
            }
            _ => (a.vertices[deepest_a] + normal * (0.5 * separation), deepest_a),
        };
        features.add(ManifoldPoint { point, separation, id: vertex_id(id as u8) });
    }
    features.outcome(aimed, separation, margins)
}
