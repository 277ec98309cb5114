//! Runs edits and steps at two sizes, ten times apart, to find the costs that grow faster than the work.
//!
//! The cases are written once, and mounted under both dimensions.
// All but `d2.rs` and `d3.rs` are written once and mounted under both dimensions.
#![allow(clippy::duplicate_mod)]

/// Declares cases: each has a name, its smaller size, and what it does on a stage.
macro_rules! cases {
    (|$stage:ident| $($name:expr, $size:expr => $run:expr;)*) => {
        &[$(Case {
            name: $name,
            size: $size,
            run: |size| {
                let $stage = &mut Stage::new(size)?;
                $run;
                Ok($stage.reading())
            },
        }),*]
    };
}

/// Declares a case for each call in a list, which is made on every object of a scene.
macro_rules! calls {
    ($prefix:literal, $size:expr, $scene:expr, $view:ident, |$index:pat_param| $($call:ident($($argument:expr),*)),* $(,)?) => {
        cases!(|stage| $(concat!($prefix, "/", stringify!($call)), $size => {
            let ids = $scene(stage)?;
            stage.each(ids, |world, id, $index| world.$view(id)?.$call($($argument),*).into_result())?
        };)*)
    };
}

mod d2;
mod d3;

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// The most that a time or the memory may grow when the size grows ten times.
pub const MAX_GROWTH: f64 = 30.0;
/// A shorter time, in milliseconds, counts as this: the clock and the caches would decide the ratio.
const LEAST_TIME: f64 = 1.0;
/// The runs of which the best counts. The larger size is run again only while it fails.
const RUNS: usize = 3;

/// A scene and what is timed in it.
#[derive(Clone, Copy)]
pub struct Case {
    name: &'static str,
    /// The smaller count of whatever it has many of.
    pub size: usize,
    run: fn(usize) -> Result<Reading>,
}

/// What one run measured.
#[derive(Clone, Default)]
pub struct Reading {
    /// The milliseconds of each timed part.
    pub laps: Vec<f64>,
    /// The most bytes that the world held.
    pub memory: usize,
    /// The case's own bounds.
    pub bounds: Vec<Bound>,
}

/// A figure that must stay under a limit at the larger size.
#[derive(Clone, Copy)]
pub struct Bound {
    /// What it is, with its unit.
    pub name: &'static str,
    /// What was measured.
    pub value: f64,
    /// What it must stay under.
    pub limit: f64,
}

impl Reading {
    fn keep_best(&mut self, other: &Self) {
        self.laps.iter_mut().zip(&other.laps).for_each(|(own, other)| *own = own.min(*other));
        self.bounds
            .iter_mut()
            .zip(&other.bounds)
            .for_each(|(own, other)| own.value = own.value.min(other.value));
    }
}

/// The best readings of a case at its two sizes.
pub struct Growth {
    /// At [`Case::size`].
    pub small: Reading,
    /// At ten times that.
    pub large: Reading,
}

impl Growth {
    /// The two times of the part that grew most, and their ratio.
    pub fn time(&self) -> [f64; 3] {
        let laps = self.small.laps.iter().zip(&self.large.laps);
        let ratios = laps.map(|(&small, &large)| [small, large, large / small.max(LEAST_TIME)]);
        ratios.max_by(|a, b| a[2].total_cmp(&b[2])).unwrap_or_default()
    }

    /// The ratio of the memory.
    pub fn memory(&self) -> f64 {
        self.large.memory as f64 / self.small.memory.max(1) as f64
    }

    /// Whether nothing grew too much, and the case kept its own bounds.
    pub fn holds(&self) -> bool {
        self.time()[2].max(self.memory()) <= MAX_GROWTH
            && self.large.bounds.iter().all(|bound| bound.value < bound.limit)
    }
}

impl Case {
    /// The cases whose full names contain any of these words, or all, each with that name.
    pub fn select(words: &[String]) -> Result<Vec<(String, Self)>> {
        let named = |dimension, cases: Vec<Self>| {
            cases.into_iter().map(move |case| (format!("{dimension}/{}", case.name), case))
        };
        let mut cases: Vec<_> = named("2d", d2::cases()).chain(named("3d", d3::cases())).collect();
        for word in words {
            ensure!(cases.iter().any(|(name, _)| name.contains(word)), "no case has `{word}` in its name");
        }
        cases.retain(|(name, _)| words.is_empty() || words.iter().any(|word| name.contains(word)));
        Ok(cases)
    }

    /// Runs it at both sizes.
    pub fn measure(&self) -> Result<Growth> {
        let mut small = (self.run)(self.size)?;
        for _ in 1..RUNS {
            small.keep_best(&(self.run)(self.size)?);
        }
        let mut growth = Growth { small, large: (self.run)(10 * self.size)? };
        for _ in 1..RUNS {
            if !growth.holds() {
                growth.large.keep_best(&(self.run)(10 * self.size)?);
            }
        }
        Ok(growth)
    }
}

/// The milliseconds that a call takes: on a core where the system tells, and else by the clock.
fn timed<T>(call: impl FnOnce() -> T) -> (T, f64) {
    let (cpu, clock) = (rockslide_scenes::cpu_time(), Instant::now());
    let value = call();
    let elapsed = clock.elapsed();
    // Reading the time on a core takes a while itself, so the clock is the truer for a call that was not interrupted.
    let on_core =
        rockslide_scenes::cpu_time().zip(cpu).map_or(Duration::MAX, |(end, start)| end.saturating_sub(start));
    (value, elapsed.min(on_core).as_secs_f64() * 1e3)
}

/// What a call of the API returns.
trait Outcome {
    fn into_result(self) -> Result<(), rockslide::Error>;
}

impl Outcome for () {
    fn into_result(self) -> Result<(), rockslide::Error> {
        Ok(())
    }
}

impl<T> Outcome for Result<T, rockslide::Error> {
    fn into_result(self) -> Result<(), rockslide::Error> {
        self.map(drop)
    }
}
