//! Where characters are kept.

use rockslide_core::error::stale;
use rockslide_core::{Error, Handle, Paged, Position, record};

use super::{CharacterId, CharacterProps};
use crate::Space;
use crate::state::{Slots, State, state};

/// The most surfaces that one move reports.
pub(super) const MAX_HITS: usize = 6;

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
        pub shape: u32,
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
        pub ids: Slots,
        pub info: Paged<CharacterInfo<D>>,
        pub stances: Vec<Stance<D>>,
        /// [`MAX_HITS`] for each slot.
        pub hits: Vec<Encounter<D>>,
        /// By shape, and only as long as it has to be: one more than the slot of its character, or zero.
        pub of_shapes: Paged<u32>,
    }
}

impl<D: Space> Characters<D> {
    pub fn slot(&self, id: CharacterId) -> Result<u32, Error> {
        if self.ids.contains(id.0) { Ok(id.0.slot) } else { Err(stale(id)) }
    }

    /// The character whose capsule this is.
    #[inline]
    pub fn of_shape(&self, shape: u32) -> Option<u32> {
        self.of_shapes.get(shape)?.checked_sub(1)
    }

    pub fn hits_of(&self, slot: u32) -> &[Encounter<D>] {
        &self.hits[slot as usize * MAX_HITS..][..self.stances[slot as usize].hit_count as usize]
    }

    /// Replaces a character's hits.
    pub fn set_hits(&mut self, slot: u32, hits: &[Encounter<D>]) {
        let old = std::mem::replace(&mut self.stances[slot as usize].hit_count, hits.len() as u32) as usize;
        let places = &mut self.hits[slot as usize * MAX_HITS..][..old.max(hits.len())];
        places.fill(Encounter::default());
        places[..hits.len()].copy_from_slice(hits);
    }

    /// Removes the character whose capsule this is, if there is one.
    #[inline]
    pub fn forget_shape(&mut self, shape: u32) {
        if let Some(slot) = self.of_shape(shape) {
            self.of_shapes[shape] = 0;
            self.set_hits(slot, &[]);
            self.stances[slot as usize] = Stance::default();
            self.info[slot] = CharacterInfo::default();
            self.ids.free(slot);
        }
    }
}

impl<D: Space> State<D> {
    #[inline]
    pub fn character_body(&self, slot: u32) -> u32 {
        self.shapes.colliders[self.characters.info[slot].shape].body
    }
}
