//! What a step learns for the pace of the next.

use rockslide_core::{Dim, Kernel, Lanes, Vector, Wide};

use crate::kernel::closeness;
use crate::pool::{Block, Motion, Shared};

/// Finds the greatest speed at which the particles of a block close on a neighbour or a wall.
pub(crate) struct Agitation<'a, D: Dim> {
    pub shared: Shared<'a, D>,
    pub rows: std::ops::Range<usize>,
    pub block: &'a Block<D>,
}

impl<D: Dim> Kernel for Agitation<'_, D> {
    type Output = f32;

    #[inline(always)]
    fn run<L: Lanes>(self) -> f32 {
        let Shared { motions, mixture, .. } = self.shared;
        let mut fastest = L::ZERO;
        for (cluster, first) in self.rows.clone().step_by(L::WIDTH).enumerate() {
            let own = Motion::<D, L>::load_records(&motions[first..]);
            let inverse = mixture.lanes::<L>(first).inverse_support;
            let mut closing = L::ZERO;
            for (row, lanes) in self.block.lists.of(cluster) {
                let other = Motion::<D, L>::broadcast(motions[row]);
                let x = own.position - other.position;
                let t = closeness(x.length_squared() * inverse * inverse, lanes);
                closing = (t * x.dot(other.velocity - own.velocity)).at_least(closing);
            }
            // The greatest `t r` is 0.385 R.
            fastest = (closing * inverse * L::splat(1.0 / 0.385)).at_least(fastest);
        }
        let walls = self.block.walls.closing_speed(&motions[self.rows.start..]);
        fastest.as_slice().iter().fold(walls, |all, own| own.at_least(all))
    }
}
