//! The files of each released simulation revision, which every later release must open.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::super::super::kinds::Vector;
use super::*;

/// The recording runs up to this step, and the snapshot is of its end.
const LAST_STEP: u64 = 66;

fn folder() -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "samples"].iter().collect()
}

fn path(revision: u32, extension: &str) -> PathBuf {
    folder().join(format!("{}d-revision-{revision}.{extension}", Vector::AXES.len()))
}

/// Each sample of this dimension, and whether it is of this revision.
fn samples(extension: &str) -> Vec<(Vec<u8>, bool)> {
    let read =
        |revision| Some((std::fs::read(path(revision, extension)).ok()?, revision == SIMULATION_REVISION));
    let samples: Vec<_> = (0..=SIMULATION_REVISION).filter_map(read).collect();
    assert!(!samples.is_empty(), "there are no samples in {:?}", folder());
    samples
}

#[test]
#[ignore = "writes files"]
fn write_samples() {
    let mut world = game::start();
    world.start_recording();
    game::play_to(&mut world, 58);
    let earlier = saved(&world);
    game::edit_everything(&mut world);
    game::step(&mut world);
    world.restore(&earlier).unwrap();
    game::play_to(&mut world, LAST_STEP);
    std::fs::create_dir_all(folder()).unwrap();
    std::fs::write(path(SIMULATION_REVISION, "snapshot"), saved(&world).to_bytes()).unwrap();
    std::fs::write(path(SIMULATION_REVISION, "recording"), world.stop_recording().unwrap().as_bytes())
        .unwrap();

    write_sample("systems", systems::populate, systems::frame);
    write_sample("wreck", wreck::populate, wreck::frame);
}

fn write_sample(name: &str, populate: fn(&mut World), frame: fn(&mut World)) {
    let (mut world, path) = (World::new(), |kind: &str| path(SIMULATION_REVISION, &format!("{name}.{kind}")));
    world.start_recording();
    populate(&mut world);
    (0..6).for_each(|_| frame(&mut world));
    std::fs::write(path("snapshot"), saved(&world).to_bytes()).unwrap();
    std::fs::write(path("recording"), world.stop_recording().unwrap().as_bytes()).unwrap();
}

/// Checks what holds of the game at the end of the samples, whichever release played it.
fn assert_is_the_game(world: &mut World) {
    let tagged = |world: &World, tag| world.bodies().find(|body| body.user_data() == tag).unwrap().id();
    let (visitor, ghost) = (tagged(world, game::VISITOR), tagged(world, game::GHOST));
    assert_eq!((world.steps(), world.joints().count(), visitor.to_bits() as u32), (LAST_STEP, 3, 2));
    assert_near(world.body(ghost).unwrap().position().y, 0.5, 0.02);
    assert_near(world.body(ghost).unwrap().mass(), 1.0, 1e-5);
    assert!(world.bodies().any(|body| body.position().y == 9.0 && !body.is_awake()));
    game::play_to(world, game::STEPS);
    world.audit().unwrap();
    assert!(world.bodies().all(|body| body.position().y >= 0.0));
}

#[test]
fn every_sample_snapshot_opens() {
    for (bytes, is_current) in samples("snapshot") {
        let (snapshot, mut world) = (Snapshot::from_bytes(&bytes).unwrap(), World::new());
        assert_eq!(snapshot.is_rebuilt(), !is_current);
        assert!(
            !is_current || snapshot.to_bytes() == bytes,
            "the state has changed: raise SIMULATION_REVISION"
        );
        world.restore(&snapshot).unwrap();
        assert_is_the_game(&mut world);
    }
}

#[test]
fn every_sample_recording_replays() {
    for (bytes, is_current) in samples("recording") {
        let mut world = World::new();
        let replayed = world.replay(&Recording::from_bytes(&bytes).unwrap());
        assert_eq!(replayed.expect("after a desync, raise SIMULATION_REVISION").hashes_compared, is_current);
        assert_is_the_game(&mut world);
    }
}

#[test]
fn every_sample_of_the_game_systems_plays_on() {
    for ((snapshot, _), (recording, _)) in
        samples("systems.snapshot").iter().zip(samples("systems.recording"))
    {
        let [mut loaded, mut replayed] = [World::new(), World::new()];
        loaded.restore(&Snapshot::from_bytes(snapshot).unwrap()).unwrap();
        replayed.replay(&Recording::from_bytes(&recording).unwrap()).unwrap();
        let [a, b] = [loaded, replayed].map(|mut world| {
            systems::frame(&mut world);
            world.audit().unwrap();
            world.characters().next().unwrap().position()
        });
        assert_near((a - b).length(), 0.0, 0.05);
    }
}

#[test]
fn every_sample_of_fluids_and_wreckage_plays_on() {
    for ((snapshot, _), (recording, _)) in samples("wreck.snapshot").iter().zip(samples("wreck.recording")) {
        let [mut loaded, mut replayed] = [World::new(), World::new()];
        loaded.restore(&Snapshot::from_bytes(snapshot).unwrap()).unwrap();
        replayed.replay(&Recording::from_bytes(&recording).unwrap()).unwrap();
        for mut world in [loaded, replayed] {
            wreck::frame(&mut world);
            world.audit().unwrap();
            wreck::assert_is_the_wreck(&world);
        }
    }
}

/// What a tyre had yet to take back of its own error, of which it now makes none. No call ever showed it.
const RETIRED: [&str; 2] = ["vehicles.wheels.creep_ahead", "vehicles.wheels.creep_side"];

#[test]
fn no_column_of_a_sample_model_is_forgotten() {
    let paths = |bytes: &[u8]| -> BTreeSet<_> {
        format::File::read(bytes).sections.remove(0).columns.into_iter().map(|column| column.path).collect()
    };
    for (bytes, _) in [samples("snapshot"), samples("systems.snapshot"), samples("wreck.snapshot")].concat() {
        let again = paths(&Snapshot::from_bytes(&bytes).unwrap().to_bytes());
        let lost =
            paths(&bytes).into_iter().find(|path| !again.contains(path) && !RETIRED.contains(&path.as_str()));
        assert_eq!(lost, None, "a stored field was renamed or removed");
    }
}
