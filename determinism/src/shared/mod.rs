//! The scenes that read the same in both dimensions, and how any scene is played.

mod bodies;
mod characters;
mod hooks;
mod joints;
mod netcode;
mod play;
mod queries;
mod systems;

pub use play::{DT, Outcome, Play};

use super::*;
use crate::Machine;

pub type Scene = (&'static str, fn(&mut Play) -> Outcome);

const SCENES: &[Scene] = &[
    ("pile", bodies::pile),
    ("terrain", bodies::terrain),
    ("materials", bodies::materials),
    ("bullets", bodies::bullets),
    ("edits", bodies::edits),
    ("joints", joints::every_kind),
    ("chains", joints::many_chains),
    ("losses", joints::losses),
    ("sensors", hooks::sensors),
    ("hooks", hooks::recorded_hooks),
    ("queries", queries::every_kind),
    ("characters", characters::crowd),
    ("earthworks", characters::earthworks),
    ("water", systems::water),
    ("explosions", systems::explosions),
    ("demolition", systems::demolition),
    ("voxel_tower", systems::voxel_tower),
    ("netcode", netcode::server_and_client),
    ("soft", systems::soft_bodies),
    ("fluids", systems::fluids),
];

pub fn hashes(machine: Machine) -> impl Iterator<Item = (&'static str, Result<u64, Error>)> {
    SCENES.iter().chain(OWN_SCENES).map(move |&(name, scene)| (name, Play::hash(machine, scene)))
}

/// A wide fixed floor with its top at y = 0.
pub fn floor() -> BodyDef {
    BodyDef::fixed().at(xy(0.0, -0.5)).shape(block(100.0, 1.0))
}

pub fn crate_at(x: f32, y: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(x, y)).shape(block(1.0, 1.0))
}
