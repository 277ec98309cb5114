//! The first impact of any member of a compound.

use std::cell::Cell;

use rockslide_core::{Aabb, Lanes, Pose, Rotation, Vector};

use super::Impact;
use crate::compound::{may_meet, padded};
use crate::query::Motion;
use crate::{Collide, Geometry, Margins};

/// [`time_of_impact`](super::time_of_impact) of an obstacle and a mover, of which one is a compound.
#[inline(never)]
pub(super) fn time_of_impact<D: Collide>(
    shapes: [&D::Geometry; 2],
    motions: [&Motion<D>; 2],
    margins: Margins,
    leeway: f32,
    max_fraction: f32,
) -> Option<Impact<D>> {
    let side = usize::from(shapes[1].compound().is_some());
    let (compound, own, other) = (shapes[side].compound()?, motions[side], motions[1 - side]);
    // How far a turn takes any point of the compound off a straight course.
    let way = own.translation - other.translation;
    let swing = |motion: &Motion<D>| {
        let arm = (own.start.apply(compound.extent.core.center()) - motion.pivot).length()
            + compound.extent.outer_radius;
        motion.turn.length().at_most(2.0) * (arm + way.length())
    };
    let reach = (swing(own) + swing(other) + margins.slop, other.start.rotation.unrotate(way));
    let [start, end] = [other.start.to(own.start), other.pose_at(1.0).to(own.pose_at(1.0))];
    let ([spin, other_spin], limit) =
        ([own, other].map(|motion| motion.turn.length()), Cell::new(max_fraction));
    // In the other's frame, the middle of a box strays from its chord by an eighth of its acceleration at most.
    let is_near = |bounds: Aabb<D>| {
        let (middle, limit) = (bounds.center(), limit.get().at_most(1.0));
        let [arm, other_arm] = [own, other].map(|motion| (own.start.apply(middle) - motion.pivot).length());
        let speed = way.length() + spin * arm;
        let bend =
            0.125 * (spin * spin * arm + other_spin * (2.0 * speed + other_spin * (other_arm + speed)));
        let turn = ((spin + other_spin) * limit).at_most(2.0) * bounds.half_extents().length();
        let chord = end.apply(middle) - start.apply(middle);
        may_meet(shapes[1 - side], padded(bounds.posed(start), bend + turn + margins.slop), chord * limit)
    };
    let mut first = None::<(u32, Impact<D>)>;
    compound.visit_passing(shapes[1 - side], start, reach, &is_near, &mut |index, member| {
        let (start, mut shapes, mut motions): (Pose<D>, _, _) = (own.start * member.pose, shapes, motions);
        let motion = Motion { start, ..*own };
        (shapes[side], motions[side]) = (&member.geometry, &motion);
        if let Some(impact) = super::time_of_impact::<D>(
            shapes[0],
            motions[0],
            shapes[1],
            motions[1],
            margins,
            leeway,
            limit.get(),
        ) && first.is_none_or(|(lowest, first)| (impact.fraction, index) < (first.fraction, lowest))
        {
            limit.set(impact.fraction);
            first = Some((index, Impact { part: if side == 0 { index } else { impact.part }, ..impact }));
        }
    });
    first.map(|(_, impact)| impact)
}
