//! Where joints are kept, and which of them the solver sees.

use rockslide_core::{Paged, Pose, record};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Control, Controls, Joint, Kind, Links, Tag};

use super::lower::{Lowered, lower};
use super::{JointKind, JointProps, JointTuning};
use crate::Space;
use crate::pair::HOMES_PER_BLOCK;
use crate::state::{Home, NO_SLOT, Slots, State, state, table};

record! {
    /// What only edits change.
    pub(crate) struct JointInfo<D: Space> {
        pub bodies: [u32; 2],
        pub frames: [Pose<D>; 2],
        pub props: JointProps,
        /// Whether its tuning is other than plain, and so stored.
        pub is_tuned: u32,
        /// Its neighbours in the list of each body.
        pub(super) previous: [u32; 2],
        pub(super) next: [u32; 2],
    }
}

record! {
    /// The joints of one body, which ascend by slot. The ends mean nothing while it is empty.
    pub(super) struct JointList { pub first: u32, pub last: u32, pub len: u32 }
}

table! {
    /// The joints that have an awake body and can act.
    pub(crate) struct AwakeJoints<D>, row AwakeJoint {
        joints / joint: Joint<D>,
        tags / tag: Tag,
        bodies / bodies: [u32; 2],
    }
}

state! {
    /// All joints. The columns that few joints use are only as long as they have to be.
    pub(crate) struct Joints<D> {
        pub ids: Slots,
        pub info: Paged<JointInfo<D>>,
        pub(super) tunings: Paged<JointTuning<D>>,
        /// By the slot of the body.
        pub(super) lists: Paged<JointList>,
    }
    cache {
        pub homes: Paged<Home>,
        pub(super) resting: Paged<Joint<D>>,
        pub awake: AwakeJoints<D>,
    }
    derived {
        pub controls: Paged<Controls<D>>,
        /// By row, unless homes are stale.
        pub body_homes: Vec<[Home; 2]>,
    }
}

impl<D: Space> Joints<D> {
    /// The awake joints as part of the constraint graph.
    pub fn links(body_homes: &[[Home; 2]]) -> Links<'_> {
        Links { ends: body_homes, shift: 0 }
    }

    /// Looks up again where the bodies of the awake joints are.
    pub fn refresh_homes(&mut self, team: &Team, homes: &Paged<Home>) {
        self.body_homes.resize(self.awake.len(), Default::default());
        team.for_each_part(chunks(&mut self.body_homes, HOMES_PER_BLOCK), |block, own, _| {
            for (own, bodies) in own.iter_mut().zip(&self.awake.bodies[block * HOMES_PER_BLOCK..]) {
                *own = bodies.map(|body| homes[body]);
            }
        });
    }

    pub fn tuning(&self, slot: u32) -> JointTuning<D> {
        if self.info[slot].is_tuned != 0 { self.tunings[slot] } else { JointTuning::plain() }
    }

    pub(super) fn set_tuning(&mut self, slot: u32, tuning: &JointTuning<D>) {
        if *tuning != self.tuning(slot) {
            self.tunings.grow_to(slot as usize + 1);
            self.tunings[slot] = *tuning;
            self.info[slot].is_tuned = 1;
        }
    }

    pub(super) fn lowered(&self, slot: u32) -> Lowered<D> {
        lower(self.info[slot].props.kind(), self.info[slot].frames, &self.tuning(slot))
    }

    pub fn record(&self, slot: u32) -> &Joint<D> {
        self.awake.joints.get(self.homes[slot].index()).unwrap_or_else(|| &self.resting[slot])
    }

    pub(super) fn record_mut(&mut self, slot: u32) -> &mut Joint<D> {
        match self.homes[slot].row() {
            Some(row) => &mut self.awake.joints[row as usize],
            None => &mut self.resting[slot],
        }
    }

    fn list(&self, body: u32) -> JointList {
        self.lists.get(body).copied().unwrap_or_default()
    }

    fn side(&self, slot: u32, body: u32) -> usize {
        usize::from(self.info[slot].bodies[1] == body)
    }

    /// The joint of a body that follows another, or with `None` its first.
    pub(super) fn after(&self, body: u32, joint: Option<u32>) -> Option<u32> {
        match joint {
            Some(slot) => Some(self.info[slot].next[self.side(slot, body)]).filter(|&next| next != NO_SLOT),
            None => Some(self.list(body)).filter(|list| list.len > 0).map(|list| list.first),
        }
    }

    /// The joints of a body, by ascending slot.
    pub fn of(&self, body: u32) -> impl Iterator<Item = u32> + use<'_, D> {
        std::iter::successors(self.after(body, None), move |&slot| self.after(body, Some(slot)))
    }

    /// The joints between two bodies, by ascending slot.
    pub fn between(&self, [a, b]: [u32; 2]) -> impl Iterator<Item = u32> + use<'_, D> {
        let (own, other) = if self.list(a).len <= self.list(b).len { (a, b) } else { (b, a) };
        self.of(own).filter(move |&slot| self.info[slot].bodies[1 - self.side(slot, own)] == other)
    }

    /// Whether a body has any joint.
    pub fn is_joined(&self, body: u32) -> bool {
        self.list(body).len > 0
    }

    /// Whether an awake joint is meant to hold its anchors together, with all its might.
    pub fn is_rigid_pin(&self, slot: u32) -> bool {
        let props = &self.info[slot].props;
        props.strength.is_unbounded()
            && props.strength.hertz == f32::INFINITY
            && match props.kind() {
                JointKind::Hinge | JointKind::Ball => true,
                JointKind::Weld => self.controls[slot].axes[0] == Control::LOCKED,
                _ => false,
            }
    }

    /// Whether a joint stops two bodies colliding.
    #[inline]
    pub fn keep_apart(&self, bodies: [u32; 2]) -> bool {
        self.ids.len() > 0 && self.between(bodies).any(|slot| self.info[slot].props.collides == 0)
    }

    /// Makes `next` follow `previous` in a body's list. Either may be `NO_SLOT`.
    fn chain(&mut self, body: u32, previous: u32, next: u32) {
        if previous == NO_SLOT {
            self.lists[body].first = next;
        } else {
            let side = self.side(previous, body);
            self.info[previous].next[side] = next;
        }
        if next == NO_SLOT {
            self.lists[body].last = previous;
        } else {
            let side = self.side(next, body);
            self.info[next].previous[side] = previous;
        }
    }

    /// Gives a slot to a new joint, which is in the lists of its bodies but has no record yet.
    pub(super) fn allocate(&mut self, bodies: [u32; 2], frames: [Pose<D>; 2], props: JointProps) -> u32 {
        let slot = self.ids.allocate().slot;
        self.info.grow_to(self.ids.span());
        self.homes.grow_to(self.ids.span());
        self.info[slot] = JointInfo { bodies, frames, props, ..JointInfo::default() };
        for body in bodies {
            self.lists.grow_to(body as usize + 1);
            let list = self.lists[body];
            let (mut previous, mut next) = match list.len {
                0 => (NO_SLOT, NO_SLOT),
                _ if slot < list.first => (NO_SLOT, list.first),
                _ => (list.last, NO_SLOT),
            };
            while previous != NO_SLOT && previous > slot {
                (previous, next) = (self.info[previous].previous[self.side(previous, body)], previous);
            }
            self.chain(body, previous, slot);
            self.chain(body, slot, next);
            self.lists[body].len += 1;
        }
        slot
    }

    /// Frees the slot of a joint that is not awake.
    pub(super) fn free(&mut self, slot: u32) {
        let info = self.info[slot];
        for (side, body) in info.bodies.into_iter().enumerate() {
            self.chain(body, info.previous[side], info.next[side]);
            self.lists[body].len -= 1;
        }
        self.ids.free(slot);
    }
}

impl<D: Space> State<D> {
    pub(super) fn joint_can_act(&self, slot: u32) -> bool {
        let info = &self.joints.info[slot];
        info.props.kind() != JointKind::Filter
            && info.bodies.iter().all(|&body| self.is_enabled(body))
            && info.bodies.iter().any(|&body| self.bodies.info[body].props.is_dynamic())
            && info.bodies.iter().any(|&body| self.bodies.row(body).is_some())
    }

    /// Keeps a joint's record where its bodies call for. It must have no row.
    pub(super) fn house_joint(&mut self, slot: u32, joint: Joint<D>) {
        if self.joint_can_act(slot) {
            let tag = Tag::new(Kind::Joint(self.joints.lowered(slot).kernel));
            let row = AwakeJoint { joint, tag, bodies: self.joints.info[slot].bodies };
            self.joints.homes[slot] = Home::awake(self.joints.awake.push(row));
            self.rows_changed();
        } else {
            self.joints.resting.grow_to(slot as usize + 1);
            self.joints.resting[slot] = joint;
            self.joints.homes[slot] = Home::at_rest(slot);
        }
    }

    /// Takes a joint's record from wherever it is kept.
    pub(super) fn evict_joint(&mut self, slot: u32) -> Joint<D> {
        let (home, joints) = (self.joints.homes[slot], &mut self.joints);
        let Some(row) = home.row() else { return joints.resting[slot] };
        let joint = joints.awake.swap_remove(row as usize).joint;
        if let Some(moved) = joints.awake.joints.get(row as usize) {
            joints.homes[moved.slot] = home;
        }
        self.rows_changed();
        joint
    }

    /// Calls an edit on each joint of a body. The edit must leave the list as it is.
    pub(super) fn for_each_joint_of(&mut self, body: u32, mut edit: impl FnMut(&mut Self, u32)) {
        let mut joint = None;
        while let Some(slot) = self.joints.after(body, joint) {
            edit(self, slot);
            joint = Some(slot);
        }
    }

    /// Moves a body's joints into or out of the awake table, after it woke, slept or changed.
    pub fn rehouse_joints(&mut self, body: u32) {
        self.for_each_joint_of(body, |state, slot| {
            if state.joint_can_act(slot) != state.joints.homes[slot].row().is_some() {
                let joint = state.evict_joint(slot);
                state.house_joint(slot, joint);
            }
        });
    }

    /// Wakes the dynamic bodies of the awake joints from a row on, and so on through their own joints.
    pub fn wake_through_joints(&mut self, mut row: usize) {
        while let Some(&bodies) = self.joints.awake.bodies.get(row) {
            for body in bodies {
                if self.bodies.row(body).is_none() && self.bodies.info[body].props.is_dynamic() {
                    self.wake_own_island(body);
                }
            }
            row += 1;
        }
    }
}
