//! What a pool must know of a convex body to give it all of its buoyancy.

use rockslide_broadphase::Tiers;
use rockslide_collide::{Convex, Geometry};
use rockslide_core::{Pose, Position, Rotation, Vector};
use rockslide_fluid::{Buoy, Seat};

use crate::rigid::{Filter, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot};

/// A body that is one convex solid, in a world with gravity.
pub(super) struct Solid<'a, D: Space> {
    rigid: &'a Rigid<D>,
    shape: ShapeSlot,
    convex: Convex<'a, D>,
    /// That of its mass, from which `pose` is measured.
    center: Position<D>,
    pose: Pose<D>,
    up: D::Vector<f32>,
}

impl<'a, D: Space> Solid<'a, D> {
    pub fn of(rigid: &'a Rigid<D>, body: BodySlot, center: Position<D>) -> Option<Self> {
        let mut solids = rigid.shapes_of(body).filter(|&shape| rigid.shape_props(shape).is_solid());
        let shape = solids.next().filter(|_| solids.next().is_none())?;
        let (convex, gravity) = (rigid.collider(shape).geometry.convex()?, rigid.settings().gravity);
        let up = (gravity.length() > f32::MIN_POSITIVE).then(|| gravity * (-1.0 / gravity.length()))?;
        Some(Self { rigid, shape, convex, center, pose: rigid.shape_pose_from(center, shape), up })
    }

    /// How far it reaches from its centre in a direction.
    fn extent(&self, way: D::Vector<f32>) -> f32 {
        way.dot(self.pose.apply(self.convex.core.support(self.pose.rotation.unrotate(way))))
            + self.convex.radius
    }

    /// It is given the acceleration with which it falls, and the mean velocity of the pool.
    pub fn buoy(&self, pull: D::Vector<f32>, flow: D::Vector<f32>) -> Buoy<D> {
        let collider = self.rigid.collider(self.shape);
        let weight = -self.up.dot(pull) * self.rigid.body_info(collider.body).mass.mass;
        Buoy::new(
            self.up,
            collider.geometry.mass_properties().volume,
            weight,
            self.extent(self.up),
            self.up.dot(flow),
        )
    }

    /// The plane that is under its centre and within some distance of it, on one of the bodies of the movers. So a lid
    /// on a hole has none.
    pub fn seat(
        &self,
        distance: f32,
        movers: &[BodySlot],
        is_wall: impl Fn(&Filter) -> bool,
    ) -> Option<Seat<D>> {
        let (rigid, way) = (self.rigid, self.up * -(self.extent(-self.up) + distance));
        let mut nearest: Option<(f32, ShapeSlot, D::Vector<f32>)> = None;
        rigid.overlapping(rigid.fat_box(self.shape).grown(distance), Tiers::ALL, |other| {
            let (props, pose) = (rigid.shape_props(other), rigid.shape_pose_from(self.center, other));
            let (start, way) = (pose.unapply(Vector::zero()), pose.rotation.unrotate(way));
            if other != self.shape
                && props.is_solid()
                && is_wall(&props.filter)
                && let Some(hit) = rigid.collider(other).geometry.ray(start, way, 1.0)
                && nearest.is_none_or(|(fraction, shape, _)| (hit.fraction, other) < (fraction, shape))
            {
                nearest = Some((hit.fraction, other, pose.rotation.rotate(hit.normal)));
            }
            true
        });
        let (fraction, other, normal) = nearest?;
        let height = -normal.dot(way) * fraction;
        let support = movers.binary_search(&rigid.collider(other).body).ok()?;
        Some(Seat::new(normal, [height, height - self.extent(-normal)], support as u32))
    }
}
