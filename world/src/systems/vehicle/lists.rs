//! A list for each vehicle, with an item for each wheel.

use std::ops::{Index, IndexMut};

use rockslide_core::{Columns, Error, Paged, Record, StateHash, StateHasher, Stored};

use super::VehicleSlot;
use crate::store::Tracked;
use crate::store::heap::Heap;

/// The vehicles that are copied and hashed together.
pub(super) const BLOCK_LEN: usize = 8;

/// No list is shorter. A file has so many items of each in one column, and the rest apart.
const LEAST_LEN: usize = 8;

#[derive(Default)]
pub(crate) struct WheelLists<T>(Tracked<Vec<T>, BLOCK_LEN>);

impl<T: Record + Default> WheelLists<T> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn truncate(&mut self, len: usize) {
        self.0.truncate(len);
    }

    /// Leaves a vehicle so many items, and blanks the others. Its slot may be new.
    pub fn resize(&mut self, slot: VehicleSlot, wheels: usize) {
        self.0.grow_to(slot.index() + 1);
        self.0[slot.index()].truncate(wheels);
        self.0[slot.index()].resize(wheels.max(LEAST_LEN), T::default());
    }

    pub fn fits(&self, slot: VehicleSlot, wheels: usize) -> bool {
        self.0[slot.index()].len() == wheels.max(LEAST_LEN)
    }
}

impl<T> Index<VehicleSlot> for WheelLists<T> {
    type Output = [T];

    #[inline]
    fn index(&self, slot: VehicleSlot) -> &[T] {
        &self.0[slot.index()]
    }
}

impl<T> IndexMut<VehicleSlot> for WheelLists<T> {
    #[inline]
    fn index_mut(&mut self, slot: VehicleSlot) -> &mut [T] {
        &mut self.0[slot.index()]
    }
}

impl<T: Clone> Clone for WheelLists<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }

    fn clone_from(&mut self, source: &Self) {
        self.0.clone_from(&source.0);
    }
}

impl<T: Record> StateHash for WheelLists<T> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.0.hash_state(hasher);
    }
}

impl<T> Heap for WheelLists<T> {
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes() + self.0.iter().map(Vec::heap_bytes).sum::<usize>()
    }
}

impl<T: Record + Default + PartialEq> Stored for WheelLists<T> {
    fn store(&self, out: &mut Columns) {
        self.0.iter().flat_map(|list| &list[..LEAST_LEN]).copied().collect::<Vec<_>>().store(out);
        out.put("more", &self.0.iter().map(|list| list[LEAST_LEN..].to_vec()).collect::<Vec<_>>());
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let (first, more) = (Paged::<T>::load(input)?, input.take::<Vec<Vec<T>>>("more")?);
        input.spend::<T>(first.len())?;
        let (mut lists, mut more) = (Tracked::default(), more.into_iter());
        lists.grow_to(first.len() / LEAST_LEN);
        for slot in 0..lists.len() {
            let own = (slot * LEAST_LEN..).take(LEAST_LEN).map(|place| first[place as u32]);
            lists[slot] = own.chain(more.next().unwrap_or_default()).collect();
        }
        Ok(Self(lists))
    }
}
