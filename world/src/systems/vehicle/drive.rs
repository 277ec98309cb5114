//! One vehicle through one step: from its controls and the ground under it to the load on its chassis.

use std::f32::consts::TAU;

use rockslide_core::{Inertia, Lanes, Rotation, Vector, sin_cos, tuning};
use rockslide_solver::{InverseMass, MIN_MOTION, Placement, Twist, Wrench, snapped};

use super::cast::Footprint;
use super::drivetrain::Shaft;
use super::forces::{self, Lever, Stand, Tangent};
use super::layout::Layout;
use super::step::bearing;
use super::store::VehicleInfo;
use super::tuning::{
    AIR_DRAG, CORNERING_STIFFNESS, CORRECTION, GRAVITY, MAX_FORCE, MAX_WHEELSPIN, RIM_SHARE, STIFFEST,
    TANK_RESPONSE,
};
use super::tyre::Rim;
use super::{MAX_WHEELS, Running, VehicleSlot, Vehicles, WheelProps, WheelState};
use crate::rigid::{Material, Rigid};
use crate::space::Space;
use crate::store::BodyRow;
use crate::systems::footing::surface_motion;

/// A vehicle at the start of a step.
pub(super) struct Drive<'a, D: Space> {
    rigid: &'a Rigid<D>,
    info: &'a VehicleInfo<D>,
    props: &'a [WheelProps<D>],
    dt: f32,
    row: BodyRow,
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
    /// Runs a vehicle whose chassis is awake in this row, and returns the load of its wheels.
    pub(super) fn drive_one(
        &self,
        rigid: &Rigid<D>,
        slot: VehicleSlot,
        row: BodyRow,
        dt: f32,
        running: &mut Running,
        wheels: &mut [WheelState<D>],
    ) -> Wrench<D> {
        let (info, awake) = (&self.info[slot], rigid.awake_bodies());
        let mut props = [WheelProps::default(); MAX_WHEELS];
        props.iter_mut().zip(self.props_of_wheels(slot)).for_each(|(copy, wheel)| *copy = *wheel);
        let (props, chassis) = (&props[..wheels.len()], rigid.placement(info.chassis));
        let drive = Drive {
            rigid,
            info,
            props,
            dt,
            row,
            chassis,
            mass: rigid.body_info(info.chassis).mass.mass,
            yielding: awake.inverse_masses[row],
            velocity: awake.velocities[row],
            up: chassis.rotation.rotate(info.props.up),
            forward: chassis.rotation.rotate(info.props.forward),
            layout: Layout::new(&info.props, props, awake.dynamics[row].local_center),
        };
        drive.run(&self.footprints(rigid, slot, props), running, wheels)
    }
}

impl<D: Space> Drive<'_, D> {
    fn run(
        &self,
        footprints: &[Option<Footprint<D>>],
        running: &mut Running,
        wheels: &mut [WheelState<D>],
    ) -> Wrench<D> {
        let efforts = self.efforts(running, wheels);
        let (loads, angles) =
            (self.layout.loads(), self.layout.steer_angles(self.props, running.controls.steering));
        let pivots = self.info.props.tank_steering.get().is_some() && running.controls.steering != 0.0;
        let (mut stands, mut count) = ([Stand::default(); MAX_WHEELS], 0);
        for (place, wheel) in wheels.iter_mut().enumerate() {
            wheel.steer_angle = angles[place] + wheel.controls.steer_angle;
            if let Some(footprint) = &footprints[place] {
                let stand = &mut stands[count];
                stand.wheel = place;
                let ground = self.ground(footprint);
                self.suspend(stand, footprint, ground, wheel, loads[place] * self.mass);
                self.shoe(stand, footprint, ground, wheel, efforts[place], pivots);
                count += 1;
            } else {
                self.hang(place, wheel, efforts[place]);
            }
        }

        let (mut motion, mut load) = (self.free_motion(), Wrench::default());
        forces::solve(&mut stands[..count], &mut motion);
        for stand in &stands[..count] {
            load = load.plus(self.roll(stand, motion, &mut wheels[stand.wheel]));
        }
        for wheel in wheels {
            let turns = (wheel.angle + wheel.spin * self.dt) * (1.0 / TAU);
            wheel.angle = (turns - turns.nearest_whole()) * TAU;
        }
        load
    }

    /// The motion of the chassis at the end of the step, if nothing touched it.
    fn free_motion(&self) -> Twist<D> {
        let (rigid, awake, row) = (self.rigid, self.rigid.awake_bodies(), self.row);
        let mut pull = rigid.settings().gravity * awake.dynamics[row].gravity_scale;
        for field in rigid.fields().iter().filter(|field| field.layers & awake.layers[row] != 0) {
            let offset = field.center - self.chassis.position - self.yielding.center;
            pull += field.acceleration(offset, rigid.settings().margins().slop);
        }
        let linear = self.yielding.inverse.times(awake.loads[row].linear + pull * self.mass);
        let gain = Twist::<D>::new(linear, self.yielding.inverse_inertia.apply(awake.loads[row].angular));
        let motion = self.velocity.plus(gain.scaled(self.dt));
        Twist::new(in_range(motion.linear), in_range(motion.angular))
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

    #[inline(always)]
    fn ground(&self, footprint: &Footprint<D>) -> Ground<'_, D> {
        let (rigid, point) = (self.rigid, self.chassis.position.moved(footprint.point));
        let body = rigid.collider(footprint.shape).body;
        let [carried, belt] = surface_motion(rigid, footprint.shape, footprint.part, point, footprint.normal);
        match rigid.row(body).filter(|&row| rigid.awake_bodies().is_dynamic[row] != 0) {
            Some(_) if bearing(rigid, body, self.info) < 1.0 => (belt, None),
            Some(row) => {
                let mass = &rigid.awake_bodies().inverse_masses[row];
                (carried + belt, Some((mass, point - rigid.awake_bodies().positions[row] - mass.center)))
            }
            None => (carried + belt, None),
        }
    }

    /// Sets up the spring and the bump stop of a wheel that carries this mass at rest.
    fn suspend(
        &self,
        stand: &mut Stand<D>,
        footprint: &Footprint<D>,
        (velocity, yielding): Ground<'_, D>,
        wheel: &mut WheelState<D>,
        sprung: f32,
    ) {
        let (rigid, props, dt) = (self.rigid, &self.props[stand.wheel], self.dt);
        let (omega, facing) = (TAU * props.hertz.at_most(STIFFEST / dt), footprint.normal.dot(self.up));
        let stiffness = sprung * omega * omega;
        // A stiff spring is taken at the end of the step, which is stable; a soft one at its start, where the
        // solver's substeps move the chassis about half of the way.
        let lead = dt * (omega * dt).within(0.5, 1.0);
        stand.firmness = (2.0 * sprung * props.damping_ratio * omega + stiffness * lead) / facing;
        stand.normal =
            Lever::new(footprint.normal, footprint.point - self.yielding.center, &self.yielding, dt);

        // The damper would shake ground that is light, so only a part of that ground's motion counts.
        let give = yielding.map_or(0.0, |(mass, arm)| Lever::new(footprint.normal, arm, mass, dt).give());
        let rise =
            velocity.dot(footprint.normal) / (stand.firmness * give * self.props.len() as f32).at_least(1.0);
        wheel.compression = props.travel - footprint.drop;
        stand.preload = stiffness * wheel.compression.at_most(props.travel) + stand.firmness * rise;
        let back = (CORRECTION * -footprint.drop * facing / dt).at_most(rigid.settings().push_out_speed);
        stand.stop_speed = rise + if footprint.drop > 0.0 { -footprint.drop * facing / dt } else { back };
        // The force of a blow depends on the length of its step, and would be a poor start for another.
        stand.spring_force = wheel.spring_force;

        let body = rigid.collider(footprint.shape).body;
        (wheel.shape, wheel.body) =
            (rigid.shape_ids().handle(footprint.shape), rigid.body_ids().handle(body));
        (wheel.point, wheel.normal, wheel.part) =
            (self.chassis.position.moved(footprint.point), footprint.normal, footprint.part);
    }

    /// Sets up the tyre. One that `pivots` resists sliding sideways, and lets the vehicle turn.
    fn shoe(
        &self,
        stand: &mut Stand<D>,
        footprint: &Footprint<D>,
        (velocity, yielding): Ground<'_, D>,
        wheel: &WheelState<D>,
        effort: Effort,
        pivots: bool,
    ) {
        let (props, dt, normal, count) =
            (&self.props[stand.wheel], self.dt, footprint.normal, self.props.len() as f32);
        let (sin, cos) = if wheel.steer_angle == 0.0 { (0.0, 1.0) } else { sin_cos(wheel.steer_angle) };
        let axle = D::left_of(self.up, self.forward) * cos - self.forward * sin;
        let side = (axle - normal * normal.dot(axle)).direction_or(axle);
        let arm = footprint.point - self.yielding.center;
        let set = std::convert::identity(
            #[inline(always)]
            |tangent: &mut Tangent<D>, direction: D::Vector<f32>, arm, flex: f32, creep: f32, force: f32| {
                let (lever, force) = (
                    Lever::new(direction, arm, &self.yielding, dt),
                    if wheel.stop_force > 0.0 { 0.0 } else { force },
                );
                // Every wheel may stand on the same body.
                let softness = flex
                    + yielding.map_or(0.0, |(mass, arm)| count * Lever::new(direction, arm, mass, dt).give());
                let rest_speed =
                    velocity.dot(direction) - CORRECTION * creep / dt + (softness - flex) * force;
                let give = (lever.give() + softness).at_least(1e-6 * dt / self.mass);
                *tangent = Tangent { lever, rest_speed, softness, give, inverse_give: 1.0 / give, force };
            },
        );
        set(&mut stand.ahead, -D::left_of(normal, side), arm, 0.0, wheel.creep_ahead, wheel.ahead_force);

        let speed = stand.ahead.lever.speed(self.velocity) - velocity.dot(-D::left_of(normal, side));
        let weight = self.mass * GRAVITY * self.rigid.settings().units_per_meter / count;
        let side_arm = if pivots { arm - self.forward * self.forward.dot(arm) } else { arm };
        set(
            &mut stand.side,
            side,
            side_arm,
            speed.abs() / (CORNERING_STIFFNESS * weight),
            wheel.creep_side,
            wheel.side_force,
        );

        let give = dt / self.rim_mass(stand.wheel);
        let slip = if wheel.is_free != 0 { wheel.spin * props.radius - speed } else { 0.0 };
        stand.rim = Rim { drive: effort.drive + slip / give, brake: effort.brake, give };
        let tyre = Material::<D> { friction: props.friction, ..Material::default() };
        stand.friction = tyre.mixed_with(self.rigid.material(footprint.shape, footprint.part)).friction;
    }

    /// Notes what became of a wheel on the ground, and returns its load on the chassis.
    fn roll(&self, stand: &Stand<D>, motion: Twist<D>, wheel: &mut WheelState<D>) -> Wrench<D> {
        let (props, dt) = (&self.props[stand.wheel], self.dt);
        let (ahead, side) = (stand.ahead.slide(motion), stand.side.slide(motion));
        let (slop, braking) = (self.rigid.settings().margins().slop, ahead.force - stand.rim.drive);
        // A brake at its limit holds too, unless the wheel clearly turns against it.
        let is_overrun = braking.abs() >= 0.999 * stand.rim.brake && -braking.signum() * ahead.speed > slop;
        let is_held = stand.grips && stand.rim.brake > 0.0 && !is_overrun;
        let rim_speed = match (stand.grips, is_held) {
            (true, true) => 0.0,
            (true, false) => ahead.speed,
            (false, _) => self.limited(stand.rim.speed(ahead), ahead.speed),
        };
        (wheel.spin, wheel.is_free) = (rim_speed / props.radius, (!stand.grips).into());
        wheel.slip_ahead = if stand.grips { 0.0 } else { rim_speed - ahead.speed };
        wheel.slip_side = side.speed - stand.side.softness * side.force;

        // Contacts and joints push the chassis in ways that the tyre learns of only from the speed they leave.
        let crept = |tangent: &Tangent<D>, creep: f32, holds: bool| {
            let speed = tangent.lever.speed(self.velocity) - tangent.rest_speed - CORRECTION * creep / dt;
            if holds && (speed * dt).abs() < slop {
                snapped((creep + speed * dt).within(-4.0 * slop, 4.0 * slop), MIN_MOTION)
            } else {
                0.0
            }
        };
        wheel.creep_ahead = crept(&stand.ahead, wheel.creep_ahead, is_held);
        wheel.creep_side = crept(&stand.side, wheel.creep_side, stand.grips && (rim_speed * dt).abs() < slop);

        wheel.compression = wheel.compression.within(0.0, props.travel);
        (wheel.spring_force, wheel.stop_force) = (stand.spring_force, stand.stop_force);
        (wheel.ahead_force, wheel.side_force) = (ahead.force, side.force);
        let load = stand.normal.load(stand.spring_force + stand.stop_force);
        let load = load.plus(stand.ahead.lever.load(ahead.force)).plus(stand.side.lever.load(side.force));
        wheel.force = load.linear;
        load
    }

    /// Keeps a wheel that nothing holds back from spinning ever faster.
    fn limited(&self, rim_speed: f32, ground_speed: f32) -> f32 {
        let most = match self.info.props.drivetrain() {
            Some(_) => tuning::MAX_SPEED,
            None => ground_speed.abs() + MAX_WHEELSPIN * self.rigid.settings().units_per_meter,
        };
        rim_speed.within(-most, most)
    }

    /// Lets a wheel in the air hang down and spin. Until it is driven or braked, it lands without a skid.
    fn hang(&self, place: usize, wheel: &mut WheelState<D>, effort: Effort) {
        let (radius, give) = (self.props[place].radius, self.dt / self.rim_mass(place));
        let speed = wheel.spin * radius / (1.0 + AIR_DRAG * self.dt) + effort.drive * give;
        let speed = speed - speed.within(-effort.brake * give, effort.brake * give);
        let spin = snapped(self.limited(speed, self.velocity.linear.length()) / radius, MIN_MOTION);
        let is_free = wheel.is_free | u32::from(effort.drive != 0.0 || effort.brake != 0.0);
        let WheelState { controls, steer_angle, angle, coupling, .. } = *wheel;
        *wheel =
            WheelState { controls, steer_angle, angle, coupling, spin, is_free, ..WheelState::default() };
    }
}

fn in_range<V: Vector<f32>>(speed: V) -> V {
    speed.upper(V::uniform(-tuning::MAX_SPEED)).lower(V::uniform(tuning::MAX_SPEED))
}

/// The velocity of the ground at a footprint, and how it yields if it is dynamic.
type Ground<'a, D> = (<D as rockslide_core::Dim>::Vector<f32>, Option<Yielding<'a, D>>);

/// The mass of dynamic ground, and the arm from its centre to a footprint.
type Yielding<'a, D> = (&'a InverseMass<D>, <D as rockslide_core::Dim>::Vector<f32>);
