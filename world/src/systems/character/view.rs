//! Reading and drawing a character.

use rockslide_core::{Error, Position, Vector};

use super::{CharacterId, CharacterProps, CharacterSlot, CharacterSpec, Characters, Encounter};
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::query::KitScratch;
use crate::rigid::{Rigid, ShapeView};
use crate::space::Space;
use crate::systems::{SoftBodyId, SystemsView};

/// A character of a world.
#[derive(Clone, Copy)]
pub struct CharacterView<'a, D: Space> {
    rigid: &'a Rigid<D>,
    characters: &'a Characters<D>,
    slot: CharacterSlot,
}

impl<'a, D: Space> CharacterView<'a, D> {
    /// Its id.
    pub fn id(self) -> CharacterId {
        CharacterId(self.characters.ids.handle(self.slot))
    }

    /// Its capsule.
    pub fn shape(self) -> ShapeView<'a, D> {
        ShapeView { rigid: self.rigid, slot: self.characters.info[self.slot].shape }
    }

    /// Its settings.
    pub fn props(self) -> &'a CharacterProps<D> {
        &self.characters.info[self.slot].props
    }

    /// What would make it again.
    pub fn spec(self) -> CharacterSpec<D> {
        self.characters.spec_of(self.rigid, self.slot)
    }

    /// Its centre.
    pub fn position(self) -> Position<D> {
        self.characters.position_of(self.rigid, self.slot)
    }

    /// How far its last move took it.
    pub fn displacement(self) -> D::Vector<f32> {
        self.characters.stances[self.slot].displacement
    }

    /// What it stands on.
    pub fn ground(self) -> Option<&'a Encounter<D>> {
        self.characters.ground_of(self.rigid, self.slot).map(|(ground, _)| ground)
    }

    /// The soft body that bore it in the last step.
    pub fn soft_ground(self) -> Option<SoftBodyId> {
        Some(self.characters.stances[self.slot].motion.soft_ground)
            .filter(|&body| body != Default::default())
            .map(SoftBodyId)
    }

    /// Whether particles of sand did.
    pub fn is_on_sand(self) -> bool {
        self.characters.stances[self.slot].motion.has(super::store::Motion::<D>::ON_SAND)
    }

    /// The velocity of the surface that it stands on.
    pub fn ground_velocity(self) -> D::Vector<f32> {
        self.ground()
            .map_or(Vector::zero(), |ground| self.characters.ground_velocity(self.rigid, self.slot, ground))
    }

    /// What was in the way of its last move.
    pub fn hits(self) -> &'a [Encounter<D>] {
        self.characters.hits_of(self.slot)
    }

    /// Whether it stands, or has room to.
    pub fn can_stand(self, scratch: &mut KitScratch<D>) -> bool {
        self.characters.has_headroom(self.rigid, self.slot, &mut scratch.lists)
    }
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// Whether a character exists.
    pub fn has_character(self, id: CharacterId) -> bool {
        self.systems.characters.ids.contains(id.0)
    }

    /// A character.
    pub fn character(self, id: CharacterId) -> Result<CharacterView<'a, D>, Error> {
        self.misuse.counted(self.systems.characters.slot(id)).map(move |slot| self.character_in(slot))
    }

    /// The character in a slot that is known to be occupied.
    pub fn character_in(self, slot: CharacterSlot) -> CharacterView<'a, D> {
        CharacterView { rigid: self.rigid, characters: &self.systems.characters, slot }
    }

    /// All characters, by ascending slot.
    pub fn characters(self) -> impl Iterator<Item = CharacterView<'a, D>> {
        self.systems.characters.ids.iter().map(move |slot| self.character_in(slot))
    }
}

impl<D: Space> ShapeView<'_, D> {
    /// The character whose capsule it is.
    pub fn character(self) -> Option<CharacterId> {
        self.rigid.shape_attachment(self.slot).map(CharacterId)
    }
}

impl<D: Space> Characters<D> {
    /// Each character's axis, in green while it is grounded, and the normals of its ground and hits.
    pub fn draw(&self, rigid: &Rigid<D>, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for slot in self.ids.iter().filter(|_| layers.systems) {
            let character = CharacterView { rigid, characters: self, slot };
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
