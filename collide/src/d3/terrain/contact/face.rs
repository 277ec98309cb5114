//! A triangle near the shape, and the tolerances that it is judged by.

use rockslide_core::{Aabb, Lanes, Vector};

use super::{Triangle, Vec3};
use crate::Margins;
use crate::d3::terrain::triangle::ROUNDING;

/// Lengths under this many slops are noise.
pub(super) const NOISE: f32 = 0.02;

#[derive(Clone, Copy, Debug)]
pub(super) struct Tolerance {
    pub slop: f32,
    pub speculative: f32,
    /// Noise and rounding together, in the worst direction.
    pub reach: f32,
    /// See [`Margins::grace`].
    pub grace: f32,
    /// How far rounding may have moved a corner along each axis.
    blur: Vec3,
}

impl Tolerance {
    #[inline]
    pub fn new(margins: Margins, inner_radius: f32, faces: &[Face], origin: Vec3) -> Self {
        let (Margins { slop, speculative }, grace) = (margins, margins.grace(inner_radius));
        let corners = faces.iter().flat_map(|face| face.triangle.0);
        let size = corners.fold(Vec3::zero(), |size, corner| size.upper((corner + origin).magnitudes()));
        let blur = size * (0.5 * ROUNDING);
        Self { slop, speculative, reach: NOISE * slop + blur.greatest(), grace, blur }
    }

    /// Noise and rounding in heights along a unit normal.
    #[inline(always)]
    pub fn along(&self, normal: Vec3) -> f32 {
        NOISE * self.slop + normal.magnitudes().dot(self.blur)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Face {
    pub part: u32,
    pub triangle: Triangle,
    pub front: Vec3,
    /// Whether the shape's centre is not behind it.
    pub faces_shape: bool,
    /// Whether nothing more is to be asked of it.
    pub settled: bool,
    /// Its distance from the shape, once that is measured and within the speculative margin.
    pub distance: Option<f32>,
    /// The support that it adds points to.
    pub support: Option<u32>,
}

impl Face {
    #[inline(always)]
    pub fn new(part: u32, triangle: Triangle, front: Vec3) -> Self {
        Self { part, triangle, front, faces_shape: true, settled: false, distance: None, support: None }
    }

    /// How far a point is in front of its plane.
    #[inline(always)]
    pub fn height(&self, point: Vec3) -> f32 {
        self.front.dot(point - self.triangle.0[0])
    }

    /// The height of its highest corner.
    #[inline(always)]
    pub fn top(&self, up: Vec3) -> f32 {
        let [a, b, c] = self.triangle.0;
        up.dot(a).at_least(up.dot(b)).at_least(up.dot(c))
    }

    /// Whether a point lies over or under the triangle, or within `reach` of that.
    #[inline(always)]
    pub fn holds(&self, point: Vec3, reach: f32) -> bool {
        let within = |[from, to]: [Vec3; 2]| {
            let depth = self.front.dot((to - from).cross(point - from));
            depth >= 0.0 || depth * depth <= reach * reach * (to - from).length_squared()
        };
        let [first, second, third] = self.triangle.edges();
        // The bounds cut off the spikes that widening draws from sharp corners.
        within(first) && within(second) && within(third) && {
            let foot = point - self.front * self.height(point);
            self.triangle.bounds().grown(reach).contains(Aabb::point(foot))
        }
    }
}
