//! Auditing joints.

use rockslide_core::{Error, tuning};
use rockslide_solver::{JointKernel, Kind};

use super::props::validate_track;
use crate::check;
use crate::check::{ensure, is_finite};
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::JointSlot;

impl<D: Space> Rigid<D> {
    pub fn audit_joints(&self) -> Result<(), Error> {
        let joints = &self.joints;
        joints.ids.audit()?;
        ensure!(
            joints.info.len() == joints.ids.span() && joints.lists.len() <= self.bodies.ids.span(),
            "the joints do not match their ids"
        );
        for slot in joints.ids.iter() {
            let info = &joints.info[slot];
            ensure!(
                info.bodies.iter().all(|&body| self.bodies.ids.holds(body))
                    && info.bodies[0] != info.bodies[1],
                "joint {slot} is not between two bodies"
            );
            ensure!(
                info.is_tuned == 0 || joints.tunings.get(slot).is_some(),
                "joint {slot} lacks its tuning"
            );
            info.props.validate()?;
            joints.tuning(slot).validate(info.props.kind())?;
            validate_track(info.props.kind(), &joints.tuning(slot), &joints.track(slot))?;
            for frame in info.frames {
                check::each_axis("a joint's anchor", frame.position, tuning::MAX_EXTENT)?;
                check::rotation::<D>("a joint's frame", frame.rotation)?;
            }
        }
        self.audit_joint_lists()
    }

    fn audit_joint_lists(&self) -> Result<(), Error> {
        let (joints, mut ends) = (&self.joints, 0);
        for (body, list) in joints.lists.entries().filter(|(_, list)| list.len > 0) {
            let (mut previous, mut slot) = (JointSlot::NONE, list.first);
            for _ in 0..list.len {
                let info = joints.ids.holds(slot).then(|| &joints.info[slot]);
                let side = info.and_then(|info| info.bodies.iter().position(|&end| end == body));
                let next = info.zip(side).filter(|(info, side)| info.previous[*side] == previous);
                let next = next
                    .filter(|_| previous == JointSlot::NONE || previous < slot)
                    .map(|(info, side)| info.next[side]);
                ensure!(next.is_some(), "the list of the joints of body {body} is broken");
                (previous, slot) = (slot, next.unwrap_or(JointSlot::NONE));
                ends += 1;
            }
            ensure!(
                (previous, slot) == (list.last, JointSlot::NONE),
                "the list of the joints of body {body} ends elsewhere"
            );
        }
        ensure!(ends == 2 * joints.ids.len(), "a joint is missing from the list of its body");
        Ok(())
    }

    pub fn audit_joint_cache(&self) -> Result<(), Error> {
        let (joints, mut awake) = (&self.joints, 0);
        ensure!(
            joints.indices.len() == joints.ids.span() && joints.awake.is_whole(),
            "the columns of joints differ in length"
        );
        for slot in joints.ids.iter() {
            let (place, info, lowered) = (joints.indices[slot], &joints.info[slot], joints.lowered(slot));
            let is_in_place = if self.joint_can_act(slot) {
                awake += 1;
                joints
                    .awake
                    .tags
                    .get(place.index())
                    .is_some_and(|&tag| tag.with_kind(Kind::Joint(lowered.kernel)) == tag)
                    && joints.awake.bodies[place.index()] == info.bodies
            } else {
                place == TableIndex::at_rest(slot.get()) && joints.resting.get(slot).is_some()
            };
            ensure!(is_in_place, "joint {slot} is not kept where its bodies call for");
            let (joint, mut frames) = (joints.record(slot), lowered.frames);
            if lowered.kernel == JointKernel::Path && is_finite(&joint.frames) {
                frames[0] = joint.frames[0];
            }
            ensure!(
                (joint.slot, joint.frames, joint.strength) == (slot.get(), frames, info.props.strength),
                "the row of joint {slot} disagrees with its settings"
            );
            ensure!(
                is_finite(&joint.outcome) && is_finite(&joint.efforts) && is_finite(&joint.linkage),
                "the load of joint {slot} is out of range"
            );
        }
        ensure!(awake == joints.awake.len(), "a row has no joint");
        Ok(())
    }
}
