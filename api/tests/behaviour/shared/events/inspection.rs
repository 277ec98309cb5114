//! Reading the contacts that touch now.

use super::*;

fn contacts_of(world: &World, body: BodyId) -> Vec<Contact> {
    let mut found = Vec::new();
    world.body_contacts(body, &mut found).unwrap();
    found
}

#[test]
fn a_resting_box_reads_its_weight_awake_and_asleep() {
    let mut world = World::new();
    let ground = world.spawn(floor()).unwrap();
    let resting = world.spawn(crate_at(0.0, 0.5)).unwrap();
    for (seconds, is_awake) in [(0.4, true), (1.0, false)] {
        run(&mut world, seconds);
        assert_eq!(world.body(resting).unwrap().is_awake(), is_awake);
        for (body, up) in [(ground, 1.0), (resting, -1.0)] {
            let [contact] = contacts_of(&world, body)[..] else { panic!("one contact") };
            assert_eq!(contact.a.body, body);
            assert_near(contact.normal.y, up, 1e-5);
            assert_near(contact.normal_impulse, 10.0 / 60.0, 1e-3);
            assert_near(
                contact.points().iter().map(|point| point.normal_impulse).sum::<f32>(),
                10.0 / 60.0,
                1e-3,
            );
            assert_near(contact.energy_lost, 0.0, 1e-4);
            contact.points().iter().for_each(|point| assert_near(point.separation, 0.0, 0.005));
        }
    }
}

#[test]
fn the_energy_lost_in_sliding_and_landing_adds_up() {
    for velocity in [xy(5.0, 0.0), xy(0.0, -5.0)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let thrown = world.spawn(crate_at(0.0, 0.5).velocity(velocity)).unwrap();
        let mut lost = 0.0;
        for step in 0..90 {
            world.step(DT).unwrap();
            let contacts = contacts_of(&world, thrown);
            lost += contacts.iter().map(|contact| contact.energy_lost).sum::<f32>();
            if step == 20 && velocity.x > 0.0 {
                assert_near(contacts[0].friction_impulse.x, 0.6 * 10.0 / 60.0, 2e-3);
            }
        }
        assert_near(lost, 12.5, 0.6);
    }
}

#[test]
fn contacts_follow_edits_at_once() {
    let mut world = World::new();
    let ground = world.spawn(floor()).unwrap();
    let [gone, moved, kept] = [0.0, 2.0, 4.0].map(|x| world.spawn(crate_at(x, 0.5)).unwrap());
    run(&mut world, 1.0);
    world.despawn(gone);
    teleport(&mut world, moved, 300.0, 0.5);
    world.shape_mut(shape_of(&world, kept)).unwrap().set_friction(0.1).unwrap();
    assert_eq!(contacts_of(&world, ground).iter().map(|contact| contact.b.body).collect::<Vec<_>>(), [kept]);
    assert!(matches!(world.body_contacts(gone, &mut Vec::new()), Err(Error::Stale { .. })));
}

#[test]
fn the_contacts_of_each_body_and_shape_are_those_of_the_world() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let crates: Vec<_> = (0..60)
        .map(|index| crate_at((index / 3) as f32 * 2.0, (index % 3) as f32 + 0.5).can_sleep(index < 30))
        .map(|def| world.spawn(def).unwrap())
        .collect();
    run(&mut world, 1.5);
    let (mut all, mut own) = (Vec::new(), Vec::new());
    for woken in [crates[0], crates[9], crates[20]] {
        world.contacts(&mut all);
        assert_eq!(all.len(), 60);
        assert!(all.is_sorted_by_key(|contact| (contact.a.shape, contact.b.shape)));
        for shape in world.shapes() {
            world.shape_contacts(shape.id(), &mut own).unwrap();
            let expected =
                all.iter().filter(|contact| [contact.a.shape, contact.b.shape].contains(&shape.id()));
            assert_eq!(own.len(), expected.count());
            assert_eq!(own, contacts_of(&world, shape.body()));
        }
        world.body_mut(woken).unwrap().wake();
    }
}
