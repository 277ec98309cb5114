//! The constants of water, with their units and reasons.

/// The most that a body is taken to displace, in its own masses, so that the sums stay finite.
pub(crate) const MAX_DISPLACEMENT: f32 = 1e9;
/// The stiffest spring that `f32` can still solve beside the body's own inertia.
pub(crate) const MAX_SPRING: f32 = 1e3;
/// Up to this stiffness, drag and lift need no implicit part.
pub(crate) const SOFT: f32 = 0.5;
/// What a spring past that adds to the body's inertia and to its damping, for each unit of stiffness.
pub(crate) const SPRING_INERTIA: f32 = 4.0;
pub(crate) const SPRING_DAMPING: f32 = 3.0;
/// Per second. Far beyond what stops a body within the shortest step.
pub(crate) const MAX_DRAG: f32 = 1e9;
