//! Verifying a recording, or finding where two differ.

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use rockslide::d2::{Divergence, Error, Replayed};
use rockslide::{d2, d3};

use crate::options::Replay;
use crate::print;

/// Where the header of a recording has its dimension.
const DIMENSION_AT: usize = 12;

enum Recording {
    Two(d2::Recording),
    Three(d3::Recording),
}

impl Recording {
    fn read(path: &Path) -> Result<Self> {
        let name = || format!("cannot read {}", path.display());
        let bytes = std::fs::read(path).with_context(name)?;
        match bytes.get(DIMENSION_AT) {
            Some(3) => d3::Recording::from_bytes(&bytes).map(Self::Three),
            _ => d2::Recording::from_bytes(&bytes).map(Self::Two),
        }
        .with_context(name)
    }

    fn verify(&self) -> Result<Replayed, Error> {
        match self {
            Self::Two(recording) => recording.verify(),
            Self::Three(recording) => recording.verify(),
        }
    }

    fn diff(&self, other: &Self) -> Result<Option<Divergence>> {
        match (self, other) {
            (Self::Two(a), Self::Two(b)) => Ok(a.diff(b)?),
            (Self::Three(a), Self::Three(b)) => Ok(a.diff(b)?),
            _ => anyhow::bail!("one recording is 2D and the other 3D"),
        }
    }
}

pub fn replay(options: &Replay) -> Result<ExitCode> {
    let recording = Recording::read(&options.recording)?;
    let verdict = match &options.other {
        Some(other) => match recording.diff(&Recording::read(other)?)? {
            Some(divergence) => Err(divergence.to_string()),
            None => Ok("the recordings agree".into()),
        },
        None => recording.verify().map(describe).map_err(|error| error.to_string()),
    };
    let (Ok(text) | Err(text)) = &verdict;
    print(text).map(|()| if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn describe(replayed: Replayed) -> String {
    let hashes = match replayed.hashes_compared {
        true => "every hash is as recorded",
        false => "it is of another simulation revision, so hashes are not comparable",
    };
    let end = if replayed.is_cut_short { "; the recording was cut short" } else { "" };
    format!("replayed {} steps: {hashes}{end}", replayed.steps)
}
