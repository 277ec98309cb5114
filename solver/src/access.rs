//! Gather and scatter: the one place where the solver's workers share mutable memory.
//!
//! Safety rests on three facts, which the crate's `graph` module establishes afresh from data that it
//! does not trust, and which nothing outside this crate can alter:
//! 1. a constraint appears in the schedule once, and a body in one group once;
//! 2. within a parallel stage, no two constraints share a dynamic body;
//! 3. stages do not overlap in time.
//!
//! So a row that one worker writes is touched by no other until the stage ends. Every index is either
//! checked here, or was clamped by [`Ends::new`] for the [`Rows`] that it is used with.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use bytemuck::Pod;
use rockslide_core::{Lanes, Wide, wide};

use crate::graph::Entry;
use crate::{Solve, Twist};

/// A column whose rows the schedule hands to one worker at a time.
pub(crate) struct Shared<'a, T> {
    start: *mut T,
    len: usize,
    borrow: PhantomData<&'a mut [T]>,
}

// SAFETY: workers touch disjoint rows, or only read; see the module's documentation.
unsafe impl<T: Send + Sync> Sync for Shared<'_, T> {}

impl<'a, T: Pod> Shared<'a, T> {
    pub fn new(rows: &'a mut [T]) -> Self {
        Self { start: rows.as_mut_ptr(), len: rows.len(), borrow: PhantomData }
    }

    /// A row that the caller's constraint or group owns. The reference must be dead before it is written.
    #[inline(always)]
    pub fn get(&self, index: usize) -> &T {
        assert!(index < self.len);
        // SAFETY: in range, and no other worker writes a row that the caller owns (fact 1).
        unsafe { &*self.start.add(index) }
    }

    /// Writes the first `lanes` lanes of `value` at byte `offset` of rows that the caller owns.
    #[inline(always)]
    pub fn scatter<L: Lanes, W: Wide<L>>(
        value: &W,
        offset: usize,
        lanes: usize,
        row_of: impl Fn(usize) -> (&'a Self, usize),
    ) {
        assert!(offset + size_of::<W::Scalar>() <= size_of::<T>());
        value.scatter(
            #[inline(always)]
            |lane, word, words| {
                if lane < lanes {
                    let (column, index) = row_of(lane);
                    assert!(index < column.len);
                    // SAFETY: the row is in range and the caller's alone (fact 1), the words lie within it,
                    // and any bits are valid for it.
                    unsafe { write_words(column.start.add(index).byte_add(offset), word, words) }
                }
            },
        );
    }
}

/// # Safety
/// The words from `word` on must be writable, and accessed by nobody else.
#[inline(always)]
unsafe fn write_words<T>(row: *mut T, word: usize, words: &[f32]) {
    // SAFETY: the caller's promise.
    unsafe {
        row.cast::<f32>()
            .add(word)
            .cast::<u8>()
            .copy_from_nonoverlapping(words.as_ptr().cast(), size_of_val(words))
    }
}

wide! {
    /// The rows of the two bodies of each lane's constraint, as integers.
    pub(crate) struct Ends<L> { rows: [L; 2] }
}

impl<L: Lanes> Ends<L> {
    /// Bodies at rest and padding lanes get the last row, which stays zero.
    #[inline(always)]
    pub fn new<D: Solve>(entries: &[Entry], rows: &Rows<'_, D>) -> Self {
        let last = (rows.column.len - 1) as u32;
        let mut ends = Self::default();
        for lane in 0..L::WIDTH {
            let places = entries.get(lane).map_or([last; 2], |entry| entry.places);
            for (side, place) in ends.rows.iter_mut().zip(places) {
                side.as_mut_slice()[lane] = f32::from_bits(place.min(last));
            }
        }
        ends
    }

    #[inline(always)]
    fn row(&self, side: usize, lane: usize) -> usize {
        bytemuck::cast_slice::<f32, u32>(self.rows[side].as_slice())[lane] as usize
    }
}

/// One twist for each member of a group, then zeros. All `Rows` of a group have one length.
pub(crate) struct Rows<'a, D: Solve> {
    column: Shared<'a, Twist<D>>,
    /// Only rows below this are written, so a kinematic body, a fixed one or a padding lane never is.
    dynamic: usize,
}

impl<'a, D: Solve> Rows<'a, D> {
    pub fn new(rows: &'a mut [Twist<D>], dynamic: usize) -> Self {
        assert!(dynamic < rows.len());
        Self { column: Shared::new(rows), dynamic }
    }

    /// The twists of both bodies in each lane.
    #[inline(always)]
    pub fn gather<L: Lanes>(&self, ends: &Ends<L>) -> [Twist<D, L>; 2] {
        [self.gather_side(ends, 0), self.gather_side(ends, 1)]
    }

    #[inline(always)]
    fn gather_side<L: Lanes>(&self, ends: &Ends<L>, side: usize) -> Twist<D, L> {
        let start = self.column.start;
        Twist::gather(
            #[inline(always)]
            |lane| {
                let row = ends.row(side, lane);
                debug_assert!(row < self.column.len);
                // SAFETY: `Ends::new` clamped the row for this group earlier in the step. If the body is
                // dynamic it is this lane's alone (fact 2), and otherwise nobody writes it.
                unsafe { &*start.add(row) }
            },
        )
    }

    /// Writes back the twists of the dynamic bodies.
    #[inline(always)]
    pub fn scatter<L: Lanes>(&self, ends: &Ends<L>, [a, b]: &[Twist<D, L>; 2]) {
        self.scatter_side(ends, 0, a);
        self.scatter_side(ends, 1, b);
    }

    #[inline(always)]
    fn scatter_side<L: Lanes>(&self, ends: &Ends<L>, side: usize, twist: &Twist<D, L>) {
        let (start, dynamic) = (self.column.start, self.dynamic);
        twist.scatter(
            #[inline(always)]
            |lane, word, words| {
                let row = ends.row(side, lane);
                if row < dynamic {
                    // SAFETY: in range, as `dynamic` is below the length, and this lane's alone (fact 2).
                    unsafe { write_words(start.add(row), word, words) }
                }
            },
        );
    }
}
