//! Which entity each of the engine's objects belongs to. The engine is never told, so its hash does not depend on entities.

use std::collections::BTreeMap;

use bevy_ecs::entity::{EntityHashMap, EntityHashSet, EntityMapper};
use bevy_ecs::prelude::*;

use super::engine::{BodyId, JointId, Participant, ShapeId};
use super::sync::{BodyLink, JointLink, ShapeLink};

/// What is read for each body that moves.
#[derive(Clone, Copy)]
pub(super) struct Seat {
    pub id: BodyId,
    pub entity: Entity,
    pub has_parent: bool,
    /// Whether another body has ever been among its descendants.
    pub has_riders: bool,
    pub is_character: bool,
}

#[derive(Clone, Default)]
pub(super) struct Links {
    pub bodies: EntityHashMap<BodyLink>,
    /// By slot.
    seats: Vec<Option<Seat>>,
    pub shapes: EntityHashMap<ShapeLink>,
    pub colliders: BTreeMap<ShapeId, Entity>,
    pub joints: EntityHashMap<JointLink>,
    pub joint_entities: BTreeMap<JointId, Entity>,
    /// The joints that wait for each entity to have a body.
    pub waiting: EntityHashMap<EntityHashSet>,
    /// The bodies that are disabled until a collider is built.
    pub unready: EntityHashSet,
    /// What went since the last step, whose touches the next one ends.
    pub departed_bodies: BTreeMap<BodyId, Entity>,
    pub departed_shapes: BTreeMap<ShapeId, Entity>,
}

#[inline]
fn slot_of(id: BodyId) -> usize {
    (id.to_bits() >> 32) as usize
}

impl Links {
    #[inline]
    pub fn seat(&self, id: BodyId) -> Option<&Seat> {
        self.seats.get(slot_of(id))?.as_ref().filter(|seat| seat.id == id)
    }

    pub fn seat_mut(&mut self, id: BodyId) -> Option<&mut Seat> {
        self.seats.get_mut(slot_of(id))?.as_mut().filter(|seat| seat.id == id)
    }

    pub fn add_body(&mut self, entity: Entity, link: BodyLink) {
        let (id, is_character) = (link.id, link.character.is_some());
        self.seats.resize(self.seats.len().max(slot_of(id) + 1), None);
        self.seats[slot_of(id)] =
            Some(Seat { id, entity, has_parent: false, has_riders: false, is_character });
        self.bodies.insert(entity, link);
    }

    pub fn remove_body(&mut self, entity: Entity) {
        if let Some(BodyLink { id, .. }) = self.bodies.remove(&entity) {
            self.seats[slot_of(id)].take_if(|seat| seat.id == id);
            self.unready.remove(&entity);
            self.departed_bodies.insert(id, entity);
        }
    }

    pub fn remove_shape(&mut self, entity: Entity) {
        if let Some(ShapeLink { id, .. }) = self.shapes.remove(&entity) {
            self.colliders.remove(&id);
            self.departed_shapes.insert(id, entity);
        }
    }

    pub fn remove_joint(&mut self, entity: Entity) {
        if let Some(link) = self.joints.remove(&entity) {
            self.joint_entities.remove(&link.id);
        }
    }

    pub fn body_entity(&self, id: BodyId) -> Option<Entity> {
        self.seat(id).map(|seat| seat.entity).or_else(|| self.departed_bodies.get(&id).copied())
    }

    /// A shape that no collider made counts as its body's.
    pub fn collider_entity(&self, shape: ShapeId, body: BodyId) -> Option<Entity> {
        self.colliders
            .get(&shape)
            .or_else(|| self.departed_shapes.get(&shape))
            .copied()
            .or_else(|| self.body_entity(body))
    }

    /// Its collider and its body.
    pub fn entities_of(&self, participant: Participant) -> Option<[Entity; 2]> {
        Some([
            self.collider_entity(participant.shape, participant.body)?,
            self.body_entity(participant.body)?,
        ])
    }

    pub fn map_entities(&mut self, successors: &mut EntityHashMap<Entity>) {
        fn rekey<T>(map: &mut EntityHashMap<T>, successors: &mut EntityHashMap<Entity>) {
            *map = map.drain().map(|(entity, value)| (successors.get_mapped(entity), value)).collect();
        }
        rekey(&mut self.bodies, successors);
        rekey(&mut self.shapes, successors);
        rekey(&mut self.joints, successors);
        rekey(&mut self.waiting, successors);
        self.waiting
            .values_mut()
            .for_each(|joints| *joints = joints.iter().map(|&joint| successors.get_mapped(joint)).collect());
        self.unready = self.unready.iter().map(|&body| successors.get_mapped(body)).collect();
        let seated = self.seats.iter_mut().flatten().map(|seat| &mut seat.entity);
        let departed = self.departed_bodies.values_mut().chain(self.departed_shapes.values_mut());
        for entity in
            seated.chain(departed).chain(self.colliders.values_mut()).chain(self.joint_entities.values_mut())
        {
            *entity = successors.get_mapped(*entity);
        }
    }
}
