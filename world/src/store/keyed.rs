//! Tables and columns that take the slots of one kind of object, and no others.

use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use rockslide_core::{Columns, Error, Handle, Paged, StateHash, StateHasher, Stored};

use super::heap::{Field, Heap, ListOfOwners};
use super::{Slot, Slots, Tracked};

/// A container that is addressed by [`Slot<K>`]. It is copied, hashed and stored as the bare container is.
pub(crate) struct Keyed<K, C>(C, PhantomData<fn() -> K>);

/// The slot table of the objects with ids of the type `K`.
pub(crate) type Ids<K> = Keyed<K, Slots>;
/// A paged column with an item for each such slot.
pub(crate) type BySlot<K, T> = Keyed<K, Paged<T>>;

impl<K> Ids<K> {
    #[inline]
    pub fn free(&mut self, slot: Slot<K>) {
        self.0.free(slot.get());
    }

    /// The handle of a slot's occupant.
    #[inline]
    pub fn handle(&self, slot: Slot<K>) -> Handle {
        self.0.handle(slot.get())
    }

    #[inline]
    pub fn is_occupied(&self, slot: Slot<K>) -> bool {
        self.0.is_occupied(slot.get())
    }

    /// Whether a slot, which may be out of range, is occupied.
    pub fn holds(&self, slot: Slot<K>) -> bool {
        self.0.holds(slot.get())
    }

    /// Whether a slot is on a page that was given up.
    pub fn is_vacant(&self, slot: Slot<K>) -> bool {
        self.0.is_vacant(slot.get())
    }

    /// The occupied slots, ascending.
    pub fn iter(&self) -> impl Iterator<Item = Slot<K>> {
        self.0.iter().map(Slot::new)
    }

    /// The slots outside the vacant pages, ascending.
    pub fn kept_slots(&self) -> impl Iterator<Item = Slot<K>> {
        self.0.kept_slots().map(Slot::new)
    }

    /// Every slot that was ever used, ascending.
    pub fn all_slots(&self) -> impl Iterator<Item = Slot<K>> + use<K> {
        (0..self.span() as u32).map(Slot::new)
    }

    /// A column that has an item for each object, and gaps for the pages that have none.
    pub fn column<T: Clone + Default>(&self, item: impl Fn(Slot<K>) -> T) -> BySlot<K, T> {
        let mut column = BySlot::<K, T>::default();
        column.grow_to(self.span());
        self.iter().for_each(|slot| column[slot] = item(slot));
        column
    }
}

impl<K, T> BySlot<K, T> {
    #[inline(always)]
    pub fn get(&self, slot: Slot<K>) -> Option<&T> {
        self.0.get(slot.get())
    }

    /// Each item, with its slot.
    pub fn entries(&self) -> impl Iterator<Item = (Slot<K>, &T)> {
        (0..).map(Slot::new).zip(self.0.iter())
    }
}

impl<K, T> Index<Slot<K>> for BySlot<K, T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot<K>) -> &T {
        &self.0[slot.get()]
    }
}

impl<K, T: Clone> IndexMut<Slot<K>> for BySlot<K, T> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot<K>) -> &mut T {
        &mut self.0[slot.get()]
    }
}

impl<K, T, const LEN: usize> Index<Slot<K>> for Keyed<K, Tracked<T, LEN>> {
    type Output = T;

    #[inline(always)]
    fn index(&self, slot: Slot<K>) -> &T {
        &self.0[slot.index()]
    }
}

impl<K, T, const LEN: usize> IndexMut<Slot<K>> for Keyed<K, Tracked<T, LEN>> {
    #[inline(always)]
    fn index_mut(&mut self, slot: Slot<K>) -> &mut T {
        &mut self.0[slot.index()]
    }
}

impl<K, C> Deref for Keyed<K, C> {
    type Target = C;

    #[inline(always)]
    fn deref(&self) -> &C {
        &self.0
    }
}

impl<K, C> DerefMut for Keyed<K, C> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut C {
        &mut self.0
    }
}

impl<K, C: Default> Default for Keyed<K, C> {
    fn default() -> Self {
        Self(C::default(), PhantomData)
    }
}

impl<K, C: Clone> Clone for Keyed<K, C> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<K, C: PartialEq> PartialEq for Keyed<K, C> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K, C: StateHash> StateHash for Keyed<K, C> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.0.hash_state(hasher);
    }
}

impl<K, C: Stored> Stored for Keyed<K, C> {
    fn store(&self, out: &mut Columns) {
        self.0.store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        C::load(input).map(|container| Self(container, PhantomData))
    }
}

impl<K, C: Heap> Heap for Keyed<K, C> {
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }

    fn shrink(&mut self) {
        self.0.shrink();
    }
}

impl<K, T: Heap> ListOfOwners for &&Field<'_, BySlot<K, T>> {
    fn bytes(&self) -> usize {
        ListOfOwners::bytes(&&&Field(&self.0.0))
    }
}

impl<K, T: Heap, const LEN: usize> ListOfOwners for &&Field<'_, Keyed<K, Tracked<T, LEN>>> {
    fn bytes(&self) -> usize {
        ListOfOwners::bytes(&&&Field(&self.0.0))
    }
}
