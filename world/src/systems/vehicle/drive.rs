//! One vehicle before a step: from its controls and the ground under it to the rows of its wheels.

use std::f32::consts::TAU;

use rockslide_core::{Inertia, Lanes, Rotation, Vector, sin_cos};
use rockslide_solver::{InverseMass, Placement, Rim, Suspension, Twist, Wheel, WheelForces};

use super::cast::Footprint;
use super::drivetrain::Shaft;
use super::layout::{Station, lay_out, pivot};
use super::roll::hang;
use super::store::VehicleInfo;
use super::tracks::share_along_tracks;
use super::tuning::{CORNERING_STIFFNESS, GRAVITY, MAX_FORCE, RIM_SHARE, STIFFEST, TANK_RESPONSE};
use super::{Running, VehicleSlot, Vehicles, WheelProps, WheelState};
use crate::rigid::{Material, Rigid};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot};
use crate::systems::footing::{bearing, surface_motion};

/// A vehicle at the start of a step.
pub(super) struct Drive<'a, D: Space> {
    rigid: &'a Rigid<D>,
    pub info: &'a VehicleInfo<D>,
    pub props: &'a [WheelProps<D>],
    pub dt: f32,
    chassis: Placement<D>,
    mass: f32,
    pub yielding: InverseMass<D>,
    pub velocity: Twist<D>,
    pub up: D::Vector<f32>,
    pub forward: D::Vector<f32>,
}

/// The lists that one worker reuses, with an item for each wheel.
#[derive(Default)]
pub(super) struct Bench<D: Space> {
    stations: Vec<Station<D>>,
    shafts: Vec<Shaft>,
}

crate::store::heap::heap!(Bench<D> { stations shafts });

impl<D: Space> Vehicles<D> {
    /// Runs a vehicle whose chassis is awake in this row, and adds the rows of the wheels that touch. Returns the velocity
    /// that a rider gives it.
    pub(super) fn drive_one(
        &self,
        rigid: &Rigid<D>,
        (slot, row): (VehicleSlot, BodyRow),
        dt: f32,
        (running, wheels): (&mut Running, &mut [WheelState<D>]),
        rows: &mut Vec<Wheel<D>>,
        bench: &mut Bench<D>,
    ) -> Option<Twist<D>> {
        let (info, awake) = (&self.info[slot], rigid.awake_bodies());
        let (props, chassis) = (self.props_of_wheels(slot), rigid.placement(info.chassis));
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
        };
        lay_out(&info.props, props, awake.dynamics[row].local_center, &mut bench.stations);
        self.find_footprints(rigid, slot, dt, &mut bench.stations);
        drive.share_efforts(running, wheels, bench);

        let pivot = pivot(&bench.stations, props);
        let pull = if info.props.max_lean.get().is_some() { rigid.pull_on(row) } else { Vector::zero() };
        let (steering, velocity) = drive.ride(&bench.stations, pivot, running.controls.steering, pull);
        drive.run(&bench.stations, [steering, pivot], wheels, rows);
        velocity
    }
}

impl<D: Space> Drive<'_, D> {
    fn run(
        &self,
        stations: &[Station<D>],
        [steering, pivot]: [f32; 2],
        wheels: &mut [WheelState<D>],
        rows: &mut Vec<Wheel<D>>,
    ) {
        let pivots = self.info.props.tank_steering.get().is_some() && steering != 0.0;
        for (place, ((wheel, props), own)) in wheels.iter_mut().zip(self.props).zip(stations).enumerate() {
            wheel.steer_angle =
                own.steer_angle(steering * props.max_steer, pivot) + wheel.controls.steer_angle;
            let rim = Rim { drive: own.drive, brake: own.brake, give: self.dt / self.rim_mass(place) };
            if let Some(footprint) = &own.footprint {
                self.stand(wheel, props, footprint);
                let suspension = self.suspension(stations, place, footprint);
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
    fn share_efforts(
        &self,
        running: &mut Running,
        wheels: &mut [WheelState<D>],
        Bench { stations, shafts }: &mut Bench<D>,
    ) {
        let (vehicle, controls) = (&self.info.props, running.controls);
        let per_share = |of: fn(&WheelProps<D>) -> f32| {
            let sum = self.props.iter().map(of).sum::<f32>();
            if sum > 1e-12 { 1.0 / sum } else { 0.0 }
        };
        let (per_drive, mut brake) = (per_share(|wheel| wheel.drive_share), controls.brake);
        if let Some(drivetrain) = vehicle.drivetrain() {
            let mut radius = 0.0;
            shafts.resize(wheels.len(), Shaft::default());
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

            brake = brake.at_least(drivetrain.run(running, shafts, self.mass * radius * radius, self.dt));
            for (place, shaft) in shafts.iter().enumerate() {
                (stations[place].drive, wheels[place].coupling) =
                    (shaft.torque / self.props[place].radius, shaft.coupling);
            }
        } else {
            for (own, props) in stations.iter_mut().zip(self.props) {
                own.drive = controls.throttle * vehicle.drive_force * (props.drive_share * per_drive);
            }
        }

        let (per_brake, per_handbrake) =
            (per_share(|wheel| wheel.brake_share), per_share(|wheel| wheel.handbrake_share));
        let twist = self.tank_twist(stations, controls.steering);
        for (place, (wheel, props)) in wheels.iter().zip(self.props).enumerate() {
            let own = &mut stations[place];
            own.drive =
                (own.drive + wheel.controls.drive_force - twist * own.place[1]).within(-MAX_FORCE, MAX_FORCE);
            own.brake = brake * vehicle.brake_force * (props.brake_share * per_brake)
                + controls.handbrake * vehicle.handbrake_force * (props.handbrake_share * per_handbrake)
                + wheel.controls.brake_force;
        }
        share_along_tracks(
            stations,
            wheels,
            self.props,
            self.mass * GRAVITY * self.rigid.settings().units_per_meter,
        );
    }

    /// The force ahead, for each unit that a wheel is to the right, with which tank steering turns it.
    fn tank_twist(&self, stations: &[Station<D>], steering: f32) -> f32 {
        let Some(rate) = self.info.props.tank_steering.get().filter(|_| steering != 0.0) else { return 0.0 };
        let axis = D::cross(self.forward, D::left_of(self.up, self.forward));
        let inertia = self.yielding.inverse_inertia.apply(axis).dot(axis).inverse_or_zero();
        let torque = inertia * (steering * rate - self.velocity.angular.dot(axis))
            / TANK_RESPONSE.at_least(2.0 * self.dt);
        let spread = stations.iter().map(|own| own.place[1] * own.place[1]).sum::<f32>();
        let widest = stations.iter().fold(0.0, |most: f32, own| most.at_least(own.place[1].abs()));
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
        wheel.surface = rigid.material(footprint.shape, footprint.part).surface;
    }

    /// The frequency of a wheel's spring, in radians a second, and its stiffness.
    fn spring(&self, stations: &[Station<D>], wheel: usize) -> [f32; 2] {
        let omega = TAU * self.props[wheel].hertz.at_most(STIFFEST / self.dt);
        [omega, stations[wheel].load * self.mass * omega * omega]
    }

    /// A wheel's spring and damper, with its end of an anti-roll bar.
    fn suspension(&self, stations: &[Station<D>], wheel: usize, footprint: &Footprint<D>) -> Suspension<f32> {
        let (props, [omega, stiffness], facing) =
            (&self.props[wheel], self.spring(stations, wheel), footprint.normal.dot(self.up));
        let compression = |own: usize| {
            stations[own]
                .footprint
                .map_or(0.0, |at| (self.props[own].travel - at.drop).within(0.0, self.props[own].travel))
        };
        let [bar, far_end] = stations[wheel].partner.map_or([0.0; 2], |other| {
            let [_, others] = self.spring(stations, other);
            let bar = 0.5 * (stiffness * props.anti_roll + others * self.props[other].anti_roll);
            // The bar lifts a wheel that the ground does not hold as high.
            [bar, compression(other).at_least(compression(wheel) * bar * (bar + others).inverse_or_zero())]
        });
        Suspension {
            gap: footprint.drop * facing,
            full_force: stiffness * props.travel + bar * (props.travel - far_end),
            stiffness: (stiffness + bar) / facing,
            damping: 2.0 * stations[wheel].load * self.mass * props.damping_ratio * omega / facing,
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
