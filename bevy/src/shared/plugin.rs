//! The plugin and its resources.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;
use std::time::Duration;

use bevy_app::{App, FixedFirst, FixedPostUpdate, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::change_detection::Tick;
use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy_reflect::Reflect;
use bevy_tasks::ComputeTaskPool;
use bevy_transform::TransformSystems;
use bevy_transform::components::Transform;

use super::changes::{Change, Pending, Window, watch, watch_reflected};
use super::engine::{BodyId, JointId, Settings, ShapeId};
use super::interpolation::{Glide, Transforms, interpolate, settle};
use super::links::Links;
use super::math::Vector;
use super::refusals::Refusals;
use super::rollback::Ledger;
use super::step::step_by_clock;
use super::sync::PendingColliders;
use super::touching::Touching;
use super::write_back::OutputQuery;
use super::*;

/// Simulates the entities that have physics components.
///
/// By default it steps in `FixedPostUpdate`, and shows bodies between their last two poses in every frame.
#[derive(Clone, Debug)]
pub struct PhysicsPlugin {
    schedule: Option<InternedScheduleLabel>,
    interpolates: bool,
    settings: Settings,
}

impl Default for PhysicsPlugin {
    fn default() -> Self {
        Self { interpolates: true, ..Self::new(FixedPostUpdate) }
    }
}

impl PhysicsPlugin {
    /// Steps in a schedule, by the `Time` of that, and does not interpolate.
    pub fn new(schedule: impl ScheduleLabel) -> Self {
        Self { schedule: Some(schedule.intern()), ..Self::manual() }
    }

    /// Leaves it to the game to call [`step_physics`], as rollback does.
    pub fn manual() -> Self {
        Self { schedule: None, interpolates: false, settings: Settings::default() }
    }

    /// Starts with these settings of the engine.
    #[must_use]
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Says how many of the game's units make a metre, such as 50 pixels. Gravity and all tolerances follow.
    #[must_use]
    pub fn with_length_unit(self, units_per_meter: f32) -> Self {
        Self { settings: self.settings.units_per_meter(units_per_meter), ..self }
    }

    /// Turns interpolation on or off. It suits only the fixed schedules.
    #[must_use]
    pub fn with_interpolation(self, interpolates: bool) -> Self {
        Self { interpolates, ..self }
    }

    fn make_world(&self) -> engine::World {
        let mut settings = self.settings.clone();
        // No system runs beside a step, so it takes as many threads as systems would: the pool's and the caller's.
        if settings.threads == 0 && !cfg!(target_family = "wasm") {
            settings.threads = ComputeTaskPool::try_get().map_or(0, |pool| pool.thread_num() + 1);
        }
        let world = engine::World::with_settings(settings);
        world
            .inspect_err(|error| log::error!("physics: {error}; using the default settings"))
            .unwrap_or_default()
    }
}

/// The set of the step. Order systems around it, or pause it with a run condition.
#[derive(SystemSet, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct PhysicsSystems;

/// The acceleration of a falling body. By default it is 10 m/s² along -y.
#[derive(Resource, Reflect, Clone, Copy, Debug, PartialEq)]
#[reflect(Resource, Clone, Debug, PartialEq)]
pub struct Gravity(pub Vector);

/// The engine's world, which it dereferences to. Vehicles, soft bodies, fluids, water, blasts and all else are reached through it.
///
/// A body that is spawned in it directly gets an entity with a [`Piece`] in the next step. Remove a body by despawning its entity.
#[derive(Resource)]
pub struct PhysicsWorld {
    pub(super) world: engine::World,
    pub(super) links: Arc<Links>,
    pub(super) window: Window,
    pub(super) ledger: Ledger,
    pub(super) interpolates: bool,
    pub(super) glides: Vec<Glide>,
    /// The share of the last step that the glides are shown at.
    pub(super) shown: f32,
    pub(super) transforms: Transforms,
    pub(super) outputs: OutputQuery,
    pub(super) pending_colliders: PendingColliders,
    pub(super) constant_forces: QueryState<(Entity, &'static ConstantForce)>,
    pub(super) touching: Touching,
    pub(super) step_time: Duration,
    pub(super) sync_time: Duration,
}

impl PhysicsWorld {
    /// The body of an entity, as of the last step or [sync](sync_physics).
    pub fn body_id(&self, entity: Entity) -> Option<BodyId> {
        self.links.bodies.get(&entity).map(|link| link.id)
    }

    /// The shape of an entity's collider.
    pub fn shape_id(&self, entity: Entity) -> Option<ShapeId> {
        self.links.shapes.get(&entity).map(|link| link.id)
    }

    /// The joint of an entity.
    pub fn joint_id(&self, entity: Entity) -> Option<JointId> {
        self.links.joints.get(&entity).map(|link| link.id)
    }

    /// The entity of a body.
    pub fn body_entity(&self, body: BodyId) -> Option<Entity> {
        self.links.seat(body).map(|seat| seat.entity)
    }

    /// The entity of a shape's collider, or of its body if no collider made it.
    pub fn collider_entity(&self, shape: ShapeId) -> Option<Entity> {
        self.links.collider_entity(shape, self.world.shape(shape).ok()?.body())
    }

    /// The time that the engine took in the last step, and the time that the plugin took around it.
    pub fn times(&self) -> [Duration; 2] {
        [self.step_time, self.sync_time]
    }

    /// Lends the resource beside the rest of the ECS, unless the plugin is missing.
    pub(super) fn scope<T>(ecs: &mut World, run: impl FnOnce(&mut Self, &mut World) -> T) -> Option<T> {
        ecs.try_resource_scope(|ecs, mut physics: Mut<'_, Self>| run(&mut physics, ecs))
    }

    /// Call after the plugin has written components, so that it does not take those writes for the game's.
    pub(super) fn see_own_writes(&mut self, ecs: &mut World) {
        if ecs.resource::<Gravity>().0 != self.world.gravity() {
            ecs.resource_mut::<Gravity>().0 = self.world.gravity();
        }
        self.window.last_seen = ecs.increment_change_tick();
    }
}

impl Deref for PhysicsWorld {
    type Target = engine::World;

    fn deref(&self) -> &engine::World {
        &self.world
    }
}

impl DerefMut for PhysicsWorld {
    fn deref_mut(&mut self) -> &mut engine::World {
        &mut self.world
    }
}

fn watch_components(app: &mut App) {
    macro_rules! watch {
        ($($change:ident: $($component:ty),*;)*) => { $($(watch_reflected::<$component>(app, Change::$change);)*)* };
    }
    // In this order a restore can put them back: what requires others comes before those.
    watch! {
        POSE: RigidBody, CharacterController, Structure;
        SETTINGS: Collider, CustomJoint, FixedJoint, RevoluteJoint, PrismaticJoint, DistanceJoint;
        SAVED: CollidingEntities, Piece, NoTransformInterpolation, ConstantForce, Name;
        POSE: Transform, ChildOf, PhysicsTracked;
        INHERITED: Friction, Restitution, ColliderDensity, CollisionLayers, CollisionEventsEnabled, ActiveCollisionHooks;
        SETTINGS: Mass, GravityScale, LinearDamping, AngularDamping, MaxLinearSpeed, Dominance, LockedAxes;
        SETTINGS: RigidBodyDisabled, SleepingDisabled, SweptCcd, Sensor, ColliderDisabled, ColliderPending, OneWay;
        SETTINGS: BreakLimits, JointDisabled, JointCollisionEnabled;
        LINEAR: LinearVelocity;
        ANGULAR: AngularVelocity;
        FORCES: Forces;
        WALK: Walk;
    }
    watch::<Disabled>(app, Change::SETTINGS);
    math::add_own_parts(app);
    // Ties between new objects go by the order of their spawning, which no query keeps.
    app.add_observer(|added: On<Add<PhysicsTracked>>, mut pending: ResMut<Pending>| {
        pending.0.push((added.entity, Change::POSE))
    });
}

impl Plugin for PhysicsPlugin {
    fn build(&self, app: &mut App) {
        let (world, ecs) = (self.make_world(), app.world_mut());
        if !ecs.contains_resource::<Gravity>() {
            ecs.insert_resource(Gravity(world.gravity()));
        }
        let physics = PhysicsWorld {
            world,
            links: Arc::default(),
            window: Window { last_seen: Tick::new(0), own: Tick::new(0) },
            ledger: Ledger::default(),
            interpolates: self.interpolates,
            glides: Vec::new(),
            shown: 1.0,
            transforms: ecs.query_filtered(),
            outputs: ecs.query_filtered(),
            pending_colliders: ecs.query_filtered(),
            constant_forces: ecs.query(),
            touching: ecs.query(),
            step_time: Duration::ZERO,
            sync_time: Duration::ZERO,
        };
        app.insert_resource(physics)
            .init_resource::<Pending>()
            .init_resource::<Refusals>()
            .register_type::<Gravity>()
            .register_type::<CharacterState>();
        app.add_message::<CollisionStart>().add_message::<CollisionEnd>().add_message::<JointBroken>();
        watch_components(app);
        if let Some(schedule) = self.schedule {
            app.add_systems(
                schedule,
                step_by_clock.in_set(PhysicsSystems).before(TransformSystems::Propagate),
            );
        }
        if self.interpolates {
            app.add_systems(FixedFirst, settle);
            app.add_systems(
                RunFixedMainLoop,
                interpolate.in_set(RunFixedMainLoopSystems::AfterFixedMainLoop),
            );
        }
    }
}
