//! Commands that need an entity's body.

use bevy_ecs::prelude::*;

use super::engine::{self, BodyId, Error, FractureDef};
use super::pieces::Newcomer;
use super::refusals::report;
use super::{PhysicsWorld, Piece};

/// Commands for an entity that has a body, or has just been given the components for one.
///
/// They are carried out as the next step or [sync](super::sync_physics) begins. A refusal is logged.
pub trait PhysicsCommands {
    /// Hands the engine's world and the entity's body to a function: to make it a vehicle, say, or to hang a rope on it.
    fn with_body(
        &mut self,
        edit: impl FnOnce(&mut engine::World, BodyId) -> Result<(), Error> + Send + Sync + 'static,
    ) -> &mut Self;

    /// Despawns the entity, and spawns one with a [`Piece`] for each of its shards.
    fn fracture(&mut self, def: FractureDef);
}

type Edit = dyn FnOnce(&mut engine::World, BodyId) -> Result<(), Error> + Send + Sync;

enum Order {
    Edit(Box<Edit>),
    Fracture(FractureDef),
}

#[derive(Resource, Default)]
pub(super) struct Orders(Vec<(Entity, Order)>);

fn place(commands: &mut EntityCommands<'_>, order: Order) {
    let entity = commands.id();
    commands
        .commands()
        .queue(move |ecs: &mut World| ecs.get_resource_or_init::<Orders>().0.push((entity, order)));
}

impl PhysicsCommands for EntityCommands<'_> {
    fn with_body(
        &mut self,
        edit: impl FnOnce(&mut engine::World, BodyId) -> Result<(), Error> + Send + Sync + 'static,
    ) -> &mut Self {
        place(self, Order::Edit(Box::new(edit)));
        self
    }

    fn fracture(&mut self, def: FractureDef) {
        place(self, Order::Fracture(def));
    }
}

impl PhysicsWorld {
    /// Carries out the commands, by ascending body. Returns the shards, and the entities that they replace.
    pub(super) fn obey(&mut self, ecs: &mut World) -> (Vec<Newcomer>, Vec<Entity>) {
        let mut orders = ecs
            .get_resource_mut::<Orders>()
            .map(|mut orders| std::mem::take(&mut orders.0))
            .unwrap_or_default();
        orders.retain(|order| ecs.get_entity(order.0).is_ok());
        orders.sort_by_key(|order| self.body_id(order.0));
        let (mut newcomers, mut broken) = (Vec::new(), Vec::new());
        for (entity, order) in orders {
            let mut shards = Vec::new();
            let outcome = match (self.body_id(entity), order) {
                (None, _) => {
                    log::error!("physics of entity {entity}: it has no body");
                    continue;
                }
                (Some(id), Order::Edit(edit)) => edit(&mut self.world, id),
                // Two blows in one frame break it once.
                (Some(_), Order::Fracture(_)) if broken.last() == Some(&entity) => continue,
                (Some(id), Order::Fracture(def)) => {
                    self.world.fracture_with_faces(id, def, &mut shards).map(|()| broken.push(entity))
                }
            };
            report(ecs, entity, outcome);
            let piece = |faces| Piece { from: Some(entity), parts: Vec::new(), faces };
            newcomers.extend(
                shards.into_iter().filter_map(|shard| self.adopt(ecs, shard.body, piece(shard.faces))),
            );
        }
        (newcomers, broken)
    }
}
