//! What is drawn on: a game's painter, behind a view box.

mod color;

use rockslide_collide::Geometry;
use rockslide_core::{Pose, Position, Rotation, Vector};
use rockslide_solver::Placement;

pub use self::color::Color;
use crate::space::Space;

/// What to draw. See the façade's `DrawOptions` for what each means.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct DrawLayers {
    pub wireframes: bool,
    pub solids: bool,
    pub contacts: bool,
    pub impulses: bool,
    pub joints: bool,
    pub bounds: bool,
    pub sleep_tint: bool,
    pub islands: bool,
    pub solver_colors: bool,
    pub mass_axes: bool,
    pub tree_nodes: bool,
    pub systems: bool,
    pub particles: bool,
    pub marker_scale: f32,
    pub impulse_scale: f32,
}

/// Takes points, lines and triangles, told apart by their number of corners.
pub type Painter<'a, D> = &'a mut dyn FnMut(&[Position<D>], Color);

/// Passes on whatever may reach into the view.
pub(crate) struct Canvas<'a, D: Space> {
    pub(super) painter: Painter<'a, D>,
    /// The least and greatest corner.
    pub(super) view: Option<[Position<D>; 2]>,
    /// The length of a marker, such as a normal or an axis.
    pub marker: f32,
}

impl<D: Space> Canvas<'_, D> {
    /// Whether the bounds of these points meet the view.
    pub fn sees(&self, points: &[Position<D>]) -> bool {
        self.view.is_none_or(|[min, max]| {
            (0..D::AXES).all(|axis| {
                points.iter().any(|point| point.axis(axis) >= min.axis(axis))
                    && points.iter().any(|point| point.axis(axis) <= max.axis(axis))
            })
        })
    }

    fn paint(&mut self, corners: &[Position<D>], color: Color) {
        if self.sees(corners) {
            (self.painter)(corners, color);
        }
    }

    pub fn point(&mut self, at: Position<D>, color: Color) {
        self.paint(&[at], color);
    }

    pub fn line(&mut self, ends: [Position<D>; 2], color: Color) {
        self.paint(&ends, color);
    }

    /// Counter-clockwise from the front.
    pub fn triangle(&mut self, corners: [Position<D>; 3], color: Color) {
        self.paint(&corners, color);
    }

    /// A line from a point along a vector.
    pub fn stroke(&mut self, from: Position<D>, along: D::Vector<f32>, color: Color) {
        self.line([from, from.moved(along)], color);
    }

    /// The edges of the box between a least and a greatest corner.
    pub fn outline(&mut self, extremes: [Position<D>; 2], color: Color) {
        let corner = |bits: usize| Position::from_axes(|axis| extremes[bits >> axis & 1].axis(axis));
        for bits in 0..1 << D::AXES {
            for axis in (0..D::AXES).filter(|axis| bits >> axis & 1 == 0) {
                self.line([corner(bits), corner(bits | 1 << axis)], color);
            }
        }
    }

    /// A marker along each axis of a frame: x in red, y in green and z in blue.
    pub fn axes(&mut self, frame: Placement<D>) {
        for (axis, color) in (0..D::AXES).zip([Color::RED, Color::GREEN, Color::BLUE]) {
            self.stroke(frame.position, frame.rotation.rotate(Vector::unit(axis)) * self.marker, color);
        }
    }

    /// The wireframe of a geometry that lies at `pose` in `frame`.
    pub fn wireframe(&mut self, geometry: &D::Geometry, frame: Placement<D>, pose: Pose<D>, color: Color) {
        geometry.visit_lines(&mut |ends| self.line(ends.map(|end| placed(frame, pose.apply(end))), color));
        // The outline of a disc does not show it turning.
        let extent = geometry.extent();
        if extent.radius > 0.0 && extent.core.half_extents().greatest() == 0.0 {
            let spoke = [Vector::zero(), D::Vector::<f32>::unit(0) * extent.radius];
            self.line(spoke.map(|end| placed(frame, pose.apply(end))), color);
        }
    }

    /// The surface of a geometry that lies at `pose` in `frame`.
    pub fn solid(&mut self, geometry: &D::Geometry, frame: Placement<D>, pose: Pose<D>, color: Color) {
        geometry.visit_triangles(&mut |corners| {
            self.triangle(corners.map(|corner| placed(frame, pose.apply(corner))), color);
        });
    }
}

/// Takes a point out of a frame, into the world.
pub(super) fn placed<D: Space>(frame: Placement<D>, point: D::Vector<f32>) -> Position<D> {
    frame.position.moved(frame.rotation.rotate(point))
}
