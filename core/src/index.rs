//! Slots and rows, as types that cannot be mistaken for each other. Each is stored as the `u32` that it holds.

// Only to declare the types here plain data, which `record!` cannot do without naming their one field.
#![allow(unsafe_code)]

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Index, IndexMut};

use bytemuck::{Pod, Zeroable};

use crate::{Handle, Record};

/// Where an object stays for life, among those with ids of the type `K`.
#[repr(transparent)]
pub struct Slot<K>(u32, PhantomData<fn() -> K>);

/// What names a [`Slot<K>`]: an id of the type `K`, or a bare handle.
pub trait Names<K> {
    /// The handle within.
    fn handle(self) -> Handle;
}

impl<K> Names<K> for Handle {
    #[inline(always)]
    fn handle(self) -> Handle {
        self
    }
}

impl<K> Slot<K> {
    /// Ends a list. It is above every slot.
    pub const NONE: Self = Self::new(u32::MAX);

    /// The slot with a number.
    #[inline(always)]
    pub const fn new(number: u32) -> Self {
        Self(number, PhantomData)
    }

    /// The slot that an id names, whether or not its object is still there.
    #[inline(always)]
    pub fn of(id: impl Names<K>) -> Self {
        Self::new(id.handle().slot)
    }

    /// Its number, for the crates that know of no kinds.
    #[inline(always)]
    pub const fn get(self) -> u32 {
        self.0
    }

    /// Its place in a column.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

impl<K: 'static> Slot<K> {
    /// Sorts slots as numbers, so that one sort is compiled for all kinds.
    #[inline]
    pub fn sort(slots: &mut [Self]) {
        bytemuck::cast_slice_mut::<Self, u32>(slots).sort_unstable();
    }
}

// Deriving these would ask the same of `K`.
impl<K> Clone for Slot<K> {
    #[inline(always)]
    fn clone(&self) -> Self {
        *self
    }
}

impl<K> Copy for Slot<K> {}

impl<K> Default for Slot<K> {
    #[inline(always)]
    fn default() -> Self {
        Self::new(0)
    }
}

impl<K> PartialEq for Slot<K> {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<K> Eq for Slot<K> {}

impl<K> PartialOrd for Slot<K> {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K> Ord for Slot<K> {
    #[inline(always)]
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<K> Hash for Slot<K> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<K> fmt::Display for Slot<K> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.0)
    }
}

impl<K> fmt::Debug for Slot<K> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{self}")
    }
}

/// Two slots as the field of a record, which an array of them cannot be.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Both<K>(pub [Slot<K>; 2]);

impl<K> fmt::Debug for Both<K> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}

impl<K> Deref for Both<K> {
    type Target = [Slot<K>; 2];

    #[inline(always)]
    fn deref(&self) -> &[Slot<K>; 2] {
        &self.0
    }
}

impl<K> DerefMut for Both<K> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Slot<K>; 2] {
        &mut self.0
    }
}

/// Where an awake body is in the dense columns, until a body wakes, sleeps or goes, or the table is sorted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct BodyRow(u32);

impl BodyRow {
    /// The row at a place.
    #[inline(always)]
    pub const fn new(index: usize) -> Self {
        Self(index as u32)
    }

    /// Its place in a column.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

macro_rules! index_by_row {
    ($($column:ty),*) => {$(
        impl<T> Index<BodyRow> for $column {
            type Output = T;

            #[inline(always)]
            fn index(&self, row: BodyRow) -> &T {
                &self[row.index()]
            }
        }

        impl<T> IndexMut<BodyRow> for $column {
            #[inline(always)]
            fn index_mut(&mut self, row: BodyRow) -> &mut T {
                &mut self[row.index()]
            }
        }
    )*};
}

index_by_row!([T], Vec<T>);

macro_rules! stored_as_numbers {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        // SAFETY: it is a transparent `u32` or array of them, so all bits are valid and none is padding.
        unsafe impl<$($generics)*> Zeroable for $type {}
        // SAFETY: as above.
        unsafe impl<$($generics)*> Pod for $type {}
        // SAFETY: aligned as `u32` is.
        unsafe impl<$($generics)*> Record for $type {}
    )*};
}

stored_as_numbers!([K: 'static] Slot<K>, [K: Copy + 'static] Both<K>, [] BodyRow);
