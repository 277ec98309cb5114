//! A dimension that a world can be built in.

#[cfg(feature = "d2")]
mod d2;
#[cfg(feature = "d3")]
mod d3;
mod frames;
mod simplex;

use rockslide_collide::Collide;
use rockslide_core::Vector;
use rockslide_solver::Solve;

pub use self::frames::FrameAlong;
pub use self::simplex::Simplex;
pub(crate) use self::simplex::{Edges, determinant, edges};

/// Everything that the world needs of a dimension.
pub trait Space: Collide + Solve + Simplex + FrameAlong {
    /// How a conveyor's motion is given: a clockwise speed in 2D, a velocity in the shape's frame in 3D.
    type Surface: Vector<f32>;

    /// An upright capsule. The height includes the caps.
    fn capsule(height: f32, radius: f32) -> Self::Geometry;

    /// The direction to the left of one who faces `forward`; zero in 2D, which has no such side.
    fn left_of(up: Self::Vector<f32>, forward: Self::Vector<f32>) -> Self::Vector<f32>;

    /// The velocity of the surface of a shape with this orientation, where its outward normal is `normal`.
    fn surface_velocity(
        surface: Self::Surface,
        rotation: Self::Rotation<f32>,
        normal: Self::Vector<f32>,
    ) -> Self::Vector<f32>;
}
