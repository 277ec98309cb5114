//! Records about two shapes that can be reached from either, and that cost a step nothing while they rest.

use std::ops::{Index, IndexMut};

use rockslide_core::{Bits64, Error, Paged, record};

use crate::audit::{are_distinct, ensure};
use crate::state::{NO_SLOT, Slots, state};

record! {
    /// What is known about two shapes.
    pub(crate) struct Tie {
        pub shapes: [u32; 2],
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

impl Tie {
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// Which of its shapes this is.
    #[inline]
    fn side(&self, shape: u32) -> usize {
        usize::from(self.shapes[1] == shape)
    }
}

record! {
    /// The ties of one shape. `first` means nothing if there are none.
    struct List { first: u32, len: u32 }
}

/// What a sweep does with an active tie.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fate {
    Stays,
    Rests,
    Cut,
}

state! {
    /// At most one tie for each two shapes.
    pub(crate) struct Ties {
        ids: Slots,
        ties: Paged<Tie>,
        /// By shape, and only as long as it has to be.
        lists: Paged<List>,
        /// The ties that do not rest.
        active: Vec<u32>,
    }
}

impl Ties {
    /// Whether there is any tie.
    #[inline]
    pub fn any(&self) -> bool {
        self.ids.len() > 0
    }

    /// The ties that a step looks at. After a [`Self::sweep`], none of them is cut.
    pub fn active(&self) -> &[u32] {
        &self.active
    }

    #[inline]
    fn list(&self, shape: u32) -> List {
        self.lists.get(shape).copied().unwrap_or_default()
    }

    /// The ties of a shape.
    pub fn of(&self, shape: u32) -> impl Iterator<Item = u32> {
        let List { first, len } = self.list(shape);
        (0..len).scan(first, move |tie, _| Some(std::mem::replace(tie, self.after(*tie, shape))))
    }

    /// Any tie of a shape.
    #[inline]
    pub fn first_of(&self, shape: u32) -> Option<u32> {
        self.of(shape).next()
    }

    /// Calls `visit` with each tie of a shape. It may cut that tie.
    #[inline]
    pub fn for_each_of(&mut self, shape: u32, mut visit: impl FnMut(&mut Self, u32)) {
        let List { first: mut tie, len } = self.list(shape);
        for _ in 0..len {
            let next = self.after(tie, shape);
            visit(self, std::mem::replace(&mut tie, next));
        }
    }

    fn after(&self, tie: u32, shape: u32) -> u32 {
        self[tie].next[self[tie].side(shape)]
    }

    /// The tie between two shapes, in either order.
    pub fn find(&self, [a, b]: [u32; 2]) -> Option<u32> {
        let (searched, other) = if self.list(a).len <= self.list(b).len { (a, b) } else { (b, a) };
        self.of(searched).find(|&tie| self[tie].shapes.contains(&other))
    }

    /// Makes an active tie between two shapes that have none.
    pub fn tie(&mut self, shapes: [u32; 2]) -> u32 {
        let tie = self.ids.allocate().slot;
        self.ties.grow_to(self.ids.span());
        self.lists.grow_to(shapes[0].max(shapes[1]) as usize + 1);
        let next = shapes.map(|shape| {
            let List { first, len } = self.lists[shape];
            self.lists[shape] = List { first: tie, len: len + 1 };
            if len == 0 {
                return NO_SLOT;
            }
            let side = self[first].side(shape);
            self[first].previous[side] = tie;
            first
        });
        self[tie] = Tie { shapes, status: ACTIVE, previous: [NO_SLOT; 2], next, ..Tie::default() };
        self.active.push(tie);
        tie
    }

    /// Takes a tie off its shapes.
    pub fn cut(&mut self, tie: u32) {
        self.activate(tie, 0);
        self.unlink(tie);
    }

    fn unlink(&mut self, tie: u32) {
        self[tie].status = CUT;
        let Tie { shapes, previous, next, .. } = self[tie];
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

    /// Has steps look at a tie, and sets some of its flags.
    pub fn activate(&mut self, tie: u32, flags: u32) {
        if self[tie].status == RESTING {
            self[tie].status = ACTIVE;
            self.active.push(tie);
        }
        if self[tie].flags & flags != flags {
            self[tie].flags |= flags;
        }
    }

    /// Does [`Self::activate`] for each tie of a shape.
    #[inline]
    pub fn activate_all(&mut self, shape: u32, flags: u32) {
        self.for_each_of(shape, |ties, tie| ties.activate(tie, flags));
    }

    /// Clears some flags of the active ties, and sets others.
    pub fn change_flags(&mut self, clear: u32, set: u32) {
        self.active.iter().for_each(|&tie| self.ties[tie].flags = self.ties[tie].flags & !clear | set);
    }

    /// Frees the ties that were cut, and offers the other active ones, in order, to `fate`.
    pub fn sweep(&mut self, mut fate: impl FnMut(&Tie) -> Fate) {
        let mut active = std::mem::take(&mut self.active);
        active.retain(|&tie| {
            match (self[tie].status != CUT).then(|| fate(&self[tie])) {
                Some(Fate::Stays) => return true,
                Some(Fate::Rests) => self[tie].status = RESTING,
                Some(Fate::Cut) => self.unlink(tie),
                None => {}
            }
            if self[tie].status == CUT {
                self.ids.free(tie);
            }
            false
        });
        self.active = active;
    }
}

impl Ties {
    /// Checks the lists, and that each tie that is not cut is between two shapes that pass a test.
    pub fn audit(&self, is_shape: impl Fn(u32) -> bool) -> Result<(), Error> {
        self.ids.audit()?;
        ensure!(self.ties.len() == self.ids.span(), "the ties do not match their ids");
        let is_active = |&tie: &u32| self.ids.holds(tie) && [ACTIVE, CUT].contains(&self[tie].status);
        ensure!(
            self.active.iter().all(is_active)
                && are_distinct(&self.active)
                && self.ids.iter().filter(|&tie| self[tie].status != RESTING).count() == self.active.len(),
            "the list of active ties is wrong"
        );
        let is_linked = |tie: u32| self.ids.holds(tie) && self[tie].status != CUT;
        let linked = || self.ids.iter().filter(|&tie| is_linked(tie)).map(|tie| self[tie].shapes);
        ensure!(
            linked().all(|[a, b]| a != b && is_shape(a) && is_shape(b))
                && are_distinct(linked().map(|[a, b]| [a.min(b), a.max(b)])),
            "a tie is not between two shapes of its own"
        );
        let mut ends = 0;
        for (shape, list) in (0..).zip(self.lists.iter()).filter(|(_, list)| list.len > 0) {
            let (mut previous, mut tie) = (NO_SLOT, list.first);
            // Each tie names the one before it, so a list cannot loop.
            for _ in 0..list.len {
                ensure!(
                    is_linked(tie)
                        && self[tie].shapes.contains(&shape)
                        && self[tie].previous[self[tie].side(shape)] == previous,
                    "the list of the ties of shape {shape} is broken"
                );
                (previous, tie) = (tie, self.after(tie, shape));
                ends += 1;
            }
            ensure!(tie == NO_SLOT, "the list of the ties of shape {shape} ends elsewhere");
        }
        ensure!(ends == 2 * linked().count(), "a tie is missing from the list of its shape");
        Ok(())
    }
}

impl Index<u32> for Ties {
    type Output = Tie;
    #[inline]
    fn index(&self, tie: u32) -> &Tie {
        &self.ties[tie]
    }
}

impl IndexMut<u32> for Ties {
    #[inline]
    fn index_mut(&mut self, tie: u32) -> &mut Tie {
        &mut self.ties[tie]
    }
}
