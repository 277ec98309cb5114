//! Storing a paged column, whole or as the pages that changed.

use std::sync::Arc;

use super::{PAGE_LEN, Page, Paged};
use crate::{Columns, Error, Pass, StateHash, Stored};

/// The column that lists the gaps. No field can have this name.
const GAPS: &str = "~";

/// The number of items in a page of a column of some length.
fn items_in(page: u32, len: usize) -> usize {
    PAGE_LEN.min(len.saturating_sub(page as usize * PAGE_LEN))
}

impl<T: StateHash> Paged<T> {
    fn has_page_of(&self, other: &Self, number: u32) -> bool {
        items_in(number, self.len) == items_in(number, other.len) && {
            let [own, others] = [self, other].map(|column| &column.pages[number as usize]);
            self.is_gap(own) == other.is_gap(others) && own.hash() == others.hash()
        }
    }
}

impl<T: Stored + StateHash + Clone + Default + Send + Sync + 'static> Stored for Paged<T> {
    /// Writes a list that lacks the items of the gaps, and the numbers of those pages.
    fn store(&self, out: &mut Columns) {
        let (pass, all) = (out.common.pass, 0..self.pages.len() as u32);
        if pass == Pass::Survey {
            return out.keep_as_base(Arc::new(self.clone()));
        }
        let numbers: Vec<u32> = match out.base_pages() {
            Some(base) => {
                if let (Pass::Changes, Some(column)) = (pass, base.column.downcast_ref()) {
                    base.changed = all.clone().filter(|&number| !self.has_page_of(column, number)).collect();
                }
                base.changed.iter().copied().filter(|number| all.contains(number)).collect()
            }
            None => all.collect(),
        };
        out.write_len(self.len);
        let mut gaps = Vec::new();
        for number in numbers {
            let page = &self.pages[number as usize];
            // Equal states may differ in which blank pages are gaps.
            if self.is_gap(page) && !out.is_tracing() && pass != Pass::Base {
                gaps.push(number);
            } else {
                out.write_run(number as usize * PAGE_LEN, &page.items[..items_in(number, self.len)]);
            }
        }
        if !out.is_tracing() {
            out.put(GAPS, &gaps);
        }
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let base = input.base_pages().and_then(|base| base.column.downcast_ref::<Self>().cloned());
        let mut column = base.unwrap_or_default();
        column.len =
            read_pages(input, (column.len, size_of::<[T; PAGE_LEN]>()), &mut |number, len, input| {
                let page = if len == 0 {
                    column.gap()
                } else {
                    let mut items = Vec::with_capacity(PAGE_LEN);
                    T::load_all(len, input, &mut items)?;
                    Page::padded(items)
                };
                match column.pages.get_mut(number) {
                    Some(old) => *old = page,
                    None => column.pages.push(page),
                }
                Ok(())
            })?;
        column.pages.truncate(column.len.div_ceil(PAGE_LEN));
        Ok(column)
    }
}

type ReadPage<'a> = dyn FnMut(usize, usize, &mut Columns) -> Result<(), Error> + 'a;

/// Reads a column's length, which it returns. Calls `read` with the number of each page that is not the base's, in order,
/// and with the number of its items that are stored.
fn read_pages(
    input: &mut Columns,
    (base_len, page_bytes): (usize, usize),
    read: &mut ReadPage<'_>,
) -> Result<usize, Error> {
    let (len, gaps): (u32, Vec<u32>) = (input.take("#")?, input.take(GAPS)?);
    let (pages, len) = (len.div_ceil(PAGE_LEN as u32), len as usize);
    let changed = input.base_pages().map(|base| base.changed.clone());
    let count = changed.as_ref().map_or(pages as usize, Vec::len);
    let mut gaps = gaps.into_iter().peekable();
    // The list of pages may grow to twice its length.
    input.spend::<[Page<u8>; 2]>(count)?;
    input.spend_bytes(count.saturating_sub(gaps.len().saturating_sub(1)), page_bytes)?;
    if !gaps.clone().chain([pages]).is_sorted_by(|a, b| a < b) {
        return Err(input.fault("has gaps that are out of order"));
    }
    for number in 0..pages {
        if changed.as_ref().is_none_or(|changed| changed.binary_search(&number).is_ok()) {
            let is_gap = gaps.next_if_eq(&number).is_some();
            read(number as usize, if is_gap { 0 } else { items_in(number, len) }, input)?;
        } else if items_in(number, len) != items_in(number, base_len) {
            return Err(input.fault("keeps a page that the base lacks"));
        }
    }
    Ok(len)
}
