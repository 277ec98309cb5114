//! Finding the members of a compound that matter to a query, and putting it to each of them.

use rockslide_core::{Aabb, Dim, Lanes, Pose, Rotation, Vector};

use super::{Compound, Layout, Member};
use crate::query::{Separation, SweepHit, contains, overlaps, separation, sweep};
use crate::{Class, Convex, Geometry, RayHit};

/// Covers the rounding of boxes that are brought into another frame, as a share of their distance from its origin.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

pub(crate) fn padded<D: Dim>(bounds: Aabb<D>, margin: f32) -> Aabb<D> {
    bounds.grown(margin + ROUNDING * bounds.max.upper(-bounds.min).greatest())
}

fn probe_bounds<D: Dim>(probe: Convex<'_, D>, pose: Pose<D>, margin: f32) -> Aabb<D> {
    padded(probe.core.bounds().posed(pose), probe.radius + margin)
}

/// Whether a box may meet a geometry as it moves.
pub(crate) fn may_meet<D: Dim, G: Geometry<D>>(geometry: &G, start: Aabb<D>, way: D::Vector<f32>) -> bool {
    let mut meets = false;
    let mut stop = || {
        meets = true;
        -1.0
    };
    if let Some(compound) = geometry.compound() {
        compound.layout().tree.visit(start, way, |_| stop());
    } else if geometry.class() == Class::Composite {
        geometry.visit_parts(start, way, &mut |_| stop());
        meets = meets || geometry.part_at(start.center()).is_some();
    } else if let Some(normal) = geometry.plane_normal() {
        meets = normal.dot(start.center()) + normal.dot(way).at_most(0.0)
            <= normal.magnitudes().dot(start.half_extents());
    } else {
        meets = geometry.bounds(Rotation::IDENTITY).overlaps(start.union(start.moved_outward(way)));
    }
    meets
}

/// Whether a test holds for any convex piece of b that may be within a margin of a. It is given each with its pose in a's frame.
pub fn any_convex<D: Dim, G: Geometry<D>>(
    a: &G,
    b: &G,
    pose: Pose<D>,
    margin: f32,
    mut test: impl FnMut(Convex<'_, D>, Pose<D>) -> bool,
) -> bool {
    let Some(compound) = b.compound() else { return b.convex().is_some_and(|convex| test(convex, pose)) };
    let mut holds = false;
    compound.visit_near(a, pose, margin, &mut |_, member| {
        holds = holds || member.geometry.convex().is_some_and(|convex| test(convex, pose * member.pose));
    });
    holds
}

impl<D: Dim, G: Geometry<D>> Compound<D, G> {
    /// Visits at least the members that a box meets as it moves, as [`Geometry::visit_parts`] does.
    pub fn visit(
        &self,
        start: Aabb<D>,
        translation: D::Vector<f32>,
        visit: &mut dyn FnMut(u32, &Member<D, G>) -> f32,
    ) {
        self.layout().tree.visit(start, translation, |index| visit(index, &self.members()[index as usize]));
    }

    /// Visits at least the members that come within a margin of another geometry, with this at a pose in
    /// that one's frame. Boxes are compared in both frames, so a wide floor that lies askew is near only what it is near.
    pub(crate) fn visit_near(
        &self,
        other: &G,
        pose: Pose<D>,
        margin: f32,
        visit: &mut dyn FnMut(u32, &Member<D, G>),
    ) {
        let is_near = |own: Aabb<D>| may_meet(other, padded(own.posed(pose), margin), Vector::zero());
        self.visit_passing(other, pose, (margin, Vector::zero()), &is_near, visit);
    }

    /// The same as this goes some way, with a test of its own boxes in place of that in the other's frame.
    pub(crate) fn visit_passing(
        &self,
        other: &G,
        pose: Pose<D>,
        (margin, way): (f32, D::Vector<f32>),
        is_near: &dyn Fn(Aabb<D>) -> bool,
        visit: &mut dyn FnMut(u32, &Member<D, G>),
    ) {
        let (back, Layout { members, tree, .. }) = (pose.inverse(), self.layout());
        let start = padded(other.bounds(back.rotation).moved_outward(back.position), margin);
        let path = start.union(start.moved_outward(back.rotation.rotate(-way)));
        tree.visit_where(
            |own| own.overlaps(path) && is_near(own),
            |index| visit(index, &members[index as usize]),
        );
    }

    /// Visits the members that are within a gap of another geometry, with this at a pose in that one's frame.
    pub fn visit_touching(
        &self,
        other: &G,
        pose: Pose<D>,
        gap: f32,
        visit: &mut dyn FnMut(u32, &Member<D, G>),
    ) {
        self.visit_near(other, pose, gap, &mut |index, member| {
            if member.geometry.convex().is_some_and(|convex| overlaps(other, convex, pose * member.pose, gap))
            {
                visit(index, member);
            }
        });
    }

    pub(crate) fn part_at(&self, point: D::Vector<f32>) -> Option<u32> {
        self.member_at(point).map(|member| self.part_near(member, point))
    }

    /// The member that is nearest a point.
    pub fn member_near(&self, point: D::Vector<f32>) -> Option<u32> {
        let pose = Pose { position: point, ..Pose::identity() };
        self.nearest(Convex::ball(0.0), pose, f32::MAX).map(|found| found.part)
    }

    /// The lowest member that a point is in or on.
    pub fn member_at(&self, point: D::Vector<f32>) -> Option<u32> {
        let mut first = u32::MAX;
        self.visit(Aabb::point(point), Vector::zero(), &mut |index, member| {
            if index < first && contains(&member.geometry, member.pose.unapply(point)) {
                first = index;
            }
            1.0
        });
        (first != u32::MAX).then_some(first)
    }

    pub(crate) fn ray(
        &self,
        origin: D::Vector<f32>,
        translation: D::Vector<f32>,
        max_fraction: f32,
    ) -> Option<RayHit<D>> {
        let (mut first, mut best) = (None, (max_fraction.at_most(1.0), u32::MAX));
        self.visit(padded(Aabb::point(origin), 0.0), translation, &mut |part, Member { geometry, pose }| {
            if let Some(hit) = geometry.ray(pose.unapply(origin), pose.rotation.unrotate(translation), best.0)
                && (hit.fraction, part) < best
            {
                (best, first) = (
                    (hit.fraction, part),
                    Some(RayHit { normal: pose.rotation.rotate(hit.normal), part, ..hit }),
                );
            }
            best.0
        });
        // From inside, the next member is only a seam.
        let at = |fraction: f32| origin + translation * fraction;
        first
            .filter(|hit| hit.fraction == 0.0 || self.member_at(at(0.5 * hit.fraction)).is_none())
            .map(|hit| RayHit { part: self.part_near(hit.part, at(hit.fraction)), ..hit })
    }

    pub(crate) fn overlaps(&self, probe: Convex<'_, D>, pose: Pose<D>, slop: f32) -> bool {
        let mut found = false;
        self.visit(probe_bounds(probe, pose, slop), Vector::zero(), &mut |_, member| {
            found = found || overlaps(&member.geometry, probe, member.pose.to(pose), slop);
            if found { -1.0 } else { 1.0 }
        });
        found
    }

    /// That of the nearest member, or of the one that the probe is deepest in.
    pub(crate) fn separation(
        &self,
        probe: Convex<'_, D>,
        pose: Pose<D>,
        max_distance: f32,
    ) -> Option<Separation<D>> {
        let found = self.nearest(probe, pose, max_distance)?;
        Some(Separation { part: self.part_near(found.part, found.point_a), ..found })
    }

    fn nearest(&self, probe: Convex<'_, D>, pose: Pose<D>, max_distance: f32) -> Option<Separation<D>> {
        let (bounds, best) = (probe_bounds(probe, pose, 0.0), std::cell::Cell::new(None::<Separation<D>>));
        let reach = || best.get().map_or(max_distance, |best| best.distance);
        let apart =
            |own: Aabb<D>| (own.min - bounds.max).upper(bounds.min - own.max).upper(Vector::zero()).length();
        self.layout().tree.visit_nearest(&apart, &|| reach().at_least(0.0) * 1.0001, &mut |part| {
            let Member { geometry, pose: frame } = &self.members()[part as usize];
            if let Some(found) = separation(geometry, probe, frame.to(pose), reach())
                && best.get().is_none_or(|best| (found.distance, part) < (best.distance, best.part))
            {
                let [point_a, point_b] = [found.point_a, found.point_b].map(|point| frame.apply(point));
                best.set(Some(Separation {
                    point_a,
                    point_b,
                    normal: frame.rotation.rotate(found.normal),
                    part,
                    ..found
                }));
            }
        });
        best.get()
    }

    pub(crate) fn sweep(
        &self,
        probe: Convex<'_, D>,
        pose: Pose<D>,
        translation: D::Vector<f32>,
        slop: f32,
        mut max_fraction: f32,
    ) -> Option<SweepHit<D>> {
        // An overlap comes before a touch at the start.
        let rank = |hit: SweepHit<D>| (hit.fraction, hit.normal.length_squared() > 0.0, hit.part);
        let mut first = None::<SweepHit<D>>;
        self.visit(
            probe_bounds(probe, pose, slop),
            translation,
            &mut |part, Member { geometry, pose: frame }| {
                let way = frame.rotation.unrotate(translation);
                if let Some(hit) = sweep(geometry, probe, frame.to(pose), way, slop, max_fraction) {
                    let hit = SweepHit {
                        point: frame.apply(hit.point),
                        normal: frame.rotation.rotate(hit.normal),
                        part,
                        ..hit
                    };
                    if first.is_none_or(|first| rank(hit) < rank(first))
                        && !self.is_seam(&hit, probe, pose, translation, slop)
                    {
                        (first, max_fraction) = (Some(hit), hit.fraction);
                    }
                }
                max_fraction
            },
        );
        first.map(|hit| SweepHit { part: self.part_near(hit.part, hit.point), ..hit })
    }

    /// Whether a probe that glides over one member has met only the rim of another, which lies no higher.
    fn is_seam(
        &self,
        hit: &SweepHit<D>,
        probe: Convex<'_, D>,
        pose: Pose<D>,
        translation: D::Vector<f32>,
        slop: f32,
    ) -> bool {
        let (at, struck) = (
            Pose { position: pose.position + translation * hit.fraction, ..pose },
            &self.members()[hit.part as usize],
        );
        let mut is_seam = false;
        self.visit(padded(Aabb::point(hit.point), slop), Vector::zero(), &mut |index, member| {
            if index != hit.part
                && let Some(touch) = separation(&member.geometry, probe, member.pose.to(at), slop)
            {
                let up = member.pose.rotation.rotate(touch.normal);
                is_seam |= touch.distance >= -slop
                    && up.dot(translation) * (1.0 - hit.fraction) >= -FLUSH_SLOPS * slop
                    && struck.height(up) <= member.height(up) + FLUSH_SLOPS * slop;
            }
            1.0
        });
        is_seam && hit.normal.length_squared() > 0.0
    }
}

/// Members that reach within this many slops of one plane are flush.
pub(super) const FLUSH_SLOPS: f32 = 0.2;

impl<D: Dim, G: Geometry<D>> Member<D, G> {
    /// How far it reaches along a unit direction of the compound.
    pub fn height(&self, up: D::Vector<f32>) -> f32 {
        let own = self.pose.rotation.unrotate(up);
        up.dot(self.pose.position) + self.geometry.convex().map_or(0.0, |convex| own.dot(convex.support(own)))
    }
}
