//! The part of the façade that reads the same in both dimensions. `math` supplies the types that differ.

mod body;
mod body_def;
mod body_mut;
mod bulk;
mod character;
mod contact;
mod convert;
mod destruction;
mod draw;
mod events;
mod field;
mod fluid;
mod fracture;
mod fragment;
mod geometry;
mod hooks;
mod joint;
mod netcode;
mod poses;
mod query;
mod recording;
mod regions;
mod sensor;
#[cfg(feature = "serde")]
mod serde_forms;
mod settings;
mod shape;
mod shape_def;
mod snapshot;
mod soft;
mod structure;
mod terrain;
mod voxels;
mod water;
mod waves;
pub(super) mod world;

pub use body::Body;
pub use body_def::{BodyDef, MassProperties};
pub use body_mut::BodyMut;
pub use bulk::Instance;
pub use character::{Character, CharacterDef, CharacterHit, CharacterId, CharacterMut};
pub use contact::Contact;
pub(super) use convert::{Engine, vector, vectors};
pub use destruction::{BlastHit, ExplosionDef, PieceDef};
pub use draw::{DebugDraw, DrawOptions};
pub use events::{
    BodyLost, ContactBegan, ContactEnded, ContactForce, ContactPoint, Events, Impact, Moved, Participant,
};
pub use field::FieldDef;
pub use fluid::*;
pub use fracture::{FractureDef, Shard, ShardFace};
pub use fragment::Fragment;
pub use geometry::{Bounds, Geometry};
pub use hooks::{Hooks, PendingContact, WorldView};
pub use joint::*;
pub use netcode::{BodyStates, Correction};
pub use query::*;
pub use recording::Recording;
pub use rockslide_world::base::{BodyId, Error, JointId, ShapeId, Simd};
pub use rockslide_world::{
    BodyKind, Color, Combine, Counters, Difference, Divergence, FieldId, JointKind, Memory, Profile,
    Replayed, Rewound, SIMULATION_REVISION,
};
pub use sensor::{SensorEntered, SensorLeft};
#[cfg(feature = "serde")]
pub(super) use serde_forms::{Nesting, VoxelsForm};
pub use settings::Settings;
pub use shape::{Shape, ShapeMut};
pub use shape_def::{Material, ShapeDef};
pub use snapshot::{GeometryLibrary, Snapshot};
pub use soft::*;
pub use structure::{Bond, BondBroken, DebrisRetired, Detached, Structure, StructureDef};
pub use voxels::{VoxelGrid, Voxels, VoxelsMut};
pub use water::{Water, WaterDef, WaterId, WaterMut};
pub use waves::{Wave, Waves};
#[allow(unused_imports, reason = "only 3D has ids of its own")]
pub(super) use world::sealed;
pub use world::{Id, World};

use super::math;
pub use crate::trig::{atan2, sin_cos};
