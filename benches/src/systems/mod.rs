//! Benchmarks of the game systems. Each is one file, with a row in [`BENCHMARKS`].

mod characters;
mod costs;
mod dam;
mod demolition;
mod fluids;
mod netcode;
mod piles;
mod soft;
mod vehicles;
mod voxels;
mod water;

use std::time::Instant;

use anyhow::{Result, bail};

/// Every benchmark of a game system.
pub const BENCHMARKS: &[Benchmark] = &[
    characters::BENCHMARK,
    vehicles::BENCHMARK,
    water::BENCHMARK,
    voxels::BLASTS,
    voxels::GRID,
    demolition::BENCHMARK,
    netcode::BYTES,
    netcode::DELTAS,
    netcode::SYNC,
    netcode::REWIND,
    soft::CLOTH,
    soft::BLOCKS,
    fluids::d2::DAM_BREAK,
    fluids::d3::DAM_BREAK,
    costs::DESPAWNS,
    costs::FAR_FIXED,
    piles::d2::STIRRED,
    piles::d3::STIRRED,
];

/// A scene that grows with a count, and how to run it.
pub struct Benchmark {
    /// What the command line calls it.
    pub name: &'static str,
    /// What is counted, in the singular.
    pub item: &'static str,
    /// The count at size 1.
    pub count: usize,
    /// The frames that are timed.
    pub frames: u32,
    /// Builds the scene. This is not timed.
    pub build: fn(Setup) -> Result<Box<dyn Workload>>,
}

/// How large a scene is to be, and the threads that its world gets.
#[derive(Clone, Copy, Debug)]
pub struct Setup {
    /// The number of items.
    pub count: usize,
    /// At least 1.
    pub threads: usize,
}

/// A scene that is ready to run.
pub trait Workload {
    /// Does all that a game would in this frame, the step included. Frame 0 is not timed.
    fn frame(&mut self, frame: u32) -> Result<()>;
    /// The hash of the world.
    fn state_hash(&self) -> u64;
    /// A few words on how the scene ended, or an error if the system failed at its job.
    fn outcome(&self) -> Result<String>;
}

/// One timed run.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// The mean time of a frame.
    pub frame_ms: f64,
    /// See [`Workload::state_hash`].
    pub hash: u64,
    /// See [`Workload::outcome`].
    pub outcome: String,
}

impl Benchmark {
    /// The benchmarks with these names, or all if there are none.
    pub fn select(names: &[String]) -> Result<Vec<&'static Self>> {
        let known: Vec<&str> = BENCHMARKS.iter().map(|benchmark| benchmark.name).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.as_str())) {
            bail!("there is no benchmark called `{name}`; choose from: {}", known.join(", "));
        }
        let is_wanted = |name: &str| names.is_empty() || names.iter().any(|wanted| wanted == name);
        Ok(BENCHMARKS.iter().filter(|benchmark| is_wanted(benchmark.name)).collect())
    }

    /// The count at a size factor.
    pub fn count_at(&self, size: f64) -> usize {
        ((self.count as f64 * size).round() as usize).max(1)
    }

    /// Builds the scene, and times this many frames after the first.
    pub fn measure(&self, setup: Setup, frames: u32) -> Result<Measurement> {
        let mut workload = (self.build)(setup)?;
        workload.frame(0)?;
        let start = Instant::now();
        (1..=frames).try_for_each(|frame| workload.frame(frame))?;
        let frame_ms = 1e3 * start.elapsed().as_secs_f64() / f64::from(frames);
        Ok(Measurement { frame_ms, hash: workload.state_hash(), outcome: workload.outcome()? })
    }
}
