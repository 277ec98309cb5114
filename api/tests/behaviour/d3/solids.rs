//! Hulls, cylinders, half-spaces and spinning tops.

use super::shared::stage::*;
use super::shared::{DT, assert_near, run};
use super::*;

#[test]
fn the_hull_of_a_noisy_slab_has_its_volume_and_lies_flat() {
    for seed in 0..12 {
        let (mut random, scale) = (Seeded(seed), [1.0, 1e-3, 1e3][seed as usize % 3]);
        let point = |index: usize| {
            let mut point = random.vector(0.5);
            for axis in (0..3).filter(|axis| index < 8 || index % 3 == *axis) {
                point[axis] = (index >> axis & 1) as f32 - 0.5;
            }
            (point * Vec3::new(1.0, 0.1, 1.0) + random.vector(1e-5)) * scale
        };
        let hull = Geometry::hull(&(0..500).map(point).collect::<Vec<_>>()).unwrap();
        assert_near(hull.volume().unwrap() / scale.powi(3), 0.1, 0.001);
        let mut world = yard();
        let body = world.spawn(loose(0.0, 0.3, hull.scaled(Vec3::splat(1.0 / scale)).unwrap())).unwrap();
        run(&mut world, 1.5);
        assert_near(position_of(&world, body).y, 0.05, 0.005);
        assert!(!is_awake(&world, body));
    }
}

#[test]
fn a_cloud_with_no_volume_has_no_hull() {
    let (mut random, slant) = (Seeded(1), turn(0.7));
    for extent in [Vec3::new(1.0, 0.0, 1.0), Vec3::X, Vec3::ZERO, Vec3::NAN] {
        let cloud: Vec<_> = (0..200).map(|_| slant * (random.vector(1.0) * extent) + 3.0).collect();
        assert!(matches!(Geometry::hull(&cloud), Err(Error::Invalid { .. })), "{extent}");
    }
    assert!(Geometry::hull::<Vec3>(&[]).is_err());
}

#[test]
fn a_cylinder_rolls_down_a_half_space_as_a_disc_does() {
    let (mut world, (sin, cos)) = (World::new(), 20f32.to_radians().sin_cos());
    world.spawn(solid(0.0, 0.0, Geometry::half_space(xy(sin, cos)))).unwrap();
    let log = loose(0.5 * sin, 0.5 * cos, Geometry::cylinder(2.0, 0.5));
    let log = world.spawn(log.rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2))).unwrap();
    run(&mut world, 3.0);
    assert_near(velocity_of(&world, log).length(), 20.0 * f64::from(sin), 0.05);
    assert_near(position_of(&world, log).z, 0.0, 0.01);
}

#[test]
fn a_log_rolls_straight_over_flush_tiles() {
    for log in [Geometry::cylinder(1.0, 0.5), Geometry::capsule(2.0, 0.5)] {
        let mut world = World::new();
        (0..30).for_each(|tile| {
            _ = world.spawn(solid(tile as f32, -0.5, Geometry::cuboid(1.0, 1.0, 9.0))).unwrap()
        });
        let def = loose(0.0, 0.5, log).rotation(Quat::from_rotation_x(std::f32::consts::FRAC_PI_2));
        let log = world.spawn(def.velocity(xy(3.1, 0.0)).angular_velocity(about_z(-6.2))).unwrap();
        run(&mut world, 8.0);
        assert_near(velocity_of(&world, log).x, 3.1, 0.05);
        assert_near(position_of(&world, log).z, 0.0, 0.02);
    }
}

#[test]
fn stacks_of_drums_and_hulls_stand_and_sleep() {
    let corners: Vec<_> = (0..16)
        .map(|corner| Quat::from_rotation_y(0.785 * (corner / 2) as f32) * xy(0.6, (corner % 2) as f32 - 0.5))
        .collect();
    for piece in [Geometry::cylinder(1.0, 0.6), Geometry::hull(&corners).unwrap()] {
        let mut world = yard();
        let level = |level: i32| {
            loose(0.02 * (level % 2) as f32, level as f32 + 0.5, &piece)
                .rotation(Quat::from_rotation_y(level as f32))
        };
        let top = (0..8).map(level).map(|def| world.spawn(def).unwrap()).last().unwrap();
        run(&mut world, 6.0);
        assert_near(position_of(&world, top).distance(place(0.02, 7.5)), 0.0, 0.04);
        assert!(!is_awake(&world, top));
    }
}

#[test]
fn terrain_cannot_be_dynamic() {
    for geometry in [
        Geometry::half_space(Vec3::Y),
        kinds::ground(1.0),
        Geometry::height_field(&[0.0; 4], 2, 1.0).unwrap(),
    ] {
        let mut world = World::new();
        assert!(matches!(world.spawn(loose(0.0, 0.0, &geometry)), Err(Error::Invalid { .. })));
        let body = world.spawn(solid(0.0, 0.0, &geometry)).unwrap();
        assert!(world.body_mut(body).unwrap().set_kind(BodyKind::Dynamic).is_err());
        world.body_mut(body).unwrap().set_kind(BodyKind::Kinematic).unwrap();
        let load = world.spawn(loose(0.5, 1.0, ball(0.2)).at([0.5, 1.0, 0.5])).unwrap();
        run(&mut world, 1.0);
        assert_near(position_of(&world, load).y, 0.2, 0.005);
    }
    assert!(World::new().spawn(solid(0.0, 0.0, Geometry::half_space(Vec3::ZERO))).is_err());
}

#[test]
fn a_slab_spun_about_its_middle_axis_flips_and_keeps_its_momentum() {
    let mut world = space();
    let slab = world
        .spawn(loose(0.0, 0.0, Geometry::cuboid(1.0, 2.0, 3.0)).angular_velocity([0.05, 6.0, 0.0]))
        .unwrap();
    let momentum = |body: Body| {
        body.vector_to_world(body.mass_properties().inertia * body.vector_to_local(body.angular_velocity()))
    };
    let (start, energy) = (momentum(world.body(slab).unwrap()), world.body(slab).unwrap().kinetic_energy());
    let mut lowest = 1f32;
    for _ in 0..600 {
        world.step(DT).unwrap();
        let body = world.body(slab).unwrap();
        lowest = lowest.min(body.vector_to_world(Vec3::Y).y);
        assert_near(momentum(body).distance(start) / start.length(), 0.0, 0.02);
        assert_near(body.kinetic_energy() / energy, 1.0, 0.02);
    }
    assert!(lowest < -0.9);
}

#[test]
fn a_body_locked_to_one_axis_turns_only_about_it() {
    let mut world = yard();
    let def = loose(0.0, 3.0, Geometry::cuboid(1.0, 2.0, 0.5))
        .rotation(turn(1.0))
        .locked_rotations([true, false, true]);
    let body = world.spawn(def.angular_velocity([3.0, 2.0, 1.0])).unwrap();
    let up = world.body(body).unwrap().vector_to_local(Vec3::Y);
    run(&mut world, 0.3);
    assert_near(world.body(body).unwrap().angular_velocity().y, 2.0, 1e-4);
    run(&mut world, 2.0);
    assert_near(world.body(body).unwrap().vector_to_local(Vec3::Y).distance(up), 0.0, 1e-4);
}

#[test]
fn a_hull_with_a_blunt_underside_falls_asleep() {
    let tenths = [[-4, -4, -2], [2, -2, -3], [-4, -5, 2], [2, 4, -2], [4, 3, 4]];
    let more = [[3, -3, 2], [-3, -4, -1], [0, 3, 1], [4, -2, 0], [-3, 1, 4]];
    let points: Vec<_> =
        tenths.iter().chain(&more).map(|at| Vec3::from_array(at.map(|at| at as f32 / 10.0))).collect();
    let grounds = [Geometry::half_space(Vec3::Y), super::kinds::ground(20.0)];
    for floor in
        grounds.map(|ground| BodyDef::fixed().shape(ground)).into_iter().chain([super::shared::floor()])
    {
        for height in [1.0, 1.5] {
            assert_eq!(super::shared::corners::rocking_depth(&floor, &points, height), None);
        }
    }
}

#[test]
fn a_half_played_tower_of_blocks_falls_asleep() {
    for (levels, length) in [(9, 0.4), (9, 1.5), (18, 0.15), (18, 0.75)] {
        let (mut world, [height, width]) = (yard(), [0.2 * length, length / 3.0]);
        // Every third level keeps only its middle block.
        for (level, place) in
            (0..3 * levels).map(|at| (at / 3, at % 3)).filter(|&(level, place)| level % 3 != 1 || place == 1)
        {
            let rotation = Quat::from_rotation_y((level % 2) as f32 * std::f32::consts::FRAC_PI_2);
            let at =
                rotation * Vec3::new(0.0, height * (level as f32 + 0.5), (place - 1) as f32 * 1.04 * width);
            let block = BodyDef::dynamic().at(at).rotation(rotation);
            world.spawn(block.shape(Geometry::cuboid(length, height, width))).unwrap();
        }
        run(&mut world, 3.0);
        assert_eq!(world.counters().awake_bodies, 0, "{levels} levels of {length}");
    }
}
