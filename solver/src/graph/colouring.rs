//! Colouring: no two constraints of a colour share a dynamic body, so they can be solved at once.
//!
//! A constraint keeps its colour from step to step, which keeps the order of solving steady. The stored
//! colour is checked here and never believed, so removing a constraint needs no bookkeeping, and no
//! stored value can make two threads write one body.

use super::partition::Node;
use super::{Entry, Item, Links, TABLES, Tag};

/// The number of colours.
pub(super) const COLOURS: u32 = u32::BITS;
/// Stands for "no colour was free". Such constraints are solved one by one.
pub(super) const OVERFLOW: u32 = COLOURS;
/// Constraints between two dynamic bodies leave the last colours free.
const BETWEEN_DYNAMIC: u32 = u32::MAX >> 4;

/// Colours every constraint and lists it in `entries`, in table order. `waiting` is scratch.
pub(super) fn colour(
    nodes: &mut [Node],
    links: &[Links<'_>; TABLES],
    tags: [&mut [Tag]; TABLES],
    entries: &mut Vec<Entry>,
    waiting: &mut Vec<u32>,
) {
    let at_rest = nodes.len() - 1;
    entries.clear();
    waiting.clear();
    for (table, (links, tags)) in links.iter().zip(&tags).enumerate() {
        entries.reserve(tags.len());
        for (index, &tag) in tags.iter().enumerate().filter(|(_, tag)| tag.is_used()) {
            let [a, b] = links.ends_of(index).map(|end| end.index().min(at_rest));
            let (node_a, node_b) = (nodes[a], nodes[b]);
            let kept = 1u32.checked_shl(tag.colour()).unwrap_or(0) & !(node_a.colours | node_b.colours);
            if kept == 0 {
                waiting.push(entries.len() as u32);
            }
            nodes[a].colours = node_a.colours | kept & node_a.exclusive;
            nodes[b].colours = node_b.colours | kept & node_b.exclusive;
            entries.push(Entry {
                item: Item::new(table, index),
                places: [node_a.place, node_b.place],
                batch: Entry::batch_of(tag),
                group: node_a.group.max(node_b.group) as u16,
            });
        }
    }

    for &waiter in waiting.iter() {
        let entry = &mut entries[waiter as usize];
        let (table, index) = (entry.item.table(), entry.item.index());
        let [a, b] = links[table].ends_of(index).map(|end| end.index().min(at_rest));
        let free = !(nodes[a].colours | nodes[b].colours);
        // What holds a body against the unmovable is solved last, so that it has the last word.
        let colour = if nodes[a].exclusive & nodes[b].exclusive != 0 {
            (free & BETWEEN_DYNAMIC).trailing_zeros()
        } else {
            free.checked_ilog2().unwrap_or(OVERFLOW)
        };
        for end in [a, b] {
            nodes[end].colours |= 1u32.checked_shl(colour).unwrap_or(0) & nodes[end].exclusive;
        }
        let tag = &mut tags[table][index];
        tag.set_colour(colour);
        entry.batch = Entry::batch_of(*tag);
    }
}
