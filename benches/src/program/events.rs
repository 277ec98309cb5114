//! What the default events cost.

use std::time::{Duration, Instant};

use anyhow::Result;
use rockslide_scenes::{Entry, apply, catalog};

use crate::options::Run;
use crate::print;
use crate::summary::milliseconds;
use crate::table::row;

const DEFAULT_SCENES: [&str; 2] = ["2d/washer", "3d/washer"];

pub fn events(options: &Run) -> Result<()> {
    let names = &options.shared.scenes;
    let entries = if names.is_empty() { catalog::select(&DEFAULT_SCENES) } else { catalog::select(names) }?;
    anyhow::ensure!(!options.shared.json, "`events` prints only a table");
    print("| scene | ms a step, events on | events off | ratio |\n|---|--:|--:|--:|")?;
    for entry in &entries {
        let [on, off] = time_on_and_off(entry, options)?;
        print(&row(
            [entry.name(), milliseconds(on), milliseconds(off), format!("{:.3}", on / off)].map(Some)
        ))?;
    }
    Ok(())
}

/// The two worlds take turns, so that a drift in the machine's speed falls on both.
fn time_on_and_off(entry: &Entry, options: &Run) -> Result<[f64; 2]> {
    let scene = entry.build(options.shared.steps.unwrap_or(entry.steps));
    let create = |events| {
        rockslide_benches::create_with_events(
            &scene,
            options.threads.unwrap_or(1),
            options.shared.simd,
            events,
        )
    };
    let (mut engines, mut times) = ([create(true)?, create(false)?], [Duration::ZERO; 2]);
    for step in 0..scene.steps {
        for side in if step % 2 == 0 { [0, 1] } else { [1, 0] } {
            let start = Instant::now();
            apply(&scene, step, engines[side].as_mut())?;
            engines[side].step()?;
            if step > 0 {
                times[side] += start.elapsed();
            }
        }
    }
    Ok(times.map(|time| 1e3 * time.as_secs_f64() / f64::from(scene.steps - 1)))
}
