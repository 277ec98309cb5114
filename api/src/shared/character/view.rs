//! Reading and changing a character.

use std::borrow::{Borrow, Cow};

use rockslide_world::base::{BodyId, Error, ShapeId};
use rockslide_world::{
    self as engine, CharacterEdit, CharacterId, CharacterView, Edit, Encounter, Slot, SoftBodyId, Stride,
    with_default_rounding,
};

use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoVector, Position, Vector};
use super::super::query::with_scratch;
use super::super::world::Apply;
use super::CharacterDef;

/// A character, to read.
#[derive(Clone, Copy)]
pub struct Character<'w>(pub(super) CharacterView<'w, D>);

/// A character, to change and read.
pub struct CharacterMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: CharacterId,
}

debug_as_id!(Character, CharacterMut);

/// A surface that a character stands on or ran into.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CharacterHit {
    /// The shape's body.
    pub body: BodyId,
    /// The shape.
    pub shape: ShapeId,
    /// The point on the shape.
    pub point: Position,
    /// The unit normal out of the shape. On the edge of a step, the ground's is that of the tread.
    pub normal: Vector,
    /// The triangle or chain link; zero for other geometry.
    pub part: u32,
    /// The game's id of the [`surface`](field@super::super::Material::surface) there.
    pub surface: u32,
}

impl CharacterHit {
    fn of(touch: &Encounter<D>) -> Self {
        let (point, normal) = (touch.point.public(), touch.normal.public());
        Self {
            body: BodyId(touch.body),
            shape: ShapeId(touch.shape),
            point,
            normal,
            part: touch.part,
            surface: touch.surface,
        }
    }
}

for_both_views! {
    impl Character, CharacterMut {
        /// Its id.
        pub fn id(&self) -> CharacterId {
            self.view().id()
        }

        /// The body that has its mass, and that events and queries name it by.
        pub fn body(&self) -> BodyId {
            self.view().shape().body().id()
        }

        /// That body's capsule.
        pub fn shape(&self) -> ShapeId {
            self.view().shape().id()
        }

        /// The centre of its capsule.
        pub fn position(&self) -> Position {
            self.view().position().public()
        }

        /// The unit direction of its head.
        pub fn up(&self) -> Vector {
            self.view().props().up.public()
        }

        /// The height of its capsule, standing or crouching as it is.
        pub fn height(&self) -> f32 {
            self.view().props().present_height()
        }

        /// Its velocity in the last step, which is its body's: that of its walking, its ground, its fall and any shove.
        pub fn velocity(&self) -> Vector {
            self.view().shape().body().velocity().linear.public()
        }

        /// How far its last move took it.
        pub fn displacement(&self) -> Vector {
            self.view().displacement().public()
        }

        /// Whether it stands on something.
        pub fn is_grounded(&self) -> bool {
            with_default_rounding(|| self.view().ground().is_some()) || self.soft_ground().is_some() || self.view().is_on_sand()
        }

        /// The soft body that it stands on.
        pub fn soft_ground(&self) -> Option<SoftBodyId> {
            self.view().soft_ground()
        }

        /// The shape that it stands on.
        pub fn ground(&self) -> Option<CharacterHit> {
            with_default_rounding(|| self.view().ground().map(CharacterHit::of))
        }

        /// The velocity of the surface that it stands on, to keep when it jumps off. Zero in the air.
        pub fn ground_velocity(&self) -> Vector {
            with_default_rounding(|| self.view().ground_velocity().public())
        }

        /// Whether it is crouching.
        pub fn is_crouching(&self) -> bool {
            self.view().props().is_crouching != 0
        }

        /// Whether it has the room to be at its full height.
        pub fn can_stand(&self) -> bool {
            with_default_rounding(|| with_scratch(&mut |scratch| self.view().can_stand(scratch)))
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().spec().user_data.get()
        }

        /// What would make it again.
        pub fn def(&self) -> CharacterDef {
            self.view().spec().public()
        }
    }
}

impl<'w> Character<'w> {
    fn view(&self) -> CharacterView<'w, D> {
        self.0
    }

    /// Up to six walls, slopes and ceilings that were in the way of its last move, in the order met.
    pub fn hits(&self) -> impl ExactSizeIterator<Item = CharacterHit> + use<'w> {
        self.0.hits().iter().map(CharacterHit::of)
    }
}

impl CharacterMut<'_> {
    fn view(&self) -> CharacterView<'_, D> {
        self.world.systems().character_in(Slot::of(self.id))
    }

    fn apply(&mut self, edit: CharacterEdit<'_, D>) -> Result<(), Error> {
        self.world.edit(Edit::Character(edit)).map(drop)
    }

    /// See [`Character::hits`].
    pub fn hits(&self) -> impl ExactSizeIterator<Item = CharacterHit> {
        Character(self.view()).hits()
    }

    /// Has it walk at a velocity, relative to its ground, from the next step until it is told otherwise. It falls and
    /// floats as the world's gravity and water make it.
    ///
    /// If it stands on something, the upward part of the velocity is one jump at that speed. If its centre is under
    /// water, that part is one stroke up or down. Otherwise it is ignored.
    pub fn walk(&mut self, velocity: impl IntoVector) -> Result<(), Error> {
        self.apply(CharacterEdit::Walk(self.id, convert::vector(velocity)))
    }

    /// Has it sink into the [one-way](field@super::super::ShapeDef::one_way) shape or platform tile that it stands on, so that it falls
    /// through. Returns whether it did, which it does not on any other ground.
    pub fn drop_through(&mut self) -> Result<bool, Error> {
        let stood = self.is_grounded();
        self.apply(CharacterEdit::Drop(self.id)).map(|()| stood && !self.is_grounded())
    }

    /// Moves it at once, as far as the world allows, and returns how far that was.
    ///
    /// The displacement is relative to its ground, and includes any fall: this ends a [`walk`](Self::walk), and leaves
    /// gravity to the game. The bodies that it walked into are pushed in the next step.
    pub fn move_by(&mut self, displacement: impl IntoVector) -> Result<Vector, Error> {
        let stride = Stride { character: self.id.0, displacement: convert::vector(displacement) };
        self.apply(CharacterEdit::Move(Cow::Borrowed(&[stride])))?;
        Ok(self.displacement())
    }

    /// Puts its centre somewhere else, at rest. Its next move takes it out of anything that it overlaps there.
    pub fn teleport(&mut self, position: impl IntoPosition) -> Result<(), Error> {
        self.set_def(self.def().at(position))
    }

    /// Turns it about its centre, so that its head points this way.
    pub fn set_up(&mut self, up: impl IntoVector) -> Result<(), Error> {
        self.set_def(self.def().up(up))
    }

    /// Crouches or stands up, with its feet in place.
    ///
    /// Standing up under a low ceiling is refused with [`Error::Limit`], which is not counted as misuse.
    pub fn set_crouching(&mut self, crouching: bool) -> Result<(), Error> {
        self.apply(CharacterEdit::Crouch(self.id, crouching))
    }

    /// Replaces all of it, its position included, and keeps its ids.
    pub fn set_def(&mut self, def: impl Borrow<CharacterDef>) -> Result<(), Error> {
        self.apply(CharacterEdit::Set(self.id, Engine::of(*def.borrow())))
    }
}
