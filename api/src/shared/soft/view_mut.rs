//! Changing a soft body.

use std::borrow::Borrow;

use rockslide_world::base::{BodyId, Error};
use rockslide_world::{self as engine, Edit, Holder, Slot, SoftBodyId, SoftEdit, SoftView};

use super::super::convert::{Engine, position, vector};
use super::super::math::{D, IntoPosition, IntoVector};
use super::super::world::Apply;
use super::SoftSettings;

/// A soft body, to read and change. Every change but that of `user_data` wakes it.
pub struct SoftBodyMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: SoftBodyId,
}

impl SoftBodyMut<'_> {
    pub(super) fn view(&self) -> SoftView<'_, D> {
        self.world.systems().soft_body_in(Slot::of(self.id))
    }

    fn edit(&mut self, edit: SoftEdit<D>) -> Result<(), Error> {
        self.world.edit(Edit::SoftBody(self.id, edit)).map(drop)
    }

    /// Replaces its settings.
    pub fn set_settings(&mut self, settings: impl Borrow<SoftSettings>) -> Result<(), Error> {
        self.edit(SoftEdit::Props(Engine::of(*settings.borrow())))
    }

    /// Pins a particle where it is.
    pub fn pin(&mut self, particle: u32) -> Result<(), Error> {
        self.edit(SoftEdit::Hold(particle, Some(Holder::Pin(None))))
    }

    /// Pins a particle to a point, which it moves to during the next step. Call it each frame to drag.
    pub fn pin_at(&mut self, particle: u32, point: impl IntoPosition) -> Result<(), Error> {
        self.edit(SoftEdit::Hold(particle, Some(Holder::Pin(Some(position(point))))))
    }

    /// Anchors a particle to a body, where it is. The anchor ends when the body is despawned.
    pub fn anchor(&mut self, particle: u32, body: BodyId) -> Result<(), Error> {
        self.edit(SoftEdit::Hold(particle, Some(Holder::Anchor(body, None))))
    }

    /// Anchors a particle to a point in the frame of a body.
    pub fn anchor_at(&mut self, particle: u32, body: BodyId, point: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Hold(particle, Some(Holder::Anchor(body, Some(vector(point))))))
    }

    /// Ends a particle's pin or anchor, if it has one.
    pub fn release(&mut self, particle: u32) -> Result<(), Error> {
        self.edit(SoftEdit::Hold(particle, None))
    }

    /// Moves all particles and pins at once, so that its centre of mass is here.
    pub fn teleport(&mut self, center: impl IntoPosition) -> Result<(), Error> {
        self.edit(SoftEdit::Teleport(position(center)))
    }

    /// Moves one particle at once, with its pin.
    pub fn set_particle_position(&mut self, particle: u32, to: impl IntoPosition) -> Result<(), Error> {
        self.edit(SoftEdit::Position(particle, position(to)))
    }

    /// Gives all particles this velocity.
    pub fn set_velocity(&mut self, velocity: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Velocity(None, vector(velocity)))
    }

    /// Sets the velocity of one particle.
    pub fn set_particle_velocity(&mut self, particle: u32, velocity: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Velocity(Some(particle), vector(velocity)))
    }

    /// Adds an impulse, which the particles share by their mass.
    pub fn apply_impulse(&mut self, impulse: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Impulse(None, vector(impulse)))
    }

    /// Adds an impulse to one particle.
    pub fn apply_particle_impulse(&mut self, particle: u32, impulse: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Impulse(Some(particle), vector(impulse)))
    }

    /// Adds a force for the next step, which the particles share by their mass.
    pub fn apply_force(&mut self, force: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Force(None, vector(force)))
    }

    /// Adds a force on one particle for the next step.
    pub fn apply_particle_force(&mut self, particle: u32, force: impl IntoVector) -> Result<(), Error> {
        self.edit(SoftEdit::Force(Some(particle), vector(force)))
    }

    /// Wakes it, or restarts its wait for sleep.
    pub fn wake(&mut self) {
        let outcome = self.edit(SoftEdit::Wake);
        debug_assert!(outcome.is_ok(), "the soft body exists while it is borrowed");
    }
}
