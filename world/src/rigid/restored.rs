//! Which bodies a restore moves or removes.

use rockslide_core::{BodyId, PAGE_LEN, Paged};

use super::Rigid;
use crate::rigid::body::Bodies;
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};

impl<D: Space> Rigid<D> {
    /// Adds the bodies of another state that are elsewhere in this world or not in it, and to the second list those of
    /// this world that the other lacks, in no set order. It costs what is awake, and the pages that the two do not share.
    pub fn bodies_changed_by(&self, other: &Self, [moved, removed]: [&mut Vec<BodyId>; 2]) {
        let (old, new) = (&self.bodies, &other.bodies);
        let shares_row = |row: usize| {
            let [old, new] = [old, new].map(|bodies| bodies.awake.labels.get(row).map(|label| label.handle));
            old.zip(new).is_some_and(|(old, new)| (old.slot, old.generation) == (new.slot, new.generation))
        };
        for (row, label) in new.awake.labels.iter().enumerate() {
            let is_in_place = match shares_row(row) {
                // Nearly all have moved, which one coordinate tells.
                true => {
                    old.awake.positions[row].axis(0).to_bits() == new.awake.positions[row].axis(0).to_bits()
                        && old.awake_placement(BodyRow::new(row)) == new.awake_placement(BodyRow::new(row))
                }
                false => is_in_place(old, new, label.slot()),
            };
            moved.extend((!is_in_place).then_some(BodyId(label.handle)));
        }
        for (row, label) in old.awake.labels.iter().enumerate() {
            removed.extend(
                (!shares_row(row) && !new.ids.contains(label.handle)).then_some(BodyId(label.handle)),
            );
        }

        // Spawning, despawning, waking, sleeping and placing at rest each write one of these columns.
        for first in (0..new.ids.span().max(old.ids.span()) as u32).step_by(PAGE_LEN) {
            if !(share_page(&old.rest, &new.rest, first) && share_page(&old.indices, &new.indices, first)) {
                moved.extend(at_rest(new, first).filter(|&id| !is_in_place(old, new, BodySlot::of(id))));
                removed.extend(at_rest(old, first).filter(|id| !new.ids.contains(id.0)));
            }
        }
    }
}

/// The bodies of a page that are not awake.
fn at_rest<D: Space>(bodies: &Bodies<D>, first: u32) -> impl Iterator<Item = BodyId> {
    (first..(bodies.ids.span() as u32).min(first + PAGE_LEN as u32))
        .map(BodySlot::new)
        .filter(|&slot| bodies.ids.is_occupied(slot) && bodies.row(slot).is_none())
        .map(|slot| BodyId(bodies.ids.handle(slot)))
}

fn is_in_place<D: Space>(old: &Bodies<D>, new: &Bodies<D>, slot: BodySlot) -> bool {
    old.ids.contains(new.ids.handle(slot)) && old.placement(slot) == new.placement(slot)
}

fn share_page<T>(old: &Paged<T>, new: &Paged<T>, index: u32) -> bool {
    old.get(index).zip(new.get(index)).is_some_and(|(old, new)| std::ptr::eq(old, new))
}
