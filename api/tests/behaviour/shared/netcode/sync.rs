//! A server's states on a client.

use super::*;

fn sync(server: &World, client: &mut World, bodies: &[BodyId]) -> Vec<Correction> {
    let (states, mut corrections) =
        (BodyStates::from_bytes(&server.write_states(bodies).unwrap()).unwrap(), Vec::new());
    assert_eq!(states.steps(), server.steps());
    client.apply_states(&states, &mut corrections).unwrap();
    client.audit().unwrap();
    corrections
}

#[test]
fn any_state_arrives_to_within_its_rounding_in_under_twenty_bytes() {
    for (seed, center, spread, units) in [(1, 0.0, 3.0, 1.0), (2, -7e7, 400.0, 1.0), (3, 5e3, 60.0, 50.0)] {
        let (mut seeded, mut ids) = (Seeded(seed), Vec::new());
        let mut server = World::with_settings(Settings::default().units_per_meter(units)).unwrap();
        server.spawn_batch(vec![loose(0.0, 0.0, ball(0.3)); 300], &mut ids).unwrap();
        let mut client = server.clone();
        for &id in &ids {
            let (mut body, speed) = (server.body_mut(id).unwrap(), 10_f32.powf(seeded.between(-2.0, 2.0)));
            let at = Position::splat(center) + Position::from(seeded.vector(spread * units));
            body.teleport(at, turn(seeded.between(-7.0, 7.0))).unwrap();
            body.set_velocity(seeded.vector(speed * units)).unwrap();
            body.apply_impulse_at(seeded.vector(1e-3), at + place(0.3, 0.0)).unwrap();
        }
        assert!(server.write_states(&ids).unwrap().len() < 20 * ids.len());
        let before = client.clone();
        for correction in sync(&server, &mut client, &ids) {
            let [ours, theirs, old] =
                [&client, &server, &before].map(|world| world.body(correction.body).unwrap());
            let millimetre = 1e-3 * units;
            assert!(ours.position().distance(theirs.position()) < millimetre.into());
            assert!(
                Vector::AXES
                    .iter()
                    .all(|&axis| ours.vector_to_world(axis).distance(theirs.vector_to_world(axis)) < 3e-3)
            );
            assert!(
                ours.velocity().distance(theirs.velocity()) < 0.015 * theirs.velocity().length() + millimetre
            );
            assert!((z_part(ours.angular_velocity()) - z_part(theirs.angular_velocity())).abs() < 0.01);
            assert!(
                (old.position() + Position::from(correction.offset)).distance(ours.position())
                    < 1e-6 * center.abs() + 1e-3
            );
        }
        assert!(farthest_apart(&client, &server, &ids) < 1e-3 * f64::from(units));
        assert_eq!(sync(&server, &mut client, &ids), []);
    }
}

#[test]
fn a_client_that_agrees_is_left_bit_for_bit() {
    let (server, ids) = heap(200, 2);
    let mut client = server.clone();
    assert_eq!(sync(&server, &mut client, &ids), []);
    assert_eq!(client.state_hash(), server.state_hash());
}

#[test]
fn a_client_that_strayed_follows_the_server_again() {
    let (mut server, ids) = heap(150, 3);
    let mut client = server.clone();
    server.explode(ExplosionDef::new(xy(0.0, 0.0), 3.0, 1.0)).unwrap();
    [&mut server, &mut client].into_iter().for_each(|world| run(world, 0.5));
    assert!(farthest_apart(&client, &server, &ids) > 0.3);
    let states = BodyStates::from_bytes(&server.write_states_within(slab(-200.0, 200.0)).unwrap()).unwrap();
    assert!(states.bodies().eq(ids.iter().copied()));
    assert_survives(&mut client, 1, |world| world.apply_states(&states, &mut Vec::new()).unwrap());
    [&mut server, &mut client].into_iter().for_each(|world| run(world, 0.05));
    assert!(farthest_apart(&client, &server, &ids) < 0.03);
}

#[test]
fn sleepers_are_moved_without_waking_anything() {
    for shift in [0.004, 0.04, 0.3, 20.0] {
        let mut server = yard();
        let (moved, bystanders) = (stack(&mut server, 0.0, 4), stack(&mut server, -1.01, 3));
        run(&mut server, 1.5);
        let mut client = server.clone();
        for &body in &moved[2..] {
            let at = position_of(&server, body) + place(shift, if shift > 1.0 { -2.0 } else { 0.0 });
            server.body_mut(body).unwrap().teleport(at, turn(0.0)).unwrap();
        }
        run(&mut server, 3.0);
        let before = client.clone();
        assert!(sync(&server, &mut client, &moved[2..]).len() == 2);
        client.step(DT).unwrap();
        assert_eq!((client.counters().awake_bodies, client.events().moved().len()), (0, 2));
        assert_eq!(farthest_apart(&client, &before, &bystanders), 0.0);
        moved.iter().for_each(|&body| client.body_mut(body).unwrap().wake());
        run(&mut client, 1.0);
        assert!(farthest_apart(&client, &server, &moved) < 0.01, "{shift}");
    }
}

#[test]
fn correcting_a_stack_keeps_its_contacts() {
    let mut server = World::with_settings(Settings::default().sleep(false)).unwrap();
    server.spawn(floor()).unwrap();
    let mut client = server.clone();
    let (ids, _) = (stack(&mut server, 0.4, 10), stack(&mut client, 0.0, 10));
    [&mut server, &mut client].into_iter().for_each(|world| run(world, 2.0));
    assert_eq!(sync(&server, &mut client, &ids).len(), 10);
    for _ in 0..30 {
        client.step(DT).unwrap();
        assert!(client.events().contacts_ended().is_empty() && client.events().contacts_began().is_empty());
        assert!(ids.iter().all(|&body| velocity_of(&client, body).length() < 0.1));
    }
}

#[test]
fn correcting_part_of_an_assembly_breaks_none_of_its_joints() {
    let mut server = space();
    let ids: Vec<_> = (0..12).map(|place| server.spawn(crate_at(place as f32, 0.0)).unwrap()).collect();
    for (place, pair) in ids.windows(2).enumerate() {
        server
            .add_joint(WeldDef::new(pair[0], pair[1], xy(place as f32 + 0.5, 0.0)).break_force(20.0))
            .unwrap();
    }
    server.step(DT).unwrap();
    let mut client = server.clone();
    ids.iter().for_each(|&body| server.body_mut(body).unwrap().set_velocity(xy(1.0, 2.0)).unwrap());
    run(&mut server, 0.1);
    sync(&server, &mut client, &ids[..4]);
    run(&mut client, 1.0);
    assert_eq!(client.joints().count(), 11);
    client.body_mut(ids[0]).unwrap().apply_impulse(xy(-9.0, 0.0)).unwrap();
    client.step(DT).unwrap();
    assert!(client.joints().count() < 11, "the joints no longer break at all");
}

#[test]
fn unknown_bodies_are_skipped_and_bad_input_is_refused() {
    let (mut server, ids) = heap(20, 4);
    let mut client = server.clone();
    client.despawn(ids[0]);
    run(&mut server, 0.2);
    assert!(sync(&server, &mut client, &ids).iter().all(|correction| correction.body != ids[0]));
    assert!(matches!(client.write_states(&ids), Err(Error::Stale { .. })));
    assert!(
        client.write_states_within(slab(1.0, -1.0)).is_err()
            && client.write_states_within(slab(f32::NAN, 1.0)).is_err()
    );
    assert_eq!(BodyStates::from_bytes(&client.write_states(&[]).unwrap()).unwrap().bodies().len(), 0);
    let bytes = server.write_states(&ids).unwrap();
    (0..bytes.len())
        .for_each(|len| assert!(refusal(BodyStates::from_bytes(&bytes[..len])).contains("truncated")));
}

#[test]
fn a_hinge_that_is_over_half_a_turn_out_comes_within_its_limits() {
    let mut client = space();
    let (post, door) = (client.spawn(BodyDef::fixed()).unwrap(), client.spawn(crate_at(1.0, 0.0)).unwrap());
    let hinge = client
        .add_joint(HingeDef::local(post, door).frame_b(xy(-1.0, 0.0), turn(0.0)).limits(-1.7, 1.7))
        .unwrap();
    let mut server = client.clone();
    for (world, speed) in [(&mut client, -5.0), (&mut server, 5.0)] {
        world.joint_mut(hinge).unwrap().set_motor(speed, 1e3).unwrap();
        run(world, 1.0);
        world.joint_mut(hinge).unwrap().set_motor(0.0, 1.0).unwrap();
    }
    sync(&server, &mut client, &[door]);
    run(&mut client, 0.2);
    assert_near(client.joint(hinge).unwrap().angle().unwrap(), 1.7, 0.01);
}

#[test]
fn a_corrected_character_walks_no_faster_than_it_is_told() {
    let mut server = yard();
    let hero = server.add_character(CharacterDef::new(xy(0.0, 0.92))).unwrap();
    let body = server.character(hero).unwrap().body();
    server.character_mut(hero).unwrap().walk(xy(0.0, 0.0)).unwrap();
    let mut client = server.clone();
    server.character_mut(hero).unwrap().walk(xy(4.0, 0.0)).unwrap();
    [&mut server, &mut client].into_iter().for_each(|world| run(world, 0.2));
    client.character_mut(hero).unwrap().walk(xy(4.0, 0.0)).unwrap();
    sync(&server, &mut client, &[body]);
    [&mut server, &mut client].into_iter().for_each(|world| run(world, 1.0));
    assert!(farthest_apart(&client, &server, &[body]) < 0.01);
}

#[test]
fn a_paused_body_is_sent_with_its_velocity() {
    let mut server = World::new();
    let rock = server.spawn(crate_at(0.0, 0.0).velocity(xy(3.0, 0.0))).unwrap();
    let mut client = server.clone();
    run(&mut client, 0.3);
    [&mut server, &mut client].into_iter().for_each(|world| world.pause(slab(-9.0, 9.0)).unwrap());
    sync(&server, &mut client, &[rock]);
    assert!(client.body(rock).unwrap().is_paused() && velocity_of(&client, rock) == xy(3.0, 0.0));
}
