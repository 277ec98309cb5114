//! Every scene that can be opened.

use anyhow::{Result, anyhow};
use rockslide_scenes::{Dim, Group};

use crate::simulation::Simulation;
use crate::{d2, d3};

pub struct Listed {
    /// Such as `3d/washer`.
    pub name: String,
    pub group: &'static str,
    pub build: Box<dyn Fn() -> Result<Box<dyn Simulation>>>,
}

/// The scenes that show a feature, and then the benchmarks.
pub fn scenes() -> Vec<Listed> {
    let benchmarks = rockslide_scenes::catalog::entries().map(|entry| Listed {
        name: entry.name(),
        group: if entry.group == Group::Suite { "benchmarks" } else { "more benchmarks" },
        build: Box::new(move || match entry.dim {
            Dim::Two => d2::benchmark(&entry),
            Dim::Three => d3::benchmark(&entry),
        }),
    });
    d2::features().chain(d3::features()).chain(benchmarks).collect()
}

/// Opens a recording of either dimension.
pub fn recording(bytes: &[u8]) -> Result<Box<dyn Simulation>> {
    match (rockslide::d2::Recording::from_bytes(bytes), rockslide::d3::Recording::from_bytes(bytes)) {
        (Ok(recording), _) => d2::playback(&recording),
        (_, Ok(recording)) => d3::playback(&recording),
        (Err(flat), Err(solid)) if flat == solid => Err(flat.into()),
        (Err(flat), Err(solid)) => Err(anyhow!("as 2D, {flat}; as 3D, {solid}")),
    }
}

#[cfg(test)]
mod tests;
