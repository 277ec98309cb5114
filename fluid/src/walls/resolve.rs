//! What particles and walls do to each other in a substep.

use rockslide_core::{Dim, Lanes, Rotation, Vector};

use super::{Contact, FIXED, Link, Walls, is_porous};
use crate::material::{Coefficients, Mixture};
use crate::mover::{Mover, Spatial};
use crate::pool::Motion;
use crate::tuning::{CLEARANCE, CORNER_ROUNDS, POROUS_DRAG, PUSH_OUT_SPEED, WEDGE_OVERSHOOT, WEDGE_ROUNDS};

impl<D: Dim> Link<D> {
    /// Its movers, each with its share.
    #[inline(always)]
    fn ends(&self) -> impl Iterator<Item = (usize, f32)> + use<D> {
        let (movers, shares) = (self.movers, self.shares);
        (0..if self.is_rigid { 1 } else { 3 }).map(move |end| (movers[end] as usize, shares[end]))
    }

    #[inline(always)]
    fn mean(&self, movers: &[Mover<D>], of: impl Fn(&Mover<D>) -> D::Vector<f32>) -> D::Vector<f32> {
        self.ends()
            .fold(Vector::zero(), |sum: D::Vector<f32>, (mover, share)| sum + of(&movers[mover]) * share)
    }

    /// What the particle takes of the wall's last change of velocity.
    #[inline(always)]
    fn shared_change(&self, normal: D::Vector<f32>, movers: &[Mover<D>]) -> D::Vector<f32> {
        let change = self.mean(movers, |mover| mover.change.at(self.arm));
        normal * (normal.dot(change) * self.grip[0]) + change * self.grip[1]
    }
}

impl<D: Dim> Contact<D> {
    /// The speed that a pressure adds to its particle in a unit of time.
    #[inline(always)]
    fn thrust(&self, pressure: f32, material: &Coefficients<D>) -> f32 {
        pressure * self.slope * material.inverse_density
    }

    /// The share of its velocity against a porous body that its particle loses in a substep.
    #[inline(always)]
    fn form_drag(&self, velocity: D::Vector<f32>, h: f32) -> f32 {
        (POROUS_DRAG * self.slope * velocity.length() * h).within(0.0, 0.5)
    }

    /// The speed along the normal that a particle lacks to end the substep at least `least` before the plane.
    #[inline(always)]
    fn shortfall(&self, motion: &Motion<D>, least: f32, h: f32) -> f32 {
        (least - (self.normal.dot(motion.position) - self.offset)) / h - self.normal.dot(motion.velocity)
    }
}

impl<D: Dim> Walls<D> {
    /// Gives the movers the pressure of this substep and the blows of the last, and tells them how the particles resist.
    pub fn load_movers(
        &mut self,
        (motions, pressures): (&[Motion<D>], &[f32]),
        (first, mixture): (usize, Mixture<'_, D>),
        movers: &mut [Mover<D>],
        h: f32,
    ) {
        for link in &mut self.links {
            let contact = &self.contacts[link.contact as usize];
            let (particle, material) =
                (usize::from(contact.particle), mixture.of(first + usize::from(contact.particle)));
            let thrust = contact.thrust(pressures[particle], material);
            let was_struck = link.impulse.length_squared() > 0.0;
            let pressing = contact.normal * -(thrust * h * material.mass);
            let impulse = std::mem::replace(&mut link.impulse, Vector::zero()) + pressing;
            if link.is_rigid {
                link.arm =
                    motions[particle].position - (link.rest_center + movers[link.movers[0] as usize].shift);
            }
            link.grip = [0.0; 2];
            if material.friction == 0.0 {
                let Mover { buoy, seat, .. } = &mut movers[link.movers[0] as usize];
                buoy.iter_mut().for_each(|buoy| buoy.add((contact, link), material, pressures[particle]));
                seat.iter_mut().for_each(|seat| seat.add((contact, link), material, pressing, h));
            }
            if thrust == 0.0 && !was_struck {
                continue;
            }
            let is_barred = std::mem::take(&mut link.has_barred);
            let closeness = if is_barred { 1.0 } else { (contact.slope * material.spacing).within(0.0, 1.0) };
            let sideways =
                closeness * if contact.friction > 0.0 { 0.5 } else { material.wall_drag.at_most(0.5) };
            link.grip = [closeness - sideways, sideways + link.form_drag];
            for (mover, share) in link.ends() {
                let mover = &mut movers[mover];
                mover.is_touched = true;
                if mover.yields {
                    mover.pending = mover.pending.plus(Spatial::along(impulse * share, link.arm));
                    mover.resist(contact.normal, link.arm, link.grip[0] * share * material.mass);
                    for axis in (0..D::AXES).filter(|_| link.grip[1] > 0.0) {
                        mover.resist(Vector::unit(axis), link.arm, link.grip[1] * share * material.mass);
                    }
                }
            }
        }
    }

    /// Gives the particles the counterpart of what the movers were loaded with, before their planes turn: their own
    /// pressure, and their shares of what the movers have gained.
    pub fn push_back(
        &self,
        (motions, pressures): (&mut [Motion<D>], &[f32]),
        (first, mixture): (usize, Mixture<'_, D>),
        movers: &[Mover<D>],
        h: f32,
    ) {
        for link in &self.links {
            let contact = &self.contacts[link.contact as usize];
            let particle = usize::from(contact.particle);
            let velocity = &mut motions[particle].velocity;
            *velocity +=
                contact.normal * (contact.thrust(pressures[particle], mixture.of(first + particle)) * h);
            if link.grip != [0.0; 2] {
                *velocity += link.shared_change(contact.normal, movers);
            }
        }
    }

    /// Moves the planes to where their movers are.
    pub fn follow(&mut self, movers: &[Mover<D>]) {
        for link in &mut self.links {
            let contact = &mut self.contacts[link.contact as usize];
            let mover = &movers[link.movers[0] as usize];
            let (mut normal, mut height) = (mover.turn.rotate(link.rest_normal), link.height);
            // The plane of a small body that spins would sweep far past it. The ball around the body bounds it too.
            let beyond = link.arm.length();
            if link.is_rigid
                && mover.reach > 0.0
                && beyond - mover.reach > (normal.dot(link.arm) - height).at_least(0.0)
            {
                (normal, height) = (link.arm * (1.0 / beyond), mover.reach);
            }
            contact.normal = normal;
            contact.offset =
                height + contact.normal.dot(link.rest_center + link.mean(movers, |mover| mover.shift));
            link.velocity = link.mean(movers, |mover| mover.velocity.at(link.arm));
        }
    }

    /// Changes the velocities by the pressure on fixed walls, by friction, and so that no particle crosses a barrier.
    pub fn resolve(
        &mut self,
        motions: &mut [Motion<D>],
        pressures: &[f32],
        (first, mixture): (usize, Mixture<'_, D>),
        h: f32,
    ) {
        for contacts in self.contacts.chunk_by(|a, b| a.particle == b.particle) {
            let particle = usize::from(contacts[0].particle);
            let (motion, material) = (&mut motions[particle], mixture.of(first + particle));
            let least = |contact: &Contact<D>| {
                let clearance = CLEARANCE * material.spacing;
                // Slowly while it is barely too near, or a wedge would spit it out again and again.
                let haste = (2.0 - 2.0 * contact.distance / clearance).within(0.0, 1.0);
                clearance.at_most(contact.distance + haste * PUSH_OUT_SPEED * material.ripple_speed * h)
            };
            let mut is_barred = false;
            for contact in contacts {
                let mut pressed = contact.thrust(pressures[particle], material) * h;
                let mut link = self.links.get_mut(contact.link as usize);
                if link.is_none() {
                    motion.velocity += contact.normal * pressed;
                }
                let before = motion.velocity;
                let shortfall = contact.shortfall(motion, least(contact), h);
                if contact.is_barrier() && shortfall > 0.0 {
                    motion.velocity += contact.normal * shortfall;
                    (pressed, is_barred) = (pressed + shortfall, true);
                    link.iter_mut().for_each(|link| link.has_barred = true);
                }
                if pressed > 0.0 || contact.slope > 0.0 {
                    let wall = link.as_ref().map_or(Vector::zero(), |link| link.velocity + link.conveyor);
                    motion.velocity -= friction(contact, motion.velocity - wall, pressed, material);
                }
                if let Some(link) = &mut link {
                    if is_porous(link.bulk) {
                        link.form_drag = contact.form_drag(motion.velocity - link.velocity, h);
                        motion.velocity -= (motion.velocity - link.velocity) * link.form_drag;
                    }
                    link.impulse += (before - motion.velocity) * material.mass;
                }
            }
            if contacts.len() > 1
                && (is_barred || contacts.iter().any(|own| own.shortfall(motion, least(own), h) > 0.0))
            {
                leave_corner(contacts, &mut self.links, motion, material, (h, material.mass), least);
            }
        }
    }

    /// Shifts the particles out of the way of planes that have moved, and keeps their velocities.
    pub fn displace(&mut self, motions: &mut [Motion<D>], (first, mixture): (usize, Mixture<'_, D>)) {
        for contacts in self.contacts.chunk_by(|a, b| a.particle == b.particle) {
            let particle = usize::from(contacts[0].particle);
            let material = mixture.of(first + particle);
            let mut way = Motion { velocity: Vector::zero(), ..motions[particle] };
            let least = |contact: &Contact<D>| contact.distance.at_most(CLEARANCE * material.spacing);
            leave_corner(contacts, &mut self.links, &mut way, material, (1.0, 0.0), least);
            motions[particle].position += way.velocity;
        }
    }

    /// The greatest speed of a particle into a wall that it is close to.
    pub fn closing_speed(&self, motions: &[Motion<D>]) -> f32 {
        self.contacts.iter().filter(|contact| contact.slope > 0.0).fold(0.0, |fastest, contact| {
            let wall = self.links.get(contact.link as usize).map_or(Vector::zero(), |link| link.velocity);
            contact.normal.dot(wall - motions[usize::from(contact.particle)].velocity).at_least(fastest)
        })
    }
}

/// What a particle loses of its velocity along a wall: a share by viscosity, and by Coulomb's law up to `mu` times
/// what the wall has added along the normal.
#[inline(always)]
fn friction<D: Dim>(
    contact: &Contact<D>,
    velocity: D::Vector<f32>,
    pressed: f32,
    material: &Coefficients<D>,
) -> D::Vector<f32> {
    let sliding = velocity - contact.normal * contact.normal.dot(velocity);
    let mut share = material.wall_drag * (contact.slope * material.spacing).within(0.0, 1.0);
    if contact.friction > 0.0 {
        share += contact.friction * pressed.at_least(0.0) * sliding.length().inverse_or_zero();
    }
    sliding * share.at_most(1.0)
}

/// Goes round the barriers of one particle until it crosses none. If they crush it, the body that has the most of them
/// wins, and after that what is fixed. The walls feel it as a particle of some mass.
fn leave_corner<D: Dim>(
    contacts: &[Contact<D>],
    links: &mut [Link<D>],
    motion: &mut Motion<D>,
    material: &Coefficients<D>,
    (h, mass): (f32, f32),
    least: impl Fn(&Contact<D>) -> f32,
) {
    let tolerance = 0.001 * material.spacing / h;
    let barriers = || contacts.iter().filter(|own| own.is_barrier());
    let body_of =
        |links: &[Link<D>], contact: &Contact<D>| links.get(contact.link as usize).map(|link| link.movers[0]);
    // Heeds those of one body, or all, and returns whether they were met.
    let mut go_round = |links: &mut [Link<D>], body: Option<Option<u32>>, overshoot: f32| {
        let mut worst = 0.0;
        for contact in barriers() {
            let shortfall = contact.shortfall(motion, least(contact), h);
            if shortfall > 0.0 && body.is_none_or(|body| body == body_of(links, contact)) {
                motion.velocity += contact.normal * (shortfall * overshoot);
                worst = shortfall.at_least(worst);
                if let Some(link) = links.get_mut(contact.link as usize) {
                    link.impulse -= contact.normal * (shortfall * overshoot * mass);
                    link.has_barred |= mass > 0.0;
                }
            }
        }
        worst <= tolerance
    };
    if (0..CORNER_ROUNDS).any(|_| go_round(links, None, 1.0)) {
        return;
    }
    let count_of = |body: u32| barriers().filter(|own| body_of(links, own) == Some(body)).count();
    let vessel = barriers().rev().filter_map(|own| body_of(links, own)).max_by_key(|&body| count_of(body));
    if vessel.is_some_and(|body| count_of(body) > 1) {
        // There is room between the planes of one body, and overshooting finds it sooner.
        _ = (0..WEDGE_ROUNDS).any(|_| go_round(links, Some(vessel), WEDGE_OVERSHOOT));
    }
    if (0..WEDGE_ROUNDS).any(|_| go_round(links, Some(None), 1.0)) {
        return;
    }
    // In a narrow wedge that is not enough. Where the particle stands is before every fixed plane.
    let mut share = 1.0_f32;
    for contact in contacts.iter().filter(|own| own.is_barrier() && own.link == FIXED) {
        let room = (contact.distance - 0.5 * CLEARANCE * material.spacing).at_least(0.0);
        let way = -contact.normal.dot(motion.velocity) * h;
        if way > room {
            share = share.at_most(room / way);
        }
    }
    motion.velocity = motion.velocity * share;
}
