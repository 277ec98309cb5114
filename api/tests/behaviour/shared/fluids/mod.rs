//! Particle fluids and sand.

mod bodies;
mod debris;
mod game;
mod layers;
mod liquids;
mod refusals;
mod rest;
mod sand;
mod walls;

use super::stage::{AXES, about_z, belt, field, reshape, slab, terrain, tilt, z_part};
use super::*;

const SPACING: f32 = 0.04;
const GRAVITY: f32 = 10.0;
/// In 3D a tank is this deep along z, unless it says otherwise.
const THICKNESS: f32 = 4.0 * SPACING;

fn water() -> FluidDef {
    FluidDef::water(SPACING)
}

fn weightless() -> World {
    World::with_settings(Settings::default().gravity(xy(0.0, 0.0))).unwrap()
}

/// A box between two corners in the xy plane, on a body at the origin.
fn board([left, bottom]: [f32; 2], [right, top]: [f32; 2], thickness: f32) -> ShapeDef {
    ShapeDef::new(slab(right - left, top - bottom, thickness)).offset(xy(left + right, bottom + top) / 2.0)
}

/// The walls of a vessel whose inside starts at the origin. Those that face along z have no friction.
fn vessel([width, height]: [f32; 2], thickness: f32, wall: f32) -> Vec<ShapeDef> {
    let outer = thickness + 2.0 * wall;
    let mut walls = vec![
        board([-wall, -wall], [width + wall, 0.0], outer),
        board([-wall, 0.0], [0.0, height], outer),
        board([width, 0.0], [width + wall, height], outer),
    ];
    for side in [-0.5, 0.5].into_iter().filter(|_| AXES == 3) {
        let mut offset = xy(width, height) / 2.0;
        offset[AXES - 1] = side * (thickness + wall);
        walls.push(ShapeDef::new(slab(width, height, wall)).offset(offset).friction(0.0));
    }
    walls
}

fn with_shapes(body: BodyDef, shapes: impl IntoIterator<Item = ShapeDef>) -> BodyDef {
    shapes.into_iter().fold(body, BodyDef::shape)
}

fn tank_of(width: f32, thickness: f32) -> World {
    let mut world = World::new();
    world.spawn(with_shapes(BodyDef::fixed(), vessel([width, 8.0], thickness, 0.5))).unwrap();
    world
}

fn tank(width: f32) -> World {
    tank_of(width, THICKNESS)
}

/// Adds a block of fluid between two corners.
fn pour_of(
    world: &mut World,
    def: FluidDef,
    [left, bottom]: [f32; 2],
    [right, top]: [f32; 2],
    thickness: f32,
) -> FluidId {
    let id = world.add_fluid(def).unwrap();
    let (block, middle) = (slab(right - left, top - bottom, thickness), xy(left + right, bottom + top) / 2.0);
    world.fluid_mut(id).unwrap().fill(&block, middle, tilt(0.0)).unwrap();
    id
}

fn pour(world: &mut World, def: FluidDef, low: [f32; 2], high: [f32; 2]) -> FluidId {
    pour_of(world, def, low, high, THICKNESS)
}

/// One coordinate of each particle.
fn along(world: &World, id: FluidId, axis: usize) -> impl Iterator<Item = f32> {
    world.fluid(id).unwrap().positions().iter().map(move |position| position[axis] as f32)
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + f64::from(value), count + 1));
    assert!(count > 0);
    (sum / f64::from(count)) as f32
}

fn greatest(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MIN, f32::max)
}

fn least(values: impl Iterator<Item = f32>) -> f32 {
    values.fold(f32::MAX, f32::min)
}

fn count(world: &World, id: FluidId) -> usize {
    world.fluid(id).unwrap().len()
}

/// The layers of particles in some thickness.
fn layers(thickness: f32) -> f32 {
    if AXES == 3 { (thickness / SPACING).round() } else { 1.0 }
}

/// Steps until a fluid sleeps, which it must within some seconds.
#[track_caller]
fn settle(world: &mut World, id: FluidId, seconds: f32) {
    for _ in 0..(seconds / DT) as u32 {
        world.step(DT).unwrap();
        if !world.fluid(id).unwrap().is_awake() {
            return;
        }
    }
    let speeds = || world.fluid(id).unwrap().velocities().iter().map(|velocity| velocity.length());
    panic!("still awake, at {} m/s on average and at most {}", mean(speeds()), greatest(speeds()));
}
