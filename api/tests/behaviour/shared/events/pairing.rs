//! Random edits between steps: every begin gets exactly one end.

use std::collections::BTreeSet;

use rockslide_world::base::Random;

use super::*;

/// Refuses and skips by a rule that changes as the game goes on.
struct Fickle(u64);

impl Hooks for Fickle {
    fn allow_pair(&mut self, _: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        !(a.id().to_bits() + b.id().to_bits() + self.0 / 16).is_multiple_of(3)
    }

    fn pre_solve(&mut self, world: WorldView<'_>, contact: &mut PendingContact<'_>) {
        match (contact.b().id().to_bits() + world.steps()) % 23 {
            0 => contact.skip(),
            1 => contact.skip_until_parted(),
            _ => contact.set_user_data(world.steps()),
        }
    }
}

fn random_shape(random: &mut Random) -> ShapeDef {
    let kinds = kinds::convex_kinds();
    ShapeDef::new(kinds[random.below(kinds.len())].clone())
        .sensor(random.below(4) == 0)
        .layer(random.below(2) as u8)
        .pair_hook(random.below(6) == 0)
        .pre_solve_hook(random.below(6) == 0)
}

fn random_edit(world: &mut World, random: &mut Random) {
    let (x, y) = (random.range(-8.0, 8.0), random.range(0.5, 3.0));
    let kind = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic][random.below(8).min(2)];
    let bodies: Vec<_> = world.bodies().skip(1).map(|body| body.id()).collect();
    if bodies.len() < 14 {
        let def = BodyDef::dynamic().at(xy(x, y)).awake(random.below(4) > 0).shape(random_shape(random));
        let body = world.spawn(def).unwrap();
        return world.body_mut(body).unwrap().set_kind(kind).unwrap();
    }
    let [body, other] = [(); 2].map(|()| bodies[random.below(bodies.len())]);
    let (shape, coin) = (world.body(body).unwrap().shapes().next(), random.below(3) > 0);
    match (random.below(13), shape) {
        (0, _) => assert!(world.despawn(body)),
        (1, _) => teleport(world, body, x, y),
        (2, _) => world.body_mut(body).unwrap().set_enabled(coin).unwrap(),
        (3, _) => world.body_mut(body).unwrap().set_kind(kind).unwrap(),
        (4, _) => world.set_layers_collide(0, 1, coin).unwrap(),
        (5, Some(shape)) => assert!(world.remove_shape(shape)),
        (6, Some(shape)) => world.shape_mut(shape).unwrap().set_def(random_shape(random)).unwrap(),
        (7, Some(shape)) => world.shape_mut(shape).unwrap().set_mask(u64::from(coin)).unwrap(),
        (8, Some(shape)) => world.shape_mut(shape).unwrap().refilter(),
        // These are refused for some kinds of body, which is as good a test.
        (9, _) => _ = world.body_mut(body).unwrap().apply_impulse(xy(x * 4.0, y)),
        (10, _) => _ = world.body_mut(body).unwrap().sleep(),
        (11, _) => _ = world.add_joint(DistanceDef::new(body, other, xy(x, y), xy(y, x))),
        _ => _ = world.add_shape(body, random_shape(random)).unwrap(),
    }
}

#[test]
fn every_begin_gets_exactly_one_end() {
    let mut totals = [0; 4];
    for seed in 0..12 {
        let (mut world, mut random) = (World::new(), Random::new(seed));
        world.spawn(floor()).unwrap();
        let (mut touching, mut inside) = (BTreeSet::new(), BTreeSet::new());
        let (mut contacts, mut visitors) = (Vec::new(), Vec::new());
        for step in 0..=300 {
            // Quiet spells let things fall asleep.
            let edits = if step % 100 < 40 { random.below(5) } else { 0 };
            (0..edits).for_each(|_| random_edit(&mut world, &mut random));
            if step == 300 {
                let bodies: Vec<_> = world.bodies().map(|body| body.id()).collect();
                bodies.into_iter().for_each(|body| assert!(world.despawn(body)));
            }
            let twin = (step % 8 == 0).then(|| world.clone());
            let heard = listen_with(&mut world, 1, &mut Fickle(step));
            if let Some(mut twin) = twin {
                assert_eq!(listen_with(&mut twin, 1, &mut Fickle(step)), heard);
                assert_eq!(twin.state_hash(), world.state_hash());
            }

            let at = format!("seed {seed}, step {step}");
            assert!(heard.ended.iter().all(|event| touching.remove(&(event.a.shape, event.b.shape))), "{at}");
            assert!(heard.began.iter().all(|event| touching.insert((event.a.shape, event.b.shape))), "{at}");
            assert!(
                heard.left.iter().all(|event| inside.remove(&(event.sensor.shape, event.visitor.shape))),
                "{at}"
            );
            assert!(
                heard.entered.iter().all(|event| inside.insert((event.sensor.shape, event.visitor.shape))),
                "{at}"
            );
            totals = std::array::from_fn(|list| totals[list] + heard.counts()[list]);

            world.contacts(&mut contacts);
            let listed: BTreeSet<_> =
                contacts.iter().map(|contact| (contact.a.shape, contact.b.shape)).collect();
            assert_eq!(listed, touching, "{at}");
            let mut listed = BTreeSet::new();
            for shape in world.shapes() {
                shape.visitors(&mut visitors);
                listed.extend(visitors.iter().map(|&visitor| (shape.id(), visitor)));
            }
            assert_eq!(listed, inside, "{at}");
        }
        assert!(touching.is_empty() && inside.is_empty());
    }
    assert!(totals.iter().all(|&total| total > 200), "{totals:?}");
}

#[test]
fn a_sensor_holds_what_an_overlap_query_finds() {
    let (mut world, mut random) = (weightless(), Random::new(1));
    let kinds = kinds::convex_kinds();
    let mut bodies = Vec::new();
    for index in 0..40 {
        let def = [BodyDef::fixed(), BodyDef::kinematic()][index % 2].clone();
        let shape = ShapeDef::new(kinds[index % kinds.len()].clone()).sensor(index % 3 == 0);
        bodies.push(world.spawn(def.at(xy(index as f32 * 0.3 - 6.0, 0.0)).shape(shape)).unwrap());
    }
    let (mut visitors, mut found, mut seen) = (Vec::new(), Vec::new(), 0);
    for _ in 0..200 {
        let (index, x, y) = (random.below(40), random.range(-5.0, 5.0), random.range(-3.0, 3.0));
        if index % 2 == 0 {
            teleport(&mut world, bodies[index], x, y);
        } else {
            let speed = random.below(2) as f32;
            world.body_mut(bodies[index]).unwrap().set_velocity(xy(x * speed, y * speed)).unwrap();
        }
        world.step(DT).unwrap();
        let posed = |shape: Shape<'_>| {
            let body = world.body(shape.body()).unwrap();
            shape.geometry().at(body.position(), body.rotation()).unwrap()
        };
        for shape in world.shapes().filter(|shape| shape.is_sensor()) {
            let (body, geometry) = (world.body(shape.body()).unwrap(), shape.geometry());
            shape.visitors(&mut visitors);
            world.query().overlap(&geometry, body.position(), body.rotation()).all(&mut found).unwrap();
            assert!(visitors.iter().all(|visitor| found.contains(visitor)));
            // The query also counts what is within the slop.
            for &near in found.iter().filter(|near| !visitors.contains(near)) {
                assert!(posed(shape).distance(&posed(world.shape(near).unwrap())).unwrap().distance > -2e-4);
            }
            seen += visitors.len();
        }
    }
    assert!(seen > 1000);
}
