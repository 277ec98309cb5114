//! Records about two shapes that can be reached from either, and that cost a step nothing while they rest.

use std::ops::{Index, IndexMut};

use rockslide_core::{Bits64, Error, Paged, ShapeId, record};

use crate::check::{are_distinct, ensure};
use crate::store::{Both, BySlot, NO_SLOT, ShapeSlot, Slots, state};

record! {
    /// What is known about two shapes.
    pub(crate) struct PairEntry {
        pub shapes: Both<ShapeId>,
        /// The owner's bits.
        pub flags: u32,
        /// The owner's number.
        pub tag: Bits64,
        /// [`RESTING`], [`ACTIVE`] or [`CUT`].
        status: u32,
        /// Its neighbours in the list of each shape.
        previous: [u32; 2],
        next: [u32; 2],
    }
}

const RESTING: u32 = 0;
const ACTIVE: u32 = 1;
/// In no shape's list, and waiting for the next sweep to free its slot.
const CUT: u32 = 2;

impl PairEntry {
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Which of its shapes this is.
    #[inline]
    fn side(&self, shape: ShapeSlot) -> usize {
        usize::from(self.shapes[1] == shape)
    }
}

record! {
    /// The pairs of one shape. `first` means nothing if there are none.
    struct List { first: u32, len: u32 }
}

/// What a sweep does with an active pair.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Stays,
    Rests,
    Cut,
}

state! {
    /// At most one pair for each two shapes.
    pub(crate) struct PairSet {
        ids: Slots,
        entries as "ties": Paged<PairEntry>,
        /// By shape, and only as long as it has to be.
        lists: BySlot<ShapeId, List>,
        /// The pairs that do not rest.
        active: Vec<u32>,
    }
}

impl PairSet {
    /// Whether there is any pair.
    #[inline]
    pub fn any(&self) -> bool {
        self.ids.len() > 0
    }

    /// The pairs that a step looks at. After a [`Self::sweep`], none of them is cut.
    pub fn active(&self) -> &[u32] {
        &self.active
    }

    #[inline]
    fn list(&self, shape: ShapeSlot) -> List {
        self.lists.get(shape).copied().unwrap_or_default()
    }

    /// The pairs of a shape.
    pub fn of(&self, shape: ShapeSlot) -> impl Iterator<Item = u32> {
        let List { first, len } = self.list(shape);
        (0..len).scan(first, move |pair, _| Some(std::mem::replace(pair, self.after(*pair, shape))))
    }

    /// Any pair of a shape.
    #[inline]
    pub fn first_of(&self, shape: ShapeSlot) -> Option<u32> {
        self.of(shape).next()
    }

    /// Calls `visit` with each pair of a shape. It may cut that pair.
    #[inline]
    pub fn for_each_of(&mut self, shape: ShapeSlot, mut visit: impl FnMut(&mut Self, u32)) {
        let List { first: mut pair, len } = self.list(shape);
        for _ in 0..len {
            let next = self.after(pair, shape);
            visit(self, std::mem::replace(&mut pair, next));
        }
    }

    fn after(&self, pair: u32, shape: ShapeSlot) -> u32 {
        self[pair].next[self[pair].side(shape)]
    }

    /// The pair between two shapes, in either order.
    pub fn find(&self, [a, b]: [ShapeSlot; 2]) -> Option<u32> {
        let (searched, other) = if self.list(a).len <= self.list(b).len { (a, b) } else { (b, a) };
        self.of(searched).find(|&pair| self[pair].shapes.contains(&other))
    }

    /// Makes an active pair between two shapes that have none.
    pub fn insert(&mut self, shapes: [ShapeSlot; 2]) -> u32 {
        let pair = self.ids.allocate().slot;
        self.entries.grow_to(self.ids.span());
        self.lists.grow_to((shapes[0].max(shapes[1])).index() + 1);
        let next = shapes.map(|shape| {
            let List { first, len } = self.lists[shape];
            self.lists[shape] = List { first: pair, len: len + 1 };
            if len == 0 {
                return NO_SLOT;
            }
            let side = self[first].side(shape);
            self[first].previous[side] = pair;
            first
        });
        self[pair] = PairEntry {
            shapes: Both(shapes),
            status: ACTIVE,
            previous: [NO_SLOT; 2],
            next,
            ..PairEntry::default()
        };
        self.active.push(pair);
        pair
    }

    /// Takes a pair off its shapes.
    pub fn cut(&mut self, pair: u32) {
        self.activate(pair, 0);
        self.unlink(pair);
    }

    fn unlink(&mut self, pair: u32) {
        self[pair].status = CUT;
        let PairEntry { shapes, previous, next, .. } = self[pair];
        for ((shape, previous), next) in shapes.into_iter().zip(previous).zip(next) {
            self.lists[shape].len -= 1;
            if previous == NO_SLOT {
                self.lists[shape].first = next;
            } else {
                let side = self[previous].side(shape);
                self[previous].next[side] = next;
            }
            if next != NO_SLOT {
                let side = self[next].side(shape);
                self[next].previous[side] = previous;
            }
        }
    }

    /// Has steps look at a pair, and sets some of its flags.
    pub fn activate(&mut self, pair: u32, flags: u32) {
        if self[pair].status == RESTING {
            self[pair].status = ACTIVE;
            self.active.push(pair);
        }
        if self[pair].flags & flags != flags {
            self[pair].flags |= flags;
        }
    }

    /// Does [`Self::activate`] for each pair of a shape.
    #[inline]
    pub fn activate_all(&mut self, shape: ShapeSlot, flags: u32) {
        self.for_each_of(shape, |set, pair| set.activate(pair, flags));
    }

    /// Clears some flags of the active pairs, and sets others.
    pub fn change_flags(&mut self, clear: u32, set: u32) {
        self.active
            .iter()
            .for_each(|&pair| self.entries[pair].flags = self.entries[pair].flags & !clear | set);
    }

    /// Frees the pairs that were cut, and offers the other active ones, in order, to `fate`.
    pub fn sweep(&mut self, mut fate: impl FnMut(&PairEntry) -> Fate) {
        let mut active = std::mem::take(&mut self.active);
        active.retain(|&pair| {
            match (self[pair].status != CUT).then(|| fate(&self[pair])) {
                Some(Fate::Stays) => return true,
                Some(Fate::Rests) => self[pair].status = RESTING,
                Some(Fate::Cut) => self.unlink(pair),
                None => {}
            }
            if self[pair].status == CUT {
                self.ids.free(pair);
            }
            false
        });
        self.active = active;
    }
}

impl PairSet {
    /// Gives up the pages that have long been free.
    pub fn vacate(&mut self) {
        let pages = self.ids.vacate();
        pages.iter().for_each(|&page| self.entries.clear_page(page));
        if !pages.is_empty() {
            self.lists.clear_pages_where(|list| list.len == 0);
        }
    }

    /// Checks the lists, and that each pair that is not cut is between two shapes that pass a test.
    pub fn audit(&self, is_shape: impl Fn(ShapeSlot) -> bool) -> Result<(), Error> {
        self.ids.audit()?;
        ensure!(self.entries.len() == self.ids.span(), "the pairs do not match their ids");
        let is_active = |&pair: &u32| self.ids.holds(pair) && [ACTIVE, CUT].contains(&self[pair].status);
        ensure!(
            self.active.iter().all(is_active)
                && are_distinct(&self.active)
                && self.ids.iter().filter(|&pair| self[pair].status != RESTING).count() == self.active.len(),
            "the list of active pairs is wrong"
        );
        let is_linked = |pair: u32| self.ids.holds(pair) && self[pair].status != CUT;
        let linked = || self.ids.iter().filter(|&pair| is_linked(pair)).map(|pair| *self[pair].shapes);
        ensure!(
            linked().all(|[a, b]| a != b && is_shape(a) && is_shape(b))
                && are_distinct(linked().map(|[a, b]| [a.min(b), a.max(b)])),
            "a pair is not between two shapes of its own"
        );
        let mut ends = 0;
        for (shape, list) in self.lists.entries().filter(|(_, list)| list.len > 0) {
            let (mut previous, mut pair) = (NO_SLOT, list.first);
            // Each pair names the one before it, so a list cannot loop.
            for _ in 0..list.len {
                ensure!(
                    is_linked(pair)
                        && self[pair].shapes.contains(&shape)
                        && self[pair].previous[self[pair].side(shape)] == previous,
                    "the list of the pairs of shape {shape} is broken"
                );
                (previous, pair) = (pair, self.after(pair, shape));
                ends += 1;
            }
            ensure!(pair == NO_SLOT, "the list of the pairs of shape {shape} ends elsewhere");
        }
        ensure!(ends == 2 * linked().count(), "a pair is missing from the list of its shape");
        Ok(())
    }
}

impl Index<u32> for PairSet {
    type Output = PairEntry;
    #[inline]
    fn index(&self, pair: u32) -> &PairEntry {
        &self.entries[pair]
    }
}

impl IndexMut<u32> for PairSet {
    #[inline]
    fn index_mut(&mut self, pair: u32) -> &mut PairEntry {
        &mut self.entries[pair]
    }
}
