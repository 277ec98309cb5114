//! Columns in few bits, in a form that Snappy shortens further.
//!
//! A field that has several words in each record is taken apart into *strands*, one for each. A strand is packed in blocks
//! of 64: as it is or as differences, without its zeros, and in as many bits as its range needs.

use rockslide_core::{Kernel, Lanes, Simd, Words, difference, sum};

use super::{read_array, read_count, write_count};

const BLOCK_LEN: usize = 64;
const MAX_STRANDS: usize = 16;
/// The head of a block is one of these, or its width in bits with any of the flags below.
const ZEROS: u8 = 63;
const HAS_MASK: u8 = 64;
const IS_DIFFERENCE: u8 = 128;

type Block = [u32; BLOCK_LEN];

/// What the words of a block that are not zero take.
#[derive(Clone, Copy)]
struct Spread {
    count: u32,
    least: u32,
    width: u32,
}

impl Spread {
    #[inline(always)]
    fn of(block: &[u32]) -> Self {
        // Zero wraps to the greatest.
        let below = block.iter().fold(u32::MAX, |least, word| least.min(word.wrapping_sub(1)));
        let greatest = block.iter().fold(0, |greatest, &word| greatest.max(word));
        let (count, least) = (block.iter().map(|&word| u32::from(word != 0)).sum(), below.wrapping_add(1));
        Self { count, least, width: u32::BITS - (greatest - least).leading_zeros() }
    }

    fn bits(self, len: usize) -> u32 {
        let mask = if self.count as usize == len { 0 } else { u64::BITS };
        if self.count == 0 { 0 } else { u32::BITS + mask + self.count * self.width }
    }
}

/// Appends a column, less its length. `period` is the number of its words in each record.
pub(super) fn pack(words: &Words, period: usize, bytes: &mut Vec<u8>) {
    write_count(bytes, words.lead_len);
    if words.lead_len > 0 {
        write_count(bytes, words.lead as usize);
    }
    if words.rest.is_empty() {
        return;
    }
    let strands = if period <= MAX_STRANDS && words.rest.len() >= 4 * period { period.max(1) } else { 1 };
    bytes.push(strands as u8);
    Simd::Auto.run(Strands { words: &words.rest, strands, bytes });
}

/// Packs all strands. It is a kernel only so that its loops are compiled for the widest registers.
struct Strands<'a> {
    words: &'a [u32],
    strands: usize,
    bytes: &'a mut Vec<u8>,
}

impl Kernel for Strands<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let Self { words, strands, bytes } = self;
        for strand in 0..strands {
            // The word before a block, and then the block.
            let mut run = [0; 1 + BLOCK_LEN];
            for some in words[strand..].chunks(BLOCK_LEN * strands) {
                let len = some.len().div_ceil(strands);
                run[0] = run[BLOCK_LEN];
                if strands == 1 {
                    run[1..=len].copy_from_slice(some);
                } else {
                    run[1..=len]
                        .iter_mut()
                        .enumerate()
                        .for_each(|(place, word)| *word = some[place * strands]);
                }
                // With its sign at the low end, a float is ordered by magnitude.
                let [mut plain, mut steps]: [Block; 2] = [[0; BLOCK_LEN]; 2];
                for place in 0..BLOCK_LEN {
                    plain[place] = run[place + 1].rotate_left(1);
                    steps[place] = difference(run[place + 1], run[place]).rotate_left(1);
                }
                let spreads = [Spread::of(&plain[..len]), Spread::of(&steps[..len])];
                if spreads[1].bits(len) < spreads[0].bits(len) {
                    pack_block(&mut steps[..len], spreads[1], IS_DIFFERENCE, bytes);
                } else {
                    pack_block(&mut plain[..len], spreads[0], 0, bytes);
                }
            }
        }
    }
}

#[inline(always)]
fn pack_block(block: &mut [u32], Spread { count, least, width }: Spread, flag: u8, bytes: &mut Vec<u8>) {
    if count == 0 {
        return bytes.push(flag | ZEROS);
    }
    let has_mask = (count as usize) < block.len();
    bytes.push(flag | width as u8 | if has_mask { HAS_MASK } else { 0 });
    if has_mask {
        let (mut mask, mut kept) = (0_u64, 0);
        for place in 0..block.len() {
            let word = block[place];
            block[kept] = word;
            (mask, kept) = (mask | u64::from(word != 0) << place, kept + usize::from(word != 0));
        }
        bytes.extend(mask.to_le_bytes());
    }
    bytes.extend(least.to_le_bytes());
    let (mut packed, mut pending, mut end) = ([0; 4 * BLOCK_LEN + 8], 0_u64, 0);
    for word in &block[..count as usize] {
        pending |= u64::from(word - least) << (end % 8);
        packed[end / 8..][..8].copy_from_slice(&pending.to_le_bytes());
        pending >>= (end % 8 + width as usize) & !7;
        end += width as usize;
    }
    bytes.extend(&packed[..end.div_ceil(8)]);
}

/// Reads a column of a length that the caller has allowed.
pub(super) fn unpack(len: usize, bytes: &mut &[u8]) -> Option<Words> {
    let lead_len = read_count(bytes)?;
    let lead = if lead_len > 0 { read_count(bytes)?.try_into().ok()? } else { 0 };
    let mut rest = vec![0; len.checked_sub(lead_len)?];
    let strands =
        if rest.is_empty() { 0 } else { usize::from(*bytes.split_off_first().filter(|&&count| count > 0)?) };
    for strand in 0..strands {
        let mut last = 0;
        for some in rest.get_mut(strand..)?.chunks_mut(BLOCK_LEN * strands) {
            let (len, head) = (some.len().div_ceil(strands), *bytes.split_off_first()?);
            let block = &mut unpack_block(head & !IS_DIFFERENCE, len, bytes)?[..len];
            if head & IS_DIFFERENCE != 0 {
                for word in block.iter_mut() {
                    last = sum(*word, last);
                    *word = last;
                }
            }
            last = block[len - 1];
            if strands == 1 {
                some.copy_from_slice(block);
            } else {
                block.iter().enumerate().for_each(|(place, &word)| some[place * strands] = word);
            }
        }
    }
    Some(Words { lead, lead_len, rest })
}

#[inline]
fn unpack_block(head: u8, len: usize, bytes: &mut &[u8]) -> Option<Block> {
    let (mut block, width) = ([0; BLOCK_LEN], usize::from(head & !HAS_MASK));
    if head == ZEROS {
        return Some(block);
    }
    let all = u64::MAX >> (BLOCK_LEN - len);
    let mut mask = if head & HAS_MASK == 0 { all } else { u64::from_le_bytes(read_array(bytes)?) };
    let (least, count) = (u32::from_le_bytes(read_array(bytes)?), mask.count_ones() as usize);
    let own = bytes.split_off(..(count * width).div_ceil(8)).filter(|_| width <= 32 && mask <= all)?;
    let mut packed = [0; 4 * BLOCK_LEN + 8];
    packed[..own.len()].copy_from_slice(own);
    for start in (0..count).map(|place| place * width) {
        let bits =
            u64::from_le_bytes(*packed[start / 8..].first_chunk()?) >> (start % 8) & ((1 << width) - 1);
        block[mask.trailing_zeros() as usize % BLOCK_LEN] = least.wrapping_add(bits as u32).rotate_right(1);
        mask &= mask - 1;
    }
    Some(block)
}

#[cfg(test)]
mod tests {
    use rockslide_core::Random;

    use super::*;

    #[test]
    fn any_column_comes_back_and_no_damage_panics() {
        let mut random = Random::new(1);
        for _ in 0..3000 {
            let (shift, zeros, step) = (32 + random.below(32), random.below(5), random.below(3) as u32);
            let mut words = Words { lead: 7, lead_len: random.below(3), rest: Vec::new() };
            for place in 0..random.below(400) as u32 {
                let word = ((random.bits() >> shift) as u32).wrapping_add(step * place);
                words.rest.push(if random.below(4) < zeros { 0 } else { word });
            }
            let mut bytes = Vec::new();
            pack(&words, random.below(20), &mut bytes);
            let mut rest = &bytes[..];
            assert_eq!(unpack(words.len(), &mut rest).unwrap().to_vec(), words.to_vec());
            assert!(rest.is_empty());
            let place = random.below(bytes.len());
            bytes[place] = random.bits() as u8;
            assert!(unpack(words.len(), &mut &bytes[..]).is_none_or(|other| other.len() == words.len()));
        }
    }
}
