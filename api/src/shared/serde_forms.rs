//! Geometry and snapshots through serde. Both are checked as they load.

use rockslide_world::base::error::invalid;
use rockslide_world::base::{Error, Pose};
use rockslide_world::collide::{self, Compound, Geometry as _, Member};
use rockslide_world::with_default_fenv;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

use super::super::geometry_form::GeometryForm;
use super::convert::Engine;
use super::math::AXES;
use super::math::{Rotation, Vector};
use super::voxels::flat;
use super::{Geometry, MassProperties, Snapshot, VoxelGrid};
use crate::wire::BytesVisitor;

/// The form of a compound. That of one within another holds nothing, so no document nests without end.
pub(in super::super) trait Nesting {
    fn of(compound: &Geometry) -> Self;
    fn build(self) -> Result<Geometry, Error>;
}

#[derive(Serialize, Deserialize)]
struct CompoundForm {
    parts: Vec<PartForm>,
    /// Its volume as the mass, and its inertia for a unit of that.
    #[serde(default)]
    unit_mass: Option<MassProperties>,
}

#[derive(Serialize, Deserialize)]
struct PartForm {
    geometry: GeometryForm<Nested>,
    #[serde(default)]
    offset: Vector,
    #[serde(default)]
    rotation: Rotation,
}

#[derive(Serialize, Deserialize)]
struct Nested {}

impl Nesting for Nested {
    fn of(_: &Geometry) -> Self {
        Self {}
    }

    fn build(self) -> Result<Geometry, Error> {
        Err(invalid("a part of a compound", "a compound", "convex"))
    }
}

impl Nesting for CompoundForm {
    fn of(compound: &Geometry) -> Self {
        let part = |part: super::PieceDef| PartForm {
            geometry: GeometryForm::of(&part.geometry),
            offset: part.offset,
            rotation: part.rotation,
        };
        let mass = compound.0.compound().and_then(Compound::given_mass);
        let public = |own: collide::MassProperties<super::math::D>| MassProperties {
            mass: own.volume,
            center: own.center.public(),
            inertia: own.unit_inertia.public(),
        };
        Self { parts: compound.parts().map(part).collect(), unit_mass: mass.map(public) }
    }

    fn build(self) -> Result<Geometry, Error> {
        let member = |part: PartForm| {
            Ok(Member {
                geometry: part.geometry.build()?.0,
                pose: Pose { position: Engine::of(part.offset), rotation: Engine::of(part.rotation) },
            })
        };
        let mass = |own: MassProperties| collide::MassProperties {
            volume: own.mass,
            center: Engine::of(own.center),
            unit_inertia: Engine::of(own.inertia),
        };
        let members = self.parts.into_iter().map(member).collect::<Result<_, Error>>()?;
        Ok(Geometry(Compound::new(members, self.unit_mass.map(mass))?.into()))
    }
}

impl Serialize for Geometry {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        with_default_fenv(|| {
            self.0.validate().map_err(ser::Error::custom)?;
            GeometryForm::<CompoundForm>::of(self).serialize(out)
        })
    }
}

impl<'de> Deserialize<'de> for Geometry {
    fn deserialize<R: Deserializer<'de>>(input: R) -> Result<Self, R::Error> {
        with_default_fenv(|| {
            let geometry = GeometryForm::<CompoundForm>::deserialize(input)?.build();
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

/// A voxel grid. Each box of cells has a start, an end and a value. The strengths are in tension, compression and shear.
#[derive(Serialize, Deserialize)]
pub(in super::super) struct VoxelsForm {
    pub size: [u32; AXES],
    pub cell_size: f32,
    pub anchored: Option<bool>,
    pub boxes: Vec<([u32; AXES], [u32; AXES], u16)>,
    pub strengths_and_grain: Option<([f32; 3], u32)>,
}

impl VoxelsForm {
    pub fn of(grid: &collide::Voxels) -> Self {
        Self {
            size: flat(grid.size()),
            cell_size: grid.cell_size(),
            anchored: Some(grid.is_anchored()),
            boxes: grid
                .runs()
                .into_iter()
                .map(|(start, end, value)| (flat(start), flat(end), value))
                .collect(),
            strengths_and_grain: grid.breakage().map(|own| (own.strengths, own.grain)),
        }
    }

    pub fn build(self) -> Result<Geometry, Error> {
        let mut grid = VoxelGrid::new(self.size, self.cell_size)?.anchored(self.anchored.unwrap_or(true));
        self.boxes.into_iter().try_for_each(|(start, end, value)| grid.set_box(start, end, value))?;
        if let Some(([tension, compression, shear], grain)) = self.strengths_and_grain {
            grid = grid.breakable(tension, compression, shear, grain)?;
        }
        Ok(Geometry::voxels(grid))
    }
}
