//! Geometry and snapshots through serde. Both are checked as they load.

use rockslide_world::collide::Geometry as _;
use rockslide_world::with_default_fenv;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::super::geometry_form::GeometryForm;
use super::{Geometry, Snapshot};
use crate::wire::BytesVisitor;

impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        with_default_fenv(|| {
            self.0.validate().map_err(ser::Error::custom)?;
            GeometryForm::of(self).serialize(out)
        })
    }
}

impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        with_default_fenv(|| {
            let geometry = GeometryForm::deserialize(input)?.build();
            geometry.and_then(|geometry| geometry.0.validate().map(|()| geometry)).map_err(de::Error::custom)
        })
    }
}

/// As its [`to_bytes`](Snapshot::to_bytes).
impl Serialize for Snapshot {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_bytes(&self.to_bytes())
    }
}

impl<'de> Deserialize<'de> for Snapshot {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        Self::from_bytes(&input.deserialize_byte_buf(BytesVisitor)?).map_err(de::Error::custom)
    }
}
