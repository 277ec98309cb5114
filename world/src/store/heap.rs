//! Counting and giving back the heap memory of declared structs.

use std::sync::{Arc, OnceLock};

use rockslide_core::{Dense, Paged};

/// Something that owns heap memory.
pub(crate) trait Heap {
    /// For a list, without what its items own.
    fn heap_bytes(&self) -> usize;

    /// Gives back the room that it does not fill, unless that is shared.
    fn shrink(&mut self) {}
}

impl<T> Heap for Vec<T> {
    fn heap_bytes(&self) -> usize {
        self.capacity() * size_of::<T>()
    }

    fn shrink(&mut self) {
        self.shrink_to_fit();
    }
}

impl<T> Heap for Dense<T> {
    fn heap_bytes(&self) -> usize {
        Vec::heap_bytes(self)
    }

    fn shrink(&mut self) {
        self.shrink_to_fit();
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

impl<T: Copy> Heap for OnceLock<T> {
    fn heap_bytes(&self) -> usize {
        0
    }
}

impl<T: Heap, const N: usize> Heap for [T; N] {
    fn heap_bytes(&self) -> usize {
        self.iter().map(T::heap_bytes).sum()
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

/// What can be copied owns nothing. Any other type has to say what it owns.
pub(crate) trait PlainData {
    fn bytes(&self) -> usize {
        0
    }
}

impl<T: Copy> PlainData for Field<'_, T> {}

/// A field of any type, to shrink if it is a [`Heap`]. The same lookup prefers the method of the field itself.
pub(crate) struct FieldMut<'a, T>(pub &'a mut T);

impl<T: Heap> FieldMut<'_, T> {
    pub fn shrink_field(self) {
        self.0.shrink();
    }
}

pub(crate) trait NothingToShrink: Sized {
    fn shrink_field(self) {}
}

impl<T> NothingToShrink for FieldMut<'_, T> {}

/// Implements [`Heap`] as the sum over all fields: `heap!(Advance<D> { lost moves })`. Those that are small, or
/// counted elsewhere, follow in `uncounted { .. }`.
macro_rules! heap {
    ($name:ident $(<$dim:ident>)? { $($field:tt)* } $(uncounted { $($uncounted:tt)* })?) => {
        impl $(<$dim: $crate::space::Space>)? $crate::store::heap::Heap for $name $(<$dim>)? {
            fn heap_bytes(&self) -> usize {
                #[allow(unused_imports)]
                use $crate::store::heap::{Field, ListOfOwners, Owner, PlainData};
                let Self { $($field: _,)* $($($uncounted: _,)*)? } = self;
                [$((&&&Field(&self.$field)).bytes()),*].into_iter().sum()
            }

            fn shrink(&mut self) {
                #[allow(unused_imports)]
                use $crate::store::heap::{FieldMut, NothingToShrink};
                $(FieldMut(&mut self.$field).shrink_field();)*
            }
        }
    };
}
pub(crate) use heap;
