//! Rewinding only what a late input can reach.

use super::*;

/// Plays eight frames with no input, and then again with one in the first: for prediction, and in full.
/// Returns both worlds, and what was rewound.
fn rewind(
    mut world: World,
    seed: BodyId,
    input: impl Fn(&mut World) -> Result<(), Error>,
) -> ([World; 2], Rewound) {
    let (first, mut full) = (world.steps(), world.clone());
    let mut frames: Vec<Snapshot> = (0..8).map(|_| (saved(&world), world.step(DT).unwrap()).0).collect();
    let advance = |world: &mut World| {
        if world.steps() == first { input(world) } else { Ok(()) }.and_then(|()| world.step(DT))
    };
    world.start_recording();
    let rewound = world.rewind_for_prediction(&mut frames, &[seed], advance).unwrap();
    assert_eq!(world.stop_recording().unwrap().seek(first + 8).map(drop), Ok(()));
    let mut check = World::new();
    for frame in &frames {
        check.restore(frame).unwrap();
        check.audit().unwrap();
        assert!(
            position_of(&check, seed).distance(position_of(&full, seed)) < 0.02,
            "frame {}",
            frame.steps()
        );
        advance(&mut full).unwrap();
    }
    world.audit().unwrap();
    assert!(!rewound.is_exact || world.state_hash() == full.state_hash());
    ([world, full], rewound)
}

fn throw(body: BodyId, velocity: Vector) -> impl Fn(&mut World) -> Result<(), Error> {
    move |world| world.body_mut(body)?.set_velocity(velocity)
}

#[test]
fn a_player_beside_a_heap_is_rewound_alone_and_the_heap_keeps_its_bits() {
    let (mut world, ids) = heap(200, 7);
    let player = world.spawn(crate_at(60.0, 0.5)).unwrap();
    let mut untouched = world.clone();
    run(&mut untouched, 8.0 * DT);
    let ([world, full], rewound) = rewind(world, player, throw(player, xy(3.0, 4.0)));
    assert_eq!((rewound.bodies, rewound.is_exact, world.restored_bodies()), (1, false, &[player][..]));
    assert!(farthest_apart(&world, &full, &[player]) < 1e-6);
    assert_eq!(farthest_apart(&world, &untouched, &ids), 0.0);
}

#[test]
fn whatever_the_new_path_meets_or_the_old_one_met_is_rewound_too() {
    for (gap, is_asleep, was_thrown) in
        [(1.5, false, false), (2.2, true, false), (1.5, false, true), (1.7, true, true)]
    {
        let (mut world, _) = heap(200, 8);
        let targets = [stack(&mut world, 60.0 + gap, 2), stack(&mut world, 61.2 + gap, 1)].concat();
        run(&mut world, if is_asleep { 1.0 } else { 0.1 });
        let speeds = if was_thrown { [20.0, 0.0] } else { [0.0, 20.0] };
        let player = world.spawn(crate_at(60.0, 0.5).velocity(xy(speeds[0], 0.0))).unwrap();
        let ([world, full], rewound) = rewind(world, player, throw(player, xy(speeds[1], 0.0)));
        assert!(
            !rewound.is_exact && (position_of(&full, targets[0]).x > f64::from(60.1 + gap)) != was_thrown
        );
        assert!(farthest_apart(&world, &full, &targets) < 0.02, "{gap}");
    }
}

#[test]
fn a_character_walks_on_as_the_late_input_said() {
    let (mut world, _) = heap(200, 9);
    let hero = world.add_character(CharacterDef::new(xy(60.0, 0.92))).unwrap();
    let body = world.character(hero).unwrap().body();
    let (mut worlds, rewound) = rewind(world, body, |world| world.character_mut(hero)?.walk(xy(3.0, 5.0)));
    assert!(!rewound.is_exact);
    worlds.iter_mut().for_each(|world| run(world, 1.5));
    assert!(position_of(&worlds[0], body).x > 64.0 && farthest_apart(&worlds[0], &worlds[1], &[body]) < 1e-3);
}

#[test]
fn an_input_that_reaches_most_or_changes_what_exists_rewinds_all_exactly() {
    let (mut world, ids) = heap(200, 10);
    let player = world.spawn(crate_at(60.0, 0.5)).unwrap();
    assert!(rewind(world.clone(), ids[3], throw(ids[3], xy(0.0, 9.0))).1.is_exact);
    assert!(rewind(world.clone(), player, |world| world.spawn(crate_at(70.0, 5.0)).map(drop)).1.is_exact);
    assert!(rewind(world.clone(), player, |world| Ok(_ = world.despawn(ids[0]))).1.is_exact);
    let mut wet = world.clone();
    let spray = wet.add_fluid(FluidDef::water(0.1)).unwrap();
    wet.fluid_mut(spray).unwrap().emit(ParticleDef::default().at(xy(61.0, 0.8))).unwrap();
    assert!(rewind(wet, player, throw(player, xy(9.0, 0.0))).1.is_exact);
    world.add_soft_body(SoftBodyDef::rope(xy(61.0, 2.0), xy(61.0, 0.3), 8).unwrap()).unwrap();
    assert!(rewind(world, player, throw(player, xy(9.0, 0.0))).1.is_exact);
}

#[test]
fn a_refused_rewind_changes_nothing() {
    let (mut world, ids) = heap(20, 11);
    let mut frames: Vec<Snapshot> = (0..3).map(|_| (saved(&world), world.step(DT).unwrap()).0).collect();
    let hashes = |world: &World, frames: &[Snapshot]| {
        (world.state_hash(), frames.iter().map(Snapshot::state_hash).collect::<Vec<_>>())
    };
    let (before, step) = (hashes(&world, &frames), |world: &mut World| world.step(DT));
    assert!(world.rewind_for_prediction(&mut frames[..2], &ids, step).is_err());
    assert!(world.rewind_for_prediction(frames.iter_mut().rev(), &ids, step).is_err());
    assert!(world.rewind_for_prediction(&mut frames[..0], &ids, step).is_err());
    assert!(world.rewind_for_prediction(&mut frames, &[BodyId::from_bits(900 << 32 | 1)], step).is_err());
    assert!(world.rewind_for_prediction(&mut frames, &ids[..1], |_| Ok(())).is_err());
    assert!(world.rewind_for_prediction(&mut frames, &ids[..1], |world| world.step(-1.0)).is_err());
    assert_eq!(hashes(&world, &frames), before);
}

#[test]
fn a_body_that_fell_asleep_meanwhile_is_met_all_the_same() {
    for settling in 22..33 {
        let (mut world, _) = heap(100, 12);
        let [player, target] = [60.0, 63.0].map(|x| world.spawn(crate_at(x, 0.5)).unwrap());
        run(&mut world, settling as f32 * DT);
        let ([world, full], _) = rewind(world, player, throw(player, xy(30.0, 0.0)));
        assert!(farthest_apart(&world, &full, &[player, target]) < 0.02, "{settling}");
    }
}

#[test]
fn what_the_input_resumes_or_takes_the_floor_from_goes_on_falling() {
    let (mut world, _) = heap(100, 13);
    let trapdoor = world.spawn(solid(60.0, 9.5, unit_box())).unwrap();
    let [load, paused, player] =
        [(60.0, 10.5), (70.0, 10.5), (80.0, 0.5)].map(|(x, y)| world.spawn(crate_at(x, y)).unwrap());
    world.pause(slab(68.0, 72.0)).unwrap();
    run(&mut world, 0.1);
    let (mut worlds, rewound) = rewind(world, player, |world| {
        first_shape(world, trapdoor).set_enabled(false)?;
        world.body_mut(paused)?.set_velocity(xy(0.0, 1.0))
    });
    worlds.iter_mut().for_each(|world| run(world, 0.5));
    assert!(!rewound.is_exact && farthest_apart(&worlds[0], &worlds[1], &[load, paused]) < 0.02);
}

#[test]
fn a_blow_breaks_a_structure_whichever_frame_it_falls_in() {
    for gap in [1.6, 2.0, 2.3, 2.6, 2.9] {
        let (mut world, _) = heap(100, 14);
        let piece = |level: u8| PieceDef::new(block(0.5, 0.5)).offset(xy(0.0, 0.25 + 0.5 * f32::from(level)));
        world
            .spawn_structure(StructureDef::new((0..6).map(piece)).anchor(0).at(xy(60.75 + gap, 0.0)))
            .unwrap();
        let ram = world.spawn(crate_at(60.0, 2.0).mass(2000.0)).unwrap();
        world.step(DT).unwrap();
        let (mut worlds, _) = rewind(world, ram, throw(ram, xy(20.0, 0.0)));
        worlds.iter_mut().for_each(|world| run(world, 0.3));
        assert_eq!(worlds[0].bodies().count(), worlds[1].bodies().count(), "{gap}");
    }
}
