//! The benchmark program, as a user starts it.

use std::path::PathBuf;
use std::process::Command;

use rockslide_scenes::{Internals, Report};

/// The exit status, the standard output and the standard error.
fn bench(arguments: &[&str]) -> (i32, String, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_rockslide-bench")).args(arguments).output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

fn scratch(name: &str) -> String {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(name).to_str().unwrap().to_owned()
}

fn save(name: &str, reports: &[Report]) -> String {
    let path = scratch(name);
    std::fs::write(&path, serde_json::to_string(reports).unwrap()).unwrap();
    path
}

fn result(engine: &str, step_ms: f64, hash: &str) -> Report {
    let internals = Some(Internals { hash: hash.into(), ..Internals::default() });
    let (engine, scene) = (engine.into(), "2d/tiny_world".into());
    Report { engine, scene, threads: 1, steps: 5, step_ms, internals, ..Report::default() }
}

#[test]
fn the_list_names_the_scenes() {
    let (status, out, _) = bench(&["--list"]);
    assert!(status == 0 && out.contains("3d/washer") && out.contains("2d/pour_1m"), "{out}");
}

#[test]
fn quality_prints_the_error_of_a_trial_in_each_dimension() {
    let (status, out, err) = bench(&["quality", "--alone", "dynamic_plank"]);
    assert!(status == 0 && out.matches("| share that passes through | 0.0000 |").count() == 2, "{out}{err}");
    let (status, _, err) = bench(&["quality", "plonk"]);
    assert!(status == 2 && err.contains("dynamic_plank"), "{err}");
}

#[test]
fn a_short_soak_and_the_cost_benchmarks_pass_their_own_checks() {
    let (status, out, err) = bench(&["soak", "--steps", "800"]);
    assert!(status == 0 && out.contains("| 800 |"), "{out}{err}");
    let (status, out, err) = bench(&["systems", "despawns", "far_fixed", "--size", "0.01", "--frames", "2"]);
    assert!(status == 0 && out.contains("175 contacts ended"), "{out}{err}");
}

#[test]
fn bad_values_are_refused_by_name() {
    let cases: [(&[&str], &str); 7] = [
        (&["--scene", "4d/washer"], "4d/washer"),
        (&["--threads", "0"], "--threads"),
        (&["--steps", "1"], "--steps"),
        (&["--simd", "neon"], "avx512"),
        (&["compare", "--runs", "0"], "--runs"),
        (&["compare", "--peers-from", "missing.json"], "missing.json"),
        (&["track", "Cargo.toml", "Cargo.toml"], "does not hold benchmark results"),
    ];
    for (arguments, complaint) in cases {
        let (status, _, err) = bench(arguments);
        assert!(status == 2 && err.contains(complaint), "{arguments:?}: {err}");
    }
}

#[test]
fn threads_and_lanes_leave_the_hash_alone() {
    let hashes = |threads, simd| {
        let (_, out, err) =
            bench(&["--scene=tiny_world", "--steps=90", "--json", "--threads", threads, "--simd", simd]);
        let reports: [Report; 2] = serde_json::from_str(&out).expect(&err);
        assert!(reports.iter().all(|report| report.quality.lost == 0));
        reports.map(|report| report.internals.unwrap().hash)
    };
    assert_eq!(hashes("1", "portable"), hashes("3", "auto"));
}

#[test]
fn saved_peers_are_compared_without_running_them() {
    let peers = save("peers.json", &[result("box2d", 7.0, ""), result("rapier", 5.0, "")]);
    let (status, out, err) =
        bench(&["compare", "--scene=2d/tiny_world", "--steps=5", "--threads=1", "--peers-from", &peers]);
    assert!(status == 0 && out.contains("| rapier | 5.00 |"), "{out}{err}");
}

#[test]
fn tracking_forgives_noise_but_flags_a_slowdown_or_a_new_hash() {
    let baseline = save("baseline.json", &[result("rockslide", 10.0, "a")]);
    let chart = scratch("chart.svg");
    for (ms, hash, expected, verdict) in
        [(10.9, "a", 0, "ok"), (11.1, "a", 1, "slower"), (5.0, "b", 1, "hash")]
    {
        let current = save("current.json", &[result("rockslide", ms, hash)]);
        let (status, out, err) = bench(&["track", &baseline, &current, "--chart", &chart]);
        assert!(status == expected && out.contains(verdict), "{out}{err}");
    }
    assert!(std::fs::read_to_string(chart).unwrap().contains("2d/tiny_world"));
}

#[test]
fn recordings_are_verified_and_diffed() {
    use rockslide::d3::*;
    let record = |name: &str, push: f32, cut: usize| {
        let mut world = World::new();
        world.start_recording();
        let ball = world.spawn(BodyDef::dynamic().shape(Geometry::sphere(0.5))).unwrap();
        for step in 1..=10 {
            world
                .body_mut(ball)
                .unwrap()
                .apply_force([if step == 7 { push } else { 0.0 }, 0.0, 0.0])
                .unwrap();
            world.step(1.0 / 60.0).unwrap();
        }
        let bytes = world.stop_recording().unwrap().to_bytes();
        std::fs::write(scratch(name), &bytes[..bytes.len() - cut]).unwrap();
        scratch(name)
    };
    let (calm, pushed, cut) =
        (record("calm.rec", 0.0, 0), record("pushed.rec", 1.0, 0), record("cut.rec", 0.0, 30));
    for (arguments, expected, words) in [
        (vec![&calm], 0, "10 steps"),
        (vec![&cut], 0, "cut short"),
        (vec![&calm, &calm], 0, "agree"),
        (vec![&calm, &pushed], 1, "step 7\n  BodyId(0v1): history.bodies.position"),
        (vec![&save("other.json", &[])], 2, "not a Rockslide recording"),
    ] {
        let arguments: Vec<&str> =
            ["replay"].into_iter().chain(arguments.into_iter().map(String::as_str)).collect();
        let (status, out, err) = bench(&arguments);
        assert!(status == expected && (out.contains(words) || err.contains(words)), "{status} {out} {err}");
    }
}

#[test]
fn growth_lists_its_cases_in_both_dimensions_and_refuses_an_unknown_name() {
    let (status, out, _) = bench(&["growth", "--list", "costs/sleep_each"]);
    assert_eq!((status, out.as_str()), (0, "2d/costs/sleep_each\n3d/costs/sleep_each\n"));
    let (status, _, err) = bench(&["growth", "nothing"]);
    assert!(status == 2 && err.contains("nothing"), "{err}");
}
