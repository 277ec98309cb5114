//! The convex thing that a query is made with.

use rockslide_broadphase::WorldBox;
use rockslide_collide::{Collide, Convex, Core, Geometry};
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Aabb, Error, Rotation, Vector, tuning};
use rockslide_solver::Placement;

use crate::check;
use crate::rigid::checked_placement;
use crate::space::Space;

const MAX_CLOUD_POINTS: usize = 64;

/// A few points and a rounding, which stand for their convex hull. They may lie in a line or a plane.
#[derive(Clone, Debug)]
pub struct Cloud<D: Space> {
    points: [D::Vector<f32>; MAX_CLOUD_POINTS],
    len: usize,
    radius: f32,
}

impl<D: Space> Cloud<D> {
    /// Refuses too few or too many points, and numbers that are out of range.
    pub fn new(given: &mut dyn ExactSizeIterator<Item = D::Vector<f32>>, radius: f32) -> Result<Self, Error> {
        let (len, mut points) = (given.len(), [Vector::zero(); MAX_CLOUD_POINTS]);
        check_range("the number of a cloud's points", len, 1, MAX_CLOUD_POINTS)?;
        check_range("a cloud's radius", radius, 0.0, tuning::MAX_EXTENT)?;
        for (place, point) in points.iter_mut().zip(given) {
            check::each_axis("a cloud's point", point, tuning::MAX_EXTENT)?;
            *place = point;
        }
        Ok(Self { points, len, radius })
    }
}

/// The form of a probe, not yet checked.
#[derive(Clone, Copy, Debug)]
pub enum Form<'a, D: Space> {
    /// The origin.
    Point,
    /// A geometry, which must be convex.
    Geometry(&'a <D as Collide>::Geometry),
    /// The hull of a cloud.
    Cloud(&'a Cloud<D>),
}

/// A checked form at a pose.
#[derive(Clone, Copy)]
pub(crate) struct Probe<'a, D: Space> {
    pub convex: Convex<'a, D>,
    pub placement: Placement<D>,
    /// In world axes, measured from its origin.
    pub bounds: Aabb<D>,
}

impl<'a, D: Space> Probe<'a, D> {
    #[inline(always)]
    pub fn new(form: Form<'a, D>, placement: Placement<D>) -> Result<Self, Error> {
        let placement = checked_placement(placement)?;
        let (convex, bounds) = match form {
            Form::Point => (Convex::ball(0.0), Aabb::point(Vector::zero())),
            Form::Geometry(geometry) => {
                geometry.validate()?;
                let refusal =
                    || invalid("a query's geometry", "terrain or a half-space", "convex and bounded");
                (geometry.convex().ok_or_else(refusal)?, geometry.bounds(placement.rotation))
            }
            Form::Cloud(cloud) => {
                let points = &cloud.points[..cloud.len];
                let corners = points.iter().map(|&point| Aabb::point(placement.rotation.rotate(point)));
                let bounds = corners.fold(Aabb::empty(), Aabb::union).grown(cloud.radius);
                (Convex { core: Core::Points(points), radius: cloud.radius }, bounds)
            }
        };
        Ok(Self { convex, placement, bounds })
    }

    /// Bounds in the world that hold all within `margin` of it.
    #[inline(always)]
    pub fn world_bounds(&self, margin: f32) -> WorldBox<D> {
        WorldBox::at(self.placement.position, self.bounds.grown(margin))
    }
}
