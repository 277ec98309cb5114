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

// Pacing

/// The default frequency of a contact at the nominal substeps.
pub const NOMINAL_HERTZ: f32 = 48.0;
/// An island that changed, or is braced, is surveyed once in this many steps.
pub const SURVEY_STEPS: u64 = 16;
/// Any other is surveyed once in this many of those rounds, as its bodies may have crept.
pub const FULL_SURVEY_ROUNDS: u64 = 16;
/// The sway that a structure may have. It buckles at 1.3, and leans by `1 / (1 - sway / 1.3)` times its flaws.
pub const MAX_SWAY: f64 = 0.5;
/// It may sway less as its weight nears its edge, down to this share.
pub const LEAST_ROOM: f64 = 0.02;
/// A body may sink by this share of its height above the ground, or by a sink that is too slight to see.
pub const MAX_SINK_SHARE: f32 = 0.006;
pub const SLIGHT_SINK_SLOPS: f32 = 0.1;
/// It may sink this far into what it stands on.
pub const MAX_SINK_SLOPS: f32 = 1.5;
/// A contact bears no weight if the cosine between its normal and the vertical is less.
pub const LEAST_UPRIGHTNESS: f32 = 0.2;
/// An island keeps its bracing until it needs fewer substeps than the rung below by this factor.
pub const BRACING_HYSTERESIS: f32 = 1.25;
/// Islands that meet share the finer pace until their next survey, if theirs differ by no more rungs.
pub const SLIGHT_RUNGS: u32 = 2;
/// An island *churns*, and so has nothing to brace, if this share of its contacts and this many more slide or roll by
/// this many slops a second.
pub const CHURNING_SHARE: f32 = 0.1;
pub const CHURNING_CONTACTS: f32 = 4.0;
pub const CHURNING_SLOPS: f32 = 50.0;
/// The rung that is as stiff as 1,024 substeps, which holds a column of 100 parts of a centimetre.
pub const MAX_BRACING: u32 = 16;
/// Cushioning may take an island's substeps times its bodies squared up to this, times the mass ratio of the blow up to
/// the second number. The rebound grows with that ratio, and a heap damps itself.
pub const CUSHION_ALLOWANCE: f32 = 1024.0;
pub const CUSHIONED_RATIO: f32 = 16.0;
/// Masses within this ratio are alike, and their blows need a survey only where one of them rests nearly alone.
pub const LIKE_MASS_RATIO: f32 = 2.0;
/// The cap on push-out while a blow is cushioned, in slops a second. The heavy body keeps that speed.
pub const CUSHIONED_PUSH_OUT_SLOPS: f32 = 40.0;
/// A blow is cushioned from the first of these speeds, in slops a second, until it is down to the second.
pub const LEAST_BLOW_SLOPS: f32 = 100.0;
pub const SPENT_BLOW_SLOPS: f32 = 10.0;
/// A contact is behind a struck body if the cosine between its push and the blow is below minus this.
pub const OPPOSED_COSINE: f32 = 0.5;
/// The rung that damps a mass ratio of 800 critically.
pub const MAX_CUSHIONING: u32 = 3;
/// An island of `n` bodies is braced with at most this over `n^2` substeps, so large heaps pay nothing.
pub const PACING_ALLOWANCE: u32 = 1 << 24;
/// It is not braced at all if it needs this many times as many.
pub const FUTILE_SHORTFALL: f32 = 4.0;
/// An island of more bodies is a *heap*, which is allowed not even the lowest rung.
pub const MAX_PACED_BODIES: u32 = 1600;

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
