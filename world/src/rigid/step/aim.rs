//! Keeping the direction of a blow from a body that turns.
//!
//! What a bat strikes rides on it to the end of the step, and the contact that then takes the blow has another normal
//! than the impact had. So the struck body is given at once the part of the blow which that contact cannot give.

use rockslide_core::{Inertia, Lanes, Rotation, Vector};
use rockslide_solver::Params;

use super::courses::{Courses, Strike};
use crate::space::Space;
use crate::store::BodyRow;

/// A smaller turn, in radians, makes no difference that could be seen.
const SLIGHT_TURN: f32 = 0.01;

impl<D: Space> Courses<'_, D> {
    /// The impulse on a follower that is struck along `outward`, and then turns with its leader by `turn`.
    pub fn aim(
        &self,
        params: &Params<D>,
        Strike { shapes, impact }: &Strike<D>,
        rows: [BodyRow; 2],
        (outward, turn): (D::Vector<f32>, D::Angular<f32>),
    ) -> Option<D::Vector<f32>> {
        if turn.length() < SLIGHT_TURN {
            return None;
        }
        let rigid = self.sweeps.rigid;
        let (awake, origin) =
            (&rigid.bodies.awake, rigid.bodies.frame(rigid.shapes.colliders[shapes[0]].body));
        let [(lead, inverse_of_leader), (follow, inverse_of_follower)] = rows.map(|row| {
            let (mass, travel) = (awake.inverse_masses[row], self.travel_at(row, impact.fraction));
            let arm = impact.point - (origin.offset_to(awake.frames[row]) + mass.center + travel.linear);
            let lever = D::cross(arm, outward);
            (
                awake.velocities[row].at(arm),
                mass.inverse.greatest() + lever.dot(mass.inverse_inertia.apply(lever)),
            )
        });
        let approach = (lead - follow).dot(outward);
        if approach <= params.bounce_threshold {
            return None;
        }
        let mix =
            rigid.shapes.material(shapes[1], impact.part).mixed_with(rigid.shapes.material(shapes[0], 0));
        let mass = (inverse_of_leader + inverse_of_follower).inverse_or_zero();
        let (blow, normal) = (
            outward * ((1.0 + mix.restitution) * mass * approach),
            D::Rotation::from_turn(turn).rotate(outward),
        );
        // An impulse along the later normal takes 1 + e times as much off the blow there.
        let later_approach = lead.dot(outward) - follow.dot(normal);
        let excess = (1.0 + mix.restitution) * mass * later_approach - blow.dot(normal);
        let most = 0.5 * mass * approach;
        let eased = (excess * mix.restitution.inverse_or_zero()).within(-most, most);
        Some(blow + normal * (eased - blow.dot(normal)))
    }
}
