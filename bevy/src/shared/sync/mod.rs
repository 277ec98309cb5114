//! Making the engine's world agree with the components.
//!
//! Nothing here asks what happened to an entity, only what it is now, so changes may come in any order. The engine's bits follow
//! the order of its edits. So those go by the engine's own ids, and new objects by their poses: never by entity or by query.

mod bodies;
mod joints;
mod motion;
mod shapes;

use std::sync::Arc;

use bevy_ecs::prelude::*;
pub(super) use bodies::{BodyLink, Role};
pub(super) use joints::JointLink;
pub(super) use shapes::{ShapeLink, def_of_own_shapes};

use super::changes::{Change, take_changes};
use super::engine;
use super::hierarchy::{Pose, lineage};
use super::links::Links;
use super::refusals::report;
use super::{ColliderPending, Gravity, PhysicsTracked, PhysicsWorld};

struct Sync<'a> {
    ecs: &'a World,
    world: &'a mut engine::World,
    links: &'a mut Arc<Links>,
    /// The joints to look at, beside those that changed.
    joints: Vec<Entity>,
}

fn order_of(pose: Pose) -> [u64; 7] {
    let ([x, y, z], [i, j, k, w]) = (pose.position.to_array(), pose.rotation.to_array());
    [x, y, z, i, j, k, w].map(f64::to_bits)
}

impl Sync<'_> {
    fn links(&mut self) -> &mut Links {
        Arc::make_mut(self.links)
    }
}

impl PhysicsWorld {
    pub(super) fn sync(&mut self, ecs: &mut World) {
        self.settle(ecs);
        let gravity = ecs.resource_ref::<Gravity>();
        if self.window.holds(gravity.last_changed(), ecs.read_change_tick())
            && gravity.0 != self.world.gravity()
        {
            _ = self.world.set_gravity(gravity.0).inspect_err(|error| log::error!("physics: {error}"));
        }
        let mut changes = take_changes(ecs, self.window);
        let edited: Vec<Entity> =
            changes.iter().filter(|own| own.1.has(Change::SETTINGS)).map(|own| own.0).collect();
        let untracked =
            |parent: &Entity| ecs.get_entity(*parent).is_ok_and(|own| !own.contains::<PhysicsTracked>());
        let parents: Vec<Entity> =
            edited.iter().flat_map(|&entity| lineage(ecs, entity).skip(1).take_while(untracked)).collect();
        parents.into_iter().for_each(|parent| _ = ecs.entity_mut(parent).insert(PhysicsTracked));
        self.ledger.note(&changes);

        if !changes.is_empty() {
            let pending = self.pending_colliders.iter(ecs).collect::<Vec<_>>();
            let mut sync = Sync { ecs, world: &mut self.world, links: &mut self.links, joints: Vec::new() };
            sync.remove_stale(&edited);
            sync.place_bodies(&mut changes);
            sync.fit_shapes(&edited);
            sync.fit_own_shapes(&edited);
            sync.set_bodies(&edited, &pending);
            sync.join(&edited);
            changes.retain(|own| own.1.touches_motion());
            self.push_motion(ecs, &changes);
        }
        self.window.last_seen = ecs.increment_change_tick();
    }
}

/// Finds the entities whose colliders are being built.
pub(super) type PendingColliders = QueryState<Entity, With<ColliderPending>>;
