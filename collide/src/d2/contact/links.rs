//! A convex shape against one straight stretch of a chain.
//!
//! The chain is the surface of a solid, so only that solid's normals may push: a stretch's own, and those
//! that fan out around a convex joint. Each stretch answers for its half of the fan.

use rockslide_core::{D2, Lanes, Manifold, Vec2, Vector};

use super::graze::{PARALLEL, Tolerances};
use super::patch::{Face, LaneManifold, clip};
use super::polygons::Rings;
use crate::contact::{BRUSH_COSINE, LEVER_SHARE};

/// Covers the rounding of a cosine between unit normals.
const COSINE_NOISE: f32 = 1e-6;
/// A shape behind a stretch is stopped by a free end only if pushed at least this much toward the front.
const MIN_FRONTWARD: f32 = 0.1;

/// What follows one end of a stretch.
#[derive(Clone, Copy)]
pub(super) enum Joint {
    /// Nothing.
    Free,
    /// A link with this normal, which bends away from the front.
    Convex(Vec2),
    /// A link that runs straight on or bends toward the front, and so hides the end.
    Hidden,
}

/// One link, or several in a line.
pub(super) struct Stretch {
    pub ends: [Vec2; 2],
    pub normal: Vec2,
    pub joints: [Joint; 2],
}

/// A convex shape on the chain's axes.
pub(super) struct Guest<const N: usize> {
    pub ring: Rings<f32, N>,
    pub radius: f32,
    /// A point well inside, which decides on which side of a link the shape is.
    pub center: Vec2,
    pub tolerances: Tolerances<f32>,
}

impl<const N: usize> Guest<N> {
    /// Whether a point is surely outside.
    fn is_clear_of(&self, point: Vec2) -> bool {
        self.ring.sides().iter().any(|&[vertex, normal]| normal.dot(point - vertex) > self.radius)
    }
}

impl Stretch {
    pub fn collide<const N: usize>(&self, guest: &Guest<N>) -> Option<Manifold<D2>> {
        let Guest { ring, radius, tolerances, .. } = guest;
        let own = ring.height_above(self.ends[0], self.normal);
        if own - radius >= tolerances.speculative {
            return None;
        }
        // A shape that only grazes a free end slides over it, as it would over the corner of a tile.
        let grazes = own - radius >= -tolerances.graze;
        let mut widest = own;
        let (guest_face, theirs) = ring.best_face(|vertex, normal| {
            let separation = normal.dot(self.ends[0] - vertex).at_most(normal.dot(self.ends[1] - vertex));
            widest = widest.at_least(separation);
            let cosine = -normal.dot(self.normal);
            let allowed = match self.joints[self.end_toward(-normal)] {
                Joint::Free => cosine >= if grazes { PARALLEL } else { -COSINE_NOISE },
                Joint::Convex(next) => cosine >= next.dot(self.normal) - COSINE_NOISE,
                Joint::Hidden => false,
            };
            if allowed && ring.sides().len() > 1 { separation } else { f32::NEG_INFINITY }
        });
        if widest - radius >= tolerances.speculative {
            return None;
        }
        // A tip that has pierced this stretch can lie just under a neighbour that it does not touch.
        let pierced = widest - radius < -tolerances.graze;
        let defers = [0, 1].map(|end| !(pierced && guest.is_clear_of(self.ends[end])));
        for end in [0, 1] {
            if let Joint::Convex(next) = self.joints[end]
                && defers[end]
                && ring.height_above(self.ends[end], next) > own.at_least(theirs) + tolerances.bias
            {
                return None;
            }
        }

        let flipped = theirs > own + tolerances.bias;
        let face = Face { from: self.ends[0], to: self.ends[1], normal: self.normal, vertices: [0.0, 1.0] };
        let guest_face = if flipped { guest_face } else { ring.face_toward(-self.normal) };
        let patch = clip([face, guest_face], flipped, [0.0, *radius], *tolerances);
        // Points can lie under a stretch that the shape does not touch, if it reaches round an end.
        let reaches_round = widest > *radius && patch.separation() < -tolerances.graze;
        if reaches_round
            || patch.separation() >= tolerances.speculative
            || !self.answers_for(&patch, flipped, defers, guest)
        {
            return None;
        }
        let slots = patch.points.map(|point| point.manifold_point());
        let manifold = Manifold { normal: patch.normal, slots, len: patch.len as u32, part: 0 };
        let is_at_free_end =
            (flipped || patch.at_vertex) && matches!(self.joints[self.end_toward(patch.normal)], Joint::Free);
        if grazes && is_at_free_end { self.level(manifold, *radius) } else { Some(manifold) }
    }

    /// Turns a contact with a free end to the front, so that a shape on a flush neighbour does not trip on it.
    fn level(&self, mut manifold: Manifold<D2>, radius: f32) -> Option<Manifold<D2>> {
        let normal = std::mem::replace(&mut manifold.normal, self.normal);
        let roll = (normal - self.normal) * (radius * (1.0 - LEVER_SHARE));
        manifold.points_mut().iter_mut().for_each(|point| point.point += roll);
        (normal.dot(self.normal) >= BRUSH_COSINE).then_some(manifold)
    }

    /// The end that a normal leans toward.
    fn end_toward(&self, normal: Vec2) -> usize {
        usize::from(self.normal.cross(normal) > 0.0)
    }

    /// Whether the patch belongs to this stretch, and the shape comes from the front. At an end where it
    /// `defers`, the neighbour has half of the fan.
    fn answers_for<const N: usize>(
        &self,
        patch: &LaneManifold<f32>,
        flipped: bool,
        defers: [bool; 2],
        guest: &Guest<N>,
    ) -> bool {
        let in_front = self.normal.dot(guest.center - self.ends[0]) >= 0.0;
        if patch.beside && !patch.at_vertex {
            return false;
        }
        if !flipped && !patch.at_vertex {
            return in_front;
        }
        let (end, cosine) = (self.end_toward(patch.normal), patch.normal.dot(self.normal));
        match self.joints[end] {
            Joint::Free if in_front => cosine >= -COSINE_NOISE,
            Joint::Free => cosine > MIN_FRONTWARD && patch.separation() > -guest.tolerances.speculative,
            // A plank that lies across a peak can have its centre behind either link.
            Joint::Convex(next) => {
                let edge_of_share = if defers[end] { patch.normal } else { self.normal }.dot(next);
                cosine >= edge_of_share - COSINE_NOISE
                    && patch.normal.dot(guest.center - self.ends[end]) >= 0.0
            }
            Joint::Hidden => false,
        }
    }
}
