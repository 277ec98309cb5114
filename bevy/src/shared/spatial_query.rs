//! Rays, sweeps and overlaps that answer with entities.

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;

use super::engine::{self, Error, Hit, Predicate, ShapeId};
use super::math::{Direction, Rotation, Vector, to_f32};
use super::{Collider, PhysicsWorld};

/// A cast that is longer, such as one of `f32::MAX`, is cut to this.
const LONGEST_CAST: f32 = 1e7;

/// Which colliders a query sees.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SpatialQueryFilter {
    /// Those that are members of one of these layers.
    pub mask: u64,
    /// Not these colliders, nor those of these bodies.
    pub excluded_entities: EntityHashSet,
    /// Whether it sees sensors. By default it does not.
    pub sensors: bool,
}

impl Default for SpatialQueryFilter {
    fn default() -> Self {
        Self::from_mask(u64::MAX)
    }
}

impl SpatialQueryFilter {
    /// Sees only some layers.
    pub fn from_mask(mask: u64) -> Self {
        Self { mask, excluded_entities: EntityHashSet::new(), sensors: false }
    }

    /// Sees all but some entities.
    pub fn from_excluded_entities(entities: impl IntoIterator<Item = Entity>) -> Self {
        Self::default().with_excluded_entities(entities)
    }

    /// Leaves these out too.
    #[must_use]
    pub fn with_excluded_entities(mut self, entities: impl IntoIterator<Item = Entity>) -> Self {
        self.excluded_entities.extend(entities);
        self
    }

    /// Sees sensors too.
    #[must_use]
    pub fn with_sensors(self) -> Self {
        Self { sensors: true, ..self }
    }
}

/// What a cast met, or the nearest point of a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SpatialHit {
    /// The collider.
    pub entity: Entity,
    /// Its body.
    pub body: Entity,
    /// How far it is.
    pub distance: f32,
    /// The point on it.
    pub point: Vector,
    /// The unit direction out of it there.
    pub normal: Vector,
}

/// Asks about the colliders as the last step left them. An argument that is out of range is logged, and finds nothing.
#[derive(SystemParam)]
pub struct SpatialQuery<'w> {
    physics: Res<'w, PhysicsWorld>,
}

fn answer<T: Default>(outcome: Result<T, Error>) -> T {
    outcome.inspect_err(|error| log::error!("physics query: {error}")).unwrap_or_default()
}

fn way(direction: Direction, max_distance: f32) -> Vector {
    direction * if max_distance > LONGEST_CAST { LONGEST_CAST } else { max_distance }
}

impl SpatialQuery<'_> {
    fn query<'a>(&'a self, filter: &'a SpatialQueryFilter) -> engine::Query<'a, impl Predicate> {
        let links = &*self.physics.links;
        self.physics.query().mask(filter.mask).category(u64::MAX).sensors(filter.sensors).filter(
            move |shape| {
                let entities =
                    links.collider_entity(shape.id(), shape.body()).zip(links.body_entity(shape.body()));
                entities.is_some_and(|(collider, body)| {
                    !filter.excluded_entities.contains(&collider) && !filter.excluded_entities.contains(&body)
                })
            },
        )
    }

    fn hit(&self, Hit { shape, body, distance, point, normal, .. }: Hit) -> Option<SpatialHit> {
        let (entity, body) = self.physics.collider_entity(shape).zip(self.physics.body_entity(body))?;
        Some(SpatialHit { entity, body, distance, point: to_f32(point), normal })
    }

    fn entities(&self, find: impl FnOnce(&mut Vec<ShapeId>) -> Result<(), Error>) -> Vec<Entity> {
        let mut shapes = Vec::new();
        answer(find(&mut shapes));
        shapes.into_iter().filter_map(|shape| self.physics.collider_entity(shape)).collect()
    }

    /// The first collider along a ray. If `solid`, one that holds the origin is hit at once, and otherwise it is ignored.
    pub fn cast_ray(
        &self,
        origin: Vector,
        direction: Direction,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        self.hit(answer(self.query(filter).ray(origin, way(direction, max_distance)).solid(solid).nearest())?)
    }

    /// All colliders along a ray, nearest first.
    pub fn ray_hits(
        &self,
        origin: Vector,
        direction: Direction,
        max_distance: f32,
        solid: bool,
        filter: &SpatialQueryFilter,
    ) -> Vec<SpatialHit> {
        let mut hits = Vec::new();
        answer(self.query(filter).ray(origin, way(direction, max_distance)).solid(solid).all(&mut hits));
        hits.into_iter().filter_map(|hit| self.hit(hit)).collect()
    }

    /// The first collider that a convex shape meets as it moves.
    pub fn cast_shape(
        &self,
        shape: &Collider,
        origin: Vector,
        rotation: Rotation,
        direction: Direction,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        self.hit(answer(
            self.query(filter)
                .sweep(shape.geometry(), origin, rotation, way(direction, max_distance))
                .nearest(),
        )?)
    }

    /// The nearest point of any collider within a distance.
    pub fn project_point(
        &self,
        point: Vector,
        max_distance: f32,
        filter: &SpatialQueryFilter,
    ) -> Option<SpatialHit> {
        let near = answer(self.query(filter).closest_point(point, max_distance.min(LONGEST_CAST)).nearest())?;
        let (entity, body) =
            self.physics.collider_entity(near.shape).zip(self.physics.body_entity(near.body))?;
        Some(SpatialHit {
            entity,
            body,
            distance: near.distance,
            point: to_f32(near.point),
            normal: near.normal,
        })
    }

    /// The colliders that hold a point.
    pub fn point_intersections(&self, point: Vector, filter: &SpatialQueryFilter) -> Vec<Entity> {
        self.entities(|shapes| self.query(filter).overlap_point(point).all(shapes))
    }

    /// The colliders that a shape overlaps.
    pub fn shape_intersections(
        &self,
        shape: &Collider,
        position: Vector,
        rotation: Rotation,
        filter: &SpatialQueryFilter,
    ) -> Vec<Entity> {
        self.entities(|shapes| self.query(filter).overlap(shape.geometry(), position, rotation).all(shapes))
    }

    /// The colliders that reach into the box between two corners.
    pub fn aabb_intersections(&self, min: Vector, max: Vector, filter: &SpatialQueryFilter) -> Vec<Entity> {
        self.entities(|shapes| self.query(filter).overlap_box(min, max).all(shapes))
    }
}
