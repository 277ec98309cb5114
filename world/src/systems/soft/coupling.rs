//! Rigid bodies under the push of soft ones.
//!
//! The rigid solver runs first. The soft one sees each body on the path that it found, and adds a shift of its
//! own. So that contacts and joints come to carry a push that lasts, it is lent to the rigid solver as a load in
//! the next step, and taken back here as the real push is found. A body feels exactly the real push.

use rockslide_core::{Handle, Inertia, Lanes, Rotation, Vector, record};
use rockslide_solver::{InverseMass, Placement, Twist, Wrench};

use super::SoftBodies;
use super::solve::Lever;
use super::store::SoftBody;
use super::tuning::FOLLOWING;
use crate::check::{in_effort_range, in_speed_range};
use crate::rigid::{BodyProps, Port, Rigid, ShapeProps};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, NO_SLOT, ShapeSlot};

record! {
    /// What the soft bodies of one number of substeps do to one rigid body.
    pub(crate) struct Load<D: Space> {
        pub substeps: u32,
        pub body: Handle,
        /// Their force and torque, smoothed over the last steps.
        pub lasting: Wrench<D>,
    }
}

impl<D: Space> Load<D> {
    pub fn key(&self) -> (u32, Handle) {
        (self.substeps, self.body)
    }
}

/// A rigid body in this step.
pub(super) struct MovingBody<D: Space> {
    pub placement: Placement<D>,
    /// From its origin to its centre of mass.
    pub center: D::Vector<f32>,
    pub delta_pose: Twist<D>,
    /// Whether particles push it.
    pub yields: bool,
    /// Whether it is awake or dynamic.
    pub may_move: bool,
}

impl<D: Space> SoftBodies<D> {
    /// Adds the lasting pushes to the loads of this step.
    pub(super) fn lend_loads(&mut self, rigid: &mut Port<'_, D>) {
        self.loads.retain(|load| {
            let Some(row) = dynamic_row(rigid, load.body) else { return false };
            rigid.add_load(row, load.lasting);
            true
        });
    }
}

pub(super) fn moving_body<D: Space>(
    rigid: &Rigid<D>,
    body: BodySlot,
    delta_poses: &[Twist<D>],
) -> MovingBody<D> {
    let (info, row, placement) = (rigid.body_info(body), rigid.row(body), rigid.placement(body));
    let is_dynamic = info.props.is_dynamic() && info.props.has(BodyProps::ENABLED);
    MovingBody {
        placement,
        center: placement.rotation.rotate(info.local_center()),
        delta_pose: row.map_or_else(Twist::default, |row| delta_poses[row]),
        yields: is_dynamic && row.is_some(),
        may_move: is_dynamic || row.is_some(),
    }
}

/// Whether a soft body collides with a shape.
#[inline]
pub(super) fn soft_body_meets<D: Space>(rigid: &Rigid<D>, soft: &SoftBody<D>, shape: ShapeSlot) -> bool {
    let props = rigid.shape_props(shape);
    !props.has(ShapeProps::<D>::SENSOR)
        && soft.props.filter.allows(&props.filter, &rigid.settings().layer_matrix)
}

/// The row of a body that is there, awake and dynamic.
fn dynamic_row<D: Space>(rigid: &Rigid<D>, body: Handle) -> Option<BodyRow> {
    let is_dynamic =
        rigid.body_ids().contains(body) && rigid.body_info(BodySlot::of(body)).props.is_dynamic();
    is_dynamic.then(|| rigid.row(BodySlot::of(body))).flatten()
}

#[derive(Clone, Copy, Default)]
struct Proxy<D: Space> {
    body: Handle,
    row: BodyRow,
    mass: InverseMass<D>,
    lent: Wrench<D>,
    /// What taking that back adds to its move in each substep.
    gain: Twist<D>,
    /// Its shift a substep ago.
    previous: Twist<D>,
    /// The sum of what its contacts and joints have added to its shift.
    held_back: Twist<D>,
    /// Whether a particle may push it.
    is_met: bool,
}

/// The rigid bodies that soft ones push.
#[derive(Default)]
pub(super) struct Proxies<D: Space> {
    all: Vec<Proxy<D>>,
    /// How far each has been pushed off its path.
    shifts: Vec<Twist<D>>,
    /// By slot: the place in `all`, if that agrees.
    places: Vec<u32>,
}

impl<D: Space> Proxies<D> {
    /// The place that stands for all that does not yield.
    pub const GROUND: usize = 0;

    /// Starts with the bodies that were lent these loads.
    pub fn begin(&mut self, rigid: &Rigid<D>, loads: &[Load<D>], h: f32) {
        self.all.clear();
        self.shifts.clear();
        self.all.push(Proxy { body: Handle { slot: NO_SLOT, generation: 0 }, ..Proxy::default() });
        self.shifts.push(Twist::default());
        for load in loads.iter().filter(|load| dynamic_row(rigid, load.body).is_some()) {
            let place = self.of(rigid, BodySlot::of(load.body));
            let proxy = &mut self.all[place];
            (proxy.lent, proxy.gain) = (load.lasting, response(&proxy.mass, load.lasting).scaled(-h * h));
        }
    }

    pub fn len(&self) -> usize {
        self.all.len()
    }

    /// The place of an awake dynamic body, which is added if it is new.
    pub fn of(&mut self, rigid: &Rigid<D>, slot: BodySlot) -> usize {
        self.place_of(slot).unwrap_or_else(|| {
            let (body, row) = (rigid.body_ids().handle(slot), rigid.row(slot).unwrap_or_default());
            self.places.resize(self.places.len().max(slot.index() + 1), 0);
            self.places[slot.index()] = self.all.len() as u32;
            self.all.push(Proxy {
                body,
                row,
                mass: rigid.awake_bodies().inverse_masses[row],
                ..Proxy::default()
            });
            self.shifts.push(Twist::default());
            self.all.len() - 1
        })
    }

    /// As [`Self::of`], for a body that a particle may push.
    pub fn meet(&mut self, rigid: &Rigid<D>, slot: BodySlot) -> usize {
        let place = self.of(rigid, slot);
        self.all[place].is_met = true;
        place
    }

    #[inline]
    pub fn place_of(&self, slot: BodySlot) -> Option<usize> {
        let place = *self.places.get(slot.index())? as usize;
        self.all.get(place).is_some_and(|proxy| BodySlot::of(proxy.body) == slot).then_some(place)
    }

    pub fn slot_of(&self, place: usize) -> BodySlot {
        BodySlot::of(self.all[place].body)
    }

    pub fn lever(&self, place: usize, arm: D::Vector<f32>) -> Lever<D> {
        let mass = &self.all[place].mass;
        Lever { arm, inverse_mass: mass.inverse, inverse_inertia: mass.inverse_inertia }
    }

    #[inline]
    pub fn shift(&self, place: usize) -> Twist<D> {
        self.shifts[place]
    }

    /// Moves a body by something other than a particle.
    #[inline]
    pub fn hold_back(&mut self, place: usize, change: Twist<D>) {
        if place != Self::GROUND {
            self.shifts[place] = self.shifts[place].plus(change);
            self.all[place].held_back = self.all[place].held_back.plus(change);
        }
    }

    /// Moves the shifts on by a substep.
    pub fn drift(&mut self) -> &mut [Twist<D>] {
        for (proxy, shift) in self.all.iter_mut().zip(&mut self.shifts) {
            let before = std::mem::replace(&mut proxy.previous, *shift);
            *shift = shift.plus(shift.minus(before).plus(proxy.gain));
        }
        &mut self.shifts
    }

    /// Hands the shifts to the bodies, and lists the new loads.
    pub fn finish(
        &self,
        rigid: &mut Port<'_, D>,
        (dt, fullness): (f32, f32),
        substeps: u32,
        loads: &mut Vec<Load<D>>,
    ) {
        let rate = substeps as f32 / dt;
        for (proxy, &shift) in self.all.iter().zip(&self.shifts).skip(Self::GROUND + 1) {
            let change = shift.minus(proxy.previous).scaled(rate);
            if !(change.greatest_within(1.0) + shift.greatest_within(1.0)).is_finite() {
                continue;
            }
            let velocity = rigid.awake_bodies().velocities[proxy.row].plus(change);
            rigid.set_velocity(
                proxy.row,
                Twist::new(in_speed_range(velocity.linear), in_speed_range(velocity.angular)),
            );
            rigid.set_delta_pose(proxy.row, rigid.delta_poses()[proxy.row].plus(shift));

            // How far the real push exceeded the load, first as an acceleration.
            let excess = change.minus(proxy.held_back.scaled(rate)).scaled(1.0 / dt);
            let linear =
                excess.linear.zip(proxy.mass.inverse, |excess, inverse| excess * inverse.inverse_or_zero());
            let excess =
                Wrench::<D>::new(linear, proxy.mass.inverse_inertia.inverted().apply(excess.angular));
            let size = |force: Wrench<D>| {
                let acceleration = response(&proxy.mass, force);
                force.linear.dot(acceleration.linear) + force.angular.dot(acceleration.angular)
            };
            if proxy.is_met && size(proxy.lent.plus(excess)) > 1e-4 * size(proxy.lent) {
                let lasting = proxy.lent.plus(excess.scaled(FOLLOWING * fullness));
                let lasting = Wrench::new(in_effort_range(lasting.linear), in_effort_range(lasting.angular));
                loads.push(Load { substeps, body: proxy.body, lasting });
            }
        }
    }
}

/// The acceleration that a force and torque give.
fn response<D: Space>(mass: &InverseMass<D>, force: Wrench<D>) -> Twist<D> {
    Twist::new(mass.inverse.times(force.linear), mass.inverse_inertia.apply(force.angular))
}
