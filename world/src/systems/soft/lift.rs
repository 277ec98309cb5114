//! Soft bodies that a height field rises under.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::Lanes;

use super::coupling::soft_body_meets;
use super::{SoftBodies, SoftBodySlot};
use crate::check;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::Slot;
use crate::systems::terrain::Rise;

impl<D: Space> SoftBodies<D> {
    /// Before the change: the soft bodies near some places, each with its particles that are not under the field.
    pub fn over_ground(
        &self,
        rigid: &Rigid<D>,
        rise: &Rise<D>,
        places: &[WorldBox<D>],
    ) -> Vec<(SoftBodySlot, Vec<usize>)> {
        let mut near = Vec::new();
        places.iter().for_each(|&place| self.find(place, Tiers::ALL, &mut near));
        Slot::sort(&mut near);
        near.dedup();
        near.retain(|&slot| soft_body_meets(rigid, &self.slots.all[slot], rise.field));
        let particles = |slot: SoftBodySlot| {
            let positions = self.slots.all[slot].positions.iter().enumerate();
            positions
                .filter(|&(_, &position)| rise.depth(rigid, position).is_none())
                .map(|(particle, _)| particle)
                .collect()
        };
        near.into_iter().map(|slot| (slot, particles(slot))).collect()
    }

    /// After it: lifts those that are now under it. A body that nothing holds rises whole, so that it is not crushed.
    pub fn lift(&mut self, rigid: &Rigid<D>, rise: &Rise<D>, candidates: &[(SoftBodySlot, Vec<usize>)]) {
        for (slot, particles) in candidates {
            let body = &mut self.slots.all[*slot];
            let (radius, mut lifts) = (body.radius(rigid.settings()), vec![0.0; body.len()]);
            particles.iter().for_each(|&own| {
                lifts[own] = rise.depth(rigid, body.positions[own]).map_or(0.0, |depth| depth + radius)
            });
            let most = lifts.iter().copied().fold(0.0, f32::at_least);
            if most > 0.0 {
                if body.holds.is_empty() {
                    lifts.fill(most);
                }
                body.holds.iter().for_each(|hold| lifts[hold.particle as usize] = 0.0);
                for (position, lift) in body.positions.iter_mut().zip(lifts) {
                    *position = Some(position.moved(rise.up * lift))
                        .filter(|&new| check::position("", new).is_ok())
                        .unwrap_or(*position);
                }
                body.survey();
                self.wake(*slot);
                self.refile(*slot, rigid.settings());
            }
        }
    }
}
