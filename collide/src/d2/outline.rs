//! The core of any convex geometry as a ring of vertices, for work that is not per step.

use std::f32::consts::TAU;

use rockslide_core::{Aabb, D2, Lanes, Rot2, Rotation, Vec2, Vector, atan2};

use super::geometry::coincide;
use super::precise::{Precise, right_normal};
use super::{Geometry, MAX_VERTICES};
use crate::{Extent, MassProperties};

/// The straight pieces that a full circle is drawn with.
const CIRCLE_PIECES: f32 = 32.0;

/// Distinct vertices, counter-clockwise.
#[derive(Clone, Copy, Debug)]
pub(super) enum Outline<'a> {
    /// The first so many of these.
    Own([Vec2; 4], usize),
    Listed(&'a [Vec2]),
}

impl<'a> Outline<'a> {
    /// The core of a geometry. That of terrain is the origin.
    #[inline]
    pub fn of(geometry: &'a Geometry) -> Self {
        let line =
            |[from, to]: [Vec2; 2]| Self::Own([from, to, to, to], if coincide(from, to) { 1 } else { 2 });
        match geometry {
            &Geometry::Rectangle { half_extents: Vec2 { x, y }, .. } => {
                Self::Own([Vec2::new(-x, -y), Vec2::new(x, -y), Vec2::new(x, y), Vec2::new(-x, y)], 4)
            }
            &Geometry::Capsule { half_extents, .. } => line([-half_extents, half_extents]),
            Geometry::Segment { ends, .. } => line(*ends),
            Geometry::Polygon { polygon, .. } => Self::Listed(polygon.vertices()),
            _ => line([Vec2::zero(); 2]),
        }
    }

    #[inline]
    pub fn vertices(&self) -> &[Vec2] {
        match self {
            Self::Own(slots, len) => &slots[..*len],
            Self::Listed(vertices) => vertices,
        }
    }

    #[inline]
    fn len(&self) -> usize {
        self.vertices().len()
    }

    /// The ends of the side that starts at a vertex.
    #[inline]
    pub fn side(&self, index: usize) -> [Vec2; 2] {
        [self.vertices()[index], self.vertices()[if index + 1 < self.len() { index + 1 } else { 0 }]]
    }

    /// The ends of every side. A point has none, and a line has two.
    pub fn sides(&self) -> impl Iterator<Item = [Vec2; 2]> {
        (0..if self.len() > 1 { self.len() } else { 0 }).map(|index| self.side(index))
    }

    /// Each vertex, the normal of the side that ends there, and the angle on to the next side's normal.
    fn corners(&self) -> impl Iterator<Item = (Vec2, Vec2, f32)> {
        let len = self.len();
        (0..len).map(move |index| {
            if len == 1 {
                return (self.vertices()[0], Vec2::unit(0), TAU);
            }
            let [vertex, next] = self.side(index);
            let before = right_normal(self.vertices()[(index + len - 1) % len], vertex).rounded();
            let after = right_normal(vertex, next).rounded();
            (vertex, before, atan2(before.cross(after).abs(), before.dot(after)))
        })
    }

    /// The size of the unrounded outline.
    pub fn extent(&self) -> Extent<D2> {
        let core = bounds_of(self.vertices().iter().copied());
        let reach = |most: f32, &vertex: &Vec2| most.at_least((vertex - core.center()).length());
        let inner_radius = self.centroid_depth(0.0);
        let outer_radius = self.vertices().iter().fold(0.0, reach);
        Extent { core, radius: 0.0, outer_radius, inner_radius, curved: false }
    }

    /// How far inside the unrounded outline the centroid of the rounded one lies.
    pub fn centroid_depth(&self, radius: f32) -> f32 {
        if self.len() < 3 {
            return 0.0;
        }
        let centroid = self.mass_properties(radius).center;
        let depth = |[from, to]: [Vec2; 2]| right_normal(from, to).rounded().dot(from - centroid);
        self.sides().map(depth).fold(f32::MAX, f32::at_most).at_least(0.0)
    }

    /// Sums a fan of triangles, a strip along each side and a sector at each vertex.
    pub fn mass_properties(&self, radius: f32) -> MassProperties<D2> {
        // The area, and its first and polar moments about the first vertex.
        let (mut area, mut first, mut polar) = (0.0, Precise::default(), 0.0);
        let origin = Precise::new(self.vertices()[0]);
        let r = f64::from(radius);
        for [from, to] in self.sides() {
            let (a, b) = (Precise::new(from) - origin, Precise::new(to) - origin);
            let triangle = 0.5 * a.cross(b);
            let length = (b - a).length();
            let (strip, middle) = (length * r, (a + b + right_normal(from, to) * r) * 0.5);
            area += triangle + strip;
            first = first + (a + b) * (triangle / 3.0) + middle * strip;
            polar += triangle * (a.dot(a) + a.dot(b) + b.dot(b)) / 6.0;
            polar += strip * (middle.dot(middle) + (length * length + r * r) / 12.0);
        }
        for (vertex, normal, angle) in self.corners().take_while(|_| radius > 0.0) {
            let apex = Precise::new(vertex) - origin;
            let sector = 0.5 * f64::from(angle) * r * r;
            let chord = Precise::new(Rot2::from_turn(angle).rotate(normal) - normal);
            let about_apex = chord.right() * (r * r * r / 3.0);
            area += sector;
            first = first + apex * sector + about_apex;
            polar += sector * (0.5 * r * r + apex.dot(apex)) + 2.0 * apex.dot(about_apex);
        }
        if area <= 0.0 {
            let center = bounds_of(self.vertices().iter().copied()).center();
            return MassProperties { volume: 0.0, center, unit_inertia: 0.0 };
        }
        let centroid = first * (1.0 / area);
        let unit_inertia = (polar / area - centroid.dot(centroid)) as f32;
        MassProperties { volume: area as f32, center: (origin + centroid).rounded(), unit_inertia }
    }

    /// Visits the lines around the rounded outline, counter-clockwise.
    pub fn visit_boundary(&self, radius: f32, visit: &mut dyn FnMut([Vec2; 2])) {
        if radius == 0.0 {
            return self.sides().take(if self.len() == 2 { 1 } else { MAX_VERTICES }).for_each(visit);
        }
        let mut ends: Option<[Vec2; 2]> = None;
        for (vertex, normal, angle) in self.corners() {
            let pieces = (angle * (CIRCLE_PIECES / TAU)).nearest_whole().at_least(1.0);
            // A circle's last point would repeat its first.
            for piece in 0..pieces as u32 + u32::from(self.len() > 1) {
                let point = vertex + Rot2::from_turn(angle * piece as f32 / pieces).rotate(normal) * radius;
                if let Some([_, last]) = ends {
                    visit([last, point]);
                }
                ends = Some([ends.map_or(point, |[first, _]| first), point]);
            }
        }
        if let Some([first, last]) = ends {
            visit([last, first]);
        }
    }
}

#[inline]
pub(super) fn bounds_of(points: impl IntoIterator<Item = Vec2>) -> Aabb<D2> {
    points.into_iter().fold(Aabb::empty(), |bounds, point| bounds.union(Aabb::point(point)))
}
