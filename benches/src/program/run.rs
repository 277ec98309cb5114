//! Running scenes in Rockslide alone.

use anyhow::{Context, Result};
use rockslide_scenes::{Entry, Report, Scene, catalog, measure};

use crate::options::{Run, Shared};
use crate::{OURS, child, print, progress_bar, summary};

const DEFAULT_SCENES: [&str; 2] = ["2d/washer", "3d/pour_10k"];

pub fn run(options: &Run) -> Result<()> {
    let shared = &options.shared;
    let entries = if shared.scenes.is_empty() {
        catalog::select(&DEFAULT_SCENES)
    } else {
        catalog::select(&shared.scenes)
    }?;
    let threads =
        options.threads.unwrap_or_else(|| std::thread::available_parallelism().map_or(1, usize::from));
    let mut reports = Vec::new();
    for entry in &entries {
        // Peak memory belongs to a process, so each scene needs its own.
        let report = if entries.len() == 1 {
            run_here(entry, shared, threads).with_context(|| entry.name())?
        } else {
            child::report(child::ours(entry, shared, threads)?.stderr(std::process::Stdio::inherit()))?
        };
        if !shared.json {
            print(&summary::report(&report))?;
        }
        reports.push(report);
    }
    if shared.json {
        print(&serde_json::to_string_pretty(&reports)?)?;
    }
    Ok(())
}

fn run_here(entry: &Entry, options: &Shared, threads: usize) -> Result<Report> {
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build; time with `cargo run --release`");
    }
    let bar = progress_bar(options.steps.unwrap_or(entry.steps).into())?.with_message(entry.name());
    let create = |scene: &Scene| rockslide_benches::create(scene, threads, options.simd);
    let report = measure(entry, options.steps, OURS, threads, create, || bar.inc(1));
    bar.finish_and_clear();
    report
}
