//! Saving and restoring in memory.

use super::game::{self, STEPS, saved};
use super::*;

#[test]
fn a_run_restored_at_any_step_ends_as_it_first_did() {
    let mut world = game::start();
    let (mut snapshots, mut first) = (Vec::new(), Vec::new());
    while world.steps() < STEPS {
        snapshots.push((saved(&world), world.state_hash()));
        first.push(game::frame(&mut world));
    }
    for (step, (snapshot, hash)) in snapshots.iter().enumerate() {
        world.restore(snapshot).unwrap();
        assert_eq!(&world.state_hash(), hash);
        assert_eq!(game::play_to(&mut world, STEPS), first[step..], "restored at step {step}");
    }
}

#[test]
fn a_snapshot_restores_into_a_new_world_or_an_unrelated_one() {
    let mut world = game::at(50);
    let snapshot = saved(&world);
    assert_eq!((snapshot.steps(), snapshot.state_hash()), (50, world.state_hash()));
    let rest = game::play_to(&mut world, STEPS);

    let mut used = World::with_settings(Settings::default().units_per_meter(8.0).threads(2)).unwrap();
    for place in 0..400 {
        used.spawn(crate_at(place as f32 * 0.9, 0.0)).unwrap();
    }
    run(&mut used, 0.05);
    for mut other in [World::new(), used] {
        let threads = other.settings().threads;
        other.restore(&snapshot).unwrap();
        assert_eq!(other.settings().threads, threads);
        assert_eq!(game::play_to(&mut other, STEPS), rest);
    }
}

#[test]
fn edits_not_yet_stepped_are_saved() {
    for step in [45, 60, 101] {
        let mut world = game::at(step);
        game::edit(&mut world);
        let mut other = World::new();
        other.restore(&saved(&world)).unwrap();
        game::step(&mut world);
        game::step(&mut other);
        assert_eq!(game::seen(&other), game::seen(&world));
    }
}

#[test]
fn queries_see_the_restored_world() {
    let mut world = World::new();
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let snapshot = saved(&world);
    world.despawn(body);
    let later = world.spawn(crate_at(5.0, 0.0)).unwrap();
    game::step(&mut world);
    world.restore(&snapshot).unwrap();
    let hit = |x| world.query().ray(xy(x, 3.0), xy(0.0, -6.0)).nearest().unwrap().map(|hit| hit.body);
    assert_eq!((hit(0.0), hit(5.0)), (Some(body), None));
    assert!(!world.contains(later));
}

#[test]
fn events_that_a_game_holds_outlive_a_restore() {
    let mut world = game::at(5);
    let snapshot = saved(&world);
    game::frame(&mut world);
    let held = world.events();
    world.restore(&snapshot).unwrap();
    assert_eq!((held.moved()[0].step, world.events().moved().len()), (6, 0));
}

#[test]
fn an_empty_snapshot_is_refused() {
    let mut world = game::at(5);
    let before = game::seen(&world);
    assert!(matches!(world.restore(&Snapshot::default()), Err(Error::Invalid { .. })));
    assert_eq!(game::seen(&world), before);
}
