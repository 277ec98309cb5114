//! Keeping bodies that are not fixed from passing through each other.
//!
//! Strikes are settled in the order of time, and each changes only the future. Two bodies that strike stay together for
//! the rest of the step, and keep their velocities for the next step's contact. The one with more *authority* leads, and
//! the other is carried along. A body that is carried passes the leader's authority on to what it strikes in turn, and
//! one that something fixed holds back can no longer be moved.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use rockslide_collide::query::Impact;
use rockslide_core::{Lanes, Rotation, Vector};
use rockslide_jobs::Team;
use rockslide_solver::{ConstraintIndex, Params, Twist};

use super::continuous::{Sweeps, give_back_speed, keep_spin_energy};
use super::flights::{Courses, Flights, Strike, Waypoint};
use super::mend::{Hold, Mending};
use crate::rigid::Rigid;
use crate::rigid::hooks::HookDispatcher;
use crate::rigid::pair::ROOM;
use crate::space::Space;
use crate::store::heap::heap;
use crate::store::{BodyRow, BodySlot, ShapeSlot};

/// A body that has changed course this often in a step is in a jam, and stops at its next strike, as does the other.
const JAM_CHANGES: u32 = 3;
/// Only what cannot be slowed still carries it along, up to this many.
const MAX_CHANGES: u32 = 12;
/// A body is squeezed along a wall unless the squared sine between the wall and what pushes it is less.
const LEAST_OPENING: f32 = 0.1;
/// A leader that would keep more than this share of its travel keeps all.
const WHOLE_SHARE: f32 = 0.9;
/// How often sleepers are woken and the search is made again. Those that are struck after that stand firm.
const MAX_WAKINGS: usize = 6;

/// Of two bodies the greater leads.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Authority {
    /// The dominance of its source, or one of the two ranks above any.
    rank: i64,
    mass: f32,
    /// Minus the number of bodies that it has been passed on to.
    directness: i32,
    source: BodySlot,
}

impl Authority {
    const KINEMATIC: i64 = i64::MAX - 1;
    const HELD_BACK: i64 = i64::MAX;

    /// The share of its travel that a leader keeps: none against its equal, and all against what cannot slow it.
    fn share_kept_against(self, follower: Self) -> f32 {
        let excess = (self.mass - follower.mass) * (self.mass + follower.mass).inverse_or_zero();
        if self.rank > follower.rank || self.source == follower.source || excess * excess > WHOLE_SHARE {
            1.0
        } else {
            excess * excess
        }
    }
}

/// What has happened to an awake body in this step.
#[derive(Clone, Copy)]
struct Fate<D: Space> {
    changes: u32,
    /// The number of the last strike that changed its course, from one.
    changed_by: u32,
    /// That of the body which carries it, and the direction in which that pushes.
    inherited: Option<Authority>,
    push: D::Vector<f32>,
}

impl<D: Space> Default for Fate<D> {
    fn default() -> Self {
        Self { changes: 0, changed_by: 0, inherited: None, push: Vector::zero() }
    }
}

#[derive(Default)]
pub(super) struct Encounters<D: Space> {
    flights: Flights<D>,
    /// The time, the shapes, and the place in `strikes`.
    queue: BinaryHeap<Reverse<(u32, [ShapeSlot; 2], u32)>>,
    /// Each with the number of strikes that had been settled when it was found.
    strikes: Vec<(Strike<D>, u32)>,
    settled: u32,
    /// By row. All are blank between steps.
    fates: Vec<Fate<D>>,
    waypoints: Vec<Waypoint<D>>,
    /// Each with the travel that it had before.
    changed: Vec<(BodyRow, Twist<D>)>,
    holds: Vec<Hold<D>>,
    sleepers: Vec<BodySlot>,
}

heap!(Encounters<D> { flights strikes fates waypoints changed holds sleepers } uncounted { queue settled });

/// What settling a strike works on.
pub(super) struct Scene<'a, 'hooks, D: Space> {
    pub rigid: &'a mut Rigid<D>,
    pub params: &'a Params<D>,
    pub delta_poses: &'a mut Vec<Twist<D>>,
    pub dispatcher: &'a mut HookDispatcher<'hooks, D>,
    pub mending: &'a mut Mending<D>,
}

impl<D: Space> Encounters<D> {
    /// Settles all strikes. Bodies that it wakes get rows in which they stand still.
    pub fn run(&mut self, team: &Team, sinking: &[ConstraintIndex], scene: &mut Scene<'_, '_, D>) {
        for wakings in 0..=MAX_WAKINGS {
            self.settle_all(team, sinking, scene, wakings < MAX_WAKINGS);
            if self.sleepers.is_empty() {
                break;
            }
            self.holds.clear();
            for (row, planned) in self.changed.drain(..) {
                (scene.delta_poses[row], self.fates[row], self.waypoints[row]) =
                    (planned, Fate::default(), Waypoint::default());
            }
            self.sleepers.drain(..).for_each(|body| scene.rigid.wake(body));
            scene.rigid.refresh_indices(team);
            scene.delta_poses.resize(scene.rigid.bodies.awake.len(), Twist::default());
        }
        self.holds.drain(..).for_each(|hold| scene.mending.hold(hold));
        for (row, planned) in self.changed.drain(..) {
            let travel = std::mem::take(&mut self.waypoints[row]).travel_at(1.0, scene.delta_poses[row]);
            (scene.delta_poses[row], self.fates[row]) = (travel, Fate::default());
            keep_spin_energy(scene.rigid, row, [planned.angular, travel.angular]);
            let [before, after] = [planned, travel].map(|travel| travel.linear.dot(scene.params.gravity));
            if before != 0.0 {
                let lost = (1.0 - after / before).within(0.0, 1.0);
                give_back_speed(scene.rigid, scene.params, row, planned.linear, lost);
            }
        }
    }

    /// Goes through the step once. Until its end, the delta poses are the rates at which bodies leave their waypoints.
    fn settle_all(
        &mut self,
        team: &Team,
        sinking: &[ConstraintIndex],
        scene: &mut Scene<'_, '_, D>,
        may_wake: bool,
    ) {
        let (courses, pairs) = (scene.courses(&[]), scene.rigid.pairs.tables());
        let sunk = sinking.iter().filter_map(|&item| {
            courses.strike_at_any_speed(*pairs[item.table()].keys[item.index() / ROOM[item.table()]].shapes)
        });
        self.settled = 0;
        self.strikes.clear();
        self.strikes.extend(sunk.map(|strike| (strike, 0)));
        self.flights.rewind();
        let mut queued = 0;
        while self.flights.span()[1] < 1.0 {
            let waypoints = if self.changed.is_empty() { &[] } else { &self.waypoints[..] };
            let found = self.flights.next_strikes(&scene.courses(waypoints), team);
            self.strikes.extend(found.map(|&strike| (strike, self.settled)));
            if !self.strikes.is_empty() {
                self.fates.resize(scene.delta_poses.len(), Fate::default());
                self.waypoints.resize(scene.delta_poses.len(), Waypoint::default());
            }
            let end = self.flights.span()[1].to_bits();
            loop {
                for (Strike { shapes, impact }, _) in &self.strikes[queued as usize..] {
                    self.queue.push(Reverse((impact.fraction.abs().to_bits(), *shapes, queued)));
                    queued += 1;
                }
                let Some(next) = self.queue.peek_mut().filter(|next| next.0.0 < end) else { break };
                let Reverse((.., place)) = PeekMut::pop(next);
                self.settle(scene, self.strikes[place as usize], may_wake);
            }
        }
    }

    /// Settles a strike, if neither body has changed course since it was found and hooks agree.
    fn settle(&mut self, scene: &mut Scene<'_, '_, D>, (strike, when): (Strike<D>, u32), may_wake: bool) {
        let bodies = strike.shapes.map(|shape| scene.rigid.shapes.colliders[shape].body);
        let rows = bodies.map(|body| scene.rigid.bodies.row(body));
        let fates = rows.map(|row| row.map_or_else(Fate::default, |row| self.fates[row]));
        if fates.iter().any(|fate| fate.changed_by > when) {
            return;
        }
        let authorities =
            [0, 1].map(|side| fates[side].inherited.unwrap_or_else(|| scene.authority(bodies[side])));
        let can_move = [0, 1].map(|side| rows[side].is_some() && scene.is_dynamic(bodies[side]));
        let lead = usize::from((!can_move[1], authorities[1]) > (!can_move[0], authorities[0]));
        let (leader, rank, fate) = (rows[lead], authorities[1 - lead].rank, fates[1 - lead]);
        // What is crushed against something fixed stays in front of that.
        let is_crushed = !can_move[lead] && leader.is_some() && rank == Authority::HELD_BACK;
        if is_crushed || !scene.rigid.hooks_allow_impact(strike.shapes, &strike.impact, scene.dispatcher) {
            return;
        }
        let sleeper = (0..2).find(|&side| rows[side].is_none() && scene.is_dynamic(bodies[side]));
        if let Some(side) = sleeper.filter(|_| may_wake) {
            return self.sleepers.push(bodies[side]);
        }
        let Some(follower) = rows[1 - lead].filter(|_| can_move[1 - lead]) else { return };

        let Impact { fraction: time, normal, separation, .. } = strike.impact;
        let outward = if lead == 1 { normal } else { -normal };
        let kept =
            if can_move[lead] { authorities[lead].share_kept_against(authorities[1 - lead]) } else { 1.0 };
        let is_unstoppable = kept == 1.0 && authorities[lead].rank != Authority::HELD_BACK;
        let may_change = if is_unstoppable {
            fate.changes < MAX_CHANGES
        } else {
            fate.changes.max(fates[lead].changes) < JAM_CHANGES
        };
        let mut lent = Authority { directness: authorities[lead].directness - 1, ..authorities[lead] };
        let (mut rates, mut push) = ([Twist::default(); 2], outward);
        if let Some(leader) = leader.filter(|_| may_change) {
            rates = scene.courses(&self.waypoints).join([leader, follower], time, kept);
            // Moving as one also undoes what the contact did about an overlap.
            rates[1].linear +=
                outward * (-separation - scene.params.slop).within(0.0, 2.0 * scene.params.slop);
        } else if leader.is_none() {
            let squeezed = squeeze::<D>(scene.delta_poses[follower].linear, fate.push, outward);
            if let Some(linear) = squeezed.filter(|_| may_change && rank == Authority::KINEMATIC) {
                (rates[1].linear, lent, push) = (linear, authorities[1 - lead], fate.push);
            } else {
                lent = Authority {
                    rank: Authority::HELD_BACK,
                    mass: 0.0,
                    directness: 0,
                    source: bodies[1 - lead],
                };
            }
        }

        let (mut diverted, mut count) = ([follower; 2], 0);
        let sides = [
            (leader.filter(|_| can_move[lead]), Some(follower), -outward),
            (Some(follower), leader, outward),
        ];
        for ((row, against, normal), rate) in sides.into_iter().zip(rates) {
            if let Some(row) = row.filter(|&row| self.divert(scene, row, time, rate)) {
                (diverted[count], count) = (row, count + 1);
                let is_joined = scene.rigid.joints.is_joined(scene.rigid.bodies.awake.labels[row].slot());
                self.holds.extend(is_joined.then_some(Hold { row, normal, against }));
            }
        }
        if (may_change || leader.is_none()) && self.fates[follower].changes > 0 {
            (self.fates[follower].inherited, self.fates[follower].push) = (Some(lent), push);
        }
        self.settled += 1;
        let courses = scene.courses(&self.waypoints);
        self.flights
            .strikes_of(&courses, &diverted[..count], time, |next| self.strikes.push((next, self.settled)));
    }

    /// Has a body go on from `time` at this rate, as far as its axes are free. Returns whether that is a change.
    fn divert(&mut self, scene: &mut Scene<'_, '_, D>, row: BodyRow, time: f32, rate: Twist<D>) -> bool {
        let (bodies, fate) = (&scene.rigid.bodies, &mut self.fates[row]);
        let rate = bodies.info[bodies.awake.labels[row].slot()].props.restrain(rate);
        let old = std::mem::replace(&mut scene.delta_poses[row], rate);
        if old.minus(rate).greatest_within(1.0) == 0.0 {
            return false;
        }
        self.changed.extend((fate.changes == 0).then_some((row, old)));
        self.waypoints[row] = Waypoint { time, travel: self.waypoints[row].travel_at(time, old) };
        (fate.changes, fate.changed_by) = (fate.changes + 1, self.settled + 1);
        true
    }
}

/// The rate that keeps a body ahead of a push, but out of a wall with this normal. None if they close like a vice.
fn squeeze<D: Space>(
    rate: D::Vector<f32>,
    push: D::Vector<f32>,
    wall: D::Vector<f32>,
) -> Option<D::Vector<f32>> {
    let aside = wall - push * wall.dot(push);
    let opening = aside.length_squared();
    (opening > LEAST_OPENING && rate.dot(wall) < 0.0).then(|| rate - aside * (rate.dot(wall) / opening))
}

impl<D: Space> Courses<'_, D> {
    /// The rates at which a leader and its follower move as one from `time` on.
    ///
    /// They go on by the share `kept` of the leader's motion. For the rest they go only as far as both would have.
    fn join(&self, rows: [BodyRow; 2], time: f32, kept: f32) -> [Twist<D>; 2] {
        let (awake, [lead, follow]) =
            (&self.sweeps.rigid.bodies.awake, rows.map(|row| self.sweeps.delta_poses[row]));
        let between = follow.linear - lead.linear;
        let least = (-lead.linear.dot(between) * between.length_squared().inverse_or_zero()).within(0.0, 1.0);
        let mut shared = lead.scaled(kept);
        shared.linear += (lead.linear + between * least) * (1.0 - kept);
        let [from, to] = rows.map(|row| {
            awake.inverse_masses[row].center
                + self.waypoints[row].travel_at(time, self.sweeps.delta_poses[row]).linear
        });
        let arm = awake.frames[rows[0]].offset_to(awake.frames[rows[1]]) + (to - from);
        let swing = D::Rotation::from_turn(shared.angular * (1.0 - time)).rotate(arm) - arm;
        [shared, Twist::new(shared.linear + swing * (1.0 / (1.0 - time)), shared.angular)]
    }
}

impl<D: Space> Scene<'_, '_, D> {
    fn courses<'a>(&'a self, waypoints: &'a [Waypoint<D>]) -> Courses<'a, D> {
        Courses { sweeps: Sweeps { rigid: self.rigid, delta_poses: self.delta_poses }, waypoints }
    }

    fn is_dynamic(&self, body: BodySlot) -> bool {
        self.rigid.bodies.info[body].props.is_dynamic()
    }

    /// A body's own. What is joined to it counts too, so that a pebble does not hold a car's wheel back.
    fn authority(&self, body: BodySlot) -> Authority {
        let (info, joints) = (&self.rigid.bodies.info, &self.rigid.joints);
        if !self.is_dynamic(body) {
            return Authority { rank: Authority::KINEMATIC, mass: 0.0, directness: 0, source: body };
        }
        let joined =
            joints.of(body).flat_map(|joint| *joints.info[joint].bodies).filter(|&other| other != body);
        let heaviest = joined
            .filter(|&other| self.is_dynamic(other))
            .fold(0.0, |most: f32, other| most.at_least(info[other].mass.mass));
        Authority {
            rank: info[body].props.dominance.into(),
            mass: info[body].mass.mass + heaviest,
            directness: 0,
            source: body,
        }
    }
}
