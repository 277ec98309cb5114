//! Plain-data layouts: records of 32-bit words, and their transposition into lanes.

use std::fmt::Debug;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};

use super::{Lanes, MAX_WIDTH};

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

/// A struct made of nothing but `L`s: `WIDTH` values of [`Wide::Scalar`] side by side.
/// Declare one with [`wide!`](crate::wide).
///
/// # Safety
/// The type has the alignment of `L`, so a `repr(C)` struct of such types has no padding.
pub unsafe trait Wide<L: Lanes>: Pod + Debug + Send + Sync {
    /// The same struct at width 1.
    type Scalar: Pod + Send + Sync;
    /// The number of floats in the struct at width 1.
    const LEN: usize = size_of::<Self>() / size_of::<L>();
    /// The fields in memory order.
    const PARTS: &'static [Field] = &[];

    /// Transposes one record per lane into registers.
    #[inline(always)]
    fn gather<'a>(record_of_lane: impl Fn(usize) -> &'a Self::Scalar) -> Self {
        let mut wide = Self::zeroed();
        let registers = words_mut::<Self, L>(&mut wide);
        unrolled!(quad < Self::LEN.div_ceil(4), {
            let (start, len) = quad_span(quad, Self::LEN);
            let loaded = L::from_quads(
                #[inline(always)]
                |lane| {
                    let mut quad = [0.0; 4];
                    quad[..len].copy_from_slice(&words::<_, f32>(record_of_lane(lane))[start..start + len]);
                    quad
                },
            );
            registers[start..start + len].copy_from_slice(&loaded[..len]);
        });
        wide
    }

    /// Transposes registers back, in pieces: `write(lane, first word, words)`.
    #[inline(always)]
    fn scatter(&self, mut write: impl FnMut(usize, usize, &[f32])) {
        let registers = words::<Self, L>(self);
        unrolled!(quad < Self::LEN.div_ceil(4), {
            let (start, len) = quad_span(quad, Self::LEN);
            let mut four = [L::ZERO; 4];
            four[..len].copy_from_slice(&registers[start..start + len]);
            L::into_quads(
                four,
                #[inline(always)]
                |lane, quad| write(lane, start, &quad[..len]),
            );
        });
    }

    /// Transposes the first `WIDTH` records. Lanes past the end of a shorter slice are zero.
    #[inline(always)]
    fn load_records(records: &[Self::Scalar]) -> Self {
        let mut padded;
        let records = if records.len() >= L::WIDTH {
            &records[..L::WIDTH]
        } else {
            padded = [Self::Scalar::zeroed(); MAX_WIDTH];
            padded[..records.len()].copy_from_slice(records);
            &padded[..L::WIDTH]
        };
        Self::gather(
            #[inline(always)]
            |lane| &records[lane],
        )
    }

    /// Overwrites the first `WIDTH` records, or all of a shorter slice.
    #[inline(always)]
    fn store_records(&self, records: &mut [Self::Scalar]) {
        let mut padded = None;
        let target = if records.len() >= L::WIDTH {
            &mut records[..L::WIDTH]
        } else {
            &mut padded.insert([Self::Scalar::zeroed(); MAX_WIDTH])[..L::WIDTH]
        };
        self.scatter(
            #[inline(always)]
            |lane, start, values| {
                words_mut::<_, f32>(&mut target[lane])[start..start + values.len()].copy_from_slice(values);
            },
        );
        if let Some(padded) = &padded {
            records.copy_from_slice(&padded[..records.len()]);
        }
    }

    /// The same record in every lane.
    #[inline(always)]
    fn broadcast(record: Self::Scalar) -> Self {
        let mut wide = Self::zeroed();
        for (register, &value) in words_mut::<Self, L>(&mut wide).iter_mut().zip(words::<_, f32>(&record)) {
            *register = L::splat(value);
        }
        wide
    }

    /// `yes` where the mask holds, `no` elsewhere.
    #[inline(always)]
    fn choose(mask: L::Mask, yes: Self, mut no: Self) -> Self {
        for (register, &other) in words_mut::<Self, L>(&mut no).iter_mut().zip(words::<Self, L>(&yes)) {
            *register = L::select(mask, other, *register);
        }
        no
    }

    /// The record in one lane.
    #[inline(always)]
    fn lane(&self, lane: usize) -> Self::Scalar {
        let mut record = Self::Scalar::zeroed();
        for (value, register) in words_mut::<_, f32>(&mut record).iter_mut().zip(words::<Self, L>(self)) {
            *value = register.as_slice()[lane];
        }
        record
    }

    /// Replaces the record in one lane.
    #[inline(always)]
    fn set_lane(&mut self, lane: usize, record: Self::Scalar) {
        for (register, &value) in words_mut::<Self, L>(self).iter_mut().zip(words::<_, f32>(&record)) {
            register.as_mut_slice()[lane] = value;
        }
    }
}

/// The start and length of one quad of `len` words. A short last quad overlaps the one before it, so
/// that it is still one load.
#[inline(always)]
const fn quad_span(quad: usize, len: usize) -> (usize, usize) {
    if len < 4 {
        (0, len)
    } else if 4 * quad + 4 > len {
        (len - 4, 4)
    } else {
        (4 * quad, 4)
    }
}

#[inline(always)]
fn words<T: Pod, W: Pod>(value: &T) -> &[W] {
    cast_slice(std::slice::from_ref(value))
}

#[inline(always)]
fn words_mut<T: Pod, W: Pod>(value: &mut T) -> &mut [W] {
    cast_slice_mut(std::slice::from_mut(value))
}

// SAFETY: `L` has its own alignment.
unsafe impl<L: Lanes> Wide<L> for L {
    type Scalar = f32;
}

// SAFETY: an array has the alignment of its elements.
unsafe impl<L: Lanes, W: Wide<L>, const N: usize> Wide<L> for [W; N] {
    type Scalar = [W::Scalar; N];
}

/// One named field of a [`Record`].
#[derive(Clone, Copy, Debug)]
pub struct Field {
    /// The field's name in the source.
    pub name: &'static str,
    /// Its size in 32-bit words.
    pub words: usize,
    /// Its own fields; none for numbers and arrays.
    pub fields: &'static [Field],
}

/// Plain state, whose one declaration ([`record!`](crate::record)) drives copying, hashing and diffs.
///
/// # Safety
/// The type has an alignment of 4, so a `repr(C)` struct of such types has no padding.
pub unsafe trait Record: Pod + Send + Sync {
    /// The fields in memory order.
    const FIELDS: &'static [Field] = &[];
}

// SAFETY: aligned as `f32` is.
unsafe impl<T: Wide<f32>> Record for T {
    const FIELDS: &'static [Field] = T::PARTS;
}
// SAFETY: aligned to 4.
unsafe impl Record for u32 {}
// SAFETY: aligned to 4.
unsafe impl Record for i32 {}
// SAFETY: packed to an alignment of 4.
unsafe impl Record for Bits64 {}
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
    #[inline(always)]
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The stored integer.
    #[inline(always)]
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// Declares a [`Record`]: a struct of records, optionally generic over one dimension. Its default is zero.
#[macro_export]
macro_rules! record {
    (
        $(#[$meta:meta])*
        $vis:vis struct $name:ident $(<$dim:ident: $bound:path>)? {
            $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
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
                name: stringify!($field),
                words: size_of::<$type>() / 4,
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
        { $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)? }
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
                name: stringify!($field),
                words: <$type as $crate::Wide<$lanes>>::LEN,
                fields: <$type as $crate::Wide<$lanes>>::PARTS,
            }),*];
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
