//! What meshes and height fields have in common.

use rockslide_core::{Aabb, D3, Lanes, Vector};

use super::Vec3;
use super::triangle::Triangle;
use crate::{Convex, Core, Extent, Part, RayHit};

/// Numbered one-sided triangles that can be searched.
pub(in crate::d3) trait Surface {
    /// The bounds of the triangles.
    fn bounds(&self) -> Aabb<D3>;

    /// Visits triangles and their numbers as [`Geometry::visit_parts`](crate::Geometry::visit_parts) does.
    fn visit(&self, start: Aabb<D3>, translation: Vec3, visit: impl FnMut(u32, Triangle) -> f32);

    fn extent(&self) -> Extent<D3> {
        let core = self.bounds();
        Extent {
            core,
            radius: 0.0,
            outer_radius: core.half_extents().length(),
            inner_radius: 0.0,
            curved: false,
        }
    }

    fn visit_parts(&self, start: Aabb<D3>, translation: Vec3, visit: &mut dyn FnMut(Part<'_, D3>) -> f32) {
        self.visit(start, translation, |index, triangle| {
            let convex = Convex { core: Core::Triangle(triangle.0), radius: 0.0 };
            visit(Part { index, convex, front: triangle.front() })
        });
    }

    fn ray(&self, origin: Vec3, translation: Vec3, max_fraction: f32) -> Option<RayHit<D3>> {
        let mut first = None;
        let mut best = (max_fraction.at_most(1.0), u32::MAX);
        self.visit(Aabb::point(origin), translation, |part, triangle| {
            if let Some(fraction) = triangle.ray(origin, translation)
                && (fraction, part) < best
            {
                (best, first) = ((fraction, part), Some(triangle));
            }
            best.0
        });
        first.map(|triangle| RayHit { fraction: best.0, normal: triangle.front(), part: best.1 })
    }

    fn visit_triangles(&self, visit: &mut dyn FnMut([Vec3; 3])) {
        self.visit(self.bounds(), Vec3::zero(), |_, triangle| {
            visit(triangle.0);
            1.0
        });
    }

    fn visit_lines(&self, visit: &mut dyn FnMut([Vec3; 2])) {
        self.visit_triangles(&mut |corners| Triangle(corners).edges().into_iter().for_each(&mut *visit));
    }
}

/// The backs of a surface's triangles.
pub(in crate::d3) struct Backs<'a, S>(pub &'a S);

impl<S: Surface> Surface for Backs<'_, S> {
    fn bounds(&self) -> Aabb<D3> {
        self.0.bounds()
    }

    fn visit(&self, start: Aabb<D3>, translation: Vec3, mut visit: impl FnMut(u32, Triangle) -> f32) {
        self.0.visit(start, translation, |part, triangle| visit(part, triangle.reversed()));
    }
}
