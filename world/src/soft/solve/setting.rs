//! The world around the soft bodies, as one step finds it.

use rockslide_collide::Margins;
use rockslide_core::{Lanes, Position, Rotation, Vector, tuning};
use rockslide_solver::Twist;

use super::{Member, Width};
use crate::soft::coupling::Mover;
use crate::soft::fluid::immerse;
use crate::soft::store::Hold;
use crate::state::State;
use crate::{Space, WaterVolume};

/// Bodies stay as stiff as steps of this length allow, however long the steps before.
const LONGEST_PACE: f32 = 1.0 / 30.0;
/// The share of old overlap that one step pushes out.
const RECOVERED_SHARE: f32 = 0.25;
/// Particles keep the speed at which they are pushed out, so it is only this share of that of rigid bodies.
const PUSH_OUT_SHARE: f32 = 1.0 / 6.0;

pub(in crate::soft) struct Setting<'a, D: Space> {
    pub state: &'a State<D>,
    /// How far each awake body moves in this step.
    pub travel: &'a [Twist<D>],
    /// No point of a body moves farther.
    pub farthest: f32,
    pub width: Width,
    pub margins: Margins,
    pub substeps: u32,
    pub dt: f32,
    /// A substep, and its share of the step.
    pub h: f32,
    pub share: f32,
    /// The step over the longer ones before it, at most one. The error that those left must not be mended
    /// faster just because this one is short, or particles would keep a huge velocity.
    pub fullness: f32,
}

impl<'a, D: Space> Setting<'a, D> {
    pub fn new(
        state: &'a State<D>,
        travel: &'a [Twist<D>],
        farthest: f32,
        width: Width,
        dt: f32,
        substeps: u32,
    ) -> Self {
        let (share, margins) = (1.0 / substeps as f32, state.rules.margins());
        let fullness = dt / state.pace.at_most(LONGEST_PACE).at_least(dt);
        Self { state, travel, farthest, width, margins, substeps, dt, h: dt * share, share, fullness }
    }

    pub(super) fn measure(&self, member: &mut Member<D>) {
        let (rules, velocities) = (&self.state.rules, &member.body.velocities);
        let fall = rules.gravity.length() * member.body.props.gravity_scale.abs() * self.dt * self.dt;
        member.radius = member.body.radius(rules);
        member.slack = self.margins.speculative + fall;
        member.velocity = velocities[velocities.len() / 2];
        let strays = velocities.iter().map(|&velocity| (velocity - member.velocity).length_squared());
        member.stray = strays.fold(0.0, f32::at_least).sqrt();
    }

    /// What a short step adds to the give of a constraint, for each unit of its inverse mass.
    pub(super) fn laxity(&self) -> f32 {
        1.0 / (self.fullness * self.fullness) - 1.0
    }

    /// A bound on what forces add to a velocity, which keeps their sum finite.
    pub(super) fn fastest(&self) -> D::Vector<f32> {
        Vector::uniform(tuning::MAX_SPEED)
    }

    /// The acceleration of a particle that stands still, and the drag on it per second.
    #[inline]
    pub(super) fn surroundings(
        &self,
        member: &Member<D>,
        particle: usize,
        waters: &[WaterVolume<D>],
    ) -> (D::Vector<f32>, f32) {
        let (body, rules) = (&member.body, &self.state.rules);
        let mut acceleration = rules.gravity * body.props.gravity_scale;
        if let Some(&force) = body.forces.get(particle) {
            acceleration += force * (1.0 / body.weave().fabric.masses[particle]);
        }
        for field in self.state.fields.iter().filter(|field| field.layers >> body.props.filter.layer & 1 != 0)
        {
            acceleration +=
                field.acceleration::<f32>(field.center - body.positions[particle], self.margins.slop);
        }
        let mut drag = rules.linear_damping + body.props.linear_damping;
        for water in waters {
            let (depth, size) =
                (water.depths(body.positions[particle]).least(), (member.radius, body.bulk(member.radius)));
            let (lift, resistance) = immerse(water, depth, size, rules.gravity, self.dt);
            (acceleration, drag) = (acceleration + lift, drag + resistance);
        }
        (acceleration, drag)
    }

    /// How much of an overlap a contact overlooks at first, and how much of that it takes back each substep.
    #[inline]
    pub(super) fn forgiven(&self, overlap: f32) -> (f32, f32) {
        let most = PUSH_OUT_SHARE * self.state.rules.push_out_speed * self.dt;
        let forgiven = overlap.at_least(0.0);
        (forgiven, (RECOVERED_SHARE * self.fullness * forgiven).at_most(most) * self.share)
    }

    pub(super) fn mover(&self, body: u32) -> Mover<D> {
        self.state.mover(body, self.travel)
    }

    /// Where a held particle ends the step, unless it hangs on a body that yields.
    pub(super) fn target_of(&self, hold: &Hold<D>) -> Option<Position<D>> {
        if hold.is_pin() {
            return Some(hold.position);
        }
        let Mover { placement, center, travel, yields, .. } = self.mover(hold.body.slot);
        let arm =
            D::Rotation::from_turn(travel.angular).rotate(placement.rotation.rotate(hold.point) - center);
        (!yields).then(|| placement.position.moved(center + travel.linear + arm))
    }
}
