//! Rigid bodies under the push of soft ones.
//!
//! The two solvers take turns, an [interval](rockslide_solver::Interval) at a time. Particles push a *proxy* of each
//! body, which moves as if nothing else held it. The rigid solver then gives the body that push, with its contacts and
//! joints. So the proxy of a body that is held *leads* it a little, as the far end of a spring would. Closing that gap
//! too would add energy.

use rockslide_core::{Handle, Rotation, record};
use rockslide_solver::{InverseMass, MIN_MOTION, Placement, Twist, snapped};

use super::solve::{Lever, Timing};
use super::store::SoftBody;
use crate::check::{in_effort_range, in_speed_range};
use crate::rigid::{BodyProps, Rigid, StepPort};
use crate::space::Space;
use crate::store::heap::heap;
use crate::store::{BodyRow, BodySlot, ShapeSlot};

record! {
    /// What the soft bodies of one number of substeps did to one rigid body, at the end of a step.
    pub(crate) struct Load<D: Space> {
        pub body: Handle,
        pub substeps: u32,
        /// The acceleration that they gave it.
        pub push: Twist<D>,
        /// From the body to its proxy.
        pub lead: Twist<D>,
    }
}

impl<D: Space> Load<D> {
    pub fn key(&self) -> (Handle, u32) {
        (self.body, self.substeps)
    }

    /// Those of these that are on one body.
    pub(super) fn on(loads: &[Self], body: Handle) -> impl Iterator<Item = &Self> {
        loads[loads.partition_point(|load| load.body < body)..]
            .iter()
            .take_while(move |load| load.body == body)
    }

    /// The one of these that a system goes on from. Its substeps may have changed since.
    pub(super) fn find(loads: &[Self], body: Handle, substeps: u32) -> Self {
        Self::on(loads, body).min_by_key(|load| load.substeps.abs_diff(substeps)).copied().unwrap_or_default()
    }
}

/// A rigid body in this step.
pub(super) struct MovingBody<D: Space> {
    pub placement: Placement<D>,
    /// From its origin to its centre of mass.
    pub center: D::Vector<f32>,
    /// How far it moves if it keeps its velocity.
    pub delta_pose: Twist<D>,
    /// Whether particles push it.
    pub yields: bool,
    /// Whether it is awake or dynamic.
    pub may_move: bool,
}

impl<D: Space> MovingBody<D> {
    pub fn new(rigid: &Rigid<D>, body: BodySlot, dt: f32) -> Self {
        let (info, row, placement) = (rigid.body_info(body), rigid.row(body), rigid.placement(body));
        let is_dynamic = info.props.is_dynamic() && info.props.has(BodyProps::ENABLED);
        Self {
            placement,
            center: placement.rotation.rotate(info.local_center()),
            delta_pose: row
                .map_or_else(Twist::default, |row| rigid.awake_bodies().velocities[row].scaled(dt)),
            yields: is_dynamic && row.is_some(),
            may_move: is_dynamic || row.is_some(),
        }
    }
}

/// Whether a soft body collides with a shape.
#[inline]
pub(super) fn soft_body_meets<D: Space>(rigid: &Rigid<D>, soft: &SoftBody<D>, shape: ShapeSlot) -> bool {
    let props = rigid.shape_props(shape);
    props.is_solid() && soft.props.filter.allows(&props.filter, &rigid.settings().layer_matrix)
}

#[derive(Clone, Copy, Default)]
struct Proxy<D: Space> {
    body: Handle,
    row: BodyRow,
    mass: InverseMass<D>,
    /// The body's velocity at the start of the step, which makes the *path* that contacts were found for.
    path_velocity: Twist<D>,
    /// The acceleration that particles gave it in the last interval.
    push: Twist<D>,
    /// What its shift gains in each substep, while that push goes on.
    stride: Twist<D>,
    /// Its shift a substep ago.
    previous: Twist<D>,
}

/// The rigid bodies that soft ones push.
#[derive(Default)]
pub(super) struct Proxies<D: Space> {
    all: Vec<Proxy<D>>,
    /// How far each is off its path.
    shifts: Vec<Twist<D>>,
    /// By slot: the place in `all`, if that agrees.
    places: Vec<u32>,
}

heap!(Proxies<D> { all shifts places });

impl<D: Space> Proxies<D> {
    /// The first place stands for no body, in padding lanes.
    pub fn clear(&mut self) {
        self.all.clear();
        self.shifts.clear();
        self.all.push(Proxy::default());
        self.shifts.push(Twist::default());
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The place of an awake dynamic body, which is added if it is new.
    pub fn of(&mut self, rigid: &Rigid<D>, slot: BodySlot, load: impl FnOnce() -> Load<D>) -> usize {
        self.places.resize(self.places.len().max(slot.index() + 1), 0);
        let (body, place) = (rigid.body_ids().handle(slot), &mut self.places[slot.index()]);
        if self.all.get(*place as usize).is_none_or(|proxy| proxy.body != body) {
            let (awake, row, Load { push, lead, .. }) =
                (rigid.awake_bodies(), rigid.row(slot).unwrap_or_default(), load());
            let (mass, path_velocity) = (awake.inverse_masses[row], awake.velocities[row]);
            *place = self.all.len() as u32;
            self.all.push(Proxy { body, row, mass, path_velocity, push, ..Proxy::default() });
            self.shifts.push(lead);
        }
        *place as usize
    }

    pub fn lever(&self, place: usize, arm: D::Vector<f32>) -> Lever<D> {
        let mass = &self.all[place].mass;
        Lever { arm, inverse_mass: mass.inverse, inverse_inertia: mass.inverse_inertia }
    }

    pub fn shift(&self, place: usize) -> Twist<D> {
        self.shifts[place]
    }

    /// Has the rigid solver step their bodies in intervals.
    pub fn couple(&self, rigid: &mut StepPort<'_, D>, intervals: u32) {
        self.all[1..].iter().for_each(|proxy| rigid.couple(proxy.row, intervals));
    }

    /// Aims each at where its body would end an interval, if only the last push acted on it.
    pub fn begin_interval(&mut self, rigid: &StepPort<'_, D>, number: u32, timing: &Timing) {
        let (time, kept) = (timing.interval(), 1.0 - timing.fullness * timing.fullness);
        for (proxy, &shift) in self.all.iter_mut().zip(&self.shifts).skip(1) {
            let moved = if number == 0 { Twist::default() } else { rigid.delta_poses()[proxy.row] };
            let lead = proxy.lead(shift, moved, time * number as f32);
            let velocity = rigid.awake_bodies().velocities[proxy.row].minus(proxy.path_velocity);
            let way = velocity.plus(proxy.push.scaled(time)).scaled(time).minus(lead.scaled(1.0 - kept));
            proxy.stride = way.scaled(timing.intervals as f32 * timing.share);
            proxy.previous = shift.minus(proxy.stride);
        }
    }

    /// Moves the shifts on by a substep. The last push is taken back, as the new one is found.
    pub fn drift(&mut self, h: f32) -> &mut [Twist<D>] {
        for (proxy, shift) in self.all.iter_mut().zip(&mut self.shifts) {
            let before = std::mem::replace(&mut proxy.previous, *shift);
            *shift = shift.plus(shift.minus(before).minus(proxy.push.scaled(h * h)));
        }
        &mut self.shifts
    }

    /// Finds the mean push of the interval.
    pub fn end_interval(&mut self, timing: &Timing) {
        for (proxy, shift) in self.all.iter_mut().zip(&mut self.shifts) {
            let change = shift.minus(proxy.previous).minus(proxy.stride).scaled(1.0 / timing.h);
            proxy.push = proxy.push.plus(change.scaled(1.0 / timing.interval()));
            if !(proxy.push.greatest_within(1.0) + shift.greatest_within(1.0)).is_finite() {
                (proxy.push, *shift) = Default::default();
            }
        }
    }

    pub fn push(&self, rigid: &mut StepPort<'_, D>) {
        self.all[1..].iter().for_each(|proxy| rigid.push(proxy.row, proxy.push));
    }

    /// Lists the loads that the next step goes on from.
    pub fn finish(&self, rigid: &StepPort<'_, D>, timing: &Timing, loads: &mut Vec<Load<D>>) {
        for (proxy, &shift) in self.all.iter().zip(&self.shifts).skip(1) {
            let lead = proxy.lead(shift, rigid.delta_poses()[proxy.row], timing.dt);
            let push = snapped(proxy.push, MIN_MOTION);
            loads.push(Load {
                body: proxy.body,
                substeps: timing.substeps,
                push: Twist::new(in_effort_range(push.linear), in_effort_range(push.angular)),
                lead: Twist::new(in_speed_range(lead.linear), in_speed_range(lead.angular)),
            });
        }
    }
}

impl<D: Space> Proxy<D> {
    /// From a body that has moved this far in some time, to its proxy.
    fn lead(&self, shift: Twist<D>, moved: Twist<D>, time: f32) -> Twist<D> {
        snapped(self.path_velocity.scaled(time).minus(moved).plus(shift), MIN_MOTION)
    }
}
