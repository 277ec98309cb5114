//! Bodies coming, going and changing.

use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::super::changes::Change;
use super::super::engine::{
    BodyDef, BodyId, BodyKind, BodyMut, CharacterDef, CharacterId, Error, ShapeDef, StructureDef,
};
use super::super::hierarchy::{Pose, is_disabled, lineage};
use super::super::math::{flatten, quat_of, rotation_locks, rotation_of};
use super::super::*;
use super::{Sync, order_of, report};

/// A pose that differs from the engine's by less than this share is the same, but for rounding to `f32`.
const ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// What gives an entity a body.
#[derive(Clone)]
pub(crate) enum Role {
    /// A [`RigidBody`], or a collider with none above it.
    Rigid,
    Character,
    Structure(Arc<StructureDef>),
}

impl Role {
    fn stated(entity: EntityRef<'_>) -> Option<Self> {
        let structure = entity.get::<Structure>().map(|structure| Self::Structure(structure.0.clone()));
        let character = entity.contains::<CharacterController>().then_some(Self::Character);
        structure.or(character).or(entity.contains::<RigidBody>().then_some(Self::Rigid))
    }

    fn of(ecs: &World, entity: Entity) -> Option<Self> {
        let own = ecs.get_entity(entity).ok()?;
        Self::stated(own).or_else(|| {
            (own.contains::<Collider>() && owner_of(ecs, entity) == entity).then_some(Self::Rigid)
        })
    }

    fn is(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Structure(own), Self::Structure(other)) => Arc::ptr_eq(own, other),
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// The entity whose body a collider belongs to.
pub(super) fn owner_of(ecs: &World, collider: Entity) -> Entity {
    lineage(ecs, collider)
        .find(|&own| ecs.get_entity(own).is_ok_and(|own| Role::stated(own).is_some()))
        .unwrap_or(collider)
}

/// Declares the settings that components give a body. Only those that change are passed on, so the game may edit the rest directly.
macro_rules! settings {
    ($($field:ident: $type:ty = |$entity:ident| $read:expr => |$body:ident, $value:ident| $write:expr;)*) => {
        #[derive(Clone, Copy, Default)]
        struct Settings { $($field: $type,)* }

        impl Settings {
            fn apply(&mut self, entity: EntityRef<'_>, body: &mut BodyMut<'_>, fail: &dyn Fn(Result<(), Error>) -> bool) {
                $(let ($entity, $body) = (entity, &mut *body);
                let $value: $type = $read;
                if $value != self.$field && !fail($write) {
                    self.$field = $value;
                })*
            }
        }
    };
}

settings! {
    mass: Option<Mass> = |entity| entity.get().copied() => |body, mass| body.set_mass(mass.map(|mass| mass.0));
    gravity: GravityScale = |entity| entity.get().copied().unwrap_or_default() => |body, scale| body.set_gravity_scale(scale.0);
    drag: LinearDamping = |entity| entity.get().copied().unwrap_or_default() => |body, damping| body.set_linear_damping(damping.0);
    spin_drag: AngularDamping = |entity| entity.get().copied().unwrap_or_default() => |body, damping| body.set_angular_damping(damping.0);
    max_speed: Option<MaxLinearSpeed> = |entity| entity.get().copied() => |body, speed| body.set_max_speed(speed.map(|speed| speed.0));
    dominance: Dominance = |entity| entity.get().copied().unwrap_or_default() => |body, dominance| body.set_dominance(dominance.0);
    is_restless: bool = |entity| entity.contains::<SleepingDisabled>() => |body, is_restless| body.set_can_sleep(!is_restless);
    is_bullet: bool = |entity| entity.contains::<SweptCcd>() => |body, is_bullet| body.set_bullet(is_bullet);
    locks: LockedAxes = |entity| entity.get().copied().unwrap_or_default() => |body, locks| body
        .set_locked_translations(std::array::from_fn(|axis| locks.translations >> axis & 1 != 0))
        .and_then(|()| body.set_locked_rotations(rotation_locks(locks.rotations)));
}

/// A body, and what its components last said.
#[derive(Clone)]
pub(crate) struct BodyLink {
    pub id: BodyId,
    pub character: Option<(CharacterId, CharacterController, CollisionLayers)>,
    /// If the engine made its shapes, what its components said of those.
    pub own_shapes: Option<Arc<ShapeDef>>,
    role: Role,
    kind: RigidBody,
    is_off: bool,
    settings: Settings,
}

impl BodyLink {
    pub fn new(id: BodyId, role: Role, kind: RigidBody) -> Self {
        let own_shapes = matches!(role, Role::Structure(_)).then(Arc::default);
        Self { id, character: None, own_shapes, role, kind, is_off: false, settings: Settings::default() }
    }
}

fn kind_of(entity: EntityRef<'_>) -> RigidBody {
    entity.get().copied().unwrap_or(RigidBody::Static)
}

fn character_of(entity: EntityRef<'_>) -> (CharacterController, CollisionLayers) {
    (entity.get().copied().unwrap_or_default(), entity.get().copied().unwrap_or_default())
}

impl Sync<'_> {
    /// The entities among these that have a body, by its id.
    pub(super) fn with_bodies(&self, entities: impl Iterator<Item = Entity>) -> Vec<(BodyId, Entity)> {
        let mut bodies: Vec<_> =
            entities.filter_map(|entity| Some((self.links.bodies.get(&entity)?.id, entity))).collect();
        bodies.sort_unstable();
        bodies.dedup();
        bodies
    }

    /// Removes the bodies that have lost their role, and then the shapes that have lost their body or their collider.
    pub(super) fn remove_stale(&mut self, edited: &[Entity]) {
        for (id, entity) in self.with_bodies(edited.iter().copied()) {
            if Role::of(self.ecs, entity).is_none_or(|role| !role.is(&self.links.bodies[&entity].role)) {
                let joints = self.world.body(id).into_iter().flat_map(|body| body.joints());
                self.joints.extend(joints.filter_map(|joint| self.links.joint_entities.get(&joint)));
                self.world.despawn(id);
                self.links().remove_body(entity);
            }
        }
        self.remove_stale_shapes(edited);
    }

    /// Moves the bodies that the game has moved, and makes the new ones. Those are marked to be given their motion.
    pub(super) fn place_bodies(&mut self, changes: &mut [(Entity, Change)]) {
        for (id, entity) in
            self.with_bodies(changes.iter().filter(|own| own.1.has(Change::POSE)).map(|own| own.0))
        {
            let outcome = self.teleport(id, entity);
            report(self.ecs, entity, outcome);
            self.note_parent(id, entity);
        }
        let mut new = Vec::new();
        for (entity, change) in changes.iter_mut().filter(|own| own.1.has(Change::SETTINGS)) {
            match (self.links.bodies.get(entity), Role::of(self.ecs, *entity)) {
                (None, Some(role)) => new.push((*entity, role, Pose::in_world(self.ecs, *entity))),
                (Some(link), _) if link.kind != kind_of(self.ecs.entity(*entity)) => {}
                _ => continue,
            }
            *change = *change | Change::MOTION;
        }
        new.sort_by_key(|own| order_of(own.2));
        for (entity, role, pose) in &new {
            let outcome = self.spawn(self.ecs.entity(*entity), role.clone(), *pose);
            if let Some(link) = report(self.ecs, *entity, outcome) {
                self.links().add_body(*entity, link);
                let waiting = self.links().waiting.remove(entity);
                self.joints.extend(waiting.into_iter().flatten());
            }
        }
        self.with_bodies(new.iter().map(|own| own.0))
            .into_iter()
            .for_each(|(id, entity)| self.note_parent(id, entity));
        // A mesh can join only a body that is not dynamic any more.
        let is_stilled = |own: &&mut (Entity, Change)| {
            own.1.has(Change::SETTINGS)
                && self.ecs.get_entity(own.0).is_ok_and(|own| kind_of(own) != RigidBody::Dynamic)
        };
        let stilled = self.with_bodies(changes.iter_mut().filter(is_stilled).map(|own| own.0));
        stilled.into_iter().for_each(|(id, entity)| self.set_kind(id, entity));
    }

    fn spawn(&mut self, entity: EntityRef<'_>, role: Role, pose: Pose) -> Result<BodyLink, Error> {
        let (position, rotation, kind) =
            (flatten(pose.position), rotation_of(pose.rotation), kind_of(entity));
        let id = match &role {
            Role::Rigid => {
                self.world.spawn(BodyDef::default().kind(kind.kind()).at(position).rotation(rotation))?
            }
            Role::Structure(def) => {
                let mut def = StructureDef::clone(def);
                (def.body.position, def.body.rotation) = (position, rotation);
                self.world.spawn_structure(def)?
            }
            Role::Character => {
                let (controller, layers) = character_of(entity);
                let character =
                    self.world.add_character(controller.onto(CharacterDef::new(position), layers))?;
                let link = BodyLink::new(self.world.character(character)?.body(), role, kind);
                return Ok(BodyLink { character: Some((character, controller, layers)), ..link });
            }
        };
        Ok(BodyLink::new(id, role, kind))
    }

    fn note_parent(&mut self, id: BodyId, entity: Entity) {
        let has_parent = self.ecs.get::<ChildOf>(entity).is_some();
        if self.links.seat(id).is_some_and(|seat| seat.has_parent != has_parent) {
            self.links().seat_mut(id).into_iter().for_each(|seat| seat.has_parent = has_parent);
        }
        for (carrier, _) in self.with_bodies(lineage(self.ecs, entity).skip(1)) {
            if self.links.seat(carrier).is_some_and(|seat| !seat.has_riders) {
                self.links().seat_mut(carrier).into_iter().for_each(|seat| seat.has_riders = true);
            }
        }
    }

    fn teleport(&mut self, id: BodyId, entity: Entity) -> Result<(), Error> {
        // It may be unloaded.
        let Ok(body) = self.world.body(id) else { return Ok(()) };
        let (pose, old) = (Pose::in_world(self.ecs, entity), (body.position(), body.rotation()));
        let (position, rotation) = (flatten(pose.position), rotation_of(pose.rotation));
        let stays = (position - old.0).abs().max_element() <= ROUNDING * old.0.abs().max_element();
        let turn = quat_of(rotation) * quat_of(old.1).conjugate();
        let faces_alike = turn.xyz().length() <= ROUNDING * turn.w.abs();
        match self.links.bodies[&entity].character {
            Some((character, ..)) if !stays => self.world.character_mut(character)?.teleport(position),
            None if !(stays && faces_alike) => self
                .world
                .body_mut(id)?
                .teleport(if stays { old.0 } else { position }, if faces_alike { old.1 } else { rotation }),
            _ => Ok(()),
        }
    }

    fn set_kind(&mut self, id: BodyId, entity: Entity) {
        let (link, kind) = (&self.links.bodies[&entity], kind_of(self.ecs.entity(entity)));
        if matches!(link.role, Role::Rigid) && link.kind != kind {
            let outcome = self.world.body_mut(id).and_then(|mut body| body.set_kind(kind.kind()));
            if report(self.ecs, entity, outcome).is_some() {
                self.links().bodies.entry(entity).and_modify(|link| link.kind = kind);
            }
        }
    }

    /// Applies the settings of the bodies that changed, and of those above what changed.
    pub(super) fn set_bodies(&mut self, edited: &[Entity], pending_colliders: &[Entity]) {
        let ecs = self.ecs;
        let unready: EntityHashSet =
            pending_colliders.iter().map(|&collider| owner_of(ecs, collider)).collect();
        let mut bodies: Vec<Entity> =
            edited.iter().flat_map(|&entity| [entity, owner_of(ecs, entity)]).collect();
        // What a body waited for may have been despawned, and so is nobody's child.
        if edited.iter().any(|&entity| ecs.get_entity(entity).is_err()) {
            bodies.extend(&self.links.unready);
        }
        for (id, entity) in self.with_bodies(bodies.into_iter()) {
            let Ok(own) = ecs.get_entity(entity) else { continue };
            self.set_kind(id, entity);
            let Ok(mut body) = self.world.body_mut(id) else { continue };
            let (links, fail) = (Arc::make_mut(self.links), |outcome| report(ecs, entity, outcome).is_none());
            let Some(link) = links.bodies.get_mut(&entity) else { continue };
            link.settings.apply(own, &mut body, &fail);
            let waits = unready.contains(&entity) && body.kind() != BodyKind::Fixed;
            if waits {
                links.unready.insert(entity)
            } else {
                links.unready.remove(&entity)
            };
            let is_off = waits || is_disabled(own) || own.contains::<RigidBodyDisabled>();
            if is_off != link.is_off && !fail(body.set_enabled(!is_off)) {
                link.is_off = is_off;
            }
            let (controller, layers) = character_of(own);
            if let Some((character, ..)) = link.character.filter(|old| (old.1, old.2) != (controller, layers))
                && !fail(
                    self.world
                        .character_mut(character)
                        .and_then(|mut own| own.set_def(controller.onto(own.def(), layers))),
                )
            {
                link.character = Some((character, controller, layers));
            }
        }
    }
}
