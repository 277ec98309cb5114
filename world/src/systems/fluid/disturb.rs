//! What blasts and rising ground do to fluids.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::{Lanes, Vector};

use super::store::widened;
use super::tuning::LIFT_SPREAD;
use super::{FluidSlot, Fluids};
use crate::check;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::Explosion;
use crate::systems::terrain::Rise;

impl<D: Space> Fluids<D> {
    /// Particles shield each other, so each takes its share of a slab as thick as the blast's reach.
    pub fn kick(&mut self, rigid: &Rigid<D>, blast: &Explosion<D>) {
        let (reach, mut struck) = (blast.radius + blast.falloff, Vec::new());
        self.visit_near(blast.bounds(reach), Tiers::ALL, &mut |slot, fluid| {
            if blast.reaches(&fluid.props.filter) {
                fluid.visit_within(blast.bounds(reach), &mut |index| struck.push((slot, index)));
            }
        });
        for own in struck.chunk_by(|a, b| a.0 == b.0) {
            let (fluid, mut is_kicked) = (&mut self.slots.all[own[0].0], false);
            let slab_mass = fluid.props.density * reach.at_least(fluid.props.spacing);
            for &(_, index) in own {
                let away = fluid.positions[index] - blast.center;
                let speed = (blast.strength_at(away.length()) / slab_mass)
                    .within(-check::MAX_SETTING, check::MAX_SETTING);
                if speed != 0.0 && !blast.is_blocked(rigid, fluid.positions[index], None) {
                    let velocity = check::in_speed_range(
                        fluid.velocities[index] + away.direction_or(Vector::unit(1)) * speed,
                    );
                    (fluid.velocities[index], is_kicked) = (velocity, true);
                    fluid.top_speed = fluid.top_speed.at_least(velocity.length());
                }
            }
            if is_kicked {
                self.wake(own[0].0);
            }
        }
    }

    /// Before a height field changes: the particles near some places that are not under it, ascending.
    pub fn over_ground(
        &self,
        rigid: &Rigid<D>,
        rise: &Rise<D>,
        places: &[WorldBox<D>],
    ) -> Vec<(FluidSlot, usize)> {
        let mut near = Vec::new();
        for &place in places {
            self.visit_near(place, Tiers::ALL, &mut |slot, fluid| {
                if fluid.meets(rigid, rise.field) {
                    fluid.visit_within(place, &mut |index| near.push((slot, index)));
                }
            });
        }
        near.sort_unstable();
        near.dedup();
        near.retain(|&(slot, index)| rise.depth(rigid, self.slots.all[slot].positions[index]).is_none());
        near
    }

    /// After it: lifts those that are now under it.
    pub fn lift(&mut self, rigid: &Rigid<D>, rise: &Rise<D>, candidates: &[(FluidSlot, usize)]) {
        for own in candidates.chunk_by(|a, b| a.0 == b.0) {
            let fluid = &mut self.slots.all[own[0].0];
            for &(_, index) in own {
                let Some(depth) = rise.depth(rigid, fluid.positions[index]) else { continue };
                let lifted =
                    fluid.positions[index].moved(rise.up * (LIFT_SPREAD * depth + 0.5 * fluid.props.spacing));
                if check::position("", lifted).is_ok() {
                    fluid.positions[index] = lifted;
                    [fluid.low, fluid.high] = widened([fluid.low, fluid.high], lifted);
                }
            }
            fluid.grid.forget();
            self.wake(own[0].0);
        }
    }
}
