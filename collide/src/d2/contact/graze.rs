//! Keeps shapes from snagging on the corners of flush tiles.
//!
//! A shape that slides over a floor is sunk into it a little, so the corner of the next tile stands in its
//! way. One pair cannot tell that corner from a real one, but it can tell that a tiny shift along another
//! axis would clear it. Such a *graze* gets no contact: a real hit sinks deeper, and then gets one.

use rockslide_core::{Lanes, Vec2, Vector, Wide, wide};

use super::pair::Found;
use super::patch::LaneManifold;
use crate::Margins;

/// Directions whose cosine is above this, about 8 degrees, are one axis.
pub(super) const PARALLEL: f32 = 0.99;
/// A normal within this cosine of the remembered one continues the same contact.
const SAME_NORMAL: f32 = 0.995;
/// A remembered normal is two whole numbers up to this, packed exactly into one float.
const MEMORY_SCALE: f32 = 1023.0;
const MEMORY_BASE: f32 = 2048.0;

/// The small lengths that a pair is judged by. They shrink for shapes that are as thin as the slop.
#[derive(Clone, Copy)]
pub(super) struct Tolerances<L> {
    /// The deepest overlap that is only a graze.
    pub graze: L,
    /// How far a face reaches past its ends, so that a seam has no crack.
    pub reach: L,
    /// By how much an axis must beat the preferred one, so that noise does not swap them.
    pub bias: L,
    pub speculative: L,
}

impl<L: Lanes> Tolerances<L> {
    #[inline(always)]
    pub fn new(margins: Margins, thickness: L) -> Self {
        let slop = L::splat(margins.slop).at_most(thickness * L::splat(1.0 / 3.0));
        Self {
            graze: slop * L::splat(1.5),
            reach: slop * L::splat(0.25),
            bias: slop * L::splat(0.1),
            speculative: L::splat(margins.speculative),
        }
    }
}

wide! {
    /// A direction from a to b, and the gap between the shapes' cores along it.
    pub(super) struct Axis<L> {
        pub normal: Vec2<L>,
        pub separation: L,
    }
}

impl<L: Lanes> Axis<L> {
    /// The axis that any other beats.
    #[inline(always)]
    pub fn none() -> Self {
        Self { normal: Vec2::zero(), separation: L::splat(f32::MIN) }
    }

    #[inline(always)]
    pub fn replace(&mut self, mask: L::Mask, other: Self) {
        *self = Self::choose(mask, other, *self);
    }

    /// The best of the axes that are not parallel to this one.
    #[inline(always)]
    pub fn rival(&self, axes: &[Self]) -> Self {
        let mut rival = Self::none();
        for &axis in axes {
            let apart = axis.normal.dot(self.normal).abs().less(L::splat(PARALLEL));
            rival.replace(apart & axis.separation.greater(rival.separation), axis);
        }
        rival
    }
}

/// Turns a patch into an outcome, with no points if it is too far off or only a graze.
///
/// `best` is the patch's axis, `radius` the sum of both roundings and `memory` the pair's cache.
#[inline(always)]
pub(super) fn settle<L: Lanes>(
    patch: &LaneManifold<L>,
    [best, rival]: [Axis<L>; 2],
    radius: L,
    memory: L,
    tolerances: Tolerances<L>,
) -> Found<L> {
    let separation = patch.separation();
    let clearance = radius - tolerances.graze;
    let has_rival = rival.separation.greater_eq(clearance);
    let grazes = has_rival | (patch.at_vertex & patch.has_face & best.separation.greater_eq(clearance));

    // A contact that already bears weight may go on to the very corner: a ball rolls off a ledge smoothly.
    // Flat sides need no such help, and must forget a side contact that a hard landing once gave them.
    let sharp = radius.equal(L::ZERO);
    let remembers = !(sharp & patch.parallel);
    let touches = separation.less(tolerances.reach);
    let continues = remembers & touches & recall(memory).dot(patch.normal).greater(L::splat(SAME_NORMAL));
    let near = separation.less(tolerances.speculative);
    let kept = near & (!grazes | continues);

    // A sharp tip that nears a corner along one axis is about to rest on the other.
    let next = remember(Vec2::choose(kept, patch.normal, rival.normal));
    let awaits = near & sharp & has_rival;
    let next = L::select(!kept & touches, memory, next);
    let closest = L::select(patch.at_vertex, separation - tolerances.bias, L::ZERO);
    Found {
        points: patch.points,
        normal: patch.normal,
        len: L::select(kept, patch.len, L::ZERO),
        gap: closest.at_least(best.separation - radius).at_least(L::ZERO),
        memory: L::select(remembers & (kept | awaits), next, L::ZERO),
    }
}

#[inline(always)]
fn remember<L: Lanes>(normal: Vec2<L>) -> L {
    let scaled = normal * L::splat(MEMORY_SCALE);
    scaled.x.nearest_whole() * L::splat(MEMORY_BASE) + scaled.y.nearest_whole()
}

#[inline(always)]
fn recall<L: Lanes>(memory: L) -> Vec2<L> {
    let x = (memory * L::splat(1.0 / MEMORY_BASE)).nearest_whole();
    Vec2::new(x, memory - x * L::splat(MEMORY_BASE)) * L::splat(1.0 / MEMORY_SCALE)
}
