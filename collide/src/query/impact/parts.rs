//! Impacts with links and triangles, which have one side and are only pieces of a surface.

use rockslide_core::{Aabb, Dim, Vector};

use super::{Moment, SINK_SLOPS, Search};
use crate::query::fine::{Fine, Frame};
use crate::query::gjk::Gap;
use crate::query::path::Path;
use crate::query::proximity::probe_bounds;
use crate::query::solid::Solid;
use crate::{Convex, Geometry, Part};

/// Parts whose fronts have a greater dot product than this are one surface.
const SAME_WAY: f64 = 0.95;
/// A normal with a greater cosine to a front is that of its face.
const SAME_NORMAL: f64 = 0.999_999;
/// A point within this many slops of a part lies on it.
const ON_CREASE_SLOPS: f64 = 0.1;

/// What is known of the parts that the mover starts in touch with, so that each part need not search for them
/// again. It never changes an answer.
struct Footing<D: Dim> {
    /// The fronts of some of them. Each new one takes the place of the oldest.
    fronts: [Fine<D>; 8],
    /// Bounds on the fronts of all of them, once a search has seen all.
    bounds: Option<Aabb<D>>,
}

impl<D: Dim> Footing<D> {
    fn answer(&self, front: Fine<D>) -> Option<bool> {
        let is_beyond = |bounds: Aabb<D>| {
            let front = front.rounded();
            let most = front.times(bounds.min).upper(front.times(bounds.max)).fold(|a, b| a + b);
            !bounds.overlaps(bounds) || f64::from(most) < SAME_WAY - 1e-5
        };
        let is_touched = self.fronts.iter().any(|&touched| front.dot(touched) > SAME_WAY);
        (is_touched || self.bounds.is_some_and(is_beyond)).then_some(is_touched)
    }
}

impl<D: Dim> Search<'_, D> {
    /// The first stop at a part of a composite, for a mover that stays within `reach` of its middle's chord.
    pub(super) fn stop_at_parts(
        &self,
        composite: &impl Geometry<D>,
        middle: Fine<D>,
        reach: D::Vector<f32>,
        centroid: Fine<D>,
        max_fraction: f32,
    ) -> Option<(Moment<D>, u32)> {
        let path = &self.path;
        let (from, to) = (path.start.apply(middle), path.end.apply(middle));
        let (mut best, mut limit) = (None::<(Moment<D>, u32)>, max_fraction);
        let bounds = Aabb::around(Vector::zero(), reach).moved_outward(from.rounded());
        let mut footing = Footing { fronts: [Fine::ZERO; _], bounds: None };
        composite.visit_parts(bounds, (to - from).rounded(), &mut |part| {
            if let Some(stop) = self.stop_at_part(composite, &part, centroid, limit, &mut footing)
                && !self.is_behind_crease(composite, &part, centroid, &stop)
                && best.is_none_or(|(_, index)| (stop.time as f32, part.index) < (limit, index))
            {
                (best, limit) = (Some((stop, part.index)), stop.time as f32);
            }
            limit
        });
        best
    }

    /// Where to stop at one part.
    fn stop_at_part(
        &self,
        composite: &impl Geometry<D>,
        part: &Part<'_, D>,
        centroid: Fine<D>,
        max_fraction: f32,
        footing: &mut Footing<D>,
    ) -> Option<Moment<D>> {
        let (path, solid, front) = (&self.path, Solid::Convex(part.convex), Fine::new(part.front));
        let (surface, radius) = (solid.height(front), f64::from(part.convex.radius));
        let (from, to) = (path.start.apply(centroid), path.end.apply(centroid));
        if front.dot(from) < surface - radius || self.stays_above(front, surface - self.sink(radius)) {
            return None;
        }
        let clearance = path.lowest(&path.start, front) - surface;
        if clearance > self.slop {
            return self.stop(&solid, radius, front, max_fraction);
        }

        // A mover that is already in the surface may carry on over its seams, as long as it gets no deeper.
        let gets_no_deeper = self.stays_above(front, surface + clearance - self.give(radius));
        if gets_no_deeper && clearance >= -SINK_SLOPS * self.slop {
            return None;
        }
        let stop = self.stop(&solid, radius, front, 1.0);
        let crosses = || {
            let (above, below) = (front.dot(from) - surface, surface - front.dot(to));
            let crossing = || Frame::at(from + (to - from) * (above / (above + below)));
            below > 0.0 && solid.gap(&Convex::ball(0.0), &crossing(), front).distance <= self.stride(radius)
        };
        let stop = if !((stop.is_some() || crosses()) && self.starts_on_surface(composite, front, footing)) {
            stop
        } else if gets_no_deeper {
            None
        } else if clearance >= -self.inner_radius - SINK_SLOPS * self.slop {
            // A sharp tip in a seam is hardly inside the part on either side, so the plane measures its depth.
            self.stop(&Solid::HalfSpace { normal: front, height: surface }, radius, front, 1.0).or(stop)
        } else {
            stop
        };
        stop.filter(|stop| stop.time as f32 <= max_fraction)
    }

    /// Whether a stop is at a hollow crease, which the mover reaches from behind the other part there. Such an edge
    /// makes no contact, so a mover that was stopped at it would hang.
    fn is_behind_crease(
        &self,
        composite: &impl Geometry<D>,
        part: &Part<'_, D>,
        centroid: Fine<D>,
        stop: &Moment<D>,
    ) -> bool {
        let (front, pose) = (Fine::new(part.front), self.path.at(stop.time));
        // The stop's own gap may be that to the part's plane.
        let Gap { normal, on_a, .. } =
            Solid::Convex(part.convex).gap(&self.path.mover, &pose, stop.gap.normal);
        if normal.dot(front) > SAME_NORMAL {
            return false;
        }
        let (centroid, near) = (pose.apply(centroid), ON_CREASE_SLOPS * self.slop);
        let (surface, bounds) =
            (Solid::Convex(part.convex).height(front), Aabb::point(on_a.rounded()).grown(self.slop as f32));
        let find_at_crease = |test: &dyn Fn(&Solid<'_, D>, Fine<D>) -> bool| {
            let mut found = false;
            composite.visit_parts(bounds, Vector::zero(), &mut |other| {
                let (solid, own) = (Solid::Convex(other.convex), Fine::new(other.front));
                found |= test(&solid, own)
                    && solid.gap(&Convex::ball(0.0), &Frame::at(on_a), own).distance <= near;
                if found { -1.0 } else { 1.0 }
            });
            found
        };
        // Nothing is behind a part that has two sides.
        find_at_crease(&|solid, own| {
            own.dot(normal) < 0.0
                && own.dot(centroid) < solid.height(own)
                && solid.height(front) > surface + near
        }) && !find_at_crease(&|_, own| own.dot(front) < -SAME_NORMAL)
    }

    /// Whether the mover starts in touch with a part that faces about this way.
    fn starts_on_surface(
        &self,
        composite: &impl Geometry<D>,
        front: Fine<D>,
        footing: &mut Footing<D>,
    ) -> bool {
        if let Some(answer) = footing.answer(front) {
            return answer;
        }
        let (Path { mover, start, .. }, mut found, mut fronts) = (&self.path, false, Aabb::empty());
        composite.visit_parts(
            probe_bounds(mover, start).grown(self.slop as f32),
            Vector::zero(),
            &mut |part| {
                let own = Fine::new(part.front);
                let is_same_way = front.dot(own) > SAME_WAY;
                if !found
                    && (is_same_way || footing.bounds.is_none())
                    && Solid::Convex(part.convex).gap(mover, start, own).distance <= self.slop
                {
                    (found, fronts) = (is_same_way, fronts.union(Aabb::point(part.front)));
                    if found {
                        footing.fronts.rotate_right(1);
                        footing.fronts[0] = own;
                    }
                }
                if found { -1.0 } else { 1.0 }
            },
        );
        footing.bounds = footing.bounds.or((!found).then_some(fronts));
        found
    }
}
