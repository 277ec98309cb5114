//! The engine's constants. Lengths are multiples of the slop, so that one factor changes the unit.

/// The length below which shapes count as touching, in metres.
pub const SLOP: f32 = 0.005;
/// Contacts are made this many slops before shapes touch, so that the solver can stop them in time.
pub const SPECULATIVE_SLOPS: f32 = 4.0;

/// The farthest that a body may be from the origin.
pub const MAX_POSITION: f64 = 1e9;
/// The greatest coordinate, radius or anchor of a shape or joint.
pub const MAX_EXTENT: f32 = 1e5;
/// The greatest speed or spin.
pub const MAX_SPEED: f32 = 1e5;
/// The least and greatest mass.
pub const MASS_RANGE: [f32; 2] = [1e-9, 1e12];
/// The least and greatest inertia other than zero.
pub const INERTIA_RANGE: [f32; 2] = [1e-12, 1e24];
/// The longest time step, in seconds.
pub const MAX_TIME_STEP: f32 = 10.0;
/// A shorter time step refreshes contacts and moves nothing.
pub const MIN_TIME_STEP: f32 = 1e-6;
/// The most substeps of an island.
pub const MAX_SUBSTEPS: u32 = 256;
/// The longest translation of a cast.
pub const MAX_CAST: f32 = 1e18;

/// The most manifolds between a convex shape and a mesh, height field or chain.
pub const MAX_MANIFOLDS: usize = 16;
