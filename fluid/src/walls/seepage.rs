//! Liquid under a body that lies on something.
//!
//! No particle fits into that gap, so the pressure on top would hold the body down like a suction cup. It is therefore
//! lifted from its *seat* by what the particles fall short of the buoyancy of Archimedes.

use rockslide_core::{Dim, Lanes, Vector};

use super::{Contact, Link, Walls};
use crate::material::{Coefficients, Mixture};
use crate::mover::{Mover, Spatial};
use crate::tuning::{SEEPAGE_DRAG, SEEPAGE_GAPS, WETTED_AREA};

/// The plane that a convex body lies on.
#[derive(Clone, Copy, Debug)]
pub struct Seat<D: Dim> {
    normal: D::Vector<f32>,
    /// How far the body's centre is before it, and how far its nearest point.
    height: f32,
    gap: f32,
    /// The mover that it is on.
    support: u32,
    /// How much of the gap is sealed. It is zero until a liquid reaches it.
    share: f32,
    /// Sums over a substep: the mass that is displaced, the impulse that is lacking, and the drag for a unit of speed.
    displaced: f32,
    lack: f32,
    drag: f32,
}

impl<D: Dim> Seat<D> {
    /// A plane on a mover, and the distances of the body's centre and of its nearest point.
    pub fn new(normal: D::Vector<f32>, [height, gap]: [f32; 2], support: u32) -> Self {
        Self { normal, height, gap, support, share: 0.0, displaced: 0.0, lack: 0.0, drag: 0.0 }
    }

    /// Counts a particle, with the impulse of its pressure. It stands for the *sector* of the body between it and the
    /// centre. By the divergence theorem, all sectors add up to the volume that is displaced.
    #[inline]
    pub(super) fn add(
        &mut self,
        (contact, link): (&Contact<D>, &Link<D>),
        material: &Coefficients<D>,
        pressing: D::Vector<f32>,
        h: f32,
    ) {
        let arm = link.arm - contact.normal * contact.distance;
        let radius = (arm - self.normal * self.normal.dot(arm)).dot(contact.normal);
        // A particle displaces nothing while the body is above it.
        let beside =
            ((self.normal.dot(link.arm) + self.height - self.gap) / material.spacing + 0.5).within(0.0, 1.0);
        let mass = material.mass * WETTED_AREA * contact.slope * beside * radius / (D::AXES - 1) as f32;
        self.displaced += mass;
        self.lack -= self.normal.dot(material.gravity * (mass * h) + pressing);
        self.drag += mass * SEEPAGE_DRAG * material.ripple_speed / material.spacing * h;
    }
}

impl<D: Dim> Walls<D> {
    /// After a search: finds the seats that a liquid reaches.
    pub fn wet_seats(&self, (first, mixture): (usize, Mixture<'_, D>), movers: &mut [Mover<D>]) {
        for link in &self.links {
            let contact = &self.contacts[link.contact as usize];
            let material = mixture.of(first + usize::from(contact.particle));
            if let Some(seat) = &mut movers[link.movers[0] as usize].seat {
                let [sealed, open] = SEEPAGE_GAPS.map(|gap| gap * material.spacing);
                let is_at_rim = contact.distance < sealed && seat.height + seat.normal.dot(link.arm) < open;
                if is_at_rim && material.friction == 0.0 {
                    seat.share = ((open - seat.gap) / (open - sealed)).within(seat.share, 1.0);
                }
            }
        }
    }
}

/// Gives the seated movers what they lack, and takes it from what they lie on.
pub(crate) fn lift_from_seats<D: Dim>(movers: &mut [Mover<D>]) {
    for own in 0..movers.len() {
        let Some(seat) = &mut movers[own].seat else { continue };
        let [displaced, lack, drag] =
            [&mut seat.displaced, &mut seat.lack, &mut seat.drag].map(std::mem::take);
        let Seat { normal, support, share, .. } = *seat;
        if share == 0.0 || displaced <= 0.0 {
            continue;
        }
        let [center, below] = [own, support as usize].map(|of| movers[of].center.moved(movers[of].shift));
        let rise =
            normal.dot(movers[own].velocity.linear - movers[support as usize].velocity.at(center - below));
        // Liquid in the gap does not pull.
        let lift = normal * (share * (lack - drag * rise).at_least(0.0));
        movers[own].pending.linear += lift;
        movers[own].is_touched = true;
        // As much liquid has to flow in as it rises, so the lightest body does not leap.
        movers[own].resist(normal, Vector::zero(), share * displaced);

        let support = &mut movers[support as usize];
        if support.yields {
            // One that is seated itself has all of its buoyancy already.
            let share = 1.0 - support.seat.map_or(0.0, |seat| seat.share);
            support.pending = support.pending.plus(Spatial::along(lift * -share, center - below));
            support.is_touched = true;
        }
    }
}
