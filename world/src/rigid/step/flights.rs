//! Searching for the strikes of fast shapes, span by span of a step.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use rockslide_broadphase::{Airspace, Flight, Span, Tiers, Trail};
use rockslide_jobs::{PerWorker, Team, each};

use super::courses::{Courses, Strike};
use crate::space::Space;
use crate::store::heap::{Heap, heap};
use crate::store::{BodyRow, ShapeSlot, lists_for};

/// The awake shapes, and the groups of fast ones, that a worker takes at once.
const SHAPES_AT_ONCE: usize = 1024;
const GROUPS_AT_ONCE: usize = 8;
/// A search is made for a shorter span of time if it meets more pairs than this for each fast shape, and a few besides.
const USUAL_MEETINGS: usize = 16;
const SPARE_MEETINGS: usize = 1024;
/// The shortest span, of which a step has this many.
const TICKS: u32 = 1 << 16;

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
                let shapes = [*shape, ShapeSlot::new(other)];
                if !courses.sweeps.are_heaped(shapes) {
                    courses.strike(shapes, span).into_iter().for_each(&mut visit);
                }
            });
        }
    }
}
