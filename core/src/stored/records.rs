//! Turning runs of records into columns, and back.

use super::columns::ABSENT;
use super::{Columns, Number};
use crate::{Error, Field};

/// A field of this name only aligns its record, and is always zero.
const PADDING: &str = "padding";
/// The records that are taken through all columns together, while they are in the nearest cache.
const CHUNK_LEN: usize = 64;

/// A field that has no fields.
struct Leaf {
    column: usize,
    number: Number,
    /// Where its words lie in a record. An array repeats its fields.
    offsets: Vec<usize>,
}

/// The columns of a type of record, beneath one path.
#[derive(Default)]
pub(super) struct Layout {
    /// Tells types apart. For reading it also has the number of columns, of which a later section may name more.
    key: [usize; 3],
    leaves: Vec<Leaf>,
}

impl Columns {
    /// The layout of the present column, which is to be given back.
    fn borrow_layout(&mut self, whole: &Field, is_read: bool) -> Layout {
        let key = [whole.fields.as_ptr().addr(), whole.words, if is_read { self.list.len() } else { 0 }];
        let mut layout = std::mem::take(&mut self.list[self.at].layout);
        if layout.key != key {
            layout = Layout { key, leaves: Vec::new() };
            self.find_leaves(whole, &[0], is_read, &mut layout.leaves);
        }
        layout
    }

    fn find_leaves(&mut self, field: &Field, starts: &[usize], is_read: bool, leaves: &mut Vec<Leaf>) {
        if field.fields.is_empty() && self.at != ABSENT {
            let offsets = starts.iter().flat_map(|&start| start..start + field.words).collect();
            leaves.push(Leaf { column: self.at, number: field.number, offsets });
        }
        let (period, mut offset) = (field.fields.iter().map(|inner| inner.words).sum(), 0);
        for inner in field.fields {
            if inner.name != PADDING {
                let places = |&start: &usize| (start + offset..start + field.words).step_by(period);
                let starts: Vec<usize> = starts.iter().flat_map(places).collect();
                let outer =
                    if is_read { self.enter_to_read(inner.name) } else { self.enter_to_write(inner.name) };
                self.find_leaves(inner, &starts, is_read, leaves);
                self.at = outer;
            }
            offset += inner.words;
        }
    }

    #[inline(never)]
    pub(super) fn write_records(&mut self, whole: &Field, records: &[u32]) {
        let (layout, stride) = (self.borrow_layout(whole, false), whole.words);
        let mut varies = std::mem::take(&mut self.spare);
        if records.len() == stride {
            for Leaf { column, number, offsets } in &layout.leaves {
                self.write_to(*column, (*number, offsets.len()), |words| {
                    offsets.iter().for_each(|&offset| words.repeat(records[offset], 1));
                });
            }
        } else {
            for (number, chunk) in records.chunks(CHUNK_LEN * stride).enumerate() {
                varies.clear();
                varies.resize(stride, 0);
                for record in chunk.chunks_exact(stride) {
                    varies
                        .iter_mut()
                        .zip(record)
                        .zip(chunk)
                        .for_each(|((bits, own), first)| *bits |= own ^ first);
                }
                let left = records.len() / stride - number * CHUNK_LEN;
                layout.leaves.iter().for_each(|leaf| self.write_leaf(leaf, chunk, &varies, left));
            }
        }
        (self.list[self.at].layout, self.spare) = (layout, varies);
    }

    /// `varies` has the bits in which each word of a record differs within the chunk. `left` records are still to come.
    fn write_leaf(
        &mut self,
        Leaf { column, number, offsets }: &Leaf,
        chunk: &[u32],
        varies: &[u32],
        left: usize,
    ) {
        let (first, period, records) = (chunk[offsets[0]], offsets.len(), chunk.chunks_exact(varies.len()));
        self.write_to(*column, (*number, period), |words| {
            if offsets.iter().all(|&offset| varies[offset] == 0 && chunk[offset] == first) {
                return words.repeat(first, records.len() * period);
            }
            let start = words.rest.len();
            words.rest.reserve(left * period);
            words.rest.resize(start + records.len() * period, 0);
            for (own, &offset) in offsets.iter().enumerate() {
                let values = words.rest[start..].chunks_exact_mut(period);
                values.zip(records.clone()).for_each(|(values, record)| values[own] = record[offset]);
            }
        });
    }

    /// Fills records that are zero.
    #[inline(never)]
    pub(super) fn read_records(&mut self, whole: &Field, records: &mut [u32]) -> Result<(), Error> {
        let (layout, stride) = (self.borrow_layout(whole, true), whole.words);
        for chunk in records.chunks_mut(CHUNK_LEN * stride) {
            let count = if chunk.len() == stride { 1 } else { chunk.len() / stride };
            for Leaf { column, offsets, .. } in &layout.leaves {
                let (period, (words, start)) =
                    (offsets.len(), self.read_from(*column, count * offsets.len())?);
                if start + count * period <= words.lead_len && words.lead == 0 {
                    continue;
                }
                for (own, &offset) in offsets.iter().enumerate() {
                    let mut records =
                        (0..count).map(|record| (record * stride + offset, record * period + own));
                    match start.checked_sub(words.lead_len).map(|start| &words.rest[start..]) {
                        Some(rest) => records.by_ref().for_each(|(to, from)| chunk[to] = rest[from]),
                        None => records.for_each(|(to, from)| chunk[to] = words.at(start + from)),
                    }
                }
            }
        }
        self.list[self.at].layout = layout;
        Ok(())
    }
}
