//! Slopes, and ground that moves, yields or goes.

use super::*;

#[test]
fn braked_vehicle_stays_on_a_slope_along_and_across_it_and_falls_asleep() {
    for (axis, can_sleep) in
        [(Vec3::X, true), (Vec3::Z, true), (Vec3::X, false), (Vec3::new(1.0, 0.0, 1.0), false)]
    {
        let tilt = rotation_from_axis_angle(axis, 15_f32.to_radians());
        let slope = road().at(tilt * Vec3::Y * -0.5).rotation(tilt);
        let body = chassis().at(tilt * Vec3::Y * RIDE_HEIGHT).rotation(tilt).can_sleep(can_sleep);
        let mut track = Track::new(slope, body, |def| def);
        track.drive(input().brake(1.0), 1.5);
        let parked = track.body().position();
        // It has leant downhill on its springs, and no more.
        assert_near(parked.distance((tilt * Vec3::Y * RIDE_HEIGHT).as_dvec3()), 0.0, 0.02);
        track.drive(input().brake(1.0), 10.0);
        assert_near(track.body().position().distance(parked), 0.0, 1e-3);
        assert_eq!(track.body().is_awake(), !can_sleep);

        track.drive(input(), 2.0);
        let downhill = f64::from(axis.normalize().x) * 20.0 * 15_f64.to_radians().sin();
        assert_near(track.car().speed().abs(), downhill, 0.15);
    }
}

#[test]
fn braked_vehicle_does_not_creep_under_a_load_that_it_cannot_foresee() {
    let tilt = rotation_from_axis_angle(Vec3::X, 15_f32.to_radians());
    let on_slope = |body: BodyDef, height: f32| body.at(tilt * Vec3::Y * height).rotation(tilt);
    let mut track =
        Track::new(on_slope(road(), -0.5), on_slope(chassis(), RIDE_HEIGHT).can_sleep(false), |def| def);
    let cargo = BodyDef::dynamic().shape(ShapeDef::new(Geometry::cuboid(1.0, 0.2, 1.0)).density(1000.0));
    track.world.spawn(on_slope(cargo, RIDE_HEIGHT + 0.35)).unwrap();
    track.drive(input().brake(1.0), 3.0);
    let parked = track.body().position();
    track.drive(input().brake(1.0), 10.0);
    assert_near(track.body().position().distance(parked), 0.0, 2e-3);
}

#[test]
fn braked_vehicle_goes_with_a_platform_that_starts_under_it() {
    let mut track = Track::new(road().kind(BodyKind::Kinematic), chassis(), |def| def);
    track.drive(input().brake(1.0), 2.0);
    assert!(!track.body().is_awake());
    let velocity = Vec3::new(1.0, 0.5, 2.0);
    track.world.body_mut(track.ground).unwrap().set_velocity(velocity).unwrap();
    track.drive(input().brake(1.0), 3.0);
    assert!(track.body().velocity().abs_diff_eq(velocity, 0.01));
    assert_near(track.car().wheel(0).unwrap().compression(), SAG, 2e-3);
}

#[test]
fn driving_on_a_free_raft_pushes_it_back_and_keeps_momentum() {
    let deck = ShapeDef::new(Geometry::cuboid(10.0, 1.0, 20.0)).density(4.0);
    let raft = BodyDef::dynamic().at([0.0, -0.5, 0.0]).shape(deck);
    let mut track = Track::new(
        raft.locked_translations([false, true, false]).locked_rotations([true; 3]),
        chassis(),
        |def| def,
    );
    track.drive(input(), 2.0);
    track.drive(input().throttle(1.0), 1.0);
    assert_near(track.body().velocity().z, -4.0, 0.02);
    assert_near(track.world.body(track.ground).unwrap().velocity().z, 2.0, 0.05);
    track.drive(input().brake(1.0), 3.0);
    assert_near(track.body().velocity().length(), 0.0, 0.03);
}

#[test]
fn vehicle_tips_a_seesaw() {
    let plank = ShapeDef::new(Geometry::cuboid(4.0, 0.2, 12.0)).density(10.0);
    let plank = BodyDef::dynamic().at([0.0, -0.1, 3.0]).shape(plank).locked_translations([true; 3]);
    let mut track = Track::new(plank.locked_rotations([false, true, true]), chassis(), |def| def);
    track.world.spawn(road().at([0.0, -1.7, 0.0])).unwrap();
    track.drive(input().brake(1.0), 5.0);
    assert_near(track.body().position().y, f64::from(RIDE_HEIGHT) - 0.5, 0.05);
    assert_eq!(track.world.counters().awake_bodies, 0);
}

#[test]
fn vehicle_crosses_light_planks_without_flinging_them() {
    for mass in [0.01, 1.0, 20.0] {
        let mut track = Track::level(|def| def);
        let plank = ShapeDef::new(Geometry::cuboid(4.0, 0.05, 0.5)).density(10.0 * mass);
        let plank = track.world.spawn(BodyDef::dynamic().at([0.0, 0.025, -4.0]).shape(plank)).unwrap();
        track.drive(input().throttle(0.25), 4.0);
        assert_near(track.car().speed(), 4.0, 0.2);
        assert_near(
            track.world.body(plank).unwrap().position().distance(DVec3::new(0.0, 0.025, -4.0)),
            0.0,
            0.3,
        );
    }
}

#[test]
fn sleeping_vehicle_falls_when_its_ground_goes() {
    let edits: [fn(&mut World, BodyId); 3] = [
        |world, ground| _ = world.despawn(ground),
        |world, ground| world.body_mut(ground).unwrap().set_enabled(false).unwrap(),
        |world, ground| world.body_mut(ground).unwrap().teleport([0.0, -50.0, 0.0], Quat::IDENTITY).unwrap(),
    ];
    for edit in edits {
        let mut track = Track::level(|def| def);
        track.drive(input(), 2.0);
        assert!(!track.body().is_awake());
        edit(&mut track.world, track.ground);
        track.drive(input(), 1.0);
        assert_near(track.body().velocity().y, -10.0, 0.01);
        assert!(track.car().wheels().all(|wheel| wheel.contact().is_none() && wheel.compression() == 0.0));
    }
}

#[test]
fn braked_vehicle_keeps_its_place_on_a_turntable() {
    for spin in [0.3, -1.0] {
        let table = road().kind(BodyKind::Kinematic).angular_velocity([0.0, spin, 0.0]);
        let body = chassis()
            .at([4.0, RIDE_HEIGHT, 0.0])
            .velocity([0.0, 0.0, -4.0 * spin])
            .angular_velocity([0.0, spin, 0.0]);
        let mut track = Track::new(table, body, |def| def);
        track.drive(input().brake(1.0), 2.0);
        let radius = track.body().position().with_y(0.0).length();
        track.drive(input().brake(1.0), 20.0);
        assert_near(track.body().position().with_y(0.0).length(), radius, 0.02);
    }
}

#[test]
fn parked_vehicle_does_not_press_light_boards_into_each_other() {
    for mass in [2.0, 5.0, 20.0] {
        let mut track = Track::new(road(), chassis().at([0.0, RIDE_HEIGHT + 0.2, 0.0]), |def| def);
        let board = ShapeDef::new(Geometry::cuboid(2.5, 0.1, 4.0)).density(mass);
        let boards = [0.05, 0.15]
            .map(|y| track.world.spawn(BodyDef::dynamic().at([0.0, y, 0.0]).shape(board.clone())).unwrap());
        track.drive(input().brake(1.0), 3.0);
        assert_near(track.world.body(boards[1]).unwrap().position().y, 0.15, 0.005);
    }
}

#[test]
fn round_wheels_take_a_kerb_at_speed_without_a_leap() {
    for (height, speed, phase) in [0.15, 0.25]
        .into_iter()
        .flat_map(|height| [10.0, 25.0].map(|speed| (height, speed)))
        .flat_map(|(height, speed)| [0.0, 0.11, 0.22, 0.33].map(|phase| (height, speed, phase)))
    {
        let mut track =
            Track::new(road(), chassis().velocity([0.0, 0.0, -speed]), |def| def.round_wheels(true));
        track
            .world
            .spawn(
                BodyDef::fixed()
                    .at([0.0, 0.5 * height, -105.0 - phase])
                    .shape(Geometry::cuboid(9.0, height, 200.0)),
            )
            .unwrap();
        for _ in 0..90 {
            track.drive(input(), DT);
            let rise = track.body().position().y as f32 - RIDE_HEIGHT;
            assert!(rise < 2.0 * height, "{height} high at {speed} m/s, {phase}: {rise}");
        }
    }
}
