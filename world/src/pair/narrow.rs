//! The narrow phase: colliding the stale pairs in parallel.

use rockslide_collide::{BATCH_LEN, Class, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{Aabb, Manifold, Simd, prefetch};
use rockslide_jobs::{PerWorker, Team, chunks, each};
use rockslide_solver::{Contact, Frames, TABLES, Tag, Tiered};

use super::contacts::Meeting;
use super::table::{ROOM, for_each_block};
use super::transfer::{Outflow, Transfer};
use super::watch::{Triage, Watch};
use super::{Key, Pair, Pairs};
use crate::Space;
use crate::shape::Shapes;
use crate::state::{Home, State};
use crate::step::lists_for;

/// A table is cut into about this many blocks, as some pairs cost far more than others.
const BLOCKS: usize = 16;
const SHORTEST_BLOCK: usize = 64;
/// By table.
const LONGEST_BLOCK: [usize; TABLES] = [512, 512, 64, 64];
/// With more blocks, the room that each once needed adds up to more than allocating it afresh is worth.
const MOST_KEPT_BLOCKS: usize = 2048;
/// A pair keeps its room until its shapes are this many speculative margins apart, since most come back.
const LEAVING_GAP: f32 = 2.0;

/// A pair that leaves its table.
struct Departure {
    index: usize,
    /// Its part of the outflow's `tags` and `contacts`; none if its fat boxes have parted.
    contacts: Option<std::ops::Range<u32>>,
}

/// What else one block leaves for the serial part.
#[derive(Default)]
struct Changes {
    /// The keys, as they were, of pairs whose touch may have ended.
    separated: Vec<Key>,
    /// Sleeping bodies that were met.
    woken: Vec<u32>,
    changed_tags: bool,
}

crate::memory::heap!(Changes { separated woken });

#[derive(Default)]
struct Bench<D: Space> {
    stale: Vec<u32>,
    parted: Vec<u32>,
    departures: Vec<Departure>,
    outcomes: Vec<ConvexOutcome<D>>,
    manifolds: Vec<Manifold<D>>,
    collide: D::Scratch,
}

/// The narrow phase's scratch memory.
#[derive(Default)]
pub(crate) struct NarrowPhase<D: Space> {
    benches: PerWorker<Bench<D>>,
    /// For each block, table after table.
    changes: Vec<Changes>,
    outflows: Vec<Outflow<D>>,
    transfer: Transfer<D>,
    /// The keys, as they were, of pairs whose touch may have ended.
    ended: Vec<Key>,
}

crate::memory::heap!(NarrowPhase<D> { changes outflows transfer });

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
    body_homes: &'a [[Home; 2]],
    keys: &'a mut [Key],
    watches: &'a mut [Watch<D>],
    tags: &'a mut [Tag],
    contacts: &'a mut [Contact<D>],
    changes: &'a mut Changes,
    outflow: &'a mut Outflow<D>,
    departures: &'a mut Vec<Departure>,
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
        let mut count = 0;
        let cuts: [_; TABLES] = std::array::from_fn(|table| {
            let pairs = state.pairs.tables()[table].len();
            let (first, len) =
                (count, (pairs / BLOCKS).next_power_of_two().clamp(SHORTEST_BLOCK, LONGEST_BLOCK[table]));
            count += pairs.div_ceil(len);
            (first..count, len)
        });
        let (changes, outflows) = (lists_for(&mut self.changes, count), lists_for(&mut self.outflows, count));
        for (table, pairs) in state.pairs.tables_mut().into_iter().enumerate() {
            let (blocks, len) = cuts[table].clone();
            let lists = (each(&mut changes[blocks.clone()]), each(&mut outflows[blocks]));
            for_each_block(
                team,
                (lists, chunks(&mut pairs.keys, len), chunks(&mut pairs.watches, len)),
                (&mut pairs.tags, &mut pairs.contacts, len * ROOM[table]),
                |block, ((changes, outflow), keys, watches), (tags, contacts), worker| {
                    let (rows, bench) =
                        (block * len..block * len + keys.len(), &mut *self.benches.get(worker));
                    let (body_homes, mut departures) =
                        (&pairs.body_homes[rows.clone()], std::mem::take(&mut bench.departures));
                    Block {
                        world,
                        table,
                        body_homes,
                        keys,
                        watches,
                        tags,
                        contacts,
                        changes,
                        outflow,
                        departures: &mut departures,
                    }
                    .run(rows.start, &pairs.shape_homes[rows], bench);
                    bench.departures = departures;
                },
            );
        }
        state.pairs.all_overlap = true;

        if outflows.iter().any(|outflow| !outflow.gaps.is_empty()) {
            for (table, cut) in cuts.into_iter().enumerate() {
                self.transfer.run(team, (&mut state.pairs, table), outflows, cut);
            }
        }
        if count > MOST_KEPT_BLOCKS {
            outflows.fill_with(Outflow::default);
        }
        for changes in changes.iter() {
            state.plan_is_stale |= changes.changed_tags;
            self.ended.extend_from_slice(&changes.separated);
        }
        state.end_touches(team, &mut self.ended);
        changes.iter().flat_map(|changes| &changes.woken).for_each(|&body| state.wake(body));
        state.refresh_homes(team);
    }
}

impl<'a, D: Space> Block<'a, D> {
    fn run(mut self, start: usize, shape_homes: &[[Home; 2]], bench: &mut Bench<D>) {
        let Bench { stale, parted, outcomes, manifolds, collide, .. } = bench;
        let (world, body_homes) = (self.world, self.body_homes);
        self.changes.separated.clear();
        self.changes.woken.clear();
        self.changes.changed_tags = false;
        self.outflow.clear();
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
        self.departures
            .extend(parted.iter().map(|&index| Departure { index: index as usize, contacts: None }));

        outcomes.resize(BATCH_LEN, ConvexOutcome::default());
        // In a large world the colliders are out of cache, and in no order that the CPU could guess.
        let mut later = stale.chunks(BATCH_LEN);
        let mut fetch_next = |keys: &[Key]| {
            let shapes = later.next().into_iter().flatten().flat_map(|&index| keys[index as usize].shapes);
            shapes.for_each(|shape| prefetch(&raw const world.shapes.colliders[shape]));
        };
        fetch_next(self.keys);
        for batch in stale.chunks(BATCH_LEN) {
            fetch_next(self.keys);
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
        self.send_off(start, shape_homes);
    }

    /// Hands the departures to the outflow, in the order of their rows.
    fn send_off(&mut self, start: usize, shape_homes: &[[Home; 2]]) {
        self.changes.changed_tags |=
            (self.table > 0 && !self.departures.is_empty()) || !self.outflow.tags.is_empty();
        self.departures.sort_unstable_by_key(|departure| departure.index);
        for Departure { index, contacts } in self.departures.drain(..) {
            self.outflow.gaps.push((start + index) as u32);
            let key = self.keys[index];
            let Some(contacts) = contacts else {
                self.changes.separated.extend(Some(key).filter(|key| key.has(Key::HISTORY)));
                continue;
            };
            let (body_homes, shape_homes) = (self.body_homes[index], shape_homes[index]);
            let pair = Pair { key, watch: self.watches[index], body_homes, shape_homes };
            self.outflow.movers[Pairs::<D>::table_for(contacts.len())].push((pair, contacts));
        }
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
        let (key, changes, outflow) = (&mut self.keys[index], &mut *self.changes, &mut *self.outflow);
        self.watches[index].slack = meeting.slack(!manifolds.is_empty(), gap);
        let room = index * ROOM[self.table]..(index + 1) * ROOM[self.table];
        let (tags, contacts) = (&mut self.tags[room.clone()], &mut self.contacts[room]);
        let first = outflow.tags.len();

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
                outflow.tags.push(tag);
                outflow.contacts.push(contact);
            }
            if Pairs::<D>::table_for(manifolds.len()) == self.table {
                contacts[..manifolds.len()].copy_from_slice(&outflow.contacts[first..]);
                outflow.contacts.truncate(first);
                let renewed = outflow.tags.drain(first..).chain(std::iter::repeat(Tag::default()));
                for (tag, renewed) in tags.iter_mut().zip(renewed) {
                    changes.changed_tags |= std::mem::replace(tag, renewed) != renewed;
                }
                return;
            }
        }
        let contacts = Some(first as u32..outflow.tags.len() as u32);
        self.departures.push(Departure { index, contacts });
    }
}
