//! Scenes that use every feature of Rockslide, and the hash that each must give on any CPU.
//!
//! A scene's hash covers its state and events after every step, and the answers to its queries.
// `shared` is one set of files, mounted under each dimension.
#![allow(clippy::duplicate_mod)]

mod d2;
mod d3;
mod digest;

use rockslide::Error;
use rockslide::d2::Simd;

/// The line of each scene, as `.ci/cpus --record` wrote it.
pub const RECORDED: &str = include_str!("../hashes.txt");

/// What must not matter.
#[derive(Clone, Copy, Debug)]
pub struct Machine {
    /// The widest lanes to use.
    pub simd: Simd,
    /// The threads to step with.
    pub threads: usize,
    /// Whether scratch is wiped, and the work cut up anew, after each step.
    pub scrambles: bool,
}

impl Machine {
    /// Every lane width that this CPU has, one and several threads, and the test mode.
    pub fn all() -> Vec<Self> {
        let widths = [(Simd::Portable, 1), (Simd::Avx2, 2), (Simd::Avx512, 1)];
        let mut machines = widths.map(|(simd, threads)| Self { simd, threads, scrambles: false }).to_vec();
        machines.dedup_by_key(|machine| machine.simd.lanes());
        machines.push(Self { simd: Simd::Auto, threads: 3, scrambles: true });
        machines
    }

    /// Plays every scene, and gives a line for each: its name, and its hash or its failure.
    pub fn lines(self) -> impl Iterator<Item = String> {
        let line = |dimension, (name, hash): (&str, Result<u64, Error>)| match hash {
            Ok(hash) => format!("{dimension}/{name} {hash:016x}"),
            Err(error) => format!("{dimension}/{name} failed: {error}"),
        };
        d2::hashes(self)
            .map(move |scene| line("2d", scene))
            .chain(d3::hashes(self).map(move |scene| line("3d", scene)))
    }
}
