//! The scenes in Rapier. `world.rs` is mounted under both dimensions.
#![allow(clippy::duplicate_mod)]

mod d2;
mod d3;
pub mod movers;

use anyhow::Result;
use rockslide_scenes::{Dim, Engine, Scene};

/// Rapier's two ways to take a snapshot.
#[derive(Clone, Copy)]
pub enum Saving {
    Clone,
    Serde,
}

/// Rapier's motors are dampers. One this strong holds its speed up to the torque limit, as the others' do.
const MOTOR_DAMPING: f32 = 1e6;

/// A world that steps on the rayon pool that it is called from.
pub fn create(scene: &Scene, saving: Saving) -> Result<Box<dyn Engine>> {
    Ok(match scene.dim {
        Dim::Two => Box::new(d2::world::Rapier::new(scene, saving)?),
        Dim::Three => Box::new(d3::world::Rapier::new(scene, saving)?),
    })
}
