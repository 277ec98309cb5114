//! The first impact of any member of a compound.

use rockslide_core::{Lanes, Pose, Rotation, Vector};

use super::Impact;
use crate::query::Motion;
use crate::{Collide, Geometry, Margins};

/// [`time_of_impact`](super::time_of_impact) of an obstacle and a mover, of which one is a compound.
#[inline(never)]
pub(super) fn time_of_impact<D: Collide>(
    shapes: [&D::Geometry; 2],
    motions: [&Motion<D>; 2],
    margins: Margins,
    leeway: f32,
    mut max_fraction: f32,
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
    let mut first = None::<(u32, Impact<D>)>;
    compound.visit_near(shapes[1 - side], other.start.to(own.start), reach, &mut |index, member| {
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
            max_fraction,
        ) && first.is_none_or(|(lowest, first)| (impact.fraction, index) < (first.fraction, lowest))
        {
            max_fraction = impact.fraction;
            first = Some((index, Impact { part: if side == 0 { index } else { impact.part }, ..impact }));
        }
    });
    first.map(|(_, impact)| impact)
}
