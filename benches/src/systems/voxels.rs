//! Blasts that carve a town of voxels and fell its towers.

use anyhow::{Result, ensure};
use rockslide::d3::*;

use super::{Benchmark, Workload};

/// A frame is one blast. The grid grows with the count and the work does not, so neither should the time.
pub const GRID: Benchmark = Benchmark {
    name: "voxel-grid",
    item: "column",
    count: 256 * 256,
    frames: 100,
    build: |setup| Town::build(setup.count.isqrt() as u32, 1, setup.threads),
};

/// A frame is a volley of blasts on a fresh copy of a grid that grows with their number.
pub const BLASTS: Benchmark = Benchmark {
    name: "voxel-blasts",
    item: "blast",
    count: 100,
    frames: 10,
    build: |setup| {
        Town::build((256 * 256 * setup.count / 100).isqrt() as u32, setup.count as u32, setup.threads)
    },
};

const HEIGHT: u32 = 64;
const GROUND: u32 = 32;
const CELL_SIZE: f32 = 0.5;
/// The cells from one tower to the next.
const PLOT: u32 = 24;

struct Town {
    world: World,
    unharmed: Snapshot,
    plots: u32,
    volley: u32,
    /// The blasts since the town was last whole.
    blasts: u32,
    fragments: usize,
    cells_freed: u64,
}

impl Town {
    fn build(side: u32, volley: u32, threads: usize) -> Result<Box<dyn Workload>> {
        let plots = (side / PLOT).max(1);
        let side = side.max(PLOT);
        let mut grid = VoxelGrid::new([side, HEIGHT, side], CELL_SIZE)?;
        grid.set_box([0; 3], [side, GROUND - 3, side], 1)?;
        grid.set_box([0, GROUND - 3, 0], [side, GROUND, side], 2)?;
        for plot in 0..plots * plots {
            let [x, z] = [plot % plots, plot / plots].map(|place| place * PLOT + PLOT / 2);
            grid.set_box([x - 3, GROUND, z - 3], [x + 3, HEIGHT - 2, z + 3], 3)?;
        }
        let mut world = World::with_settings(Settings::default().threads(threads))?;
        world.spawn(BodyDef::fixed().shape(Geometry::voxels(grid)))?;
        let mut unharmed = Snapshot::default();
        world.save(&mut unharmed);
        Ok(Box::new(Self { world, unharmed, plots, volley, blasts: 0, fragments: 0, cells_freed: 0 }))
    }
}

impl Workload for Town {
    fn frame(&mut self, frame: u32) -> Result<()> {
        let towers = self.plots * self.plots;
        if frame == 1 || self.blasts + self.volley > towers || self.volley > 1 {
            self.world.restore(&self.unharmed)?;
            self.blasts = 0;
        }
        for plot in (self.blasts..self.blasts + self.volley).map(|blast| blast % towers) {
            let [x, z] = [plot % self.plots, plot / self.plots].map(|place| place * PLOT + PLOT / 2);
            let foot = [x, GROUND, z].map(|place| place as f32 * CELL_SIZE);
            self.world.explode(ExplosionDef::new(foot, 4.0, 5.0).falloff(2.0).carve_radius(4.0))?;
        }
        self.blasts += self.volley;
        self.world.step(1.0 / 60.0)?;
        for fragment in self.world.events().fragments() {
            self.world.spawn_fragment(fragment)?;
            self.fragments += usize::from(frame > 0);
            self.cells_freed += if frame > 0 { fragment.cell_count } else { 0 };
        }
        Ok(())
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        ensure!(self.fragments > 0, "no tower fell");
        Ok(format!("{} fragments of {} cells in all", self.fragments, self.cells_freed))
    }
}
