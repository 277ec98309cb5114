//! Joints coming, going and changing.

use std::mem::discriminant;

use bevy_ecs::prelude::*;

use super::super::JointDisabled;
use super::super::engine::{Error, JointDef, JointId};
use super::super::hierarchy::is_disabled;
use super::super::joints::joint_of;
use super::{Sync, report};

/// A joint, and what its components last said.
#[derive(Clone)]
pub(crate) struct JointLink {
    pub id: JointId,
    def: JointDef,
}

impl Sync<'_> {
    /// The joint that an entity is to have now. If it lacks a body, the entity is left to wait for that.
    fn wanted_joint(&mut self, entity: Entity) -> Option<JointDef> {
        let own = self
            .ecs
            .get_entity(entity)
            .ok()
            .filter(|own| !own.contains::<JointDisabled>() && !is_disabled(*own))?;
        let (ends, def) = joint_of(own)?;
        let ids = ends.map(|end| self.links.bodies.get(&end).map(|link| link.id));
        for (end, _) in ends.into_iter().zip(ids).filter(|&(_, id)| id.is_none()) {
            if self.ecs.get_entity(end).is_ok() {
                self.links().waiting.entry(end).or_default().insert(entity);
            } else if !self.links.joints.contains_key(&entity) {
                log::warn!("physics of entity {entity}: its joint names {end}, which does not exist");
            }
        }
        Some(def.bodies(ids[0]?, ids[1]?))
    }

    pub(super) fn join(&mut self, edited: &[Entity]) {
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for entity in edited.iter().copied().chain(std::mem::take(&mut self.joints)) {
            if self.ecs.get_entity(entity).is_err() && self.links.waiting.contains_key(&entity) {
                self.links().waiting.remove(&entity);
            }
            let def = self.wanted_joint(entity);
            let link = self.links.joints.get(&entity);
            let suits = |link: &JointLink, def: &JointDef| {
                self.world.contains(link.id)
                    && (discriminant(def), def.common().bodies)
                        == (discriminant(&link.def), link.def.common().bodies)
            };
            let stays = link.zip(def.as_ref()).is_some_and(|(link, def)| suits(link, def));
            old.extend(link.map(|link| (link.id, entity, def.clone().filter(|_| stays))));
            new.extend(def.filter(|_| !stays).map(|def| (entity, def)));
        }
        old.sort_by_key(|own| own.0);
        for (id, entity, def) in old {
            if let Some(def) = def {
                let outcome = self.edit_joint(id, entity, def);
                report(self.ecs, entity, outcome);
            } else {
                self.world.remove_joint(id);
                self.links().remove_joint(entity);
            }
        }
        new.sort_by_key(|own| own.1.common().bodies);
        for (entity, def) in new {
            if !self.links.joints.contains_key(&entity)
                && let Some(id) = report(self.ecs, entity, self.world.add_joint(&def))
            {
                self.links().joint_entities.insert(id, entity);
                self.links().joints.insert(entity, JointLink { id, def });
            }
        }
    }

    fn edit_joint(&mut self, id: JointId, entity: Entity, def: JointDef) -> Result<(), Error> {
        let old = &self.links.joints[&entity].def;
        if *old != def {
            let mut placed = def.clone();
            // Anchors in the world were meant for the poses that the bodies had then.
            if old.common().frames == def.common().frames {
                placed.common_mut().frames = self.world.joint(id)?.def().common().frames;
            }
            self.world.joint_mut(id)?.set_def(placed)?;
            self.links().joints.insert(entity, JointLink { id, def });
        }
        Ok(())
    }
}
