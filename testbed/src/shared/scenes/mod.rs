//! One scene for each feature, written against the façade alone.

mod bodies;
mod fluids;
mod island;
mod joints;
mod platformer;
mod senses;
mod systems;

use super::*;

pub const SHARED: &[Feature] = &[
    ("rockslide", "Rocks come down a slope onto a town of crates.", bodies::rockslide),
    ("materials", "Friction, restitution and rolling resistance, each from none to much.", bodies::materials),
    ("conveyors", "Belts, a kinematic paddle, and a platform that bodies pass upward.", bodies::conveyors),
    ("bullets", "Balls at 300 m/s stop at thin things.", bodies::bullets),
    ("orbits", "A force field in place of gravity.", bodies::orbits),
    ("sleep", "Each stack sleeps by itself. Try the islands layer.", bodies::sleep),
    ("joints", "Gears, a ratchet, a pulley, a piston, springs, a groove and a servo.", joints::kinds),
    ("wrecking_ball", "Links of 1 kg carry 300 kg, and do not stretch.", joints::wrecking_ball),
    ("bridge", "Its hinges break when they are overloaded.", joints::bridge),
    ("sensors", "A sensor throws back up whatever enters it.", senses::sensors),
    ("hooks", "A hook lets balls through the sieve, and not boxes.", senses::hooks),
    ("rays", "A turning fan of rays, and one swept ball.", senses::casts),
    ("water", "Bodies of many densities in a current.", systems::water),
    ("destruction", "Blocks shatter when they are hit hard. Try the other tools.", systems::destruction),
    ("demolition", "Each building is one body until its bonds break. Try the tools.", systems::demolition),
    ("soft_bodies", "A rope, a cloth and soft blocks.", systems::soft_bodies),
    ("dam_break", "A wall of water carries off some crates. Try the tools.", fluids::dam_break),
    ("water_wheel", "A tap turns a wheel, and oil floats on the pond below.", fluids::water_wheel),
    ("sand", "Sand pours onto a heap, and syrup into drops.", fluids::sand),
    ("platformer", "Collect the coins. Arrows or WASD walk, and space jumps.", platformer::platformer),
    (
        "island",
        "Ground that moves, waves, a raft and wind. Arrows or WASD walk; space jumps.",
        island::island,
    ),
];

pub fn fixed(x: f32, y: f32, shape: impl Into<ShapeDef>) -> BodyDef {
    BodyDef::fixed().at(xy(x, y)).shape(shape)
}

pub fn dynamic(x: f32, y: f32, shape: impl Into<ShapeDef>) -> BodyDef {
    BodyDef::dynamic().at(xy(x, y)).shape(shape)
}

pub fn cube(size: f32) -> Geometry {
    block(size, size, size)
}

/// A world with a floor, whose top is at y = 0.
fn floored(width: f32) -> Result<(World, BodyId)> {
    let mut world = World::new();
    let floor = world.spawn(fixed(0.0, -0.5, block(width, 1.0, 12.0)))?;
    Ok((world, floor))
}

pub fn pyramid(world: &mut World, base: Vector, rows: u32, size: f32) -> Result<()> {
    for row in 0..rows {
        for column in 0..rows - row {
            let offset = xy(column as f32 - (rows - row - 1) as f32 / 2.0, row as f32 + 0.5) * size;
            world.spawn(BodyDef::dynamic().at(base + offset).shape(cube(size)))?;
        }
    }
    Ok(())
}

/// A number from -1 to 1 that looks random.
pub fn scatter(seed: u64) -> f32 {
    let mixed = (seed ^ seed << 13).wrapping_add(7).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    ((mixed ^ mixed >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f32 / 8_388_608.0 - 1.0
}

/// A ball, box, capsule or rock, about this wide.
fn assorted(seed: u64, size: f32) -> Result<Geometry> {
    Ok(match seed % 4 {
        0 => ball(0.5 * size),
        1 => cube(0.85 * size),
        2 => Geometry::capsule(1.3 * size, 0.3 * size),
        _ => rock(seed, size)?,
    })
}

fn rock(seed: u64, size: f32) -> Result<Geometry> {
    let corner = |(index, along)| along * (size * (0.55 + 0.12 * scatter(31 * seed + index)));
    convex(&(0..).zip(directions(6)).map(corner).collect::<Vec<Vector>>())
}

/// Spawns a body every few steps, and despawns those that have fallen out of the scene.
fn fountain(period: u64, most: usize, make: fn(u64) -> Result<BodyDef>) -> impl Script + Clone {
    move |world: &mut World| {
        if world.steps().is_multiple_of(period) {
            let fallen: Vec<_> =
                world.bodies().filter(|body| body.position().y < -30.0).map(|body| body.id()).collect();
            world.despawn_batch(fallen);
            if world.bodies().count() < most {
                world.spawn(make(world.steps() / period)?)?;
            }
        }
        Ok(())
    }
}
