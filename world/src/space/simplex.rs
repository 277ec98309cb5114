//! The measure of a triangle in 2D or a tetrahedron in 3D.

use rockslide_core::{D2, D3, Dim, Lanes, Vec2, Vec3, Vector};

/// The edges from one corner of a cell to the others. In 2D the last is zero.
pub(crate) type Edges<D, L = f32> = [<D as Dim>::Vector<L>; 3];

/// What soft bodies need of a dimension.
pub trait Simplex: Dim {
    /// The determinant of a cell's edges over its volume.
    const CELLS_PER_BOX: f32;
    /// The volume of a ball of radius one.
    const UNIT_BALL: f32;
    /// Its silhouette.
    const UNIT_SILHOUETTE: f32;
    /// What errors call a cell.
    const CELL: &str;
    /// What errors call a face.
    const FACE: &str;

    /// The gradient of the determinant of some edges, by each of them.
    fn gradients<L: Lanes>(edges: Edges<Self, L>) -> Edges<Self, L>;
}

impl Simplex for D2 {
    const CELLS_PER_BOX: f32 = 2.0;
    const UNIT_BALL: f32 = std::f32::consts::PI;
    const UNIT_SILHOUETTE: f32 = 2.0;
    const CELL: &str = "triangle";
    const FACE: &str = "edge";

    #[inline(always)]
    fn gradients<L: Lanes>([a, b, _]: [Vec2<L>; 3]) -> [Vec2<L>; 3] {
        [b.right(), a.left(), Vector::zero()]
    }
}

impl Simplex for D3 {
    const CELLS_PER_BOX: f32 = 6.0;
    const UNIT_BALL: f32 = 4.0 / 3.0 * std::f32::consts::PI;
    const UNIT_SILHOUETTE: f32 = std::f32::consts::PI;
    const CELL: &str = "tetrahedron";
    const FACE: &str = "triangle";

    #[inline(always)]
    fn gradients<L: Lanes>([a, b, c]: [Vec3<L>; 3]) -> [Vec3<L>; 3] {
        [b.cross(c), c.cross(a), a.cross(b)]
    }
}

/// One edge for each axis.
#[inline(always)]
pub(crate) fn edges<D: Dim>(edge: impl Fn(usize) -> D::Vector<f32>) -> Edges<D> {
    [edge(0), edge(1), if D::AXES > 2 { edge(2) } else { Vector::zero() }]
}

/// The signed volume of a cell, times [`Simplex::CELLS_PER_BOX`].
#[inline]
pub(crate) fn determinant<D: Simplex>(edges: Edges<D>) -> f32 {
    edges[0].dot(D::gradients(edges)[0])
}
