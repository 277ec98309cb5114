//! The soft bodies of 2D alone.

use super::shared::vectors;
use super::{Error, IntoVector, SoftBodyDef};

impl SoftBodyDef {
    /// A solid whose cells are these triangles, linked along their edges.
    pub fn triangle_mesh<V: IntoVector + Copy>(points: &[V], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        Self::solid(vectors(points), triangles.as_flattened().to_vec())
    }

    /// A closed loop through these points, which keeps its area or holds [`pressure`](Self::pressure).
    pub fn outline<V: IntoVector + Copy>(points: &[V]) -> Result<Self, Error> {
        let edges = (0..points.len()).flat_map(|point| [point as u32, ((point + 1) % points.len()) as u32]);
        Self::shell(vectors(points), edges.collect())
    }
}
