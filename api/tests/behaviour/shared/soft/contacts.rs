//! Particles against fixed and kinematic shapes, and against each other.

use super::*;

#[test]
fn a_sliding_block_stops_where_friction_says() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    // The mix of 0.6 and 0.15 is 0.3.
    let block = jelly(0.5, 2).radius(0.05).friction(0.15).at(xy(0.0, 0.3)).velocity(xy(3.0, 0.0));
    let block = world.add_soft_body(block).unwrap();
    run(&mut world, 2.0);
    assert_near(world.soft_body(block).unwrap().center_of_mass().x, 9.0 / (2.0 * 0.3 * 10.0), 0.03);
}

#[test]
fn a_particle_holds_on_a_slope_until_it_is_steeper_than_its_friction() {
    for (slope, acceleration) in [(0.5, 0.0), (0.8, 2.0)] {
        let mut world = World::with_settings(Settings::default().gravity(xy(10.0 * slope, -10.0))).unwrap();
        world.spawn(floor()).unwrap();
        let id = world.add_soft_body(lone_particle(0.0, 0.05).can_sleep(false)).unwrap();
        run(&mut world, 2.0);
        assert_near(
            world.soft_body(id).unwrap().positions()[0].x,
            2.0 * acceleration,
            1e-4 + 0.01 * acceleration,
        );
    }
}

#[test]
fn a_particle_slides_over_the_seams_of_a_tiled_floor() {
    for speed in [0.5, 3.0, 20.0] {
        let mut world = World::new();
        for tile in 0..45 {
            world.spawn(BodyDef::fixed().at(xy(0.5 * tile as f32, -0.25)).shape(block(0.5, 0.5))).unwrap();
        }
        let id =
            world.add_soft_body(lone_particle(0.0, 0.05).friction(0.0).velocity(xy(speed, 0.0))).unwrap();
        for _ in 0..60 {
            world.step(DT).unwrap();
            assert_near(extent(&world, id, 1).0, 0.05, 1e-3);
        }
        assert_near(top_speed(&world, id) / speed, 1.0, 0.01);
    }
}

#[test]
fn no_particle_passes_through_a_thin_wall() {
    for speed in [5.0, 50.0, 390.0] {
        let mut world = World::new();
        world.spawn(BodyDef::fixed().shape(block(50.0, 0.002))).unwrap();
        let thrown = world
            .add_soft_body(jelly(0.3, 3).radius(0.005).at(xy(-5.0, 2.0)).velocity(xy(0.0, -speed)))
            .unwrap();
        // This one is at rest when the step starts, and is yanked at the wall within it.
        let rope = SoftBodyDef::rope(xy(5.0, 0.5), xy(5.0, 1.5), 6).unwrap().radius(0.005);
        let yanked = world.add_soft_body(rope).unwrap();
        world.soft_body_mut(yanked).unwrap().apply_particle_force(0, xy(0.0, -20.0 * speed)).unwrap();
        for _ in 0..60 {
            world.step(DT).unwrap();
            assert!(extent(&world, thrown, 1).0 > 0.0 && extent(&world, yanked, 1).0 > 0.0, "at {speed}");
        }
    }
}

#[test]
fn a_fast_particle_that_only_passes_a_shape_flies_straight() {
    for shape in [ball(0.5), block(1.0, 1.0)] {
        let mut world = weightless();
        world.spawn(BodyDef::fixed().shape(shape)).unwrap();
        let id = world.add_soft_body(lone_particle(-3.7, 0.65).velocity(xy(60.0, 0.0))).unwrap();
        run(&mut world, 0.2);
        assert_near((world.soft_body(id).unwrap().velocity() - xy(60.0, 0.0)).length(), 0.0, 1e-3);
    }
}

#[test]
fn a_rope_made_in_the_floor_comes_out_gently() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let rope = world.add_soft_body(SoftBodyDef::rope(xy(0.0, -0.1), xy(2.0, -0.1), 11).unwrap()).unwrap();
    for _ in 0..90 {
        world.step(DT).unwrap();
        assert!(extent(&world, rope, 1).1 < 0.12);
    }
    assert_near(extent(&world, rope, 1).0, 0.1, 1e-3);
}

#[test]
fn belts_and_platforms_carry_particles() {
    let mut world = World::new();
    let platform = BodyDef::kinematic().at(xy(0.0, -0.5)).velocity(xy(1.0, 0.5)).shape(block(10.0, 1.0));
    world.spawn(platform).unwrap();
    let belt = ShapeDef::new(block(10.0, 1.0)).surface_velocity(BELT);
    world.spawn(BodyDef::fixed().at(xy(30.0, -0.5)).shape(belt)).unwrap();
    let [riding, conveyed] = [0.0, 30.0].map(|x| world.add_soft_body(lone_particle(x, 0.05)).unwrap());
    run(&mut world, 1.0);
    assert_near((world.soft_body(riding).unwrap().velocity() - xy(1.0, 0.5)).length(), 0.0, 1e-3);
    assert_near(extent(&world, riding, 1).0, 0.55, 1e-3);
    assert_near((world.soft_body(conveyed).unwrap().velocity() - xy(2.0, 0.0)).length(), 0.0, 1e-3);
}

#[test]
fn filters_sensors_and_one_way_shapes_let_particles_through() {
    let slab = || ShapeDef::new(block(4.0, 0.2));
    let falling = || lone_particle(0.0, 1.0);
    for (shape, particle, ends_above) in [
        (slab(), falling(), true),
        (slab().sensor(true), falling(), false),
        (slab().category(2), falling().mask(1), false),
        (slab().group(-3), falling().group(-3), false),
        (slab().layer(1), falling().layer(2), false),
        (slab().one_way(xy(0.0, 1.0)), lone_particle(0.0, -1.0).velocity(xy(0.0, 6.0)), true),
        (slab(), lone_particle(0.0, -1.0).velocity(xy(0.0, 6.0)), false),
    ] {
        let mut world = World::new();
        world.set_layers_collide(1, 2, false).unwrap();
        world.spawn(BodyDef::fixed().shape(shape.clone())).unwrap();
        let id = world.add_soft_body(particle).unwrap();
        run(&mut world, 2.0);
        assert_eq!(extent(&world, id, 1).0 > 0.0, ends_above, "{shape:?}");
    }
}

#[test]
fn soft_blocks_stack_and_sleep() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let sizes = [(1.5, 7), (1.0, 5), (0.5, 3)];
    let blocks = [0, 1, 2].map(|level| {
        let (size, particles) = sizes[level];
        world
            .add_soft_body(jelly(size, particles).linear_damping(1.0).at(xy(0.125, 1.0 + 1.7 * level as f32)))
            .unwrap()
    });
    run(&mut world, 5.0);
    for pair in blocks.windows(2) {
        assert!(extent(&world, pair[1], 1).0 > extent(&world, pair[0], 1).1 + 0.1);
    }
    assert!(world.soft_bodies().all(|body| !body.is_awake()));
}

#[test]
fn soft_blocks_that_collide_keep_their_momentum_unless_filtered_apart() {
    for (group, speed) in [(0, 4.0), (0, 20.0), (-1, 4.0)] {
        let mut world = weightless();
        let thrown = jelly(1.0, 4).at(xy(-2.0, 0.1)).velocity(xy(speed, 0.0)).group(group);
        let thrown = world.add_soft_body(thrown).unwrap();
        let struck =
            world.add_soft_body(jelly(1.0, 4).mass(3.0).group(group).substeps(8).awake(false)).unwrap();
        run(&mut world, 1.0);
        let [thrown, struck] = [thrown, struck].map(|id| world.soft_body(id).unwrap());
        assert_near(
            (thrown.velocity() + struck.velocity() * 3.0 - xy(speed, 0.0)).length(),
            0.0,
            1e-3 * f64::from(speed),
        );
        assert_eq!(thrown.center_of_mass().x < struck.center_of_mass().x, group == 0);
    }
}

#[test]
fn a_body_collides_with_itself_only_if_it_asks_to() {
    for (collides, height) in [(true, 0.15), (false, 0.05)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let pair = SoftBodyDef::new(&[xy(0.0, 0.05), xy(0.0, 1.0)]).self_collision(collides);
        let pair = world.add_soft_body(pair).unwrap();
        run(&mut world, 1.5);
        assert_near(extent(&world, pair, 1).1, height, 2e-3);
    }
}
