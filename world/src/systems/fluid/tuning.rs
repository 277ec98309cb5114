//! The constants of fluids in a world, with their units and reasons.
//!
//! Lengths are in particle spacings, and speeds in *ripples*: `sqrt(g spacing)`, which is 0.63 m/s at 4 cm.

/// A pool asks of each pair of its fluids whether they meet.
pub(super) const MAX_FLUIDS: usize = 4096;
/// Within these, no product of the solver leaves the range of `f32`.
pub(super) const SPACING_RANGE: [f32; 2] = [1e-4, 1e4];
pub(super) const DENSITY_RANGE: [f32; 2] = [1e-9, 1e9];
pub(super) const MAX_GRAVITY_SCALE: f32 = 1e6;
pub(super) const MAX_PRESSURE: f32 = 1e30;
/// In radians. No loose material stands steeper.
pub(super) const MAX_REPOSE_ANGLE: f32 = 1.0;
/// Particles interlock, which alone makes heaps of low angles too steep. So below this angle, at which heaps come out
/// right, the angle of friction falls this much faster.
pub(super) const TRUE_REPOSE_ANGLE: f32 = 0.6;
pub(super) const INTERLOCKING: f32 = 0.25;
pub(super) const COMPRESSION_RANGE: [f32; 2] = [1e-4, 0.1];
/// In metres a second squared. It sets the scale of small speeds, even in a world with no gravity.
pub(super) const STANDARD_GRAVITY: f32 = 10.0;

/// The width of a cell of the grid that finds particles by place.
pub(super) const CELL_WIDTH: f32 = 2.0;
/// Particles are refused where they would be this many times as dense as at rest.
pub(super) const MAX_CROWDING: usize = 8;
/// The most places that one fill looks at.
pub(super) const MAX_FILL_SITES: f64 = (1 << 26) as f64;
/// The places that a fill which may be too large looks at first.
pub(super) const FILL_SAMPLES: usize = 1 << 14;
/// A fill keeps this far from other particles, and from solids. Nearer, they would be thrown apart.
pub(super) const FILL_GAP: f32 = 0.9;
pub(super) const FILL_CLEARANCE: f32 = 0.35;
/// A fill has one more layer if it lacks no more than this of the room for it.
pub(super) const FILL_OVERHANG: f32 = 0.2;
/// What was needed to add more particles than this at once is not kept for the next time.
pub(super) const LARGE_BATCH: usize = 1024;
/// A perfect lattice would balance in towers.
pub(super) const FILL_JITTER: f32 = 0.002;
/// Buried particles rise by this times their depth, so that no two come to one point.
pub(super) const LIFT_SPREAD: f32 = 1.25;
/// A buried particle seeks its way out in strides of this length, as a ball that leaves no gap between them.
pub(super) const ESCAPE_STRIDE: f32 = 0.5;
pub(super) const ESCAPE_RADIUS: f32 = 0.3;
/// The most strides, which bounds the work of an edit.
pub(super) const MAX_ESCAPE_STRIDES: u32 = 512;

/// Per second: how fast the load that a pool is stiff enough for follows its pressure, up and down. Slowly, since a
/// splash's pressure is brief, and a stiffness that followed a wave would pump it.
pub(super) const LOAD_RISE: f32 = 2.0;
pub(super) const LOAD_FALL: f32 = 0.5;
/// A pool is made stiff enough to stop a body that is heavier than itself within this compression.
pub(super) const RAM_STRAIN: f32 = 0.1;
/// To a liquid a character is at least this many times as dense as itself, and so keeps its feet on the ground.
pub(super) const WADING_DENSITY: f32 = 1.2;
/// Within one step a particle is held to this many times the speed of the fastest particle or wall, and these ripples
/// more. That bounds what it can meet. A bat gives a ball twice its own speed.
pub(super) const SPEED_GROWTH: f32 = 2.0;
pub(super) const SPEED_SLACK: f32 = 4.0;
/// A smaller pool's passes are too short to share among threads.
pub(super) const WORTH_SHARING: usize = 1024;

/// The fewest and the most turns that a pool takes with the rigid bodies that it pushes.
pub(super) const INTERVAL_RANGE: [u32; 2] = [4, 128];
/// The fewest with sand. It rings like a solid, and with fewer the late answer of a light bucket keeps it ringing.
pub(super) const SAND_INTERVALS: u32 = 8;
/// The most for a body that is not held.
pub(super) const FREE_INTERVALS: f32 = 8.0;
/// One that is held gets enough to give way by this share of [`MAX_LEAD`].
pub(super) const USUAL_LEAD: f32 = 0.25;
/// With soft bodies, whose particles are light, it takes one for each of their usual substeps.
pub(super) const SOFT_INTERVALS: u32 = 16;
/// A body is expected to meet at most this many times the reaction that would hold it still. More was a blow, which
/// does not come again.
pub(super) const MAX_REACTION: f32 = 2.0;
/// The farthest that a wall may seem to give way. It is half the clearance of a particle, which so stays outside.
pub(super) const MAX_LEAD: f32 = 0.2;
/// Per second: how fast it comes back.
pub(super) const LEAD_FADE: f32 = 2.0;

/// A fluid is still while its fastest particle, and the root of their mean square, are slower than this. Single particles
/// go on finding better places long after the whole has come to rest.
pub(super) const SLEEP_TOP_SPEED: f32 = 0.3;
pub(super) const SLEEP_MEAN_SPEED: f32 = 0.015;
/// One that only goes to and fro may be this fast.
pub(super) const SLEEP_RATTLE: f32 = 1.0;
/// One that falls this fast, with nothing under it, is out of sight: it has fallen over a thousand spacings.
pub(super) const STRAY_SPEED: f32 = 48.0;
/// A wave stands still at each turn, so a fluid waits this many times as long as a body.
pub(super) const SLEEP_PATIENCE: f32 = 2.0;
/// Liquids of different densities wait this many times as long again. A level layer on a lighter one is slow to start.
pub(super) const LAYERING_PATIENCE: f32 = 4.0;
