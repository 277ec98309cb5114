//! Moving characters: each against the world as it stands, and then all at once.

use rockslide_broadphase::Tiers;
use rockslide_core::error::invalid;
use rockslide_core::{Aabb, Error, Handle, Lanes, Position, Vector, record, tuning};
use rockslide_jobs::{Jobs, PerWorker, chunks};
use rockslide_solver::Frame;

use super::store::{MAX_HITS, Stance};
use super::walk::Walk;
use super::{CharacterId, CharacterProps, Encounter};
use crate::mover::{Meeting, MoverScratch, Surroundings};
use crate::state::State;
use crate::{BodyKind, BodyProps, ShapeProps, Space, check};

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
    slots: Vec<u32>,
    /// The characters that this step carries.
    pub(super) riders: Vec<Rider<D>>,
}

crate::memory::heap!(CharacterScratch<D> { outcomes slots riders });

/// A character's slot, and how far it is carried.
pub(super) struct Rider<D: Space>(pub u32, pub D::Vector<f32>);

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
    Still(u32),
}

impl<D: Space> State<D> {
    /// Makes all of the moves, or none.
    pub(super) fn move_characters(
        &mut self,
        strides: &[Stride<D>],
        jobs: &Jobs,
        CharacterScratch { lists, outcomes, slots, .. }: &mut CharacterScratch<D>,
    ) -> Result<(), Error> {
        slots.clear();
        for stride in strides {
            slots.push(self.walker_slot(CharacterId(stride.character))?);
            check::length("displacement", stride.displacement, tuning::MAX_EXTENT)?;
        }
        slots.sort_unstable();
        if let Some(twice) = slots.windows(2).find(|pair| pair[0] == pair[1]) {
            let id = CharacterId(self.characters.ids.handle(twice[0]));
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
                    self.plan_move(stride, strides.len() > 1, lists, outcome);
                }
            });
        });
        let mut ends = outcomes.iter().map(|outcome| outcome.stance.position);
        ends.try_for_each(|end| check::position("the position that a character would reach", end))?;
        for (stride, Outcome { stance, hits }) in strides.iter().zip(outcomes.iter()) {
            let slot = stride.character.slot;
            self.characters.set_hits(slot, &hits[..stance.hit_count as usize]);
            self.characters.stances[slot as usize] = *stance;
            self.slide_body(self.character_body(slot), stance.position);
        }
        Ok(())
    }

    /// Whether a character's body is as a character needs it.
    pub(super) fn can_walk(&self, slot: u32) -> bool {
        let props = &self.bodies.info[self.character_body(slot)].props;
        props.has(BodyProps::ENABLED) && props.kind() == BodyKind::Kinematic
    }

    fn walker_slot(&self, id: CharacterId) -> Result<u32, Error> {
        let slot = self.characters.slot(id)?;
        let refusal = || invalid(format_args!("the body of {id:?}"), "changed", "enabled and kinematic");
        self.can_walk(slot).then_some(slot).ok_or_else(refusal)
    }

    fn plan_move(
        &self,
        stride: &Stride<D>,
        is_crowd: bool,
        lists: &mut MoverScratch<D>,
        out: &mut Outcome<D>,
    ) {
        let (slot, wish) = (stride.character.slot, stride.displacement);
        let (props, start) = (&self.characters.info[slot].props, self.character_position(slot));
        let heed = if is_crowd { Heed::Crowd(wish.length().at_most(props.radius)) } else { Heed::All };
        self.walking(slot, props, start, heed, lists, |walk| {
            if let Some((ground, lag)) = self.ground_of(slot) {
                let (shape, part, normal) = (ground.shape.slot, ground.part, ground.normal);
                walk.ground = Some(Meeting {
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
            out.stance = Stance { displacement: walk.center, ..self.stance_after(walk) };
            for (touch, hit) in out.hits.iter_mut().zip(walk.hits.iter().flatten()) {
                *touch = self.encounter(start, hit);
                if walk.yields(hit.shape) && walk.ground.is_none_or(|ground| ground.shape != hit.shape) {
                    let away = -walk.level(hit.normal).direction_or(Vector::zero());
                    touch.push = wish.dot(away).at_least(0.0);
                }
                out.stance.hit_count += 1;
            }
        });
    }

    pub(super) fn character_position(&self, slot: u32) -> Position<D> {
        self.bodies.placement(self.character_body(slot)).position
    }

    /// Has a character with these settings begin a walk at a point.
    pub(super) fn walking<T>(
        &self,
        slot: u32,
        props: &CharacterProps<D>,
        start: Position<D>,
        heed: Heed,
        lists: &mut MoverScratch<D>,
        task: impl FnOnce(&mut Walk<'_, D>) -> T,
    ) -> T {
        let (own, own_body) = (self.characters.info[slot].shape, self.character_body(slot));
        let filter = &self.shapes.info[own].props.filter;
        let finder = |bounds: Aabb<D>, visit: &mut dyn FnMut(u32, f32)| {
            let (bounds, tiers) = match heed {
                Heed::All => (bounds, Tiers::ALL),
                Heed::Crowd(reach) => (bounds.grown(reach), Tiers::ALL),
                Heed::Still(_) => (bounds, Tiers::FIXED | Tiers::RESTING),
            };
            self.broad_phase.overlapping(bounds, tiers, |shape| {
                let body = self.shapes.colliders[shape].body;
                if body == own_body || matches!(heed, Heed::Still(ground) if ground == body) {
                    return true;
                }
                let other = &self.shapes.info[shape].props;
                if !other.has(ShapeProps::<D>::SENSOR)
                    && filter.allows(&other.filter, &self.rules.layer_matrix)
                    && !self.joints.keep_apart([own_body, body])
                {
                    let crowd = self.characters.of_shape(shape).filter(|_| matches!(heed, Heed::Crowd(_)));
                    visit(shape, crowd.map_or(0.0, |other| 0.5 * self.level_gap(props, start, other)));
                }
                true
            });
        };
        task(&mut Walk::new(
            Surroundings::new(self, start, props.capsule(), props.skin, &finder, lists),
            props,
        ))
    }

    /// The gap to another character that is beside this one, and zero if it is above or below.
    fn level_gap(&self, props: &CharacterProps<D>, center: Position<D>, other: u32) -> f32 {
        let (offset, other) = (self.character_position(other) - center, &self.characters.info[other].props);
        let (rise, radii) = (props.up.dot(offset), props.radius + other.radius);
        let is_beside = rise.abs() <= 0.5 * (props.present_height() + other.present_height()) - radii;
        if is_beside && props.up.dot(other.up) > 0.99 {
            (offset - props.up * rise).length() - radii - props.skin
        } else {
            0.0
        }
    }

    fn encounter(&self, origin: Position<D>, meeting: &Meeting<D>) -> Encounter<D> {
        Encounter {
            shape: self.shapes.ids.handle(meeting.shape),
            body: self.bodies.ids.handle(self.shapes.colliders[meeting.shape].body),
            part: meeting.part,
            point: origin.moved(meeting.point),
            normal: meeting.normal,
            push: 0.0,
        }
    }

    /// Where a walk has got to, and on what.
    pub(super) fn stance_after(&self, walk: &Walk<'_, D>) -> Stance<D> {
        let mut stance = Stance { position: walk.around.origin.moved(walk.center), ..Stance::default() };
        if let Some(ground) = &walk.ground {
            stance.ground = self.encounter(walk.around.origin, ground);
            let placement = self.bodies.placement(stance.ground.body.slot);
            (stance.ground_position, stance.ground_rotation) = (placement.position, placement.rotation);
        }
        stance
    }

    /// Shifts an enabled body a short way. Unlike a teleport, this keeps its contacts and mostly its bounds.
    fn slide_body(&mut self, body: u32, position: Position<D>) {
        if self.bodies.placement(body).position == position {
            return;
        }
        self.wake(body);
        let Some(row) = self.bodies.row(body) else { return };
        let frame = Frame::new(position, self.bodies.awake.frames[row].rotation);
        (self.bodies.awake.positions[row], self.bodies.awake.frames[row]) = (position, frame);
        self.for_each_shape_of(body, |state, shape| {
            let (row, awake) = (state.shapes.homes[shape].index(), &state.shapes.awake);
            if !awake.fat[row].contains(awake.outlines[row].bounds(frame, state.rules.margins())[0]) {
                state.reseat_shape(shape);
            }
        });
    }
}
