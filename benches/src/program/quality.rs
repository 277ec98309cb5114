//! Each engine's error in the scenes whose exact answer is known.

use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use rockslide_benches::{Width, create};
use rockslide_scenes::{Dim, TRIALS, Trial};

use crate::options::Quality;
use crate::table::{reference, row};
use crate::{OURS, child, print};

/// Rapier with its multibody joints, which differs from `rapier` only where there are joints.
const MULTIBODY: &str = "rapier-multibody";

pub fn quality(options: &Quality) -> Result<ExitCode> {
    let names: Vec<&str> = TRIALS.iter().map(|trial| trial.name).collect();
    for name in &options.names {
        ensure!(
            names.contains(&name.as_str()),
            "there is no trial called `{name}`; try {}",
            names.join(", ")
        );
    }
    let peers = if options.alone { None } else { Some(child::build(child::PEERS)?) };
    let mut is_worse_anywhere = false;
    for dim in [Dim::Two, Dim::Three] {
        let engines = if options.alone { &[][..] } else { &[reference(dim), "rapier", MULTIBODY] };
        let heads = [dim.name(), "error", OURS].into_iter().chain(engines.iter().copied()).chain(["verdict"]);
        print(&row(heads.map(|head| Some(head.to_owned()))))?;
        print(&format!("|---|---|--:|{}---|", "--:|".repeat(engines.len())))?;
        for trial in Trial::all(dim) {
            if !options.names.is_empty() && !options.names.iter().any(|name| name == trial.name) {
                continue;
            }
            let ours = trial.measure(dim, &|scene| create(scene, 1, Width::Auto)).context(trial.name)?;
            let theirs: Vec<Option<f64>> =
                engines.iter().map(|engine| error_of(peers.as_deref()?, engine, dim, trial)).collect();
            let verdict = theirs.iter().flatten().copied().reduce(f64::min).map(|best| {
                let is_worse = ours.is_nan() || ours > best + trial.resolution;
                is_worse_anywhere |= is_worse;
                if is_worse {
                    "**worse**"
                } else if ours < best - trial.resolution {
                    "best"
                } else {
                    "equal"
                }
            });
            let errors =
                [Some(ours)].into_iter().chain(theirs).map(|error| error.map(|error| format!("{error:.4}")));
            let cells = [trial.name, trial.error].map(|text| Some(text.to_owned())).into_iter().chain(errors);
            print(&row(cells.chain([verdict.map(str::to_owned)])))?;
        }
        print("")?;
    }
    Ok(if is_worse_anywhere { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// None if the peer cannot run the trial. It then says why on the standard error stream.
fn error_of(program: &Path, engine: &str, dim: Dim, trial: &Trial) -> Option<f64> {
    if engine == MULTIBODY && !trial.is_jointed {
        return None;
    }
    let mut command = Command::new(program);
    command.args(["quality", engine, dim.name(), trial.name]).stderr(std::process::Stdio::inherit());
    String::from_utf8_lossy(&command.output().ok()?.stdout).trim().parse().ok()
}
