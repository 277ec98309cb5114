//! The serde forms that differ from the derived ones.

use std::any::Any;
use std::fmt;

use rockslide_world::base::wire::Unsigned;
use rockslide_world::with_default_fenv;
use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A def that has no public default, since it names bodies.
pub trait Blank {
    /// What its missing fields load as.
    fn blank() -> Self;
}

/// A float that survives JSON, which would turn an infinite limit into `null`.
#[derive(Clone, Copy)]
pub struct Number(pub f32);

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
        let NumberOrNone(number) = NumberOrNone::deserialize(input)?;
        number.map(Self).ok_or_else(|| R::Error::invalid_value(Unexpected::Str(NONE), &NumberVisitor))
    }
}

/// What a text format has for a `None` that must not be left out.
const NONE: &str = "none";

struct NumberOrNone(Option<f32>);

impl<'de> Deserialize<'de> for NumberOrNone {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        match input.is_human_readable() {
            true => input.deserialize_any(NumberVisitor).map(Self),
            false => f32::deserialize(input).map(Some).map(Self),
        }
    }
}

struct NumberVisitor;

impl Visitor<'_> for NumberVisitor {
    type Value = Option<f32>;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a number, \"inf\" or \"-inf\"")
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self::Value, E> {
        Ok(Some(value as f32))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self::Value, E> {
        Ok(Some(value as f32))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self::Value, E> {
        Ok(Some(value as f32))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let number = (text != NONE).then(|| text.parse()).transpose();
        number.map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}

/// The variants of either dimension's `Spring`, and one for its absence.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Spring", rename_all = "snake_case")]
pub enum SpringForm {
    Hertz { hertz: Number, damping_ratio: Number },
    Constants { stiffness: Number, damping: Number },
    None,
}

/// Runs the code with `$spring` as the `Spring` of each dimension.
macro_rules! for_each_spring {
    ($spring:ident => $code:block) => {
        #[cfg(feature = "d2")]
        {
            type $spring = crate::d2::Spring;
            $code
        }
        #[cfg(feature = "d3")]
        {
            type $spring = crate::d3::Spring;
            $code
        }
    };
}

/// A field of a def, as it is written. TOML leaves out a `None`, and a missing field takes its default. So in a text
/// format, a `None` whose default is `Some` is written as [`NONE`].
pub struct Defaulted<'a, T> {
    pub value: &'a T,
    pub default: fn() -> T,
}

impl<T: 'static> Defaulted<'_, T> {
    fn is_cleared<Inner: 'static>(&self) -> bool {
        let is_none = |field: &dyn Any| matches!(field.downcast_ref::<Option<Inner>>(), Some(None));
        is_none(self.value) && !is_none(&(self.default)())
    }
}

impl<T: Serialize + 'static> Serialize for Defaulted<'_, T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() {
            if self.is_cleared::<f32>() {
                return out.serialize_some(NONE);
            }
            for_each_spring!(Spring => {
                if self.is_cleared::<Spring>() {
                    return out.serialize_some(&SpringForm::None);
                }
            });
        }
        field::serialize(self.value, out)
    }
}

/// For `#[serde(with)]` on every field of a def: floats go as [`Number`]s, a `u64` as [`Unsigned`], and all else as usual.
///
/// The declaring macros cannot tell the types apart, so this does, at no cost once it is optimised. Formats
/// convert floats with the CPU's arithmetic, so they too run in the default environment.
pub mod field {
    use super::*;

    pub fn serialize<T: Serialize + 'static, S: Serializer>(field: &T, out: S) -> Result<S::Ok, S::Error> {
        let any: &dyn Any = field;
        with_default_fenv(|| {
            if let Some(&number) = any.downcast_ref::<f32>() {
                Number(number).serialize(out)
            } else if let Some(&bits) = any.downcast_ref::<u64>() {
                Unsigned(bits).serialize(out)
            } else if let Some(bound) = any.downcast_ref::<Option<f32>>() {
                bound.map(Number).serialize(out)
            } else if let Some(limits) = any.downcast_ref::<Option<[f32; 2]>>() {
                limits.map(|limits| limits.map(Number)).serialize(out)
            } else {
                field.serialize(out)
            }
        })
    }

    pub fn deserialize<'de, T: Deserialize<'de> + 'static, R: Deserializer<'de>>(
        input: R,
    ) -> Result<T, R::Error> {
        let mut field = None;
        with_default_fenv(|| read(input, &mut field))?;
        Ok(field.expect("every branch sets it"))
    }

    fn read<'de, T: Deserialize<'de> + 'static, R: Deserializer<'de>>(
        input: R,
        field: &mut Option<T>,
    ) -> Result<(), R::Error> {
        let any: &mut dyn Any = field;
        let plain = |Number(number)| number;
        for_each_spring!(Spring => {
            if let Some(spring) = any.downcast_mut::<Option<Option<Spring>>>() {
                *spring = Some(Option::<SpringForm>::deserialize(input)?.and_then(Into::into));
                return Ok(());
            }
        });
        if let Some(number) = any.downcast_mut::<Option<f32>>() {
            *number = Some(plain(Number::deserialize(input)?));
        } else if let Some(bits) = any.downcast_mut::<Option<u64>>() {
            *bits = Some(Unsigned::deserialize(input)?.0);
        } else if let Some(bound) = any.downcast_mut::<Option<Option<f32>>>() {
            *bound = Some(Option::deserialize(input)?.and_then(|NumberOrNone(number)| number));
        } else if let Some(limits) = any.downcast_mut::<Option<Option<[f32; 2]>>>() {
            *limits = Some(Option::<[_; 2]>::deserialize(input)?.map(|limits| limits.map(plain)));
        } else {
            *field = Some(T::deserialize(input)?);
        }
        Ok(())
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
