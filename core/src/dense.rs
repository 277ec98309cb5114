//! A dense column of state, whose copies skip it while it does not change.

use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::Pod;

use crate::lanes::{copy_into_cache, copy_past_cache};
use crate::{Columns, Error, Record, StateHash, StateHasher, Stored};

/// The stamp of a column that was written since it was last copied.
const WRITTEN: u64 = 0;
/// The bit of a stamp that says that the items came by a copy.
const COPIED: u64 = 1;
/// Fewer bytes do not crowd a cache.
const WORTH_STREAMING: usize = 1 << 16;

static NEXT_STAMP: AtomicU64 = AtomicU64::new(2 * COPIED);

/// A `Vec` that knows whether a copy of it is still good. Any mutable use counts as a change.
#[derive(Debug)]
pub struct Dense<T> {
    items: Vec<T>,
    /// Columns with one stamp, give or take [`COPIED`], hold the same items.
    stamp: AtomicU64,
}

impl<T> Dense<T> {
    /// Gives back the room that the items do not fill. That is no change to them.
    pub fn shrink_to_fit(&mut self) {
        self.items.shrink_to_fit();
    }

    /// The stamp that a copy of the present items takes.
    fn stamp_of_copy(&self) -> u64 {
        let fresh = |stamp| (stamp == WRITTEN).then(|| NEXT_STAMP.fetch_add(2 * COPIED, Relaxed));
        _ = self.stamp.fetch_update(Relaxed, Relaxed, fresh);
        self.stamp.load(Relaxed) | COPIED
    }
}

impl<T: Pod> Clone for Dense<T> {
    fn clone(&self) -> Self {
        Self { items: self.items.clone(), stamp: self.stamp_of_copy().into() }
    }

    fn clone_from(&mut self, source: &Self) {
        let (old, new) = (*self.stamp.get_mut(), source.stamp_of_copy());
        if old | COPIED == new {
            return;
        }
        if size_of_val(source.as_slice()) < WORTH_STREAMING {
            self.items.clone_from(source);
        } else {
            // What only ever receives copies is a snapshot, which should not push the world out of the cache.
            let copy = if old & COPIED != 0 { copy_past_cache } else { copy_into_cache };
            self.items.resize(source.len(), T::zeroed());
            copy(bytemuck::cast_slice_mut(&mut self.items), bytemuck::cast_slice(source));
        }
        *self.stamp.get_mut() = new;
    }
}

impl<T> Deref for Dense<T> {
    type Target = Vec<T>;
    #[inline(always)]
    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for Dense<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Vec<T> {
        *self.stamp.get_mut() = WRITTEN;
        &mut self.items
    }
}

impl<'a, T> IntoIterator for &'a Dense<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;
    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<T> From<Vec<T>> for Dense<T> {
    fn from(items: Vec<T>) -> Self {
        Self { items, stamp: WRITTEN.into() }
    }
}

impl<T> Default for Dense<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Record> StateHash for Dense<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.items.hash_state(hasher);
    }
}

impl<T: Stored> Stored for Dense<T> {
    fn store(&self, out: &mut Columns) {
        self.items.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Vec::load(input).map(Self::from)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_equal_their_sources_through_any_mix_of_writes_and_copies() {
        let mut columns: [Dense<u32>; 3] = Default::default();
        let (mut plain, mut seed) = ([const { Vec::new() }; 3], 1_u32);
        for _ in 0..400 {
            seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            let (to, action) = ((seed >> 8) as usize % 3, seed >> 29);
            let from = (to + 1 + (seed >> 20) as usize % 2) % 3;
            let [target, source] = columns.get_disjoint_mut([to, from]).unwrap();
            match action {
                0 | 1 => {
                    plain[to] = (0..(seed >> 12) % 40_000).map(|index| index ^ seed).collect();
                    **target = plain[to].clone();
                }
                2 => (*target, plain[to]) = (source.clone(), plain[from].clone()),
                _ => {
                    target.clone_from(source);
                    plain[to] = plain[from].clone();
                }
            }
            assert!(columns.iter().zip(&plain).all(|(column, plain)| **column == *plain));
        }
    }
}
