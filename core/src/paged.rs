//! A column of rarely changing state, in pages that clones share until one of them writes.

use std::ops::{Index, IndexMut};
use std::sync::{Arc, OnceLock};

use bytemuck::{Pod, bytes_of};

use crate::{Columns, Error, StateHash, StateHasher, Stored};

/// The number of items in a page.
pub const PAGE_LEN: usize = 256;

#[derive(Clone, Debug)]
struct Page<T> {
    items: [T; PAGE_LEN],
    hash: OnceLock<u64>,
}

/// A growable column whose copy and hash cost one pointer per unchanged page.
///
/// Mutable indexing copies a shared page, so use it only to really write.
#[derive(Debug)]
pub struct Paged<T> {
    pages: Vec<Arc<Page<T>>>,
    len: usize,
}

impl<T> Paged<T> {
    /// The number of items.
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no items.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// The item at an index, if there is one.
    #[inline]
    pub fn get(&self, index: u32) -> Option<&T> {
        ((index as usize) < self.len).then(|| &self[index])
    }

    /// The items in order.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| &page.items).take(self.len)
    }

    /// The bytes held, pages shared with clones included.
    pub fn memory_bytes(&self) -> usize {
        let repeats = self.pages.windows(2).filter(|pair| Arc::ptr_eq(&pair[0], &pair[1])).count();
        (self.pages.len() - repeats) * size_of::<Page<T>>() + self.pages.capacity() * size_of::<usize>()
    }
}

impl<T: Clone + Default> Paged<T> {
    /// Appends an item and returns its index.
    pub fn push(&mut self, item: T) -> u32 {
        let index = self.len as u32;
        self.grow_to(self.len + 1);
        self[index] = item;
        index
    }

    /// Appends defaults until there are at least `len` items.
    pub fn grow_to(&mut self, len: usize) {
        while self.pages.len() * PAGE_LEN < len {
            let items = std::array::from_fn(|_| T::default());
            self.pages.push(Arc::new(Page { items, hash: OnceLock::new() }));
        }
        self.len = self.len.max(len);
    }
}

impl<T: Pod + Default> Paged<T> {
    /// Gives up the memory of a page of defaults, if `index` is its last and the page before it is as blank.
    /// So a run of pages that are cleared in order ends as one.
    pub fn share_if_blank(&mut self, index: u32) {
        let is_blank =
            |page: &Arc<Page<T>>| page.items.iter().all(|item| bytes_of(item) == bytes_of(&T::default()));
        if index as usize % PAGE_LEN == PAGE_LEN - 1
            && let [.., before, own] = &mut self.pages[..=index as usize / PAGE_LEN]
            && is_blank(own)
            && is_blank(before)
        {
            *own = Arc::clone(before);
        }
    }
}

impl<T> Index<u32> for Paged<T> {
    type Output = T;
    #[inline(always)]
    fn index(&self, index: u32) -> &T {
        debug_assert!((index as usize) < self.len);
        &self.pages[index as usize / PAGE_LEN].items[index as usize % PAGE_LEN]
    }
}

impl<T: Clone> IndexMut<u32> for Paged<T> {
    #[inline]
    fn index_mut(&mut self, index: u32) -> &mut T {
        debug_assert!((index as usize) < self.len);
        let page = Arc::make_mut(&mut self.pages[index as usize / PAGE_LEN]);
        page.hash.take();
        &mut page.items[index as usize % PAGE_LEN]
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0 }
    }
}

impl<T> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone(), len: self.len }
    }

    /// Touches no reference count of a page that both already share.
    fn clone_from(&mut self, source: &Self) {
        self.pages.truncate(source.pages.len());
        for (own, other) in self.pages.iter_mut().zip(&source.pages) {
            if !Arc::ptr_eq(own, other) {
                *own = Arc::clone(other);
            }
        }
        self.pages.extend_from_slice(&source.pages[self.pages.len()..]);
        self.len = source.len;
    }
}

impl<T: StateHash> StateHash for Paged<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        for page in &self.pages {
            hasher.number(*page.hash.get_or_init(|| {
                let mut hasher = StateHasher::default();
                page.items.iter().for_each(|item| item.hash_state(&mut hasher));
                hasher.finish()
            }));
        }
        hasher.number(self.len as u64);
    }
}

impl<T: Stored + Clone + Default> Stored for Paged<T> {
    fn store(&self, out: &mut Columns) {
        let starts = (0..).step_by(PAGE_LEN);
        let runs =
            self.pages.iter().zip(starts).map(|(page, start)| &page.items[..PAGE_LEN.min(self.len - start)]);
        out.write_list(self.len, runs);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (len, mut pages) = (input.read_len::<T>()?, Vec::new());
        input.spend::<T>(len.next_multiple_of(PAGE_LEN) - len)?;
        for start in (0..len).step_by(PAGE_LEN) {
            let mut items = Vec::with_capacity(PAGE_LEN);
            T::load_all(PAGE_LEN.min(len - start), input, &mut items)?;
            let mut items = items.into_iter();
            let items = std::array::from_fn(|_| items.next().unwrap_or_default());
            pages.push(Arc::new(Page { items, hash: OnceLock::new() }));
        }
        Ok(Self { pages, len })
    }
}
