//! Pushing the bodies that a character has walked into.

use rockslide_core::{Inertia, Lanes, Vector};
use rockslide_solver::Wrench;

use super::store::MAX_HITS;
use super::tuning::PUSH_ACCELERATION;
use super::{CharacterSlot, Characters, Encounter};
use crate::rigid::Port;
use crate::space::Space;
use crate::store::BodySlot;

impl<D: Space> Characters<D> {
    pub(super) fn deliver_pushes(&mut self, rigid: &mut Port<'_, D>, slot: CharacterSlot, dt: f32) {
        for place in 0..self.hits_of(slot).len() {
            let hit = self.hits_of(slot)[place];
            if hit.push > 0.0 {
                self.hits[slot.index() * MAX_HITS + place].push = 0.0;
                if rigid.shape_ids().contains(hit.shape) {
                    self.push_away(rigid, slot, &hit, hit.push / dt, dt);
                }
            }
        }
    }

    /// Like a muscle's, the force falls from its greatest at a standstill to none at the speed that is wished.
    fn push_away(
        &self,
        rigid: &mut Port<'_, D>,
        slot: CharacterSlot,
        hit: &Encounter<D>,
        speed: f32,
        dt: f32,
    ) {
        let (body, props) = (BodySlot::of(hit.body), self.info[slot].props);
        let most = props.strength() * PUSH_ACCELERATION * rigid.settings().units_per_meter * dt;
        rigid.wake(body);
        let Some(row) = rigid.row(body).filter(|_| most > 0.0) else { return };
        let (awake, level) = (rigid.awake_bodies(), |vector| vector - props.up * props.up.dot(vector));
        let (mass, away) = (awake.inverse_masses[row], -level(hit.normal).direction_or(Vector::zero()));

        // Pushing at the height of the centre of mass swings a door, and does not tip a crate.
        let arm = level(hit.point - awake.positions[row] - mass.center);
        let lever = D::cross(arm, away);
        let give = mass.inverse.times(away).dot(away) + mass.inverse_inertia.apply(lever).dot(lever);

        // What it stands on takes the push too. In the air, it does so itself.
        let ground = self.ground_of(rigid, slot).map(|(ground, _)| BodySlot::of(ground.body));
        let base = ground.unwrap_or(self.body_of(rigid, slot));
        let base_give = rigid.body_info(base).inverse_mass().times(away).dot(away);
        let lack = speed - (awake.velocities[row].at(arm) - self.drift(rigid, slot)).dot(away);
        let impulse = (lack / (give + base_give + speed / most)).at_most(most);
        if impulse > 0.0 {
            rigid.apply_impulse(body, Wrench::new(away * impulse, lever * impulse));
            if base_give > 0.0 {
                rigid.apply_impulse(base, Wrench::new(away * -impulse, Vector::zero()));
            }
        }
    }
}
