//! The sum of what the water does to one body, made stable for the time step.
//!
//! Drag divides the net force by `max(1, 1/2 + rate dt)`. That is the theta method, as implicit as the rate
//! needs: it never overshoots, and leaves terminal speeds exact.
//!
//! Lift is a spring, which is stiff if the body is light or flat. It is found where the body will be in mid
//! step, which keeps a soft one from gaining energy. A stiff one is solved implicitly, and overdamped, or a
//! body of next to no draft would skip forever.

use rockslide_core::{Inertia, Lanes, Rotation, Vector, record};
use rockslide_solver::{InverseMass, Twist, Wrench};

use super::WaterVolume;
use super::immersion::Immersion;
use super::tuning::{MAX_DISPLACEMENT, MAX_SPRING, SOFT, SPRING_DAMPING, SPRING_INERTIA};
use crate::check;
use crate::space::Space;

/// A body that is at least partly wet.
pub(super) struct Floater<D: Space> {
    pub dt: f32,
    pub least_depth: f32,
    pub gravity: D::Vector<f32>,
    /// Along gravity, either way.
    pub up: D::Vector<f32>,
    pub mass: f32,
    pub volume: f32,
    pub inertia: D::Inertia<f32>,
    pub yielding: InverseMass<D>,
    pub velocity: Twist<D>,
    pub sums: Sums<D>,
}

record! {
    /// Sums over the wet parts, per unit of the body's mass. A stiffness is the share of a disturbance that
    /// one explicit step would undo.
    pub(super) struct Sums<D: Space> {
        push: Wrench<D>,
        /// The angular drag, per second.
        spin_drag: f32,
        /// The stiffness of drag through moving the body, and through turning it.
        sliding: f32,
        levering: f32,
        /// The stiffness of lift, and its first and second moments about the centre of mass.
        spring: f32,
        spring_arm: D::Vector<f32>,
        spring_tilt: D::Inertia<f32>,
        /// The stiffness of lift through moving and turning together.
        bobbing: f32,
    }
}

impl<D: Space> Floater<D> {
    /// Adds a wet part, whose centroid lies at `arm` from the centre of mass.
    pub fn add(&mut self, water: &WaterVolume<D>, wet: &Immersion<D>, arm: D::Vector<f32>) {
        // The waterline's area is about the volume over twice the depth of the centroid.
        let spring = self.gravity.length() * self.dt * self.dt * 0.5 / wet.depth.at_least(self.least_depth);
        let displaced =
            (water.density * wet.volume / self.mass).at_most(MAX_DISPLACEMENT).at_most(MAX_SPRING / spring);
        // Drag grips the water that a light body displaces, so a beach ball settles as fast as a log.
        let grip = displaced.at_least(wet.volume / self.volume);
        let (drag, spring) = (water.linear_drag * grip, spring * displaced);
        let push = (water.current - self.velocity.at(arm)) * drag - self.gravity * displaced;

        let leverage = |direction: D::Vector<f32>| {
            let torque = D::cross(arm, direction);
            (torque.dot(self.yielding.inverse_inertia.apply(torque)) * self.mass).at_least(0.0)
        };
        let tilt = (0..D::AXES).fold(self.tilt_of(arm), |tilt, axis| {
            tilt + self.tilt_of(wet.rotation.rotate(Vector::unit(axis))) * wet.spread.axis(axis)
        });
        let sums = &mut self.sums;
        sums.push = sums.push.plus(Wrench::new(push, D::cross(arm, push)));
        sums.spin_drag += water.angular_drag * grip;
        sums.sliding += drag * self.dt;
        sums.levering += drag * self.dt * (0..D::AXES).map(|axis| leverage(Vector::unit(axis))).sum::<f32>();
        sums.spring += spring;
        sums.spring_arm += arm * spring;
        sums.spring_tilt = sums.spring_tilt + tilt * spring;
        sums.bobbing += spring * (1.0 + leverage(self.up));
    }

    /// How a unit spring along `up` at the end of an arm resists turning: `t t^T`, where `t = arm x up`.
    fn tilt_of(&self, arm: D::Vector<f32>) -> D::Inertia<f32> {
        let level = arm - self.up * self.up.dot(arm);
        let yaw = D::Inertia::<f32>::from_moments(Vector::uniform(1.0)) - Inertia::of_point(self.up);
        D::Inertia::<f32>::of_point(level) - yaw * level.length_squared()
    }

    /// The load that, with gravity, gives the body its change of velocity.
    pub fn load(&self, own: Wrench<D>) -> Wrench<D> {
        let (sums, per_mass) = (&self.sums, 1.0 / self.mass);
        // Moving and turning can answer the same slip. This much more on each keeps their sum from overshooting.
        let coupling = sums.sliding.sqrt() * sums.levering.sqrt();
        let shares = [sums.sliding, sums.levering + sums.spin_drag * self.dt]
            .map(|stiffness| 1.0 / (1.0 + (stiffness + coupling - SOFT).at_least(0.0)));
        let braking = (self.inertia * per_mass).apply(self.velocity.angular * sums.spin_drag);
        let net = sums.push.plus(own.scaled(per_mass)).plus(Wrench::new(self.gravity, -braking));
        let felt = if sums.bobbing > SOFT {
            self.on_stiff_spring(net, shares)
        } else {
            Wrench::new(net.linear * shares[0], net.angular * shares[1])
        };
        let force = (felt.linear - self.gravity) * self.mass;
        Wrench::new(check::in_effort_range(force), check::in_effort_range(felt.angular * self.mass))
    }

    /// Solves `(M + w K) a = net - b K v` for heave and tilt together, so that a body can still pivot
    /// freely about its one wet corner. Drag enters as more inertia.
    fn on_stiff_spring(&self, net: Wrench<D>, [slide, turn]: [f32; 2]) -> Wrench<D> {
        let (Sums { spring, spring_arm, spring_tilt, bobbing, .. }, up) = (self.sums, self.up);
        let excess = 1.0 - SOFT / bobbing;
        let (weight, damping) = (SPRING_INERTIA * excess, SPRING_DAMPING * excess / self.dt);
        let (lever, rise, spin) =
            (D::cross(spring_arm, up), up.dot(self.velocity.linear), self.velocity.angular);
        let force = up.dot(net.linear) - (spring * rise + lever.dot(spin)) * damping;
        let torque = net.angular - (lever * rise + spring_tilt.apply(spin)) * damping;

        let freedom = (up.dot(self.yielding.inverse.times(up)) * self.mass).at_most(1.0);
        let give = freedom * slide / (1.0 + freedom * slide * weight * spring);
        let inertia = self.inertia * (1.0 / self.mass);
        let stiffened =
            inertia + (spring_tilt - self.tilt_of(spring_arm) * (weight * give)) * (weight * turn);
        let free = self.yielding.inverse_inertia.moments();
        let free = free.zip(free, |inverse, _| if inverse > 0.0 { 1.0 } else { 0.0 });
        let turning =
            stiffened.masked(free).inverted().apply((torque - lever * (weight * give * force)) * turn);
        let heaving = give * (force - weight * lever.dot(turning));
        Wrench::new((net.linear - up * up.dot(net.linear)) * slide + up * heaving, inertia.apply(turning))
    }
}
