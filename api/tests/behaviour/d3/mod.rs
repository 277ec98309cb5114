//! The 3D vocabulary of the shared tests, and the tests of 3D alone.

mod carousel;
mod concave;
mod course;
mod joints;
mod kinds;
mod meshes;
mod plane;
#[path = "../shared/mod.rs"]
mod shared;
mod showcase;
mod smooth;
mod soft_kinds;
mod solids;
mod vehicles;
mod voxel_rollback;
mod voxels;

pub use rockslide::d3::*;

/// A vector in the xy plane.
pub fn xy(x: f32, y: f32) -> Vec3 {
    Vec3::new(x, y, 0.0)
}

pub fn ball(radius: f32) -> Geometry {
    Geometry::sphere(radius)
}

/// A box, as deep as it is wide.
pub fn block(width: f32, height: f32) -> Geometry {
    Geometry::cuboid(width, height, width)
}
