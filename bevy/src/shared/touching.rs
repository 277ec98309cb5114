//! Keeping the sets of [`CollidingEntities`].

use bevy_ecs::entity::EntityHashSet;
use bevy_ecs::prelude::*;

use super::{CollidingEntities, PhysicsWorld};

pub(super) type Touching = QueryState<(Entity, &'static mut CollidingEntities)>;

impl PhysicsWorld {
    /// Asks the engine anew, since events say nothing of what touched before a set was added.
    pub(super) fn list_touching(&mut self, ecs: &mut World) {
        let Self { world, links, touching, .. } = self;
        let (mut contacts, mut others, mut found) =
            (Vec::new(), [Vec::new(), Vec::new()], EntityHashSet::new());
        for (entity, mut set) in touching.iter_mut(ecs) {
            let body = links.bodies.get(&entity).and_then(|link| world.body(link.id).ok());
            let own = links.shapes.get(&entity).filter(|_| body.is_none()).map(|link| link.id);
            found.clear();
            for shape in
                body.into_iter().flat_map(|body| body.shapes()).chain(own).flat_map(|id| world.shape(id))
            {
                _ = world.shape_contacts(shape.id(), &mut contacts);
                shape.visitors(&mut others[0]);
                shape.sensors(&mut others[1]);
                let others =
                    contacts.iter().map(|contact| contact.b.shape).chain(others.iter().flatten().copied());
                found.extend(others.filter_map(|id| links.collider_entity(id, world.shape(id).ok()?.body())));
            }
            if set.0 != found {
                set.0.clone_from(&found);
            }
        }
    }
}
