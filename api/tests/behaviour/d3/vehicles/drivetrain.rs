//! Engines, gears and differentials.

use super::*;

/// A flat 70 N m, which is 200 N at the rims for each unit of ratio.
fn engine() -> DrivetrainDef {
    let curve = [[1000.0, 70.0], [6000.0, 70.0]];
    DrivetrainDef::default().torque_curve(curve).gears([4.0, 2.5, 1.6]).reverse_gear(3.0).final_drive(2.0)
}

/// The speed at the engine's limit with this whole ratio.
fn top_speed(ratio: f64) -> f64 {
    100.0 * std::f64::consts::TAU / ratio * 0.35
}

#[test]
fn manual_gears_multiply_the_torque_and_the_limiter_caps_the_speed() {
    for (gear, ratio) in [(1, 8.0), (2, 5.0), (-1, -6.0), (0, 0.0)] {
        let mut track = Track::level(|def| def.drivetrain(engine().automatic(false)));
        track.car_mut().set_gear(gear).unwrap();
        track.drive(input(), 0.5);
        track.drive(input().throttle(1.0), 2.0);
        assert_near(track.car().speed(), ratio, 0.05);
        track.drive(input().throttle(1.0), 20.0);
        assert_near(track.car().speed(), if gear == 0 { 0.0 } else { top_speed(ratio) }, 0.1);
        assert_near(track.car().rpm(), 6000.0, 10.0);
        assert_eq!(track.car().gear(), gear);
    }
}

#[test]
fn torque_follows_its_curve() {
    let engine = engine().automatic(false).torque_curve([
        [1000.0, 0.0],
        [3000.0, 20.0],
        [5000.0, 60.0],
        [6000.0, 0.0],
    ]);
    let speed = top_speed(8.0) as f32 * 4000.0 / 6000.0;
    let mut track = Track::new(road(), chassis().velocity([0.0, 0.0, -speed]), |def| def.drivetrain(engine));
    track.drive(input(), 0.5);
    assert_near(track.car().rpm(), 4000.0, 5.0);
    track.drive(input().throttle(0.5), 0.1);
    assert_near((track.car().speed() - speed) / 0.1, 0.5 * 40.0 * 8.0 / 0.35 / 400.0, 0.02);
}

#[test]
fn automatic_shifts_up_and_down_and_stops_before_it_reverses() {
    let (mut track, mut gears) = (Track::level(|def| def.drivetrain(engine())), vec![1]);
    for (throttle, frames) in [(1.0, 900), (-1.0, 600)] {
        for _ in 0..frames {
            track.drive(input().throttle(throttle), DT);
            assert!(track.car().gear() > 0 || track.car().speed() < 1.1);
            gears.push(track.car().gear());
        }
    }
    gears.dedup();
    assert_eq!(gears, [1, 2, 3, 2, 1, -1]);
    assert!(track.car().speed() < -5.0);
}

#[test]
fn differential_decides_how_much_drive_is_left_with_one_wheel_on_ice() {
    // The engine gives 280 N m at the axle, which is 2 m/s² if all of it grips.
    let kinds = [(Differential::Open, 0.0), (Differential::LimitedSlip, 0.5), (Differential::Locked, 2.0)];
    for (differential, acceleration) in kinds {
        let half = |x: f32, friction| {
            ShapeDef::new(Geometry::cuboid(50.0, 1.0, 200.0)).offset([x, 0.0, 0.0]).friction(friction)
        };
        let ground = BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(half(-25.0, 0.0)).shape(half(25.0, 1.0));
        let engine = engine().automatic(false).differential(differential).slip_torque(35.0);
        let mut track = Track::new(ground, chassis(), |def| {
            each_wheel(def, |wheel| wheel.drive_share(wheel.mount.z.max(0.0))).drivetrain(engine)
        });
        track.drive(input().throttle(0.5), 2.5);
        let speed = track.car().speed();
        track.drive(input().throttle(0.5), 1.0);
        assert_near(track.car().speed() - speed, acceleration, 0.1);
        let [icy, dry] = [2, 3].map(|wheel| track.car().wheel(wheel).unwrap().spin());
        assert_eq!((icy - dry).abs() < 0.5, differential == Differential::Locked, "{icy} and {dry}");
    }
}
