//! Which bodies a restore moves.

use rockslide_core::{BodyId, PAGE_LEN, Paged};

use super::Rigid;
use crate::rigid::body::Bodies;
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};

impl<D: Space> Rigid<D> {
    /// Adds the bodies of another state that are elsewhere in this world, or not in it, in no set order.
    /// It costs what is awake, and the pages that the two do not share.
    pub fn bodies_moved_by(&self, other: &Self, out: &mut Vec<BodyId>) {
        let (old, new) = (&self.bodies, &other.bodies);
        for (row, label) in new.awake.labels.iter().enumerate() {
            let is_in_place = match old.awake.labels.get(row) {
                Some(old_label) if old_label.handle == label.handle => {
                    old.awake_placement(BodyRow::new(row)) == new.awake_placement(BodyRow::new(row))
                }
                _ => is_in_place(old, new, label.slot()),
            };
            if !is_in_place {
                out.push(BodyId(label.handle));
            }
        }
        // Spawning, despawning, waking, sleeping and placing at rest each write one of these columns.
        let span = new.ids.span() as u32;
        for first in (0..span).step_by(PAGE_LEN) {
            if !(share_page(&old.rest, &new.rest, first) && share_page(&old.indices, &new.indices, first)) {
                let at_rest = (first..span.min(first + PAGE_LEN as u32))
                    .map(BodySlot::new)
                    .filter(|&slot| new.ids.is_occupied(slot) && new.row(slot).is_none());
                let moved = at_rest.filter(|&slot| !is_in_place(old, new, slot));
                out.extend(moved.map(|slot| BodyId(new.ids.handle(slot))));
            }
        }
    }
}

fn is_in_place<D: Space>(old: &Bodies<D>, new: &Bodies<D>, slot: BodySlot) -> bool {
    old.ids.contains(new.ids.handle(slot)) && old.placement(slot) == new.placement(slot)
}

fn share_page<T>(old: &Paged<T>, new: &Paged<T>, index: u32) -> bool {
    old.get(index).is_some_and(|item| std::ptr::eq(item, &new[index]))
}
