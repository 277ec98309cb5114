//! Tests that read the same in both dimensions, and what they share.

mod bodies;
mod events;
mod hierarchy;
mod orders;
mod rollback;
mod systems;

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Quat, Vec3};
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::prelude::*;

use super::*;
use crate::logged::errors;

pub const DT: f32 = 1.0 / 64.0;

/// An app whose frames each last this many steps.
pub fn app_with(plugin: PhysicsPlugin, steps_per_frame: f32) -> App {
    let mut app = App::new();
    errors();
    app.add_plugins((TimePlugin, TransformPlugin, plugin));
    app.insert_resource(Time::<Fixed>::from_hz(64.0));
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f32(steps_per_frame * DT)));
    app.update();
    app
}

/// One step in each frame, no interpolation, and a floor with its top at y = 0.
pub fn yard() -> App {
    let mut app = space();
    app.insert_resource(Gravity(xy(0.0, -10.0)));
    spawn(&mut app, (block(200.0, 1.0), at(0.0, -0.5)));
    app
}

pub fn space() -> App {
    let mut app = app_with(PhysicsPlugin::default().with_interpolation(false), 1.0);
    app.insert_resource(Gravity(Vector::ZERO));
    app
}

pub fn run(app: &mut App, frames: usize) {
    (0..frames).for_each(|_| app.update());
}

pub fn at(x: f32, y: f32) -> Transform {
    Transform::from_xyz(x, y, 0.0)
}

fn crate_at(x: f32, y: f32) -> impl Bundle {
    (RigidBody::Dynamic, block(1.0, 1.0), at(x, y))
}

pub fn spawn(app: &mut App, bundle: impl Bundle) -> Entity {
    app.world_mut().spawn(bundle).id()
}

fn edit(app: &mut App, entity: Entity) -> EntityWorldMut<'_> {
    app.world_mut().entity_mut(entity)
}

fn transform(app: &mut App, entity: Entity) -> Mut<'_, Transform> {
    app.world_mut().get_mut(entity).unwrap()
}

/// Where it is drawn.
pub fn shown(app: &App, entity: Entity) -> Vec3 {
    app.world().get::<GlobalTransform>(entity).unwrap().translation()
}

pub fn physics(app: &App) -> &PhysicsWorld {
    app.world().resource()
}

pub fn body(app: &App, entity: Entity) -> engine::Body<'_> {
    physics(app).body(physics(app).body_id(entity).unwrap()).unwrap()
}

fn colliders_at(app: &mut App, x: f32, y: f32) -> Vec<Entity> {
    let find = move |query: SpatialQuery| query.point_intersections(xy(x, y), &SpatialQueryFilter::default());
    app.world_mut().run_system_once(find).unwrap()
}

#[track_caller]
pub fn assert_near(value: impl Into<f64>, expected: f64, tolerance: f64) {
    let value = value.into();
    assert!((value - expected).abs() <= tolerance, "{value} is not within {tolerance} of {expected}");
}

/// Seeded numbers.
struct Seeded(u64);

impl Seeded {
    fn between(&mut self, low: f32, high: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        low + (high - low) * ((self.0 >> 40) as f32 / 16_777_216.0)
    }

    fn below(&mut self, count: usize) -> usize {
        self.between(0.0, count as f32) as usize % count
    }
}
