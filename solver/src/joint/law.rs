//! The one law of all rows, and how locks, limits, motors, springs and drives are cases of it:
//!
//! ```text
//! lambda = clamp(kept - weight (J v - target), low, high)
//! ```
//!
//! `v` is the velocity that results. For a spring `k` with the damper `c`, over a substep `h`, that is the implicit
//! step with `weight = h (c + h k)` and `target = -k C / (c + h k)`. A motor keeps its last impulse, so that it does
//! not creep: this is an augmented Lagrangian.
//!
//! A *run* is one row, or the rows of all linear or all angular axes, whose impulse is capped by its length.

use std::f32::consts::TAU;

use rockslide_core::{Lanes, wide};

use super::{Axis, Control, Spring, Strength};
use crate::Solve;
use crate::group::{Context, Timing};
use crate::tuning::{
    BRAKING_SHARE, DRIVE_SLOPS, DRIVE_SPIN, EASING_SPIN, HARDENING_SLOPS, LIMIT_DAMPING, LOCK_RELAXATION,
    LOCK_STIFFNESS, MAX_DAMPER_WEIGHT, MAX_KEPT_SLOPS, MAX_SLOPS_CORRECTED, MAX_STRAIN, MAX_TURN_CORRECTED,
    MIN_IMPLICIT_SHARE, MOTOR_WEIGHT, SATURATED_SHARE,
};

/// Stands for an end that a range does not have. It is far enough to be ignored, and near enough for any arithmetic.
const NO_END: f32 = 1e12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// A lock, or a pair of limits.
    Hold,
    Motor,
    /// A spring, or a drive to a position.
    Spring,
}

impl Role {
    /// Zero in the lanes that have no such row.
    #[inline(always)]
    pub(super) fn max_effort<L: Lanes>(self, control: &Control<L>, strength: L) -> L {
        let is_limited = control.low.greater(L::splat(f32::MIN)) | control.high.less(L::splat(f32::MAX));
        match self {
            Self::Hold => L::select(is_limited, strength, L::ZERO),
            Self::Motor => L::select(control.is_lock(), L::ZERO, control.max_motor),
            Self::Spring => {
                L::select(control.spring.exists() & !control.is_lock(), control.max_spring, L::ZERO)
            }
        }
    }
}

/// What is the same in all lanes of a run.
#[derive(Clone, Copy)]
pub(crate) struct RunShape {
    /// Its first axis, its number of rows, and its first term.
    pub axis: usize,
    pub len: usize,
    pub term: usize,
    /// Its first axis among the joint's controls and efforts.
    pub control: usize,
    pub role: Role,
    pub is_angular: bool,
    /// Whether any lane's impulse has a bound.
    pub is_bounded: bool,
}

/// That of a contact's point.
pub(crate) const CONTACT_SHAPE: RunShape =
    RunShape { axis: 0, len: 1, term: 0, control: 0, role: Role::Hold, is_angular: false, is_bounded: true };

/// The masses that rigid rows are stiff against. Each is for linear rows, and then for angular ones.
#[derive(Clone, Copy)]
pub(crate) struct Scale<L: Lanes> {
    /// Those of the whole assembly.
    pub masses: [L; 2],
    /// How far a unit error moves the assembly's farthest part.
    pub reaches: [L; 2],
    /// How much heavier it is with what rests on it.
    pub burden: L,
    /// Those of the part that the joint moves.
    pub carried: [L; 2],
}

wide! {
    pub(crate) struct Run<L> {
        /// A [`RunShape`], as the bits of the first lane.
        shape: L,
        /// The bounds on the impulse. A run of several rows has only the upper one, on its length.
        pub low: L,
        pub high: L,
        /// One if the system holds its equation, and zero if its impulse stays at a bound.
        pub engaged: L,
        /// The same for the next round.
        pub next: L,
        /// `J M^-1 Jt` of its bodies alone, summed over its rows.
        pub inverse_mass: L,
        /// The share of a change of its effort that they would leave in its impulse.
        pub yielding: L,
        max: L,
        /// The most of its last impulse that it keeps.
        max_kept: L,
        pub firmness: Firmness<L>,
    }
}

wide! {
    /// How a hold treats its error.
    pub(crate) struct Firmness<L> {
        /// The cap on the speed at which it is corrected.
        pub max_correction: L,
        /// The same for a correction by its velocity, which keeps to a stride.
        pub max_bias: L,
        /// The inverse of the error at which it is twice as stiff. It is zero for a soft one.
        pub hardening: L,
        /// The error that moves the assembly's farthest part by a slop.
        pub slop: L,
        /// One if its force alone brings it back, as it is soft or may slip. Else that is done on the positions.
        pub is_elastic: L,
        /// One while it comes into new limits.
        pub easing: L,
        /// How much of its error has been closed in this step, and how much more is about to be.
        pub closed: L,
        pub wanted: L,
    }
}

impl<L: Lanes> Firmness<L> {
    #[inline(always)]
    pub fn spend(&mut self, lanes: L::Mask, share: L) {
        self.closed = L::select(lanes, self.closed + self.wanted * share, self.closed);
    }
}

wide! {
    /// One row of a run.
    pub(crate) struct Term<L> {
        pub impulse: L,
        pub weight: L,
        pub target: L,
        /// `kept - weight (J v - target)`, for the velocity before the solve.
        pub effort: L,
        /// What the last solve gave it beyond its bounds, which was too little for another round. The next one pays
        /// that back, as `debt`.
        pub excess: L,
        pub debt: L,
        /// How far a hold is from its range.
        pub error: L,
        /// The weight before any hardening.
        pub first_weight: L,
        /// The correcting speed per unit of error.
        pub rate: L,
        /// The limits of a hold or a motor. A spring is at rest at the first, and a drive brakes by the second.
        range: [L; 2],
        /// What a motor or a damper seeks.
        speed: L,
    }
}

impl<L: Lanes> Run<L> {
    #[inline(always)]
    pub fn new(shape: RunShape, max: L, control: &Control<L>, easing: L) -> Self {
        let is_hold = shape.role == Role::Hold;
        let is_bounded = L::any(max.less(L::splat(f32::INFINITY))) || is_hold && L::any(!control.is_lock());
        let RunShape { axis, len, term, control: index, role, is_angular, .. } = shape;
        let bits = axis | len << 4 | term << 8 | index << 16 | (role as usize) << 20;
        let bits = bits as u32 | u32::from(is_angular) << 22 | u32::from(is_bounded) << 23;
        let firmness =
            Firmness { easing: L::select(control.is_lock(), L::ZERO, easing), ..Firmness::default() };
        Self {
            shape: L::splat(f32::from_bits(bits)),
            low: -max,
            high: max,
            engaged: L::ONE,
            next: L::ONE,
            max,
            firmness,
            ..Self::default()
        }
    }

    #[inline(always)]
    pub fn shape(&self) -> RunShape {
        let bits = self.shape.as_slice()[0].to_bits() as usize;
        RunShape {
            axis: bits & 15,
            len: bits >> 4 & 15,
            term: bits >> 8 & 255,
            control: bits >> 16 & 15,
            role: [Role::Hold, Role::Motor, Role::Spring, Role::Spring][bits >> 20 & 3],
            is_angular: bits >> 22 & 1 != 0,
            is_bounded: bits >> 23 & 1 != 0,
        }
    }

    /// The run of a contact's point, in the lanes that have one.
    #[inline(always)]
    pub fn of_contact<D: Solve>(
        is_used: L::Mask,
        term: &mut Term<L>,
        scale: &Scale<L>,
        context: &Context<'_, D>,
    ) -> Self {
        let (control, never) =
            (Control { high: L::splat(NO_END), ..Control::default() }, L::splat(f32::INFINITY));
        let mut run = Self::new(CONTACT_SHAPE, L::select(is_used, never, L::ZERO), &control, L::ZERO);
        let max_correction = L::splat(context.timing.push_out_speed);
        let strength = Strength { hertz: never, max_force: never, max_correction, ..Strength::default() };
        term.tune(&mut run, &control, &strength, L::ZERO, scale, context);
        run
    }

    #[inline(always)]
    pub fn exists(&self) -> L::Mask {
        self.max.greater(L::ZERO)
    }

    #[inline(always)]
    pub fn is_engaged(&self) -> L::Mask {
        self.engaged.greater(L::ZERO)
    }

    /// Whether nothing bounds its impulse.
    #[inline(always)]
    pub fn is_free(&self) -> L::Mask {
        (self.high.at_most(-self.low)).equal(L::splat(f32::INFINITY))
    }
}

impl<L: Lanes> Term<L> {
    #[inline(always)]
    pub(super) fn new(impulse: L, control: &Control<L>) -> Self {
        let range = [control.low.at_least(L::splat(-NO_END)), control.high.at_most(L::splat(NO_END))];
        Self { impulse, range, ..Self::default() }
    }

    /// `local` is the inverse mass that a spring by frequency is tuned to.
    #[inline(always)]
    pub(super) fn tune<D: Solve>(
        &mut self,
        run: &mut Run<L>,
        control: &Control<L>,
        strength: &Strength<L>,
        local: L,
        scale: &Scale<L>,
        context: &Context<'_, D>,
    ) {
        let (shape, params, timing) = (run.shape(), context.step.params, context.timing);
        let (side, h) = (usize::from(shape.is_angular), L::splat(timing.h));
        let (mass, reach, never) = (scale.masses[side], scale.reaches[side], L::splat(f32::INFINITY));
        let motor_weight = mass * scale.burden * L::splat(MOTOR_WEIGHT);
        let max_kept = mass * scale.burden * L::splat(MAX_KEPT_SLOPS * params.slop * timing.h) / reach;
        *self = Self::new(self.impulse, control);
        match shape.role {
            Role::Hold => {
                let mut lag = L::splat(LOCK_RELAXATION.at_least(2.0 * timing.h))
                    * L::select(control.is_lock(), L::ONE, L::splat(LIMIT_DAMPING));
                let (mut stiffness, is_soft) = (mass * L::splat(LOCK_STIFFNESS), strength.hertz.less(never));
                if L::any(is_soft) {
                    let omega = strength.hertz.at_most(L::splat(NO_END)) * L::splat(TAU);
                    stiffness = L::select(is_soft, (omega * omega / local).at_most(stiffness), stiffness);
                    lag = L::select(is_soft, (strength.damping_ratio + strength.damping_ratio) / omega, lag);
                }
                (self.first_weight, self.rate) = (h * stiffness * (lag + h), L::ONE / (lag + h));
                let (stride, gentle) = if shape.is_angular {
                    (MAX_TURN_CORRECTED, EASING_SPIN)
                } else {
                    (MAX_SLOPS_CORRECTED * params.slop, params.push_out_speed)
                };
                let firmness = &mut run.firmness;
                firmness.max_correction = strength.max_correction.at_most(L::select(
                    firmness.easing.greater(L::ZERO),
                    L::splat(gentle),
                    never,
                ));
                firmness.max_bias = firmness.max_correction.at_most(L::splat(stride * timing.inverse_h));
                firmness.hardening =
                    L::select(is_soft, L::ZERO, reach * L::splat(1.0 / (HARDENING_SLOPS * params.slop)));
                firmness.slop = L::splat(params.slop) / reach;
                firmness.is_elastic = L::select(is_soft | run.max.less(never), L::ONE, L::ZERO);
            }
            Role::Motor => (self.weight, self.speed, run.max_kept) = (motor_weight, control.speed, max_kept),
            Role::Spring => {
                let (weight, rate) = control.spring.implicit(local, mass, timing);
                let is_drive = control.spring.stiffness.greater_eq(L::splat(Spring::DRIVE.stiffness));
                let inverse_mass = local.at_most(L::ONE / scale.carried[side]);
                let braking = (run.max * inverse_mass * L::splat(timing.inverse_h))
                    .within(L::splat(f32::MIN_POSITIVE), L::splat(NO_END));
                let fastest = if shape.is_angular { DRIVE_SPIN } else { DRIVE_SLOPS * params.slop };
                (self.weight, self.rate) = (L::select(is_drive, motor_weight, weight), rate);
                (self.range, self.speed) =
                    ([control.target, L::select(is_drive, braking, L::ZERO)], control.target_speed);
                (run.max_kept, run.firmness.max_correction) =
                    (L::select(is_drive, max_kept, L::ZERO), L::splat(fastest));
            }
        }
    }
}

impl<L: Lanes> Spring<L> {
    #[inline(always)]
    fn exists(&self) -> L::Mask {
        (self.hertz + self.stiffness + self.damping).greater(L::ZERO)
    }

    /// The weight and the rate of `impulse = -h (k (error + lead h speed) + c speed)`, with the speed that results.
    ///
    /// A lead of one is the implicit step, which is always stable but damps. A lead of zero keeps the energy. So the
    /// lead grows from zero to one as the period shrinks toward the substep. No spring is stiffer than a lock.
    #[inline(always)]
    fn implicit(&self, inverse_mass: L, whole_mass: L, timing: &Timing) -> (L, L) {
        let (h, omega, mass) =
            (L::splat(timing.h), self.hertz * L::splat(TAU), inverse_mass.inverse_or_zero());
        let (stiffness, damping) = (
            self.stiffness + mass * omega * omega,
            self.damping + mass * omega * (self.damping_ratio + self.damping_ratio),
        );
        let most = whole_mass * L::splat(LOCK_STIFFNESS);
        let share = L::select(stiffness.greater(most), most / stiffness, L::ONE);
        let (stiffness, damping) = (stiffness * share, damping * share.sqrt());
        let lead =
            (stiffness * inverse_mass * h * h * L::splat(4.0)).within(L::splat(MIN_IMPLICIT_SHARE), L::ONE);
        let resistance = damping + lead * h * stiffness;
        (
            (h * resistance).at_most(whole_mass * L::splat(MAX_DAMPER_WEIGHT)),
            stiffness * resistance.inverse_or_zero(),
        )
    }
}

/// A run with its axes and its terms.
pub(crate) struct Row<'a, D: Solve, L: Lanes> {
    pub shape: RunShape,
    pub run: &'a mut Run<L>,
    pub axes: &'a mut [Axis<D, L>],
    pub terms: &'a mut [Term<L>],
}

impl<D: Solve, L: Lanes> Row<'_, D, L> {
    #[inline(always)]
    pub fn is_lock(&self) -> L::Mask {
        self.terms[0].range[0].equal(self.terms[0].range[1]) & self.run.exists()
    }

    /// The length of a vector with one number of each term.
    #[inline(always)]
    pub fn length(&self, of: impl Fn(&Term<L>) -> L) -> L {
        if let [term] = &*self.terms {
            return of(term).abs();
        }
        let mut squared = L::ZERO;
        for term in self.terms.iter() {
            squared += of(term) * of(term);
        }
        squared.sqrt()
    }

    /// Sets the targets and the bounds for a substep that has this much of the step before it. A hold is left with
    /// its error, and with a target that lets it just reach a limit.
    #[inline(always)]
    pub fn aim(&mut self, timing: &Timing, time_left: f32) {
        let (run, h, inverse_h) = (&mut *self.run, L::splat(timing.h), L::splat(timing.inverse_h));
        for (axis, term) in self.axes.iter().zip(self.terms.iter_mut()) {
            let [low, high] = term.range;
            match self.shape.role {
                Role::Hold if self.shape.len > 1 || !self.shape.is_bounded => {
                    (term.error, term.target) =
                        (L::select(run.exists(), axis.position - low, L::ZERO), L::ZERO);
                }
                Role::Hold => {
                    let (ahead, is_lock) = (axis.position + h * axis.speed, low.equal(high));
                    let at_low = (ahead - low).less(high - ahead);
                    let offset = axis.position - L::select(at_low, low, high);
                    let has_room =
                        L::select(at_low, offset, -offset).greater(L::ZERO) & !is_lock | !run.exists();
                    term.error = L::select(has_room, L::ZERO, offset);
                    term.target = L::select(has_room, -offset * inverse_h, L::ZERO);
                    run.low = L::select(at_low & !is_lock, L::ZERO, -run.max);
                    run.high = L::select(at_low | is_lock, run.max, L::ZERO);
                }
                // It stops at a limit by itself, or a strong one would press on that for ever.
                Role::Motor => {
                    let [down, up] =
                        [(low - axis.position).at_most(L::ZERO), (high - axis.position).at_least(L::ZERO)];
                    term.target = term.speed.within(down * inverse_h, up * inverse_h);
                }
                Role::Spring => {
                    let (error, braking) = (axis.position - low, high);
                    let mut correction = -term.rate * error;
                    if L::any(braking.greater(L::ZERO)) {
                        // A drive arrives at the end of the step, unless it could then not stop: `v^2 = 2 a x`.
                        // It may have the speed that it sheds in half a step, as the target may be moving on.
                        let miss = error + term.speed * L::splat(time_left);
                        let shed = braking * h * L::splat(0.5 * timing.substeps as f32);
                        let most =
                            (braking * miss.abs() * L::splat(2.0 * BRAKING_SHARE) + shed * shed).sqrt();
                        let most = most.at_most(run.firmness.max_correction);
                        let wanted = (miss * L::splat(-1.0 / time_left)).within(-most, most);
                        correction = L::select(braking.greater(L::ZERO), wanted, correction);
                    }
                    term.target = term.speed + correction;
                }
            }
        }
    }

    /// Makes a hold stiffer with the fourth power of its error. So the error grows only with the fifth root of a load that
    /// far outweighs the assembly. Returns the length of the error, and the stretch that the last impulse explains.
    #[inline(always)]
    pub fn harden(&mut self) -> [L; 2] {
        let (error, impulse) = (self.length(|term| term.error), self.length(|term| term.impulse));
        let strain = (error * self.run.firmness.hardening).at_most(L::splat(MAX_STRAIN));
        let factor = L::ONE + (strain * strain) * (strain * strain);
        for term in self.terms.iter_mut() {
            term.weight = term.first_weight * factor;
        }
        [error, impulse * (self.terms[0].weight * self.terms[0].rate).inverse_or_zero()]
    }

    /// Makes a firm hold as stiff as any, so that one without an error does not yield to one with.
    #[inline(always)]
    pub fn harden_fully(&mut self) {
        let most = L::splat(1.0 + (MAX_STRAIN * MAX_STRAIN) * (MAX_STRAIN * MAX_STRAIN));
        for term in self.terms.iter_mut() {
            term.weight =
                term.first_weight * L::select(self.run.firmness.hardening.greater(L::ZERO), most, L::ONE);
        }
    }

    /// The part of a term's last impulse that its next one starts from.
    #[inline(always)]
    pub fn kept(run: &Run<L>, term: &Term<L>) -> L {
        term.impulse.within(-run.max_kept, run.max_kept)
    }

    /// Brings impulses within the bounds. Returns whether they were clear of them.
    #[inline(always)]
    pub fn clamp(&self, impulses: &mut [L; 3]) -> L::Mask {
        let (run, is_free) = (&*self.run, self.run.is_free());
        if self.shape.len == 1 {
            let wanted = impulses[0];
            impulses[0] = L::select(is_free, wanted, wanted.within(run.low, run.high));
            return wanted.greater(run.low) & wanted.less(run.high) | is_free;
        }
        let mut squared = L::ZERO;
        for &impulse in &impulses[..self.shape.len] {
            squared += impulse * impulse;
        }
        let length = squared.sqrt();
        let is_over = length.greater(run.high);
        for impulse in &mut impulses[..self.shape.len] {
            *impulse = L::select(
                run.exists(),
                L::select(is_over, *impulse * (run.high / length), *impulse),
                L::ZERO,
            );
        }
        length.less(run.high * L::splat(SATURATED_SHARE)) | is_free
    }
}
