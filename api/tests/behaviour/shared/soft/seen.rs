//! Sweeps, overlaps, sensors, events and characters that meet soft bodies.

use super::super::rollback::assert_survives;
use super::super::stage::*;
use super::*;

#[test]
fn sweeps_and_overlaps_find_a_soft_body_between_its_particles() {
    let mut world = weightless();
    let (id, mut found) = (world.add_soft_body(jelly(2.0, 3).radius(0.05)).unwrap(), Vec::new());
    for (probe, y) in [(ball(0.1), 0.5), (block(0.2, 0.2), -0.4)] {
        let hit = world
            .query()
            .sweep(&probe, xy(-5.0, y), turn(0.0), xy(10.0, 0.0))
            .nearest_soft()
            .unwrap()
            .unwrap();
        assert_near(hit.fraction, 0.385, 0.002);
        assert!(hit.soft_body == id && hit.normal.abs_diff_eq(-Vector::X, 0.01));
        assert_eq!(
            world.query().sweep(&probe, xy(-5.0, 1.2), turn(0.0), xy(10.0, 0.0)).nearest_soft(),
            Ok(None)
        );
        for (x, count) in [(-1.2, 0), (-1.1, 1), (0.4, 1)] {
            world.query().overlap(&probe, xy(x, y), turn(0.0)).all_soft(&mut found).unwrap();
            assert_eq!(found.len(), count, "at {x}");
        }
    }
}

#[test]
fn each_touch_begins_and_ends_once() {
    let mut world = yard();
    let gate = world.spawn(solid(0.0, 3.0, ShapeDef::new(block(4.0, 0.5)).sensor(true))).unwrap();
    let id = world.add_soft_body(jelly(1.0, 4).at(xy(0.0, 4.5)).contact_events(true).user_data(6)).unwrap();
    let play = |world: &mut World, frames: u32| {
        let mut seen = Vec::new();
        for _ in 0..frames {
            world.step(DT).unwrap();
            for (begins, touches) in
                [(false, world.events().soft_touches_ended()), (true, world.events().soft_touches_began())]
            {
                assert!(touches.iter().all(|touch| (touch.soft_body, touch.user_data, touch.is_sensor)
                    == (id, 6, touch.other.body == gate)));
                seen.extend(touches.iter().map(|touch| (begins, touch.is_sensor)));
            }
        }
        seen
    };
    let seen = play(&mut world, 300);
    assert_eq!(seen[..3], [(true, true), (false, true), (true, false)]);
    assert!(
        seen[2..].iter().enumerate().all(|(place, &event)| event == (place % 2 == 0, false))
            && seen.len() % 2 == 1
    );
    assert!(!world.soft_body(id).unwrap().is_awake());

    world.body_mut(gate).unwrap().teleport(xy(0.0, 0.5), turn(0.0)).unwrap();
    assert_eq!(play(&mut world, 5), [(true, true)]);
    assert_survives(&mut world, 2, |world| world.step(DT).unwrap());
    world.remove_soft_body(id);
    assert_eq!(play(&mut world, 5), [(false, false), (false, true)]);
}

#[test]
fn a_character_stands_on_a_mattress_jumps_off_it_and_shoves_a_light_one() {
    let mut world = yard();
    let mattress = SoftBodyDef::lattice(
        Vector::splat(3.0).with_y(0.6),
        std::array::from_fn(|axis| if axis == 1 { 3 } else { 10 }),
    );
    let mattress = world.add_soft_body(mattress.unwrap().mass(60.0).at(xy(0.0, 0.4))).unwrap();
    let cushion = world.add_soft_body(jelly(1.0, 5).mass(5.0).at(xy(5.0, 0.6))).unwrap();
    let hero = world.add_character(CharacterDef::new(xy(0.0, 2.0))).unwrap();
    let walk = |world: &mut World, velocity: Vector, seconds: f32| {
        world.character_mut(hero).unwrap().walk(velocity).unwrap();
        run(world, seconds);
        world.character(hero).unwrap().position()
    };
    let rest = walk(&mut world, Vector::ZERO, 1.5);
    assert!(rest.y > 1.4 && rest.x.abs() < 0.1, "{rest}");
    assert_eq!(world.character(hero).unwrap().soft_ground(), Some(mattress));
    assert!(walk(&mut world, xy(0.0, 4.0), 0.4).y > rest.y + 0.5);
    let end = walk(&mut world, xy(2.0, 0.0), 3.0);
    assert!(end.x > 5.0 && world.soft_body(cushion).unwrap().center_of_mass().x > end.x + 0.5, "{end}");
}
