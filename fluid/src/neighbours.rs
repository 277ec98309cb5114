//! Finding neighbours.
//!
//! The particles in the lanes of one register, a *cluster*, share one list: of all that are near any of them, each with
//! the lanes that it is near. A pass then broadcasts each neighbour and gathers nothing. The lanes of a pair that is not
//! listed add zero, so every width gives the same sums.

use std::ops::Range;

use rockslide_core::{Aabb, Dim, Kernel, Lanes, Vector, Wide, set_bits};

use crate::material::Mixture;
use crate::pool::{BLOCK_LEN, Block, GROUP_LEN, Group, Motion};
use crate::sites::Sites;
use crate::tree::{Tree, Visitor, load, squared_gap};
use crate::tuning::{MAX_NEIGHBOURS, SEARCH_RADIUS};
use crate::walls::part_across_walls;
use crate::{bytes_of, refill};

/// An entry has its lanes in the low half, and in the high half how far its row is past that of the last entry.
const LANE_BITS: u32 = 16;
const MAX_STRIDE: usize = 0xFFFF;

/// The lists of the clusters of one block.
#[derive(Default)]
pub(crate) struct Lists {
    entries: Vec<u32>,
    /// For each cluster: the row that its strides start from, and its range of entries.
    clusters: Vec<[u32; 3]>,
}

impl Lists {
    /// The row and the lanes of each neighbour of a cluster, ascending. Higher bits of the lanes mean nothing.
    #[inline(always)]
    pub fn of(&self, cluster: usize) -> impl Iterator<Item = (usize, u32)> {
        let [row, start, end] = self.clusters[cluster].map(|number| number as usize);
        let mut row = row;
        self.entries[start..end].iter().map(move |&entry| {
            row += (entry >> LANE_BITS) as usize;
            (row, entry)
        })
    }

    pub fn clusters(&self) -> usize {
        self.clusters.len()
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.entries) + bytes_of(&self.clusters)
    }
}

/// A worker's scratch.
#[derive(Default)]
pub(crate) struct Found {
    /// The row and the lanes of each neighbour of one cluster.
    pairs: Vec<[u32; 2]>,
    entries: Vec<u32>,
}

/// Makes the lists of one block.
pub(crate) struct Search<'a, D: Dim> {
    pub rows: Range<usize>,
    pub lists: &'a mut Lists,
    /// They have their contacts, but not their lists.
    pub blocks: &'a [Block<D>],
    pub motions: &'a [Motion<D>],
    pub found: &'a mut Found,
    pub tree: &'a Tree,
    pub sites: &'a Sites,
    pub groups: &'a [Group],
    /// The first group of each zone, and the end of the last.
    pub zone_starts: &'a [u32],
    pub mixture: Mixture<'a, D>,
    /// Whether two materials meet, by the product of their places. Empty if all do.
    pub meetings: &'a [bool],
}

struct Cluster<'a, D: Dim, L: Lanes> {
    points: D::Vector<L>,
    bounds: Aabb<D, L>,
    /// A pair's squared reach is this times that of the other.
    radius: L,
    /// The greatest squared reach. It is zero in lanes that are padding, or full.
    squared_reach: L,
    widest_reach: L,
    counts: L,
    pairs: &'a mut Vec<[u32; 2]>,
    len: usize,
    sites: &'a Sites,
    groups: &'a [Group],
    mixture: Mixture<'a, D>,
}

impl<D: Dim, L: Lanes> Visitor<D> for Cluster<'_, D, L> {
    #[inline(always)]
    fn is_near(&self, bounds: Aabb<D>) -> bool {
        L::any(
            squared_gap(Aabb::<D, L>::point(self.points), Wide::broadcast(bounds)).less(self.squared_reach),
        )
    }

    #[inline(always)]
    fn visit(&mut self, group: usize) {
        let sites = &self.sites[D::AXES * group..][..D::AXES];
        let mut near = 0;
        for first in (0..GROUP_LEN).step_by(L::WIDTH) {
            let gap = squared_gap(self.bounds, Aabb::point(load::<D, L>(sites, first)));
            near |= L::bits(gap.less(self.widest_reach)) << first;
        }
        if self.pairs.len() < self.len + GROUP_LEN {
            self.pairs.resize(2 * self.len + GROUP_LEN, [0; 2]);
        }
        let (pairs, mut len) = (&mut self.pairs[self.len..][..GROUP_LEN], 0);
        for member in set_bits(near & ((1 << self.groups[group].len) - 1)) {
            let (row, member) = (group * GROUP_LEN + member, member % GROUP_LEN);
            let other = D::Vector::<L>::broadcast(load::<D, f32>(sites, member));
            let reach = if self.mixture.kinds.is_empty() {
                self.squared_reach
            } else {
                (self.radius * L::splat(self.mixture.of(row).spacing * SEARCH_RADIUS))
                    .at_most(self.squared_reach)
            };
            let is_near = (self.points - other).length_squared().less(reach);
            self.counts += L::select(is_near, L::ONE, L::ZERO);
            pairs[len % GROUP_LEN] = [row as u32, L::bits(is_near)];
            len += usize::from(L::any(is_near));
        }
        self.len += len;
        self.squared_reach =
            L::select(self.counts.less(L::splat(MAX_NEIGHBOURS)), self.squared_reach, L::ZERO);
    }
}

impl<D: Dim> Kernel for Search<'_, D> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(mut self) {
        let widest = self.mixture.table.iter().fold(0.0, |widest, own| own.spacing.at_least(widest));
        let widest = L::splat(widest * SEARCH_RADIUS);
        self.lists.clusters.clear();
        self.found.entries.clear();
        for first in self.rows.clone().step_by(L::WIDTH) {
            let (group, member) = (self.groups[first / GROUP_LEN], first % GROUP_LEN);
            let sites = &self.sites[D::AXES * (first / GROUP_LEN)..];
            let points = load::<D, L>(sites, member);
            let bounds = self.blocks[first / BLOCK_LEN].outlines[first % BLOCK_LEN / GROUP_LEN].site_bounds;
            // Both of a pair must round its reach alike, so it is the product of a radius of each.
            let radius = self.mixture.lanes::<L>(first).spacing * L::splat(SEARCH_RADIUS);
            let is_live = L::mask(((1 << group.len) - 1) >> member);
            let mut cluster = Cluster::<D, L> {
                points,
                bounds: Wide::broadcast(bounds),
                radius,
                squared_reach: L::select(is_live, radius * widest, L::ZERO),
                widest_reach: widest * widest,
                counts: L::ZERO,
                pairs: &mut self.found.pairs,
                len: 0,
                sites: self.sites,
                groups: self.groups,
                mixture: self.mixture,
            };
            let zone = &self.zone_starts[usize::from(group.zone)..];
            self.tree.visit(
                cluster.bounds,
                cluster.widest_reach,
                zone[0] as usize..zone[1] as usize,
                &mut cluster,
            );
            let len = cluster.len;
            if self.blocks[first / BLOCK_LEN].walls.is_near(first % BLOCK_LEN) {
                part_across_walls::<D, L>(self.blocks, self.motions, first, &mut self.found.pairs[..len]);
            }
            if !self.meetings.is_empty() {
                self.part_strangers(len, first, L::WIDTH);
            }
            self.encode(len);
        }
        refill(&mut self.lists.entries, &self.found.entries);
    }
}

impl<D: Dim> Search<'_, D> {
    /// Drops the pairs of materials that pass through each other.
    fn part_strangers(&mut self, len: usize, first: usize, width: usize) {
        for [row, lanes] in &mut self.found.pairs[..len] {
            let meetings = &self.meetings[self.mixture.kind(*row as usize) * self.mixture.table.len()..];
            *lanes &= (0..width)
                .fold(0, |met, lane| met | u32::from(meetings[self.mixture.kind(first + lane)]) << lane);
        }
    }

    #[inline(always)]
    fn encode(&mut self, len: usize) {
        let Found { pairs, entries } = self.found;
        let (pairs, start) = (&pairs[..len], entries.len());
        let first = pairs.first().map_or(0, |pair| pair[0]);
        if pairs.last().is_some_and(|last| (last[0] - first) as usize <= MAX_STRIDE) {
            entries.push(pairs[0][1]);
            entries.extend(
                pairs.iter().zip(&pairs[1..]).map(|(last, own)| (own[0] - last[0]) << LANE_BITS | own[1]),
            );
        } else {
            let mut last = first;
            for &[row, lanes] in pairs {
                let stride = (row - last) as usize;
                entries.extend(std::iter::repeat_n((MAX_STRIDE as u32) << LANE_BITS, stride / MAX_STRIDE));
                entries.push(((stride % MAX_STRIDE) as u32) << LANE_BITS | lanes);
                last = row;
            }
        }
        self.lists.clusters.push([first, start as u32, entries.len() as u32]);
    }
}
