//! The contacts and joints that hold the rigid bodies which particles push.
//!
//! Without them a heavy soft body would push a light crate through the floor. They act on the bodies' shifts
//! alone, and so only add to what the rigid solver found: a contact may pull by as much as that had it push.

use std::ops::Range;

use rockslide_core::{Inertia, Lanes, Vector};
use rockslide_solver::{Contact, Twist};

use super::Context;
use super::contact::Lever;
use crate::rigid::{Key, Lock};
use crate::space::Space;
use crate::systems::soft::coupling::{MovingBody, Proxies};

/// How many contacts or joints deep a push is followed. Beyond, it arrives as a load in the next steps.
const DEPTH: usize = 3;

/// One point of a contact. Pushes are forces on b, times the square of the substep.
struct Point<D: Space> {
    ends: [usize; 2],
    levers: [Lever<D>; 2],
    normal: D::Vector<f32>,
    gap: f32,
    friction: f32,
    /// What the rigid solver found.
    pressing: f32,
    sticking: D::Vector<f32>,
    /// The shift of b from a after the last substep, and how far their paths slide in each.
    grip: D::Vector<f32>,
    drift: D::Vector<f32>,
}

/// One axis of a joint.
struct Axis<D: Space> {
    ends: [usize; 2],
    /// What each body's shift adds to it, and the shifts that add one to it.
    gauges: [Twist<D>; 2],
    moves: [Twist<D>; 2],
    room: [f32; 2],
}

#[derive(Default)]
pub(super) struct RigidConstraints<D: Space> {
    points: Vec<Point<D>>,
    axes: Vec<Axis<D>>,
}

impl<D: Space> RigidConstraints<D> {
    /// Adds proxies for the bodies that it reaches.
    pub fn find(&mut self, context: &Context<'_, D>, proxies: &mut Proxies<D>) {
        self.points.clear();
        self.axes.clear();
        let mut ring = Proxies::<D>::GROUND + 1..proxies.len();
        for _ in 0..DEPTH {
            if ring.is_empty() {
                break;
            }
            self.find_contacts(context, proxies, &ring);
            ring.clone().for_each(|place| self.find_joints(context, proxies, place));
            ring = ring.end..proxies.len();
        }
    }

    fn find_contacts(&mut self, context: &Context<'_, D>, proxies: &mut Proxies<D>, ring: &Range<usize>) {
        for (key, contacts) in context.rigid.touching_pairs() {
            let first = key.bodies.iter().filter_map(|&body| proxies.place_of(body)).min();
            if first.is_some_and(|first| ring.contains(&first)) {
                let contacts = contacts.iter().filter(|contact| contact.is_touching());
                contacts.for_each(|contact| self.add_contact(context, proxies, key, contact));
            }
        }
    }

    fn add_contact(
        &mut self,
        context: &Context<'_, D>,
        proxies: &mut Proxies<D>,
        key: &Key,
        contact: &Contact<D>,
    ) {
        let (seen, moving_bodies) =
            (context.rigid.describe_contact(key, contact), key.bodies.map(|body| context.moving_body(body)));
        let ends = [0, 1].map(|side| match moving_bodies[side].yields && !key.has(Key::DOMINANT[side]) {
            true => proxies.of(context.rigid, key.bodies[side]),
            false => Proxies::<D>::GROUND,
        });
        let impulses = &contact.report.normal.as_ref()[..contact.points().len()];
        let (total, scale) = (impulses.iter().sum::<f32>(), context.h * context.share);
        for (point, &impulse) in seen.points.iter().zip(impulses) {
            let arms = moving_bodies.each_ref().map(|moving_body| {
                (seen.origin - moving_body.placement.position) + point.point - moving_body.center
            });
            let delta_pose =
                moving_bodies[1].delta_pose.at(arms[1]) - moving_bodies[0].delta_pose.at(arms[0]);
            self.points.push(Point {
                ends,
                levers: [0, 1].map(|side| proxies.lever(ends[side], arms[side])),
                normal: seen.normal,
                gap: if impulse > 0.0 {
                    0.0
                } else {
                    (point.separation + seen.normal.dot(delta_pose)).at_least(0.0)
                },
                friction: seen.friction,
                pressing: impulse.at_least(0.0) * scale,
                sticking: contact.report.friction * (impulse * total.inverse_or_zero() * scale),
                grip: Vector::zero(),
                drift: delta_pose * context.share - seen.surface_velocity * context.h,
            });
        }
    }

    fn find_joints(&mut self, context: &Context<'_, D>, proxies: &mut Proxies<D>, place: usize) {
        let rigid = context.rigid;
        for joint in rigid.awake_joints_of(proxies.slot_of(place)) {
            let bodies = rigid.joint_info(joint).bodies;
            if bodies.iter().filter_map(|&body| proxies.place_of(body)).min() == Some(place) {
                let moving_bodies = bodies.map(|body| context.moving_body(body));
                let ends = [0, 1].map(|side| {
                    if moving_bodies[side].yields {
                        proxies.of(rigid, bodies[side])
                    } else {
                        Proxies::<D>::GROUND
                    }
                });
                rigid.visit_locks(joint, |lock| {
                    self.axes.push(Axis::new(&lock, ends, &moving_bodies, proxies))
                });
            }
        }
    }

    pub fn solve(&mut self, proxies: &mut Proxies<D>) {
        self.axes.iter().for_each(|axis| axis.solve(proxies));
        self.points.iter_mut().for_each(|point| point.solve(proxies));
    }
}

fn along<D: Space>(gauges: &[Twist<D>; 2], shifts: [Twist<D>; 2]) -> f32 {
    let of = |side: usize| {
        gauges[side].linear.dot(shifts[side].linear) + gauges[side].angular.dot(shifts[side].angular)
    };
    of(0) + of(1)
}

impl<D: Space> Axis<D> {
    fn new(
        lock: &Lock<D>,
        ends: [usize; 2],
        moving_bodies: &[MovingBody<D>; 2],
        proxies: &Proxies<D>,
    ) -> Self {
        let gauges = [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
            let turning = lock.angular + D::cross(lock.arms[side] - moving_bodies[side].center, lock.linear);
            Twist::<D>::new(lock.linear, turning).scaled(sign)
        });
        let moves = [0, 1].map(|side| {
            let lever = proxies.lever(ends[side], Vector::zero());
            Twist::new(
                lever.inverse_mass.times(gauges[side].linear),
                lever.inverse_inertia.apply(gauges[side].angular),
            )
        });
        let (mass, [low, high]) = (along(&gauges, moves).inverse_or_zero(), lock.room);
        let travelled = if low == high {
            0.0
        } else {
            along(&gauges, [moving_bodies[0].delta_pose, moving_bodies[1].delta_pose])
        };
        let room = [(low - travelled).at_most(0.0), (high - travelled).at_least(0.0)];
        Self { ends, gauges, moves: moves.map(|moved| moved.scaled(mass)), room }
    }

    fn solve(&self, proxies: &mut Proxies<D>) {
        let now = along(&self.gauges, self.ends.map(|end| proxies.shift(end)));
        let excess = now - now.within(self.room[0], self.room[1]);
        (0..2).for_each(|side| proxies.hold_back(self.ends[side], self.moves[side].scaled(-excess)));
    }
}

impl<D: Space> Point<D> {
    fn parting(&self, push: D::Vector<f32>) -> D::Vector<f32> {
        let [a, b] = self.levers;
        a.moved_by(push).at(a.arm) + b.moved_by(push).at(b.arm)
    }

    fn solve(&mut self, proxies: &mut Proxies<D>) {
        let ([a, b], normal) = (self.levers, self.normal);
        let shift = proxies.shift(self.ends[1]).at(b.arm) - proxies.shift(self.ends[0]).at(a.arm);
        let parting = self.parting(normal);
        let more = (-(self.gap + normal.dot(shift)) * normal.dot(parting).inverse_or_zero())
            .at_least(-self.pressing);
        let slip = shift + parting * more - self.grip + self.drift;
        let slip = slip - normal * normal.dot(slip);
        let tangent = slip.direction_or(Vector::zero());
        let sticking = self.sticking - slip * tangent.dot(self.parting(tangent)).inverse_or_zero();
        let push = normal * more + (sticking.capped(self.friction * (self.pressing + more)) - self.sticking);
        self.grip = shift + self.parting(push);
        proxies.hold_back(self.ends[0], a.moved_by(-push));
        proxies.hold_back(self.ends[1], b.moved_by(push));
    }
}
