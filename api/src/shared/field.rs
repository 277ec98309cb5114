//! Force fields: custom motion without callbacks.

use std::borrow::Borrow;

use rockslide_world::base::Error;
use rockslide_world::{Edit, FieldId, ForceField};

use super::World;
use super::convert::Engine;
use super::math::{D, IntoPosition, IntoVector, Position, Vector};
use super::world::Apply;

def! {
    /// An acceleration that dynamic bodies feel in every substep, whatever their mass and gravity scale.
    /// Its parts add up.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let mut world = World::new();
    /// world.add_field(FieldDef::uniform([3.0, 0.0]))?;
    /// let leaf = world.spawn(BodyDef::dynamic().shape(Geometry::circle(0.1)))?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!((world.body(leaf)?.velocity().x - 3.0).abs() < 0.01);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct FieldDef {
        /// The part that is the same everywhere.
        acceleration: Vector = Vector::ZERO => acceleration(acceleration: impl IntoVector) { acceleration.into_vector() };
        /// The point that the other parts pull toward.
        center: Position = Position::ZERO => center(center: impl IntoPosition) { center.into_position() };
        /// The pull at any distance. A negative one repels.
        constant_pull: f32 = 0.0;
        /// The pull at unit distance, which fades with the square: G times M for a planet.
        inverse_square_pull: f32 = 0.0;
        /// Beyond this distance from the centre there is no pull.
        range: Option<f32> = None => range(range: f32) { Some(range) };
        /// A body feels the field if any of its shapes is on one of these layers. By default all.
        layer_mask: u32 = u32::MAX;
    }
}

impl FieldDef {
    /// The same acceleration everywhere.
    pub fn uniform(acceleration: impl IntoVector) -> Self {
        Self::default().acceleration(acceleration)
    }

    /// An acceleration of constant strength toward a point.
    pub fn toward(center: impl IntoPosition, strength: f32) -> Self {
        Self::default().center(center).constant_pull(strength)
    }

    /// An acceleration of `strength / distance²` toward a point.
    pub fn inverse_square(center: impl IntoPosition, strength: f32) -> Self {
        Self::default().center(center).inverse_square_pull(strength)
    }
}

impl Engine for ForceField<D> {
    type Public = FieldDef;
    fn public(self) -> FieldDef {
        FieldDef {
            acceleration: self.uniform.public(),
            center: self.center.public(),
            constant_pull: self.constant,
            inverse_square_pull: self.inverse_square,
            range: (self.range < f32::MAX).then_some(self.range),
            layer_mask: self.layers,
        }
    }
    fn of(def: FieldDef) -> Self {
        Self {
            uniform: Engine::of(def.acceleration),
            center: Engine::of(def.center),
            constant: def.constant_pull,
            inverse_square: def.inverse_square_pull,
            range: def.range.unwrap_or(f32::MAX),
            layers: def.layer_mask,
        }
    }
}

impl World {
    /// Adds a force field, and wakes the bodies on its layers.
    pub fn add_field(&mut self, def: impl Borrow<FieldDef>) -> Result<FieldId, Error> {
        self.engine.edit(Edit::AddField(Engine::of(*def.borrow()))).map(|made| FieldId(made[0]))
    }

    /// Replaces a force field.
    pub fn set_field(&mut self, id: FieldId, def: impl Borrow<FieldDef>) -> Result<(), Error> {
        self.engine.edit(Edit::SetField(id, Some(Engine::of(*def.borrow())))).map(drop)
    }

    /// Removes a force field. Returns whether it was there.
    pub fn remove_field(&mut self, id: FieldId) -> bool {
        self.contains(id) && self.engine.edit(Edit::SetField(id, None)).is_ok()
    }

    /// What would add a force field again.
    pub fn field(&self, id: FieldId) -> Result<FieldDef, Error> {
        self.engine.field(id).map(|field| field.public())
    }

    /// All force fields, oldest first.
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.engine.fields()
    }
}
