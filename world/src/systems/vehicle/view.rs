//! Reading and drawing a vehicle.

use std::f32::consts::TAU;

use rockslide_core::{Error, Rotation, sin_cos};
use rockslide_solver::Placement;

use super::{Running, VehicleId, VehicleProps, VehicleSlot, Vehicles, WheelProps, WheelState};
use crate::canvas::{Canvas, Color, DrawLayers};
use crate::rigid::{BodyView, Rigid};
use crate::space::Space;
use crate::systems::SystemsView;

/// The lines that a wheel's rim is drawn with.
const RIM_LINES: u32 = 16;

/// A vehicle of a world.
#[derive(Clone, Copy)]
pub struct VehicleView<'a, D: Space> {
    rigid: &'a Rigid<D>,
    vehicles: &'a Vehicles<D>,
    slot: VehicleSlot,
}

impl<'a, D: Space> VehicleView<'a, D> {
    /// Its id.
    pub fn id(self) -> VehicleId {
        VehicleId(self.vehicles.ids.handle(self.slot))
    }

    /// Its body.
    pub fn chassis(self) -> BodyView<'a, D> {
        BodyView { rigid: self.rigid, slot: self.vehicles.info[self.slot].chassis }
    }

    /// Its settings.
    pub fn props(self) -> &'a VehicleProps<D> {
        &self.vehicles.info[self.slot].props
    }

    /// What it is doing.
    pub fn running(self) -> &'a Running {
        &self.vehicles.running[self.slot]
    }

    /// What each wheel is doing.
    pub fn wheels(self) -> &'a [WheelState<D>] {
        self.vehicles.wheels_of(self.slot)
    }

    /// The settings of a wheel that it has.
    pub fn wheel_props(self, wheel: usize) -> &'a WheelProps<D> {
        &self.vehicles.props_of_wheels(self.slot)[wheel]
    }

    /// The pose of a wheel that it has. Unsteered and unrolled, a wheel has the axes of the chassis.
    pub fn wheel_placement(self, wheel: usize) -> Placement<D> {
        let (vehicle, chassis) = (self.props(), self.chassis().placement());
        let (props, state) = (self.wheel_props(wheel), &self.wheels()[wheel]);
        let center = props.mount - vehicle.up * (props.travel - state.compression);
        let steer = D::Rotation::from_turn(D::cross(vehicle.forward, vehicle.left()) * state.steer_angle);
        let roll = D::Rotation::from_turn(D::cross(vehicle.up, vehicle.forward) * state.angle);
        Placement {
            position: chassis.position.moved(chassis.rotation.rotate(center)),
            rotation: (chassis.rotation * steer * roll).normalized(),
        }
    }
}

impl<'a, D: Space> SystemsView<'a, D> {
    /// Whether a vehicle exists.
    pub fn has_vehicle(self, id: VehicleId) -> bool {
        self.systems.vehicles.ids.contains(id.0)
    }

    /// A vehicle.
    pub fn vehicle(self, id: VehicleId) -> Result<VehicleView<'a, D>, Error> {
        self.misuse.counted(self.systems.vehicles.slot(id)).map(move |slot| self.vehicle_in(slot))
    }

    /// The vehicle in a slot that is known to be occupied.
    pub fn vehicle_in(self, slot: VehicleSlot) -> VehicleView<'a, D> {
        VehicleView { rigid: self.rigid, vehicles: &self.systems.vehicles, slot }
    }

    /// All vehicles, by ascending slot.
    pub fn vehicles(self) -> impl Iterator<Item = VehicleView<'a, D>> {
        self.systems.vehicles.ids.iter().map(move |slot| self.vehicle_in(slot))
    }
}

impl<D: Space> BodyView<'_, D> {
    /// The vehicle whose chassis it is.
    pub fn vehicle(self) -> Option<VehicleId> {
        self.rigid.body_attachment(self.slot).map(VehicleId)
    }
}

impl<D: Space> Vehicles<D> {
    /// Each wheel with a spoke and its strut: green while it grips, red while it skids, and cyan in the air.
    pub fn draw(&self, rigid: &Rigid<D>, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for slot in self.ids.iter().filter(|_| layers.systems) {
            let vehicle = VehicleView { rigid, vehicles: self, slot };
            let (&VehicleProps { up, forward, .. }, chassis) =
                (vehicle.props(), vehicle.chassis().placement());
            for (place, wheel) in vehicle.wheels().iter().enumerate() {
                let (props, hub) = (vehicle.wheel_props(place), vehicle.wheel_placement(place));
                let color = [Color::CYAN, Color::GREEN, Color::RED]
                    [usize::from(wheel.touches()) << wheel.is_free.min(1)];
                let rim = |line: u32| {
                    let (sin, cos) = sin_cos(line as f32 * (TAU / RIM_LINES as f32));
                    hub.position.moved(hub.rotation.rotate(up * cos + forward * sin) * props.radius)
                };
                (0..RIM_LINES).for_each(|line| canvas.line([rim(line), rim(line + 1)], color));
                canvas.line([hub.position, rim(0)], color);
                canvas.line(
                    [hub.position, chassis.position.moved(chassis.rotation.rotate(props.mount))],
                    Color::YELLOW,
                );
                if wheel.touches() {
                    canvas.point(wheel.point, color);
                }
            }
        }
    }
}
