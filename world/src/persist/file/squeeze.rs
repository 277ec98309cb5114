//! Compressed content, and the limits on what it may claim to hold.

use rockslide_core::Error;
use rockslide_core::error::corrupt;
use snap::raw::{Decoder, Encoder, max_compress_len};

use super::{read_count, write_count};
use crate::check::ensure;

/// The most bytes that the columns of one compressed section may have.
pub(super) const MAX_DECLARED: usize = 1 << 30;
/// And the most for each byte of the section. A writer pads what it could make smaller.
const MAX_RATIO: usize = 256;
/// Snappy cannot do better.
const MAX_SNAPPY_RATIO: usize = 22;
/// The bytes that are compressed together. Snappy looks no farther back.
const BLOCK_LEN: usize = 1 << 16;

/// Appends the content of a section whose columns have `words` words. The reader has `free` of those already.
pub(in crate::persist) fn squeeze(plain: &[u8], words: usize, free: usize, bytes: &mut Vec<u8>) {
    let start = bytes.len();
    [words, plain.len()].into_iter().for_each(|count| write_count(bytes, count));
    // Snappy's encoder, unlike LZ4's, makes the same choices whatever the width of a pointer.
    let mut encoder = Encoder::new();
    let mut block = vec![0; max_compress_len(BLOCK_LEN.min(plain.len()))];
    bytes.reserve(plain.len());
    for some in plain.chunks(BLOCK_LEN) {
        let len = encoder.compress(some, &mut block).expect("the block has room for the worst case");
        write_count(bytes, len);
        bytes.extend(&block[..len]);
    }
    bytes.resize(bytes.len().max(start + words.saturating_sub(free).div_ceil(MAX_RATIO / 4)), 0);
}

/// The number of words that some content declares, if it may have so many.
pub(in crate::persist) fn declared_words(mut content: &[u8], free: usize) -> Result<usize, Error> {
    let most = content.len().saturating_mul(MAX_RATIO / 4).saturating_add(free);
    let words = read_count(&mut content).ok_or_else(malformed)?;
    ensure!(words <= most, "a section is oversized: it declares {words} words, and may have {most}");
    Ok(words)
}

/// What was compressed.
pub(in crate::persist) fn expand(mut content: &[u8]) -> Result<Vec<u8>, Error> {
    let len = read_count(&mut content).and_then(|_| read_count(&mut content)).ok_or_else(malformed)?;
    ensure!(len / MAX_SNAPPY_RATIO <= content.len(), "a section is oversized: it declares {len} bytes");
    let mut plain = vec![0; len];
    for some in plain.chunks_mut(BLOCK_LEN) {
        let block =
            read_count(&mut content).and_then(|len| content.split_off(..len)).ok_or_else(malformed)?;
        Decoder::new().decompress(block, some).ok().filter(|&len| len == some.len()).ok_or_else(malformed)?;
    }
    Ok(plain)
}

pub(in crate::persist) fn malformed() -> Error {
    corrupt("a column is oversized or malformed: it does not fit its section")
}
