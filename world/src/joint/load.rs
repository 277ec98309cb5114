//! Bringing loaded joints back to life.

use rockslide_core::{Error, record};
use rockslide_solver::{Linkage, Winding};

use crate::Space;
use crate::audit::ensure;
use crate::state::State;

record! {
    /// What a joint remembers that its bodies' poses do not tell.
    pub(crate) struct JointHistory<D: Space> {
        winding: Winding,
        linkage: Linkage<D>,
    }
}

impl<D: Space> State<D> {
    /// By slot.
    pub fn joint_histories(&self) -> Vec<JointHistory<D>> {
        let mut histories = vec![JointHistory::default(); self.joints.ids.span()];
        for slot in self.joints.ids.iter() {
            let joint = self.joints.record(slot);
            histories[slot as usize] =
                JointHistory { winding: joint.outcome.winding, linkage: joint.linkage };
        }
        histories
    }

    /// Fills the empty cache of joints whose bodies are in place.
    pub fn rebuild_joints(&mut self, histories: &[JointHistory<D>]) -> Result<(), Error> {
        ensure!(histories.len() == self.joints.ids.span(), "the histories of joints do not match their ids");
        self.joints.homes.grow_to(histories.len());
        for (slot, history) in (0..).zip(histories) {
            if self.joints.ids.holds(slot) {
                let mut joint = self.fresh_record(slot, &self.joints.lowered(slot));
                (joint.outcome.winding, joint.linkage) = (history.winding, history.linkage);
                self.house_joint(slot, joint);
            }
        }
        Ok(())
    }

    pub fn derive_joints(&mut self) {
        for slot in 0..self.joints.ids.span() as u32 {
            if self.joints.ids.holds(slot) {
                self.store_controls(slot);
            }
        }
    }
}
