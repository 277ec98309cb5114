//! The softness of a joint's rows, be they rigid, sprung or driven, and a row over several axes at once.

use std::f32::consts::TAU;

use rockslide_core::{Lanes, Vector, Wide, wide};

use super::{Control, Spring, Strength};
use crate::group::Timing;
use crate::softness::Softness;
use crate::tuning::{
    MAX_COMPLIANCE, MAX_JOINT_RATE, MAX_SPRING_RESISTANCE, MIN_IMPLICIT_SHARE, SATURATED_SHARE,
};

/// The frequency of a rigid row at substeps of length `h`.
pub(crate) fn rigid_hertz(h: f32) -> f32 {
    MAX_JOINT_RATE / h
}

/// Which of a substep's two iterations is running: the solve, which has a bias, or the relax, which has none.
#[derive(Clone, Copy)]
pub(super) struct Phase<L: Lanes> {
    /// Whether the bodies are about to move, so that errors count.
    pub correcting: bool,
    pub inverse_h: L,
    /// The softness of locks and limits.
    pub rigid: Softness<L>,
    /// The scale for limits, which differs from that for locks in a braced joint.
    pub limit_scale: L,
}

impl<L: Lanes> Phase<L> {
    /// The share of a lock's accumulated impulse that this iteration takes away.
    #[inline(always)]
    pub fn impulse_scale(&self) -> L {
        L::ONE - self.rigid.mass_scale
    }

    /// Soft locks leave some velocity error behind. This is the share of it that a row leaves out of its own `J v`:
    /// one for a row as stiff as the locks, and zero for a motor.
    #[inline(always)]
    pub fn yield_share(&self, softness: &Softness<L>) -> L {
        (softness.bias_rate * self.rigid.bias_rate.inverse_or_zero()).at_most(L::ONE)
    }
}

impl<L: Lanes> Softness<L> {
    #[inline(always)]
    pub fn rigid(strength: &Strength<L>, timing: &Timing) -> Self {
        let hertz = strength.hertz.at_most(L::splat(timing.joint_hertz));
        Softness::new(hertz, strength.damping_ratio, L::splat(timing.h))
    }

    /// `impulse = -h (k (error + lead h speed) + c speed)`, with the speed that results.
    ///
    /// A lead of one is the implicit step, which is always stable but damps. A lead of zero keeps the
    /// energy. So the lead grows from zero to one as the period shrinks toward the substep.
    #[inline(always)]
    pub fn spring(spring: &Spring<L>, inverse_effective_mass: L, timing: &Timing) -> Self {
        let (h, most) = (L::splat(timing.h), L::splat(timing.joint_hertz * TAU * timing.h));
        let omega = spring.hertz * L::splat(TAU) * h;
        let stiffness =
            (omega * omega + spring.stiffness * inverse_effective_mass * h * h).at_most(most * most);
        let damping = omega.at_most(most) * spring.damping_ratio * L::splat(2.0)
            + spring.damping * inverse_effective_mass * h;
        let lead = (stiffness * L::splat(4.0)).within(L::splat(MIN_IMPLICIT_SHARE), L::ONE);
        let resistance = (damping + lead * stiffness).at_most(L::splat(MAX_SPRING_RESISTANCE));
        let (inverse, in_hertz) = (resistance.inverse_or_zero(), spring.hertz.greater(L::ZERO));
        let forceful = L::select(inverse.greater(L::ZERO), L::ONE, L::ZERO);
        Self {
            bias_rate: stiffness * inverse * L::splat(timing.inverse_h),
            mass_scale: L::select(in_hertz, resistance / (L::ONE + resistance), forceful),
            compliance: L::select(
                in_hertz,
                L::ZERO,
                (inverse_effective_mass * inverse).at_most(L::splat(MAX_COMPLIANCE)),
            ),
        }
    }

    /// The new accumulated impulse. `speed` includes the part for the error.
    #[inline(always)]
    pub fn solve<V: Vector<L>>(&self, impulse: V, speed: V, mass: impl Fn(V) -> V) -> V {
        (impulse - mass(speed + impulse * self.compliance)) * self.mass_scale
    }
}

impl<L: Lanes> Spring<L> {
    #[inline(always)]
    pub(super) fn exists(&self) -> L::Mask {
        (self.hertz + self.stiffness + self.damping).greater(L::ZERO)
    }

    /// The same spring in force units. Unlike one that follows a changing mass, it cannot gain energy.
    #[inline(always)]
    pub(super) fn for_mass(&self, mass: L) -> Self {
        let omega = self.hertz * L::splat(TAU);
        Self {
            stiffness: self.stiffness + mass * omega * omega,
            damping: self.damping + mass * omega * (self.damping_ratio + self.damping_ratio),
            ..Self::default()
        }
    }
}

wide! {
    /// All linear or all angular axes as one row, whose impulse is capped by its length.
    pub(super) struct Drive<L> {
        pub softness: Softness<L>,
        pub max_impulse: L,
        /// One if it is a lock, and so has the softness of the phase.
        rigid: L,
    }
}

impl<L: Lanes> Drive<L> {
    #[inline(always)]
    pub fn lock(max_impulse: L) -> Self {
        Self { softness: Softness::NONE, max_impulse, rigid: L::ONE }
    }

    #[inline(always)]
    pub fn motor(control: &Control<L>, timing: &Timing) -> Self {
        Self { softness: Softness::NONE, max_impulse: control.max_motor * L::splat(timing.h), rigid: L::ZERO }
    }

    #[inline(always)]
    pub fn spring(control: &Control<L>, inverse_effective_mass: L, timing: &Timing) -> Self {
        let max_impulse =
            L::select(control.spring.exists(), control.max_spring * L::splat(timing.h), L::ZERO);
        Self {
            softness: Softness::spring(&control.spring, inverse_effective_mass, timing),
            max_impulse,
            rigid: L::ZERO,
        }
    }

    /// A lock if the control is locked, else its spring if it has one, else its motor. None exceeds `max_lock`.
    #[inline(always)]
    pub fn first_of(control: &Control<L>, max_lock: L, inverse_effective_mass: L, timing: &Timing) -> Self {
        let mut soft = Self::choose(
            control.spring.exists(),
            Self::spring(control, inverse_effective_mass, timing),
            Self::motor(control, timing),
        );
        soft.max_impulse = soft.max_impulse.at_most(max_lock);
        Self::choose(control.low.equal(control.high), Self::lock(max_lock), soft)
    }

    #[inline(always)]
    pub fn is_rigid(&self) -> L::Mask {
        self.rigid.greater(L::ZERO)
    }

    #[inline(always)]
    pub fn acts(&self) -> L::Mask {
        self.max_impulse.greater(L::ZERO)
    }

    /// `bias = bias_rate C`. A spring keeps it for both iterations, which solve one equation.
    #[inline(always)]
    pub fn update_bias<V: Vector<L>>(&self, bias: &mut V, error: V, max_correction: L, phase: &Phase<L>) {
        *bias = if phase.correcting {
            let correction = (error * phase.rigid.bias_rate).capped(max_correction);
            V::choose(self.is_rigid(), correction, error * self.softness.bias_rate)
        } else {
            V::choose(self.is_rigid(), V::zero(), *bias)
        };
    }

    /// Updates the accumulated impulse, and returns its change.
    #[inline(always)]
    pub fn solve<V: Vector<L>>(
        &self,
        impulse: &mut V,
        speed: V,
        mass: impl Fn(V) -> V,
        phase: &Phase<L>,
    ) -> V {
        let softness = Softness::choose(self.is_rigid(), phase.rigid, self.softness);
        let total = softness.solve(*impulse, speed, mass).capped(self.max_impulse);
        total - std::mem::replace(impulse, total)
    }
}

/// Whether an impulse is clear of its cap, so that its row can be relied on to hold.
#[inline(always)]
pub(super) fn has_reserve<L: Lanes, V: Vector<L>>(impulse: V, max_impulse: L) -> L::Mask {
    impulse.length_squared().less(max_impulse * max_impulse * L::splat(SATURATED_SHARE))
}
