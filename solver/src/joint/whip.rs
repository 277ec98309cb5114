//! Keeping the bodies of taut joints from fluttering.
//!
//! Tension at the end of an arm swings a body back like a spring, with `omega^2 = tension x arm / inertia`.
//! Its *whip* is `(h omega)^2`. From a whip of 4 on, substeps of length `h` cannot follow, and a chain
//! explodes. So such a body gets, for the next step, the inertia that keeps its whip at one. That changes
//! no balance of forces and damps nothing. It is the geometric stiffness of Tournier and others, 2015, lumped.

use rockslide_core::{Inertia, Lanes, Vector, set_bits};

use super::pair::Pair;
use crate::graph::Entry;
use crate::group::Sweep;
use crate::{Mass, Solve};

/// A joint that adds less whip is not noted. One that is noted stays so while its body is steadied.
const LEAST_NOTED: f32 = 1.0 / 16.0;

/// What one joint asks of one body.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Whip {
    row: u32,
    /// The bits of the whip over the trace of the inverse inertia. They sort, which fixes the order of sums.
    need: u32,
}

#[inline(always)]
fn trace<D: Solve, L: Lanes>(inertia: D::Inertia<L>) -> L {
    inertia.moments().dot(Vector::uniform(L::ONE))
}

/// Notes the bodies of a block that this tension whips.
#[inline(always)]
pub(super) fn note_whips<D: Solve, L: Lanes>(
    pair: &Pair<D, L>,
    tension: L,
    entries: &[Entry],
    sweep: &Sweep<'_, D>,
    whips: &mut Vec<Whip>,
) {
    let pull = tension * L::splat(sweep.timing.h * sweep.timing.h);
    for (index, side) in pair.sides.iter().enumerate() {
        let (stiffness, arm) = (pull * side.turning_response(), side.arm.length());
        let noted = L::bits(stiffness.greater(arm * L::splat(LEAST_NOTED)));
        if noted != 0 {
            let need = stiffness * (arm * trace::<D, L>(side.inverse_inertia)).inverse_or_zero();
            whips.extend(set_bits(noted).filter_map(|lane| {
                let row = sweep.step.links[0].ends_of(entries.get(lane)?.item.index())[index].row()?;
                Some(Whip { row, need: need.as_slice()[lane].to_bits() })
            }));
        }
    }
}

/// Adds inertia where it is needed. The whips are sorted, and the masses are the bodies' true ones.
pub fn steady_whipped_bodies<D: Solve>(whips: &[Whip], masses: &mut [Mass<D>]) {
    for of_body in whips.chunk_by(|a, b| a.row == b.row) {
        let inverse = &mut masses[of_body[0].row as usize].inverse_inertia;
        let whip = of_body.iter().map(|whip| f32::from_bits(whip.need)).sum::<f32>() * trace::<D, f32>(*inverse);
        if whip > 1.0 && whip < f32::INFINITY {
            *inverse = inverse.masked(Vector::uniform(1.0 / whip.sqrt()));
        }
    }
}
