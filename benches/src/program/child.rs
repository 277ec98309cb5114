//! Running one engine on one scene in a process of its own.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use rockslide_scenes::{Entry, Report};

use crate::options::Shared;

/// This program, on one scene.
pub fn ours(entry: &Entry, options: &Shared, threads: usize) -> Result<Command> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["--json", "--scene", &entry.name(), "--threads", &threads.to_string()]);
    command.args(["--simd", &options.simd_word()]);
    command.args(options.steps.map(|steps| format!("--steps={steps}")));
    Ok(command)
}

/// The peers' program, on one scene.
pub fn peer(program: &Path, engine: &str, entry: &Entry, steps: u32, threads: usize) -> Command {
    let mut command = Command::new(program);
    command.args([engine, &entry.name(), &threads.to_string(), &steps.to_string()]);
    command
}

/// A program that runs peers.
pub struct Program {
    folder: &'static str,
    name: &'static str,
    needs: &'static str,
}

pub const PEERS: Program = Program { folder: "peers", name: "rockslide-peers", needs: "a C compiler" };
pub const JOLT: Program =
    Program { folder: "peers/jolt", name: "rockslide-jolt", needs: "a C++ compiler, cmake and libclang" };

/// Builds a program and returns its path.
pub fn build(Program { folder, name, needs }: Program) -> Result<PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder);
    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["build", "--release", "--target-dir", "target"])
        .current_dir(&folder)
        // Each of these would replace a flag in the peers' own configuration.
        .env_remove("RUSTFLAGS")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("CFLAGS")
        .status()
        .with_context(|| format!("cannot start cargo in {}", folder.display()))?;
    ensure!(status.success(), "{name} did not build; it needs {needs}");
    Ok(folder.join("target/release").join(name).with_extension(env::consts::EXE_EXTENSION))
}

/// Runs the command and reads the report that it prints.
pub fn report(command: &mut Command) -> Result<Report> {
    let output = command.output().with_context(|| format!("cannot start {:?}", command.get_program()))?;
    let complaint = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{}", format!("the run failed ({}) {complaint}", output.status).trim());
    let [report] = serde_json::from_slice(&output.stdout).context("the run printed no report")?;
    Ok(report)
}
