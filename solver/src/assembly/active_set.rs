//! Which rows the system holds, and which stay at a bound: a limit with room to spare, a motor at its cap.
//!
//! A row's two bodies alone give the first guess. If the solution then proves some guesses wrong by a speed that
//! matters, they are all changed and the system is solved again. This is block principal pivoting.

use rockslide_core::{Doubles, Lanes};

use crate::Solve;
use crate::group::Context;
use crate::joint::{Role, Row};
use crate::tuning::{
    EXPLAINED_STRETCH, LEAST_STRETCH_SLOPS, MAX_ELASTIC_SLOPS, STILL_SLOPS, STILL_SPIN, WRONG_SLOPS,
    WRONG_SPIN,
};

impl<D: Solve, L: Lanes> Row<'_, D, L> {
    /// Sets up the equations of a substep, and guesses whether they hold.
    #[inline(always)]
    pub(super) fn begin(&mut self, context: &Context<'_, D>) {
        self.aim(context.timing, context.time_left);
        if self.shape.role == Role::Hold {
            self.add_bias();
        }
        for (axis, term) in self.axes.iter().zip(self.terms.iter_mut()) {
            term.effort = Self::kept(self.run, term) - term.weight * (axis.speed - term.target);
        }
        if !self.shape.is_bounded {
            return;
        }
        self.run.yielding = L::ONE / (L::ONE + self.terms[0].weight * self.run.inverse_mass);
        let (mut last, mut guess, mut squared) = ([L::ZERO; 3], [L::ZERO; 3], L::ZERO);
        for (offset, (axis, term)) in self.axes.iter().zip(self.terms.iter()).enumerate() {
            last[offset] = term.impulse;
            guess[offset] = term.impulse + (term.effort - term.impulse) * self.run.yielding;
            squared += (axis.speed - term.target) * (axis.speed - term.target);
        }
        // A row that has just been let go is still, and would be taken up again for no reason but rounding.
        let still = if self.shape.is_angular { STILL_SPIN } else { STILL_SLOPS * context.step.params.slop };
        let (was_clear, is_clear) = (self.clamp(&mut last), self.clamp(&mut guess));
        self.run.engaged =
            L::select(is_clear & (was_clear | squared.greater(L::splat(still * still))), L::ONE, L::ZERO);
        for (offset, term) in self.terms.iter_mut().enumerate() {
            (term.impulse, term.debt) = (L::select(is_clear, last[offset], guess[offset]), term.excess);
        }
    }

    /// A firm hold springs back only by about the stretch that its force explains. An error that came about in
    /// another way stores no energy, and is [closed](super::close) on the positions.
    #[inline(always)]
    fn add_bias(&mut self) {
        let ([error, stretch], firmness) = (self.harden(), self.run.firmness);
        let explained = (stretch * L::splat(EXPLAINED_STRETCH)
            + firmness.slop * L::splat(LEAST_STRETCH_SLOPS))
        .at_most(firmness.slop * L::splat(MAX_ELASTIC_SLOPS));
        let elastic = L::select(firmness.is_elastic.greater(L::ZERO), error, error.at_most(explained));
        let speed = (elastic * self.terms[0].rate).at_most(firmness.max_bias);
        if let [term] = self.terms {
            term.target -= L::select(term.error.less(L::ZERO), -speed, speed);
            return;
        }
        let rate = speed * error.inverse_or_zero();
        for term in self.terms.iter_mut() {
            term.target -= term.error * rate;
        }
    }

    /// Changes its guess in the lanes that go on to another round.
    #[inline(always)]
    pub(super) fn guess_again(&mut self, goes_on: L::Mask) {
        self.run.engaged = L::select(goes_on, self.run.next, self.run.engaged);
    }

    /// Adds its weights and efforts to its axes.
    #[inline(always)]
    pub(super) fn add_to_axes(&mut self) {
        let engaged = self.run.is_engaged();
        for (axis, term) in self.axes.iter_mut().zip(self.terms.iter()) {
            if self.shape.is_bounded {
                axis.weight += L::select(engaged, term.weight, L::ZERO);
                axis.effort += L::select(engaged, term.effort, term.impulse - term.debt);
            } else {
                (axis.weight, axis.effort) = (axis.weight + term.weight, axis.effort + term.effort);
            }
        }
    }

    /// Takes its impulses from the change of its axes' speeds, and adds them to the axes' efforts. Returns where its
    /// guess was wrong.
    #[inline(always)]
    pub(super) fn take_solution(
        &mut self,
        changes: &[L::Double],
        may_let_go: [L::Mask; 2],
        slop: f32,
    ) -> L::Mask {
        let may_let_go = may_let_go[usize::from(self.shape.role == Role::Hold)];
        let (mut wanted, mut is_wrong) = ([L::ZERO; 3], L::ZERO.less(L::ZERO));
        for ((wanted, term), &change) in wanted.iter_mut().zip(self.terms.iter()).zip(changes) {
            *wanted = (L::Double::widen(term.effort) - L::Double::widen(term.weight) * change).narrow();
        }
        if self.shape.is_bounded {
            let (engaged, inverse_mass, mut clamped) = (self.run.is_engaged(), self.run.inverse_mass, wanted);
            let is_clear = self.clamp(&mut clamped);
            let (mut excess, mut inward) = (L::ZERO, L::ZERO);
            for (offset, term) in self.terms.iter_mut().enumerate() {
                term.excess = L::select(engaged & may_let_go, wanted[offset] - clamped[offset], L::ZERO);
                excess += term.excess.abs();
                let change = (wanted[offset] - term.impulse) * self.run.yielding;
                inward += match self.shape.len {
                    1 => ((term.impulse + change).within(self.run.low, self.run.high) - term.impulse).abs(),
                    _ => -change * term.impulse * self.run.high.inverse_or_zero(),
                };
                wanted[offset] = L::select(engaged, clamped[offset], term.impulse);
            }
            let error = L::select(engaged, excess, inward.at_most(self.run.high - self.run.low));
            let most = if self.shape.is_angular { WRONG_SPIN } else { WRONG_SLOPS * slop };
            is_wrong =
                (error * inverse_mass).greater(L::splat(most)) & self.run.exists() & !self.run.is_free();
            let stays = engaged & (is_clear | !may_let_go);
            self.run.next = L::select(stays | !engaged & is_wrong, L::ONE, L::ZERO);
        }
        for ((axis, term), wanted) in self.axes.iter_mut().zip(self.terms.iter_mut()).zip(wanted) {
            term.impulse = wanted;
            axis.effort += wanted;
        }
        is_wrong
    }
}
