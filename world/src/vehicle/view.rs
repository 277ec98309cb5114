//! Reading and drawing a vehicle.

use std::f32::consts::TAU;

use rockslide_core::{Error, Rotation, sin_cos};
use rockslide_solver::Placement;

use super::{Running, VehicleId, VehicleProps, WheelProps, WheelState};
use crate::draw::Canvas;
use crate::state::State;
use crate::{BodyView, Color, DrawLayers, Space, World};

/// The lines that a wheel's rim is drawn with.
const RIM_LINES: u32 = 16;

/// A vehicle of a world.
#[derive(Clone, Copy)]
pub struct VehicleView<'a, D: Space> {
    state: &'a State<D>,
    slot: u32,
}

impl<'a, D: Space> VehicleView<'a, D> {
    /// Its id.
    pub fn id(self) -> VehicleId {
        VehicleId(self.state.vehicles.ids.handle(self.slot))
    }

    /// Its body.
    pub fn chassis(self) -> BodyView<'a, D> {
        BodyView { state: self.state, slot: self.state.vehicles.info[self.slot].chassis }
    }

    /// Its settings.
    pub fn props(self) -> &'a VehicleProps<D> {
        &self.state.vehicles.info[self.slot].props
    }

    /// What it is doing.
    pub fn running(self) -> &'a Running {
        &self.state.vehicles.running[self.slot as usize]
    }

    /// What each wheel is doing.
    pub fn wheels(self) -> &'a [WheelState<D>] {
        &self.state.vehicles.wheels[self.state.vehicles.places(self.slot)]
    }

    /// The settings of a wheel that it has.
    pub fn wheel_props(self, wheel: usize) -> &'a WheelProps<D> {
        &self.state.vehicles.wheel_props[(self.state.vehicles.places(self.slot).start + wheel) as u32]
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

impl<D: Space> World<D> {
    /// Whether a vehicle exists.
    pub fn has_vehicle(&self, id: VehicleId) -> bool {
        self.state.vehicles.ids.contains(id.0)
    }

    /// A vehicle.
    pub fn vehicle(&self, id: VehicleId) -> Result<VehicleView<'_, D>, Error> {
        self.counted(self.state.vehicles.slot(id)).map(|slot| self.vehicle_in(slot))
    }

    /// The vehicle in a slot that is known to be occupied.
    pub fn vehicle_in(&self, slot: u32) -> VehicleView<'_, D> {
        VehicleView { state: &self.state, slot }
    }

    /// All vehicles, by ascending slot.
    pub fn vehicles(&self) -> impl Iterator<Item = VehicleView<'_, D>> {
        self.state.vehicles.ids.iter().map(|slot| self.vehicle_in(slot))
    }
}

impl<D: Space> BodyView<'_, D> {
    /// The vehicle whose chassis it is.
    pub fn vehicle(self) -> Option<VehicleId> {
        self.state.vehicles.of_body(self.slot).map(|slot| VehicleView { state: self.state, slot }.id())
    }
}

impl<D: Space> State<D> {
    /// Each wheel with a spoke and its strut: green while it grips, red while it skids, and cyan in the air.
    pub fn draw_vehicles(&self, canvas: &mut Canvas<'_, D>, layers: &DrawLayers) {
        for slot in self.vehicles.ids.iter().filter(|_| layers.systems) {
            let vehicle = VehicleView { state: self, slot };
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
