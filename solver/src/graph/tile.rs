//! A tile: consecutive bodies of a group, and their constraints by stage and kind.
//!
//! The same worker starts on a tile in every stage, so the velocities that it writes stay in its cache.

use std::ops::Range;

use rockslide_core::{MAX_WIDTH, set_bits};

use super::colouring::OVERFLOW;
use super::partition::{Node, Partition};
use super::{ConstraintIndex, Kind, Tag};

/// The overflow comes first, then the colours in order.
pub(crate) const STAGES: usize = OVERFLOW as usize + 1;

/// One constraint's place in the order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub item: ConstraintIndex,
    /// The places of its bodies among their group's members.
    pub places: [u32; 2],
    /// Its stage, then its kind.
    batch: u16,
    pub(super) cell: u16,
}

impl Entry {
    #[inline(always)]
    pub(super) fn new(item: ConstraintIndex, tag: Tag, a: Node, b: Node) -> Self {
        let stage = if tag.colour() < OVERFLOW { tag.colour() + 1 } else { 0 };
        Self {
            item,
            places: [a.place, b.place],
            batch: stage as u16 * Kind::CODES as u16 + u16::from(tag.code()),
            cell: if b.exclusive() != 0 || a.place == Partition::AT_REST { b.cell } else { a.cell },
        }
    }
}

/// A tile's constraints of one stage and kind.
#[derive(Clone)]
pub(crate) struct Span {
    pub kind: Kind,
    /// Its part of the tile's entries.
    pub entries: Range<usize>,
    /// Its part of the tile's cache lines of lane data.
    pub lines: Range<usize>,
    /// Whether they may share bodies, and so run at width 1.
    pub is_overflow: bool,
}

pub(crate) struct Tile {
    /// Its part of its group's members. It starts a block of lanes.
    pub members: Range<usize>,
    pub(super) cells: Range<usize>,
    /// Its part of the schedule's entries.
    pub entries: Range<usize>,
    spans: Vec<Span>,
    /// The first span of each stage, and then the number of spans.
    first_spans: [u16; STAGES + 1],
}

impl Default for Tile {
    fn default() -> Self {
        Self { members: 0..0, cells: 0..0, entries: 0..0, spans: Vec::new(), first_spans: [0; STAGES + 1] }
    }
}

impl Tile {
    /// The spans of some stages.
    #[inline]
    pub fn spans(&self, stages: Range<usize>) -> &[Span] {
        &self.spans[self.first_spans[stages.start].into()..self.first_spans[stages.end].into()]
    }

    /// The cache lines of lane data that its constraints take.
    pub fn lines(&self) -> usize {
        self.spans.last().map_or(0, |span| span.lines.end)
    }

    /// Sorts its constraints into `entries`, stably. `words_of` sizes one lane of a kind.
    pub(super) fn arrange<'a>(
        &mut self,
        found: impl Iterator<Item = &'a [Entry]> + Clone,
        entries: &mut [Entry],
        words_of: &(dyn Fn(Kind) -> usize + Sync),
    ) {
        let (mut cursors, mut codes) = ([0u32; STAGES * Kind::CODES], 0u32);
        for entry in found.clone().flatten() {
            cursors[usize::from(entry.batch)] += 1;
            codes |= 1 << (usize::from(entry.batch) % Kind::CODES);
        }
        self.spans.clear();
        let (mut start, mut line) = (0, 0);
        for (stage, cursors) in cursors.chunks_exact_mut(Kind::CODES).enumerate() {
            self.first_spans[stage] = self.spans.len() as u16;
            for code in set_bits(codes) {
                let len = std::mem::replace(&mut cursors[code], start as u32) as usize;
                if len > 0 {
                    let kind = Kind::from_code(code as u8);
                    let lines = line..line + words_of(kind) * len.div_ceil(MAX_WIDTH);
                    line = lines.end;
                    self.spans.push(Span {
                        kind,
                        entries: start..start + len,
                        lines,
                        is_overflow: stage == 0,
                    });
                    start += len;
                }
            }
        }
        self.first_spans[STAGES] = self.spans.len() as u16;
        found.flatten().for_each(|entry| {
            let cursor = &mut cursors[usize::from(entry.batch)];
            entries[*cursor as usize] = *entry;
            *cursor += 1;
        });
    }
}
