//! Rays, sweeps and overlaps into a settled pile.

use std::time::{Duration, Instant};

use anyhow::{Result, bail};

use super::milliseconds;
use crate::random::Random;
use crate::scene::offset;
use crate::{Container, Operation, Queries, Scene, Vector};

/// Overlaps lie below this height, in the pile.
const PILE_HEIGHT: f32 = 16.0;
/// Casts start between these heights, clear of the pile: engines differ on a cast that starts in a shape.
const START_HEIGHTS: [f32; 2] = [24.0, 30.0];
/// How far a cast aims to the side, at most.
const SPREAD: f32 = 30.0;

pub(super) fn time(scene: &Scene, queries: &mut dyn Queries) -> Result<Vec<Operation>> {
    let Container::Box(low, high) = scene.container else { bail!("casts need a scene in a bin") };
    let mut random = Random(7);
    let mut probes = |count: usize, [bottom, top]: [f32; 2]| -> Vec<(Vector, Vector)> {
        let (low, high) = ([low[0] + 1.0, bottom, low[2] + 1.0], [high[0] - 1.0, top, high[2] - 1.0]);
        let probe = |_| {
            let origin = random.point(scene.dim, low, high);
            let across = random.point(scene.dim, [-SPREAD, 0.0, -SPREAD], [SPREAD, 0.0, SPREAD]);
            (origin, offset(across, [0.0, origin[1], 0.0], -random.between(0.1, 1.0)))
        };
        (0..count).map(probe).collect()
    };
    let (rays, sweeps) = (probes(100_000, START_HEIGHTS), probes(10_000, START_HEIGHTS));
    let overlaps = probes(10_000, [0.0, PILE_HEIGHT]);
    let mut operations = vec![
        time_calls("ray", &rays, |at, by| queries.ray(at, by).map(usize::from))?,
        time_calls("sweep", &sweeps, |at, by| queries.sweep(at, by).map(usize::from))?,
        time_calls("overlap", &overlaps, |at, _| queries.overlap(at))?,
    ];
    if let Some(batches) = queries.batches() {
        operations.push(each("batched ray", rays.len(), batches.rays(&rays)?));
        operations.push(each("batched sweep", sweeps.len(), batches.sweeps(&sweeps)?));
        operations.push(each("batched overlap", overlaps.len(), batches.overlaps(&overlaps)?));
    }
    Ok(operations)
}

fn each(name: &str, probes: usize, (time, hits): (Duration, usize)) -> Operation {
    Operation { name: name.into(), ms: milliseconds(time) / probes as f64, count: Some(hits) }
}

fn time_calls(
    name: &str,
    probes: &[(Vector, Vector)],
    mut call: impl FnMut(Vector, Vector) -> Result<usize>,
) -> Result<Operation> {
    let start = Instant::now();
    let hits = probes.iter().map(|&(origin, translation)| call(origin, translation)).sum::<Result<_>>()?;
    Ok(each(name, probes.len(), (start.elapsed(), hits)))
}
