//! The constants of vehicles, with their units and reasons.

use std::f32::consts::TAU;

/// A surface that faces less toward the suspension than this cosine is a wall, and carries no wheel.
pub(crate) const MIN_FACING: f32 = 0.2;
/// Unless a wheel is given an inertia, its rim weighs this share of an even load.
pub(crate) const RIM_SHARE: f32 = 0.1;
/// A rolling tyre's side force for a radian of slip angle, as a multiple of the weight that it carries.
pub(crate) const CORNERING_STIFFNESS: f32 = 25.0;
/// The most that a wheel's rim outruns the ground, in metres a second, unless an engine limits it.
pub(crate) const MAX_WHEELSPIN: f32 = 20.0;
/// The share of its spin that a wheel in the air loses in a second.
pub(crate) const AIR_DRAG: f32 = 0.2;
/// The time in which tank steering reaches its rate of turn, if the tracks grip.
pub(crate) const TANK_RESPONSE: f32 = 0.1;
/// A spring's greatest frequency, as a share of the step rate. A stiffer one would chatter on the ground.
pub(crate) const STIFFEST: f32 = 0.2;
/// Standard gravity, which scales tolerances that must hold without any.
pub(crate) const GRAVITY: f32 = 10.0;
pub(crate) const RPM_PER_SPIN: f32 = 60.0 / TAU;
/// An automatic gearbox changes direction only while the wheels turn slower than this, in radians a second.
pub(crate) const REVERSING_SPIN: f32 = 3.0;
/// The share of a step's coupling torque that a locking differential keeps, and the share of that which lasts.
pub(crate) const COUPLING_GAIN: f32 = 0.25;
pub(crate) const COUPLING_MEMORY: f32 = 0.99;
/// No spring is made for less than this share of an even load.
pub(crate) const MIN_LOAD: f32 = 0.1;
/// The greatest force or torque of a vehicle. Its square is still far from overflow.
pub(crate) const MAX_FORCE: f32 = 1e15;
/// Just short of a right angle, in radians.
pub(crate) const MAX_STEER: f32 = 1.57;

/// The greatest lean of a bike, in radians. Farther over, its wheels would meet the ground too flatly to carry it.
pub(crate) const MAX_LEAN: f32 = 1.2;

/// A rider closes the gap to the lean of a turn at this rate per second, and changes the roll by at most the second number
/// of radians a second squared. That is about three times what holds a bike up at its greatest lean.
pub(crate) const LEAN_RATE: f32 = 6.0;
pub(crate) const LEAN_EFFORT: f32 = 60.0;
