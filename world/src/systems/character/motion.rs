//! Moving characters: each against the world as it stands, and then all at once.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::invalid;
use rockslide_core::{Error, Handle, Lanes, Position, Vector, record, tuning};
use rockslide_jobs::{Jobs, Team};

use super::store::{MAX_HITS, Motion, Stance};
use super::walk::Walk;
use super::{CharacterId, CharacterProps, CharacterScratch, CharacterSlot, Characters, Encounter};
use crate::check;
use crate::query::mover::{MoverScratch, Nearest, Surroundings};
use crate::rigid::{BodyKind, BodyProps, Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};

/// The characters that a worker takes at once.
pub(super) const BLOCK_LEN: usize = 32;

record! {
    /// One character's wished move.
    #[allow(missing_docs)]
    pub struct Stride<D: Space> { pub character: Handle, pub displacement: D::Vector<f32> }
}

/// What a sweep of one character found.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome<D: Space> {
    pub slot: CharacterSlot,
    /// Without its motion.
    pub stance: Stance<D>,
    pub hits: [Encounter<D>; MAX_HITS],
}

impl<D: Space> Outcome<D> {
    /// Notes where a walk has got to, and what it met.
    pub fn note(&mut self, rigid: &Rigid<D>, walk: &Walk<'_, D>) {
        self.stance = Stance { displacement: walk.center, ..stance_after(rigid, walk) };
        for (touch, hit) in self.hits.iter_mut().zip(walk.hits.iter().flatten()) {
            *touch = encounter(rigid, walk.around.origin, hit);
            self.stance.hit_count += 1;
        }
    }

    pub fn hits(&self) -> &[Encounter<D>] {
        &self.hits[..self.stance.hit_count as usize]
    }
}

/// Which shapes a walk heeds, of those that the filters let it meet.
#[derive(Clone, Copy)]
pub(super) enum Heed {
    All,
    /// Other characters move at the same time, by up to about this much. Each may use half of a gap.
    Crowd(f32),
    /// Only those that are neither dynamic nor awake.
    Still,
}

impl<D: Space> Characters<D> {
    /// Makes all of the moves, or none.
    pub(super) fn move_all(
        &mut self,
        rigid: &mut Port<'_, D>,
        strides: &[Stride<D>],
        jobs: &Jobs,
        scratch: &mut CharacterScratch<D>,
    ) -> Result<(), Error> {
        let slots = &mut scratch.slots;
        slots.clear();
        for stride in strides {
            slots.push(self.walker_slot(rigid, CharacterId(stride.character))?);
            check::length("displacement", stride.displacement, tuning::MAX_EXTENT)?;
        }
        Slot::sort(slots);
        if let Some(twice) = slots.windows(2).find(|pair| pair[0] == pair[1]) {
            let id = CharacterId(self.ids.handle(twice[0]));
            return Err(invalid(
                format_args!("the number of moves of {id:?} in one batch"),
                "over 1",
                "at most 1",
            ));
        }

        jobs.run(strides.len() > BLOCK_LEN, |team| self.plan_moves(rigid, strides, team, scratch));
        let mut ends = scratch.outcomes.iter().map(|outcome| outcome.stance.position);
        ends.try_for_each(|end| check::position("the position that a character would reach", end))?;

        for outcome in &scratch.outcomes {
            self.set_falling(rigid, outcome.slot, false);
            self.make_move(rigid, outcome);
            let motion = &mut self.stances[outcome.slot].motion;
            (motion.wish, motion.flags) = (Vector::zero(), motion.flags | Motion::<D>::MOVED);
        }
        Ok(())
    }

    /// Fills the scratch with the outcome of each stride.
    pub(super) fn plan_moves(
        &self,
        rigid: &Rigid<D>,
        strides: &[Stride<D>],
        team: &Team,
        scratch: &mut CharacterScratch<D>,
    ) {
        scratch.outcomes.resize(strides.len(), Outcome::default());
        scratch.sweep_each(team, &|place, lists, out| {
            let (slot, wish) = (CharacterSlot::of(strides[place].character), strides[place].displacement);
            let (props, start) = (&self.info[slot].props, self.position_of(rigid, slot));
            let heed =
                if strides.len() > 1 { Heed::Crowd(wish.length().at_most(props.radius)) } else { Heed::All };
            self.walking(rigid, slot, (props, start), heed, lists, |walk| {
                if let Some((ground, lag)) = self.ground_of(rigid, slot) {
                    walk.ground = Some(ground.seen_from(start.moved(-lag)));
                    walk.slide(lag);
                }
                walk.run(wish);

                out.slot = slot;
                out.note(rigid, walk);
                for (touch, hit) in out.hits.iter_mut().zip(walk.hits.iter().flatten()) {
                    if walk.loose_mass(hit.shape).is_some()
                        && walk.ground.is_none_or(|ground| ground.shape != hit.shape)
                    {
                        touch.push =
                            wish.dot(-walk.level(hit.normal).direction_or(Vector::zero())).at_least(0.0);
                    }
                }
            });
        });
    }

    /// Has a character's legs take it where a plan found that they do.
    pub(super) fn make_move(&mut self, rigid: &mut Port<'_, D>, outcome: &Outcome<D>) {
        let (slot, mut stance) = (outcome.slot, outcome.stance);
        let (body, lands) =
            (self.body_of(rigid, slot), stance.ground.exists() && self.ground_of(rigid, slot).is_none());
        self.forget_teleport(rigid, slot);
        stance.motion = self.stances[slot].motion;
        stance.motion.stride = (stance.motion.stride + stance.displacement).capped(tuning::MAX_EXTENT);
        self.set_hits(slot, outcome.hits());
        self.set_stance(slot, stance);
        rigid.slide(body, stance.position);

        if !stance.ground.exists() && self.falls(rigid, slot) {
            rigid.wake(body);
        } else if lands && !self.falls(rigid, slot) {
            self.stances[slot].motion.flags |= Motion::<D>::ARRIVED;
            self.touch_down(rigid, slot);
        } else if lands {
            self.land_unless_rising(rigid, slot);
        }
    }

    /// Whether a character's body is as a character needs it.
    pub(super) fn can_walk(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        let props = &rigid.body_info(self.body_of(rigid, slot)).props;
        props.has(BodyProps::ENABLED)
            && (props.kind() == BodyKind::Kinematic || (props.is_dynamic() && props.has(BodyProps::WALKS)))
    }

    pub(super) fn walker_slot(&self, rigid: &Rigid<D>, id: CharacterId) -> Result<CharacterSlot, Error> {
        let slot = self.slot(id)?;
        let refusal = || invalid(format_args!("the body of {id:?}"), "changed", "enabled, and not fixed");
        self.can_walk(rigid, slot).then_some(slot).ok_or_else(refusal)
    }

    pub(super) fn position_of(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> Position<D> {
        rigid.placement(self.body_of(rigid, slot)).position
    }

    /// Has a character with these settings begin a walk at a point.
    pub(super) fn walking<T>(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        (props, start): (&CharacterProps<D>, Position<D>),
        heed: Heed,
        lists: &mut MoverScratch<D>,
        task: impl FnOnce(&mut Walk<'_, D>) -> T,
    ) -> T {
        let (own, passes) = (self.info[slot].shape, self.passes_of(slot));
        let finder = |bounds: WorldBox<D>, visit: &mut dyn FnMut(ShapeSlot, f32)| {
            let (bounds, tiers) = match heed {
                Heed::All => (bounds, Tiers::ALL),
                Heed::Crowd(reach) => (bounds.grown(reach), Tiers::ALL),
                Heed::Still => (bounds, Tiers::FIXED | Tiers::RESTING),
            };
            rigid.overlapping(bounds, tiers, |shape| {
                let is_heeded = match heed {
                    Heed::Still => !rigid.body_info(rigid.collider(shape).body).props.is_dynamic(),

                    Heed::All | Heed::Crowd(_) => true,
                };
                if is_heeded
                    && meets(rigid, own, shape)
                    && (passes.is_empty() || passes.binary_search(&rigid.shape_ids().handle(shape)).is_err())
                {
                    let crowd = self.of_shape(shape).filter(|_| matches!(heed, Heed::Crowd(_)));
                    visit(shape, crowd.map_or(0.0, |other| 0.5 * self.level_gap(rigid, props, start, other)));
                }
                true
            });
        };
        task(&mut Walk::new(
            Surroundings::new(rigid, start, props.capsule(), props.skin, &finder, lists),
            props,
        ))
    }

    /// The gap to another character that is beside this one, and zero if it is above or below.
    fn level_gap(
        &self,
        rigid: &Rigid<D>,
        props: &CharacterProps<D>,
        center: Position<D>,
        other: CharacterSlot,
    ) -> f32 {
        let (offset, other) = (self.position_of(rigid, other) - center, &self.info[other].props);
        let (rise, radii) = (props.up.dot(offset), props.radius + other.radius);
        let is_beside = rise.abs() <= 0.5 * (props.present_height() + other.present_height()) - radii;
        if is_beside && props.up.dot(other.up) > 0.99 {
            (offset - props.up * rise).length() - radii - props.skin
        } else {
            0.0
        }
    }
}

/// Whether the filters let a capsule meet a shape.
#[inline]
pub(super) fn meets<D: Space>(rigid: &Rigid<D>, capsule: ShapeSlot, shape: ShapeSlot) -> bool {
    let (bodies, other) =
        ([capsule, shape].map(|shape| rigid.collider(shape).body), rigid.shape_props(shape));
    bodies[0] != bodies[1]
        && other.is_solid()
        && rigid.shape_props(capsule).filter.allows(&other.filter, &rigid.settings().layer_matrix)
        && !rigid.are_kept_apart(bodies)
}

impl<D: Space> Encounter<D> {
    /// It as a walk from this point has it.
    pub(super) fn seen_from(&self, origin: Position<D>) -> Nearest<D> {
        let (shape, part, normal) = (ShapeSlot::of(self.shape), self.part, self.normal);
        Nearest { gap: 0.0, normal, point: self.point - origin, shape, part, is_solid: true }
    }
}

fn encounter<D: Space>(rigid: &Rigid<D>, origin: Position<D>, contact: &Nearest<D>) -> Encounter<D> {
    Encounter {
        shape: rigid.shape_ids().handle(contact.shape),
        body: rigid.body_ids().handle(rigid.collider(contact.shape).body),
        part: contact.part,
        point: origin.moved(contact.point),
        normal: contact.normal,
        push: 0.0,
        surface: rigid.material(contact.shape, contact.part).surface,
    }
}

/// Where a walk has got to, and on what.
pub(super) fn stance_after<D: Space>(rigid: &Rigid<D>, walk: &Walk<'_, D>) -> Stance<D> {
    let mut stance = Stance { position: walk.around.origin.moved(walk.center), ..Stance::default() };
    if let Some(ground) = &walk.ground {
        stance.ground = encounter(rigid, walk.around.origin, ground);
        let placement = rigid.placement(BodySlot::of(stance.ground.body));
        (stance.ground_position, stance.ground_rotation) = (placement.position, placement.rotation);
    }
    stance
}
