//! When a fast shape must be stopped so that it does not pass through another.
//!
//! A touch alone is no impact: the motion must go on to sink the shapes into each other by a good share of
//! their thickness. Depth is the shortest way out, so sliding, rolling and crossing a seam never get there.

mod members;
mod parts;

use rockslide_core::{Dim, Vector};

use super::fine::{Fine, Frame, greater, lesser};
use super::gjk::Gap;
use super::path::{Motion, Path};
use super::solid::{Solid, point_gap};
use crate::{Collide, Geometry, Margins};

/// The most poses that one search looks at. Only a long, thin shape that spins very fast needs them all.
const MAX_STEPS: usize = 128;
/// An impact sinks the mover by this share of its inner radius, which is more than tumbling does.
const SINK_SHARE: f64 = 0.2;
/// It also sinks by this many slops, which is more than resting does.
const SINK_SLOPS: f64 = 2.5;
/// Where there can be no seam, this many do. It is just over the tolerance of a search.
const GRAZE_SLOPS: f64 = 0.3;

/// Where a moving shape is stopped by an obstacle.
#[derive(Clone, Copy, Debug)]
pub struct Impact<D: Dim> {
    /// The share of the motions before the impact.
    pub fraction: f32,
    /// The point on the obstacle at that time, in the frame of the motions.
    pub point: D::Vector<f32>,
    /// The unit normal out of the obstacle, in the frame of the motions.
    pub normal: D::Vector<f32>,
    /// The distance between the shapes then, which is negative if they started sunk.
    pub separation: f32,
    /// The link or triangle; zero for other geometry.
    pub part: u32,
}

/// The time at which to stop a solid mover, if it would otherwise sink well into an obstacle of any class.
///
/// A mover that starts clear is left about half a slop short of touching, and one that starts in touch at
/// most a slop deeper than it was. Links and triangles stop only a mover whose centroid starts in front of them.
/// It may sink by `leeway` into a convex obstacle, unless it starts clear of it and either of them is rounded.
/// `max_fraction` only culls, and ties go to the lower part.
pub fn time_of_impact<D: Collide>(
    obstacle: &D::Geometry,
    obstacle_motion: &Motion<D>,
    mover: &D::Geometry,
    mover_motion: &Motion<D>,
    margins: Margins,
    leeway: f32,
    max_fraction: f32,
) -> Option<Impact<D>> {
    if obstacle.compound().is_some() || mover.compound().is_some() {
        return members::time_of_impact::<D>(
            [obstacle, mover],
            [obstacle_motion, mover_motion],
            margins,
            leeway,
            max_fraction,
        );
    }
    let extent = mover.extent();
    let path = Path::new(obstacle_motion, mover.convex()?, &extent, mover_motion);
    let obstacle_radius = obstacle.convex().map_or(0.0, |_| f64::from(obstacle.extent().inner_radius));
    let is_obstacle_round = obstacle
        .convex()
        .is_some_and(|convex| convex.radius > 0.0 && f64::from(convex.radius) >= obstacle_radius);
    let mut search = Search {
        path,
        leeway: 0.0,
        slop: margins.slop.into(),
        inner_radius: extent.inner_radius.into(),
        is_obstacle_round,
    };
    let (stop, part) = if let Some(solid) = Solid::of(obstacle) {
        let (guess, thickness) = match solid {
            Solid::HalfSpace { normal, .. } => (normal, f64::INFINITY),
            Solid::Convex(convex) => {
                let middle = search.path.start.apply(Fine::new(extent.core.center()));
                let gap = point_gap(&convex.core, middle);
                let guess = gap.map_or_else(|| middle.direction_or(Fine::UP), |gap| gap.normal);
                let is_sharp = convex.radius == 0.0 && extent.radius == 0.0;
                search.leeway = if is_sharp { leeway.into() } else { 0.0 };
                let sink = if is_obstacle_round { 0.0 } else { search.sink(obstacle_radius) };
                if search.stays_above(guess, solid.height(guess) - sink) {
                    return None;
                }
                if leeway > 0.0 && !is_sharp {
                    let gap = solid.gap(&search.path.mover, &search.path.start, guess);
                    search.leeway = if gap.distance <= search.slop { leeway.into() } else { 0.0 };
                }
                (guess, obstacle_radius)
            }
        };
        (search.stop(&solid, thickness, guess, max_fraction)?, 0)
    } else {
        let centroid = Fine::new(mover.centroid());
        let reach = search.path.reach_from_chord(&extent) + Vector::uniform(2.0 * margins.slop);
        search.stop_at_parts(obstacle, Fine::new(extent.core.center()), reach, centroid, max_fraction)?
    };
    let fraction = stop.time as f32;
    let pose = obstacle_motion.pose_at(fraction);
    let frame = Frame::<D>::new(Fine::new(pose.position), pose.rotation);
    let (point, normal) = (frame.apply(stop.gap.on_a).rounded(), frame.rotate(stop.gap.normal).rounded());
    Some(Impact { fraction, point, normal, separation: stop.gap.distance as f32, part })
}

/// A time, and the gap then.
#[derive(Clone, Copy)]
struct Moment<D> {
    time: f64,
    gap: Gap<D>,
}

/// The distance that a search is to close in on, from above.
#[derive(Clone, Copy)]
struct Goal {
    distance: f64,
    tolerance: f64,
}

impl Goal {
    fn is_met(self, distance: f64) -> bool {
        distance <= self.distance + 2.0 * self.tolerance
    }
}

struct Search<'a, D: Dim> {
    path: Path<'a, D>,
    slop: f64,
    inner_radius: f64,
    leeway: f64,
    /// Whether it is a ball or a capsule.
    is_obstacle_round: bool,
}

impl<D: Dim> Search<'_, D> {
    /// The depth that makes an impact. Passing right through reaches the sum of the inner radii.
    fn sink(&self, obstacle_radius: f64) -> f64 {
        let wanted = greater(greater(SINK_SHARE * self.inner_radius, self.leeway), SINK_SLOPS * self.slop);
        lesser(wanted, 0.5 * (self.inner_radius + obstacle_radius))
    }

    /// How much deeper a mover that starts in touch may go before it is stopped, so that it always gains time.
    fn stride(&self, obstacle_radius: f64) -> f64 {
        greater(lesser(self.slop, 0.05 * (self.inner_radius + obstacle_radius)), 0.01 * self.slop)
    }

    /// How much deeper a mover that starts sunk must go to make an impact.
    fn give(&self, obstacle_radius: f64) -> f64 {
        greater(0.5 * self.sink(obstacle_radius), self.stride(obstacle_radius))
    }

    /// Whether the whole path is sure to keep the mover above a plane.
    #[inline]
    fn stays_above(&self, normal: Fine<D>, height: f64) -> bool {
        let path = &self.path;
        let end = path.lowest(&path.end, normal) - height;
        end > 0.0 && {
            let start = path.lowest(&path.start, normal) - height;
            start > 0.0 && first_root(start, end, path.bend(normal)).is_none()
        }
    }

    /// Where to stop at one convex obstacle with this inner radius.
    fn stop(
        &self,
        solid: &Solid<'_, D>,
        radius: f64,
        guess: Fine<D>,
        max_fraction: f32,
    ) -> Option<Moment<D>> {
        let (path, thickness, sink) = (&self.path, self.inner_radius + radius, self.sink(radius));
        let start = Moment { time: 0.0, gap: solid.gap(&path.mover, &path.start, guess) };
        let (distance, normal) = (start.gap.distance, start.gap.normal);
        // Nothing slides onto a ball as onto the next piece of a floor, so there a graze is an impact.
        let sink = if self.is_obstacle_round && distance > self.slop {
            lesser(sink, GRAZE_SLOPS * self.slop)
        } else {
            sink
        };
        let stride = self.stride(radius);
        let tolerance = 0.125 * stride;
        let touch = Goal { distance: lesser(0.5 * self.slop, distance - stride), tolerance };
        // Small gains must not add up to a way through.
        let is_deep = distance < -lesser(2.5 * sink, 0.6 * thickness);
        let give = if distance < -lesser(1.25 * sink, 0.5 * thickness) {
            3.0 * tolerance
        } else {
            self.give(radius)
        };
        let sunk = Goal { distance: lesser(-sink, distance - give), tolerance };
        if self.stays_above(normal, solid.height(normal) + sunk.distance) {
            return None;
        }

        let mut stop = self.advance(solid, start, touch)?;
        // Nor must strides, so a deep mover that heads straight on in gets none.
        if is_deep
            && path.lowest(&path.at(0.5 * stop.time), normal) - solid.height(normal) < distance - tolerance
        {
            stop = start;
        }
        if stop.time as f32 > max_fraction {
            return None;
        }
        let deepest = self.advance(solid, stop, sunk)?;
        // A search that ran out of steps has only shown that the way is clear so far.
        Some(if sunk.is_met(deepest.gap.distance) { stop } else { deepest })
            .filter(|stop| stop.time as f32 <= max_fraction)
    }

    /// The first moment at which the gap closes to the goal, or the last one known to be short of it.
    ///
    /// The separation along any direction is a lower bound on the gap, and its values at both ends of a span
    /// of time bound it in between. Holding the normal still suits a face of the obstacle, and turning it with
    /// the mover suits a face of the mover, so each step is the longer of the two.
    fn advance(&self, solid: &Solid<'_, D>, from: Moment<D>, goal: Goal) -> Option<Moment<D>> {
        let path = &self.path;
        let counter_bend = match solid {
            Solid::Convex(convex) if path.spins() => Some(path.counter_bend(convex.core.bounds())),
            _ => None,
        };
        let Moment { mut time, mut gap } = from;
        let (mut frame, mut window) = (path.at(time), 1.0);
        for _ in 0..MAX_STEPS {
            if goal.is_met(gap.distance) {
                break;
            }
            let is_last = time + window >= 1.0;
            let (span, ahead) =
                if is_last { (1.0 - time, path.end) } else { (window, path.at(time + window)) };
            // Aiming above the goal keeps rounding from ever stepping past it.
            let aim = goal.distance + 0.5 * goal.tolerance;
            let root_along = |normal: Fine<D>, bend: f64| {
                first_root(
                    gap.distance - aim,
                    path.lowest(&ahead, normal) - solid.height(normal) - aim,
                    bend * span * span,
                )
            };
            let bend = path.bend(gap.normal);
            let root = root_along(gap.normal, bend).and_then(|still| match counter_bend {
                Some(bend) => {
                    Some(greater(root_along(ahead.rotate(frame.unrotate(gap.normal)), bend)?, still))
                }
                None => Some(still),
            });
            match root {
                None if is_last => return None,
                None => (time, frame, window) = (time + span, ahead, 3.0 * span),
                Some(share) => {
                    time += share * span;
                    frame = path.at(time);
                    // A shorter window has a tighter bound. Halfway, by ratio, suits a hit and a near miss.
                    window = if bend > 0.0 { span * share.sqrt() } else { 1.0 };
                }
            }
            gap = solid.gap(&path.mover, &frame, gap.normal);
        }
        Some(Moment { time, gap })
    }
}

/// The first zero in `0..=1` of the lowest curve from `start > 0` to `end` whose second derivative is `bend`.
#[inline]
fn first_root(start: f64, end: f64, bend: f64) -> Option<f64> {
    // The curve is start - descent u + bend u^2 / 2.
    let descent = start - end + 0.5 * bend;
    let discriminant = descent * descent - 2.0 * bend * start;
    let dips = descent > 0.0 && descent < bend && discriminant >= 0.0;
    (end <= 0.0 || dips).then(|| lesser(2.0 * start / (descent + greater(discriminant, 0.0).sqrt()), 1.0))
}
