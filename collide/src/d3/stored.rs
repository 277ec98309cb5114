//! Storing 3D geometry. Sizes are left to [`validate`](crate::Geometry::validate); heavy kinds check themselves.

use super::Geometry;

rockslide_core::stored!([] enum Geometry {
    Sphere { radius },
    Capsule { half_length, radius },
    Cuboid { half_extents },
    Cylinder { half_height, radius },
    Hull(hull),
    HalfSpace { normal },
    Mesh(mesh),
    HeightField(field),
    Voxels(grid),
Smooth(smooth),
    Compound(compound),
});
