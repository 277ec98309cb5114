//! Wireframes and surfaces of convex geometry, for drawing.

use std::f32::consts::TAU;

use rockslide_core::{Vec3, Vector, sin_cos};

use super::Geometry;
use super::polytope::CuboidHull;
use super::terrain::Surface;

/// The number of pieces that stand for a circle.
pub(super) const SECTORS: usize = 24;
/// Half the size of the square that stands for a half-space.
const PLANE_REACH: f32 = 100.0;

pub(super) fn visit_lines(geometry: &Geometry, visit: &mut dyn FnMut([Vec3; 2])) {
    match *geometry {
        Geometry::Cuboid { half_extents } => CuboidHull::new(half_extents).polytope().lines().for_each(visit),
        Geometry::Mesh(ref surface) => surface.visit_lines(visit),
        Geometry::HeightField(ref surface) => surface.visit_lines(visit),
        Geometry::Voxels(ref surface) => surface.visit_lines(visit),
        Geometry::Smooth(ref smooth) => smooth.visit_lines(visit),
        Geometry::Compound(ref compound) => compound.visit_lines(visit),
        Geometry::Hull(ref hull) => hull.polytope().lines().for_each(visit),
        Geometry::HalfSpace { normal } => {
            let corners = plane_corners(normal);
            (0..4).for_each(|side| visit([corners[side], corners[(side + 1) % 4]]));
            visit([Vec3::zero(), normal]);
        }
        _ => {
            let widest = geometry.radius();
            visit_profile(geometry, &mut |[low, high]| {
                for sector in 0..SECTORS {
                    if sector % (SECTORS / 4) == 0 {
                        visit([revolved(low, sector), revolved(high, sector)]);
                    }
                    if Some(high[0]) == widest {
                        visit([revolved(high, sector), revolved(high, sector + 1)]);
                    }
                }
            });
        }
    }
}

pub(super) fn visit_triangles(geometry: &Geometry, visit: &mut dyn FnMut([Vec3; 3])) {
    match *geometry {
        Geometry::Cuboid { half_extents } => {
            CuboidHull::new(half_extents).polytope().triangles().for_each(visit)
        }
        Geometry::Mesh(ref surface) => surface.visit_triangles(visit),
        Geometry::HeightField(ref surface) => surface.visit_triangles(visit),
        Geometry::Voxels(ref surface) => surface.visit_triangles(visit),
        Geometry::Smooth(ref smooth) => smooth.visit_triangles(visit),
        Geometry::Compound(ref compound) => compound.visit_triangles(visit),
        Geometry::Hull(ref hull) => hull.polytope().triangles().for_each(visit),
        Geometry::HalfSpace { normal } => {
            let [a, b, c, d] = plane_corners(normal);
            visit([a, b, c]);
            visit([a, c, d]);
        }
        _ => visit_profile(geometry, &mut |[low, high]| {
            for sector in 0..SECTORS {
                if low[0] > 0.0 {
                    visit([revolved(low, sector), revolved(low, sector + 1), revolved(high, sector + 1)]);
                }
                if high[0] > 0.0 {
                    visit([revolved(low, sector), revolved(high, sector + 1), revolved(high, sector)]);
                }
            }
        }),
    }
}

fn plane_corners(normal: Vec3) -> [Vec3; 4] {
    let [u, v] = normal.tangents().map(|tangent| tangent * PLANE_REACH);
    [u + v, v - u, -u - v, u - v]
}

/// A point of a profile, given as its distance from the y axis and its height, turned about that axis.
pub(super) fn revolved([reach, height]: [f32; 2], sector: usize) -> Vec3 {
    let (sin, cos) = sin_cos((sector % SECTORS) as f32 * (TAU / SECTORS as f32));
    Vec3::new(reach * sin, height, reach * cos)
}

/// Visits the pieces of the profile of a solid of revolution, from the bottom pole to the top one.
fn visit_profile(geometry: &Geometry, visit: &mut dyn FnMut([[f32; 2]; 2])) {
    let (half_length, radius) = match *geometry {
        Geometry::Sphere { radius } => (0.0, radius),
        Geometry::Capsule { half_length, radius } => (half_length, radius),
        Geometry::Cylinder { half_height: top, radius } => {
            let profile = [[0.0, -top], [radius, -top], [radius, top], [0.0, top]];
            return profile.windows(2).for_each(|piece| visit([piece[0], piece[1]]));
        }
        _ => return,
    };
    let steps = SECTORS / 4;
    let sine =
        |step: usize| if step == steps { 1.0 } else { sin_cos(step as f32 * (TAU / SECTORS as f32)).0 };
    let cap = |step, side: f32| [radius * sine(step), side * (half_length + radius * sine(steps - step))];
    (0..steps).for_each(|step| visit([cap(step, -1.0), cap(step + 1, -1.0)]));
    if half_length > 0.0 {
        visit([cap(steps, -1.0), cap(steps, 1.0)]);
    }
    (0..steps).rev().for_each(|step| visit([cap(step + 1, 1.0), cap(step, 1.0)]));
}
