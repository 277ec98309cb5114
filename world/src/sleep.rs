//! Islands falling asleep and waking.
//!
//! A sleeping island is taken out of the dense tables with its contacts, and costs a step nothing.

use std::sync::Arc;

use rockslide_broadphase::Tiers;
use rockslide_collide::Geometry;
use rockslide_collide::query::separation;
use rockslide_core::{Columns, Error, Paged, StateHash, StateHasher, Stored};
use rockslide_jobs::Team;
use rockslide_solver::{Islands, Solver};

use crate::body::BodyInfo;
use crate::pair::{Key, Pairs};
use crate::state::{NO_SLOT, Slots, State, state};
use crate::{BodyKind, BodyProps, EventLog, Rules, ShapeProps, Space};

/// Finding the islands takes a pass over the contacts. After a search in vain, the next one waits a
/// step for each this many of them, up to a limit.
const CONTACTS_PER_WAIT: usize = 1000;
pub(crate) const LONGEST_WAIT: usize = 12;

state! {
    /// Bodies that wake together, and the pairs in which they have contacts.
    pub(crate) struct Island<D> {
        pub bodies: Vec<u32>,
        pub pairs: Pairs<D>,
    }
}

/// An island with its hash. It never changes while it sleeps, so snapshots share it.
#[derive(Clone, Default)]
pub(crate) struct Sleeper<D: Space>(pub Option<Arc<(Island<D>, u64)>>);

crate::memory::heap!(Sleeper<D> { 0 });

impl<D: Space> StateHash for Sleeper<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.number(self.0.as_ref().map_or(0, |sleeper| sleeper.1));
    }
}

impl<D: Space> Sleeper<D> {
    pub fn new(island: Island<D>) -> Self {
        let hash = island.state_hash();
        Self(Some(Arc::new((island, hash))))
    }
}

impl<D: Space> Stored for Sleeper<D> {
    fn store(&self, out: &mut Columns) {
        out.put("?", &self.0.is_some());
        self.0.iter().for_each(|sleeper| sleeper.0.store(out));
    }

    fn load(input: &mut Columns) -> Result<Self, Error> {
        let Some(mut island) = Option::<Island<D>>::load(input)? else { return Ok(Self(None)) };
        input.spend::<Island<D>>(1)?;
        island.pairs.derive();
        Ok(Self::new(island))
    }
}

state! {
    /// The sleeping islands. A body that sleeps alone and touches nothing has none.
    pub(crate) struct Sleep<D> {
        pub ids: Slots,
        pub islands: Paged<Sleeper<D>>,
        /// The steps until islands are next looked at.
        pub wait: u32,
    }
}

#[derive(Default)]
pub(crate) struct SleepScratch {
    /// For each awake body: which of the islands that fall asleep it is in, or `NO_SLOT`.
    fates: Vec<u32>,
    slots: Vec<u32>,
}

crate::memory::heap!(SleepScratch { fates slots });

impl<D: Space> State<D> {
    /// Marks a new body as asleep by itself.
    pub fn sleep_alone(&mut self, body: u32) {
        self.bodies.rest[body].island = NO_SLOT;
    }

    /// Wakes a body's island, or restarts the wait of one that is awake. A fixed or disabled body has none.
    pub fn wake(&mut self, body: u32) {
        let awake_joints = self.joints.awake.len();
        self.wake_own_island(body);
        self.wake_through_joints(awake_joints);
    }

    /// Leaves alone what is joined to the island from outside: to a kinematic body, or since it was made asleep.
    pub fn wake_own_island(&mut self, body: u32) {
        if let Some(row) = self.bodies.row(body) {
            self.bodies.awake.still_times[row] = 0.0;
            return;
        }
        let props = self.bodies.info[body].props;
        match (props.kind(), self.bodies.rest[body].island) {
            _ if !props.has(BodyProps::ENABLED) => {}
            (BodyKind::Fixed, _) => {}
            (BodyKind::Kinematic, _) => {
                // It is in no island, so what rests on it does not wake with it by itself.
                self.rouse(body);
                self.for_each_shape_of(body, Self::wake_around);
            }
            (_, NO_SLOT) => self.rouse(body),
            (_, island) => self.wake_island(island),
        }
    }

    fn wake_island(&mut self, slot: u32) {
        self.sleep.ids.free(slot);
        let Some(sleeper) = self.sleep.islands[slot].0.take() else { return };
        let island = &sleeper.0;
        island.bodies.iter().for_each(|&body| self.rouse(body));
        for (table, pairs) in island.pairs.tables().into_iter().enumerate() {
            (0..pairs.len()).for_each(|index| self.pairs.push_from(&island.pairs, table, index));
        }
    }

    /// Wakes the dynamic bodies that a solid shape may be holding up or keeping out.
    pub fn wake_around(&mut self, shape: u32) {
        self.wake_neighbours(shape, |_, _| true);
    }

    /// Wakes the sleepers that a shape at rest has appeared inside. A floor laid flush under one leaves it be.
    pub fn wake_engulfed(&mut self, shape: u32) {
        self.wake_neighbours(shape, |state, sleeper| {
            let [a, b] = [shape, sleeper].map(|shape| &state.shapes.colliders[shape]);
            let pose = a.pose.to(b.posed(state.bodies.frame(a.body).to(*state.bodies.frame(b.body))));
            let depth = || Some(-separation(&a.geometry, b.geometry.convex()?, pose, 0.0)?.distance);
            state.shapes_collide([shape, sleeper]) && depth() > Some(state.rules.margins().speculative)
        });
    }

    fn wake_neighbours(&mut self, shape: u32, test: impl Fn(&Self, u32) -> bool) {
        if self.shapes.info[shape].props.has(ShapeProps::<D>::SENSOR) {
            return;
        }
        self.wake_vehicles_around(self.shapes.fat_of(shape));
        self.soft.wake_within(self.shapes.fat_of(shape), &self.rules);
        let mut near = Vec::new();
        self.broad_phase.overlapping(self.shapes.fat_of(shape), Tiers::RESTING, |other| {
            let body = self.shapes.colliders[other].body;
            if self.bodies.info[body].props.is_dynamic()
                && !self.shapes.info[other].props.has(ShapeProps::<D>::SENSOR)
                && test(self, other)
            {
                near.push(body);
            }
            true
        });
        // The order of rows is state, and that of the tree is not.
        near.sort_unstable();
        near.into_iter().for_each(|body| self.wake(body));
    }

    /// Wakes every body that passes a test.
    pub fn wake_where(&mut self, test: impl Fn(&BodyInfo<D>) -> bool) {
        self.soft.wake_where(|_| true);
        for body in 0..self.bodies.ids.span() as u32 {
            if self.bodies.ids.is_occupied(body) && test(&self.bodies.info[body]) {
                self.wake(body);
            }
        }
    }

    /// Puts the islands to sleep that have been still for long enough.
    pub fn sleep_resting_islands(
        &mut self,
        team: &Team,
        solver: &mut Solver<D>,
        scratch: &mut SleepScratch,
        log: &mut EventLog<D>,
    ) {
        if !self.rules.has(Rules::<D>::SLEEP) {
            return;
        }
        if self.sleep.wait > 0 {
            self.sleep.wait -= 1;
            return;
        }
        let (awake, time_to_sleep) = (&self.bodies.awake, self.rules.time_to_sleep);
        // A sum of time steps falls a rounding short of what it should be.
        let is_sleepy = |time: &f32| *time > time_to_sleep * 0.9999;
        // Without an early exit, this is one quick pass in lanes.
        let (mut any_sleepy, mut any_kinematic) = (0, 0);
        for (time, &is_dynamic) in awake.still_times.iter().zip(awake.is_dynamic.iter()) {
            any_sleepy |= u32::from(is_sleepy(time));
            any_kinematic |= u32::from(is_sleepy(time) & (is_dynamic == 0));
        }
        if any_sleepy == 0 {
            return;
        }

        let fates = &mut scratch.fates;
        let kinematic = |row: usize| awake.is_dynamic[row] == 0 && is_sleepy(&awake.still_times[row]);
        let islands = if any_kinematic != 0 {
            // These go first and alone: they would join the islands that rest on them into one.
            fates.clear();
            fates.extend((0..awake.len()).map(|row| if kinematic(row) { 0 } else { NO_SLOT }));
            1
        } else {
            let (links, tags) = self.graph();
            let roots = solver.islands(team, awake.len(), &links, tags);
            number_islands(roots, awake.still_times.iter().map(is_sleepy), fates)
        };
        if islands == 0 {
            let contacts: usize = self.pairs.tables().iter().map(|table| table.tags.len()).sum();
            self.sleep.wait = (contacts / CONTACTS_PER_WAIT).min(LONGEST_WAIT) as u32;
            return;
        }
        for (event, _) in log.moved.iter_mut().zip(fates.iter()).filter(|&(_, &fate)| fate != NO_SLOT) {
            event.asleep = true;
        }
        self.fall_asleep(islands, scratch);
    }

    /// Puts these bodies, with all that they touch or are joined to, to sleep as one island.
    pub fn sleep_together(&mut self, bodies: &[u32]) {
        bodies.iter().for_each(|&body| self.wake(body));
        self.review_pairs();
        self.refresh_homes(&Team::inline());
        let (awake, mut islands) = (&self.bodies.awake, Islands::default());
        let (links, tags) = self.graph();
        islands.find(&Team::inline(), awake.len(), (&links, tags), |row| awake.is_dynamic[row] != 0);

        let mut fates = vec![NO_SLOT; awake.len()];
        for row in bodies.iter().filter_map(|&body| self.bodies.row(body)) {
            fates[islands.roots()[row] as usize] = 0;
        }
        for (row, &root) in islands.roots().iter().enumerate() {
            fates[row] = fates[root as usize];
        }
        // An island cannot sleep in part, so one body that is barred from sleep keeps all of them awake.
        let is_barred = |row: usize| fates[row] == 0 && awake.dynamics[row].sleep_speed < 0.0;
        if self.rules.has(Rules::<D>::SLEEP) && !(0..awake.len()).any(is_barred) {
            self.fall_asleep(1, &mut SleepScratch { fates, slots: Vec::new() });
            // What is joined to an awake kinematic body cannot sleep.
            self.wake_through_joints(0);
        }
    }

    /// Moves the bodies that have a fate, and their pairs, out of the dense tables. Homes must be fresh.
    fn fall_asleep(&mut self, count: usize, SleepScratch { fates, slots }: &mut SleepScratch) {
        let mut islands: Vec<Island<D>> = std::iter::repeat_with(Island::default).take(count).collect();
        slots.clear();
        for (row, &fate) in fates.iter().enumerate().filter(|&(_, &fate)| fate != NO_SLOT) {
            slots.push(self.bodies.awake.labels[row].handle.slot);
            if self.bodies.awake.is_dynamic[row] != 0 {
                islands[fate as usize].bodies.extend(slots.last());
            }
        }

        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.retain(|pairs, table, index| {
            let pair_fates =
                pairs.tables()[table].body_homes[index].map(|home| fates.get(home.index()).copied());
            if pair_fates.iter().all(|fate| fate.is_none_or(|fate| fate == NO_SLOT)) {
                return true;
            }
            let (pair, has_contacts) = (pairs.pair(table, index), !pairs.contacts(table, index).0.is_empty());
            let dynamic_fates =
                pair_fates.into_iter().zip(Key::DYNAMIC).filter(|&(_, dynamic)| pair.key.has(dynamic));
            let island = dynamic_fates.filter_map(|(fate, _)| fate).find(|&fate| fate != NO_SLOT);
            let [a, b] = pair.key.shapes.map(|shape| self.shapes.fat_of(shape));
            let stays_awake = pair_fates.contains(&Some(NO_SLOT));
            match island.filter(|_| has_contacts) {
                Some(island) if !stays_awake && pair.watch.slack >= 0.0 && a.overlaps(b) => {
                    islands[island as usize].pairs.push_from(pairs, table, index);
                }
                // Only a kinematic body stays awake in a contact. Colliding the pair anew wakes the island.
                Some(_) if stays_awake => {
                    pairs.table_mut(table).watches[index].slack = -1.0;
                    return true;
                }
                None if stays_awake => return true,
                _ => self.end_touch(&pair.key),
            }
            false
        });
        self.pairs = pairs;

        // From the last row down, so that few rows move.
        slots.iter().rev().for_each(|&body| self.lull(body));
        for island in islands.into_iter().filter(|island| !island.bodies.is_empty()) {
            let is_alone = island.bodies.len() == 1 && island.pairs.len() == 0;
            let slot = if is_alone { NO_SLOT } else { self.sleep.ids.allocate().slot };
            island.bodies.iter().for_each(|&body| self.bodies.rest[body].island = slot);
            if !is_alone {
                self.sleep.islands.grow_to(self.sleep.ids.span());
                self.sleep.islands[slot] = Sleeper::new(island);
            }
        }
    }
}

/// Numbers the islands whose bodies are all sleepy, gives each body its island's number, and counts them.
fn number_islands(roots: &[u32], sleepy: impl Iterator<Item = bool>, fates: &mut Vec<u32>) -> usize {
    fates.clear();
    fates.resize(roots.len(), 0);
    for (&root, _) in roots.iter().zip(sleepy).filter(|(_, sleepy)| !sleepy) {
        fates[root as usize] = NO_SLOT;
    }
    let mut count = 0;
    for (row, &root) in roots.iter().enumerate() {
        if root as usize != row {
            fates[row] = fates[root as usize];
        } else if fates[row] != NO_SLOT {
            fates[row] = count;
            count += 1;
        }
    }
    count as usize
}
