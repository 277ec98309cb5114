//! Keeping a step that is shorter than those around it from jolting the next.
//!
//! Stopping some small speed takes the same impulse however short the step is. Kept as a force and applied
//! through a longer step, that impulse would throw the body. So a short step only nudges the kept forces.

use rockslide_core::{Lanes, Wide};

use crate::tuning::{MAX_JOINT_DT, MAX_SMOOTHED_DT, MIN_SMOOTHED_DT, SMOOTHED_DT_DECAY};
use crate::{Params, Solve};

/// The smoothed time step after a step: the length of the longer recent steps.
pub fn next_smoothed_dt(smoothed_dt: f32, dt: f32) -> f32 {
    if dt > 0.0 {
        (smoothed_dt * SMOOTHED_DT_DECAY).at_least(dt.at_most(MAX_SMOOTHED_DT))
    } else {
        smoothed_dt
    }
}

impl<D: Solve> Params<D> {
    /// The time step that sets the stiffness of joints, so that their sag does not flicker with `dt`.
    pub(crate) fn rigid_dt(&self) -> f32 {
        self.smoothed_dt.at_most(MAX_JOINT_DT).at_least(self.dt)
    }

    /// The forces to keep, given those found in this step and those kept before it.
    #[inline(always)]
    pub(crate) fn blend_forces<L: Lanes, W: Wide<L>>(&self, mut found: W, kept: impl FnOnce() -> W) -> W {
        let share = self.dt / self.smoothed_dt.at_least(MIN_SMOOTHED_DT);
        if share < 1.0 {
            let kept = [kept()];
            let numbers = bytemuck::cast_slice_mut::<W, L>(std::slice::from_mut(&mut found));
            for (number, &kept) in numbers.iter_mut().zip(bytemuck::cast_slice::<W, L>(&kept)) {
                *number = kept + (*number - kept) * L::splat(share);
            }
        }
        found
    }
}
