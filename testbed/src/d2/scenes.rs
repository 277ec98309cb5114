//! The scenes of 2D alone.

use super::shared::scenes::{dynamic, fixed, pyramid};
use super::shared::{Feature, Script, Setup};
use super::*;
use crate::simulation::Controls;

pub const OWN: &[Feature] =
    &[("car", "Two wheel joints. Left and right, or A and D, drive; space brakes.", car)];

#[derive(Clone)]
struct Car {
    chassis: BodyId,
    axles: [JointId; 2],
}

impl Script for Car {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()> {
        let (speed, torque) = match controls.right {
            _ if controls.action => (0.0, 40.0),
            0.0 => (0.0, 0.3),
            right => (-45.0 * right, 9.0),
        };
        for axle in self.axles {
            // Setting a motor wakes the car.
            if world.joint(axle)?.motor() != Some(Motor::new(speed, torque)) {
                world.joint_mut(axle)?.set_motor(speed, torque)?;
            }
        }
        Ok(())
    }

    fn followed(&self, world: &World) -> Option<(DVec3, Option<Vec3>)> {
        Some((world.body(self.chassis).ok()?.position().extend(0.0), None))
    }

    fn status(&self, world: &World) -> String {
        format!("{:.0} km/h", world.body(self.chassis).map_or(0.0, |body| 3.6 * body.velocity().length()))
    }
}

fn car() -> Result<Setup> {
    let mut world = World::new();
    let height = |x: f32, _| {
        (0.02 * (x.abs() - 25.0)).clamp(0.0, 2.5) * (sin_cos(0.17 * x).0 + 0.3 * sin_cos(0.47 * x).0)
    };
    world.spawn(BodyDef::fixed().shape(hills(400, height)?))?;
    for end in [-400.0, 400.0] {
        world.spawn(fixed(end, 10.0, Geometry::rectangle(2.0, 30.0)))?;
    }
    pyramid(&mut world, Vec2::new(18.0, 0.0), 5, 0.4)?;

    let outline = [[-1.7, -0.25], [1.7, -0.25], [1.7, 0.1], [0.4, 0.65], [-1.0, 0.65], [-1.7, 0.2]];
    let chassis = world.spawn(dynamic(0.0, 1.0, ShapeDef::new(Geometry::polygon(&outline)?).density(2.0)))?;
    let mut axle = |x: f32| {
        let wheel = world.spawn(dynamic(x, 0.45, ShapeDef::new(ball(0.45)).friction(2.0)))?;
        world.add_joint(WheelDef::new(chassis, wheel, [x, 0.45], Vec2::Y).limits(-0.2, 0.25).spring(4.0, 0.7))
    };
    let axles = [axle(-1.15)?, axle(1.15)?];
    Ok(Setup::new(world, 1.0, 8.0).script(Car { chassis, axles }))
}
