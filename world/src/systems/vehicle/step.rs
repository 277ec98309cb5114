//! What a step does for all vehicles: waking them, giving their wheels to the solver, and reading those back.

use rockslide_core::{Lanes, Vector};
use rockslide_jobs::{Team, each};
use rockslide_solver::{Twist, Wheel};

use super::drive::Bench;
use super::roll::roll;
use super::tracks::turn_with_tracks;

use super::{Running, VehicleSlot, Vehicles, WheelState};
use crate::rigid::{Port, Rigid, StepPort};
use crate::space::Space;
use crate::store::heap::heap;
use crate::store::{BodySlot, ShapeSlot, lists_for};
use crate::systems::active::Trigger;
use crate::systems::footing::add_rows;

/// The vehicles that a worker takes at once.
const BLOCK_LEN: usize = 32;

/// The memory that vehicles reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct VehicleScratch<D: Space> {
    /// The busy vehicles, ascending.
    slots: Vec<VehicleSlot>,
    blocks: Vec<Block<D>>,
}

/// What a worker found for some vehicles.
#[derive(Default)]
struct Block<D: Space> {
    /// Each with the velocity that a rider gives its chassis, if it has one.
    running: Vec<(Running, Option<Twist<D>>)>,
    wheels: Vec<WheelState<D>>,
    /// For each of those that touches.
    rows: Vec<Wheel<D>>,
    bench: Bench<D>,
}

heap!(VehicleScratch<D> { slots blocks });
heap!(Block<D> { running wheels rows bench });

impl<D: Space> Vehicles<D> {
    /// Wakes vehicles and their ground for each other.
    pub fn begin_step(&mut self, rigid: &mut Port<'_, D>, dt: f32, scratch: &mut VehicleScratch<D>) {
        scratch.slots.clear();
        if self.ids.len() > 0 && dt > 0.0 {
            self.list_busy(rigid, &mut scratch.slots);
            scratch.slots.iter().for_each(|&slot| self.keep_awake(rigid, slot));
        }
    }

    /// Runs the awake vehicles for a step of this length, and adds the rows of their wheels.
    pub fn add_wheels(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        team: &Team,
        dt: f32,
        scratch: &mut VehicleScratch<D>,
    ) {
        if self.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        let (VehicleScratch { slots, blocks }, world) = (scratch, &***rigid);
        self.list_busy(world, slots);
        slots.retain(|&slot| world.row(self.info[slot].chassis).is_some());
        let blocks = lists_for(blocks, slots.len().div_ceil(BLOCK_LEN));
        team.for_each_part(each(blocks), |block, Block { running, wheels, rows, bench }, _| {
            running.clear();
            wheels.clear();
            rows.clear();
            for &slot in slots[block * BLOCK_LEN..].iter().take(BLOCK_LEN) {
                let (row, mut own, first) = (
                    world.row(self.info[slot].chassis).unwrap_or_default(),
                    self.running[slot],
                    wheels.len(),
                );
                wheels.extend_from_slice(self.wheels_of(slot));
                let velocity =
                    self.drive_one(world, (slot, row), dt, (&mut own, &mut wheels[first..]), rows, bench);
                running.push((own, velocity));
            }
        });
        for (block, slots) in blocks.iter().zip(slots.chunks(BLOCK_LEN)) {
            let (mut wheels, mut rows) = (block.wheels.as_slice(), block.rows.iter());
            for (&slot, &(running, velocity)) in slots.iter().zip(&block.running) {
                let (chassis, count) = (self.info[slot].chassis, self.info[slot].wheel_count as usize);
                let own = wheels.split_off(..count).unwrap_or_default();
                self.running[slot] = running;
                self.wheels[slot][..count].copy_from_slice(own);
                if let Some((row, velocity)) = rigid.row(chassis).zip(velocity) {
                    rigid.set_velocity(row, velocity);
                }
                for (wheel, &rows) in own.iter().filter(|wheel| wheel.touches()).zip(&mut rows) {
                    add_rows(rigid, [BodySlot::of(wheel.body), chassis], rows);
                }
            }
        }
    }

    /// After the solver: notes what became of the wheels on the ground.
    pub fn roll(&mut self, rigid: &StepPort<'_, D>, dt: f32, scratch: &VehicleScratch<D>) {
        let mut solved = rigid.wheels().iter();
        for &slot in &scratch.slots {
            let (info, count) = (&self.info[slot], self.info[slot].wheel_count as usize);
            let (wheels, props) = (&mut self.wheels[slot][..count], &self.wheel_props[slot][..count]);
            for ((wheel, props), rows) in
                wheels.iter_mut().zip(props).filter(|(wheel, _)| wheel.touches()).zip(&mut solved)
            {
                roll(wheel, props, rows, info.top_rim_speed(rigid, rows.report.speeds[0]), dt);
            }
            turn_with_tracks(wheels, props);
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
        let wheels = || self.wheels_of(slot).iter();
        self.ids.is_occupied(slot)
            && !rigid.is_paused(self.info[slot].chassis)
            && (is_awake(self.info[slot].chassis)
                || wheels().filter_map(|wheel| ground_of_wheel(rigid, wheel)).any(is_awake)
                || self.is_driven(rigid, slot))
    }

    /// What can make a parked vehicle busy, apart from its own edits.
    fn triggers(&self, rigid: &Rigid<D>, slot: VehicleSlot) -> impl Iterator<Item = Trigger> {
        let chassis = self.ids.is_occupied(slot).then(|| self.info[slot].chassis);
        let wheels = self.wheels_of(slot).iter();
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
        let mut wheels = self.wheels_of(slot).iter();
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

    /// Keeps a vehicle awake while it is driven or its ground moves. On dynamic ground, both are awake or neither.
    fn keep_awake(&mut self, rigid: &mut Port<'_, D>, slot: VehicleSlot) {
        let (chassis, wheels) = (self.info[slot].chassis, self.wheels_of(slot));
        let grounds = || wheels.iter().filter_map(|wheel| ground_of_wheel(rigid, wheel));
        let is_dynamic = |rigid: &Rigid<D>, body: BodySlot| rigid.body_info(body).props.is_dynamic();
        let is_stirred = grounds().any(|ground| match is_dynamic(rigid, ground) {
            true => rigid.row(ground).is_some() && rigid.row(chassis).is_none(),
            false => is_restless(rigid, ground),
        });
        if is_stirred || self.is_driven(rigid, slot) {
            rigid.wake(chassis);
        }
        for wheel in wheels {
            if let Some(ground) = ground_of_wheel(rigid, wheel)
                && is_dynamic(rigid, ground)
                && rigid.row(ground).is_none()
                && rigid.row(chassis).is_some()
            {
                rigid.wake(ground);
            }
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
