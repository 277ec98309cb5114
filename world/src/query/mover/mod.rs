//! The mover kit: what it takes to move a capsule through the world without simulating it. It only reads.

mod planes;
mod search;
mod surroundings;
mod sweep;

pub use planes::nearest_free;
use rockslide_core::error::check_range;
use rockslide_core::{Aabb, Dim, Error, Vector, tuning};
pub use search::{KitScratch, solve_planes};
pub use surroundings::MoverScratch;
pub(crate) use surroundings::{Nearest, Surroundings};

/// All within `radius` of the line from `-arm` to `arm`.
#[derive(Clone, Copy, Debug)]
pub struct Capsule<D: Dim> {
    /// From the centre to that of the upper cap.
    pub arm: D::Vector<f32>,
    /// The radius of the caps.
    pub radius: f32,
}

impl<D: Dim> Capsule<D> {
    /// A capsule along a unit vector. The height includes the caps.
    pub(crate) fn upright(height: f32, radius: f32, up: D::Vector<f32>) -> Self {
        Self { arm: up * (0.5 * height - radius), radius }
    }

    /// Checks the sizes and the direction first.
    pub fn checked(height: f32, radius: f32, up: D::Vector<f32>) -> Result<Self, Error> {
        check_range("radius", radius, 1e-5, 0.5 * tuning::MAX_EXTENT)?;
        check_range("height", height, 2.0 * radius, tuning::MAX_EXTENT)?;
        Ok(Self::upright(height, radius, crate::check::direction("up", up)?))
    }

    pub(crate) fn bounds(self, center: D::Vector<f32>) -> Aabb<D> {
        Aabb::around(center, self.arm.magnitudes() + Vector::uniform(self.radius))
    }
}
