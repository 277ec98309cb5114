//! Sweeps at links and triangles, which have one side and are only pieces of a surface.

use rockslide_core::{Aabb, Dim, Vector};

use super::{ALONG, FLUSH_SLOPS, Line, SweepHit};
use crate::query::fine::{Fine, Frame};
use crate::query::gjk::Gap;
use crate::query::proximity::{probe_bounds, way_out};
use crate::query::solid::Solid;
use crate::{Convex, Geometry, Part};

/// A normal points out of a part's front if its cosine with that is above this, and out of its back if it is
/// below the negative.
const MIN_FRONT: f64 = 0.02;
/// A probe whose middle is in front may catch on a rim from a little behind, down to this cosine.
const MAX_BACK: f64 = -0.7;

/// The sides of a composite's parts that stop a probe.
pub(super) struct Sides<'a, G> {
    pub composite: &'a G,
    pub has_backs: bool,
}

impl<G> Sides<'_, G> {
    /// [`Geometry::visit_parts`], with each back as one more part.
    #[inline]
    fn visit<D: Dim>(
        &self,
        start: Aabb<D>,
        translation: D::Vector<f32>,
        visit: &mut impl FnMut(Part<'_, D>) -> f32,
    ) where
        G: Geometry<D>,
    {
        self.composite.visit_parts(start, translation, &mut |part| {
            let share = visit(part);
            if self.has_backs && share >= 0.0 { visit(Part { front: -part.front, ..part }) } else { share }
        });
    }
}

impl<D: Dim> Line<D> {
    pub(super) fn probe_at_parts(
        mut self,
        sides: &Sides<'_, impl Geometry<D>>,
        probe: &Convex<'_, D>,
        frame: &Frame<D>,
    ) -> Option<SweepHit<D>> {
        if let Some((gap, part)) =
            way_out(sides.composite, probe, frame).filter(|(gap, _)| gap.distance < -self.slop)
        {
            return self.hit(0.0, gap.on_a, Fine::ZERO).map(|hit| SweepHit { part, ..hit });
        }
        let bounds = probe_bounds(probe, frame).grown(self.slop as f32);
        let mut best = None::<SweepHit<D>>;
        sides.visit(bounds, self.translation.rounded(), &mut |part| {
            if let Some(hit) = self.probe_at_part(sides, &part, probe, frame) {
                // An overlap comes before a touch at the start.
                let rank = |hit: SweepHit<D>| (hit.fraction, hit.normal.length_squared() > 0.0, hit.part);
                if best.is_none_or(|best| rank(hit) < rank(best)) {
                    (best, self.max_fraction) = (Some(hit), hit.fraction);
                }
            }
            self.max_fraction
        });
        best
    }

    #[inline]
    fn probe_at_part(
        &self,
        sides: &Sides<'_, impl Geometry<D>>,
        part: &Part<'_, D>,
        probe: &Convex<'_, D>,
        frame: &Frame<D>,
    ) -> Option<SweepHit<D>> {
        let (solid, front) = (Solid::Convex(part.convex), Fine::new(part.front));
        let (surface, approach) = (solid.height(front), -front.dot(self.translation));
        let reach = |way| front.dot(frame.support(&probe.core, way)) - surface;
        let height = reach(-front) - f64::from(probe.radius);
        let middle =
            front.dot(frame.apply(Fine::new(probe.core.middle()))) - surface + f64::from(part.convex.radius);
        let approaches = if height > self.slop { approach > 0.0 } else { self.moves_against(front) };
        let descent = approach * f64::from(self.max_fraction);
        let may_overlap = height < -self.slop && middle >= 0.0;
        let may_reach = if approaches {
            height - self.slop <= descent
        } else {
            height < -self.slop && reach(front) + f64::from(probe.radius) >= descent
        };
        if !(may_overlap || may_reach) {
            return None;
        }
        let hit = self.close_in(0.0, |time, normal: Option<Fine<D>>| {
            let gap = solid.gap(probe, &frame.moved(self.translation * time), normal.unwrap_or(front));
            // The shortest way out of one part may be sideways, into the next. Out of the surface it is not.
            let is_sunk = time == 0.0 && gap.distance <= 0.0 && height >= -self.slop;
            if is_sunk { Gap { normal: front, ..gap } } else { gap }
        })?;
        let (hit, normal) = (SweepHit { part: part.index, ..hit }, Fine::new(hit.normal));
        let is_in_front = middle - approach * f64::from(hit.fraction) >= -FLUSH_SLOPS * self.slop;
        let counts = if normal.length_squared() == 0.0 {
            may_overlap
        } else if approaches {
            is_in_front || (normal.dot(front) > MIN_FRONT && self.is_exposed(sides, part, &hit))
        } else {
            normal.dot(front) > if is_in_front { MAX_BACK } else { MIN_FRONT }
                && !self.brushes(normal, &solid, probe, frame)
                && self.is_exposed(sides, part, &hit)
        };
        (counts && !self.slides_by(&solid, probe, frame, FLUSH_SLOPS * self.slop)).then_some(hit)
    }

    #[inline]
    fn moves_against(&self, front: Fine<D>) -> bool {
        let approach = -front.dot(self.translation);
        approach > 0.0 && approach * approach > ALONG * ALONG * self.translation.length_squared()
    }

    /// Whether the probe passes a rim no more than the slop deep, as one does that rests on the next shape.
    fn brushes(
        &self,
        normal: Fine<D>,
        solid: &Solid<'_, D>,
        probe: &Convex<'_, D>,
        frame: &Frame<D>,
    ) -> bool {
        let ahead = self.translation.direction_or(Fine::UP);
        let aside = (normal - ahead * normal.dot(ahead)).direction_or(ahead);
        self.slides_along(aside, solid, probe, frame, self.slop)
            || self.slides_by(solid, probe, frame, self.slop)
    }

    /// Whether a hit on the edge of a part is on a rim or ridge, and no neighbour has a better claim to it.
    fn is_exposed(&self, sides: &Sides<'_, impl Geometry<D>>, part: &Part<'_, D>, hit: &SweepHit<D>) -> bool {
        let (point, normal) = (Fine::new(hit.point), Fine::new(hit.normal));
        let bounds = part.convex.core.bounds();
        let rounding = 4.0 * f32::EPSILON * bounds.max.upper(-bounds.min).greatest();
        let flush = FLUSH_SLOPS * self.slop + f64::from(rounding);
        let rises =
            |of: &Part<'_, D>, up: Fine<D>| Solid::Convex(of.convex).height(up) > up.dot(point) + flush;
        let defers = !self.moves_against(Fine::new(part.front));
        let mut is_hidden = false;
        sides.visit(Aabb::point(hit.point).grown(flush as f32), Vector::zero(), &mut |other| {
            let front = Fine::new(other.front);
            let is_hit_itself = defers && front.dot(normal) > MIN_FRONT && self.moves_against(front);
            let is_crease_from_behind = front.dot(normal) < -MIN_FRONT && rises(part, front);
            is_hidden = is_hidden
                || (is_hit_itself || is_crease_from_behind || rises(&other, normal))
                    && Solid::Convex(other.convex).gap(&Convex::ball(0.0), &Frame::at(point), front).distance
                        <= flush;
            if is_hidden { -1.0 } else { 1.0 }
        });
        !is_hidden
    }
}
