//! A radix sort for words that differ in few bits.

use crate::node::resize_with_room;

const DIGIT_BITS: u32 = 10;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Below this many words, comparing is faster than counting.
const FEW: usize = 400;

/// Sorts words by their bits in `significant`. Words that tie must be in order already.
pub(crate) fn radix_sort(words: &mut [u64], significant: u64, spare: &mut Vec<u64>) {
    if words.len() >= FEW && spare.len() < words.len() {
        resize_with_room(spare, words.len(), 0);
    }
    radix_sort_within(words, significant, spare);
}

/// The same with borrowed room, which is at least as long.
pub fn radix_sort_within(words: &mut [u64], significant: u64, spare: &mut [u64]) {
    if words.len() < FEW {
        return words.sort_unstable();
    }
    let mut unsorted = significant & words.iter().fold(0, |varying, word| varying | word ^ words[0]);
    let (mut to, mut from) = (&mut spare[..words.len()], words);
    let mut in_spare = false;
    while unsorted != 0 {
        let shift = unsorted.trailing_zeros();
        let digit = |word: u64| (word >> shift) as usize % DIGITS;
        let mut starts = [0u32; DIGITS];
        from.iter().for_each(|&word| starts[digit(word)] += 1);
        starts.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        for &word in &*from {
            let next = &mut starts[digit(word)];
            to[*next as usize] = word;
            *next += 1;
        }
        unsorted &= !((DIGITS as u64 - 1) << shift);
        (from, to, in_spare) = (to, from, !in_spare);
    }
    if in_spare {
        to.copy_from_slice(from);
    }
}
