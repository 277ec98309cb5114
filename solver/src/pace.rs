//! Keeping a step that is shorter than those around it from jolting the next.
//!
//! Stopping some small speed takes the same impulse however short the step is. Kept as a force and applied
//! through a longer step, that impulse would throw the body. So a short step only nudges the kept forces.

use rockslide_core::{Lanes, Wide};

use crate::{Params, Solve};

/// Each step, the pace falls toward a shorter time step by this factor.
const FADE: f32 = 0.98;
/// A step longer than this is a hitch, and is remembered only as this long.
const LONGEST_PACE: f32 = 0.1;
/// Joints stay as stiff as steps of this length allow, however slow the pace.
const LONGEST_RIGID_PACE: f32 = 1.0 / 30.0;
/// Steps this short are slow motion, which may end at any time.
const SHORTEST_PACE: f32 = 1.0 / 240.0;

/// The pace after a step: the length of the longer recent steps.
pub fn next_pace(pace: f32, dt: f32) -> f32 {
    if dt > 0.0 { (pace * FADE).at_least(dt.at_most(LONGEST_PACE)) } else { pace }
}

impl<D: Solve> Params<D> {
    /// The time step that sets the stiffness of joints, so that their sag does not flicker with `dt`.
    pub(crate) fn rigid_dt(&self) -> f32 {
        self.pace.at_most(LONGEST_RIGID_PACE).at_least(self.dt)
    }

    /// The forces to keep, given those found in this step and those kept before it.
    #[inline(always)]
    pub(crate) fn steadied<L: Lanes, W: Wide<L>>(&self, mut found: W, kept: impl FnOnce() -> W) -> W {
        let share = self.dt / self.pace.at_least(SHORTEST_PACE);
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
