//! Shapes coming, going and changing.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::super::engine::{BodyId, Error, Geometry, ShapeDef, ShapeId};
use super::super::hierarchy::{Form, form_on_body, is_disabled};
use super::super::math::{flatten, rotation_of, to_f32};
use super::super::*;
use super::bodies::owner_of;
use super::{Sync, order_of, report};

/// A shape, and what its components last said.
#[derive(Clone)]
pub(crate) struct ShapeLink {
    pub id: ShapeId,
    body: BodyId,
    source: Arc<Geometry>,
    form: Form,
    /// Without its geometry.
    def: ShapeDef,
}

/// All that components say of a shape, but for its geometry and pose.
fn def_of(collider: EntityRef<'_>, body: EntityRef<'_>) -> ShapeDef {
    fn inherited<C: Component + Copy + Default>(collider: EntityRef<'_>, body: EntityRef<'_>) -> C {
        collider.get().or(body.get()).copied().unwrap_or_default()
    }
    let (layers, hooks): (CollisionLayers, ActiveCollisionHooks) =
        (inherited(collider, body), inherited(collider, body));
    let mut def = ShapeDef::default()
        .friction(inherited::<Friction>(collider, body).0)
        .restitution(inherited::<Restitution>(collider, body).0)
        .density(inherited::<ColliderDensity>(collider, body).0)
        .category(layers.memberships)
        .mask(layers.filters)
        .pair_hook(hooks.filter_pairs)
        .pre_solve_hook(hooks.modify_contacts)
        .sensor(collider.contains::<Sensor>())
        .enabled(
            !collider.contains::<ColliderDisabled>()
                && (collider.id() == body.id() || !is_disabled(collider)),
        )
        .contact_events([collider, body].iter().any(EntityRef::contains::<CollisionEventsEnabled>));
    def.one_way = collider.get::<OneWay>().map(|one_way| one_way.0);
    def
}

/// The same for the shapes that the engine has made for a body.
pub(crate) fn def_of_own_shapes(body: EntityRef<'_>) -> Arc<ShapeDef> {
    Arc::new(def_of(body, body))
}

/// Copies a field from the second def to the third if it differs from that of the first, and says whether it did.
type Field = fn(&ShapeDef, &ShapeDef, &mut ShapeDef) -> bool;

macro_rules! fields {
    ($($($field:ident).+),*) => {
        &[$(|old, new, def| (old.$($field).+ != new.$($field).+).then(|| def.$($field).+ = new.$($field).+).is_some()),*]
    };
}

const FIELDS: &[Field] = fields!(
    offset,
    rotation,
    material.friction,
    material.restitution,
    density,
    category,
    mask,
    pair_hook,
    pre_solve_hook,
    sensor,
    enabled,
    contact_events,
    one_way
);

impl Sync<'_> {
    /// The body that an entity's collider belongs on, with that body's entity.
    fn home_of(&self, entity: Entity) -> Option<(BodyId, Entity)> {
        let owner = self.ecs.get::<Collider>(entity).map(|_| owner_of(self.ecs, entity))?;
        Some((self.links.bodies.get(&owner)?.id, owner))
    }

    pub(super) fn remove_stale_shapes(&mut self, edited: &[Entity]) {
        let stale = |&entity: &Entity| {
            let link = self.links.shapes.get(&entity)?;
            self.home_of(entity).is_none_or(|home| home.0 != link.body).then_some((link.id, entity))
        };
        let mut stale: Vec<_> = edited.iter().filter_map(stale).collect();
        stale.sort_unstable();
        for (shape, entity) in stale {
            self.world.remove_shape(shape);
            self.links().remove_shape(entity);
        }
    }

    pub(super) fn fit_shapes(&mut self, edited: &[Entity]) {
        let mut shapes = Vec::new();
        for &entity in edited {
            if let Some(((body, owner), Collider(source))) = self.home_of(entity).zip(self.ecs.get(entity)) {
                let (form, pose) = form_on_body(self.ecs, entity, owner, &|| {
                    source.volume().is_ok_and(|volume| volume > 0.0)
                });
                let (id, def) = (
                    self.links.shapes.get(&entity).map(|link| link.id),
                    def_of(self.ecs.entity(entity), self.ecs.entity(owner))
                        .offset(to_f32(flatten(pose.position)))
                        .rotation(rotation_of(pose.rotation)),
                );
                let link = ShapeLink {
                    id: id.unwrap_or(ShapeId::from_bits(0)),
                    body,
                    source: source.clone(),
                    form,
                    def,
                };
                shapes.push(((body, id, order_of(pose)), entity, link));
            }
        }
        shapes.retain(|own| self.world.contains(own.2.body));
        shapes.sort_by_key(|own| own.0);
        for (_, entity, link) in shapes {
            let outcome = self.fit_shape(entity, link);
            if report(self.ecs, entity, outcome).is_none()
                && let Some(old) = self.links.shapes.get(&entity)
            {
                self.world.remove_shape(old.id);
                self.links().remove_shape(entity);
            }
        }
    }

    /// Fails if its geometry is refused.
    fn fit_shape(&mut self, entity: Entity, mut new: ShapeLink) -> Result<(), Error> {
        if let Some(old) = self.links.shapes.get(&entity).filter(|old| self.world.contains(old.id)).cloned() {
            if !Arc::ptr_eq(&old.source, &new.source) || old.form != new.form {
                let mut shape = self.world.shape_mut(old.id)?;
                shape.set_def(shape.def().geometry(new.form.apply(&new.source)?))?;
            } else if old.def == new.def {
                return Ok(());
            }
            self.change_shape(entity, old.id, &old.def, &new.def);
        } else {
            let geometry = new.form.apply(&new.source)?;
            new.id = match self.world.add_shape(new.body, new.def.clone().geometry(geometry.clone())) {
                Ok(id) => id,
                Err(_) => {
                    let id = self.world.add_shape(new.body, ShapeDef::new(geometry))?;
                    self.change_shape(entity, id, &ShapeDef::default(), &new.def);
                    id
                }
            };
            self.links().remove_shape(entity);
            self.links().colliders.insert(new.id, entity);
        }
        self.links().shapes.insert(entity, new);
        Ok(())
    }

    /// Sets the fields in which `new` differs from `old`, so that what the game has set directly stays. A refused one stops no other.
    fn change_shape(&mut self, entity: Entity, id: ShapeId, old: &ShapeDef, new: &ShapeDef) {
        let Ok(mut shape) = self.world.shape_mut(id) else { return };
        let mut set = |fields: &[Field]| {
            let mut def = shape.def();
            if fields.iter().filter(|copy| copy(old, new, &mut def)).count() > 0 {
                shape.set_def(def)
            } else {
                Ok(())
            }
        };
        if set(FIELDS).is_err() {
            FIELDS.chunks(1).for_each(|field| _ = report(self.ecs, entity, set(field)));
        }
    }

    /// The components of a structure or a piece serve the shapes that no collider made.
    pub(super) fn fit_own_shapes(&mut self, edited: &[Entity]) {
        for (id, entity) in self.with_bodies(edited.iter().copied()) {
            let Some((old, own)) =
                self.links.bodies[&entity].own_shapes.clone().zip(self.ecs.get_entity(entity).ok())
            else {
                continue;
            };
            let new = def_of_own_shapes(own);
            if new != old {
                let shapes = self.world.body(id).into_iter().flat_map(|body| body.shapes());
                for shape in
                    shapes.filter(|shape| !self.links.colliders.contains_key(shape)).collect::<Vec<_>>()
                {
                    self.change_shape(entity, shape, &old, &new);
                }
                self.links().bodies.entry(entity).and_modify(|link| link.own_shapes = Some(new));
            }
        }
    }
}
