//! What a step does for all vehicles: waking them, running them, and loading their chassis and their ground.

use rockslide_core::{Lanes, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::Twist;

use super::store::VehicleInfo;
use super::{MAX_WHEELS, WheelState};
use crate::state::State;
use crate::{Space, check};

/// The vehicles that a worker takes at once.
const BLOCK_LEN: usize = 32;
/// A body bears a wheel whose share of the vehicle is up to this many times its own mass.
const MAX_BURDEN: f32 = 100.0;

impl<D: Space> State<D> {
    /// Finds the loads of all wheels for a step of this length.
    pub fn drive_vehicles(&mut self, team: &Team, dt: f32, loads: &mut Vec<Twist<D>>) {
        if self.vehicles.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        let slots = 0..self.vehicles.ids.span() as u32;
        slots.clone().for_each(|slot| self.stir(slot));

        let (mut running, mut wheels) =
            (std::mem::take(&mut self.vehicles.running), std::mem::take(&mut self.vehicles.wheels));
        loads.resize(slots.len(), Twist::default());
        let parts = (
            chunks(loads, BLOCK_LEN),
            chunks(&mut running, BLOCK_LEN),
            chunks(&mut wheels, BLOCK_LEN * MAX_WHEELS),
        );
        team.for_each_part(parts, |block, (loads, running, wheels), _| {
            for (place, (running, wheels)) in
                running.iter_mut().zip(wheels.chunks_mut(MAX_WHEELS)).enumerate()
            {
                let slot = (block * BLOCK_LEN + place) as u32;
                if let Some(row) = self.chassis_of(slot).and_then(|body| self.bodies.row(body)) {
                    let wheels = &mut wheels[..self.vehicles.places(slot).len()];
                    loads[place] = self.drive_vehicle(slot, row, dt, running, wheels);
                }
            }
        });
        (self.vehicles.running, self.vehicles.wheels) = (running, wheels);

        for slot in slots {
            let Some(chassis) = self.chassis_of(slot) else { continue };
            self.add_load(chassis, loads[slot as usize]);
            self.vehicles.places(slot).for_each(|place| self.press_ground(slot, place));
        }
    }

    /// The chassis of the vehicle in a slot, if there is one and it is simulated.
    #[inline]
    fn chassis_of(&self, slot: u32) -> Option<u32> {
        let chassis = self.vehicles.ids.is_occupied(slot).then(|| self.vehicles.info[slot].chassis)?;
        (self.bodies.info[chassis].props.is_dynamic() && self.is_enabled(chassis)).then_some(chassis)
    }

    /// The body that a wheel stands on, unless that is gone.
    #[inline]
    pub(super) fn ground_of_wheel(&self, wheel: &WheelState<D>) -> Option<u32> {
        (wheel.touches() && self.shapes.ids.contains(wheel.shape)).then_some(wheel.body.slot)
    }

    /// Whether a body is too fast to fall asleep.
    #[inline]
    fn is_restless(&self, body: u32) -> bool {
        self.bodies.row(body).is_some_and(|row| {
            let dynamics = &self.bodies.awake.dynamics[row];
            self.bodies.awake.velocities[row].greatest_within(dynamics.reach)
                > dynamics.sleep_speed.at_least(0.0)
        })
    }

    /// Keeps a vehicle awake while it is driven or its ground moves, and its ground awake while it moves.
    fn stir(&mut self, slot: u32) {
        let Some(chassis) = self.chassis_of(slot) else { return };
        let (controls, is_restless) =
            (self.vehicles.running[slot as usize].controls, self.is_restless(chassis));
        let is_tank = self.vehicles.info[slot].props.tank_steering.get().is_some();
        let mut is_stirred = controls.throttle != 0.0 || (is_tank && controls.steering != 0.0);
        for place in self.vehicles.places(slot) {
            let wheel = &self.vehicles.wheels[place];
            is_stirred |= wheel.controls.drive_force != 0.0;
            if let Some(ground) = self.ground_of_wheel(wheel) {
                let belt = self.shapes.material(wheel.shape.slot, wheel.part).surface_velocity;
                is_stirred |= self.is_restless(ground) || belt.length_squared() > 0.0;
                if is_restless && self.bodies.info[ground].props.is_dynamic() {
                    self.wake(ground);
                }
            }
        }
        if is_stirred {
            self.wake(chassis);
        }
    }

    /// The share of a wheel's force that a body takes. All of it would fire a pebble through the floor.
    pub(super) fn bearing(&self, body: u32, vehicle: &VehicleInfo<D>) -> f32 {
        let [own, whole] = [body, vehicle.chassis].map(|body| self.bodies.info[body].mass.mass);
        (MAX_BURDEN * own * vehicle.wheel_count as f32 / whole).at_most(1.0)
    }

    /// Pushes back on dynamic ground. A sleeping vehicle still weighs on ground that is awake.
    #[inline]
    fn press_ground(&mut self, slot: u32, place: usize) {
        let wheel = &self.vehicles.wheels[place];
        let Some(body) = self.ground_of_wheel(wheel) else { return };
        if let Some(row) = self.bodies.row(body).filter(|&row| self.bodies.awake.is_dynamic[row] != 0) {
            let arm = wheel.point - self.bodies.awake.positions[row] - self.bodies.awake.masses[row].center;
            let force = wheel.force * -self.bearing(body, &self.vehicles.info[slot]);
            self.add_load(body, Twist::new(force, D::cross(arm, force)));
        }
    }

    /// Loads a body that is awake, without keeping it so.
    #[inline]
    fn add_load(&mut self, body: u32, load: Twist<D>) {
        if let Some(row) = self.bodies.row(body)
            && load.linear.magnitudes().fold(|a, b| a + b) + load.angular.magnitudes().fold(|a, b| a + b)
                <= check::MAX_EFFORT
        {
            self.bodies.awake.loads[row] = self.bodies.awake.loads[row].plus(load);
            self.bodies.are_loaded = 1;
        }
    }
}
