//! The pairs that a search has found, and the bound on how many it may.

use crate::directory::Directory;

/// A worker sifts its pairs once it has this many new ones. Below it, listing them is cheaper than asking.
const UNSIFTED: usize = 1 << 20;
/// How many times more overlaps a search may go through than it may keep.
const SIFTED_PER_KEPT: usize = 64;

/// Bounds the time and memory of a search, as overlaps can grow with the square of the shapes.
#[derive(Clone, Copy)]
pub struct Room<'a> {
    /// The most wanted pairs.
    pub pairs: usize,
    /// Whether a pair is wanted. One that is not may be listed all the same.
    pub wants: &'a (dyn Fn([u32; 2]) -> bool + Sync),
}

impl Room<'_> {
    /// No bound.
    pub const ENDLESS: Self = Self { pairs: usize::MAX, wants: &|_| true };

    /// Whether this many wanted pairs among this many overlaps fit.
    pub fn holds(&self, wanted: usize, overlaps: usize) -> bool {
        wanted <= self.pairs && overlaps / SIFTED_PER_KEPT <= self.pairs
    }
}

/// One worker's pairs, each as the lower shape above the higher.
#[derive(Default)]
pub(crate) struct Found {
    pub pairs: Vec<u64>,
    /// The first this many pairs are known to be wanted.
    pub wanted: usize,
    /// The overlaps that were not.
    pub dropped: usize,
    /// Whether it has more than the whole search has room for.
    pub is_full: bool,
}

impl Found {
    /// Adds a pair, unless both shapes are on one body.
    #[inline(always)]
    pub fn add(&mut self, directory: &Directory, a: u32, b: u32) {
        if directory.body(a) != directory.body(b) {
            self.pairs.push(u64::from(a.min(b)) << 32 | u64::from(a.max(b)));
        }
    }

    /// Call after every few pairs, and add no more once it is full.
    #[inline(always)]
    pub fn keep_within(&mut self, room: &Room<'_>) {
        if self.pairs.len() - self.wanted > UNSIFTED {
            self.sift(room);
        }
    }

    #[cold]
    pub fn sift(&mut self, room: &Room<'_>) {
        let is_unwanted = |pair: &mut u64| !(room.wants)(shapes_of(*pair));
        self.dropped += self.pairs.extract_if(self.wanted.., is_unwanted).count();
        self.wanted = self.pairs.len();
        self.is_full = !room.holds(self.wanted, self.wanted + self.dropped);
    }
}

#[inline(always)]
pub(crate) fn shapes_of(pair: u64) -> [u32; 2] {
    [(pair >> 32) as u32, pair as u32]
}
