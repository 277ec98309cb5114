//! The contacts and joints that hold the rigid bodies which particles push.
//!
//! Without them a heavy soft body would push a light crate through the floor. They act on the bodies' shifts
//! alone, and so only add to what the rigid solver found: a contact may pull by as much as that had it push.

use std::ops::Range;

use rockslide_core::{Inertia, Lanes, Vector};
use rockslide_solver::{Contact, TABLES, Twist};

use super::Setting;
use super::contact::Lever;
use crate::Space;
use crate::joint::Lock;
use crate::pair::Key;
use crate::soft::coupling::{Mover, Proxies};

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
pub(super) struct Stops<D: Space> {
    points: Vec<Point<D>>,
    axes: Vec<Axis<D>>,
}

impl<D: Space> Stops<D> {
    /// Adds proxies for the bodies that it reaches.
    pub fn find(&mut self, setting: &Setting<'_, D>, proxies: &mut Proxies<D>) {
        self.points.clear();
        self.axes.clear();
        let mut ring = Proxies::<D>::GROUND + 1..proxies.len();
        for _ in 0..DEPTH {
            if ring.is_empty() {
                break;
            }
            self.find_contacts(setting, proxies, &ring);
            ring.clone().for_each(|place| self.find_joints(setting, proxies, place));
            ring = ring.end..proxies.len();
        }
    }

    fn find_contacts(&mut self, setting: &Setting<'_, D>, proxies: &mut Proxies<D>, ring: &Range<usize>) {
        let pairs = &setting.state.pairs;
        for table in 1..TABLES {
            for (index, key) in pairs.tables()[table].keys.iter().enumerate() {
                let first = key.bodies.iter().filter_map(|&body| proxies.place_of(body)).min();
                if key.has(Key::TOUCHING) && first.is_some_and(|first| ring.contains(&first)) {
                    let contacts =
                        pairs.contacts(table, index).1.iter().filter(|contact| contact.is_touching());
                    contacts.for_each(|contact| self.add_contact(setting, proxies, key, contact));
                }
            }
        }
    }

    fn add_contact(
        &mut self,
        setting: &Setting<'_, D>,
        proxies: &mut Proxies<D>,
        key: &Key,
        contact: &Contact<D>,
    ) {
        let (seen, movers) =
            (setting.state.describe_contact(key, contact), key.bodies.map(|body| setting.mover(body)));
        let ends = [0, 1].map(|side| match movers[side].yields && !key.has(Key::DOMINANT[side]) {
            true => proxies.of(setting.state, key.bodies[side]),
            false => Proxies::<D>::GROUND,
        });
        let impulses = &contact.report.normal.as_ref()[..contact.points().len()];
        let (total, scale) = (impulses.iter().sum::<f32>(), setting.h * setting.share);
        for (point, &impulse) in seen.points.iter().zip(impulses) {
            let arms = movers
                .each_ref()
                .map(|mover| (seen.origin - mover.placement.position) + point.point - mover.center);
            let travel = movers[1].travel.at(arms[1]) - movers[0].travel.at(arms[0]);
            self.points.push(Point {
                ends,
                levers: [0, 1].map(|side| proxies.lever(ends[side], arms[side])),
                normal: seen.normal,
                gap: if impulse > 0.0 {
                    0.0
                } else {
                    (point.separation + seen.normal.dot(travel)).at_least(0.0)
                },
                friction: seen.friction,
                pressing: impulse.at_least(0.0) * scale,
                sticking: contact.report.friction * (impulse * total.inverse_or_zero() * scale),
                grip: Vector::zero(),
                drift: travel * setting.share - seen.surface_velocity * setting.h,
            });
        }
    }

    fn find_joints(&mut self, setting: &Setting<'_, D>, proxies: &mut Proxies<D>, place: usize) {
        let state = setting.state;
        for joint in state.awake_joints_of(proxies.slot_of(place)) {
            let bodies = state.joints.info[joint].bodies;
            if bodies.iter().filter_map(|&body| proxies.place_of(body)).min() == Some(place) {
                let movers = bodies.map(|body| setting.mover(body));
                let ends = [0, 1].map(|side| {
                    if movers[side].yields { proxies.of(state, bodies[side]) } else { Proxies::<D>::GROUND }
                });
                state.visit_locks(joint, |lock| self.axes.push(Axis::new(&lock, ends, &movers, proxies)));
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
    fn new(lock: &Lock<D>, ends: [usize; 2], movers: &[Mover<D>; 2], proxies: &Proxies<D>) -> Self {
        let gauges = [(0, -1.0), (1, 1.0)].map(|(side, sign)| {
            let turning = lock.angular + D::cross(lock.arms[side] - movers[side].center, lock.linear);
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
        let travelled = if low == high { 0.0 } else { along(&gauges, [movers[0].travel, movers[1].travel]) };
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
