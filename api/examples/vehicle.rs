//! A rear-wheel-drive car runs up through its gears, takes a bend, and brakes to a stop.

use rockslide::d3::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(2000.0, 1.0, 2000.0)))?;
    let body = ShapeDef::new(Geometry::cuboid(1.8, 0.6, 4.2)).density(265.0);
    let chassis = world.spawn(BodyDef::dynamic().at([0.0, 0.7, 0.0]).shape(body))?;
    let front = VehicleWheelDef::new([0.8, 0.0, -1.4]).max_steer(0.5).drive_share(0.0).brake_share(2.0);
    let rear = VehicleWheelDef::new([0.8, 0.0, 1.4]).friction(2.0);
    let engine = DrivetrainDef::default().differential(Differential::LimitedSlip);
    let car = world.add_vehicle(VehicleDef::new(chassis).axle(front).axle(rear).drivetrain(engine))?;

    for second in 0..16 {
        let input = match second {
            0..8 => VehicleInput::default().throttle(0.8),
            8..11 => VehicleInput::default().throttle(0.1).steering(0.03),
            _ => VehicleInput::default().brake(0.8),
        };
        world.vehicle_mut(car)?.set_input(input)?;
        for _ in 0..60 {
            world.step(1.0 / 60.0)?;
        }
        let (car, position) = (world.vehicle(car)?, world.body(chassis)?.position());
        let springs: Vec<f32> = car.wheels().map(|wheel| wheel.compression()).collect();
        println!(
            "{:4.1} m/s, gear {}, {:4.0} rpm, springs {springs:.2?}, at {position:.0}",
            car.speed(),
            car.gear(),
            car.rpm()
        );
    }
    Ok(())
}
