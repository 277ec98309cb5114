//! A radix sort for words that differ in few bits.

use rockslide_jobs::{Team, each, pieces};

use crate::node::resize_with_room;

const DIGIT_BITS: u32 = 10;
const DIGITS: usize = 1 << DIGIT_BITS;
/// Below this many words, comparing is faster than counting.
const FEW: usize = 400;
/// Every share reads all the words, so more of them would not pay.
const MAX_SHARES: usize = 8;
const MIN_IN_SHARE: usize = 2048;
/// The words that are looked at to choose the shares.
const SAMPLES: usize = 128;

/// Sorts words by their bits in `significant`. Words that tie must be in order already.
pub(crate) fn radix_sort(team: &Team, words: &mut [u64], significant: u64, spare: &mut Vec<u64>) {
    if words.len() >= FEW && spare.len() < words.len() {
        resize_with_room(spare, words.len(), 0);
    }
    radix_sort_within(team, words, significant, spare);
}

/// The same with borrowed room, which is at least as long. Each worker sorts one range of values.
pub fn radix_sort_within(team: &Team, words: &mut [u64], significant: u64, spare: &mut [u64]) {
    let shares = (words.len() / MIN_IN_SHARE).min(team.workers()).min(MAX_SHARES);
    if shares < 2 {
        if sort_by_digits(words, significant, spare) {
            words.copy_from_slice(&spare[..words.len()]);
        }
        return;
    }
    let mut samples: [u64; SAMPLES] = std::array::from_fn(|index| words[index * (words.len() / SAMPLES)]);
    samples.sort_unstable();
    let least_of = |share: usize| if share == 0 { 0 } else { samples[share * SAMPLES / shares] };
    let mut bounds = [words.len() as u32; MAX_SHARES + 1];
    team.for_each_part(each(&mut bounds[..shares]), |share, start, _| {
        let least = least_of(share);
        *start = if least == 0 { 0 } else { words.iter().filter(|&&word| word < least).count() as u32 };
    });
    let bounds = &bounds[..=shares];
    team.for_each_part(pieces(spare, bounds), |share, own, _| {
        let (least, mut len) = (least_of(share), 0);
        let greatest = if share + 1 < shares { least_of(share + 1).saturating_sub(1) } else { u64::MAX };
        // The words of other shares come at random, so they are written and overwritten to spare a branch.
        for &word in &*words {
            let Some(place) = own.get_mut(len) else { break };
            *place = word;
            len += usize::from((least <= word) & (word <= greatest));
        }
    });
    team.for_each_part((pieces(spare, bounds), pieces(words, bounds)), |_, (own, sorted), _| {
        if !sort_by_digits(own, significant, sorted) {
            sorted.copy_from_slice(own);
        }
    });
}

/// Returns whether the result is in `spare`.
fn sort_by_digits(words: &mut [u64], significant: u64, spare: &mut [u64]) -> bool {
    if words.len() < FEW {
        words.sort_unstable();
        return false;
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
    in_spare
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;
    use rockslide_jobs::Jobs;

    use super::*;

    #[test]
    fn any_team_sorts_distinct_repeated_and_extreme_words() {
        let mut random = Random::new(1);
        for threads in [1, 2, 3, 9] {
            let jobs = Jobs::oversubscribed(threads).unwrap();
            for (len, values) in [(0, 1), (399, 50), (5000, 1), (5000, 2), (20_001, 7), (20_001, 1 << 30)] {
                for flipped in [0, u64::MAX] {
                    let mut words: Vec<u64> =
                        (0..len).map(|_| (random.below(values) as u64 * 0x1_0001_0001) ^ flipped).collect();
                    let mut expected = words.clone();
                    expected.sort_unstable();
                    jobs.run(true, |team| radix_sort(team, &mut words, u64::MAX, &mut Vec::new()));
                    assert!(words == expected, "{len} words of {values} values on {threads} threads");
                }
            }
        }
    }
}
