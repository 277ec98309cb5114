//! Any convex geometry, as distance queries see it: a core, grown by a radius.

use rockslide_core::Dim;

/// The sharp-edged inside of a [`Convex`].
#[derive(Clone, Copy, Debug)]
pub enum Core<'a, D: Dim> {
    /// The origin.
    Point,
    /// The line between two points.
    Segment([D::Vector<f32>; 2]),
    /// The hull of three points.
    Triangle([D::Vector<f32>; 3]),
    /// A box around the origin, by its half extents.
    Box(D::Vector<f32>),
    /// The hull of these points.
    Points(&'a [D::Vector<f32>]),
    /// An upright cylinder around the origin.
    Cylinder {
        /// Half the length along y.
        half_height: f32,
        /// The distance of the side from the y axis.
        radius: f32,
    },
}

/// All points within `radius` of a core.
#[derive(Clone, Copy, Debug)]
pub struct Convex<'a, D: Dim> {
    /// The sharp-edged inside.
    pub core: Core<'a, D>,
    /// The rounding around it.
    pub radius: f32,
}
