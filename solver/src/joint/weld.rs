//! The turning of a weld, a servo or a drag: all angular axes locked, sprung or driven at once.
//!
//! ```text
//! C = log(qA^-1 qB), a rotation vector   J v = wB - wA, in frame a   K = W + compliance
//! ```
//!
//! `W` is the angular inverse effective mass while the point holds; see [`socket`](super::socket).

use rockslide_core::{Inertia, Lanes, Rotation, Vector, wide};

use super::drive::{Drive, Phase};
use super::socket::{Turn, TurnStart, Turning};
use crate::Solve;
use crate::group::Timing;
use crate::softness::Softness;

wide! {
    /// `spin = wanted spin - rate * (the turn from the target to frame b)`
    pub(super) struct Orient<D: Solve, L> {
        pub drive: Drive<L>,
        pub impulse: D::Angular<L>,
        pub wanted_spin: D::Angular<L>,
        effective_mass: D::Inertia<L>,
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
    pub fn set_inverse_effective_mass(&mut self, inverse_effective_mass: D::Inertia<L>) {
        self.effective_mass = (inverse_effective_mass
            + Inertia::from_moments(Vector::uniform(self.drive.softness.compliance)))
        .inverted();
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
        let mass = &self.effective_mass;
        let yield_share = L::select(self.drive.is_rigid(), L::ONE, phase.yield_share(&self.drive.softness));
        self.drive.solve(
            &mut self.impulse,
            spin - self.wanted_spin + self.bias - yielded * yield_share,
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
    fn update_jacobians(&mut self, turning: &mut Turning<D, L>) {
        turning.winding = Default::default();
        self.set_error(turning.relative);
        self.set_inverse_effective_mass(turning.inverse_effective_mass);
    }

    #[inline(always)]
    fn tune(&mut self, start: &TurnStart<D, L>, turning: &Turning<D, L>, timing: &Timing) {
        let inverse_effective_mass = turning.inverse_effective_mass.moments().greatest();
        self.drive =
            Drive::first_of(&start.controls[0], start.allowance.max_impulse, inverse_effective_mass, timing);
        self.set_inverse_effective_mass(turning.inverse_effective_mass);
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
    fn results(&self, _: &Softness<L>) -> ([D::Angular<L>; 3], L::Mask) {
        ([self.impulse, Vector::zero(), Vector::zero()], L::ZERO.less(L::ZERO))
    }
}
