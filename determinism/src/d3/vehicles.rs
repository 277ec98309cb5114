//! Vehicles.

use super::shared::{Outcome, Play};
use super::*;

/// One vehicle of each kind drives, turns and brakes on bumps, among loose bodies.
pub fn every_kind(play: &mut Play) -> Outcome {
    let heights: Vec<f32> = (0..1600u16).map(|index| 0.1 * sin_cos(0.7 * f32::from(index)).0).collect();
    play.world
        .spawn(BodyDef::fixed().at([-20.0, 0.0, -30.0]).shape(Geometry::height_field(&heights, 40, 1.0)?))?;
    play.scatter(6, Vector::new(0.0, 1.5, -5.0), 1.0)?;
    let kinds: [fn(VehicleDef) -> VehicleDef; 5] = [
        |def| def.max_lean(0.3),
        |def| def.round_wheels(true),
        |def| def.tracks(VehicleWheelDef::new([0.9, 0.0, -0.7]), [0.9, 0.0, 0.7], 3).tank_steering(1.0),
        |def| def.drivetrain(DrivetrainDef::default()),
        |def| def.drivetrain(DrivetrainDef::default().differential(Differential::LimitedSlip)),
    ];
    let mut cars = Vec::new();
    for (kind, x) in kinds.into_iter().zip([-10.0, -5.0, 0.0, 5.0, 10.0]) {
        let body = ShapeDef::new(Geometry::cuboid(2.0, 0.5, 4.0)).density(200.0);
        let def = VehicleDef::new(play.world.spawn(BodyDef::dynamic().at(xy(x, 1.0)).shape(body))?);
        let front = VehicleWheelDef::new([0.9, 0.0, -1.4]).max_steer(0.4).anti_roll(0.5);
        cars.push(play.world.add_vehicle(kind(def.axle(front).axle(VehicleWheelDef::new([0.9, 0.0, 1.4]))))?);
    }
    play.run_with(150, |play, step| {
        let input = VehicleInput::default().steering(sin_cos(0.05 * step as f32).0);
        let input = if step < 100 { input.throttle(1.0) } else { input.brake(1.0) };
        cars.iter().try_for_each(|&car| play.world.vehicle_mut(car)?.set_input(input))?;
        let wheel = play.world.vehicle(cars[0])?.wheel(0)?;
        let pose = (wheel.position(), wheel.rotation());
        play.show(pose);
        Ok(())
    })
}
