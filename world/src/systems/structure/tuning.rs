//! The constants of structures, with their units and reasons.

/// Pieces within this many slops of each other touch.
pub(super) const TOUCH_SLOPS: f32 = 2.0;
/// A curved piece touches at a point. It is bonded over a patch as wide as this share of its inner radius.
pub(super) const POINT_SHARE: f32 = 0.5;
/// Flat pieces that share a narrower patch than this share of their inner radius meet only at an edge.
pub(super) const EDGE_SHARE: f32 = 0.1;
/// The most bonds for each piece, on average. Only pieces that are heaped at one spot have more.
pub(super) const MAX_BONDS: usize = 64;

/// A step spends about this many visits of a bond on a structure, in no fewer and no more iterations than these.
pub(super) const WORK: usize = 100_000;
pub(super) const ITERATIONS: [usize; 2] = [8, 400];
/// The stress is found once the energy of its error is this share of the whole: for what is free, whose loads are rough, and
/// for what is anchored.
pub(super) const PRECISION: [f64; 2] = [2e-3, 1e-5];
/// It is given up on after this many steps with the same loads.
pub(super) const MAX_ROUNDS: u32 = 120;
/// Until it is found, a bond must be overloaded by this factor to break.
pub(super) const DOUBT: f32 = 1.5;
/// A bond that is less stiff than this share of the others at both ends joins no two clusters yet.
pub(super) const WEAK_SHARE: f32 = 0.25;

/// Of the overloaded bonds, those within this share of the worst break. That may relieve the others.
pub(super) const FIRST_SHARE: f32 = 0.6;
/// Loads have changed once they differ by this share, or by this share of what the weakest bond is sure to bear.
pub(super) const CHANGE_SHARE: f32 = 0.03;
pub(super) const SLIGHT_SHARE: f32 = 0.2;
/// Loads may also change by this share of what the bonds had to spare.
pub(super) const LEEWAY_SHARE: f32 = 0.25;
/// A blow or a blast is taken to last this many seconds, whatever the time step.
pub(super) const BLOW_TIME: f32 = 1.0 / 60.0;
/// A contact that closes faster than this, in metres a second, is a blow.
pub(super) const BLOW_SPEED: f32 = 0.5;
