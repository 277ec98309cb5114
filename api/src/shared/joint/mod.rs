//! Joints: their defs, their views, and prefabs of joined bodies.

mod defs;
mod parts;
mod path;
mod prefab;
mod view;
mod view_mut;

pub use defs::{
    AngleDef, DistanceDef, DragDef, FilterDef, GearDef, GrooveDef, HingeDef, PulleyDef, RackDef, RatchetDef,
    ServoDef, SliderDef, WeldDef, WheelDef,
};
pub use parts::{Freedom, JointCommon, JointFrame, Motor, Spring};
pub use path::{JointPath, PathDef};
pub use prefab::{Prefab, PrefabIds};
pub use view::{Joint, JointBroken};
pub use view_mut::JointMut;

pub use super::super::joints::JointDef;
