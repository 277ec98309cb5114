//! One vehicle before a step: from its controls and the ground under it to the rows of its wheels.

use std::f32::consts::TAU;

use rockslide_core::{Inertia, Lanes, Rotation, Vector, sin_cos};
use rockslide_solver::{InverseMass, Placement, Rim, Suspension, Twist, Wheel, WheelForces};

use super::cast::Footprint;
use super::drivetrain::Shaft;
use super::layout::Layout;
use super::roll::hang;
use super::store::VehicleInfo;
use super::tuning::{CORNERING_STIFFNESS, GRAVITY, MAX_FORCE, RIM_SHARE, STIFFEST, TANK_RESPONSE};
use super::{MAX_WHEELS, Running, VehicleSlot, Vehicles, WheelProps, WheelState};
use crate::rigid::{Material, Rigid};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};
use crate::systems::footing::{bearing, surface_motion};

/// A vehicle at the start of a step.
pub(super) struct Drive<'a, D: Space> {
    rigid: &'a Rigid<D>,
    info: &'a VehicleInfo<D>,
    props: &'a [WheelProps<D>],
    dt: f32,
    chassis: Placement<D>,
    mass: f32,
    yielding: InverseMass<D>,
    velocity: Twist<D>,
    up: D::Vector<f32>,
    forward: D::Vector<f32>,
    layout: Layout,
}

/// What drives and brakes one wheel, as forces at its rim.
#[derive(Clone, Copy, Default)]
struct Effort {
    drive: f32,
    brake: f32,
}

impl<D: Space> Vehicles<D> {
    /// Runs a vehicle whose chassis is awake in this row, and adds the rows of the wheels that touch.
    pub(super) fn drive_one(
        &self,
        rigid: &Rigid<D>,
        slot: VehicleSlot,
        row: BodyRow,
        dt: f32,
        (running, wheels): (&mut Running, &mut [WheelState<D>]),
        rows: &mut Vec<Wheel<D>>,
    ) {
        let (info, awake) = (&self.info[slot], rigid.awake_bodies());
        let mut props = [WheelProps::default(); MAX_WHEELS];
        props.iter_mut().zip(self.props_of_wheels(slot)).for_each(|(copy, wheel)| *copy = *wheel);
        let (props, chassis) = (&props[..wheels.len()], rigid.placement(info.chassis));
        let drive = Drive {
            rigid,
            info,
            props,
            dt,
            chassis,
            mass: rigid.body_info(info.chassis).mass.mass,
            yielding: awake.inverse_masses[row],
            velocity: awake.velocities[row],
            up: chassis.rotation.rotate(info.props.up),
            forward: chassis.rotation.rotate(info.props.forward),
            layout: Layout::new(&info.props, props, awake.dynamics[row].local_center),
        };
        drive.run(&self.footprints(rigid, slot, props), running, wheels, rows);
    }
}

impl<D: Space> Drive<'_, D> {
    fn run(
        &self,
        footprints: &[Option<Footprint<D>>],
        running: &mut Running,
        wheels: &mut [WheelState<D>],
        rows: &mut Vec<Wheel<D>>,
    ) {
        let efforts = self.efforts(running, wheels);
        let (loads, angles) =
            (self.layout.loads(), self.layout.steer_angles(self.props, running.controls.steering));
        let pivots = self.info.props.tank_steering.get().is_some() && running.controls.steering != 0.0;
        for (place, (wheel, props)) in wheels.iter_mut().zip(self.props).enumerate() {
            wheel.steer_angle = angles[place] + wheel.controls.steer_angle;
            let Effort { drive, brake } = efforts[place];
            let rim = Rim { drive, brake, give: self.dt / self.rim_mass(place) };
            if let Some(footprint) = &footprints[place] {
                self.stand(wheel, props, footprint);
                let suspension = self.suspension(props, footprint, loads[place] * self.mass);
                rows.push(Wheel { suspension, ..self.tyre(wheel, props, footprint, rim, pivots) });
            } else {
                let most = self.info.top_rim_speed(self.rigid, self.velocity.linear.length());
                hang(wheel, props, rim, most, self.dt);
            }
        }
    }

    fn rim_mass(&self, wheel: usize) -> f32 {
        let WheelProps { inertia, radius, .. } = self.props[wheel];
        let usual = RIM_SHARE * self.mass / self.props.len() as f32;
        inertia.get().map_or(usual, |inertia| (inertia / (radius * radius)).within(1e-4 * usual, 1e4 * usual))
    }

    /// Shares out the drive and the brakes.
    fn efforts(&self, running: &mut Running, wheels: &mut [WheelState<D>]) -> [Effort; MAX_WHEELS] {
        let (vehicle, controls, mut efforts) =
            (&self.info.props, running.controls, [Effort::default(); MAX_WHEELS]);
        let per_share = |of: fn(&WheelProps<D>) -> f32| {
            let sum = self.props.iter().map(of).sum::<f32>();
            if sum > 1e-12 { 1.0 / sum } else { 0.0 }
        };
        let (per_drive, mut brake) = (per_share(|wheel| wheel.drive_share), controls.brake);
        if let Some(drivetrain) = vehicle.drivetrain() {
            let (mut shafts, mut radius) = ([Shaft::default(); MAX_WHEELS], 0.0);
            let speed = self.forward.dot(self.velocity.linear);
            for (place, (wheel, props)) in wheels.iter().zip(self.props).enumerate() {
                let ground_speed =
                    if wheel.touches() { wheel.spin * props.radius - wheel.slip_ahead } else { speed };
                shafts[place] = Shaft {
                    share: props.drive_share * per_drive,
                    spin: wheel.spin,
                    rolling_spin: ground_speed / props.radius,
                    inertia: self.rim_mass(place) * props.radius * props.radius,
                    is_free: wheel.is_free != 0,
                    coupling: wheel.coupling,
                    torque: 0.0,
                };
                radius = props.radius.at_least(radius);
            }
            let shafts = &mut shafts[..wheels.len()];
            brake = brake.at_least(drivetrain.run(running, shafts, self.mass * radius * radius, self.dt));
            for (place, shaft) in shafts.iter().enumerate() {
                (efforts[place].drive, wheels[place].coupling) =
                    (shaft.torque / self.props[place].radius, shaft.coupling);
            }
        } else {
            for (effort, props) in efforts.iter_mut().zip(self.props) {
                effort.drive = controls.throttle * vehicle.drive_force * (props.drive_share * per_drive);
            }
        }

        let (per_brake, per_handbrake) =
            (per_share(|wheel| wheel.brake_share), per_share(|wheel| wheel.handbrake_share));
        let twist = self.tank_twist(controls.steering);
        for (place, (wheel, props)) in wheels.iter().zip(self.props).enumerate() {
            let drive =
                efforts[place].drive + wheel.controls.drive_force - twist * self.layout.places[place][1];
            efforts[place] = Effort {
                drive: drive.within(-MAX_FORCE, MAX_FORCE),
                brake: brake * vehicle.brake_force * (props.brake_share * per_brake)
                    + controls.handbrake * vehicle.handbrake_force * (props.handbrake_share * per_handbrake)
                    + wheel.controls.brake_force,
            };
        }
        efforts
    }

    /// The force ahead, for each unit that a wheel is to the right, with which tank steering turns it.
    fn tank_twist(&self, steering: f32) -> f32 {
        let Some(rate) = self.info.props.tank_steering.get().filter(|_| steering != 0.0) else { return 0.0 };
        let axis = D::cross(self.forward, D::left_of(self.up, self.forward));
        let inertia = self.yielding.inverse_inertia.apply(axis).dot(axis).inverse_or_zero();
        let torque = inertia * (steering * rate - self.velocity.angular.dot(axis))
            / TANK_RESPONSE.at_least(2.0 * self.dt);
        let spread = self.layout.places.iter().map(|place| place[1] * place[1]).sum::<f32>();
        let widest = self.layout.places.iter().fold(0.0, |most: f32, place| most.at_least(place[1].abs()));
        // More than the tracks can pass on would only spin them.
        let most =
            0.5 * self.mass * GRAVITY * self.rigid.settings().units_per_meter / self.props.len() as f32;
        if spread > 1e-12 { (torque / spread).within(-most / widest, most / widest) } else { 0.0 }
    }

    /// Notes the ground that a wheel is on.
    fn stand(&self, wheel: &mut WheelState<D>, props: &WheelProps<D>, footprint: &Footprint<D>) {
        let (rigid, body) = (self.rigid, self.rigid.collider(footprint.shape).body);
        (wheel.shape, wheel.body) =
            (rigid.shape_ids().handle(footprint.shape), rigid.body_ids().handle(body));
        (wheel.point, wheel.normal, wheel.part) =
            (self.chassis.position.moved(footprint.point), footprint.normal, footprint.part);
        wheel.compression = (props.travel - footprint.drop).within(0.0, props.travel);
    }

    /// That of a wheel which carries this mass at rest.
    fn suspension(&self, props: &WheelProps<D>, footprint: &Footprint<D>, sprung: f32) -> Suspension<f32> {
        let (omega, facing) = (TAU * props.hertz.at_most(STIFFEST / self.dt), footprint.normal.dot(self.up));
        let stiffness = sprung * omega * omega;
        Suspension {
            gap: footprint.drop * facing,
            full_force: stiffness * props.travel,
            stiffness: stiffness / facing,
            damping: 2.0 * sprung * props.damping_ratio * omega / facing,
        }
    }

    /// All of a wheel's rows but its suspension. A tyre that `pivots` resists sliding sideways, and lets the vehicle turn.
    fn tyre(
        &self,
        wheel: &WheelState<D>,
        props: &WheelProps<D>,
        &Footprint { shape, part, point, normal, .. }: &Footprint<D>,
        rim: Rim<f32>,
        pivots: bool,
    ) -> Wheel<D> {
        let (rigid, awake, ground) = (self.rigid, self.rigid.awake_bodies(), BodySlot::of(wheel.body));
        let (sin, cos) = if wheel.steer_angle == 0.0 { (0.0, 1.0) } else { sin_cos(wheel.steer_angle) };
        let axle = D::left_of(self.up, self.forward) * cos - self.forward * sin;
        let side = (axle - normal * normal.dot(axle)).direction_or(axle);
        let (ahead, arm) = (-D::left_of(normal, side), point - self.yielding.center);
        let ground_arm = rigid.row(ground).map_or(Vector::zero(), |row| {
            wheel.point - awake.positions[row] - awake.inverse_masses[row].center
        });

        let [carried, belt] = surface_motion(rigid, shape, part, wheel.point, normal);
        let speed = ahead.dot(self.velocity.at(arm) - carried - belt);
        let slip = if wheel.is_free != 0 { wheel.spin * props.radius - speed } else { 0.0 };
        let share = self.mass / self.props.len() as f32;
        let tyre = Material::<D> { friction: props.friction, ..Material::default() };
        Wheel {
            arms: [ground_arm, arm],
            side_arm: if pivots { arm - self.forward * self.forward.dot(arm) } else { arm },
            directions: [normal, ahead, side],
            surface_velocity: belt,
            bearing: bearing(rigid, ground, share),
            friction: tyre.mixed_with(rigid.material(shape, part)).friction,
            flex: speed.abs() / (CORNERING_STIFFNESS * share * GRAVITY * rigid.settings().units_per_meter),
            rim: Rim { drive: rim.drive + slip / rim.give, ..rim },
            forces: WheelForces {
                spring: wheel.spring_force,
                stop: wheel.stop_force,
                tyre: [wheel.ahead_force, wheel.side_force],
            },
            ..Wheel::default()
        }
    }
}
