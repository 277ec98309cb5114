//! Two polytopes: the separating axis test, then the overlap of two faces seen along the normal.

use rockslide_core::{D3, Lanes, ManifoldPoint, Pose, Vec3, Vector};

use super::DEPTH_TOLERANCE;
use super::edges::farthest_edges;
use super::faces::FaceQuery;
use super::feature::{Features, Frame, Landing, apart};
use super::ledge::{Aim, ledge_floor};
use super::view::{Crossing, View};
use crate::d3::clip::{crossing_id, vertex_id};
use crate::d3::polytope::Polytope;
use crate::{ConvexOutcome, Margins};

/// A later axis must be better by this many slops. Facets can be nearly coplanar, so it is less than for cuboids.
const AXIS_BIAS: f32 = 0.02;
/// Crossed edges get one point, unless a face of theirs has this cosine with the normal and may soon lie flat.
const NEARLY_FLAT_COSINE: f32 = 0.98;
/// What is added to the names of the vertices of a, and of b.
const NAMES: [u8; 2] = [0, 64];

/// The features that give an axis.
#[derive(Clone, Copy)]
enum Source {
    /// A face of a (side 0) or b (side 1), and the other's deepest vertex.
    Face {
        side: usize,
        face: usize,
        vertex: usize,
    },
    Edges(Crossing),
}

#[derive(Clone, Copy)]
struct Axis {
    source: Source,
    separation: f32,
}

impl Axis {
    /// The bytes are a face or an edge of a, an edge of b, and the kind of source.
    #[inline(always)]
    fn cache(&self) -> u32 {
        match self.source {
            Source::Face { side, face, .. } => ((side + 1) << 16 | face) as u32,
            Source::Edges(Crossing { edges, .. }) => (3 << 16 | edges[1] << 8 | edges[0]) as u32,
        }
    }
}

/// Two polytopes, as a and as b see them.
struct Pair<'a> {
    views: [View<'a>; 2],
    margins: Margins,
    bias: f32,
}

impl Pair<'_> {
    #[inline(always)]
    fn face_axis<L: Lanes>(&self, side: usize, face: usize) -> Axis {
        let plane = self.views[side].own.planes[face];
        let (height, vertex) = self.views[side].lowest::<L>(plane.normal);
        Axis { source: Source::Face { side, face, vertex }, separation: height - plane.offset }
    }

    #[inline(always)]
    fn edge_axis<L: Lanes>(&self, edges: [usize; 2]) -> Axis {
        let crossing = self.views[0].crossing::<L>(edges);
        Axis { source: Source::Edges(crossing), separation: crossing.separation }
    }

    /// The axis' normal, from a to b.
    #[inline(always)]
    fn normal(&self, axis: &Axis) -> Vec3 {
        match axis.source {
            Source::Face { side, face, .. } => self.turn(side, self.views[side].own.planes[face].normal),
            Source::Edges(crossing) => crossing.normal,
        }
    }

    /// Turns a normal of one side's polytope into one from a to b.
    #[inline(always)]
    fn turn(&self, side: usize, normal: Vec3) -> Vec3 {
        if side == 0 { normal } else { -self.views[0].frame.axes.apply(normal) }
    }

    /// The axis in the cache, if it still parts the polytopes or is still where they touch.
    #[inline(always)]
    fn recall<L: Lanes>(&self, cache: u32) -> Option<Axis> {
        let [first, second, kind, _] = cache.to_le_bytes().map(usize::from);
        let View { own: a, other: b, .. } = self.views[0];
        let axis = match kind {
            1 | 2 if first < self.views[kind - 1].own.planes.len() => self.face_axis::<L>(kind - 1, first),
            3 if first < a.topology.edges.len() && second < b.topology.edges.len() => {
                self.edge_axis::<L>([first, second])
            }
            _ => return None,
        };
        let speculative = self.margins.speculative;
        if axis.separation > speculative {
            return Some(axis);
        }
        // Features that face each other are the closest ones. A shallow overlap has no shorter way out unless
        // it is near their border, and neither does a ledge matter away from there.
        let has_ledges = a.topology.ledges | b.topology.ledges != 0;
        let inset = if has_ledges { speculative } else { (-axis.separation).at_least(0.0) };
        let holds = match axis.source {
            Source::Face { side, face, vertex } => self.views[side].is_over(vertex, face, inset),
            Source::Edges(Crossing { normal, points, inset: found, .. }) => {
                !has_ledges
                    && found >= inset
                    && normal.dot(points[1] - points[0]) <= axis.separation + self.bias
            }
        };
        (holds && axis.separation >= -speculative).then_some(axis)
    }

    /// The best axis, given the best face of each.
    #[inline(always)]
    fn search<L: Lanes>(&self, faces: &[FaceQuery; 2]) -> Axis {
        let [from_a, from_b] = self.views;
        let deepest = [
            from_a.lowest::<L>(from_a.own.planes[faces[0].face].normal).1,
            from_b.lowest::<L>(from_b.own.planes[faces[1].face].normal).1,
        ];
        let side = usize::from(faces[1].separation > faces[0].separation + self.bias);
        let FaceQuery { face, separation, .. } = faces[side];
        let best = Axis { source: Source::Face { side, face, vertex: deepest[side] }, separation };
        if separation > self.margins.speculative {
            return best;
        }
        let edges_a = from_a.promising_edges::<L>(deepest[0], separation + self.bias);
        if edges_a.is_empty() {
            return best;
        }
        let edges_b = from_b.promising_edges::<L>(deepest[1], separation + self.bias);
        let (estimate, edges) =
            farthest_edges::<L>([from_a.own, from_b.own], [&edges_a, &edges_b], from_a.frame);
        if estimate <= separation + self.bias {
            return best;
        }
        let crossed = self.edge_axis::<L>(edges);
        if crossed.separation > separation { crossed } else { best }
    }

    /// The normal of a contact near ledges, unless the polytopes only brush past each other.
    #[inline]
    fn aim(&self, normal: Vec3, faces: &[FaceQuery; 2], floor: f32) -> Option<Vec3> {
        let ledge = |side: usize| faces[side].ledge(self.views[side].own, |normal| self.turn(side, normal));
        let mut aim = Aim::new(normal, [ledge(0), ledge(1)], floor);
        for (side, faces) in faces.iter().enumerate() {
            faces.mind_ledges(self.views[side].own, |normal| self.turn(side, normal), &mut aim);
        }
        (!aim.brushes).then_some(aim.normal)
    }

    #[inline(always)]
    fn overlap_faces(&self, faces: [usize; 2], normal: Vec3, features: &mut Features) -> f32 {
        let View { own: a, other: b, frame } = self.views[0];
        features.of_a.set_face(a, faces[0], &Frame::IDENTITY, NAMES[0]);
        features.of_b.set_face(b, faces[1], frame, NAMES[1]);
        features.overlap(normal, self.margins)
    }

    /// Adds the low corners of the polytope that lies on a face of one side.
    #[inline]
    fn add_low_corners(
        &self,
        side: usize,
        face: usize,
        features: &Features,
        outcome: &mut ConvexOutcome<D3>,
    ) {
        let (view, frame) = (self.views[side], self.views[0].frame);
        let (ground, lying, frame) = if side == 0 {
            (&features.of_a, &features.of_b, frame)
        } else {
            (&features.of_b, &features.of_a, &Frame::IDENTITY)
        };
        if let Some(ground) = ground.plane {
            Landing { polytope: view.other, face: lying.face, frame, names: NAMES[1 - side], ground }
                .add_low_corners(outcome, self.margins, |vertex| view.is_over(vertex, face, 0.0));
        }
    }

    /// Finds the contact points along an axis.
    #[inline]
    fn find_points(&self, axis: &Axis, normal: Vec3, features: &mut Features) {
        let (from_a, separation) = (self.views[0], axis.separation);
        let tolerance = 2.0 * DEPTH_TOLERANCE * self.margins.slop;
        match axis.source {
            Source::Face { side, face, vertex } => {
                let view = self.views[side];
                let incident = view
                    .opposing(view.other.topology.vertex_faces.get(vertex), view.own.planes[face].normal)
                    .1;
                let least = self.overlap_faces(
                    if side == 0 { [face, incident] } else { [incident, face] },
                    normal,
                    features,
                );
                // Among nearly coplanar faces, the bias can choose one beside the deepest vertex.
                if separation < 0.0 && least > separation + tolerance {
                    let halfway = normal * (0.5 * separation);
                    let point = if side == 0 {
                        from_a.other_vertex(vertex) - halfway
                    } else {
                        from_a.own.vertices[vertex] + halfway
                    };
                    features.add(ManifoldPoint {
                        point,
                        separation,
                        id: vertex_id(vertex as u8 + NAMES[1 - side]),
                    });
                }
            }
            Source::Edges(Crossing { edges, points, .. }) => {
                let (cosine_a, face_a) =
                    from_a.own.facing(&from_a.own.topology.edges[edges[0]].faces, normal);
                let (cosine_b, face_b) =
                    from_a.opposing(&from_a.other.topology.edges[edges[1]].faces, normal);
                // The lines can cross beyond the ends of the edges, but only if the polytopes are apart.
                let separation = if separation > 0.0 { (points[1] - points[0]).length() } else { separation };
                features.clear();
                if cosine_a.at_least(cosine_b) <= NEARLY_FLAT_COSINE
                    || self.overlap_faces([face_a, face_b], normal, features) > separation + tolerance
                {
                    let id = crossing_id(edges[0] as u8, edges[1] as u8);
                    features.add(ManifoldPoint { point: (points[0] + points[1]) * 0.5, separation, id });
                }
            }
        }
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
    let pair = Pair {
        views: [View { own: a, other: b, frame: &frame }, View { own: b, other: a, frame: &inverse }],
        margins,
        bias: AXIS_BIAS * margins.slop + 2.0 * f32::EPSILON * pose.position.magnitudes().greatest(),
    };
    let (axis, aimed) = if let Some(axis) = pair.recall::<L>(cache) {
        (axis, None)
    } else {
        let floor = ledge_floor([a.inner_radius, b.inner_radius], margins);
        let faces = [pair.views[0].farthest_face::<L>(floor), pair.views[1].farthest_face::<L>(floor)];
        let axis = pair.search::<L>(&faces);
        if axis.separation <= margins.speculative && faces.iter().any(FaceQuery::has_ledges) {
            let Some(aimed) = pair.aim(pair.normal(&axis), &faces, floor) else {
                return apart(axis.separation, 0);
            };
            (axis, Some(aimed))
        } else {
            (axis, None)
        }
    };
    if axis.separation > margins.speculative {
        return apart(axis.separation, axis.cache());
    }
    let normal = pair.normal(&axis);
    pair.find_points(&axis, normal, features);
    let mut outcome = features.outcome(aimed.unwrap_or(normal), axis.separation, margins);
    if let Source::Face { side, face, .. } = axis.source {
        pair.add_low_corners(side, face, features, &mut outcome);
    }
    ConvexOutcome { cache: axis.cache(), ..outcome }
}
