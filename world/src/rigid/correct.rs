//! Setting the motion of bodies from outside, as a server tells it. Unlike a teleport, this keeps their contacts.

use std::collections::BTreeSet;

use rockslide_core::{Bits64, BodyId, Error, Handle, record};
use rockslide_solver::{Frame, Placement, Twist};

use super::cluster::BodySet;
use super::pair::Pair;
use super::shape::{Mark, Outline};
use super::sleep::{Island, Sleeper};
use super::{BodyEdit, Rigid, checked_placement};
use crate::space::Space;
use crate::store::BodySlot;

/// The steps in which an assembly closes the gaps that a correction has opened. Its joints do not break in those.
const GRACE_STEPS: u64 = 30;

record! {
    /// Where a body is and how it moves.
    #[allow(missing_docs)]
    pub struct BodyState<D: Space> {
        pub body: Handle,
        pub placement: Placement<D>,
        pub velocity: Twist<D>,
        pub is_awake: u32,
    }
}

impl<D: Space> Rigid<D> {
    pub fn state_of(&self, body: BodySlot) -> BodyState<D> {
        let is_awake = self.bodies.row(body).is_some() || self.pauses_awake(body);
        let velocity = if is_awake { self.bodies.velocity(body) } else { Twist::default() };
        let (body, placement) = (self.bodies.ids.handle(body), self.bodies.placement(body));
        BodyState { body, placement, velocity, is_awake: is_awake.into() }
    }

    /// Does [`Self::set_states`] for states that may disagree with the bodies that they do not name.
    pub fn correct(&mut self, states: &[BodyState<D>]) -> Result<(), Error> {
        self.set_states(states)?;
        states.iter().for_each(|state| self.recount_turns(BodySlot::of(state.body)));
        let (mut joined, mut visited) = (BodySet::default(), 0);
        states.iter().for_each(|state| _ = joined.insert(BodySlot::of(state.body)));
        let (mut spared, end) =
            (std::mem::take(&mut self.joints.spared), Bits64::new(self.steps() + GRACE_STEPS));
        while let Some(&body) = joined.list.get(visited) {
            for (joint, other) in self.joints.of(body).zip(self.partners_of(body)) {
                spared.grow_to(joint.index() + 1);
                spared[joint] = end;
                if self.bodies.info[other].props.is_dynamic() {
                    joined.insert(other);
                }
            }
            visited += 1;
        }
        self.joints.spared = spared;
        Ok(())
    }

    /// Gives bodies these states: all of them or none. A sleeper wakes only if its state is awake.
    pub fn set_states(&mut self, states: &[BodyState<D>]) -> Result<(), Error> {
        for state in states {
            self.bodies.info[self.body_slot(BodyId(state.body))?].props.accepts_velocity(state.velocity)?;
            checked_placement(state.placement)?;
        }
        // A sleeper that is to move may be in the island of one that is to wake.
        for state in states.iter().filter(|state| state.is_awake != 0) {
            if self.bodies.row(BodySlot::of(state.body)).is_none()
                && !self.is_paused(BodySlot::of(state.body))
            {
                self.wake(BodySlot::of(state.body));
            }
        }
        let mut loosened = BTreeSet::new();
        for state in states {
            let (body, placement) = (BodySlot::of(state.body), checked_placement(state.placement)?);
            let is_placed = placement != self.bodies.placement(body);
            if is_placed && (self.is_fixed(body) || !self.is_enabled(body)) {
                self.edit_body(body, BodyEdit::Teleport(placement))?;
            } else if is_placed && self.shift(body, placement) {
                loosened.extend(self.island_of(body));
            }
            if let Some(row) = self.bodies.row(body) {
                self.bodies.set_velocity(body, state.velocity);
                if state.is_awake == 0 {
                    self.bodies.awake.still_times[row] = self.settings.time_to_sleep;
                }
            } else if self.is_paused(body) && (state.is_awake != 0 || self.pauses_awake(body)) {
                self.bodies.set_velocity(body, state.velocity);
                self.wake_on_resume(body);
            }
        }
        let seams: Vec<u32> =
            loosened.iter().flat_map(|&island| self.neighbours_of(island)).copied().collect();
        loosened.extend(seams);
        loosened.into_iter().for_each(|island| self.drop_parted_pairs(island));
        Ok(())
    }

    /// Moves an enabled body that is not fixed, and wakes nothing. Returns whether a shape left its fat box.
    fn shift(&mut self, body: BodySlot, placement: Placement<D>) -> bool {
        let (frame, row) = (Frame::new(placement.position, placement.rotation), self.bodies.row(body));
        if let Some(row) = row {
            let awake = &mut self.bodies.awake;
            (awake.positions[row], awake.frames[row]) = (placement.position, frame);
            awake.inverse_masses[row] =
                awake.dynamics[row].inverse_mass_at(frame.rotation, awake.inverse_masses[row].inverse);
        } else {
            self.bodies.place_at_rest(body, placement);
            self.report_placed(body);
        }
        self.outbox.post(|news| news.changed_bodies.push(body));
        let mut has_left = false;
        self.for_each_shape_of(body, |rigid, shape| {
            let tight =
                Outline::new(&rigid.shapes.colliders[shape]).bounds(frame, rigid.settings.margins())[0];
            let leaves = !rigid.shapes.fat_of(shape).holds(tight);
            if leaves {
                rigid.refit_shape(shape);
                (has_left, rigid.pairs.all_overlap) = (true, false);
            }
            // No step looks at the sensors of a sleeper unless it has changed.
            if leaves || row.is_none() {
                rigid.mark_shape(
                    shape,
                    Mark::SEEK | Mark::PAIRED | if row.is_none() { Mark::CHANGED } else { 0 },
                );
            }
        });
        has_left
    }

    /// Ends the pairs of a sleeping island whose fat boxes no longer overlap.
    fn drop_parted_pairs(&mut self, slot: u32) {
        let Some(old) = self.sleep.islands[slot].0.clone() else { return };
        let mut island = Island::default();
        island.bodies.clone_from(&old.bodies);
        for (pair, contacts) in old.pairs() {
            let [a, b] = pair.key.shapes.map(|shape| self.shapes.fat_of(shape));
            if a.overlaps(b) {
                let (body_indices, shape_indices) = Default::default();
                island.push(
                    &Pair { key: pair.key, recycling: pair.recycling, body_indices, shape_indices },
                    contacts,
                );
            } else {
                self.end_touch(&pair.key);
            }
        }
        self.sleep.islands[slot] = Sleeper::new(island);
    }
}
