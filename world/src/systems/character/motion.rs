//! Moving characters: each against the world as it stands, and then all at once.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::error::invalid;
use rockslide_core::{Error, Handle, Lanes, Position, Vector, record, tuning};
use rockslide_jobs::{Jobs, PerWorker, chunks};

use super::store::{MAX_HITS, Stance};
use super::walk::Walk;
use super::{CharacterId, CharacterProps, CharacterSlot, Characters, Encounter};
use crate::check;
use crate::query::mover::{MoverScratch, Nearest, Surroundings};
use crate::rigid::{BodyKind, BodyProps, Port, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot};

/// The characters that a worker takes at once.
pub(super) const BLOCK_LEN: usize = 32;

record! {
    /// One character's wished move.
    #[allow(missing_docs)]
    pub struct Stride<D: Space> { pub character: Handle, pub displacement: D::Vector<f32> }
}

/// The memory that characters reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct CharacterScratch<D: Space> {
    pub(super) lists: PerWorker<MoverScratch<D>>,
    /// For edits of one character. It is never locked: the mutex only lets threads share a world.
    pub(super) own_lists: std::sync::Mutex<MoverScratch<D>>,
    outcomes: Vec<Outcome<D>>,
    pub(super) slots: Vec<CharacterSlot>,
    /// The characters that this step carries.
    pub(super) riders: Vec<Rider<D>>,
}

crate::store::heap::heap!(CharacterScratch<D> { outcomes slots riders  } uncounted { lists own_lists });

/// A character's slot, and how far it is carried.
pub(super) struct Rider<D: Space>(pub CharacterSlot, pub D::Vector<f32>);

#[derive(Clone, Copy, Default)]
struct Outcome<D: Space> {
    stance: Stance<D>,
    hits: [Encounter<D>; MAX_HITS],
}

/// Which shapes a walk heeds, of those that the filters let it meet.
#[derive(Clone, Copy)]
pub(super) enum Heed {
    All,
    /// Other characters move at the same time, by up to about this much. Each may use half of a gap.
    Crowd(f32),
    /// Only those that stand still, and are not on this body.
    Still(BodySlot),
}

impl<D: Space> Characters<D> {
    /// Makes all of the moves, or none.
    pub(super) fn move_all(
        &mut self,
        rigid: &mut Port<'_, D>,
        strides: &[Stride<D>],
        jobs: &Jobs,
        CharacterScratch { lists, outcomes, slots, .. }: &mut CharacterScratch<D>,
    ) -> Result<(), Error> {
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

        outcomes.resize(strides.len(), Outcome::default());
        jobs.run(strides.len() > BLOCK_LEN, |team| {
            lists.prepare(team);
            team.for_each_part(chunks(outcomes, BLOCK_LEN), |block, outcomes, worker| {
                let lists = &mut *lists.get(worker);
                for (outcome, stride) in outcomes.iter_mut().zip(&strides[block * BLOCK_LEN..]) {
                    self.plan_move(rigid, stride, strides.len() > 1, lists, outcome);
                }
            });
        });
        let mut ends = outcomes.iter().map(|outcome| outcome.stance.position);
        ends.try_for_each(|end| check::position("the position that a character would reach", end))?;
        for (stride, Outcome { stance, hits }) in strides.iter().zip(outcomes.iter()) {
            let slot = CharacterSlot::of(stride.character);
            self.set_hits(slot, &hits[..stance.hit_count as usize]);
            self.set_stance(slot, *stance);
            rigid.slide(self.body_of(rigid, slot), stance.position);
        }
        Ok(())
    }

    /// Whether a character's body is as a character needs it.
    pub(super) fn can_walk(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        let props = &rigid.body_info(self.body_of(rigid, slot)).props;
        props.has(BodyProps::ENABLED) && props.kind() == BodyKind::Kinematic
    }

    fn walker_slot(&self, rigid: &Rigid<D>, id: CharacterId) -> Result<CharacterSlot, Error> {
        let slot = self.slot(id)?;
        let refusal = || invalid(format_args!("the body of {id:?}"), "changed", "enabled and kinematic");
        self.can_walk(rigid, slot).then_some(slot).ok_or_else(refusal)
    }

    fn plan_move(
        &self,
        rigid: &Rigid<D>,
        stride: &Stride<D>,
        is_crowd: bool,
        lists: &mut MoverScratch<D>,
        out: &mut Outcome<D>,
    ) {
        let (slot, wish) = (CharacterSlot::of(stride.character), stride.displacement);
        let (props, start) = (&self.info[slot].props, self.position_of(rigid, slot));
        let heed = if is_crowd { Heed::Crowd(wish.length().at_most(props.radius)) } else { Heed::All };
        self.walking(rigid, slot, (props, start), heed, lists, |walk| {
            if let Some((ground, lag)) = self.ground_of(rigid, slot) {
                let (shape, part, normal) = (ShapeSlot::of(ground.shape), ground.part, ground.normal);
                walk.ground = Some(Nearest {
                    gap: 0.0,
                    normal,
                    point: ground.point - start + lag,
                    shape,
                    part,
                    is_solid: true,
                });
                walk.slide(lag);
            }
            walk.run(wish);
            out.stance = Stance { displacement: walk.center, ..stance_after(rigid, walk) };
            for (touch, hit) in out.hits.iter_mut().zip(walk.hits.iter().flatten()) {
                *touch = encounter(rigid, start, hit);
                if walk.yields(hit.shape) && walk.ground.is_none_or(|ground| ground.shape != hit.shape) {
                    let away = -walk.level(hit.normal).direction_or(Vector::zero());
                    touch.push = wish.dot(away).at_least(0.0);
                }
                out.stance.hit_count += 1;
            }
        });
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
        let (own, own_body) = (self.info[slot].shape, self.body_of(rigid, slot));
        let filter = &rigid.shape_props(own).filter;
        let finder = |bounds: WorldBox<D>, visit: &mut dyn FnMut(ShapeSlot, f32)| {
            let (bounds, tiers) = match heed {
                Heed::All => (bounds, Tiers::ALL),
                Heed::Crowd(reach) => (bounds.grown(reach), Tiers::ALL),
                Heed::Still(_) => (bounds, Tiers::FIXED | Tiers::RESTING),
            };
            rigid.overlapping(bounds, tiers, |shape| {
                let body = rigid.collider(shape).body;
                if body == own_body || matches!(heed, Heed::Still(ground) if ground == body) {
                    return true;
                }
                let other = rigid.shape_props(shape);
                if !other.has(ShapeProps::<D>::SENSOR)
                    && filter.allows(&other.filter, &rigid.settings().layer_matrix)
                    && !rigid.are_kept_apart([own_body, body])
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

fn encounter<D: Space>(rigid: &Rigid<D>, origin: Position<D>, contact: &Nearest<D>) -> Encounter<D> {
    Encounter {
        shape: rigid.shape_ids().handle(contact.shape),
        body: rigid.body_ids().handle(rigid.collider(contact.shape).body),
        part: contact.part,
        point: origin.moved(contact.point),
        normal: contact.normal,
        push: 0.0,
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
