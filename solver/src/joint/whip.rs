//! Keeping the bodies of taut joints from fluttering.
//!
//! Tension at the end of an arm swings a body back like a spring, with `omega^2 = tension x arm / inertia`.
//! Its *whip* is `(h omega)^2`. From a whip of 4 on, substeps of length `h` cannot follow, and a chain
//! explodes. So such a body gets, for the next step, the inertia that keeps its whip at one. That changes
//! no balance of forces and damps nothing. It is the geometric stiffness of Tournier and others, 2015, lumped.

use rockslide_core::{Inertia, Lanes, Vector, set_bits};

use super::pair::BodyPair;
use crate::graph::Entry;
use crate::group::Context;
use crate::{InverseMass, Solve};

/// A joint that adds less whip is not noted. A steadied body's joints share a whip of one, so they stay noted.
const MIN_NOTED: f32 = 0.125;

const GRAIN: f32 = MIN_NOTED / 64.0;

/// What one joint adds to the whip of one body.
#[derive(Clone, Copy)]
pub(crate) struct Whip {
    row: u32,
    /// In units of [`GRAIN`]. Whole numbers have one sum in any order.
    amount: u32,
    /// The trace of the inverse inertia that the body had.
    lightness: f32,
}

#[inline(always)]
fn trace<D: Solve, L: Lanes>(inertia: D::Inertia<L>) -> L {
    inertia.moments().dot(Vector::uniform(L::ONE))
}

/// Notes the bodies of a block that this tension whips.
#[inline(always)]
pub(super) fn note_whips<D: Solve, L: Lanes>(
    pair: &BodyPair<D, L>,
    tension: L,
    entries: &[Entry],
    context: &Context<'_, D>,
    whips: &mut Vec<Whip>,
) {
    let pull = tension * L::splat(context.timing.h * context.timing.h);
    for (index, side) in pair.sides.iter().enumerate() {
        let (stiffness, arm) = (pull * side.arm_inverse_mass(), side.arm.length());
        let noted = L::bits(stiffness.greater(arm * L::splat(MIN_NOTED)));
        if noted != 0 {
            let amounts = stiffness * (arm * L::splat(GRAIN)).inverse_or_zero();
            let lightness = trace::<D, L>(side.inverse_inertia);
            whips.extend(set_bits(noted).filter_map(|lane| {
                let row = context.step.links[0].ends_of(entries.get(lane)?.item.index())[index].row()?;
                Some(Whip {
                    row,
                    amount: amounts.as_slice()[lane] as u32,
                    lightness: lightness.as_slice()[lane],
                })
            }));
        }
    }
}

/// Adds inertia where it is needed, to the bodies' true masses. `sums` is scratch, and all zero between calls.
pub(crate) fn steady<D: Solve>(whips: &[Whip], sums: &mut Vec<u32>, inverse_masses: &mut [InverseMass<D>]) {
    if !whips.is_empty() {
        sums.resize(inverse_masses.len(), 0);
    }
    for whip in whips {
        sums[whip.row as usize] = sums[whip.row as usize].saturating_add(whip.amount);
    }
    for &Whip { row, lightness, .. } in whips {
        let (sum, inverse) =
            (std::mem::take(&mut sums[row as usize]), &mut inverse_masses[row as usize].inverse_inertia);
        let true_whip = sum as f32 * GRAIN * (trace::<D, f32>(*inverse) / lightness);
        if true_whip > 1.0 && true_whip < f32::INFINITY {
            *inverse = inverse.masked(Vector::uniform(1.0 / true_whip.sqrt()));
        }
    }
}
