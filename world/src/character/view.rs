//! Reading and drawing a character.

use rockslide_core::{Error, Position, Vector};

use super::{CharacterId, CharacterProps, CharacterSpec, Encounter};
use crate::draw::Canvas;
use crate::state::State;
use crate::{Color, DrawLayers, KitScratch, ShapeView, Space, World};

/// A character of a world.
#[derive(Clone, Copy)]
pub struct CharacterView<'a, D: Space> {
    state: &'a State<D>,
    slot: u32,
}

impl<'a, D: Space> CharacterView<'a, D> {
    /// Its id.
    pub fn id(self) -> CharacterId {
        CharacterId(self.state.characters.ids.handle(self.slot))
    }

    /// Its capsule.
    pub fn shape(self) -> ShapeView<'a, D> {
        ShapeView { state: self.state, slot: self.state.characters.info[self.slot].shape }
    }

    /// Its settings.
    pub fn props(self) -> &'a CharacterProps<D> {
        &self.state.characters.info[self.slot].props
    }

    /// What would make it again.
    pub fn spec(self) -> CharacterSpec<D> {
        self.state.character_spec(self.slot)
    }

    /// Its centre.
    pub fn position(self) -> Position<D> {
        self.state.character_position(self.slot)
    }

    /// How far its last move took it.
    pub fn displacement(self) -> D::Vector<f32> {
        self.state.characters.stances[self.slot as usize].displacement
    }

    /// What it stands on.
    pub fn ground(self) -> Option<&'a Encounter<D>> {
        self.state.ground_of(self.slot).map(|(ground, _)| ground)
    }

    /// The velocity of the surface that it stands on.
    pub fn ground_velocity(self) -> D::Vector<f32> {
        let motion = self.ground().map(|ground| self.state.ground_motion(self.slot, ground));
        motion.map_or(Vector::zero(), |[carried, belt]| carried + belt)
    }

    /// What was in the way of its last move.
    pub fn hits(self) -> &'a [Encounter<D>] {
        self.state.characters.hits_of(self.slot)
    }

    /// Whether it stands, or has room to.
    pub fn can_stand(self, scratch: &mut KitScratch<D>) -> bool {
        self.state.has_headroom(self.slot, &mut scratch.lists)
    }
}

impl<D: Space> World<D> {
    /// Whether a character exists.
    pub fn has_character(&self, id: CharacterId) -> bool {
        self.state.characters.ids.contains(id.0)
    }

    /// A character.
    pub fn character(&self, id: CharacterId) -> Result<CharacterView<'_, D>, Error> {
        self.counted(self.state.characters.slot(id)).map(|slot| self.character_in(slot))
    }

    /// The character in a slot that is known to be occupied.
    pub fn character_in(&self, slot: u32) -> CharacterView<'_, D> {
        CharacterView { state: &self.state, slot }
    }

    /// All characters, by ascending slot.
    pub fn characters(&self) -> impl Iterator<Item = CharacterView<'_, D>> {
        self.state.characters.ids.iter().map(|slot| self.character_in(slot))
    }
}

impl<D: Space> ShapeView<'_, D> {
    /// The character whose capsule it is.
    pub fn character(self) -> Option<CharacterId> {
        self.state.characters.of_shape(self.slot).map(|slot| CharacterView { state: self.state, slot }.id())
    }
}

impl<D: Space> State<D> {
    /// Each character's axis, in green while it is grounded, and the normals of its ground and hits.
    pub fn draw_characters(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for slot in self.characters.ids.iter().filter(|_| layers.systems) {
            let character = CharacterView { state: self, slot };
            let (half, ground) =
                (character.props().up * (0.5 * character.props().present_height()), character.ground());
            let color = if ground.is_some() { Color::GREEN } else { Color::CYAN };
            canvas.stroke(character.position().moved(-half), half * 2.0, color);
            let hits = character.hits().iter().map(|hit| (hit, Color::RED));
            for (touch, color) in hits.chain(ground.map(|ground| (ground, Color::GREEN))) {
                canvas.point(touch.point, color);
                canvas.stroke(touch.point, touch.normal * canvas.marker, color);
            }
        }
    }
}
