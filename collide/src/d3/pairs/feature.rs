//! Contact points from the features that two shapes turn to each other.

use rockslide_core::{D3, Lanes, Manifold, ManifoldPoint, Mat3, Pose, Vec3, Vector};

use super::{CLIP_SLACK, DEPTH_TOLERANCE, rod_slack};
use crate::d3::clip::{Corner, Polygon, vertex_id};
use crate::d3::polytope::{Plane, Polytope};
use crate::d3::reduce::{number_level_patch, reduce};
use crate::{ConvexOutcome, Margins};

/// A pose with its rotation as a matrix.
#[derive(Clone, Copy)]
pub(super) struct Frame {
    pub origin: Vec3,
    pub axes: Mat3,
}

impl Frame {
    pub const IDENTITY: Self = Self {
        origin: Vec3::new(0.0, 0.0, 0.0),
        axes: Mat3 { x: Vec3::new(1.0, 0.0, 0.0), y: Vec3::new(0.0, 1.0, 0.0), z: Vec3::new(0.0, 0.0, 1.0) },
    };

    #[inline(always)]
    pub fn new(pose: Pose<D3>) -> Self {
        Self { origin: pose.position, axes: pose.rotation.matrix() }
    }

    #[inline(always)]
    pub fn inverse(&self) -> Self {
        Self { origin: -self.axes.apply_transposed(self.origin), axes: self.axes.transposed() }
    }

    #[inline(always)]
    pub fn apply(&self, point: Vec3) -> Vec3 {
        self.axes.apply(point) + self.origin
    }
}

/// A face, a line or a point of a shape.
#[derive(Debug, Default)]
pub(super) struct Feature {
    pub outline: Polygon,
    /// The plane of a face. A face with no outline has no bounds.
    pub plane: Option<Plane>,
    /// Which face it is, if it is a polytope's.
    pub face: usize,
    /// How far the surface lies beyond the outline.
    pub rounding: f32,
    /// The axis and radius of a rod whose side this is.
    pub rod: Option<(Vec3, f32)>,
}

impl Feature {
    /// Becomes a face of a polytope. `names` is added to those of its vertices.
    #[inline(always)]
    pub fn set_face(&mut self, polytope: &Polytope<'_>, face: usize, frame: &Frame, names: u8) {
        let corner = |&vertex: &u8| (frame.apply(polytope.vertices[usize::from(vertex)]), vertex + names);
        self.outline.reset(polytope.face(face).iter().map(corner));
        (self.rod, self.face) = (None, face);
        let Plane { normal, offset } = polytope.planes[face];
        let normal = frame.axes.apply(normal);
        (self.plane, self.rounding) =
            (Some(Plane { normal, offset: offset + normal.dot(frame.origin) }), 0.0);
    }
}

/// The features of a and b, both in the frame of a.
#[derive(Debug, Default)]
pub(super) struct Features {
    pub of_a: Feature,
    pub of_b: Feature,
    points: Vec<ManifoldPoint<D3>>,
}

impl Features {
    /// Finds where the features overlap, seen along the normal, and returns the least separation there.
    #[inline]
    pub fn overlap(&mut self, normal: Vec3, margins: Margins) -> f32 {
        self.points.clear();
        let cosine_a = self.of_a.plane.map_or(0.0, |plane| plane.normal.dot(normal));
        let cosine_b = self.of_b.plane.map_or(0.0, |plane| -plane.normal.dot(normal));
        let (reference, incident, outward, cosine) = if cosine_b > cosine_a + 1e-5 {
            (&self.of_b, &mut self.of_a, -normal, cosine_b)
        } else {
            (&self.of_a, &mut self.of_b, normal, cosine_a)
        };
        let Some(plane) = reference.plane.filter(|_| cosine > 0.1) else { return f32::MAX };
        let sides = reference.outline.corners();
        let lying_rod = incident.rod.filter(|(axis, _)| axis.dot(outward).abs() < 0.5);
        if let Some((axis, _)) = lying_rod {
            // Slack on both sides of a sharp corner would draw it out into a spike.
            let along = axis - outward * axis.dot(outward);
            for way in [along, -along] {
                let farthest = sides.iter().max_by(|a, b| way.dot(a.point).total_cmp(&way.dot(b.point)));
                if let Some(tip) = farthest {
                    incident.outline.clip(tip.point, way, DEPTH_TOLERANCE * margins.slop, tip.leaving);
                }
            }
        }
        for (index, to) in sides.iter().enumerate() {
            let from = sides[index.checked_sub(1).unwrap_or(sides.len() - 1)];
            let side = (to.point - from.point).cross(outward);
            let slack = match lying_rod {
                Some((axis, radius)) => {
                    let slack = rod_slack(radius, axis.dot(side) / side.length(), margins) * side.length();
                    // If one end is near enough the other gets more room, so that a slight skew cuts nothing.
                    let is_near = |end: &Corner| side.dot(end.point - from.point) <= slack;
                    if incident.outline.corners().iter().any(is_near) { 2.0 * slack } else { slack }
                }
                None => CLIP_SLACK * margins.slop * side.magnitudes().greatest(),
            };
            incident.outline.clip(from.point, side, slack, from.leaving);
        }
        let (rate, mut least) = (1.0 / cosine, f32::MAX);
        for corner in incident.outline.corners() {
            // The face ends at its edges, so a rod that lies beside one is no deeper than that edge makes it.
            let foot = if lying_rod.is_some() { onto(sides, outward, corner.point) } else { corner.point };
            let height = plane.normal.dot(corner.point).at_least(plane.normal.dot(foot));
            let separation = (height - plane.offset) * rate - incident.rounding - reference.rounding;
            let point = corner.point - outward * (incident.rounding + 0.5 * separation);
            self.points.push(ManifoldPoint { point, separation, id: corner.id() });
            least = least.at_most(separation);
        }
        least
    }

    /// Forgets the points found so far.
    #[inline]
    pub fn clear(&mut self) {
        self.points.clear();
    }

    /// Keeps points from being deeper than the shapes are, as they seem to be just beside a leaning face.
    #[inline]
    pub fn limit_depth(&mut self, separation: f32) {
        self.points.iter_mut().for_each(|point| point.separation = point.separation.at_least(separation));
    }

    /// Adds a point that the overlap missed.
    #[inline]
    pub fn add(&mut self, point: ManifoldPoint<D3>) {
        self.points.push(point);
    }

    /// The manifold of the points found, which has none unless one is within the speculative margin.
    #[inline]
    pub fn outcome(&self, normal: Vec3, separation: f32, margins: Margins) -> ConvexOutcome<D3> {
        if !self.points.iter().any(|point| point.separation <= margins.speculative) {
            return apart(separation, 0);
        }
        let mut manifold = reduce(normal, &self.points, margins.slop);
        let points = manifold.points_mut();
        for late in 1..points.len() {
            if points[..late].iter().any(|early| early.id == points[late].id) {
                points[late].id = u8::MAX - late as u8;
            }
        }
        number_level_patch(&mut manifold, margins);
        ConvexOutcome { manifold, gap: 0.0, omitted: None, cache: 0 }
    }
}

/// A face of a polytope that lies on a plane. All is in the frame of a.
pub(super) struct Landing<'a> {
    pub polytope: &'a Polytope<'a>,
    pub face: usize,
    /// Where the polytope lies.
    pub frame: &'a Frame,
    /// What is added to the names of its vertices.
    pub names: u8,
    pub ground: Plane,
}

impl Landing<'_> {
    /// Gives a manifold's free slots to the corners beside the face that are about to touch. Unseen, each would
    /// sink in and be pushed out in turn, and rock the polytope for ever.
    #[inline]
    pub fn add_low_corners(
        &self,
        ConvexOutcome { manifold, omitted, .. }: &mut ConvexOutcome<D3>,
        margins: Margins,
        is_over: impl Fn(usize) -> bool,
    ) {
        let Self { polytope, face, frame, names, ground } = *self;
        let level = ground.offset - ground.normal.dot(frame.origin);
        if manifold.len == 0 {
            return;
        }
        let corners = polytope.low_corners(face, frame.axes.apply_transposed(ground.normal));
        let near = corners.take_while(|&(height, _)| height - level <= margins.speculative);
        for (height, vertex) in near.filter(|&(_, vertex)| is_over(vertex)) {
            let (separation, id) = (height - level, vertex_id(vertex as u8 + names));
            let point = frame.apply(polytope.vertices[vertex]) - ground.normal * (0.5 * separation);
            if manifold.points().iter().any(|point| point.id == id) {
                continue;
            }
            if manifold.points().len() == manifold.slots.len() {
                *omitted = Some(separation);
                return;
            }
            manifold.push(ManifoldPoint { point, separation, id });
        }
    }
}

/// The outcome with no contact.
#[inline(always)]
pub(super) fn apart(separation: f32, cache: u32) -> ConvexOutcome<D3> {
    ConvexOutcome { manifold: Manifold::default(), gap: separation.at_least(0.0), omitted: None, cache }
}

/// A point, moved sideways onto the edges of an outline that it lies beyond.
fn onto(sides: &[Corner], outward: Vec3, point: Vec3) -> Vec3 {
    sides.iter().zip(sides.iter().cycle().skip(1)).fold(point, |point, (from, to)| {
        let side = (to.point - from.point).cross(outward);
        point - side * (side.dot(point - from.point).at_least(0.0) * side.length_squared().inverse_or_zero())
    })
}
