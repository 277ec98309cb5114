//! Where characters are kept.

use rockslide_core::error::stale;
use rockslide_core::{Error, Handle, Position, ShapeId, record};

use super::{CharacterId, CharacterProps, CharacterSlot};
use crate::rigid::{News, Port, Rigid};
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
    }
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

    /// A character goes with its capsule.
    pub fn hear(&mut self, rigid: &mut Port<'_, D>, news: &News<D>) {
        for &shape in &news.removed_shapes {
            if let Some(slot) = self.of_shape(shape) {
                rigid.attach_to_shape(shape, None);
                self.of_shapes[shape] = 0;
                self.set_hits(slot, &[]);
                self.stances[slot] = Stance::default();
                self.info[slot] = CharacterInfo::default();
                self.ids.free(slot);
            }
        }
        news.edited_shapes.iter().for_each(|&(shape, bounds)| self.review_footing(rigid, shape, bounds));
        self.active.hear(news);
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.info.truncate(span);
            self.stances.truncate(span);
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
