//! What keeps a joint's rows well behaved with locked axes and large errors.

use rockslide_core::{Inertia, Lanes, Vector};

use super::pair::BodyPair;
use crate::group::Context;
use crate::{Solve, Wrench};

/// The shares of its turning responses that a joint pretends where all translations, or some rotations, are
/// locked. With less, a joint that cannot close flings its bodies; with more, one that can sways.
const LINEAR_SLACK: f32 = 0.3;
const ANGULAR_SLACK: f32 = 0.01;
/// The share of the linear slack that suffices for a point alone.
const POINT_SLACK: f32 = 0.01;
/// The most error that a substep corrects. Rows turn too far in a longer stride, and leave its speed behind.
const MAX_SLOPS_CORRECTED: f32 = 64.0;
const MAX_TURN_CORRECTED: f32 = 0.2;

impl<D: Solve, L: Lanes> BodyPair<D, L> {
    /// The response that rows pretend on each axis of the world where neither body yields.
    ///
    /// Locked axes make rows depend on each other, and the inverse of their matrix would magnify any error
    /// without bound. Too great a response only makes a sweep fall short, in directions that are blocked anyway.
    #[inline(always)]
    pub fn slack(&self) -> Wrench<D, L> {
        let [a, b] = &self.sides;
        let (linear, angular) =
            (a.inverse_mass + b.inverse_mass, a.inverse_inertia.moments() + b.inverse_inertia.moments());
        let (central, turning) = (self.inverse_mass_sum(), self.max_inverse_effective_mass());
        Wrench {
            linear: where_zero(
                linear,
                L::select(central.equal(L::ZERO), turning * L::splat(LINEAR_SLACK), central),
            ),
            angular: where_zero(angular, angular.greatest() * L::splat(ANGULAR_SLACK)),
        }
    }

    /// The part of the slack that a point takes, which leaves it nearly exact where it can be solved.
    #[inline(always)]
    pub fn point_slack(&self) -> D::Vector<L> {
        self.slack().linear * L::select(self.inverse_mass_sum().equal(L::ZERO), L::ONE, L::splat(POINT_SLACK))
    }
}

/// The fastest that linear and angular errors are corrected, by a joint with this cap of its own.
#[inline(always)]
pub(super) fn max_corrections<D: Solve, L: Lanes>(own: L, context: &Context<'_, D>) -> [L; 2] {
    let (stride, inverse_h) = (MAX_SLOPS_CORRECTED * context.step.params.slop, context.timing.inverse_h);
    [own.at_most(L::splat(stride * inverse_h)), own.at_most(L::splat(MAX_TURN_CORRECTED * inverse_h))]
}

/// A value on the axes where a vector is zero, and zero on the others.
#[inline(always)]
fn where_zero<L: Lanes, V: Vector<L>>(vector: V, value: L) -> V {
    V::from_axes(
        #[inline(always)]
        |axis| L::select(vector.axis(axis).equal(L::ZERO), value, L::ZERO),
    )
}
