//! Timing the game systems.

use anyhow::{Context, Result};
use rockslide_benches::systems::{Benchmark, Setup};

use crate::options::Systems;
use crate::print;
use crate::summary::milliseconds;
use crate::table::row;

pub fn systems(options: &Systems) -> Result<()> {
    let benchmarks = Benchmark::select(&options.names)?;
    print("| benchmark | count | ms a frame | µs each | hash | outcome |\n|---|--:|--:|--:|---|---|")?;
    for benchmark in benchmarks {
        for &size in &options.sizes {
            let setup = Setup { count: benchmark.count_at(size), threads: options.threads };
            let frames = options.frames.unwrap_or(benchmark.frames);
            let run = benchmark.measure(setup, frames).context(benchmark.name)?;
            let cells = [
                benchmark.name.into(),
                format!("{} x {}", setup.count, benchmark.item),
                milliseconds(run.frame_ms),
                format!("{:.3}", 1e3 * run.frame_ms / setup.count as f64),
                format!("{:016x}", run.hash),
                run.outcome,
            ];
            print(&row(cells.map(Some)))?;
        }
    }
    Ok(())
}
