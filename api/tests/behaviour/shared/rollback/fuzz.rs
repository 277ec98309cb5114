//! Seeded fuzzing of all readers, with the checksums repaired. Whatever loads must pass the audit and step.
//!
//! `ROCKSLIDE_FUZZ=170000` sets the number of inputs of each test, and `ROCKSLIDE_FUZZ_SEED` the first seed.

use rockslide_world::base::Random;

use super::format::{self, Column, File, REVISION_AT};
use super::*;

const FLOATS: [f32; 14] =
    [-0.0, 1.0, -1.0, 0.5, 1e-40, 1e-9, 9e4, -1e9, 1e19, 1e30, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().expect("a whole number"))
}

fn mutate_words(words: &mut Vec<u32>, random: &mut Random) {
    let [at, other] = [(); 2].map(|()| random.below(words.len()));
    match random.below(16) {
        0..3 => words[at] = random.below(40) as u32,
        3..7 => words[at] = FLOATS[random.below(FLOATS.len())].to_bits(),
        7..9 => words[at] ^= 1 << random.below(32),
        9 => words[at] = words[at].wrapping_add_signed([1, -1][random.below(2)]),
        10 => words[at] = [0, u32::MAX, random.bits() as u32][random.below(3)],
        11 => words[at] = words[other],
        12 => words.swap(at, other),
        13 => words.fill(FLOATS[random.below(FLOATS.len())].to_bits()),
        14 => words.fill(0),
        _ if random.below(2) == 0 => words.push(0),
        _ => words.truncate(at.max(1)),
    }
}

/// Changes one thing, from a section on.
fn mutate(file: &mut File, first: usize, random: &mut Random) {
    let [at, other] = [(); 2].map(|()| first + random.below(file.sections.len() - first));
    let mut columns: Vec<&mut Column> =
        file.sections[first..].iter_mut().flat_map(|section| &mut section.columns).collect();
    let column = random.below(columns.len());
    match random.below(40) {
        0 => columns[column].path.push('x'),
        1 => columns[column].path = columns[random.below(columns.len())].path.clone(),
        2 => file.sections.swap(at, other),
        3 => file.sections.insert(at, file.sections[other].clone()),
        4 => {
            file.sections[at].raw =
                (random.bits() >> random.below(64)).to_le_bytes()[..=random.below(8)].to_vec()
        }
        _ => mutate_words(&mut columns[column].words, random),
    }
}

/// Steps, reads and dismantles a world that was loaded.
fn exercise(world: &mut World) {
    world.audit().unwrap();
    let events = world.events();
    _ = (
        events.contacts_began(),
        events.contacts_ended(),
        events.impacts(),
        events.moved(),
        events.joints_broken(),
    );
    world.step(DT).unwrap();
    world.query().ray(xy(-30.0, 0.5), xy(60.0, 0.0)).nearest().unwrap();
    world.joints().for_each(|joint| _ = (joint.def(), joint.force(), joint.angle()));
    let bodies: Vec<_> = world.bodies().map(|body| (body.id(), body.def())).collect();
    bodies.iter().for_each(|(body, _)| world.body_mut(*body).unwrap().wake());
    world.step(DT).unwrap();
    bodies.iter().for_each(|(body, _)| _ = world.despawn(*body));
    world.spawn(crate_at(0.0, 0.0)).unwrap();
    world.step(DT).unwrap();
}

/// Offers mutants of some files to `load`, which says whether it took one.
fn fuzz(files: &[File], sound_sections: usize, load: impl Fn(&mut World, &[u8]) -> bool) {
    let (first, count) = (setting("ROCKSLIDE_FUZZ_SEED", 0), setting("ROCKSLIDE_FUZZ", 100));
    let (mut loaded, mut failed) = (0, Vec::new());
    for seed in first..first + count {
        let mut random = Random::new(seed);
        let mut file = files[random.below(files.len())].clone();
        if random.below(3) == 0 {
            file.set_header(REVISION_AT, SIMULATION_REVISION + 1);
        }
        let first_section = if random.below(8) == 0 { 0 } else { sound_sections };
        (0..1 + random.below(5) / 2).for_each(|_| mutate(&mut file, first_section, &mut random));
        let attempt = std::panic::AssertUnwindSafe(|| {
            let mut world = World::new();
            load(&mut world, &file.write()).then(|| exercise(&mut world)).is_some()
        });
        match std::panic::catch_unwind(attempt) {
            Ok(is_loaded) => loaded += u64::from(is_loaded),
            Err(_) => failed.push(seed),
        }
    }
    println!("{loaded} of {count} inputs loaded");
    assert!(failed.is_empty(), "these seeds panic: {failed:?}");
    assert!(count < 100 || (count / 20..count).contains(&loaded), "the mutants are too mild or too wild");
}

#[test]
fn no_snapshot_harms_a_world() {
    let files = [20, 45, 60, 101].map(|step| {
        let mut world = game::at(step);
        game::edit(&mut world);
        File::read(&saved(&world).to_bytes())
    });
    fuzz(&files, 0, restore);
}

#[test]
fn no_recording_harms_a_world() {
    let mut world = World::new();
    world.start_recording();
    game::populate(&mut world);
    world.step(DT).unwrap();
    let earlier = saved(&world);
    game::edit_everything(&mut world);
    world.step(DT).unwrap();
    let later = saved(&world);
    [earlier, later].iter().for_each(|snapshot| world.restore(snapshot).unwrap());
    let mut file = File::read(world.stop_recording().unwrap().as_bytes());
    // With another revision no hash is compared, so a changed edit goes on to be simulated.
    let files = [file.clone(), {
        file.set_header(REVISION_AT, SIMULATION_REVISION + 1);
        file
    }];
    fuzz(&files, 2, replay);
}

#[test]
fn no_game_system_harms_a_world() {
    let mut world = World::new();
    world.start_recording();
    systems::populate(&mut world);
    (0..5).for_each(|_| systems::frame(&mut world));
    let mut recording = File::read(world.stop_recording().unwrap().as_bytes());
    recording.set_header(REVISION_AT, SIMULATION_REVISION + 1);
    fuzz(&[File::read(&saved(&world).to_bytes())], 0, restore);
    fuzz(&[recording], 2, replay);
}

#[test]
fn no_region_harms_a_world() {
    let (mut world, everywhere) =
        (game::at(45), Bounds::new(stage::Vector::splat(-999.0), stage::Vector::splat(999.0)));
    let file = File::read(&world.unload(everywhere, &mut Vec::new()).unwrap());
    fuzz(&[file], 0, |own, bytes| {
        *own = world.clone();
        let is_loaded = own.load(bytes, &mut Vec::new()).is_ok();
        assert!(is_loaded || own.state_hash() == world.state_hash());
        is_loaded
    });
}

/// Offers bytes with one to three changes to `load`, after `seal` has made a whole file of them.
fn fuzz_bytes(bytes: &[u8], seal: impl Fn(&[u8]) -> Vec<u8>, load: impl Fn(&mut World, &[u8]) -> bool) {
    assert!(load(&mut World::new(), &seal(bytes)));
    let first = setting("ROCKSLIDE_FUZZ_SEED", 0);
    let panics = |&seed: &u64| {
        let (mut random, mut bytes) = (Random::new(seed), bytes.to_vec());
        for _ in 0..=random.below(3) {
            let among = [120.min(bytes.len()), bytes.len()][random.below(2)];
            let at = random.below(among);
            match random.below(8) {
                0 => bytes.insert(at, random.bits() as u8),
                1 => _ = bytes.remove(at),
                2 => bytes[at..].iter_mut().take(6).for_each(|byte| *byte = 0xFF),
                _ => bytes[at] ^= 1 << random.below(8),
            }
        }
        let attempt = std::panic::AssertUnwindSafe(|| {
            let mut world = World::new();
            load(&mut world, &seal(&bytes)).then(|| exercise(&mut world))
        });
        std::panic::catch_unwind(attempt).is_err()
    };
    assert_eq!(
        (first..first + setting("ROCKSLIDE_FUZZ", 100)).filter(panics).collect::<Vec<_>>(),
        [0_u64; 0]
    );
}

#[test]
fn no_compressed_section_harms_a_world() {
    let [base, new] = [44, 61].map(|step| saved(&game::at(step)));
    let apply = |world: &mut World, bytes: &[u8]| {
        Snapshot::from_delta(&base, bytes).and_then(|own| world.restore(&own)).is_ok()
    };
    type Reader<'a> = &'a dyn Fn(&mut World, &[u8]) -> bool;
    let readers: [(_, _, Reader<'_>); 3] =
        [(new.to_bytes(), 0, &restore), (new.to_bytes(), 1, &restore), (new.delta_from(&base), 0, &apply)];
    for (bytes, section, load) in readers {
        let file = File::read_raw(&bytes);
        let with = |raw: Vec<u8>| {
            let mut file = file.clone();
            file.sections[section].raw = raw;
            file.write()
        };
        let (words, plain) = format::expanded(&file.sections[section].raw);
        fuzz_bytes(&plain, |plain| with(format::compressed(words, plain)), load);
        fuzz_bytes(&file.sections[section].raw, |raw| with(raw.to_vec()), load);
    }
}

#[test]
fn no_states_harm_a_world() {
    let [client, server] = [44, 47].map(game::at);
    let bytes = server.write_states(&server.bodies().map(|body| body.id()).collect::<Vec<_>>()).unwrap();
    let seal = |bytes: &[u8]| [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat();
    fuzz_bytes(&bytes[..bytes.len() - 4], seal, |world, bytes| {
        *world = client.clone();
        BodyStates::from_bytes(bytes).and_then(|states| world.apply_states(&states, &mut Vec::new())).is_ok()
    });
}

fn restore(world: &mut World, bytes: &[u8]) -> bool {
    Snapshot::from_bytes(bytes).and_then(|snapshot| world.restore(&snapshot)).is_ok()
}

fn replay(world: &mut World, bytes: &[u8]) -> bool {
    Recording::from_bytes(bytes).and_then(|recording| world.replay(&recording)).is_ok()
}
