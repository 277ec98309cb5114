//! Cuboids, hulls, cylinders and cones, rounded or not, against triangles.

use std::f32::consts::FRAC_1_SQRT_2;

use rockslide_core::{Aabb, D3, Kernel, Lanes, Mat3, Pose, Quat, Simd, Vector};

use super::face::{Face, Tolerance};
use super::shape::{Approach, Corner, Shape};
use super::{Triangle, Vec3};
use crate::d3::Geometry;
use crate::d3::polytope::Polytope;
use crate::query::signed_distance;
use crate::{Convex, Core, Geometry as _, Taper};

/// Each step costs a small part of an exact distance.
const DESCENT_STEPS: usize = 4;

/// What tells one sharp-edged shape from another.
pub(super) trait Form {
    /// [`Shape::lowest`], in the shape's own frame.
    fn lowest(&self, up: Vec3) -> Corner;
    /// [`Shape::footprint`], in the shape's own frame.
    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3>;
    /// [`Shape::low_corners`], in the shape's own frame.
    #[inline(always)]
    fn low_corners(&self, _up: Vec3, _ceiling: f32, _most: usize, _corners: &mut Vec<Corner>) {}
}

/// A sharp-edged shape, turned to the surface's axes.
pub(super) struct Solid<'a, F> {
    form: F,
    convex: Convex<'a, D3>,
    own_bounds: Aabb<D3>,
    rotation: Quat,
    axes: Mat3,
    center: Vec3,
}

impl<'a, F> Solid<'a, F> {
    #[inline]
    pub fn new(form: F, core: Core<'a, D3>, geometry: &Geometry, rotation: Quat) -> Self {
        let axes = rotation.matrix();
        let (extent, center) = (geometry.extent(), axes.apply(geometry.centroid()));
        let convex = Convex { core, radius: extent.radius };
        Self { form, convex, own_bounds: extent.core.grown(extent.radius), rotation, axes, center }
    }
}

impl<F: Form> Solid<'_, F> {
    /// Whether a few cheap steps of Gilbert's descent find a direction in which a triangle is beyond the margin.
    fn clears(&self, face: &Face, margin: f32) -> bool {
        let across = |up: Vec3| {
            let [a, b, c] = face.triangle.0;
            let higher = if up.dot(a) > up.dot(b) { a } else { b };
            self.lowest(up).0 - if up.dot(higher) > up.dot(c) { higher } else { c }
        };
        let mut way = across(face.front);
        for _ in 0..DESCENT_STEPS {
            let length = way.length();
            if length <= margin {
                return false;
            }
            let next = across(way * (1.0 / length));
            if next.dot(way) > margin * length {
                return true;
            }
            let step = next - way;
            way += step * (-way.dot(step) * step.length_squared().inverse_or_zero()).within(0.0, 1.0);
        }
        false
    }
}

impl<F: Form> Shape for Solid<'_, F> {
    const SHARP: bool = true;

    #[inline(always)]
    fn center(&self) -> Vec3 {
        self.center
    }

    #[inline(always)]
    fn sure_depth(&self, tolerance: &Tolerance) -> f32 {
        tolerance.slop
    }

    #[inline(always)]
    fn has_footprint(&self) -> bool {
        true
    }

    #[inline(always)]
    fn rolling_radius(&self, up: Vec3) -> f32 {
        match self.convex.core {
            Core::Cylinder { radius, .. } if self.axes.y.dot(up).abs() < FRAC_1_SQRT_2 => radius,
            _ => 0.0,
        }
    }

    #[inline(always)]
    fn lowest(&self, up: Vec3) -> Corner {
        let (point, id) = self.form.lowest(self.axes.apply_transposed(up));
        (self.axes.apply(point) - up * self.convex.radius, id)
    }

    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3> {
        let normal = self.form.footprint(self.axes.apply_transposed(up), corners);
        corners.iter_mut().for_each(|(point, _)| *point = self.axes.apply(*point) - up * self.convex.radius);
        normal.map(|normal| self.axes.apply(normal))
    }

    #[inline]
    fn low_corners(&self, up: Vec3, ceiling: f32, most: usize, corners: &mut Vec<Corner>) {
        self.form.low_corners(self.axes.apply_transposed(up), ceiling + self.convex.radius, most, corners);
        corners.iter_mut().for_each(|(point, _)| *point = self.axes.apply(*point) - up * self.convex.radius);
    }

    fn approach(&self, face: &Face, tolerance: &Tolerance) -> Option<Approach> {
        let seen = Triangle(face.triangle.0.map(|corner| self.axes.apply_transposed(corner)));
        if !seen.bounds().overlaps(self.own_bounds.grown(tolerance.speculative)) {
            return None;
        }
        if self.clears(face, tolerance.speculative) {
            return None;
        }
        let triangle = Convex { core: Core::Triangle(face.triangle.0), radius: 0.0 };
        let gap =
            signed_distance(triangle, self.convex, Pose { position: Vec3::zero(), rotation: self.rotation });
        let front_will_do =
            face.height(self.lowest(face.front).0) >= gap.distance - tolerance.along(face.front);
        let normal = if front_will_do { face.front } else { gap.normal };
        (gap.distance <= tolerance.speculative).then_some(Approach {
            normal,
            separation: gap.distance,
            point: gap.point_a,
        })
    }
}

impl Form for Polytope<'_> {
    #[inline(always)]
    fn lowest(&self, up: Vec3) -> Corner {
        let (_, vertex) = Simd::Portable.run(Farthest { polytope: self, direction: -up });
        (self.vertices[vertex], vertex as u8)
    }

    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3> {
        let face = underside(self, up);
        corners.extend(self.face(face).iter().map(|&vertex| (self.vertices[usize::from(vertex)], vertex)));
        Some(self.planes[face].normal)
    }

    #[inline]
    fn low_corners(&self, up: Vec3, ceiling: f32, most: usize, corners: &mut Vec<Corner>) {
        if most > 0 && self.topology.low_corners.iter().any(|&set| set != 0) {
            let near = Polytope::low_corners(self, underside(self, up), up)
                .take_while(|&(height, _)| height <= ceiling);
            corners.extend(near.take(most).map(|(_, vertex)| (self.vertices[vertex], vertex as u8)));
        }
    }
}

/// The face that holds the lowest corner and is most nearly level.
#[inline(always)]
fn underside(polytope: &Polytope<'_>, up: Vec3) -> usize {
    polytope.facing(polytope.topology.vertex_faces.get(polytope.lowest(up).1.into()), -up).1
}

struct Farthest<'a> {
    polytope: &'a Polytope<'a>,
    direction: Vec3,
}

impl Kernel for Farthest<'_> {
    type Output = (f32, usize);

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        self.polytope.support::<L>(self.direction)
    }
}

pub(super) struct Cylinder {
    pub half_height: f32,
    pub radius: f32,
}

/// Half of a regular octagon on the unit circle, counter-clockwise from below.
const HALF_RIM: [[f32; 2]; 4] =
    [[1.0, 0.0], [FRAC_1_SQRT_2, FRAC_1_SQRT_2], [0.0, 1.0], [-FRAC_1_SQRT_2, FRAC_1_SQRT_2]];
/// The ids of the lowest points of the lower and upper rim. Those below are the octagon's.
const RIM_IDS: [u8; 2] = [8, 9];
/// A cap that tilts by less than this, in radians, has no lowest point to speak of.
const LEVEL_CAP: f32 = 1e-5;

impl Form for Cylinder {
    #[inline(always)]
    fn lowest(&self, up: Vec3) -> Corner {
        let tilt = Vec3::new(up.x, 0.0, up.z).length();
        let scale = if tilt > LEVEL_CAP { -self.radius / tilt } else { 0.0 };
        let (y, id) =
            if up.y < 0.0 { (self.half_height, RIM_IDS[1]) } else { (-self.half_height, RIM_IDS[0]) };
        (Vec3::new(up.x * scale, y, up.z * scale), id)
    }

    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3> {
        let (Vec3 { x, y, z }, _) = self.lowest(up);
        if up.y.abs() < FRAC_1_SQRT_2 {
            let ends = [-self.half_height, self.half_height].map(|y| Vec3::new(x, y, z));
            corners.extend(ends.into_iter().zip(RIM_IDS));
            return None;
        }
        let side = up.y.signum();
        let rim = [self.radius, -self.radius]
            .into_iter()
            .flat_map(|radius| HALF_RIM.map(|[x, z]| Vec3::new(x * radius, y, z * radius * side)));
        corners.extend(rim.zip(0..));
        Some(Vec3::new(0.0, -side, 0.0))
    }
}

impl Form for Taper<D3> {
    fn lowest(&self, up: Vec3) -> Corner {
        let point = Core::Taper(*self).support(-up);
        (point, u8::from(point.y > 0.0))
    }

    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3> {
        let normal = self.feature(-up, &mut |corner, name| corners.push((corner, name)));
        if let [only] = corners[..] {
            corners.push(only);
        }
        normal
    }
}
