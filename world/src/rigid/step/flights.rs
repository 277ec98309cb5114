//! Which shapes of bodies that are not fixed strike each other within a step.
//!
//! Only a pair that closes by half the sum of its inner radii is swept. Any other is left to its contact,
//! until that fails to hold it.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rockslide_broadphase::{Airspace, Flight, Span, Tiers, Trail};
use rockslide_collide::query::{Impact, Motion};
use rockslide_collide::{Class, Geometry};
use rockslide_core::{Lanes, Rotation, Vector};
use rockslide_jobs::{PerWorker, Team, each};
use rockslide_solver::Twist;

use super::continuous::Sweeps;
use super::paths::Path;
use crate::rigid::BodyProps;
use crate::space::Space;
use crate::store::heap::{Heap, heap};
use crate::store::{BodyRow, ShapeSlot, lists_for};

/// The share of their inner radii by which two shapes may close in a step.
const SAFE_SHARE: f32 = 0.5;
/// The slack of a fast bullet, which is swept against all in its way.
const NO_SLACK: f32 = -1e30;
/// The awake shapes, and the groups of fast ones, that a worker takes at once.
const SHAPES_AT_ONCE: usize = 1024;
const GROUPS_AT_ONCE: usize = 8;
/// A search is made for a shorter span of time if it meets more pairs than this for each fast shape, and a few besides.
const USUAL_MEETINGS: usize = 16;
const SPARE_MEETINGS: usize = 1024;
/// The shortest span, of which a step has this many.
const TICKS: u32 = 1 << 16;

/// A convex shape that strikes another.
#[derive(Clone, Copy)]
pub(super) struct Strike<D: Space> {
    pub shapes: [ShapeSlot; 2],
    /// Its fraction is of the whole step.
    pub impact: Impact<D>,
}

/// Where a body's course last changed. It goes on from there at the rate of its delta pose.
#[derive(Clone, Copy, Default)]
pub(super) struct Waypoint<D: Space> {
    pub time: f32,
    pub travel: Twist<D>,
}

impl<D: Space> Waypoint<D> {
    /// The travel up to a later time.
    pub fn travel_at(&self, time: f32, rate: Twist<D>) -> Twist<D> {
        self.travel.plus(rate.scaled(time - self.time))
    }
}

/// How the bodies move through what is left of the step.
pub(super) struct Courses<'a, D: Space> {
    pub sweeps: Sweeps<'a, D>,
    /// By row. Bodies past its end have not changed course.
    pub waypoints: &'a [Waypoint<D>],
}

/// The fast shapes of a step.
#[derive(Default)]
pub(super) struct Flights<D: Space> {
    /// For each block of awake shapes: the rows of the fast ones.
    fast: Vec<Vec<u32>>,
    airspace: Airspace<D>,
    found: Vec<Vec<Strike<D>>>,
    diverted: Vec<(ShapeSlot, Flight<D>)>,
    /// The ticks that have been searched for, and the length and the meetings of the last span.
    searched: u32,
    last_len: u32,
    last_meetings: usize,
    trails: PerWorker<Trail>,
    trail: Trail,
}

heap!(Flights<D> { fast airspace found diverted } uncounted { searched last_len last_meetings trails trail });

impl<D: Space> Heap for Airspace<D> {
    fn heap_bytes(&self) -> usize {
        self.memory_bytes()
    }
}

impl<D: Space> Flights<D> {
    /// Goes back to the start of the step.
    pub fn rewind(&mut self) {
        (self.searched, self.last_len, self.last_meetings) = (0, TICKS, 0);
    }

    /// The times that the last search was for.
    pub fn span(&self) -> Span {
        [self.searched.saturating_sub(self.last_len), self.searched].map(|ticks| ticks as f32 / TICKS as f32)
    }

    /// Finds the strikes of the next span of time, in no set order.
    ///
    /// That is nearly always the whole step. But a crowd that converges would pass through itself many times over, and
    /// nearly all those strikes are prevented by earlier ones.
    pub fn next_strikes<'a>(
        &'a mut self,
        courses: &Courses<'_, D>,
        team: &Team,
    ) -> impl Iterator<Item = &'a Strike<D>> + use<'a, D> {
        let (from, fast) = (self.searched, self.chart(courses, team));
        let mut most = (USUAL_MEETINGS * fast + SPARE_MEETINGS).max(2 * self.last_meetings);
        self.last_len = (2 * self.last_len).min(TICKS - from);
        loop {
            self.searched = from + self.last_len;
            self.last_meetings =
                self.search(courses, team, if self.last_len > 1 { most } else { usize::MAX });
            if self.last_meetings <= most || self.last_len == 1 {
                return self.found[..self.airspace.groups().div_ceil(GROUPS_AT_ONCE)].iter().flatten();
            }
            (self.last_len, most) = (self.last_len / 2, 2 * most);
        }
    }

    /// Charts the shapes that are fast or have left their place, and returns their number.
    fn chart(&mut self, courses: &Courses<'_, D>, team: &Team) -> usize {
        let Courses { sweeps, .. } = courses;
        let shapes = &sweeps.rigid.shapes.awake;
        let fast = lists_for(&mut self.fast, shapes.len().div_ceil(SHAPES_AT_ONCE));
        team.for_each_part(each(fast), |block, fast, _| {
            let rows = block * SHAPES_AT_ONCE..shapes.len().min((block + 1) * SHAPES_AT_ONCE);
            let is_charted =
                |&row: &usize| sweeps.is_fast(row) || courses.waypoint(shapes.body_rows[row]).time > 0.0;
            fast.clear();
            fast.extend(rows.filter(is_charted).map(|row| row as u32));
        });
        let rows = &mut fast.iter().flatten().map(|&row| (shapes.owners[row as usize].shape.get(), row));
        self.airspace.chart(&sweeps.rigid.broad_phase, team, rows, &|row| courses.flight(row as usize));
        fast.iter().map(Vec::len).sum()
    }

    /// Lists the strikes of the span, and returns how many pairs met. Gives up once that is more than `most`.
    fn search(&mut self, courses: &Courses<'_, D>, team: &Team, most: usize) -> usize {
        self.trails.prepare(team);
        let (groups, span, meetings) = (self.airspace.groups(), self.span(), AtomicUsize::new(0));
        let found = lists_for(&mut self.found, groups.div_ceil(GROUPS_AT_ONCE));
        team.for_each_part(each(found), |block, found, worker| {
            found.clear();
            let (trail, mut met) = (&mut *self.trails.get(worker), 0);
            let allowed = most.saturating_sub(meetings.load(Relaxed));
            for group in block * GROUPS_AT_ONCE..groups.min((block + 1) * GROUPS_AT_ONCE) {
                self.airspace.search(&courses.sweeps.rigid.broad_phase, group, span, trail, &mut |shapes| {
                    met += 1;
                    if met <= allowed {
                        found.extend(courses.strike(shapes.map(ShapeSlot::new), span));
                    }
                });
                if met > allowed {
                    break;
                }
            }
            meetings.fetch_add(met, Relaxed);
        });
        meetings.into_inner()
    }

    /// Visits the strikes of bodies that changed course at this time, also those on fixed shapes.
    pub fn strikes_of(
        &mut self,
        courses: &Courses<'_, D>,
        rows: &[BodyRow],
        time: f32,
        mut visit: impl FnMut(Strike<D>),
    ) {
        let (rigid, phase) = (courses.sweeps.rigid, &courses.sweeps.rigid.broad_phase);
        self.diverted.clear();
        for &row in rows {
            let is_moving = courses.sweeps.delta_poses[row].greatest_within(1.0) > 0.0;
            for shape in rigid.shapes_of(rigid.bodies.awake.labels[row].slot()) {
                let shape_row = rigid.shapes.indices[shape].index();
                let flight = courses.flight(shape_row);
                self.airspace.divert(phase, shape.get(), &flight);
                self.diverted.push((shape, flight));
                if is_moving {
                    courses.path(shape_row).visit(phase, Tiers::FIXED, |other| {
                        courses.strike_at_any_speed([shape, other]).into_iter().for_each(&mut visit);
                    });
                }
            }
        }
        let span = self.span();
        for (shape, flight) in &self.diverted {
            self.airspace.search_for(phase, flight, [time, span[1]], &mut self.trail, &mut |other| {
                courses.strike([*shape, ShapeSlot::new(other)], span).into_iter().for_each(&mut visit);
            });
        }
    }
}

impl<D: Space> Sweeps<'_, D> {
    fn is_fast_bullet(&self, row: BodyRow) -> bool {
        let (bodies, dynamics) = (&self.rigid.bodies, &self.rigid.bodies.awake.dynamics[row]);
        self.delta_poses[row].greatest_within(dynamics.reach) > dynamics.safe_distance && {
            let props = &bodies.info[bodies.awake.labels[row].slot()].props;
            props.has(BodyProps::BULLET) && props.is_dynamic()
        }
    }

    /// How far the origin of the shape in this row may move, beside its turning, before it could pass through
    /// something that is still.
    #[inline]
    fn slack(&self, shape_row: usize) -> f32 {
        let shapes = &self.rigid.shapes.awake;
        let row = shapes.body_rows[shape_row];
        if self.is_fast_bullet(row) {
            return NO_SLACK;
        }
        let dynamics = &self.rigid.bodies.awake.dynamics[row];
        let arm = shapes.outlines[shape_row].core_reach(dynamics);
        SAFE_SHARE * 2.0 * dynamics.safe_distance - self.delta_poses[row].angular.length() * arm
    }

    #[inline]
    fn is_fast(&self, shape_row: usize) -> bool {
        let row = self.rigid.shapes.awake.body_rows[shape_row];
        let (delta_pose, dynamics) = (self.delta_poses[row], &self.rigid.bodies.awake.dynamics[row]);
        delta_pose.greatest_within(dynamics.reach) > dynamics.safe_distance
            && delta_pose.linear.length() > self.slack(shape_row)
    }
}

impl<D: Space> Courses<'_, D> {
    #[inline]
    fn waypoint(&self, row: BodyRow) -> Waypoint<D> {
        self.waypoints.get(row.index()).copied().unwrap_or_default()
    }

    /// Where the shape in this row goes in a step's time from its waypoint.
    #[inline]
    fn path(&self, shape_row: usize) -> Path<D> {
        let (rigid, row) = (self.sweeps.rigid, self.sweeps.rigid.shapes.awake.body_rows[shape_row]);
        let (mut frame, mut center) =
            (rigid.bodies.awake.frames[row], rigid.bodies.awake.inverse_masses[row].center);
        let Waypoint { time, travel } = self.waypoint(row);
        if time > 0.0 {
            let turn = D::Rotation::from_turn(travel.angular);
            frame.fine += travel.linear + (center - turn.rotate(center));
            (frame.rotation, center) = (turn * frame.rotation, turn.rotate(center));
        }
        self.sweeps.path_from(row, shape_row, &frame, center)
    }

    /// The same path, as if it had been followed from the start of the step.
    fn flight(&self, shape_row: usize) -> Flight<D> {
        let row = self.sweeps.rigid.shapes.awake.body_rows[shape_row];
        let (Path { mut start, translation }, time) = (self.path(shape_row), self.waypoint(row).time);
        if time > 0.0 {
            start = start.moved(translation * -time);
        }
        let slack =
            self.sweeps.slack(shape_row) - (translation - self.sweeps.delta_poses[row].linear).length();
        Flight { start, translation, slack }
    }

    /// The impact of two shapes in any order, if they close quickly enough to need one and it falls in a span.
    fn strike(&self, shapes: [ShapeSlot; 2], [from, to]: Span) -> Option<Strike<D>> {
        let (bodies, colliders) = (&self.sweeps.rigid.bodies, &self.sweeps.rigid.shapes.colliders);
        let shapes = self.mover_first(shapes);
        let [mover, obstacle] = shapes.map(|shape| &colliders[shape]);
        if mover.body == obstacle.body {
            return None;
        }
        let (rows, origin) = ([mover, obstacle].map(|own| bodies.row(own.body)), bodies.frame(mover.body));
        let extent = mover.geometry.extent();
        let middle = origin.rotation.rotate(mover.pose.apply(extent.core.center()));
        // How each body would move that point, to first order and exactly. What flies off a turning body differs only in
        // the second, and a whole turn only in the first.
        let [own, other] = rows.map(|row| {
            row.map_or([Twist::<D>::default(); 2], |row| {
                let center =
                    origin.offset_to(bodies.awake.frames[row]) + bodies.awake.inverse_masses[row].center;
                let (arm, travel) = (middle - center, self.sweeps.delta_poses[row]);
                let chord = D::Rotation::from_turn(travel.angular).rotate(arm) - arm;
                [travel.at(arm), travel.linear + chord].map(|linear| Twist::new(linear, travel.angular))
            })
        });
        let reach = extent.core.half_extents().length();
        let closing = own[0]
            .minus(other[0])
            .greatest_within(reach)
            .at_least(own[1].minus(other[1]).greatest_within(reach));
        // A compound's thinnest part counts for all: what sinks deep into a thick one is trapped among its neighbours.
        let radii = bodies.info[mover.body].thinnest + bodies.info[obstacle.body].thinnest;
        let radii = radii.at_least(4.0 * self.sweeps.rigid.settings.margins().slop);
        if closing <= SAFE_SHARE * radii
            && !rows.into_iter().flatten().any(|row| self.sweeps.is_fast_bullet(row))
        {
            return None;
        }
        self.strike_at_any_speed(shapes).filter(|strike| (from..to).contains(&strike.impact.fraction))
    }

    pub fn strike_at_any_speed(&self, shapes: [ShapeSlot; 2]) -> Option<Strike<D>> {
        let shapes = self.mover_first(shapes);
        let rigid = self.sweeps.rigid;
        let bodies = shapes.map(|shape| rigid.shapes.colliders[shape].body);
        let waypoints = bodies
            .map(|body| rigid.bodies.row(body).map_or_else(Waypoint::default, |row| self.waypoint(row)));
        let now = waypoints[0].time.at_least(waypoints[1].time);
        let motions = [0, 1].map(|side| {
            let whole = self.sweeps.motion(shapes[side], rigid.bodies.frame(bodies[0]));
            let done = waypoints[side].travel_at(now, Twist::new(whole.translation, whole.turn));
            Motion {
                start: Motion { translation: done.linear, turn: done.angular, ..whole }.pose_at(1.0),
                pivot: whole.pivot + done.linear,
                translation: whole.translation * (1.0 - now),
                turn: whole.turn * (1.0 - now),
            }
        });
        let impact = self.sweeps.impact_along(shapes, &motions, 1.0)?;
        let fraction = now + impact.fraction * (1.0 - now);
        (fraction < 1.0).then_some(Strike { shapes, impact: Impact { fraction, ..impact } })
    }

    /// The mover is the smaller convex one.
    fn mover_first(&self, [a, b]: [ShapeSlot; 2]) -> [ShapeSlot; 2] {
        let size = |shape: ShapeSlot| {
            let collider = &self.sweeps.rigid.shapes.colliders[shape];
            (collider.class != Class::Convex, collider.geometry.extent().outer_radius, shape)
        };
        if size(a) < size(b) { [a, b] } else { [b, a] }
    }
}
