//! Search trees over the long lists of slots that one owner has, such as the shapes of a compound.
//!
//! Each is a treap (Seidel and Aragon) whose priorities are a hash of the slot. Its form so depends only on which
//! slots it holds, and so does a sum along it. That lets a tree be built when it is first needed, and never stored.

use rockslide_core::Paged;

use crate::store::NO_SLOT;

/// A list of up to this many items is quicker to walk than to index.
pub(crate) const SHORT_LIST: usize = 32;

/// The trees of all owners. An item is in at most one.
#[derive(Default)]
pub(crate) struct Treaps {
    /// By owner: one more than its root, or zero if it has no tree.
    roots: Paged<u32>,
    /// By item: the roots of the lower and the higher items beneath it, or `NO_SLOT`.
    children: Paged<[u32; 2]>,
}

crate::store::heap::heap!(Treaps { roots children });

impl Clone for Treaps {
    fn clone(&self) -> Self {
        Self { roots: self.roots.clone(), children: self.children.clone() }
    }

    fn clone_from(&mut self, source: &Self) {
        self.roots.clone_from(&source.roots);
        self.children.clone_from(&source.children);
    }
}

/// Is told each item whose subtree has changed, with its children, from the leaves up.
pub(crate) type Changed<'a> = &'a mut dyn FnMut(u32, [u32; 2]);

/// MurmurHash3's finalizer, which gives no two items the same priority.
fn priority(item: u32) -> u32 {
    let mixed = (item ^ item >> 16).wrapping_mul(0x85EB_CA6B);
    let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xC2B2_AE35);
    mixed ^ mixed >> 16
}

impl Treaps {
    pub fn root(&self, owner: u32) -> Option<u32> {
        self.roots.get(owner)?.checked_sub(1)
    }

    fn set_root(&mut self, owner: u32, root: u32) {
        self.roots.grow_to(owner as usize + 1);
        self.roots[owner] = root.wrapping_add(1);
    }

    /// Drops an owner's tree, if it has one.
    pub fn forget(&mut self, owner: u32) {
        if self.root(owner).is_some() {
            self.set_root(owner, NO_SLOT);
        }
    }

    /// Gives an owner the tree of some ascending items, in linear time.
    pub fn build(&mut self, owner: u32, items: impl Iterator<Item = u32>, changed: Changed) {
        let root = self.build_below(&mut items.peekable(), u32::MAX, changed);
        self.set_root(owner, root);
    }

    fn build_below(
        &mut self,
        items: &mut std::iter::Peekable<impl Iterator<Item = u32>>,
        ceiling: u32,
        changed: Changed,
    ) -> u32 {
        let mut lower = NO_SLOT;
        while let Some(item) = items.next_if(|&item| priority(item) <= ceiling) {
            let higher = self.build_below(items, priority(item), changed);
            lower = self.hang(item, [lower, higher], changed);
        }
        lower
    }

    /// The highest item of an owner's tree that is below this one, or `NO_SLOT`.
    pub fn before(&self, owner: u32, item: u32) -> u32 {
        let (mut node, mut best) = (self.root(owner).unwrap_or(NO_SLOT), NO_SLOT);
        while node != NO_SLOT {
            best = if node < item { node } else { best };
            node = self.children[node][usize::from(node < item)];
        }
        best
    }

    /// Puts an item in an owner's tree, if that has one. For an item that is in it, only tells of a change.
    pub fn insert(&mut self, owner: u32, item: u32, changed: Changed) {
        self.edit(owner, item, changed, |trees, node, changed| {
            let children = if node == item { trees.children[item] } else { trees.split(node, item, changed) };
            trees.hang(item, children, changed)
        });
    }

    /// Takes an item out of an owner's tree, if that has one.
    pub fn remove(&mut self, owner: u32, item: u32, changed: Changed) {
        self.edit(owner, item, changed, |trees, _, changed| trees.join(trees.children[item], changed));
    }

    /// Replaces the subtree whose root the item is, or would be.
    fn edit(&mut self, owner: u32, item: u32, changed: Changed, replace: impl Replace) {
        if let Some(root) = self.root(owner) {
            let root = self.edit_below(root, item, changed, replace);
            self.set_root(owner, root);
        }
    }

    fn edit_below(&mut self, node: u32, item: u32, changed: Changed, replace: impl Replace) -> u32 {
        if node == NO_SLOT || priority(node) <= priority(item) {
            return replace(self, node, changed);
        }
        let (mut children, side) = (self.children[node], usize::from(node < item));
        children[side] = self.edit_below(children[side], item, changed, replace);
        self.hang(node, children, changed)
    }

    /// Parts a subtree into the items below and above one that it lacks.
    fn split(&mut self, node: u32, item: u32, changed: Changed) -> [u32; 2] {
        if node == NO_SLOT {
            return [NO_SLOT; 2];
        }
        let (mut children, side) = (self.children[node], usize::from(node < item));
        let mut parts = self.split(children[side], item, changed);
        children[side] = parts[1 - side];
        parts[1 - side] = self.hang(node, children, changed);
        parts
    }

    /// Undoes [`Self::split`].
    fn join(&mut self, mut parts: [u32; 2], changed: Changed) -> u32 {
        if parts.contains(&NO_SLOT) {
            return parts[0].min(parts[1]);
        }
        let side = usize::from(priority(parts[1]) > priority(parts[0]));
        let (top, mut children) = (parts[side], self.children[parts[side]]);
        parts[side] = children[1 - side];
        children[1 - side] = self.join(parts, changed);
        self.hang(top, children, changed)
    }

    fn hang(&mut self, item: u32, children: [u32; 2], changed: Changed) -> u32 {
        if self.children.get(item) != Some(&children) {
            self.children.grow_to(item as usize + 1);
            self.children[item] = children;
        }
        changed(item, children);
        item
    }

    /// Blanks a page of items that are in no tree.
    pub fn clear_page(&mut self, page: u32) {
        self.children.clear_page(page);
    }

    /// Blanks a page of owners that are gone.
    pub fn clear_page_of_owners(&mut self, page: u32) {
        self.roots.clear_page(page);
    }
}

/// Makes a new subtree of an old one.
trait Replace: FnOnce(&mut Treaps, u32, Changed) -> u32 {}

impl<F: FnOnce(&mut Treaps, u32, Changed) -> u32> Replace for F {}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rockslide_core::Random;

    use super::*;

    #[test]
    fn any_edits_leave_the_tree_that_a_build_makes() {
        let (mut random, mut edited, mut items) = (Random::new(1), Treaps::default(), BTreeSet::from([500]));
        edited.build(0, items.iter().copied(), &mut |_, _| {});
        for _ in 0..1000 {
            let item = random.below(200) as u32;
            assert_eq!(edited.before(0, item), items.range(..item).next_back().copied().unwrap_or(NO_SLOT));
            if items.insert(item) || random.below(4) == 0 {
                edited.insert(0, item, &mut |_, _| {});
            } else {
                items.remove(&item);
                edited.remove(0, item, &mut |_, _| {});
            }
            let mut built = Treaps::default();
            built.build(0, items.iter().copied(), &mut |item, own| assert_eq!(edited.children[item], own));
            assert_eq!(built.root(0), edited.root(0));
        }
    }
}
