//! The signed gap between a convex shape or half-space and a convex probe.

use rockslide_core::Dim;

use super::depth::penetration;
use super::fine::{Fine, Frame, greater, lesser};
use super::gjk::{Difference, Gap};
use crate::{Convex, Core, Geometry};

/// Anything convex that a probe can be measured against, in its own frame.
#[derive(Clone, Copy)]
pub(super) enum Solid<'a, D: Dim> {
    Convex(Convex<'a, D>),
    /// By its outward normal.
    HalfSpace(Fine<D>),
}

impl<'a, D: Dim> Solid<'a, D> {
    /// The geometry, unless it is a composite.
    #[inline(always)]
    pub fn of(geometry: &'a impl Geometry<D>) -> Option<Self> {
        match geometry.convex() {
            Some(convex) => Some(Self::Convex(convex)),
            None => geometry.plane_normal().map(|normal| Self::HalfSpace(Fine::new(normal))),
        }
    }

    /// How far it reaches along a unit direction. A half-space is only ever asked along its normal.
    #[inline(always)]
    pub fn height(&self, direction: Fine<D>) -> f64 {
        match self {
            Self::Convex(convex) => {
                direction.dot(Fine::support(&convex.core, direction)) + f64::from(convex.radius)
            }
            Self::HalfSpace(_) => 0.0,
        }
    }

    /// The gap to a probe, at any depth. A good guess at the normal saves work.
    #[inline]
    pub fn gap(&self, probe: &Convex<'_, D>, frame: &Frame<D>, guess: Fine<D>) -> Gap<D> {
        match *self {
            Self::Convex(ref convex) => core_gap(&convex.core, &probe.core, frame, guess, true)
                .rounded_by(convex.radius, probe.radius),
            Self::HalfSpace(normal) => {
                let lowest = frame.support(&probe.core, -normal);
                let distance = normal.dot(lowest);
                Gap { distance, normal, on_a: lowest - normal * distance }.rounded_by(0.0, probe.radius)
            }
        }
    }
}

/// The gap between two cores. Unless `with_depth`, all that an overlap promises is a distance of zero or less.
#[inline]
pub(super) fn core_gap<D: Dim>(
    a: &Core<'_, D>,
    b: &Core<'_, D>,
    frame: &Frame<D>,
    guess: Fine<D>,
    with_depth: bool,
) -> Gap<D> {
    if matches!(b, Core::Point)
        && let Some(gap) = point_gap(a, frame.origin)
    {
        return gap;
    }
    let cores = Difference { a, b, frame };
    let (gap, simplex) = cores.closest(guess);
    if gap.distance > 0.0 || !with_depth { gap } else { penetration(&cores, simplex, gap.on_a) }
}

/// The gap from a core to a point, where there is a closed form.
#[inline(always)]
pub(super) fn point_gap<D: Dim>(core: &Core<'_, D>, point: Fine<D>) -> Option<Gap<D>> {
    match *core {
        Core::Point => outside(Fine::ZERO, point),
        Core::Box(half_extents) => Some(box_gap(Fine::new(half_extents), point)),
        Core::Segment([start, end]) => {
            let (start, edge) = (Fine::new(start), Fine::new(end) - Fine::new(start));
            let share = lesser(greater((point - start).dot(edge) / edge.length_squared(), 0.0), 1.0);
            // On the segment itself the offset is rounding noise, which may point along it.
            outside(start + edge * share, point)
                .filter(|gap| gap.distance * gap.distance > 1e-20 * edge.length_squared())
        }
        Core::Cylinder { half_height, radius } => {
            // In the plane through the axis and the point, a cylinder is a box.
            let outward = point.level().direction_or(Fine::unit(0));
            let flatten = |x, y| Fine::<D>::from_axes(|axis| [x, y, 0.0][axis]);
            let half_extents =
                Fine::from_axes(|axis| [radius.into(), half_height.into(), f64::INFINITY][axis]);
            let gap = box_gap(half_extents, flatten(outward.dot(point), point.axis(1)));
            let restore = |flat: Fine<D>| outward * flat.axis(0) + Fine::UP * flat.axis(1);
            Some(Gap { distance: gap.distance, normal: restore(gap.normal), on_a: restore(gap.on_a) })
        }
        Core::Triangle(_) | Core::Points(_) => None,
    }
}

#[inline(always)]
fn outside<D: Dim>(on_a: Fine<D>, point: Fine<D>) -> Option<Gap<D>> {
    let distance = (point - on_a).length();
    (distance > 0.0).then(|| Gap { distance, normal: (point - on_a) * (1.0 / distance), on_a })
}

/// The gap from a box around the origin to a point.
#[inline(always)]
pub(super) fn box_gap<D: Dim>(half_extents: Fine<D>, point: Fine<D>) -> Gap<D> {
    let clamp = |axis| lesser(greater(point.axis(axis), -half_extents.axis(axis)), half_extents.axis(axis));
    outside(Fine::from_axes(clamp), point).unwrap_or_else(|| {
        let beyond = |axis| point.axis(axis).abs() - half_extents.axis(axis);
        let face = (1..D::AXES).fold(0, |best, axis| if beyond(axis) > beyond(best) { axis } else { best });
        let normal = if point.axis(face) < 0.0 { -Fine::unit(face) } else { Fine::unit(face) };
        Gap { distance: beyond(face), normal, on_a: point - normal * beyond(face) }
    })
}
