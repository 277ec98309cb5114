//! Vehicles: a dynamic chassis on wheels that are casts, not bodies.
//!
//! In each step, a vehicle finds the ground under its wheels, and gives their rows to the solver.

use crate::store::Slot;

mod audit;
mod cast;
mod drive;
mod drivetrain;
mod edit;
mod layout;
mod lean;
mod lists;
mod props;
mod roll;
mod step;
mod store;
mod tracks;
mod tuning;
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
