//! What a step reports. The lists are in no set order; the façade sorts those that are read.

use rockslide_core::{Bits64, Dim, Handle, Position, Rotation, Vector, prefetch, record};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Placement, Report};

use crate::rigid::pair::Key;
use crate::rigid::shape::Mark;
use crate::rigid::{BodyProps, BrokenJoint, Rigid, Visit};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, cloneable, state};

record! {
    /// A shape and its body, as an event names them.
    #[allow(missing_docs)]
    pub struct EventParticipant {
        pub shape: Handle,
        pub body: Handle,
        pub shape_user_data: Bits64,
        pub body_user_data: Bits64,
        pub layer: u32,
        pub surface: u32,
    }
}

record! {
    /// Two shapes that ceased to touch, and the number that the pre-solve hook kept for them.
    #[allow(missing_docs)]
    pub struct ContactEnd { pub a: EventParticipant, pub b: EventParticipant, pub tag: Bits64 }
}

/// Two shapes that began to touch, or struck each other.
#[derive(Clone, Copy, Debug)]
pub struct ContactEvent<D: Space> {
    /// The two shapes.
    pub participants: [EventParticipant; 2],
    /// The pose of the second one's body as the step began.
    pub frame: Placement<D>,
    /// From the first to the second, in world axes.
    pub normal: D::Vector<f32>,
    /// How far the second body's origin lies from the first one's, along the normal.
    pub height: f32,
    /// The points of the pair's chief contact, in `frame`.
    pub anchors: D::Anchors,
    /// What that contact did.
    pub report: Report<D>,
    /// The normal impulse of all of the pair's contacts.
    pub impulse: f32,
}

impl<D: Space> ContactEvent<D> {
    /// The points in the world as the step began, each with its separation then, and its impulse.
    pub fn points(&self) -> impl Iterator<Item = (Position<D>, f32, f32)> {
        self.anchors
            .as_ref()
            .iter()
            .take_while(|anchor| anchor.is_used())
            .zip(self.report.normal.as_ref())
            .map(|(anchor, &impulse)| {
                let arm = self.frame.rotation.rotate(anchor.point);
                (
                    self.frame.position.moved(arm),
                    self.height + self.normal.dot(arm) - anchor.touch_height,
                    impulse,
                )
            })
    }
}

/// A body that was simulated or placed.
#[derive(Clone, Copy, Debug, Default)]
pub struct MovedEvent<D: Dim> {
    /// Its id.
    pub body: Handle,
    /// Its user data.
    pub user_data: u64,
    /// Its pose before the step.
    pub previous: Placement<D>,
    /// Its pose after the step.
    pub placement: Placement<D>,
    /// Whether it is at rest now.
    pub asleep: bool,
}

cloneable! {
    /// The events of bodies, shapes and joints in one step.
    pub struct RigidEvents<D> {
        /// The step's number, from 1.
        pub step: u64,
        /// Pairs that began to touch, in the lists that the workers wrote.
        pub began: Vec<Vec<ContactEvent<D>>>,
        /// Pairs that ceased to touch.
        pub ended: Vec<ContactEnd>,
        /// Pairs that struck each other, likewise.
        pub impacts: Vec<Vec<ContactEvent<D>>>,
        /// Pairs whose force passed their threshold, each with that force.
        pub strains: Vec<(ContactEvent<D>, f32)>,
        /// Shapes that entered sensors.
        pub entered: Vec<Visit>,
        /// Shapes that left sensors.
        pub left: Vec<Visit>,
        /// The awake bodies by row, then those that were only placed.
        pub moved: Vec<MovedEvent<D>>,
        /// Bodies that were disabled for leaving the world's range, with their user data.
        pub lost: Vec<(Handle, u64)>,
        /// Joints that broke, ascending.
        pub broken: Vec<BrokenJoint<D>>,
    }
}

impl<D: Space> RigidEvents<D> {
    /// Empties every list.
    pub fn clear(&mut self, step: u64) {
        self.begin(step);
        self.moved.clear();
    }

    /// Empties every list but `moved`, which the step overwrites in place.
    pub(crate) fn begin(&mut self, step: u64) {
        self.step = step;
        self.began.iter_mut().chain(&mut self.impacts).for_each(Vec::clear);
        self.ended.clear();
        self.strains.clear();
        self.entered.clear();
        self.left.clear();
        self.lost.clear();
        self.broken.clear();
    }
}

state! {
    /// What edits have left for the next step to report.
    pub(crate) struct PendingEvents {
        pub partings: Vec<ContactEnd>,
    }
    cache {
        /// The shapes marked as gone, as they were when they went.
        pub departed: Vec<EventParticipant>,
        /// The slots of bodies that were spawned, teleported or enabled.
        pub placed: Vec<BodySlot>,
    }
}

impl<D: Space> Rigid<D> {
    #[inline]
    pub fn participant(&self, shape: ShapeSlot) -> EventParticipant {
        self.participant_of(shape, self.shapes.colliders[shape].body)
    }

    /// The shapes of a pair as they meet at a link or triangle of the first.
    #[inline(always)]
    pub fn participants_at(&self, key: &Key, part: u32) -> [EventParticipant; 2] {
        let mut participants = self.participants(key);
        if key.has(Key::SPECIAL) {
            participants[0].surface = self.material(key.shapes[0], part).surface;
        }
        participants
    }

    /// The shapes of a pair, none of which is gone.
    #[inline(always)]
    pub fn participants(&self, key: &Key) -> [EventParticipant; 2] {
        [self.participant_of(key.shapes[0], key.bodies[0]), self.participant_of(key.shapes[1], key.bodies[1])]
    }

    /// Starts to fetch the part of [`Self::participants`] that a step has no other use for.
    #[inline(always)]
    pub fn fetch_participants(&self, key: &Key) {
        for shape in *key.shapes {
            let props = &self.shapes.info[shape].props;
            prefetch(&raw const props.user_data);
            prefetch(&raw const props.filter.layer);
        }
    }

    #[inline(always)]
    fn participant_of(&self, shape: ShapeSlot, body: BodySlot) -> EventParticipant {
        let (props, body) = (&self.shapes.info[shape].props, self.bodies.label(body));
        EventParticipant {
            shape: self.shapes.ids.handle(shape),
            body: body.handle,
            shape_user_data: props.user_data,
            body_user_data: body.user_data,
            layer: props.filter.layer,
            surface: props.material.surface,
        }
    }

    /// Ends a pair's touch, if it has one.
    #[inline]
    pub fn end_touch(&mut self, key: &Key) {
        let is_hooked = self.hooked.pairs.any() && key.has(Key::TOUCHING);
        let tag = if is_hooked { self.close_hooked_pair(*key.shapes) } else { 0 };
        self.owe_parting(key, tag);
    }

    /// Owes the end of a pair's touch, if its beginning was reported. `departed` must be sorted.
    #[inline]
    pub fn owe_parting(&mut self, key: &Key, tag: u64) {
        if key.has(Key::REPORTED) {
            let departed = &self.pending.departed;
            let [a, b] = key.shapes.map(|shape| {
                match departed.binary_search_by_key(&shape, |participant| ShapeSlot::of(participant.shape)) {
                    Ok(place) if self.shapes.marks[shape] & Mark::GONE != 0 => departed[place],
                    _ => self.participant(shape),
                }
            });
            self.pending.partings.push(ContactEnd { a, b, tag: Bits64::new(tag) });
        }
    }

    /// Ends the touches of many pairs, none of whose shapes is gone, and empties the list.
    pub fn end_touches(&mut self, team: &Team, keys: &mut Vec<Key>) {
        const BLOCK_LEN: usize = 128;
        if self.hooked.pairs.any() {
            return keys.drain(..).for_each(|key| self.end_touch(&key));
        }
        keys.retain(|key| key.has(Key::REPORTED));
        let (first, mut partings) = (self.pending.partings.len(), std::mem::take(&mut self.pending.partings));
        partings.resize(first + keys.len(), ContactEnd::default());
        team.for_each_part(chunks(&mut partings[first..], BLOCK_LEN), |block, partings, _| {
            let keys = &keys[block * BLOCK_LEN..][..partings.len()];
            keys.iter().for_each(|key| self.fetch_participants(key));
            for (parting, key) in partings.iter_mut().zip(keys) {
                [parting.a, parting.b] = self.participants(key);
            }
        });
        self.pending.partings = partings;
        keys.clear();
    }

    /// Reports the bodies that were placed and that the step did not simulate.
    pub fn report_placed_bodies(&mut self, log: &mut RigidEvents<D>, simulated: bool) {
        for slot in self.pending.placed.drain(..) {
            self.bodies.rest[slot].is_placed = 0;
            self.bodies.rest.share_if_blank(slot.get());
            let (bodies, asleep) = (&self.bodies, self.bodies.row(slot).is_none());
            if (asleep || !simulated)
                && bodies.ids.is_occupied(slot)
                && bodies.info[slot].props.has(BodyProps::ENABLED)
            {
                let (label, placement) = (bodies.label(slot), bodies.placement(slot));
                log.moved.push(MovedEvent {
                    body: label.handle,
                    user_data: label.user_data.get(),
                    previous: placement,
                    placement,
                    asleep,
                });
            }
        }
    }
}
