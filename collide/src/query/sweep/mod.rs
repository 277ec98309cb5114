//! The first touch of a convex probe that moves in a straight line.

mod parts;

use rockslide_core::{Dim, Pose};

use self::parts::Sides;
use super::fine::{Fine, Frame, greater, lesser};
use super::gjk::Gap;
use super::solid::{Solid, box_gap};
use crate::{Class, Convex, Core, Geometry};

/// A graze halves its error with each one; any other hit takes a few.
const MAX_ITERATIONS: usize = 48;
/// A gap of this many slops is a touch. Stopping short of zero leaves sharp shapes a normal.
const TOUCH_SLOPS: f64 = 1e-4;
/// A probe in touch that approaches at less than this angle, in radians, is moving along the surface.
const ALONG: f64 = 1e-5;
/// Surfaces within this many slops of one plane are flush. It covers the rounding of positions.
const FLUSH_SLOPS: f64 = 0.05;

/// Where a swept probe first touches a geometry, in that geometry's frame.
#[derive(Clone, Copy, Debug)]
pub struct SweepHit<D: Dim> {
    /// The share of the translation before the hit.
    pub fraction: f32,
    /// The point on the geometry.
    pub point: D::Vector<f32>,
    /// The unit normal out of the geometry; zero if the probe overlapped it from the start.
    pub normal: D::Vector<f32>,
    /// The link or triangle; zero for other geometry.
    pub part: u32,
}

/// Moves a probe from `pose` by `translation`, and finds its first touch with a geometry of any class.
///
/// A probe that starts more than `slop` deep hits at fraction 0 with a zero normal. One that starts in touch
/// hits only if it moves inward, and one that slides by flush does not catch on an edge. Links and triangles
/// stop only a probe that comes from their front, at their face or at the rim of the surface.
/// `max_fraction` only culls, and ties go to the lower part.
#[inline]
pub fn sweep<D: Dim>(
    target: &impl Geometry<D>,
    probe: Convex<'_, D>,
    pose: Pose<D>,
    translation: D::Vector<f32>,
    slop: f32,
    max_fraction: f32,
) -> Option<SweepHit<D>> {
    if let Some(compound) = target.compound() {
        return compound.sweep(probe, pose, translation, slop, max_fraction);
    }
    let line = Line { translation: Fine::new(translation), slop: slop.into(), max_fraction };
    let solid = Solid::of(target);
    let hit = match (solid, probe.core) {
        (Some(Solid::Convex(Convex { core: Core::Point, radius })), Core::Point) => {
            line.ball_at_ball(Fine::new(pose.position), radius, probe.radius)
        }
        (Some(Solid::Convex(Convex { core: Core::Box(half_extents), radius })), Core::Point) => {
            line.ball_at_box(Fine::new(pose.position), Fine::new(half_extents), radius, probe.radius)
        }
        (Some(solid), _) => line.probe_at_solid(&solid, &probe, &Frame::of(&probe.core, pose)),
        (None, _) => line.probe_at_parts(
            &Sides { composite: target, has_backs: false },
            &probe,
            &Frame::of(&probe.core, pose),
        ),
    }?;
    let is_flush =
        |solid| line.slides_by(&solid, &probe, &Frame::of(&probe.core, pose), FLUSH_SLOPS * line.slop);
    (!solid.is_some_and(is_flush)).then_some(hit)
}

/// A [`sweep`] at a convex shape that is no geometry.
pub fn sweep_at_convex<D: Dim>(
    target: Convex<'_, D>,
    probe: Convex<'_, D>,
    pose: Pose<D>,
    translation: D::Vector<f32>,
    slop: f32,
) -> Option<SweepHit<D>> {
    let line = Line { translation: Fine::new(translation), slop: slop.into(), max_fraction: 1.0 };
    line.probe_at_solid(&Solid::Convex(target), &probe, &Frame::of(&probe.core, pose))
}

/// A [`sweep`] that the backs of links and triangles stop too, unless they enclose voxels.
pub fn sweep_both_sides<D: Dim>(
    target: &impl Geometry<D>,
    probe: Convex<'_, D>,
    pose: Pose<D>,
    translation: D::Vector<f32>,
    slop: f32,
    max_fraction: f32,
) -> Option<SweepHit<D>> {
    if target.class() != Class::Composite || target.voxels().is_some() {
        return sweep(target, probe, pose, translation, slop, max_fraction);
    }
    let line = Line { translation: Fine::new(translation), slop: slop.into(), max_fraction };
    line.probe_at_parts(&Sides { composite: target, has_backs: true }, &probe, &Frame::of(&probe.core, pose))
}

#[derive(Clone, Copy)]
struct Line<D> {
    translation: Fine<D>,
    slop: f64,
    max_fraction: f32,
}

impl<D: Dim> Line<D> {
    /// Solves `|origin + translation t| = reach`.
    #[inline]
    fn ball_at_ball(&self, origin: Fine<D>, radius: f32, probe_radius: f32) -> Option<SweepHit<D>> {
        let reach = f64::from(radius) + f64::from(probe_radius);
        let gap_at = |center: Fine<D>| {
            let gap =
                Gap { distance: center.length(), normal: center.direction_or(Fine::UP), on_a: Fine::ZERO };
            gap.rounded_by(radius, probe_radius)
        };
        if origin.length_squared() <= (reach + self.slop) * (reach + self.slop) {
            return self.close_in(0.0, |time, _| gap_at(origin + self.translation * time));
        }
        let inverse_square = 1.0 / self.translation.length_squared();
        let nearest_time = -origin.dot(self.translation) * inverse_square;
        // Measuring from the nearest approach avoids the cancellation of the textbook discriminant.
        let inside = reach * reach - (origin + self.translation * nearest_time).length_squared();
        if nearest_time > 0.0 && inside >= 0.0 {
            let time = nearest_time - (inside * inverse_square).sqrt();
            let normal =
                (origin + self.translation * time).direction_or(-self.translation.direction_or(Fine::UP));
            self.hit(time, normal * f64::from(radius), normal)
        } else {
            None
        }
    }

    /// Clips the line to the grown box, which settles all but a hit on a rounded edge or corner.
    #[inline]
    fn ball_at_box(
        &self,
        origin: Fine<D>,
        half: Fine<D>,
        radius: f32,
        probe_radius: f32,
    ) -> Option<SweepHit<D>> {
        let reach = f64::from(radius) + f64::from(probe_radius) + TOUCH_SLOPS * self.slop;
        let (mut enter, mut leave, mut clearance) = (0.0, f64::INFINITY, 0.0);
        for axis in 0..D::AXES {
            let (from, by, side) = (origin.axis(axis), self.translation.axis(axis), half.axis(axis) + reach);
            clearance = greater(from.abs() - side, clearance);
            if by != 0.0 {
                let inverse = 1.0 / by;
                enter = greater(-from * inverse - side * inverse.abs(), enter);
                leave = lesser(-from * inverse + side * inverse.abs(), leave);
            } else if from.abs() > side {
                return None;
            }
        }
        if enter > leave || enter as f32 > self.max_fraction {
            return None;
        }
        self.close_in(if clearance > self.slop { enter } else { 0.0 }, |time, _| {
            box_gap(half, origin + self.translation * time).rounded_by(radius, probe_radius)
        })
    }

    fn probe_at_solid(
        &self,
        solid: &Solid<'_, D>,
        probe: &Convex<'_, D>,
        frame: &Frame<D>,
    ) -> Option<SweepHit<D>> {
        self.close_in(0.0, |time, normal| {
            solid.gap(probe, &frame.moved(self.translation * time), normal.unwrap_or(frame.origin))
        })
    }

    /// Whether the probe stays on its own side of a plane that it moves along, and that lies square to either
    /// shape. Edge meets edge there with a normal that may point straight back, though nothing is in the way.
    #[inline]
    fn slides_by(&self, solid: &Solid<'_, D>, probe: &Convex<'_, D>, frame: &Frame<D>, depth: f64) -> bool {
        matches!(solid, Solid::Convex(_))
            && (0..D::AXES)
                .flat_map(|axis| [Fine::unit(axis), frame.rotate(Fine::unit(axis))])
                .any(|normal| self.slides_along(normal, solid, probe, frame, depth))
    }

    /// Whether the probe moves square to a unit normal, and overlaps the solid along it by at most `depth`.
    #[inline]
    fn slides_along(
        &self,
        normal: Fine<D>,
        solid: &Solid<'_, D>,
        probe: &Convex<'_, D>,
        frame: &Frame<D>,
        depth: f64,
    ) -> bool {
        let (rise, radius) = (normal.dot(self.translation), f64::from(probe.radius));
        rise * rise < ALONG * ALONG * self.translation.length_squared() && {
            let height = |sign: f64| normal.dot(frame.support(&probe.core, normal * sign)) + radius * sign;
            let (low, high) = (height(-1.0), height(1.0));
            // A probe with no thickness would be flush with both sides of a seam, and slip through.
            high - low > 4.0 * FLUSH_SLOPS * self.slop
                && (low >= solid.height(normal) - depth || -high >= solid.height(-normal) - depth)
        }
    }

    /// Newton's method on the gap, from a time before any touch. The gap is convex in time, so it never overshoots.
    #[inline(always)]
    fn close_in(
        &self,
        mut time: f64,
        gap_at: impl Fn(f64, Option<Fine<D>>) -> Gap<D>,
    ) -> Option<SweepHit<D>> {
        let touch = TOUCH_SLOPS * self.slop;
        let mut gap = gap_at(time, None);
        if time == 0.0 && gap.distance <= self.slop {
            if gap.distance < -self.slop {
                return self.hit(0.0, gap.on_a, Fine::ZERO);
            } else if -gap.normal.dot(self.translation) <= ALONG * self.translation.length() {
                return None;
            }
        }
        for _ in 0..MAX_ITERATIONS {
            if gap.distance <= 2.0 * touch {
                break;
            }
            let approach = -gap.normal.dot(self.translation);
            time += (gap.distance - touch) / approach;
            if approach <= 0.0 || time as f32 > self.max_fraction {
                return None;
            }
            gap = gap_at(time, Some(gap.normal));
        }
        self.hit(time, gap.on_a, gap.normal)
    }

    #[inline(always)]
    fn hit(&self, time: f64, point: Fine<D>, normal: Fine<D>) -> Option<SweepHit<D>> {
        let fraction = time as f32;
        (fraction <= self.max_fraction).then(|| SweepHit {
            fraction,
            point: point.rounded(),
            normal: normal.rounded(),
            part: 0,
        })
    }
}
