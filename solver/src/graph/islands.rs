//! Finding the sets of awake bodies that constraints join.

use crate::{Links, TABLES, Tag};

/// The islands of the awake bodies, by union-find. Finding them afresh costs a few nanoseconds a
/// constraint, and unlike merging and splitting them it needs no lists of neighbours.
#[derive(Default)]
pub struct Islands {
    /// After `find`: the lowest row of each body's island.
    roots: Vec<u32>,
}

impl Islands {
    /// Finds the islands of `bodies` awake bodies.
    pub fn find(&mut self, bodies: usize, links: &[Links<'_>; TABLES], tags: [&[Tag]; TABLES]) {
        self.find_among(bodies, links, tags, |_| true);
    }

    /// Finds the islands that are left when only the bodies in rows that `joins` can be joined.
    pub fn find_among(
        &mut self,
        bodies: usize,
        links: &[Links<'_>; TABLES],
        tags: [&[Tag]; TABLES],
        joins: impl Fn(usize) -> bool,
    ) {
        self.roots.clear();
        self.roots.extend(0..bodies as u32);
        let parents = self.roots.as_mut_slice();
        for (links, tags) in links.iter().zip(tags) {
            for (index, tag) in tags.iter().enumerate() {
                let [a, b] = links.ends_of(index);
                if tag.is_used()
                    && a.index().max(b.index()) < parents.len()
                    && joins(a.index())
                    && joins(b.index())
                {
                    unite(parents, a.index(), b.index());
                }
            }
        }
        // A parent is never above its child, so one ascending pass flattens every tree.
        for row in 0..bodies {
            parents[row] = parents[parents[row] as usize];
        }
    }

    /// The lowest row of each body's island.
    pub fn roots(&self) -> &[u32] {
        &self.roots
    }
}

/// Rem's algorithm: climbs both paths at once and splices the higher onto the lower.
#[inline(always)]
fn unite(parents: &mut [u32], mut a: usize, mut b: usize) {
    while parents[a] != parents[b] {
        if parents[a] < parents[b] {
            (a, b) = (b, a);
        }
        let above = parents[a] as usize;
        parents[a] = parents[b];
        a = above;
    }
}
