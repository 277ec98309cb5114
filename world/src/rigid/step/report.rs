//! Turning the contacts that the solver noted into events, in parallel.

use rockslide_core::{Rotation, Vector};
use rockslide_jobs::{Team, each};
use rockslide_solver::{ConstraintIndex, Contact};

use crate::rigid::pair::{Key, ROOM};
use crate::rigid::{ContactEvent, Rigid, RigidEvents, ShapeProps};
use crate::space::Space;
use crate::store::{BodySlot, lists_for};
use crate::tuning::EASED_SHARE;

/// The noted contacts that a worker takes at once.
const BLOCK_LEN: usize = 128;

/// What one block found, besides events.
#[derive(Default)]
struct Findings {
    ended: Vec<Key>,
    /// The table, index and new flags of each pair.
    flags: Vec<(usize, usize, u32)>,
}

#[derive(Default)]
pub(super) struct Reporter {
    blocks: Vec<Findings>,
    ended: Vec<Key>,
    /// The bodies in patches whose touch with an awake one has ended.
    pub unsupported: Vec<BodySlot>,
}

crate::store::heap::heap!(Reporter { blocks ended unsupported });

impl Reporter {
    /// The bodies must not have advanced yet.
    pub fn run<D: Space>(
        &mut self,
        rigid: &mut Rigid<D>,
        team: &Team,
        noted: &[ConstraintIndex],
        log: &mut RigidEvents<D>,
    ) {
        let pair_of =
            |item: &ConstraintIndex| (item.table(), item.index() >> ROOM[item.table()].trailing_zeros());
        let count = noted.len().div_ceil(BLOCK_LEN);
        let blocks = lists_for(&mut self.blocks, count);
        let [began, impacts] = [&mut log.began, &mut log.impacts].map(|lists| each(lists_for(lists, count)));
        team.for_each_part((each(blocks), began, impacts), |block, (news, began, impacts), _| {
            let mut last = noted[..block * BLOCK_LEN].last().map(pair_of);
            let pairs = noted[block * BLOCK_LEN..].iter().take(BLOCK_LEN).map(pair_of);
            for (table, index) in pairs.clone() {
                let key = &rigid.pairs.tables()[table].keys[index];
                if key.has(Key::CONTACT_EVENTS | Key::IMPACT_EVENTS) {
                    rigid.fetch_participants(key);
                }
            }
            for pair in pairs {
                if last.replace(pair) != Some(pair) {
                    news.add(rigid, pair, [began, impacts]);
                }
            }
        });
        for news in blocks {
            self.ended.append(&mut news.ended);
            for (table, index, flags) in news.flags.drain(..) {
                rigid.pairs.table_mut(table).keys[index].flags = flags;
            }
        }
        self.unsupported.clear();
        rigid.list_unsupported(&self.ended, &mut self.unsupported);
        rigid.end_touches(team, &mut self.ended);
    }
}

impl Findings {
    #[inline]
    fn add<D: Space>(
        &mut self,
        rigid: &Rigid<D>,
        (table, index): (usize, usize),
        [began, impacts]: [&mut Vec<ContactEvent<D>>; 2],
    ) {
        let (key, contacts) =
            (&rigid.pairs.tables()[table].keys[index], rigid.pairs.contacts(table, index).1);
        let mut flags = key.flags | Key::TOUCHING;
        if let Some(chief) = chief_contact(contacts) {
            if !key.has(Key::TOUCHING) && key.has(Key::CONTACT_EVENTS) {
                flags |= Key::REPORTED;
                began.push(event(rigid, key, chief, contacts));
            }
            if key.has(Key::IMPACT_EVENTS) && chief.report.approach_speed > rigid.settings.impact_threshold {
                impacts.extend(Some(event(rigid, key, chief, contacts)).filter(|event| event.impulse > 0.0));
            }
        } else {
            flags &= !(Key::TOUCHING | Key::REPORTED | Key::STRAINED);
            self.ended.push(*key);
        }
        self.flags.push((table, index, flags));
    }
}

impl<D: Space> Rigid<D> {
    /// Reports the pairs whose mean force in a step of this length has risen above the threshold of a shape.
    pub(super) fn report_strains(&mut self, dt: f32, log: &mut RigidEvents<D>) {
        if self.shapes.gauges == 0 || dt == 0.0 {
            return;
        }
        for table in 1..ROOM.len() {
            for index in 0..self.pairs.tables()[table].len() {
                let key = &self.pairs.tables()[table].keys[index];
                if !key.has(Key::FORCE_EVENTS) {
                    continue;
                }
                let contacts = self.pairs.contacts(table, index).1;
                let impulse = |contact: &Contact<D>| contact.report.normal.as_ref().iter().sum::<f32>();
                let force = contacts.iter().map(impulse).sum::<f32>() / dt;
                let share = if key.has(Key::STRAINED) { EASED_SHARE } else { 1.0 };
                let is_strained = key.shapes.iter().map(|&shape| self.shape_props(shape)).any(|props| {
                    props.has(ShapeProps::<D>::FORCE_EVENTS) && force > share * props.force_threshold
                });
                if is_strained != key.has(Key::STRAINED) {
                    let chief = contacts.iter().reduce(|a, b| if impulse(b) > impulse(a) { b } else { a });
                    log.strains.extend(
                        chief.filter(|_| is_strained).map(|chief| (event(self, key, chief, contacts), force)),
                    );
                    self.pairs.table_mut(table).keys[index].flags ^= Key::STRAINED;
                }
            }
        }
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

#[inline(always)]
fn event<D: Space>(rigid: &Rigid<D>, key: &Key, chief: &Contact<D>, all: &[Contact<D>]) -> ContactEvent<D> {
    let [a, b] = key.bodies.map(|body| rigid.bodies.frame(body));
    let normal = a.rotation.rotate(chief.face.normal);
    ContactEvent {
        participants: rigid.participants_at(key, chief.part),
        frame: rigid.bodies.placement(key.bodies[1]),
        normal,
        height: normal.dot(a.offset_to(*b)),
        anchors: chief.anchors,
        report: chief.report,
        impulse: all.iter().flat_map(|contact| contact.report.normal.as_ref()).sum(),
    }
}
