//! The substeps that a soft body needs, to bear the rigid bodies that hang from it or fall into it.
//!
//! One pass over the links leaves each a compliance of about `h^2 / m`, for particles of mass `m`. So the strain under
//! a load falls with the square of the substeps.

use rockslide_broadphase::Tiers;
use rockslide_core::{Lanes, Vector};

use super::coupling::soft_body_meets;
use super::store::SoftBody;
use super::tuning::{LINK_COMPLIANCE, MAX_LOADED_STRAIN, MAX_PACED_SUBSTEPS, PACING_ALLOWANCE};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::BodySlot;

/// What pulls at a soft body.
#[derive(Clone, Copy)]
struct Puller<D: Space> {
    body: Option<BodySlot>,
    /// Infinite if it does not yield.
    mass: f32,
    velocity: D::Vector<f32>,
}

impl<D: Space> Puller<D> {
    fn new(rigid: &Rigid<D>, body: Option<BodySlot>) -> Self {
        let dynamic = body.map(|body| rigid.body_info(body)).filter(|info| info.props.is_dynamic());
        let row = body.and_then(|body| rigid.row(body));
        Self {
            body,
            mass: dynamic.map_or(f32::INFINITY, |info| info.mass.mass),
            velocity: row.map_or(Vector::zero(), |row| rigid.awake_bodies().velocities[row].linear),
        }
    }
}

impl<D: Space> SoftBody<D> {
    /// Its own substeps, doubled as often as its load calls for and its size allows. No point of a rigid body
    /// moves farther in this step than `farthest`.
    pub(super) fn needed_substeps(&self, rigid: &Rigid<D>, dt: f32, farthest: f32) -> u32 {
        let (topology, mut substeps) = (self.topology(), self.props.substeps);
        let most = MAX_PACED_SUBSTEPS.min(PACING_ALLOWANCE / self.len() as u32);
        if 2 * substeps > most || topology.mean_link == 0.0 {
            return substeps;
        }
        let allowed = (MAX_LOADED_STRAIN * topology.mean_link / self.tension(rigid, dt, farthest))
            .at_least(self.props.stretch_compliance);
        let compliance = |substeps: u32| {
            let h = dt / substeps as f32;
            LINK_COMPLIANCE * h * h * self.len() as f32 / topology.mass
        };
        while 2 * substeps <= most && compliance(substeps) > allowed {
            substeps *= 2;
        }
        substeps
    }

    /// The greatest force that one body may pull with, against the heaviest of those that hold it.
    fn tension(&self, rigid: &Rigid<D>, dt: f32, farthest: f32) -> f32 {
        let holders = self.holds.iter().filter(|hold| hold.is_pin() || rigid.body_ids().contains(hold.body));
        let holders =
            holders.map(|hold| Puller::new(rigid, (!hold.is_pin()).then(|| BodySlot::of(hold.body))));
        let Some(base) = holders.clone().reduce(|a, b| if b.mass > a.mass { b } else { a }) else {
            return 0.0;
        };
        let ([low, high], gravity) = (self.bounds.corners(), rigid.settings().gravity.length());
        let size = (high - low).length().at_least(self.topology().mean_link);
        let pull = |other: Puller<D>, gravity: f32| match other.mass.is_finite() && other.body != base.body {
            true => {
                other.mass.at_most(base.mass)
                    * (gravity + (other.velocity - base.velocity).length_squared() / size)
            }
            false => 0.0,
        };
        let mut most = holders.map(|holder| pull(holder, gravity)).fold(0.0, f32::at_least);
        let reach = self.padded_bounds(rigid.settings()).grown(self.top_speed * dt);
        rigid.overlapping(reach.grown(farthest), Tiers::MOVING, |shape| {
            let body = rigid.collider(shape).body;
            let other = Puller::new(rigid, Some(body));
            if soft_body_meets(rigid, self, shape)
                && rigid.fat_box(shape).swept(other.velocity * dt).overlaps(reach)
            {
                let rests = self.touching.iter().any(|&touched| BodySlot::of(touched) == body);
                most = most.at_least(pull(other, if rests { gravity } else { 0.0 }));
            }
            true
        });
        most
    }
}
