//! Vehicles coming, changing and going. One also goes with its chassis.

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Error, Handle, Lanes, Vector, stored};

use super::store::VehicleInfo;
use super::{
    Running, VehicleControls, VehicleId, VehicleProps, VehicleSlot, VehicleSpec, Vehicles, WheelControls,
    WheelProps,
};
use crate::rigid::Port;
use crate::space::Space;
use crate::store::BodySlot;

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

impl<D: Space> Vehicles<D> {
    pub fn edit(
        &mut self,
        rigid: &mut Port<'_, D>,
        edit: &VehicleEdit<'_, D>,
        made: &mut Vec<Handle>,
    ) -> Result<(), Error> {
        match *edit {
            VehicleEdit::Add(ref spec) => made.push(self.add(rigid, spec)?),
            VehicleEdit::Set(id, ref spec) => {
                let (slot, props) = (self.slot(id)?, checked(spec)?);
                if rigid.body_slot(spec.chassis)? != self.info[slot].chassis {
                    return Err(invalid("chassis", format_args!("{:?}", spec.chassis), "the vehicle's own"));
                }
                self.set(rigid, slot, props, spec);
            }
            VehicleEdit::Remove(id) => {
                let chassis = self.info[self.slot(id)?].chassis;
                self.wake(rigid, VehicleSlot::of(id));
                self.forget_body(rigid, chassis);
            }
            VehicleEdit::Controls(id, controls) => {
                let slot = self.slot(id)?;
                controls.validate()?;
                if std::mem::replace(&mut self.running[slot].controls, controls) != controls {
                    self.wake(rigid, slot);
                }
            }
            VehicleEdit::Wheel(id, wheel, controls) => {
                let slot = self.slot(id)?;
                check_range("wheel", wheel, 0, self.info[slot].wheel_count - 1)?;
                controls.validate()?;
                let wheel = &mut self.wheels[slot][wheel as usize];
                if std::mem::replace(&mut wheel.controls, controls) != controls {
                    self.wake(rigid, VehicleSlot::of(id));
                }
            }
            VehicleEdit::Gear(id, gear) => self.select_gear(rigid, self.slot(id)?, gear)?,
        }
        Ok(())
    }

    fn add(&mut self, rigid: &mut Port<'_, D>, spec: &VehicleSpec<'_, D>) -> Result<Handle, Error> {
        let (chassis, props) = (rigid.body_slot(spec.chassis)?, checked(spec)?);
        let kind = rigid.body_info(chassis).props.kind();
        if !rigid.body_info(chassis).props.is_dynamic() {
            return Err(invalid("the kind of a chassis", format_args!("{kind:?}"), "Dynamic"));
        }
        if self.of_body(chassis).is_some() {
            return Err(invalid(
                "chassis",
                format_args!("{:?}", spec.chassis),
                "a body that has no vehicle yet",
            ));
        }
        let handle = self.ids.allocate();
        let span = self.ids.span();
        self.info.grow_to(span);
        self.running.grow_to(span);

        self.of_bodies.grow_to(chassis.index() + 1);
        self.of_bodies[chassis] = handle.slot + 1;
        rigid.attach_to_body(chassis, Some(handle));
        self.set(rigid, VehicleSlot::of(handle), props, spec);
        Ok(handle)
    }

    /// Stores a checked spec. The wheels that it had keep turning.
    fn set(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: VehicleSlot,
        props: VehicleProps<D>,
        spec: &VehicleSpec<'_, D>,
    ) {
        let had_drivetrain = self.info[slot].props.drivetrain().is_some();
        self.set_wheel_count(slot, spec.wheels.len());
        self.info[slot] =
            VehicleInfo { props, chassis: BodySlot::of(spec.chassis), wheel_count: spec.wheels.len() as u32 };
        for (place, wheel) in spec.wheels.iter().enumerate() {
            self.wheel_props[slot][place] = *wheel;
            self.reach = self.reach.at_least(wheel.mount.length() + wheel.travel + wheel.radius);
        }
        let running = &mut self.running[slot];
        match props.drivetrain() {
            Some(drivetrain) if had_drivetrain => {
                running.gear = running.gear.min(drivetrain.gears.get().len() as i32)
            }
            Some(drivetrain) => (running.gear, running.rpm) = (1, drivetrain.rpms.get()[0]),
            None => *running = Running { controls: running.controls, ..Running::default() },
        }
        self.wake(rigid, slot);
    }

    fn select_gear(&mut self, rigid: &mut Port<'_, D>, slot: VehicleSlot, gear: i32) -> Result<(), Error> {
        let refusal = || invalid("the drivetrain of a vehicle given a gear", "absent", "present");
        let drivetrain = self.info[slot].props.drivetrain().ok_or_else(refusal)?;
        check_range("gear", gear, -1, drivetrain.gears.get().len() as i32)?;
        if self.running[slot].gear != gear {
            self.running[slot].shift(gear, drivetrain);
            self.wake(rigid, slot);
        }
        Ok(())
    }

    fn wake(&mut self, rigid: &mut Port<'_, D>, slot: VehicleSlot) {
        self.active.activate(slot);
        rigid.wake(self.info[slot].chassis);
    }
}

fn checked<D: Space>(spec: &VehicleSpec<'_, D>) -> Result<VehicleProps<D>, Error> {
    WheelProps::validate_all(&spec.wheels)?;
    spec.props.checked()
}
