//! Overlaps and closest points: the queries whose probe stands still.

use rockslide_broadphase::WorldBox;
use rockslide_collide::{Convex, Core};
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Aabb, Error, Lanes, Position, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use super::probe::Probe;
use super::search::Best;
use super::target::Target;
use super::{Form, Proximity, Search};
use crate::check;
use crate::rigid::ShapeView;
use crate::space::Space;
use crate::tuning::FIRST_SEARCH_SLOPS;

/// What an overlap is tested with.
#[derive(Clone, Copy, Debug)]
pub enum Region<'a, D: Space> {
    /// A form at a pose.
    Posed(Form<'a, D>, Placement<D>),
    /// The box between a least and a greatest corner.
    Box([Position<D>; 2]),
}

impl<'a, D: Space> Region<'a, D> {
    #[inline(always)]
    pub(crate) fn probe(&self) -> Result<Probe<'a, D>, Error> {
        match *self {
            Self::Posed(form, placement) => Probe::new(form, placement),
            Self::Box(corners) => check_box(corners).map(|()| box_probe(corners)),
        }
    }
}

/// Refuses corners that are out of range or the wrong way round.
pub(crate) fn check_box<D: Space>([min, max]: [Position<D>; 2]) -> Result<(), Error> {
    check::position("the box's min", min)?;
    check::position("the box's max", max)?;
    (0..D::AXES).find(|&axis| min.axis(axis) > max.axis(axis)).map_or(Ok(()), |axis| {
        let allowed = format_args!("at most its max, {:?}", max.axis(axis));
        Err(invalid(
            format_args!("the box's min on axis {axis}"),
            format_args!("{:?}", min.axis(axis)),
            allowed,
        ))
    })
}

fn box_probe<'a, D: Space>([min, max]: [Position<D>; 2]) -> Probe<'a, D> {
    let position = Position::from_axes(|axis| 0.5 * (min.axis(axis) + max.axis(axis)));
    let half_extents = (max - min) * 0.5;
    Probe {
        convex: Convex { core: Core::Box(half_extents), radius: 0.0 },
        placement: Placement { position, rotation: Rotation::IDENTITY },
        bounds: Aabb::around(Vector::zero(), half_extents),
    }
}

impl<D: Space> Target<'_, D> {
    /// Whether its bounds come within `slop` of the box between two corners.
    fn bounds_meet(&self, [min, max]: [Position<D>; 2], slop: f32) -> bool {
        let origin = self.placement.position;
        let relative = Aabb { min: min - origin, max: max - origin };
        self.collider.bounds(self.placement.rotation).grown(slop).overlaps(relative)
    }

    /// Only the part of the box that is near the shape is tested, so that a vast one costs no precision.
    fn overlaps_box(&self, [min, max]: [Position<D>; 2], slop: f32) -> bool {
        let (origin, reach) =
            (self.placement.position, f64::from(self.collider.reach) + f64::from(2.0 * slop));
        let near = |side: f64| {
            Position::from_axes(|axis| match origin.axis(axis) + side {
                value if value < min.axis(axis) => min.axis(axis),
                value if value > max.axis(axis) => max.axis(axis),
                value => value,
            })
        };
        self.overlaps(&box_probe([near(-reach), near(reach)]), slop)
    }
}

impl<'a, D: Space> Search<'a, D> {
    /// Visits the shapes that touch a region, or whose bounds touch its bounds, in no set order, until
    /// `visit` returns `false`.
    #[inline]
    pub fn overlaps(
        &self,
        region: &Region<'_, D>,
        bounds_only: bool,
        mut visit: impl FnMut(ShapeView<'a, D>) -> bool,
    ) -> Result<(), Error> {
        let (probe, slop) = (region.probe()?, self.slop());
        let (center, bounds) = (probe.placement.position, &probe.bounds);
        let touches = |target: Target<'_, D>| match *region {
            Region::Box(corners) => {
                target.bounds_meet(corners, slop) && (bounds_only || target.overlaps_box(corners, slop))
            }
            _ if bounds_only => {
                target.bounds_meet([center.moved(bounds.min), center.moved(bounds.max)], slop)
            }
            _ => target.overlaps(&probe, slop),
        };
        self.overlapping(self.search_bounds(region, &probe), |shape| {
            !self.target(shape).is_some_and(touches) || visit(self.scene.rigid.shape(shape))
        });
        Ok(())
    }

    /// Fat boxes have more than a slop to spare, which leaves only the rounding to allow for.
    #[inline(always)]
    fn search_bounds(&self, region: &Region<'_, D>, probe: &Probe<'_, D>) -> WorldBox<D> {
        match *region {
            Region::Posed(..) => probe.world_bounds(0.0),
            Region::Box(corners) => WorldBox::between(corners),
        }
    }

    /// Visits the deepest point of each shape that touches a region, in no set order.
    pub fn deepest_points(
        &self,
        region: &Region<'_, D>,
        visit: &mut dyn FnMut(ShapeView<'a, D>, Proximity<D>),
    ) -> Result<(), Error> {
        let probe = region.probe()?;
        self.overlaps(region, false, |shape| {
            let placement = shape.body().placement();
            let target = Target { collider: self.scene.rigid.collider(shape.slot), placement };
            target.proximity(&probe, f32::MAX).into_iter().for_each(|found| visit(shape, found));
            true
        })
    }

    /// Visits the closest point of each shape within a distance, in no set order.
    pub fn closest_points(
        &self,
        point: Position<D>,
        max_distance: f32,
        visit: &mut dyn FnMut(ShapeView<'a, D>, Proximity<D>),
    ) -> Result<(), Error> {
        self.visit_within(&point_probe(point, max_distance)?, max_distance, &mut |shape, found| {
            visit(shape, found);
            max_distance
        });
        Ok(())
    }

    /// The closest point with the least signed distance, and of those the one on the lowest shape.
    pub fn closest_point(
        &self,
        point: Position<D>,
        max_distance: f32,
    ) -> Result<Best<'a, D, Proximity<D>>, Error> {
        let (probe, mut best) = (point_probe(point, max_distance)?, None::<(ShapeView<'a, D>, Proximity<D>)>);
        let mut radius = FIRST_SEARCH_SLOPS * self.slop();
        loop {
            // No two points are this far apart, so the widening ends within a few dozen rounds.
            let is_last = radius >= max_distance.at_most(4.0 * tuning::MAX_POSITION as f32);
            self.visit_within(&probe, if is_last { max_distance } else { radius }, &mut |shape, found| {
                if best
                    .is_none_or(|(lowest, best)| (found.distance, shape.slot) < (best.distance, lowest.slot))
                {
                    best = Some((shape, found));
                }
                found.distance.at_least(0.0)
            });
            if is_last || best.is_some() {
                return Ok(best);
            }
            radius *= 4.0;
        }
    }

    /// `visit` returns the greatest distance that still matters.
    fn visit_within(
        &self,
        probe: &Probe<'_, D>,
        mut limit: f32,
        visit: &mut dyn FnMut(ShapeView<'a, D>, Proximity<D>) -> f32,
    ) {
        self.overlapping(probe.world_bounds(limit * 1.0001), |shape| {
            if let Some(found) = self.target(shape).and_then(|target| target.proximity(probe, limit)) {
                limit = visit(self.scene.rigid.shape(shape), found);
            }
            true
        });
    }
}

fn point_probe<'a, D: Space>(position: Position<D>, max_distance: f32) -> Result<Probe<'a, D>, Error> {
    check_range("max_distance", max_distance, 0.0, f32::MAX)?;
    Probe::new(Form::Point, Placement { position, rotation: Rotation::IDENTITY })
}
