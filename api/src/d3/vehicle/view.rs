//! Reading and driving a vehicle.

use std::borrow::Borrow;

use rockslide_world::base::error::check_range;
use rockslide_world::base::{BodyId, Error, Rotation as _, ShapeId, Vector as _};
use rockslide_world::{
    self as engine, Edit, Slot, VehicleEdit, VehicleId, VehicleView, WheelState, with_default_rounding,
};

use super::super::math::D;
use super::super::shared::Engine;
use super::super::{DVec3, Quat, Vec3};
use super::{VehicleDef, VehicleInput, VehicleWheelDef, WheelInput};
use crate::d3::shared::world::Apply;

/// A vehicle, to read.
#[derive(Clone, Copy)]
pub struct Vehicle<'w>(pub(super) VehicleView<'w, D>);

/// A vehicle, to drive, change and read.
pub struct VehicleMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: VehicleId,
}

debug_as_id!(Vehicle, VehicleMut);

/// A wheel of a vehicle, as the last step found it.
#[derive(Clone, Copy)]
pub struct Wheel<'w> {
    vehicle: VehicleView<'w, D>,
    index: usize,
}

/// Where a wheel stands on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WheelContact {
    /// The shape's body.
    pub body: BodyId,
    /// The shape.
    pub shape: ShapeId,
    /// The triangle; zero for other geometry.
    pub part: u32,
    /// The point on the shape.
    pub point: DVec3,
    /// The unit normal out of the shape.
    pub normal: Vec3,
    /// The whole force of the ground on the wheel. Its part along the normal is the wheel's load.
    pub force: Vec3,
    /// The game's id of the [`surface`](field@super::super::Material::surface) there.
    pub surface: u32,
}

for_both_views! {
    impl Vehicle, VehicleMut {
        /// Its id.
        pub fn id(&self) -> VehicleId {
            self.view().id()
        }

        /// Its body.
        pub fn chassis(&self) -> BodyId {
            self.view().chassis().id()
        }

        /// The speed of its centre of mass toward its nose.
        pub fn speed(&self) -> f32 {
            with_default_rounding(|| {
                let chassis = self.view().chassis();
                chassis.placement().rotation.rotate(self.view().props().forward).dot(chassis.velocity().linear)
            })
        }

        /// What its driver does.
        pub fn input(&self) -> VehicleInput {
            self.view().running().controls.public()
        }

        /// From 1 going forward; 0 is neutral and -1 is reverse. Zero with no drivetrain.
        pub fn gear(&self) -> i32 {
            self.view().running().gear
        }

        /// The speed of its engine, in turns a minute. Zero with no drivetrain.
        pub fn rpm(&self) -> f32 {
            self.view().running().rpm
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        /// What would make it again.
        pub fn def(&self) -> VehicleDef {
            VehicleDef::of(self.view())
        }
    }
}

impl<'w> Vehicle<'w> {
    fn view(&self) -> VehicleView<'w, D> {
        self.0
    }

    /// Its wheels, in the order of its def.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = Wheel<'w>> + use<'w> {
        let vehicle = self.0;
        (0..vehicle.wheels().len()).map(move |index| Wheel { vehicle, index })
    }

    /// One wheel, counting from 0.
    pub fn wheel(&self, index: usize) -> Result<Wheel<'w>, Error> {
        check_range("wheel", index, 0, self.0.wheels().len() - 1).map(|()| Wheel { vehicle: self.0, index })
    }
}

impl VehicleMut<'_> {
    fn view(&self) -> VehicleView<'_, D> {
        self.world.systems().vehicle_in(Slot::of(self.id))
    }

    fn apply(&mut self, edit: VehicleEdit<'_, D>) -> Result<(), Error> {
        self.world.edit(Edit::Vehicle(edit)).map(drop)
    }

    /// Its wheels, in the order of its def.
    pub fn wheels(&self) -> impl ExactSizeIterator<Item = Wheel<'_>> {
        Vehicle(self.view()).wheels()
    }

    /// One wheel, counting from 0.
    pub fn wheel(&self, index: usize) -> Result<Wheel<'_>, Error> {
        Vehicle(self.view()).wheel(index)
    }

    /// Replaces what its driver does. A change wakes it.
    pub fn set_input(&mut self, input: VehicleInput) -> Result<(), Error> {
        self.apply(VehicleEdit::Controls(self.id, Engine::of(input)))
    }

    /// Replaces what the game adds at one wheel. A change wakes it.
    pub fn set_wheel_input(&mut self, wheel: usize, input: WheelInput) -> Result<(), Error> {
        self.apply(VehicleEdit::Wheel(self.id, wheel.try_into().unwrap_or(u32::MAX), Engine::of(input)))
    }

    /// Selects a [`gear`](Self::gear) of its drivetrain. An automatic goes on shifting from there.
    pub fn set_gear(&mut self, gear: i32) -> Result<(), Error> {
        self.apply(VehicleEdit::Gear(self.id, gear))
    }

    /// Replaces its settings and wheels, but not its chassis. It keeps its input, gear and spins.
    pub fn set_def(&mut self, def: impl Borrow<VehicleDef>) -> Result<(), Error> {
        self.apply(VehicleEdit::Set(self.id, def.borrow().spec()))
    }
}

impl<'w> Wheel<'w> {
    fn state(&self) -> &'w WheelState<D> {
        &self.vehicle.wheels()[self.index]
    }

    /// Its centre in the world.
    pub fn position(&self) -> DVec3 {
        with_default_rounding(|| self.vehicle.wheel_placement(self.index).position.public())
    }

    /// Its orientation in the world. Before it has steered or rolled, that is the chassis's.
    pub fn rotation(&self) -> Quat {
        with_default_rounding(|| self.vehicle.wheel_placement(self.index).rotation.public())
    }

    /// How far it has rolled forward, from -pi to pi.
    pub fn angle(&self) -> f32 {
        self.state().angle
    }

    /// How fast it rolls forward, in radians a second.
    pub fn spin(&self) -> f32 {
        self.state().spin
    }

    /// Its angle to the left.
    pub fn steer_angle(&self) -> f32 {
        self.state().steer_angle
    }

    /// How far its spring is compressed, from 0 to its travel.
    pub fn compression(&self) -> f32 {
        self.state().compression
    }

    /// How much faster its rim moves than the ground passes: positive in wheelspin, negative when locked.
    pub fn forward_slip(&self) -> f32 {
        self.state().slip_ahead
    }

    /// How fast it slides to its left. A rolling tyre slides a little in any turn.
    pub fn side_slip(&self) -> f32 {
        self.state().slip_side
    }

    /// Whether it is on the ground and at the limit of its friction.
    pub fn is_skidding(&self) -> bool {
        self.state().touches() && self.state().is_free != 0
    }

    /// Where it stands on the ground.
    pub fn contact(&self) -> Option<WheelContact> {
        let wheel = Some(self.state()).filter(|wheel| wheel.touches())?;
        let (point, normal, force) = (wheel.point.public(), wheel.normal.public(), wheel.force.public());
        Some(WheelContact {
            body: BodyId(wheel.body),
            shape: ShapeId(wheel.shape),
            part: wheel.part,
            surface: wheel.surface,
            point,
            normal,
            force,
        })
    }

    /// What the game adds at it.
    pub fn input(&self) -> WheelInput {
        self.state().controls.public()
    }

    /// What would make it again.
    pub fn def(&self) -> VehicleWheelDef {
        self.vehicle.wheel_props(self.index).public()
    }
}

impl std::fmt::Debug for Wheel<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Wheel").field(&self.vehicle.id()).field(&self.index).finish()
    }
}
