//! Cars that weave over a hilly height field.

use anyhow::{Result, ensure};
use rockslide::d3::{
    BodyDef, Geometry, Settings, ShapeDef, VehicleDef, VehicleId, VehicleInput, VehicleWheelDef, World,
};
use rockslide_scenes::DT;
use rockslide_scenes::movers::{FRAMES, Hills, car};

use super::{Benchmark, Setup, Workload};

pub const BENCHMARK: Benchmark =
    Benchmark { name: "vehicles", item: "vehicle", count: 200, frames: FRAMES, build };

struct Rally {
    world: World,
    hills: Hills,
    cars: Vec<VehicleId>,
}

fn build(Setup { count, threads }: Setup) -> Result<Box<dyn Workload>> {
    let (mut world, hills) =
        (World::with_settings(Settings::default().threads(threads))?, Hills::for_vehicles(count));
    let heights: Vec<f32> = hills.vertices().iter().map(|vertex| vertex[1]).collect();
    world.spawn(BodyDef::fixed().shape(Geometry::height_field(&heights, hills.samples, hills.cell)?))?;
    let [x, y, z] = car::SIZE;
    let body = BodyDef::dynamic().shape(ShapeDef::new(Geometry::cuboid(x, y, z)).density(car::DENSITY));
    let mut cars = Vec::new();
    for start in hills.starts(1.0) {
        let def = VehicleDef::new(world.spawn(body.clone().at(start))?).drive_force(car::DRIVE_FORCE);
        let wheels = car::MOUNTS.iter().zip([1.0, 1.0, 0.0, 0.0]);
        let def =
            wheels.fold(def, |def, (mount, steer)| def.wheel(VehicleWheelDef::new(mount).max_steer(steer)));
        cars.push(world.add_vehicle(def)?);
    }
    Ok(Box::new(Rally { world, hills, cars }))
}

impl Workload for Rally {
    fn frame(&mut self, frame: u32) -> Result<()> {
        for (place, &id) in self.cars.iter().enumerate() {
            let input = VehicleInput::default().throttle(1.0).steering(car::steer_angle(place, frame));
            self.world.vehicle_mut(id)?.set_input(input)?;
        }
        Ok(self.world.step(DT)?)
    }

    fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    fn outcome(&self) -> Result<String> {
        let centers = self.world.bodies().skip(1).map(|body| body.position().as_vec3().to_array());
        let driving = self.hills.count_within(2.0, centers);
        ensure!(driving == self.cars.len(), "only {driving} cars are on the ground");
        let speed = self.world.vehicles().map(|car| car.speed()).sum::<f32>() / driving as f32;
        Ok(format!("{driving} on the ground, at {speed:.1} m/s"))
    }
}
