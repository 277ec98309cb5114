//! Checking vehicles that may have come from hostile bytes.

use rockslide_core::Error;
use rockslide_core::error::check_range;

use super::{Running, Vehicles, WheelProps, WheelState};
use crate::check::{ensure, is_finite};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::footing::is_sound_footing;

impl<D: Space> Vehicles<D> {
    pub fn audit(&self, rigid: &Rigid<D>) -> Result<(), Error> {
        self.ids.audit()?;
        let span = self.ids.span();
        ensure!(
            [self.info.len(), self.running.len()] == [span; 2]
                && [self.wheel_props.len(), self.wheels.len()] == [span; 2]
                && self.of_bodies.iter().filter(|&&owner| owner != 0).count() == self.ids.len(),
            "the vehicles do not match their ids"
        );
        check_range("the reach of the wheels", self.reach, 0.0, 1e6)?;
        for slot in self.ids.all_slots() {
            let (info, running) = (&self.info[slot], self.running[slot]);
            let count = info.wheel_count as usize;
            ensure!(
                self.wheel_props.fits(slot, count) && self.wheels.fits(slot, count),
                "vehicle {slot} does not match its wheels"
            );
            self.wheels[slot].iter().try_for_each(|wheel| audit_wheel(rigid, wheel))?;
            if !self.ids.is_occupied(slot) {
                ensure!(
                    *info == Default::default() && running == Running::default(),
                    "slot {slot} is not empty"
                );
                continue;
            }
            info.props.checked()?;
            WheelProps::validate_all(self.props_of_wheels(slot))?;
            ensure!(
                info.chassis.index() < rigid.body_ids().span()
                    && rigid.body_ids().is_occupied(info.chassis)
                    && self.of_body(info.chassis) == Some(slot),
                "vehicle {slot} does not match its chassis"
            );
            running.controls.validate()?;
            let gears = info.props.drivetrain().map_or(0, |drivetrain| drivetrain.gears.get().len());
            check_range("gear", running.gear, -1, gears as i32)?;
            ensure!(is_finite(&running.shifting) && is_finite(&running.rpm), "engine {slot} is out of range");
        }
        Ok(())
    }
}

fn audit_wheel<D: Space>(rigid: &Rigid<D>, wheel: &WheelState<D>) -> Result<(), Error> {
    let forces = [wheel.spring_force, wheel.stop_force, wheel.ahead_force, wheel.side_force, wheel.coupling];
    let motion = [wheel.compression, wheel.steer_angle, wheel.angle, wheel.spin];
    let slips = [wheel.slip_ahead, wheel.slip_side];
    ensure!(
        is_sound_footing(rigid, wheel.shape, wheel.body, wheel.point, wheel.normal)
            && is_finite(&wheel.force)
            && forces.iter().chain(&motion).chain(&slips).all(is_finite),
        "the state of a wheel is out of range"
    );
    wheel.controls.validate()
}
