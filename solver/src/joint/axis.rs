//! The rows of one coordinate: its limits, its motor and its spring.

use rockslide_core::{Lanes, wide};

use super::drive::Phase;
use super::passes::{HeldRow, LockVisitor};
use super::{Control, Spring};
use crate::group::Timing;
use crate::softness::Softness;
use crate::tuning::EASING_SPIN;
use crate::{Solve, Wrench};

/// What a joint allows each of its limits.
#[derive(Clone, Copy)]
pub(super) struct Allowance<L: Lanes> {
    pub max_impulse: L,
    pub max_correction: L,
    /// A lower cap on the correction while the joint eases in, and infinite afterwards.
    pub easing_speed: L,
}

wide! {
    /// `low <= position <= high`, with one impulse that is positive at `low` and negative at `high`.
    pub(super) struct Limit<L> {
        pub position: L,
        pub impulse: L,
        pub max_impulse: L,
        low: L,
        high: L,
        max_correction: L,
    }
}

impl<L: Lanes> Limit<L> {
    #[inline(always)]
    pub fn new(control: &Control<L>, allowance: &Allowance<L>, impulse: L) -> Self {
        let Allowance { max_impulse, max_correction, easing_speed } = *allowance;
        let (low, high) = (control.low, control.high);
        let max_correction = L::select(low.equal(high), max_correction, max_correction.at_most(easing_speed));
        Self { position: L::ZERO, impulse, max_impulse, low, high, max_correction }
    }

    #[inline(always)]
    pub fn is_lock(&self) -> L::Mask {
        self.low.equal(self.high)
    }

    #[inline(always)]
    pub fn exists(&self) -> L::Mask {
        self.low.greater(L::splat(f32::MIN)) | self.high.less(L::splat(f32::MAX))
    }

    /// Whether it is so far outside that the cap on its correction still binds.
    #[inline(always)]
    pub fn is_far_outside(&self, rigid: &Softness<L>) -> L::Mask {
        ((self.low - self.position).at_least(self.position - self.high) * rigid.bias_rate)
            .greater(self.max_correction)
    }

    /// Makes it return to its range gently for the rest of the step, where `mask` says.
    #[inline(always)]
    pub fn ease_turn(&mut self, mask: L::Mask) {
        self.slow_to(L::select(mask, L::splat(EASING_SPIN), self.max_correction));
    }

    /// Caps its correction for the rest of the step. NaN is no cap.
    #[inline(always)]
    pub fn slow_to(&mut self, speed: L) {
        self.max_correction = L::select(speed.less(self.max_correction), speed, self.max_correction);
    }

    /// Visits it if it is a lock, or if it bears a load and is not easing in.
    pub fn visit<D: Solve>(
        &mut self,
        jacobian: [Wrench<D, L>; 2],
        rigid: &Softness<L>,
        visit: LockVisitor<'_, D, L>,
    ) {
        if L::any(self.is_lock() | (!self.impulse.equal(L::ZERO) & !self.is_far_outside(rigid))) {
            let at_low = (self.position - self.low).less(self.high - self.position);
            let offset = self.position - L::select(at_low, self.low, self.high);
            let sign = L::select(self.is_lock(), L::ZERO, L::select(at_low, L::ONE, -L::ONE));
            let inside = (offset * sign).greater(L::ZERO);
            let (error, room) = (L::select(inside, L::ZERO, offset), L::select(inside, offset, L::ZERO));
            self.impulse += visit(HeldRow { jacobian, error, room, impulse: self.impulse, sign });
        }
    }

    /// The speed that a lock wants.
    #[inline(always)]
    pub fn correction(&self, phase: &Phase<L>) -> L {
        ((self.low - self.position) * phase.rigid.bias_rate).within(-self.max_correction, self.max_correction)
    }

    /// The fastest approach to an end that has this much room, and the scale of its row.
    /// With room to spare it may just reach the end in one substep. Without, it is pushed back.
    #[inline(always)]
    fn approach(&self, room: L, phase: &Phase<L>) -> (L, L) {
        let inside = room.greater(L::ZERO) & !self.is_lock();
        let correction = (room * phase.rigid.bias_rate).within(-self.max_correction, self.max_correction);
        (L::select(inside, room * phase.inverse_h, correction), L::select(inside, L::ONE, phase.limit_scale))
    }

    /// The nearest speed that keeps within the limits.
    #[inline(always)]
    fn allowed(&self, speed: L, phase: &Phase<L>) -> L {
        let down = self.approach(self.position - self.low, phase).0;
        speed.within(-down, self.approach(self.high - self.position, phase).0)
    }

    /// The new accumulated impulse: the sum of two inequalities, `C = position - low >= 0` with `lambda >= 0` and
    /// `C = high - position >= 0` with `lambda <= 0`. Each is `lambda = mass_scale (lambda - m (J v + bias))`.
    /// An infinite end gives infinity or NaN, which the clamps turn to zero.
    #[inline(always)]
    pub fn wanted(&self, speed: L, mass: L, phase: &Phase<L>) -> L {
        let (down, low_scale) = self.approach(self.position - self.low, phase);
        let (up, high_scale) = self.approach(self.high - self.position, phase);
        let push = ((self.impulse - mass * (speed + down)) * low_scale).at_least(L::ZERO);
        let pull = ((self.impulse - mass * (speed - up)) * high_scale).at_most(L::ZERO);
        (push + pull).within(-self.max_impulse, self.max_impulse)
    }
}

wide! {
    /// A coordinate with all its rows.
    pub(super) struct Axis<L> {
        pub limit: Limit<L>,
        /// `K = J M^-1 Jt`, with the joint's locks eliminated.
        inverse_effective_mass: L,
        effective_mass: L,
        pub motor_impulse: L,
        motor_speed: L,
        max_motor: L,
        pub spring_impulse: L,
        softness: Softness<L>,
        target: L,
        spring_bias: L,
        max_spring: L,
    }
}

impl<L: Lanes> Axis<L> {
    /// The impulses are those of the limit, the motor and the spring.
    #[inline(always)]
    pub fn new(control: &Control<L>, allowance: &Allowance<L>, impulses: [L; 3], timing: &Timing) -> Self {
        let mut limit = Limit::new(control, allowance, impulses[0]);
        limit.impulse = L::select(limit.exists(), limit.impulse, L::ZERO);
        let (h, moves) = (L::splat(timing.h), !limit.is_lock());
        let max_motor = L::select(moves, control.max_motor * h, L::ZERO);
        let max_spring = L::select(moves & control.spring.exists(), control.max_spring * h, L::ZERO);
        Self {
            limit,
            motor_impulse: impulses[1].within(-max_motor, max_motor),
            motor_speed: control.speed,
            max_motor,
            spring_impulse: impulses[2].within(-max_spring, max_spring),
            target: control.target,
            max_spring,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn set_inverse_effective_mass(&mut self, inverse_effective_mass: L) {
        (self.inverse_effective_mass, self.effective_mass) =
            (inverse_effective_mass, inverse_effective_mass.inverse_or_zero());
    }

    /// Call it once the effective mass is known.
    #[inline(always)]
    pub fn tune_spring(&mut self, spring: &Spring<L>, timing: &Timing) {
        if L::any(self.max_spring.greater(L::ZERO)) {
            self.softness = Softness::spring(spring, self.inverse_effective_mass, timing);
        }
    }

    #[inline(always)]
    pub fn impulse(&self) -> L {
        self.limit.impulse + self.motor_impulse + self.spring_impulse
    }

    #[inline(always)]
    pub fn acts(&self) -> L::Mask {
        self.limit.exists() | (self.max_motor + self.max_spring).greater(L::ZERO)
    }

    /// Solves the spring, the motor and last the limits, where `active`. Returns the change of impulse.
    ///
    /// The spring is a soft row on `C = position - target`. The motor is `J v = motor_speed`, with `|lambda|` at most
    /// `max_motor`. `yielded` is the part of `J v` that the softness of the joint's locks left behind.
    #[inline(always)]
    pub fn solve(&mut self, speed: L, yielded: L, active: L::Mask, phase: &Phase<L>) -> L {
        let mut change = L::ZERO;
        let sprung = active & self.max_spring.greater(L::ZERO);
        if L::any(sprung) {
            if phase.correcting {
                self.spring_bias = (self.limit.position - self.target) * self.softness.bias_rate;
            }
            let mass = (self.inverse_effective_mass + self.softness.compliance).inverse_or_zero();
            let wanted = self.softness.solve(
                self.spring_impulse,
                speed + self.spring_bias - yielded * phase.yield_share(&self.softness),
                #[inline(always)]
                |speed| mass * speed,
            );
            let wanted = wanted.within(-self.max_spring, self.max_spring);
            replace_where(sprung, &mut self.spring_impulse, wanted, &mut change);
        }
        let driven = active & self.max_motor.greater(L::ZERO);
        if L::any(driven) {
            // The motor stops at a limit by itself. Otherwise a strong one would force a light body through.
            let excess =
                speed + self.inverse_effective_mass * change - self.limit.allowed(self.motor_speed, phase);
            let wanted =
                (self.motor_impulse - self.effective_mass * excess).within(-self.max_motor, self.max_motor);
            replace_where(driven, &mut self.motor_impulse, wanted, &mut change);
        }
        let limited = active & self.limit.exists();
        if L::any(limited) {
            let wanted = self.limit.wanted(
                speed - yielded + self.inverse_effective_mass * change,
                self.effective_mass,
                phase,
            );
            replace_where(limited, &mut self.limit.impulse, wanted, &mut change);
        }
        change
    }
}

#[inline(always)]
fn replace_where<L: Lanes>(mask: L::Mask, impulse: &mut L, wanted: L, change: &mut L) {
    *change = L::select(mask, *change + (wanted - *impulse), *change);
    *impulse = L::select(mask, wanted, *impulse);
}
