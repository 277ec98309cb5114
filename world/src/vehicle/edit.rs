//! Vehicles coming, changing and going. One also goes with its chassis.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Error, Handle, Lanes, Vector, stored};

use super::store::VehicleInfo;
use super::{
    MAX_WHEELS, Running, VehicleControls, VehicleId, VehicleProps, VehicleSpec, WheelControls, WheelState,
};
use crate::Space;
use crate::state::State;

/// A change to the vehicles.
#[derive(Clone, Debug)]
pub enum VehicleEdit<'a, D: Space> {
    /// Makes one on a body.
    Add(VehicleSpec<'a, D>),
    /// Replaces the settings and wheels of one.
    Set(VehicleId, VehicleSpec<'a, D>),
    /// Removes one, and leaves its chassis.
    Remove(VehicleId),
    /// Replaces what its driver does.
    Controls(VehicleId, VehicleControls),
    /// Replaces what the game adds at one wheel.
    Wheel(VehicleId, u32, WheelControls),
    /// Selects a gear.
    Gear(VehicleId, i32),
}

stored!([D: Space] struct VehicleSpec<'_, D> { chassis, props, wheels });
stored!([D: Space] enum VehicleEdit<'_, D> {
    Add(spec),
    Set(id, spec),
    Remove(id),
    Controls(id, controls),
    Wheel(id, wheel, controls),
    Gear(id, gear),
});

impl<D: Space> State<D> {
    pub fn edit_vehicles(&mut self, edit: &VehicleEdit<'_, D>, made: &mut Vec<Handle>) -> Result<(), Error> {
        match *edit {
            VehicleEdit::Add(ref spec) => made.push(self.add_vehicle(spec)?),
            VehicleEdit::Set(id, ref spec) => {
                let (slot, props) = (self.vehicles.slot(id)?, checked(spec)?);
                if self.body_slot(spec.chassis)? != self.vehicles.info[slot].chassis {
                    return Err(invalid("chassis", format_args!("{:?}", spec.chassis), "the vehicle's own"));
                }
                self.store_vehicle(slot, props, spec);
            }
            VehicleEdit::Remove(id) => {
                let chassis = self.vehicles.info[self.vehicles.slot(id)?].chassis;
                self.wake_vehicle(id.0.slot);
                self.vehicles.forget_body(chassis);
            }
            VehicleEdit::Controls(id, controls) => {
                let slot = self.vehicles.slot(id)?;
                controls.validate()?;
                if std::mem::replace(&mut self.vehicles.running[slot as usize].controls, controls) != controls
                {
                    self.wake_vehicle(slot);
                }
            }
            VehicleEdit::Wheel(id, wheel, controls) => {
                let places = self.vehicles.places(self.vehicles.slot(id)?);
                check_range("wheel", wheel as usize, 0, places.len() - 1)?;
                controls.validate()?;
                let wheel = &mut self.vehicles.wheels[places.start + wheel as usize];
                if std::mem::replace(&mut wheel.controls, controls) != controls {
                    self.wake_vehicle(id.0.slot);
                }
            }
            VehicleEdit::Gear(id, gear) => self.select_gear(self.vehicles.slot(id)?, gear)?,
        }
        Ok(())
    }

    fn add_vehicle(&mut self, spec: &VehicleSpec<'_, D>) -> Result<Handle, Error> {
        let (chassis, props) = (self.body_slot(spec.chassis)?, checked(spec)?);
        let kind = self.bodies.info[chassis].props.kind();
        if !self.bodies.info[chassis].props.is_dynamic() {
            return Err(invalid("the kind of a chassis", format_args!("{kind:?}"), "Dynamic"));
        }
        if self.vehicles.of_body(chassis).is_some() {
            return Err(invalid(
                "chassis",
                format_args!("{:?}", spec.chassis),
                "a body that has no vehicle yet",
            ));
        }
        let vehicles = &mut self.vehicles;
        let handle = vehicles.ids.allocate();
        let span = vehicles.ids.span();
        vehicles.info.grow_to(span);
        vehicles.running.resize(span, Running::default());
        vehicles.wheel_props.grow_to(span * MAX_WHEELS);
        vehicles.wheels.resize(span * MAX_WHEELS, WheelState::default());
        vehicles.of_bodies.grow_to(chassis as usize + 1);
        vehicles.of_bodies[chassis] = handle.slot + 1;
        self.store_vehicle(handle.slot, props, spec);
        Ok(handle)
    }

    /// Stores a checked spec. The wheels that it had keep turning.
    fn store_vehicle(&mut self, slot: u32, props: VehicleProps<D>, spec: &VehicleSpec<'_, D>) {
        let vehicles = &mut self.vehicles;
        let (old, had_drivetrain) = (vehicles.places(slot), vehicles.info[slot].props.drivetrain().is_some());
        vehicles.clear_wheels(old.start + spec.wheels.len()..old.end);
        vehicles.info[slot] =
            VehicleInfo { props, chassis: spec.chassis.0.slot, wheel_count: spec.wheels.len() as u32 };
        for (place, wheel) in (old.start as u32..).zip(spec.wheels.iter()) {
            vehicles.wheel_props[place] = *wheel;
            vehicles.reach = vehicles.reach.at_least(wheel.mount.length() + wheel.travel + wheel.radius);
        }
        let running = &mut vehicles.running[slot as usize];
        match props.drivetrain() {
            Some(drivetrain) if had_drivetrain => {
                running.gear = running.gear.min(drivetrain.gears.get().len() as i32)
            }
            Some(drivetrain) => (running.gear, running.rpm) = (1, drivetrain.rpms.get()[0]),
            None => *running = Running { controls: running.controls, ..Running::default() },
        }
        self.wake_vehicle(slot);
    }

    fn select_gear(&mut self, slot: u32, gear: i32) -> Result<(), Error> {
        let refusal = || invalid("the drivetrain of a vehicle given a gear", "absent", "present");
        let drivetrain = self.vehicles.info[slot].props.drivetrain().ok_or_else(refusal)?;
        check_range("gear", gear, -1, drivetrain.gears.get().len() as i32)?;
        if self.vehicles.running[slot as usize].gear != gear {
            self.vehicles.running[slot as usize].shift(gear, drivetrain);
            self.wake_vehicle(slot);
        }
        Ok(())
    }

    fn wake_vehicle(&mut self, slot: u32) {
        self.wake(self.vehicles.info[slot].chassis);
    }
}

fn checked<D: Space>(spec: &VehicleSpec<'_, D>) -> Result<VehicleProps<D>, Error> {
    check_range("the number of wheels", spec.wheels.len(), 1, MAX_WHEELS)?;
    spec.wheels.iter().try_for_each(|wheel| wheel.validate())?;
    spec.props.checked()
}
