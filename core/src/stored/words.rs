//! The content of a column.

/// A list of words. Most columns repeat one value throughout, so a run at the start takes no room.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Words {
    /// The word that the list starts with.
    pub lead: u32,
    /// How often, before `rest`.
    pub lead_len: usize,
    /// The others.
    pub rest: Vec<u32>,
}

impl Words {
    /// Their number.
    #[inline]
    pub fn len(&self) -> usize {
        self.lead_len + self.rest.len()
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Appends a word some number of times.
    #[inline]
    pub fn repeat(&mut self, word: u32, count: usize) {
        if self.rest.is_empty() && (self.lead_len == 0 || self.lead == word) {
            (self.lead, self.lead_len) = (word, self.lead_len + count);
        } else {
            self.rest.resize(self.rest.len() + count, word);
        }
    }

    /// Appends all of another list.
    pub fn append(&mut self, mut other: Self) {
        if self.is_empty() {
            *self = other;
        } else {
            self.repeat(other.lead, other.lead_len);
            self.rest.append(&mut other.rest);
        }
    }

    /// The word at a place, which must exist.
    #[inline]
    pub fn at(&self, place: usize) -> u32 {
        place.checked_sub(self.lead_len).map_or(self.lead, |place| self.rest[place])
    }

    /// All of them.
    pub fn to_vec(&self) -> Vec<u32> {
        std::iter::repeat_n(self.lead, self.lead_len).chain(self.rest.iter().copied()).collect()
    }
}

impl From<Vec<u32>> for Words {
    fn from(rest: Vec<u32>) -> Self {
        Self { rest, ..Self::default() }
    }
}

/// `word - guess`, with its sign in the top bit and its size in the others, as a float has them.
#[inline(always)]
pub fn difference(word: u32, guess: u32) -> u32 {
    fold(word.wrapping_sub(guess))
}

/// The word that has this [`difference`] from a guess.
#[inline(always)]
pub fn sum(difference: u32, guess: u32) -> u32 {
    fold(difference).wrapping_add(guess)
}

/// Inverts the other bits if the top one is set. It is its own inverse.
#[inline(always)]
fn fold(word: u32) -> u32 {
    word ^ (word.cast_signed() >> 31).cast_unsigned() >> 1
}
