//! A column as its differences from an older one, whose words may since have shifted.
//!
//! The new column is cut into stretches, each of which lies over some place of the old. As in rsync (Tridgell and
//! Mackerras, 1996), those places are found through an index of the old column's blocks.

use rockslide_core::{Words, difference, sum};

use super::packing::{pack, unpack};
use super::{read_count, write_count};

/// A shorter match is not worth a stretch of its own.
const MATCH_LEN: usize = 16;

/// The first word of each stretch but the one at the start, with its place in the old column.
type Cuts = Vec<[usize; 2]>;

fn align(new: &[u32], old: &[u32]) -> Cuts {
    let slots = (2 * old.len() / MATCH_LEN).next_power_of_two();
    let slot_of = |words: &[u32]| {
        let hash = [0, 5, 10, 15]
            .into_iter()
            .fold(0_u64, |hash, at| (hash ^ u64::from(words[at])).wrapping_mul(0x9E37_79B9_7F4A_7C15));
        (hash >> 32) as usize & (slots - 1)
    };
    let mut index = vec![0; slots];
    for (number, block) in old.chunks_exact(MATCH_LEN).enumerate() {
        index[slot_of(block)] = number * MATCH_LEN;
    }
    let (mut cuts, mut at, mut over, mut settled) = (Cuts::new(), 0, 0, 0);
    while let Some(ahead) = new.get(at..at + MATCH_LEN) {
        let matches = |place: usize| {
            old.get(place..place + MATCH_LEN).is_some_and(|own| own[0] == ahead[0] && own == ahead)
        };
        if !matches(over) {
            let found = index[slot_of(ahead)];
            // A run of one word matches anywhere, and says nothing of where the rest lies.
            if !matches(found) || ahead.iter().all(|&word| word == ahead[0]) {
                (at, over) = (at + 1, over + 1);
                continue;
            }
            let back = new[settled..at]
                .iter()
                .rev()
                .zip(old[..found].iter().rev())
                .take_while(|(a, b)| a == b)
                .count();
            cuts.push([at - back, found - back]);
            over = found;
        }
        (at, over, settled) = (at + MATCH_LEN, over + MATCH_LEN, at + MATCH_LEN);
    }
    cuts
}

/// Combines each word with the one that it lies over, if any.
fn combine(
    words: &mut [u32],
    old: &[u32],
    cuts: &[[usize; 2]],
    with: impl Fn(u32, u32) -> u32,
) -> Option<()> {
    let ends = cuts.iter().map(|cut| cut[0]).chain([words.len()]);
    for (&[start, over], end) in [[0, 0]].iter().chain(cuts).zip(ends) {
        words
            .get_mut(start..end)?
            .iter_mut()
            .zip(old.get(over..)?)
            .for_each(|(word, &old)| *word = with(*word, old));
    }
    Some(())
}

/// Appends what turns the old column into the new, less its length.
pub(in crate::persist) fn write_splice(new: &Words, period: usize, old: &Words, bytes: &mut Vec<u8>) {
    let (mut words, old) = (new.to_vec(), old.to_vec());
    let cuts = align(&words, &old);
    combine(&mut words, &old, &cuts, difference);
    write_count(bytes, cuts.len());
    cuts.as_flattened().iter().for_each(|&place| write_count(bytes, place));
    let lead_len = words.iter().take_while(|&&word| word == 0).count();
    pack(&Words { lead: 0, lead_len, rest: words.split_off(lead_len) }, period, bytes);
}

/// Reads a column of a length that the caller has allowed.
pub(in crate::persist) fn read_splice(len: usize, old: &Words, bytes: &mut &[u8]) -> Option<Words> {
    let count = read_count(bytes).filter(|&count| count <= len / MATCH_LEN)?;
    let cuts: Cuts =
        (0..count).map(|_| Some([read_count(bytes)?, read_count(bytes)?])).collect::<Option<_>>()?;
    let mut words = unpack(len, bytes)?.to_vec();
    combine(&mut words, &old.to_vec(), &cuts, sum).map(|()| words.into())
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;

    use super::*;

    #[test]
    fn a_few_edits_anywhere_in_a_long_column_take_few_bytes() {
        let mut random = Random::new(2);
        for _ in 0..60 {
            let old: Vec<u32> = (0..100 + random.below(20_000)).map(|_| random.bits() as u32).collect();
            let mut new = old.clone();
            for _ in 0..4 {
                let at = random.below(new.len() - 20);
                new.splice(at..at + random.below(20), vec![random.bits() as u32; random.below(9)]);
            }
            let ([old, new], mut bytes) = ([old, new].map(Words::from), Vec::new());
            write_splice(&new, 1, &old, &mut bytes);
            assert!(bytes.len() < 600 + new.len() / 64, "{} bytes for {} words", bytes.len(), new.len());
            assert_eq!(read_splice(new.len(), &old, &mut &bytes[..]), Some(new));
        }
    }
}
