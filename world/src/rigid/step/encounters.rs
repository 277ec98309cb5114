//! Keeping bodies that are not fixed from passing through each other.
//!
//! Strikes are settled in the order of time, and each changes only the future. Two bodies that strike stay together for
//! the rest of the step, and keep their velocities for the next step's contact. The one with more *authority* leads, and
//! the other is carried along. A body that is carried passes the leader's authority on to what it strikes in turn, and
//! one that something fixed holds back can no longer be moved.
//!
//! Shapes that are *wedged* in each other have had their contact, which sees only the tangents of their motion. Were they stopped,
//! the next step would end alike and they would hang. So they go on, and the follower is lifted by what it would have sunk.

use std::cmp::Reverse;
use std::collections::binary_heap::{BinaryHeap, PeekMut};

use rockslide_collide::query::Impact;
use rockslide_core::{Lanes, Vector};
use rockslide_jobs::Team;
use rockslide_solver::{ConstraintIndex, Hold, Params, Twist};

use super::authority::Authority;
use super::continuous::{Sweeps, give_back_speed, keep_spin_energy};
use super::courses::{Courses, Strike, Waypoint, squeeze};
use super::flights::Flights;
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
/// How often sleepers are woken and the search is made again. Those that are struck after that stand firm.
const MAX_WAKINGS: usize = 6;

/// Shapes that are sunk by this many slops when they strike are wedged.
const WEDGED_SLOPS: f32 = 0.5;
/// One that is lifted out of a wedge gets this many slops to spare, which keeps it from striking again at once.
const EASING_SLOPS: f32 = 0.2;
/// What needs a lift of more slops than this is a blow, and no curve that a contact missed.
const MAX_LIFT_SLOPS: f32 = 8.0;

/// A leader and its follower, and an impulse on the latter.
struct Aim<D: Space>([BodyRow; 2], D::Vector<f32>);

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
    aims: Vec<Aim<D>>,
    sleepers: Vec<BodySlot>,
}

heap!(Encounters<D> { flights strikes fates waypoints changed holds aims sleepers } uncounted { queue settled });

/// What settling a strike works on.
pub(super) struct Scene<'a, 'hooks, D: Space> {
    pub rigid: &'a mut Rigid<D>,
    pub params: &'a Params<D>,
    pub delta_poses: &'a mut Vec<Twist<D>>,
    pub dispatcher: &'a mut HookDispatcher<'hooks, D>,
    /// Receives the joined bodies whose course is changed.
    pub holds: &'a mut Vec<Hold<D>>,
}

impl<D: Space> Encounters<D> {
    /// Settles all strikes. Bodies that it wakes get rows in which they stand still.
    pub fn run(&mut self, team: &Team, sinking: &[ConstraintIndex], scene: &mut Scene<'_, '_, D>) {
        if !(self.queue.is_empty()
            && self.changed.is_empty()
            && self.aims.is_empty()
            && self.sleepers.is_empty())
        {
            // A hook has panicked.
            *self = Self::default();
        }
        for wakings in 0..=MAX_WAKINGS {
            self.settle_all(team, sinking, scene, wakings < MAX_WAKINGS);
            if self.sleepers.is_empty() {
                break;
            }
            self.holds.clear();
            self.aims.clear();
            for (row, planned) in self.changed.drain(..) {
                (scene.delta_poses[row], self.fates[row], self.waypoints[row]) =
                    (planned, Fate::default(), Waypoint::default());
            }
            self.sleepers.drain(..).for_each(|body| scene.rigid.wake(body));
            scene.rigid.refresh_indices(team);
            scene.delta_poses.resize(scene.rigid.bodies.awake.len(), Twist::default());
        }
        scene.holds.append(&mut self.holds);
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
        let awake = &mut scene.rigid.bodies.awake;
        for Aim(rows, impulse) in self.aims.drain(..) {
            for (row, impulse) in rows.into_iter().zip([-impulse, impulse]) {
                let change = awake.inverse_masses[row].inverse.times(impulse);
                awake.velocities[row].linear += change;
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
        let shapes_of =
            |item: &ConstraintIndex| *pairs[item.table()].keys[item.index() / ROOM[item.table()]].shapes;
        let sunk = sinking.iter().map(shapes_of).filter(|&shapes| !courses.sweeps.are_heaped(shapes));
        let sunk = sunk.filter_map(|shapes| courses.strike_at_any_speed(shapes));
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
        let own = bodies.map(|body| Authority::of(scene.rigid, body));
        let authorities = [0, 1].map(|side| fates[side].inherited.unwrap_or(own[side]));
        let is_dynamic = own.map(|own| own.rank < Authority::KINEMATIC);
        let can_move = [0, 1].map(|side| rows[side].is_some() && is_dynamic[side]);
        let is_driven = [0, 1].map(|side| !can_move[side] || own[side].drives(own[1 - side]));
        let precedence = |side: usize| (!can_move[side], is_driven[side], authorities[side]);
        let lead = usize::from(precedence(1) > precedence(0));
        let (leader, rank, fate) = (rows[lead], authorities[1 - lead].rank, fates[1 - lead]);
        // What is crushed against something fixed stays in front of that.
        let is_crushed = is_driven[lead] && leader.is_some() && rank == Authority::HELD_BACK;
        if is_crushed || !scene.rigid.hooks_allow_impact(strike.shapes, &strike.impact, scene.dispatcher) {
            return;
        }
        let sleeper = (0..2).find(|&side| rows[side].is_none() && is_dynamic[side]);
        if let Some(side) = sleeper.filter(|_| may_wake) {
            return self.sleepers.push(bodies[side]);
        }
        let Some(follower) = rows[1 - lead].filter(|_| can_move[1 - lead]) else { return };

        let Impact { fraction: time, normal, separation, .. } = strike.impact;
        let outward = if lead == 1 { normal } else { -normal };
        let kept =
            if is_driven[lead] { 1.0 } else { authorities[lead].share_kept_against(authorities[1 - lead]) };
        let is_unstoppable = kept == 1.0 && authorities[lead].rank != Authority::HELD_BACK;
        // Carrying off what is joined to the level would only tear it loose.
        let may_change = if own[1 - lead].is_anchored && authorities[lead].rank < Authority::KINEMATIC {
            false
        } else if is_unstoppable {
            fate.changes < MAX_CHANGES
        } else {
            fate.changes.max(fates[lead].changes) < JAM_CHANGES
        };
        let mut lent = authorities[lead].passed_on();
        let (mut rates, mut push) = ([Twist::default(); 2], outward);
        let slop = scene.params.slop;
        let is_wedged = may_change && separation < -WEDGED_SLOPS * slop;
        let lift = is_wedged.then(|| scene.courses(&self.waypoints).lift(&strike)).flatten();
        if let Some(lift) = lift.filter(|lift| lift.length() < MAX_LIFT_SLOPS * slop) {
            rates = [leader, Some(follower)]
                .map(|row| row.map_or_else(Twist::default, |row| scene.delta_poses[row]));
            let lift = if lead == 1 { lift } else { -lift } + outward * (EASING_SLOPS * slop);
            rates[1].linear += lift * (1.0 / (1.0 - time));
            lent = if leader.is_none() { Authority::held_back(bodies[1 - lead]) } else { lent };
        } else if let Some(leader) = leader.filter(|_| may_change) {
            let (courses, rows) = (scene.courses(&self.waypoints), [leader, follower]);
            rates = courses.join(rows, time, kept);
            if fate.changes == 0 {
                let aim =
                    courses.aim(scene.params, &strike, rows, (outward, rates[0].angular * (1.0 - time)));
                self.aims.extend(aim.map(|impulse| Aim(rows, impulse)));
            }
            // Moving as one also undoes what the contact did about an overlap.
            rates[1].linear += outward * (-separation - slop).within(0.0, 2.0 * slop);
        } else if leader.is_none() {
            let squeezed = squeeze::<D>(scene.delta_poses[follower].linear, fate.push, outward);
            if let Some(linear) = squeezed.filter(|_| may_change && rank == Authority::KINEMATIC) {
                (rates[1].linear, lent, push) = (linear, authorities[1 - lead], fate.push);
            } else {
                lent = Authority::held_back(bodies[1 - lead]);
            }
        }

        let (mut diverted, mut count) = ([follower; 2], 0);
        let sides = [leader.filter(|_| !is_driven[lead]), Some(follower)];
        for (row, rate) in sides.into_iter().zip(rates) {
            if let Some(row) = row.filter(|&row| self.divert(scene, row, time, rate)) {
                (diverted[count], count) = (row, count + 1);
                let is_joined = scene.rigid.joints.is_joined(scene.rigid.bodies.awake.labels[row].slot());
                self.holds.extend(is_joined.then_some(Hold { row: row.index() as u32, normal }));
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

impl<D: Space> Scene<'_, '_, D> {
    fn courses<'a>(&'a self, waypoints: &'a [Waypoint<D>]) -> Courses<'a, D> {
        Courses { sweeps: Sweeps { rigid: self.rigid, delta_poses: self.delta_poses }, waypoints }
    }
}
