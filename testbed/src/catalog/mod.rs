//! Every scene that can be opened.

use anyhow::{Result, anyhow};
use rockslide_scenes::Entry;

use crate::simulation::Simulation;
use crate::{d2, d3};

pub struct Listed {
    /// Such as `3d/washer`.
    pub name: String,
    pub group: &'static str,
    pub about: &'static str,
    pub build: Box<dyn Fn() -> Result<Box<dyn Simulation>>>,
}

/// The benchmarks that are worth watching, by their names without a dimension. The others time calls into a pour.
const BENCHMARKS: &[(&str, &str)] = &[
    ("large_pyramid", "One pyramid of 5,050 boxes, kept awake. Try the tools."),
    ("many_pyramids", "Hundreds of pyramids, kept awake. Try the tools."),
    ("joint_grid", "A hanging net of 19,800 joints."),
    ("tumbler", "2,025 boxes in a drum that a motor turns."),
    ("washer", "Some 8,000 boxes in a turning drum with paddles."),
    ("smash", "A heavy box hits 9,600 sleeping ones."),
    ("spinner", "A bar stirs 6,076 mixed shapes."),
    ("convex_pile", "5,120 hulls of 32 points fall into a pile."),
    ("junkyard", "A pusher ploughs through thousands of rocks."),
    ("compounds", "3,000 bodies of two triangles each."),
    ("rain", "Ragdolls rain down, by the hundred."),
    ("flails", "400 chains, with a heavy ball at each end."),
    ("large_world", "100 spheres on a million fixed boxes."),
    ("pour_1k", "1,000 balls and boxes fall into a bin."),
    ("pour_10k", "10,000 balls and boxes fall into a bin."),
    ("pour_100k", "100,000 balls and boxes fall into a bin."),
    ("pour_1m", "A million balls and boxes fall into a bin. It takes several GB of memory."),
    ("mixed_sizes", "Gravel, crates and boulders, from 0.2 m to 20 m."),
    ("fast_sparse", "Small balls at 100 m/s, none of which leaves the room."),
    ("sleeping_world", "Ten heavy balls among 50,000 sleeping crates."),
    ("loaded_tray", "One dynamic tray under some 3,000 bodies."),
    ("bursts", "About 1,000 bodies appear, and as many vanish, every 40 steps."),
    ("tiny_world", "100 bodies, where overhead is everything."),
    ("horde", "30,000 discs in a crowd."),
];

/// These need more than the 2 GiB that a page can address.
const NOT_ON_THE_WEB: [&str; 2] = ["pour_1m", "large_world"];

fn benchmark(entry: Entry) -> Option<Listed> {
    let name = entry.name();
    let &(title, about) = BENCHMARKS.iter().find(|(title, _)| name.split('/').nth(1) == Some(title))?;
    let build = move || entry.dim.pick(d2::benchmark as fn(&Entry, &str) -> _, d3::benchmark)(&entry, about);
    let group = entry.dim.pick("Benchmarks in 2D", "Benchmarks in 3D");
    let is_offered = !cfg!(target_family = "wasm") || !NOT_ON_THE_WEB.contains(&title);
    is_offered.then(|| Listed { name, group, about, build: Box::new(build) })
}

/// The scenes that show a feature, and then the benchmarks, by group.
pub fn scenes() -> Vec<Listed> {
    d3::features()
        .chain(d2::features())
        .chain(rockslide_scenes::catalog::entries().filter_map(benchmark))
        .collect()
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
