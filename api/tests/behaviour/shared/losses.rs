//! Numbers that overflow or fade away, and the bodies that are lost to them.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::rollback::format;
use super::stage::*;
use super::*;

fn saved(world: &World) -> Snapshot {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot
}

/// The columns of a world's bytes that have one of these names in their path, and a number that fails a test.
fn columns_with(world: &World, names: &[&str], is_wrong: fn(f32) -> bool) -> Vec<String> {
    let columns =
        format::File::read(&saved(world).to_bytes()).sections.into_iter().flat_map(|part| part.columns);
    // These are stored as their differences from a guess.
    let is_veiled = |path: &str| path.contains(".previous.") || path.contains(".watches.pose.");
    let holds_numbers =
        |path: &str| names.iter().any(|name| path.contains(name)) && !path.ends_with('#') && !is_veiled(path);
    let columns: Vec<_> = columns.filter(|column| holds_numbers(&column.path)).collect();
    assert!(!columns.is_empty(), "no column is named {names:?}");
    let has_wrong = |column: &format::Column| column.words.iter().any(|&word| is_wrong(f32::from_bits(word)));
    columns.into_iter().filter(has_wrong).map(|column| column.path).collect()
}

const MOTION_AND_FORCES: [&str; 7] =
    ["velocities.", ".rotation.", ".warmth.", ".report.", ".outcome.", ".efforts.", ".linkage."];

/// Crates on a floor, each under another and on a slider to the last.
fn slider_chain(simd: Simd) -> (World, Vec<BodyId>) {
    let mut world = World::with_settings(Settings::default().simd(simd)).unwrap();
    let mut links = vec![world.spawn(floor()).unwrap()];
    for link in 0..12 {
        let x = 1.1 * link as f32;
        links.push(world.spawn(crate_at(x, 0.5)).unwrap());
        world.spawn(crate_at(x, 1.5)).unwrap();
        world.add_joint(SliderDef::new(links[link], links[link + 1], xy(x, 0.5), xy(0.6, 0.8))).unwrap();
    }
    (world, links)
}

#[test]
fn a_chain_that_is_torn_kilometres_open_leaves_no_nan_and_one_hash() {
    for distance in [6e3, 1e6, 9e8] {
        let mut worlds = [Simd::Portable, Simd::Avx2, Simd::Avx512].map(slider_chain);
        for step in 0..30 {
            let hashes = worlds.each_mut().map(|(world, links)| {
                if step == 3 {
                    world.body_mut(links[6]).unwrap().teleport(xy(distance, 0.5), tilt(0.0)).unwrap();
                }
                world.step(DT).unwrap();
                world.state_hash()
            });
            assert_eq!(hashes, [hashes[0]; 3], "{distance} m, step {step}");
            let world = &worlds[0].0;
            assert_eq!(columns_with(world, &MOTION_AND_FORCES, |number| !number.is_finite()), [""; 0]);
            Snapshot::from_bytes(&saved(world).to_bytes()).unwrap();
        }
    }
}

#[test]
fn what_fades_away_becomes_zero_and_never_subnormal() {
    let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
    world.spawn(floor()).unwrap();
    for index in 0..12 {
        world.spawn(crate_at(2.0 * (index / 4) as f32, 0.5 + (index % 4) as f32)).unwrap();
    }
    let drifters = [6.0, 20.0, 300.0].map(|damping| {
        let def = crate_at(0.0, 10.0 + damping).gravity_scale(0.0).velocity(xy(1.0, 0.5));
        world
            .spawn(def.angular_velocity(about_z(2.0)).linear_damping(damping).angular_damping(damping))
            .unwrap()
    });
    let cloth = SoftBodyDef::sheet(1.0, 1.0, 3, 3).unwrap().at(xy(30.0, 30.0)).gravity_scale(0.0);
    world.add_soft_body(cloth.velocity(xy(1.0, 0.5)).damping(20.0)).unwrap();
    for _ in 0..40 {
        run(&mut world, 0.5);
        assert_eq!(columns_with(&world, &MOTION_AND_FORCES, f32::is_subnormal), [""; 0]);
    }
    assert_eq!(
        drifters.map(|body| (velocity_of(&world, body), spin_of(&world, body))),
        [(Vector::ZERO, 0.0); 3]
    );
}

#[test]
fn a_restore_after_a_hook_panicked_repeats_the_run() {
    struct Panics;
    impl Hooks for Panics {
        fn allow_pair(&mut self, _: WorldView<'_>, _: Shape<'_>, _: Shape<'_>) -> bool {
            std::panic::resume_unwind(Box::new(()))
        }
    }
    let mut world = space();
    let runner = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let (before, mut twin) = (saved(&world), world.clone());

    // Sensors ask late in the step, after the runner was found to leave the range.
    world.body_mut(runner).unwrap().teleport(place(1e9, 0.0), tilt(0.0)).unwrap();
    world.body_mut(runner).unwrap().set_velocity(xy(9.0, 0.0)).unwrap();
    world.spawn(solid(0.0, 9.0, unit_box().sensor(true).pair_hook(true))).unwrap();
    world.spawn(crate_at(0.0, 9.0)).unwrap();
    assert!(catch_unwind(AssertUnwindSafe(|| world.step_with(DT, &mut Panics))).is_err());

    world.restore(&before).unwrap();
    for world in [&mut world, &mut twin] {
        world.step(DT).unwrap();
        assert_eq!(world.events().bodies_lost().len(), 0);
    }
    assert_eq!(world.state_hash(), twin.state_hash());
}

#[test]
fn a_rod_longer_than_the_range_of_positions_is_refused() {
    let mut world = space();
    let ends = [-6e8, 6e8].map(|x| place(x, 0.0));
    let [a, b] = ends.map(|at| world.spawn(crate_at(0.0, 0.0).at(at)).unwrap());
    let refusal = world.add_joint(DistanceDef::new(a, b, ends[0], ends[1])).unwrap_err();
    assert!(matches!(refusal, Error::Invalid { .. }) && refusal.to_string().contains("length"), "{refusal}");
    assert_eq!(world.joints().count(), 0);
}
