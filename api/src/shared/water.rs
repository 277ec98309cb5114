//! Water and wind.

use std::borrow::Borrow;

pub use rockslide_world::WaterId;
use rockslide_world::base::{Bits64, BodyId, Error};
use rockslide_world::{self as engine, Edit, Slot, WaterVolume, with_default_fenv};

use super::World;
use super::convert::{self, Engine};
use super::math::{self, D, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector};
use super::world::Apply;

def! {
    /// A box of water, whose top is the surface. With no density and a current, it is wind.
    ///
    /// It lifts each solid shape of a dynamic body by the weight of the water that the shape displaces, at
    /// the centroid of that water. Volumes that overlap add up.
    #[derive(Copy)]
    pub struct WaterDef {
        /// The centre of the box.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// How the box is turned. Lift always opposes gravity.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
        /// The full size of the box.
        size: Vector = Vector::ONE => size(size: impl IntoVector) { size.into_vector() };
        /// In the units of a shape's density. By default 1, in which a default shape neither sinks nor rises.
        density: f32 = 1.0;
        /// The rate, per second, at which a body that floats or is wholly under takes on the current's
        /// velocity. By default 2.
        linear_drag: f32 = 2.0;
        /// The rate, per second, at which such a body loses its spin. By default 2.
        angular_drag: f32 = 2.0;
        /// The water's velocity, in world axes.
        current: Vector = Vector::ZERO => current(velocity: impl IntoVector) { velocity.into_vector() };
        /// Only shapes on these layers feel the water. By default all.
        layer_mask: u32 = u32::MAX;
        /// Any number that the game wants to keep with it.
        user_data: u64 = 0;
    }
}

impl WaterDef {
    /// Still water in the box with this centre and full size.
    pub fn new(center: impl IntoPosition, size: impl IntoVector) -> Self {
        Self::default().at(center).size(size)
    }

    /// A box that drags bodies toward a velocity, and lifts nothing.
    pub fn wind(center: impl IntoPosition, size: impl IntoVector, velocity: impl IntoVector) -> Self {
        Self::new(center, size).density(0.0).current(velocity)
    }
}

impl Engine for WaterVolume<D> {
    type Public = WaterDef;
    fn public(self) -> WaterDef {
        WaterDef {
            position: self.center.public(),
            rotation: self.rotation.exact(),
            size: self.size.public(),
            density: self.density,
            linear_drag: self.linear_drag,
            angular_drag: self.angular_drag,
            current: self.current.public(),
            layer_mask: self.layers,
            user_data: self.user_data.get(),
        }
    }
    fn of(def: WaterDef) -> Self {
        Self {
            center: Engine::of(def.position),
            rotation: Engine::of(def.rotation),
            size: Engine::of(def.size),
            density: def.density,
            linear_drag: def.linear_drag,
            angular_drag: def.angular_drag,
            current: Engine::of(def.current),
            layers: def.layer_mask,
            user_data: Bits64::new(def.user_data),
        }
    }
}

/// A volume of water, to read.
#[derive(Clone, Copy)]
pub struct Water<'a> {
    world: &'a engine::World<D>,
    id: WaterId,
}

/// A volume of water, to read and change. A change wakes the bodies in it.
pub struct WaterMut<'a> {
    world: &'a mut engine::World<D>,
    id: WaterId,
}

debug_as_id!(Water, WaterMut);

for_both_views! {
    impl Water, WaterMut {
        fn volume(&self) -> &WaterVolume<D> {
            self.world.systems().water_in(Slot::of(self.id))
        }

        /// Its id.
        pub fn id(&self) -> WaterId {
            self.id
        }

        /// What would add it again.
        pub fn def(&self) -> WaterDef {
            self.volume().public()
        }

        /// The centre of its box.
        pub fn position(&self) -> Position {
            self.volume().center.public()
        }

        /// The water's velocity.
        pub fn current(&self) -> Vector {
            self.volume().current.public()
        }

        /// The game's number.
        pub fn user_data(&self) -> u64 {
            self.volume().user_data.get()
        }

        /// Whether a point is in it.
        pub fn contains(&self, point: impl IntoPosition) -> Result<bool, Error> {
            with_default_fenv(|| self.world.systems().is_in_water(self.volume(), convert::position(point)))
        }

        /// The volume, or the area in 2D, that a body of any kind displaces in it now.
        pub fn submerged_volume(&self, body: BodyId) -> Result<f32, Error> {
            with_default_fenv(|| self.world.systems().submerged_volume(self.volume(), body))
        }
    }
}

impl WaterMut<'_> {
    fn replace(&mut self, volume: WaterVolume<D>) -> Result<(), Error> {
        self.world.edit(Edit::SetWater(self.id, Some(volume))).map(drop)
    }

    /// Replaces everything about it but its id.
    pub fn set_def(&mut self, def: impl Borrow<WaterDef>) -> Result<(), Error> {
        self.replace(Engine::of(*def.borrow()))
    }

    /// Moves the centre of its box, as a tide does.
    pub fn set_position(&mut self, position: impl IntoPosition) -> Result<(), Error> {
        self.replace(WaterVolume { center: convert::position(position), ..*self.volume() })
    }

    /// Changes the water's velocity.
    pub fn set_current(&mut self, velocity: impl IntoVector) -> Result<(), Error> {
        self.replace(WaterVolume { current: convert::vector(velocity), ..*self.volume() })
    }
}

impl World {
    /// Adds a volume of water, and wakes the bodies in it.
    pub fn add_water(&mut self, def: impl Borrow<WaterDef>) -> Result<WaterId, Error> {
        self.engine.edit(Edit::AddWater(Engine::of(*def.borrow()))).map(|made| WaterId(made[0]))
    }

    /// Removes a volume of water, and wakes the bodies in it. Returns whether it was there.
    pub fn remove_water(&mut self, id: WaterId) -> bool {
        self.contains(id) && self.engine.edit(Edit::SetWater(id, None)).is_ok()
    }

    /// A volume of water, to read.
    pub fn water(&self, id: WaterId) -> Result<Water<'_>, Error> {
        self.engine.systems().water(id).map(|_| Water { world: &self.engine, id })
    }

    /// A volume of water, to change.
    pub fn water_mut(&mut self, id: WaterId) -> Result<WaterMut<'_>, Error> {
        self.engine.systems().water(id)?;
        Ok(WaterMut { world: &mut self.engine, id })
    }

    /// All volumes of water, by ascending slot.
    pub fn waters(&self) -> impl Iterator<Item = Water<'_>> {
        self.engine.systems().waters().map(|id| Water { world: &self.engine, id })
    }
}
