//! Listing the pairs that moves and edits bring about.

use rockslide_core::Dim;
use rockslide_jobs::{PerWorker, Team};

use crate::found::{Found, Room, shapes_of};
use crate::meetings::Wanted;
use crate::moves::Move;
use crate::node::{bytes_of, make_room};
use crate::phase::{BroadPhase, Scratch};
use crate::search::Search;
use crate::sector::WorldBox;
use crate::sort::radix_sort;
use crate::tier::{Tier, Tiers};

/// Leaves in a block of parallel work: a few microseconds.
const LEAF_BLOCK: usize = 32;
/// Still seekers in a block of parallel work.
const SEEKER_BLOCK: usize = 256;
/// Wear, in rebuilds, at which a rebuild cannot wait for the next step: the shapes have scattered, and
/// searching the old tree could take quadratic time.
const SCATTERED: f64 = 4.0;

/// Pairs on their way from the workers to the caller.
#[derive(Default)]
pub(crate) struct Finds {
    by_worker: PerWorker<Found>,
    all: Vec<u64>,
    spare: Vec<u64>,
    /// The memory in `by_worker`, which cannot be inspected through a shared reference.
    worker_bytes: usize,
}

impl Finds {
    /// Ends a search. If it found too many pairs, drops them all and returns false.
    fn fit(&mut self, room: &Room<'_>) -> bool {
        let count = |by_worker: &mut PerWorker<Found>| {
            let sums = |(kept, all), found: &mut Found| {
                (kept + found.pairs.len(), all + found.pairs.len() + found.dropped)
            };
            by_worker.iter_mut().fold((0, 0), sums)
        };
        if count(&mut self.by_worker).0 > room.pairs {
            self.by_worker.iter_mut().for_each(|found| found.sift(room));
        }
        let (kept, all) = count(&mut self.by_worker);
        let fits = room.holds(kept, all);
        for found in self.by_worker.iter_mut() {
            let pairs = std::mem::take(&mut found.pairs);
            *found = Found { pairs: if fits { pairs } else { Vec::new() }, ..Found::default() };
        }
        fits
    }

    /// Replaces `out` with the sorted, distinct pairs.
    fn deliver(&mut self, team: &Team, out: &mut Vec<[u32; 2]>) {
        self.all.clear();
        self.by_worker.iter_mut().for_each(|found| self.all.append(&mut found.pairs));
        // Any worker may find all the pairs of the next step, and must not have to allocate for them.
        self.by_worker.iter_mut().for_each(|found| make_room(&mut found.pairs, self.all.len().min(1 << 16)));
        self.worker_bytes = self.by_worker.iter_mut().map(|found| bytes_of(&found.pairs)).sum();
        radix_sort(team, &mut self.all, u64::MAX, &mut self.spare);
        self.all.dedup();
        out.clear();
        out.extend(self.all.iter().copied().map(shapes_of));
    }

    pub fn memory_bytes(&self) -> usize {
        self.worker_bytes + bytes_of(&self.all) + bytes_of(&self.spare)
    }
}

impl<D: Dim> BroadPhase<D> {
    /// Applies the moves, and replaces `out` with the pairs that overlap now and did not before.
    ///
    /// Each pair is `[lower, higher]` and appears once, in sorted order. Shapes of one body never pair.
    /// A move of a shape that is not in the moving tier is ignored. If there is no room for the pairs, none is
    /// listed and the result is false.
    pub fn move_shapes(
        &mut self,
        team: &Team,
        moves: &[Vec<Move<D>>],
        room: Room<'_>,
        out: &mut Vec<[u32; 2]>,
    ) -> bool {
        if moves.iter().all(Vec::is_empty) {
            out.clear();
            return true;
        }
        let (tree, Scratch { mover, marks, .. }) =
            (&mut self.trees[Tier::Moving as usize], &mut self.scratch);
        mover.apply(team, moves, &mut self.directory, tree, marks);
        if self.tree(Tier::Moving).has_lost(SCATTERED) {
            self.scratch.marks.lift(&self.trees[Tier::Moving as usize]);
            self.rebuild_moving(team);
            let place_of = |shape| self.directory.find_mover(shape);
            self.scratch.marks.lower(&self.trees[Tier::Moving as usize], place_of);
        }
        self.scratch.marks.round_up(&self.trees[Tier::Moving as usize]);
        self.search_marked(team, Wanted::New, room);
        let fits = self.scratch.finds.fit(&room);
        self.scratch.finds.deliver(team, out);
        if !self.scratch.mover.migrants.is_empty() {
            out.retain(|&[a, b]| {
                !self.before_move(a).zip(self.before_move(b)).is_some_and(|(a, b)| a.overlaps(b))
            });
        }
        self.scratch.marks.clear();
        fits
    }

    /// The bounds that a shape had before the moves that are marked.
    fn before_move(&self, shape: u32) -> Option<WorldBox<D>> {
        let (Scratch { mover, marks, .. }, (tier, place)) = (&self.scratch, self.directory.find(shape)?);
        let (mut bounds, leaf) = (self.tree(tier).bounds_at(place), place.node() as usize);
        if tier == Tier::Moving && marks.lanes[leaf] != 0 {
            bounds.local = marks.before[leaf].get(place.lane());
        }
        mover.migrated_from(shape).or(Some(bounds))
    }

    /// Replaces `out` with every overlap between one of `shapes` and any other shape, where at least one of
    /// the two is in the moving tier. The order and the result are those of [`Self::move_shapes`].
    pub fn seek(&mut self, team: &Team, shapes: &[u32], room: Room<'_>, out: &mut Vec<[u32; 2]>) -> bool {
        let fits = self.search_around(team, shapes, room);
        self.scratch.finds.deliver(team, out);
        fits
    }

    /// What [`Self::seek`] would return.
    pub fn has_room(&mut self, team: &Team, shapes: &[u32], room: Room<'_>) -> bool {
        let fits = self.search_around(team, shapes, room);
        self.scratch.finds.by_worker.iter_mut().for_each(|found| found.pairs.clear());
        fits
    }

    fn search_around(&mut self, team: &Team, shapes: &[u32], room: Room<'_>) -> bool {
        let (tree, marks) = (&self.trees[Tier::Moving as usize], &mut self.scratch.marks);
        if shapes.is_empty() || tree.len == 0 {
            return true;
        }
        marks.prepare(tree);
        for place in shapes.iter().filter_map(|&shape| self.directory.find_mover(shape)) {
            marks.mark(place, &tree.nodes[place.node()].boxes);
        }
        marks.leaves.sort_unstable();
        self.search_marked(team, Wanted::All, room);
        self.scratch.marks.clear();
        team.for_each(shapes.len().div_ceil(SEEKER_BLOCK), |block, worker| {
            let mut found = self.scratch.finds.by_worker.get(worker);
            for &shape in shapes[block * SEEKER_BLOCK..].iter().take(SEEKER_BLOCK) {
                if let Some((bounds, Tier::Fixed | Tier::Resting)) = self.get(shape) {
                    self.overlapping(bounds, Tiers::MOVING, |other| {
                        found.add(&self.directory, shape, other);
                        found.keep_within(&room);
                        !found.is_full
                    });
                }
            }
        });
        self.scratch.finds.fit(&room)
    }

    /// Finds the pairs of the marked shapes.
    fn search_marked(&mut self, team: &Team, wanted: Wanted, room: Room<'_>) {
        let Self { simd, trees, directory, scratch: Scratch { marks, finds, .. } } = self;
        finds.by_worker.prepare(team);
        team.for_each(marks.leaves.len().div_ceil(LEAF_BLOCK), |block, worker| {
            let rest = &marks.leaves[block * LEAF_BLOCK..];
            let (leaves, found) = (&rest[..rest.len().min(LEAF_BLOCK)], &mut *finds.by_worker.get(worker));
            if !found.is_full {
                simd.run(Search { trees, directory, marks, wanted, leaves, room, found });
            }
        });
    }
}
