//! State sync: a server writes the states of some bodies, and a client corrects its own.

mod bits;
mod message;

pub use message::Message;
use rockslide_broadphase::Tiers;
use rockslide_core::{BodyId, Error, Position};
use rockslide_solver::{Placement, Twist};

use super::region::checked_box;
use crate::edit::Edit;
use crate::rigid::BodyState;
use crate::space::Space;
use crate::store::{BodySlot, Slot};
use crate::world::World;

impl<D: Space> World<D> {
    /// The bytes of a [`Message`] about some bodies.
    pub fn write_states(&self, bodies: &[BodyId]) -> Result<Vec<u8>, Error> {
        let slots: Result<Vec<BodySlot>, Error> =
            bodies.iter().map(|&body| self.state.rigid.body_slot(body)).collect();
        let mut slots = self.counted(slots)?;
        Slot::sort(&mut slots);
        slots.dedup();
        Ok(self.write_slots(&slots))
    }

    /// The same for the bodies that are not fixed and may reach into a box.
    pub fn write_states_within(&self, corners: [Position<D>; 2]) -> Result<Vec<u8>, Error> {
        let bounds = self.counted(checked_box(corners))?;
        Ok(self.write_slots(&self.state.rigid.bodies_within(bounds, Tiers::MOVING | Tiers::RESTING)))
    }

    fn write_slots(&self, slots: &[BodySlot]) -> Vec<u8> {
        let states = slots.iter().map(|&slot| self.state.rigid.state_of(slot)).collect();
        Message::new(self.steps(), self.settings().units_per_meter, states).to_bytes()
    }

    /// Corrects the bodies that it has, and that differ from a message by more than its rounding. Returns each of those, with
    /// the pose that it had.
    pub fn apply_states(&mut self, message: &Message<D>) -> Result<Vec<(BodyId, Placement<D>)>, Error> {
        let (rigid, mut states, mut corrected) = (&self.state.rigid, Vec::new(), Vec::new());
        for read in message.states.iter().filter(|state| rigid.body_ids().contains(state.body)) {
            let body = BodySlot::of(read.body);
            let own = rigid.state_of(body);
            let [has_pose, has_velocity] = message.could_stand_for(read, own.placement, own.velocity);
            // The server's body may be about to fall asleep too.
            let rests_alike = own.is_awake == 0 && rigid.is_slow_enough_to_sleep(body, read.velocity);
            if has_pose && (rests_alike || has_velocity && own.is_awake == read.is_awake) {
                continue;
            }
            states.push(BodyState {
                placement: if has_pose { own.placement } else { read.placement },
                velocity: if rigid.is_fixed(body) {
                    Twist::default()
                } else if has_velocity {
                    own.velocity
                } else {
                    read.velocity
                },
                ..*read
            });
            corrected.extend((!has_pose || !has_velocity).then_some((BodyId(read.body), own.placement)));
        }
        if !states.is_empty() {
            self.apply(Edit::Correct(&states))?;
        }
        Ok(corrected)
    }
}
