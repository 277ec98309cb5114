//! The one equation that every row of a joint solves, be it rigid, sprung or driven.

use std::f32::consts::TAU;

use rockslide_core::{Lanes, Vector, Wide, wide};

use super::{Control, Spring, Strength};
use crate::group::Timing;
use crate::softness::Softness;

/// The highest frequency of a row, as a share of the substep rate.
///
/// Two sweeps a substep resist a sudden load only so stiffly. A row that is stiffer than that at rest
/// pushes back late, and so feeds the slow swaying of a heavy body on a light chain.
const RIGID_RATE: f32 = 0.25;

/// The frequency of a rigid row at substeps of length `h`.
pub(crate) fn rigid_hertz(h: f32) -> f32 {
    RIGID_RATE / h
}

/// Which of a substep's two sweeps is running.
#[derive(Clone, Copy)]
pub(super) struct Phase<L: Lanes> {
    /// Whether the bodies are about to move, so that errors count.
    pub correcting: bool,
    pub inverse_h: L,
    /// How locks and limits give.
    pub rigid: Give<L>,
    /// The scale for limits, which differs from that for locks in a braced joint.
    pub limit_scale: L,
}

impl<L: Lanes> Phase<L> {
    /// The share of a lock's impulse that this sweep gives back.
    #[inline(always)]
    pub fn leak(&self) -> L {
        L::ONE - self.rigid.scale
    }

    /// How much of what the locks yielded a row overlooks: all if it is as stiff as they, none if a motor.
    #[inline(always)]
    pub fn overlooked(&self, give: &Give<L>) -> L {
        (give.rate * self.rigid.rate.inverse_or_zero()).at_most(L::ONE)
    }
}

wide! {
    /// `impulse = scale * (impulse - mass * (speed + rate * error + compliance * impulse))`,
    /// where `mass = 1 / (response + compliance)`.
    pub(super) struct Give<L> {
        pub rate: L,
        pub scale: L,
        pub compliance: L,
    }
}

impl<L: Lanes> Give<L> {
    /// Reaches the wanted speed, whatever the error.
    pub const NONE: Self = Self { rate: L::ZERO, scale: L::ONE, compliance: L::ZERO };

    #[inline(always)]
    pub fn rigid(strength: &Strength<L>, timing: &Timing) -> Self {
        let hertz = strength.hertz.at_most(L::splat(timing.joint_hertz));
        let Softness { rate, scale, .. } = Softness::new(hertz, strength.damping_ratio, L::splat(timing.h));
        Self { rate, scale, compliance: L::ZERO }
    }

    /// `impulse = -h (k (error + lead h speed) + c speed)`, with the speed that results.
    ///
    /// A lead of one is the implicit step, which is always stable but damps. A lead of zero keeps the
    /// energy. So the lead grows from zero to one as the period shrinks toward the substep.
    #[inline(always)]
    pub fn spring(spring: &Spring<L>, response: L, timing: &Timing) -> Self {
        let (h, most) = (L::splat(timing.h), L::splat(timing.joint_hertz * TAU * timing.h));
        let omega = spring.hertz * L::splat(TAU) * h;
        let stiffness = (omega * omega + spring.stiffness * response * h * h).at_most(most * most);
        let damping =
            omega.at_most(most) * spring.damping_ratio * L::splat(2.0) + spring.damping * response * h;
        let lead = (stiffness * L::splat(4.0)).within(L::splat(1e-3), L::ONE);
        let resistance = (damping + lead * stiffness).at_most(L::splat(1e12));
        let (inverse, in_hertz) = (resistance.inverse_or_zero(), spring.hertz.greater(L::ZERO));
        let forceful = L::select(inverse.greater(L::ZERO), L::ONE, L::ZERO);
        Self {
            rate: stiffness * inverse * L::splat(timing.inverse_h),
            scale: L::select(in_hertz, resistance / (L::ONE + resistance), forceful),
            compliance: L::select(in_hertz, L::ZERO, (response * inverse).at_most(L::splat(1e30))),
        }
    }

    /// The new accumulated impulse. `speed` includes the part for the error.
    #[inline(always)]
    pub fn solve<V: Vector<L>>(&self, impulse: V, speed: V, mass: impl Fn(V) -> V) -> V {
        (impulse - mass(speed + impulse * self.compliance)) * self.scale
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
        pub give: Give<L>,
        pub max_impulse: L,
        /// One if it is a lock, and so gives as the phase says.
        rigid: L,
    }
}

impl<L: Lanes> Drive<L> {
    #[inline(always)]
    pub fn lock(max_impulse: L) -> Self {
        Self { give: Give::NONE, max_impulse, rigid: L::ONE }
    }

    #[inline(always)]
    pub fn motor(control: &Control<L>, timing: &Timing) -> Self {
        Self { give: Give::NONE, max_impulse: control.max_motor * L::splat(timing.h), rigid: L::ZERO }
    }

    #[inline(always)]
    pub fn spring(control: &Control<L>, response: L, timing: &Timing) -> Self {
        let max_impulse =
            L::select(control.spring.exists(), control.max_spring * L::splat(timing.h), L::ZERO);
        Self { give: Give::spring(&control.spring, response, timing), max_impulse, rigid: L::ZERO }
    }

    /// A lock if the control is locked, else its spring if it has one, else its motor. None exceeds `max_lock`.
    #[inline(always)]
    pub fn first_of(control: &Control<L>, max_lock: L, response: L, timing: &Timing) -> Self {
        let mut soft = Self::choose(
            control.spring.exists(),
            Self::spring(control, response, timing),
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

    /// The speed that stands for the error. A spring keeps it for both sweeps, which solve one equation.
    #[inline(always)]
    pub fn update_bias<V: Vector<L>>(&self, bias: &mut V, error: V, max_correction: L, phase: &Phase<L>) {
        *bias = if phase.correcting {
            let correction = (error * phase.rigid.rate).capped(max_correction);
            V::choose(self.is_rigid(), correction, error * self.give.rate)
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
        let give = Give::choose(self.is_rigid(), phase.rigid, self.give);
        let total = give.solve(*impulse, speed, mass).capped(self.max_impulse);
        total - std::mem::replace(impulse, total)
    }
}

/// Whether an impulse is clear of its cap, so that its row can be relied on to hold.
#[inline(always)]
pub(super) fn has_reserve<L: Lanes, V: Vector<L>>(impulse: V, max_impulse: L) -> L::Mask {
    impulse.length_squared().less(max_impulse * max_impulse * L::splat(0.99))
}
