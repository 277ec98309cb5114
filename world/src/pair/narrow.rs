//! The narrow phase: colliding the stale pairs in parallel, then moving pairs between tables in order.

use rockslide_collide::{BATCH_LEN, Class, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{Aabb, Manifold, Simd};
use rockslide_jobs::{PerWorker, Team, chunks, each};
use rockslide_solver::{Contact, Frames, TABLES, Tag, Tiered};

use super::contacts::Meeting;
use super::table::ROOM;
use super::watch::{Triage, Watch};
use super::{Key, Pairs};
use crate::Space;
use crate::shape::Shapes;
use crate::state::{Home, State};
use crate::step::lists_for;

/// The pairs that a worker takes at once, by table.
const BLOCK_LEN: [usize; TABLES] = [512, 512, 64, 64];
/// A pair keeps its room until its shapes are this many speculative margins apart, since most come back.
const LEAVING_GAP: f32 = 2.0;

/// A pair that leaves its table.
struct Departure {
    index: u32,
    /// Its part of the block's `tags` and `contacts`; none if its fat boxes have parted.
    contacts: Option<std::ops::Range<u32>>,
}

/// What one block leaves for the serial part.
#[derive(Default)]
struct Changes<D: Space> {
    departures: Vec<Departure>,
    tags: Vec<Tag>,
    contacts: Vec<Contact<D>>,
    /// The keys, as they were, of pairs that touched and now have no contact.
    separated: Vec<Key>,
    /// Sleeping bodies that were met.
    woken: Vec<u32>,
    changed_tags: bool,
}

crate::memory::heap!(Changes<D> { departures tags contacts separated woken });

#[derive(Default)]
struct Bench<D: Space> {
    stale: Vec<u32>,
    parted: Vec<u32>,
    outcomes: Vec<ConvexOutcome<D>>,
    manifolds: Vec<Manifold<D>>,
    collide: D::Scratch,
}

/// The narrow phase's scratch memory.
#[derive(Default)]
pub(crate) struct NarrowPhase<D: Space> {
    benches: PerWorker<Bench<D>>,
    changes: [Vec<Changes<D>>; TABLES],
    /// The keys, as they were, of pairs whose touch may have ended.
    ended: Vec<Key>,
}

crate::memory::heap!(NarrowPhase<D> { changes });

/// What all blocks read.
struct Surroundings<'a, D: Space> {
    simd: Simd,
    margins: Margins,
    shapes: &'a Shapes<D>,
    frames: Frames<'a, D>,
    fat: Option<Tiered<'a, Aabb<D>>>,
}

/// Consecutive pairs of one table.
struct Block<'a, D: Space> {
    world: &'a Surroundings<'a, D>,
    table: usize,
    start: usize,
    body_homes: &'a [[Home; 2]],
    keys: &'a mut [Key],
    watches: &'a mut [Watch<D>],
    tags: &'a mut [Tag],
    contacts: &'a mut [Contact<D>],
    changes: &'a mut Changes<D>,
}

impl<D: Space> NarrowPhase<D> {
    /// Brings every awake pair's contacts up to date, and wakes the islands that were met.
    pub fn run(&mut self, state: &mut State<D>, team: &Team, simd: Simd) {
        self.benches.prepare(team);
        let fat = (!state.pairs.all_overlap).then(|| state.shapes.fat());
        let world = &Surroundings {
            simd,
            margins: state.rules.margins(),
            shapes: &state.shapes,
            frames: state.bodies.frames(),
            fat,
        };
        let mut blocks = [0; TABLES];
        for (table, pairs) in state.pairs.tables_mut().into_iter().enumerate() {
            let len = BLOCK_LEN[table];
            blocks[table] = pairs.len().div_ceil(len);
            let changes = each(lists_for(&mut self.changes[table], blocks[table]));
            let rows = (changes, chunks(&mut pairs.keys, len), chunks(&mut pairs.watches, len));
            let run = |block: usize, (changes, keys, watches), (tags, contacts), worker: &_| {
                let start = block * len;
                let rows = start..pairs.body_homes.len().min(start + len);
                let body_homes = &pairs.body_homes[rows.clone()];
                Block { world, table, start, body_homes, keys, watches, tags, contacts, changes }
                    .run(&pairs.shape_homes[rows], &mut self.benches.get(worker));
            };
            match len * ROOM[table] {
                0 => team
                    .for_each_part(rows, |block, rows, worker| run(block, rows, Default::default(), worker)),
                room => {
                    let parts = (rows, (chunks(&mut pairs.tags, room), chunks(&mut pairs.contacts, room)));
                    team.for_each_part(parts, |block, (rows, contacts), worker| {
                        run(block, rows, contacts, worker)
                    });
                }
            }
        }
        state.pairs.all_overlap = true;

        // Last first, so that filling a gap never moves a pair that is still to leave.
        for (table, blocks) in blocks.into_iter().enumerate() {
            for changes in self.changes[table][..blocks].iter().rev() {
                changes.apply(state, table, &mut self.ended);
            }
        }
        state.end_touches(team, &mut self.ended);
        for (changes, blocks) in self.changes.iter().zip(blocks) {
            changes[..blocks].iter().flat_map(|changes| &changes.woken).for_each(|&body| state.wake(body));
        }
        state.refresh_homes(team);
    }
}

impl<D: Space> Changes<D> {
    fn clear(&mut self) {
        self.departures.clear();
        self.tags.clear();
        self.contacts.clear();
        self.separated.clear();
        self.woken.clear();
        self.changed_tags = false;
    }

    fn apply(&self, state: &mut State<D>, table: usize, ended: &mut Vec<Key>) {
        state.plan_is_stale |=
            self.changed_tags || (table > 0 && !self.departures.is_empty()) || !self.tags.is_empty();
        ended.extend_from_slice(&self.separated);
        for departure in self.departures.iter().rev() {
            let pair = state.pairs.pair(table, departure.index as usize);
            state.pairs.swap_remove(table, departure.index as usize);
            match &departure.contacts {
                Some(range) => {
                    let range = range.start as usize..range.end as usize;
                    state.pairs.push(&pair, &self.tags[range.clone()], &self.contacts[range]);
                }
                None => ended.extend(Some(pair.key).filter(|key| key.has(Key::HISTORY))),
            }
        }
    }
}

impl<'a, D: Space> Block<'a, D> {
    fn run(mut self, shape_homes: &[[Home; 2]], bench: &mut Bench<D>) {
        let Bench { stale, parted, outcomes, manifolds, collide } = bench;
        let (world, body_homes) = (self.world, self.body_homes);
        self.changes.clear();
        stale.clear();
        parted.clear();
        world.simd.run(Triage {
            frames: world.frames,
            fat: world.fat,
            body_homes,
            shape_homes,
            watches: self.watches,
            stale,
            parted,
        });
        let start = self.start as u32;
        self.changes
            .departures
            .extend(parted.iter().map(|&index| Departure { index: start + index, contacts: None }));

        outcomes.resize(BATCH_LEN, ConvexOutcome::default());
        for batch in stale.chunks(BATCH_LEN) {
            let geometry = &world.shapes.colliders[self.keys[batch[0] as usize].shapes[0]].geometry;
            let mut pairs =
                [ConvexPair { a: geometry, b: geometry, pose: Default::default(), cache: 0 }; BATCH_LEN];
            let (mut indices, mut len) = ([0; BATCH_LEN], 0);
            for index in batch.iter().map(|&index| index as usize) {
                let meeting = self.meeting(index);
                let ([a, b], pose) = (meeting.colliders, meeting.shape_pose());
                if a.class == Class::Composite {
                    let gap = self.collide_composite(index, &meeting, manifolds, collide);
                    self.settle(index, &meeting, manifolds, gap);
                } else {
                    pairs[len] =
                        ConvexPair { a: &a.geometry, b: &b.geometry, pose, cache: self.keys[index].cache };
                    indices[len] = index;
                    len += 1;
                }
            }
            D::collide_convex(world.simd, world.margins, &pairs[..len], &mut outcomes[..len], collide);
            for (&index, outcome) in indices[..len].iter().zip(outcomes.iter()) {
                self.keys[index].cache = outcome.cache;
                let (meeting, found) = (self.meeting(index), std::slice::from_ref(&outcome.manifold));
                let found = &found[..usize::from(outcome.manifold.len > 0)];
                if self.keys[index].has(Key::ONE_WAY) {
                    manifolds.clear();
                    manifolds.extend_from_slice(found);
                    let gap = self.let_through(index, &meeting, manifolds, outcome.gap);
                    self.settle(index, &meeting, manifolds, gap);
                } else {
                    self.settle(index, &meeting, found, outcome.gap);
                }
            }
        }
        self.changes.departures.sort_unstable_by_key(|departure| departure.index);
    }

    #[inline]
    fn meeting(&self, index: usize) -> Meeting<'a, D> {
        let Surroundings { shapes, margins, .. } = *self.world;
        let [a, b] = self.keys[index].shapes;
        Meeting {
            shapes,
            colliders: [&shapes.colliders[a], &shapes.colliders[b]],
            pose: self.watches[index].pose,
            margins,
        }
    }

    fn collide_composite(
        &mut self,
        index: usize,
        meeting: &Meeting<'_, D>,
        manifolds: &mut Vec<Manifold<D>>,
        scratch: &mut D::Scratch,
    ) -> f32 {
        let ([a, b], shape) = (meeting.colliders, self.keys[index].shapes[0]);
        let shapes = meeting.shapes;
        let material_of = |part: u32| shapes.material_number(shape, part);
        let gap = D::collide_composite(
            meeting.margins,
            &a.geometry,
            &b.geometry,
            meeting.shape_pose(),
            &material_of,
            manifolds,
            scratch,
        );
        if self.keys[index].has(Key::ONE_WAY) {
            self.let_through(index, meeting, manifolds, gap)
        } else {
            gap
        }
    }

    /// Removes the manifolds that a one-way shape lets through, and returns the gap that is left.
    fn let_through(
        &mut self,
        index: usize,
        meeting: &Meeting<'_, D>,
        manifolds: &mut Vec<Manifold<D>>,
        gap: f32,
    ) -> f32 {
        let (key, found) = (&mut self.keys[index], manifolds.len());
        manifolds.retain(|manifold| !meeting.passes_through(key, manifold));
        let is_passing = manifolds.len() < found || (found == 0 && gap == 0.0 && key.has(Key::PASSING));
        key.flags = if is_passing { key.flags | Key::PASSING } else { key.flags & !Key::PASSING };
        if found > 0 { 0.0 } else { gap }
    }

    /// Gives a pair these manifolds: in place if its table suits them, and as a departure otherwise.
    #[inline]
    fn settle(&mut self, index: usize, meeting: &Meeting<'_, D>, manifolds: &[Manifold<D>], gap: f32) {
        let (key, changes) = (&mut self.keys[index], &mut *self.changes);
        self.watches[index].slack = meeting.slack(!manifolds.is_empty(), gap);
        let room = index * ROOM[self.table]..(index + 1) * ROOM[self.table];
        let (tags, contacts) = (&mut self.tags[room.clone()], &mut self.contacts[room]);
        let first = changes.tags.len();

        if manifolds.is_empty() {
            if key.has(Key::TOUCHING) {
                changes.separated.push(*key);
                key.flags &= !(Key::TOUCHING | Key::REPORTED);
            }
            if tags.is_empty() {
                return;
            }
            changes.changed_tags |= tags[0].is_used();
            tags.fill(Tag::default());
            if gap < LEAVING_GAP * meeting.margins.speculative {
                return;
            }
        } else {
            for (home, dynamic) in self.body_homes[index].into_iter().zip(Key::DYNAMIC) {
                changes.woken.extend(home.resting_slot().filter(|_| key.has(dynamic) && !key.has(Key::DUE)));
            }
            if let ([manifold], [tag], [contact]) = (manifolds, &mut *tags, &mut *contacts) {
                let old = *tag;
                meeting.renew(key, manifold, tag, contact);
                changes.changed_tags |= *tag != old;
                return;
            }
            let (old, mut taken) = (&contacts[..tags.iter().take_while(|tag| tag.is_used()).count()], 0);
            for manifold in manifolds {
                let place = if old.is_empty() { None } else { meeting.predecessor(manifold, old, taken) };
                taken |= place.map_or(0, |place| 1 << place);
                let (mut tag, mut contact) =
                    place.map_or_else(Default::default, |place| (tags[place], old[place]));
                meeting.renew(key, manifold, &mut tag, &mut contact);
                changes.tags.push(tag);
                changes.contacts.push(contact);
            }
            if Pairs::<D>::table_for(manifolds.len()) == self.table {
                contacts[..manifolds.len()].copy_from_slice(&changes.contacts[first..]);
                changes.contacts.truncate(first);
                let renewed = changes.tags.drain(first..).chain(std::iter::repeat(Tag::default()));
                for (tag, renewed) in tags.iter_mut().zip(renewed) {
                    changes.changed_tags |= std::mem::replace(tag, renewed) != renewed;
                }
                return;
            }
        }
        let contacts = Some(first as u32..changes.tags.len() as u32);
        changes.departures.push(Departure { index: (self.start + index) as u32, contacts });
    }
}
