//! Checks the recorded hashes at every lane width, or with `--once` at the first. `--print` prints them instead.
//!
//! On wasm32 nothing can be printed, so the exit code is the number of the first line that differs.

use std::process::ExitCode;

use rockslide_determinism::{Machine, RECORDED};

fn main() -> ExitCode {
    let is_given = |flag: &str| std::env::args().any(|argument| argument == flag);
    let mut machines = Machine::all();
    machines.truncate(if is_given("--once") { 1 } else { usize::MAX });
    if is_given("--print") {
        machines[0].lines().for_each(|line| println!("{line}"));
        return ExitCode::SUCCESS;
    }
    let mut first_difference = None;
    for machine in machines {
        let mut recorded = RECORDED.lines();
        for (line, number) in machine.lines().zip(1..).filter(|(line, _)| recorded.next() != Some(line)) {
            eprintln!("{machine:?} gives `{line}`, which is not line {number} of hashes.txt");
            first_difference.get_or_insert(number);
        }
    }
    ExitCode::from(first_difference.unwrap_or(0))
}
