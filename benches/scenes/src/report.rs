//! The result of one run.

use serde::{Deserialize, Serialize};

use crate::Quality;

/// One engine's figures for one scene. Times are milliseconds of wall-clock unless they say otherwise.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Report {
    /// The engine's name.
    pub engine: String,
    /// The scene's name, such as `3d/washer`.
    pub scene: String,
    /// The threads asked for.
    pub threads: usize,
    /// The steps taken, the untimed first one included.
    pub steps: u32,
    /// The bodies alive at the end.
    pub bodies: usize,
    /// Creating the world and all that it starts with.
    pub build_ms: f64,
    /// The first step, which counts towards no other figure.
    pub first_step_ms: f64,
    /// The mean step, with its script.
    pub step_ms: f64,
    /// The slowest step, with its script.
    pub slowest_step_ms: f64,
    /// Time on a core per step, over all threads. It holds up better on a busy machine.
    pub step_cpu_ms: Option<f64>,
    /// The part of the mean step that one thread works alone.
    pub serial_ms: Option<f64>,
    /// The parts of the mean step.
    pub phases: Vec<Phase>,
    /// The peak of resident memory, less what the process held before the world was made.
    pub peak_bytes: Option<u64>,
    /// How well the scene was simulated.
    pub quality: Quality,
    /// The engine's own account of its final state.
    pub internals: Option<Internals>,
    /// What a `casts` or `rollback` scene times after its steps.
    pub operations: Vec<Operation>,
}

/// One part of a step.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Phase {
    /// The engine's name for it.
    pub name: String,
    /// Its mean time.
    pub ms: f64,
}

/// An engine's own account of its state.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Internals {
    /// The state hash in hexadecimal, since many JSON readers lose the low bits of a 64-bit number.
    pub hash: String,
    /// The SIMD width in use.
    pub lanes: usize,
    /// The threads in use.
    pub threads: usize,
    /// Bodies that are awake.
    pub awake_bodies: usize,
    /// Pairs of shapes whose bounds overlap.
    pub pairs: usize,
    /// Pairs that touch.
    pub contacts: usize,
}

/// A timed query or snapshot call.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Operation {
    /// Such as `ray` or `save`.
    pub name: String,
    /// The mean time of one call.
    pub ms: f64,
    /// The hits of all calls of a query, or the bytes of a snapshot.
    pub count: Option<usize>,
}

impl Report {
    /// What the scene is there to time, by name: its operations if it has any, or else its step.
    pub fn timings(&self) -> Vec<(&str, f64)> {
        if self.operations.is_empty() {
            return vec![("step", self.step_ms)];
        }
        self.operations.iter().map(|operation| (operation.name.as_str(), operation.ms)).collect()
    }

    /// The final state hash, if the engine has one.
    pub fn hash(&self) -> Option<&str> {
        self.internals.as_ref().map(|internals| internals.hash.as_str())
    }

    /// Whether both reports are of the same scene, steps and threads.
    pub fn is_comparable(&self, other: &Self) -> bool {
        (&self.scene, self.steps, self.threads) == (&other.scene, other.steps, other.threads)
    }
}
