//! Runs one benchmark scene in one peer engine, and prints its report as JSON.
//!
//! The benchmark program's `compare` and `quality` commands build and start this one.

mod box2d;
mod box3d;
mod rapier;

use anyhow::{Result, bail};
use rockslide_scenes::{Dim, Engine, PeerRun, Scene, Trial};

use crate::rapier::{Joints, Saving};

const ENGINES: &str = "box2d|box3d|rapier|rapier-serde|rapier-multibody";

fn main() -> Result<()> {
    if let [_, command, name, count, threads] = &std::env::args().collect::<Vec<_>>()[..]
        && command == "systems"
    {
        return systems(name, count.parse()?, threads.parse()?);
    }
    if let [_, command, engine, dim, name] = &std::env::args().collect::<Vec<_>>()[..]
        && command == "quality"
    {
        return quality(engine, if dim == Dim::Two.name() { Dim::Two } else { Dim::Three }, name);
    }
    let request = PeerRun::from_arguments(ENGINES)?;
    let (engine, threads) = (&request.engine, request.threads);
    let run = || request.measure(|scene| create(engine, scene, threads));
    let report = if engine.starts_with("rapier") {
        // Stepping from inside the pool spares Rapier a hand-over between threads at each parallel section.
        rayon::ThreadPoolBuilder::new().num_threads(threads).build()?.install(run)?
    } else {
        run()?
    };
    println!("{}", serde_json::to_string(&[report])?);
    Ok(())
}

/// Prints an engine's error in one trial.
fn quality(engine: &str, dim: Dim, name: &str) -> Result<()> {
    let Some(trial) = Trial::all(dim).find(|trial| trial.name == name) else {
        bail!("there is no {} trial called `{name}`", dim.name())
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    println!("{}", pool.install(|| trial.measure(dim, &|scene| create(engine, scene, 1)))?);
    Ok(())
}

/// Times one of Rapier's controllers.
fn systems(name: &str, count: std::num::NonZero<usize>, threads: std::num::NonZero<usize>) -> Result<()> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.get()).build()?;
    let frames = rockslide_scenes::movers::FRAMES;
    let (frame_ms, outcome) = pool.install(|| rapier::movers::measure(name, count.get(), frames))?;
    println!("rapier, {count} {name}: {frame_ms:.3} ms a frame; {outcome}");
    Ok(())
}

fn create(engine: &str, scene: &Scene, threads: usize) -> Result<Box<dyn Engine>> {
    Ok(match (engine, scene.dim) {
        ("box2d", Dim::Two) => Box::new(box2d::Box2d::new(scene, threads)?),
        ("box3d", Dim::Three) => Box::new(box3d::Box3d::new(scene, threads)?),
        ("rapier", _) => rapier::create(scene, Saving::Clone, Joints::Impulse)?,
        ("rapier-multibody", _) => rapier::create(scene, Saving::Clone, Joints::Multibody)?,
        ("rapier-serde", _) => rapier::create(scene, Saving::Serde, Joints::Impulse)?,
        (_, dim) => bail!("there is no {} engine called `{engine}`; try {ENGINES}", dim.name()),
    })
}
