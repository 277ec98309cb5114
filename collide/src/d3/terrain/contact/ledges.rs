//! Keeping the seam between a surface and its flush neighbour from catching what slides over it.
//!
//! The neighbour is another shape, and so unknown here. But where the surface ends or turns square away, it is a
//! *ledge*, as the top of a box is, and is treated alike: a shape that is on top of it is pushed along its front
//! alone, or not at all if it only brushes past.

use rockslide_core::Vector;

use super::Vec3;
use super::exposure::STRIDE;
use super::face::{Face, Tolerance};
use super::shape::{Approach, Shape};
use super::supports::Support;
use crate::contact::{BRUSH_COSINE, LEVER_SHARE};
use crate::d3::hull::LEDGE_COSINE;

/// A normal that leans from a front by a lower squared sine is that front.
const UPRIGHT: f32 = 1e-8;

/// Turns a support at the edge of a ledge to the ledge's front. Returns whether the support is still needed.
/// `floor` is the least height over a ledge at which the shape is on top of it.
#[inline]
pub(super) fn aim(
    support: &mut Support,
    shape: &impl Shape,
    faces: &[Face],
    floor: f32,
    tolerance: &Tolerance,
) -> bool {
    let Support { normal, separation, id, .. } = *support;
    let (own, point) = (&faces[support.face as usize], support.foot());
    let is_on_edge = normal != own.front;
    let is_ledge = |face: &Face| {
        (is_on_edge || face.front.dot(normal) < LEDGE_COSINE)
            && (floor..=tolerance.reach).contains(&face.height(point))
            && face.holds(point, 2.0 * tolerance.reach)
            && face.height(shape.lowest(face.front).0) >= floor
            && (face.front.dot(own.front) >= LEDGE_COSINE || is_side_of(own, face, tolerance))
            && ends_at(face, point, normal, faces, tolerance)
    };
    let mut nearest = None::<(f32, usize)>;
    for (index, face) in faces.iter().enumerate().filter(|(_, face)| is_ledge(face)) {
        let cosine = normal.dot(face.front);
        if cosine < BRUSH_COSINE {
            return false;
        }
        nearest = nearest.filter(|&(best, _)| best >= cosine).or(Some((cosine, index)));
    }
    let Some((_, index)) = nearest else { return true };
    let ledge = &faces[index];
    let roll = (normal - ledge.front) * (shape.rolling_radius(ledge.front) * (1.0 - LEVER_SHARE));
    let approach = Approach { normal: ledge.front, separation, point: point + roll };
    *support = Support::new(approach, id, index, ledge, tolerance);
    true
}

/// Whether a triangle hangs down from a ledge, and does not stand on it.
fn is_side_of(side: &Face, ledge: &Face, tolerance: &Tolerance) -> bool {
    side.top(ledge.front) <= ledge.top(ledge.front) + tolerance.along(ledge.front)
}

/// Whether nothing continues a triangle past a point of its edge, in the direction that a normal leans.
fn ends_at(face: &Face, point: Vec3, normal: Vec3, faces: &[Face], tolerance: &Tolerance) -> bool {
    let (lean, stride) = (normal - face.front * normal.dot(face.front), STRIDE * tolerance.reach);
    let beyond = point - face.front * face.height(point) + lean.direction_or(Vec3::zero()) * stride;
    let continues = |other: &Face| {
        other.front.dot(face.front) >= LEDGE_COSINE
            && other.height(beyond).abs() <= stride
            && other.holds(beyond, tolerance.reach)
    };
    lean.length_squared() > UPRIGHT && !faces.iter().any(continues)
}
