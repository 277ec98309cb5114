//! The forces on one chassis through one step, by Gauss-Seidel sweeps over its wheels.
//!
//! Every speed here is that at the end of the step, so springs, dampers and tyres are all implicit.

use rockslide_core::{Inertia, Lanes, Vector};
use rockslide_solver::{InverseMass, Twist, Wrench};

use super::MAX_WHEELS;
use super::tuning::SETTLED;
use super::tyre::{Rim, Slide};
use crate::space::Space;

/// The forces start from those of the last step, so a few sweeps are enough.
const MAX_SWEEPS: usize = 4;

/// How a force along one direction at one point changes the motion of a body, and what that motion is there.
#[derive(Clone, Copy)]
pub(super) struct Lever<D: Space> {
    direction: D::Vector<f32>,
    moment: D::Angular<f32>,
    gain: Twist<D>,
}

impl<D: Space> Default for Lever<D> {
    fn default() -> Self {
        Self { direction: Vector::zero(), moment: Vector::zero(), gain: Twist::default() }
    }
}

impl<D: Space> Lever<D> {
    #[inline]
    pub fn new(direction: D::Vector<f32>, arm: D::Vector<f32>, mass: &InverseMass<D>, dt: f32) -> Self {
        let moment = D::cross(arm, direction);
        let gain = Twist::new(mass.inverse.times(direction) * dt, mass.inverse_inertia.apply(moment) * dt);
        Self { direction, moment, gain }
    }

    #[inline]
    pub fn speed(&self, motion: Twist<D>) -> f32 {
        self.direction.dot(motion.linear) + self.moment.dot(motion.angular)
    }

    /// The speed that a unit of force adds in the step.
    #[inline]
    pub fn give(&self) -> f32 {
        self.speed(self.gain)
    }

    #[inline]
    pub fn load(&self, force: f32) -> Wrench<D> {
        Wrench::new(self.direction * force, self.moment * force)
    }

    #[inline]
    fn push(&self, motion: &mut Twist<D>, force: f32) {
        motion.linear += self.gain.linear * force;
        motion.angular += self.gain.angular * force;
    }
}

/// One direction along the ground at one wheel.
#[derive(Clone, Copy, Default)]
pub(super) struct Tangent<D: Space> {
    pub lever: Lever<D>,
    /// The speed that counts as holding still: the ground's, less what takes back any creep.
    pub rest_speed: f32,
    /// The speed at which it slips for a unit of force, of the tyre's flex and of ground that yields.
    pub softness: f32,
    /// The speed that a unit of force adds, in all. Never zero.
    pub give: f32,
    pub inverse_give: f32,
    pub force: f32,
}

impl<D: Space> Tangent<D> {
    #[inline]
    pub fn slide(&self, motion: Twist<D>) -> Slide {
        let speed = self.lever.speed(motion) - self.rest_speed + self.softness * self.force;
        Slide { force: self.force, speed, give: self.give, stop: self.force - speed * self.inverse_give }
    }
}

/// A wheel on the ground.
#[derive(Clone, Copy, Default)]
pub(super) struct Stand<D: Space> {
    /// Which wheel it is.
    pub wheel: usize,
    pub normal: Lever<D>,
    /// The spring's force is `preload - firmness x speed` along the normal, and never pulls.
    pub preload: f32,
    pub firmness: f32,
    /// The least speed along the normal that the bump stop allows.
    pub stop_speed: f32,
    pub spring_force: f32,
    pub stop_force: f32,
    pub friction: f32,
    pub rim: Rim,
    pub ahead: Tangent<D>,
    pub side: Tangent<D>,
    pub grips: bool,
}

/// Finds the forces. `motion` comes in as it would be without the wheels, and goes out as it will be.
pub(super) fn solve<D: Space>(stands: &mut [Stand<D>], motion: &mut Twist<D>) {
    let mut steps = [[0.0; 2]; MAX_WHEELS];
    for (stand, steps) in stands.iter().zip(&mut steps) {
        stand.normal.push(motion, stand.spring_force + stand.stop_force);
        stand.ahead.lever.push(motion, stand.ahead.force);
        stand.side.lever.push(motion, stand.side.force);
        let give = stand.normal.give();
        *steps = [1.0 / (1.0 + stand.firmness * give), give.inverse_or_zero()];
    }
    for _ in 0..MAX_SWEEPS {
        let (mut changes, mut tolerance) = (0.0, f32::INFINITY);
        let mut change = |force: &mut f32, to: f32| {
            let by = to - std::mem::replace(force, to);
            changes += by.abs();
            by
        };
        for (stand, [spring_step, stop_step]) in stands.iter_mut().zip(steps) {
            let wanted = stand.preload - stand.firmness * stand.normal.speed(*motion);
            let spring = (stand.spring_force + (wanted - stand.spring_force) * spring_step).at_least(0.0);
            stand.normal.push(motion, change(&mut stand.spring_force, spring));
            let stop = (stand.stop_force + (stand.stop_speed - stand.normal.speed(*motion)) * stop_step)
                .at_least(0.0);
            if stop != stand.stop_force {
                stand.normal.push(motion, change(&mut stand.stop_force, stop));
            }
        }
        for stand in stands.iter_mut() {
            let grip = stand.friction * (stand.spring_force + stand.stop_force);
            let rolling = stand.ahead.slide(*motion);
            tolerance = tolerance.at_most(SETTLED * rolling.speed.abs() * stand.ahead.inverse_give);
            let ([ahead, side], grips) = stand.rim.forces(rolling, stand.side.slide(*motion), grip);
            stand.ahead.lever.push(motion, change(&mut stand.ahead.force, ahead));
            stand.side.lever.push(motion, change(&mut stand.side.force, side));
            stand.grips = grips;
        }
        if changes <= tolerance {
            break;
        }
    }
}
