//! Overlaps and closest points between a geometry of any class and a probe that stands still.

use rockslide_core::{Aabb, Dim, Lanes, Pose, Vector};

use super::fine::{Fine, Frame};
use super::gjk::Gap;
use super::solid::{Solid, core_gap};
use crate::{Convex, Core, Geometry};

/// The search of a composite starts at this share of its size, and widens fourfold until it finds a part.
const FIRST_SEARCH_SHARE: f32 = 1.0 / 1024.0;
/// Enough to widen from that share to the whole.
const MAX_SEARCHES: usize = 7;

/// The point of a geometry's surface that is nearest a given point.
#[derive(Clone, Copy, Debug)]
pub struct Closest<D: Dim> {
    /// The point on the surface.
    pub point: D::Vector<f32>,
    /// How far away the given point is; negative inside.
    pub distance: f32,
    /// The unit direction out of the geometry.
    pub normal: D::Vector<f32>,
    /// The link or triangle; zero for other geometry.
    pub part: u32,
}

/// The closest points of a geometry and a probe, or their deepest ones if they overlap.
#[derive(Clone, Copy, Debug)]
pub struct Separation<D: Dim> {
    /// The gap; where they overlap, minus the shortest move that frees the probe from the shape or part.
    pub distance: f32,
    /// The point on the geometry.
    pub point_a: D::Vector<f32>,
    /// The point on the probe.
    pub point_b: D::Vector<f32>,
    /// The unit direction out of the geometry.
    pub normal: D::Vector<f32>,
    /// The link or triangle; zero for other geometry.
    pub part: u32,
}

/// Whether a probe at `pose` comes within `slop` of a geometry. Either side of a link or triangle counts.
#[inline(always)]
pub fn overlaps<D: Dim>(target: &impl Geometry<D>, probe: Convex<'_, D>, pose: Pose<D>, slop: f32) -> bool {
    let within = |offset: D::Vector<f32>, radius: f32| {
        let reach = radius + probe.radius + slop;
        offset.length_squared() <= reach * reach
    };
    match (target.convex(), probe.core) {
        (Some(Convex { core: Core::Point, radius }), Core::Point) => within(pose.position, radius),
        (Some(Convex { core: Core::Box(half_extents), radius }), Core::Point) => {
            within((pose.position.magnitudes() - half_extents).upper(Vector::zero()), radius)
        }
        _ => match target.compound() {
            Some(compound) => compound.overlaps(probe, pose, slop),
            None => overlaps_any(target, &probe, &Frame::of(&probe.core, pose), slop),
        },
    }
}

fn overlaps_any<D: Dim>(
    target: &impl Geometry<D>,
    probe: &Convex<'_, D>,
    frame: &Frame<D>,
    slop: f32,
) -> bool {
    let touches = |convex: Convex<'_, D>| {
        let gap = core_gap(&convex.core, &probe.core, frame, frame.origin, false);
        gap.rounded_by(convex.radius, probe.radius).distance <= f64::from(slop)
    };
    match Solid::of(target) {
        Some(Solid::Convex(convex)) => touches(convex),
        Some(half_space) => half_space.gap(probe, frame, Fine::UP).distance <= f64::from(slop),
        None => {
            let mut found = false;
            target.visit_parts(probe_bounds(probe, frame).grown(slop), Vector::zero(), &mut |part| {
                found = found || touches(part.convex);
                if found { -1.0 } else { 1.0 }
            });
            found || target.part_at(middle_of(probe, frame)).is_some()
        }
    }
}

/// Whether a point lies inside a geometry or on its surface. Of composites, only voxels have an inside.
#[inline]
pub fn contains<D: Dim>(target: &impl Geometry<D>, point: D::Vector<f32>) -> bool {
    match Solid::of(target) {
        Some(_) => overlaps(target, Convex::ball(0.0), Pose { position: point, ..Pose::identity() }, 0.0),
        None => target.part_at(point).is_some(),
    }
}

/// The point of a geometry's surface nearest `point`, if it is within `max_distance`, which may be infinite.
pub fn closest_point<D: Dim>(
    target: &impl Geometry<D>,
    point: D::Vector<f32>,
    max_distance: f32,
) -> Option<Closest<D>> {
    let pose = Pose { position: point, ..Pose::identity() };
    let Separation { distance, point_a, normal, part, .. } =
        separation(target, Convex::ball(0.0), pose, max_distance)?;
    Some(Closest { point: point_a, distance, normal, part })
}

/// The closest points of a geometry and a probe at `pose`, if they are within `max_distance`.
///
/// Either side of a link or triangle counts, and ties go to the lower part.
pub fn separation<D: Dim>(
    target: &impl Geometry<D>,
    probe: Convex<'_, D>,
    pose: Pose<D>,
    max_distance: f32,
) -> Option<Separation<D>> {
    if let Some(compound) = target.compound() {
        return compound.separation(probe, pose, max_distance);
    }
    let frame = Frame::of(&probe.core, pose);
    let (gap, part) = match Solid::of(target) {
        Some(solid) => (solid.gap(&probe, &frame, frame.origin), 0),
        None => {
            way_out(target, &probe, &frame).or_else(|| nearest_part(target, &probe, &frame, max_distance))?
        }
    };
    (gap.distance as f32 <= max_distance).then(|| Separation {
        distance: gap.distance as f32,
        point_a: gap.on_a.rounded(),
        point_b: (gap.on_a + gap.normal * gap.distance).rounded(),
        normal: gap.normal.rounded(),
        part,
    })
}

fn middle_of<D: Dim>(probe: &Convex<'_, D>, frame: &Frame<D>) -> D::Vector<f32> {
    frame.apply(Fine::new(probe.core.middle())).rounded()
}

/// For a probe whose middle is inside a composite: its depth below the surface that is nearest that middle.
pub(super) fn way_out<D: Dim>(
    composite: &impl Geometry<D>,
    probe: &Convex<'_, D>,
    frame: &Frame<D>,
) -> Option<(Gap<D>, u32)> {
    let middle = middle_of(probe, frame);
    composite.part_at(middle)?;
    let (gap, part) =
        nearest_part(composite, &Convex::ball(0.0), &Frame::at(Fine::new(middle)), f32::INFINITY)?;
    let normal = if gap.distance > 0.0 { -gap.normal } else { gap.normal };
    let distance = normal.dot(frame.support(&probe.core, -normal) - gap.on_a) - f64::from(probe.radius);
    Some((Gap { distance, normal, ..gap }, part))
}

/// The nearest part, unless all are beyond `max_distance`.
fn nearest_part<D: Dim>(
    composite: &impl Geometry<D>,
    probe: &Convex<'_, D>,
    frame: &Frame<D>,
    max_distance: f32,
) -> Option<(Gap<D>, u32)> {
    let (extent, bounds) = (composite.extent(), probe_bounds(probe, frame));
    let apart = |other: Aabb<D>| (other.min - bounds.max).upper(bounds.min - other.max).upper(Vector::zero());
    let mut best = None::<(Gap<D>, u32)>;
    let mut widening = FIRST_SEARCH_SHARE * extent.outer_radius;
    let mut reach = apart(extent.core).greatest() + widening;
    for _ in 0..=MAX_SEARCHES {
        reach = reach.at_most(max_distance).at_least(0.0);
        // The small excess covers rounding, so that no part at exactly this distance is left out.
        composite.visit_parts(bounds.grown(reach * 1.0001), Vector::zero(), &mut |part| {
            let least = apart(part.convex.core.bounds().grown(part.convex.radius)).length() * 0.9999;
            if best.is_none_or(|(best, _)| least <= (best.distance as f32).at_least(0.0)) {
                let mut gap = Solid::Convex(part.convex).gap(probe, frame, Fine::new(part.front));
                if gap.distance == 0.0 && matches!(probe.core, Core::Point) && probe.radius == 0.0 {
                    gap.normal = Fine::new(part.front);
                }
                if best.is_none_or(|(best, index)| {
                    (gap.distance as f32, part.index) < (best.distance as f32, index)
                }) {
                    best = Some((gap, part.index));
                }
            }
            1.0
        });
        let found = best.map(|(gap, _)| gap.distance as f32);
        if reach >= max_distance || found.is_some_and(|distance| distance <= reach) {
            break;
        }
        widening *= 4.0;
        reach = found.unwrap_or(reach + widening);
    }
    best
}

/// Bounds that hold a probe in its frame, whatever the rounding to `f32`.
pub(super) fn probe_bounds<D: Dim>(probe: &Convex<'_, D>, frame: &Frame<D>) -> Aabb<D> {
    let corner = |sign: f64| {
        Fine::<D>::from_axes(|axis| {
            let reach = frame.support(&probe.core, Fine::unit(axis) * sign).axis(axis)
                + sign * f64::from(probe.radius);
            reach + sign * reach.abs() * f64::from(f32::EPSILON)
        })
    };
    Aabb { min: corner(-1.0).rounded(), max: corner(1.0).rounded() }
}
