//! Structures, and entities for the bodies that the engine makes.

use std::sync::Arc;

use bevy_ecs::prelude::*;
use bevy_math::DVec3;
use bevy_reflect::Reflect;
use bevy_transform::components::Transform;

use super::engine::{BodyId, Events, ShardFace, StructureDef};
use super::math::{lift, quat_of};
use super::sync::{BodyLink, Role, def_of_own_shapes};
use super::*;

/// Makes an entity a structure: pieces that are one body until their bonds break. It needs no body and no collider.
///
/// What comes loose is spawned with a [`Piece`]. Its scale is ignored, and replacing the component builds it anew.
#[derive(Component, Reflect, Clone, Debug)]
#[component(summary_tick)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
#[require(Transform, LinearVelocity, AngularVelocity, Forces, PhysicsTracked)]
pub struct Structure(pub(super) Arc<StructureDef>);

impl From<StructureDef> for Structure {
    fn from(def: StructureDef) -> Self {
        Self(Arc::new(def))
    }
}

/// The entity was spawned for a body that the engine made: from a structure, a fracture or a voxel grid, or by a direct call.
///
/// It has a [`RigidBody`] and no collider, since its shapes are the engine's. Components such as [`CollisionLayers`] serve those, and
/// it starts with the materials, layers and damping of what it broke from. Observe `Add<Piece>` to give it a look.
#[derive(Component, Reflect, Clone, Debug, Default)]
#[component(summary_tick)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
#[non_exhaustive]
pub struct Piece {
    /// The entity that it broke from, if any. One that was fractured is despawned once the observers of its pieces have run.
    #[entities]
    pub from: Option<Entity>,
    /// If that is a structure, the places of its parts in the [`StructureDef`].
    pub parts: Vec<u32>,
    /// If that was fractured, its faces in its own frame.
    pub faces: Vec<ShardFace>,
}

/// What the engine hands down to a piece, and so its entity is to show.
type Heritage = (
    (Friction, Restitution, ColliderDensity, CollisionLayers, CollisionEventsEnabled, ActiveCollisionHooks),
    (GravityScale, LinearDamping, AngularDamping),
);

/// An entity whose body is linked, and the components that it is to be given once observers can ask for the plugin's resource.
pub(super) type Newcomer = (Entity, (RigidBody, Transform, LinearVelocity, AngularVelocity, Piece));

impl PhysicsWorld {
    pub(super) fn adopt(&mut self, ecs: &mut World, id: BodyId, piece: Piece) -> Option<Newcomer> {
        let body = self.world.body(id).ok().filter(|_| self.links.seat(id).is_none())?;
        let like = piece
            .from
            .and_then(|from| ecs.get::<Transform>(from))
            .map_or(DVec3::ZERO, |own| own.translation.as_dvec3());
        let place = Transform::from_translation(lift(body.position(), like).as_vec3())
            .with_rotation(quat_of(body.rotation()).as_quat());
        let (kind, entity, from) = (RigidBody::of(body.kind()), ecs.spawn_empty().id(), piece.from);
        let components =
            (kind, place, LinearVelocity(body.velocity()), AngularVelocity(body.angular_velocity()), piece);
        let mut link = BodyLink::new(id, Role::Rigid, kind);
        if let Some(mut from) = from.and_then(|from| ecs.get_entity_mut(from).ok()) {
            from.clone_components::<Heritage>(entity);
        }
        link.own_shapes = Some(def_of_own_shapes(ecs.entity(entity)));
        Arc::make_mut(&mut self.links).add_body(entity, link);
        Some((entity, components))
    }

    /// Gives an entity to each body that came loose in a step, and to any other that has none.
    pub(super) fn adopt_all(
        &mut self,
        ecs: &mut World,
        events: &Events,
        strangers: Vec<BodyId>,
    ) -> Vec<Newcomer> {
        let detached = events.detached().iter().map(|own| (own.body, Some(own.from), own.pieces.clone()));
        let shed =
            events.fragments().iter().filter_map(|own| Some((own.body?, Some(own.source.body), Vec::new())));
        let all = detached.chain(shed).chain(strangers.into_iter().map(|id| (id, None, Vec::new())));
        let adopt = |(id, from, parts): (BodyId, Option<BodyId>, Vec<u32>)| {
            let from = from.and_then(|from| self.links.body_entity(from));
            self.adopt(ecs, id, Piece { from, parts, faces: Vec::new() })
        };
        all.filter_map(adopt).collect()
    }
}

pub(super) fn welcome(ecs: &mut World, newcomers: Vec<Newcomer>) {
    for (entity, components) in newcomers {
        _ = ecs.get_entity_mut(entity).map(|mut entity| _ = entity.insert(components));
    }
}
