//! The 3D kinds of geometry.

use rockslide_world::base::error::invalid;
use rockslide_world::base::{self, Error};
use rockslide_world::collide::d3::{Geometry as Form, Voxels};
use rockslide_world::with_default_fenv;

use super::IntoVector;
use super::shared::{Engine, Geometry, vector, vectors};

impl Geometry {
    /// A sphere around the origin.
    pub fn sphere(radius: f32) -> Self {
        with_default_fenv(|| Self(Form::sphere(radius)))
    }

    /// A box around the origin, by its full size.
    pub fn cuboid(x: f32, y: f32, z: f32) -> Self {
        with_default_fenv(|| Self(Form::cuboid(x, y, z)))
    }

    /// An upright capsule around the origin. The height includes its caps.
    pub fn capsule(height: f32, radius: f32) -> Self {
        with_default_fenv(|| Self(Form::capsule(height, radius)))
    }

    /// An upright cylinder around the origin. It is truly round.
    pub fn cylinder(height: f32, radius: f32) -> Self {
        with_default_fenv(|| Self(Form::cylinder(height, radius)))
    }

    /// An upright cone with its tip at the top. The origin is halfway up, above its centre of mass.
    pub fn cone(height: f32, radius: f32) -> Self {
        Self::truncated_cone(height, radius, 0.0)
    }

    /// A [`cone`](Self::cone) between two discs, such as a bucket.
    pub fn truncated_cone(height: f32, bottom_radius: f32, top_radius: f32) -> Self {
        with_default_fenv(|| Self(Form::frustum(height, [bottom_radius, top_radius])))
    }

    /// An upright capsule whose caps differ. The height includes them, and the origin is midway between their centres.
    pub fn tapered_capsule(height: f32, bottom_radius: f32, top_radius: f32) -> Self {
        with_default_fenv(|| {
            Self(Form::tapered_capsule(height - (bottom_radius + top_radius), [bottom_radius, top_radius]))
        })
    }

    /// This geometry grown by a radius on all sides, which rounds its edges. Terrain cannot be rounded.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        with_default_fenv(|| Self(self.0.rounded(radius)))
    }

    /// The convex hull of any cloud of points. One of more than 64 vertices is simplified to 64.
    pub fn hull<V: IntoVector + Copy>(points: &[V]) -> Result<Self, Error> {
        with_default_fenv(|| Form::hull(&vectors(points)).map(Self))
    }

    /// A concave mesh of up to 2^20 triangles, as a [`compound`](Self::compound) of a few hulls with the mass of the mesh.
    ///
    /// The hulls keep within about 1% of the diagonal of its bounds. The mesh may be open, repeat vertices, be wound any way, and
    /// consist of shells that overlap. A sheet with no volume is refused.
    pub fn solid<V: IntoVector + Copy>(vertices: &[V], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        with_default_fenv(|| Form::solid(&vectors(vertices), triangles, None).map(Self))
    }

    /// A [`solid`](Self::solid) whose hulls keep within about this distance of the mesh, as far as 1,024 cuts can achieve.
    pub fn solid_within<V: IntoVector + Copy>(
        vertices: &[V],
        triangles: &[[u32; 3]],
        tolerance: f32,
    ) -> Result<Self, Error> {
        with_default_fenv(|| Form::solid(&vectors(vertices), triangles, Some(tolerance)).map(Self))
    }

    /// Everything behind the plane through the origin with this outward normal. Not for dynamic bodies.
    pub fn half_space(normal: impl IntoVector) -> Self {
        with_default_fenv(|| Self(Form::half_space(vector(normal))))
    }

    /// An open surface of one-sided triangles, counter-clockwise from the front. Not for dynamic bodies.
    /// Duplicate vertices, slivers and triangles of no area are fine.
    pub fn mesh<V: IntoVector + Copy>(vertices: &[V], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        with_default_fenv(|| Form::mesh(&vectors(vertices), triangles).map(Self))
    }

    /// A [`mesh`](Self::mesh) with an index into its shape's
    /// [`part_materials`](super::ShapeDef::part_materials) for each triangle.
    pub fn mesh_with_materials<V: IntoVector + Copy>(
        vertices: &[V],
        triangles: &[[u32; 3]],
        materials: &[u16],
    ) -> Result<Self, Error> {
        with_default_fenv(|| Form::mesh_with_materials(&vectors(vertices), triangles, materials).map(Self))
    }

    /// This mesh with a front on both sides of every triangle, however it is wound. It stops bodies, characters
    /// and casts from either side, and shares its triangles with the original. Any other geometry is refused.
    pub fn two_sided(&self) -> Result<Self, Error> {
        let mesh =
            self.0.as_mesh().ok_or_else(|| invalid("a two-sided geometry", "of another kind", "a mesh"))?;
        Ok(Self(Form::Mesh(mesh.clone().two_sided(true))))
    }

    /// Whether it is a mesh that was made [`two_sided`](Self::two_sided).
    pub fn is_two_sided(&self) -> bool {
        self.0.as_mesh().is_some_and(|mesh| mesh.is_two_sided())
    }

    /// Terrain from heights in rows of `columns`. The sample in column c and row r lies at
    /// `x = c * cell_size` and `z = r * cell_size`. Not for dynamic bodies.
    pub fn height_field(heights: &[f32], columns: usize, cell_size: f32) -> Result<Self, Error> {
        with_default_fenv(|| Form::height_field(heights, columns, cell_size).map(Self))
    }

    /// A [`height_field`](Self::height_field) with a flag for each cell, row by row, that makes it a hole.
    pub fn height_field_with_holes(
        heights: &[f32],
        columns: usize,
        cell_size: f32,
        holes: &[bool],
    ) -> Result<Self, Error> {
        with_default_fenv(|| Form::height_field_with_holes(heights, columns, cell_size, holes).map(Self))
    }
}

impl super::VoxelGrid {
    /// The cells that a mesh fills, with the value 1, and the [`offset`](field@super::ShapeDef::offset) that puts them where it is.
    ///
    /// It takes any mesh that [`Geometry::solid`] does, within bounds of up to 2^26 cells. What is thinner than a cell is kept.
    pub fn from_mesh(
        vertices: &[impl IntoVector + Copy],
        triangles: &[[u32; 3]],
        cell_size: f32,
    ) -> Result<(Self, glam::Vec3), Error> {
        Self::of_mesh(&vectors(vertices), triangles, cell_size)
    }

    #[inline(never)]
    fn of_mesh(
        vertices: &[base::Vec3],
        triangles: &[[u32; 3]],
        cell_size: f32,
    ) -> Result<(Self, glam::Vec3), Error> {
        let (grid, offset) = with_default_fenv(|| Voxels::of_mesh(vertices, triangles, cell_size))?;
        Ok((Self(grid), offset.public()))
    }
}
