//! Rays against 2D geometry, in `f64`.
//!
//! Which side of the ray a vertex lies on is one function of that vertex, so no ray slips between two sides.

use rockslide_core::{Aabb, D2, Vec2};

use super::links::Links;
use super::outline::Outline;
use super::precise::{Precise, right_normal};
use crate::RayHit;

/// A ray of non-zero length.
pub(super) struct Ray {
    origin: Precise,
    translation: Precise,
    max_fraction: f32,
}

/// Where the ray's whole line enters a side or a disc.
struct Entry {
    fraction: f64,
    /// Grows along the ray. Unlike the fraction, it keeps its precision when the origin is far away.
    order: f64,
    /// Of any length.
    normal: Precise,
}

impl Ray {
    #[inline]
    pub fn new(origin: Vec2, translation: Vec2, max_fraction: f32) -> Option<Self> {
        let (origin, translation) = (Precise::new(origin), Precise::new(translation));
        (translation.dot(translation) > 0.0).then_some(Self { origin, translation, max_fraction })
    }

    /// The line enters a convex shape once. If that is behind the origin, the ray starts inside or past it.
    pub fn against_outline(&self, outline: &Outline<'_>, radius: f32) -> Option<RayHit<D2>> {
        let radius = f64::from(radius);
        let mut first: Option<Entry> = None;
        let mut offer = |entry: Option<Entry>| {
            if entry
                .as_ref()
                .is_some_and(|entry| first.as_ref().is_none_or(|first| entry.order < first.order))
            {
                first = entry;
            }
        };
        for [from, to] in outline.sides() {
            let offset = if radius > 0.0 { right_normal(from, to) * radius } else { Precise::default() };
            offer(self.enter_side(Precise::new(from) + offset, Precise::new(to) + offset));
        }
        // A sharp segment has no side facing a ray that runs along it, but its end stops that ray.
        let edge_on = |ends: &[Vec2]| ends.iter().all(|&end| self.leftness(Precise::new(end)) == 0.0);
        if radius > 0.0 || edge_on(outline.vertices()) {
            for &vertex in outline.vertices() {
                offer(self.enter_disc(Precise::new(vertex), radius));
            }
        }
        self.hit(first?, 0)
    }

    #[inline]
    pub fn against_circle(&self, radius: f32) -> Option<RayHit<D2>> {
        self.hit(self.enter_disc(Precise::default(), radius.into())?, 0)
    }

    /// Two sides of a sharp rectangle face the ray, and the corner between them says which one to try.
    #[inline]
    pub fn against_rectangle(&self, half: Vec2) -> Option<RayHit<D2>> {
        let Vec2 { x, y } = -self.translation.rounded();
        let corner = |x: f32, y: f32| Precise::new(Vec2::new(half.x.copysign(x), half.y.copysign(y)));
        let corners = [corner(y, -x), corner(x, y), corner(-y, x)];
        let leftness = self.leftness(corners[1]);
        let side = |first: usize| self.enter_side(corners[first], corners[first + 1]);
        self.hit(
            if leftness == 0.0 { side(0).or_else(|| side(1)) } else { side(usize::from(leftness > 0.0)) }?,
            0,
        )
    }

    pub fn against_half_space(&self, normal: Vec2) -> Option<RayHit<D2>> {
        let normal = Precise::new(normal);
        let approach = Some(-normal.dot(self.translation)).filter(|&approach| approach > 0.0)?;
        self.hit(Entry { fraction: normal.dot(self.origin) / approach, order: 0.0, normal }, 0)
    }

    /// Meets the backs of the links if `from_behind`, and else their fronts.
    pub fn against_links(&self, links: &impl Links, from_behind: bool) -> Option<RayHit<D2>> {
        let mut first: Option<RayHit<D2>> = None;
        links.visit_links(Aabb::point(self.origin.rounded()), self.translation.rounded(), |index| {
            let [from, to] = links.link(index).map(Precise::new);
            let (from, to) = if from_behind { (to, from) } else { (from, to) };
            if let Some(hit) = self.enter_side(from, to).and_then(|entry| self.hit(entry, index))
                && first.is_none_or(|first| (hit.fraction, hit.part) < (first.fraction, first.part))
            {
                first = Some(hit);
            }
            first.map_or(self.max_fraction, |first| first.fraction)
        });
        first
    }

    #[inline]
    fn hit(&self, entry: Entry, part: u32) -> Option<RayHit<D2>> {
        let fraction = entry.fraction.abs() as f32;
        let reached = entry.fraction >= 0.0 && fraction <= self.max_fraction;
        reached.then(|| RayHit { fraction, normal: entry.normal.direction().rounded(), part })
    }

    /// How far a point lies to the left of the line, times the ray's length.
    #[inline]
    fn leftness(&self, point: Precise) -> f64 {
        self.translation.cross(point) - self.translation.cross(self.origin)
    }

    /// Crosses a side from its right.
    #[inline]
    fn enter_side(&self, from: Precise, to: Precise) -> Option<Entry> {
        let (left, right) = (self.leftness(from), -self.leftness(to));
        if left < 0.0 || right < 0.0 || left + right == 0.0 {
            return None;
        }
        let side = to - from;
        Some(Entry {
            fraction: side.cross(from - self.origin) / (left + right),
            order: self.translation.dot(from + side * (left / (left + right))),
            normal: side.right(),
        })
    }

    #[inline]
    fn enter_disc(&self, center: Precise, radius: f64) -> Option<Entry> {
        let (length_squared, left) = (self.translation.dot(self.translation), self.leftness(center));
        let half_chord_squared = radius * radius * length_squared - left * left;
        if half_chord_squared < 0.0 {
            return None;
        }
        let half_chord = half_chord_squared.sqrt();
        let to_center = center - self.origin;
        let (ahead, outside) = (to_center.dot(self.translation), to_center.dot(to_center) - radius * radius);
        // Of the two forms of the root, each is free of cancellation on one side.
        let fraction =
            if ahead > 0.0 { outside / (ahead + half_chord) } else { (ahead - half_chord) / length_squared };
        let backward = if radius > 0.0 { half_chord } else { 1.0 };
        let normal = self.translation.right() * left - self.translation * backward;
        Some(Entry { fraction, order: self.translation.dot(center) - half_chord, normal })
    }
}
