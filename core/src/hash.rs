//! A hash of state that is the same on every target. It detects desyncs, not attackers.

use crate::Record;

/// Accumulates a state hash.
#[derive(Clone, Debug, Default)]
pub struct StateHasher {
    /// Four chains, so that long columns are not bound by the latency of one.
    chains: [u64; 4],
}

/// One-to-one in each argument, so a single changed word always changes the hash.
#[inline(always)]
fn mix(chain: u64, value: u64) -> u64 {
    let product = (chain ^ value).wrapping_add(0x2545_F491_4F6C_DD1D).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    product ^ (product >> 29)
}

impl StateHasher {
    /// Adds a number.
    #[inline]
    pub fn number(&mut self, value: u64) {
        self.chains[0] = mix(self.chains[0], value);
    }

    /// Adds a column of records, and its length.
    #[inline]
    pub fn records<T: Record>(&mut self, records: &[T]) {
        self.words(bytemuck::cast_slice(records));
        self.number(records.len() as u64);
    }

    #[inline]
    fn words(&mut self, words: &[u32]) {
        let (groups, rest) = words.as_chunks::<8>();
        for group in groups {
            for (chain, pair) in self.chains.iter_mut().zip(group.as_chunks::<2>().0) {
                *chain = mix(*chain, u64::from(pair[0]) | u64::from(pair[1]) << 32);
            }
        }
        for &word in rest {
            self.number(word.into());
        }
    }

    /// The hash of everything added.
    pub fn finish(&self) -> u64 {
        self.chains.iter().fold(0, |hash, &chain| mix(mix(hash, chain), 0))
    }
}

/// State that can be hashed.
pub trait StateHash {
    /// Adds everything in `self` that steers the future.
    fn hash_state(&self, hasher: &mut StateHasher);

    /// The hash of `self` alone.
    fn state_hash(&self) -> u64 {
        let mut hasher = StateHasher::default();
        self.hash_state(&mut hasher);
        hasher.finish()
    }
}

impl<T: Record> StateHash for T {
    #[inline]
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(std::slice::from_ref(self));
    }
}

impl<T: Record> StateHash for Vec<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(self);
    }
}
