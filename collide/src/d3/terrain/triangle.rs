//! One triangle of a surface.

use rockslide_core::{Aabb, D3, Lanes, Vector};

use super::Vec3;
use crate::d3::precise::Precise;

/// How far rounding may have moved a corner, as a share of its greatest coordinate.
pub(super) const ROUNDING: f32 = 4.0 * f32::EPSILON;

/// Three corners, counter-clockwise from the front.
#[derive(Clone, Copy, Debug)]
pub(in crate::d3) struct Triangle(pub(super) [Vec3; 3]);

impl Triangle {
    #[inline(always)]
    pub(super) fn edges(self) -> [[Vec3; 2]; 3] {
        let [a, b, c] = self.0;
        [[a, b], [b, c], [c, a]]
    }

    #[inline(always)]
    pub(super) fn bounds(self) -> Aabb<D3> {
        let [a, b, c] = self.0;
        Aabb { min: a.lower(b).lower(c), max: a.upper(b).upper(c) }
    }

    /// The same triangle, facing the other way.
    #[inline(always)]
    pub(super) fn reversed(self) -> Self {
        let [a, b, c] = self.0;
        Self([a, c, b])
    }

    /// The normal, as long as twice the area.
    #[inline(always)]
    fn area_normal(self) -> Vec3 {
        let [a, b, c] = self.0;
        (b - a).cross(c - a)
    }

    /// The unit normal of the front.
    #[inline(always)]
    pub(super) fn front(self) -> Vec3 {
        self.area_normal().direction_or(Vec3::unit(1))
    }

    fn rounding(self) -> f32 {
        let bounds = self.bounds();
        bounds.max.upper(-bounds.min).greatest() * ROUNDING
    }

    /// Whether it is so thin that rounding alone decides which way it faces.
    pub(super) fn is_degenerate(self) -> bool {
        let longest = self.edges().iter().fold(0.0, |most, &[from, to]| (to - from).length().at_least(most));
        self.area_normal().length() <= (0.5 * longest * self.rounding()).at_least(1e-15)
    }

    /// The share of the translation at which a ray meets the front. The triangle counts as wider by its
    /// rounding, which seals seams, T-junctions and the gaps that degenerate triangles leave.
    #[inline(always)]
    pub(super) fn ray(self, origin: Vec3, translation: Vec3) -> Option<f32> {
        let ([a, b, c], origin, translation) =
            (self.0.map(Precise::new), Precise::new(origin), Precise::new(translation));
        let normal = (b - a).cross(c - a);
        let (height, approach) = (normal.dot(origin - a), -normal.dot(translation));
        if !(height >= 0.0 && approach > 0.0) {
            return None;
        }
        let fraction = height / approach;
        let point = origin + translation * fraction;
        let reach = self.rounding();
        let within = |from: Precise, to: Precise| {
            let inward = normal.cross(to - from);
            let depth = inward.dot(point - from);
            depth >= 0.0 || depth * depth <= f64::from(reach) * f64::from(reach) * inward.dot(inward)
        };
        // Widening alone would draw a sharp corner out into a long spike.
        let near = || self.bounds().grown(reach).contains(Aabb::point(point.rounded()));
        (within(a, b) && within(b, c) && within(c, a) && near()).then_some(fraction.abs() as f32)
    }
}
