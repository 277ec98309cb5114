//! Heavy particles change places with light ones under them.
//!
//! A flow turns whole layers over, but it cannot undo what is one particle wide: a drop, or a film on a wall. Those settle
//! at the speed of a drop of that size, as by the drift velocity of a mixture model (Manninen and others, 1996).

use rockslide_core::{Dim, Lanes, MAX_WIDTH, Random, Vector, set_bits};

use crate::material::{Material, Mixture};
use crate::pool::{Block, Motion};
use crate::tuning::{SETTLING_MISFIT, SETTLING_REACH, SETTLING_SLOPE, SETTLING_SPEED, STOKES_NUMBER};

/// What the blocks all read as they look for pairs that change places.
pub(crate) struct Settling<'a, D: Dim> {
    pub motions: &'a [Motion<D>],
    pub pressures: &'a [f32],
    pub pulls: &'a [D::Vector<f32>],
    pub materials: &'a [Material<D>],
    pub mixture: Mixture<'a, D>,
    pub dt: f32,
    pub seed: u64,
}

impl<D: Dim> Settling<'_, D> {
    /// Whether any two of these can ever change places.
    pub fn is_possible(materials: &[Material<D>], has_pulls: bool) -> bool {
        let differs = |own: &Material<D>| {
            let weight = own.gravity * own.density - materials[0].gravity * materials[0].density;
            weight.length_squared() > 0.0 || has_pulls
        };
        materials.iter().skip(1).any(differs) && materials.iter().any(|own| own.friction == 0.0)
    }

    /// Lists the pairs of rows whose first is in the block that starts at a row.
    pub fn find(&self, block: &mut Block<D>, rows: std::ops::Range<usize>) {
        block.swaps.clear();
        let width = rows.len() / block.lists.clusters();
        for (cluster, first) in rows.step_by(width).enumerate() {
            let kind = self.mixture.kind(first);
            let is_pure = (first..first + width).all(|row| self.mixture.kind(row) == kind);
            let mut best = [(0.0, 0); MAX_WIDTH];
            for (other, lanes) in block.lists.of(cluster) {
                if other > first && !(is_pure && self.mixture.kind(other) == kind) {
                    for lane in set_bits(lanes & ((1 << width.min(other - first)) - 1)) {
                        let chance = self.chance(first + lane, other);
                        if chance > best[lane].0 {
                            best[lane] = (chance, other);
                        }
                    }
                }
            }
            for (row, (chance, other)) in (first..).zip(best).filter(|(_, own)| own.0 > 0.0) {
                if Random::new(self.seed ^ row as u64).range(0.0, 1.0) < chance {
                    block.swaps.push([row as u32, other as u32]);
                }
            }
        }
    }

    /// That of two changing places in this step.
    fn chance(&self, a: usize, b: usize) -> f32 {
        let [own, other] = [a, b].map(|row| &self.materials[self.mixture.kind(row)]);
        let way = self.motions[b].position - self.motions[a].position;
        let (squared, spacing) = (way.length_squared(), 0.5 * (own.spacing + other.spacing));
        let is_locked = own.friction > 0.0 && other.friction > 0.0;
        if std::ptr::eq(own, other) || is_locked || squared.sqrt() > SETTLING_REACH * spacing {
            return 0.0;
        }
        // Both feel a field as it is at the same point, or each pair of one density would differ.
        let pull = |row: usize| self.pulls.get(row).copied().unwrap_or(Vector::zero());
        let pull = (pull(a) + pull(b)) * 0.5;
        let [weight, other_weight] = [own, other].map(|of| (of.gravity + pull) * of.density);
        let excess = weight - other_weight;
        let gain = excess.dot(way);
        // A large particle lies deeper in its layer than the small ones beside it.
        let least_drop =
            SETTLING_SLOPE * squared.sqrt() + SETTLING_MISFIT * (own.spacing - other.spacing).abs();
        if gain <= excess.length() * least_drop {
            return 0.0;
        }
        // Nothing is buoyant in a fluid that falls freely.
        let layer = 0.25 * (weight.length() + other_weight.length()) * spacing;
        let gain =
            gain * (self.pressures[a].at_least(self.pressures[b]) * layer.inverse_or_zero()).at_most(1.0);
        let inertial = SETTLING_SPEED * (gain / (own.density + other.density)).sqrt();
        let viscous = STOKES_NUMBER * (own.viscosity + other.viscosity) / spacing;
        // The slower of the two laws of drag holds.
        gain * (gain * inertial.inverse_or_zero() + viscous).inverse_or_zero() * self.dt / spacing
    }
}
