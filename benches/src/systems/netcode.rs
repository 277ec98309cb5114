//! Snapshots as bytes, deltas, state sync and partial rewinds.

use std::collections::BTreeMap;
use std::time::Instant;

use anyhow::{Result, ensure};
use rockslide::d3::*;

use super::{Benchmark, Setup, Workload};

const DT: f32 = 1.0 / 60.0;

/// A welded building, a second into its collapse, is written and read.
pub const BYTES: Benchmark = Benchmark {
    name: "bytes",
    item: "piece",
    count: 5138,
    frames: 10,
    build: |setup| Trial::of(collapse(setup)?, bytes),
};
/// Ten bodies bounce among sleeping ones, and a delta is written for each step.
pub const DELTAS: Benchmark = Benchmark {
    name: "deltas",
    item: "body",
    count: 100_000,
    frames: 10,
    build: |setup| Trial::of(dormitory(setup)?, delta),
};
/// A client that is two steps behind the collapse is given all of its states.
pub const SYNC: Benchmark = Benchmark {
    name: "sync",
    item: "piece",
    count: 5138,
    frames: 10,
    build: |setup| Trial::of(collapse(setup)?, sync),
};
/// A player beside the collapse is rewound 8 frames: alone, and with all.
pub const REWIND: Benchmark = Benchmark {
    name: "rewind",
    item: "piece",
    count: 5138,
    frames: 4,
    build: |setup| Trial::of(collapse(setup)?, rewind),
};

/// Each with its unit.
type Figures = Vec<(f64, &'static str)>;
type Measure = fn(&mut World) -> Result<Figures>;

/// Reports the median of each figure.
struct Trial {
    world: World,
    measure: Measure,
    frames: Vec<Figures>,
}

impl Trial {
    fn of(world: World, measure: Measure) -> Result<Box<dyn Workload>> {
        Ok(Box::new(Self { world, measure, frames: Vec::new() }))
    }
}

impl Workload for Trial {
    fn frame(&mut self, _: u32) -> Result<()> {
        (self.measure)(&mut self.world).map(|figures| self.frames.push(figures))
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let median = |(place, (_, unit)): (usize, &(f64, &str))| {
            let mut values: Vec<f64> = self.frames.iter().map(|figures| figures[place].0).collect();
            values.sort_by(f64::total_cmp);
            format!("{:.2} {unit}", values[values.len() / 2])
        };
        Ok(self.frames[0].iter().enumerate().map(median).collect::<Vec<_>>().join(", "))
    }
}

fn level(threads: usize) -> Result<World> {
    let mut world = World::with_settings(Settings::default().threads(threads))?;
    world.spawn(BodyDef::fixed().shape(Geometry::half_space(Vec3::Y)))?;
    Ok(world)
}

fn piece_at(at: Vec3) -> BodyDef {
    BodyDef::dynamic().at(at).shape(ShapeDef::new(Geometry::cuboid(0.5, 0.5, 0.5)).density(2000.0))
}

/// The building of `demolition` as welded bodies, and last a player.
fn collapse(Setup { count, threads }: Setup) -> Result<World> {
    let (mut world, mut pieces) = (level(threads)?, BTreeMap::new());
    let cells = (0..).map(|cell: i32| [cell % 25, cell / 625, cell / 25 % 25]);
    let cells =
        cells.filter(|[x, y, z]| (x % 6 == 0 && z % 6 == 0) || (y % 6 == 5 && (x % 6 != 3 || z % 6 != 3)));
    for cell in cells.take(count) {
        let at = 0.5 * (Vec3::from_array(cell.map(|place| place as f32)) + 0.5 * Vec3::Y);
        let piece = world.spawn(piece_at(at))?;
        for axis in 0..3 {
            if let Some(&other) = pieces.get(&std::array::from_fn(|own| cell[own] - i32::from(own == axis))) {
                world.add_joint(WeldDef::new(other, piece, at - 0.25 * Vec3::AXES[axis]).break_force(4e5))?;
            }
        }
        pieces.insert(cell, piece);
    }
    world.spawn(piece_at(Vec3::new(-8.0, 0.25, 6.0)).can_sleep(false))?;
    for column in 0..15_u8 {
        let foot = Vec3::new(f32::from(column / 5), 0.0, f32::from(column % 5)) * 3.0;
        world.explode(ExplosionDef::new(foot + Vec3::new(0.4, 1.2, 0.0), 0.9, 1e4))?;
    }
    (0..60).try_for_each(|_| world.step(DT))?;
    Ok(world)
}

fn dormitory(Setup { count, threads }: Setup) -> Result<World> {
    let (mut world, mut ids, side) = (level(threads)?, Vec::new(), count.isqrt());
    let place = |index: usize| piece_at(Vec3::new((index % side) as f32, 0.25, (index / side) as f32));
    world.spawn_batch((0..count).map(place), &mut ids)?;
    (0..45).try_for_each(|_| world.step(DT))?;
    for &id in ids.iter().step_by(count.div_ceil(10)) {
        world.body_mut(id)?.set_velocity([0.3, 1.2, 0.1])?;
        world.body_mut(id)?.set_angular_velocity([1.0, 2.0, 3.0])?;
    }
    Ok(world)
}

fn saved(world: &World) -> Snapshot {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot
}

/// With the milliseconds that it took.
fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), 1e3 * start.elapsed().as_secs_f64())
}

fn bytes(world: &mut World) -> Result<Figures> {
    let snapshot = saved(world);
    let (bytes, writing) = timed(|| snapshot.to_bytes());
    let (loaded, reading) = timed(|| Snapshot::from_bytes(&bytes));
    ensure!(loaded?.state_hash() == world.state_hash(), "the bytes give another world");
    let share = bytes.len() as f64 / Snapshot::declared_size(&bytes)? as f64;
    Ok(vec![
        (bytes.len() as f64 / 1e6, "MB"),
        (share, "of the columns"),
        (writing, "ms to write"),
        (reading, "ms to read"),
    ])
}

fn delta(world: &mut World) -> Result<Figures> {
    let base = saved(world);
    world.step(DT)?;
    let new = saved(world);
    let (bytes, writing) = timed(|| new.delta_from(&base));
    let (made, reading) = timed(|| Snapshot::from_delta(&base, &bytes));
    ensure!(made?.state_hash() == world.state_hash(), "the delta gives another world");
    Ok(vec![(bytes.len() as f64 / 1e3, "kB"), (writing, "ms to write"), (reading, "ms to read")])
}

fn sync(server: &mut World) -> Result<Figures> {
    let mut client = server.clone();
    client.step(DT)?;
    (0..2).try_for_each(|_| server.step(DT))?;
    let (step, usual) = timed(|| server.step(DT));
    let (bytes, writing) = timed(|| server.write_states_within(Bounds::new([-999.0; 3], [999.0; 3])));
    let (bytes, welds) = (step.and(bytes)?, client.joints().count());
    let (applied, applying) = timed(|| {
        BodyStates::from_bytes(&bytes).and_then(|states| client.apply_states(&states, &mut Vec::new()))
    });
    let (step, next) = timed(|| client.step(DT));
    applied.and(step)?;
    ensure!(client.joints().count() == welds, "the correction broke welds");
    let each = bytes.len() as f64 / (server.bodies().count() - 1) as f64;
    Ok(vec![
        (each, "bytes each"),
        (writing, "ms to write"),
        (applying, "ms to apply"),
        (next / usual, "times the usual next step"),
    ])
}

fn rewind(world: &mut World) -> Result<Figures> {
    let (first, player) =
        (world.steps(), world.bodies().last().map(|body| body.id()).into_iter().collect::<Vec<_>>());
    let mut frames = Vec::new();
    for _ in 0..8 {
        frames.push(saved(world));
        world.step(DT)?;
    }
    let advance = |world: &mut World| {
        if world.steps() == first {
            world.body_mut(player[0])?.set_velocity([-1.0, 2.0, 0.0])?;
        }
        world.step(DT)
    };
    let (rewound, part) = timed(|| world.rewind_for_prediction(&mut frames, &player, advance));
    ensure!(!rewound?.is_exact, "the whole world was rewound");
    let (outcome, whole) = timed(|| {
        world.restore(&frames[0])?;
        frames.iter_mut().try_for_each(|frame| {
            world.save(frame);
            advance(world)
        })
    });
    outcome?;
    Ok(vec![(part, "ms"), (part / whole, "of a full rewind")])
}
