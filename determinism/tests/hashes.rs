//! The recorded hashes, on this CPU.

use rockslide_determinism::{Machine, RECORDED};

#[test]
fn every_lane_width_and_thread_count_gives_the_recorded_hashes() {
    let machines = Machine::all();
    let lines: Vec<String> = machines[0].lines().collect();
    assert!(lines.iter().all(|line| !line.contains("failed")), "{lines:#?}");
    for machine in &machines[1..] {
        assert_eq!(machine.lines().collect::<Vec<_>>(), lines, "{machine:?} differs from {:?}", machines[0]);
    }
    let advice = "if the simulation was meant to change, run `.ci/cpus --record`";
    assert_eq!(lines, RECORDED.lines().collect::<Vec<_>>(), "{advice}");
}
