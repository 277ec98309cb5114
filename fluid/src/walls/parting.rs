//! Particles do not feel each other through a thin wall.

use rockslide_core::{Dim, Lanes, MAX_WIDTH, Vector, Wide, per_lane, set_bits};

use super::{Contact, EXPOSED, Walls};
use crate::pool::{BLOCK_LEN, Block, Motion};

impl<D: Dim> Walls<D> {
    /// The contacts of some particles.
    fn of(&self, particles: std::ops::Range<usize>) -> &[Contact<D>] {
        let [start, end] = [particles.start, particles.end]
            .map(|first| self.contacts.partition_point(|own| usize::from(own.particle) < first));
        &self.contacts[start..end]
    }

    /// Whether a particle's way to a point crosses none of its planes.
    pub fn is_open(&self, particle: usize, to: D::Vector<f32>) -> bool {
        !self.of(particle..particle + 1).iter().any(|own| own.hides(to))
    }
}

impl<D: Dim> Contact<D> {
    fn hides(&self, point: D::Vector<f32>) -> bool {
        self.normal.dot(point) < self.offset
    }
}

/// Of the neighbours of the cluster that starts at a row, each with its lanes, drops those that lie back to back with
/// it: each is behind a plane of the other, and the two planes are opposed. Two around a corner stay neighbours.
#[inline(always)]
pub(crate) fn part_across_walls<D: Dim, L: Lanes>(
    blocks: &[Block<D>],
    motions: &[Motion<D>],
    first: usize,
    pairs: &mut [[u32; 2]],
) {
    let walls_of = |row: usize| (&blocks[row / BLOCK_LEN].walls, row % BLOCK_LEN);
    let (walls, start) = walls_of(first);
    let mut planes = [&[][..]; MAX_WIDTH];
    for own in walls.of(start..start + L::WIDTH).chunk_by(|a, b| a.particle == b.particle) {
        planes[usize::from(own[0].particle) - start] = own;
    }
    for place in 0..planes.iter().map(|own| own.len()).max().unwrap_or(0) {
        let own = per_lane::<L, _>(|lane| {
            planes[lane]
                .get(place)
                .filter(|own| own.roles & EXPOSED != 0)
                .map_or((Vector::zero(), 0.0), |own| (own.normal, own.offset))
        });
        let (normal, offset) =
            (D::Vector::<L>::gather(|lane| &own[lane].0), L::load(&own.map(|plane| plane.1)));
        for [row, lanes] in pairs.iter_mut() {
            let hidden =
                L::bits(normal.dot(Wide::broadcast(motions[*row as usize].position)).less(offset)) & *lanes;
            if hidden != 0 {
                let (walls, other) = walls_of(*row as usize);
                for back in walls.of(other..other + 1).iter().filter(|own| own.roles & EXPOSED != 0) {
                    for lane in set_bits(hidden) {
                        if back.normal.dot(own[lane].0) < -0.5 && back.hides(motions[first + lane].position) {
                            *lanes &= !(1 << lane);
                        }
                    }
                }
            }
        }
    }
}
