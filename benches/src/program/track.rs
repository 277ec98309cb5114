//! Comparing a run of Rockslide with an earlier one.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use rockslide_scenes::Report;

use crate::chart::Bar;
use crate::options::Track;
use crate::summary::milliseconds;
use crate::table::row;
use crate::{OURS, chart, print, read_reports};

/// One time, before and after.
struct Change {
    name: String,
    before_ms: f64,
    after_ms: f64,
    slower: bool,
    hash_changed: bool,
}

impl Change {
    /// Positive for a slowdown.
    fn percent(&self) -> f64 {
        100.0 * (self.after_ms / self.before_ms - 1.0)
    }

    fn is_regression(&self) -> bool {
        self.slower || self.hash_changed
    }
}

pub fn track(options: &Track) -> Result<ExitCode> {
    let (baseline, current) = (read_reports(&options.baseline)?, read_reports(&options.current)?);
    let noise = f64::from(options.noise);
    let mut changes = Vec::new();
    for before in baseline.iter().filter(|report| report.engine == OURS) {
        match current.iter().find(|after| after.engine == OURS && after.is_comparable(before)) {
            Some(after) => changes.extend(changes_between(before, after, noise)?),
            None => eprintln!("warning: {} has no later run with the same steps and threads", before.scene),
        }
    }
    ensure!(!changes.is_empty(), "the two files share no run of the same scene, steps and threads");

    let mut lines =
        vec!["| scene | before, ms | after, ms | change | verdict |\n|---|--:|--:|--:|---|".to_owned()];
    lines.extend(changes.iter().map(change_row));
    print(&lines.join("\n"))?;
    if let Some(path) = &options.chart {
        let bar = |change: &Change| Bar {
            name: change.name.clone(),
            value: change.percent(),
            is_alarming: change.is_regression(),
        };
        chart::write(path, &changes.iter().map(bar).collect::<Vec<_>>(), -noise..noise, "change in time, %")?;
    }
    Ok(if changes.iter().any(Change::is_regression) { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn changes_between(before: &Report, after: &Report, noise: f64) -> Result<Vec<Change>> {
    /// From a picosecond to eleven days, in milliseconds.
    const PLAUSIBLE: std::ops::Range<f64> = 1e-9..1e9;
    let change = |((timing, before_ms), (_, after_ms)): ((&str, f64), (&str, f64))| {
        let name = format!("{} {timing}, threads {}", before.scene, before.threads);
        for ms in [before_ms, after_ms] {
            ensure!(PLAUSIBLE.contains(&ms), "{name} took {ms} ms, but a time must be in {PLAUSIBLE:?}");
        }
        let slower = after_ms > before_ms * (1.0 + noise / 100.0);
        Ok(Change { name, before_ms, after_ms, slower, hash_changed: before.hash() != after.hash() })
    };
    before.timings().into_iter().zip(after.timings()).map(change).collect()
}

fn change_row(change: &Change) -> String {
    let verdict = match (change.slower, change.hash_changed) {
        (false, false) => "ok",
        (true, false) => "**slower**",
        (false, true) => "**hash changed**",
        (true, true) => "**slower, hash changed**",
    };
    let [before, after] = [change.before_ms, change.after_ms].map(milliseconds);
    row([change.name.clone(), before, after, format!("{:+.1}%", change.percent()), verdict.into()].map(Some))
}
