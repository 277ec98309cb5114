//! Soft bodies: one large cloth over rigid bodies, and a pile of soft blocks.

use anyhow::{Result, ensure};
use rockslide::d3::*;

use super::{Benchmark, Setup, Workload};

/// A square cloth that falls on a rigid body for every hundred of its particles.
pub const CLOTH: Benchmark =
    Benchmark { name: "cloth", item: "particle", count: 10_000, frames: 180, build: cloth };

/// Blocks of 4 x 4 x 4 particles that fall into a pen, four deep.
pub const BLOCKS: Benchmark =
    Benchmark { name: "soft_blocks", item: "block", count: 100, frames: 180, build: blocks };

struct Scene(World);

/// A floor, in a world where nothing sleeps.
fn ground(threads: usize) -> Result<World> {
    let mut world = World::with_settings(Settings::default().threads(threads).sleep(false))?;
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(1000.0, 1.0, 1000.0)))?;
    Ok(world)
}

/// The side of the least square that holds this many.
fn side_for(count: usize) -> usize {
    (count - 1).isqrt() + 1
}

/// The place of an item in a square around the origin.
fn in_square(item: usize, side: usize, pitch: f32, height: f32) -> [f32; 3] {
    let along = |place: usize| (place as f32 - 0.5 * (side - 1) as f32) * pitch;
    [along(item % side), height, along(item / side % side)]
}

fn cloth(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let (mut world, side) = (ground(threads)?, side_for(count).max(2));
    let rigid_side = side.div_ceil(10);
    for item in 0..rigid_side * rigid_side {
        let shape = [Geometry::cuboid(0.5, 0.5, 0.5), Geometry::sphere(0.25)][item % 2].clone();
        let at = in_square(item, rigid_side, 0.9, 0.25);
        world.spawn(BodyDef::dynamic().at(at).shape(ShapeDef::new(shape).density(100.0)))?;
    }
    let size = 0.1 * (side - 1) as f32;
    world.add_soft_body(
        SoftBodyDef::sheet(size, size, side, side)?.particle_mass(0.002).at([0.0, 1.0, 0.0]),
    )?;
    Ok(Box::new(Scene(world)))
}

fn blocks(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let (mut world, side) = (ground(threads)?, side_for(count.div_ceil(4)));
    let pen = 1.5 * side as f32 + 1.5;
    for [x, z] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
        let wall = if x == 0.0 { Geometry::cuboid(pen, 12.0, 0.2) } else { Geometry::cuboid(0.2, 12.0, pen) };
        world.spawn(BodyDef::fixed().at([0.5 * pen * x, 6.0, 0.5 * pen * z]).shape(wall))?;
    }
    let block = SoftBodyDef::lattice([1.0; 3], [4; 3])?.mass(10.0);
    for item in 0..count {
        let layer = item / (side * side);
        let ([x, y, z], shift) =
            (in_square(item, side, 1.5, 0.8 + 1.6 * layer as f32), [-0.3, 0.3][layer % 2]);
        world.add_soft_body(block.clone().at([x + shift, y, z + shift]))?;
    }
    Ok(Box::new(Scene(world)))
}

impl Workload for Scene {
    fn frame(&mut self, _: u32) -> Result<()> {
        Ok(self.0.step(1.0 / 60.0)?)
    }

    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let heights = self.0.soft_bodies().flat_map(|body| body.positions()).map(|position| position.y);
        let (lowest, highest) =
            heights.fold((f64::MAX, f64::MIN), |(low, high), y| (low.min(y), high.max(y)));
        ensure!(lowest > 0.0, "a particle is under the floor, at {lowest}");
        let solids = self.0.soft_bodies().filter(|body| body.rest_volume() > 0.0);
        let error = solids.map(|body| (body.volume() / body.rest_volume() - 1.0).abs()).reduce(f32::max);
        ensure!(error.is_none_or(|error| error < 0.02), "a block has lost its volume");
        let volumes = error.map_or(String::new(), |error| format!(", volumes within {:.2}%", 100.0 * error));
        Ok(format!("{highest:.2} m high{volumes}"))
    }
}
