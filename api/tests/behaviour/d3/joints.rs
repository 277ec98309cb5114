//! The joint constructors that the shared tests use, and the joints of 3D alone.

use super::shared::{DT, assert_near, crate_at, run};
use super::*;

pub fn hinge(a: BodyId, b: BodyId, anchor: Vec3) -> HingeDef {
    HingeDef::new(a, b, anchor, Vec3::Z)
}

/// A joint that holds a point and nothing else.
pub fn pin(a: BodyId, b: BodyId, anchor: Vec3) -> BallDef {
    BallDef::new(a, b, anchor)
}

pub fn wheel(a: BodyId, b: BodyId, anchor: Vec3) -> WheelDef {
    WheelDef::new(a, b, anchor, Vec3::Y, Vec3::Z)
}

pub fn angle_joint(a: BodyId, b: BodyId) -> AngleDef {
    AngleDef::new(a, b, Vec3::Z)
}

pub fn ratchet(a: BodyId, b: BodyId, tooth: f32) -> RatchetDef {
    RatchetDef::new(a, b, Vec3::Z, tooth)
}

pub fn gear(a: BodyId, b: BodyId, ratio: f32) -> GearDef {
    GearDef::new(a, b, Vec3::Z, Vec3::Z, ratio)
}

/// A rack that runs along x.
pub fn rack(rack: BodyId, pinion: BodyId, center: Vec3, radius: f32) -> RackDef {
    RackDef::new(rack, pinion, center, Vec3::X, Vec3::Z, radius)
}

/// A spin or torque in the xy plane.
pub fn about_z(value: f32) -> Vec3 {
    Vec3::Z * value
}

pub fn z_part(spin: Vec3) -> f32 {
    spin.z
}

/// A rotation in the xy plane.
pub fn turned_by(angle: f32) -> Quat {
    rotation_from_axis_angle(Vec3::Z, angle)
}

/// A vector with as many of these components as there are axes.
pub fn any_vector(components: [f32; 3]) -> Vec3 {
    components.into()
}

/// The same for a spin.
pub fn any_spin(components: [f32; 3]) -> Vec3 {
    components.into()
}

/// The kinds that only this dimension has.
pub fn own_kinds(a: BodyId, b: BodyId, anchor: Vec3) -> Vec<JointDef> {
    let (ball, range) = (BallDef::new(a, b, anchor), Freedom::FREE.limits(-0.4, 0.4));
    vec![
        ball.clone().cone([1.0, 0.2, 0.1], 0.7).twist(-0.3, 0.3).friction(0.01).into(),
        ball.clone().elliptic_cone(Vec3::X, Vec3::Y, [0.3, 0.9]).into(),
        ball.spring(2.0, 0.5).into(),
        HingeDef::new(a, b, anchor, [1.0, 2.0, 3.0]).limits(-1.0, 1.0).into(),
        SixAxisDef::new(a, b, anchor)
            .linear([range, Freedom::LOCKED, range])
            .angular([Freedom::FREE, range, range])
            .into(),
        AngleDef::parallel(a, b, Vec3::Y).into(),
        wheel(a, b, anchor).limits(-0.2, 0.2).steering(0.0, 50.0).into(),
    ]
}

/// A weightless crate at the origin, and a fixed body.
fn floating(def: BodyDef) -> (World, BodyId, BodyId) {
    let mut world = World::with_settings(Settings::default().gravity(Vec3::ZERO)).unwrap();
    let (ground, body) = (world.spawn(BodyDef::fixed()).unwrap(), world.spawn(def).unwrap());
    (world, ground, body)
}

#[test]
fn a_ball_joint_stays_within_its_cone_and_twist() {
    for spin in [Vec3::new(9.0, 0.0, 0.0), Vec3::new(3.0, 8.0, -5.0), Vec3::new(0.0, -20.0, 1.0)] {
        let (mut world, ground, body) = floating(crate_at(0.0, 0.0).angular_velocity(spin));
        let joint = world
            .add_joint(BallDef::new(ground, body, Vec3::ZERO).cone(Vec3::Y, 0.5).twist(-0.2, 0.3))
            .unwrap();
        let mut widest = 0.0_f32;
        for _ in 0..120 {
            world.step(DT).unwrap();
            widest = widest.max((world.body(body).unwrap().rotation() * Vec3::Y).angle_between(Vec3::Y));
            assert_near(world.joint(joint).unwrap().angle().unwrap(), 0.05, 0.27);
        }
        assert_near(widest, 0.5, 0.02);
    }
}

#[test]
fn a_ball_joints_friction_takes_spin_away_at_its_torque() {
    let axis = Vec3::new(2.0, -1.0, 2.0) / 3.0;
    let (mut world, ground, body) = floating(crate_at(0.0, 0.0).angular_velocity(axis * 5.0));
    let joint = world.add_joint(BallDef::new(ground, body, Vec3::ZERO).friction(0.5)).unwrap();
    run(&mut world, 1.0);
    assert_near(world.body(body).unwrap().angular_velocity().dot(axis), 5.0 - 0.5 * 6.0, 0.01);
    assert_near(world.joint(joint).unwrap().torque().dot(axis), -0.5, 0.005);
}

#[test]
fn a_ball_joint_drives_to_a_rotation() {
    let target = rotation_from_axis_angle([1.0, 2.0, -1.0], 2.0);
    let (mut world, ground, body) = floating(crate_at(1.0, 0.0));
    world.add_joint(BallDef::new(ground, body, Vec3::ZERO).drive_to(target, 200.0)).unwrap();
    run(&mut world, 3.0);
    assert_near(world.body(body).unwrap().rotation().angle_between(target), 0.0, 0.01);
}

#[test]
fn a_hinge_holds_its_axis_against_a_load_across_it() {
    let mut world = World::new();
    let (post, door) = (world.spawn(BodyDef::fixed()).unwrap(), world.spawn(crate_at(2.0, 0.0)).unwrap());
    let joint = world.add_joint(HingeDef::new(post, door, Vec3::ZERO, Vec3::Y).motor(1.0, 1e4)).unwrap();
    run(&mut world, 2.0);
    assert_near(
        world.body(door).unwrap().position().distance(DVec3::new(2.0 * 2_f64.cos(), 0.0, -2.0 * 2_f64.sin())),
        0.0,
        0.01,
    );
    assert_near(world.joint(joint).unwrap().torque().length(), 20.0, 0.2);
}

#[test]
fn any_one_axis_of_a_six_axis_joint_turns_without_end() {
    for (index, axis) in Vec3::AXES.into_iter().enumerate() {
        let (mut world, ground, body) = floating(crate_at(0.0, 0.0));
        let (mut angular, mut linear) = ([Freedom::LOCKED; 3], [Freedom::LOCKED; 3]);
        angular[index] = Freedom::FREE.motor(4.0, 100.0);
        linear[(index + 1) % 3] = Freedom::FREE.limits(0.0, 0.5).motor(1.0, 100.0);
        world.add_joint(SixAxisDef::new(ground, body, Vec3::ZERO).angular(angular).linear(linear)).unwrap();
        run(&mut world, 2.0);
        let body = world.body(body).unwrap();
        assert_near(body.rotation().angle_between(rotation_from_axis_angle(axis, 8.0)), 0.0, 0.01);
        assert_near(body.position().as_vec3().distance(Vec3::AXES[(index + 1) % 3] * 0.5), 0.0, 0.005);
    }
}

#[test]
fn a_fast_wheel_steers_and_stays_upright() {
    for speed in [5.0, 60.0, 150.0] {
        let (mut world, chassis, body) = floating(BodyDef::dynamic().shape(ball(0.4)));
        let joint = world
            .add_joint(wheel(chassis, body, Vec3::ZERO).motor(speed, 500.0).steering(0.0, 500.0))
            .unwrap();
        world.joint_mut(joint).unwrap().set_steering(0.5).unwrap();
        run(&mut world, 2.0);
        let (axle, body) = (rotation_from_axis_angle(Vec3::Y, 0.5) * Vec3::Z, world.body(body).unwrap());
        assert_near((body.rotation() * Vec3::Z).distance(axle), 0.0, 0.01);
        assert_near(body.angular_velocity().distance(axle * speed), 0.0, f64::from(speed) * 0.02);
    }
}

#[test]
fn parallel_axes_stay_so_and_leave_the_rest_free() {
    let (mut world, ground, body) =
        floating(crate_at(0.0, 0.0).angular_velocity([3.0, 2.0, 1.0]).velocity(Vec3::X));
    world.add_joint(AngleDef::parallel(ground, body, Vec3::Y)).unwrap();
    run(&mut world, 2.0);
    let body = world.body(body).unwrap();
    assert_near(body.angular_velocity().distance(Vec3::Y * 2.0), 0.0, 1e-3);
    assert_near(body.position().x, 2.0, 1e-3);
}

#[test]
fn a_bevel_gear_turns_a_crossed_axle() {
    let (mut world, ground, a) = floating(crate_at(0.0, 0.0));
    let b = world.spawn(crate_at(3.0, 0.0)).unwrap();
    world.add_joint(HingeDef::new(ground, a, Vec3::ZERO, -Vec3::Z).motor(3.0, 100.0)).unwrap();
    let driven = world.add_joint(HingeDef::new(ground, b, xy(3.0, 0.0), Vec3::X)).unwrap();
    world.add_joint(GearDef::new(a, b, -Vec3::Z, Vec3::X, -1.5)).unwrap();
    run(&mut world, 5.0);
    assert_near(world.joint(driven).unwrap().angle().unwrap(), 10.0, 0.02);
}

#[test]
fn a_zero_axis_or_an_axle_along_the_suspension_is_refused() {
    let (mut world, a, b) = floating(crate_at(0.0, 0.0));
    let at = Vec3::ZERO;
    let defs: [JointDef; 4] = [
        HingeDef::new(a, b, at, Vec3::ZERO).into(),
        BallDef::new(a, b, at).cone(Vec3::ZERO, 1.0).into(),
        BallDef::new(a, b, at).cone(Vec3::X, -1.0).into(),
        WheelDef::new(a, b, at, Vec3::Y, -Vec3::Y).into(),
    ];
    for def in defs {
        assert!(matches!(world.add_joint(&def), Err(Error::Invalid { .. })), "{def:?}");
    }
}

#[test]
fn an_elliptic_cone_allows_each_of_its_angles() {
    for (spin, expected) in [(Vec3::X * 4.0, 0.3), (Vec3::Y * -4.0, 1.1)] {
        let (mut world, ground, body) = floating(crate_at(0.0, 0.0).angular_velocity(spin));
        let def = BallDef::new(ground, body, Vec3::ZERO).elliptic_cone(Vec3::Z, Vec3::X, [0.3, 1.1]);
        world.add_joint(def).unwrap();
        run(&mut world, 1.0);
        assert_near((world.body(body).unwrap().rotation() * Vec3::Z).angle_between(Vec3::Z), expected, 0.01);
    }
}

#[test]
fn a_narrow_cone_holds_a_limb_that_is_pushed_round_its_rim() {
    for half_angles in [[0.02, 1.5], [1.2, 0.035], [0.1, 1.5]] {
        let rod = ShapeDef::new(Geometry::cuboid(0.1, 1.0, 0.1)).density(200.0);
        let (mut world, ground, rod) = floating(BodyDef::dynamic().at([0.0, -0.5, 0.0]).shape(rod));
        let def = BallDef::new(ground, rod, Vec3::ZERO).elliptic_cone(-Vec3::Y, Vec3::X, half_angles);
        world.add_joint(def.twist(-0.3, 0.3)).unwrap();
        for step in 0..400 {
            let (sin, cos) = sin_cos(step as f32 * 0.02);
            world.body_mut(rod).unwrap().apply_force(Vec3::new(cos, 0.4, sin) * 60.0).unwrap();
            world.step(DT).unwrap();
            let swing = world.body(rod).unwrap().position().as_vec3().angle_between(-Vec3::Y);
            assert!(swing < half_angles[0].max(half_angles[1]) + 0.05, "{half_angles:?}: {swing}");
        }
    }
}

#[test]
fn balls_and_six_axis_joints_follow_a_pose_alike() {
    for is_ball in [true, false] {
        let (mut prefab, mut world) = (Prefab::new(), World::new());
        let [trunk, limb] = [BodyDef::fixed(), crate_at(0.6, 0.0)].map(|def| prefab.add_body(def));
        let def: JointDef = match is_ball {
            true => BallDef::new(trunk, limb, Vec3::ZERO).into(),
            false => SixAxisDef::new(trunk, limb, Vec3::ZERO).angular([Freedom::FREE; 3]).into(),
        };
        prefab.add_joint(def);
        let ids = world.spawn_prefab(&prefab, Vec3::ZERO, Quat::IDENTITY).unwrap();
        let mass = world.body(ids.bodies[1]).unwrap().mass();
        for step in 1..=90 {
            let wave = |hertz: f32| (std::f32::consts::TAU * hertz * step as f32 * DT).sin();
            let turn = Quat::from_scaled_axis(Vec3::new(wave(1.5), wave(1.0), wave(0.7)) * 0.7);
            let pose = [(Vec3::ZERO, Quat::IDENTITY), (turn * Vec3::X * 0.6, turn)];
            world.drive_prefab(&ids, &pose, 300.0 * mass, DT).unwrap();
            world.step(DT).unwrap();
            let lag = world.body(ids.bodies[1]).unwrap().rotation().angle_between(turn);
            assert!(step < 20 || lag < 0.02, "{is_ball}, step {step}: {lag}");
        }
    }
}

#[test]
fn a_plate_askew_on_its_hinge_keeps_its_spin() {
    let plate =
        BodyDef::dynamic().rotation(Quat::from_rotation_x(0.26)).shape(Geometry::cuboid(1.0, 0.6, 0.2));
    let (mut world, ground, body) = floating(plate.angular_velocity(Vec3::Z * 30.0));
    world.add_joint(hinge(ground, body, Vec3::ZERO)).unwrap();
    run(&mut world, 5.0);
    assert_near(world.body(body).unwrap().angular_velocity().z, 30.0, 0.1);
}

#[test]
fn a_gyroscope_precesses_as_theory_says() {
    for spin in [40.0, 100.0, 170.0] {
        let mut world = World::with_settings(Settings::default().gravity(Vec3::Y * -10.0)).unwrap();
        let wheel = BodyDef::dynamic().at([0.2, 0.0, 0.0]).shape(Geometry::cuboid(0.05, 1.0, 1.0));
        let [ground, wheel] =
            [BodyDef::fixed(), wheel.angular_velocity(Vec3::X * spin)].map(|def| world.spawn(def).unwrap());
        world.add_joint(pin(ground, wheel, Vec3::ZERO)).unwrap();
        run(&mut world, 5.0);
        // `g l / (I spin)`, where `I` is a sixth for each unit of mass.
        let (position, expected) = (world.body(wheel).unwrap().position(), f64::from(5.0 * 12.0 / spin));
        assert_near((-position.z).atan2(position.x), expected, 0.03 * expected);
    }
}

#[test]
fn joined_bodies_that_tumble_keep_their_energy() {
    for spin in [3.0, 10.0] {
        let plank = BodyDef::dynamic().shape(Geometry::cuboid(1.0, 0.3, 0.1));
        let (mut world, _, plank) = floating(plank.angular_velocity(Vec3::new(0.5, 0.3, 1.0) * spin));
        let rod = world.spawn(BodyDef::dynamic().at(Vec3::X).shape(Geometry::cuboid(1.0, 0.1, 0.1))).unwrap();
        world.add_joint(pin(plank, rod, Vec3::X * 0.5)).unwrap();
        run(&mut world, 0.05);
        let energy = |world: &World| world.bodies().map(|body| body.kinetic_energy()).sum::<f64>();
        let start = energy(&world);
        for _ in 0..300 {
            world.step(DT).unwrap();
            assert!((0.9..1.01).contains(&(energy(&world) / start)), "{spin}: {}", energy(&world) / start);
        }
    }
}

#[test]
fn a_swivel_under_a_heavy_load_has_its_own_inertia() {
    let mut world = World::new();
    let link = ShapeDef::new(Geometry::capsule(0.5, 0.03)).density(740.0).mask(0);
    let load = ShapeDef::new(Geometry::cuboid(1.0, 1.0, 1.0)).density(1000.0);
    let ground = world.spawn(BodyDef::fixed()).unwrap();
    let [link, twin, load] = [(-0.25, link.clone()), (9.0, link), (-1.0, load)]
        .map(|(y, shape)| world.spawn(BodyDef::dynamic().at(Vec3::Y * y).shape(shape)).unwrap());
    world.add_joint(pin(ground, link, Vec3::ZERO)).unwrap();
    world.add_joint(pin(link, load, Vec3::Y * -0.5)).unwrap();
    for _ in 0..120 {
        for body in [link, twin] {
            world.body_mut(body).unwrap().apply_torque(Vec3::Y * 0.005).unwrap();
        }
        world.step(DT).unwrap();
    }
    let [held, free] = [link, twin].map(|body| world.body(body).unwrap().angular_velocity().y);
    assert!(free > 20.0);
    assert_near(held, free.into(), 0.1);
}
