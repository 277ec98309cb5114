//! The world around the soft bodies, as one step finds it.

use rockslide_collide::Margins;
use rockslide_core::{Lanes, Position, Rotation, Vector, tuning};

use super::{Member, Width};
use crate::rigid::Rigid;
use crate::space::Space;
use crate::store::BodySlot;
use crate::systems::soft::coupling::{Load, MovingBody};
use crate::systems::soft::fluid::Bather;
use crate::systems::soft::pace::Rate;
use crate::systems::soft::store::Hold;
use crate::systems::soft::tuning::{MAX_SMOOTHED_DT, PUSH_OUT_SHARE, RECOVERED_SHARE};
use crate::systems::water::{WaterVolume, Waters};

/// How the step of some soft bodies is cut up.
#[derive(Clone, Copy, Default)]
pub(in crate::systems::soft) struct Timing {
    pub width: Width,
    pub substeps: u32,
    pub intervals: u32,
    pub dt: f32,
    /// A substep, and its share of the step.
    pub h: f32,
    pub share: f32,
    /// The step over the longer ones before it, at most one. The error that those left must not be mended
    /// faster just because this one is short, or particles would keep a huge velocity.
    pub fullness: f32,
}

impl Timing {
    pub fn new<D: Space>(
        rigid: &Rigid<D>,
        width: Width,
        dt: f32,
        Rate { substeps, intervals }: Rate,
    ) -> Self {
        let share = 1.0 / substeps as f32;
        let fullness = dt / rigid.smoothed_dt().at_most(MAX_SMOOTHED_DT).at_least(dt);
        Self { width, substeps, intervals, dt, h: dt * share, share, fullness }
    }

    /// The length of one.
    pub fn interval(&self) -> f32 {
        self.dt / self.intervals as f32
    }
}

pub(in crate::systems::soft) struct Context<'a, D: Space> {
    pub rigid: &'a Rigid<D>,
    pub waters: &'a Waters<D>,
    /// Those of the last step.
    loads: &'a [Load<D>],
    /// No point of a body moves farther.
    pub farthest: f32,
    pub margins: Margins,
    pub timing: Timing,
}

impl<'a, D: Space> Context<'a, D> {
    pub fn new(
        rigid: &'a Rigid<D>,
        waters: &'a Waters<D>,
        loads: &'a [Load<D>],
        farthest: f32,
        timing: Timing,
    ) -> Self {
        Self { rigid, waters, loads, farthest, margins: rigid.settings().margins(), timing }
    }

    pub(super) fn measure(&self, member: &mut Member<D>) {
        let (settings, velocities) = (self.rigid.settings(), &member.body.velocities);
        let fall = settings.gravity.length()
            * member.body.props.gravity_scale.abs()
            * self.timing.dt
            * self.timing.dt;
        member.radius = member.body.radius(settings);
        member.slack = self.margins.speculative + fall;
        member.velocity = velocities[velocities.len() / 2];
        let strays = velocities.iter().map(|&velocity| (velocity - member.velocity).length_squared());
        member.stray = strays.fold(0.0, f32::at_least).sqrt();
    }

    /// What a short step adds to the give of a constraint, for each unit of its inverse mass.
    pub(super) fn laxity(&self) -> f32 {
        1.0 / (self.timing.fullness * self.timing.fullness) - 1.0
    }

    /// The same for links, which also give what their substep is shorter than their load needs.
    pub(super) fn laxity_of_links(&self, member: &Member<D>) -> f32 {
        let Timing { dt, h, fullness, .. } = self.timing;
        let usual = dt / member.body.props.substeps as f32 / fullness;
        let ratio = usual.at_most(member.body.bearing_substep()) / h;
        (ratio * ratio - 1.0).at_least(0.0)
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
        sail: D::Vector<f32>,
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
            let bather = Bather {
                position: body.positions[particle],
                velocity: body.velocities[particle],
                radius: member.radius,
                bulk: body.bulk(member.radius),
                sail: sail * (1.0 / body.topology().rest_mesh.masses[particle]),
                rig: body.rig(),
            };
            let (lift, resistance) =
                bather.immerse(water, self.waters.moment(self.rigid, 0.0), settings, self.timing.dt);
            (acceleration, drag) = (acceleration + lift, drag + resistance);
        }
        (acceleration, drag)
    }

    /// How much of an overlap a contact overlooks at first, and how much of that it takes back each substep.
    #[inline]
    pub(super) fn forgiven(&self, overlap: f32) -> (f32, f32) {
        let most = PUSH_OUT_SHARE * self.rigid.settings().push_out_speed * self.timing.dt;
        let forgiven = overlap.at_least(0.0);
        (forgiven, (RECOVERED_SHARE * self.timing.fullness * forgiven).at_most(most) * self.timing.share)
    }

    pub(super) fn moving_body(&self, body: BodySlot) -> MovingBody<D> {
        MovingBody::new(self.rigid, body, self.timing.dt)
    }

    pub(super) fn load_on(&self, body: BodySlot) -> Load<D> {
        Load::find(self.loads, self.rigid.body_ids().handle(body), self.timing.substeps)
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
