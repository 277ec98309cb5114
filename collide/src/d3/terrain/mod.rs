//! Triangle meshes, height fields and voxel grids: surfaces of one-sided triangles.

#[cfg(feature = "d3")]
pub(super) mod contact;
mod height_field;
mod mesh;

mod surface;
mod triangle;
mod voxels;

use rockslide_core::{Error, Vec3};

pub(crate) use self::mesh::MAX_TRIANGLES;
pub use self::mesh::Mesh;
pub(super) use self::surface::{Backs, Surface};
use self::triangle::Triangle;
pub(crate) use self::voxels::Moments;
pub use self::voxels::{Block, Breakage, Clump, Voxels};
use super::Geometry;
use crate::{Grid, GridKind};

impl Geometry {
    /// A surface of triangles whose fronts are counter-clockwise. Vertices need not be welded, and triangles
    /// with no area are ignored but keep their numbers.
    ///
    /// Refuses a coordinate or an index that is out of range, and a mesh with no area at all.
    pub fn mesh(vertices: &[Vec3], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Mesh::new(vertices, triangles, None).map(Self::Mesh)
    }

    /// A [`mesh`](Self::mesh) with an index into its shape's materials for each triangle.
    pub fn mesh_with_materials(
        vertices: &[Vec3],
        triangles: &[[u32; 3]],
        materials: &[u16],
    ) -> Result<Self, Error> {
        Mesh::new(vertices, triangles, Some(materials)).map(Self::Mesh)
    }

    /// A grid of heights, given row by row. The sample in column `c` and row `r` is at
    /// `(c * cell_size, height, r * cell_size)`.
    ///
    /// Refuses less than one cell, a last row that is not whole, and sizes that are out of range.
    pub fn height_field(heights: &[f32], columns: usize, cell_size: f32) -> Result<Self, Error> {
        Grid::of_heights(GridKind::Surface, heights, columns, [cell_size; 2]).map(Self::HeightField)
    }

    /// A [`height_field`](Self::height_field) that lacks the cells for which `holes` is true. Cells go row by
    /// row too, `columns - 1` to a row.
    pub fn height_field_with_holes(
        heights: &[f32],
        columns: usize,
        cell_size: f32,
        holes: &[bool],
    ) -> Result<Self, Error> {
        Grid::of_heights(GridKind::Surface, heights, columns, [cell_size; 2])?
            .with_holes(holes)
            .map(Self::HeightField)
    }

    /// The triangles of a mesh.
    pub fn as_mesh(&self) -> Option<&Mesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }
}
