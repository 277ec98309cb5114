//! Drops: the sets of particles of one fluid that are joined by neighbours.
//!
//! Tension puts no net force or torque on a closed surface. Its estimate on particles does, and would drive a drop along,
//! so that part is taken off again.

use rockslide_core::{Dim, Inertia, Lanes, Vector, record, set_bits};

use crate::material::Mixture;
use crate::pool::{BLOCK_LEN, Block, Motion};
use crate::{bytes_of, resize};

record! {
    /// Sums over the particles of a drop, whose offsets are from its first.
    struct Sums<D: Dim> {
        origin: D::Vector<f32>,
        count: f32,
        offset: D::Vector<f32>,
        inertia: D::Inertia<f32>,
        pull: D::Vector<f32>,
        torque: D::Angular<f32>,
    }
}

#[derive(Default)]
pub(crate) struct Drops<D: Dim> {
    /// The drop of each row. While they are being found, an earlier row of the same drop.
    of_rows: Vec<u32>,
    sums: Vec<Sums<D>>,
}

impl<D: Dim> Drops<D> {
    fn root(&mut self, mut row: usize) -> usize {
        while self.of_rows[row] as usize != row {
            self.of_rows[row] = self.of_rows[self.of_rows[row] as usize];
            row = self.of_rows[row] as usize;
        }
        row
    }

    /// Numbers them in the order of their first rows, which is the same at any lane width.
    pub fn find(&mut self, blocks: &[Block<D>], len: usize, mixture: Mixture<'_, D>) {
        resize(&mut self.of_rows, len, 0);
        (0..).zip(&mut self.of_rows).for_each(|(row, own)| *own = row);
        for (start, block) in (0..).step_by(BLOCK_LEN).zip(blocks) {
            let width = (len - start).min(BLOCK_LEN) / block.lists.clusters();
            for cluster in 0..block.lists.clusters() {
                let first = start + cluster * width;
                for (other, lanes) in block.lists.of(cluster).filter(|&(other, _)| other >= first) {
                    for row in set_bits(lanes & ((1 << width) - 1)).map(|lane| first + lane) {
                        if self.of_rows[row] != self.of_rows[other]
                            && mixture.kind(row) == mixture.kind(other)
                        {
                            let [a, b] = [row, other].map(|own| self.root(own));
                            self.of_rows[a.max(b)] = a.min(b) as u32;
                        }
                    }
                }
            }
        }
        let mut count = 0;
        for row in 0..len {
            let earlier = self.of_rows[row] as usize;
            self.of_rows[row] = if earlier == row { count } else { self.of_rows[earlier] };
            count += u32::from(earlier == row);
        }
    }

    /// Takes from some accelerations the part that would move or turn each drop as a whole.
    pub fn balance(&mut self, motions: &[Motion<D>], pulls: &mut [D::Vector<f32>]) {
        self.sums.clear();
        for ((&drop, motion), &pull) in self.of_rows.iter().zip(motions).zip(pulls.iter()) {
            if drop as usize == self.sums.len() {
                self.sums.push(Sums { origin: motion.position, ..Sums::default() });
            }
            let sums = &mut self.sums[drop as usize];
            let offset = motion.position - sums.origin;
            (sums.count, sums.offset, sums.pull) = (sums.count + 1.0, sums.offset + offset, sums.pull + pull);
            sums.inertia = sums.inertia + D::Inertia::<f32>::of_point(offset);
            sums.torque += D::cross(offset, pull);
        }
        // These become its centre and its accelerations.
        for sums in &mut self.sums {
            let center = sums.offset * (1.0 / sums.count);
            let inertia = sums.inertia - D::Inertia::<f32>::of_point(center) * sums.count;
            // A row of particles has no inertia about its own line.
            let floor = (1e-3 * inertia.moments().greatest()).at_least(1e-12);
            let inverse = (inertia + D::Inertia::<f32>::from_moments(Vector::uniform(floor))).inverted();
            sums.torque = inverse.apply(sums.torque - D::cross(center, sums.pull));
            (sums.origin, sums.pull) = (sums.origin + center, sums.pull * (1.0 / sums.count));
        }
        for ((&drop, motion), pull) in self.of_rows.iter().zip(motions).zip(pulls) {
            let sums = &self.sums[drop as usize];
            *pull -= sums.pull + D::swing(sums.torque, motion.position - sums.origin);
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&self.of_rows) + bytes_of(&self.sums)
    }
}
