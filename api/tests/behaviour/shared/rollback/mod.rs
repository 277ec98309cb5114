//! Snapshots, their bytes, and recordings.

mod bytes;
mod deltas;
mod diffs;
pub mod format;
mod fuzz;
pub mod game;
mod recordings;
mod samples;
mod snapshots;
pub mod systems;
mod wreck;

use self::game::saved;
use super::*;

/// Plays frames of a game, whose `frame` edits the world and steps it, and keeps no state of its own.
/// Checks that each frame passes the audit and survives a restore, bytes, a delta, another revision and a recording.
#[track_caller]
pub fn assert_survives(world: &mut World, frames: usize, frame: impl Fn(&mut World)) {
    let play = |world: &mut World| {
        frame(world);
        world.audit().unwrap();
        world.state_hash()
    };
    world.start_recording();
    let (snapshots, hashes): (Vec<_>, Vec<_>) = (0..frames).map(|_| (saved(world), play(world))).unzip();
    let recording = Recording::from_bytes(world.stop_recording().unwrap().as_bytes()).unwrap();
    let mut other = World::new();
    other.replay(&recording).unwrap();
    assert_eq!(other.state_hash(), world.state_hash(), "replayed");

    let mut held = Snapshot::from_bytes(&snapshots[0].to_bytes()).unwrap();
    for pair in snapshots.windows(2) {
        held = Snapshot::from_delta(&held, &pair[1].delta_from(&pair[0])).unwrap();
        assert_eq!(held.state_hash(), pair[1].state_hash(), "a delta");
    }

    for (start, snapshot) in snapshots.iter().enumerate().step_by(frames.div_ceil(8)) {
        let bytes = snapshot.to_bytes();
        let loaded = Snapshot::from_bytes(&bytes).unwrap();
        assert_eq!(loaded.diff(snapshot), [], "loaded at frame {start}");
        for snapshot in [snapshot, &loaded] {
            other.restore(snapshot).unwrap();
            for (frame, &hash) in hashes.iter().enumerate().skip(start).take(8) {
                assert_eq!(play(&mut other), hash, "frame {frame}, restored at {start}");
            }
        }
        other.restore(&Snapshot::from_bytes(&format::of_another_revision(&bytes)).unwrap()).unwrap();
        other.audit().unwrap();
        play(&mut other);
    }
}

/// The message of a `Corrupt` error.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(result: Result<T, Error>) -> String {
    match result {
        Err(Error::Corrupt { message, .. }) => message,
        other => panic!("{other:?} is not Corrupt"),
    }
}
