//! A column of state of which a step rewrites only some items.

use std::ops::{Deref, Index, IndexMut, Range};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use rockslide_core::{Columns, Error, StateHash, StateHasher, Stored};

use crate::store::heap::{Field, Heap, ListOfOwners};

/// A stamp or hash that has not been needed since its block was written.
const UNKNOWN: u64 = 0;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(UNKNOWN + 1);

#[derive(Default)]
struct Block {
    /// Blocks with one stamp hold the same items.
    stamp: AtomicU64,
    hash: AtomicU64,
}

impl Block {
    /// The stamp that a copy of the present items takes.
    #[inline]
    fn stamp(&self) -> u64 {
        let fresh = |stamp| (stamp == UNKNOWN).then(|| NEXT_STAMP.fetch_add(1, Relaxed));
        _ = self.stamp.fetch_update(Relaxed, Relaxed, fresh);
        self.stamp.load(Relaxed)
    }
}

/// A `Vec` whose copies and hashes skip each block of `LEN` items that has not changed.
///
/// Unlike pages, it shares nothing, so a write after a save allocates nothing. Mutable indexing counts as a change.
pub(crate) struct Tracked<T, const LEN: usize> {
    items: Vec<T>,
    blocks: Vec<Block>,
}

impl<T, const LEN: usize> Tracked<T, LEN> {
    /// Appends defaults until there are at least `len` items.
    pub fn grow_to(&mut self, len: usize)
    where
        T: Default,
    {
        let old = self.items.len();
        if old < len {
            self.items.resize_with(len, T::default);
            self.blocks.resize_with(len.div_ceil(LEN), Block::default);
            self.blocks[old / LEN] = Block::default();
        }
    }

    /// Drops the items from `len` on, with their memory.
    pub fn truncate(&mut self, len: usize) {
        self.items.truncate(len);
        self.items.shrink_to_fit();
        self.blocks.truncate(len / LEN);
        self.blocks.resize_with(self.items.len().div_ceil(LEN), Block::default);
        self.blocks.shrink_to_fit();
    }
}

impl<T, const LEN: usize> Default for Tracked<T, LEN> {
    fn default() -> Self {
        Self { items: Vec::new(), blocks: Vec::new() }
    }
}

impl<T, const LEN: usize> Deref for Tracked<T, LEN> {
    type Target = [T];
    #[inline]
    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T, const LEN: usize> Index<usize> for Tracked<T, LEN> {
    type Output = T;
    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.items[index]
    }
}

impl<T, const LEN: usize> IndexMut<usize> for Tracked<T, LEN> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        self.blocks[index / LEN] = Block::default();
        &mut self.items[index]
    }
}

impl<T, const LEN: usize> Index<Range<usize>> for Tracked<T, LEN> {
    type Output = [T];
    #[inline]
    fn index(&self, range: Range<usize>) -> &[T] {
        &self.items[range]
    }
}

impl<T, const LEN: usize> IndexMut<Range<usize>> for Tracked<T, LEN> {
    #[inline]
    fn index_mut(&mut self, range: Range<usize>) -> &mut [T] {
        self.blocks[range.start / LEN..range.end.div_ceil(LEN)].fill_with(Block::default);
        &mut self.items[range]
    }
}

impl<T: Clone + Default, const LEN: usize> Clone for Tracked<T, LEN> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        self.items.resize_with(source.items.len(), T::default);
        self.blocks.resize_with(source.blocks.len(), Block::default);
        for (number, (own, other)) in self.blocks.iter_mut().zip(&source.blocks).enumerate() {
            let stamp = other.stamp();
            if *own.stamp.get_mut() != stamp {
                let items = number * LEN..source.items.len().min((number + 1) * LEN);
                self.items[items.clone()].clone_from_slice(&source.items[items]);
                *own = Block { stamp: stamp.into(), hash: other.hash.load(Relaxed).into() };
            }
        }
    }
}

impl<T: StateHash, const LEN: usize> StateHash for Tracked<T, LEN> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        for (block, items) in self.blocks.iter().zip(self.items.chunks(LEN)) {
            if block.hash.load(Relaxed) == UNKNOWN {
                let mut hasher = StateHasher::default();
                items.iter().for_each(|item| item.hash_state(&mut hasher));
                block.hash.store(hasher.finish(), Relaxed);
            }
            hasher.number(block.hash.load(Relaxed));
        }
        hasher.number(self.items.len() as u64);
    }
}

impl<T: Stored, const LEN: usize> Stored for Tracked<T, LEN> {
    fn store(&self, out: &mut Columns) {
        self.items.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let items = Vec::<T>::load(input)?;
        let blocks = items.len().div_ceil(LEN);
        input.spend::<Block>(blocks)?;
        Ok(Self { items, blocks: std::iter::repeat_with(Block::default).take(blocks).collect() })
    }
}

impl<T, const LEN: usize> Heap for Tracked<T, LEN> {
    fn heap_bytes(&self) -> usize {
        self.items.heap_bytes() + self.blocks.heap_bytes()
    }
}

impl<T: Heap, const LEN: usize> ListOfOwners for &&Field<'_, Tracked<T, LEN>> {
    fn bytes(&self) -> usize {
        self.0.heap_bytes() + self.0.iter().map(T::heap_bytes).sum::<usize>()
    }
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;

    use super::*;

    #[test]
    fn copies_and_hashes_are_true_through_any_mix_of_writes_and_copies() {
        let mut columns: [Tracked<u32, 4>; 3] = Default::default();
        let (mut plain, mut random) = ([const { Vec::new() }; 3], Random::new(1));
        for round in 1..2000 {
            let to = random.below(3);
            let from = (to + 1 + random.below(2)) % 3;
            let [target, source] = columns.get_disjoint_mut([to, from]).unwrap();
            let (start, len) = (random.below(target.len().max(1)), target.len());
            match random.below(4) {
                0 => {
                    target.grow_to(len + random.below(3));
                    plain[to].resize(target.len(), 0);
                }
                1 if len > 0 => (target[start], plain[to][start]) = (round, round),
                2 => {
                    target[start..len.min(start + 6)].fill(round);
                    plain[to][start..len.min(start + 6)].fill(round);
                }
                _ => {
                    target.clone_from(source);
                    plain[to] = plain[from].clone();
                }
            }
            let mut fresh = Tracked::<u32, 4>::default();
            fresh.grow_to(plain[to].len());
            fresh[0..plain[to].len()].copy_from_slice(&plain[to]);
            assert_eq!((&**target, target.state_hash()), (&*fresh, fresh.state_hash()));
        }
    }
}
