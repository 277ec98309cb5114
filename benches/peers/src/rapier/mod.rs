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

/// Rapier's two kinds of joint.
#[derive(Clone, Copy, PartialEq)]
pub enum Joints {
    Impulse,
    /// In reduced coordinates. A joint that would close a loop is still an impulse joint.
    Multibody,
}

/// Rapier's motors are dampers. One this strong holds its speed up to the torque limit, as the others' do.
const MOTOR_DAMPING: f32 = 1e6;

/// A world that steps on the rayon pool that it is called from.
pub fn create(scene: &Scene, saving: Saving, joints: Joints) -> Result<Box<dyn Engine>> {
    Ok(match scene.dim {
        Dim::Two => Box::new(d2::world::Rapier::new(scene, saving, joints)?),
        Dim::Three => Box::new(d3::world::Rapier::new(scene, saving, joints)?),
    })
}
