//! Soft bodies coming, going and changing.

use std::sync::Arc;

use rockslide_core::error::{check_range, stale};
use rockslide_core::{Error, Handle, Position, Rotation, Vector, tuning};

use super::rest_mesh::check_each;
use super::store::{Hold, SoftBody};
use super::topology::{SharedTopology, Topology};
use super::tuning::MAX_PUSH;
use super::{Holder, SoftBodies, SoftBodyId, SoftBodySlot, SoftProps, SoftSpec};
use crate::check;
use crate::check::{check_room, in_effort_range, in_speed_range};
use crate::rigid::{Port, Rigid, checked_placement};
use crate::space::Space;
use crate::store::BodySlot;
use crate::systems::positions::Positions;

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

impl<D: Space> SoftBodies<D> {
    pub fn slot(&self, id: SoftBodyId) -> Result<SoftBodySlot, Error> {
        if self.ids.contains(id.0) { Ok(SoftBodySlot::of(id)) } else { Err(stale(id)) }
    }

    pub fn add(&mut self, rigid: &mut Port<'_, D>, spec: &SoftSpec<D>) -> Result<Handle, Error> {
        spec.validate_particles()?;
        let placement = checked_placement(spec.placement)?;
        check_room("the number of soft bodies", self.ids.len() + 1)?;
        let topology = Topology::new(spec.rest_mesh.clone());
        spec.props.validate(&topology)?;
        let mut positions = spec.positions.clone();
        if positions.is_empty() {
            let place = |&point: &D::Vector<f32>| placement.position.moved(placement.rotation.rotate(point));
            positions.extend(spec.rest_mesh.points.iter().map(place));
            check_each("the position of particle", &positions, check::position)?;
        }
        let holds = spec
            .holds
            .iter()
            .rev()
            .map(|&(particle, holder)| checked_hold(rigid, &positions, particle, holder));
        let mut holds = holds.collect::<Result<Vec<_>, _>>()?;
        holds.sort_by_key(|hold| hold.particle);
        holds.dedup_by_key(|hold| hold.particle);

        let mut body = SoftBody {
            props: spec.props,
            topology: SharedTopology(Some(Arc::new(topology))),
            positions: Positions::new(&positions),
            velocities: spec.velocities.clone(),
            holds,
            still_time: check::MAX_SETTING,
            ..SoftBody::default()
        };
        body.survey();
        if spec.awake || body.top_speed > 0.0 || !body.is_sleepy(rigid.settings()) {
            (body.is_awake, body.is_paused, body.still_time) = (1, 0, 0.0);
        }
        let handle = self.ids.allocate();
        self.slots.all.grow_to(self.ids.span());
        self.slots.all[SoftBodySlot::of(handle)] = body;
        self.refile(SoftBodySlot::of(handle), rigid.settings());
        Ok(handle)
    }

    pub fn remove(&mut self, rigid: &mut Port<'_, D>, slot: SoftBodySlot) {
        self.wake_around(rigid, slot);
        self.partings.append(&mut self.slots.all[slot].touches);
        self.slots.all[slot] = SoftBody::default();
        self.tree.remove(slot.get());
        self.ids.free(slot);
    }

    /// Wakes all that a soft body may be holding up.
    fn wake_around(&mut self, rigid: &mut Port<'_, D>, slot: SoftBodySlot) {
        let body = &mut self.slots.all[slot];
        let mut bodies = std::mem::take(&mut body.touching);
        bodies.extend(body.holds.iter().map(|hold| hold.body));
        bodies.sort_unstable();
        let bounds = body.padded_bounds(rigid.settings());
        self.wake_within(bounds);
        bodies.into_iter().for_each(|body| wake_if_dynamic(rigid, body));
    }

    pub fn edit(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: SoftBodySlot,
        edit: SoftEdit<D>,
    ) -> Result<(), Error> {
        let body = &mut self.slots.all[slot];
        match edit {
            SoftEdit::Props(props) => {
                props.validate(body.topology())?;
                let old = body.props;
                if props.filter != old.filter || props.radius != old.radius {
                    self.wake_around(rigid, slot);
                }
                self.slots.all[slot].props = props;
                if (SoftProps { user_data: old.user_data, ..props }) == old {
                    return Ok(());
                }
            }
            SoftEdit::Hold(particle, holder) => self.set_hold(rigid, slot, particle, holder)?,
            SoftEdit::Position(particle, position) => {
                let particles = body.particles(Some(particle))?;
                check::position("position", position)?;
                if let Ok(place) = body.holds.binary_search_by_key(&particle, |hold| hold.particle)
                    && body.holds[place].is_pin()
                {
                    body.holds[place].position = position;
                }
                body.positions[particles.start] = position;
                body.note(particles.start);
            }
            SoftEdit::Teleport(center) => self.teleport(rigid, slot, center)?,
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
                    let share = body.topology().rest_mesh.masses[particle] / mass;
                    body.forces[particle] = in_effort_range(body.forces[particle] + force * share);
                }
            }
            SoftEdit::Wake => {}
        }
        self.wake(slot);
        self.refile(slot, rigid.settings());
        Ok(())
    }

    fn set_hold(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: SoftBodySlot,
        particle: u32,
        holder: Option<Holder<D>>,
    ) -> Result<(), Error> {
        let body = &self.slots.all[slot];
        body.particles(Some(particle))?;
        let hold = holder.map(|holder| checked_hold(rigid, &body.positions, particle, holder)).transpose()?;
        let old = self.slots.all[slot].replace_hold(particle, hold);
        old.into_iter().chain(hold).for_each(|hold| wake_if_dynamic(rigid, hold.body));
        Ok(())
    }

    fn teleport(
        &mut self,
        rigid: &mut Port<'_, D>,
        slot: SoftBodySlot,
        center: Position<D>,
    ) -> Result<(), Error> {
        check::position("position", center)?;
        let body = &self.slots.all[slot];
        let old = body.center();
        let moved = |position: Position<D>| {
            Position::from_axes(|axis| center.axis(axis) + (position.axis(axis) - old.axis(axis)))
        };
        let pins = body.holds.iter().filter(|hold| hold.is_pin()).map(|pin| &pin.position);
        let mut points = body.positions.iter().chain(pins);
        points.try_for_each(|&point| check::position("the position of a particle", moved(point)))?;
        self.wake_around(rigid, slot);
        let body = &mut self.slots.all[slot];
        let pins = body.holds.iter_mut().filter(|hold| hold.is_pin()).map(|pin| &mut pin.position);
        body.positions.iter_mut().chain(pins).for_each(|point| *point = moved(*point));
        body.survey();
        Ok(())
    }
}

pub(super) fn wake_if_dynamic<D: Space>(rigid: &mut Port<'_, D>, body: Handle) {
    if rigid.body_ids().contains(body) && rigid.body_info(BodySlot::of(body)).props.is_dynamic() {
        rigid.wake(BodySlot::of(body));
    }
}

fn checked_hold<D: Space>(
    rigid: &Rigid<D>,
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
            let placement = rigid.placement(rigid.body_slot(body)?);
            let point = point.unwrap_or(placement.rotation.unrotate(position - placement.position));
            check::each_axis("the point of an anchor on its body", point, tuning::MAX_EXTENT)?;
            Ok(Hold { body: body.0, point, ..hold })
        }
    }
}

/// What holds a particle that was let go. As with any anchor whose body is gone, the next step drops it.
pub(super) const RELEASED: Handle = Handle { slot: u32::MAX, generation: 0 };
/// The most holds that are moved to make room for one.
const MAX_SHIFTED_HOLDS: usize = 32;

impl<D: Space> SoftBody<D> {
    /// Sets what holds a particle, and returns what did. All edits before a step move each hold about once.
    fn replace_hold(&mut self, particle: u32, hold: Option<Hold<D>>) -> Option<Hold<D>> {
        let released = |particle| Hold { particle, body: RELEASED, ..Hold::default() };
        match (self.holds.binary_search_by_key(&particle, |hold| hold.particle), hold) {
            (Ok(place), _) => {
                return Some(std::mem::replace(&mut self.holds[place], hold.unwrap_or(released(particle))));
            }
            (Err(_), None) => {}
            (Err(place), Some(hold)) if self.holds.len() - place <= MAX_SHIFTED_HOLDS => {
                self.holds.insert(place, hold);
            }
            (Err(_), Some(hold)) => {
                // Every particle gets a place, so that none has to move again.
                let mut all: Vec<_> = (0..self.len() as u32).map(released).collect();
                self.holds.iter().chain([&hold]).for_each(|&hold| all[hold.particle as usize] = hold);
                self.holds = all;
            }
        }
        None
    }

    /// One particle, if it exists, or all.
    fn particles(&self, particle: Option<u32>) -> Result<std::ops::Range<usize>, Error> {
        let Some(particle) = particle.map(|particle| particle as usize) else { return Ok(0..self.len()) };
        check_range("particle", particle, 0, self.len() - 1).map(|()| particle..particle + 1)
    }

    fn mass_of(&self, particle: Option<u32>) -> f32 {
        particle.map_or(self.topology().mass, |particle| self.topology().rest_mesh.masses[particle as usize])
    }

    /// Adds to the velocity of a particle.
    pub(super) fn kick(&mut self, particle: usize, change: D::Vector<f32>) {
        self.velocities[particle] = in_speed_range(self.velocities[particle] + change);
        self.note(particle);
    }

    /// The mean of a vector over the particles, by mass.
    pub(super) fn mean(&self, of_particle: impl Fn(usize) -> D::Vector<f32>) -> D::Vector<f32> {
        let mut sums = [0.0; 3];
        for (particle, &mass) in self.topology().rest_mesh.masses.iter().enumerate() {
            let vector = of_particle(particle);
            (0..D::AXES).for_each(|axis| sums[axis] += f64::from(vector.axis(axis)) * f64::from(mass));
        }
        Vector::from_axes(|axis| (sums[axis] / f64::from(self.topology().mass)) as f32)
    }

    pub(super) fn center(&self) -> Position<D> {
        let positions = &*self.positions;
        positions[0].moved(self.mean(|particle| positions[particle] - positions[0]))
    }
}
