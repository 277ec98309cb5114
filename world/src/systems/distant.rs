//! The systems' part in pausing and unloading regions, and in resimulating a few bodies.

use rockslide_broadphase::WorldBox;

use super::Systems;
use crate::rigid::{BodySet, Rigid};
use crate::space::Space;
use crate::store::BodySlot;

impl<D: Space> Systems<D> {
    /// Characters and vehicles are paused with their bodies.
    pub fn pause(&mut self, rigid: &Rigid<D>, bounds: WorldBox<D>) {
        self.soft.pause(rigid.settings(), bounds);
        self.fluids.pause(bounds);
    }

    pub fn resume(&mut self, bounds: WorldBox<D>) {
        self.soft.unpause(bounds);
        self.fluids.unpause(bounds);
    }

    /// The bodies that an object of a system is built on or hangs from.
    pub fn held_bodies(&self, rigid: &Rigid<D>) -> BodySet {
        let mut held = BodySet::default();
        let bodies =
            self.characters.bodies(rigid).chain(self.vehicles.bodies()).chain(self.structures.bodies());
        bodies.chain(self.soft.anchor_bodies()).for_each(|body| _ = held.insert(body));
        held
    }

    /// How far beyond its shapes the wheels or the feet of a body may touch something.
    pub fn reach_beyond(&self, rigid: &Rigid<D>, body: BodySlot) -> f32 {
        self.vehicles.reach_of(body) + self.characters.reach_of(rigid, body)
    }

    pub fn has_awake_particles_within(&self, bounds: WorldBox<D>) -> bool {
        self.soft.is_awake_within(bounds) || self.fluids.is_awake_within(bounds)
    }

    /// Stops all that goes on by itself.
    pub fn set_aside(&mut self, rigid: &Rigid<D>) {
        self.pause(rigid, WorldBox::default().grown(f32::MAX));
        self.structures.forget_due();
    }

    /// Makes the characters and vehicles on some bodies as they are in another world, which has the same bodies and shapes.
    pub fn graft(&mut self, rigid: &Rigid<D>, source: &Self, bodies: &[BodySlot]) {
        for &body in bodies {
            rigid.shapes_of(body).for_each(|shape| self.characters.graft(&source.characters, shape));
            self.vehicles.graft(&source.vehicles, body);
        }
    }
}
