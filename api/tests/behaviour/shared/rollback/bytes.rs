//! Snapshots as bytes.

use std::collections::BTreeSet;

use super::super::super::kinds;
use super::format::{self, Column, DIMENSION_AT, File, REVISION_AT, Section, VERSION_AT, changed};
use super::game::{self, STEPS};
use super::*;

fn bytes_at(step: u64) -> Vec<u8> {
    saved(&game::at(step)).to_bytes()
}

fn loaded(bytes: &[u8]) -> World {
    let mut world = World::new();
    world.restore(&Snapshot::from_bytes(bytes).unwrap()).unwrap();
    world
}

#[test]
fn the_game_survives_snapshots_bytes_and_a_recording() {
    assert_survives(&mut game::start(), STEPS as usize, |world| _ = game::frame(world));
}

#[test]
fn a_loaded_world_continues_with_the_same_events_and_ids() {
    let mut world = game::start();
    while world.steps() < STEPS {
        let bytes = saved(&world).to_bytes();
        let mut copy = loaded(&bytes);
        assert_eq!(copy.state_hash(), world.state_hash());
        assert!(saved(&copy).to_bytes() == bytes);
        assert_eq!(game::edit(&mut copy), game::edit(&mut world));
        // Again, with edits that no step has seen.
        copy = loaded(&saved(&copy).to_bytes());
        game::step(&mut copy);
        game::step(&mut world);
        assert_eq!(game::seen(&copy), game::seen(&world));
    }
}

#[test]
fn empty_snapshots_and_empty_worlds_have_bytes() {
    assert!(Snapshot::from_bytes(&Snapshot::default().to_bytes()).unwrap().is_empty());
    assert_eq!(loaded(&saved(&World::new()).to_bytes()).state_hash(), World::new().state_hash());
}

#[test]
fn the_format_is_as_documented() {
    let bytes = bytes_at(50);
    let file = File::read_raw(&bytes);
    assert!(bytes.starts_with(b"RKSLSNAP\x02\0\0\0") && file.write() == bytes);
    assert_eq!(
        file.sections.iter().map(|section| &section.tag).collect::<Vec<_>>(),
        [b"MODZ", b"CACZ", b"END."]
    );
    let plain = File::read(&bytes);
    assert!(saved(&loaded(&plain.write())).to_bytes() == bytes);
    let words = plain.sections.iter().flat_map(|section| &section.columns).map(|column| column.words.len());
    assert_eq!(Snapshot::declared_size(&bytes), Ok(4 * words.sum::<usize>()));
}

#[test]
fn a_tumbling_heap_takes_under_a_third_of_its_columns() {
    let bytes = saved(&super::super::netcode::heap(600, 1).0).to_bytes();
    assert!(3 * bytes.len() < Snapshot::declared_size(&bytes).unwrap());
}

#[test]
fn a_world_that_repeats_itself_opens_and_a_false_size_is_refused() {
    let mut world = World::new();
    world.spawn_batch(vec![BodyDef::fixed(); 20_000], &mut Vec::new()).unwrap();
    let bytes = saved(&world).to_bytes();
    assert_eq!(loaded(&bytes).state_hash(), world.state_hash());
    for words in [1000, 1 << 27, 1 << 40] {
        let mut file = File::read_raw(&bytes);
        file.sections[0].raw = format::compressed(words, &format::expanded(&file.sections[0].raw).1);
        assert!(refusal(Snapshot::from_bytes(&file.write())).contains("oversized"));
    }
}

#[test]
fn geometry_that_both_sides_have_is_left_out() {
    let (mut world, mut seeded) = (game::at(5), stage::Seeded(3));
    let mut hull = || kinds::convex_around(&[(); 30].map(|()| seeded.vector(1.0))).unwrap();
    let level: Vec<Geometry> = (0..200).map(|_| hull()).collect();
    level
        .iter()
        .for_each(|rock| _ = world.spawn(BodyDef::fixed().at(xy(500.0, 0.0)).shape(rock.clone())).unwrap());
    let writers = GeometryLibrary::of(&world);
    let mut readers = GeometryLibrary::of(&game::at(5));
    world.spawn(BodyDef::fixed().at(xy(600.0, 0.0)).shape(hull())).unwrap();
    let (whole, short) = (saved(&world).to_bytes(), saved(&world).to_bytes_with(&writers));
    assert!(short.len() + 200 * 32 < whole.len());
    for rock in &level {
        assert!(refusal(Snapshot::from_bytes_with(&short, &readers)).contains("library lacks"));
        readers.insert(rock).unwrap();
    }
    assert_eq!(Snapshot::from_bytes_with(&short, &readers).unwrap().state_hash(), world.state_hash());
}

#[test]
fn shared_geometry_is_stored_once() {
    let size = |copies: usize, is_shared: bool| {
        let (mut world, shared) = (World::new(), kinds::ground(5.0));
        for _ in 0..copies {
            world
                .spawn(BodyDef::fixed().shape(if is_shared { shared.clone() } else { kinds::ground(5.0) }))
                .unwrap();
        }
        let bytes = saved(&world).to_bytes();
        assert!(saved(&loaded(&bytes)).to_bytes() == bytes);
        Snapshot::declared_size(&bytes).unwrap()
    };
    assert!(size(50, true) + 49 * 24 <= size(50, false));
}

#[test]
fn another_revision_gives_the_whole_world_and_says_so() {
    for step in [3, 45, 70, 101] {
        let mut world = game::at(step);
        game::edit(&mut world);
        let bytes = saved(&world).to_bytes();
        assert!(!Snapshot::from_bytes(&bytes).unwrap().is_rebuilt());
        let bytes = format::of_another_revision(&bytes);
        assert!(Snapshot::from_bytes(&bytes).unwrap().is_rebuilt());
        let mut copy = loaded(&bytes);
        let listed = |world: &World| {
            let bodies: Vec<_> =
                world.bodies().map(|body| (body.id(), body.def(), body.is_awake())).collect();
            let joints: Vec<_> = world.joints().map(|joint| (joint.id(), joint.def())).collect();
            format!("{bodies:?} {joints:?} {:?} {}", world.settings(), world.steps())
        };
        assert_eq!(listed(&copy), listed(&world));
        assert_eq!(copy.spawn(crate_at(0.0, 50.0)).unwrap(), world.spawn(crate_at(0.0, 50.0)).unwrap());
        game::step(&mut copy);
        game::step(&mut world);
        for (body, copied) in world.bodies().zip(copy.bodies()) {
            assert_near((body.position() - copied.position()).length(), 0.0, 0.01);
            assert_eq!(body.is_awake(), copied.is_awake());
        }
    }
}

#[test]
fn each_touch_ends_once_across_a_change_of_revision() {
    for step in [20, 45, 70] {
        let (mut world, mut touching) = (game::start(), BTreeSet::new());
        while world.steps() <= STEPS {
            game::edit(&mut world);
            if world.steps() == step {
                world = loaded(&format::of_another_revision(&saved(&world).to_bytes()));
            } else if world.steps() == STEPS {
                let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
                bodies.into_iter().for_each(|body| _ = world.despawn(body));
            }
            game::step(&mut world);
            let events = world.events();
            assert!(
                events.contacts_ended().iter().all(|event| touching.remove(&(event.a.shape, event.b.shape)))
            );
            assert!(
                events.contacts_began().iter().all(|event| touching.insert((event.a.shape, event.b.shape)))
            );
        }
        assert_eq!(touching, BTreeSet::new());
    }
}

#[test]
fn a_missing_column_takes_its_default_and_an_unknown_one_is_skipped() {
    let mut world = World::new();
    let body = world.spawn(crate_at(1.0, 2.0).user_data(9)).unwrap();
    let bytes = changed(&saved(&world).to_bytes(), |file| {
        file.set_header(REVISION_AT, SIMULATION_REVISION + 1);
        let columns = &mut file.sections[0].columns;
        columns.retain(|column| column.path != "bodies.info.props.user_data");
        columns.push(Column { path: "bodies.info.props.retired".into(), words: vec![1] });
        columns.reverse();
        file.sections.insert(1, Section { tag: *b"note", columns: Vec::new(), raw: b"a thumbnail".to_vec() });
    });
    let copy = loaded(&bytes);
    let copied = copy.body(body).unwrap();
    assert_eq!((copied.user_data(), copied.position()), (0, world.body(body).unwrap().position()));
}

#[test]
fn damaged_bytes_are_refused_with_the_reason() {
    let bytes = bytes_at(20);
    let says = |bytes: &[u8], reason: &str| {
        let message = refusal(Snapshot::from_bytes(bytes));
        assert!(message.contains(reason), "{message:?} does not say {reason:?}");
    };
    for at in (0..60).chain((60..bytes.len()).step_by(397)).chain(bytes.len() - 30..bytes.len()) {
        says(&bytes[..at], "truncated");
        let mut altered = bytes.clone();
        altered[at] ^= 0x10;
        says(&altered, if at < 16 { "" } else { "altered" });
    }
    says(b"GIF89a, and so on and so on", "not a Rockslide snapshot");
    says(&[&bytes[..], &[0]].concat(), "oversized");
    says(&changed(&bytes, |file| file.set_header(VERSION_AT, 3)), "newer format");
    says(&changed(&bytes, |file| file.header[DIMENSION_AT] ^= 1), "wrong dimension");
    says(&changed(&bytes, |file| file.column("bodies.info.#")[0] = u32::MAX), "oversized");
    says(&changed(&bytes, |file| file.column("bodies.info.reach").push(0)), "oversized");
    says(&changed(&bytes, |file| _ = file.column("bodies.info.reach").pop()), "truncated");
}

#[test]
fn a_valid_checksum_does_not_get_a_bad_index_or_value_believed() {
    let bytes = bytes_at(20);
    let nan = f32::NAN.to_bits();
    for (path, value) in [
        ("rules.substeps", 0),
        ("bodies.ids.first_free", 2),
        ("bodies.info.first_shape", 500),
        ("bodies.info.props.kind", 3),
        ("shapes.info.next", 0),
        ("shapes.info.props.filter.layer", 32),
        ("shapes.colliders.body", 1),
        ("shapes.colliders.geometry.kind", 7),
        ("joints.info.bodies", 900),
        ("history.bodies.velocity.x", nan),
        ("history.bodies.is_awake", 1),
        ("history.touches.shapes", 900),
    ] {
        let bytes = changed(&bytes, |file| file.column(path)[0] = value);
        for bytes in [format::of_another_revision(&bytes), bytes] {
            assert!(refusal(Snapshot::from_bytes(&bytes)).contains("unsound"), "{path}");
        }
    }
}
