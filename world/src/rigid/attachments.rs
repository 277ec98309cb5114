//! Finding the object that a game system has built on a body or a shape, from that body or shape alone.

use rockslide_core::Handle;

use crate::store::{BySlot, Slot};

/// Only as long as it has to be. No object has the generation 0.
pub(super) type Attachments<K> = BySlot<K, Handle>;

impl<K> Attachments<K> {
    pub fn attached(&self, slot: Slot<K>) -> Option<Handle> {
        self.get(slot).copied().filter(|object| object.generation != 0)
    }

    #[inline]
    pub fn attach(&mut self, slot: Slot<K>, object: Option<Handle>) {
        if self.attached(slot) != object {
            self.grow_to(slot.index() + 1);
            self[slot] = object.unwrap_or_default();
        }
    }
}
