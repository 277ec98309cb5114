//! The narrow phase: colliding the stale pairs in parallel.

mod settle;

use rockslide_collide::{BATCH_LEN, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{Aabb, Lanes, Manifold, Simd, prefetch};
use rockslide_jobs::{PerWorker, Team, chunks, each};
use rockslide_solver::{Contact, Frames, InverseMass, PAIR_TABLES, Params, Tag, Tiered, Twist};

use super::contacts::Colliding;
use super::recycling::{Recycling, RecyclingCache};
use super::table::{ROOM, for_each_block};
use super::transfer::{Outflow, Transfer};
use super::{Key, Pair, Pairs};
use crate::rigid::shape::Shapes;
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BodySlot, lists_for};
use crate::tuning::OMITTED_SLOPS;

/// A table is cut into about this many blocks, as some pairs cost far more than others.
const BLOCKS: usize = 16;
const SHORTEST_BLOCK: usize = 64;
/// By table.
const LONGEST_BLOCK: [usize; PAIR_TABLES] = [512, 512, 64, 64];
/// With more blocks, the room that each once needed adds up to more than allocating it afresh is worth.
const MAX_KEPT_BLOCKS: usize = 2048;
/// Nor is it kept after more than this many pairs, and a third of all, have changed tables at once. It would double
/// their memory, which their events are about to need.
const MAX_KEPT_MOVERS: usize = 4096;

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
    woken: Vec<BodySlot>,
    changed_tags: bool,
}

crate::store::heap::heap!(Changes { separated woken changed_tags });

#[derive(Default)]
struct WorkerScratch<D: Space> {
    stale: Vec<u32>,
    parted: Vec<u32>,
    departures: Vec<Departure>,
    outcomes: Vec<ConvexOutcome<D>>,
    manifolds: Vec<Manifold<D>>,
    later_manifolds: Vec<Manifold<D>>,
    collide: D::Scratch,
}

/// The narrow phase's scratch memory.
#[derive(Default)]
pub(crate) struct NarrowPhase<D: Space> {
    workers: PerWorker<WorkerScratch<D>>,
    /// For each block, table after table.
    changes: Vec<Changes>,
    outflows: Vec<Outflow<D>>,
    transfer: Transfer<D>,
    /// The keys, as they were, of pairs whose touch may have ended.
    ended: Vec<Key>,
}

crate::store::heap::heap!(NarrowPhase<D> { changes outflows transfer ended } uncounted { workers });

/// What all blocks read.
struct Surroundings<'a, D: Space> {
    simd: Simd,
    margins: Margins,
    shapes: &'a Shapes<D>,
    frames: Frames<'a, D>,
    velocities: &'a [Twist<D>],
    inverse_masses: &'a [InverseMass<D>],
    dt: f32,
    /// How far ahead a contact acts: the last substep looks one further.
    horizon: f32,
    fat: Option<Tiered<'a, Aabb<D>>>,
}

/// Consecutive pairs of one table.
struct Block<'a, D: Space> {
    world: &'a Surroundings<'a, D>,
    table: usize,
    body_indices: &'a [[TableIndex; 2]],
    keys: &'a mut [Key],
    recycling: &'a mut [RecyclingCache<D>],
    tags: &'a mut [Tag],
    contacts: &'a mut [Contact<D>],
    changes: &'a mut Changes,
    outflow: &'a mut Outflow<D>,
    departures: &'a mut Vec<Departure>,
}

impl<D: Space> NarrowPhase<D> {
    /// Brings every awake pair's contacts up to date, and wakes the islands that were met.
    pub fn run(&mut self, rigid: &mut Rigid<D>, team: &Team, &Params { simd, dt, substeps, .. }: &Params<D>) {
        rigid.defer_surplus_contacts();
        self.workers.prepare(team);
        let fat = (!rigid.pairs.all_overlap).then(|| rigid.shapes.fat());
        let world = &Surroundings {
            simd,
            margins: rigid.settings.margins(),
            shapes: &rigid.shapes,
            frames: rigid.bodies.frames(),
            velocities: &rigid.bodies.awake.velocities,
            inverse_masses: &rigid.bodies.awake.inverse_masses,
            dt,
            horizon: dt + dt / substeps as f32,
            fat,
        };
        let mut count = 0;
        let cuts: [_; PAIR_TABLES] = std::array::from_fn(|table| {
            let pairs = rigid.pairs.tables()[table].len();
            let (first, len) =
                (count, (pairs / BLOCKS).next_power_of_two().clamp(SHORTEST_BLOCK, LONGEST_BLOCK[table]));
            count += pairs.div_ceil(len);
            (first..count, len)
        });
        let (changes, outflows) = (lists_for(&mut self.changes, count), lists_for(&mut self.outflows, count));
        for (table, pairs) in rigid.pairs.tables_mut().into_iter().enumerate() {
            let (blocks, len) = cuts[table].clone();
            let lists = (each(&mut changes[blocks.clone()]), each(&mut outflows[blocks]));
            for_each_block(
                team,
                (lists, chunks(&mut pairs.keys, len), chunks(&mut pairs.recycling, len)),
                (&mut pairs.tags, &mut pairs.contacts, len * ROOM[table]),
                |block, ((changes, outflow), keys, recycling), (tags, contacts), worker| {
                    let (rows, scratch) =
                        (block * len..block * len + keys.len(), &mut *self.workers.get(worker));
                    let (body_indices, mut departures) =
                        (&pairs.body_indices[rows.clone()], std::mem::take(&mut scratch.departures));
                    Block {
                        world,
                        table,
                        body_indices,
                        keys,
                        recycling,
                        tags,
                        contacts,
                        changes,
                        outflow,
                        departures: &mut departures,
                    }
                    .run(rows.start, &pairs.shape_indices[rows], scratch);
                    scratch.departures = departures;
                },
            );
        }
        rigid.pairs.all_overlap = true;

        if outflows.iter().any(|outflow| !outflow.gaps.is_empty()) {
            for (table, cut) in cuts.into_iter().enumerate() {
                self.transfer.run(team, (&mut rigid.pairs, table), outflows, cut);
            }
        }
        let moved: usize = outflows.iter().map(|outflow| outflow.gaps.len()).sum();
        if count > MAX_KEPT_BLOCKS || moved > MAX_KEPT_MOVERS.max(rigid.pairs.len() / 3) {
            outflows.fill_with(Outflow::default);
        }
        for changes in changes.iter() {
            rigid.plan_is_stale |= changes.changed_tags;
            self.ended.extend_from_slice(&changes.separated);
        }
        let mut unsupported = Vec::new();
        rigid.list_unsupported(&self.ended, &mut unsupported);
        rigid.end_touches(team, &mut self.ended);
        unsupported.into_iter().for_each(|body| rigid.rouse(body));
        for &body in changes.iter().flat_map(|changes| &changes.woken) {
            // A patch may be touched, and its frontier decides.
            if rigid.bodies.row(body).is_none() && !rigid.is_patch(rigid.bodies.rest[body].island) {
                rigid.wake(body);
            }
        }
        rigid.refresh_indices(team);
    }
}

impl<'a, D: Space> Block<'a, D> {
    fn run(mut self, start: usize, shape_indices: &[[TableIndex; 2]], scratch: &mut WorkerScratch<D>) {
        let WorkerScratch { stale, parted, outcomes, manifolds, later_manifolds, collide, .. } = scratch;
        let (world, body_indices) = (self.world, self.body_indices);
        self.changes.separated.clear();
        self.changes.woken.clear();
        self.changes.changed_tags = false;
        self.outflow.clear();
        stale.clear();
        parted.clear();
        world.simd.run(Recycling {
            frames: world.frames,
            fat: world.fat,
            has_sectors: !world.shapes.sectors.is_empty(),
            body_indices,
            shape_indices,
            recycling: self.recycling,
            stale,
            parted,
        });
        self.departures
            .extend(parted.iter().map(|&index| Departure { index: index as usize, contacts: None }));

        outcomes.resize(BATCH_LEN, ConvexOutcome::default());
        // In a large world the colliders are out of cache, and in no order that the CPU could guess.
        let mut later = stale.chunks(BATCH_LEN);
        let mut fetch_next = |keys: &[Key]| {
            let shapes = later.next().into_iter().flatten().flat_map(|&index| *keys[index as usize].shapes);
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
                let colliding = self.colliding(index);
                let ([a, b], pose) = (colliding.colliders, colliding.shape_pose());
                if self.keys[index].has(Key::DEFERRED) {
                    self.keys[index].flags &= !Key::DEFERRED;
                    self.settle(index, &colliding, &[], f32::MAX);
                    self.recycling[index].slack = -1.0;
                } else if a.class.has_parts() || b.class.has_parts() {
                    self.settle_composite(index, &colliding, [manifolds, later_manifolds], collide);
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
                let (colliding, found) = (self.colliding(index), std::slice::from_ref(&outcome.manifold));
                let found = &found[..usize::from(outcome.manifold.len > 0)];
                if self.keys[index].has(Key::ONE_WAY) {
                    manifolds.clear();
                    manifolds.extend_from_slice(found);
                    let gap = self.let_through(index, &colliding, manifolds, outcome.gap);
                    self.settle(index, &colliding, manifolds, gap);
                } else if found.is_empty()
                    || !self.settle_glance(index, &colliding, &outcome.manifold, collide)
                {
                    self.settle(index, &colliding, found, outcome.gap);
                }
                if let Some(separation) = outcome.omitted {
                    let slack = &mut self.recycling[index].slack;
                    *slack = slack.at_most(separation.at_least(0.0) + OMITTED_SLOPS * world.margins.slop);
                }
            }
        }
        self.send_off(start, shape_indices);
    }

    /// Hands the departures to the outflow, in the order of their rows.
    fn send_off(&mut self, start: usize, shape_indices: &[[TableIndex; 2]]) {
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
            let (body_indices, shape_indices) = (self.body_indices[index], shape_indices[index]);
            let pair = Pair { key, recycling: self.recycling[index], body_indices, shape_indices };
            self.outflow.movers[Pairs::<D>::table_for(contacts.len())].push((pair, contacts));
        }
    }

    #[inline]
    fn colliding(&self, index: usize) -> Colliding<'a, D> {
        let Surroundings { shapes, margins, .. } = *self.world;
        let [a, b] = *self.keys[index].shapes;
        Colliding {
            shapes,
            colliders: [&shapes.colliders[a], &shapes.colliders[b]],
            pose: self.recycling[index].pose,
            margins,
            lead: None,
            swerve: None,
        }
    }
}
