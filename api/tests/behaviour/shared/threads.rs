//! The same bits for any threads and lanes.

use std::sync::atomic::{AtomicBool, Ordering};

use super::stage::*;
use super::*;

/// The hashes of a busy scene as it goes. It has enough bodies for the step to use its threads.
fn hashes(settings: Settings) -> Vec<u64> {
    let (mut world, mut random) = (World::with_settings(settings).unwrap(), Seeded(5));
    let profile: Vec<_> = (-40..=40).map(|x| [x as f32 * 0.5, 0.1 * (x % 3) as f32 - 0.2]).collect();
    world.spawn(solid(0.0, 0.0, terrain(&profile))).unwrap();
    world
        .spawn(solid(0.0, 0.0, block(3.0, 0.3)).kind(BodyKind::Kinematic).angular_velocity(about_z(2.0)))
        .unwrap();
    let kinds: Vec<_> = convex_kinds().iter().map(|kind| kind.scaled(Vector::splat(0.3)).unwrap()).collect();
    let mut bodies = Vec::new();
    for index in 0..600 {
        let at = xy((index % 50) as f32 - 25.0, (index / 50) as f32 + 0.7) * 0.5 + random.vector(0.03);
        let shape = ShapeDef::from(&kinds[index % 7 % kinds.len()]).restitution(if index % 9 == 0 {
            0.5
        } else {
            0.0
        });
        let def = BodyDef::dynamic().at(at).extra_substeps(u32::from(index == 49)).shape(shape);
        bodies.push(world.spawn(def).unwrap());
    }
    let mut hashes = Vec::new();
    for step in 0..24 {
        world.despawn(bodies[step * 17]);
        world
            .spawn(loose(random.between(-9.0, 9.0), 9.0, ball(0.1)).bullet(true).velocity(xy(0.0, -150.0)))
            .unwrap();
        world.step(DT).unwrap();
        hashes.push(world.state_hash());
    }
    assert!(world.counters().contacts > 400, "{:?}", world.counters());
    hashes
}

#[test]
fn one_hash_for_any_number_of_threads() {
    let expected = hashes(Settings::default().threads(1));
    for threads in [2, 3, 8] {
        assert_eq!(hashes(Settings::default().threads(threads)), expected, "{threads} threads");
    }
}

#[test]
fn one_hash_for_every_lane_width() {
    let expected = hashes(Settings::default().simd(Simd::Portable).threads(1));
    for (simd, threads) in [(Simd::Avx2, 2), (Simd::Avx512, 1), (Simd::Auto, 3)] {
        assert_eq!(hashes(Settings::default().simd(simd).threads(threads)), expected, "{simd:?}");
    }
}

#[test]
fn one_hash_from_inside_a_busy_pool() {
    let expected = hashes(Settings::default().threads(1));
    let pool = rayon::ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for blocked in [1, 3] {
        let done = AtomicBool::new(false);
        let found = pool.scope(|scope| {
            for _ in 0..blocked {
                scope.spawn(|_| {
                    while !done.load(Ordering::Relaxed) {
                        std::thread::sleep(std::time::Duration::from_millis(1));
                    }
                });
            }
            let found = std::panic::catch_unwind(|| hashes(Settings::default()));
            done.store(true, Ordering::Relaxed);
            found
        });
        assert_eq!(found.unwrap(), expected, "{blocked} threads blocked");
    }
}

/// Chains with heavy ends are solved exactly, and a limit that lets go in one must not touch the others.
#[test]
fn a_thousand_jointed_bodies_have_one_hash_and_repeat_after_a_rollback() {
    let chains = |threads: usize| {
        let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
        let ground = world.spawn(BodyDef::fixed()).unwrap();
        for chain in 0..147 {
            let (mut last, start) = (ground, 20.0 * chain as f32);
            for link in 0..7 {
                let (x, density) = (start + 0.5 * link as f32, if link == 6 { 50.0 } else { 1.0 });
                let next =
                    world.spawn(loose(x + 0.5, 0.0, ShapeDef::new(ball(0.2)).density(density))).unwrap();
                let joint =
                    super::super::joints::hinge(std::mem::replace(&mut last, next), next, xy(x + 0.25, 0.0));
                world.add_joint(if chain == 0 { joint.limits(-0.1, 0.1) } else { joint }).unwrap();
            }
        }
        world
    };
    let play = |world: &mut World| -> Vec<u64> {
        (0..6).map(|_| world.step(DT).map(|()| world.state_hash()).unwrap()).collect()
    };
    let (mut worlds, mut snapshot) = ([1, 2, 8].map(chains), Snapshot::default());
    for _ in 0..4 {
        worlds[0].save(&mut snapshot);
        let [expected, others @ ..] = worlds.each_mut().map(play);
        assert_eq!(others, [expected.clone(), expected.clone()]);
        worlds[0].restore(&snapshot).unwrap();
        assert_eq!(play(&mut worlds[0]), expected);
    }
}
