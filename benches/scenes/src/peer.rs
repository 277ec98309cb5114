//! The command line of a program that runs peer engines.

use std::num::NonZero;

use anyhow::{Context, Result, bail};

use crate::{Engine, Entry, Report, Scene, catalog, measure};

/// One run that the benchmark program asks of a peer.
pub struct PeerRun {
    /// The engine's name.
    pub engine: String,
    /// The threads that it may use.
    pub threads: usize,
    entry: Entry,
    steps: Option<u32>,
}

impl PeerRun {
    /// Reads this program's arguments. `engines` names those that it has, for the usage line.
    pub fn from_arguments(engines: &str) -> Result<Self> {
        let usage = || format!("the arguments are: {engines} SCENE THREADS [STEPS]");
        let arguments: Vec<String> = std::env::args().skip(1).collect();
        let [engine, scene, threads, rest @ ..] = &arguments[..] else { bail!(usage()) };
        let [entry] = catalog::select(&[scene])?[..] else { bail!("`{scene}` is more than one scene") };
        let threads = threads.parse::<NonZero<usize>>().with_context(usage)?.get();
        let steps = rest.first().map(|steps| steps.parse()).transpose().with_context(usage)?;
        Ok(Self { engine: engine.clone(), threads, entry, steps })
    }

    /// Measures the engine that `create` makes.
    pub fn measure(&self, create: impl FnOnce(&Scene) -> Result<Box<dyn Engine>>) -> Result<Report> {
        measure(&self.entry, self.steps, &self.engine, self.threads, create, || {})
    }
}
