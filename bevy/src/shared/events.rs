//! What a step reports, as messages and to observers.

use std::sync::Arc;

use bevy_ecs::prelude::*;

use super::engine::{Events, Participant};
use super::math::{Angular, Vector};
use super::{JointDisabled, PhysicsWorld};

macro_rules! collisions {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        ///
        /// It is one message. Observers get it twice: with each of the two as `collider1`, which is its target.
        #[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct $name {
            /// One collider. Of a sensor and its visitor, a message has the sensor here.
            #[event_target]
            pub collider1: Entity,
            /// The other.
            pub collider2: Entity,
            /// The body of the first.
            pub body1: Entity,
            /// The body of the second.
            pub body2: Entity,
        }

        impl $name {
            fn send(ecs: &mut World, sides: [[Entity; 2]; 2]) {
                let seen_from = |own: usize| {
                    let ([collider1, body1], [collider2, body2]) = (sides[own], sides[1 - own]);
                    Self { collider1, collider2, body1, body2 }
                };
                ecs.write_message(seen_from(0));
                (0..2).for_each(|side| ecs.trigger(seen_from(side)));
            }
        }
    )*};
}

collisions! {
    /// Two colliders began to touch, and one has [`CollisionEventsEnabled`](super::CollisionEventsEnabled). Or one entered a sensor.
    CollisionStart;
    /// They ceased to. Every start has one end, even if a collider was despawned.
    CollisionEnd;
}

/// A joint passed its [`BreakLimits`](super::BreakLimits). It is a message, and is triggered on the joint's entity.
#[derive(EntityEvent, Message, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct JointBroken {
    /// The joint.
    pub entity: Entity,
    /// The force on its second body.
    pub force: Vector,
    /// The torque on that.
    pub torque: Angular,
}

/// A step's events in terms of entities. They are sent once the plugin's resource is back, since observers may ask for it.
#[derive(Default)]
pub(super) struct Report {
    /// Each with whether it began, the ends first.
    collisions: Vec<([[Entity; 2]; 2], bool)>,
    broken: Vec<JointBroken>,
    retired: Vec<Entity>,
}

impl PhysicsWorld {
    pub(super) fn translate(&mut self, events: &Events) -> Report {
        let links = &self.links;
        let sides = |a: Participant, b: Participant, began: bool| {
            Some(([links.entities_of(a)?, links.entities_of(b)?], began))
        };
        let mut report = Report::default();
        report.collisions.extend(events.contacts_ended().iter().filter_map(|end| sides(end.a, end.b, false)));
        report
            .collisions
            .extend(events.sensors_left().iter().filter_map(|end| sides(end.sensor, end.visitor, false)));
        report.collisions.extend(events.contacts_began().iter().filter_map(|new| sides(new.a, new.b, true)));
        report
            .collisions
            .extend(events.sensors_entered().iter().filter_map(|new| sides(new.sensor, new.visitor, true)));
        report
            .retired
            .extend(events.debris_retired().iter().filter_map(|debris| links.body_entity(debris.body)));
        for broken in events.joints_broken() {
            let entity = links.joint_entities.get(&broken.joint);
            report.broken.extend(entity.map(|&entity| JointBroken {
                entity,
                force: broken.force,
                torque: broken.torque,
            }));
        }
        if !(links.departed_bodies.is_empty() && links.departed_shapes.is_empty()) {
            let links = Arc::make_mut(&mut self.links);
            (links.departed_bodies, links.departed_shapes) = Default::default();
        }
        report
    }
}

impl Report {
    pub fn send(self, ecs: &mut World) {
        for (sides, began) in self.collisions {
            if began { CollisionStart::send(ecs, sides) } else { CollisionEnd::send(ecs, sides) }
        }
        for broken in self.broken {
            _ = ecs.get_entity_mut(broken.entity).map(|mut joint| _ = joint.insert(JointDisabled));
            ecs.write_message(broken);
            ecs.trigger(broken);
        }
        self.retired.into_iter().for_each(|debris| _ = ecs.try_despawn(debris));
        ecs.flush();
    }
}
