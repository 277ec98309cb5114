//! The soft bodies of 3D alone.

use super::shared::vectors;
use super::{Error, IntoVector, SoftBodyDef};

impl SoftBodyDef {
    /// A skin of these triangles, linked along their edges. Neighbours must share their points.
    ///
    /// An open one is cloth. A closed one keeps its volume, or holds [`pressure`](Self::pressure).
    pub fn triangle_mesh<V: IntoVector + Copy>(points: &[V], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Self::shell(vectors(points), triangles.as_flattened().to_vec())
    }

    /// A solid whose cells are these tetrahedra, of either winding, linked along their edges.
    pub fn tetrahedral_mesh<V: IntoVector + Copy>(
        points: &[V],
        tetrahedra: &[[u32; 4]],
    ) -> Result<Self, Error> {
        Self::solid(vectors(points), tetrahedra.as_flattened().to_vec())
    }
}
