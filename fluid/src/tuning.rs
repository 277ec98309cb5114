//! The constants of the solver, with their units and reasons. Lengths are in particle spacings.

/// The most particles of a pool. An index shares 64 bits with its sort key.
pub const MAX_PARTICLES: usize = 1 << 24;
/// A particle has about 40 neighbours in 3D. Those past this many are ignored, which bounds the work of a crush.
pub(crate) const MAX_NEIGHBOURS: f32 = 512.0;
/// The most planes that hold one particle.
pub(crate) const MAX_CONTACTS: usize = 16;

/// The radius of the kernel. With less, the lattice of a fill is stable and a liquid sets.
pub(crate) const SUPPORT: f32 = 2.25;
/// The weight of `t^4` beside `t^7` in the kernel, at which the tail of its spectrum is least.
pub(crate) const KERNEL_TAIL: f32 = 0.7;
/// Neighbours are listed within this distance. Beyond it, a pair has less than 0.4% of the force of the nearest.
pub(crate) const SEARCH_RADIUS: f32 = 2.1;
/// A particle feels a wall within this distance. With more or less, the first layers stick to the wall.
pub const WALL_RANGE: f32 = 1.35;
/// A wall counts for this much more than the layers that it stands for, since the first layer would crowd against it.
pub(crate) const WALL_EXCESS: f32 = 1.03;
/// Neighbours and walls are sought again once the fastest particle has gone this far.
pub(crate) const ROUND_TRAVEL: f32 = 2.0;
/// But a search costs more than a substep, so it serves at least this many.
pub(crate) const MIN_ROUND: u32 = 3;
/// And at most this many. Under pressure, particles drift toward those that they do not know, and in some 50 collapse.
pub(crate) const MAX_ROUND: u32 = 20;
/// Particles at one point have no direction to part in, so each is shifted by up to this.
pub(crate) const TWIN_SHIFT: f32 = 0.05;

/// The most substeps of any step.
pub const MAX_SUBSTEPS: u32 = 1024;
/// In seconds. A longer step may take more substeps than its fluids allow, in proportion, or they would collapse.
pub(crate) const LONG_STEP: f32 = 1.0 / 15.0;

/// The spacings that sound may cross in a substep. The limit of stability is about 1.6.
pub(crate) const COURANT_NUMBER: f32 = 1.38;
/// The time of the bulk viscosity, in substeps of that length. It damps the shortest waves of sound.
pub(crate) const BULK_DAMPING: f32 = 0.2;
/// The bulk modulus under a lasting load, over that under a sudden one. The difference damps the longest waves of sound.
pub(crate) const RELAXED_SHARE: f32 = 0.8;
/// Sound is this much faster than neighbours are against each other, or they would pass between each other.
pub(crate) const SOUND_OVER_FLOW: f32 = 2.0;
/// Every fluid is stiff enough for a column of this height under the Earth's gravity.
pub(crate) const LEAST_DEPTH: f32 = 8.0;
/// Per second: how fast a compression that no motion explains, as of particles put on top of others, is felt.
pub(crate) const RECOVERY_RATE: f32 = 1.0;
/// The greatest pressure, over the bulk modulus.
pub(crate) const MAX_STRAIN: f32 = 0.5;
/// The shear modulus of sand over its bulk modulus.
pub(crate) const SHEAR_MODULUS: f32 = 0.3;
/// `h nu / spacing^2` is at most the inverse of this. That is about the limit of stability.
pub(crate) const VISCOUS_NUMBER: f32 = 7.0;
/// So viscosity alone takes no more than this share of it.
pub(crate) const MAX_VISCOUS_SHARE: f32 = 0.75;
/// The kinematic viscosity that stands for eddies smaller than a particle, over `spacing * sqrt(g spacing)`.
pub(crate) const EDDY_VISCOSITY: f32 = 0.02;
/// What is added to that as a liquid grows calm, so that it comes to rest in seconds and not in minutes.
pub(crate) const CALM_VISCOSITY: f32 = 0.2;
/// The same for sand, where it stands for the collisions of the grains in a particle.
pub(crate) const GRAIN_VISCOSITY: f32 = 1.0;
/// The pressure that gives the surface of sand its strength, in columns one spacing high: in 2D, and in 3D, where a
/// particle already rests in a deeper hollow.
pub(crate) const SURFACE_CONFINEMENT: [f32; 2] = [0.6, 0.4];
/// The friction of sand that flows fast, over that at rest. Without the difference, heaps overshoot their angle.
pub(crate) const FAST_FRICTION: f32 = 2.0;
/// The inertial number at which it has gained half of that.
pub(crate) const INERTIAL_NUMBER: f32 = 0.1;
/// The relative density at which sand has none of that strength.
pub(crate) const LOOSE_DENSITY: f32 = 0.6;
/// Particles nearer than this repel each other, since the kernel alone would let them pair up.
pub(crate) const CORE_DISTANCE: f32 = 0.9;
/// The pressure of that repulsion, in columns one spacing high.
pub(crate) const CORE_PRESSURE: f32 = 14.0;
/// The share of surface tension that is attraction between pairs.
pub(crate) const COHESIVE_SHARE: f32 = 0.15;
/// The gradients of density, over that on a flat surface, below which a particle is inside and above which it is not.
pub(crate) const FACING_RANGE: [f32; 2] = [0.2, 0.5];
/// No surface is taken to be more curved than a ball of the inverse of this radius.
pub(crate) const MAX_CURVATURE: f32 = 0.7;
/// The kinematic viscosity that damps ripples one particle long, over `sqrt(tension * spacing / density)`.
pub(crate) const CAPILLARY_VISCOSITY: f32 = 0.25;

/// Unlike particles change places if they are this near, and the cosine of their way with their weight is this great.
pub(crate) const SETTLING_REACH: f32 = WALL_RANGE;
pub(crate) const SETTLING_SLOPE: f32 = 0.4;
/// They must descend farther by this share of the difference of their spacings, or their changing would stir them up.
pub(crate) const SETTLING_MISFIT: f32 = 0.8;
/// The speed of a thin drop, over `sqrt(g spacing)` times the root of Atwood's number.
pub(crate) const SETTLING_SPEED: f32 = 1.0;
/// That of a thick one is its excess of weight times `spacing^2`, over this times the sum of the viscosities.
pub(crate) const STOKES_NUMBER: f32 = 7.5;

/// How near a wall the centre of a particle may come. Pressure holds it at one half.
pub const CLEARANCE: f32 = 0.4;
/// A part of a wall that is no more than this far before another's plane is covered by that plane.
pub(crate) const COVER_TOLERANCE: f32 = 0.05;
/// A particle presses on no other body that is more than this far behind a wall.
pub(crate) const SHIELD_THICKNESS: f32 = 0.005;
/// Of too many planes, one stands for those whose normals have a greater cosine with its own.
pub(crate) const ALIKE_PLANES: f32 = 0.9;
/// A body of this volume adds half of a wall's density. So one that is smaller than a particle displaces what it should.
pub(crate) const HALF_BULK: f32 = 0.45;
/// One of less passes through them, with this coefficient of drag on the area that they feel.
pub(crate) const POROUS_DRAG: f32 = 0.3;
/// A particle may go this much farther between two searches than its speed suggests.
pub(crate) const LEASH_SLACK: f32 = 0.4;
/// A wall that strays this far from its expected path has its contacts found again. It is well within that slack.
pub(crate) const REALIGN_TOLERANCE: f32 = 0.1;
/// Liquid seeps into a gap of up to the first of these. By the second, particles have long since filled it.
pub const SEEPAGE_GAPS: [f32; 2] = [1.1, 1.6];
/// The rate at which that brakes a body, over `sqrt(g / spacing)`. It damps its bobbing.
pub(crate) const SEEPAGE_DRAG: f32 = 0.5;
/// The area of a wall that a particle at rest covers, over its volume times the slope of the wall's density.
pub(crate) const WETTED_AREA: f32 = 1.1;
/// A bound on the force with which a calm liquid can hold a body, over the sum of its pressure on it.
pub(crate) const YIELD_STRESS: f32 = 0.04;
/// The layers on a body cling to it with up to this share of their weight more.
pub(crate) const CLINGING: f32 = 0.4;
/// No more of that is made up for than this many times what the body gains or lacks of its buoyancy.
pub(crate) const MAX_FREEING: f32 = 20.0;
/// A vessel that may go farther than this in a step shields its load.
pub(crate) const SHIELDING_TRAVEL: f32 = 2.0;
/// The speed at which a particle leaves a shape that it is inside, over `sqrt(g spacing)`.
pub(crate) const PUSH_OUT_SPEED: f32 = 1.0;
/// The most rounds over the planes of a particle in a corner.
pub(crate) const CORNER_ROUNDS: usize = 6;
/// The most further rounds in a narrow wedge of one moving body, and how far each goes past a plane.
pub(crate) const WEDGE_ROUNDS: usize = 32;
pub(crate) const WEDGE_OVERSHOOT: f32 = 1.5;

/// The width of the tiles that sort particles into zones. Within a few of them, `f32` resolves 1e-4 spacings.
pub(crate) const ZONE_TILE: f32 = 512.0;
/// The most zones. Each costs up to a group of padding.
pub(crate) const MAX_ZONES: usize = 1024;
