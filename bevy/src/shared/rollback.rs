//! Saving and restoring the engine's world together with its entities.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bevy_app::App;
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity::{EntityHashMap, EntityHashSet};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;

use super::changes::{Change, Copied, Named, Pending, Watches, watch};
use super::engine::{BodyId, Snapshot};
use super::links::Links;
use super::{PhysicsTracked, PhysicsWorld, sync_physics};

/// The watched components of one entity. Saves share it until one of those changes.
struct Blueprint {
    /// The bits of the entity that stands for it now. All of its blueprints share this, so each learns of a respawn.
    current: Arc<AtomicU64>,
    /// Each with the place of its watch.
    components: Vec<(usize, Copied)>,
    /// The entities that those name.
    names: Vec<Entity>,
}

type Blueprints = EntityHashMap<Arc<Blueprint>>;

/// The blueprints of all tracked entities, from the first save on.
#[derive(Default)]
pub(super) struct Ledger {
    blueprints: Option<Arc<Blueprints>>,
    outdated: EntityHashSet,
}

impl Ledger {
    pub fn note(&mut self, changes: &[(Entity, Change)]) {
        if self.blueprints.is_some() {
            self.outdated.extend(changes.iter().filter(|own| own.1.has(Change::SAVED)).map(|own| own.0));
        }
    }

    fn update(&mut self, ecs: &mut World) -> Arc<Blueprints> {
        if self.blueprints.is_none() {
            self.outdated
                .extend(ecs.query_filtered::<Entity, (With<PhysicsTracked>, Allow<Disabled>)>().iter(ecs));
        }
        // A sync leaves the ancestors that it has begun to track.
        self.outdated.extend(ecs.resource::<Pending>().0.iter().map(|own| own.0));
        let (all, watches) = (self.blueprints.get_or_insert_default(), &ecs.resource::<Watches>().0);
        for entity in self.outdated.drain() {
            let old = Arc::make_mut(all).remove(&entity);
            if let Some(own) = ecs.get_entity(entity).ok().filter(EntityRef::contains::<PhysicsTracked>) {
                let current =
                    old.map_or_else(|| Arc::new(entity.to_bits().into()), |old| old.current.clone());
                let mut named = Named::default();
                let components = watches
                    .iter()
                    .enumerate()
                    .filter_map(|(place, watch)| Some((place, (watch.copy)(own, &mut named)?)))
                    .collect();
                Arc::make_mut(all)
                    .insert(entity, Arc::new(Blueprint { current, components, names: named.0 }));
            }
        }
        all.clone()
    }
}

/// The physics of an app at one moment, from [`save_physics`]. It restores into that app only.
#[derive(Clone)]
pub struct PhysicsSnapshot {
    world: Snapshot,
    links: Arc<Links>,
    blueprints: Arc<Blueprints>,
    tick: Tick,
}

impl PhysicsSnapshot {
    /// The hash of the engine's world. It depends on neither entity ids nor the order of queries.
    pub fn state_hash(&self) -> u64 {
        self.world.state_hash()
    }

    /// The engine's part of it.
    pub fn world(&self) -> &Snapshot {
        &self.world
    }
}

/// Lets the game's own components roll back with the physics.
pub trait RollbackApp {
    /// Has [`save_physics`] copy this component too, on entities that are [`PhysicsTracked`]. Call it after adding the plugin.
    ///
    /// An entity that a restore brings back has only these, its `Transform`, `Name` and parent, and its physics components.
    fn rollback_component<C: Component + Clone>(&mut self) -> &mut Self;
}

impl RollbackApp for App {
    fn rollback_component<C: Component + Clone>(&mut self) -> &mut Self {
        watch::<C>(self, Change::SAVED);
        self
    }
}

/// Saves the engine's world and all entities that are [`PhysicsTracked`]. Call it between frames.
///
/// # Panics
///
/// If the app has no [`PhysicsPlugin`](super::PhysicsPlugin).
pub fn save_physics(ecs: &mut World) -> PhysicsSnapshot {
    sync_physics(ecs);
    let saved = PhysicsWorld::scope(ecs, |physics, ecs| {
        let mut world = Snapshot::default();
        physics.world.save(&mut world);
        PhysicsSnapshot {
            world,
            links: physics.links.clone(),
            blueprints: physics.ledger.update(ecs),
            tick: physics.window.last_seen,
        }
    });
    saved.expect("the app has a PhysicsPlugin")
}

/// Goes back to a snapshot. Tracked entities that were spawned since are despawned, and those that were despawned come back.
///
/// Those have new ids. Returns the id that each such entity has now, by the one that it had at the save.
pub fn restore_physics(ecs: &mut World, snapshot: &PhysicsSnapshot) -> EntityHashMap<Entity> {
    sync_physics(ecs);
    let present = PhysicsWorld::scope(ecs, |physics, ecs| physics.ledger.update(ecs));
    let (mut successors, mut blueprints, mut rebuilt) =
        (EntityHashMap::new(), snapshot.blueprints.clone(), Vec::new());
    if let Some(present) = present.filter(|present| !Arc::ptr_eq(present, &blueprints)) {
        rebuilt = restore_entities(ecs, &present, snapshot, &mut successors);
        if !successors.is_empty() {
            let now = |(entity, blueprint): (&Entity, &Arc<Blueprint>)| {
                (*successors.get(entity).unwrap_or(entity), blueprint.clone())
            };
            blueprints = Arc::new(blueprints.iter().map(now).collect());
        }
    }
    PhysicsWorld::scope(ecs, |physics, ecs| {
        let mut moved: Vec<BodyId> = physics.world.awake_bodies().map(|body| body.id()).collect();
        physics.world.restore(&snapshot.world).expect("a world was saved into it");
        (physics.links, physics.ledger) =
            (snapshot.links.clone(), Ledger { blueprints: Some(blueprints), ..Ledger::default() });
        if !successors.is_empty() {
            Arc::make_mut(&mut physics.links).map_entities(&mut successors);
            physics.ledger.outdated.extend(&rebuilt);
        }
        moved.extend(
            physics
                .world
                .awake_bodies()
                .map(|body| body.id())
                .chain(physics.world.restored_bodies().iter().copied()),
        );
        moved.extend(rebuilt.iter().filter_map(|&entity| physics.body_id(entity)));
        let moved: Vec<_> =
            moved.into_iter().flat_map(|id| physics.world.body(id)).map(super::write_back::placed).collect();
        physics.write_back(ecs, moved.into_iter());
        physics.glides.clear();
        ecs.resource_mut::<Pending>().0.clear();
        physics.see_own_writes(ecs);
    });
    successors
}

/// Its descendants that are not new, such as a camera, stay.
fn despawn_newcomer(ecs: &mut World, entity: Entity, is_new: &dyn Fn(EntityRef<'_>) -> bool) {
    let mut family = vec![entity];
    while let Some(own) = family.pop() {
        if ecs.get_entity(own).is_ok_and(is_new) {
            family.extend(ecs.get::<Children>(own).into_iter().flatten());
        } else if let Ok(mut older) = ecs.get_entity_mut(own) {
            older.remove::<ChildOf>();
        }
    }
    ecs.despawn(entity);
}

/// Makes the entities as the snapshot has them, and returns those whose components were put back.
fn restore_entities(
    ecs: &mut World,
    present: &Blueprints,
    snapshot: &PhysicsSnapshot,
    successors: &mut EntityHashMap<Entity>,
) -> Vec<Entity> {
    let entity_of = |blueprint: &Blueprint| Entity::from_bits(blueprint.current.load(Relaxed));
    let kept: EntityHashSet = snapshot.blueprints.values().map(|blueprint| entity_of(blueprint)).collect();
    let (mut edits, now) = (Vec::new(), ecs.change_tick());
    let is_new = |own: EntityRef<'_>| own.spawn_tick().is_newer_than(snapshot.tick, now);
    for &entity in present.keys().filter(|entity| !kept.contains(*entity)) {
        match ecs.get_entity(entity).map(is_new) {
            Ok(true) => despawn_newcomer(ecs, entity, &is_new),
            Ok(false) => edits.push((entity, None)),
            Err(_) => {}
        }
    }
    for (&saved, blueprint) in snapshot.blueprints.iter() {
        if ecs.get_entity(entity_of(blueprint)).is_err() {
            blueprint.current.store(ecs.spawn_empty().id().to_bits(), Relaxed);
        }
        let entity = entity_of(blueprint);
        successors.extend((entity != saved).then_some((saved, entity)));
        if !present.get(&entity).is_some_and(|own| Arc::ptr_eq(own, blueprint)) || entity != saved {
            edits.push((entity, Some(blueprint)));
        }
    }
    // A component that has not changed since the save may still name an entity that has been replaced.
    if !successors.is_empty() {
        let edited: EntityHashSet = edits.iter().map(|edit| edit.0).collect();
        let names_one =
            |blueprint: &&Arc<Blueprint>| blueprint.names.iter().any(|named| successors.contains_key(named));
        let naming = snapshot
            .blueprints
            .values()
            .filter(names_one)
            .map(|blueprint| (entity_of(blueprint), Some(blueprint)));
        edits.extend(naming.filter(|edit| !edited.contains(&edit.0)));
    }
    let puts: Vec<_> =
        ecs.resource::<Watches>().0.iter().map(|watch| (watch.put, watch.is_physical)).collect();
    for &(entity, blueprint) in &edits {
        for (place, &(put, is_physical)) in puts.iter().enumerate() {
            let copied =
                blueprint.and_then(|own| own.components.iter().find(|own| own.0 == place)).map(|own| &own.1);
            // An entity that had no physics at the save keeps what is the game's.
            if let Some(mut own) =
                ecs.get_entity_mut(entity).ok().filter(|_| blueprint.is_some() || is_physical)
            {
                put(&mut own, copied, successors);
            }
        }
    }
    edits.into_iter().map(|edit| edit.0).collect()
}
