//! What a step reports. The lists are in no set order; the façade sorts those that are read.

use rockslide_core::{Bits64, Dim, Handle, Position, Rotation, Vector, prefetch, record, stored};
use rockslide_jobs::{Team, chunks};
use rockslide_solver::{Contact, Placement};

use crate::pair::Key;
use crate::shape::Mark;
use crate::state::{State, reusable, state};
use crate::{BodyProps, BrokenJoint, Space, Visit};

record! {
    /// A shape and its body, as an event names them.
    #[allow(missing_docs)]
    pub struct Party {
        pub shape: Handle,
        pub body: Handle,
        pub shape_user_data: Bits64,
        pub body_user_data: Bits64,
        pub layer: u32,
    }
}

record! {
    /// Two shapes that ceased to touch, and the number that the pre-solve hook kept for them.
    #[allow(missing_docs)]
    pub struct Parting { pub a: Party, pub b: Party, pub tag: Bits64 }
}

/// Two shapes that began to touch, or struck each other.
#[derive(Clone, Copy, Debug)]
pub struct ContactEvent<D: Space> {
    /// The two shapes.
    pub parties: [Party; 2],
    /// The pose of the second one's body as the step began.
    pub frame: Placement<D>,
    /// From the first to the second, in world axes.
    pub normal: D::Vector<f32>,
    /// How far the second body's origin lies from the first one's, along the normal.
    pub height: f32,
    /// The pair's chief contact, whose anchors are in `frame`.
    pub contact: Contact<D>,
    /// The normal impulse of all of the pair's contacts.
    pub impulse: f32,
}

stored!([D: Space] struct ContactEvent<D> { frame, normal, height, contact, impulse } arrays { parties });

impl<D: Space> ContactEvent<D> {
    /// The points in the world as the step began, each with its separation then, and its impulse.
    pub fn points(&self) -> impl Iterator<Item = (Position<D>, f32, f32)> {
        self.contact.points().iter().zip(self.contact.report.normal.as_ref()).map(|(anchor, &impulse)| {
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

stored!([D: Dim] struct MovedEvent<D> { body, user_data, previous, placement, asleep });
stored!([D: Dim] struct BrokenJoint<D> { joint, user_data, load } arrays { bodies });

reusable! {
    /// The events of one step.
    pub struct EventLog<D> {
        /// The step's number, from 1.
        pub step: u64,
        /// Pairs that began to touch, in the lists that the workers wrote.
        pub began: Vec<Vec<ContactEvent<D>>>,
        /// Pairs that ceased to touch.
        pub ended: Vec<Parting>,
        /// Pairs that struck each other, likewise.
        pub impacts: Vec<Vec<ContactEvent<D>>>,
        /// Shapes that entered sensors.
        pub entered: Vec<Visit>,
        /// Shapes that left sensors.
        pub left: Vec<Visit>,
        /// The awake bodies by row, then those that were only placed.
        pub moved: Vec<MovedEvent<D>>,
        /// Bodies that were disabled for leaving the world's range, with their user data.
        pub lost: Vec<(Handle, u64)>,
        /// Cells that fell off voxel grids, by ascending shape.
        pub fragments: Vec<crate::FragmentEvent<D>>,
        /// Joints that broke, ascending.
        pub broken: Vec<BrokenJoint<D>>,
    }
}

impl<D: Space> EventLog<D> {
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
        self.entered.clear();
        self.left.clear();
        self.lost.clear();
        self.fragments.clear();
        self.broken.clear();
    }
}

state! {
    /// What edits have left for the next step to report.
    pub(crate) struct Owed {
        pub partings: Vec<Parting>,
    }
    cache {
        /// The shapes marked as gone, as they were when they went.
        pub departed: Vec<Party>,
        /// The slots of bodies that were spawned, teleported or enabled.
        pub placed: Vec<u32>,
    }
}

impl<D: Space> State<D> {
    #[inline]
    pub fn party(&self, shape: u32) -> Party {
        self.party_of(shape, self.shapes.colliders[shape].body)
    }

    /// The shapes of a pair, none of which is gone.
    #[inline(always)]
    pub fn parties(&self, key: &Key) -> [Party; 2] {
        [self.party_of(key.shapes[0], key.bodies[0]), self.party_of(key.shapes[1], key.bodies[1])]
    }

    /// Starts to fetch the part of [`Self::parties`] that a step has no other use for.
    #[inline(always)]
    pub fn fetch_parties(&self, key: &Key) {
        for shape in key.shapes {
            let props = &self.shapes.info[shape].props;
            prefetch(&raw const props.user_data);
            prefetch(&raw const props.filter.layer);
        }
    }

    #[inline(always)]
    fn party_of(&self, shape: u32, body: u32) -> Party {
        let (props, body) = (&self.shapes.info[shape].props, self.bodies.label(body));
        Party {
            shape: self.shapes.ids.handle(shape),
            body: body.handle,
            shape_user_data: props.user_data,
            body_user_data: body.user_data,
            layer: props.filter.layer,
        }
    }

    /// Ends a pair's touch, if it has one.
    #[inline]
    pub fn end_touch(&mut self, key: &Key) {
        let has_meeting = self.hooked.meetings.any() && key.has(Key::TOUCHING);
        let tag = if has_meeting { self.close_meeting(key.shapes) } else { 0 };
        self.owe_parting(key, tag);
    }

    /// Owes the end of a pair's touch, if its beginning was reported. `departed` must be sorted.
    #[inline]
    pub fn owe_parting(&mut self, key: &Key, tag: u64) {
        if key.has(Key::REPORTED) {
            let departed = &self.owed.departed;
            let [a, b] = key.shapes.map(|shape| {
                match departed.binary_search_by_key(&shape, |party| party.shape.slot) {
                    Ok(place) if self.shapes.marks[shape] & Mark::GONE != 0 => departed[place],
                    _ => self.party(shape),
                }
            });
            self.owed.partings.push(Parting { a, b, tag: Bits64::new(tag) });
        }
    }

    /// Ends the touches of many pairs, none of whose shapes is gone, and empties the list.
    pub fn end_touches(&mut self, team: &Team, keys: &mut Vec<Key>) {
        const BLOCK_LEN: usize = 128;
        if self.hooked.meetings.any() {
            return keys.drain(..).for_each(|key| self.end_touch(&key));
        }
        keys.retain(|key| key.has(Key::REPORTED));
        let (first, mut partings) = (self.owed.partings.len(), std::mem::take(&mut self.owed.partings));
        partings.resize(first + keys.len(), Parting::default());
        team.for_each_part(chunks(&mut partings[first..], BLOCK_LEN), |block, partings, _| {
            let keys = &keys[block * BLOCK_LEN..][..partings.len()];
            keys.iter().for_each(|key| self.fetch_parties(key));
            for (parting, key) in partings.iter_mut().zip(keys) {
                [parting.a, parting.b] = self.parties(key);
            }
        });
        self.owed.partings = partings;
        keys.clear();
    }

    /// Reports the bodies that were placed and that the step did not simulate.
    pub fn report_placed_bodies(&mut self, log: &mut EventLog<D>, simulated: bool) {
        for slot in self.owed.placed.drain(..) {
            self.bodies.rest[slot].is_placed = 0;
            self.bodies.rest.share_if_blank(slot);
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
