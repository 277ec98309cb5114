//! Copies of more bytes than the near caches hold.

use bytemuck::{Pod, Zeroable};

use super::prefetch;

/// The runs of a copy that advance together. One alone leaves the core waiting at every page.
const RUNS: usize = 4;
const LINES_AHEAD: usize = 16;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([u8; 64]);

/// Copies between slices of one length, with `put` for whole cache lines of the target.
#[inline(always)]
fn copy_by_lines(target: &mut [u8], source: &[u8], put: impl Fn(&mut Line, [u8; 64])) {
    let (head, lines, tail) = bytemuck::pod_align_to_mut::<u8, Line>(target);
    let (first, rest) = source.split_at(head.len());
    let (middle, last) = rest.as_chunks();
    head.copy_from_slice(first);
    tail.copy_from_slice(last);
    let run_len = lines.len().div_ceil(RUNS);
    for step in 0..run_len {
        for index in (0..RUNS).map(|run| run * run_len + step) {
            if let (Some(line), Some(&bytes)) = (lines.get_mut(index), middle.get(index)) {
                prefetch(middle.as_ptr().wrapping_add(index + LINES_AHEAD));
                put(line, bytes);
            }
        }
    }
}

/// Copies between slices of one length, for a target that is about to be used.
pub(crate) fn copy_into_cache(target: &mut [u8], source: &[u8]) {
    copy_by_lines(target, source, |line, bytes| {
        prefetch(std::ptr::from_ref(line).wrapping_add(LINES_AHEAD));
        line.0 = bytes;
    });
}

/// Copies between slices of one length, without bringing the target into the cache if the CPU can.
pub(crate) fn copy_past_cache(target: &mut [u8], source: &[u8]) {
    #[cfg(all(target_arch = "x86_64", not(miri)))]
    {
        use std::arch::x86_64::{__m128i, _mm_sfence, _mm_stream_si128};
        copy_by_lines(target, source, |line, bytes| {
            let words: &mut [__m128i; 4] = bytemuck::cast_mut(line);
            for (word, value) in words.iter_mut().zip(bytemuck::cast::<_, [__m128i; 4]>(bytes)) {
                // SAFETY: every x86-64 has the instruction, the word is aligned and ours, and the fence follows.
                unsafe { _mm_stream_si128(word, value) }
            }
        });
        // SAFETY: every x86-64 has the instruction.
        unsafe { _mm_sfence() }
    }
    #[cfg(not(all(target_arch = "x86_64", not(miri))))]
    copy_into_cache(target, source);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_are_exact_at_any_length_and_alignment() {
        let source: Vec<u8> = (0..1000).map(|index| (index % 251 + 1) as u8).collect();
        for copy in [copy_into_cache, copy_past_cache] {
            for (len, start) in (0..900).flat_map(|len| [(len, len % 64), (len, 7 * len % 61)]) {
                let (mut target, mut expected) = ([0; 1000], [0; 1000]);
                copy(&mut target[start..start + len], &source[3..3 + len]);
                expected[start..start + len].copy_from_slice(&source[3..3 + len]);
                assert_eq!(target, expected);
            }
        }
    }
}
