//! Buildings of some 5,000 bonded pieces, whose legs are blasted away in turn.

use anyhow::{Result, ensure};
use rockslide::d3::*;

use super::{Benchmark, Setup, Workload};

/// The frames from one blast to the next.
const PERIOD: u32 = 30;
const COUNT: usize = 20;

pub const BENCHMARK: Benchmark =
    Benchmark { name: "demolition", item: "building", count: COUNT, frames: PERIOD * COUNT as u32, build };

/// Too far for one to knock the next down.
const SPACING: f32 = 400.0;

struct Town {
    world: World,
    buildings: Vec<BodyId>,
    blasted: usize,
    pieces: usize,
}

fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let mut world = World::with_settings(Settings::default().threads(threads))?;
    world.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
    // Seven floors with a few holes, on five rows of five columns.
    let cells = (0..25 * 25 * 42).map(|cell: u16| [cell % 25, cell / 625, cell / 25 % 25]);
    let cells =
        cells.filter(|[x, y, z]| (x % 6 == 0 && z % 6 == 0) || (y % 6 == 5 && (x % 6 != 3 || z % 6 != 3)));
    let block = |[x, y, z]: [u16; 3]| {
        PieceDef::new(Geometry::cuboid(0.5, 0.5, 0.5))
            .offset(Vec3::new(x.into(), f32::from(y) + 0.5, z.into()) * 0.5)
    };
    let def = StructureDef::new(cells.map(block)).anchor_below(0.0);
    let spawn = |place: usize| world.spawn_structure(def.clone().at(Vec3::X * SPACING * place as f32));
    let buildings = (0..count).map(spawn).collect::<Result<_, _>>()?;
    Ok(Box::new(Town { world, buildings, blasted: 0, pieces: def.pieces.len() }))
}

impl Workload for Town {
    fn frame(&mut self, frame: u32) -> Result<()> {
        if frame % PERIOD == 1 && self.blasted < self.buildings.len() {
            let columns =
                (0..20u8).map(|column| Vec3::new(f32::from(column / 5), 0.0, f32::from(column % 5)) * 3.0);
            for foot in columns {
                let center = foot + Vec3::new(SPACING * self.blasted as f32 + 0.4, 1.2, 0.0);
                self.world.explode(ExplosionDef::new(center, 0.9, 1e4))?;
            }
            self.blasted += 1;
        }
        Ok(self.world.step(1.0 / 60.0)?)
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let stands = |&&body: &&BodyId| {
            self.world.structure(body).is_ok_and(|own| 2 * own.pieces().len() > self.pieces)
        };
        let standing = self.buildings[..self.blasted].iter().filter(stands).count();
        // The last may not have had the time.
        ensure!(standing <= 1, "{standing} buildings stand without their legs");
        Ok(format!(
            "{} loose bodies, {} awake",
            self.world.bodies().count() - 1 - self.buildings.len(),
            self.world.counters().awake_bodies
        ))
    }
}
