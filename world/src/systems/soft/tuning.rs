//! The constants of soft bodies, with their units and reasons.

/// Beside a small rigid island, a soft body takes a turn in each substep up to this many. Fewer would damp a swing.
pub(crate) const USUAL_INTERVALS: u32 = 32;
/// The greatest force or impulse. Over the least mass it is still finite.
pub(crate) const MAX_PUSH: f32 = 1e24;
/// The most times its own mass that a particle displaces.
pub(crate) const MAX_DISPLACED: f32 = 1e6;
/// The drag coefficient of cloth that lies along a flow, by its whole area. Flags have 0.1 to 0.2 (Hoerner, 1965).
pub(crate) const FLUTTER_DRAG: f32 = 0.15;

/// Eddies are this share of a current, and come so many to the metre along the axes.
pub(crate) const GUST_SHARE: f32 = 0.1;
pub(crate) const EDDY_NUMBERS: [f64; 3] = [0.23, 0.37, 0.59];

/// Shorter links count as having no length.
pub(crate) const SHORTEST_LINK: f32 = 1e-6;
/// A cell is flat if it fills less than this share of the box on its longest edge.
pub(crate) const FLATTEST_CELL: f32 = 1e-6;
/// Bodies stay as stiff as steps of this length allow, however long the steps before.
pub(crate) const MAX_SMOOTHED_DT: f32 = 1.0 / 30.0;
/// The share of old overlap that one step pushes out.
pub(crate) const RECOVERED_SHARE: f32 = 0.25;
/// Particles keep the speed at which they are pushed out, so it is only this share of that of rigid bodies.
pub(crate) const PUSH_OUT_SHARE: f32 = 1.0 / 6.0;
/// The grid looks no more than this many touching distances ahead. Faster particles may pass through each other.
pub(crate) const FARTHEST_SEARCH: f32 = 8.0;
/// A soft body is still while no particle is faster than this, in metres a second.
pub(crate) const SLEEP_SPEED: f32 = 0.05;
/// The radius of particles that have no links to take it from, in metres.
pub(crate) const LONE_RADIUS: f32 = 0.05;
/// The compliance that one pass leaves a link, in units of `h^2 / m`.
pub(crate) const LINK_COMPLIANCE: f32 = 2.5;
/// A load may stretch a link by this share before its body takes more substeps.
pub(crate) const MAX_LOADED_STRAIN: f32 = 0.008;
/// With more substeps, what gravity adds in each would be lost to rounding.
pub(crate) const MAX_PACED_SUBSTEPS: u32 = 1024;
/// The most substeps times particles that a load raises a body to.
pub(crate) const PACING_ALLOWANCE: u32 = 1 << 16;
/// A fold is flat if its gap is under this share of its length.
pub(crate) const FLATTEST_CREASE: f32 = 1e-4;
/// A light body is stepped for this many times its load, which may land on it, and off its centre.
pub(crate) const LEAD_MARGIN: f32 = 8.0;
/// A loaded body's substep is at most this share of the one that would just bear the load.
pub(crate) const DAMPING_ROOM: f32 = 0.85;
/// The share of a holder's pull that counts as tension. A load that bounces pulls with twice its weight.
pub(crate) const FELT_SHARE: f32 = 0.8;
/// Per second. Stiffening at once would throw the load, and softening at once would drop it.
pub(crate) const TENSION_RISE: f32 = 10.0;
pub(crate) const TENSION_FADE: f32 = 0.5;
