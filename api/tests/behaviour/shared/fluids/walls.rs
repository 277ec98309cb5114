//! Particles stay on their side of every wall.

use rockslide_world::base::Random;

use super::*;

/// A closed box, 40 cm wide and tall inside, with walls 2 mm thick.
fn flask(body: BodyDef) -> BodyDef {
    flask_of(body, 8000.0)
}

fn flask_of(body: BodyDef, density: f32) -> BodyDef {
    let walls =
        vessel([0.4, 0.4], 0.24, 0.002).into_iter().chain([board([-0.002, 0.4], [0.402, 0.402], 0.244)]);
    with_shapes(body, walls.map(|wall| wall.density(density)))
}

#[track_caller]
fn assert_in_flask(world: &World, flask: BodyId, id: FluidId) {
    for &position in world.fluid(id).unwrap().positions() {
        let local = world.body(flask).unwrap().point_to_local(position);
        let offset = (local - xy(0.2, 0.2)).abs().to_array();
        assert!(
            offset.into_iter().zip([0.2, 0.2, 0.12]).all(|(own, most)| own < most),
            "{local} in step {}",
            world.steps()
        );
    }
}

#[test]
fn no_particle_passes_a_thin_wall_at_any_speed() {
    for speed in [3.0, 40.0, 390.0] {
        let mut world = World::new();
        let (flask, id) = (world.spawn(flask(BodyDef::fixed())).unwrap(), world.add_fluid(water()).unwrap());
        let like = ParticleDef::default().velocity(xy(0.8, -0.6) * speed);
        world.fluid_mut(id).unwrap().fill_with(&block(0.2, 0.2), xy(0.15, 0.25), tilt(0.3), like).unwrap();
        run(&mut world, 0.3);
        assert_in_flask(&world, flask, id);
    }
}

#[test]
fn a_flask_keeps_its_water_however_it_is_shaken_and_spun() {
    for (speed, spin) in [(2.0, 3.0), (60.0, 0.0), (10.0, 25.0)] {
        let mut world = World::new();
        let flask = world.spawn(flask(BodyDef::kinematic())).unwrap();
        let id = pour_of(&mut world, water(), [0.0, 0.0], [0.4, 0.16], 0.24);
        for step in 0..24 {
            let (mut body, sign) = (world.body_mut(flask).unwrap(), [1.0, -1.0][step / 4 % 2]);
            body.set_velocity(xy(sign * speed, 0.3 * speed)).unwrap();
            body.set_angular_velocity(about_z(sign * spin)).unwrap();
            world.step(DT).unwrap();
            assert_in_flask(&world, flask, id);
        }
    }
}

#[test]
fn a_flask_that_is_hurled_at_the_ground_or_struck_keeps_its_water() {
    for (speed, blow) in [(30.0, 0.0), (0.0, 40.0)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let flask =
            world.spawn(flask(BodyDef::dynamic().at(xy(0.0, 1.0)).velocity(xy(0.0, -speed)))).unwrap();
        world
            .spawn(BodyDef::kinematic().at(xy(-1.5, 1.2)).velocity(xy(blow, 0.0)).shape(block(0.5, 0.5)))
            .unwrap();
        let id = world.add_fluid(water()).unwrap();
        let like = ParticleDef::default().velocity(xy(0.0, -speed));
        world
            .fluid_mut(id)
            .unwrap()
            .fill_with(&slab(0.4, 0.16, 0.24), xy(0.2, 1.08), tilt(0.0), like)
            .unwrap();
        for _ in 0..30 {
            world.step(DT).unwrap();
            assert_in_flask(&world, flask, id);
        }
    }
}

/// Throws a vessel at a thin floor, with water in the lower part of it.
fn hurl(random: &mut Random, trial: usize, vessel: impl Fn(BodyDef) -> BodyDef) -> (World, BodyId, FluidId) {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at(xy(0.0, -0.005)).shape(block(400.0, 0.01))).unwrap();
    let velocity = xy(random.range(-0.8, 0.8), -1.0) * random.range(10.0, 160.0);
    let turn = tilt(random.range(-0.8, 0.8) * (trial % 2) as f32);
    let body = BodyDef::dynamic().at(xy(0.0, random.range(1.0, 2.0))).rotation(turn).velocity(velocity);
    let (body, id) = (world.spawn(vessel(body)).unwrap(), world.add_fluid(water()).unwrap());
    let middle = world.body(body).unwrap().point_to_world(xy(0.2, 0.08));
    let like = ParticleDef::default().velocity(velocity);
    world.fluid_mut(id).unwrap().fill_with(&slab(0.4, 0.16, 0.24), middle, turn, like).unwrap();
    (world, body, id)
}

#[test]
fn a_flask_keeps_its_water_at_any_speed_of_impact() {
    let mut random = Random::new(5);
    for trial in 0..18 {
        let density = [500.0, 8000.0, 80_000.0][trial % 3];
        let (mut world, flask, id) = hurl(&mut random, trial, |body| flask_of(body, density));
        for _ in 0..10 {
            world.step(DT).unwrap();
            assert_in_flask(&world, flask, id);
        }
    }
}

#[test]
fn what_spills_from_a_hurled_cup_stays_above_the_floor() {
    let mut random = Random::new(6);
    for trial in 0..12 {
        let walls = || vessel([0.4, 0.2], 0.24, 0.01).into_iter().map(|wall| wall.density(2000.0));
        let (mut world, _, id) = hurl(&mut random, trial, |body| with_shapes(body, walls()));
        for _ in 0..10 {
            world.step(DT).unwrap();
            assert!(least(along(&world, id, 1)) > -0.005, "{trial} in step {}", world.steps());
        }
    }
}

#[test]
fn water_stays_on_terrain_and_rises_with_a_height_field() {
    let heights = [1.0, 0.4, 0.1, 0.0, 0.2, 0.5, 1.0];
    let profile: Vec<_> = (0..).zip(heights).map(|(place, height)| [place as f32 * 0.4, height]).collect();
    for ground in [ShapeDef::new(terrain(&profile)), field(&heights, 0.4)] {
        let mut world = World::new();
        let body =
            world.spawn(with_shapes(BodyDef::fixed(), vessel([2.4, 2.0], 0.6, 0.1).drain(1..))).unwrap();
        let ground = world.add_shape(body, ground).unwrap();
        let id = pour(&mut world, water(), [0.8, 0.4], [1.4, 0.6]);
        let is_above = |world: &World| {
            let ray = |&at| world.query().ray(at, xy(0.0, -5.0)).nearest().unwrap().is_some();
            world.fluid(id).unwrap().positions().iter().all(ray)
        };
        run(&mut world, 0.7);
        assert!(is_above(&world));
        if reshape(&mut world.shape_mut(ground).unwrap(), 2, &[0.3, 0.3, 0.3]).is_ok() {
            run(&mut world, 0.2);
            assert!(is_above(&world) && least(along(&world, id, 1)) > 0.3);
        }
    }
}

#[test]
fn layers_masks_and_one_way_shapes_let_particles_through() {
    let mut world = World::new();
    world
        .spawn(BodyDef::fixed().at(xy(0.0, -0.5)).shape(ShapeDef::new(block(20.0, 1.0)).category(2)))
        .unwrap();
    world
        .spawn(BodyDef::fixed().at(xy(5.0, 1.0)).shape(ShapeDef::new(block(1.0, 0.1)).one_way(xy(0.0, 1.0))))
        .unwrap();
    let held = pour(&mut world, water().category(4), [0.0, 0.0], [0.2, 0.12]);
    let ghost = pour(&mut world, water().mask(1), [0.0, 0.0], [0.2, 0.12]);
    let thrown = world
        .add_fluid(water().particles([ParticleDef::default().at(xy(5.0, 0.5)).velocity(xy(0.0, 4.0))]))
        .unwrap();
    assert_eq!(count(&world, ghost), count(&world, held));
    run(&mut world, 1.0);
    assert!(least(along(&world, held, 1)) > 0.0);
    assert_near(mean(along(&world, ghost, 1)), 0.06 - 5.0, 0.05);
    assert_near(mean(along(&world, thrown, 1)), 1.07, 0.01);
}

#[test]
fn water_far_from_the_origin_rests_as_it_does_there() {
    let mut world = World::new();
    let far = xy(3e7, -2e7).into_position();
    world.spawn(with_shapes(BodyDef::fixed().at(far), vessel([0.32, 1.0], THICKNESS, 0.2))).unwrap();
    world.spawn(with_shapes(BodyDef::fixed(), vessel([0.32, 1.0], THICKNESS, 0.2))).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.0], [0.32, 0.32]);
    let near = count(&world, id);
    world
        .fluid_mut(id)
        .unwrap()
        .fill(&slab(0.32, 0.32, THICKNESS), far + xy(0.16, 0.16).into_position(), tilt(0.0))
        .unwrap();
    settle(&mut world, id, 5.0);
    let heights =
        world.fluid(id).unwrap().positions()[near..].iter().map(|position| (position.y - far.y) as f32);
    assert_near(mean(heights), mean(along(&world, id, 1).take(near)).into(), 0.002);
}

#[test]
fn a_new_fixed_shape_puts_no_particle_through_the_floor_that_it_stands_on() {
    let mut world = World::new();
    world.spawn(with_shapes(BodyDef::fixed(), vessel([0.96, 2.0], THICKNESS, 0.01))).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.0], [0.96, 0.32]);
    run(&mut world, 0.2);
    world.spawn(BodyDef::fixed().shape(board([0.36, 0.0], [0.6, 0.24], THICKNESS))).unwrap();
    run(&mut world, 1.5);
    for at in world.fluid(id).unwrap().positions() {
        assert!(
            (0.0..0.96).contains(&at.x) && at.y > if (0.37..0.59).contains(&at.x) { 0.23 } else { 0.0 },
            "{at}"
        );
    }
    assert_near(greatest(along(&world, id, 1)) + 0.5 * SPACING, 0.38, SPACING.into());
}

#[test]
fn water_sleeps_in_a_basin_with_blunt_corners() {
    let mut world = tank(1.2);
    let ramps = terrain(&[[0.0, 0.24], [0.24, 0.0], [0.96, 0.0], [1.2, 0.24]]);
    world.spawn(BodyDef::fixed().shape(ramps)).unwrap();
    let id = pour(&mut world, water(), [0.0, 0.24], [1.2, 0.56]);
    settle(&mut world, id, 15.0);
}

#[test]
fn water_sleeps_on_rough_ground() {
    let mut random = Random::new(8);
    for (bump, cell) in [(0.02, 0.1), (0.06, 0.1), (0.03, 0.04), (0.5, 0.2)] {
        let mut world = tank_of(0.8, 0.24);
        let profile: Vec<_> = (0..=(0.8 / cell) as u32 + 1)
            .map(|place| [place as f32 * cell, random.range(0.0, bump)])
            .collect();
        world.spawn(BodyDef::fixed().shape(terrain(&profile))).unwrap();
        let id = pour_of(&mut world, water(), [0.0, bump], [0.8, bump + 0.24], 0.24);
        settle(&mut world, id, 12.0);
    }
}

#[test]
fn a_wave_is_not_felt_through_a_thin_wall() {
    for thickness in [0.001, 0.015] {
        let mut world = tank_of(0.8, 0.24);
        world.spawn(BodyDef::fixed().shape(board([0.4 - thickness, 0.0], [0.4, 4.0], 1.0))).unwrap();
        let calm = pour_of(&mut world, water().can_sleep(false), [0.4, 0.0], [0.8, 0.32], 0.24);
        run(&mut world, 1.5);
        let like = ParticleDef::default().velocity(xy(4.0, 0.0));
        let wave = world.add_fluid(water()).unwrap();
        world
            .fluid_mut(wave)
            .unwrap()
            .fill_with(&slab(0.2, 0.6, 0.24), xy(0.1, 0.3), tilt(0.0), like)
            .unwrap();
        for _ in 0..40 {
            world.step(DT).unwrap();
            let fastest =
                greatest(world.fluid(calm).unwrap().velocities().iter().map(|velocity| velocity.length()));
            assert!(fastest < 0.3, "{thickness}: {fastest}");
        }
    }
}
