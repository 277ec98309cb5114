//! Making, changing and removing vehicles.

use super::*;

#[test]
fn vehicle_goes_when_it_is_removed_or_its_chassis_is() {
    let mut track = Track::level(|def| def);
    track.drive(input(), 2.0);
    assert_eq!(track.world.vehicle_of(track.body), Some(track.car));
    assert!(track.world.remove_vehicle(track.car) && !track.world.remove_vehicle(track.car));
    run(&mut track.world, 2.0);
    assert_near(track.body().position().y, 0.25, 0.01);

    let second = track.world.add_vehicle(four_wheels(track.body)).unwrap();
    assert!(matches!(track.world.vehicle(track.car), Err(Error::Stale { .. })));
    run(&mut track.world, 2.0);
    assert_near(track.body().position().y, RIDE_HEIGHT.into(), 0.01);
    track.world.despawn(track.body);
    assert!(!track.world.contains(second) && track.world.counters().vehicles == 0);
    run(&mut track.world, 0.1);
}

#[test]
fn def_of_a_vehicle_is_what_made_it_and_can_be_replaced() {
    let tune = |def: VehicleDef| {
        def.drivetrain(DrivetrainDef::default().differential(Differential::Locked)).user_data(4)
    };
    let mut track = Track::level(tune);
    assert_eq!(track.car().def(), tune(four_wheels(track.body)));
    track.drive(input(), 2.0);
    let stiff = each_wheel(four_wheels(track.body), |wheel| wheel.spring(3.0, 0.7));
    track.car_mut().set_def(&stiff).unwrap();
    track.drive(input(), 2.0);
    assert_near(track.car().wheel(3).unwrap().compression(), SAG / 4.0, 1e-3);
    assert_eq!((track.car().def(), track.car().gear()), (stiff, 0));
}

#[test]
fn bad_vehicle_input_is_refused_by_name_and_changes_nothing() {
    let mut track = Track::level(|def| def);
    let spare = track.world.spawn(chassis().at([9.0, 1.0, 0.0])).unwrap();
    let (hash, def, wheel, engine) =
        (track.world.state_hash(), || four_wheels(spare), VehicleWheelDef::default(), DrivetrainDef::default);
    let defs = [
        ("wheels", VehicleDef::new(spare)),
        ("wheels", (0..511).fold(def(), |def, _| def.axle(wheel))),
        ("anti_roll", def().wheel(wheel.anti_roll(-1.0))),
        ("track", def().wheel(wheel.track(16))),
        ("max_lean", def().max_lean(2.0)),
        ("chassis", four_wheels(track.ground)),
        ("chassis", four_wheels(track.body)),
        ("mount", def().wheel(wheel.mount([f32::NAN; 3]))),
        ("radius", def().wheel(wheel.radius(0.0))),
        ("travel", def().wheel(wheel.travel(-1.0))),
        ("hertz", def().wheel(wheel.hertz(0.0))),
        ("max_steer", def().wheel(wheel.max_steer(30.0))),
        ("inertia", def().wheel(wheel.inertia(0.0))),
        ("forward", def().forward(Vec3::Y)),
        ("brake_force", def().brake_force(f32::INFINITY)),
        ("gears", def().drivetrain(engine().gears([]))),
        ("gears", def().drivetrain(engine().gears([1.0; 17]))),
        ("torque_curve", def().drivetrain(engine().torque_curve([[2.0, 1.0], [1.0, 1.0]]))),
        ("shift_down", def().drivetrain(engine().shift_down(1.0))),
    ];
    for (name, def) in defs {
        let error = track.world.add_vehicle(def).unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }) && error.to_string().contains(name), "{error}");
    }
    let mut car = track.car_mut();
    assert!(car.set_input(input().throttle(2.0)).is_err() && car.set_input(input().brake(f32::NAN)).is_err());
    assert!(car.set_wheel_input(4, WheelInput::default()).is_err() && car.wheel(4).is_err());
    assert!(car.set_gear(1).is_err() && car.set_def(def()).is_err());
    assert_eq!(track.world.state_hash(), hash);
}

#[test]
fn extreme_settings_leave_everything_finite() {
    let tunings: [fn(VehicleDef) -> VehicleDef; 4] = [
        |def| def.drive_force(1e15).brake_force(1e15).tank_steering(1e5),
        |def| {
            each_wheel(def, |wheel| {
                wheel.radius(1e-5).travel(1e5).spring(1e3, 1e3).friction(1e3).inertia(1e-12)
            })
        },
        |def| {
            each_wheel(def, |wheel| wheel.mount(Vec3::ZERO).travel(0.0).radius(1.0).drive_share(0.0))
                .tank_steering(1.0)
        },
        |def| {
            def.drivetrain(
                DrivetrainDef::default()
                    .torque_curve([[1.0, 1e12], [1e6, 1e12]])
                    .differential(Differential::Locked),
            )
        },
    ];
    for (tune, dt) in tunings.into_iter().flat_map(|tune| [1e-6, DT, 10.0].map(|dt| (tune, dt))) {
        let mut track = Track::level(tune);
        track.drive(input().throttle(1.0).steering(1.0).brake(0.1), 0.0);
        (0..30).for_each(|_| track.world.step(dt).unwrap());
        assert!(track.body().position().is_finite() && track.body().is_enabled());
        assert!(
            track.car().wheels().all(|wheel| wheel.rotation().is_finite() && wheel.side_slip().is_finite())
        );
    }
}

#[test]
fn fleet_on_hills_drives_the_same_on_any_threads() {
    let heights: Vec<f32> = (0..128 * 128)
        .map(|at| sin_cos(0.2 * (at % 128) as f32).0 * sin_cos(0.15 * (at / 128) as f32).1)
        .collect();
    let hills = Geometry::height_field(&heights, 128, 2.0).unwrap();
    let hashes = [1, 3].map(|threads| {
        let mut world = World::with_settings(Settings::default().threads(threads)).unwrap();
        world.spawn(BodyDef::fixed().shape(&hills)).unwrap();
        for place in 0..400 {
            let at = [30.0 + 10.0 * (place % 20) as f32, 1.9, 30.0 + 10.0 * (place / 20) as f32];
            let body = world.spawn(chassis().at(at)).unwrap();
            let car = world.add_vehicle(four_wheels(body)).unwrap();
            world.vehicle_mut(car).unwrap().set_input(input().throttle(1.0).steering(0.3)).unwrap();
        }
        run(&mut world, 1.5);
        assert!(world.vehicles().all(|car| car.speed() > 1.0));
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn vehicle_continues_from_bytes_and_replays_from_a_recording() {
    let mut track =
        Track::level(|def| def.drivetrain(DrivetrainDef::default().differential(Differential::Locked)));
    track.world.start_recording();
    track.car_mut().set_gear(2).unwrap();
    track.drive(input().throttle(1.0).steering(0.5), 0.5);
    let (mut snapshot, mut twin) = (Snapshot::default(), Track { world: World::new(), ..track });
    track.world.save(&mut snapshot);
    twin.world.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
    for track in [&mut track, &mut twin] {
        run(&mut track.world, 0.2);
        let def = track.car().def().round_wheels(true);
        track.car_mut().set_def(def).unwrap();
        track.drive(input().handbrake(1.0), 0.3);
        track.world.audit().unwrap();
    }
    assert_eq!(twin.world.state_hash(), track.world.state_hash());
    let mut replayed = World::new();
    replayed.replay(&track.world.stop_recording().unwrap()).unwrap();
    assert_eq!(replayed.state_hash(), track.world.state_hash());
}

#[test]
fn uneven_time_steps_do_not_jolt_a_vehicle() {
    for steps in [[0.033, 0.004], [DT, 1e-5]] {
        let mut track = Track::new(road(), chassis().can_sleep(false), |def| def);
        track.drive(input().brake(1.0), 1.0);
        for dt in steps.into_iter().cycle().take(200) {
            track.world.step(dt).unwrap();
            assert_near(track.body().position().distance(DVec3::Y * f64::from(RIDE_HEIGHT)), 0.0, 2e-3);
        }
    }
}

#[test]
fn wheels_and_characters_draw_themselves_where_they_are() {
    struct Ends(Vec<DVec3>);
    impl DebugDraw for Ends {
        fn line(&mut self, from: DVec3, to: DVec3, _: Color) {
            self.0.extend([from, to]);
        }
    }
    let (mut track, mut ends) = (Track::level(|def| def), Ends(Vec::new()));
    track.world.add_character(CharacterDef::new([5.0, 0.92, 0.0])).unwrap();
    track.drive(input(), 0.5);
    track.world.debug_draw(DrawOptions::default(), &mut ends).unwrap();
    assert!(ends.0.is_empty());
    track.world.debug_draw(DrawOptions::default().systems(true), &mut ends).unwrap();
    let top_of_wheel = DVec3::new(0.9, 0.7, 1.4);
    for point in [top_of_wheel, DVec3::new(5.0, 1.82, 0.0)] {
        assert!(ends.0.iter().any(|end| end.abs_diff_eq(point, 0.01)), "nothing reaches {point}");
    }
}
