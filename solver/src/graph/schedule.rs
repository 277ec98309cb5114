//! The order of solving: groups, in each its colours, and in each colour spans of one kind.

use std::ops::Range;

use rockslide_core::MAX_WIDTH;

use super::colouring::{COLOURS, OVERFLOW, colour};
use super::partition::Partition;
use super::{Group, Item, Kind, Links, TABLES, Tag};

/// The most constraints that a worker claims at once.
const SPAN_LEN: usize = 512;
/// A colour with fewer constraints is not worth a barrier.
const SHARED_STAGE_LEN: usize = 128;

/// One constraint's place in the order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    pub item: Item,
    /// The places of its bodies among their group's members.
    pub places: [u32; 2],
    /// Its stage within the group, then its kind.
    pub(super) batch: u16,
    pub(super) group: u16,
}

impl Entry {
    const BATCHES: usize = (COLOURS as usize + 1) * Kind::CODES;

    /// The overflow comes first, then the colours in order.
    #[inline(always)]
    pub(super) fn batch_of(tag: Tag) -> u16 {
        let stage = if tag.colour() < OVERFLOW { tag.colour() + 1 } else { 0 };
        stage as u16 * Kind::CODES as u16 + u16::from(tag.code())
    }

    fn stage(&self) -> usize {
        self.batch as usize / Kind::CODES
    }
}

/// Constraints of one kind and colour that one worker solves.
#[derive(Clone)]
pub(crate) struct Span {
    pub kind: Kind,
    pub entries: Range<usize>,
    /// Whether they may share bodies, and so run at width 1.
    pub one_by_one: bool,
}

/// Spans that must finish before the next stage starts.
#[derive(Clone)]
pub(crate) struct Stage {
    pub spans: Range<usize>,
    /// Whether its spans share no dynamic body, and are worth spreading over workers.
    pub parallel: bool,
}

/// Reused for as long as no constraint or awake body comes or goes.
#[derive(Default)]
pub(crate) struct Schedule {
    pub partition: Partition,
    pub entries: Vec<Entry>,
    pub spans: Vec<Span>,
    pub stages: Vec<Stage>,
    /// The cache lines of lane data before each span, and after the last.
    pub lines: Vec<u32>,
    /// The colours in use, as a mask.
    pub colours: u32,
    unsorted: Vec<Entry>,
    numbers: Vec<u32>,
}

impl Schedule {
    /// Colours and orders the constraints of the partition. `words_of` sizes one lane of a kind.
    pub fn build(
        &mut self,
        links: &[Links<'_>; TABLES],
        tags: [&mut [Tag]; TABLES],
        workers: usize,
        words_of: impl Fn(Kind) -> usize,
    ) {
        let Self { partition, entries, unsorted, numbers, .. } = self;
        colour(&mut partition.nodes, links, tags, unsorted, numbers);
        sort_stably(unsorted, entries, numbers, Entry::BATCHES, |entry| entry.batch);
        if partition.groups.len() > 1 {
            std::mem::swap(unsorted, entries);
            sort_stably(unsorted, entries, numbers, partition.groups.len(), |entry| entry.group);
        }

        self.spans.clear();
        self.stages.clear();
        self.lines.clear();
        self.lines.push(0);
        self.colours = 0;
        let mut start = 0;
        for number in 0..self.partition.groups.len() {
            let end = start + self.entries[start..].partition_point(|entry| entry.group as usize == number);
            let first_stage = self.stages.len();
            let workers = if self.partition.groups[number].shared { workers } else { 1 };
            while start < end {
                let stage = self.entries[start].stage();
                let len = self.entries[start..end].partition_point(|entry| entry.stage() == stage);
                self.add_stage(start..start + len, workers, &words_of, first_stage);
                start += len;
            }
            self.partition.groups[number].stages = first_stage..self.stages.len();
        }
    }

    fn add_stage(
        &mut self,
        mut rest: Range<usize>,
        workers: usize,
        words_of: impl Fn(Kind) -> usize,
        first_stage: usize,
    ) {
        let stage = self.entries[rest.start].stage();
        let one_by_one = stage == 0;
        self.colours |= (1u64 << stage >> 1) as u32;
        let parallel = !one_by_one && rest.len() >= SHARED_STAGE_LEN;
        let shares = if parallel { rest.len().div_ceil(SPAN_LEN * workers) * workers } else { 1 };
        let span_len = rest.len().div_ceil(shares).next_multiple_of(MAX_WIDTH);

        let first_span = self.spans.len();
        while !rest.is_empty() {
            let candidates = &self.entries[rest.start..rest.end.min(rest.start + span_len)];
            let batch = candidates[0].batch;
            let len = candidates.partition_point(|entry| entry.batch == batch);
            let kind = Kind::from_code((batch as usize % Kind::CODES) as u8);
            self.lines.push(self.lines[self.spans.len()] + (words_of(kind) * len.div_ceil(MAX_WIDTH)) as u32);
            self.spans.push(Span { kind, entries: rest.start..rest.start + len, one_by_one });
            rest.start += len;
        }
        match self.stages[first_stage..].last_mut() {
            Some(last) if !last.parallel && !parallel => last.spans.end = self.spans.len(),
            _ => self.stages.push(Stage { spans: first_span..self.spans.len(), parallel }),
        }
    }

    /// The spans of a group.
    pub fn spans_of(&self, group: &Group) -> Range<usize> {
        let stages = &self.stages[group.stages.clone()];
        stages.first().zip(stages.last()).map_or(0..0, |(first, last)| first.spans.start..last.spans.end)
    }

    pub fn memory_bytes(&self) -> usize {
        (self.entries.capacity() + self.unsorted.capacity()) * size_of::<Entry>()
            + self.partition.memory_bytes()
    }
}

/// A counting sort by a key below `keys`.
fn sort_stably(
    from: &[Entry],
    to: &mut Vec<Entry>,
    cursors: &mut Vec<u32>,
    keys: usize,
    key: impl Fn(&Entry) -> u16,
) {
    cursors.clear();
    cursors.resize(keys, 0);
    let cursors = cursors.as_mut_slice();
    for entry in from {
        cursors[key(entry) as usize] += 1;
    }
    let mut start = 0;
    for cursor in cursors.iter_mut() {
        start += std::mem::replace(cursor, start);
    }
    to.resize(from.len(), Entry::default());
    for entry in from {
        let cursor = &mut cursors[key(entry) as usize];
        to[*cursor as usize] = *entry;
        *cursor += 1;
    }
}
