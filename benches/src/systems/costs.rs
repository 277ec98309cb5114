//! Two costs that must follow what changes: despawning a crowd, and stepping beside a large fixed level.

use anyhow::{Result, ensure};
use rockslide::d3::*;
use rockslide_scenes::DT;

use super::{Benchmark, Setup, Workload};

/// Each frame restores a block of touching bodies, despawns them all and steps.
pub const DESPAWNS: Benchmark =
    Benchmark { name: "despawns", item: "body", count: 10_000, frames: 20, build: Despawns::build };

/// 100 awake bodies, with fixed ones far away. A frame takes the same time at any size.
pub const FAR_FIXED: Benchmark =
    Benchmark { name: "far_fixed", item: "fixed body", count: 100_000, frames: 2000, build: FarFixed::build };

/// A place in a grid of unit cells, filled a layer of `side` by `side` at a time.
fn cell(index: usize, side: usize) -> DVec3 {
    DVec3::new((index % side) as f64, (index / (side * side)) as f64, (index / side % side) as f64)
}

struct Despawns {
    world: World,
    crowded: Snapshot,
    bodies: Vec<BodyId>,
    contacts: usize,
}

impl Despawns {
    fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
        let mut world = World::with_settings(Settings::default().threads(threads).gravity(Vec3::ZERO))?;
        let (mut bodies, mut crowded) = Default::default();
        let ball = |index| BodyDef::dynamic().at(cell(index, 20)).shape(Geometry::sphere(0.5));
        world.spawn_batch((0..count).map(ball), &mut bodies)?;
        world.step(DT)?;
        world.save(&mut crowded);
        let contacts = world.events().contacts_began().len();
        Ok(Box::new(Self { world, crowded, bodies, contacts }))
    }
}

impl Workload for Despawns {
    fn frame(&mut self, _: u32) -> Result<()> {
        self.world.restore(&self.crowded)?;
        self.world.despawn_batch(&self.bodies);
        Ok(self.world.step(DT)?)
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let ended = self.world.events().contacts_ended().len();
        ensure!(ended == self.contacts, "{ended} of {} contacts ended", self.contacts);
        Ok(format!("{ended} contacts ended"))
    }
}

struct FarFixed(World);

impl FarFixed {
    const AWAKE: usize = 100;

    fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
        let mut world = World::with_settings(Settings::default().threads(threads))?;
        let cube = Geometry::cuboid(1.0, 1.0, 1.0);
        world.spawn(BodyDef::fixed().at([0.0, -1.0, 0.0]).shape(Geometry::cuboid(400.0, 1.0, 400.0)))?;
        for index in 0..Self::AWAKE {
            let sliding = BodyDef::dynamic().at(cell(index, 10) * 2.0).velocity([3.0, 0.0, 1.0]);
            world.spawn(sliding.shape(ShapeDef::from(&cube).friction(0.0)))?;
        }
        let far = |index| BodyDef::fixed().at(cell(index, 300) + 1e4).shape(&cube);
        world.spawn_batch((0..count).map(far), &mut Vec::new())?;
        Ok(Box::new(Self(world)))
    }
}

impl Workload for FarFixed {
    fn frame(&mut self, _: u32) -> Result<()> {
        Ok(self.0.step(DT)?)
    }

    fn state_hash(&self) -> u64 {
        self.0.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let awake = self.0.counters().awake_bodies;
        ensure!(awake == Self::AWAKE, "only {awake} bodies stayed awake");
        Ok(format!("{awake} bodies awake"))
    }
}
