//! A column of rarely changing state, in pages that clones share until one of them writes.

mod stored;

use std::ops::{Index, IndexMut};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, bytes_of};

use crate::{StateHash, StateHasher};

/// The number of items in a page.
pub const PAGE_LEN: usize = 256;

/// Its clones share both parts. The items have an allocation of their own so that they can be built in place: an
/// unoptimised build would copy them through the stack several times over.
#[derive(Debug)]
struct Page<T> {
    items: Arc<[T; PAGE_LEN]>,
    /// The hash of the items, or [`UNHASHED`].
    hash: Arc<AtomicU64>,
}

const UNHASHED: u64 = 0;

impl<T> Page<T> {
    fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.items, &other.items)
    }
}

impl<T: Clone> Page<T> {
    #[inline(never)]
    fn copy_of(items: &[T]) -> Self {
        let Ok(items) = Arc::<[T]>::from(items).try_into() else { unreachable!("a page of items was given") };
        Self { items, hash: Arc::new(AtomicU64::new(UNHASHED)) }
    }

    /// Some items, and then defaults.
    #[inline(never)]
    fn padded(mut items: Vec<T>) -> Self
    where
        T: Default,
    {
        items.resize(PAGE_LEN, T::default());
        Self::copy_of(&items)
    }

    #[inline]
    fn items_mut(&mut self) -> &mut [T; PAGE_LEN] {
        if Arc::strong_count(&self.items) > 1 {
            self.unshare();
        }
        let items = Arc::get_mut(&mut self.items).expect("nobody else holds the page");
        self.hash.store(UNHASHED, Relaxed);
        items
    }

    #[cold]
    fn unshare(&mut self) {
        *self = Self::copy_of(&*self.items);
    }
}

impl<T: StateHash> Page<T> {
    fn hash(&self) -> u64 {
        if self.hash.load(Relaxed) == UNHASHED {
            let mut hasher = StateHasher::default();
            self.items.iter().for_each(|item| item.hash_state(&mut hasher));
            self.hash.store(hasher.finish(), Relaxed);
        }
        self.hash.load(Relaxed)
    }
}

impl<T> Clone for Page<T> {
    fn clone(&self) -> Self {
        Self { items: Arc::clone(&self.items), hash: Arc::clone(&self.hash) }
    }
}

/// A growable column whose copy and hash cost one pointer per unchanged page.
///
/// Mutable indexing copies a shared page, so use it only to really write. A page that was cleared or skipped is a
/// *gap*: it reads as defaults, and takes no memory and no room in a file until it is written.
#[derive(Debug)]
pub struct Paged<T> {
    pages: Vec<Page<T>>,
    len: usize,
    /// The page of defaults that all gaps share.
    blank: Option<Page<T>>,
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
        self.pages.iter().flat_map(|page| &*page.items).take(self.len)
    }

    /// The items that are in no gap, with their indices.
    pub fn iter_outside_gaps(&self) -> impl Iterator<Item = (u32, &T)> {
        self.runs().flat_map(|(start, items)| (start as u32..).zip(items))
    }

    /// The indices on the pages that were written since this and another column were one.
    pub fn unshared_with<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = u32> {
        let is_own = |&page: &usize| {
            other.pages.get(page).is_none_or(|others| !others.is_shared_with(&self.pages[page]))
        };
        (0..self.pages.len())
            .filter(is_own)
            .flat_map(|page| (page * PAGE_LEN) as u32..self.len.min((page + 1) * PAGE_LEN) as u32)
    }

    /// Whether an item is in a gap.
    pub fn is_in_gap(&self, index: u32) -> bool {
        self.pages.get(index as usize / PAGE_LEN).is_some_and(|page| self.is_gap(page))
    }

    /// The bytes held, pages shared with clones included.
    pub fn memory_bytes(&self) -> usize {
        // Each of a page's two allocations starts with two reference counts.
        let page = size_of::<[T; PAGE_LEN]>() + size_of::<AtomicU64>() + 4 * size_of::<usize>();
        (self.runs().count() + usize::from(self.blank.is_some())) * page
            + self.pages.capacity() * size_of::<Page<T>>()
    }

    fn is_gap(&self, page: &Page<T>) -> bool {
        self.blank.as_ref().is_some_and(|blank| blank.is_shared_with(page))
    }

    /// The first index and the items of each page that is no gap.
    fn runs(&self) -> impl Iterator<Item = (usize, &[T])> {
        let pages = (0..).step_by(PAGE_LEN).zip(&self.pages).filter(|(_, page)| !self.is_gap(page));
        pages.map(|(start, page)| (start, &page.items[..PAGE_LEN.min(self.len - start)]))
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

    /// Appends defaults until there are at least `len` items. All new pages but the last are gaps.
    pub fn grow_to(&mut self, len: usize) {
        while self.pages.len() * PAGE_LEN < len {
            let is_last = (self.pages.len() + 1) * PAGE_LEN >= len;
            let page = if is_last { Page::padded(Vec::new()) } else { self.gap() };
            self.pages.push(page);
        }
        self.len = self.len.max(len);
    }

    /// Drops the items from `len` on.
    pub fn truncate(&mut self, len: usize) {
        let end = self.len.min(len.next_multiple_of(PAGE_LEN));
        (len..end).for_each(|index| self[index as u32] = T::default());
        self.len = self.len.min(len);
        self.pages.truncate(len.div_ceil(PAGE_LEN));
        self.pages.shrink_to_fit();
    }

    /// Makes the page with this number a gap, if there is such a page.
    pub fn clear_page(&mut self, page: u32) {
        if (page as usize) < self.pages.len() {
            self.pages[page as usize] = self.gap();
        }
    }

    /// Makes a gap of each whole page whose items all pass a test, and returns the numbers of those pages.
    pub fn clear_pages_where(&mut self, is_unused: impl Fn(&T) -> bool) -> Vec<u32> {
        let unused = self.runs().filter(|(_, items)| items.len() == PAGE_LEN && items.iter().all(&is_unused));
        let pages: Vec<u32> = unused.map(|(start, _)| (start / PAGE_LEN) as u32).collect();
        pages.iter().for_each(|&page| self.clear_page(page));
        pages
    }

    #[inline(never)]
    fn gap(&mut self) -> Page<T> {
        self.blank.get_or_insert_with(|| Page::padded(Vec::new())).clone()
    }
}

impl<T: Pod + Default> Paged<T> {
    /// Makes a gap of a page of defaults, if `index` is its last. So pages that are blanked in order end as gaps.
    pub fn share_if_blank(&mut self, index: u32) {
        let (page, is_blank) = (index as usize / PAGE_LEN, |item| bytes_of(item) == bytes_of(&T::default()));
        if index as usize % PAGE_LEN == PAGE_LEN - 1 && self.pages[page].items.iter().all(is_blank) {
            self.clear_page(page as u32);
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
        &mut self.pages[index as usize / PAGE_LEN].items_mut()[index as usize % PAGE_LEN]
    }
}

impl<T> Default for Paged<T> {
    fn default() -> Self {
        Self { pages: Vec::new(), len: 0, blank: None }
    }
}

impl<T> Clone for Paged<T> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone(), len: self.len, blank: self.blank.clone() }
    }

    /// Touches no reference count of a page that both already share.
    fn clone_from(&mut self, source: &Self) {
        self.pages.truncate(source.pages.len());
        for (own, other) in self.pages.iter_mut().zip(&source.pages) {
            if !own.is_shared_with(other) {
                *own = other.clone();
            }
        }
        self.pages.extend_from_slice(&source.pages[self.pages.len()..]);
        self.len = source.len;
        if !self.blank.as_ref().is_some_and(|blank| source.is_gap(blank)) {
            self.blank.clone_from(&source.blank);
        }
    }
}

impl<T: PartialEq> PartialEq for Paged<T> {
    fn eq(&self, other: &Self) -> bool {
        self.iter().eq(other.iter())
    }
}

impl<T: StateHash> StateHash for Paged<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.pages.iter().for_each(|page| hasher.number(page.hash()));
        hasher.number(self.len as u64);
    }
}
