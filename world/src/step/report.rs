//! Turning the contacts that the solver noted into events, in parallel.

use rockslide_core::{Rotation, Vector};
use rockslide_jobs::{Team, each};
use rockslide_solver::{Contact, Item};

use super::lists_for;
use crate::pair::{Key, ROOM};
use crate::state::State;
use crate::{ContactEvent, EventLog, Space};

/// The noted contacts that a worker takes at once.
const BLOCK_LEN: usize = 128;

/// What one block found.
#[derive(Default)]
struct News<D: Space> {
    began: Vec<ContactEvent<D>>,
    impacts: Vec<ContactEvent<D>>,
    ended: Vec<Key>,
    /// The table, index and new flags of each pair.
    flags: Vec<(usize, usize, u32)>,
}

#[derive(Default)]
pub(super) struct Reporter<D: Space> {
    blocks: Vec<News<D>>,
    ended: Vec<Key>,
}

impl<D: Space> Reporter<D> {
    /// The bodies must not have advanced yet.
    pub fn run(&mut self, state: &mut State<D>, team: &Team, noted: &[Item], log: &mut EventLog<D>) {
        let pair_of = |item: &Item| (item.table(), item.index() >> ROOM[item.table()].trailing_zeros());
        let blocks = lists_for(&mut self.blocks, noted.len().div_ceil(BLOCK_LEN));
        team.for_each_part(each(blocks), |block, news, _| {
            let mut last = noted[..block * BLOCK_LEN].last().map(pair_of);
            let pairs = noted[block * BLOCK_LEN..].iter().take(BLOCK_LEN).map(pair_of);
            for (table, index) in pairs.clone() {
                let key = &state.pairs.tables()[table].keys[index];
                if key.has(Key::CONTACT_EVENTS | Key::IMPACT_EVENTS) {
                    state.fetch_parties(key);
                }
            }
            for pair in pairs {
                if last.replace(pair) != Some(pair) {
                    news.add(state, pair);
                }
            }
        });
        for news in blocks {
            log.began.append(&mut news.began);
            log.impacts.append(&mut news.impacts);
            self.ended.append(&mut news.ended);
            for (table, index, flags) in news.flags.drain(..) {
                state.pairs.table_mut(table).keys[index].flags = flags;
            }
        }
        state.end_touches(team, &mut self.ended);
    }
}

impl<D: Space> News<D> {
    #[inline]
    fn add(&mut self, state: &State<D>, (table, index): (usize, usize)) {
        let (key, contacts) =
            (&state.pairs.tables()[table].keys[index], state.pairs.contacts(table, index).1);
        let mut flags = key.flags | Key::TOUCHING;
        if let Some(chief) = chief_contact(contacts) {
            if !key.has(Key::TOUCHING) && key.has(Key::CONTACT_EVENTS) {
                flags |= Key::REPORTED;
                self.began.push(event(state, key, chief, contacts));
            }
            if key.has(Key::IMPACT_EVENTS) && chief.report.approach_speed > state.rules.impact_threshold {
                self.impacts
                    .extend(Some(event(state, key, chief, contacts)).filter(|event| event.impulse > 0.0));
            }
        } else {
            flags &= !(Key::TOUCHING | Key::REPORTED);
            self.ended.push(*key);
        }
        self.flags.push((table, index, flags));
    }
}

/// The touching contact that arrived fastest.
#[inline]
fn chief_contact<D: Space>(contacts: &[Contact<D>]) -> Option<&Contact<D>> {
    let touching = contacts.iter().filter(|contact| contact.is_touching());
    touching.reduce(
        |best, next| if next.report.approach_speed > best.report.approach_speed { next } else { best },
    )
}

#[inline]
fn event<D: Space>(state: &State<D>, key: &Key, chief: &Contact<D>, all: &[Contact<D>]) -> ContactEvent<D> {
    let [a, b] = key.bodies.map(|body| state.bodies.frame(body));
    let normal = a.rotation.rotate(chief.face.normal);
    ContactEvent {
        parties: state.parties(key),
        frame: state.bodies.placement(key.bodies[1]),
        normal,
        height: normal.dot(a.offset_to(*b)),
        contact: *chief,
        impulse: all.iter().flat_map(|contact| contact.report.normal.as_ref()).sum(),
    }
}
