//! Lorries, tanks, anti-roll bars and bikes.

use super::super::shared::rollback::assert_survives;
use super::*;

/// How far its roof leans toward its left.
fn lean(track: &Track) -> f32 {
    (-track.body().vector_to_world(-Vec3::X).y).asin()
}

fn bike() -> Track {
    let frame = ShapeDef::new(Geometry::cuboid(0.3, 0.5, 1.6)).mass(250.0).offset([0.0, 0.1, 0.0]);
    Track::new(road(), BodyDef::dynamic().at([0.0, RIDE_HEIGHT, 0.0]).shape(frame), |def| {
        VehicleDef::new(def.chassis)
            .wheel(VehicleWheelDef::new([0.0, 0.0, -0.75]).max_steer(0.5).drive_share(0.0))
            .wheel(VehicleWheelDef::new([0.0, 0.0, 0.75]))
            .drive_force(800.0)
            .max_lean(0.6)
    })
}

#[test]
fn any_number_of_wheels_share_the_weight_and_the_drive() {
    for axles in [5, 16, 60] {
        let mut track = Track::level(|def| {
            let wheel = |axle: u8| {
                VehicleWheelDef::new([0.9, 0.0, 3.6 * f32::from(axle) / f32::from(axles - 1) - 1.8])
            };
            (0..axles).map(wheel).fold(VehicleDef::new(def.chassis).drive_force(1600.0), VehicleDef::axle)
        });
        track.drive(input(), 1.0);
        for wheel in track.car().wheels() {
            assert_near(wheel.contact().unwrap().force.y * f32::from(axles), 2000.0, 20.0);
        }
        track.drive(input().throttle(1.0), 2.0);
        assert_near(track.car().speed(), 8.0, 0.1);
        assert_survives(&mut track.world, 2, |world| world.step(DT).unwrap());
    }
}

#[test]
fn anti_roll_bars_stiffen_the_roll_by_their_share_and_leave_the_ride_alone() {
    for bar in [0.0, 1.0, 4.0, 100.0] {
        let mut track = Track::level(|def| each_wheel(def, |wheel| wheel.anti_roll(bar).friction(0.0)));
        for _ in 0..180 {
            track.world.body_mut(track.body).unwrap().apply_torque([0.0, 0.0, 600.0]).unwrap();
            track.world.step(DT).unwrap();
        }
        // Four springs 0.9 from the middle, each for 100 kg. The weight, high above the ground, tips it further.
        let stiffness = 4.0 * 0.81 * 1000.0 / SAG;
        assert_near(
            lean(&track),
            600.0 / (stiffness * (1.0 + 2.0 * f64::from(bar)) - 4000.0 * f64::from(RIDE_HEIGHT)),
            0.0005,
        );
        assert_near(track.body().position().y, RIDE_HEIGHT.into(), 0.003);
    }
}

#[test]
fn the_wheels_of_a_track_turn_as_one_and_drive_with_some_in_the_air() {
    let tank = |def: VehicleDef| {
        let first = VehicleWheelDef::new([0.9, 0.0, -1.6]);
        let lifted = first.mount([0.9, 0.6, -2.0]).track(0);
        VehicleDef::new(def.chassis)
            .tracks(first, [0.9, 0.0, 1.6], 6)
            .wheel(lifted)
            .drive_force(1600.0)
            .tank_steering(1.0)
    };
    let mut track = Track::level(tank);
    track.drive(input().throttle(1.0), 2.0);
    assert_near(track.car().speed(), 8.0, 0.15);
    let spins: Vec<_> = track.car().wheels().map(|wheel| wheel.spin()).collect();
    spins.iter().for_each(|&spin| assert_near(spin.abs(), 8.0 / 0.35, 0.6));

    let mut track = Track::level(|def| tank(def).drive_force(8000.0));
    track.drive(input().steering(1.0), 3.0);
    assert_near(track.body().angular_velocity().y, 1.0, 0.15);
    assert!(track.body().position().with_y(0.0).length() < 0.5);
    assert_survives(&mut track.world, 2, |world| world.step(DT).unwrap());
}

#[test]
fn a_bike_stands_rights_itself_and_leans_as_its_turn_needs() {
    for dt in [1.0 / 30.0, DT, 1.0 / 200.0] {
        let mut track = bike();
        let ride = |track: &mut Track, input: VehicleInput, seconds: f32| {
            track.car_mut().set_input(input).unwrap();
            (0..(seconds / dt) as u32).for_each(|_| track.world.step(dt).unwrap());
        };
        track.world.body_mut(track.body).unwrap().set_angular_velocity([0.0, 0.0, 2.0]).unwrap();
        ride(&mut track, input().brake(1.0), 3.0);
        assert!(lean(&track).abs() < 0.01 && !track.body().is_awake(), "{dt}: {}", lean(&track));
        ride(&mut track, input().throttle(1.0), 4.0);
        for steering in [0.5, -1.0, 0.0] {
            ride(&mut track, input().steering(steering), 3.0);
            let (speed, turn) = (track.car().speed(), track.body().angular_velocity().y);
            assert!(speed > 9.0, "{dt}: {speed}");
            assert_near(lean(&track), f64::from(steering * 0.6f32.tan()).atan(), 0.05);
            assert_near(speed * turn / 10.0, f64::from(lean(&track).tan()), 0.07);
        }
    }
}

#[test]
fn a_wheel_names_the_surface_under_it() {
    let ground = BodyDef::fixed().shape(ShapeDef::new(Geometry::half_space(Vec3::Y)).surface(12));
    let mut track = Track::new(ground, chassis(), |def| def);
    track.drive(input(), 0.1);
    assert!(track.car().wheels().all(|wheel| wheel.contact().unwrap().surface == 12));
}
