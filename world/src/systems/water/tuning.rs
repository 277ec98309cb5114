//! The constants of water, with their units and reasons.

/// The most that a body is taken to displace, in its own masses, so that the sums stay finite.
pub(crate) const MAX_DISPLACEMENT: f32 = 1e9;
/// The stiffest spring that the solver's `f32` inertia can hold beside the body's own.
pub(crate) const MAX_SPRING: f32 = 1e3;
/// A stiffness is the share of a disturbance that one explicit step would undo. Up to this, buoyancy is explicit.
pub(crate) const SOFT: f32 = 0.5;
/// What a spring past that adds to the body's inertia and to its damping, for each unit of stiffness.
pub(crate) const SPRING_INERTIA: f32 = 4.0;
pub(crate) const SPRING_DAMPING: f32 = 3.0;
/// Per second. Far beyond what stops a body within the shortest step.
pub(crate) const MAX_DRAG: f32 = 1e9;

/// Drag is linear below this speed, in metres a second, so that what drifts comes to rest.
pub(crate) const CREEPING_SPEED: f32 = 0.3;

/// Flow that stays attached pushes across its direction this many times more. With the push of drag, a thin plate so
/// gains a lift coefficient of 5 for each radian, where theory has 2 pi for an endless one.
pub(crate) const LIFT: f32 = 4.0;

/// Half of that is lost once this share of the greatest area meets the flow: at 18 degrees, for a thin plate.
pub(crate) const STALL_SHARE: f32 = 0.1;

/// The damping ratio that a floating body owes to the waves that it makes.
pub(crate) const RADIATION: f32 = 0.25;

/// The drag coefficient of the flat bottom of what floats, by the area of its waterline. A rough hull has about this.
pub(crate) const SKIN_FRICTION: f32 = 0.01;

/// The most waves of one volume.
pub const MAX_WAVES: usize = 8;

/// A character's capsule is mostly air, and would ride high. So it floats with no less than this share of it under, which
/// is up to its chest.
pub(crate) const SWIMMING_DRAFT: f32 = 0.75;
