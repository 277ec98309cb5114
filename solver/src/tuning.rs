//! The solver's constants, with their units and reasons.

// Contacts

/// The factor on the frequency of a contact with an immovable body. With more, a light box under a heavy one rocks
/// for seconds.
pub const IMMOVABLE_STIFFNESS: f32 = 1.25;
/// The substeps at which a contact has the frequency of the settings. It is stiffer in proportion with more.
pub const NOMINAL_SUBSTEPS: f32 = 4.0;
/// The highest frequency of a contact, as a share of the substep rate: a spring needs four a period to stay calm.
pub const MAX_CONTACT_RATE: f32 = 0.25;
/// The iterations over the points of a face. The first point takes more than its share, and after one iteration
/// that topples thin walls and makes a rod that lands flat jump.
pub const FACE_ITERATIONS: usize = 2;
/// The same in each iteration of an impact. With fewer, a flat landing leaves spinning.
pub const IMPACT_FACE_ITERATIONS: usize = 4;
/// The iterations over the contacts that hit in one wave.
pub const IMPACT_ITERATIONS: usize = 4;
/// The most waves in a substep, and so the longest row of touching balls that passes an impact on whole.
pub const MAX_IMPACT_WAVES: usize = 32;
/// A contact joins a substep's wave `n`, counted from zero, while its restitution to the power `n` is above this.
/// So a heap of dull bodies pays for one wave.
pub const MIN_WAVE_STRENGTH: f32 = 0.125;
/// The separation of an unused point: far enough to be ignored, near enough for any arithmetic.
pub const UNUSED_SEPARATION: f32 = 1e12;

// Joints

/// The highest frequency of a joint's row, as a share of the substep rate. Two iterations a substep resist a sudden
/// load only so stiffly. A stiffer row pushes back late, and so feeds the swaying of a heavy body on a light chain.
pub const MAX_JOINT_RATE: f32 = 0.25;
/// The least share of a spring's stiffness that acts implicitly. It keeps the mass scale above zero.
pub const MIN_IMPLICIT_SHARE: f32 = 1e-3;
/// The caps on a spring's damping term and on its compliance, which keep their products finite.
pub const MAX_SPRING_RESISTANCE: f32 = 1e12;
pub const MAX_COMPLIANCE: f32 = 1e30;
/// A row counts as saturated once its squared impulse passes this share of its squared cap.
pub const SATURATED_SHARE: f32 = 0.99;
/// The speed at which a joint turns into new limits, in radians a second.
pub const EASING_SPIN: f32 = 3.0;
/// The swing, in radians, beyond which a twist is so ill-defined that it is corrected gently.
pub const OVERTURNED_SWING: f32 = 1.8;
/// The least cosine of half a swing. Upside down the twist is undefined, and this keeps its Jacobian finite.
pub const MIN_HALF_SWING_COSINE: f32 = 0.1;
/// Below this sine of half a swing, `x cot x` is one to within rounding.
pub const SMALL_HALF_SWING: f32 = 1e-6;
/// A gear's reference follows its axle once that has tilted by this many radians. Until then it gathers no rounding.
pub const GEAR_TILT: f32 = 0.01;
/// A ratchet that is this many radians short of a tooth is so by rounding alone, and has passed it.
pub const TOOTH_TOLERANCE: f64 = 1e-5;
/// A joint that opens by more slops in a step is reported.
pub const OPENED_SLOPS: f32 = 0.5;

// Elimination

/// A pivot below this share of its diagonal entry is rounding noise, and its row depends on the others.
pub const SINGULAR_PIVOT_SHARE: f32 = 1e-6;
/// What elimination leaves of an inverse effective mass is at least this share of it, so never negative.
pub const MIN_PIVOT_SHARE: f32 = 2e-6;

// Integration

/// The cap on the velocity that forces add in a substep: far past any speed, but small enough to square.
pub const MAX_VELOCITY_CHANGE: f32 = 1e4 * rockslide_core::tuning::MAX_SPEED;
/// The default cap on spin allows for rolling up to this many slops a substep, which is 60 m/s. Beyond that it would
/// let the corners of large bodies swing too far for their contacts.
pub const MAX_ROLLING_SLOPS: f32 = 50.0;
/// An inertia whose moments differ by less than this share is a sphere's, which has no gyroscopic torque.
#[cfg(feature = "d3")]
pub const EVEN_INERTIA_SHARE: f32 = 1e-5;
/// Below this energy for a unit inertia, a spin is too slow to precess.
#[cfg(feature = "d3")]
pub const MIN_GYROSCOPIC_ENERGY: f32 = 1e-20;
/// The least velocity, delta pose or component of a rotation that is kept. A product of three is still normal.
pub const MIN_MOTION: f32 = 1e-12;
/// The least force or impulse that is kept. The square of its part in a substep is still a normal number.
pub const MIN_FORCE: f32 = 1e-15;

// The smoothed time step

/// Each step, it falls toward a shorter time step by this factor.
pub const SMOOTHED_DT_DECAY: f32 = 0.98;
/// A step of more seconds is a hitch, and is remembered only as this long.
pub const MAX_SMOOTHED_DT: f32 = 0.1;
/// Steps of fewer seconds are slow motion, which may end at any time.
pub const MIN_SMOOTHED_DT: f32 = 1.0 / 240.0;
/// Joints stay as stiff as steps of this many seconds allow, however long the smoothed time step is.
pub const MAX_JOINT_DT: f32 = 1.0 / 30.0;
