//! Soft bodies coming, going and changing.

use std::sync::Arc;

use rockslide_core::error::{check_range, stale};
use rockslide_core::{Error, Handle, Position, Rotation, Vector, tuning};

use super::fabric::check_each;
use super::store::{Hold, Positions, SoftBody};
use super::weave::{Weave, Woven};
use super::{Holder, SoftBodyId, SoftProps, SoftSpec};
use crate::body::check_room;
use crate::check::{in_effort_range, in_speed_range};
use crate::state::State;
use crate::{Space, check, checked_placement};

/// A change to one soft body. Where a particle is optional, none means all of them.
#[derive(Clone, Copy, Debug)]
pub enum SoftEdit<D: Space> {
    /// Replaces its settings.
    Props(SoftProps),
    /// Holds a particle, or with `None` lets it go.
    Hold(u32, Option<Holder<D>>),
    /// Puts a particle somewhere else, with its pin.
    Position(u32, Position<D>),
    /// Moves all particles and pins, so that the centre of mass is here.
    Teleport(Position<D>),
    /// Sets a velocity.
    Velocity(Option<u32>, D::Vector<f32>),
    /// Changes a velocity at once. All particles share it by their mass.
    Impulse(Option<u32>, D::Vector<f32>),
    /// Adds a force for the next step. All particles share it by their mass.
    Force(Option<u32>, D::Vector<f32>),
    /// Wakes it.
    Wake,
}

impl<D: Space> State<D> {
    pub fn soft_slot(&self, id: SoftBodyId) -> Result<u32, Error> {
        if self.soft.ids.contains(id.0) { Ok(id.0.slot) } else { Err(stale(id)) }
    }

    pub fn add_soft_body(&mut self, spec: &SoftSpec<D>) -> Result<Handle, Error> {
        spec.validate_particles()?;
        let placement = checked_placement(spec.placement)?;
        check_room("the number of soft bodies", self.soft.ids.len() + 1)?;
        let weave = Weave::new(spec.fabric.clone());
        spec.props.validate(&weave)?;
        let mut positions = spec.positions.clone();
        if positions.is_empty() {
            let place = |&point: &D::Vector<f32>| placement.position.moved(placement.rotation.rotate(point));
            positions.extend(spec.fabric.points.iter().map(place));
            check_each("the position of particle", &positions, check::position)?;
        }
        let holds = spec
            .holds
            .iter()
            .rev()
            .map(|&(particle, holder)| self.checked_hold(&positions, particle, holder));
        let mut holds = holds.collect::<Result<Vec<_>, _>>()?;
        holds.sort_by_key(|hold| hold.particle);
        holds.dedup_by_key(|hold| hold.particle);

        let mut body = SoftBody {
            props: spec.props,
            woven: Woven(Some(Arc::new(weave))),
            positions: Positions::new(&positions),
            velocities: spec.velocities.clone(),
            holds,
            still_time: check::MAX_SETTING,
            ..SoftBody::default()
        };
        body.survey();
        if spec.awake || body.top_speed > 0.0 || !body.is_sleepy(&self.rules) {
            body.wake();
        }
        let handle = self.soft.ids.allocate();
        self.soft.slots.all.resize_with(self.soft.ids.span(), SoftBody::default);
        self.soft.slots.all[handle.slot as usize] = body;
        Ok(handle)
    }

    pub fn remove_soft_body(&mut self, slot: u32) {
        self.disturb_soft_body(slot);
        self.soft.slots.all[slot as usize] = SoftBody::default();
        self.soft.ids.free(slot);
    }

    /// Wakes all that a soft body may be holding up, and forgets what it did to them.
    fn disturb_soft_body(&mut self, slot: u32) {
        let body = &mut self.soft.slots.all[slot as usize];
        let mut bodies = std::mem::take(&mut body.touching);
        bodies.extend(body.holds.iter().map(|hold| hold.body));
        bodies.sort_unstable();
        let bounds = body.padded_bounds(&self.rules);
        self.soft.wake_within(bounds, &self.rules);
        self.soft.loads.retain(|load| bodies.binary_search(&load.body).is_err());
        bodies.into_iter().for_each(|body| self.wake_if_dynamic(body));
    }

    pub(super) fn wake_if_dynamic(&mut self, body: Handle) {
        if self.bodies.ids.contains(body) && self.bodies.info[body.slot].props.is_dynamic() {
            self.wake(body.slot);
        }
    }

    fn checked_hold(
        &self,
        positions: &[Position<D>],
        particle: u32,
        holder: Holder<D>,
    ) -> Result<Hold<D>, Error> {
        check_range("the held particle", particle as usize, 0, positions.len() - 1)?;
        let (position, hold) = (positions[particle as usize], Hold { particle, ..Hold::default() });
        match holder {
            Holder::Pin(target) => {
                let position = target.unwrap_or(position);
                check::position("the position of a pin", position).map(|()| Hold { position, ..hold })
            }
            Holder::Anchor(body, point) => {
                let placement = self.bodies.placement(self.body_slot(body)?);
                let point = point.unwrap_or(placement.rotation.unrotate(position - placement.position));
                check::each_axis("the point of an anchor on its body", point, tuning::MAX_EXTENT)?;
                Ok(Hold { body: body.0, point, ..hold })
            }
        }
    }

    pub fn edit_soft_body(&mut self, slot: u32, edit: SoftEdit<D>) -> Result<(), Error> {
        let body = &mut self.soft.slots.all[slot as usize];
        match edit {
            SoftEdit::Props(props) => {
                props.validate(body.weave())?;
                let old = body.props;
                if props.filter != old.filter || props.radius != old.radius {
                    self.disturb_soft_body(slot);
                }
                self.soft.slots.all[slot as usize].props = props;
                if (SoftProps { user_data: old.user_data, ..props }) == old {
                    return Ok(());
                }
            }
            SoftEdit::Hold(particle, holder) => self.set_hold(slot, particle, holder)?,
            SoftEdit::Position(particle, position) => {
                let particles = body.particles(Some(particle))?;
                check::position("position", position)?;
                body.holds
                    .iter_mut()
                    .filter(|hold| hold.particle == particle && hold.is_pin())
                    .for_each(|pin| pin.position = position);
                body.positions[particles.start] = position;
                body.note(particles.start);
            }
            SoftEdit::Teleport(center) => self.teleport_soft_body(slot, center)?,
            SoftEdit::Velocity(particle, velocity) => {
                check::length("velocity", velocity, tuning::MAX_SPEED)?;
                for particle in body.particles(particle)? {
                    body.velocities[particle] = velocity;
                    body.note(particle);
                }
            }
            SoftEdit::Impulse(particle, impulse) => {
                check::each_axis("impulse", impulse, MAX_PUSH)?;
                let particles = body.particles(particle)?;
                let change = impulse * (1.0 / body.mass_of(particle));
                particles.for_each(|particle| body.kick(particle, change));
            }
            SoftEdit::Force(particle, force) => {
                check::each_axis("force", force, MAX_PUSH)?;
                let (particles, mass) = (body.particles(particle)?, body.mass_of(particle));
                body.forces.resize(body.len(), Vector::zero());
                for particle in particles {
                    let share = body.weave().fabric.masses[particle] / mass;
                    body.forces[particle] = in_effort_range(body.forces[particle] + force * share);
                }
            }
            SoftEdit::Wake => {}
        }
        self.soft.slots.all[slot as usize].wake();
        Ok(())
    }

    fn set_hold(&mut self, slot: u32, particle: u32, holder: Option<Holder<D>>) -> Result<(), Error> {
        let body = &self.soft.slots.all[slot as usize];
        body.particles(Some(particle))?;
        let hold = holder.map(|holder| self.checked_hold(&body.positions, particle, holder)).transpose()?;
        let holds = &mut self.soft.slots.all[slot as usize].holds;
        let place = holds.partition_point(|hold| hold.particle < particle);
        let old = holds.get(place).copied().filter(|hold| hold.particle == particle);
        holds.splice(place..place + usize::from(old.is_some()), hold);
        if let Some(old) = old.filter(|old| Some(old.body) != hold.map(|hold| hold.body)) {
            self.soft.loads.retain(|load| load.body != old.body);
        }
        old.into_iter().chain(hold).for_each(|hold| self.wake_if_dynamic(hold.body));
        Ok(())
    }

    fn teleport_soft_body(&mut self, slot: u32, center: Position<D>) -> Result<(), Error> {
        check::position("position", center)?;
        let body = &self.soft.slots.all[slot as usize];
        let old = body.center();
        let moved = |position: Position<D>| {
            Position::from_axes(|axis| center.axis(axis) + (position.axis(axis) - old.axis(axis)))
        };
        let pins = body.holds.iter().filter(|hold| hold.is_pin()).map(|pin| &pin.position);
        let mut points = body.positions.iter().chain(pins);
        points.try_for_each(|&point| check::position("the position of a particle", moved(point)))?;
        self.disturb_soft_body(slot);
        let body = &mut self.soft.slots.all[slot as usize];
        let pins = body.holds.iter_mut().filter(|hold| hold.is_pin()).map(|pin| &mut pin.position);
        body.positions.iter_mut().chain(pins).for_each(|point| *point = moved(*point));
        body.survey();
        Ok(())
    }
}

/// The greatest force or impulse. Over the least mass it is still finite.
const MAX_PUSH: f32 = 1e24;

impl<D: Space> SoftBody<D> {
    /// One particle, if it exists, or all.
    fn particles(&self, particle: Option<u32>) -> Result<std::ops::Range<usize>, Error> {
        let Some(particle) = particle.map(|particle| particle as usize) else { return Ok(0..self.len()) };
        check_range("particle", particle, 0, self.len() - 1).map(|()| particle..particle + 1)
    }

    fn mass_of(&self, particle: Option<u32>) -> f32 {
        particle.map_or(self.weave().mass, |particle| self.weave().fabric.masses[particle as usize])
    }

    /// Adds to the velocity of a particle.
    pub(super) fn kick(&mut self, particle: usize, change: D::Vector<f32>) {
        self.velocities[particle] = in_speed_range(self.velocities[particle] + change);
        self.note(particle);
    }

    /// The mean of a vector over the particles, by mass.
    pub(super) fn mean(&self, of_particle: impl Fn(usize) -> D::Vector<f32>) -> D::Vector<f32> {
        let mut sums = [0.0; 3];
        for (particle, &mass) in self.weave().fabric.masses.iter().enumerate() {
            let vector = of_particle(particle);
            (0..D::AXES).for_each(|axis| sums[axis] += f64::from(vector.axis(axis)) * f64::from(mass));
        }
        Vector::from_axes(|axis| (sums[axis] / f64::from(self.weave().mass)) as f32)
    }

    pub(super) fn center(&self) -> Position<D> {
        let positions = &*self.positions;
        positions[0].moved(self.mean(|particle| positions[particle] - positions[0]))
    }
}
