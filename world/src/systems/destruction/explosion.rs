//! Blasts.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_collide::Cut;
use rockslide_collide::query::closest_point;
use rockslide_core::error::check_range;
use rockslide_core::{Aabb, Bits64, Dim, Error, Pose, Position, Rotation, Vector, record, tuning};
use rockslide_solver::Wrench;

use super::voxels::carve;
use crate::check;
use crate::rigid::{Filter, Port, Rigid};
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
    }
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

pub fn explode<D: Space>(rigid: &mut Port<'_, D>, blast: &Explosion<D>) -> Result<(), Error> {
    blast.validate()?;
    if blast.carve_radius > 0.0 {
        carve(rigid, blast)?;
    }
    let mut shapes =
        rigid.shapes_within(blast.bounds(blast.radius + blast.falloff), Tiers::RESTING | Tiers::MOVING);
    shapes.retain(|&shape| {
        let props = rigid.shape_props(shape);
        blast.reaches(&props.filter)
            && props.is_solid()
            && rigid.body_info(rigid.collider(shape).body).props.is_dynamic()
    });
    for shape in shapes {
        if let Some(impulse) = blast_impulse(rigid, blast, shape) {
            rigid.apply_impulse(rigid.collider(shape).body, impulse);
        }
    }
    Ok(())
}

/// What a blast gives a shape's body at its centre of mass.
fn blast_impulse<D: Space>(rigid: &Rigid<D>, blast: &Explosion<D>, shape: ShapeSlot) -> Option<Wrench<D>> {
    let collider = rigid.collider(shape);
    let placement = rigid.placement(collider.body);
    let pose = collider.posed(Pose { rotation: placement.rotation, ..Pose::identity() });
    let source = blast.center - placement.position;
    let nearest = closest_point(&collider.geometry, pose.unapply(source), blast.radius + blast.falloff)?;
    let center = placement.rotation.rotate(rigid.body_info(collider.body).local_center());
    let (direction, arm) = if nearest.distance > 0.0 {
        (-pose.rotation.rotate(nearest.normal), pose.apply(nearest.point) - center)
    } else {
        ((center - source).direction_or(Vector::unit(1)), Vector::zero())
    };
    let silhouette = collider.geometry.silhouette(pose.rotation.unrotate(direction));
    let size = blast.strength_at(nearest.distance) * silhouette;
    (size != 0.0).then(|| Wrench::new(direction * size, D::cross(arm, direction) * size))
}
