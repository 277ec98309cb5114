//! Which characters a step has to look at, and their legs' part in it.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::{Handle, Vector, tuning};
use rockslide_jobs::{PerWorker, Team, chunks};

use super::motion::{BLOCK_LEN, Outcome, meets};
use super::store::Motion;
use super::tuning::{ASKING_RADII, TREMOR_SLOPS};
use super::{CharacterSlot, Characters, Encounter, Stride};
use crate::check;
use crate::query::mover::MoverScratch;
use crate::rigid::{HookDispatcher, Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};
use crate::systems::active::Trigger;
use crate::systems::fluid::Fluids;
use crate::systems::soft::SoftBodies;

/// The memory that characters reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct CharacterScratch<D: Space> {
    lists: PerWorker<MoverScratch<D>>,
    /// For edits of one character. It is never locked: the mutex only lets threads share a world.
    pub(super) own_lists: std::sync::Mutex<MoverScratch<D>>,
    pub(super) outcomes: Vec<Outcome<D>>,
    /// The busy characters, ascending.
    pub(super) slots: Vec<CharacterSlot>,
    strides: Vec<Stride<D>>,
    /// The character of each of this step's rows, with the place of its wall if it is not its foot.
    pub(super) rows: Vec<(CharacterSlot, Option<usize>)>,
    near: Vec<ShapeSlot>,
    refused: Vec<Handle>,
}

crate::store::heap::heap!(CharacterScratch<D> { outcomes slots strides rows near refused } uncounted { lists own_lists });

/// Fills the outcome at a place in the list.
type Sweep<'a, D> = &'a (dyn Fn(usize, &mut MoverScratch<D>, &mut Outcome<D>) + Sync);

impl<D: Space> CharacterScratch<D> {
    /// Fills each outcome, on all threads.
    pub(super) fn sweep_each(&mut self, team: &Team, sweep: Sweep<'_, D>) {
        if self.outcomes.is_empty() {
            return;
        }
        self.lists.prepare(team);
        team.for_each_part(chunks(&mut self.outcomes, BLOCK_LEN), |block, outcomes, worker| {
            let lists = &mut *self.lists.get(worker);
            (block * BLOCK_LEN..).zip(outcomes).for_each(|(place, outcome)| sweep(place, lists, outcome));
        });
    }
}

impl<D: Space> Characters<D> {
    /// Whether a step may have anything to do for the character in a slot, if there is one.
    pub fn is_busy(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        self.ids.is_occupied(slot)
            && !rigid.is_paused(self.body_of(rigid, slot))
            && (rigid.row(self.body_of(rigid, slot)).is_some()
                || self.stances[slot].motion.has(Motion::<D>::MOVED)
                || self.strides(rigid, slot)
                || self.hits_of(slot).iter().any(|hit| hit.push > 0.0)
                || match self.ground_of(rigid, slot) {
                    Some((ground, lag)) => {
                        rigid.row(BodySlot::of(ground.body)).is_some()
                            || self.is_taken_along(rigid, slot, ground, lag)
                    }
                    None => self.stances[slot].ground.exists() && self.falls(rigid, slot),
                })
    }

    /// Whether a character's legs move by themselves in the next step.
    fn strides(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        let motion = &self.stances[slot].motion;
        (motion.wish.length_squared() > 0.0 || motion.has(Motion::<D>::DUE))
            && self.falls(rigid, slot)
            && !motion.has(Motion::<D>::WADES)
    }

    /// Whether a character's ground is a conveyor, or has gone on without it.
    fn is_taken_along(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        ground: &Encounter<D>,
        lag: D::Vector<f32>,
    ) -> bool {
        let trembles = rigid.body_info(BodySlot::of(ground.body)).props.is_dynamic();
        lag.length() > if trembles { TREMOR_SLOPS * rigid.settings().margins().slop } else { 0.0 }
            || self.ground_motion(rigid, slot, ground)[1].length_squared() > 0.0
    }

    /// What can make an idle character busy, apart from its own edits.
    fn triggers(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> impl Iterator<Item = Trigger> {
        let ground = self.stances[slot].ground;
        let own = self.ids.is_occupied(slot).then(|| self.body_of(rigid, slot));
        let ground = rigid.shape_ids().contains(ground.shape).then_some(ShapeSlot::of(ground.shape));
        own.map(Trigger::Body).into_iter().chain(ground.map(Trigger::Shape))
    }

    /// Lists the busy characters that can walk, ascending.
    pub(super) fn list_busy(&mut self, rigid: &Rigid<D>, slots: &mut Vec<CharacterSlot>) {
        let mut active = std::mem::take(&mut self.active);
        active.hear(rigid.news());
        active.sift(|slot| self.is_busy(rigid, slot), |slot| self.triggers(rigid, slot), slots);
        self.active = active;
        slots.retain(|&slot| self.can_walk(rigid, slot));
    }

    /// Before bodies collide: characters walk and push, and wake with their ground.
    pub fn begin_step(
        &mut self,
        rigid: &mut Port<'_, D>,
        (team, dt): (&Team, f32),
        (soft, fluids): (&SoftBodies<D>, &Fluids<D>),
        hooks: &mut HookDispatcher<'_, D>,
        scratch: &mut CharacterScratch<D>,
    ) {
        scratch.slots.clear();
        scratch.rows.clear();
        if self.ids.len() == 0 || dt <= 0.0 {
            return;
        }
        self.list_busy(rigid, &mut scratch.slots);
        if rigid.uses_hooks() || !self.passes.is_empty() {
            (0..scratch.slots.len())
                .for_each(|place| self.ask_hook(rigid, scratch.slots[place], hooks, scratch));
        }

        // Particles resist only what the solver moves, so among them a character walks by its velocity.
        for &slot in &scratch.slots {
            let (info, wish) = (&self.info[slot], self.stances[slot].motion.wish);
            let (body, reach) = (self.body_of(rigid, slot), 2.0 * wish.length() * dt + info.props.skin);
            if wish.length_squared() > 0.0
                && rigid.body_info(body).props.is_dynamic()
                && (soft.is_near(rigid, info.shape, reach) || fluids.is_near(rigid, info.shape, reach))
            {
                self.stances[slot].motion.flags |= Motion::<D>::WADES;
                rigid.wake(body);
            }
        }

        let mut strides = std::mem::take(&mut scratch.strides);
        strides.clear();
        strides.extend(scratch.slots.iter().filter(|&&slot| self.strides(rigid, slot)).map(|&slot| Stride {
            character: self.ids.handle(slot),
            displacement: (self.stances[slot].motion.wish * dt).capped(tuning::MAX_EXTENT),
        }));
        self.plan_moves(rigid, &strides, team, scratch);
        scratch.strides = strides;
        for outcome in
            scratch.outcomes.iter().filter(|outcome| check::position("", outcome.stance.position).is_ok())
        {
            self.make_move(rigid, outcome);
        }

        scratch.slots.iter().for_each(|&slot| self.deliver_pushes(rigid, slot, dt));
        scratch.slots.iter().for_each(|&slot| self.set_off(rigid, slot));
    }

    /// Once edited shapes have their pairs: lets those that drop through one-way shapes go.
    pub fn release_drops(&self, rigid: &mut Port<'_, D>, scratch: &CharacterScratch<D>) {
        for &slot in scratch.slots.iter().filter(|&&slot| self.stances[slot].motion.has(Motion::<D>::DROPS)) {
            rigid.let_pass(self.info[slot].shape);
        }
    }

    /// Asks the pair hook about the shapes that a character may soon reach.
    fn ask_hook(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        hooks: &mut HookDispatcher<'_, D>,
        scratch: &mut CharacterScratch<D>,
    ) {
        let (CharacterScratch { near, refused, .. }, info) = (scratch, &self.info[slot]);
        let reach = ASKING_RADII * info.props.radius + 2.0 * self.stances[slot].displacement.length();
        let bounds = WorldBox::at(
            self.position_of(rigid, slot),
            info.props.capsule().bounds(Vector::zero()).grown(reach),
        );
        near.clear();
        rigid.overlapping(bounds, Tiers::ALL, |shape| {
            near.extend(
                Some(shape).filter(|&shape| {
                    rigid.asks_hooks([info.shape, shape]) && meets(rigid, info.shape, shape)
                }),
            );
            true
        });
        Slot::sort(near);
        near.retain(|&shape| !rigid.hook_allows([info.shape, shape], hooks));
        refused.clear();
        refused.extend(near.iter().map(|&shape| rigid.shape_ids().handle(shape)));

        if self.passes_of(slot) != refused.as_slice() {
            self.passes.grow_to(slot.index() + 1);
            self.passes[slot].shapes.clone_from(refused);
            if refused.contains(&self.stances[slot].ground.shape) {
                self.stances[slot].ground = Encounter::default();
                rigid.wake(self.body_of(rigid, slot));
            }
        }
    }

    /// Wakes a character and its ground for each other, and leaves its body the velocity that the solver is to see.
    fn set_off(&mut self, rigid: &mut Port<'_, D>, slot: CharacterSlot) {
        let body = self.body_of(rigid, slot);
        self.forget_teleport(rigid, slot);
        if let Some((ground, lag)) = self.ground_of(rigid, slot) {
            let below = BodySlot::of(ground.body);
            let is_dynamic = rigid.body_info(below).props.is_dynamic();
            let is_stirred = match is_dynamic && rigid.body_info(body).props.is_dynamic() {
                true => rigid.row(below).is_some() && rigid.row(body).is_none(),
                false => self.ground_motion(rigid, slot, ground)[0].length_squared() > 0.0,
            };
            if is_stirred || self.is_taken_along(rigid, slot, ground, lag) {
                rigid.wake(body);
            }
            if is_dynamic
                && rigid.row(below).is_none()
                && rigid.row(body).is_some()
                && rigid.body_info(body).props.is_dynamic()
            {
                rigid.wake(below);
            }
        } else {
            let motion = self.stances[slot].motion;
            let is_thrown = rigid.body_info(body).props.is_dynamic()
                && (self.drift(rigid, slot) - motion.carried).length()
                    > rigid.body_info(body).dynamics(rigid.settings()).sleep_speed.abs();
            if is_thrown && !motion.has(Motion::<D>::MOVED) {
                self.set_falling(rigid, slot, true);
            }
            if self.stances[slot].ground.exists() && self.falls(rigid, slot) {
                self.stances[slot].ground = Encounter::default();
                rigid.wake(body);
            }
        }

        let (drift, motion) = (self.drift(rigid, slot), &mut self.stances[slot].motion);
        motion.gait = if motion.has(Motion::<D>::WADES) { motion.wish } else { Vector::zero() };
        match rigid.row(body) {
            Some(row) => self.set_drift(rigid, (slot, row), drift),
            None => {
                let flags = motion.flags & Motion::<D>::ON_SAND;
                *motion =
                    Motion { wish: motion.wish, soft_ground: motion.soft_ground, flags, ..Motion::default() }
            }
        }
    }
}
