//! Blasts.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::{Cut, Geometry};
use rockslide_collide::query::closest_point;
use rockslide_core::error::check_range;
use rockslide_core::{Aabb, Bits64, Dim, Error, Pose, Position, Rotation, Vector, record, tuning};
use rockslide_solver::Wrench;

use super::voxels::carve;
use crate::check;
use crate::rigid::{BodyKind, EventParticipant, Filter, ShapeProps, Port, Rigid};
use crate::space::Space;
use crate::store::ShapeSlot;

record! {
    /// A blast. See the façade's `ExplosionDef` for what each field means.
    #[allow(missing_docs)]
    pub struct Explosion<D: Dim> {
        pub center: Position<D>,
        pub radius: f32,
        pub falloff: f32,
        pub strength: f32,
        pub carve_radius: f32,
        pub layers: u32,
        pub mask: Bits64,
        pub is_shielded: u32,
    }
}

/// What a blast did to one shape.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct BlastHit<D: Dim> {
pub shape: EventParticipant,
pub point: Position<D>,
pub distance: f32,
pub impulse: D::Vector<f32>,
}

impl<D: Dim> Explosion<D> {
    fn validate(&self) -> Result<(), Error> {
        let farthest = tuning::MAX_POSITION as f32;
        check::position("the explosion's center", self.center)?;
        check_range("the explosion's radius", self.radius, 0.0, farthest)?;
        check_range("falloff", self.falloff, 0.0, farthest)?;
        check_range("carve_radius", self.carve_radius, 0.0, farthest)?;
        check_range("strength", self.strength, -check::MAX_SETTING, check::MAX_SETTING)
    }

    /// The impulse for each unit of silhouette at a distance from the centre.
    pub(crate) fn strength_at(&self, distance: f32) -> f32 {
        match distance - self.radius {
            ..=0.0 => self.strength,
            beyond if beyond < self.falloff => self.strength * (1.0 - beyond / self.falloff),
            _ => 0.0,
        }
    }

    /// Whether its filter lets it act on something.
    pub(crate) fn reaches(&self, filter: &Filter) -> bool {
        self.layers >> filter.layer & 1 != 0 && self.mask.get() & filter.category.get() != 0
    }

    /// Bounds in the world around all that is within a distance of the centre.
    pub(crate) fn bounds(&self, reach: f32) -> WorldBox<D> {
        WorldBox::at(self.center, Aabb::around(Vector::zero(), Vector::uniform(reach)))
    }
}

impl<D: Space> Explosion<D> {
/// Whether a fixed shape other than `own` stands between its centre and a point. One that it goes off against does not.
pub(crate) fn is_blocked(&self, rigid: &Rigid<D>, point: Position<D>, own: Option<ShapeSlot>) -> bool {
let (way, margin) = (point - self.center, rigid.settings().margins().speculative);
if self.is_shielded == 0 || way.length() <= 2.0 * margin {
return false;
}
let (start, mut is_blocked) = (way * (margin / way.length()), false);
rigid.overlapping(WorldBox::at(self.center, Aabb::point(start).union(Aabb::point(way))), Tiers::FIXED, |shape| {
let props = rigid.shape_props(shape);
if Some(shape) != own && props.is_solid() && !props.has(ShapeProps::<D>::ONE_WAY) {
let (geometry, pose) = (&rigid.collider(shape).geometry, rigid.shape_pose_from(self.center, shape));
let (from, by) = (pose.unapply(start), pose.rotation.unrotate(way - start * 2.0));
is_blocked = geometry.ray(from, by, 1.0).is_some() || (geometry.part_at(from).is_none() && geometry.ray_at_backs(from, by, 1.0).is_some());
}
!is_blocked
});
is_blocked
}
}

/// Replaces `hits` by the solid shapes that it reaches, ascending.
pub fn explode<D: Space>(rigid: &mut Port<'_, D>, blast: &Explosion<D>, hits: &mut Vec<BlastHit<D>>) -> Result<(), Error> {
blast.validate()?;
if blast.carve_radius > 0.0 {
carve(rigid, blast)?;
}
hits.clear();
for shape in rigid.shapes_within(blast.bounds(blast.radius + blast.falloff), Tiers::ALL) {
let (props, body) = (rigid.shape_props(shape), rigid.collider(shape).body);
if blast.reaches(&props.filter) && props.is_solid() && let Some((hit, impulse)) = strike(rigid, blast, shape) {
hits.push(hit);
if rigid.body_info(body).props.is_dynamic() && hit.impulse.length_squared() > 0.0 {
rigid.apply_impulse(body, impulse);
}
}
}
Ok(())
}

/// What a blast does to a shape, and what that gives its body at its centre of mass.
fn strike<D: Space>(rigid: &Rigid<D>, blast: &Explosion<D>, shape: ShapeSlot) -> Option<(BlastHit<D>, Wrench<D>)> {
let collider = rigid.collider(shape);
let placement = rigid.placement(collider.body);
let pose = collider.posed(Pose { rotation: placement.rotation, ..Pose::identity() });
let source = blast.center - placement.position;
let nearest = closest_point(&collider.geometry, pose.unapply(source), blast.radius + blast.falloff)?;

// It is sheltered if neither its nearest point nor its middle can be seen.
let [point, middle] = [nearest.point, collider.geometry.centroid()].map(|own| placement.position.moved(pose.apply(own)));
let is_fixed = rigid.body_info(collider.body).props.kind() == BodyKind::Fixed;
if blast.is_blocked(rigid, point, Some(shape)) && (is_fixed || blast.is_blocked(rigid, middle, None)) {
return None;
}

let center = placement.rotation.rotate(rigid.body_info(collider.body).local_center());
let (direction, arm) = if nearest.distance > 0.0 {
(-pose.rotation.rotate(nearest.normal), pose.apply(nearest.point) - center)
} else {
((center - source).direction_or(Vector::unit(1)), Vector::zero())
};
let size = blast.strength_at(nearest.distance) * collider.geometry.silhouette(pose.rotation.unrotate(direction));
let hit = BlastHit { shape: rigid.participant(shape), point, distance: nearest.distance, impulse: direction * size };
Some((hit, Wrench::new(direction * size, D::cross(arm, direction) * size)))
}
