//! Handing out generational ids.

use rockslide_core::{Error, Handle, Paged, record};

use super::state;
use crate::audit::ensure;

/// Ends the free list. A slot is never this high.
const END: u32 = 0;
const OCCUPIED: u32 = u32::MAX;

record! {
    struct Slot {
        generation: u32,
        /// `OCCUPIED`, `END`, or one more than the next free slot.
        link: u32,
    }
}

state! {
    /// Which slots of a kind of object are in use, and by which generation.
    pub(crate) struct Slots {
        slots: Paged<Slot>,
        /// One more than the first free slot, or `END`.
        first_free: u32,
        occupied: u32,
    }
}

impl Slots {
    /// The most objects of a kind. Slots and rows leave their top bits to flags.
    pub const MAX: usize = 1 << 26;

    /// The number of objects.
    pub fn len(&self) -> usize {
        self.occupied as usize
    }

    /// The number of slots ever used: the length of a column by slot.
    pub fn span(&self) -> usize {
        self.slots.len()
    }

    pub fn allocate(&mut self) -> Handle {
        let slot = self.first_free.checked_sub(1).unwrap_or_else(|| self.slots.push(Slot::default()));
        let entry = &mut self.slots[slot];
        self.first_free = entry.link;
        *entry = Slot { generation: entry.generation + 1, link: OCCUPIED };
        self.occupied += 1;
        Handle { slot, generation: entry.generation }
    }

    /// Frees an occupied slot. One that has run out of generations retires.
    pub fn free(&mut self, slot: u32) {
        let entry = &mut self.slots[slot];
        let retires = entry.generation == u32::MAX;
        entry.link = if retires { END } else { std::mem::replace(&mut self.first_free, slot + 1) };
        self.occupied -= 1;
    }

    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.slots
            .get(handle.slot)
            .is_some_and(|slot| slot.link == OCCUPIED && slot.generation == handle.generation)
    }

    /// The handle of a slot's occupant.
    #[inline]
    pub fn handle(&self, slot: u32) -> Handle {
        Handle { slot, generation: self.slots[slot].generation }
    }

    #[inline]
    pub fn is_occupied(&self, slot: u32) -> bool {
        self.slots[slot].link == OCCUPIED
    }

    /// The occupied slots, ascending.
    pub fn iter(&self) -> impl Iterator<Item = u32> {
        (0..).zip(self.slots.iter()).filter(|(_, entry)| entry.link == OCCUPIED).map(|(slot, _)| slot)
    }

    /// Whether a number is an occupied slot.
    pub fn holds(&self, slot: u32) -> bool {
        self.slots.get(slot).is_some_and(|slot| slot.link == OCCUPIED)
    }

    /// Checks the count, and that the free list holds each free slot once.
    pub fn audit(&self) -> Result<(), Error> {
        let is_retired = |slot: &&Slot| slot.link == END && slot.generation == u32::MAX;
        let next_free = |&slot: &u32| self.slots.get(slot)?.link.checked_sub(1);
        let is_free = |slot| {
            self.slots.get(slot).is_some_and(|slot| slot.link != OCCUPIED && slot.generation < u32::MAX)
        };
        let free = || std::iter::successors(self.first_free.checked_sub(1), next_free).take(self.span() + 1);
        ensure!(
            self.span() <= Self::MAX && self.iter().count() == self.len(),
            "an id table has the wrong count"
        );
        ensure!(self.slots.iter().all(|slot| slot.generation > 0), "an id has the generation 0");
        ensure!(
            free().all(is_free)
                && self.len() + free().count() + self.slots.iter().filter(is_retired).count() == self.span(),
            "the free list of an id table is broken"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slot_that_runs_out_of_generations_is_never_used_again() {
        let mut slots = Slots::default();
        let first = slots.allocate();
        slots.free(first.slot);
        slots.slots[first.slot].generation = u32::MAX - 1;
        let last = slots.allocate();
        assert_eq!(last, Handle { slot: first.slot, generation: u32::MAX });
        slots.free(last.slot);
        assert_ne!(slots.allocate().slot, first.slot);
        assert!(!slots.contains(first) && !slots.contains(last));
    }
}
