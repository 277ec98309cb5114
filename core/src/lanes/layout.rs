//! Plain-data layouts: records of 32-bit words, and their transposition into lanes.

use std::fmt::Debug;
use std::mem::MaybeUninit;

use bytemuck::{Pod, Zeroable};

use super::{Lanes, MAX_WIDTH};
use crate::Number;

/// Evaluates the block for each value of `$index` below the constant `$count`, at most 16, with no loop.
macro_rules! unrolled {
    ($index:ident < $count:expr, $body:block) => {
        unrolled!(@each $index, $count, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    (@each $index:ident, $count:expr, $body:block, $($value:literal)*) => {{
        const { assert!($count <= 16) };
        $(if const { $value < $count } {
            let $index: usize = $value;
            $body
        })*
    }};
}

/// Pointers to the records that follow each other from `$first` on, as rows.
macro_rules! consecutive {
    ($first:ident) => {
        consecutive!($first, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15)
    };
    ($first:ident, $($lane:literal)*) => {
        [$($first.add(const { $lane % L::WIDTH }).cast()),*]
    };
}

/// A struct made of nothing but `L`s: `WIDTH` values of [`Wide::Scalar`] side by side.
/// Declare one with [`wide!`](crate::wide).
///
/// # Safety
/// The type has the alignment of `L`, so a `repr(C)` struct of such types has no padding. It is `LEN`
/// registers, and its `Scalar` is `LEN` floats.
pub unsafe trait Wide<L: Lanes>: Pod + Debug + Send + Sync {
    /// The same struct at width 1.
    type Scalar: Pod + Send + Sync;
    /// The number of floats in the struct at width 1.
    const LEN: usize = size_of::<Self>() / size_of::<L>();
    /// The fields in memory order.
    const PARTS: &'static [Field] = &[];

    /// The same record in every lane.
    fn broadcast(record: Self::Scalar) -> Self;
    /// `yes` where the mask holds, `no` elsewhere.
    fn choose(mask: L::Mask, yes: Self, no: Self) -> Self;

    /// Transposes one record per lane into registers.
    ///
    /// # Safety
    /// Each of the first `WIDTH` rows must point to a readable record.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn read_rows(rows: &[*const f32; MAX_WIDTH]) -> Self {
        let mut wide = MaybeUninit::<Self>::uninit();
        let registers = wide.as_mut_ptr().cast::<L>();
        // SAFETY: `Self` is `LEN` registers and a record `LEN` floats. Both branches fill them all, and read
        // nothing past them.
        unsafe {
            if const { Self::LEN < 4 || L::WIDTH == 1 } {
                for word in 0..Self::LEN {
                    for (lane, row) in rows[..L::WIDTH].iter().enumerate() {
                        *registers.add(word).cast::<f32>().add(lane) = *row.add(word);
                    }
                }
            } else {
                unrolled!(quad < Self::LEN.div_ceil(4), {
                    let word = quad_start(quad, Self::LEN);
                    *registers.add(word).cast() = L::read_quads(rows, word);
                });
            }
            wide.assume_init()
        }
    }

    /// Transposes registers into one record per lane.
    ///
    /// # Safety
    /// Each of the first `WIDTH` rows must point to a writable record.
    #[cfg_attr(not(unoptimized), inline(always))]
    unsafe fn write_rows(&self, rows: &[*mut f32; MAX_WIDTH]) {
        let registers = (&raw const *self).cast::<L>();
        // SAFETY: `Self` is `LEN` registers and a record `LEN` floats, and neither branch goes past them.
        unsafe {
            if const { Self::LEN < 4 || L::WIDTH == 1 } {
                for word in 0..Self::LEN {
                    for (lane, row) in rows[..L::WIDTH].iter().enumerate() {
                        *row.add(word) = *registers.add(word).cast::<f32>().add(lane);
                    }
                }
            } else {
                unrolled!(quad < Self::LEN.div_ceil(4), {
                    let word = quad_start(quad, Self::LEN);
                    L::write_quads(*registers.add(word).cast(), rows, word);
                });
            }
        }
    }

    /// Transposes one record per lane into registers.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn gather<'a>(record_of_lane: impl Fn(usize) -> &'a Self::Scalar) -> Self {
        let (mut rows, mut lane) = ([std::ptr::null(); MAX_WIDTH], 0);
        while lane < L::WIDTH {
            rows[lane] = (&raw const *record_of_lane(lane)).cast();
            lane += 1;
        }
        // SAFETY: each row comes from a reference to a record.
        unsafe { Self::read_rows(&rows) }
    }

    /// Transposes the first `WIDTH` records. Lanes past the end of a shorter slice are zero.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn load_records(records: &[Self::Scalar]) -> Self {
        let mut padded = MaybeUninit::uninit();
        let first = if records.len() >= L::WIDTH { records.as_ptr() } else { pad(records, &mut padded) };
        // SAFETY: either way `WIDTH` records start at `first`.
        unsafe { Self::read_rows(&consecutive!(first)) }
    }

    /// Overwrites the first `WIDTH` records, or all of a shorter slice.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn store_records(&self, records: &mut [Self::Scalar]) {
        let mut padded = MaybeUninit::<[Self::Scalar; MAX_WIDTH]>::uninit();
        let is_whole = records.len() >= L::WIDTH;
        let first = if is_whole { records.as_mut_ptr() } else { padded.as_mut_ptr().cast() };
        // SAFETY: either way there is room for `WIDTH` records at `first`, and fewer are copied back.
        unsafe {
            self.write_rows(&consecutive!(first));
            if !is_whole {
                records.as_mut_ptr().copy_from_nonoverlapping(first, records.len());
            }
        }
    }

    /// The record in one lane.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn lane(&self, lane: usize) -> Self::Scalar {
        let mut record = Self::Scalar::zeroed();
        for (value, register) in words_mut::<_, f32>(&mut record).iter_mut().zip(words::<Self, L>(self)) {
            *value = register.as_slice()[lane];
        }
        record
    }

    /// Replaces the record in one lane.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn set_lane(&mut self, lane: usize, record: Self::Scalar) {
        for (register, &value) in words_mut::<Self, L>(self).iter_mut().zip(words::<_, f32>(&record)) {
            register.as_mut_slice()[lane] = value;
        }
    }
}

/// Where one quad of `len` words starts. A short last quad overlaps the one before, so that it is one load.
#[cfg_attr(not(unoptimized), inline(always))]
const fn quad_start(quad: usize, len: usize) -> usize {
    if 4 * quad + 4 > len { len - 4 } else { 4 * quad }
}

/// Copies a few records to the front of a zeroed block.
#[cold]
fn pad<T: Pod>(records: &[T], block: &mut MaybeUninit<[T; MAX_WIDTH]>) -> *const T {
    let block = block.write([T::zeroed(); MAX_WIDTH]);
    block[..records.len()].copy_from_slice(records);
    block.as_ptr()
}

/// A value as the smaller values that it is made of. Unlike bytemuck's casts, it is checked when compiled.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn words<T: Pod, W: Pod>(value: &T) -> &[W] {
    const { assert!(align_of::<T>() >= align_of::<W>()) };
    // SAFETY: plain data, aligned, and within the value.
    unsafe {
        &*std::ptr::slice_from_raw_parts(
            (&raw const *value).cast(),
            const { size_of::<T>() / size_of::<W>() },
        )
    }
}

/// See [`words`].
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn words_mut<T: Pod, W: Pod>(value: &mut T) -> &mut [W] {
    const { assert!(align_of::<T>() >= align_of::<W>()) };
    // SAFETY: plain data, aligned, and within the value.
    unsafe {
        &mut *std::ptr::slice_from_raw_parts_mut(
            (&raw mut *value).cast(),
            const { size_of::<T>() / size_of::<W>() },
        )
    }
}

// SAFETY: one register, and one float at width 1.
unsafe impl<L: Lanes> Wide<L> for L {
    type Scalar = f32;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn broadcast(value: f32) -> L {
        L::splat(value)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn choose(mask: L::Mask, yes: L, no: L) -> L {
        L::select(mask, yes, no)
    }
}

// SAFETY: an array has the alignment of its elements, and `N` times their size at either width.
unsafe impl<L: Lanes, W: Wide<L>, const N: usize> Wide<L> for [W; N] {
    type Scalar = [W::Scalar; N];
    const PARTS: &'static [Field] = W::PARTS;

    #[cfg_attr(not(unoptimized), inline(always))]
    fn broadcast(records: Self::Scalar) -> Self {
        let mut wide = Self::zeroed();
        unrolled!(index < N, { wide[index] = W::broadcast(records[index]) });
        wide
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn choose(mask: L::Mask, yes: Self, mut no: Self) -> Self {
        unrolled!(index < N, { no[index] = W::choose(mask, yes[index], no[index]) });
        no
    }
}

/// One named field of a [`Record`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The name that the field is stored under.
    pub name: &'static str,
    /// Its size in 32-bit words.
    pub words: usize,
    /// What its words are, if it has no fields.
    pub number: Number,
    /// Its own fields, or those of each element of an array; none for numbers.
    pub fields: &'static [Field],
}

/// Plain state, whose one declaration ([`record!`](crate::record)) drives copying, hashing and diffs.
///
/// # Safety
/// The type has an alignment of 4, so a `repr(C)` struct of such types has no padding.
pub unsafe trait Record: Pod + Send + Sync {
    /// The fields in memory order.
    const FIELDS: &'static [Field] = &[];
    /// What its words are, if it has no fields.
    const NUMBER: Number = Number::Integer;
}

// SAFETY: aligned as `f32` is.
unsafe impl<T: Wide<f32>> Record for T {
    const FIELDS: &'static [Field] = T::PARTS;
    const NUMBER: Number = Number::Float;
}
// SAFETY: aligned to 4.
unsafe impl Record for u32 {}
// SAFETY: aligned to 4.
unsafe impl Record for i32 {}
// SAFETY: packed to an alignment of 4.
unsafe impl Record for Bits64 {
    const NUMBER: Number = Number::Long;
}
// SAFETY: an array has the alignment of its elements.
unsafe impl<const N: usize> Record for [u32; N] {}

/// A `u64` or `f64` as a field of a [`Record`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(4))]
pub struct Bits64(u64);

// SAFETY: one integer.
unsafe impl Zeroable for Bits64 {}
// SAFETY: one integer.
unsafe impl Pod for Bits64 {}

impl Bits64 {
    /// Stores an integer.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The stored integer.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// Declares a [`Record`]: a struct of records, optionally generic over one dimension. Its default is zero.
///
/// A field is stored under its own name, or under the one in `field as "name": Type`.
#[macro_export]
macro_rules! record {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident: $bound:path>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident $(as $stored:literal)?: $type:ty),* $(,)?
        }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $vis struct $name $(<$dim: $bound>)? {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }
        $crate::plain_data!([$($dim: $bound)?] $name $(<$dim>)?, $($field),*);
        // SAFETY: every field is plain and aligned to 4 (see below), so there is no padding.
        unsafe impl $(<$dim: $bound>)? $crate::bytemuck::Zeroable for $name $(<$dim>)? {}
        // SAFETY: as above.
        unsafe impl $(<$dim: $bound>)? $crate::bytemuck::Pod for $name $(<$dim>)? {}
        // SAFETY: `FIELDS` compiles only if every field is a record, and so aligned to 4.
        unsafe impl $(<$dim: $bound>)? $crate::Record for $name $(<$dim>)? {
            const FIELDS: &'static [$crate::Field] = &[$($crate::Field {
                name: $crate::stored_name!($field $($stored)?),
                words: size_of::<$type>() / 4,
                number: <$type as $crate::Record>::NUMBER,
                fields: <$type as $crate::Record>::FIELDS,
            }),*];
        }
    };
}

/// Declares a [`Wide`] struct, `Name<L>` or `Name<D: Dim, L>`. Its width-1 form is a [`Record`].
#[macro_export]
macro_rules! wide {
    ($(#[$meta:meta])* $vis:vis struct $name:ident<$lanes:ident> $fields:tt) => {
        $crate::wide!(@declare $(#[$meta])* $vis $name [] $lanes $fields);
    };
    ($(#[$meta:meta])* $vis:vis struct $name:ident<$dim:ident: $bound:path, $lanes:ident> $fields:tt) => {
        $crate::wide!(@declare $(#[$meta])* $vis $name [$dim: $bound] $lanes $fields);
    };
    (
        @declare $(#[$meta:meta])* $vis:vis $name:ident [$($dim:ident: $bound:path)?] $lanes:ident
        { $($(#[$field_meta:meta])* $field_vis:vis $field:ident $(as $stored:literal)?: $type:ty),* $(,)? }
    ) => {
        $(#[$meta])*
        #[derive(Clone, Copy)]
        #[repr(C)]
        $vis struct $name<$($dim: $bound,)? $lanes: $crate::Lanes = f32> {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }
        $crate::plain_data!([$($dim: $bound,)? $lanes: $crate::Lanes] $name<$($dim,)? $lanes>, $($field),*);
        // SAFETY: every field is plain and equally aligned (see below), so there is no padding.
        unsafe impl<$($dim: $bound,)? $lanes: $crate::Lanes> $crate::bytemuck::Zeroable for $name<$($dim,)? $lanes> {}
        // SAFETY: as above.
        unsafe impl<$($dim: $bound,)? $lanes: $crate::Lanes> $crate::bytemuck::Pod for $name<$($dim,)? $lanes> {}
        // SAFETY: `PARTS` compiles only if every field is wide, and so aligned as the lanes are.
        unsafe impl<$($dim: $bound,)? $lanes: $crate::Lanes> $crate::Wide<$lanes> for $name<$($dim,)? $lanes> {
            type Scalar = $name<$($dim,)? f32>;
            const PARTS: &'static [$crate::Field] = &[$($crate::Field {
                name: $crate::stored_name!($field $($stored)?),
                words: <$type as $crate::Wide<$lanes>>::LEN,
                number: $crate::Number::Float,
                fields: <$type as $crate::Wide<$lanes>>::PARTS,
            }),*];

            #[inline(always)]
            fn broadcast(record: Self::Scalar) -> Self {
                Self { $($field: <$type as $crate::Wide<$lanes>>::broadcast(record.$field)),* }
            }
            #[inline(always)]
            fn choose(mask: $lanes::Mask, yes: Self, no: Self) -> Self {
                Self { $($field: <$type as $crate::Wide<$lanes>>::choose(mask, yes.$field, no.$field)),* }
            }
        }
    };
}

/// The safe impls that [`record!`] and [`wide!`] share.
#[doc(hidden)]
#[macro_export]
macro_rules! plain_data {
    ([$($generics:tt)*] $self:ty, $($field:ident),*) => {
        impl<$($generics)*> Default for $self {
            #[inline(always)]
            fn default() -> Self {
                $crate::bytemuck::Zeroable::zeroed()
            }
        }
        /// Compares bits.
        impl<$($generics)*> PartialEq for $self {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                $crate::bytemuck::bytes_of(self) == $crate::bytemuck::bytes_of(other)
            }
        }
        impl<$($generics)*> std::fmt::Debug for $self {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.debug_struct("")$(.field(stringify!($field), &self.$field))*.finish()
            }
        }
    };
}
