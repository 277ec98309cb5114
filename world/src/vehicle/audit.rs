//! Checking vehicles that may have come from hostile bytes.

use rockslide_core::Error;
use rockslide_core::error::check_range;

use super::{MAX_WHEELS, Running, WheelState};
use crate::Space;
use crate::audit::{ensure, is_finite};
use crate::state::State;

impl<D: Space> State<D> {
    pub fn audit_vehicles(&self) -> Result<(), Error> {
        let vehicles = &self.vehicles;
        vehicles.ids.audit()?;
        let span = vehicles.ids.span();
        ensure!(
            [vehicles.info.len(), vehicles.running.len()] == [span; 2]
                && [vehicles.wheel_props.len(), vehicles.wheels.len()] == [span * MAX_WHEELS; 2]
                && vehicles.info.iter().all(|info| info.wheel_count as usize <= MAX_WHEELS)
                && vehicles.of_bodies.iter().filter(|&&owner| owner != 0).count() == vehicles.ids.len(),
            "the vehicles do not match their ids"
        );
        check_range("the reach of the wheels", vehicles.reach, 0.0, 1e6)?;
        for slot in 0..span as u32 {
            let (info, running) = (&vehicles.info[slot], vehicles.running[slot as usize]);
            if !vehicles.ids.is_occupied(slot) {
                ensure!(
                    *info == Default::default() && running == Running::default(),
                    "slot {slot} is not empty"
                );
                continue;
            }
            info.props.checked()?;
            vehicles.props_of_wheels(slot).try_for_each(|wheel| wheel.validate())?;
            ensure!(
                info.wheel_count > 0
                    && (info.chassis as usize) < self.bodies.ids.span()
                    && self.bodies.ids.is_occupied(info.chassis)
                    && vehicles.of_body(info.chassis) == Some(slot),
                "vehicle {slot} does not match its chassis"
            );
            running.controls.validate()?;
            let gears = info.props.drivetrain().map_or(0, |drivetrain| drivetrain.gears.get().len());
            check_range("gear", running.gear, -1, gears as i32)?;
            ensure!(is_finite(&running.shifting) && is_finite(&running.rpm), "engine {slot} is out of range");
        }
        vehicles.wheels.iter().try_for_each(|wheel| self.audit_wheel(wheel))
    }

    fn audit_wheel(&self, wheel: &WheelState<D>) -> Result<(), Error> {
        let forces =
            [wheel.spring_force, wheel.stop_force, wheel.ahead_force, wheel.side_force, wheel.coupling];
        let motion = [wheel.compression, wheel.steer_angle, wheel.angle, wheel.spin];
        let slips = [wheel.slip_ahead, wheel.slip_side, wheel.creep_ahead, wheel.creep_side];
        ensure!(
            self.is_sound_footing(wheel.shape, wheel.body, wheel.point, wheel.normal)
                && is_finite(&wheel.force)
                && forces.iter().chain(&motion).chain(&slips).all(is_finite),
            "the state of a wheel is out of range"
        );
        wheel.controls.validate()
    }
}
