//! Letting the game refuse pairs and change contacts during a step.

use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;

use super::engine::{Hooks, PendingContact, Shape, WorldView};
use super::links::Links;

/// What a step asks the game about the colliders that have [`ActiveCollisionHooks`]. The one that asked comes first.
///
/// Hooks may read all of the ECS but the [`PhysicsWorld`](super::PhysicsWorld), which is in its step.
#[allow(unused_variables)]
pub trait CollisionHooks: Send + Sync + 'static {
    /// Whether two colliders that have come near each other may meet.
    fn filter_pairs(&self, ecs: &World, collider1: Entity, collider2: Entity) -> bool {
        true
    }

    /// Skips or changes a contact for this step.
    fn modify_contacts(
        &self,
        ecs: &World,
        collider1: Entity,
        collider2: Entity,
        contact: &mut PendingContact<'_>,
    ) {
    }
}

/// The hooks of the app.
#[derive(Resource)]
pub struct PhysicsHooks(Box<dyn CollisionHooks>);

impl PhysicsHooks {
    /// Wraps them as a resource.
    pub fn new(hooks: impl CollisionHooks) -> Self {
        Self(Box::new(hooks))
    }
}

/// Which of the [`CollisionHooks`] are asked about a collider. On a body it serves the colliders that have none.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct ActiveCollisionHooks {
    /// [`CollisionHooks::filter_pairs`].
    pub filter_pairs: bool,
    /// [`CollisionHooks::modify_contacts`].
    pub modify_contacts: bool,
}

impl ActiveCollisionHooks {
    /// Only the first.
    pub const FILTER_PAIRS: Self = Self { filter_pairs: true, modify_contacts: false };
    /// Only the second.
    pub const MODIFY_CONTACTS: Self = Self { filter_pairs: false, modify_contacts: true };
}

/// Puts the engine's questions in terms of entities.
pub(super) struct Interpreter<'a> {
    pub ecs: &'a World,
    pub links: &'a Links,
}

impl Interpreter<'_> {
    fn about(&self, shapes: [Shape<'_>; 2]) -> Option<(&dyn CollisionHooks, Entity, Entity)> {
        let [a, b] = shapes.map(|shape| self.links.collider_entity(shape.id(), shape.body()));
        Some((&*self.ecs.get_resource::<PhysicsHooks>()?.0, a?, b?))
    }
}

impl Hooks for Interpreter<'_> {
    fn allow_pair(&mut self, _: WorldView<'_>, a: Shape<'_>, b: Shape<'_>) -> bool {
        self.about([a, b]).is_none_or(|(hooks, a, b)| hooks.filter_pairs(self.ecs, a, b))
    }

    fn pre_solve(&mut self, _: WorldView<'_>, contact: &mut PendingContact<'_>) {
        if let Some((hooks, a, b)) = self.about([contact.a(), contact.b()]) {
            hooks.modify_contacts(self.ecs, a, b, contact);
        }
    }
}
