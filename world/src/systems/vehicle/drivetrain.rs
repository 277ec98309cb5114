//! From the throttle to a force at each wheel: the engine, the gearbox and the differential.

use rockslide_core::Lanes;

use super::tuning::{COUPLING_GAIN, COUPLING_MEMORY, MAX_FORCE, REVERSING_SPIN, RPM_PER_SPIN};
use super::{DrivetrainProps, Running};

/// A wheel, as the drivetrain sees it.
#[derive(Clone, Copy, Default)]
pub(super) struct Shaft {
    /// Its share of the torque. The shares add up to one.
    pub share: f32,
    pub spin: f32,
    /// The spin at which it would not slip.
    pub rolling_spin: f32,
    pub inertia: f32,
    /// Whether it turns by itself, without the vehicle's mass behind it.
    pub is_free: bool,
    /// See [`WheelState::coupling`](super::WheelState::coupling).
    pub coupling: f32,
    /// Receives its torque.
    pub torque: f32,
}

impl DrivetrainProps {
    /// The turns of the engine for one of the wheels; negative in reverse.
    fn ratio(&self, gear: i32) -> f32 {
        let own =
            if gear > 0 { self.gears.get()[gear as usize - 1] } else { gear as f32 * self.reverse_gear };
        own * self.final_drive
    }

    fn rpm_range(&self) -> [f32; 2] {
        let rpms = self.rpms.get();
        [rpms[0], rpms[rpms.len() - 1]]
    }

    /// The torque at an engine speed within the curve.
    fn torque_at(&self, rpm: f32) -> f32 {
        let (rpms, torques) = (self.rpms.get(), self.torques.get());
        let above = rpms.partition_point(|&point| point < rpm).clamp(1, rpms.len() - 1);
        let share = (rpm - rpms[above - 1]) / (rpms[above] - rpms[above - 1]);
        torques[above - 1] + (torques[above] - torques[above - 1]) * share
    }

    /// The gear that an automatic wants. It goes by the ground's speed, so that wheelspin does not fool it.
    fn wanted_gear(&self, gear: i32, throttle: f32, rolling_spin: f32) -> i32 {
        let share_in = |gear: i32| rolling_spin * self.ratio(gear) * RPM_PER_SPIN / self.rpm_range()[1];
        match gear {
            _ if gear >= 0 && throttle < 0.0 && rolling_spin < REVERSING_SPIN => -1,
            ..=0 if throttle > 0.0 && rolling_spin > -REVERSING_SPIN => 1,
            1.. if (gear as usize) < self.gears.get().len() && share_in(gear) > self.shift_up => gear + 1,
            2.. if share_in(gear) < self.shift_down && share_in(gear - 1) < 0.9 * self.shift_up => gear - 1,
            _ => gear,
        }
    }

    /// Runs for one step, and gives each shaft its torque. `load` is the vehicle's mass as an inertia at the
    /// wheels. Returns how much of the brake an automatic applies, because the throttle is against its motion.
    pub(super) fn run(&self, running: &mut Running, shafts: &mut [Shaft], load: f32, dt: f32) -> f32 {
        let mean = |of: fn(&Shaft) -> f32| shafts.iter().map(|shaft| shaft.share * of(shaft)).sum::<f32>();
        let (spin, mut throttle, mut brake) = (mean(|shaft| shaft.spin), running.controls.throttle, 0.0);
        if self.is_automatic != 0 {
            let gear = self.wanted_gear(running.gear, throttle, mean(|shaft| shaft.rolling_spin));
            if gear != running.gear && running.shifting <= 0.0 {
                running.shift(gear, self);
            }
            throttle *= running.gear.signum() as f32;
            brake = (-throttle).at_least(0.0);
        }
        let ([idle, limit], ratio, throttle) =
            (self.rpm_range(), self.ratio(running.gear), throttle.at_least(0.0));
        // Below its idle, the clutch slips.
        let rpm = if ratio == 0.0 { idle + throttle * (limit - idle) } else { spin * ratio * RPM_PER_SPIN };
        running.rpm = rpm.within(idle, limit);

        let mut torque = 0.0;
        if running.shifting <= 0.0 && ratio != 0.0 {
            // The limiter passes only the torque that takes the engine to its greatest speed within the step.
            let give =
                mean(|shaft| if shaft.is_free { shaft.share / shaft.inertia } else { 0.0 }) + 1.0 / load;
            let most = (limit - rpm).at_least(0.0) / (RPM_PER_SPIN * ratio * ratio * give * dt);
            torque = (throttle * self.torque_at(running.rpm)).at_most(most) * ratio;
        }
        running.shifting = (running.shifting - dt).at_least(0.0);
        shafts.iter_mut().for_each(|shaft| shaft.torque = shaft.share * torque);
        match self.differential {
            Self::LOCKED => couple(shafts, MAX_FORCE, dt),
            Self::LIMITED_SLIP => couple(shafts, self.slip_torque, dt),
            _ => shafts.iter_mut().for_each(|shaft| shaft.coupling = 0.0),
        }
        brake
    }
}

/// Moves torque from the faster driven wheels to the slower ones, up to a limit at any one.
fn couple(shafts: &mut [Shaft], limit: f32, dt: f32) {
    let driven = || shafts.iter().filter(|shaft| shaft.share > 0.0);
    let count = (driven().count() as f32).at_least(1.0);
    let [spin, bias] = [|shaft: &Shaft| shaft.spin, |shaft: &Shaft| shaft.coupling]
        .map(|of| driven().map(of).sum::<f32>() / count);
    // The stiffest coupling that is stable brings the lightest wheel to the mean in one step.
    let stiffness = driven().fold(f32::MAX, |least, shaft| least.at_most(shaft.inertia)) / dt;
    let wanted = |shaft: &Shaft| shaft.coupling - bias + stiffness * (spin - shaft.spin);
    let scale =
        limit / driven().fold(limit.at_least(1e-30), |most, shaft| most.at_least(wanted(shaft).abs()));
    for shaft in shafts.iter_mut().filter(|shaft| shaft.share > 0.0) {
        let (torque, kept) = (scale * wanted(shaft), shaft.coupling - bias);
        shaft.torque += torque;
        shaft.coupling = COUPLING_MEMORY * (kept + COUPLING_GAIN * (torque - kept));
    }
}

impl Running {
    /// Only a shift between forward gears takes time: any other is made at a standstill.
    pub(super) fn shift(&mut self, gear: i32, drivetrain: &DrivetrainProps) {
        self.shifting = if self.gear > 0 && gear > 0 { drivetrain.shift_time } else { 0.0 };
        self.gear = gear;
    }
}
