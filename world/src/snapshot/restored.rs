//! Which bodies a restore moves.

use rockslide_core::{BodyId, PAGE_LEN, Paged};

use super::Snapshot;
use crate::body::Bodies;
use crate::{Space, World};

impl<D: Space> World<D> {
    /// Adds the bodies of a snapshot that are elsewhere in this world, or not in it, in no set order.
    /// It costs what is awake, and the pages that the two do not share.
    pub fn bodies_moved_by(&self, snapshot: &Snapshot<D>, out: &mut Vec<BodyId>) {
        let (old, new) = (&self.state.bodies, &snapshot.state.bodies);
        for (row, label) in new.awake.labels.iter().enumerate() {
            let is_in_place = match old.awake.labels.get(row) {
                Some(old_label) if old_label.handle == label.handle => {
                    old.awake_placement(row) == new.awake_placement(row)
                }
                _ => is_in_place(old, new, label.handle.slot),
            };
            if !is_in_place {
                out.push(BodyId(label.handle));
            }
        }
        // Spawning, despawning, waking, sleeping and placing at rest each write one of these columns.
        let span = new.ids.span() as u32;
        for first in (0..span).step_by(PAGE_LEN) {
            if !(share_page(&old.rest, &new.rest, first) && share_page(&old.homes, &new.homes, first)) {
                let at_rest = (first..span.min(first + PAGE_LEN as u32))
                    .filter(|&slot| new.ids.is_occupied(slot) && new.row(slot).is_none());
                let moved = at_rest.filter(|&slot| !is_in_place(old, new, slot));
                out.extend(moved.map(|slot| BodyId(new.ids.handle(slot))));
            }
        }
    }
}

fn is_in_place<D: Space>(old: &Bodies<D>, new: &Bodies<D>, slot: u32) -> bool {
    old.ids.contains(new.ids.handle(slot)) && old.placement(slot) == new.placement(slot)
}

fn share_page<T>(old: &Paged<T>, new: &Paged<T>, index: u32) -> bool {
    old.get(index).is_some_and(|item| std::ptr::eq(item, &new[index]))
}
