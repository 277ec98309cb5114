//! Two rounded boxes. A capsule is a box with no width.

use rockslide_core::{Lanes, Rotation, Vec2, Vector, Wide};

use super::graze::{Axis, Tolerances, settle};
use super::pair::{Found, Pair, sign};
use super::patch::{Face, clip};
use crate::Margins;

/// Works on a's axes with b's centre as the origin, which stays precise however large a is.
#[inline(always)]
pub(super) fn collide<L: Lanes>(pair: &Pair<L>, margins: Margins) -> Found<L> {
    let tolerances = Tolerances::new(margins, pair.thickness());
    let (offset, rotation) = (pair.pose.position, pair.pose.rotation);
    let offset_in_b = rotation.unrotate(offset);
    let gaps_a = offset.magnitudes() - pair.half_a - rotation.rotate_extents(pair.half_b);
    let gaps_b = offset_in_b.magnitudes() - rotation.rotate_extents(pair.half_a) - pair.half_b;
    let across_b = Vec2::new(rotation.cos, rotation.sin);
    let axes = [
        Axis { normal: Vec2::new(L::ZERO, sign(offset.y)), separation: gaps_a.y },
        Axis { normal: Vec2::new(sign(offset.x), L::ZERO), separation: gaps_a.x },
        Axis { normal: across_b.left() * sign(offset_in_b.y), separation: gaps_b.y },
        Axis { normal: across_b * sign(offset_in_b.x), separation: gaps_b.x },
    ];
    let (mut best, mut best_of_b) = (axes[0], axes[2]);
    best.replace(gaps_a.x.greater(gaps_a.y), axes[1]);
    best_of_b.replace(gaps_b.x.greater(gaps_b.y), axes[3]);
    let flipped = best_of_b.separation.greater(best.separation + tolerances.bias);
    best.replace(flipped, best_of_b);

    let a = face_toward(pair.half_a, best.normal);
    let a = Face { from: a.from - offset, to: a.to - offset, ..a };
    let b = face_toward(pair.half_b, -rotation.unrotate(best.normal));
    let b = Face {
        from: rotation.rotate(b.from),
        to: rotation.rotate(b.to),
        normal: rotation.rotate(b.normal),
        ..b
    };
    let patch = clip([a, b], flipped, [pair.radius_a, pair.radius_b], tolerances).moved(offset);
    settle(&patch, [best, best.rival(&axes)], pair.radius_a + pair.radius_b, pair.memory, tolerances)
}

/// The side of a box whose normal is nearest a direction. Vertices count from the least corner.
#[inline(always)]
fn face_toward<L: Lanes>(half: Vec2<L>, direction: Vec2<L>) -> Face<L> {
    let upright = direction.x.abs().greater(direction.y.abs());
    let outward = sign(L::select(upright, direction.x, direction.y));
    let normal = Vec2::choose(upright, Vec2::new(outward, L::ZERO), Vec2::new(L::ZERO, outward));
    let from = L::select(upright, L::splat(2.0) - outward, L::ONE + outward);
    Face {
        from: (normal - normal.left()).times(half),
        to: (normal + normal.left()).times(half),
        normal,
        vertices: [from, L::select(from.less(L::splat(3.0)), from + L::ONE, L::ZERO)],
    }
}
