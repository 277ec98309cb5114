//! Tests that read the same in both dimensions, and what they share.

mod bodies;
mod bulk;
mod characters;
pub mod chunks;
mod compounds;
pub mod corners;
mod destruction;
mod events;
pub mod extremes;
mod far;
mod fast;
mod flows;
mod fluids;
mod fracture;
mod friction;
mod glances;
mod hubs;
pub mod idle;
mod impacts;
mod inspection;
mod joints;
mod limits;
mod loose_voxels;
mod losses;
mod masses;
mod memory;
mod motion;
mod movers;
mod netcode;
mod parts;
mod passing;
mod pathology;
mod piles;
mod queries;
pub mod rollback;
mod rolling;
mod scales;
pub mod seams;
mod shapes;
mod sleep;
mod soft;
mod stacks;
pub mod stage;
mod structures;
mod surface;
mod switches;
mod terrain;
mod threads;
mod turning;
mod water;

use super::*;

pub const DT: f32 = 1.0 / 60.0;

/// Steps for this many seconds.
pub fn run(world: &mut World, seconds: f32) {
    for _ in 0..(seconds / DT).round() as u32 {
        world.step(DT).unwrap();
    }
}

/// A wide fixed floor with its top at y = 0.
pub fn floor() -> BodyDef {
    BodyDef::fixed().at(xy(0.0, -0.5)).shape(block(200.0, 1.0))
}

/// A dynamic unit box of 1 kg.
pub fn crate_at(x: f32, y: f32) -> BodyDef {
    BodyDef::dynamic().at(xy(x, y)).shape(block(1.0, 1.0))
}

#[track_caller]
pub fn assert_near(value: impl Into<f64>, expected: f64, tolerance: f64) {
    let value = value.into();
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}
