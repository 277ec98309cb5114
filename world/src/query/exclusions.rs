//! A set of bodies that is `Copy`, and yet has no limit.

// The map is only ever looked up, so its order cannot show.
#![allow(clippy::disallowed_types)]

use std::collections::HashMap;
use std::sync::{PoisonError, RwLock};

use crate::store::{BodySlot, NO_SLOT};

/// The newest few body slots of a set. The world's [`Overflow`] keeps any before them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Exclusions {
    /// The newest first, then `NO_SLOT`.
    slots: [BodySlot; 7],
    /// A place in the overflow, or `NO_SLOT`.
    earlier: u32,
}

/// The full [`Exclusions`] that queries have outgrown, each kept once. It is not state.
#[derive(Default)]
pub(crate) struct Overflow(RwLock<(Vec<Exclusions>, HashMap<Exclusions, u32>)>);

impl Overflow {
    /// Exclusive access proves that no query is left to refer to it.
    pub fn clear(&mut self) {
        let (sets, places) = self.0.get_mut().unwrap_or_else(PoisonError::into_inner);
        sets.clear();
        places.clear();
    }

    #[cold]
    fn keep(&self, full: Exclusions) -> u32 {
        let (sets, places) = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        *places.entry(full).or_insert_with(|| {
            sets.push(full);
            sets.len() as u32 - 1
        })
    }

    #[cold]
    fn holds(&self, place: u32, body: BodySlot) -> bool {
        let sets = &self.0.read().unwrap_or_else(PoisonError::into_inner).0;
        std::iter::successors(sets.get(place as usize), |set| sets.get(set.earlier as usize))
            .any(|set| set.slots.contains(&body))
    }
}

impl Exclusions {
    pub const NONE: Self = Self { slots: [BodySlot::NONE; 7], earlier: NO_SLOT };

    #[inline]
    pub fn add(&mut self, body: BodySlot, overflow: &Overflow) {
        if !self.slots.contains(&BodySlot::NONE) {
            *self = Self { earlier: overflow.keep(*self), ..Self::NONE };
        }
        self.slots = std::array::from_fn(|place| if place == 0 { body } else { self.slots[place - 1] });
    }

    #[inline]
    pub fn contains(&self, body: BodySlot, overflow: &Overflow) -> bool {
        self.slots.contains(&body) || (self.earlier != NO_SLOT && overflow.holds(self.earlier, body))
    }
}
