//! Characters: upright capsules that the game walks through the world.

mod def;
mod view;

use std::borrow::{Borrow, Cow};
use std::cell::Cell;

pub use def::CharacterDef;
pub use rockslide_world::CharacterId;
use rockslide_world::base::{BodyId, Error};
use rockslide_world::{CharacterEdit, Edit, ShapeView, Slot, Stride};
pub use view::{Character, CharacterHit, CharacterMut};

use super::convert::{self, Engine};
use super::math::{D, IntoVector};
use super::world::{Apply, sealed};
use super::{Id, World};

impl Id for CharacterId {}
impl sealed::Id for CharacterId {
    fn exists_in(self, world: &World) -> bool {
        world.engine.systems().has_character(self)
    }
}

impl World {
    /// Adds a character, and a dynamic body with its capsule.
    pub fn add_character(&mut self, def: impl Borrow<CharacterDef>) -> Result<CharacterId, Error> {
        let edit = CharacterEdit::Add(Engine::of(*def.borrow()));
        self.engine.edit(Edit::Character(edit)).map(|made| CharacterId(made[1]))
    }

    /// Removes a character with its body, as despawning that does. Returns whether it was there.
    pub fn remove_character(&mut self, id: CharacterId) -> bool {
        self.contains(id)
            && self.despawn(self.engine.systems().character_in(Slot::of(id)).shape().body().id())
    }

    /// A character, to read.
    pub fn character(&self, id: CharacterId) -> Result<Character<'_>, Error> {
        self.engine.systems().character(id).map(Character)
    }

    /// A character, to move or change.
    pub fn character_mut(&mut self, id: CharacterId) -> Result<CharacterMut<'_>, Error> {
        self.engine.systems().character(id)?;
        Ok(CharacterMut { world: &mut self.engine, id })
    }

    /// All characters, by ascending slot.
    pub fn characters(&self) -> impl Iterator<Item = Character<'_>> {
        self.engine.systems().characters().map(Character)
    }

    /// The character whose body this is, such as the visitor of a sensor.
    pub fn character_of(&self, body: BodyId) -> Option<CharacterId> {
        let body = self.contains(body).then(|| self.engine.body_in(Slot::of(body)))?;
        body.shapes().find_map(ShapeView::character)
    }

    /// Gives each character its displacement, as [`CharacterMut::move_by`] does, on the world's threads.
    ///
    /// They move at the same time, so their order makes no difference to where they end. Each may be named
    /// once. If any move is refused, none is made.
    pub fn move_characters<V: IntoVector + Copy>(&mut self, moves: &[(CharacterId, V)]) -> Result<(), Error> {
        let stride =
            |&(id, by): &(CharacterId, V)| Stride { character: id.0, displacement: convert::vector(by) };
        self.move_in_strides(&mut moves.iter().map(stride))
    }

    fn move_in_strides(&mut self, moves: &mut dyn Iterator<Item = Stride<D>>) -> Result<(), Error> {
        thread_local!(static STRIDES: Cell<Vec<Stride<D>>> = Cell::default());
        let mut strides = STRIDES.take();
        strides.clear();
        strides.extend(moves);
        let outcome =
            self.engine.edit(Edit::Character(CharacterEdit::Move(Cow::Borrowed(&strides)))).map(drop);
        STRIDES.set(strides);
        outcome
    }
}
