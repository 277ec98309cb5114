//! Vehicles: a dynamic chassis on sprung wheels that are cast against the ground.

mod def;
mod view;

use std::borrow::Borrow;

pub use def::{Differential, DrivetrainDef, VehicleDef, VehicleInput, VehicleWheelDef, WheelInput};
pub use rockslide_world::VehicleId;
use rockslide_world::base::{BodyId, Error};
use rockslide_world::{Edit, Slot, VehicleEdit};
pub use view::{Vehicle, VehicleMut, Wheel, WheelContact};

use super::shared::sealed;
use super::{Id, World};
use crate::d3::shared::world::Apply;

impl Id for VehicleId {}
impl sealed::Id for VehicleId {
    fn exists_in(self, world: &World) -> bool {
        world.engine.systems().has_vehicle(self)
    }
}

impl World {
    /// Makes a vehicle of a dynamic body. It lasts until it is removed or that body is despawned.
    pub fn add_vehicle(&mut self, def: impl Borrow<VehicleDef>) -> Result<VehicleId, Error> {
        self.engine.edit(Edit::Vehicle(VehicleEdit::Add(def.borrow().spec()))).map(|made| VehicleId(made[0]))
    }

    /// Takes the wheels off a chassis. Returns whether the vehicle was there.
    pub fn remove_vehicle(&mut self, id: VehicleId) -> bool {
        self.contains(id) && self.engine.edit(Edit::Vehicle(VehicleEdit::Remove(id))).is_ok()
    }

    /// A vehicle, to read.
    pub fn vehicle(&self, id: VehicleId) -> Result<Vehicle<'_>, Error> {
        self.engine.systems().vehicle(id).map(Vehicle)
    }

    /// A vehicle, to drive or change.
    pub fn vehicle_mut(&mut self, id: VehicleId) -> Result<VehicleMut<'_>, Error> {
        self.engine.systems().vehicle(id)?;
        Ok(VehicleMut { world: &mut self.engine, id })
    }

    /// All vehicles, by ascending slot.
    pub fn vehicles(&self) -> impl Iterator<Item = Vehicle<'_>> {
        self.engine.systems().vehicles().map(Vehicle)
    }

    /// The vehicle whose chassis this is.
    pub fn vehicle_of(&self, body: BodyId) -> Option<VehicleId> {
        self.contains(body).then(|| self.engine.body_in(Slot::of(body)).vehicle())?
    }
}
