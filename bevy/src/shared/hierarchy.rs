//! Poses and shapes through a hierarchy of `Transform`s.
//!
//! `GlobalTransform` is a frame behind, so it is never read. The sums are in `f64`, which glam does in scalar code on every CPU.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_math::{DQuat, DVec3};
use bevy_transform::components::Transform;

use super::engine::{Error, Geometry, PieceDef};
use super::math::{Rotation, Vector, flatten, lift, quat_of, rotation_of, to_f32};

/// A chain of parents that is longer than this is a loop.
const MAX_DEPTH: usize = 1024;
/// A scale that skews axes by less than this keeps their right angles.
const SKEW: f64 = 1e-5;

/// An entity, its parent, and so on.
pub(super) fn lineage(ecs: &World, entity: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(entity), |&own| ecs.get::<ChildOf>(own).map(ChildOf::parent)).take(MAX_DEPTH)
}

pub(super) fn is_disabled(entity: EntityRef<'_>) -> bool {
    entity.contains::<Disabled>()
}

/// A `Transform` in `f64`.
#[derive(Clone, Copy)]
struct Level {
    pose: Pose,
    scale: DVec3,
}

fn level(ecs: &World, entity: Entity) -> Level {
    let own = ecs.get::<Transform>(entity).copied().unwrap_or_default();
    Level { pose: Pose::of(&own), scale: lift(flatten(own.scale.as_dvec3()), DVec3::ONE) }
}

/// A place and a rotation.
#[derive(Clone, Copy)]
pub(super) struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub fn of(transform: &Transform) -> Self {
        Self { position: transform.translation.as_dvec3(), rotation: transform.rotation.as_dquat() }
    }

    /// Where an entity is in the world.
    pub fn in_world(ecs: &World, entity: Entity) -> Self {
        lineage(ecs, entity).skip(1).fold(level(ecs, entity).pose, |inner, parent| {
            let Level { pose, scale } = level(ecs, parent);
            Self {
                position: pose.position + pose.rotation * (scale * inner.position),
                rotation: pose.rotation * inner.rotation,
            }
        })
    }

    /// The inverse: what an entity's `Transform` must hold for it to have this pose in the world.
    pub fn within_parent(self, ecs: &World, entity: Entity) -> Self {
        let parents: Vec<Entity> = lineage(ecs, entity).skip(1).collect();
        parents.into_iter().rev().fold(self, |outer, parent| {
            let Level { pose, scale } = level(ecs, parent);
            let back = pose.rotation.conjugate();
            Self {
                position: back * (outer.position - pose.position) / scale,
                rotation: back * outer.rotation,
            }
        })
    }
}

/// What is done to a collider's geometry: each scale but the last is followed by a turn that is baked in.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Form {
    baked: Vec<(Vector, Rotation)>,
    scale: Vector,
}

impl Form {
    pub fn apply(&self, geometry: &Geometry) -> Result<Geometry, Error> {
        let scaled = |geometry: Geometry, scale: Vector| {
            if scale == Vector::ONE { Ok(geometry) } else { geometry.scaled(scale) }
        };
        let bake = |geometry: Geometry, &(scale, rotation): &(Vector, Rotation)| {
            Geometry::compound([PieceDef::new(scaled(geometry, scale)?).rotation(rotation)])
        };
        scaled(self.baked.iter().try_fold(geometry.clone(), bake)?, self.scale)
    }
}

/// A collider on its way up the hierarchy.
struct Placed<'a> {
    baked: Vec<(Vector, Rotation)>,
    scale: DVec3,
    pose: Pose,
    /// Whether its geometry can be sheared, as a part of a compound.
    is_solid: &'a dyn Fn() -> bool,
}

impl Placed<'_> {
    /// Stretches it along axes that are turned by `frame` against those that it is given in.
    fn stretch(&mut self, scale: DVec3, frame: DQuat) {
        if lift(flatten(scale), DVec3::splat(scale.x)) == DVec3::splat(scale.x) {
            (self.scale, self.pose.position) = (self.scale * scale, self.pose.position * scale);
            return;
        }
        self.pose.position = frame.conjugate() * (scale * (frame * self.pose.position));
        let turn = frame * self.pose.rotation;
        let axes = DVec3::AXES.map(|axis| turn.conjugate() * (scale * (turn * axis)));
        let own = DVec3::new(axes[0].x, axes[1].y, axes[2].z);
        let skew = axes
            .iter()
            .zip(DVec3::AXES)
            .map(|(image, axis)| (*image - own * axis).length())
            .fold(0.0, f64::max);
        if skew <= SKEW * scale.abs().max_element() || !(self.is_solid)() {
            self.scale *= own;
        } else {
            self.baked.push((to_f32(flatten(self.scale)), rotation_of(turn)));
            (self.scale, self.pose.rotation) = (scale, frame.conjugate());
        }
    }
}

/// The form of a collider, and its pose in the frame of a body that is its entity or an ancestor of that.
pub(super) fn form_on_body(
    ecs: &World,
    collider: Entity,
    body: Entity,
    is_solid: &dyn Fn() -> bool,
) -> (Form, Pose) {
    let pose = Pose { position: DVec3::ZERO, rotation: DQuat::IDENTITY };
    // From the body's axes to those of the next ancestor, once the body is passed.
    let (mut placed, mut frame) = (Placed { baked: Vec::new(), scale: DVec3::ONE, pose, is_solid }, None);
    for entity in lineage(ecs, collider) {
        let Level { pose, scale } = level(ecs, entity);
        let rotation = quat_of(rotation_of(pose.rotation));
        placed.stretch(scale, frame.unwrap_or(DQuat::IDENTITY));
        if entity == body || frame.is_some() {
            frame = Some(frame.map_or(rotation, |frame| rotation * frame));
        } else {
            placed.pose = Pose {
                position: pose.position + rotation * placed.pose.position,
                rotation: rotation * placed.pose.rotation,
            };
        }
    }
    (Form { baked: placed.baked, scale: to_f32(flatten(placed.scale)) }, placed.pose)
}
