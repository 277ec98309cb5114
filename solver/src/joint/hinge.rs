//! The turning of a hinge: no swing, and a controlled twist. In frame a, with `w = wB - wA`:
//!
//! ```text
//! swing   C = the swing's rotation vector   J v = (w.x, w.y)   K = the upper 2 x 2 block of W
//! twist   C = the angle about z             J v = w.z          K = Wzz, less what eliminating the swing takes
//! ```
//!
//! `W` is the angular inverse effective mass while the point holds; see [`socket`](super::socket).

use rockslide_core::{Inertia, Lanes, Vector, Wide, wide};

use super::axis::Axis;
use super::drive::{Phase, has_reserve};
use super::geometry::twist_axis;
use super::socket::{LimitVisitor, Turn, TurnStart, Turning};
use crate::Solve;
use crate::group::Timing;
use crate::softness::Softness;
use crate::tuning::MIN_PIVOT_SHARE;

wide! {
    /// `spin across z = -rate * swing`, and the rows of an axis on `spin along z`. In 2D nothing is across z.
    pub(super) struct Hinge<D: Solve, L> {
        swing: D::Angular<L>,
        swing_mass: D::Inertia<L>,
        swing_impulse: D::Angular<L>,
        /// The torque across z that keeps a unit torque about z from causing a swing.
        lever: D::Angular<L>,
        twist: Axis<L>,
    }
}

#[inline(always)]
fn across<D: Solve, L: Lanes>() -> D::Angular<L> {
    D::Angular::<L>::uniform(L::ONE) - twist_axis::<D, L>()
}

impl<D: Solve, L: Lanes> Hinge<D, L> {
    const TWIST: usize = D::SPIN_AXES - 1;
}

impl<D: Solve, L: Lanes> Turn<D, L> for Hinge<D, L> {
    const FIRST_CONTROL: usize = Self::TWIST;

    #[inline(always)]
    fn new(start: &TurnStart<D, L>, timing: &Timing) -> Self {
        let [hold, motor, spring] = start.impulses;
        let impulses = [hold.axis(Self::TWIST), motor.axis(Self::TWIST), spring.axis(Self::TWIST)];
        let twist = Axis::new(&start.controls[Self::TWIST], &start.allowance, impulses, timing);
        Self { swing_impulse: hold.times(across::<D, L>()), twist, ..Self::default() }
    }

    #[inline(always)]
    fn update_jacobians(&mut self, turning: &mut Turning<D, L>) {
        let angles = D::swing_twist(turning.relative);
        turning.winding = turning.winding.following(angles.twist);
        self.twist.limit.position = turning.winding.angle();
        let spin = turning.inverse_effective_mass.apply(twist_axis::<D, L>());
        let mut inverse_effective_mass = spin.axis(Self::TWIST);
        if Self::TWIST > 0 {
            self.swing = angles.swing_axis * angles.swing;
            self.swing_mass = turning.inverse_effective_mass.masked(across::<D, L>()).inverted();
            let holds = has_reserve(self.swing_impulse, self.twist.limit.max_impulse);
            self.lever = Wide::choose(holds, -self.swing_mass.apply(spin), Vector::zero());
            inverse_effective_mass = (inverse_effective_mass + self.lever.dot(spin))
                .at_least(inverse_effective_mass * L::splat(MIN_PIVOT_SHARE));
        }
        self.twist.set_inverse_effective_mass(inverse_effective_mass);
    }

    #[inline(always)]
    fn tune(&mut self, start: &TurnStart<D, L>, _: &Turning<D, L>, timing: &Timing) {
        self.twist.tune_spring(&start.controls[Self::TWIST].spring, timing);
    }

    #[inline(always)]
    fn torque(&self) -> D::Angular<L> {
        self.swing_impulse + twist_axis::<D, L>() * self.twist.impulse()
    }

    #[inline(always)]
    fn solve(
        &mut self,
        spin: D::Angular<L>,
        yielded: D::Angular<L>,
        turning: &Turning<D, L>,
        cap: L,
        phase: &Phase<L>,
    ) -> D::Angular<L> {
        let (z, everywhere) = (twist_axis::<D, L>(), L::ZERO.equal(L::ZERO));
        if Self::TWIST == 0 {
            return z * self.twist.solve(spin.axis(0), yielded.axis(0), everywhere, phase);
        }
        let (before, max_impulse) = (self.swing_impulse, self.twist.limit.max_impulse);
        let bias = (self.swing * phase.rigid.bias_rate).capped(cap) - yielded;
        let spared = self.lever * (self.twist.impulse() * phase.impulse_scale());
        let aligning = (before - self.swing_mass.apply(spin + bias)) * phase.rigid.mass_scale;
        let aligning = (aligning + spared).capped(max_impulse);
        let spin = spin + turning.inverse_effective_mass.apply(aligning - before);
        let yielded =
            if phase.correcting { yielded.axis(Self::TWIST) - self.lever.dot(spin + bias) } else { L::ZERO };
        let twisting = self.twist.solve(spin.axis(Self::TWIST), yielded, everywhere, phase);
        self.swing_impulse = (aligning + self.lever * twisting).capped(max_impulse);
        self.swing_impulse - before + z * twisting
    }

    fn locks(&mut self) -> Option<(usize, D::Angular<L>, &mut D::Angular<L>)> {
        Some((Self::TWIST, self.swing, &mut self.swing_impulse))
    }

    fn visit_limits(&mut self, visit: LimitVisitor<D, L>) {
        visit(&mut self.twist.limit, twist_axis::<D, L>());
    }

    #[inline(always)]
    fn results(&self, rigid: &Softness<L>) -> ([D::Angular<L>; 3], L::Mask) {
        let (z, twist) = (twist_axis::<D, L>(), &self.twist);
        let hold = self.swing_impulse + z * twist.limit.impulse;
        ([hold, z * twist.motor_impulse, z * twist.spring_impulse], twist.limit.is_far_outside(rigid))
    }
}
