//! The serde form of ids, masks and user data.

use std::fmt;

use serde::de::{Error, Unexpected, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// A `u64` that survives TOML, whose integers are signed. In a text format, one above `i64::MAX` is a string.
#[derive(Clone, Copy, Debug)]
pub struct Unsigned(pub u64);

impl Serialize for Unsigned {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if out.is_human_readable() && i64::try_from(self.0).is_err() {
            out.collect_str(&self.0)
        } else {
            out.serialize_u64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Unsigned {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        if input.is_human_readable() {
            input.deserialize_any(UnsignedVisitor)
        } else {
            u64::deserialize(input)
        }
        .map(Self)
    }
}

struct UnsignedVisitor;

impl Visitor<'_> for UnsignedVisitor {
    type Value = u64;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a u64, as a number or a string of digits")
    }

    fn visit_u64<E>(self, value: u64) -> Result<u64, E> {
        Ok(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<u64, E> {
        value.try_into().map_err(|_| E::invalid_value(Unexpected::Signed(value), &self))
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<u64, E> {
        text.parse().map_err(|_| E::invalid_value(Unexpected::Str(text), &self))
    }
}
