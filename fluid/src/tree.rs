//! A tree over groups of particles. They lie along a curve, so each node is just the next 16 of the level below.

use std::ops::Range;

use rockslide_core::{Aabb, Dim, Lanes, Vector, set_bits};

use crate::bytes_of;
use crate::pool::GROUP_LEN;

const BRANCHES: usize = GROUP_LEN;
/// Enough for the most particles, with their padding.
const MAX_LEVELS: usize = 6;

/// The least corners of its children, axis by axis, and then their greatest.
type Node = [[[f32; BRANCHES]; 3]; 2];

#[derive(Default)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    /// The first node of each level, from the lowest up.
    levels: Vec<usize>,
}

/// The squared distance between boxes. Rounding never makes it more than that between two points in them.
#[inline(always)]
pub(crate) fn squared_gap<D: Dim, L: Lanes>(a: Aabb<D, L>, b: Aabb<D, L>) -> L {
    (a.min - b.max).upper(b.min - a.max).upper(Vector::zero()).length_squared()
}

impl Tree {
    pub fn rebuild<D: Dim>(&mut self, groups: impl Iterator<Item = Aabb<D>>) {
        self.nodes.clear();
        self.levels.clear();
        self.levels.push(0);
        groups.enumerate().for_each(|(child, bounds)| self.push(child, bounds));
        while let Some(&first) = self.levels.last().filter(|&&first| self.nodes.len() > first + 1) {
            self.levels.push(self.nodes.len());
            for (child, node) in (first..self.nodes.len()).enumerate() {
                let children = (0..BRANCHES).map(|branch| Self::bounds::<D, f32>(&self.nodes[node], branch));
                self.push(child, children.fold(Aabb::empty(), Aabb::union));
            }
        }
    }

    fn push<D: Dim>(&mut self, child: usize, bounds: Aabb<D>) {
        if child.is_multiple_of(BRANCHES) {
            self.nodes.push([f32::INFINITY, f32::NEG_INFINITY].map(|far| [[far; BRANCHES]; 3]));
        }
        let last = self.nodes.len() - 1;
        for axis in 0..D::AXES {
            self.nodes[last][0][axis][child % BRANCHES] = bounds.min.axis(axis);
            self.nodes[last][1][axis][child % BRANCHES] = bounds.max.axis(axis);
        }
    }

    #[inline(always)]
    fn bounds<D: Dim, L: Lanes>(node: &Node, branch: usize) -> Aabb<D, L> {
        Aabb { min: load::<D, L>(&node[0], branch), max: load::<D, L>(&node[1], branch) }
    }

    /// Visits, in ascending order, the groups of a range that are within reach of some bounds and that `is_near` accepts.
    /// That is asked about each node on the way too.
    #[inline(always)]
    pub fn visit<D: Dim, L: Lanes>(
        &self,
        bounds: Aabb<D, L>,
        squared_reach: L,
        groups: Range<usize>,
        visitor: &mut impl Visitor<D>,
    ) {
        let (mut level, mut node) = (self.levels.len() - 1, 0);
        let mut waiting = [0_u32; MAX_LEVELS];
        let mut is_new = true;
        loop {
            let children = &self.nodes[self.levels[level] + node];
            if is_new {
                for branch in (0..BRANCHES).step_by(L::WIDTH) {
                    let gap = squared_gap(bounds, Self::bounds::<D, L>(children, branch));
                    waiting[level] |= L::bits(gap.less(squared_reach)) << branch;
                }
            }
            is_new = false;
            for branch in set_bits(waiting[level]) {
                waiting[level] &= waiting[level] - 1;
                let (child, shift) = (node * BRANCHES + branch, level as u32 * BRANCHES.ilog2());
                let is_in_range = child << shift < groups.end && (child + 1) << shift > groups.start;
                if is_in_range && visitor.is_near(Self::bounds::<D, f32>(children, branch)) {
                    if level > 0 {
                        (level, node, is_new) = (level - 1, child, true);
                        break;
                    }
                    visitor.visit(child);
                }
            }
            if !is_new {
                (level, node) = (level + 1, node / BRANCHES);
                if level == self.levels.len() {
                    return;
                }
            }
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.levels)
    }
}

/// What searches a [`Tree`].
pub(crate) trait Visitor<D: Dim> {
    fn is_near(&self, bounds: Aabb<D>) -> bool;
    fn visit(&mut self, group: usize);
}

/// Vectors that are kept axis by axis, from one of them on.
#[inline(always)]
pub(crate) fn load<D: Dim, L: Lanes>(axes: &[[f32; GROUP_LEN]], first: usize) -> D::Vector<L> {
    Vector::from_axes(
        #[inline(always)]
        |axis| L::load(&axes[axis][first..]),
    )
}
