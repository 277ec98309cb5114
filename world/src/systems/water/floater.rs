//! The sum of what the water does to one body, made stable for the time step.
//!
//! Drag is implicit: its rate of change with the velocity, times the step, counts as more mass. The solver is given
//! that mass too, so a light raft meets its cargo with all the water that it would have to move.
//!
//! Buoyancy is a spring, which is stiff if the body is light or flat. It is found where the body will be in mid
//! step, which keeps a soft one from gaining energy. A stiff one is implicit too, and overdamped, or a
//! body of next to no draft would skip forever.

use rockslide_core::{Inertia, Lanes, Rotation, Vector};
use rockslide_solver::{InverseMass, Twist, Wrench};

use super::WaterVolume;
use super::immersion::Immersion;
use super::matrix::{Column, Matrix, column, wrench_of};
use super::tuning::{
    LIFT, MAX_DISPLACEMENT, MAX_SPRING, RADIATION, SKIN_FRICTION, SOFT, SPRING_DAMPING, SPRING_INERTIA,
    STALL_SHARE,
};
use crate::space::Space;

/// A body that is at least partly wet.
pub(super) struct Floater<D: Space> {
    pub dt: f32,
    pub least_depth: f32,
    pub creeping_speed: f32,
    pub gravity: D::Vector<f32>,
    /// Along gravity, either way.
    pub up: D::Vector<f32>,
    pub mass: f32,
    pub volume: f32,
    pub reach: f32,
    pub unit_inertia: D::Inertia<f32>,
    pub yielding: InverseMass<D>,
    pub velocity: Twist<D>,
    pub sums: Sums<D>,
}

/// Sums over the wet parts, per unit of the body's mass.
#[derive(Default)]
pub(super) struct Sums<D: Space> {
    push: Column,
    /// What the push loses for a unit of velocity.
    drag: Matrix<D>,
    /// What it loses for a unit of travel, and that times the body's velocity through the water.
    spring: Matrix<D>,
    spring_rate: Column,
    /// The mean drag for a unit of squared speed.
    bluffness: f64,
}

/// A vector that the water acts along, with the body's speed along it through the water.
struct Row<D: Space>(Wrench<D>, f32);

impl<D: Space> Sums<D> {
    #[inline]
    fn add_push(&mut self, wrench: Wrench<D>, factor: f64) {
        add(&mut self.push, column::<D>(wrench.linear, wrench.angular), factor);
    }

    /// Opposes a row's speed at a rate. `slope` is how much faster than in proportion the push grows.
    #[inline]
    fn resist(&mut self, Row(row, speed): Row<D>, rate: f64, slope: f64) {
        self.add_push(row, -rate * f64::from(speed));
        self.drag.add_row(row, rate * slope);
    }
}

#[inline]
fn add(sum: &mut Column, term: Column, factor: f64) {
    sum.iter_mut().zip(term).for_each(|(sum, term)| *sum += term * factor);
}

impl<D: Space> Floater<D> {
    /// Adds a wet part, whose centroid lies at `arm` from the centre of mass.
    pub fn add(&mut self, water: &WaterVolume<D>, wet: &Immersion<D>, arm: D::Vector<f32>) {
        let slip = self.velocity.at(arm) - water.current - wet.swell.velocity;
        let displaced = (water.buoyant_density() * wet.volume / self.mass).at_most(MAX_DISPLACEMENT);
        if displaced > 0.0 {
            self.add_buoyancy(water, wet, (arm, slip), displaced);
        }
        if water.density > 0.0 && water.drag_coefficient > 0.0 {
            let pressure = 0.5 * f64::from(water.density) * f64::from(water.drag_coefficient * wet.share);
            self.add_flow(wet, (arm, slip), (pressure / f64::from(self.mass)).min(1e24));
        }

        // Rates grip the water that a light body displaces, so a beach ball settles as fast as a log.
        let grip = f64::from(displaced.at_least(wet.volume * self.volume.inverse_or_zero()));
        let bottom = wet.volume * 0.5 / wet.depth.at_least(self.least_depth) * (1.0 - wet.share);
        let friction =
            f64::from(0.5 * SKIN_FRICTION * water.drag_coefficient * (slip.length() + self.creeping_speed))
                * f64::from(water.buoyant_density())
                * f64::from(bottom)
                / f64::from(self.mass);
        let rate = grip * f64::from(water.linear_drag) + friction.min(1e24);
        if rate > 0.0 {
            for axis in (0..D::AXES).map(D::Vector::<f32>::unit) {
                let row = Row(Wrench::along(axis, arm), axis.dot(slip));
                self.sums.resist(row, rate, 1.0);
            }
        }
        let (rate, mut turning) = (grip * f64::from(water.angular_drag), Matrix::<D>::default());
        turning.add_mass(rate, self.unit_inertia);
        turning.add_mass(-rate, bytemuck::Zeroable::zeroed());
        add(&mut self.sums.push, turning.times(column::<D>(Vector::zero(), self.velocity.angular)), -1.0);
        self.sums.drag.add(&turning, 1.0);
    }

    fn add_buoyancy(
        &mut self,
        water: &WaterVolume<D>,
        wet: &Immersion<D>,
        (arm, slip): (D::Vector<f32>, D::Vector<f32>),
        displaced: f32,
    ) {
        // The waterline's area is about the volume over twice the depth of the centroid.
        let squared_rate = self.gravity.length() * 0.5 / wet.depth.at_least(self.least_depth);
        let displaced = displaced.at_most(MAX_SPRING / (squared_rate * self.dt * self.dt));

        self.sums.add_push(Wrench::along(wet.swell.acceleration - self.gravity, arm), displaced.into());

        let spring = f64::from(squared_rate) * f64::from(displaced);
        let wake = RADIATION * water.drag_coefficient.at_most(1.0) * (4.0 - 4.0 * wet.share).at_most(1.0);
        let radiation = f64::from(2.0 * wake * squared_rate.sqrt() * displaced);
        let tilts = (0..D::AXES).map(|axis| {
            let tilt =
                D::cross(wet.rotation.rotate(Vector::unit(axis)), self.up) * wet.spread.axis(axis).sqrt();
            Row(Wrench::new(Vector::zero(), tilt), tilt.dot(self.velocity.angular))
        });
        for Row(row, speed) in tilts.chain([Row(Wrench::along(self.up, arm), self.up.dot(slip))]) {
            self.sums.spring.add_row(row, spring);
            add(&mut self.sums.spring_rate, column::<D>(row.linear, row.angular), spring * f64::from(speed));
            self.sums.resist(Row(row, speed), radiation, 1.0);
        }
    }

    /// Each face is pushed along its normal by `pressure`, times the speed, times the speed along that normal.
    fn add_flow(&mut self, wet: &Immersion<D>, (arm, slip): (D::Vector<f32>, D::Vector<f32>), pressure: f64) {
        let (roots, least) = (wet.areas.map(|root| wet.rotation.rotate(root)), self.creeping_speed);
        let roots = &roots[..D::AXES];
        let (speed, course) = (slip.length(), slip.direction_or(Vector::zero()));
        let rate = pressure * f64::from((speed * speed + least * least).sqrt());

        let facing = roots.iter().fold(D::Vector::<f32>::zero(), |sum, &root| sum + root * root.dot(course));
        let areas = roots.iter().map(|root| root.length_squared());
        let lift =
            attached_lift(facing.dot(course) * areas.clone().fold(0.0, f32::at_least).inverse_or_zero());
        let across = facing - course * facing.dot(course);
        self.sums.add_push(Wrench::along(across, arm), -rate * f64::from(lift * speed));
        for &root in roots {
            self.sums.resist(Row(Wrench::along(root, arm), root.dot(slip)), rate, f64::from(2.0 + lift));
        }
        self.sums.bluffness += pressure * f64::from(areas.sum::<f32>()) / D::AXES as f64;

        // As it turns, the faces away from its middle meet the water too.
        let spin = wet.rotation.inverse().rotate_spin(self.velocity.angular);
        let (mut moments, mut sweep) = (D::Angular::<f32>::zero(), 0.0);
        for offset in (0..D::AXES).map(|axis| D::Vector::<f32>::unit(axis) * wet.spread.axis(axis).sqrt()) {
            sweep += D::swing(spin, offset).length_squared();
            let levers = wet.areas.iter().map(|&root| D::cross(offset, root));
            moments = levers.fold(moments, |sum, lever| sum + lever.times(lever));
        }
        let rate = pressure * f64::from((speed * speed + least * least + sweep).sqrt());
        for axis in 0..D::SPIN_AXES {
            let row = Wrench::new(Vector::zero(), wet.rotation.rotate_spin(Vector::unit(axis)));
            self.sums.resist(Row(row, spin.axis(axis)), rate * f64::from(moments.axis(axis)), 2.0);
        }
    }

    /// The body's mass with the water's, and the load that gives that mass its change of velocity. The solver adds the
    /// acceleration `pull` by itself.
    pub fn respond(
        &mut self,
        own: Wrench<D>,
        pull: D::Vector<f32>,
        is_free: bool,
    ) -> (InverseMass<D>, Wrench<D>) {
        let (dt, mass, sums) = (f64::from(self.dt), f64::from(self.mass), &mut self.sums);
        sums.add_push(own, 1.0 / mass);
        sums.add_push(Wrench::new(pull, Vector::zero()), 1.0);
        let freedom = column::<D>(self.yielding.inverse, self.yielding.inverse_inertia.moments());

        let mut matrix = Matrix::<D>::default();
        matrix.add_mass(1.0, self.unit_inertia);
        matrix.add(&sums.drag, dt);
        // Drag is slight at rest, and must not be outrun: allow for the speed that the push is about to add.
        let push = sums.push[..D::AXES].iter().map(|part| part * part).sum::<f64>().sqrt();
        let gain = (push * dt * sums.bluffness).min((push * sums.bluffness).sqrt());
        matrix.add_mass(gain * dt, Inertia::from_moments(Vector::uniform(self.reach * self.reach / 6.0)));

        let ways = 0..Matrix::<D>::WAYS;
        let bobbing = ways.map(|way| sums.spring.diagonal(way) * freedom[way]).sum::<f64>() * mass * dt * dt;
        if bobbing > f64::from(SOFT) {
            let excess = 1.0 - f64::from(SOFT) / bobbing;
            matrix.add(&sums.spring, f64::from(SPRING_INERTIA) * excess * dt * dt);
            add(&mut sums.push, sums.spring_rate, -f64::from(SPRING_DAMPING) * excess * dt);
        }

        // The solver's masses do not couple one way of moving with another. The push on a free body is reshaped to have
        // the same effect on them. Any other must keep the push that balances its contacts, and is made heavier instead.
        let margin = |way: usize| if is_free { 1.0 } else { 1.0 + matrix.coupling(way) };
        let inertia = matrix.inertia() * (D::AXES..Matrix::<D>::WAYS).map(margin).fold(1.0, f64::max) as f32;
        let masses =
            D::Vector::<f32>::from_axes(|axis| (matrix.diagonal(axis) * margin(axis)).min(1e15) as f32);
        let mut load = sums.push;
        if is_free {
            let Wrench { linear, angular } =
                wrench_of::<D>(matrix.solve(sums.push, |way| freedom[way] > 0.0), 1.0);
            load = column::<D>(linear.times(masses), inertia.apply(angular));
        }
        add(&mut load, column::<D>(pull.times(masses), Vector::zero()), -1.0);

        let free_spin = D::Angular::<f32>::from_axes(|axis| f32::from(freedom[D::AXES + axis] > 0.0));
        let yielding = InverseMass {
            inverse: self.yielding.inverse.zip(masses, |inverse, times| inverse / times),
            inverse_inertia: inertia.masked(free_spin).inverted() * (1.0 / self.mass),
            center: self.yielding.center,
        };
        (yielding, wrench_of(load, mass))
    }
}

/// What flow that stays attached adds to the push across it, if it meets this share of the greatest area.
#[inline]
pub(crate) fn attached_lift(share: f32) -> f32 {
    LIFT / (1.0 + (share / STALL_SHARE) * (share / STALL_SHARE))
}
