//! Saving, restoring and replaying a settled pile.

use std::time::Instant;

use anyhow::{Context, Result};

use super::milliseconds;
use crate::{Engine, Operation, Snapshots};

const ROUNDS: u32 = 10;
const REPLAYED_STEPS: usize = 8;
/// The slot that every round returns to.
const CONFIRMED: usize = 0;
/// The slot that the replayed steps overwrite.
const PREDICTED: usize = 1;

pub(super) fn time(engine: &mut dyn Engine) -> Result<Vec<Operation>> {
    snapshots(engine)?.save(CONFIRMED)?;
    // The first round only warms the buffers.
    round(engine)?;
    let rounds = (0..ROUNDS).map(|_| round(engine)).collect::<Result<Vec<_>>>()?;
    let count = snapshots(engine)?.bytes(CONFIRMED);
    let operation = |(index, name): (usize, &str)| {
        let ms = rounds.iter().map(|round| round[index]).sum::<f64>() / f64::from(ROUNDS);
        Operation { name: name.into(), ms, count }
    };
    Ok(["save", "restore", "replay", "step after restore", "later step"]
        .into_iter()
        .enumerate()
        .map(operation)
        .collect())
}

/// Milliseconds of one save, the restore, the whole round, its first step and one of its other steps.
fn round(engine: &mut dyn Engine) -> Result<[f64; 5]> {
    let start = Instant::now();
    snapshots(engine)?.restore(CONFIRMED)?;
    let restore = milliseconds(start.elapsed());
    let (mut saves, mut steps) = (0.0, [0.0; REPLAYED_STEPS]);
    for step in &mut steps {
        let start = Instant::now();
        engine.step()?;
        *step = milliseconds(start.elapsed());
        let start = Instant::now();
        snapshots(engine)?.save(PREDICTED)?;
        saves += milliseconds(start.elapsed());
    }
    let later_step = steps[1..].iter().sum::<f64>() / (REPLAYED_STEPS - 1) as f64;
    Ok([saves / REPLAYED_STEPS as f64, restore, milliseconds(start.elapsed()), steps[0], later_step])
}

fn snapshots(engine: &mut dyn Engine) -> Result<&mut dyn Snapshots> {
    engine.snapshots().context("the engine has no snapshots")
}
