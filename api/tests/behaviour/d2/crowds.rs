//! The limit on pairs. It is the same in 3D, and reaching it takes millions of them.

use super::shared::stage::*;
use super::shared::{DT, assert_near, crate_at, run};
use super::*;

#[test]
fn a_hopeless_crowd_is_refused_until_it_is_thinned() {
    let (mut world, mut ids) = (yard(), Vec::new());
    let survivor = world.spawn(crate_at(9.0, 2.0)).unwrap();
    world.step(DT).unwrap();
    world.spawn_batch(std::iter::repeat_n(crate_at(0.0, 3.0), 20_000), &mut ids).unwrap();
    let hash = world.state_hash();
    assert!(matches!(world.step(DT), Err(Error::Limit { .. })));
    assert_eq!((world.state_hash(), world.events().moved().len(), world.counters().misuse), (hash, 2, 0));
    world.despawn_batch(&ids[1..]);
    run(&mut world, 2.0);
    assert_near(position_of(&world, survivor).y, 0.5, 0.005);
}

/// A world in which bodies can meet at one point.
fn unswept_space() -> World {
    World::with_settings(space().settings().continuous(false)).unwrap()
}

/// One of a square of balls that would all reach the origin in a second.
fn rush(index: i32) -> BodyDef {
    let at = xy((index % 70) as f32, (index / 70) as f32) * 0.5;
    loose(at.x, at.y, ball(0.1)).velocity(-at)
}

#[test]
fn a_crowd_that_rushes_to_one_point_jams_on_its_way() {
    let (mut world, mut contacts) = (space(), Vec::new());
    world.spawn_batch((0..4900).map(rush), &mut Vec::new()).unwrap();
    world.step(1.0).unwrap();
    world.step(0.0).unwrap();
    world.contacts(&mut contacts);
    let deepest = contacts.iter().map(|contact| -contact.points()[0].separation).fold(0.0, f32::max);
    assert!(contacts.len() > 2000 && deepest < 0.1, "{} contacts, {deepest} deep", contacts.len());
}

#[test]
fn a_crowd_that_gets_to_one_point_is_refused_there() {
    let (mut world, mut ids) = (unswept_space(), Vec::new());
    world.spawn_batch((0..4900).map(rush), &mut ids).unwrap();
    world.step(1.0).unwrap();
    assert!(matches!(world.step(DT), Err(Error::Limit { .. })));
    world.despawn_batch(&ids[2..]);
    world.step(DT).unwrap();
    assert_eq!(world.counters().contacts, 1);
}

#[test]
fn sparks_that_ignore_each_other_may_share_a_point() {
    let mut world = yard();
    let spark = loose(0.0, 0.1, ShapeDef::new(ball(0.1)).group(-1));
    world.spawn_batch(std::iter::repeat_n(spark, 3200), &mut Vec::new()).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.counters().contacts, 3200);
}

#[test]
fn a_crowd_that_rushes_together_is_stepped_with_bounded_contacts() {
    let (mut world, across) = (unswept_space(), xy(-1.0, 1.0) * 0.5f32.sqrt());
    // The bounds of these slanted rods all overlap, and one step brings the rods together.
    let rod = |index: i32| {
        let at = across * (index as f32 * 0.05);
        loose(at.x, at.y, Geometry::capsule(200.0, 0.005))
            .rotation(-std::f32::consts::FRAC_PI_4)
            .velocity(-at)
    };
    world.spawn_batch((0..1200).map(rod), &mut Vec::new()).unwrap();
    world.step(1.0).unwrap();
    assert_eq!(world.counters().contacts, 0);
    world.step(DT).unwrap();
    assert!((1200..1200 * 66).contains(&world.counters().contacts), "{:?}", world.counters());
}

#[test]
fn a_shot_is_stopped_by_a_heap_and_so_is_a_bullet_that_was_part_of_it() {
    for was_part in [false, true] {
        let (mut world, mut bricks) = (yard(), Vec::new());
        let brick = |index: i32| {
            loose(0.1 * (index % 900) as f32, 0.05 + 0.1 * (index / 900) as f32, block(0.1, 0.1))
        };
        world.spawn_batch((0..1800).map(|index| brick(index).can_sleep(false)), &mut bricks).unwrap();
        let shot = loose(5.0, if was_part { 0.22 } else { 9.0 }, ball(0.02)).bullet(was_part);
        let shot = world.spawn(shot).unwrap();
        run(&mut world, 0.3);
        let mut body = world.body_mut(shot).unwrap();
        body.teleport(xy(5.05, 0.6), 0.0).unwrap();
        body.set_velocity(xy(0.0, -60.0)).unwrap();
        world.step(DT).unwrap();
        assert_near(position_of(&world, shot).y, 0.22, 0.01);
    }
}
