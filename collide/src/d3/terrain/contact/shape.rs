//! What the search for contacts asks of a convex shape.

use super::Vec3;
use super::face::{Face, Tolerance};

/// A point on a shape's surface, and the id that it gives to a contact point.
pub(super) type Corner = (Vec3, u8);

/// The shortest way between a triangle and a shape, or out of their overlap.
#[derive(Clone, Copy, Debug)]
pub(super) struct Approach {
    /// From the triangle to the shape.
    pub normal: Vec3,
    pub separation: f32,
    /// On the triangle.
    pub point: Vec3,
}

pub(super) trait Shape {
    /// Whether it has flat faces or sharp edges, which can meet an edge along a whole stretch.
    const SHARP: bool;

    /// A point well inside. A triangle that it is behind lets the shape pass.
    fn center(&self) -> Vec3;
    /// The depth down to which its lowest point, if that is under a triangle, is sure to be the way out.
    fn sure_depth(&self, tolerance: &Tolerance) -> f32;
    /// Whether a plane can touch it in more than one point.
    fn has_footprint(&self) -> bool;
    /// The radius that it rolls on over a plane with this unit normal; zero if it stands on a face or a corner.
    fn rolling_radius(&self, up: Vec3) -> f32;
    /// Its point that lies least far along a unit direction.
    fn lowest(&self, up: Vec3) -> Corner;
    /// Lists the face or line that holds its lowest point and is most nearly level. A face runs
    /// counter-clockwise from outside, and its outward normal is returned.
    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3>;
    /// Lists up to `most` corners beside its footprint that lie no higher than `ceiling`, lowest first.
    #[inline(always)]
    fn low_corners(&self, _up: Vec3, _ceiling: f32, _most: usize, _corners: &mut Vec<Corner>) {}
    /// How it lies to a triangle that its lowest point is not known to be nearest to; `None` if it is
    /// beyond the speculative margin.
    fn approach(&self, face: &Face, tolerance: &Tolerance) -> Option<Approach>;
}
