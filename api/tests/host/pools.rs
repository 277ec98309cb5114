//! Pinned threads and rayon's global pool. Both last for the process, so each test runs in one of its own.

use std::collections::HashSet;
use std::process::Command;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use rockslide::d2::*;

/// Runs this test binary again, for the calling test alone. There it calls `test`.
fn in_new_process(name: &str, variables: &[(&str, &str)], test: fn()) {
    if std::env::var_os("ROCKSLIDE_TEST_CHILD").is_some() {
        return test();
    }
    let output = Command::new(std::env::current_exe().unwrap())
        .args(["--exact", &format!("pools::{name}"), "--test-threads=1", "--nocapture"])
        .env("ROCKSLIDE_TEST_CHILD", "1")
        .env_remove("RAYON_NUM_THREADS")
        .envs(variables.iter().copied())
        .output()
        .unwrap();
    let [out, errors] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success() && out.contains("1 passed"), "{out}{errors}");
}

fn cores() -> usize {
    std::thread::available_parallelism().unwrap().get()
}

fn on_pinned_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    let pinned = || {
        // SAFETY: zeroes are an empty set, and the call is given its size.
        unsafe {
            let mut set: libc::cpu_set_t = std::mem::zeroed();
            libc::CPU_SET(libc::sched_getcpu() as usize, &mut set);
            assert_eq!(libc::sched_setaffinity(0, size_of_val(&set), &set), 0);
        }
        work()
    };
    std::thread::scope(|scope| scope.spawn(pinned).join().unwrap())
}

/// A world that is large enough to share its step.
fn crowd(threads: usize) -> World {
    let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
    for index in 0..500 {
        world.spawn(BodyDef::dynamic().at([index as f32 * 0.9, 0.0]).shape(Geometry::circle(0.5))).unwrap();
    }
    world
}

fn stepped(mut world: World) -> World {
    (0..3).for_each(|_| world.step(1.0 / 60.0).unwrap());
    world
}

/// Asserts what the counters say, and that a batch has helpers exactly if they say so.
#[track_caller]
fn assert_threads(world: &World, expected: usize) {
    assert_eq!(world.counters().threads, expected);
    let (seen, arrived, wanted) = (Mutex::new(HashSet::new()), Condvar::new(), expected.min(2));
    let meet = |_: Shape<'_>| {
        let mut seen = seen.lock().unwrap();
        seen.insert(std::thread::current().id());
        arrived.notify_all();
        let waited = arrived.wait_timeout_while(seen, Duration::from_secs(60), |seen| seen.len() < wanted);
        assert!(!waited.unwrap().1.timed_out(), "no helper came");
        true
    };
    let rays = [CastRequest::ray([0.0, 5.0], [0.0, -9.0]); 512];
    world.query().filter(meet).cast_batch(&rays, &mut Vec::new()).unwrap();
    assert!((wanted..=expected).contains(&seen.lock().unwrap().len()));
}

#[test]
fn a_world_on_a_pinned_thread_leaves_later_ones_their_threads() {
    in_new_process("a_world_on_a_pinned_thread_leaves_later_ones_their_threads", &[], || {
        let made_there = on_pinned_thread(|| {
            [0, 2].into_iter().for_each(|threads| assert_threads(&stepped(crowd(threads)), 1));
            crowd(0)
        });
        for (world, threads) in [(made_there, cores()), (crowd(0), cores()), (crowd(2), cores().min(2))] {
            assert_threads(&stepped(world), threads);
        }
        // The global pool is now known to run, on other cores too.
        let all = cores();
        on_pinned_thread(|| assert_threads(&stepped(crowd(0)), all));
    });
}

#[test]
fn the_counters_claim_no_more_threads_than_there_are_cores() {
    assert_threads(&crowd(1), 1);
    assert_threads(&crowd(cores() + 1), cores().min(256));
}

#[test]
fn reading_a_world_leaves_the_global_pool_to_the_game() {
    in_new_process("reading_a_world_leaves_the_global_pool_to_the_game", &[], || {
        let world = crowd(0);
        assert_eq!(world.counters().threads, cores());
        assert!(format!("{world:?}").contains("threads"));
        stepped(World::new());
        rayon::ThreadPoolBuilder::new().num_threads(1).build_global().unwrap();
        assert_threads(&stepped(world), 1);
    });
}

#[test]
fn a_step_runs_on_the_caller_if_no_thread_can_start() {
    // No system has room for such a stack.
    let variables = [("RUST_MIN_STACK", "1152921504606846976")];
    in_new_process("a_step_runs_on_the_caller_if_no_thread_can_start", &variables, || {
        std::panic::set_hook(Box::new(|_| std::process::abort()));
        for world in [crowd(0), crowd(0)].map(stepped) {
            assert_threads(&world, 1);
            assert_eq!(world.state_hash(), stepped(crowd(1)).state_hash());
        }
    });
}

#[test]
fn a_step_runs_on_the_caller_if_the_game_failed_to_build_the_global_pool() {
    in_new_process("a_step_runs_on_the_caller_if_the_game_failed_to_build_the_global_pool", &[], || {
        let refuse = |_| Err(std::io::Error::other("no threads"));
        rayon::ThreadPoolBuilder::new().spawn_handler(refuse).build_global().unwrap_err();
        assert_threads(&stepped(crowd(0)), 1);
    });
}
