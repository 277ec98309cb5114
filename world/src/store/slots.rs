//! Handing out generational ids.

use std::collections::BTreeSet;

use rockslide_core::{Error, Handle, PAGE_LEN, Paged, ShellSort, record};

use super::state;
use crate::check::{MAX_OBJECTS, are_distinct, ensure};

/// Ends the free list. A slot is never this high.
const END: u32 = 0;
const OCCUPIED: u32 = u32::MAX;
/// Its object is out of the world, and may come back.
const WITHHELD: u32 = u32::MAX - 1;
/// A slot that is older keeps its page, so that it cannot bring all others close to retiring.
const MAX_VACATED_GENERATION: u32 = 1 << 31;
/// Fewer free slots are not worth trimming.
const MIN_TRIMMED: usize = 32;

record! {
    struct Entry {
        generation: u32,
        /// `OCCUPIED`, `WITHHELD`, `END`, or one more than the next free slot.
        link: u32,
    }
}

impl Entry {
    /// Whether it may be given up.
    fn is_unused(&self) -> bool {
        self.link < WITHHELD && self.generation < MAX_VACATED_GENERATION
    }
}

state! {
    /// Which slots of a kind of object are in use, and by which generation.
    pub(crate) struct Slots {
        slots: Paged<Entry>,
        /// One more than the first free slot, or `END`.
        first_free: u32,
        occupied: u32,
        /// The pages that were given up, the next to be used last. Their slots are blank, and on no free list.
        vacant_pages: Vec<u32>,
        /// No slot of those pages, or beyond the span, ever had a later generation.
        vacated_generation: u32,
        /// The most objects since [`Self::vacate`] was last called.
        peak: u32,
        /// That many free slots were last found to share their pages with objects.
        stranded: u32,
    }
}

impl Slots {
    /// The number of objects.
    pub fn len(&self) -> usize {
        self.occupied as usize
    }

    /// The number of slots ever used: the length of a column by slot.
    pub fn span(&self) -> usize {
        self.slots.len()
    }

    pub fn allocate(&mut self) -> Handle {
        if self.first_free == END
            && let Some(page) = self.vacant_pages.pop()
        {
            for slot in slots_of(page).rev() {
                let link = std::mem::replace(&mut self.first_free, slot + 1);
                self.slots[slot] = Entry { generation: self.vacated_generation, link };
            }
        }
        let fresh = Entry { generation: self.vacated_generation, link: END };
        let slot = self.first_free.checked_sub(1).unwrap_or_else(|| self.slots.push(fresh));
        let entry = &mut self.slots[slot];
        self.first_free = entry.link;
        *entry = Entry { generation: entry.generation + 1, link: OCCUPIED };
        self.occupied += 1;
        self.peak = self.peak.max(self.occupied);
        Handle { slot, generation: entry.generation }
    }

    /// Frees an occupied slot. One that has run out of generations retires.
    pub fn free(&mut self, slot: u32) {
        self.release(slot);
        self.occupied -= 1;
    }

    /// Keeps the slots that were freed last from being given out.
    pub fn withhold(&mut self, slots: &BTreeSet<u32>) {
        while let Some(slot) = self.first_free.checked_sub(1).filter(|slot| slots.contains(slot)) {
            self.first_free = std::mem::replace(&mut self.slots[slot].link, WITHHELD);
        }
    }

    pub fn withholds(&self, handle: Handle) -> bool {
        self.slots
            .get(handle.slot)
            .is_some_and(|slot| slot.link == WITHHELD && slot.generation == handle.generation)
    }

    /// Has the next [`Self::allocate`] return a handle that is withheld.
    pub fn offer(&mut self, handle: Handle) {
        let link = std::mem::replace(&mut self.first_free, handle.slot + 1);
        self.slots[handle.slot] = Entry { generation: handle.generation - 1, link };
    }

    /// Leaves a slot that was offered in vain free, and its handle stale.
    pub fn take_back(&mut self, handle: Handle) {
        self.slots[handle.slot].generation = handle.generation;
    }

    /// Frees a slot that is withheld.
    pub fn release(&mut self, slot: u32) {
        let entry = &mut self.slots[slot];
        let retires = entry.generation == u32::MAX;
        entry.link = if retires { END } else { std::mem::replace(&mut self.first_free, slot + 1) };
    }

    /// Gives up the pages of free slots, if most slots have stayed free since the last call. Returns the pages'
    /// numbers, for the columns by slot to clear.
    pub fn vacate(&mut self) -> Vec<u32> {
        let peak = std::mem::replace(&mut self.peak, self.occupied).max(self.occupied);
        let idle = (self.kept() as u32).saturating_sub(peak);
        self.stranded = self.stranded.min(idle);
        if idle < peak.max(PAGE_LEN as u32) || idle == self.stranded {
            return Vec::new();
        }
        let unused = self.slots.iter_outside_gaps().filter(|(_, slot)| slot.is_unused());
        let latest = unused.map(|(_, slot)| slot.generation).fold(self.vacated_generation, u32::max);
        let mut pages = self.slots.clear_pages_where(Entry::is_unused);
        if !pages.is_empty() {
            self.vacated_generation = latest;
            self.vacant_pages.extend(&pages);
            self.vacant_pages.shell_sort_by(|a, b| b.cmp(a));
            self.relink();
        }
        self.stranded = self.kept() as u32 - self.occupied;
        // A page that only withholds ids keeps those, and nothing else.
        let is_away = |&page: &u32| {
            let links = || slots_of(page).map(|slot| self.slots[slot].link);
            links().all(|link| link != OCCUPIED) && links().any(|link| link == WITHHELD)
        };
        pages.extend((0..(self.span() / PAGE_LEN) as u32).filter(is_away));
        pages
    }

    /// Gives up the free slots at the end, if most slots have stayed free since the last call. Returns the new span.
    /// It is for objects that have dense columns by slot, and so cannot [vacate](Self::vacate) a page.
    pub fn trim(&mut self) -> Option<usize> {
        let peak = std::mem::replace(&mut self.peak, self.occupied).max(self.occupied) as usize;
        if self.span().saturating_sub(peak) < peak.max(MIN_TRIMMED) {
            return None;
        }
        let mut span = self.span();
        while let Some(last) = self.slots.get((span as u32).wrapping_sub(1)).filter(|last| last.is_unused()) {
            self.vacated_generation = self.vacated_generation.max(last.generation);
            span -= 1;
        }
        (span < self.span()).then(|| {
            self.slots.truncate(span);
            self.vacant_pages.retain(|&page| (page as usize) < span / PAGE_LEN);
            self.relink();
            span
        })
    }

    /// Makes the free list anew, with the lowest slot first.
    fn relink(&mut self) {
        let is_free = |slot: &Entry| slot.link < WITHHELD && slot.generation < u32::MAX;
        let free = self.slots.iter_outside_gaps().filter(|(_, slot)| is_free(slot)).map(|(slot, _)| slot);
        self.first_free = END;
        for slot in free.collect::<Vec<u32>>().into_iter().rev() {
            self.slots[slot].link = std::mem::replace(&mut self.first_free, slot + 1);
        }
    }

    /// The number of slots outside the vacant pages.
    fn kept(&self) -> usize {
        self.span() - self.vacant_pages.len() * PAGE_LEN
    }

    /// Whether a slot is on a page that was given up. Every column by slot has defaults there.
    pub fn is_vacant(&self, slot: u32) -> bool {
        self.slots.is_in_gap(slot)
    }

    /// The slots outside the vacant pages, ascending.
    pub fn kept_slots(&self) -> impl Iterator<Item = u32> {
        self.slots.iter_outside_gaps().map(|(slot, _)| slot)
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
        self.slots.iter_outside_gaps().filter(|(_, entry)| entry.link == OCCUPIED).map(|(slot, _)| slot)
    }

    /// Whether a number is an occupied slot.
    pub fn holds(&self, slot: u32) -> bool {
        self.slots.get(slot).is_some_and(|slot| slot.link == OCCUPIED)
    }

    /// Checks the count, and that the free list holds each free slot once.
    pub fn audit(&self) -> Result<(), Error> {
        let is_retired =
            |slot: &&Entry| slot.link == END && slot.generation == u32::MAX || slot.link == WITHHELD;
        let next_free = |&slot: &u32| self.slots.get(slot)?.link.checked_sub(1);
        let is_free = |slot| {
            self.slots
                .get(slot)
                .is_some_and(|slot| slot.link < WITHHELD && (1..u32::MAX).contains(&slot.generation))
        };
        let free = || std::iter::successors(self.first_free.checked_sub(1), next_free).take(self.span() + 1);
        ensure!(
            self.span() <= MAX_OBJECTS && self.iter().count() == self.len(),
            "an id table has the wrong count"
        );
        let is_vacant =
            |&page: &u32| (page as usize) < self.span() / PAGE_LEN && self.is_vacant(page * PAGE_LEN as u32);
        ensure!(
            self.vacant_pages.iter().all(is_vacant)
                && are_distinct(&self.vacant_pages)
                && self.kept_slots().count() == self.kept()
                && self.vacated_generation < MAX_VACATED_GENERATION,
            "the vacant pages of an id table are wrong"
        );
        ensure!(self.kept_slots().all(|slot| self.slots[slot].generation > 0), "an id has the generation 0");
        ensure!(
            free().all(is_free)
                && self.len() + free().count() + self.slots.iter().filter(is_retired).count() == self.kept(),
            "the free list of an id table is broken"
        );
        Ok(())
    }
}

fn slots_of(page: u32) -> std::ops::Range<u32> {
    page * PAGE_LEN as u32..(page + 1) * PAGE_LEN as u32
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, BTreeSet};

    use rockslide_core::Random;

    use super::*;

    /// A table, beside the plain collections that say what it must hold.
    #[derive(Default)]
    struct Modelled {
        slots: Slots,
        live: Vec<Handle>,
        /// The last generation that each slot was given.
        latest: BTreeMap<u32, u32>,
        dead: Vec<Handle>,
        vacant: BTreeSet<u32>,
        most_live: usize,
    }

    impl Modelled {
        fn allocate(&mut self) {
            let handle = self.slots.allocate();
            let before = self.latest.insert(handle.slot, handle.generation);
            assert!(handle.generation > before.unwrap_or(0), "{handle:?} could be taken for an older id");
            self.live.push(handle);
            self.vacant.remove(&(handle.slot / PAGE_LEN as u32));
            self.most_live = self.most_live.max(self.live.len());
        }

        fn free(&mut self, place: usize) {
            let handle = self.live.swap_remove(place);
            self.slots.free(handle.slot);
            self.dead.push(handle);
        }

        fn check(&self) {
            let slots = &self.slots;
            slots.audit().unwrap();
            let occupied: BTreeSet<u32> = self.live.iter().map(|handle| handle.slot).collect();
            assert_eq!([slots.len(), occupied.len()], [self.live.len(); 2], "a slot has two occupants");
            assert_eq!(slots.span(), self.most_live, "the table grew while a slot was free");
            assert!(slots.iter().eq(occupied.iter().copied()));
            assert!(
                self.live.iter().all(|&handle| slots.contains(handle) && slots.handle(handle.slot) == handle)
            );
            assert!(!self.dead.iter().any(|&handle| slots.contains(handle)));
            let is_vacant = |slot: u32| self.vacant.contains(&(slot / PAGE_LEN as u32));
            let span = slots.span() as u32;
            assert!((0..span + 3).all(|slot| slots.holds(slot) == occupied.contains(&slot)));
            assert!((0..span).all(|slot| slots.is_vacant(slot) == is_vacant(slot)));
            assert!(slots.kept_slots().eq((0..span).filter(|&slot| !is_vacant(slot))));
            assert!(!occupied.iter().any(|&slot| is_vacant(slot)));
        }
    }

    #[test]
    fn the_table_agrees_with_plain_collections_through_growth_removal_and_vacating() {
        let mut vacated = 0;
        for seed in 0..6 {
            let (mut model, mut random) = (Modelled::default(), Random::new(seed));
            for _ in 0..40 {
                let most = [4, 40, PAGE_LEN + 2, 6 * PAGE_LEN][random.below(4)];
                let wanted = random.below(most);
                while model.live.len() != wanted {
                    // Mostly towards the goal, so that slots are reused on the way.
                    if model.live.is_empty() || (model.live.len() < wanted) == (random.below(5) > 0) {
                        model.allocate();
                    } else {
                        model.free(random.below(model.live.len()));
                    }
                }
                model.check();
                for _ in 0..random.below(3) {
                    for page in model.slots.vacate() {
                        assert!(model.vacant.insert(page), "page {page} was given up twice");
                        vacated += 1;
                    }
                    model.check();
                }
            }
            (0..model.live.len()).rev().for_each(|place| model.free(place));
            for _ in 0..2 {
                model.vacant.extend(model.slots.vacate());
            }
            model.check();
            assert!(model.slots.kept_slots().count() < PAGE_LEN, "an empty table keeps a whole page");
        }
        assert!(vacated > 20, "only {vacated} pages were given up");
    }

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
