//! Shapes coming, going and changing.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::super::engine::{BodyId, Error, Geometry, ShapeDef, ShapeId};
use super::super::hierarchy::{Form, Pose, form_on_body, is_disabled};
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

/// All that components say of a shape, but for its geometry.
fn def_of(collider: EntityRef<'_>, body: EntityRef<'_>, pose: Pose) -> ShapeDef {
    fn inherited<C: Component + Copy + Default>(collider: EntityRef<'_>, body: EntityRef<'_>) -> C {
        collider.get().or(body.get()).copied().unwrap_or_default()
    }
    let (layers, hooks): (CollisionLayers, ActiveCollisionHooks) =
        (inherited(collider, body), inherited(collider, body));
    let mut def = ShapeDef::default()
        .offset(to_f32(flatten(pose.position)))
        .rotation(rotation_of(pose.rotation))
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

/// Copies the fields in which `new` differs from `old`, so that what the game has set directly stays.
fn merge(old: &ShapeDef, new: &ShapeDef, def: &mut ShapeDef) {
    macro_rules! fields {
        ($($($field:ident).+),*) => {$(
            if old.$($field).+ != new.$($field).+ {
                def.$($field).+ = new.$($field).+;
            }
        )*};
    }
    fields!(offset, rotation, material.friction, material.restitution, density, category, mask);
    fields!(pair_hook, pre_solve_hook, sensor, enabled, contact_events, one_way);
}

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
                    def_of(self.ecs.entity(entity), self.ecs.entity(owner), pose),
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
            report(self.ecs, entity, outcome);
        }
    }

    fn fit_shape(&mut self, entity: Entity, mut new: ShapeLink) -> Result<(), Error> {
        if let Some(old) = self.links.shapes.get(&entity).filter(|old| self.world.contains(old.id)) {
            let keeps_geometry = Arc::ptr_eq(&old.source, &new.source) && old.form == new.form;
            if keeps_geometry && old.def == new.def {
                return Ok(());
            }
            let mut def = self.world.shape(old.id)?.def();
            merge(&old.def, &new.def, &mut def);
            if !keeps_geometry {
                def.geometry = new.form.apply(&new.source)?;
            }
            self.world.shape_mut(old.id)?.set_def(def)?;
        } else {
            new.id =
                self.world.add_shape(new.body, new.def.clone().geometry(new.form.apply(&new.source)?))?;
            self.links().remove_shape(entity);
            self.links().colliders.insert(new.id, entity);
        }
        self.links().shapes.insert(entity, new);
        Ok(())
    }
}
