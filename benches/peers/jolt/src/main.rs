//! Runs one benchmark scene in Jolt, and prints its report as JSON.
//!
//! The benchmark program's `compare --jolt` builds and starts this one.

mod shapes;
mod world;

use anyhow::{Result, ensure};
use rockslide_scenes::PeerRun;

// The bindings do not link the C++ library that Jolt needs.
#[cfg_attr(target_os = "linux", link(name = "stdc++"))]
#[cfg_attr(target_os = "macos", link(name = "c++"))]
unsafe extern "C" {}

fn main() -> Result<()> {
    let run = PeerRun::from_arguments("jolt")?;
    ensure!(run.engine == "jolt", "there is no engine called `{}` here; try jolt", run.engine);
    let report = run.measure(|scene| Ok(Box::new(world::Jolt::new(scene, run.threads)?)))?;
    println!("{}", serde_json::to_string(&[report])?);
    Ok(())
}
