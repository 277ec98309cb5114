//! Mutable data cut into disjoint parts, one for each block of a stage.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Range;

/// Data that [`Team::for_each_part`](crate::Team::for_each_part) can deal out. A tuple of splits is a
/// split with as many parts as its shortest member.
pub trait Split: Sync {
    /// What one block receives.
    type Part;

    /// The number of parts.
    fn count(&self) -> usize;

    /// Takes one part.
    ///
    /// # Safety
    /// `index` must be below [`Self::count`], and no index may be taken twice.
    unsafe fn part(&self, index: usize) -> Self::Part;
}

/// A mutable slice that several threads may cut ranges from.
struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: each element is handed to at most one thread, which is sending it.
unsafe impl<T: Send> Sync for Shared<'_, T> {}

impl<'a, T> Shared<'a, T> {
    fn new(items: &'a mut [T]) -> Self {
        Self { start: items.as_mut_ptr(), len: items.len(), borrow: PhantomData }
    }

    /// # Safety
    /// `range` must lie in the slice, and overlap no other range cut from it.
    #[inline]
    unsafe fn cut(&self, range: Range<usize>) -> &'a mut [T] {
        debug_assert!(range.start <= range.end && range.end <= self.len);
        // SAFETY: the slice is borrowed mutably for `'a`, and the caller vouches for the range.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(range.start), range.len()) }
    }
}

/// See [`chunks`].
pub struct Chunks<'a, T> {
    items: Shared<'a, T>,
    size: usize,
}

/// Splits `items` into slices of `size`, of which the last may be shorter.
///
/// # Panics
/// If `size` is 0.
pub fn chunks<T: Send>(items: &mut [T], size: usize) -> Chunks<'_, T> {
    assert!(size > 0, "a chunk must hold at least one item");
    Chunks { items: Shared::new(items), size }
}

impl<'a, T: Send> Split for Chunks<'a, T> {
    type Part = &'a mut [T];

    fn count(&self) -> usize {
        self.items.len.div_ceil(self.size)
    }

    #[inline]
    unsafe fn part(&self, index: usize) -> Self::Part {
        let start = index * self.size;
        // SAFETY: an index below the count starts inside the slice, and chunks are disjoint.
        unsafe { self.items.cut(start..start + self.size.min(self.items.len - start)) }
    }
}

/// See [`each`].
pub struct Each<'a, T>(Shared<'a, T>);

/// Splits `items` into single items.
pub fn each<T: Send>(items: &mut [T]) -> Each<'_, T> {
    Each(Shared::new(items))
}

impl<'a, T: Send> Split for Each<'a, T> {
    type Part = &'a mut T;

    fn count(&self) -> usize {
        self.0.len
    }

    #[inline]
    unsafe fn part(&self, index: usize) -> Self::Part {
        // SAFETY: the index is in bounds and is taken once.
        unsafe { &mut self.0.cut(index..index + 1)[0] }
    }
}

/// See [`pieces`].
pub struct Pieces<'a, T> {
    items: Shared<'a, T>,
    bounds: &'a [u32],
}

/// Splits `items` into slices of any lengths: part `i` is `bounds[i]..bounds[i + 1]`.
///
/// # Panics
/// If `bounds` decreases or passes the end of `items`.
pub fn pieces<'a, T: Send>(items: &'a mut [T], bounds: &'a [u32]) -> Pieces<'a, T> {
    let fits = bounds.last().is_none_or(|&end| end as usize <= items.len());
    assert!(fits && bounds.is_sorted(), "bounds must be sorted and lie in the slice");
    Pieces { items: Shared::new(items), bounds }
}

impl<'a, T: Send> Split for Pieces<'a, T> {
    type Part = &'a mut [T];

    fn count(&self) -> usize {
        self.bounds.len().saturating_sub(1)
    }

    #[inline]
    unsafe fn part(&self, index: usize) -> Self::Part {
        // SAFETY: `pieces` checked that the bounds are sorted and in range, so the parts are disjoint.
        unsafe { self.items.cut(self.bounds[index] as usize..self.bounds[index + 1] as usize) }
    }
}

/// Implements [`Split`] for the tuple of the given members and for every shorter one.
macro_rules! split_tuples {
    () => {};
    ($First:ident $first:ident $(, $Rest:ident $rest:ident)*) => {
        impl<$First: Split, $($Rest: Split),*> Split for ($First, $($Rest,)*) {
            type Part = ($First::Part, $($Rest::Part,)*);

            fn count(&self) -> usize {
                let ($first, $($rest,)*) = self;
                $first.count()$(.min($rest.count()))*
            }

            #[inline]
            unsafe fn part(&self, index: usize) -> Self::Part {
                let ($first, $($rest,)*) = self;
                // SAFETY: the index is below every member's count, and is taken once.
                unsafe { ($first.part(index), $($rest.part(index),)*) }
            }
        }
        split_tuples!($($Rest $rest),*);
    };
}

split_tuples!(A a, B b, C c, D d, E e, F f, G g, H h);
