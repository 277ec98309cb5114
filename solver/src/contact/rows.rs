//! The equations of a contact.
//!
//! All points of a contact lie in one plane, so the normal speed is a linear function over that plane: a
//! speed at the centre plus a slope. The points are solved against those few numbers, and the bodies are
//! touched once per contact rather than once per point.

use rockslide_core::{Inertia, Lanes, Vector, Wide, wide};

use crate::access::Ends;
use crate::softness::Softness;
use crate::{Solve, Twist};

wide! {
    /// One body as a contact sees it.
    pub(super) struct Side<D: Solve, L> {
        /// From the centre of mass to the centre of the contact.
        pub arm: D::Vector<L>,
        pub inverse_mass: D::Vector<L>,
        pub inverse_inertia: D::Inertia<L>,
    }
}

impl<D: Solve, L: Lanes> Side<D, L> {
    /// The change of velocity from an impulse at the contact's centre and an angular impulse.
    #[inline(always)]
    pub fn response(&self, push: Twist<D, L>) -> Twist<D, L> {
        let torque = D::cross(self.arm, push.linear) + push.angular;
        Twist::new(self.inverse_mass.times(push.linear), self.inverse_inertia.apply(torque))
    }
}

wide! {
    /// A linear function over the contact plane, or the sum and moment of pushes across it.
    pub(super) struct Ramp<D: Solve, L> {
        pub level: L,
        pub slope: D::Tangent<L>,
    }
}

impl<D: Solve, L: Lanes> Ramp<D, L> {
    #[inline(always)]
    pub fn at(self, place: D::Tangent<L>) -> L {
        self.level + self.slope.dot(place)
    }

    /// Counts a push at a place.
    #[inline(always)]
    pub fn add_push(&mut self, place: D::Tangent<L>, push: L) {
        self.level += push;
        self.slope += place * push;
    }
}

wide! {
    /// What every pass over a contact reads.
    pub(super) struct Patch<D: Solve, L> {
        pub ends: Ends<L>,
        pub basis: D::Basis<L>,
        pub sides: [Side<D, L>; 2],
        /// The normal speed caused by a unit push at the centre.
        pub center_response: Ramp<D, L>,
        /// The slope of the normal speed caused by a unit moment.
        pub tilt_response: D::TangentMap<L>,
    }
}

impl<D: Solve, L: Lanes> Patch<D, L> {
    /// The motion of b against a at the contact's centre.
    #[inline(always)]
    pub fn relative(&self, [a, b]: &[Twist<D, L>; 2]) -> Twist<D, L> {
        Twist::new(b.at(self.sides[1].arm) - a.at(self.sides[0].arm), b.angular - a.angular)
    }

    /// The part of a relative motion along the normal, over the plane.
    #[inline(always)]
    pub fn opening(&self, relative: Twist<D, L>) -> Ramp<D, L> {
        Ramp {
            level: D::normal(self.basis).dot(relative.linear),
            slope: D::tilt(self.basis, relative.angular),
        }
    }

    /// The normal speed caused by a unit push at a place.
    #[inline(always)]
    pub fn response_at(&self, place: D::Tangent<L>) -> Ramp<D, L> {
        let slope = self.center_response.slope + D::map_tangent(self.tilt_response, place);
        Ramp { level: self.center_response.at(place), slope }
    }

    /// Normal pushes as one impulse at the centre and one angular impulse.
    #[inline(always)]
    pub fn resultant(&self, pushes: Ramp<D, L>) -> Twist<D, L> {
        Twist::new(D::normal(self.basis) * pushes.level, D::tipping(self.basis, pushes.slope))
    }

    /// Applies an impulse to b, and its opposite to a.
    #[inline(always)]
    pub fn apply(&self, [a, b]: &mut [Twist<D, L>; 2], push: Twist<D, L>) {
        *a = a.minus(self.sides[0].response(push));
        *b = b.plus(self.sides[1].response(push));
    }

    /// Whether one of the bodies does not yield at all.
    #[inline(always)]
    pub fn is_against_unmovable(&self) -> L::Mask {
        self.sides[0].inverse_mass.greatest().at_most(self.sides[1].inverse_mass.greatest()).equal(L::ZERO)
    }
}

wide! {
    /// One point. An unused one has no mass, and so never pushes.
    pub(super) struct Point<D: Solve, L> {
        /// From the contact's centre.
        pub place: D::Tangent<L>,
        pub mass: L,
        /// At the bodies' present poses.
        pub separation: L,
        /// Over the present substep.
        pub impulse: L,
        /// At the start of the step.
        pub first_separation: L,
        /// Over the step so far.
        pub total_impulse: L,
    }
}

/// How a pass treats overlap.
#[derive(Clone, Copy)]
pub(super) struct PushOut<L: Lanes> {
    pub softness: Softness<L>,
    pub max_speed: L,
}

impl<D: Solve, L: Lanes> Point<D, L> {
    /// The impulse that lets a gap close within the substep but no faster, and that pushes overlap out
    /// softly, or with no `push_out` only stops it from growing. It never pulls.
    #[inline(always)]
    pub fn wanted_impulse(&self, speed: L, inverse_h: L, push_out: Option<PushOut<L>>) -> L {
        let rigid = self.impulse - self.mass * (speed + self.separation.at_least(L::ZERO) * inverse_h);
        let Some(PushOut { softness, max_speed }) = push_out else {
            return rigid.at_least(L::ZERO);
        };
        let bias = (softness.rate * self.separation).at_least(-max_speed);
        let soft = softness.scale * (self.impulse - self.mass * (speed + bias));
        L::select(self.separation.greater(L::ZERO), rigid, soft).at_least(L::ZERO)
    }
}

/// Counts a push at a point in `pushes`, and its effect in `speeds`.
#[inline(always)]
pub(super) fn push_at<D: Solve, L: Lanes>(
    patch: &Patch<D, L>,
    place: D::Tangent<L>,
    push: L,
    speeds: &mut Ramp<D, L>,
    pushes: &mut Ramp<D, L>,
) {
    let response = patch.response_at(place);
    speeds.level += response.level * push;
    speeds.slope += response.slope * push;
    pushes.add_push(place, push);
}

wide! {
    /// Friction against spinning about the normal.
    pub struct Pivot<L> { pub(super) mass: L, pub(super) impulse: L }
}

wide! {
    /// Coulomb friction at the contact's centre.
    pub(super) struct Friction<D: Solve, L> {
        pub coefficient: L,
        pub mass: D::TangentMap<L>,
        pub impulse: D::Tangent<L>,
        pub total_impulse: D::Tangent<L>,
        pub pivots: D::Pivots<L>,
    }
}

impl<D: Solve, L: Lanes> Friction<D, L> {
    /// Stops the slip, with an impulse of at most the coefficient times `load`. Returns the change.
    #[inline(always)]
    pub fn solve_slip(&mut self, slip: D::Tangent<L>, load: L) -> D::Tangent<L> {
        let impulse = limited(self.impulse - D::map_tangent(self.mass, slip), self.coefficient * load);
        self.total_impulse += impulse;
        impulse - std::mem::replace(&mut self.impulse, impulse)
    }

    /// Stops the pivoting, with each point's load acting at its distance from the centre.
    #[inline(always)]
    pub fn solve_pivots(&mut self, spin: L, points: &[Point<D, L>]) -> L {
        let mut change = L::ZERO;
        for pivot in self.pivots.as_mut() {
            let mut limit = L::ZERO;
            for point in points {
                limit += point.impulse * point.place.length();
            }
            let limit = limit * self.coefficient;
            let impulse = (pivot.impulse - pivot.mass * spin).within(-limit, limit);
            change += impulse - std::mem::replace(&mut pivot.impulse, impulse);
        }
        change
    }
}

wide! {
    /// The rows of a contact with effects.
    pub(super) struct EffectRows<D: Solve, L> {
        /// In world axes.
        pub surface_velocity: D::Vector<L>,
        pub rolling_arm: L,
        pub rolling_mass: D::Inertia<L>,
        pub rolling_impulse: D::Angular<L>,
    }
}

impl<D: Solve, L: Lanes> EffectRows<D, L> {
    /// Stops the rolling, with a torque of at most the arm times `load`. Returns the change.
    #[inline(always)]
    pub fn solve_rolling(&mut self, spin: D::Angular<L>, load: L) -> D::Angular<L> {
        let impulse = limited(self.rolling_impulse - self.rolling_mass.apply(spin), self.rolling_arm * load);
        impulse - std::mem::replace(&mut self.rolling_impulse, impulse)
    }
}

/// Shortens a vector to a limit, without the branch of `Vector::capped`: friction slips unpredictably.
#[inline(always)]
fn limited<L: Lanes, V: Vector<L>>(vector: V, limit: L) -> V {
    if V::LEN == 1 {
        return V::uniform(vector.axis(0).within(-limit, limit));
    }
    vector * (limit / vector.length()).at_most(L::ONE)
}

/// `WIDTH` contacts of one kind.
pub(super) struct Block<'a, D: Solve, L: Lanes> {
    pub patch: &'a mut Patch<D, L>,
    pub points: &'a mut [Point<D, L>],
    pub friction: &'a mut Friction<D, L>,
    pub effects: Option<&'a mut EffectRows<D, L>>,
}

impl<'a, D: Solve, L: Lanes> Block<'a, D, L> {
    /// The registers that a block takes.
    #[inline(always)]
    pub fn words(points: usize, has_effects: bool) -> usize {
        let effects = if has_effects { EffectRows::<D, L>::LEN } else { 0 };
        Patch::<D, L>::LEN + points * Point::<D, L>::LEN + Friction::<D, L>::LEN + effects
    }

    /// Views exactly [`Self::words`] registers as a block.
    #[inline(always)]
    pub fn view(registers: &'a mut [L], points: usize) -> Self {
        let (patch, rest) = registers.split_at_mut(Patch::<D, L>::LEN);
        let (points, rest) = rest.split_at_mut(points * Point::<D, L>::LEN);
        let (friction, effects) = rest.split_at_mut(Friction::<D, L>::LEN);
        Self {
            patch: &mut bytemuck::cast_slice_mut(patch)[0],
            points: bytemuck::cast_slice_mut(points),
            friction: &mut bytemuck::cast_slice_mut(friction)[0],
            effects: effects
                .get_mut(..EffectRows::<D, L>::LEN)
                .map(|rows| &mut bytemuck::cast_slice_mut(rows)[0]),
        }
    }

    /// The velocity of b against a, less the one that the contact aims for.
    #[inline(always)]
    pub fn velocity_error(&self, velocities: &[Twist<D, L>; 2]) -> Twist<D, L> {
        let mut relative = self.patch.relative(velocities);
        if let Some(effects) = &self.effects {
            relative.linear -= effects.surface_velocity;
        }
        relative
    }
}
