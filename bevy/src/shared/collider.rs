//! The components of a collider.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_reflect::Reflect;
use bevy_reflect::std_traits::ReflectDefault;
use bevy_transform::components::Transform;

use super::PhysicsTracked;
use super::body::{markers, values};
use super::engine::Geometry;
use super::math::Vector;

/// A shape of the nearest body at or above its entity. With no such body it is static.
///
/// It takes the scale of its entity and of all ancestors. Any of the engine's geometries converts into one, and clones share it.
#[derive(Component, Reflect, Clone, Debug)]
#[component(summary_tick)]
#[reflect(opaque)]
#[reflect(Component, Clone, Debug)]
#[require(Transform, PhysicsTracked)]
pub struct Collider(pub(super) Arc<Geometry>);

impl Collider {
    /// Its geometry, before any scale.
    pub fn geometry(&self) -> &Geometry {
        &self.0
    }

    /// All that lies behind a plane through the origin.
    pub fn half_space(outward_normal: Vector) -> Self {
        Geometry::half_space(outward_normal).into()
    }
}

impl From<Geometry> for Collider {
    fn from(geometry: Geometry) -> Self {
        Self(Arc::new(geometry))
    }
}

values! {
    /// Coulomb's coefficient: from 0 for ice to about 1 for rubber. On a body it serves the colliders that have none.
    Friction(f32) = 0.6;
    /// The share of its speed with which something bounces back. On a body it serves the colliders that have none.
    Restitution(f32) = 0.0;
    /// The mass of a unit of a collider's volume. On a body it serves the colliders that have none.
    ColliderDensity(f32) = 1.0;
    /// The collider stops only what comes from this direction of its own frame, as a platform to jump through does.
    OneWay(Vector) = Vector::Y;
}

impl Friction {
    /// With this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

impl Restitution {
    /// With this coefficient.
    pub const fn new(coefficient: f32) -> Self {
        Self(coefficient)
    }
}

markers! {
    /// The collider pushes nothing, and reports what enters and leaves it as collisions.
    Sensor;
    /// Takes a collider out of the simulation and out of queries. Its mass stays.
    ColliderDisabled;
    /// The collider's collisions are reported. On a body it serves all colliders.
    CollisionEventsEnabled;
    /// A collider is being built for this entity. Its body is disabled until then, so that it does not fall through the level.
    ColliderPending;
}

/// Two colliders meet if each is a member of a layer that the other's filter has. On a body it serves the colliders that have none.
#[derive(Component, Reflect, Clone, Copy, Debug, PartialEq, Eq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug, PartialEq)]
pub struct CollisionLayers {
    /// One bit for each layer that it is on.
    pub memberships: u64,
    /// One bit for each layer that it meets.
    pub filters: u64,
}

impl CollisionLayers {
    /// From the two masks.
    pub const fn new(memberships: u64, filters: u64) -> Self {
        Self { memberships, filters }
    }
}

/// On the first layer, and meeting all.
impl Default for CollisionLayers {
    fn default() -> Self {
        Self::new(1, u64::MAX)
    }
}

/// The colliders that this one touches or senses. On a body it serves all colliders. Add it empty, and each step fills it.
#[derive(Component, Reflect, Clone, Debug, Default, PartialEq)]
#[component(summary_tick)]
#[reflect(Component, Default, Clone, Debug)]
#[require(PhysicsTracked)]
pub struct CollidingEntities(#[entities] pub EntityHashSet);

impl Deref for CollidingEntities {
    type Target = EntityHashSet;

    fn deref(&self) -> &EntityHashSet {
        &self.0
    }
}
