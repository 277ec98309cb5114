//! What a step does for all vehicles: waking them, running them, and loading their chassis and their ground.

use rockslide_core::{Lanes, Vector};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::Wrench;

use super::store::VehicleInfo;
use super::tuning::MAX_BURDEN;
use super::{MAX_WHEELS, Running, VehicleSlot, Vehicles, WheelState};
use crate::check;
use crate::rigid::{Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};
use crate::systems::active::Trigger;

/// The vehicles that a worker takes at once.
const BLOCK_LEN: usize = 32;

/// The memory that vehicles reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct VehicleScratch<D: Space> {
    /// The busy vehicles, ascending.
    slots: Vec<VehicleSlot>,
    /// For each of them whose chassis is awake.
    outcomes: Vec<Outcome<D>>,
}

crate::store::heap::heap!(VehicleScratch<D> { slots outcomes });

#[derive(Clone, Copy, Default)]
struct Outcome<D: Space> {
    running: Running,
    load: Wrench<D>,
    wheels: [WheelState<D>; MAX_WHEELS],
}

impl<D: Space> Vehicles<D> {
    /// Finds the loads of all wheels for a step of this length.
    pub fn drive(&mut self, rigid: &mut Port<'_, D>, team: &Team, dt: f32, scratch: &mut VehicleScratch<D>) {
        if self.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        let VehicleScratch { slots, outcomes } = scratch;
        self.list_busy(rigid, slots);
        let awake = rigid.awake_bodies().len();
        slots.iter().for_each(|&slot| self.keep_awake(rigid, slot));
        if rigid.awake_bodies().len() > awake {
            self.list_busy(rigid, slots);
        }

        outcomes.resize(slots.len(), Outcome::default());
        team.for_each_part(chunks(outcomes, BLOCK_LEN), |block, outcomes, _| {
            for (outcome, &slot) in outcomes.iter_mut().zip(&slots[block * BLOCK_LEN..]) {
                if let Some(row) = rigid.row(self.info[slot].chassis) {
                    let places = self.places(slot);
                    let wheels = &mut outcome.wheels[..places.len()];
                    wheels.copy_from_slice(&self.wheels[places]);
                    outcome.running = self.running[slot];
                    outcome.load = self.drive_one(rigid, slot, row, dt, &mut outcome.running, wheels);
                }
            }
        });
        for (outcome, &slot) in outcomes.iter().zip(slots.iter()) {
            let (chassis, places) = (self.info[slot].chassis, self.places(slot));
            if rigid.row(chassis).is_some() {
                self.running[slot] = outcome.running;
                self.wheels[places.clone()].copy_from_slice(&outcome.wheels[..places.len()]);
                add_load(rigid, chassis, outcome.load);
            }
            places.for_each(|place| self.press_ground(rigid, slot, place));
        }
    }

    /// Lists the busy vehicles that are simulated, ascending.
    fn list_busy(&mut self, rigid: &Rigid<D>, slots: &mut Vec<VehicleSlot>) {
        let mut active = std::mem::take(&mut self.active);
        active.hear(rigid.news());
        active.sift(|slot| self.is_busy(rigid, slot), |slot| self.triggers(rigid, slot), slots);
        self.active = active;
        slots.retain(|&slot| self.chassis_of(rigid, slot).is_some());
    }

    /// Whether a step may have anything to do for the vehicle in a slot, if there is one.
    pub fn is_busy(&self, rigid: &Rigid<D>, slot: VehicleSlot) -> bool {
        let is_awake = |body: BodySlot| rigid.row(body).is_some();
        let wheels = || self.wheels[self.places(slot)].iter();
        self.ids.is_occupied(slot)
            && (is_awake(self.info[slot].chassis)
                || wheels().filter_map(|wheel| ground_of_wheel(rigid, wheel)).any(is_awake)
                || self.is_driven(rigid, slot))
    }

    /// What can make a parked vehicle busy, apart from its own edits.
    fn triggers(&self, rigid: &Rigid<D>, slot: VehicleSlot) -> impl Iterator<Item = Trigger> {
        let chassis = self.ids.is_occupied(slot).then(|| self.info[slot].chassis);
        let wheels = self.wheels[self.places(slot)].iter();
        let grounds =
            wheels.filter_map(|wheel| ground_of_wheel(rigid, wheel).map(|_| ShapeSlot::of(wheel.shape)));
        grounds.map(Trigger::Shape).chain(chassis.map(Trigger::Body))
    }

    /// Whether its driver, the game or a conveyor turns a vehicle's wheels.
    fn is_driven(&self, rigid: &Rigid<D>, slot: VehicleSlot) -> bool {
        let controls = self.running[slot].controls;
        let is_tank = self.info[slot].props.tank_steering.get().is_some();
        let is_on_belt = |wheel: &WheelState<D>| {
            ground_of_wheel(rigid, wheel).is_some()
                && rigid.material(ShapeSlot::of(wheel.shape), wheel.part).surface_velocity.length_squared()
                    > 0.0
        };
        let mut wheels = self.wheels[self.places(slot)].iter();
        controls.throttle != 0.0
            || (is_tank && controls.steering != 0.0)
            || wheels.any(|wheel| wheel.controls.drive_force != 0.0 || is_on_belt(wheel))
    }

    /// The chassis of the vehicle in a slot, if there is one and it is simulated.
    #[inline]
    fn chassis_of(&self, rigid: &Rigid<D>, slot: VehicleSlot) -> Option<BodySlot> {
        let chassis = self.ids.is_occupied(slot).then(|| self.info[slot].chassis)?;
        (rigid.body_info(chassis).props.is_dynamic() && rigid.is_enabled(chassis)).then_some(chassis)
    }

    /// Keeps a vehicle awake while it is driven or its ground moves, and its ground awake while it moves.
    fn keep_awake(&mut self, rigid: &mut Port<'_, D>, slot: VehicleSlot) {
        let chassis = self.info[slot].chassis;
        let (is_moving, mut stays_awake) = (is_restless(rigid, chassis), self.is_driven(rigid, slot));
        for place in self.places(slot) {
            if let Some(ground) = ground_of_wheel(rigid, &self.wheels[place]) {
                stays_awake |= is_restless(rigid, ground);
                if is_moving && rigid.body_info(ground).props.is_dynamic() {
                    rigid.wake(ground);
                }
            }
        }
        if stays_awake {
            rigid.wake(chassis);
        }
    }

    /// Pushes back on dynamic ground. A sleeping vehicle still weighs on ground that is awake.
    #[inline]
    fn press_ground(&mut self, rigid: &mut Port<'_, D>, slot: VehicleSlot, place: usize) {
        let wheel = &self.wheels[place];
        let Some(body) = ground_of_wheel(rigid, wheel) else { return };
        if let Some(row) = rigid.row(body).filter(|&row| rigid.awake_bodies().is_dynamic[row] != 0) {
            let arm = wheel.point
                - rigid.awake_bodies().positions[row]
                - rigid.awake_bodies().inverse_masses[row].center;
            let force = wheel.force * -bearing(rigid, body, &self.info[slot]);
            add_load(rigid, body, Wrench::new(force, D::cross(arm, force)));
        }
    }
}

/// The body that a wheel stands on, unless that is gone.
#[inline]
pub(super) fn ground_of_wheel<D: Space>(rigid: &Rigid<D>, wheel: &WheelState<D>) -> Option<BodySlot> {
    (wheel.touches() && rigid.shape_ids().contains(wheel.shape)).then_some(BodySlot::of(wheel.body))
}

/// Whether a body is too fast to fall asleep.
#[inline]
fn is_restless<D: Space>(rigid: &Rigid<D>, body: BodySlot) -> bool {
    rigid.row(body).is_some_and(|row| {
        let dynamics = &rigid.awake_bodies().dynamics[row];
        rigid.awake_bodies().velocities[row].greatest_within(dynamics.reach)
            > dynamics.sleep_speed.at_least(0.0)
    })
}

/// The share of a wheel's force that a body takes. All of it would fire a pebble through the floor.
pub(super) fn bearing<D: Space>(rigid: &Rigid<D>, body: BodySlot, vehicle: &VehicleInfo<D>) -> f32 {
    let [own, whole] = [body, vehicle.chassis].map(|body| rigid.body_info(body).mass.mass);
    (MAX_BURDEN * own * vehicle.wheel_count as f32 / whole).at_most(1.0)
}

/// Loads a body that is awake, without keeping it so.
#[inline]
fn add_load<D: Space>(rigid: &mut Port<'_, D>, body: BodySlot, load: Wrench<D>) {
    if let Some(row) = rigid.row(body)
        && load.linear.magnitudes().fold(|a, b| a + b) + load.angular.magnitudes().fold(|a, b| a + b)
            <= check::MAX_EFFORT
    {
        rigid.add_load(row, load);
    }
}
