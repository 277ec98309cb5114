//! The state and the step of the Rockslide physics engine.
//!
//! This is an inner crate with no stable API. Games depend on `rockslide`.

mod audit;
mod body;
mod character;
mod check;
mod counters;
mod draw;
mod edit;
mod events;
mod explosion;
mod hooks;
mod inspect;
mod joint;
mod journal;
mod memory;
mod mover;
mod pair;
mod query;
mod rules;
mod sensor;
mod shape;
mod shatter;
mod sleep;
mod snapshot;
mod soft;
mod space;
mod state;
mod step;
mod survey;
mod ties;
mod vehicle;
mod voxels;
mod water;
mod world;

pub use rockslide_collide as collide;
pub use rockslide_core as base;
pub use rockslide_jobs::Jobs;
pub use rockslide_solver::{Control, ForceField, Placement, Spring, Strength, Twist};

pub use body::{BodyEdit, BodyKind, BodyMass, BodyProps, BodySpec, BodyView, Push, checked_placement};
pub use character::{
    CharacterEdit, CharacterId, CharacterProps, CharacterSpec, CharacterView, Encounter, Stride,
};
pub use check::Maybe;
pub use counters::Counters;
pub use draw::{Color, DrawLayers, Painter};
pub use edit::{Edit, FieldId};
pub use events::{ContactEvent, EventLog, MovedEvent, Parting, Party};
pub use explosion::Explosion;
pub use hooks::{Answer, AnswerPoint, Hooks, Question, WorldView};
pub use inspect::Touch;
pub use joint::{
    BrokenJoint, FrameAlong, JointKind, JointProps, JointSpec, JointTuning, JointView, Mount, Pulleys, SWING,
    TRAVEL, TWIST,
};
pub use journal::{Divergence, Recording, Replayed};
pub use memory::Memory;
pub use mover::Capsule;
pub use query::mover::{KitScratch, solve_planes};
pub use query::{Cast, CastHit, Cloud, Form, Patch, PatchScratch, Posed, Proximity, Region, Search, Sieve};
pub use rules::Rules;
pub use sensor::Visit;
pub use shape::{Combine, Filter, Material, ShapeProps, ShapeSpec, ShapeView};
pub use shatter::Shard;
pub use snapshot::{Difference, SIMULATION_REVISION, Snapshot};
pub use soft::{
    Fabric, Holder, Simplex, SoftBodyId, SoftEdit, SoftHit, SoftProps, SoftSpec, SoftSubsteps, SoftView,
};
pub use space::Space;
pub use step::Profile;
pub use vehicle::*;
pub use voxels::{Cells, FragmentEvent};
pub use water::{WaterId, WaterVolume};
pub use world::World;
