//! Colouring: no two constraints of a colour share a dynamic body, so they can be solved at once.
//!
//! A constraint keeps its colour from step to step, which keeps the order of solving steady. The stored
//! colour is checked here and never believed, so removing a constraint needs no bookkeeping, and no
//! stored value can make two threads write one body.

use std::ops::Range;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use rockslide_jobs::{Team, chunks, each};

use super::partition::{Node, Partition};
use super::{ConstraintIndex, Entry, Links, TABLES, Tag};

/// Stands for "no colour was free". Such constraints are solved one by one.
pub(super) const OVERFLOW: u32 = u32::BITS;
/// Constraints between two dynamic bodies leave the last colours free.
const BETWEEN_DYNAMIC: u32 = u32::MAX >> 4;
/// Each lot has a mask for every body, so more of them would not pay.
const MAX_LOTS: usize = 8;
const MIN_TAGS_IN_LOT: usize = 1024;
/// The bodies whose masks a worker merges at once.
const MERGED_AT_ONCE: usize = 16_384;

/// The first of some free colours that a constraint between things that move may take, or [`OVERFLOW`].
#[inline]
pub(super) fn first_free(free: u32) -> u32 {
    (free & BETWEEN_DYNAMIC).trailing_zeros()
}

/// Some coloured constraints, in the order of their cells.
#[derive(Default)]
struct Lot {
    /// As they were found. Only the first `len` count.
    found: Vec<Entry>,
    len: usize,
    /// Unless there is only one cell.
    by_cell: Vec<Entry>,
    /// Where each cell starts, and where the last one ends.
    starts: Vec<u32>,
    /// For each node, the colours of its constraints in this lot.
    masks: Vec<u32>,
    /// The constraints that could not keep a colour.
    waiting: Vec<ConstraintIndex>,
    /// Whether one of them had a colour, and lost it to another.
    clashed: bool,
}

/// Every constraint with its colour.
#[derive(Default)]
pub(super) struct Colouring {
    /// A share of each table in each. Only the first `checked` count.
    lots: Vec<Lot>,
    checked: usize,
    /// The constraints that were given a colour, or none, in table order.
    newcomers: Lot,
}

impl Colouring {
    pub fn run(
        &mut self,
        team: &Team,
        partition: &Partition,
        links: &[Links<'_>; TABLES],
        tags: [&mut [Tag]; TABLES],
    ) {
        let stored = tags.each_ref().map(|tags| &**tags);
        let count: usize = stored.iter().map(|tags| tags.len()).sum();
        let lots = (count / MIN_TAGS_IN_LOT).clamp(1, team.workers().min(MAX_LOTS));
        // Which of two constraints loses a colour must not depend on how they were shared out.
        if !self.check(team, lots, partition, links, stored) && lots > 1 {
            self.check(team, 1, partition, links, stored);
        }
        self.colour_newcomers(partition, links, tags);
    }

    /// The constraints of some cells. Those that have no colour are in table order within a cell.
    pub fn of_cells(&self, cells: Range<usize>) -> impl Iterator<Item = &[Entry]> + Clone {
        self.lots[..self.checked].iter().chain([&self.newcomers]).map(move |lot| {
            let entries = if lot.starts.len() > 2 { &lot.by_cell } else { &lot.found };
            &entries[lot.starts[cells.start] as usize..lot.starts[cells.end] as usize]
        })
    }

    /// Lists the constraints that keep their colours, and returns whether all that had one do. The first lot
    /// is left with the masks of all.
    fn check(
        &mut self,
        team: &Team,
        count: usize,
        partition: &Partition,
        links: &[Links<'_>; TABLES],
        tags: [&[Tag]; TABLES],
    ) -> bool {
        self.checked = count;
        self.lots.resize_with(count.max(self.lots.len()), Lot::default);
        team.for_each_part(each(&mut self.lots[..count]), |number, lot, _| {
            let shares = tags.map(|tags| tags.len() * number / count..tags.len() * (number + 1) / count);
            lot.check(&partition.nodes, links, tags, shares);
            lot.sort(partition.cells());
        });
        let clashed = AtomicBool::new(self.lots[..count].iter().any(|lot| lot.clashed));
        if let [first, others @ ..] = &mut self.lots[..count]
            && !others.is_empty()
        {
            team.for_each_part(chunks(&mut first.masks, MERGED_AT_ONCE), |block, masks, _| {
                let mut twice = 0;
                for other in others.iter() {
                    for (mask, &other) in masks.iter_mut().zip(&other.masks[block * MERGED_AT_ONCE..]) {
                        twice |= *mask & other;
                        *mask |= other;
                    }
                }
                clashed.fetch_or(twice != 0, Relaxed);
            });
        }
        !clashed.into_inner()
    }

    fn colour_newcomers(
        &mut self,
        partition: &Partition,
        links: &[Links<'_>; TABLES],
        tags: [&mut [Tag]; TABLES],
    ) {
        let (Lot { found, waiting, .. }, nodes) = (&mut self.newcomers, partition.nodes.as_slice());
        waiting.clear();
        for table in 0..TABLES {
            for Lot { waiting: items, .. } in &self.lots[..self.checked] {
                let [start, end] = [table, table + 1].map(|end| items.partition_point(|i| i.table() < end));
                waiting.extend_from_slice(&items[start..end]);
            }
        }
        let masks = self.lots[0].masks.as_mut_slice();
        found.clear();
        found.extend(waiting.iter().map(|&item| {
            let [a, b] = rows_of(&links[item.table()], item.index(), nodes);
            let free = !(masks[a] | masks[b]);
            // What holds a body against the immovable is solved last, so that it has the last word.
            let colour = if nodes[a].exclusive() & nodes[b].exclusive() != 0 {
                first_free(free)
            } else {
                free.checked_ilog2().unwrap_or(OVERFLOW)
            };
            for end in [a, b] {
                masks[end] |= 1u32.checked_shl(colour).unwrap_or(0) & nodes[end].exclusive();
            }
            let tag = &mut tags[item.table()][item.index()];
            tag.set_colour(colour);
            let mut entry = Entry::new(item, *tag, nodes[a], nodes[b]);
            // The order of these does affect results, so cells, which follow the machine, must not change it.
            if colour == OVERFLOW {
                entry.cell = partition.first_cell_beside(entry.cell);
            }
            entry
        }));
        self.newcomers.len = self.newcomers.found.len();
        self.newcomers.sort(partition.cells());
    }

    pub fn memory_bytes(&self) -> usize {
        let bytes = |lot: &Lot| {
            (lot.found.capacity() + lot.by_cell.capacity()) * size_of::<Entry>()
                + (lot.masks.capacity() + lot.waiting.capacity()) * 4
        };
        self.lots.iter().chain([&self.newcomers]).map(bytes).sum()
    }
}

/// The nodes of a constraint's bodies.
#[inline(always)]
fn rows_of(links: &Links<'_>, index: usize, nodes: &[Node]) -> [usize; 2] {
    links.ends_of(index).map(|end| end.index().min(nodes.len() - 1))
}

impl Lot {
    fn check(
        &mut self,
        nodes: &[Node],
        links: &[Links<'_>; TABLES],
        tags: [&[Tag]; TABLES],
        shares: [Range<usize>; TABLES],
    ) {
        let most = shares.iter().map(Range::len).sum();
        self.found.resize(self.found.len().max(most), Entry::default());
        self.masks.clear();
        self.masks.resize(nodes.len(), 0);
        self.waiting.clear();
        let (found, masks) = (self.found.as_mut_slice(), &mut self.masks[..nodes.len()]);
        let (mut len, mut lost) = (0, 0);
        for (table, share) in shares.into_iter().enumerate() {
            // Unused tags come at random, so they go through the motions and spare a branch.
            for (index, &tag) in share.clone().zip(&tags[table][share]) {
                let (item, [a, b]) =
                    (ConstraintIndex::new(table, index), rows_of(&links[table], index, nodes));
                let used = u32::from(tag.is_swept());
                let wanted = used.checked_shl(tag.colour()).unwrap_or(0);
                let kept = wanted & !(masks[a] | masks[b]);
                masks[a] |= kept & nodes[a].exclusive();
                masks[b] |= kept & nodes[b].exclusive();
                found[len] = Entry::new(item, tag, nodes[a], nodes[b]);
                len += usize::from(kept != 0);
                if u32::from(kept != 0) != used {
                    lost |= wanted;
                    self.waiting.push(item);
                }
            }
        }
        (self.len, self.clashed) = (len, lost != 0);
    }

    /// A stable counting sort.
    fn sort(&mut self, cells: usize) {
        self.starts.clear();
        if cells == 1 {
            return self.starts.extend([0, self.len as u32]);
        }
        self.starts.resize(cells + 1, 0);
        self.by_cell.resize(self.by_cell.len().max(self.len), Entry::default());
        let (found, cursors) = (&self.found[..self.len], &mut self.starts[1..]);
        found.iter().for_each(|entry| cursors[usize::from(entry.cell)] += 1);
        cursors.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let by_cell = self.by_cell.as_mut_slice();
        for entry in found {
            let cursor = &mut cursors[usize::from(entry.cell)];
            by_cell[*cursor as usize] = *entry;
            *cursor += 1;
        }
    }
}
