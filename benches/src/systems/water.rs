//! Bodies of every convex kind, bobbing in a slow current.

use anyhow::{Result, ensure};
use rockslide::d3::*;

use super::{Benchmark, Setup, Workload};

pub const BENCHMARK: Benchmark = Benchmark { name: "water", item: "body", count: 10_000, frames: 60, build };

const SPACING: f32 = 2.0;

struct Sea(World);

fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let mut world = World::with_settings(Settings::default().threads(threads))?;
    let columns = count.isqrt() + 1;
    let width = 2.0 * SPACING * columns as f32 + 1000.0;
    world.add_water(WaterDef::new([0.0, -10.0, 0.0], [width, 20.0, width]).current([0.5, 0.0, 0.0]))?;
    let rock = [
        [-0.5, -0.3, -0.4],
        [0.5, -0.4, -0.3],
        [0.3, -0.3, 0.5],
        [-0.4, -0.2, 0.4],
        [0.1, 0.5, 0.0],
        [-0.3, 0.3, -0.2],
    ];
    let kinds = [
        Geometry::cuboid(1.0, 0.4, 0.6),
        Geometry::sphere(0.4),
        Geometry::capsule(1.2, 0.3),
        Geometry::cylinder(0.9, 0.35),
        Geometry::hull(&rock)?,
    ];
    for (index, geometry) in (0..count).zip(kinds.iter().cycle()) {
        let body = BodyDef::dynamic()
            .at([SPACING * (index % columns) as f32, 0.1, SPACING * (index / columns) as f32])
            .rotation(rotation_from_axis_angle([1.0, 2.0, 3.0], (index % 97) as f32));
        world
            .spawn(body.shape(ShapeDef::new(geometry.clone()).density(300.0 + 100.0 * (index % 6) as f32)))?;
    }
    Ok(Box::new(Sea(world)))
}

impl Workload for Sea {
    fn frame(&mut self, _: u32) -> Result<()> {
        Ok(self.0.step(1.0 / 60.0)?)
    }

    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let astray = self.0.bodies().filter(|body| body.position().y.abs() > 1.0).count();
        ensure!(astray == 0, "{astray} bodies left the surface");
        Ok(format!("{} afloat and awake", self.0.counters().awake_bodies))
    }
}
