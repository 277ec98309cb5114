//! The rider of a bike, who keeps it up and leans it into turns.

use rockslide_core::{Lanes, Vector, atan2, sin_cos};
use rockslide_solver::Twist;

use super::drive::Drive;
use super::layout::Station;
use super::tuning::{LEAN_EFFORT, LEAN_RATE};
use crate::check::in_speed_range;
use crate::space::Space;

impl<D: Space> Drive<'_, D> {
    /// The steering that makes the turn which the rider asks for, and the velocity that rolls the bike toward the lean
    /// which balances it. Full steering asks for the tightest turn that the lock and the greatest lean allow.
    pub fn ride(
        &self,
        stations: &[Station<D>],
        pivot: f32,
        steering: f32,
        pull: D::Vector<f32>,
    ) -> (f32, Option<Twist<D>>) {
        let Some(max_lean) = self.info.props.max_lean.get() else { return (steering, None) };
        let (left, sky, gravity) =
            (D::left_of(self.up, self.forward), -pull.direction_or(-self.up), pull.length());
        let lean = atan2(-sky.dot(left), sky.dot(self.up));
        let tangent = |angle: f32| sin_cos(angle).0 / sin_cos(angle).1;

        let steered = stations
            .iter()
            .zip(self.props)
            .max_by(|a, b| a.1.max_steer.abs().total_cmp(&b.1.max_steer.abs()));
        let (wheelbase, lock) =
            steered.map_or((0.0, 0.0), |(own, wheel)| (own.place[0] - pivot, wheel.max_steer));
        let squared_speed = self.forward.dot(self.velocity.linear) * self.forward.dot(self.velocity.linear);
        let tightest = tangent(lock) * wheelbase.inverse_or_zero();
        let most = gravity * tangent(max_lean) / squared_speed.at_least(1e-6);
        let curvature = steering * tightest.within(-most, most);
        // A wheel that leans turns more sharply over the ground than it is steered.
        let angle = atan2(curvature * wheelbase * sin_cos(lean).1.at_least(0.0), 1.0);
        let steering = if lock == 0.0 { steering } else { angle / lock };

        // It rolls about the line on which it stands. In the air it can only turn about itself.
        let points = stations
            .iter()
            .filter_map(|own| own.footprint)
            .map(|footprint| self.yielding.center - footprint.point);
        let arm = points.clone().fold(D::Vector::<f32>::zero(), |sum, arm| sum + arm)
            * (points.count() as f32).inverse_or_zero();
        if sky.dot(self.up) <= 0.0 {
            return (steering, None);
        }
        let (axis, spin) = (D::cross(self.up, left), self.velocity.angular);
        let ([across, along], drift) = ([left, self.up].map(|own| sky.dot(own)), D::swing(spin, sky));
        let roll = (drift.dot(left) * along - drift.dot(self.up) * across)
            / (across * across + along * along).at_least(0.1);
        let wanted = (atan2(squared_speed * curvature, gravity) - lean) * LEAN_RATE.at_most(0.5 / self.dt);
        let change = axis * (wanted - roll).within(-LEAN_EFFORT * self.dt, LEAN_EFFORT * self.dt);
        (
            steering,
            Some(Twist::new(
                in_speed_range(self.velocity.linear + D::swing(change, arm)),
                in_speed_range(spin + change),
            )),
        )
    }
}
