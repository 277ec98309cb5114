//! Vehicles.

mod drivetrain;
mod driving;
mod ground;
mod jointed;
mod kinds;
mod life;
mod parked;

use super::shared::{DT, assert_near, run};
use super::*;

/// The compression of a spring of 1.5 Hz at rest.
const SAG: f64 = 10.0 / (3.0 * std::f64::consts::PI * 3.0 * std::f64::consts::PI);
/// The height of the chassis at rest.
const RIDE_HEIGHT: f32 = 0.75 - SAG as f32;

fn road() -> BodyDef {
    BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(2000.0, 1.0, 2000.0))
}

/// A body of 400 kg, at rest over y = 0.
fn chassis() -> BodyDef {
    BodyDef::dynamic()
        .at([0.0, RIDE_HEIGHT, 0.0])
        .shape(ShapeDef::new(Geometry::cuboid(2.0, 0.5, 4.0)).density(100.0))
}

/// Front left, front right, rear left and rear right, with 1,600 N of drive.
fn four_wheels(chassis: BodyId) -> VehicleDef {
    let front = VehicleWheelDef::new([-0.9, 0.0, -1.4]).max_steer(0.5);
    VehicleDef::new(chassis).axle(front).axle(VehicleWheelDef::new([-0.9, 0.0, 1.4])).drive_force(1600.0)
}

fn input() -> VehicleInput {
    VehicleInput::default()
}

struct Track {
    world: World,
    ground: BodyId,
    body: BodyId,
    car: VehicleId,
}

impl Track {
    fn new(ground: BodyDef, chassis: BodyDef, tune: impl FnOnce(VehicleDef) -> VehicleDef) -> Self {
        let mut world = World::new();
        let (ground, body) = (world.spawn(ground).unwrap(), world.spawn(chassis).unwrap());
        Self { car: world.add_vehicle(tune(four_wheels(body))).unwrap(), world, ground, body }
    }

    fn level(tune: impl FnOnce(VehicleDef) -> VehicleDef) -> Self {
        Self::new(road(), chassis(), tune)
    }

    fn car(&self) -> Vehicle<'_> {
        self.world.vehicle(self.car).unwrap()
    }

    fn car_mut(&mut self) -> VehicleMut<'_> {
        self.world.vehicle_mut(self.car).unwrap()
    }

    fn body(&self) -> Body<'_> {
        self.world.body(self.body).unwrap()
    }

    fn drive(&mut self, input: VehicleInput, seconds: f32) {
        self.car_mut().set_input(input).unwrap();
        run(&mut self.world, seconds);
    }
}

fn each_wheel(mut def: VehicleDef, tune: impl Fn(VehicleWheelDef) -> VehicleWheelDef) -> VehicleDef {
    def.wheels.iter_mut().for_each(|wheel| *wheel = tune(*wheel));
    def
}
