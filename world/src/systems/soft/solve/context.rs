//! The world around the soft bodies, as one step finds it.

use rockslide_collide::Margins;
use rockslide_core::{Lanes, Position, Rotation, Vector, tuning};
use rockslide_solver::Twist;

use super::{Member, Width};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::BodySlot;
use crate::systems::soft::coupling::{MovingBody, moving_body};
use crate::systems::soft::fluid::immerse;
use crate::systems::soft::store::Hold;
use crate::systems::soft::tuning::{MAX_SMOOTHED_DT, PUSH_OUT_SHARE, RECOVERED_SHARE};
use crate::systems::water::{WaterVolume, Waters};

pub(in crate::systems::soft) struct Context<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub waters: &'a Waters<D>,
    /// How far each awake body moves in this step.
    pub delta_poses: &'a [Twist<D>],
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

impl<'a, D: Space> Context<'a, D> {
    pub fn new(
        rigid: &'a Rigid<D>,
        waters: &'a Waters<D>,
        delta_poses: &'a [Twist<D>],
        farthest: f32,
        width: Width,
        dt: f32,
        substeps: u32,
    ) -> Self {
        let (share, margins) = (1.0 / substeps as f32, rigid.settings().margins());
        let fullness = dt / rigid.smoothed_dt().at_most(MAX_SMOOTHED_DT).at_least(dt);
        Self {
            rigid,
            waters,
            delta_poses,
            farthest,
            width,
            margins,
            substeps,
            dt,
            h: dt * share,
            share,
            fullness,
        }
    }

    pub(super) fn measure(&self, member: &mut Member<D>) {
        let (settings, velocities) = (self.rigid.settings(), &member.body.velocities);
        let fall = settings.gravity.length() * member.body.props.gravity_scale.abs() * self.dt * self.dt;
        member.radius = member.body.radius(settings);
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
        let (body, settings) = (&member.body, self.rigid.settings());
        let mut acceleration = settings.gravity * body.props.gravity_scale;
        if let Some(&force) = body.forces.get(particle) {
            acceleration += force * (1.0 / body.topology().rest_mesh.masses[particle]);
        }
        for field in
            self.rigid.fields().iter().filter(|field| field.layers >> body.props.filter.layer & 1 != 0)
        {
            acceleration +=
                field.acceleration::<f32>(field.center - body.positions[particle], self.margins.slop);
        }
        let mut drag = settings.linear_damping + body.props.linear_damping;
        for water in waters {
            let (depth, size) =
                (water.depths(body.positions[particle]).least(), (member.radius, body.bulk(member.radius)));
            let (lift, resistance) = immerse(water, depth, size, settings.gravity, self.dt);
            (acceleration, drag) = (acceleration + lift, drag + resistance);
        }
        (acceleration, drag)
    }

    /// How much of an overlap a contact overlooks at first, and how much of that it takes back each substep.
    #[inline]
    pub(super) fn forgiven(&self, overlap: f32) -> (f32, f32) {
        let most = PUSH_OUT_SHARE * self.rigid.settings().push_out_speed * self.dt;
        let forgiven = overlap.at_least(0.0);
        (forgiven, (RECOVERED_SHARE * self.fullness * forgiven).at_most(most) * self.share)
    }

    pub(super) fn moving_body(&self, body: BodySlot) -> MovingBody<D> {
        moving_body(self.rigid, body, self.delta_poses)
    }

    /// Where a held particle ends the step, unless it hangs on a body that yields.
    pub(super) fn target_of(&self, hold: &Hold<D>) -> Option<Position<D>> {
        if hold.is_pin() {
            return Some(hold.position);
        }
        let MovingBody { placement, center, delta_pose, yields, .. } =
            self.moving_body(BodySlot::of(hold.body));
        let arm =
            D::Rotation::from_turn(delta_pose.angular).rotate(placement.rotation.rotate(hold.point) - center);
        (!yields).then(|| placement.position.moved(center + delta_pose.linear + arm))
    }
}
