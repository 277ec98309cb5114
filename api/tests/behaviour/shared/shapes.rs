//! Materials, filters, one-way shapes, and changing any of them.

use std::collections::BTreeSet;

use super::stage::*;
use super::*;

/// A world whose floor has this material.
fn paved(material: Material) -> World {
    let mut world = World::new();
    world.spawn(solid(0.0, -0.5, ShapeDef::new(block(200.0, 1.0)).material(material))).unwrap();
    world
}

#[test]
fn friction_combines_by_the_chosen_rule() {
    for (rule, friction) in [
        (None, 0.4),
        (Some(Combine::GeometricMean), 0.4),
        (Some(Combine::Average), 0.5),
        (Some(Combine::Minimum), 0.2),
        (Some(Combine::Product), 0.16),
        (Some(Combine::Maximum), 0.8),
    ] {
        let mut material = Material::default().friction(0.2);
        material.friction_combine = rule;
        let mut world = paved(material);
        let slab = ShapeDef::new(block(2.0, 0.5)).friction(0.8);
        let body = world.spawn(loose(0.0, 0.25, slab).velocity(xy(10.0, 0.0))).unwrap();
        run(&mut world, 1.0);
        assert_near(velocity_of(&world, body).x, 10.0 - 10.0 * friction, 0.05);
    }
}

#[test]
fn restitution_combines_by_the_maximum_unless_told_otherwise() {
    let bouncy = Material::default().restitution(0.8);
    for (material, rebound) in [(bouncy, 8.0), (bouncy.restitution_combine(Combine::Product), 4.0)] {
        let mut world = paved(material);
        let shape = ShapeDef::new(ball(0.5)).restitution(0.5);
        let body = world.spawn(loose(0.0, 2.0, shape).gravity_scale(0.0).velocity(xy(0.0, -10.0))).unwrap();
        run(&mut world, 0.5);
        assert_near(velocity_of(&world, body).y, rebound, 0.01);
    }
}

#[test]
fn rolling_resistance_slows_a_ball_steadily() {
    let mut world = paved(Material::default().rolling_resistance(0.1));
    let body = world
        .spawn(loose(0.0, 0.5, ball(0.5)).velocity(xy(3.0, 0.0)).angular_velocity(about_z(-6.0)))
        .unwrap();
    run(&mut world, 2.0);
    assert_near(velocity_of(&world, body).x, 3.0 - 2.0 / (1.0 + BALL_INERTIA), 0.03);
    run(&mut world, 4.0);
    assert!(!is_awake(&world, body));
}

#[test]
fn a_conveyor_carries_its_load_either_way() {
    for speed in [1.0, -0.2] {
        let mut world = paved(Material::default().surface_velocity(belt(speed)));
        let body = world.spawn(crate_at(0.0, 0.5)).unwrap();
        run(&mut world, 3.0);
        assert_near(velocity_of(&world, body).x, speed.into(), 1e-3);
    }
}

#[test]
fn a_shape_can_become_anything_under_the_same_id() {
    let mut world = yard();
    let body = world.spawn(loose(0.0, 0.5, ball(0.5))).unwrap();
    run(&mut world, 1.0);
    let (mut shape, tall) =
        (first_shape(&mut world, body), ShapeDef::new(block(1.0, 2.0)).density(3.0).user_data(9));
    let id = shape.id();
    shape.set_def(&tall).unwrap();
    run(&mut world, 2.0);
    assert_eq!((world.shape(id).unwrap().def(), world.body(body).unwrap().mass()), (tall, 6.0));
    assert_near(position_of(&world, body).y, 1.0, 0.005);
    world.shape_mut(id).unwrap().set_sensor(true).unwrap();
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, body).y, -10.0, 0.01);
}

#[test]
fn a_scaled_geometry_has_the_scaled_volume() {
    for geometry in convex_kinds() {
        let ratio =
            geometry.scaled(Vector::splat(3.0)).unwrap().volume().unwrap() / geometry.volume().unwrap();
        assert_near(ratio, 3f64.powi(AXES as i32), 1e-3);
        assert!(geometry.scaled(Vector::splat(0.0)).is_err());
    }
    assert_near(block(1.0, 1.0).scaled(Vector::ONE + Vector::X).unwrap().volume().unwrap(), 2.0, 1e-5);
}

#[test]
fn a_one_way_platform_is_jumped_through_and_landed_on() {
    for (platform, top) in [(block(6.0, 0.2), 0.1), (terrain(&[[-3.0, 0.0], [0.1, 0.0], [3.0, 0.0]]), 0.0)] {
        for shape in [ball(0.5), block(1.0, 1.0), Geometry::capsule(1.0, 0.3)] {
            for (speed, seconds) in [(9.0, 3.0), (40.0, 10.0)] {
                let mut world = World::new();
                world.spawn(solid(0.0, 0.0, ShapeDef::from(&platform).one_way(Vector::Y))).unwrap();
                let jumper = loose(0.0, -2.0, &shape).velocity(xy(0.0, speed)).locked_rotations(NO_TURNING);
                let jumper = world.spawn(jumper).unwrap();
                run(&mut world, 0.6);
                assert_near(velocity_of(&world, jumper).y, f64::from(speed) - 6.0, 0.01);
                run(&mut world, seconds);
                assert_near(position_of(&world, jumper).y, top + 0.5, 0.01);
            }
        }
    }
}

#[test]
fn a_jump_that_falls_short_of_a_one_way_platform_falls_back() {
    let mut world = World::new();
    world.spawn(solid(0.0, 0.0, ShapeDef::new(block(6.0, 0.2)).one_way(Vector::Y))).unwrap();
    let jumper = world.spawn(crate_at(0.0, -1.5).velocity(xy(0.0, 6.0))).unwrap();
    run(&mut world, 1.5);
    assert_near(velocity_of(&world, jumper).y, -9.0, 0.01);
}

/// Whether the filters' documented rules let two shapes collide.
fn should_collide(world: &World, a: &ShapeDef, b: &ShapeDef) -> bool {
    let masks_agree = a.category & b.mask != 0 && b.category & a.mask != 0;
    world.layers_collide(a.layer, b.layer).unwrap()
        && if a.group == b.group && a.group != 0 { a.group > 0 } else { masks_agree }
}

#[test]
fn the_shapes_that_touch_are_those_that_brute_force_finds() {
    let (mut world, mut random) = (space(), Seeded(3));
    let random_ball = |random: &mut Seeded| {
        let radius = if random.between(0.0, 1.0) < 0.03 { 3.0 } else { random.between(0.1, 0.7) };
        let mut pick = |count: f32| random.between(0.0, count) as u8;
        let shape = ShapeDef::new(ball(radius)).layer(pick(3.0)).group(i32::from(pick(3.0)) - 1);
        shape.category(1 << pick(2.0)).mask(1 + u64::from(pick(3.0)))
    };
    let reach = if AXES == 2 { 12.0 } else { 5.0 };
    for index in 0..300 {
        let kind = [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic, BodyKind::Dynamic][index % 4];
        world
            .spawn(BodyDef::default().kind(kind).at(random.vector(reach)).shape(random_ball(&mut random)))
            .unwrap();
    }
    let mut touching = BTreeSet::new();
    for round in 0..20u8 {
        world.set_layers_collide(round % 3, round / 3 % 3, round % 2 == 1).unwrap();
        for body in world.bodies().map(|body| body.id()).collect::<Vec<_>>() {
            match random.between(0.0, 20.0) as u32 {
                0 => first_shape(&mut world, body).set_def(random_ball(&mut random)).unwrap(),
                1 => world.body_mut(body).unwrap().teleport(random.vector(reach), tilt(0.0)).unwrap(),
                2 => _ = world.body_mut(body).unwrap().set_velocity(random.vector(5.0)),
                _ => {}
            }
        }
        for dt in [DT, DT, DT, 0.0] {
            world.step(dt).unwrap();
            let (events, key) = (world.events(), |a: ShapeId, b: ShapeId| (a.min(b), a.max(b)));
            assert!(
                events.contacts_ended().iter().all(|end| touching.remove(&key(end.a.shape, end.b.shape)))
            );
            assert!(events.contacts_began().iter().all(|new| touching.insert(key(new.a.shape, new.b.shape))));
        }
        let describe = |shape: Shape| {
            let (body, bounds) = (world.body(shape.body()).unwrap(), shape.bounds());
            (shape.id(), shape.def(), body, 0.5 * (bounds.max.x - bounds.min.x))
        };
        let shapes: Vec<_> = world.shapes().map(describe).collect();
        for (index, (a, def_a, body_a, radius_a)) in shapes.iter().enumerate() {
            for (b, def_b, body_b, radius_b) in &shapes[..index] {
                let gap = body_a.position().distance(body_b.position()) - radius_a - radius_b;
                let collides = [body_a.kind(), body_b.kind()].contains(&BodyKind::Dynamic)
                    && should_collide(&world, def_a, def_b);
                if !collides || !(0.0..0.021).contains(&gap) {
                    assert_eq!(
                        touching.contains(&(*a.min(b), *a.max(b))),
                        collides && gap < 0.0,
                        "round {round}, gap {gap}"
                    );
                }
            }
        }
        assert!(touching.len() > 5);
    }
}

#[test]
fn the_shapes_of_one_body_never_pair() {
    let mut world = space();
    world.spawn(crate_at(0.0, 0.0).shape(ball(0.5)).shape(unit_box())).unwrap();
    world.step(DT).unwrap();
    assert_eq!(world.counters().pairs, 0);
}
