//! Memory and saves follow what a world holds now.

use super::stage::*;
use super::*;

fn bytes_held(world: &World) -> usize {
    world.memory().persistent + world.memory().scratch
}

fn saved(world: &World) -> Vec<u8> {
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    snapshot.to_bytes()
}

/// Separate crates on shelves of a hundred. Each shelf has one slot of its own, before them.
fn warehouse(count: usize) -> (World, Vec<BodyId>) {
    let (mut world, mut crates) = (World::new(), Vec::new());
    for shelf in 0..count.div_ceil(100) {
        world.spawn(solid(75.0, 3.0 * shelf as f32 - 0.5, block(200.0, 1.0))).unwrap();
    }
    let defs = (0..count).map(|index| crate_at((index % 100) as f32 * 1.5, (index / 100) as f32 * 3.0 + 0.5));
    world.spawn_batch(defs, &mut crates).unwrap();
    (world, crates)
}

#[test]
fn crates_take_less_memory_asleep_than_awake_and_all_sleep_within_eight_steps() {
    for count in [2000, 9000] {
        let (mut world, crates) = warehouse(count);
        run(&mut world, 0.45);
        let awake = bytes_held(&world);
        while world.counters().awake_bodies == count {
            world.step(DT).unwrap();
        }
        run(&mut world, 7.0 * DT);
        assert_eq!(world.counters().awake_bodies, 0);
        assert!(bytes_held(&world) < awake, "{} bytes asleep and {awake} awake", bytes_held(&world));
        world.body_mut(crates[7]).unwrap().wake();
        world.step(DT).unwrap();
        assert!(world.counters().contacts == 1 && world.events().contacts_began().is_empty());
        world.audit().unwrap();
    }
}

#[test]
fn memory_and_saves_follow_what_is_left_and_old_ids_stay_stale() {
    let [small, large] = [(1500, 0.1), (6000, 0.6)].map(|(count, seconds)| {
        let (mut world, mut crates) = warehouse(count);
        let weld = |pair: &[BodyId]| world.add_joint(FilterDef::new(pair[0], pair[1])).unwrap();
        let joints: Vec<JointId> = crates.chunks(2).map(weld).collect();
        let shapes: Vec<ShapeId> = crates.iter().flat_map(|&id| world.body(id).unwrap().shapes()).collect();
        run(&mut world, seconds);
        // One in the middle survives, and the others go in no order.
        let (survivor, mut random) = (crates.remove(count / 2), Seeded(4));
        crates.sort_by_cached_key(|_| random.between(0.0, 1e6) as u32);
        world.despawn_batch(&crates);
        run(&mut world, 600.0 * DT);
        world.audit().unwrap();
        let left = [bytes_held(&world), saved(&world).len()];

        let mut loaded = World::new();
        loaded.restore(&Snapshot::from_bytes(&saved(&world)).unwrap()).unwrap();
        for world in [&mut world, &mut loaded] {
            let fresh: Vec<BodyId> =
                (0..count).map(|index| world.spawn(crate_at(2.0 * index as f32, -9.0)).unwrap()).collect();
            fresh.chunks(2).for_each(|pair| _ = world.add_joint(FilterDef::new(pair[0], pair[1])).unwrap());
            world.step(DT).unwrap();
            world.audit().unwrap();
            assert!(world.contains(survivor) && !crates.iter().any(|&id| world.contains(id)));
            assert_eq!(shapes.iter().filter(|&&id| world.contains(id)).count(), 1);
            assert!(!joints.iter().any(|&id| world.contains(id)));
            assert!(
                fresh.iter().all(|id| id.to_bits() >> 32 <= (count + count / 100) as u64),
                "slots are reused"
            );
        }
        assert_eq!(world.state_hash(), loaded.state_hash());
        left
    });
    // Each keeps the pages of its shelves and its survivor, and its last. A crate took over 500 bytes of a save.
    assert!((0..2).all(|kind| large[kind] < small[kind] + 4500 * 50), "{small:?} and {large:?}");
}

#[test]
fn a_rollback_repeats_the_ids_that_follow_a_purge() {
    let (mut world, crates) = warehouse(1000);
    world.despawn_batch(&crates);
    let mut snapshot = Snapshot::default();
    world.save(&mut snapshot);
    let runs = [(); 2].map(|()| {
        world.restore(&snapshot).unwrap();
        run(&mut world, 5.0);
        let ids: Vec<BodyId> = (0..600).map(|_| world.spawn(BodyDef::fixed()).unwrap()).collect();
        (ids, world.state_hash())
    });
    assert!(runs[0] == runs[1]);
}

#[test]
fn characters_soft_bodies_and_water_leave_the_saves_and_their_ids_stay_stale() {
    let add = |world: &mut World, index: usize| {
        let at = xy(3.0 * index as f32, 9.0);
        let rope = SoftBodyDef::rope(at, at + xy(1.0, 0.0), 4).unwrap();
        let character = world.add_character(CharacterDef::new(at + xy(0.0, 5.0))).unwrap();
        (
            character,
            world.add_soft_body(rope).unwrap(),
            world.add_water(WaterDef::new(-at, Vector::ONE)).unwrap(),
        )
    };
    let mut world = space();
    let kept = add(&mut world, 0);
    let gone: Vec<_> = (1..3000).map(|index| add(&mut world, index)).collect();
    world.step(DT).unwrap();
    // So many alike compress to next to nothing.
    let size = |world: &World| Snapshot::declared_size(&saved(world)).unwrap();
    let full = size(&world);
    for &(character, rope, water) in &gone {
        assert!(
            world.remove_character(character) && world.remove_soft_body(rope) && world.remove_water(water)
        );
    }
    (0..260).for_each(|_| world.step(DT).unwrap());
    world.audit().unwrap();
    assert!(size(&world) < full / 10, "{} of {full} bytes stay", size(&world));

    let mut twin = World::new();
    twin.restore(&Snapshot::from_bytes(&saved(&world)).unwrap()).unwrap();
    assert!((1..300).all(|index| add(&mut world, index) == add(&mut twin, index)));
    assert_eq!(world.state_hash(), twin.state_hash());
    let exist =
        |(character, rope, water)| [world.contains(character), world.contains(rope), world.contains(water)];
    assert!(exist(kept) == [true; 3] && gone.into_iter().all(|ids| exist(ids) == [false; 3]));
}
