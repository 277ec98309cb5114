//! Noticing what the game has changed, at a cost that follows the changes.
//!
//! Removals are observed. Insertions and writes are found in the change ticks of the tables that hold tracked entities. The
//! plugin's own components have summary ticks, so an unchanged table is skipped whole.

use std::any::Any;
use std::ops::BitOr;

use bevy_app::App;
use bevy_ecs::change_detection::{ContiguousRef, Tick};
use bevy_ecs::entity::{EntityHashMap, EntityMapper};
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_reflect::{GetTypeRegistration, Reflect};

/// The plugin watches this entity, and [saves](super::save_physics) it. Bodies, colliders, joints and their ancestors get it by
/// themselves. Add it to any other entity that is to roll back.
#[derive(Component, Reflect, Clone, Copy, Debug, Default, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct PhysicsTracked;

/// What a sync has to look at for an entity.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Change(u8);

impl Change {
    /// Nothing for the engine, but a save must copy it again.
    pub const SAVED: Self = Self(1);
    pub const SETTINGS: Self = Self(2 | 1);
    /// Its descendants' settings may follow it.
    pub const INHERITED: Self = Self(4 | 2 | 1);
    /// It and its descendants have moved.
    pub const POSE: Self = Self(8 | 4 | 2 | 1);
    pub const LINEAR: Self = Self(16);
    pub const ANGULAR: Self = Self(32);
    pub const FORCES: Self = Self(64);
    pub const WALK: Self = Self(128 | 1);
    pub const MOTION: Self = Self(128 | 64 | 32 | 16 | 1);

    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn touches_motion(self) -> bool {
        self.0 >= Self::LINEAR.0
    }

    pub fn for_descendants(self) -> Self {
        Self(self.0 & Self::POSE.0)
    }
}

impl BitOr for Change {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The changes that are known, in the order in which they came up.
#[derive(Resource, Default)]
pub(crate) struct Pending(pub Vec<(Entity, Change)>);

/// The ticks at which the game may have written.
#[derive(Clone, Copy)]
pub(super) struct Window {
    /// That of the plugin's writes at the end of the last sync or step.
    pub last_seen: Tick,
    /// That of its last writes of interpolated poses.
    pub own: Tick,
}

impl Window {
    #[inline]
    pub fn holds(self, tick: Tick, now: Tick) -> bool {
        // No branch, so that a run of ticks is tested in lanes.
        let since = |tick: Tick| tick.get().wrapping_sub(self.last_seen.get());
        (since(tick).wrapping_sub(1) < since(now)) & (tick != self.own)
    }
}

/// A clone of a component.
pub(super) type Copied = Box<dyn Any + Send + Sync>;

/// Lists the entities that it is asked to map, and leaves them as they are.
#[derive(Default)]
pub(super) struct Named(pub Vec<Entity>);

impl EntityMapper for Named {
    fn get_mapped(&mut self, entity: Entity) -> Entity {
        self.0.push(entity);
        entity
    }

    fn set_mapped(&mut self, _: Entity, _: Entity) {}
}

type Scan = dyn FnMut(&World, Window, &mut Vec<(Entity, Change)>) + Send + Sync;

/// One type of component that is watched and saved.
pub(super) struct Watch {
    scan: Box<Scan>,
    /// Whether it is the plugin's own, and not the game's.
    pub is_physical: bool,
    /// Clones it, and lists the entities that it names.
    pub copy: fn(EntityRef<'_>, &mut Named) -> Option<Copied>,
    /// Inserts a copy with its entities mapped, or removes the component.
    pub put: fn(&mut EntityWorldMut<'_>, Option<&Copied>, &mut EntityHashMap<Entity>),
}

#[derive(Resource, Default)]
pub(super) struct Watches(pub Vec<Watch>);

/// Entities whose ticks are tested together.
const RUN_LEN: usize = 256;

pub(super) fn watch<C: Component + Clone>(app: &mut App, change: Change) {
    // Asking whether an entity is disabled lets those in that are.
    let mut tracked =
        app.world_mut().query_filtered::<(Entity, Ref<C>, Has<Disabled>), With<PhysicsTracked>>();
    let scan = move |ecs: &World, window: Window, found: &mut Vec<(Entity, Change)>| {
        let (query, now) = (tracked.query(ecs), ecs.read_change_tick());
        let Ok(tables) = query.contiguous_iter() else {
            let changed = query.iter().filter(|(_, own, _)| window.holds(own.last_changed(), now));
            return found.extend(changed.map(|(entity, ..)| (entity, change)));
        };
        for (entities, column, _) in tables {
            let (_, ticks) = ContiguousRef::split(column);
            if ticks.summary_tick_is_changed() == Some(false) {
                continue;
            }
            for (entities, ticks) in entities.chunks(RUN_LEN).zip(ticks.changed().chunks(RUN_LEN)) {
                if ticks.iter().fold(0, |count, &tick| count + u32::from(window.holds(tick, now))) > 0 {
                    let changed = entities.iter().zip(ticks).filter(|&(_, &tick)| window.holds(tick, now));
                    found.extend(changed.map(|(&entity, _)| (entity, change)));
                }
            }
        }
    };
    app.world_mut().get_resource_or_init::<Watches>().0.push(Watch {
        scan: Box::new(scan),
        is_physical: std::any::type_name::<C>().starts_with(env!("CARGO_CRATE_NAME")),
        copy: |entity, named| {
            let mut own = entity.get::<C>()?.clone();
            C::map_entities(&mut own, named);
            Some(Box::new(own))
        },
        put: |entity, copied, successors| match copied.and_then(|own| own.downcast_ref::<C>()).cloned() {
            Some(mut own) => {
                C::map_entities(&mut own, successors);
                entity.insert(own);
            }
            None => _ = entity.remove::<C>(),
        },
    });
    app.add_observer(
        move |removed: On<Remove<C>>,
              tracked: Query<(), (With<PhysicsTracked>, Allow<Disabled>)>,
              mut pending: ResMut<Pending>| {
            if tracked.contains(removed.entity) {
                pending.0.push((removed.entity, change));
            }
        },
    );
}

pub(crate) fn watch_reflected<C: Component + Clone + GetTypeRegistration>(app: &mut App, change: Change) {
    watch::<C>(app.register_type::<C>(), change);
}

/// Each entity that has changed, in the order in which they first came up. A velocity has an entry of its own, since a horde writes all of them.
pub(super) fn take_changes(ecs: &mut World, window: Window) -> Vec<(Entity, Change)> {
    let mut found = std::mem::take(&mut ecs.resource_mut::<Pending>().0);
    let mut watches = std::mem::take(&mut ecs.resource_mut::<Watches>().0);
    ecs.last_change_tick_scope(window.last_seen, |ecs| {
        watches.iter_mut().for_each(|watch| (watch.scan)(ecs, window, &mut found))
    });
    ecs.resource_mut::<Watches>().0 = watches;

    let (mut places, mut changes, mut next) = (EntityHashMap::new(), Vec::new(), 0);
    while let Some(&(entity, change)) = found.get(next) {
        next += 1;
        if change == Change::LINEAR || change == Change::ANGULAR {
            changes.push((entity, change));
            continue;
        }
        let place = *places.entry(entity).or_insert_with(|| {
            changes.push((entity, Change::default()));
            changes.len() - 1
        });
        let (known, inherited) = (changes[place].1, change.for_descendants());
        changes[place].1 = known | change;
        if change.has(Change::INHERITED) && !known.has(inherited) {
            let children = ecs.get::<Children>(entity).into_iter().flatten();
            found.extend(
                children
                    .filter(|&&child| ecs.get::<PhysicsTracked>(child).is_some())
                    .map(|&child| (child, inherited)),
            );
        }
    }
    changes
}
