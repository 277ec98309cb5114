//! Springs, tyres, brakes and steering.

use super::*;

#[test]
fn every_spring_of_a_parked_vehicle_sags_by_g_over_omega_squared() {
    let wheels = |count: usize| {
        move |mut def: VehicleDef| {
            let angle = |place: usize| std::f32::consts::TAU * place as f32 / count as f32;
            def.wheels = (0..count)
                .map(|place| VehicleWheelDef::new([angle(place).sin(), 0.0, 1.5 * angle(place).cos()]))
                .collect();
            def
        }
    };
    let ballast = ShapeDef::new(Geometry::sphere(0.2)).offset([0.4, 0.0, -1.0]).density(5000.0);
    let upright = chassis().locked_rotations([true; 3]);
    for (body, count) in
        [(chassis(), 4), (chassis().shape(ballast), 4), (chassis(), 3), (chassis(), 8), (upright, 1)]
    {
        for is_round in [false, true] {
            let mut track = Track::new(road(), body.clone().at([0.0, 1.5, 0.0]), |def| {
                wheels(count)(def).round_wheels(is_round)
            });
            track.drive(input().brake(1.0), 4.0);
            for wheel in track.car().wheels() {
                assert_near(wheel.compression(), SAG, 1e-3);
                assert_near(wheel.position().y, 0.35, 1e-3);
            }
            let load: f32 = track.car().wheels().map(|wheel| wheel.contact().unwrap().force.y).sum();
            assert_near(load / track.body().mass(), 10.0, 0.05);
            assert!(!track.body().is_awake());
        }
    }
}

#[test]
fn chassis_bounces_at_the_frequency_and_damping_of_its_springs() {
    let mut track = Track::new(road(), chassis().at([0.0, RIDE_HEIGHT - 0.1, 0.0]), |def| def);
    let heights = (1..60).map(|frame| {
        track.drive(input(), DT);
        (frame as f32 * DT, track.body().position().y as f32 - RIDE_HEIGHT)
    });
    let (time, overshoot) = heights.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
    // Half a period of 1.5 Hz x sqrt(1 - 0.6²), in which the swing falls by exp(-0.6 pi / 0.8).
    assert_near(time, 0.5 / 1.2, 0.04);
    assert_near(overshoot, 0.0095, 0.003);
}

#[test]
fn stiff_springs_and_long_steps_stay_calm() {
    for (hertz, dt) in [(200.0, DT), (1.5, 0.1), (10.0, 1.0 / 30.0)] {
        let mut track = Track::new(road(), chassis().at([0.0, 1.0, 0.0]), |def| {
            each_wheel(def, |wheel| wheel.hertz(hertz))
        });
        (0..200).for_each(|_| track.world.step(dt).unwrap());
        assert_near(track.body().position().y, 0.75 - SAG * f64::from(1.5 / hertz).powi(2), 0.01);
        assert!(!track.body().is_awake(), "{hertz} Hz");
    }
}

#[test]
fn bump_stops_take_a_hard_landing() {
    let mut track = Track::new(road(), chassis().at([0.0, 8.0, 0.0]), |def| def);
    for _ in 0..200 {
        track.drive(input(), DT);
        assert!(track.body().position().y > 0.25);
    }
    assert_near(track.body().position().y, RIDE_HEIGHT.into(), 0.01);
}

#[test]
fn drive_force_accelerates_the_whole_mass_and_the_wheels_roll() {
    for (throttle, hertz) in [(1.0, 60), (-1.0, 60), (1.0, 240)] {
        let mut track = Track::level(|def| def);
        track.drive(input(), 2.0);
        track.drive(input().throttle(throttle), 0.0);
        for second in 1..=3 {
            (0..hertz).for_each(|_| track.world.step(1.0 / hertz as f32).unwrap());
            assert_near(-track.body().velocity().z * throttle, 4.0 * f64::from(second), 0.02);
        }
        assert_near(track.body().position().x, 0.0, 0.01);
        for wheel in track.car().wheels() {
            assert_near(wheel.spin() * 0.35, track.car().speed().into(), 0.02);
            assert!(!wheel.is_skidding() && wheel.forward_slip() == 0.0);
        }
    }
}

#[test]
fn wheel_turns_about_its_axle_as_far_as_it_has_rolled() {
    let mut track = Track::new(road(), chassis().velocity([0.0, 0.0, -0.35]), |def| def);
    track.drive(input(), 1.0);
    let wheel = track.car().wheel(2).unwrap();
    assert_near(wheel.angle(), 1.0, 0.01);
    assert!((wheel.rotation() * Vec3::Y).abs_diff_eq(Vec3::new(0.0, 1_f32.cos(), -1_f32.sin()), 0.01));
    assert!(wheel.position().abs_diff_eq(DVec3::new(-0.9, 0.35, 1.05), 0.01));
}

#[test]
fn brake_stops_a_vehicle_in_v_squared_over_two_a_and_never_reverses_it() {
    let mut track = Track::new(road(), chassis().velocity([0.0, 0.0, -10.0]), |def| def.brake_force(1600.0));
    let mut rolled = 0.0;
    for _ in 0..300 {
        track.drive(input().brake(1.0), DT);
        assert!(track.car().wheels().all(|wheel| wheel.spin() >= 0.0));
        rolled = track.car().wheel(0).unwrap().contact().unwrap().point.z.min(rolled);
        assert_near(track.car().wheel(0).unwrap().contact().unwrap().point.z, rolled, 0.02);
    }
    assert_near(track.body().position().z, -12.5, 0.05);
    assert!(!track.body().is_awake());
}

#[test]
fn friction_limits_drive_and_brake_and_the_wheels_spin_or_lock() {
    let slippery = |def: VehicleDef| each_wheel(def, |wheel| wheel.friction(0.15)).drive_force(8000.0);
    let mut track = Track::level(slippery);
    track.drive(input().throttle(1.0), 2.0);
    assert_near(track.car().speed(), 6.0, 0.05);
    assert!(track.car().wheels().all(|wheel| wheel.is_skidding() && wheel.forward_slip() > 5.0));

    let mut track = Track::new(road(), chassis().velocity([6.0, 0.0, -8.0]), slippery);
    track.drive(input().brake(1.0), 1.0);
    assert!(
        track.body().velocity().abs_diff_eq(Vec3::new(4.2, 0.0, -5.6), 0.15),
        "{}",
        track.body().velocity()
    );
    for wheel in track.car().wheels() {
        let force = wheel.contact().unwrap().force;
        assert_near(force.x.hypot(force.z) / force.y, 0.3, 1e-3);
        assert!(wheel.spin() == 0.0 && wheel.forward_slip() < -5.0 && wheel.side_slip() < -3.0);
    }
}

#[test]
fn slow_vehicle_turns_on_the_circle_that_its_wheelbase_and_steering_give() {
    for steering in [1.0, -0.4] {
        let mut track = Track::new(road(), chassis().velocity([0.0, 0.0, -2.0]), |def| def);
        track.drive(input().steering(steering), 3.0);
        let curvature = track.body().angular_velocity().y / track.car().speed();
        assert_near(curvature * 2.8, (0.5 * steering).tan().into(), 0.01);
        assert!(track.car().speed() > 1.6 && track.car().wheels().all(|wheel| !wheel.is_skidding()));
    }
}

#[test]
fn tank_turns_on_the_spot_and_on_the_move() {
    for throttle in [0.0, 0.3] {
        let mut track = Track::level(|def| each_wheel(def, |wheel| wheel.max_steer(0.0)).tank_steering(1.0));
        track.drive(input().steering(-1.0).throttle(throttle), 2.0);
        assert_near(track.body().angular_velocity().y, -1.0, 0.05);
        assert_near(track.body().velocity().length(), 8.0 * f64::from(throttle), 0.1);
        track.drive(input(), 1.0);
        assert_near(track.body().angular_velocity().y, 0.0, 0.02);
    }
}

#[test]
fn each_wheel_can_be_driven_by_itself() {
    let mut track = Track::level(|def| def);
    (2..4).for_each(|wheel| {
        track.car_mut().set_wheel_input(wheel, WheelInput::default().drive_force(400.0)).unwrap()
    });
    track.drive(input(), 2.0);
    assert_near(track.car().speed(), 4.0, 0.02);
}

#[test]
fn vehicle_with_other_axes_drives_toward_its_nose() {
    let mut track =
        Track::level(|def| each_wheel(def, |wheel| wheel.max_steer(0.0)).forward([2.0, 0.0, 0.0]));
    track.drive(input().throttle(0.5), 2.0);
    assert!(track.body().velocity().abs_diff_eq(Vec3::X * 4.0, 0.03));
}
