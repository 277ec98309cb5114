//! A hashed grid, through which the particles of soft bodies and fluids are found by place.

use rockslide_core::Dim;

use crate::store::heap::heap;

pub(super) type Cell = [i64; 3];

/// Ends a chain.
const END: u32 = u32::MAX;

/// The cell of a point, given its coordinates in cells.
#[inline]
pub(super) fn cell_at<D: Dim>(coordinate: impl Fn(usize) -> f64) -> Cell {
    // `floor` is a call on a plain x86-64.
    let floor = |place: f64| (place as i64).saturating_sub(i64::from(place < 0.0));
    std::array::from_fn(|axis| if axis < D::AXES { floor(coordinate(axis)) } else { 0 })
}

/// Items that are numbered from zero, each in one cell. It does not keep their cells.
#[derive(Default)]
pub(super) struct Cells {
    /// The last item of each bucket.
    heads: Vec<u32>,
    /// For each item: the one before it in its bucket.
    links: Vec<u32>,
}

heap!(Cells { heads links });

impl Cells {
    pub fn len(&self) -> usize {
        self.links.len()
    }

    pub fn clear(&mut self) {
        self.links.clear();
    }

    #[inline]
    fn bucket(&self, [x, y, z]: Cell) -> usize {
        // Cells that follow each other along x share a line of the cache.
        let row = (y as u64)
            .wrapping_mul(0xC13F_A9A9_02A6_328F)
            .wrapping_add((z as u64).wrapping_mul(0x91E1_0DA5_C79E_7B1D));
        // The highest bits of these multiples spread the rows most evenly.
        (row.rotate_left(self.heads.len().trailing_zeros()).wrapping_add(x as u64)
            & (self.heads.len() as u64 - 1)) as usize
    }

    /// Enters those of `len` items that it lacks. It has at least half as many buckets as are wanted.
    pub fn catch_up(&mut self, len: usize, buckets: usize, cell_of: impl Fn(usize) -> Cell) {
        if self.links.is_empty() || buckets > 2 * self.heads.len() {
            self.links.clear();
            self.heads.clear();
            self.heads.resize(buckets.next_power_of_two(), END);
        }
        let first = self.links.len();
        rockslide_fluid::resize(&mut self.links, len, END);
        for item in first..len {
            let bucket = self.bucket(cell_of(item));
            self.links[item] = std::mem::replace(&mut self.heads[bucket], item as u32);
        }
    }

    /// The items in a cell, descending.
    #[inline]
    pub fn members(&self, cell: Cell, cell_of: impl Fn(usize) -> Cell) -> impl Iterator<Item = usize> {
        // Comparing the arrays would go through memory, and stall.
        let is_same = move |[x, y, z]: Cell| (x ^ cell[0]) | (y ^ cell[1]) | (z ^ cell[2]) == 0;
        let item = |link: u32| (link != END).then_some(link as usize);
        std::iter::successors(item(self.heads[self.bucket(cell)]), move |&last| item(self.links[last]))
            .filter(move |&own| is_same(cell_of(own)))
    }
}
