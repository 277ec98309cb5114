//! Soft bodies.

mod contacts;
mod coupling;
mod elastic;
mod held;
mod life;
mod seen;
mod surroundings;

use super::super::soft_kinds::{BELT, balloon, trampoline};
use super::*;

fn weightless() -> World {
    World::with_settings(Settings::default().gravity(xy(0.0, 0.0))).unwrap()
}

/// A soft cube, or square, of 1 kg.
fn jelly(size: f32, particles: usize) -> SoftBodyDef {
    SoftBodyDef::lattice(xy(0.0, 0.0).map(|_| size), std::array::from_fn(|_| particles)).unwrap()
}

fn lone_particle(x: f32, y: f32) -> SoftBodyDef {
    SoftBodyDef::new(&[xy(0.0, 0.0)]).at(xy(x, y))
}

/// The least and the greatest coordinate of the particles.
fn extent(world: &World, id: SoftBodyId, axis: usize) -> (f64, f64) {
    let coordinates = world.soft_body(id).unwrap().positions().iter().map(|position| position[axis]);
    coordinates.fold((f64::MAX, f64::MIN), |(least, most), value| (least.min(value), most.max(value)))
}

fn top_speed(world: &World, id: SoftBodyId) -> f32 {
    world.soft_body(id).unwrap().velocities().iter().map(|velocity| velocity.length()).fold(0.0, f32::max)
}
