//! Passing on velocities, forces and the wishes of characters.

use bevy_ecs::prelude::*;

use super::super::changes::Change;
use super::super::engine::{BodyId, BodyKind, Error};
use super::super::*;
use super::report;

impl PhysicsWorld {
    pub(super) fn push_motion(&mut self, ecs: &mut World, changes: &[(Entity, Change)]) {
        let linked =
            |&(entity, change): &(Entity, Change)| Some((self.links.bodies.get(&entity)?.id, entity, change));
        let mut bodies: Vec<_> = changes.iter().filter_map(linked).collect();
        // A velocity goes before the impulses that add to it.
        bodies.sort_unstable_by_key(|own| (own.0.to_bits(), own.2.has(Change::FORCES)));
        for (id, entity, change) in bodies {
            let outcome = self.push_one(ecs, id, entity, change);
            report(ecs, entity, outcome);
        }
    }

    fn push_one(&mut self, ecs: &mut World, id: BodyId, entity: Entity, change: Change) -> Result<(), Error> {
        let (Ok(mut own), Ok(mut body)) = (ecs.get_entity_mut(entity), self.world.body_mut(id)) else {
            return Ok(());
        };
        let forces = change
            .has(Change::FORCES)
            .then(|| own.get_mut::<Forces>().map(|mut forces| std::mem::take(&mut *forces)))
            .flatten();
        let is_character = self.links.seat(id).is_some_and(|seat| seat.is_character);
        if body.kind() != BodyKind::Fixed && !is_character {
            if let Some(velocity) = change.has(Change::LINEAR).then(|| own.get::<LinearVelocity>()).flatten()
            {
                body.set_velocity(velocity.0)?;
            }
            if let Some(spin) = change.has(Change::ANGULAR).then(|| own.get::<AngularVelocity>()).flatten() {
                body.set_angular_velocity(spin.0)?;
            }
        }
        if let Some(forces) = forces.filter(|forces| *forces != Forces::default()) {
            body.apply_force(forces.force)?;
            body.apply_torque(forces.torque)?;
            body.apply_impulse(forces.impulse)?;
            body.apply_angular_impulse(forces.angular_impulse)?;
        }
        if is_character
            && change.has(Change::WALK)
            && body.is_enabled()
            && let Some((character, mut walk)) = self.world.character_of(id).zip(own.get_mut::<Walk>())
        {
            let mut character = self.world.character_mut(character)?;
            // It is to fall all the same.
            character.walk(walk.0).inspect_err(|_| _ = character.walk(math::Vector::ZERO))?;
            walk.0 = walk.0.reject_from_normalized(character.up());
        }
        Ok(())
    }

    pub(in super::super) fn apply_constant_forces(&mut self, ecs: &World) {
        let linked = |(entity, force): (Entity, &ConstantForce)| {
            Some((self.links.bodies.get(&entity)?.id, entity, force.0))
        };
        let mut forces: Vec<_> = self.constant_forces.iter(ecs).filter_map(linked).collect();
        forces.sort_unstable_by_key(|own| own.0);
        for (id, entity, force) in forces {
            if let Some(mut body) =
                self.world.body_mut(id).ok().filter(|body| body.kind() == BodyKind::Dynamic)
            {
                report(ecs, entity, body.apply_force(force));
            }
        }
    }
}
