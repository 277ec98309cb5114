//! Finding the shapes that a box overlaps or sweeps through.

use rockslide_core::bytemuck::Zeroable;
use rockslide_core::{Aabb, Dim, Kernel, Lanes, Vector, set_bits};

use crate::boxes::{Boxes, FAN, Row, finite, finite_vector};
use crate::node::{Link, Nodes};
use crate::phase::BroadPhase;
use crate::tier::{Tier, Tiers};

/// A slab's fraction is one difference times one reciprocal, so its error is relative, and a few parts in
/// ten million. Entries are made earlier and exits later by well over that.
const SLACK: f32 = 1e-5;

impl<D: Dim> BroadPhase<D> {
    /// Visits each shape in `tiers` whose bounds overlap `bounds`, until `visit` returns `false`.
    #[inline]
    pub fn overlapping(&self, bounds: Aabb<D>, tiers: Tiers, mut visit: impl FnMut(u32) -> bool) {
        self.simd.run(Query {
            phase: self,
            tiers,
            probe: Overlap { bounds: finite(bounds), visit: &mut visit },
        });
    }

    /// Visits the shapes in `tiers` whose bounds `start` touches on its way along `translation`, roughly
    /// nearest first within each tier.
    ///
    /// The cast covers the fractions from 0 to 1. `visit` returns the greatest fraction still of interest,
    /// which can only shorten the cast, or a negative number to stop. Shapes at exactly that fraction are
    /// still visited, and so may be some that the cast misses by a rounding error.
    #[inline]
    pub fn cast(
        &self,
        start: Aabb<D>,
        translation: D::Vector<f32>,
        tiers: Tiers,
        mut visit: impl FnMut(u32) -> f32,
    ) {
        let probe = Cast::new(finite(start), finite_vector(translation), &mut visit);
        self.simd.run(Query { phase: self, tiers, probe });
    }
}

/// One kind of traversal.
trait Probe<D: Dim> {
    /// Visits the shapes below a node, and returns whether to go on.
    fn descend<L: Lanes>(&mut self, nodes: &Nodes<D>, link: Link) -> bool;
}

struct Query<'a, D: Dim, P> {
    phase: &'a BroadPhase<D>,
    tiers: Tiers,
    probe: P,
}

impl<D: Dim, P: Probe<D>> Kernel for Query<'_, D, P> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        for tier in Tier::ALL {
            let tree = self.phase.tree(tier);
            if let Some(root) = tree.root
                && self.tiers.contains(tier)
                && !self.probe.descend::<L>(&tree.nodes, root)
            {
                return;
            }
        }
    }
}

struct Overlap<'a, D: Dim> {
    bounds: Aabb<D>,
    visit: &'a mut dyn FnMut(u32) -> bool,
}

impl<D: Dim> Probe<D> for Overlap<'_, D> {
    fn descend<L: Lanes>(&mut self, nodes: &Nodes<D>, link: Link) -> bool {
        L::enter(
            #[inline(always)]
            || {
                let node = &nodes[link.node()];
                let children = fetch_early(&node.children);
                for lane in set_bits(node.boxes.overlapping::<L>(self.bounds)) {
                    let child = children[lane % FAN];
                    if !if link.is_leaf() {
                        (self.visit)(child)
                    } else {
                        self.descend::<L>(nodes, Link(child))
                    } {
                        return false;
                    }
                }
                true
            },
        )
    }
}

/// The slab test of a moving box.
struct Cast<'a, D: Dim> {
    /// The corner of the box that meets things first, and the opposite one.
    leading: D::Vector<f32>,
    trailing: D::Vector<f32>,
    /// The fraction per unit of length, rounded down and up. A still axis exits at infinity, or at NaN when
    /// faces touch exactly, which the comparisons ignore.
    entry_rate: D::Vector<f32>,
    exit_rate: D::Vector<f32>,
    /// Bit `axis` is set where the box moves towards lesser coordinates.
    backward: usize,
    limit: f32,
    visit: &'a mut dyn FnMut(u32) -> f32,
}

impl<'a, D: Dim> Cast<'a, D> {
    #[inline]
    fn new(start: Aabb<D>, translation: D::Vector<f32>, visit: &'a mut dyn FnMut(u32) -> f32) -> Self {
        let is_backward = |axis| translation.axis(axis).is_sign_negative();
        let corner = |forward: D::Vector<f32>, backward: D::Vector<f32>| {
            Vector::from_axes(|axis| if is_backward(axis) { backward.axis(axis) } else { forward.axis(axis) })
        };
        let rate = D::Vector::<f32>::from_axes(|axis| 1.0 / translation.axis(axis));
        Self {
            leading: corner(start.max, start.min),
            trailing: corner(start.min, start.max),
            entry_rate: finite_vector(rate * (1.0 - SLACK)),
            exit_rate: rate * (1.0 + SLACK),
            backward: (0..D::AXES).map(|axis| usize::from(is_backward(axis)) << axis).sum(),
            limit: 1.0,
            visit,
        }
    }

    /// Writes the fraction at which each box is entered, and returns the mask of those that are.
    #[inline(always)]
    fn enter<L: Lanes>(&self, boxes: &Boxes<D>, entries: &mut Row) -> u32 {
        let mut hits = 0;
        for part in 0..FAN / L::WIDTH {
            let start = part * L::WIDTH;
            let (mut entry, mut exit) = (L::ZERO, L::splat(self.limit));
            for axis in 0..D::AXES {
                let near_side = self.backward >> axis & 1;
                let near = L::load(&boxes.row(near_side, axis)[start..]) - L::splat(self.leading.axis(axis));
                let far =
                    L::load(&boxes.row(near_side ^ 1, axis)[start..]) - L::splat(self.trailing.axis(axis));
                entry = (near * L::splat(self.entry_rate.axis(axis))).at_least(entry);
                exit = (far * L::splat(self.exit_rate.axis(axis))).at_most(exit);
            }
            entry.store(&mut entries[start..]);
            hits |= L::bits(entry.less_eq(exit)) << start;
        }
        hits
    }
}

impl<D: Dim> Probe<D> for Cast<'_, D> {
    fn descend<L: Lanes>(&mut self, nodes: &Nodes<D>, link: Link) -> bool {
        L::enter(
            #[inline(always)]
            || {
                let node = &nodes[link.node()];
                let children = fetch_early(&node.children);
                let mut entries = Row::zeroed();
                let mut hits = self.enter::<L>(&node.boxes, &mut entries);
                while hits != 0 {
                    let lane = nearest(&entries, hits);
                    if entries[lane] > self.limit {
                        break;
                    }
                    hits &= !(1 << lane);
                    if link.is_leaf() {
                        self.limit = (self.visit)(children[lane]).at_most(self.limit);
                    } else {
                        self.descend::<L>(nodes, Link(children[lane]));
                    }
                }
                self.limit >= 0.0
            },
        )
    }
}

/// The lane among `hits` with the least entry.
#[inline(always)]
fn nearest(entries: &Row, hits: u32) -> usize {
    // Entries are never negative, so their bits order them.
    let tagged = |lane: usize| u64::from(entries[lane % FAN].to_bits()) << 32 | lane as u64;
    set_bits(hits).map(tagged).fold(u64::MAX, u64::min) as usize % FAN
}

/// Copies a node's children before its boxes are tested, so that the cache misses of both overlap.
#[inline(always)]
fn fetch_early(children: &[u32; FAN]) -> [u32; FAN] {
    std::hint::black_box(*children)
}
