//! The colliders of 2D.

use bevy_math::Vec2;

use super::Collider;
use super::engine::{Error, Geometry};

impl Collider {
    /// A disc.
    pub fn circle(radius: f32) -> Self {
        Geometry::circle(radius).into()
    }

    /// A box with these full extents.
    pub fn rectangle(width: f32, height: f32) -> Self {
        Geometry::rectangle(width, height).into()
    }

    /// An upright capsule. The length is that between the centres of its caps.
    pub fn capsule(radius: f32, length: f32) -> Self {
        Geometry::capsule(length + 2.0 * radius, radius).into()
    }

    /// A line between two points.
    pub fn segment(from: Vec2, to: Vec2) -> Self {
        Geometry::segment(from, to).into()
    }

    /// The convex polygon around some points.
    pub fn convex_hull(points: &[Vec2]) -> Result<Self, Error> {
        Geometry::polygon(points).map(Self::from)
    }

    /// A concave outline with holes, as convex parts.
    pub fn convex_decomposition(outline: &[Vec2], holes: &[Vec<Vec2>]) -> Result<Self, Error> {
        Geometry::outline(outline, holes).map(Self::from)
    }
}
