//! The constants of the rigid world and of queries, with their units and reasons. Each system has its own.

use rockslide_core::tuning::MAX_EXTENT;

// Bodies and shapes

/// A body is still while no point of it is faster than this, in metres a second.
pub(crate) const SLEEP_SPEED: f32 = 0.05;
/// Heaps begin to sleep in parts once this many of their bodies are still. They do so in patches of about the second
/// number: smaller ones follow a disturbance more closely, and have more seams.
pub(crate) const LEAST_PILE: usize = 1024;
pub(crate) const PATCH_BODIES: usize = 96;
/// A pile wakes at its edge while the force on it has changed by more than this share of its weight. Until then the
/// change does not reach what the pile stands on.
pub(crate) const UNBORNE_SHARE: f32 = 0.01;
/// For that, a body weighs at least what it would at this many metres a second squared, or rounding would count.
pub(crate) const LEAST_GRAVITY: f32 = 0.01;
/// A part falls asleep only if its mean speed is below this, in metres a second. Stopping it jolts its support by less
/// than [`UNBORNE_SHARE`].
pub(crate) const MAX_DRIFT: f32 = 0.004;
/// The share of a body's speed that a contact may pass on within a step. A blow between equal masses passes on half.
pub(crate) const TREMOR_SHARE: f32 = 0.6;
/// A restless body counts as at least this many times as fast as the speed of sleep: it may be about to fall.
pub(crate) const LEAST_TREMOR: f32 = 4.0;
/// The room around a moving shape, as a share of its outer radius and at most in slops. More room means
/// more pairs that do not touch; less means more visits to the broad phase.
pub(crate) const ROOM_SHARE: f32 = 0.15;
pub(crate) const ROOM_SLOPS: f32 = 20.0;
/// The cosine between a normal and a one-way direction, above which the shape stops things.
pub(crate) const ONE_WAY_FACING: f32 = 0.3;
/// The greatest angle of a limit, target or phase. Beyond it an `f32` is too coarse to hold a joint still.
pub(crate) const MAX_ANGLE: f32 = 1e5;
/// More than any sum of a shape's offset, size and rounding.
pub(crate) const MAX_REACH: f32 = 16.0 * MAX_EXTENT;

// Pairs and sensors

/// The cosine between a new normal and an old one, above which the old contact's forces carry over.
pub(crate) const SAME_FACE: f32 = 0.9;
/// A contact allows for the turning of a body that is this many times as heavy as the other, if that takes its surface
/// this many slops off a straight course in a step.
pub(crate) const STEADY_MASS_RATIO: f32 = 8.0;
pub(crate) const SLIGHT_SWERVE_SLOPS: f32 = 0.1;
/// A manifold is kept until its shapes have slid this many slops, or turned by about ten degrees.
pub(crate) const KEPT_SLOPS: f32 = 10.0;
pub(crate) const KEPT_TURN: f32 = 0.175;
/// Meanwhile a corner that it does not know may sink in: by at most this share of a shape's inner radius.
pub(crate) const UNSEEN_DEPTH: f32 = 0.15;
/// One that it had no room for may sink only this many slops. Pushed out from deeper, it would rock its hull for ever.
pub(crate) const OMITTED_SLOPS: f32 = 0.1;
/// A pair keeps its room until its shapes are this many speculative margins apart, since most come back.
pub(crate) const LEAVING_GAP: f32 = 2.0;
/// A force that passed a threshold counts as above it down to this share, so that a trembling load is one event.
pub(crate) const EASED_SHARE: f32 = 0.8;
/// An overlap of fewer slops is put down to rounding.
pub(crate) const FLUSH_SLOPS: f32 = 0.02;

// Feet and wheels

/// A body bears a foot or a wheel that carries up to this many times its own mass.
pub(crate) const MAX_BURDEN: f32 = 100.0;

/// Light ground is stepped for this many times the weight on it, since it may lie on more that is as light.
pub(crate) const BRACING_MARGIN: f32 = 2.0;

// Queries

/// The search for the nearest shape starts this many slops wide, and widens fourfold until it finds one.
pub(crate) const FIRST_SEARCH_SLOPS: f32 = 64.0;
/// Up to this many slops from a body, the rounding of an `f32` offset is a few thousandths of one.
pub(crate) const NEAR_SLOPS: f32 = 16384.0;

// The mover kit

/// How deep a glancing move may sink, in slops.
pub(crate) const TOLERANCE_SLOPS: f32 = 0.1;
/// A gap of this share of the tolerance is a touch.
pub(crate) const TOUCH_SHARE: f32 = 0.25;
/// A touch at a greater sine than this is sure to sink past the tolerance.
pub(crate) const HEAD_ON: f32 = 0.2;
/// The face that a touched seam belongs to is within this share of the radius.
pub(crate) const SEAM_SHARE: f32 = 0.1;
/// The share of the radius that rounding may change a gap by.
pub(crate) const SWEEP_ROUNDING: f32 = 1e-6;
/// A long sweep gathers its surroundings in at most this many legs.
pub(crate) const MAX_LEGS: f32 = 256.0;
/// A contact whose normal is at least this far toward a part's front comes from that side.
pub(crate) const FROM_THE_FRONT: f32 = 0.01;
/// A normal with less than this square left, once those of the planes pressed are taken out, is parallel to them.
pub(crate) const PARALLEL: f32 = 1e-5;
/// The share of a length that rounding may have changed it by.
pub(crate) const PLANE_ROUNDING: f32 = 1e-6;

/// The most points of a path.
pub const MAX_TRACK_POINTS: usize = 1 << 20;
/// Points of a path are one if they are nearer than this share of their distance from its origin, or of a unit.
pub const LEAST_TRACK_SPAN: f32 = 1e-5;
/// A path is too steep to be kept level once the sine of its angle to the vertical is less.
pub const STEEP_TRACK_SINE: f32 = 0.3;
