//! The heap memory that a world holds.

use std::sync::Arc;

use rockslide_broadphase::BroadPhase;
use rockslide_core::{Dense, Paged};

use crate::{Space, World};

/// The heap memory of a world, in bytes. What it shares with its clones and snapshots counts in each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// Its objects, contacts and trees.
    pub persistent: usize,
    /// The hulls, meshes and the like that its shapes use. Clones of one count once.
    pub shared_geometry: usize,
    /// What the last step worked in and kept for the next, its events included.
    pub scratch: usize,
    /// The most scratch that any step kept.
    pub peak_scratch: usize,
}

impl Memory {
    pub(crate) fn note_scratch(&mut self, bytes: usize) {
        (self.scratch, self.peak_scratch) = (bytes, bytes.max(self.peak_scratch));
    }
}

impl<D: Space> World<D> {
    /// The memory that it holds.
    pub fn memory(&self) -> Memory {
        let shared_geometry = self.with_survey(|survey| survey.shared_geometries(&self.state).1);
        Memory { persistent: self.state.heap_bytes(), shared_geometry, ..self.memory }
    }
}

/// Something that owns heap memory.
pub(crate) trait Heap {
    /// For a list, without what its items own.
    fn heap_bytes(&self) -> usize;
}

impl<T> Heap for Vec<T> {
    fn heap_bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }
}

impl<T> Heap for Dense<T> {
    fn heap_bytes(&self) -> usize {
        Vec::heap_bytes(self)
    }
}

impl<T> Heap for Paged<T> {
    fn heap_bytes(&self) -> usize {
        self.memory_bytes()
    }
}

impl<T> Heap for Box<[T]> {
    fn heap_bytes(&self) -> usize {
        size_of_val(&**self)
    }
}

impl<T> Heap for Arc<[T]> {
    fn heap_bytes(&self) -> usize {
        size_of_val(&**self)
    }
}

impl<T: Heap> Heap for Arc<T> {
    fn heap_bytes(&self) -> usize {
        size_of::<T>() + T::heap_bytes(self)
    }
}

impl<T: Heap> Heap for Option<T> {
    fn heap_bytes(&self) -> usize {
        self.as_ref().map_or(0, T::heap_bytes)
    }
}

/// A value with its hash.
impl<T: Heap> Heap for (T, u64) {
    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

impl<T: Heap, const N: usize> Heap for [T; N] {
    fn heap_bytes(&self) -> usize {
        self.iter().map(T::heap_bytes).sum()
    }
}

impl<D: Space> Heap for BroadPhase<D> {
    fn heap_bytes(&self) -> usize {
        self.memory_bytes()
    }
}

/// A field of any type. Method lookup strips one reference at a time, so `(&&&Field(..)).bytes()` takes the first
/// of the three traits below that applies.
pub(crate) struct Field<'a, T>(pub &'a T);

pub(crate) trait ListOfOwners {
    fn bytes(&self) -> usize;
}

impl<T: Heap> ListOfOwners for &&Field<'_, Vec<T>> {
    fn bytes(&self) -> usize {
        self.0.heap_bytes() + self.0.iter().map(T::heap_bytes).sum::<usize>()
    }
}

impl<T: Heap> ListOfOwners for &&Field<'_, Paged<T>> {
    fn bytes(&self) -> usize {
        self.0.heap_bytes() + self.0.iter().map(T::heap_bytes).sum::<usize>()
    }
}

impl<T: Heap, const N: usize> ListOfOwners for &&Field<'_, [Vec<T>; N]> {
    fn bytes(&self) -> usize {
        self.0.iter().map(|list| (&&&Field(list)).bytes()).sum()
    }
}

pub(crate) trait Owner {
    fn bytes(&self) -> usize;
}

impl<T: Heap> Owner for &Field<'_, T> {
    fn bytes(&self) -> usize {
        self.0.heap_bytes()
    }
}

pub(crate) trait PlainData {
    fn bytes(&self) -> usize {
        0
    }
}

impl<T> PlainData for Field<'_, T> {}

/// Implements [`Heap`] as the sum over some fields: `heap!(Advance<D> { lost moves })`.
macro_rules! heap {
    ($name:ident $(<$dim:ident>)? { $($field:tt)* }) => {
        impl $(<$dim: $crate::Space>)? $crate::memory::Heap for $name $(<$dim>)? {
            fn heap_bytes(&self) -> usize {
                #[allow(unused_imports)]
                use $crate::memory::{Field, ListOfOwners, Owner, PlainData};
                [$((&&&Field(&self.$field)).bytes()),*].into_iter().sum()
            }
        }
    };
}
pub(crate) use heap;
