//! Vehicles: a dynamic chassis on wheels that are casts, not bodies.
//!
//! Before each step, a vehicle finds the forces with which its wheels end the step as they should, and hands
//! them to the solver as loads. So a parked one is in true balance, and neither creeps nor trembles.

use crate::store::Slot;

mod audit;
mod cast;
mod drive;
mod drivetrain;
mod edit;
mod forces;
mod layout;
mod props;
mod step;
mod store;
mod tuning;
mod tyre;
mod view;

pub use edit::VehicleEdit;
pub use props::{
    DrivetrainProps, MAX_WHEELS, Numbers, VehicleControls, VehicleId, VehicleProps, VehicleSpec,
    WheelControls, WheelProps,
};
pub(crate) use step::VehicleScratch;
pub(crate) use store::Vehicles;
pub use store::{Running, WheelState};
pub use view::VehicleView;

pub(crate) type VehicleSlot = Slot<VehicleId>;
