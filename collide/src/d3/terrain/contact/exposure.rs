//! Telling ridges, peaks and open borders from seams.

use rockslide_core::{Aabb, D3, Vector};

use super::Vec3;
use super::face::{Face, Tolerance};
use super::shape::Approach;
use crate::BoxTree;

/// A neighbour that climbs above a plane by less than this slope is level with it.
const LEVEL_SLOPE: f32 = 1e-3;
/// How far, in tolerances, to look uphill of a point for more surface.
pub(super) const STRIDE: f32 = 16.0;
/// An edge that falls away from a plane by less than this slope touches it along a stretch.
const STRETCH_SLOPE: f32 = 0.01;
/// Triangles whose fronts have a greater cosine than this continue one another.
const SMOOTH: f32 = 0.9;
/// A normal points out of a triangle's back if its cosine with the front is below this.
const BACKWARD: f32 = -0.02;
/// Going through all faces this many times costs about what building their tree does.
const SCANS_PER_TREE: usize = 32;

/// Finds the faces around a point: by going through all of them until that has cost as much as a tree would.
#[derive(Debug, Default)]
pub(super) struct Neighbours {
    tree: BoxTree<D3>,
    scans: usize,
}

impl Neighbours {
    /// Call when the faces have changed.
    pub fn reset(&mut self) {
        self.scans = 0;
    }

    /// Whether any face passes a test, which those that are outside the bounds do not.
    #[inline(always)]
    fn any(&mut self, faces: &[Face], bounds: Aabb<D3>, test: impl Fn(&Face) -> bool) -> bool {
        self.scans += 1;
        if self.scans < SCANS_PER_TREE {
            return faces.iter().any(test);
        }
        if self.scans == SCANS_PER_TREE {
            self.tree.rebuild_from(faces.len(), |face| faces[face as usize].triangle.bounds());
        }
        let mut found = false;
        self.tree.tree().visit(bounds, Vec3::zero(), |face| {
            found = test(&faces[face as usize]);
            if found { -1.0 } else { 1.0 }
        });
        found
    }

    /// Whether the surface as a whole has the normal of an approach to a triangle's edge or corner.
    #[inline(always)]
    pub fn is_exposed(
        &mut self,
        face: &Face,
        approach: Approach,
        faces: &[Face],
        sharp: bool,
        tolerance: &Tolerance,
    ) -> bool {
        let inward = if sharp { into_stretch(face, approach, tolerance) } else { None };
        let points = Aabb::point(approach.point).union(Aabb::point(inward.unwrap_or(approach.point)));
        // Twice as far as `hides` looks, to cover rounding.
        !self.any(faces, points.grown(2.0 * (STRIDE + 3.0) * tolerance.reach), |other| {
            let hides_at = |point| hides(other, face, point, approach.normal, tolerance);
            inward.is_some_and(hides_at)
                || ((inward.is_none() || other.front.dot(face.front) > SMOOTH) && hides_at(approach.point))
        })
    }
}

/// Whether a neighbour at a point of a triangle shows that the surface does not have this normal there.
#[inline(always)]
fn hides(other: &Face, face: &Face, point: Vec3, normal: Vec3, tolerance: &Tolerance) -> bool {
    if other.height(point).abs() > 2.0 * tolerance.reach {
        return false;
    }
    // A stride uphill steps over slivers and cracks, which are too narrow to rise by anything.
    let uphill = normal - other.front * normal.dot(other.front);
    let (slope, stride) = (uphill.length(), STRIDE * tolerance.reach);
    if slope > LEVEL_SLOPE && other.holds(point + uphill * (stride / slope), tolerance.reach) {
        return true;
    }
    if !other.holds(point, 2.0 * tolerance.reach) {
        return false;
    }
    let rises = |of: &Face, over: &Face, up: Vec3| {
        let ceiling = over.top(up) + tolerance.along(up);
        of.triangle.0.iter().any(|&corner| {
            let height = up.dot(corner) - ceiling;
            height > 0.0 && height * height > LEVEL_SLOPE * LEVEL_SLOPE * (corner - point).length_squared()
        })
    };
    // Either it is nearer to the shape, or the two form a crease and the normal points out of its back.
    rises(other, face, normal) || (other.front.dot(normal) < BACKWARD && rises(face, other, other.front))
}

/// A point a little inward along the edge, if that is touched along a stretch. What meets the edge only
/// at its end, as a floor meets the corner of a pillar, then has no say.
fn into_stretch(
    face: &Face,
    Approach { normal, point, .. }: Approach,
    tolerance: &Tolerance,
) -> Option<Vec3> {
    let [a, b, c] = face.triangle.0;
    let [from, to] = [[b, c], [c, a], [a, b]][lowest_of([a, b, c].map(|corner| normal.dot(corner)))];
    (normal.dot(to - from).abs() <= STRETCH_SLOPE * (to - from).length())
        .then(|| point + ((from + to) * 0.5 - point).capped(tolerance.slop + 4.0 * tolerance.reach))
}

fn lowest_of(heights: [f32; 3]) -> usize {
    let lower = usize::from(heights[1] < heights[0]);
    if heights[2] < heights[lower] { 2 } else { lower }
}
