//! Blasts.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::query::closest_point;
use rockslide_collide::{Cut, Geometry};
use rockslide_core::error::check_range;
use rockslide_core::{Aabb, Bits64, Dim, Error, Lanes, Pose, Position, Rotation, Vector, record, tuning};
use rockslide_solver::Wrench;

use super::voxels::carve;
use crate::check;
use crate::rigid::{BodyKind, EventParticipant, Filter, Port, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;
use crate::systems::SystemsView;

/// A blast goes over what rises no higher than this share of the distance.
const DETOUR_SHARE: f32 = 0.1;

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
    /// The solid shapes that may be within its reach and that its filter lets it act on, ascending.
    fn candidates(&self, rigid: &Rigid<D>) -> Vec<ShapeSlot> {
        let mut shapes = rigid.shapes_within(self.bounds(self.radius + self.falloff), Tiers::ALL);
        shapes.retain(|&shape| {
            self.reaches(&rigid.shape_props(shape).filter) && rigid.shape_props(shape).is_solid()
        });
        shapes
    }

    /// Each member of a compound that it reaches, ascending, with the middle of that and its impulse in the shape's frame.
    /// Members hide each other, so together they turn no more to the blast than the whole does.
    pub(crate) fn on_members(&self, rigid: &Rigid<D>, shape: ShapeSlot) -> Vec<(u32, [D::Vector<f32>; 2])> {
        let (geometry, pose) = (&rigid.collider(shape).geometry, rigid.shape_pose_from(self.center, shape));
        let (source, reach, mut struck, mut area) =
            (pose.unapply(Vector::zero()), self.radius + self.falloff, Vec::new(), 0.0f64);
        let Some(compound) = geometry.compound() else { return struck };
        compound.visit(Aabb::point(source).grown(reach), Vector::zero(), &mut |member, own| {
            let point = own.pose.apply(own.geometry.centroid());
            if let Some(near) = closest_point(&own.geometry, own.pose.unapply(source), reach)
                && !self.is_blocked(rigid, self.center.moved(pose.apply(point)), Some(shape))
            {
                let away = (point - source).direction_or(Vector::unit(1));
                let silhouette = own.geometry.silhouette(own.pose.rotation.unrotate(away));
                struck.push((member, [point, away * (self.strength_at(near.distance) * silhouette)]));
                area += f64::from(silhouette);
            }
            1.0
        });
        struck.sort_unstable_by_key(|own| own.0);
        let whole = geometry.silhouette((geometry.centroid() - source).direction_or(Vector::unit(1)));
        let share = (whole * (area as f32).inverse_or_zero()).at_most(1.0);
        struck.iter_mut().for_each(|(_, [_, impulse])| *impulse = *impulse * share);
        struck
    }

    /// Whether fixed shapes other than `own` shelter a point. A blast goes over what is low, such as the bumps of the ground.
    pub(crate) fn is_blocked(&self, rigid: &Rigid<D>, point: Position<D>, own: Option<ShapeSlot>) -> bool {
        let (start, end) = (D::Vector::<f32>::zero(), point - self.center);
        let lift = rigid.settings().gravity.direction_or(Vector::zero()) * (-DETOUR_SHARE * end.length());
        self.is_shielded != 0
            && self.is_crossed(rigid, [start, end], own)
            && [[lift, end + lift], [start, lift], [end + lift, end]]
                .into_iter()
                .any(|leg| self.is_crossed(rigid, leg, own) || lift.length_squared() == 0.0)
    }

    /// Whether such a shape lies across a line, measured from its centre. One that is at either end does not.
    fn is_crossed(&self, rigid: &Rigid<D>, [from, to]: [D::Vector<f32>; 2], own: Option<ShapeSlot>) -> bool {
        let (length, margin) = ((to - from).length(), rigid.settings().margins().speculative);
        if length <= 2.0 * margin {
            return false;
        }
        let trimmed = |end: D::Vector<f32>, other: D::Vector<f32>| end + (other - end) * (margin / length);
        let (start, end, mut is_blocked) = (trimmed(from, to), trimmed(to, from), false);
        rigid.overlapping(
            WorldBox::at(self.center, Aabb::point(start).union(Aabb::point(end))),
            Tiers::FIXED,
            |shape| {
                let props = rigid.shape_props(shape);
                if Some(shape) != own && props.is_solid() && !props.has(ShapeProps::<D>::ONE_WAY) {
                    let (geometry, pose) =
                        (&rigid.collider(shape).geometry, rigid.shape_pose_from(self.center, shape));
                    let (from, by) = (pose.unapply(start), pose.rotation.unrotate(end - start));
                    is_blocked = geometry.ray(from, by, 1.0).is_some()
                        || (geometry.part_at(from).is_none()
                            && geometry.ray_at_backs(from, by, 1.0).is_some());
                }
                !is_blocked
            },
        );
        is_blocked
    }
}

/// Returns the compounds that it reaches, ascending.
pub fn explode<D: Space>(rigid: &mut Port<'_, D>, blast: &Explosion<D>) -> Result<Vec<ShapeSlot>, Error> {
    blast.validate()?;
    if blast.carve_radius > 0.0 {
        carve(rigid, blast)?;
    }
    let mut shapes = blast.candidates(rigid);
    for &shape in &shapes {
        let body = rigid.collider(shape).body;
        if rigid.body_info(body).props.is_dynamic()
            && let Some((_, impulse)) =
                strike(rigid, blast, shape).filter(|(hit, _)| hit.impulse.length_squared() > 0.0)
        {
            rigid.apply_impulse(body, impulse);
        }
    }
    shapes.retain(|&shape| rigid.collider(shape).geometry.compound().is_some());
    Ok(shapes)
}

impl<D: Space> SystemsView<'_, D> {
    /// Visits what a valid blast does to the solid shapes that it reaches, ascending.
    pub fn visit_blast_hits(self, blast: &Explosion<D>, visit: &mut dyn FnMut(BlastHit<D>)) {
        blast
            .candidates(self.rigid)
            .into_iter()
            .filter_map(|shape| strike(self.rigid, blast, shape))
            .for_each(|(hit, _)| visit(hit));
    }
}

/// What a blast does to a shape, and what that gives its body at its centre of mass.
fn strike<D: Space>(
    rigid: &Rigid<D>,
    blast: &Explosion<D>,
    shape: ShapeSlot,
) -> Option<(BlastHit<D>, Wrench<D>)> {
    let collider = rigid.collider(shape);
    let placement = rigid.placement(collider.body);
    let pose = collider.posed(Pose { rotation: placement.rotation, ..Pose::identity() });
    let source = blast.center - placement.position;
    let nearest = closest_point(&collider.geometry, pose.unapply(source), blast.radius + blast.falloff)?;

    // It is sheltered if neither its nearest point nor its middle can be seen.
    let [point, middle] =
        [nearest.point, collider.geometry.centroid()].map(|own| placement.position.moved(pose.apply(own)));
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
    let size =
        blast.strength_at(nearest.distance) * collider.geometry.silhouette(pose.rotation.unrotate(direction));
    let add = |sum: Wrench<D>, (_, [point, impulse]): (u32, [D::Vector<f32>; 2])| {
        sum.plus(Wrench::along(pose.rotation.rotate(impulse), pose.apply(point) - center))
    };
    let impulse = match collider.geometry.compound() {
        Some(_) => blast.on_members(rigid, shape).into_iter().fold(Wrench::default(), add),
        None => Wrench::new(direction * size, D::cross(arm, direction) * size),
    };
    Some((
        BlastHit {
            shape: rigid.participant(shape),
            point,
            distance: nearest.distance,
            impulse: impulse.linear,
        },
        impulse,
    ))
}
