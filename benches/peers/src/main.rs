//! Runs one benchmark scene in one peer engine, and prints its report as JSON.
//!
//! The benchmark program's `compare` command builds and starts this one.

mod box2d;
mod box3d;
mod rapier;

use anyhow::{Context, Result, bail};
use rockslide_scenes::{Dim, Engine, Scene, catalog, measure};

use crate::rapier::Saving;

const USAGE: &str = "usage: rockslide-peers box2d|box3d|rapier|rapier-serde SCENE THREADS [STEPS]";

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [engine, scene, threads, rest @ ..] = &arguments[..] else { bail!(USAGE) };
    let [entry] = catalog::select(&[scene])?[..] else { bail!("`{scene}` is more than one scene") };
    let threads = threads.parse::<std::num::NonZero<usize>>().context(USAGE)?.get();
    let steps = rest.first().map(|steps| steps.parse()).transpose().context(USAGE)?;

    let run = || measure(&entry, steps, engine, threads, |scene| create(engine, scene, threads), || {});
    let report = if engine.starts_with("rapier") {
        // Stepping from inside the pool spares Rapier a hand-over between threads at each parallel section.
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(run)?
    } else {
        run()?
    };
    println!("{}", serde_json::to_string(&[report])?);
    Ok(())
}

fn create(engine: &str, scene: &Scene, threads: usize) -> Result<Box<dyn Engine>> {
    Ok(match (engine, scene.dim) {
        ("box2d", Dim::Two) => Box::new(box2d::Box2d::new(scene, threads)?),
        ("box3d", Dim::Three) => Box::new(box3d::Box3d::new(scene, threads)?),
        ("rapier", _) => rapier::create(scene, Saving::Clone)?,
        ("rapier-serde", _) => rapier::create(scene, Saving::Serde)?,
        (_, dim) => bail!("there is no {} engine called `{engine}`\n{USAGE}", dim.name()),
    })
}
