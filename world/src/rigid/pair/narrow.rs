//! The narrow phase: colliding the stale pairs in parallel.

use rockslide_collide::{BATCH_LEN, Class, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{Aabb, Lanes, Manifold, ManifoldPoint, Rotation, Simd, prefetch};
use rockslide_jobs::{PerWorker, Team, chunks, each};
use rockslide_solver::{Contact, Frames, InverseMass, Params, TABLES, Tag, Tiered, Twist};

use super::contacts::Colliding;
use super::glancing::Glance;
use super::recycling::{Recycling, RecyclingCache};
use super::table::{ROOM, for_each_block};
use super::transfer::{Outflow, Transfer};
use super::{Key, Pair, Pairs};
use crate::rigid::shape::Shapes;
use crate::rigid::{Rigid, TableIndex};
use crate::space::Space;
use crate::store::{BodySlot, lists_for};
use crate::tuning::{LEAVING_GAP, OMITTED_SLOPS};

/// A table is cut into about this many blocks, as some pairs cost far more than others.
const BLOCKS: usize = 16;
const SHORTEST_BLOCK: usize = 64;
/// By table.
const LONGEST_BLOCK: [usize; TABLES] = [512, 512, 64, 64];
/// With more blocks, the room that each once needed adds up to more than allocating it afresh is worth.
const MAX_KEPT_BLOCKS: usize = 2048;
/// Nor is it kept after this many pairs have changed tables at once, as it would double their memory.
const MAX_KEPT_MOVERS: usize = 1 << 17;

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
            horizon: dt + dt / substeps as f32,
            fat,
        };
        let mut count = 0;
        let cuts: [_; TABLES] = std::array::from_fn(|table| {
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
        if count > MAX_KEPT_BLOCKS || moved > MAX_KEPT_MOVERS {
            outflows.fill_with(Outflow::default);
        }
        for changes in changes.iter() {
            rigid.plan_is_stale |= changes.changed_tags;
            self.ended.extend_from_slice(&changes.separated);
        }
        rigid.end_touches(team, &mut self.ended);
        changes.iter().flat_map(|changes| &changes.woken).for_each(|&body| rigid.wake(body));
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
                } else if a.class == Class::Composite {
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
        }
    }

    /// How the bodies' origins move over the step, in the frame of body a. None if these manifolds are already pressed.
    #[inline]
    fn approach(&self, index: usize, manifolds: &[Manifold<D>]) -> Option<[Twist<D>; 2]> {
        let (world, bodies) = (self.world, self.body_indices[index]);
        let is_pressed = |point: &ManifoldPoint<D>| point.separation < 0.4 * world.margins.slop;
        if self.keys[index].has(Key::TOUCHING) && manifolds.iter().flat_map(Manifold::points).any(is_pressed)
        {
            return None;
        }
        let back = world.frames.of(bodies[0]).rotation.inverse();
        Some(bodies.map(|body| {
            body.row().map_or_else(Twist::default, |row| {
                let (velocity, center) =
                    (world.velocities[row as usize], world.inverse_masses[row as usize].center);
                Twist::new(back.rotate(velocity.at(-center)), back.rotate_spin(velocity.angular))
                    .scaled(world.horizon)
            })
        }))
    }

    /// Settles a pair that is not yet touching as it will be at its impact. Returns whether that makes a difference.
    #[inline]
    fn settle_glance(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifold: &Manifold<D>,
        scratch: &mut D::Scratch,
    ) -> bool {
        let Some(motions) = self.approach(index, std::slice::from_ref(manifold)) else { return false };
        match colliding.glance_convex(manifold, motions, self.world.simd, scratch) {
            None => return false,
            Some(Glance::Soon) => self.settle(index, colliding, std::slice::from_ref(manifold), 0.0),
            Some(Glance::Miss) => self.settle(index, colliding, &[], 0.0),
            Some(Glance::Hit(manifold, lead)) => {
                let lead = self.body_indices[index][0].row().map(|_| lead);
                self.settle(index, &Colliding { lead, ..*colliding }, &[manifold], 0.0);
            }
        }
        self.recycling[index].slack = -1.0;
        true
    }

    fn settle_composite(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        [manifolds, later]: [&mut Vec<Manifold<D>>; 2],
        scratch: &mut D::Scratch,
    ) {
        let ([a, b], shape) = (colliding.colliders, self.keys[index].shapes[0]);
        let shapes = colliding.shapes;
        let material_of = |part: u32| shapes.material_number(shape, part);
        let mut gap = D::collide_composite(
            colliding.margins,
            &a.geometry,
            &b.geometry,
            colliding.shape_pose(),
            &material_of,
            manifolds,
            scratch,
        );
        if self.keys[index].has(Key::ONE_WAY) {
            gap = self.let_through(index, colliding, manifolds, gap);
            return self.settle(index, colliding, manifolds, gap);
        }
        let mut is_passing = false;
        if let Some(motions) = self.approach(index, manifolds) {
            manifolds.retain_mut(|manifold| {
                let glance = colliding.glance_composite(manifold, motions, &material_of, (later, scratch));
                is_passing |= glance.is_some();
                if let Some(Glance::Hit(at_impact, _)) = glance {
                    *manifold = at_impact;
                }
                !matches!(glance, Some(Glance::Miss))
            });
        }
        self.settle(index, colliding, manifolds, if is_passing { 0.0 } else { gap });
        if is_passing {
            self.recycling[index].slack = -1.0;
        }
    }

    /// Removes the manifolds that a one-way shape lets through, and returns the gap that is left.
    fn let_through(
        &mut self,
        index: usize,
        colliding: &Colliding<'_, D>,
        manifolds: &mut Vec<Manifold<D>>,
        gap: f32,
    ) -> f32 {
        let (key, found) = (&mut self.keys[index], manifolds.len());
        manifolds.retain(|manifold| !colliding.passes_through(key, manifold));
        let is_passing = manifolds.len() < found || (found == 0 && gap == 0.0 && key.has(Key::PASSING));
        key.flags = if is_passing { key.flags | Key::PASSING } else { key.flags & !Key::PASSING };
        if found > 0 { 0.0 } else { gap }
    }

    /// Gives a pair these manifolds: in place if its table suits them, and as a departure otherwise.
    #[inline]
    fn settle(&mut self, index: usize, colliding: &Colliding<'_, D>, manifolds: &[Manifold<D>], gap: f32) {
        let (key, changes, outflow) = (&mut self.keys[index], &mut *self.changes, &mut *self.outflow);
        self.recycling[index].slack = colliding.slack(!manifolds.is_empty(), gap);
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
            if gap < LEAVING_GAP * colliding.margins.speculative {
                return;
            }
        } else {
            for (place, dynamic) in self.body_indices[index].into_iter().zip(Key::DYNAMIC) {
                let resting = place.resting_slot().map(BodySlot::new);
                changes.woken.extend(resting.filter(|_| key.has(dynamic) && !key.has(Key::DUE)));
            }
            if let ([manifold], [tag], [contact]) = (manifolds, &mut *tags, &mut *contacts) {
                let old = *tag;
                colliding.renew(key, manifold, tag, contact);
                changes.changed_tags |= *tag != old;
                return;
            }
            let (old, mut taken) = (&contacts[..tags.iter().take_while(|tag| tag.is_used()).count()], 0);
            for manifold in manifolds {
                let place = if old.is_empty() { None } else { colliding.predecessor(manifold, old, taken) };
                taken |= place.map_or(0, |place| 1 << place);
                let (mut tag, mut contact) =
                    place.map_or_else(Default::default, |place| (tags[place], old[place]));
                colliding.renew(key, manifold, &mut tag, &mut contact);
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
