//! The serde forms that differ from the derived ones.

use std::any::Any;
use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A def that has no public default, since it names bodies.
pub trait Blank {
    /// What its missing fields load as.
    fn blank() -> Self;
}

/// A float that survives JSON, which would turn an infinite limit into `null`.
#[derive(Clone, Copy)]
struct Number(f32);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() || !out.is_human_readable() {
            out.serialize_f32(self.0)
        } else {
            out.collect_str(&self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        if input.is_human_readable() { input.deserialize_any(NumberVisitor) } else { f32::deserialize(input) }
            .map(Self)
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = f32;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, \"inf\" or \"-inf\"")
    }

    fn visit_f64<E>(self, value: f64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_i64<E>(self, value: i64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_u64<E>(self, value: u64) -> Result<f32, E> {
        Ok(value as f32)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<f32, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// For `#[serde(with)]` on every field of a def: floats go as [`Number`]s, and all else as usual.
///
/// The declaring macros cannot tell the types apart, so this does, at no cost once it is optimised.
pub mod field {
    use super::*;

    pub fn serialize<T: Serialize + 'static, S: Serializer>(field: &T, out: S) -> Result<S::Ok, S::Error> {
        let any: &dyn Any = field;
        if let Some(&number) = any.downcast_ref::<f32>() {
            Number(number).serialize(out)
        } else if let Some(bound) = any.downcast_ref::<Option<f32>>() {
            bound.map(Number).serialize(out)
        } else if let Some(limits) = any.downcast_ref::<Option<[f32; 2]>>() {
            limits.map(|limits| limits.map(Number)).serialize(out)
        } else {
            field.serialize(out)
        }
    }

    pub fn deserialize<'de, T: Deserialize<'de> + 'static, R: Deserializer<'de>>(
        input: R,
    ) -> Result<T, R::Error> {
        let (mut field, plain) = (None::<T>, |Number(number)| number);
        let any: &mut dyn Any = &mut field;
        if let Some(number) = any.downcast_mut::<Option<f32>>() {
            *number = Some(plain(Number::deserialize(input)?));
        } else if let Some(bound) = any.downcast_mut::<Option<Option<f32>>>() {
            *bound = Some(Option::deserialize(input)?.map(plain));
        } else if let Some(limits) = any.downcast_mut::<Option<Option<[f32; 2]>>>() {
            *limits = Some(Option::<[_; 2]>::deserialize(input)?.map(|limits| limits.map(plain)));
        } else {
            field = Some(T::deserialize(input)?);
        }
        Ok(field.expect("every branch sets it"))
    }
}

/// Bytes, for formats that have them, or else a list of numbers.
pub struct BytesVisitor;

impl<'de> Visitor<'de> for BytesVisitor {
    type Value = Vec<u8>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("bytes")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Vec<u8>, E> {
        Ok(bytes.to_vec())
    }

    fn visit_byte_buf<E>(self, bytes: Vec<u8>) -> Result<Vec<u8>, E> {
        Ok(bytes)
    }

    fn visit_seq<A: serde::de::SeqAccess<'de>>(self, mut items: A) -> Result<Vec<u8>, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect()
    }
}
