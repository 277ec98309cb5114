//! The constants of characters, with their units and reasons.

/// How far behind an edge its tread is looked for, in slops.
pub(crate) const INSET_SLOPS: f32 = 1.0;
/// An edge whose normal rises less than this is beside the character, not under it.
pub(crate) const BESIDE: f32 = 0.01;
/// The share of its height that a character keeps when it crouches, unless it is told otherwise.
pub(crate) const CROUCH_SHARE: f32 = 0.6;
/// The greatest force of a push is this, in metres a second squared, times its strength.
pub(crate) const PUSH_ACCELERATION: f32 = 20.0;
/// The friction of a foot against a shove, which is that of a good shoe.
pub(crate) const FOOT_FRICTION: f32 = 1.0;

/// On dynamic ground the legs are a critically damped spring of this many radians a second, as long as this share of the
/// height. Rigid ones would hammer a light crate into the floor.
pub(crate) const KNEE_RATE: f32 = 12.0;
pub(crate) const KNEE_SHARE: f32 = 0.2;

/// How fast a shove fades where no weight is on the foot and the game supplies gravity, in metres a second squared.
pub(crate) const AIR_BRAKING: f32 = 2.0;

/// A character that rises from a surface faster than this, in metres a second, does not stand on it.
pub(crate) const LEAVING_SPEED: f32 = 0.01;

/// The same for dynamic ground that it stood on, which shakes under its steps.
pub(crate) const THROWN_SPEED: f32 = 1.0;

/// A character drops through a one-way shape by sinking this many slops into it, which is deeper than that holds anything.
pub(crate) const DROP_SLOPS: f32 = 4.0;

/// The pair hook is asked about the shapes within this many radii, beyond twice the last stride.
pub(crate) const ASKING_RADII: f32 = 2.0;

/// A dynamic ground must shift by this many slops to wake its rider, or the two would never fall asleep.
pub(crate) const TREMOR_SLOPS: f32 = 0.1;
/// However short a move, it is stopped by what it would sink into within this share of the radius.
pub(crate) const FORESIGHT_SHARE: f32 = 0.25;
/// A leg is half a radius long, unless that takes more than this many.
pub(crate) const MAX_LEGS: f32 = 256.0;
/// Two hits on one shape whose normals have a greater cosine than this are the same.
pub(crate) const SAME_SURFACE: f32 = 0.999;
/// No slope with a smaller cosine than this is walked on, whatever the limit.
pub(crate) const UPRIGHT: f32 = 0.01;
