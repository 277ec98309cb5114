//! Manifolds between a convex shape and a surface of triangles.
//!
//! A seam snags when a triangle pushes along a normal that the surface as a whole does not have. So only a
//! place where the surface comes locally nearest to the shape may supply a normal. Each such *support* is a
//! plane between the two, and the triangles beneath that plane add their points under its normal, never their
//! own. Neighbours are found by position, so welding, T-junctions and duplicates make no difference.
//!
//! Everything here has the surface's axes, with the origin moved to the shape.

mod exposure;
mod face;
mod footprint;
mod ledges;
mod patches;
mod round;
mod shape;
mod solid;
mod supports;

use rockslide_core::{Aabb, D3, Lanes, Manifold, Pose, Vector};

use self::face::{Face, Tolerance};
use self::patches::Patches;
use self::round::Round;
use self::shape::Shape;
use self::solid::{Cylinder, Solid};
use self::supports::Supports;
use super::voxels::Slabs;
use super::{Surface, Triangle, Vec3};
use crate::d3::Geometry;
use crate::d3::pairs::ledge_floor;
use crate::d3::polytope::CuboidHull;
use crate::d3::reduce::skew;
use crate::{Core, Geometry as _, Margins};

/// The reusable buffers of one worker.
#[derive(Debug, Default)]
pub(in crate::d3) struct Scratch {
    faces: Vec<Face>,
    supports: Supports,
    patches: Patches,
}

/// [`Collide::collide_composite`](crate::Collide::collide_composite) in 3D.
pub(in crate::d3) fn collide(
    margins: Margins,
    composite: &Geometry,
    convex: &Geometry,
    pose: Pose<D3>,
    material_of: &dyn Fn(u32) -> u32,
    manifolds: &mut Vec<Manifold<D3>>,
    scratch: &mut Scratch,
) -> f32 {
    manifolds.clear();
    let (origin, rotation) = (pose.position, pose.rotation);
    let bounds = convex.bounds(rotation).grown(margins.speculative);
    let center = || rotation.matrix().apply(convex.centroid());
    let clearance = match composite {
        Geometry::Mesh(mesh) => {
            let clearance = find_faces(mesh, bounds, origin, &mut scratch.faces);
            if mesh.is_two_sided() {
                keep_near_sides(&mut scratch.faces, center(), margins);
            }
            clearance
        }
        Geometry::HeightField(field) => find_faces(field, bounds, origin, &mut scratch.faces),
        Geometry::Voxels(voxels) => {
            let center = center();
            if let Some(manifold) = voxels.unearth(origin + center, bounds.moved_outward(-center)) {
                manifolds.push(manifold);
                return 0.0;
            }
            find_faces(&Slabs(voxels), bounds, origin, &mut scratch.faces)
        }
        _ => return f32::MAX,
    };
    if scratch.faces.is_empty() {
        return margins.speculative + clearance;
    }
    let inner_radius = convex.extent().inner_radius;
    let tolerance = Tolerance::new(margins, inner_radius, &scratch.faces, origin);
    let ledge_floor = ledge_floor([inner_radius; 2], margins);
    let interior =
        composite.voxels().map_or(Aabb::empty(), |voxels| voxels.bounds().grown(-margins.speculative));
    let mut job = Job { tolerance, ledge_floor, interior, bounds, origin, material_of, manifolds, scratch };
    match *convex {
        Geometry::Sphere { radius } => job.run(&Round { arm: Vec3::zero(), radius }),
        Geometry::Capsule { half_length, radius } => {
            job.run(&Round { arm: rotation.matrix().y * half_length, radius });
        }
        Geometry::Cuboid { half_extents } => {
            let cuboid = CuboidHull::new(half_extents);
            job.run(&Solid::new(cuboid.polytope(), Core::Box(half_extents), convex, rotation));
        }
        Geometry::Hull(ref hull) => {
            job.run(&Solid::new(hull.polytope(), Core::Points(hull.vertices()), convex, rotation));
        }
        Geometry::Smooth(ref smooth) => match smooth.convex().core {
            core @ Core::Taper(taper) => job.run(&Solid::new(taper, core, convex, rotation)),
            core => {
                _ = smooth.with_polytope(|polytope| job.run(&Solid::new(polytope, core, convex, rotation)))
            }
        },
        Geometry::Cylinder { half_height, radius } => {
            let core = Core::Cylinder { half_height, radius };
            job.run(&Solid::new(Cylinder { half_height, radius }, core, convex, rotation));
        }
        _ => return f32::MAX,
    }
    if let Geometry::Voxels(voxels) = composite {
        manifolds.iter_mut().for_each(|manifold| voxels.name_cell(manifold));
    }
    0.0
}

/// Lists the triangles that meet the bounds, and returns how far the bounds are from the whole surface's.
fn find_faces(surface: &impl Surface, bounds: Aabb<D3>, origin: Vec3, faces: &mut Vec<Face>) -> f32 {
    faces.clear();
    let (wanted, all) = (bounds.moved_outward(origin), surface.bounds());
    let clearance = (wanted.min - all.max).upper(all.min - wanted.max).greatest();
    if clearance <= 0.0 {
        surface.visit(wanted, Vec3::zero(), |part, triangle| {
            let Triangle([a, b, c]) = triangle;
            faces.push(Face::new(part, Triangle([a - origin, b - origin, c - origin]), triangle.front()));
            1.0
        });
    }
    clearance.at_least(0.0)
}

/// Of each triangle's front and the back that follows it, keeps the one that is turned to a point.
fn keep_near_sides(faces: &mut Vec<Face>, point: Vec3, margins: Margins) {
    // In the plane itself, neighbours must agree on a side whichever way they are wound.
    let point = point + skew() * (face::NOISE * margins.slop);
    let count = faces.len() / 2;
    for index in 0..count {
        faces[index] = faces[2 * index + usize::from(faces[2 * index].height(point) < 0.0)];
    }
    faces.truncate(count);
}

/// What is the same for every kind of shape.
struct Job<'a> {
    tolerance: Tolerance,
    /// The least height over a triangle at which the shape is still on top of it.
    ledge_floor: f32,
    /// Where edges are real ones, and no ledges: a voxel grid meets its neighbours only at its bounds.
    interior: Aabb<D3>,
    bounds: Aabb<D3>,
    origin: Vec3,
    material_of: &'a dyn Fn(u32) -> u32,
    manifolds: &'a mut Vec<Manifold<D3>>,
    scratch: &'a mut Scratch,
}

impl Job<'_> {
    fn run(&mut self, shape: &impl Shape) {
        let Scratch { faces, supports, patches } = self.scratch;
        supports.find(shape, faces, self.bounds, &self.tolerance);
        supports.chosen.retain_mut(|support| {
            self.interior.contains(Aabb::point(support.foot() + self.origin))
                || ledges::aim(support, shape, faces, self.ledge_floor, &self.tolerance)
        });
        if !supports.chosen.is_empty() {
            patches.gather(shape, faces, supports, self.material_of, &self.tolerance);
            patches.reduce(self.origin, self.tolerance.slop, self.manifolds);
        }
    }
}
