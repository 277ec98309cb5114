//! The mass that a joint moves, by which a drive knows when to brake.
//!
//! A link's *branch* is itself and the links that were eliminated into it. In a tree, that is all on one side of a joint.

use rockslide_core::{Inertia, Lanes, Vector, wide};

use super::Pattern;
use super::link::Link;
use super::pattern::Tie;
use crate::Solve;
use crate::joint::Start;

wide! {
    /// Sums over some links: of `m`, of `m x`, and of `m x . x` with their own inertias.
    pub(super) struct Branch<D: Solve, L> {
        mass: L,
        moment: D::Vector<L>,
        inertia: L,
        /// The number of their joints to what is not dynamic.
        anchors: L,
    }
}

impl<D: Solve, L: Lanes> Branch<D, L> {
    #[inline(always)]
    pub fn of(link: &Link<D, L>) -> Self {
        let mass = link.mass.greatest();
        let inertia = link.inertia.moments().greatest() + mass * link.offset.length_squared();
        Self { mass, moment: link.offset * mass, inertia, anchors: L::ZERO }
    }

    #[inline(always)]
    fn plus(self, factor: L, other: Self) -> Self {
        Self {
            mass: self.mass + factor * other.mass,
            moment: self.moment + other.moment * factor,
            inertia: self.inertia + factor * other.inertia,
            anchors: self.anchors + factor * other.anchors,
        }
    }

    #[inline(always)]
    fn about(&self, point: D::Vector<L>) -> [L; 2] {
        [self.mass, self.inertia + point.dot(point * self.mass - (self.moment + self.moment))]
    }
}

#[inline(always)]
pub(super) fn sum_branches<D: Solve, L: Lanes>(pattern: &Pattern, links: &mut [Link<D, L>]) {
    for tie in pattern.ties.iter().filter(|tie| tie.block.is_none()) {
        links[tie.ends[0].min(tie.ends[1])].branch.anchors += L::ONE;
    }
    for link in 0..pattern.links - 1 {
        let parent = pattern.rows[pattern.column(link).start] as usize;
        links[parent].branch = links[parent].branch.plus(L::ONE, links[link].branch);
    }
}

/// The mass on the side of a joint that yields, and its inertia about the anchor.
#[inline(always)]
pub(super) fn carried<D: Solve, L: Lanes>(
    pattern: &Pattern,
    links: &[Link<D, L>],
    tie: &Tie,
    start: &Start<D, L>,
) -> [L; 2] {
    let side = usize::from(tie.ends[1] < tie.ends[0]);
    let (link, whole) = (&links[tie.ends[side]], links[pattern.links - 1].branch);
    let anchor = link.offset + (start.frames[side].position - start.masses[side].center);
    let parts =
        if tie.block.is_some() { [link.branch, whole.plus(-L::ONE, link.branch)] } else { [whole; 2] };
    let (is_held, masses) = (
        [parts[0].anchors.greater(parts[1].anchors), parts[1].anchors.greater(parts[0].anchors)],
        [parts[0].about(anchor), parts[1].about(anchor)],
    );
    let mut carried = [L::ZERO; 2];
    for (own, (a, b)) in carried.iter_mut().zip(masses[0].into_iter().zip(masses[1])) {
        *own = L::select(is_held[0], b, L::select(is_held[1], a, a.at_most(b))).at_least(L::ZERO);
    }
    carried
}
