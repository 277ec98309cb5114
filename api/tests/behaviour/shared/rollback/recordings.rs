//! Recording, replaying, seeking and comparing.

use super::format::{self, changed};
use super::game::STEPS;
use super::*;

/// The game from one step to another, with something else done before each frame.
fn recorded(steps: std::ops::Range<u64>, mut meddle: impl FnMut(&mut World)) -> (World, Recording) {
    let mut world = game::at(steps.start);
    world.start_recording();
    while world.steps() < steps.end {
        meddle(&mut world);
        game::frame(&mut world);
    }
    let recording = world.stop_recording().unwrap();
    (world, recording)
}

/// Mispredicts a frame, and rolls it back.
fn mispredict(world: &mut World) {
    let confirmed = saved(world);
    world.spawn(crate_at(-8.0, 3.4)).unwrap();
    world.step(DT).unwrap();
    world.restore(&confirmed).unwrap();
}

#[test]
fn a_recording_replays_with_no_game_code() {
    let (world, recording) = recorded(30..STEPS, |_| {});
    let mut other = World::with_settings(Settings::default().threads(2)).unwrap();
    let replayed = other.replay(&Recording::from_bytes(recording.as_bytes()).unwrap()).unwrap();
    assert_eq!((replayed.steps, replayed.is_cut_short, replayed.hashes_compared), (STEPS - 30, false, true));
    assert_eq!(other.state_hash(), world.state_hash());
    assert_eq!(recording.verify().unwrap(), replayed);
}

#[test]
fn recording_changes_nothing_and_leaves_out_refused_edits() {
    let (world, plain) = recorded(0..20, |_| {});
    let (_, refused) = recorded(0..20, |world| {
        assert!(world.spawn(crate_at(f32::NAN, 0.0)).is_err() && world.step(-1.0).is_err());
        assert!(world.clone().stop_recording().is_none());
    });
    assert!(plain.as_bytes() == refused.as_bytes());
    assert_eq!((world.state_hash(), world.recorded_bytes()), (game::at(20).state_hash(), None));
}

#[test]
fn a_recording_spans_rollbacks_in_a_few_bytes_each() {
    let (world, plain) = recorded(0..STEPS, |_| {});
    let (_, rolled) = recorded(0..STEPS, mispredict);
    let mut other = World::new();
    assert_eq!(other.replay(&rolled).unwrap().steps, 2 * STEPS);
    assert_eq!(other.state_hash(), world.state_hash());
    assert!(rolled.as_bytes().len() < plain.as_bytes().len() + 1000 * STEPS as usize);
    assert_eq!(rolled.diff(&plain).unwrap(), None);
}

#[test]
fn a_recording_spans_restores_of_foreign_and_old_snapshots() {
    let mut world = game::start();
    let before = saved(&world);
    world.start_recording();
    game::play_to(&mut world, 12);
    let checkpoint = saved(&world);
    for snapshot in [&before, &saved(&game::at(50))].into_iter().chain([&checkpoint; 70]) {
        world.restore(snapshot).unwrap();
        game::frame(&mut world);
    }
    let mut other = World::new();
    other.replay(&world.stop_recording().unwrap()).unwrap();
    assert_eq!(other.state_hash(), world.state_hash());
}

#[test]
fn a_recording_cut_short_replays_up_to_its_last_whole_entry() {
    let mut world = game::at(12);
    world.start_recording();
    let mut ends = vec![(world.recorded_bytes().unwrap().len(), world.state_hash())];
    for _ in 0..4 {
        game::frame(&mut world);
        ends.push((world.recorded_bytes().unwrap().len(), world.state_hash()));
    }
    let bytes = world.stop_recording().unwrap().to_bytes();
    assert!(refusal(Recording::from_bytes(&bytes[..ends[0].0 - 1])).contains("truncated"));
    for len in (ends[0].0..bytes.len()).step_by(7).chain(ends.iter().map(|end| end.0)) {
        let replayed = world.replay(&Recording::from_bytes(&bytes[..len]).unwrap()).unwrap();
        assert!(replayed.is_cut_short);
        assert_eq!(world.state_hash(), ends.iter().rfind(|end| end.0 <= len).unwrap().1);
    }
}

#[test]
fn a_replay_that_goes_wrong_says_where_and_leaves_the_world_alone() {
    let bytes = recorded(0..20, |_| {}).1.to_bytes();
    let mut world = game::at(3);
    let before = game::seen(&world);
    for (path, nth, reason) in [
        ("step.hash", 14, "desyncs at step 15"),
        ("made.generation", 0, "other ids"),
        ("edit.Spawn.bodies.velocity.linear.y", 0, "desyncs at step 11"),
        ("edit.kind", 0, "does not know"),
    ] {
        let bytes = changed(&bytes, |file| file.columns(path).nth(nth).unwrap()[0] ^= 0x100);
        let message = refusal(world.replay(&Recording::from_bytes(&bytes).unwrap()));
        assert!(message.contains(reason), "{message}");
        assert_eq!(game::seen(&world), before);
    }
    for at in bytes.len() - 150..bytes.len() {
        let mut altered = bytes.clone();
        altered[at] ^= 0x40;
        assert!(refusal(Recording::from_bytes(&altered)).contains("altered"));
    }
    assert!(refusal(Recording::from_bytes(&saved(&world).to_bytes())).contains("not a Rockslide recording"));
}

#[test]
fn seeking_gives_the_world_after_a_step() {
    let (_, recording) = recorded(10..50, mispredict);
    for step in [10, 11, 46, 50] {
        assert_eq!(recording.seek(step).unwrap().diff(&saved(&game::at(step))), []);
    }
    assert!([9, 51].iter().all(|&step| matches!(recording.seek(step), Err(Error::Invalid { .. }))));
}

#[test]
fn two_recordings_are_diffed_to_the_first_step_and_body() {
    let (world, plain) = recorded(0..40, |_| {});
    let body = world.bodies().nth(5).unwrap().id();
    let (_, nudged) = recorded(5..40, |world| {
        if world.steps() == 14 {
            world.body_mut(body).unwrap().apply_impulse(xy(1e-3, 0.0)).unwrap();
        }
    });
    let divergence = plain.diff(&nudged).unwrap().unwrap();
    assert_eq!((divergence.step, divergence.body), (15, Some(body)));
    assert_eq!(plain.diff(&recorded(10..40, |_| {}).1).unwrap(), None);
    assert_eq!(plain.diff(&recorded(0..30, |_| {}).1).unwrap().map(|divergence| divergence.step), Some(31));
}

#[test]
fn another_revision_applies_a_recording_and_compares_no_hashes() {
    let (world, recording) = recorded(40..70, mispredict);
    let recording = Recording::from_bytes(&format::of_another_revision(recording.as_bytes())).unwrap();
    let mut other = World::new();
    assert!(!other.replay(&recording).unwrap().hashes_compared);
    let ids = |world: &World| world.bodies().map(|body| body.id()).collect::<Vec<_>>();
    assert_eq!((other.steps(), ids(&other)), (70, ids(&world)));
}
