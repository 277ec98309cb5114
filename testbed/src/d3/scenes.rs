//! The scenes of 3D alone.

use super::shared::scenes::{dynamic, fixed, pyramid};
use super::shared::{Feature, Script, Setup};
use super::*;
use crate::simulation::Controls;

pub const OWN: &[Feature] = &[
    ("car", "A vehicle with a gearbox. Arrows or WASD drive; space is the handbrake.", car),
    ("voxels", "Blasts carve a grid, and what comes loose falls. Try the explode tool.", voxels),
];

fn voxels() -> Result<Setup> {
    const TOWERS: u32 = 4;
    let (mut world, mut grid) = (World::new(), VoxelGrid::new([48, 24, 24], 0.5)?);
    grid.set_box([0; 3], [48, 3, 24], 1)?;
    for x in (0..TOWERS).map(|tower| 5 + 12 * tower) {
        grid.set_box([x, 3, 11], [x + 2, 16, 13], 1)?;
        grid.set_box([x - 2, 16, 9], [x + 4, 19, 15], 1)?;
    }
    world.spawn(BodyDef::fixed().at([-12.0, 0.0, -6.0]).shape(Geometry::voxels(grid)))?;
    Ok(Setup::new(world, 4.0, 12.0).script(|world: &mut World| {
        for fragment in world.events().fragments() {
            world.spawn_fragment(fragment)?;
        }
        let tower = world.steps() / 150;
        if world.steps() % 150 == 30 && tower < TOWERS.into() {
            world.explode(
                ExplosionDef::new([6.0 * tower as f32 - 8.7, 2.0, 0.0], 1.5, 3.0).carve_radius(1.5),
            )?;
        }
        Ok(())
    }))
}

#[derive(Clone)]
struct Car {
    id: VehicleId,
    steering: f32,
}

impl Script for Car {
    fn before_step(&mut self, world: &mut World, controls: Controls) -> Result<()> {
        let mut car = world.vehicle_mut(self.id)?;
        // A key is all or nothing, so the wheel turns gradually, and less at speed.
        let wanted = -controls.right / (1.0 + 0.08 * car.speed().abs());
        self.steering += (wanted - self.steering).clamp(-0.06, 0.06);
        let input = VehicleInput::default().throttle(controls.forward).steering(self.steering);
        Ok(car.set_input(input.handbrake(u8::from(controls.action).into()))?)
    }

    fn followed(&self, world: &World) -> Option<(DVec3, Option<Vec3>)> {
        let chassis = world.body(world.vehicle(self.id).ok()?.chassis()).ok()?;
        Some((chassis.position() + DVec3::Y, Some(chassis.rotation() * -Vec3::Z)))
    }

    fn status(&self, world: &World) -> String {
        let dials = |car: Vehicle<'_>| {
            format!("{:.0} km/h, gear {}, {:.0} rpm", 3.6 * car.speed().abs(), car.gear(), car.rpm())
        };
        world.vehicle(self.id).map(dials).unwrap_or_default()
    }
}

fn car() -> Result<Setup> {
    let mut world = World::new();
    let height = |x: f32, z: f32| {
        let distance = x.hypot(z);
        let rim = 0.02 * (distance - 90.0).max(0.0).powi(2);
        (0.06 * (distance - 35.0)).clamp(0.0, 2.0) * sin_cos(0.13 * x).0 * sin_cos(0.11 * z).1 + rim.min(25.0)
    };
    world.spawn(BodyDef::fixed().shape(hills(120, height)?))?;
    pyramid(&mut world, Vec3::new(0.0, 0.0, -22.0), 5, 0.8)?;
    world.spawn(fixed(8.0, 0.5, block(5.0, 0.3, 8.0)).rotation(Quat::from_rotation_x(0.2)))?;

    let hull = ShapeDef::new(block(1.7, 0.5, 4.0)).density(300.0);
    let cabin = ShapeDef::new(block(1.5, 0.5, 1.9)).offset([0.0, 0.5, 0.3]).density(30.0);
    let chassis = world.spawn(dynamic(0.0, 0.9, hull).shape(cabin))?;
    let front = VehicleWheelDef::new([-0.95, -0.05, -1.3]).max_steer(0.55).handbrake_share(0.0);
    let def = VehicleDef::new(chassis).axle(front).axle(VehicleWheelDef::new([-0.95, -0.05, 1.3]));
    let id = world.add_vehicle(def.drivetrain(DrivetrainDef::default()))?;
    Ok(Setup::new(world, 1.0, 6.5).script(Car { id, steering: 0.0 }))
}
