//! Before the narrow phase: the pair hook, and the choice of pairs for the pre-solve hook.

use rockslide_core::ShellSort;

use super::{Agenda, HookDispatcher, HookFlags, WorldView};
use crate::rigid::pair::Key;
use crate::rigid::pair_set::Fate;
use crate::rigid::{Rigid, ShapeProps};
use crate::space::Space;
use crate::store::ShapeSlot;

impl<D: Space> Rigid<D> {
    /// Whether the pair hook agrees to two shapes, or is not asked about them.
    pub fn hook_allows(&self, shapes: [ShapeSlot; 2], dispatcher: &mut HookDispatcher<'_, D>) -> bool {
        let hook = ShapeProps::<D>::PAIR_HOOK;
        self.hooks_of(shapes) & hook == 0
            || dispatcher.hooks.allow_pair(WorldView { rigid: self }, self.asker_first(shapes, hook))
    }

    /// Drops the new and changed pairs that the pair hook refuses. Those that ask for the pre-solve hook are
    /// left to be collided anew, which undoes its last changes.
    pub fn screen_pairs(&mut self, dispatcher: &mut HookDispatcher<'_, D>, agenda: &mut Agenda) {
        self.review_hooked_pairs();
        if !self.uses_hooks() {
            return;
        }
        agenda.clear();
        for (table, pairs) in self.pairs.tables_mut().into_iter().enumerate() {
            for (index, key) in pairs.keys.iter_mut().enumerate() {
                if key.has(Key::PRE_SOLVE) {
                    key.flags |= Key::DUE;
                    pairs.recycling[index].slack = -1.0;
                }
                if key.has(Key::UNASKED) {
                    key.flags &= !Key::UNASKED;
                    agenda.push((Key::order_of(*key.shapes), table, index));
                }
            }
        }
        agenda.sort_unstable();
        agenda.retain(|&(_, table, index)| {
            !self.hook_allows(*self.pairs.tables()[table].keys[index].shapes, dispatcher)
        });
        // Last first, so that filling a gap never moves a pair that is still to go.
        agenda.shell_sort_by_key(|&(_, table, index)| (table, index));
        for &(_, table, index) in agenda.iter().rev() {
            self.end_touch(&self.pairs.pair(table, index).key);
            self.pairs.swap_remove(table, index);
            self.plan_is_stale |= table > 0;
        }
    }

    /// Forgets the hooked pairs that are over, and sets aside those that sleep.
    fn review_hooked_pairs(&mut self) {
        let indices = &self.shapes.indices;
        self.hooked.pairs.sweep(|pair| {
            if pair.has(HookFlags::OVER) {
                Fate::Cut
            } else if pair.shapes.iter().all(|&shape| indices[shape].row().is_none()) {
                Fate::Rests
            } else {
                Fate::Stays
            }
        });
        self.hooked.pairs.change_flags(HookFlags::SKIPPED, HookFlags::UNSEEN);
    }
}
