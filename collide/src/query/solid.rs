//! The signed gap between a convex shape or half-space and a convex probe.

use rockslide_core::Dim;

use super::depth::penetration;
use super::fine::{Fine, Frame, greater, lesser};
use super::gjk::{Difference, Gap};
use super::simplex::{Simplex, Vertex};
use crate::{Convex, Core, Geometry};

/// An offset from a segment or triangle that is below this share of its size may point anywhere.
const NOISE: f64 = 1e-10;

/// Anything convex that a probe can be measured against, in its own frame.
#[derive(Clone, Copy)]
pub(super) enum Solid<'a, D: Dim> {
    Convex(Convex<'a, D>),
    /// All that is no higher than `height` along the unit normal.
    HalfSpace {
        normal: Fine<D>,
        height: f64,
    },
}

impl<'a, D: Dim> Solid<'a, D> {
    /// The geometry, unless it is a composite.
    #[inline(always)]
    pub fn of(geometry: &'a impl Geometry<D>) -> Option<Self> {
        match geometry.convex() {
            Some(convex) => Some(Self::Convex(convex)),
            None => geometry
                .plane_normal()
                .map(|normal| Self::HalfSpace { normal: Fine::new(normal), height: 0.0 }),
        }
    }

    /// How far it reaches along a unit direction. A half-space is only ever asked along its normal.
    #[inline(always)]
    pub fn height(&self, direction: Fine<D>) -> f64 {
        match self {
            Self::Convex(convex) => {
                direction.dot(Fine::support(&convex.core, direction)) + f64::from(convex.radius)
            }
            Self::HalfSpace { height, .. } => *height,
        }
    }

    /// The gap to a probe, at any depth. A good guess at the normal saves work.
    #[inline]
    pub fn gap(&self, probe: &Convex<'_, D>, frame: &Frame<D>, guess: Fine<D>) -> Gap<D> {
        match *self {
            Self::Convex(ref convex) => core_gap(&convex.core, &probe.core, frame, guess, true)
                .rounded_by(convex.radius, probe.radius),
            Self::HalfSpace { normal, height } => {
                let lowest = frame.support(&probe.core, -normal);
                let distance = normal.dot(lowest) - height;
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
    if let Some(gap) = closed_form_gap(a, b, frame, guess) {
        return gap;
    }
    let cores = Difference { a, b, frame };
    let (gap, simplex) = cores.closest(guess);
    if gap.distance > 0.0 || !with_depth { gap } else { penetration(&cores, simplex, gap.on_a) }
}

/// The gap, if one core is a point or the guess leads straight to the vertex of b that decides it.
#[inline(always)]
fn closed_form_gap<D: Dim>(
    a: &Core<'_, D>,
    b: &Core<'_, D>,
    frame: &Frame<D>,
    guess: Fine<D>,
) -> Option<Gap<D>> {
    match (a, b) {
        (_, Core::Point) => point_gap(a, frame.origin),
        (Core::Point, _) => point_gap(b, frame.unrotate(-frame.origin)).map(|gap| Gap {
            distance: gap.distance,
            normal: -frame.rotate(gap.normal),
            on_a: Fine::ZERO,
        }),
        (Core::Points(_), _) => None,
        _ => {
            // A point of b bounds the gap from above and a direction from below. Here the two bounds meet.
            let vertex = frame.support(b, -guess);
            point_gap(a, vertex).filter(|gap| gap.normal.dot(frame.support(b, -gap.normal) - vertex) >= 0.0)
        }
    }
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
            outside(start + edge * share, point)
                .filter(|gap| gap.distance * gap.distance > NOISE * NOISE * edge.length_squared())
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
        Core::Triangle(corners) => {
            let vertex = |corner| Vertex { offset: point - Fine::new(corner), on_a: Fine::ZERO };
            let vertices = [vertex(corners[0]), vertex(corners[1]), vertex(corners[2]), Vertex::ZERO];
            let over = Simplex { vertices, len: 3 }.project([0, 1, 2])?;
            let distance = over.point.length();
            (distance > NOISE * vertices[0].offset.length()
                && over.weights[..3].iter().all(|&weight| weight > 0.0))
            .then(|| Gap { distance, normal: over.point * (1.0 / distance), on_a: point - over.point })
        }
        Core::Points(_) | Core::Taper(_) => None,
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
