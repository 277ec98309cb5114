//! Storing numbers and records.

use super::{Columns, Number, Stored};
use crate::{Bits64, Error, Field, Record};

/// A record as one field of no name.
const fn whole<T: Record>() -> Field {
    Field { name: "", words: size_of::<T>() / 4, number: T::NUMBER, fields: T::FIELDS }
}

impl<T: Record> Stored for T {
    fn store(&self, out: &mut Columns) {
        match bytemuck::cast_slice(std::slice::from_ref(self)) {
            &[word] if T::FIELDS.is_empty() => out.write_words(T::NUMBER, [word]),
            words => out.write_records(&const { whole::<T>() }, words),
        }
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let mut record = [T::zeroed()];
        match bytemuck::cast_slice_mut(&mut record) {
            [word] if T::FIELDS.is_empty() => *word = input.read_word()?,
            words => input.read_records(&const { whole::<T>() }, words)?,
        }
        Ok(record[0])
    }

    fn store_all(values: &[Self], out: &mut Columns) {
        out.write_records(&const { whole::<T>() }, bytemuck::cast_slice(values));
    }

    fn load_all(count: usize, input: &mut Columns, values: &mut Vec<Self>) -> Result<(), Error> {
        let start = values.len();
        values.resize(start + count, T::zeroed());
        input.read_records(&const { whole::<T>() }, bytemuck::cast_slice_mut(&mut values[start..]))
    }
}

macro_rules! in_one_word {
    ($($narrow:ty as $word:ty),*) => {$(
        impl Stored for $narrow {
            fn store(&self, out: &mut Columns) {
                out.write_words(Number::Integer, [<$word>::from(*self) as u32]);
            }

            fn load(input: &mut Columns) -> Result<Self, Error> {
                let word = input.read_word()? as $word;
                Self::try_from(word).map_err(|_| input.fault(format_args!("holds {word}, which is out of range")))
            }
        }
    )*};
}
in_one_word!(u8 as u32, u16 as u32, i8 as i32, i16 as i32);

impl Stored for bool {
    fn store(&self, out: &mut Columns) {
        u8::from(*self).store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        u8::load(input).map(|byte| byte != 0)
    }
}

impl Stored for u64 {
    fn store(&self, out: &mut Columns) {
        Bits64::new(*self).store(out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        Bits64::load(input).map(Bits64::get)
    }
}

impl Stored for f64 {
    fn store(&self, out: &mut Columns) {
        out.write_words(Number::Double, bytemuck::cast::<f64, [u32; 2]>(*self));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        u64::load(input).map(f64::from_bits)
    }
}
