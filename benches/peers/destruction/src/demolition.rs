//! The buildings of the `demolition` benchmark, as structures and as welded bodies.

use std::time::Instant;

use anyhow::Result;
use rockslide::d3::*;

use crate::welds::Welded;

pub const DT: f32 = 1.0 / 60.0;
pub const SIDE: f32 = 0.5;
pub const SPACING: f32 = 400.0;
/// The frames from one blast to the next, and those that follow the last.
const PERIOD: usize = 30;
const AFTERMATH: usize = 420;

pub trait Town {
    /// Blasts away the column that stands at a point.
    fn blast(&mut self, center: Vec3) -> Result<()>;
    fn step(&mut self) -> Result<()>;
    /// The number of parts that no longer hold together.
    fn loose_bodies(&self) -> usize;
}

/// Seven floors with a few holes, on five rows of five columns.
pub fn cells() -> Vec<[u16; 3]> {
    let is_built =
        |&[x, y, z]: &[u16; 3]| (x % 6 == 0 && z % 6 == 0) || (y % 6 == 5 && (x % 6 != 3 || z % 6 != 3));
    (0..25 * 25 * 42).map(|cell| [cell % 25, cell / 625, cell / 25 % 25]).filter(is_built).collect()
}

pub fn center_of([x, y, z]: [u16; 3]) -> Vec3 {
    Vec3::new(x.into(), f32::from(y) + 0.5, z.into()) * SIDE
}

impl Town for World {
    fn blast(&mut self, center: Vec3) -> Result<()> {
        Ok(self.explode(ExplosionDef::new(center, 0.9, 1e4))?)
    }

    fn step(&mut self) -> Result<()> {
        Ok(World::step(self, DT)?)
    }

    fn loose_bodies(&self) -> usize {
        self.bodies().filter(|body| body.kind() == BodyKind::Dynamic).count()
    }
}

fn structures(count: usize) -> Result<World> {
    let mut world = World::with_settings(Settings::default().threads(1))?;
    world.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
    let piece = |cell| PieceDef::new(Geometry::cuboid(SIDE, SIDE, SIDE)).offset(center_of(cell));
    let def = StructureDef::new(cells().into_iter().map(piece)).anchor_below(0.0);
    for place in 0..count {
        world.spawn_structure(def.clone().at(Vec3::X * SPACING * place as f32))?;
    }
    Ok(world)
}

fn median(times: &[f64]) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[sorted.len() / 2]
}

fn report(name: &str, town: &mut dyn Town, count: usize) -> Result<()> {
    let mut frame = |building: Option<usize>| {
        let start = Instant::now();
        for (building, column) in
            building.into_iter().flat_map(|own| (0..20u8).map(move |column| (own, column)))
        {
            let foot = Vec3::new(f32::from(column / 5), 0.0, f32::from(column % 5)) * 3.0;
            town.blast(foot + Vec3::new(SPACING * building as f32 + 0.4, 1.2, 0.0))?;
        }
        town.step().map(|()| 1e3 * start.elapsed().as_secs_f64())
    };
    let standing = (0..9).map(|_| frame(None)).collect::<Result<Vec<_>>>()?;
    let due =
        |number: usize| (number.is_multiple_of(PERIOD) && number / PERIOD < count).then_some(number / PERIOD);
    let times =
        (0..PERIOD * count + AFTERMATH).map(|number| frame(due(number))).collect::<Result<Vec<_>>>()?;
    let spike = times.windows(61).map(|second| second[0] / median(&second[1..])).fold(0.0, f64::max);
    let (mean, loose) = (times.iter().sum::<f64>() / times.len() as f64, town.loose_bodies());
    println!("| {name} | {:.3} | {mean:.1} | {spike:.1} | {loose} |", median(&standing));
    Ok(())
}

pub fn compare(count: usize) -> Result<()> {
    println!("| | ms standing | ms falling | worst step over the next second's median | loose bodies |");
    report("Rockslide", &mut structures(count)?, count)?;
    report("Box3D", &mut Welded::new(count), count)
}
