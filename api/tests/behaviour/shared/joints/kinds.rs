//! What each kind of joint holds, against statics and closed forms.

use std::f32::consts::{FRAC_PI_6, PI};

use super::*;

#[test]
fn ten_kilograms_on_a_rod_read_a_hundred_newtons() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(weight(0.0, -2.0, ball(0.5), 10.0)).unwrap();
    let rod = world.add_joint(DistanceDef::new(ground, body, xy(0.0, 0.0), xy(0.0, -2.0))).unwrap();
    run(&mut world, 2.0);
    assert_near(world.joint(rod).unwrap().force().distance(xy(0.0, 100.0)), 0.0, 0.1);
    assert_near(travel(&world, rod), 2.0, 1e-3);
}

#[test]
fn a_hinge_motor_runs_at_its_speed_up_to_its_limit() {
    for (speed, high, arm) in [(1.0, 1.5, 0.0), (1.0, 1.5, 3.0), (2.0, 1.5 * PI, 1.0), (8.0, 6.0 * PI, 0.0)] {
        let (mut world, ground) = grounded(10.0);
        let body = world.spawn(crate_at(arm, 0.0)).unwrap();
        let joint =
            world.add_joint(hinge(ground, body, xy(0.0, 0.0)).limits(0.0, high).motor(speed, 1e5)).unwrap();
        let seconds = (high / speed).floor();
        run(&mut world, seconds);
        assert_near(angle(&world, joint), f64::from(speed * seconds), 0.005);
        run(&mut world, 3.0);
        assert_near(angle(&world, joint), f64::from(high), 0.002);
        assert!(!world.body(body).unwrap().is_awake());
    }
}

#[test]
fn a_plain_hinge_counts_its_turns() {
    let (mut world, ground) = grounded(0.0);
    let body = world.spawn(crate_at(0.0, 0.0).angular_velocity(about_z(-100.0))).unwrap();
    let joint = world.add_joint(hinge(ground, body, xy(0.0, 0.0))).unwrap();
    run(&mut world, 2.0);
    assert_near(angle(&world, joint), -200.0, 0.01);
}

#[test]
fn a_weak_motor_gives_only_its_torque() {
    let (mut world, ground) = grounded(0.0);
    let body = world.spawn(crate_at(1.0, 0.0)).unwrap();
    let joint = world.add_joint(hinge(ground, body, xy(0.0, 0.0)).motor(100.0, 0.7)).unwrap();
    run(&mut world, 2.0);
    assert_near(z_part(world.body(body).unwrap().angular_velocity()), 2.0 * 0.7 / (1.0 + 1.0 / 6.0), 0.005);
    assert_near(z_part(world.joint(joint).unwrap().torque()), 0.7, 1e-3);
}

#[test]
fn a_small_bob_swings_with_a_pendulums_period_and_keeps_its_height() {
    for radius in [0.2, 0.01] {
        let (mut world, ground) = grounded(10.0);
        let body = world.spawn(weight(2.0, 0.0, ball(radius), 1.0)).unwrap();
        world.add_joint(hinge(ground, body, xy(0.0, 0.0))).unwrap();
        // Released level, the period is 1.18034 times that of a small swing.
        run(&mut world, 1.180_34 * 2.0 * PI * (2.0_f32 / 10.0).sqrt());
        assert_near(world.body(body).unwrap().position().distance(xy(2.0, 0.0).into_position()), 0.0, 0.04);
    }
}

#[test]
fn an_undamped_spring_of_two_hertz_has_a_period_of_half_a_second() {
    for kind in 0..5 {
        let (mut world, ground) = grounded(0.0);
        let body = world.spawn(crate_at(2.0, 0.0).can_sleep(false)).unwrap();
        let (origin, at) = (xy(0.0, 0.0), xy(2.0, 0.0));
        let (def, push): (JointDef, _) = match kind {
            0 => (DistanceDef::new(ground, body, origin, at).spring(2.0, 0.0).into(), xy(1.0, 0.0)),
            1 => (SliderDef::new(ground, body, at, xy(0.0, 1.0)).spring(2.0, 0.0).into(), xy(0.0, 1.0)),
            2 => (hinge(ground, body, at).spring(2.0, 0.0).into(), xy(0.0, 0.0)),
            3 => (WeldDef::new(ground, body, at).linear_spring(2.0, 0.0).into(), xy(0.0, 1.0)),
            _ => (WeldDef::new(ground, body, at).angular_spring(2.0, 0.0).into(), xy(0.0, 0.0)),
        };
        world.add_joint(def).unwrap();
        world.body_mut(body).unwrap().apply_impulse(push).unwrap();
        world.body_mut(body).unwrap().set_angular_velocity(about_z(1.0 - push.length())).unwrap();
        for half_period in 1..=10 {
            run(&mut world, 0.25);
            let body = world.body(body).unwrap();
            assert_near(body.point_to_world(xy(1.0, 0.0)).distance(xy(3.0, 0.0).into_position()), 0.0, 0.003);
            let speed = body.velocity().dot(push) + z_part(body.angular_velocity());
            assert_near(speed, if half_period % 2 == 0 { 0.97 } else { -0.97 }, 0.04);
        }
    }
}

#[test]
fn a_spring_in_force_units_stretches_by_hookes_law() {
    let (mut world, ground) = grounded(10.0);
    let [a, b] = [0.0, 3.0].map(|x| world.spawn(weight(x, -1.0, ball(0.3), 4.0).can_sleep(false)).unwrap());
    let spring = DistanceDef::new(ground, a, xy(0.0, 0.0), xy(0.0, -1.0)).spring_constants(200.0, 40.0);
    let spring = world.add_joint(spring).unwrap();
    world.add_joint(DragDef::new(ground, b, xy(3.0, -1.0)).spring_constants(400.0, 60.0)).unwrap();
    run(&mut world, 3.0);
    assert_near(travel(&world, spring), 1.2, 1e-3);
    assert_near(world.body(b).unwrap().position().y, -1.1, 1e-3);
}

#[test]
fn a_slider_runs_down_its_axis_without_turning_and_stops_at_its_limit() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(2.0, 1.0)).unwrap();
    let joint =
        world.add_joint(SliderDef::new(ground, body, xy(0.0, 0.0), xy(4.0, 3.0)).limits(-5.0, 1.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(travel(&world, joint), -3.0, 0.02);
    run(&mut world, 1.0);
    let joint = world.joint(joint).unwrap();
    assert_near(world.body(body).unwrap().position().distance(xy(-2.0, -2.0).into_position()), 0.0, 2e-3);
    assert_near(joint.force().distance(xy(0.0, 10.0)), 0.0, 0.05);
    assert_near(z_part(joint.torque()), 20.0, 0.1);
}

#[test]
fn a_weld_carries_a_body_whose_mass_is_off_its_origin() {
    let (mut world, ground) = grounded(10.0);
    let shape = ShapeDef::new(block(1.0, 1.0)).offset(xy(0.0, -2.0));
    let body =
        world.spawn(BodyDef::dynamic().at(xy(1.0, 0.0)).rotation(turned_by(PI / 2.0)).shape(shape)).unwrap();
    let joint = world.add_joint(WeldDef::new(ground, body, xy(0.0, 0.0))).unwrap();
    run(&mut world, 1.0);
    let joint = world.joint(joint).unwrap();
    assert_near(z_part(joint.torque()), 30.0, 0.1);
    // A lock is a spring of 60 Hz on the mass at the anchor, which is a 55th of the crate: 3.9 mm.
    assert!(joint.position_error() < 4e-3 && joint.angle_error() < 1e-3);
}

#[test]
fn a_rope_lets_a_body_fall_until_it_is_taut() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(0.0, 1.0)).unwrap();
    let rope = world.add_joint(DistanceDef::new(ground, body, xy(0.0, 0.0), xy(0.0, 1.0)).rope(3.0)).unwrap();
    run(&mut world, 0.8);
    assert_near(world.body(body).unwrap().velocity().y, -8.0, 1e-3);
    run(&mut world, 1.0);
    assert_near(travel(&world, rope), 3.0, 1e-3);
    world.joint_mut(rope).unwrap().set_motor(-1.0, 100.0).unwrap();
    run(&mut world, 1.0);
    assert_near(travel(&world, rope), 2.0, 0.01);
}

#[test]
fn a_car_on_sprung_wheels_drives_at_their_rim_speed() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let chassis = BodyDef::dynamic().at(xy(0.0, 1.0)).shape(block(3.0, 0.3));
    let chassis = world.spawn(chassis).unwrap();
    let mut joints = Vec::new();
    for hub in [[-1.0, 0.4, -1.0], [1.0, 0.4, -1.0], [-1.2, 0.4, 1.0], [1.2, 0.4, 1.0]].map(any_vector) {
        let tyre = world.spawn(BodyDef::dynamic().at(hub).shape(ShapeDef::new(ball(0.4)).group(-1))).unwrap();
        joints.push(
            world
                .add_joint(wheel(chassis, tyre, hub).spring_constants(100.0, 10.0).motor(-10.0, 1.0))
                .unwrap(),
        );
    }
    run(&mut world, 6.0);
    let chassis = world.body(chassis).unwrap();
    assert_near(chassis.velocity().x, 4.0, 0.02);
    let compression: f32 = joints.iter().map(|&joint| travel(&world, joint)).sum();
    assert_near(compression, f64::from(chassis.mass()) * 10.0 / 100.0, 0.003);
}

#[test]
fn a_groove_keeps_a_point_within_its_segment_and_lets_it_spin() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(1.0, -1.0).angular_velocity(about_z(3.0))).unwrap();
    world.add_joint(GrooveDef::new(ground, body, xy(0.0, 0.0), xy(3.0, -3.0), xy(1.0, -1.0))).unwrap();
    run(&mut world, 2.0);
    let body = world.body(body).unwrap();
    assert_near(body.position().distance(xy(3.0, -3.0).into_position()), 0.0, 1e-3);
    assert_near(z_part(body.angular_velocity()), 3.0, 1e-3);
}

#[test]
fn an_angle_joint_limits_turning_and_leaves_falling_alone() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(0.0, 0.0).angular_velocity(about_z(9.0))).unwrap();
    let joint = world.add_joint(angle_joint(ground, body).limits(-1.0, 4.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(angle(&world, joint), 4.0, 1e-3);
    assert_near(world.body(body).unwrap().velocity().y, -10.0, 1e-3);
}

#[test]
fn a_ratchet_loaded_backward_holds_at_its_last_tooth() {
    for (sign, phase, held) in [(1.0, 0.0, 1.047), (-1.0, 0.0, -1.047), (1.0, 0.1, 1.147)] {
        let (mut world, ground) = grounded(0.0);
        let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
        let axle = world.add_joint(hinge(ground, body, xy(0.0, 0.0)).motor(1.2 * sign, 100.0)).unwrap();
        let pawl = world.add_joint(ratchet(ground, body, FRAC_PI_6 * sign).phase(phase)).unwrap();
        run(&mut world, 1.0);
        assert_near(angle(&world, pawl), f64::from(1.2 * sign), 0.005);
        world.joint_mut(axle).unwrap().set_motor(-sign, 5.0).unwrap();
        run(&mut world, 2.0);
        assert_near(angle(&world, pawl), held, 0.002);
    }
}

#[test]
fn a_gear_keeps_its_ratio_over_thousands_of_turns() {
    let (mut world, ground) = grounded(10.0);
    let [a, b] = [0.0, 3.0].map(|x| world.spawn(crate_at(x, 0.0)).unwrap());
    let driver = world.add_joint(hinge(ground, a, xy(0.0, 0.0)).motor(2.0, 100.0)).unwrap();
    world.add_joint(hinge(ground, b, xy(3.0, 0.0)).friction(1.0)).unwrap();
    world.add_joint(gear(a, b, 2.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(z_part(world.body(b).unwrap().angular_velocity()), -1.0, 1e-3);
    world.joint_mut(driver).unwrap().set_motor(150.0, 100.0).unwrap();
    run(&mut world, 100.0);
    let [on_a, on_b] = [a, b].map(|body| world.body(body).unwrap().vector_to_world(xy(1.0, 0.0)));
    let sum = on_a.y.atan2(on_a.x) + 2.0 * on_b.y.atan2(on_b.x);
    assert_near((0.5 * sum).sin(), 0.0, 1e-3);
}

#[test]
fn a_pulley_of_ratio_two_balances_one_kilogram_against_two_and_never_pushes() {
    let (mut world, _) = grounded(10.0);
    let [a, b] =
        [(0.0, 1.0), (3.0, 2.0)].map(|(x, mass)| world.spawn(weight(x, 0.0, ball(0.3), mass)).unwrap());
    let def = PulleyDef::new(a, b, xy(0.0, 0.0), xy(3.0, 0.0), xy(0.0, 5.0), xy(3.0, 5.0)).ratio(2.0);
    let joint = world.add_joint(def).unwrap();
    run(&mut world, 2.0);
    assert_near(world.body(a).unwrap().position().y, 0.0, 1e-3);
    assert_near(world.joint(joint).unwrap().force().y, 20.0, 0.05);
    assert_near(travel(&world, joint), 15.0, 1e-3);
    world.body_mut(a).unwrap().set_velocity(xy(0.0, 8.0)).unwrap();
    run(&mut world, 0.1);
    assert_near(world.body(b).unwrap().velocity().y, -1.0, 0.01);
}

#[test]
fn a_servo_reaches_a_pose_within_its_budget() {
    let (mut world, ground) = grounded(10.0);
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let def = ServoDef::new(ground, body, xy(0.0, 0.0)).target(xy(1.0, 0.5), turned_by(2.0));
    let joint = world.add_joint(def.max_force(60.0).max_torque(10.0)).unwrap();
    for _ in 0..240 {
        world.step(DT).unwrap();
        let joint = world.joint(joint).unwrap();
        assert!(joint.force().length() < 60.01 && z_part(joint.torque()).abs() < 10.01);
    }
    let body = world.body(body).unwrap();
    assert_near(
        body.point_to_world(xy(1.0, 0.0)).distance(xy(1.0 + 2_f32.cos(), 0.5 + 2_f32.sin()).into_position()),
        0.0,
        0.003,
    );
}

#[test]
fn a_servo_accelerates_to_a_velocity_at_its_force() {
    let (mut world, ground) = grounded(0.0);
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    world.add_joint(ServoDef::new(ground, body, xy(0.0, 0.0)).velocity(xy(3.0, 4.0)).max_force(2.5)).unwrap();
    for expected in [xy(1.5, 2.0), xy(3.0, 4.0), xy(3.0, 4.0)] {
        run(&mut world, 1.0);
        assert_near(world.body(body).unwrap().velocity().distance(expected), 0.0, 0.01);
    }
}

#[test]
fn a_drag_wakes_a_body_and_pulls_its_point_to_the_target() {
    let (mut world, ground) = grounded(0.0);
    let body = world.spawn(crate_at(0.0, 0.0).angular_damping(5.0)).unwrap();
    let joint = world.add_joint(DragDef::new(ground, body, xy(0.4, 0.4)).max_force(500.0)).unwrap();
    run(&mut world, 1.0);
    assert!(!world.body(body).unwrap().is_awake());
    world.joint_mut(joint).unwrap().set_drag_target(xy(5.0, -2.0)).unwrap();
    run(&mut world, 3.0);
    assert_near(
        world.body(body).unwrap().point_to_world(xy(0.4, 0.4)).distance(xy(5.0, -2.0).into_position()),
        0.0,
        0.005,
    );
}

#[test]
fn a_joint_slips_beyond_its_greatest_force() {
    for kind in 0..4 {
        let (mut world, ground) = grounded(10.0);
        let (body, at) = (world.spawn(crate_at(0.0, -1.0)).unwrap(), xy(0.0, -1.0));
        let def: JointDef = match kind {
            0 => pin(ground, body, at).into(),
            1 => WeldDef::new(ground, body, at).into(),
            2 => SliderDef::new(ground, body, at, xy(1.0, 0.0)).into(),
            _ => DistanceDef::new(ground, body, xy(0.0, 0.0), at).into(),
        };
        world.add_joint(def.max_force(4.0)).unwrap();
        run(&mut world, 1.0);
        assert_near(world.body(body).unwrap().velocity().y, -6.0, 0.01);
    }
}

#[test]
fn an_error_is_corrected_no_faster_than_allowed_and_leaves_no_velocity() {
    let (mut world, ground) = grounded(0.0);
    let body = world.spawn(crate_at(3.0, 0.0)).unwrap();
    let joint = world.add_joint(WeldDef::local(ground, body).max_correction_speed(2.0)).unwrap();
    run(&mut world, 1.0);
    assert_near(world.joint(joint).unwrap().position_error(), 1.0, 0.25);
    assert_near(world.body(body).unwrap().velocity().length(), 0.0, 1e-3);
}

#[test]
fn a_joint_made_outside_its_limits_eases_in() {
    let (mut world, ground) = grounded(0.0);
    let [a, b] = [1.0, 10.0].map(|x| world.spawn(crate_at(x, 0.0)).unwrap());
    let turning = world.add_joint(hinge(ground, a, xy(0.0, 0.0)).limits(2.0, 3.0)).unwrap();
    let sliding =
        world.add_joint(SliderDef::new(ground, b, xy(10.0, 0.0), xy(1.0, 0.0)).limits(2.0, 3.0)).unwrap();
    for _ in 0..120 {
        let before = [angle(&world, turning), travel(&world, sliding)];
        world.step(DT).unwrap();
        assert!(
            angle(&world, turning) - before[0] < 3.01 * DT && travel(&world, sliding) - before[1] < 3.01 * DT
        );
    }
    assert_near(angle(&world, turning), 2.0, 0.02);
    assert_near(travel(&world, sliding), 2.0, 0.02);
}
