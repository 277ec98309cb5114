//! The description of a vehicle.

use std::borrow::Cow;

use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Bits64, BodyId, Error, Vector, id_type, record, tuning};

use super::tuning::{MAX_FORCE, MAX_LEAN, MAX_STEER};
use crate::check;
use crate::check::Maybe;
use crate::space::Space;

/// The most wheels of a vehicle.
pub const MAX_WHEELS: usize = 1024;

/// The most tracks of one.
pub(super) const MAX_TRACKS: usize = 16;
/// The most gears, and the most points of a torque curve.
const MAX_NUMBERS: usize = 16;

id_type! {
    /// Names a vehicle.
    VehicleId
}

record! {
    /// A short list of numbers, as plain data.
    pub struct Numbers { len: u32, bits: [u32; MAX_NUMBERS] }
}

impl Numbers {
    /// Keeps the count of a list that is too long, so that it can be refused later.
    pub fn new(numbers: impl ExactSizeIterator<Item = f32>) -> Self {
        let mut list = Self { len: numbers.len().try_into().unwrap_or(u32::MAX), bits: [0; MAX_NUMBERS] };
        list.bits.iter_mut().zip(numbers).for_each(|(bits, number)| *bits = number.to_bits());
        list
    }

    /// The numbers.
    #[inline]
    pub fn get(&self) -> &[f32] {
        bytemuck::cast_slice(&self.bits[..MAX_NUMBERS.min(self.len as usize)])
    }

    fn validate(&self, name: &str, [low, high]: [f32; 2]) -> Result<(), Error> {
        check_range(&format!("the length of {name}"), self.len as usize, 1, MAX_NUMBERS)?;
        self.get().iter().try_for_each(|&number| check_range(name, number, low, high))
    }
}

record! {
    /// An engine, a gearbox and a differential. See the façade's `DrivetrainDef` for what each means.
    #[allow(missing_docs)]
    pub struct DrivetrainProps {
        /// The torque curve: its engine speeds, ascending, and the torque at each.
        pub rpms: Numbers,
        pub torques: Numbers,
        pub gears: Numbers,
        pub reverse_gear: f32,
        pub final_drive: f32,
        pub is_automatic: u32,
        /// Shares of the greatest engine speed.
        pub shift_up: f32,
        pub shift_down: f32,
        pub shift_time: f32,
        /// [`DrivetrainProps::OPEN`] and so on.
        pub differential: u32,
        pub slip_torque: f32,
    }
}

impl DrivetrainProps {
    /// Each driven wheel gets its share of the torque, whatever its speed.
    pub const OPEN: u32 = 0;
    /// The driven wheels turn as one.
    pub const LOCKED: u32 = 1;
    /// They turn as one while that takes no more than the slip torque.
    pub const LIMITED_SLIP: u32 = 2;

    fn validate(&self) -> Result<(), Error> {
        self.rpms.validate("torque_curve", [1.0, 1e6])?;
        self.torques.validate("torque_curve", [0.0, check::MAX_SETTING])?;
        let rpms = self.rpms.get();
        if rpms.len() < 2 || rpms.len() != self.torques.get().len() || !rpms.is_sorted_by(|a, b| a < b) {
            return Err(invalid(
                "torque_curve",
                format_args!("at {rpms:?} rpm"),
                "2 or more points, ascending",
            ));
        }
        self.gears.validate("gears", [1e-3, 1e3])?;
        check_range("reverse_gear", self.reverse_gear, 1e-3, 1e3)?;
        check_range("final_drive", self.final_drive, 1e-3, 1e3)?;
        check_range("shift_up", self.shift_up, 0.0, 1.0)?;
        check_range("shift_down", self.shift_down, 0.0, self.shift_up)?;
        check::non_negative("shift_time", self.shift_time)?;
        check_range("differential", self.differential, Self::OPEN, Self::LIMITED_SLIP)?;
        check::non_negative("slip_torque", self.slip_torque)
    }
}

record! {
    /// A vehicle's settings. See the façade's `VehicleDef` for what each means.
    #[allow(missing_docs)]
    pub struct VehicleProps<D: Space> {
        pub up: D::Vector<f32>,
        pub forward: D::Vector<f32>,
        pub drive_force: f32,
        pub brake_force: f32,
        pub handbrake_force: f32,
        pub tank_steering: Maybe,
        pub has_round_wheels: u32,
        pub has_drivetrain: u32,
        pub drivetrain: DrivetrainProps,
        pub user_data: Bits64,
        pub max_lean: Maybe,
    }
}

impl<D: Space> VehicleProps<D> {
    /// Refuses what is out of range, and returns the same with its axes at unit length and at right angles.
    pub(super) fn checked(self) -> Result<Self, Error> {
        check_range("drive_force", self.drive_force, 0.0, MAX_FORCE)?;
        check_range("brake_force", self.brake_force, 0.0, MAX_FORCE)?;
        check_range("handbrake_force", self.handbrake_force, 0.0, MAX_FORCE)?;
        check::optional_speed("tank_steering", self.tank_steering)?;
        check_range("max_lean", self.max_lean.get().unwrap_or(0.0), 0.0, MAX_LEAN)?;
        self.drivetrain().map_or(Ok(()), DrivetrainProps::validate)?;
        let (up, forward) = (check::direction("up", self.up)?, check::direction("forward", self.forward)?);
        match up.dot(forward).abs() {
            0.0..1e-6 => Ok(Self { up, forward, ..self }),
            0.0..0.99 => {
                Ok(Self { up, forward: (forward - up * up.dot(forward)).direction_or(forward), ..self })
            }
            _ => Err(invalid("forward", "along up", "across it")),
        }
    }

    /// Its drivetrain, if it has one.
    #[inline]
    pub fn drivetrain(&self) -> Option<&DrivetrainProps> {
        (self.has_drivetrain != 0).then_some(&self.drivetrain)
    }

    #[inline]
    pub(super) fn left(&self) -> D::Vector<f32> {
        D::left_of(self.up, self.forward)
    }
}

record! {
    /// A wheel's settings. See the façade's `WheelDef` for what each means.
    #[allow(missing_docs)]
    pub struct WheelProps<D: Space> {
        pub mount: D::Vector<f32>,
        pub radius: f32,
        pub travel: f32,
        pub hertz: f32,
        pub damping_ratio: f32,
        pub friction: f32,
        pub max_steer: f32,
        pub drive_share: f32,
        pub brake_share: f32,
        pub handbrake_share: f32,
        pub inertia: Maybe,
        pub anti_roll: f32,
        /// One more than the number of its track, or zero.
        pub track: u32,
    }
}

impl<D: Space> WheelProps<D> {
    pub(super) fn validate_all(wheels: &[Self]) -> Result<(), Error> {
        check_range("the number of wheels", wheels.len(), 1, MAX_WHEELS)?;
        wheels.iter().try_for_each(Self::validate)?;
        match wheels.iter().filter(|wheel| wheel.anti_roll > 0.0).count() {
            count if count % 2 == 1 => {
                Err(invalid("the number of wheels with anti_roll", count, "even: a bar joins two"))
            }
            _ => Ok(()),
        }
    }

    fn validate(&self) -> Result<(), Error> {
        check::each_axis("a wheel's mount", self.mount, tuning::MAX_EXTENT)?;
        check_range("a wheel's radius", self.radius, 1e-5, tuning::MAX_EXTENT)?;
        check_range("a wheel's travel", self.travel, 0.0, tuning::MAX_EXTENT)?;
        check_range("a wheel's hertz", self.hertz, 1e-3, 1e3)?;
        check_range("a wheel's damping_ratio", self.damping_ratio, 0.0, 1e3)?;
        check_range("a wheel's friction", self.friction, 0.0, 1e3)?;
        check_range("a wheel's max_steer", self.max_steer, -MAX_STEER, MAX_STEER)?;
        check_range("a wheel's anti_roll", self.anti_roll, 0.0, 100.0)?;
        check_range("a wheel's track", self.track.saturating_sub(1), 0, MAX_TRACKS as u32 - 1)?;
        check::non_negative("a wheel's drive_share", self.drive_share)?;
        check::non_negative("a wheel's brake_share", self.brake_share)?;
        check::non_negative("a wheel's handbrake_share", self.handbrake_share)?;
        self.inertia
            .get()
            .map_or(Ok(()), |inertia| check_range("a wheel's inertia", inertia, 1e-12, MAX_FORCE))
    }
}

record! {
    /// What the driver does. See the façade's `VehicleInput`.
    #[allow(missing_docs)]
    pub struct VehicleControls { pub throttle: f32, pub brake: f32, pub handbrake: f32, pub steering: f32 }
}

impl VehicleControls {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("throttle", self.throttle, -1.0, 1.0)?;
        check_range("brake", self.brake, 0.0, 1.0)?;
        check_range("handbrake", self.handbrake, 0.0, 1.0)?;
        check_range("steering", self.steering, -1.0, 1.0)
    }
}

record! {
    /// What the game adds at one wheel. See the façade's `WheelInput`.
    #[allow(missing_docs)]
    pub struct WheelControls { pub drive_force: f32, pub brake_force: f32, pub steer_angle: f32 }
}

impl WheelControls {
    pub(super) fn validate(&self) -> Result<(), Error> {
        check_range("drive_force", self.drive_force, -MAX_FORCE, MAX_FORCE)?;
        check_range("brake_force", self.brake_force, 0.0, MAX_FORCE)?;
        check_range("steer_angle", self.steer_angle, -std::f32::consts::PI, std::f32::consts::PI)
    }
}

/// All that makes a vehicle.
#[derive(Clone, Debug)]
pub struct VehicleSpec<'a, D: Space> {
    /// Its dynamic body.
    pub chassis: BodyId,
    /// Its settings.
    pub props: VehicleProps<D>,
    /// Its wheels.
    pub wheels: Cow<'a, [WheelProps<D>]>,
}
