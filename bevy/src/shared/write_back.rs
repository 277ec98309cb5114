//! Writing poses and velocities into the components of the bodies that moved.

use bevy_ecs::entity_disabling::Disabled;
use bevy_ecs::prelude::*;
use bevy_transform::components::Transform;

use super::changes::{Change, Pending};
use super::engine::{Body, BodyId, BodyKind};
use super::hierarchy::{Pose, lineage};
use super::interpolation::Glide;
use super::links::{Links, Seat};
use super::math::{Position, Rotation, lift, quat_of};
use super::*;

type Outputs = (
    &'static mut Transform,
    Option<(&'static mut LinearVelocity, &'static mut AngularVelocity)>,
    Option<&'static mut CharacterState>,
    Has<NoTransformInterpolation>,
);
pub(super) type OutputQuery = QueryState<Outputs, Allow<Disabled>>;

/// A body and its pose.
pub(super) type Placed = (BodyId, Position, Rotation);

pub(super) fn placed(body: Body<'_>) -> Placed {
    (body.id(), body.position(), body.rotation())
}

#[inline]
fn pose_of((_, position, rotation): Placed, like: Pose) -> Pose {
    Pose { position: lift(position, like.position), rotation: quat_of(rotation) }
}

/// Writes to one entity. `local` gives its pose within its parent, from the one that it had.
#[inline]
fn write(
    (world, links): (&engine::World, &Links),
    outputs: &mut Query<'_, '_, Outputs, Allow<Disabled>>,
    seat: &Seat,
    local: impl FnOnce(Pose) -> Pose,
) -> Option<Glide> {
    let (body, (mut transform, velocities, state, jumps)) =
        (world.body(seat.id).ok()?, outputs.get_mut(seat.entity).ok()?);
    let (old, pose) = (*transform, local(Pose::of(&transform)));
    transform.translation = pose.position.as_vec3();
    if !seat.is_character {
        transform.rotation = pose.rotation.as_quat();
    } else if let Some((mut state, character)) =
        state.zip(world.character_of(seat.id).and_then(|id| world.character(id).ok()))
    {
        state.set_if_neq(CharacterState {
            is_grounded: character.is_grounded(),
            ground: character.ground().and_then(|ground| links.collider_entity(ground.shape, ground.body)),
            ground_normal: character.ground().map(|ground| ground.normal).unwrap_or_default(),
            velocity: character.velocity(),
        });
    }
    if let Some((mut linear, mut angular)) = velocities.filter(|_| body.kind() != BodyKind::Fixed) {
        (linear.0, angular.0) = (body.velocity(), body.angular_velocity());
    }
    let (translations, rotations) =
        ([old.translation, transform.translation], [old.rotation, transform.rotation]);
    (!jumps).then_some(Glide { entity: seat.entity, translations, rotations })
}

impl PhysicsWorld {
    /// Returns the bodies among these that have no entity.
    pub(super) fn write_back(&mut self, ecs: &mut World, moved: impl Iterator<Item = Placed>) -> Vec<BodyId> {
        let (mut strangers, mut nested, mut carriers) = (Vec::new(), Vec::new(), Vec::new());
        let (mut outputs, interpolates) = (self.outputs.query_mut(&mut *ecs), self.interpolates);
        for placed @ (id, ..) in moved {
            let Some(seat) = self.links.seat(id) else {
                strangers.push(id);
                continue;
            };
            carriers.extend(seat.has_riders.then_some(seat.entity));
            if seat.has_parent {
                nested.push(*seat);
            } else {
                self.glides.extend(
                    write((&self.world, &self.links), &mut outputs, seat, |old| pose_of(placed, old))
                        .filter(|_| interpolates),
                );
            }
        }

        // A static body goes with the body above it. Any other stays where it is in the world.
        let is_fixed =
            |seat: &Seat| self.world.body(seat.id).is_ok_and(|body| body.kind() == BodyKind::Fixed);
        let mut carried = Vec::new();
        while let Some(parent) = carriers.pop() {
            for &child in ecs
                .get::<Children>(parent)
                .into_iter()
                .flatten()
                .filter(|&&child| ecs.get::<PhysicsTracked>(child).is_some())
            {
                match self.links.bodies.get(&child).and_then(|link| self.links.seat(link.id)) {
                    Some(seat) if is_fixed(seat) => carried.push((child, Change::POSE)),
                    seat => nested.extend(seat),
                }
                carriers.push(child);
            }
        }
        ecs.resource_mut::<Pending>().0.extend(carried);
        nested.retain(|seat| !is_fixed(seat));
        nested.sort_by_cached_key(|seat| (lineage(ecs, seat.entity).count(), seat.id));
        nested.dedup_by_key(|seat| seat.id);
        for seat in nested {
            let Ok(body) = self.world.body(seat.id) else { continue };
            let local =
                pose_of(placed(body), Pose::in_world(ecs, seat.entity)).within_parent(ecs, seat.entity);
            if local.position.is_finite() {
                self.glides.extend(
                    write((&self.world, &self.links), &mut self.outputs.query_mut(&mut *ecs), &seat, |_| {
                        local
                    })
                    .filter(|_| interpolates),
                );
            }
        }
        strangers
    }
}
