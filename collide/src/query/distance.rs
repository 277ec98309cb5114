//! Distances between two convex shapes.

use rockslide_core::{Dim, Pose};

use super::fine::{Fine, Frame};
use super::solid::core_gap;
use crate::Convex;

/// The closest points of convex shapes a and b, in the frame of a.
#[derive(Clone, Copy, Debug)]
pub struct Distance<D: Dim> {
    /// The gap between the surfaces; negative where they overlap.
    pub distance: f32,
    /// The point on the surface of a.
    pub point_a: D::Vector<f32>,
    /// The point on the surface of b.
    pub point_b: D::Vector<f32>,
    /// The unit direction from a to b.
    pub normal: D::Vector<f32>,
    /// Whether the cores touch or overlap, and not just the roundings.
    pub cores_overlap: bool,
}

/// The distance between a, and b at `pose` in its frame.
///
/// If the cores overlap, the distance is minus the sum of the roundings and the normal means nothing;
/// [`signed_distance`] goes on from there.
pub fn distance<D: Dim>(a: Convex<'_, D>, b: Convex<'_, D>, pose: Pose<D>) -> Distance<D> {
    measure(a, b, pose, false)
}

/// Like [`distance`], but for overlapping cores it gives the shortest move of b that parts the shapes.
pub fn signed_distance<D: Dim>(a: Convex<'_, D>, b: Convex<'_, D>, pose: Pose<D>) -> Distance<D> {
    measure(a, b, pose, true)
}

#[inline]
fn measure<D: Dim>(a: Convex<'_, D>, b: Convex<'_, D>, pose: Pose<D>, with_depth: bool) -> Distance<D> {
    let frame = Frame::of(&b.core, pose);
    let mut gap = core_gap(&a.core, &b.core, &frame, Fine::new(pose.position), with_depth);
    let cores_overlap = gap.distance <= 0.0;
    if cores_overlap && !with_depth {
        gap.distance = 0.0;
    }
    let gap = gap.rounded_by(a.radius, b.radius);
    Distance {
        distance: gap.distance as f32,
        point_a: gap.on_a.rounded(),
        point_b: (gap.on_a + gap.normal * gap.distance).rounded(),
        normal: gap.normal.rounded(),
        cores_overlap,
    }
}
