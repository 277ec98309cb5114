//! Water and wind.

use std::borrow::Borrow;

pub use rockslide_world::WaterId;
use rockslide_world::base::{Bits64, BodyId, Error};
use rockslide_world::{self as engine, Edit, Slot, WaterVolume, with_default_fenv};

use super::convert::{self, Engine};
use super::math::{self, D, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector};
use super::world::Apply;
use super::{Wave, Waves, World};

def! {
    /// A box of water, whose top is the surface, or of [`wind`](Self::wind).
    ///
    /// It bears each solid shape of a dynamic body up by the weight of the water that the shape displaces. It drags and
    /// lifts the shape by the area that meets the flow. Volumes that overlap add up.
    ///
    /// Water has a density of 1,000, so wood of 500 floats half under.
    ///
    /// ```
    /// use rockslide::d2::*;
    ///
    /// let mut world = World::new();
    /// world.add_water(WaterDef::new([0.0, -5.0], [40.0, 10.0]))?;
    /// let raft = ShapeDef::new(Geometry::rectangle(3.0, 0.5)).density(500.0);
    /// let raft = world.spawn(BodyDef::dynamic().shape(raft))?;
    /// for _ in 0..120 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.body(raft)?.position().y.abs() < 0.01);
    /// # Ok::<(), Error>(())
    /// ```
    #[derive(Copy)]
    pub struct WaterDef {
        /// The centre of the box.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// How the box is turned. Buoyancy always opposes gravity.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
        /// The full size of the box.
        size: Vector = Vector::ONE => size(size: impl IntoVector) { size.into_vector() };
        /// In the units of a shape's density. By default 1,000, as in kilograms and metres.
        density: f32 = 1000.0;
        /// Whether it bears bodies up, as by default.
        buoyant: bool = true;
        /// The factor on drag and lift. By default 1, which is about right for a box.
        drag_coefficient: f32 = 1.0;
        /// More drag, whatever the shape: the rate, per second, at which a body that floats or is wholly under takes
        /// on the current's velocity. By default 0.
        linear_drag: f32 = 0.0;
        /// Likewise, the rate at which such a body loses its spin. By default 0.5.
        angular_drag: f32 = 0.5;
        /// The waves on its surface.
        waves: Waves = Waves::default() => waves(waves: impl IntoIterator<Item = Wave>) { waves.into_iter().collect() };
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

    /// A box of air that blows at a velocity. It has a density of 1.2, and bears nothing up.
    pub fn wind(center: impl IntoPosition, size: impl IntoVector, velocity: impl IntoVector) -> Self {
        Self::new(center, size).density(1.2).buoyant(false).angular_drag(0.0).current(velocity)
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
            buoyant: self.is_weightless == 0,
            drag_coefficient: self.drag_coefficient,
            waves: self.waves().iter().map(|wave| wave.public()).collect(),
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
            is_weightless: (!def.buoyant).into(),
            drag_coefficient: def.drag_coefficient,
            wave_count: def.waves.given,
            waves: std::array::from_fn(|place| {
                def.waves.get(place).copied().map_or_else(Default::default, Engine::of)
            }),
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
            with_default_fenv(|| Ok(self.world.systems().sound(self.volume(), convert::position(point))?.is_inside))
        }

        /// The point of the surface, waves included, that lies above or below a point.
        pub fn surface_at(&self, point: impl IntoPosition) -> Result<Position, Error> {
            with_default_fenv(|| Ok(self.world.systems().sound(self.volume(), convert::position(point))?.surface.public()))
        }

        /// The velocity of the water at a point: its current, and the circling of its waves.
        pub fn velocity_at(&self, point: impl IntoPosition) -> Result<Vector, Error> {
            with_default_fenv(|| Ok(self.world.systems().sound(self.volume(), convert::position(point))?.velocity.public()))
        }

        /// The time that [`Wave`]s go by: the seconds that the world has been stepped while it had water.
        pub fn time(&self) -> f64 {
            self.world.systems().water_time()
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

    /// Replaces its waves.
    pub fn set_waves(&mut self, waves: impl IntoIterator<Item = Wave>) -> Result<(), Error> {
        self.set_def(self.def().waves(waves))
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
