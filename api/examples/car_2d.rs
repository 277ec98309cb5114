//! A 2D car on two wheel joints drives over a hill, and brakes.

use rockslide::d2::*;

fn main() -> Result<(), Error> {
    let mut world = World::new();
    // A chain is solid from the right, so a floor runs toward -x.
    let road = Geometry::chain(&[[200.0, 0.0], [32.0, 0.0], [22.0, 1.5], [12.0, 0.0], [-10.0, 0.0]])?;
    world.spawn(BodyDef::fixed().shape(road))?;
    let body = ShapeDef::new(Geometry::rectangle(3.0, 0.5)).density(200.0);
    let chassis = world.spawn(BodyDef::dynamic().at([0.0, 0.9]).shape(body))?;

    let mut axles = Vec::new();
    for hub in [[-1.1, 0.4], [1.1, 0.4]] {
        let tyre = ShapeDef::new(Geometry::circle(0.4)).density(60.0).friction(1.5);
        let wheel = world.spawn(BodyDef::dynamic().at(hub).shape(tyre))?;
        let axle = WheelDef::new(chassis, wheel, hub, [0.0, 1.0]).spring(4.0, 0.7).limits(-0.2, 0.2);
        axles.push(world.add_joint(axle)?);
    }

    for second in 0..10 {
        // Rolling toward +x is clockwise. A motor with no speed is a brake.
        let (spin, torque) = if second < 7 { (-20.0, 250.0) } else { (0.0, 400.0) };
        for &axle in &axles {
            world.joint_mut(axle)?.set_motor(spin, torque)?;
        }
        for _ in 0..60 {
            world.step(1.0 / 60.0)?;
        }
        let car = world.body(chassis)?;
        println!("{:4.1} m/s at {:.2}", car.velocity().x, car.position());
    }
    Ok(())
}
