//! Where characters are kept.

use rockslide_core::error::stale;
use rockslide_core::{BodyId, Error, Handle, Position, ShapeId, Vector, record, wide};
use rockslide_solver::WheelForces;

use super::{CharacterId, CharacterProps, CharacterSlot};
use crate::check;
use crate::rigid::{BodyState, News, Port, Rigid};
use crate::space::Space;
use crate::store::{BodySlot, BySlot, Ids, Keyed, ShapeSlot, Slot, Tracked, state};
use crate::systems::active::ActiveSet;

/// The most surfaces that one move reports.
pub(super) const MAX_HITS: usize = 6;
/// The characters that are copied and hashed together.
const BLOCK_LEN: usize = 16;

record! {
    /// A surface that a character met.
    pub struct Encounter<D: Space> {
        /// Its shape, which may since have gone; zeros for none.
        pub shape: Handle,
        /// That shape's body.
        pub body: Handle,
        /// The link or triangle.
        pub part: u32,
        /// The point on the shape.
        pub point: Position<D>,
        /// The unit direction out of the shape.
        pub normal: D::Vector<f32>,
        /// How far the next step is to push the body away.
        pub push: f32,
        /// The game's id of the surface.
        pub surface: u32,
    }
}

impl<D: Space> Encounter<D> {
    pub(super) fn exists(&self) -> bool {
        self.shape != Handle::default()
    }
}

record! {
    /// What only edits change.
    pub(crate) struct CharacterInfo<D: Space> {
        pub props: CharacterProps<D>,
        /// The slot of its capsule.
        pub shape: ShapeSlot,
    }
}

record! {
    /// What each move rewrites.
    pub(crate) struct Stance<D: Space> {
        /// Where it was last put. If its body is elsewhere, the game has moved that by other means.
        pub position: Position<D>,
        pub ground: Encounter<D>,
        /// Where its ground's body was at that time.
        pub ground_position: Position<D>,
        pub ground_rotation: D::Rotation<f32>,
        /// How far its last move took it.
        pub displacement: D::Vector<f32>,
        pub hit_count: u32,
        pub motion: Motion<D>,
    }
}

wide! {
    /// A still surface that a character is pressed against.
    pub(crate) struct Wall<D: Space, L> { pub normal: D::Vector<L>, pub force: L }
}

record! {
    /// How a character moves. Its body's velocity is the sum of its gait, what it is carried at, and the rest: its *shove*.
    pub(crate) struct Motion<D: Space> {
        /// The level velocity that it keeps walking at.
        pub wish: D::Vector<f32>,
        /// How far its legs have taken it since the last step, and their velocity in that step.
        pub stride: D::Vector<f32>,
        pub gait: D::Vector<f32>,
        /// The velocity of its ground, or of that which it fell or jumped from.
        pub carried: D::Vector<f32>,
        pub foot: WheelForces,
        /// How far the spring of its legs is compressed. That softens what it does to dynamic ground, and moves nothing.
        pub knee: f32,
        /// The normals of those that are not in use are zero.
        pub walls: [Wall<D>; 2],
        /// The body of one of them.
        pub wall_body: Handle,
        /// The soft body that bears it, if it has no other ground.
        pub soft_ground: Handle,
        /// The bits [`Motion::MOVED`] and so on.
        pub flags: u32,
    }
}

impl<D: Space> Motion<D> {
    /// The game has moved it since the last step.
    pub const MOVED: u32 = 1;
    /// That move brought it down on its ground, and has covered the way that this goes in the next step.
    pub const ARRIVED: u32 = 2;
    /// Its legs are to move in the next step, even with no wish.
    pub const DUE: u32 = 4;
    /// It has sunk into a one-way shape, whose contact must let it go.
    pub const DROPS: u32 = 64;
    /// In this step, its gait is part of the velocity that the solver sees.
    pub const WADES: u32 = 128;
    /// In this step: the solver alone moves it with its ground; its foot is pressed down; and that does not slip.
    pub const BORNE: u32 = 8;
    pub const PRESSES: u32 = 16;
    pub const GRIPS: u32 = 32;
    /// Particles of sand bore it in the last step, and nothing else did.
    pub const ON_SAND: u32 = 256;

    /// Whether a soft body or sand bears it.
    pub fn is_on_particles(&self) -> bool {
        self.soft_ground != Handle::default() || self.has(Self::ON_SAND)
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

state! {
    /// The shapes near a character that the pair hook lets it pass, ascending.
    pub(crate) struct Passes { pub shapes: Vec<Handle> }
}

state! {
    /// All characters, by slot.
    pub(crate) struct Characters<D> {
        pub ids: Ids<CharacterId>,
        pub(super) info: BySlot<CharacterId, CharacterInfo<D>>,
        pub(super) stances: Keyed<CharacterId, Tracked<Stance<D>, BLOCK_LEN>>,
        /// [`MAX_HITS`] for each slot.
        pub(super) hits: Tracked<Encounter<D>, { BLOCK_LEN * MAX_HITS }>,
        /// By shape, and only as long as it has to be: one more than the slot of its character, or zero.
        pub(super) of_shapes: BySlot<ShapeId, u32>,
        /// Only as long as it has to be.
        pub(super) passes: Keyed<CharacterId, Tracked<Passes, BLOCK_LEN>>,
    }
    derived { pub active: ActiveSet<CharacterId> }
}

impl<D: Space> Characters<D> {
    pub(super) fn slot(&self, id: CharacterId) -> Result<CharacterSlot, Error> {
        if self.ids.contains(id.0) { Ok(CharacterSlot::of(id)) } else { Err(stale(id)) }
    }

    /// The character whose capsule this is.
    #[inline]
    pub(super) fn of_shape(&self, shape: ShapeSlot) -> Option<CharacterSlot> {
        self.of_shapes.get(shape)?.checked_sub(1).map(Slot::new)
    }

    pub(super) fn hits_of(&self, slot: CharacterSlot) -> &[Encounter<D>] {
        let first = slot.index() * MAX_HITS;
        &self.hits[first..first + self.stances[slot].hit_count as usize]
    }

    /// The shapes that the pair hook lets a character pass, ascending.
    #[inline]
    pub(super) fn passes_of(&self, slot: CharacterSlot) -> &[Handle] {
        if slot.index() < self.passes.len() { &self.passes[slot].shapes } else { &[] }
    }

    /// Replaces a character's stance, and with it what the character may be waiting for.
    pub(super) fn set_stance(&mut self, slot: CharacterSlot, stance: Stance<D>) {
        self.stances[slot] = stance;
        self.active.activate(slot);
    }

    /// Replaces a character's hits.
    pub(super) fn set_hits(&mut self, slot: CharacterSlot, hits: &[Encounter<D>]) {
        let old = std::mem::replace(&mut self.stances[slot].hit_count, hits.len() as u32) as usize;
        let first = slot.index() * MAX_HITS;
        let places = &mut self.hits[first..first + old.max(hits.len())];
        places.fill(Encounter::default());
        places[..hits.len()].copy_from_slice(hits);
    }

    #[inline]
    pub(super) fn body_of(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> BodySlot {
        rigid.collider(self.info[slot].shape).body
    }

    pub fn bodies<'a>(&'a self, rigid: &'a Rigid<D>) -> impl Iterator<Item = BodySlot> {
        self.ids.iter().map(|slot| self.body_of(rigid, slot))
    }

    /// How far from its capsule the character on a body, if there is one, may find its ground.
    pub fn reach_of(&self, rigid: &Rigid<D>, body: BodySlot) -> f32 {
        let slot = rigid.shapes_of(body).find_map(|shape| self.of_shape(shape));
        slot.map_or(0.0, |slot| self.info[slot].props.skin + self.info[slot].props.step_height)
    }

    /// Corrects bodies. A character's legs account for the level change of its velocity, which would otherwise be a shove.
    pub fn correct(&mut self, rigid: &mut Port<'_, D>, states: &[BodyState<D>]) -> Result<(), Error> {
        let bodies = states
            .iter()
            .filter(|_| self.ids.len() > 0)
            .filter_map(|state| rigid.body_slot(BodyId(state.body)).ok());
        let walker = |body| {
            Some((
                rigid.shapes_of(body).find_map(|shape| self.of_shape(shape))?,
                body,
                rigid.velocity(body).linear,
            ))
        };
        let walkers: Vec<_> = bodies.filter_map(walker).collect();
        rigid.correct(states)?;
        for (slot, body, old) in walkers {
            let (change, up, mut stance) =
                (rigid.velocity(body).linear - old, self.info[slot].props.up, self.stances[slot]);
            stance.motion.gait = check::in_speed_range(stance.motion.gait + change - up * up.dot(change));
            self.set_stance(slot, stance);
        }
        Ok(())
    }

    /// Makes the character of a capsule as it is in another world.
    pub fn graft(&mut self, source: &Self, shape: ShapeSlot) {
        if let Some((slot, other)) = self.of_shape(shape).zip(source.of_shape(shape)) {
            self.info[slot] = source.info[other];
            self.set_hits(slot, source.hits_of(other));
            self.set_stance(slot, source.stances[other]);
        }
    }

    /// A character goes with its capsule.
    pub fn hear(&mut self, rigid: &mut Port<'_, D>, news: &News<D>) {
        for &shape in &news.removed_shapes {
            if let Some(slot) = self.of_shape(shape) {
                rigid.attach_to_shape(shape, None);
                self.of_shapes[shape] = 0;
                self.set_hits(slot, &[]);
                self.stances[slot] = Stance::default();
                self.info[slot] = CharacterInfo::default();
                if slot.index() < self.passes.len() {
                    self.passes[slot].shapes.clear();
                }
                self.ids.free(slot);
            }
        }
        news.edited_shapes.iter().for_each(|&(shape, bounds)| self.review_footing(rigid, shape, bounds));
        let changed = news.edited_shapes.iter().map(|edit| edit.1).chain(news.wakes_within.iter().copied());
        changed.for_each(|bounds| self.review_room(rigid, bounds));
        self.active.hear(news);
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.info.truncate(span);
            self.stances.truncate(span);
            self.passes.truncate(span);
            self.hits.truncate(span * MAX_HITS);
            self.of_shapes.clear_pages_where(|&owner| owner == 0);
            self.active = ActiveSet::of_all(&self.ids);
        }
    }

    pub fn derive(&mut self, rigid: &mut Port<'_, D>) {
        self.active = ActiveSet::of_all(&self.ids);
        self.ids
            .iter()
            .for_each(|slot| rigid.attach_to_shape(self.info[slot].shape, Some(self.ids.handle(slot))));
    }
}
