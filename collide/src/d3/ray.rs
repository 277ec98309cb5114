//! Rays against convex geometry, in `f64` so that far origins and long translations lose nothing.

use rockslide_core::{Aabb, D3, Pose, Vec3, Vector};

use super::Hull;
use super::polytope::Polytope;
use super::precise::Precise;
use crate::query::distance;
use crate::{Convex, Core, RayHit};

/// Each cut moves the start of a span on to another edge or corner of a hull, and a few always reach it.
const MAX_CUTS: usize = 32;

/// The line `origin + translation * fraction`.
#[derive(Clone, Copy)]
pub(super) struct Ray {
    origin: Precise,
    translation: Precise,
}

/// The fractions between which a line is inside a convex solid.
#[derive(Clone, Copy)]
pub(super) struct Span {
    enter: f64,
    leave: f64,
    /// Points out of the solid where the line enters. It has any length.
    outward: Precise,
}

impl Span {
    const ALL: Self = Self { enter: f64::NEG_INFINITY, leave: f64::INFINITY, outward: Precise([0.0; 3]) };
    const NONE: Self = Self { enter: f64::INFINITY, leave: f64::NEG_INFINITY, ..Self::ALL };

    #[inline]
    fn intersection(self, other: Self) -> Self {
        let leave = if other.leave < self.leave { other.leave } else { self.leave };
        Self { leave, ..std::hint::select_unpredictable(other.enter > self.enter, other, self) }
    }

    /// Allows for the rounding of both fractions, so that a ray through an edge still hits.
    fn is_empty(self) -> bool {
        self.enter > self.leave + 1e-15 * self.leave.abs() || self.leave == f64::NEG_INFINITY
    }

    #[inline]
    pub fn hit(self, max_fraction: f32) -> Option<RayHit<D3>> {
        let fraction = self.enter.abs() as f32;
        (self.enter >= 0.0 && fraction <= max_fraction && !self.is_empty()).then(|| RayHit {
            fraction,
            normal: self.outward.direction().rounded(),
            part: 0,
        })
    }
}

impl Ray {
    pub fn new(origin: Vec3, translation: Vec3) -> Self {
        Self { origin: Precise::new(origin), translation: Precise::new(translation) }
    }

    /// The span in which `normal . point <= offset`.
    pub fn behind(self, normal: Vec3, offset: f32) -> Span {
        let outward = Precise::new(normal);
        let (height, rise) = (outward.dot(self.origin) - f64::from(offset), outward.dot(self.translation));
        if rise < 0.0 {
            Span { enter: -height / rise, outward, ..Span::ALL }
        } else if rise > 0.0 {
            Span { leave: -height / rise, ..Span::ALL }
        } else if height <= 0.0 {
            Span::ALL
        } else {
            Span::NONE
        }
    }

    #[inline(always)]
    fn through_slab(self, axis: usize, half: f32) -> Span {
        let (from, by, half) = (self.origin.0[axis], self.translation.0[axis], f64::from(half));
        if by == 0.0 {
            return if from.abs() <= half { Span::ALL } else { Span::NONE };
        }
        let side = 1.0_f64.copysign(by);
        let outward = Precise(std::array::from_fn(|other| if other == axis { -side } else { 0.0 }));
        Span { enter: (-half - side * from) / by.abs(), leave: (half - side * from) / by.abs(), outward }
    }

    /// The span within `radius` of the origin, measured from the closest approach, where nothing cancels.
    #[inline]
    fn near_origin(self, radius: f32) -> Span {
        let Self { origin, translation } = self;
        let squared_radius = f64::from(radius) * f64::from(radius);
        let (squared_length, outside) = (translation.dot(translation), origin.dot(origin) - squared_radius);
        if squared_length == 0.0 {
            return if outside <= 0.0 { Span::ALL } else { Span::NONE };
        }
        let middle = -origin.dot(translation) / squared_length;
        let closest = translation.cross(origin.cross(translation)) * (1.0 / squared_length);
        let room = squared_radius - closest.dot(closest);
        if room < -1e-14 * squared_radius {
            return Span::NONE;
        }
        let half = if room > 0.0 { (room / squared_length).sqrt() } else { 0.0 };
        let leave = middle + half;
        // By the product of the roots, the entry has the right sign for an origin on the surface.
        let enter =
            if middle > 0.0 && half > 0.0 { outside / (squared_length * leave) } else { middle - half };
        Span { enter, leave, outward: closest - translation * half }
    }

    /// The span in a ball whose centre is at `height` on the y axis.
    pub fn through_sphere(self, height: f32, radius: f32) -> Span {
        Self { origin: self.origin - Precise([0.0, height.into(), 0.0]), ..self }.near_origin(radius)
    }

    pub fn through_cylinder(self, half_height: f32, radius: f32) -> Span {
        let flat = |Precise([x, _, z])| Precise([x, 0.0, z]);
        let tube =
            Self { origin: flat(self.origin), translation: flat(self.translation) }.near_origin(radius);
        tube.intersection(self.through_slab(1, half_height))
    }

    pub fn through_capsule(self, half_length: f32, radius: f32) -> Span {
        let parts = [
            self.through_sphere(half_length, radius),
            self.through_sphere(-half_length, radius),
            self.through_cylinder(half_length, radius),
        ];
        parts.into_iter().fold(Span::NONE, |first, part| {
            if part.enter < first.enter && !part.is_empty() { part } else { first }
        })
    }

    #[inline]
    pub fn through_cuboid(self, half: Vec3) -> Span {
        let [x, y, z] =
            [self.through_slab(0, half.x), self.through_slab(1, half.y), self.through_slab(2, half.z)];
        x.intersection(y).intersection(z)
    }

    pub fn through_hull(self, hull: &Hull) -> Span {
        let (polytope, mut span, mut entered) = (hull.polytope(), Span::ALL, 0);
        // Planes are rounded, so the hull's own vertices and edges can lie this far outside them.
        let rounding = f32::EPSILON * hull.extent.core.min.magnitudes().upper(hull.extent.core.max).length();
        let mut grown = Span::ALL;
        for (face, plane) in polytope.planes.iter().enumerate() {
            grown = grown.intersection(self.behind(plane.normal, plane.offset + 2.0 * rounding));
            if grown.is_empty() || grown.leave < 0.0 {
                return Span::NONE;
            }
            let behind = self.behind(plane.normal, plane.offset);
            entered = std::hint::select_unpredictable(behind.enter > span.enter, face, entered);
            span = span.intersection(behind);
        }
        if span.is_empty() {
            self.trimmed(grown, hull, rounding)
        } else if span.enter == f64::NEG_INFINITY || is_over(self.at(span.enter), &polytope, entered) {
            span
        } else {
            self.trimmed(Span { leave: grown.leave, ..span }, hull, rounding)
        }
    }

    /// Where it enters any convex shape with these bounds. Each step goes on to a plane that has the shape behind it.
    pub fn through_convex(self, convex: Convex<'_, D3>, bounds: Aabb<D3>) -> Span {
        let rounding = 4.0 * f32::EPSILON * bounds.min.magnitudes().upper(bounds.max).length();
        let around = Self { origin: self.origin - Precise::new(bounds.center()), ..self };
        let mut span = around.through_cuboid(bounds.half_extents() + Vec3::uniform(4.0 * rounding));
        span.enter = span.enter.max(0.0);
        for cut in 0..MAX_CUTS {
            if span.is_empty() {
                break;
            }
            let gap = distance(
                convex,
                Convex::ball(0.0),
                Pose { position: self.at(span.enter).rounded(), ..Pose::identity() },
            );
            if gap.distance <= 0.0 && span.enter == 0.0 {
                break;
            }
            // Rounding decides the direction across so short a gap, so the last plane's normal stands.
            if gap.distance <= rounding && (cut > 0 || span.enter > 0.0) {
                return span;
            }
            let behind = self.behind(gap.normal, gap.normal.dot(convex.support(gap.normal)));
            span = Span {
                enter: behind.enter.max(span.enter),
                outward: behind.outward,
                ..span.intersection(behind)
            };
        }
        Span::NONE
    }

    #[inline]
    fn at(self, fraction: f64) -> Precise {
        self.origin + self.translation * fraction
    }

    /// Cuts a span back until it starts on the hull. Planes that meet at a sharp angle do so far from their
    /// edge or corner, by their rounding over that angle, so only the vertices can say where the hull ends.
    #[cold]
    fn trimmed(self, mut span: Span, hull: &Hull, rounding: f32) -> Span {
        let convex = Convex { core: Core::Points(hull.vertices()), radius: 0.0 };
        for _ in 0..MAX_CUTS {
            let pose = Pose::<D3> { position: self.at(span.enter).rounded(), ..Pose::identity() };
            let gap = distance(convex, Convex::ball(0.0), pose);
            if gap.distance <= 8.0 * rounding {
                break;
            }
            let top = gap.normal.dot(convex.core.support(gap.normal));
            span = span.intersection(self.behind(gap.normal, top + 4.0 * rounding));
            if span.is_empty() {
                break;
            }
        }
        span
    }
}

/// Whether a point lies over or under a face.
#[inline]
fn is_over(point: Precise, polytope: &Polytope<'_>, face: usize) -> bool {
    let (normal, ring) = (Precise::new(polytope.planes[face].normal), polytope.face(face));
    let corner = |vertex: u8| Precise::new(polytope.vertices[usize::from(vertex)]) - point;
    let mut from = corner(ring[ring.len() - 1]);
    ring.iter()
        .map(|&vertex| corner(vertex))
        .all(|to| normal.dot(std::mem::replace(&mut from, to).cross(to)) >= 0.0)
}
