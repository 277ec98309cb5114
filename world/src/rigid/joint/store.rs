//! Where joints are kept, and which of them the solver sees.

use rockslide_core::{Bits64, BodyId, JointId, Pose, record};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Controls, Joint, Kind, Links, Tag};

use super::lower::{Lowered, lower};
use super::{JointProps, JointTuning, Track};
use crate::rigid::pair::INDICES_PER_BLOCK;
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::treap::{SHORT_LIST, Treaps};
use crate::store::{BodySlot, Both, BySlot, Ids, JointSlot, state, table};

record! {
    /// What only edits change.
    pub(crate) struct JointInfo<D: Space> {
        pub bodies: Both<BodyId>,
        pub frames: [Pose<D>; 2],
        pub props: JointProps,
        /// Whether its tuning is other than plain, and so stored.
        pub is_tuned: u32,
        /// Its neighbours in the list of each body.
        pub(super) previous: Both<JointId>,
        pub(super) next: Both<JointId>,
    }
}

record! {
    /// The joints of one body, which ascend by slot. The ends mean nothing while it is empty.
    pub(super) struct JointList { pub first: JointSlot, pub last: JointSlot, pub len: u32 }
}

table! {
    /// The joints that have an awake body and can act.
    pub(crate) struct AwakeJoints<D>, row AwakeJoint {
        joints / joint: Joint<D>,
        tags / tag: Tag,
        bodies / bodies: Both<BodyId>,
    }
}

state! {
    /// All joints. The columns that few joints use are only as long as they have to be.
    pub(crate) struct Joints<D> {
        pub ids: Ids<JointId>,
        pub info: BySlot<JointId, JointInfo<D>>,
        pub(super) tunings: BySlot<JointId, JointTuning<D>>,
        pub(super) tracks: BySlot<JointId, Track<D>>,
        /// By the slot of the body.
        pub(super) lists: BySlot<BodyId, JointList>,
    }
    cache {
        pub indices as "homes": BySlot<JointId, TableIndex>,
        pub(super) resting: BySlot<JointId, Joint<D>>,
        pub awake: AwakeJoints<D>,
        /// The last step in which each cannot break, after a correction.
        pub spared: BySlot<JointId, Bits64>,
    }
    derived {
        pub controls: BySlot<JointId, Controls<D>>,
        /// By row, unless indices are stale.
        pub body_indices: Vec<[TableIndex; 2]>,
        /// Indexes the long lists. Its items are ends: twice a joint's slot, plus the body's side.
        order: Treaps,
    }
}

impl<D: Space> Joints<D> {
    /// The awake joints as part of the constraint graph.
    pub fn links(body_indices: &[[TableIndex; 2]]) -> Links<'_> {
        Links { ends: body_indices, shift: 0 }
    }

    /// Looks up again where the bodies of the awake joints are.
    pub fn refresh_indices(&mut self, team: &Team, indices: &BySlot<BodyId, TableIndex>) {
        self.body_indices.resize(self.awake.len(), Default::default());
        team.for_each_part(chunks(&mut self.body_indices, INDICES_PER_BLOCK), |block, own, _| {
            for (own, bodies) in own.iter_mut().zip(&self.awake.bodies[block * INDICES_PER_BLOCK..]) {
                *own = bodies.map(|body| indices[body]);
            }
        });
    }

    /// Blanks a page of free slots.
    pub fn clear_page(&mut self, page: u32) {
        self.info.clear_page(page);
        self.tunings.clear_page(page);
        self.tracks.clear_page(page);
        self.indices.clear_page(page);
        self.resting.clear_page(page);
        self.spared.clear_page(page);
        self.controls.clear_page(page);
        // Each joint has two ends.
        self.order.clear_page(2 * page);
        self.order.clear_page(2 * page + 1);
    }

    /// Blanks what is kept for a page of free slots of bodies.
    pub fn clear_page_of_bodies(&mut self, page: u32) {
        self.lists.clear_page(page);
        self.order.clear_page_of_owners(page);
    }

    pub fn tuning(&self, slot: JointSlot) -> JointTuning<D> {
        if self.info[slot].is_tuned != 0 { self.tunings[slot] } else { JointTuning::plain() }
    }

    pub(super) fn set_tuning(&mut self, slot: JointSlot, tuning: &JointTuning<D>) {
        if *tuning != self.tuning(slot) {
            self.tunings.grow_to(slot.index() + 1);
            self.tunings[slot] = *tuning;
            self.info[slot].is_tuned = 1;
        }
    }

    pub(super) fn lowered(&self, slot: JointSlot) -> Lowered<D> {
        lower(
            self.info[slot].props.kind(),
            self.info[slot].frames,
            &self.tuning(slot),
            self.tracks.get(slot).and_then(Track::end),
        )
    }

    pub fn track(&self, slot: JointSlot) -> Track<D> {
        self.tracks.get(slot).cloned().unwrap_or_default()
    }

    /// Returns whether that is a change.
    pub(super) fn set_track(&mut self, slot: JointSlot, track: &Track<D>) -> bool {
        let is_changed = !self.tracks.get(slot).map_or(!track.exists(), |old| old.is_same(track));
        if is_changed {
            self.tracks.grow_to(slot.index() + 1);
            self.tracks[slot] = track.clone();
        }
        is_changed
    }

    pub fn record(&self, slot: JointSlot) -> &Joint<D> {
        self.awake.joints.get(self.indices[slot].index()).unwrap_or_else(|| &self.resting[slot])
    }

    pub(super) fn record_mut(&mut self, slot: JointSlot) -> &mut Joint<D> {
        match self.indices[slot].row() {
            Some(row) => &mut self.awake.joints[row as usize],
            None => &mut self.resting[slot],
        }
    }

    fn list(&self, body: BodySlot) -> JointList {
        self.lists.get(body).copied().unwrap_or_default()
    }

    fn side(&self, slot: JointSlot, body: BodySlot) -> usize {
        usize::from(self.info[slot].bodies[1] == body)
    }

    /// The joint of a body that follows another, or with `None` its first.
    pub(super) fn after(&self, body: BodySlot, joint: Option<JointSlot>) -> Option<JointSlot> {
        match joint {
            Some(slot) => {
                Some(self.info[slot].next[self.side(slot, body)]).filter(|&next| next != JointSlot::NONE)
            }
            None => Some(self.list(body)).filter(|list| list.len > 0).map(|list| list.first),
        }
    }

    /// The joints of a body, by ascending slot.
    pub fn of(&self, body: BodySlot) -> impl Iterator<Item = JointSlot> + use<'_, D> {
        std::iter::successors(self.after(body, None), move |&slot| self.after(body, Some(slot)))
    }

    /// The joints between two bodies, by ascending slot.
    pub fn between(&self, [a, b]: [BodySlot; 2]) -> impl Iterator<Item = JointSlot> + use<'_, D> {
        let (own, other) = if self.list(a).len <= self.list(b).len { (a, b) } else { (b, a) };
        self.of(own).filter(move |&slot| self.info[slot].bodies[1 - self.side(slot, own)] == other)
    }

    /// Whether a body has any joint.
    pub fn is_joined(&self, body: BodySlot) -> bool {
        self.list(body).len > 0
    }

    /// Whether a joint stops two bodies colliding.
    #[inline]
    pub fn keep_apart(&self, bodies: [BodySlot; 2]) -> bool {
        self.ids.len() > 0 && self.between(bodies).any(|slot| self.info[slot].props.filters())
    }

    /// Makes `next` follow `previous` in a body's list. Either may be `NO_SLOT`.
    fn chain(&mut self, body: BodySlot, previous: JointSlot, next: JointSlot) {
        if previous == JointSlot::NONE {
            self.lists[body].first = next;
        } else {
            let side = self.side(previous, body);
            self.info[previous].next[side] = next;
        }
        if next == JointSlot::NONE {
            self.lists[body].last = previous;
        } else {
            let side = self.side(next, body);
            self.info[next].previous[side] = previous;
        }
    }

    /// The highest of a body's joints that is below a slot, or `NO_SLOT`.
    fn before(&mut self, body: BodySlot, slot: JointSlot) -> JointSlot {
        let list = self.list(body);
        if list.len > 0 && list.last < slot {
            return list.last;
        }
        if list.len as usize <= SHORT_LIST || slot < list.first {
            return self.of(body).take_while(|&other| other < slot).last().unwrap_or(JointSlot::NONE);
        }
        if self.order.root(body.get()).is_none() {
            let mut order = std::mem::take(&mut self.order);
            let ends = self.of(body).map(|joint| 2 * joint.get() + self.side(joint, body) as u32);
            order.build(body.get(), ends, &mut |_, _| {});
            self.order = order;
        }
        JointSlot::new(self.order.before(body.get(), 2 * slot.get()) / 2)
    }

    /// Gives a slot to a new joint, which is in the lists of its bodies but has no record yet.
    pub(super) fn allocate(
        &mut self,
        bodies: [BodySlot; 2],
        frames: [Pose<D>; 2],
        props: JointProps,
    ) -> JointSlot {
        let slot = JointSlot::of(self.ids.allocate());
        self.info.grow_to(self.ids.span());
        self.indices.grow_to(self.ids.span());
        self.info[slot] = JointInfo { bodies: Both(bodies), frames, props, ..JointInfo::default() };
        for (end, body) in (2 * slot.get()..).zip(bodies) {
            self.lists.grow_to(body.index() + 1);
            let previous = self.before(body, slot);
            let next = self
                .after(body, (previous != JointSlot::NONE).then_some(previous))
                .unwrap_or(JointSlot::NONE);
            self.order.insert(body.get(), end, &mut |_, _| {});
            self.chain(body, previous, slot);
            self.chain(body, slot, next);
            self.lists[body].len += 1;
        }
        slot
    }

    /// Frees the slot of a joint that is not awake.
    pub(super) fn free(&mut self, slot: JointSlot) {
        let info = self.info[slot];
        for (side, body) in info.bodies.into_iter().enumerate() {
            self.chain(body, info.previous[side], info.next[side]);
            self.lists[body].len -= 1;
            self.order.remove(body.get(), 2 * slot.get() + side as u32, &mut |_, _| {});
        }
        self.set_track(slot, &Track::default());
        if self.spared.get(slot).is_some_and(|step| step.get() > 0) {
            self.spared[slot] = Bits64::default();
        }
        self.ids.free(slot);
    }
}

impl<D: Space> Rigid<D> {
    pub(super) fn joint_can_act(&self, slot: JointSlot) -> bool {
        let info = &self.joints.info[slot];
        info.props.holds()
            && info.bodies.iter().all(|&body| self.is_enabled(body))
            && info.bodies.iter().any(|&body| self.bodies.info[body].props.is_dynamic())
            && info.bodies.iter().any(|&body| self.bodies.row(body).is_some())
    }

    /// Keeps a joint's record where its bodies call for. It must have no row.
    pub(super) fn place_joint(&mut self, slot: JointSlot, joint: Joint<D>) {
        if self.joint_can_act(slot) {
            let tag = Tag::new(Kind::Joint(self.joints.lowered(slot).kernel));
            let row = AwakeJoint { joint, tag, bodies: self.joints.info[slot].bodies };
            self.joints.indices[slot] = TableIndex::awake(self.joints.awake.push(row));
            self.rows_changed();
        } else {
            self.joints.resting.grow_to(slot.index() + 1);
            self.joints.resting[slot] = joint;
            self.joints.indices[slot] = TableIndex::at_rest(slot.get());
        }
    }

    /// Takes a joint's record from wherever it is kept.
    pub(super) fn evict_joint(&mut self, slot: JointSlot) -> Joint<D> {
        let (place, joints) = (self.joints.indices[slot], &mut self.joints);
        let Some(row) = place.row() else { return joints.resting[slot] };
        let joint = joints.awake.swap_remove(row as usize).joint;
        if let Some(moved) = joints.awake.joints.get(row as usize) {
            joints.indices[JointSlot::new(moved.slot)] = place;
        }
        self.rows_changed();
        joint
    }

    /// Calls an edit on each joint of a body. The edit must leave the list as it is.
    pub(super) fn for_each_joint_of(&mut self, body: BodySlot, mut edit: impl FnMut(&mut Self, JointSlot)) {
        let mut joint = None;
        while let Some(slot) = self.joints.after(body, joint) {
            edit(self, slot);
            joint = Some(slot);
        }
    }

    /// Moves a body's joints into or out of the awake table, after it woke, slept or changed.
    pub fn relocate_joints(&mut self, body: BodySlot) {
        self.for_each_joint_of(body, |rigid, slot| {
            if rigid.joint_can_act(slot) != rigid.joints.indices[slot].row().is_some() {
                let joint = rigid.evict_joint(slot);
                rigid.place_joint(slot, joint);
            }
        });
    }

    /// Wakes the dynamic bodies of the awake joints from a row on, and so on through their own joints.
    pub fn wake_through_joints(&mut self, mut row: usize) {
        while let Some(&bodies) = self.joints.awake.bodies.get(row) {
            for body in *bodies {
                if self.bodies.row(body).is_none() && self.bodies.info[body].props.is_dynamic() {
                    self.wake_own_island(body);
                }
            }
            row += 1;
        }
    }
}
