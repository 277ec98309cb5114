//! Islands falling asleep and waking.
//!
//! A sleeping island is taken out of the dense tables with its contacts, and costs a step nothing. A large one
//! sleeps as a [pile], whose parts come and go.

mod adjacency;
mod bedding;
mod cut;
mod frontier;
mod island;
mod on_demand;
mod pause;
mod pile;
mod tremor;

pub(crate) use adjacency::Adjacency;
use bedding::Bedding;
pub(crate) use frontier::Frontier;
pub(crate) use island::{Contacts, Island, Sleeper};
use pile::{Border, JUST_STILL};
use rockslide_broadphase::Tiers;
use rockslide_collide::query::separation;
use rockslide_collide::{Convex, any_convex};
use rockslide_core::{Lanes, Paged};
use rockslide_jobs::Team;
use rockslide_solver::{Solver, Twist, WHEEL_TABLE};

use crate::rigid::pair::{Key, Pair, RecyclingCache};
use crate::rigid::step::Additions;
use crate::rigid::{BodyKind, BodyProps, Rigid, RigidEvents, WorldSettings};
use crate::space::Space;
use crate::store::{BodySlot, NO_SLOT, ShapeSlot, Slot, Slots, state};

/// Finding the islands takes a pass over the contacts. After a search in vain, the next one waits a
/// step for each this many of them, up to a limit.
const CONTACTS_PER_WAIT: usize = 1000;
pub(crate) const LONGEST_WAIT: usize = 12;
/// Putting a body to sleep costs several times what stepping it does. So a step stops at the island that brings the
/// new sleepers to this share of the awake bodies, or to the least quota, and leaves the others to the next.
const STEPS_FOR_ALL: usize = 8;
const MIN_QUOTA: usize = 2048;

state! {
    /// The sleeping islands. A body that sleeps alone and touches nothing has none.
    pub(crate) struct Sleep<D> {
        pub ids: Slots,
        pub islands: Paged<Sleeper<D>>,
        /// By island, as far as any is in a pile.
        pub borders: Paged<Border<D>>,
        patches: u32,
        /// The steps until islands are next looked at.
        pub wait: u32,
        /// The quota of the last step, if that left islands to the next.
        quota: u32,
    }
}

#[derive(Default)]
pub(crate) struct SleepScratch<D: Space> {
    /// For each awake body: which of the islands that fall asleep it is in, or `NO_SLOT`.
    fates: Vec<u32>,
    /// For each root: the bodies of its island, or `NO_SLOT` if one is not sleepy.
    sizes: Vec<u32>,
    pub frontier: Frontier<D>,
    cutter: cut::Cutter<D>,
}

crate::store::heap::heap!(SleepScratch<D> { fates sizes frontier cutter });

impl<D: Space> Rigid<D> {
    /// Forgets what earlier edits learned of who is awake and who cannot sleep, as far as the next may outdate it.
    #[inline]
    pub fn begin_edit(&mut self, only_sleeps: bool, may_leave_at_rest: bool) {
        if !only_sleeps {
            self.adjacency.forget_bars();
        }
        if may_leave_at_rest {
            self.woken_layers = 0;
        }
    }

    pub fn may_sleep(&self, body: BodySlot) -> bool {
        self.settings.has(WorldSettings::<D>::SLEEP) && self.bodies.info[body].props.has(BodyProps::CAN_SLEEP)
    }

    pub fn is_slow_enough_to_sleep(&self, body: BodySlot, velocity: Twist<D>) -> bool {
        let dynamics = self.bodies.info[body].dynamics(&self.settings);
        velocity.greatest_within(dynamics.reach) <= dynamics.sleep_speed.at_least(0.0)
    }

    /// Marks a new body as asleep by itself.
    pub fn sleep_alone(&mut self, body: BodySlot) {
        self.bodies.rest[body].island = NO_SLOT;
    }

    /// Wakes a body's island, or restarts the wait of one that is awake. A fixed or disabled body has none.
    #[inline]
    pub fn wake(&mut self, body: BodySlot) {
        match self.bodies.row(body) {
            Some(row) => self.bodies.awake.still_times[row] = 0.0,
            None => self.wake_resting(body),
        }
    }

    fn wake_resting(&mut self, body: BodySlot) {
        let awake_joints = self.joints.awake.len();
        self.wake_own_island(body);
        self.wake_through_joints(awake_joints);
    }

    /// Leaves alone what is joined to the island from outside: to a kinematic body, or since it was made asleep.
    pub fn wake_own_island(&mut self, body: BodySlot) {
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
                self.wake_body(body);
                self.for_each_shape_of(body, Self::wake_around);
            }
            (_, NO_SLOT) => self.wake_body(body),
            (_, patch) if self.is_patch(patch) => {
                let (first, seams) = (self.bodies.awake.len(), self.detach_patch(patch));
                [patch].into_iter().chain(seams).for_each(|island| self.wake_island(island));
                self.bodies.awake.still_times[first..].fill(JUST_STILL);
                self.wake_own_island(body);
            }
            (_, island) => self.wake_island(island),
        }
    }

    fn wake_island(&mut self, slot: u32) {
        self.sleep.ids.free(slot);
        let Some(island) = self.sleep.islands[slot].0.take() else { return };
        island.bodies.iter().for_each(|&body| self.wake_body(body));
        for (pair, (tags, contacts)) in island.pairs() {
            // Waking has left all indices stale.
            let (body_indices, shape_indices) = Default::default();
            self.pairs.push(
                &Pair { key: pair.key, recycling: pair.recycling, body_indices, shape_indices },
                tags,
                contacts,
            );
        }
    }

    /// Wakes the dynamic bodies that a solid shape may be holding up or keeping out.
    pub fn wake_around(&mut self, shape: ShapeSlot) {
        self.wake_neighbours(shape, |_, _| true);
    }

    /// Wakes the sleepers that a shape at rest has appeared inside. A floor laid flush under one leaves it be.
    pub fn wake_engulfed(&mut self, shape: ShapeSlot) {
        self.wake_neighbours(shape, |rigid, sleeper| {
            let [a, b] = [shape, sleeper].map(|shape| &rigid.shapes.colliders[shape]);
            let pose = a.pose.to(b.posed(rigid.bodies.frame(a.body).to(*rigid.bodies.frame(b.body))));
            let is_deep = |convex: Convex<'_, D>, pose| {
                separation(&a.geometry, convex, pose, 0.0)
                    .is_some_and(|gap| gap.distance < -rigid.settings.margins().speculative)
            };
            rigid.shapes_collide([shape, sleeper]) && any_convex(&a.geometry, &b.geometry, pose, 0.0, is_deep)
        });
    }

    fn wake_neighbours(&mut self, shape: ShapeSlot, test: impl Fn(&Self, ShapeSlot) -> bool) {
        if !self.shapes.info[shape].props.is_solid() {
            return self.outbox.post(|news| news.senses_within.push(self.shapes.fat_of(shape)));
        }
        self.outbox.post(|news| news.wakes_within.push(self.shapes.fat_of(shape)));
        let mut near = Vec::new();
        self.overlapping(self.shapes.fat_of(shape), Tiers::RESTING, |other| {
            let body = self.shapes.colliders[other].body;
            if self.bodies.info[body].props.is_dynamic()
                && self.shapes.info[other].props.is_solid()
                && test(self, other)
            {
                near.push(body);
            }
            true
        });
        // The order of rows is state, and that of the tree is not.
        Slot::sort(&mut near);
        near.into_iter().for_each(|body| self.wake_pile(body));
    }

    /// Wakes every body on some layers, and says that anything else may be disturbed.
    pub fn wake_layers(&mut self, layers: u32) {
        // No layer at all is still news, so it is never known to change nothing.
        if layers & !self.woken_layers == 0 && self.woken_layers != 0 {
            return;
        }
        self.woken_layers |= layers;
        self.outbox.post(|news| news.wakes_all = true);
        for body in self.bodies.ids.all_slots() {
            if !self.bodies.ids.is_occupied(body) || self.bodies.info[body].layers & layers == 0 {
                continue;
            }
            if self.is_paused(body) { self.wake_on_resume(body) } else { self.wake(body) }
        }
    }

    /// Every pair with the island that it sleeps in, if any, and its contacts.
    pub fn all_pairs(
        &self,
    ) -> impl Iterator<Item = (Option<u32>, &Key, &RecyclingCache<D>, Contacts<'_, D>)> {
        let awake = self.pairs.tables().into_iter().enumerate().flat_map(move |(table, pairs)| {
            let rows = pairs.keys.iter().zip(&pairs.recycling).enumerate();
            rows.map(move |(index, (key, recycling))| {
                (None, key, recycling, self.pairs.contacts(table, index))
            })
        });
        let islands = self.sleep.islands.iter_outside_gaps();
        let islands = islands.filter_map(|(slot, sleeper)| Some((slot, sleeper.0.as_ref()?)));
        let asleep = islands.flat_map(|(slot, island)| {
            island.pairs().map(move |(pair, contacts)| (Some(slot), &pair.key, &pair.recycling, contacts))
        });
        asleep.chain(awake)
    }

    /// Puts the islands to sleep that have been still for long enough.
    pub(super) fn sleep_resting_islands(
        &mut self,
        team: &Team,
        (solver, additions): (&mut Solver<D>, &Additions<D>),
        scratch: &mut SleepScratch<D>,
        log: &mut RigidEvents<D>,
    ) {
        if !self.settings.has(WorldSettings::<D>::SLEEP) {
            return;
        }
        if self.sleep.wait > 0 {
            self.sleep.wait -= 1;
            return;
        }
        let last_quota = std::mem::take(&mut self.sleep.quota);
        let (awake, time_to_sleep) = (&self.bodies.awake, self.settings.time_to_sleep);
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

        let SleepScratch { fates, sizes, frontier, cutter } = scratch;
        let quota = (awake.len().div_ceil(STEPS_FOR_ALL)).max(MIN_QUOTA).max(last_quota as usize);
        let kinematic = |row: usize| awake.is_dynamic[row] == 0 && is_sleepy(&awake.still_times[row]);
        let patches = if any_kinematic == 0 {
            cutter.run((self, additions), is_sleepy, &mut frontier.tremors, fates)
        } else {
            0
        };
        let islands = if patches > 0 {
            patches
        } else if any_kinematic != 0 {
            // These go first and alone: they would join the islands that rest on them into one.
            fates.clear();
            fates.extend((0..awake.len()).map(|row| if kinematic(row) { 0 } else { NO_SLOT }));
            1
        } else {
            let (mut links, mut tags) = self.graph();
            (links[WHEEL_TABLE], tags[WHEEL_TABLE]) =
                (additions.outline.wheel_links(), &additions.wheel_tags);
            let roots = solver.islands(team, awake.len(), &links, tags);
            measure_islands(roots, awake.still_times.iter().map(is_sleepy), sizes);
            let (islands, are_all) = number_islands(roots, sizes, quota, fates);
            self.sleep.quota = if are_all { 0 } else { quota as u32 };
            islands
        };
        if islands == 0 {
            let contacts: usize = self.pairs.tables().iter().map(|table| table.tags.len()).sum();
            self.sleep.wait = (contacts / CONTACTS_PER_WAIT).min(LONGEST_WAIT) as u32;
            return;
        }
        for (event, _) in log.moved.iter_mut().zip(fates.iter()).filter(|&(_, &fate)| fate != NO_SLOT) {
            event.asleep = true;
        }
        self.fall_asleep(Bedding::new(islands, patches > 0), fates);
    }
}

/// Gives each root the number of bodies in its island, or `NO_SLOT` if one of them is not sleepy.
fn measure_islands(roots: &[u32], sleepy: impl Iterator<Item = bool>, sizes: &mut Vec<u32>) {
    sizes.clear();
    sizes.resize(roots.len(), 0);
    for (&root, is_sleepy) in roots.iter().zip(sleepy) {
        let size = &mut sizes[root as usize];
        *size = if is_sleepy { size.saturating_add(1) } else { NO_SLOT };
    }
}

/// Numbers sleepy islands until they have `quota` bodies, and gives each body its island's number. Returns their
/// count, and whether they are all. The last rows go first, since removing those moves no others.
fn number_islands(roots: &[u32], sizes: &[u32], quota: usize, fates: &mut Vec<u32>) -> (usize, bool) {
    let is_sleepy_root = |&row: &usize| sizes[row] != 0 && sizes[row] != NO_SLOT;
    let (mut first, mut bodies) = (0, 0);
    for root in (0..roots.len()).rev().filter(is_sleepy_root) {
        if bodies >= quota {
            first = root + 1;
            break;
        }
        bodies += sizes[root] as usize;
    }
    fates.clear();
    fates.resize(roots.len(), NO_SLOT);
    let mut count = 0;
    for (row, &root) in roots.iter().enumerate().skip(first) {
        if is_sleepy_root(&row) {
            fates[row] = count;
            count += 1;
        }
        fates[row] = fates[root as usize];
    }
    (count as usize, first == 0)
}
