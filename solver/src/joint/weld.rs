//! The turning of a weld, a servo or a drag: all angular axes locked, sprung or driven at once.

use rockslide_core::{Inertia, Lanes, Rotation, Vector, wide};

use super::give::{Drive, Give, Phase};
use super::socket::{Turn, TurnStart, Turning};
use crate::Solve;
use crate::group::Timing;

wide! {
    /// `spin = wanted spin - rate * (the turn from the target to frame b)`
    pub(super) struct Orient<D: Solve, L> {
        pub drive: Drive<L>,
        pub impulse: D::Angular<L>,
        pub wanted_spin: D::Angular<L>,
        mass: D::Inertia<L>,
        error: D::Angular<L>,
        bias: D::Angular<L>,
    }
}

impl<D: Solve, L: Lanes> Orient<D, L> {
    /// The spin that the motors of a start ask for.
    #[inline(always)]
    pub fn motor_spin(start: &TurnStart<D, L>) -> D::Angular<L> {
        Vector::from_axes(
            #[inline(always)]
            |axis| start.controls[axis].speed,
        )
    }

    #[inline(always)]
    pub fn set_error(&mut self, from_target: D::Rotation<L>) {
        self.error = from_target.turn();
    }

    #[inline(always)]
    pub fn set_response(&mut self, response: D::Inertia<L>) {
        self.mass =
            (response + Inertia::from_moments(Vector::uniform(self.drive.give.compliance))).inverted();
    }

    #[inline(always)]
    pub fn drive(
        &mut self,
        spin: D::Angular<L>,
        yielded: D::Angular<L>,
        cap: L,
        phase: &Phase<L>,
    ) -> D::Angular<L> {
        self.drive.update_bias(&mut self.bias, self.error, cap, phase);
        let mass = &self.mass;
        let overlooked = L::select(self.drive.is_rigid(), L::ONE, phase.overlooked(&self.drive.give));
        self.drive.solve(
            &mut self.impulse,
            spin - self.wanted_spin + self.bias - yielded * overlooked,
            #[inline(always)]
            |spin| mass.apply(spin),
            phase,
        )
    }
}

impl<D: Solve, L: Lanes> Turn<D, L> for Orient<D, L> {
    const SOFT_POINT: bool = true;

    #[inline(always)]
    fn new(start: &TurnStart<D, L>, _: &Timing) -> Self {
        Self { impulse: start.impulses[0], wanted_spin: Self::motor_spin(start), ..Self::default() }
    }

    #[inline(always)]
    fn aim(&mut self, turning: &mut Turning<D, L>) {
        turning.winding = Default::default();
        self.set_error(turning.relative);
        self.set_response(turning.response);
    }

    #[inline(always)]
    fn tune(&mut self, start: &TurnStart<D, L>, turning: &Turning<D, L>, timing: &Timing) {
        let response = turning.response.moments().greatest();
        self.drive = Drive::first_of(&start.controls[0], start.allowance.max_impulse, response, timing);
        self.set_response(turning.response);
    }

    #[inline(always)]
    fn torque(&self) -> D::Angular<L> {
        self.impulse
    }

    #[inline(always)]
    fn solve(
        &mut self,
        spin: D::Angular<L>,
        yielded: D::Angular<L>,
        _: &Turning<D, L>,
        cap: L,
        phase: &Phase<L>,
    ) -> D::Angular<L> {
        self.drive(spin, yielded, cap, phase)
    }

    fn locks(&mut self) -> Option<(usize, D::Angular<L>, &mut D::Angular<L>)> {
        L::any(self.drive.is_rigid()).then_some((D::SPIN_AXES, self.error, &mut self.impulse))
    }

    #[inline(always)]
    fn results(&self, _: &Give<L>) -> ([D::Angular<L>; 3], L::Mask) {
        ([self.impulse, Vector::zero(), Vector::zero()], L::ZERO.less(L::ZERO))
    }
}
