//! Storing numbers and records.

use super::{Columns, Number, Stored};
use crate::{Bits64, Error, Field, Record};

/// A field of this name only aligns its record, and is always zero.
const PADDING: &str = "padding";

/// Where one field lies in each of a run of records.
struct Places {
    stride: usize,
    /// More than one if the field is within an array.
    starts: Vec<usize>,
}

/// Where the fields of a value of `words` words lie, given where the value does. An array repeats its fields.
fn places_of_fields<'a>(
    fields: &'static [Field],
    words: usize,
    outer: &'a Places,
) -> impl Iterator<Item = (&'static Field, Places)> + 'a {
    let period: usize = fields.iter().map(|field| field.words).sum();
    let offsets = fields.iter().scan(0, |end, field| Some(std::mem::replace(end, *end + field.words)));
    fields.iter().zip(offsets).filter(|(field, _)| field.name != PADDING).map(move |(field, offset)| {
        let starts = outer.starts.iter().flat_map(|&start| (start + offset..start + words).step_by(period));
        (field, Places { stride: outer.stride, starts: starts.collect() })
    })
}

fn store_field(field: &Field, places: &Places, records: &[u32], out: &mut Columns) {
    if field.fields.is_empty() {
        return out.write_words(field.number, |column| {
            for record in records.chunks_exact(places.stride) {
                places.starts.iter().for_each(|&start| column.extend(&record[start..start + field.words]));
            }
        });
    }
    for (inner, places) in places_of_fields(field.fields, field.words, places) {
        out.write_in(inner.name, |out| store_field(inner, &places, records, out));
    }
}

fn load_field(field: &Field, places: &Places, records: &mut [u32], input: &mut Columns) -> Result<(), Error> {
    if field.fields.is_empty() {
        let per_record = places.starts.len() * field.words;
        let column = input.read_words(records.len() / places.stride * per_record)?.unwrap_or_default();
        for (record, values) in records.chunks_exact_mut(places.stride).zip(column.chunks_exact(per_record)) {
            for (&start, value) in places.starts.iter().zip(values.chunks_exact(field.words)) {
                record[start..start + field.words].copy_from_slice(value);
            }
        }
        return Ok(());
    }
    places_of_fields(field.fields, field.words, places).try_for_each(|(inner, places)| {
        input.read_in(inner.name, |input| load_field(inner, &places, records, input))
    })
}

/// A record as one field of no name.
const fn whole<T: Record>() -> Field {
    Field { name: "", words: size_of::<T>() / 4, number: T::NUMBER, fields: T::FIELDS }
}

#[inline(never)]
fn store_records(whole: &Field, records: &[u32], out: &mut Columns) {
    store_field(whole, &Places { stride: whole.words, starts: vec![0] }, records, out);
}

#[inline(never)]
fn load_records(whole: &Field, records: &mut [u32], input: &mut Columns) -> Result<(), Error> {
    load_field(whole, &Places { stride: whole.words, starts: vec![0] }, records, input)
}

impl<T: Record> Stored for T {
    fn store(&self, out: &mut Columns) {
        Self::store_all(std::slice::from_ref(self), out);
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let mut record = [T::zeroed()];
        load_records(&const { whole::<T>() }, bytemuck::cast_slice_mut(&mut record), input)?;
        Ok(record[0])
    }

    fn store_all(values: &[Self], out: &mut Columns) {
        store_records(&const { whole::<T>() }, bytemuck::cast_slice(values), out);
    }

    fn load_all(count: usize, input: &mut Columns, values: &mut Vec<Self>) -> Result<(), Error> {
        let start = values.len();
        values.resize(start + count, T::zeroed());
        load_records(&const { whole::<T>() }, bytemuck::cast_slice_mut(&mut values[start..]), input)
    }
}

macro_rules! in_one_word {
    ($($narrow:ty as $word:ty),*) => {$(
        impl Stored for $narrow {
            fn store(&self, out: &mut Columns) {
                out.write_words(Number::Integer, |column| column.push(<$word>::from(*self) as u32));
            }

            fn load(input: &mut Columns) -> Result<Self, Error> {
                let word = input.read_words(1)?.map_or(0, |words| words[0]) as $word;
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
        out.write_words(Number::Double, |column| column.extend(bytemuck::cast::<f64, [u32; 2]>(*self)));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        u64::load(input).map(f64::from_bits)
    }
}
