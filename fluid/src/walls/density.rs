//! What walls add to the density of a particle.

use rockslide_core::{Dim, Lanes, Vector};

use super::{Contact, FELT, Walls};
use crate::kernel::wall_density;
use crate::material::Mixture;
use crate::pool::{BLOCK_LEN, Motion};
use crate::tuning::MAX_CONTACTS;

/// The fourth power of less is lost in `f32`, beside that of one.
const LEAST_DENSITY: f32 = 1e-4;

impl<D: Dim> Walls<D> {
    /// Adds up what the walls give to the density of each particle, and to its rate.
    pub fn add_densities(
        &mut self,
        motions: &[Motion<D>],
        (first, mixture): (usize, Mixture<'_, D>),
        sums: &mut [[f32; BLOCK_LEN]; 2],
    ) {
        let wall_density = wall_density::<D>();
        let mut felt = [(0, 0.0); MAX_CONTACTS];
        for contacts in self.contacts.chunk_by_mut(|a, b| a.particle == b.particle) {
            let particle = usize::from(contacts[0].particle);
            let (Motion { position, velocity }, mut len) = (motions[particle], 0);
            for (place, contact) in contacts.iter_mut().enumerate() {
                contact.distance = contact.normal.dot(position) - contact.offset;
                let (density, slope) =
                    wall_density(contact.distance, mixture.of(first + particle).inverse_support);
                contact.slope = 0.0;
                let bulk = self.links.get(usize::from(contact.link)).map_or(1.0, |link| link.bulk);
                if contact.roles & FELT != 0 && density * bulk > LEAST_DENSITY {
                    contact.slope = slope * bulk;
                    (felt[len], len) = ((place, density * bulk), len + 1);
                }
            }
            sums[0][particle] = match felt[..len] {
                [] => continue,
                [(_, density)] => density,
                ref several => blend(contacts, several),
            };
            for contact in felt[..len].iter().map(|&(place, _)| &contacts[place]) {
                let wall = self.links.get(contact.link as usize).map_or(Vector::zero(), |link| link.velocity);
                sums[1][particle] -= contact.slope * contact.normal.dot(velocity - wall);
            }
        }
    }
}

/// The density of several planes, given the place and the density `u` of each. It corrects their slopes.
///
/// ```text
/// sum(u_k^5 / B_k),  where B_k = sum(s_jk u_j^4)
/// ```
///
/// The likeness `s` is one for planes within 60 degrees, which are facets of one wall, and zero from a right angle on.
/// So walls add up, and of facets the nearest counts. The slopes are the true derivatives of this smooth sum. Weights
/// that were held for a round would stir the particles in every hollow for ever.
fn blend<D: Dim>(contacts: &mut [Contact<D>], felt: &[(usize, f32)]) -> f32 {
    let likeness = |contacts: &[Contact<D>], a: usize, b: usize| {
        (2.0 * contacts[a].normal.dot(contacts[b].normal)).within(0.0, 1.0)
    };
    let fourth = |density: f32| (density * density) * (density * density);
    let mut inverses = [0.0; MAX_CONTACTS];
    for (inverse, &(own, _)) in inverses.iter_mut().zip(felt) {
        let terms = felt.iter().map(|&(other, density)| likeness(contacts, own, other) * fourth(density));
        *inverse = terms.sum::<f32>().inverse_or_zero();
    }
    let mut sum = 0.0;
    for (&(own, density), &inverse) in felt.iter().zip(&inverses) {
        let lost = felt.iter().zip(&inverses).map(|(&(other, density), inverse)| {
            likeness(contacts, own, other) * (density * fourth(density) * inverse) * inverse
        });
        let share = fourth(density) * inverse;
        contacts[own].slope *= 5.0 * share - 4.0 * density * density * density * lost.sum::<f32>();
        sum += share * density;
    }
    sum
}
