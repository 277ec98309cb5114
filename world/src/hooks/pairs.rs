//! Before the narrow phase: the pair hook, and the choice of pairs for the pre-solve hook.

use super::{Agenda, Meeting, Referee, WorldView};
use crate::pair::Key;
use crate::state::State;
use crate::ties::Fate;
use crate::{ShapeProps, Space};

impl<D: Space> State<D> {
    /// Whether the pair hook agrees to two shapes, or is not asked about them.
    pub fn hook_allows(&self, shapes: [u32; 2], referee: &mut Referee<'_, D>) -> bool {
        let hook = ShapeProps::<D>::PAIR_HOOK;
        self.hooks_of(shapes) & hook == 0
            || referee.hooks.allow_pair(WorldView { state: self }, self.asker_first(shapes, hook))
    }

    /// Drops the new and changed pairs that the pair hook refuses. Those that ask for the pre-solve hook are
    /// left to be collided anew, which undoes its last changes.
    pub fn screen_pairs(&mut self, referee: &mut Referee<'_, D>, agenda: &mut Agenda) {
        self.review_meetings();
        if !self.uses_hooks() {
            return;
        }
        agenda.clear();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            for (index, key) in pairs.keys.iter_mut().enumerate() {
                if key.has(Key::PRE_SOLVE) {
                    key.flags |= Key::DUE;
                    pairs.watches[index].slack = -1.0;
                }
                if key.has(Key::UNASKED) {
                    key.flags &= !Key::UNASKED;
                    agenda.push((Key::order_of(key.shapes), table, index));
                }
            }
        }
        agenda.sort_unstable();
        agenda.retain(|&(_, table, index)| {
            !self.hook_allows(self.pairs.tables()[table].keys[index].shapes, referee)
        });
        // Last first, so that filling a gap never moves a pair that is still to go.
        agenda.sort_unstable_by_key(|&(_, table, index)| (table, index));
        for &(_, table, index) in agenda.iter().rev() {
            self.end_touch(&self.pairs.pair(table, index).key);
            self.pairs.swap_remove(table, index);
            self.plan_is_stale |= table > 0;
        }
    }

    /// Forgets the meetings that are over, and sets aside those that sleep.
    fn review_meetings(&mut self) {
        let homes = &self.shapes.homes;
        self.hooked.meetings.sweep(|tie| {
            if tie.has(Meeting::OVER) {
                Fate::Cut
            } else if tie.shapes.iter().all(|&shape| homes[shape].row().is_none()) {
                Fate::Rests
            } else {
                Fate::Stays
            }
        });
        self.hooked.meetings.change_flags(Meeting::SKIPPED, Meeting::UNSEEN);
    }
}
