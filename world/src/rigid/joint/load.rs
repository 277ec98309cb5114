//! Bringing loaded joints back to life.

use rockslide_core::{Error, JointId, record};
use rockslide_solver::{Efforts, Joint, Linkage, Outcome, Winding};

use crate::check::{ensure, is_finite};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::{BySlot, JointSlot};

record! {
    /// What a joint remembers that its bodies' poses do not tell.
    pub(crate) struct JointHistory<D: Space> {
        winding: Winding,
        linkage: Linkage<D>,
    }
}

record! {
    /// That, and the loads that its next step starts from.
    pub(crate) struct JointMemory<D: Space> {
        outcome: Outcome<D>,
        efforts: Efforts<D>,
        linkage: Linkage<D>,
    }
}

impl<D: Space> Rigid<D> {
    pub fn joint_memory(&self, slot: JointSlot) -> JointMemory<D> {
        let Joint { outcome, efforts, linkage, .. } = *self.joints.record(slot);
        JointMemory { outcome, efforts, linkage }
    }

    pub fn set_joint_memory(&mut self, slot: JointSlot, memory: &JointMemory<D>) -> Result<(), Error> {
        let JointMemory { outcome, efforts, linkage } = *memory;
        ensure!(
            is_finite(&outcome) && is_finite(&efforts) && is_finite(&linkage),
            "the load of joint {slot} is out of range"
        );
        let joint = self.joints.record_mut(slot);
        (joint.outcome, joint.efforts, joint.linkage) = (outcome, efforts, linkage);
        Ok(())
    }

    /// By slot.
    pub fn joint_histories(&self) -> BySlot<JointId, JointHistory<D>> {
        self.joints.ids.column(|slot| {
            let joint = self.joints.record(slot);
            JointHistory { winding: joint.outcome.winding, linkage: joint.linkage }
        })
    }

    /// Fills the empty cache of joints whose bodies are in place.
    pub fn rebuild_joints(&mut self, histories: &BySlot<JointId, JointHistory<D>>) -> Result<(), Error> {
        ensure!(histories.len() == self.joints.ids.span(), "the histories of joints do not match their ids");
        self.joints.indices.grow_to(histories.len());
        for (slot, history) in histories.entries() {
            if self.joints.ids.holds(slot) {
                let mut joint = self.fresh_record(slot, &self.joints.lowered(slot));
                (joint.outcome.winding, joint.linkage) = (history.winding, history.linkage);
                self.place_joint(slot, joint);
            }
        }
        Ok(())
    }

    pub fn derive_joints(&mut self) {
        for slot in self.joints.ids.all_slots() {
            if self.joints.ids.holds(slot) {
                self.store_controls(slot);
            }
        }
    }
}
