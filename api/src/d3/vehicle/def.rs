//! The descriptions of a vehicle and its parts.

use rockslide_world::base::{Bits64, BodyId};
use rockslide_world::{
    DrivetrainProps, Numbers, VehicleControls, VehicleProps, VehicleSpec, VehicleView, WheelControls,
    WheelProps, with_default_fenv,
};

use super::super::math::D;
use super::super::shared::Engine;
use super::super::{IntoVector, Vec3};

def! {
    /// One wheel and its suspension, which moves along the vehicle's `up`.
    #[derive(Copy)]
    pub struct VehicleWheelDef {
        /// Where its centre is when the spring is fully compressed, in the frame of the chassis.
        mount: Vec3 = Vec3::ZERO => mount(mount: impl IntoVector) { mount.into_vector() };
        /// By default 0.35.
        radius: f32 = 0.35;
        /// How far below its mount it hangs with no load. By default 0.4.
        travel: f32 = 0.4;
        /// The frequency at which the chassis bounces. At rest the spring is compressed by
        /// `g / (2 pi hertz)²`, whatever the mass. By default 1.5, and never over a fifth of the step rate.
        hertz: f32 = 1.5;
        /// One stops a bounce without overshoot. By default 0.6.
        damping_ratio: f32 = 0.6;
        /// The tyre's friction, which mixes with the ground's as a shape's does. By default 1.5.
        friction: f32 = 1.5;
        /// Its angle at full steering, in radians; negative for a rear wheel that steers. By default 0.
        max_steer: f32 = 0.0;
        /// Its part of the drive, in proportion to the other wheels'. By default 1.
        drive_share: f32 = 1.0;
        /// Its part of the brake. By default 1.
        brake_share: f32 = 1.0;
        /// Its part of the handbrake. By default 1.
        handbrake_share: f32 = 1.0;
        /// Its inertia about its axle, which matters only while it skids or is in the air. By default that of
        /// a tenth of its even share of the chassis, at its rim.
        inertia: Option<f32> = None => inertia(inertia: f32) { Some(inertia) };
        /// Joins it by an anti-roll bar to the next wheel that has one, such as the other of its
        /// [`axle`](VehicleDef::axle). The bar is this many times as stiff as their springs, up to 100.
        anti_roll: f32 = 0.0;
        /// The track that it runs in, from 0 to 15. The wheels of a track turn at one speed, and those on the ground take
        /// the drive and brake of all.
        track: Option<u8> = None => track(track: u8) { Some(track) };
    }
}

impl VehicleWheelDef {
    /// A wheel with this [`mount`](Self::mount).
    pub fn new(mount: impl IntoVector) -> Self {
        Self::default().mount(mount)
    }

    /// Sets [`hertz`](Self::hertz) and [`damping_ratio`](Self::damping_ratio).
    #[must_use]
    pub fn spring(self, hertz: f32, damping_ratio: f32) -> Self {
        Self { hertz, damping_ratio, ..self }
    }
}

/// How a drivetrain shares its torque among the driven wheels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum Differential {
    /// Each gets its share, so one that spins freely leaves the others none.
    #[default]
    Open,
    /// They turn as one.
    Locked,
    /// They turn as one while that takes no more than the [`slip_torque`](DrivetrainDef::slip_torque).
    LimitedSlip,
}

def! {
    /// An engine, a gearbox and a differential. The defaults suit a car of about 1,200 kg.
    pub struct DrivetrainDef {
        /// From 2 to 16 points of engine speed in rpm, ascending, and the torque there at full throttle. The
        /// first is its idle, below which the clutch slips, and the last is its limit.
        torque_curve: Vec<[f32; 2]> = vec![[1000.0, 180.0], [4000.0, 250.0], [6500.0, 200.0]]
            => torque_curve(points: impl Into<Vec<[f32; 2]>>) { points.into() };
        /// The ratios of 1 to 16 forward gears, from the first.
        gears: Vec<f32> = vec![3.2, 2.1, 1.5, 1.1, 0.85] => gears(ratios: impl Into<Vec<f32>>) { ratios.into() };
        /// The ratio of the reverse gear, as a positive number. By default 3.
        reverse_gear: f32 = 3.0;
        /// A factor on every ratio. By default 3.7.
        final_drive: f32 = 3.7;
        /// Whether it shifts by itself, as by default. A negative throttle then brakes to a stop, and reverses.
        automatic: bool = true;
        /// The share of the engine's limit above which it shifts up. By default 0.9.
        shift_up: f32 = 0.9;
        /// The share below which it shifts down. By default 0.45.
        shift_down: f32 = 0.45;
        /// The time without drive in a shift between forward gears. By default 0.2 s.
        shift_time: f32 = 0.2;
        /// By default open.
        differential: Differential = Differential::Open;
        /// The most torque that a limited-slip differential moves to or from a wheel. By default 200.
        slip_torque: f32 = 200.0;
    }
}

def! {
    /// All that makes a vehicle of a dynamic body. It is checked when a world takes it.
    ///
    /// Forward is -z. A force of 4,000 N on 1,000 kg gives up to 4 m/s².
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// world.spawn(BodyDef::fixed().at([0.0, -0.5, 0.0]).shape(Geometry::cuboid(200.0, 1.0, 200.0)))?;
    /// let chassis = BodyDef::dynamic().at([0.0, 0.7, 0.0]).mass(1000.0).shape(Geometry::cuboid(1.7, 0.5, 4.0));
    /// let [front, rear] = [-1.3, 1.3].map(|z| VehicleWheelDef::new([-0.9, 0.0, z]));
    /// let car = VehicleDef::new(world.spawn(chassis)?).axle(front.max_steer(0.5)).axle(rear);
    /// let car = world.add_vehicle(car.drive_force(4000.0))?;
    /// world.vehicle_mut(car)?.set_input(VehicleInput::default().throttle(1.0))?;
    /// for _ in 0..120 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.vehicle(car)?.speed() > 5.0);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct VehicleDef {
        /// The body. Its mass is the vehicle's, and its wheels meet what its first shape would.
        chassis: BodyId = BodyId::from_bits(0);
        /// From 1 to 1,024 wheels.
        wheels: Vec<VehicleWheelDef> = Vec::new() => none;
        /// The direction of its roof, in the frame of the chassis. By default y.
        up: Vec3 = Vec3::Y => up(up: impl IntoVector) { up.into_vector() };
        /// The direction of its nose. By default -z.
        forward: Vec3 = Vec3::NEG_Z => forward(forward: impl IntoVector) { forward.into_vector() };
        /// The force of all wheels together at full throttle, if it has no drivetrain. By default 5,000.
        drive_force: f32 = 5000.0;
        /// The force of all wheels together at full brake. By default 10,000.
        brake_force: f32 = 10_000.0;
        /// The same for the handbrake. By default 10,000.
        handbrake_force: f32 = 10_000.0;
        /// Makes it steer by driving its two sides apart, at this rate of turn in radians a second.
        tank_steering: Option<f32> = None => tank_steering(rate: f32) { Some(rate) };
        /// Makes it a bike, which keeps its balance and leans into turns by up to this angle: at most 1.2 radians.
        max_lean: Option<f32> = None => max_lean(angle: f32) { Some(angle) };
        /// Whether wheels are swept as balls, which roll over kerbs, and not cast as rays, which is faster.
        round_wheels: bool = false;
        /// Drives it by an engine and gears, in place of `drive_force`.
        drivetrain: Option<DrivetrainDef> = None => drivetrain(drivetrain: DrivetrainDef) { Some(drivetrain) };
        /// A number of the game's own.
        user_data: u64 = 0;
    }
}

impl VehicleDef {
    /// A vehicle with no wheels yet.
    pub fn new(chassis: BodyId) -> Self {
        Self::default().chassis(chassis)
    }

    /// Adds a wheel.
    #[must_use]
    pub fn wheel(mut self, wheel: VehicleWheelDef) -> Self {
        self.wheels.push(wheel);
        self
    }

    /// Adds a wheel, and then its mirror image in the plane x = 0.
    #[must_use]
    pub fn axle(self, wheel: VehicleWheelDef) -> Self {
        self.wheel(wheel).wheel(wheel.mount([-wheel.mount.x, wheel.mount.y, wheel.mount.z]))
    }

    /// Adds a track of so many wheels like this one, evenly from its mount to another, and then the mirror image of that
    /// track in the plane x = 0.
    #[must_use]
    pub fn tracks(mut self, first: VehicleWheelDef, last_mount: impl IntoVector, wheels: u8) -> Self {
        let (last, used) =
            (last_mount.into_vector(), self.wheels.iter().filter_map(|wheel| wheel.track).max());
        for (side, mirror) in [(0, 1.0), (1, -1.0)] {
            let track = used.map_or(side, |used| used.saturating_add(1 + side));
            self.wheels.extend((0..wheels).map(|wheel| {
                let share = || f32::from(wheel) / f32::from(wheels.max(2) - 1);
                let mount = with_default_fenv(|| first.mount + (last - first.mount) * share());
                first.mount([mount.x * mirror, mount.y, mount.z]).track(track)
            }));
        }
        self
    }

    pub(super) fn spec(&self) -> VehicleSpec<'static, D> {
        let props = VehicleProps {
            up: Engine::of(self.up),
            forward: Engine::of(self.forward),
            drive_force: self.drive_force,
            brake_force: self.brake_force,
            handbrake_force: self.handbrake_force,
            tank_steering: self.tank_steering.into(),
            max_lean: self.max_lean.into(),
            has_round_wheels: self.round_wheels.into(),
            has_drivetrain: self.drivetrain.is_some().into(),
            drivetrain: self.drivetrain.as_ref().map(DrivetrainDef::props).unwrap_or_default(),
            user_data: Bits64::new(self.user_data),
        };
        VehicleSpec {
            chassis: self.chassis,
            props,
            wheels: self.wheels.iter().copied().map(Engine::of).collect(),
        }
    }

    pub(super) fn of(vehicle: VehicleView<'_, D>) -> Self {
        let props = vehicle.props();
        Self {
            chassis: vehicle.chassis().id(),
            wheels: (0..vehicle.wheels().len()).map(|wheel| vehicle.wheel_props(wheel).public()).collect(),
            up: props.up.public(),
            forward: props.forward.public(),
            drive_force: props.drive_force,
            brake_force: props.brake_force,
            handbrake_force: props.handbrake_force,
            tank_steering: props.tank_steering.get(),
            max_lean: props.max_lean.get(),
            round_wheels: props.has_round_wheels != 0,
            drivetrain: props.drivetrain().map(DrivetrainDef::of),
            user_data: props.user_data.get(),
        }
    }
}

impl DrivetrainDef {
    fn props(&self) -> DrivetrainProps {
        let [rpms, torques] =
            [0, 1].map(|part| Numbers::new(self.torque_curve.iter().map(|point| point[part])));
        DrivetrainProps {
            rpms,
            torques,
            gears: Numbers::new(self.gears.iter().copied()),
            reverse_gear: self.reverse_gear,
            final_drive: self.final_drive,
            is_automatic: self.automatic.into(),
            shift_up: self.shift_up,
            shift_down: self.shift_down,
            shift_time: self.shift_time,
            differential: self.differential as u32,
            slip_torque: self.slip_torque,
        }
    }

    fn of(props: &DrivetrainProps) -> Self {
        let curve = props.rpms.get().iter().zip(props.torques.get());
        Self {
            torque_curve: curve.map(|(&rpm, &torque)| [rpm, torque]).collect(),
            gears: props.gears.get().into(),
            reverse_gear: props.reverse_gear,
            final_drive: props.final_drive,
            automatic: props.is_automatic != 0,
            shift_up: props.shift_up,
            shift_down: props.shift_down,
            shift_time: props.shift_time,
            differential: match props.differential {
                DrivetrainProps::LOCKED => Differential::Locked,
                DrivetrainProps::LIMITED_SLIP => Differential::LimitedSlip,
                _ => Differential::Open,
            },
            slip_torque: props.slip_torque,
        }
    }
}

def! {
    /// What a driver does. It holds until it is replaced.
    #[derive(Copy)]
    pub struct VehicleInput {
        /// From -1, backward, to 1. With manual gears the gear sets the direction, and less than 0 counts as 0.
        throttle: f32 = 0.0;
        /// From 0 to 1.
        brake: f32 = 0.0;
        /// From 0 to 1.
        handbrake: f32 = 0.0;
        /// From -1, right, to 1, left: positive is counter-clockwise from above, as for any turn about `up`.
        steering: f32 = 0.0;
    }
}

def! {
    /// What the game adds at one wheel, besides what the driver does. It holds until it is replaced.
    #[derive(Copy)]
    pub struct WheelInput {
        /// A force ahead at the rim.
        drive_force: f32 = 0.0;
        /// A braking force at the rim.
        brake_force: f32 = 0.0;
        /// An angle to the left, in radians.
        steer_angle: f32 = 0.0;
    }
}

/// Pairs a record with a def whose fields have the same names.
macro_rules! twins {
    ($($record:ty = $def:ident { $($field:ident),* })*) => {
        $(impl Engine for $record {
            type Public = $def;
            fn public(self) -> $def {
                $def { $($field: self.$field.public()),* }
            }
            fn of(def: $def) -> Self {
                Self { $($field: Engine::of(def.$field)),* }
            }
        })*
    };
}

twins! {
    VehicleControls = VehicleInput { throttle, brake, handbrake, steering }
    WheelControls = WheelInput { drive_force, brake_force, steer_angle }
}

impl Engine for WheelProps<D> {
    type Public = VehicleWheelDef;

    fn public(self) -> VehicleWheelDef {
        let Self { radius, travel, hertz, damping_ratio, friction, max_steer, .. } = self;
        let Self { drive_share, brake_share, handbrake_share, .. } = self;
        let (mount, inertia) = (self.mount.public(), self.inertia.get());
        VehicleWheelDef {
            mount,
            radius,
            travel,
            hertz,
            damping_ratio,
            friction,
            max_steer,
            drive_share,
            brake_share,
            handbrake_share,
            inertia,
            anti_roll: self.anti_roll,
            track: self.track.checked_sub(1).map(|track| track as u8),
        }
    }

    fn of(def: VehicleWheelDef) -> Self {
        let VehicleWheelDef { radius, travel, hertz, damping_ratio, friction, max_steer, .. } = def;
        let VehicleWheelDef { drive_share, brake_share, handbrake_share, .. } = def;
        let (mount, inertia) = (Engine::of(def.mount), def.inertia.into());
        Self {
            mount,
            radius,
            travel,
            hertz,
            damping_ratio,
            friction,
            max_steer,
            drive_share,
            brake_share,
            handbrake_share,
            inertia,
            anti_roll: def.anti_roll,
            track: def.track.map_or(0, |track| u32::from(track) + 1),
        }
    }
}
