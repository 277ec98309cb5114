//! The soft step of one group, as a list of passes. The same code serves one worker and a whole team.

use std::marker::PhantomData;
use std::ops::Range;
use std::sync::atomic::AtomicBool;

use bytemuck::Zeroable;
use rockslide_core::{Lanes, MAX_WIDTH, Wide};
use rockslide_jobs::{PerWorker, Team, Worker, pieces};

use crate::access::{Rows, SPARE_ROWS};
use crate::arena::{Arena, Line};
use crate::assembly::Batches;
use crate::graph::{Entry, Group, STAGES, Schedule, Sharing, Tile};
use crate::integrate::{Chunk, Integrator};
use crate::solver::Step;
use crate::timing::Timing;
use crate::tuning::{IMPACT_ITERATIONS, MAX_IMPACT_WAVES};
use crate::{ContactKind, Findings, Kind, Solve, Twist, contact, fan, net, wheel};

/// A pass over the constraints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Builds the rows, and applies last step's forces.
    Prepare,
    /// Solves with position errors, before the bodies move.
    Solve,
    /// Solves without them, after the bodies moved.
    Relax,
    /// One part of a wave of impacts.
    Restitution(Wave),
    /// Writes the results back. It moves no body.
    Store,
}

impl Pass {
    pub fn moves_bodies(self) -> bool {
        !matches!(self, Self::Store | Self::Restitution(Wave::Find { .. }))
    }
}

/// The parts of a wave of impacts, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wave {
    /// Picks the points that hit. It moves no body.
    Find { is_first: bool },
    /// Stops them. It is repeated.
    Compress,
    /// Throws them back.
    Expand,
    /// Settles their friction, and counts the impulses.
    Finish,
}

/// What the waves of impacts work on.
#[derive(Clone, Copy)]
pub(crate) struct Impacts<'a, D: Solve> {
    /// The velocities at the start of the substep, with no warm start in them.
    pub velocities: Rows<'a, D>,
    /// Set if a point hits.
    pub found: &'a AtomicBool,
    /// Slower impacts do not bounce.
    pub threshold: f32,
    pub inverse_h: f32,
}

/// What a pass over the constraints works on.
pub(crate) struct Context<'a, D: Solve> {
    pub step: &'a Step<'a, D>,
    pub timing: &'a Timing,
    pub substep: u32,
    /// From the start of the substep to the end of the step.
    pub time_left: f32,
    pub velocities: Rows<'a, D>,
    /// How far each body has moved and turned since the start of the step.
    pub delta_pose: Rows<'a, D>,
    /// The velocities before the step.
    pub first_velocities: Rows<'a, D>,
    /// There if any contact may bounce.
    pub impacts: Option<Impacts<'a, D>>,
    /// In a [fan](fan): the copies of the first body, which share its mass. Otherwise one.
    pub shares: f32,
    /// Whether the group is too large for a core's own cache.
    pub is_streamed: bool,
}

/// The floats that one constraint of a kind takes in lanes.
pub(crate) fn words<D: Solve>(kind: Kind) -> usize {
    match kind {
        Kind::Contact(kind) => contact::words::<D>(kind),
        Kind::Joint(kernel) => net::words::<D>(kernel),
        Kind::Wheel => wheel::words::<D>(),
    }
}

struct GroupStep<'a, D: Solve, L: Lanes> {
    team: &'a Team,
    step: &'a Step<'a, D>,
    schedule: &'a Schedule,
    group: &'a Group,
    findings: &'a PerWorker<Findings>,
    timing: &'a Timing,
    tiles: &'a [Tile],
    /// The velocities, delta poses, first velocities and arrivals.
    rows: [&'a mut [Twist<D>]; 4],
    /// Those that come before the members' in each.
    spares: usize,
    /// For each tile: its constraints in lanes, then the motions of its bodies.
    lines: &'a mut [Line],
    tile_lines: &'a [u32],
    tile_rows: &'a [u32],
    tile_arrivals: &'a [u32],
    batches: &'a mut Batches,
    substep: u32,
    found_impact: AtomicBool,
    lanes: PhantomData<L>,
}

/// Takes a group through one of its intervals, or through the step if it has none.
pub(crate) fn solve_group<D: Solve, L: Lanes>(
    team: &Team,
    step: &Step<'_, D>,
    schedule: &Schedule,
    (number, interval): (usize, u32),
    arena: &mut Arena,
    findings: &PerWorker<Findings>,
) {
    let group = &schedule.partition.groups[number];
    let tiles = &schedule.tiles[group.tiles.clone()];
    let bounces = tiles.iter().flat_map(|tile| tile.spans(0..STAGES)).any(|span| may_bounce(span.kind));
    let (mut line, mut row) = (0, 0);
    for bounds in [&mut arena.tile_lines, &mut arena.tile_rows, &mut arena.tile_arrivals] {
        bounds.clear();
        bounds.push(0);
    }
    for tile in tiles {
        let blocks = tile.members.len().div_ceil(MAX_WIDTH);
        line += tile.lines() + blocks * Integrator::<D>::LEN;
        row += blocks * MAX_WIDTH;
        arena.tile_lines.push(line as u32);
        arena.tile_rows.push(row as u32);
        arena.tile_arrivals.push(if bounces { row as u32 } else { 0 });
    }
    let has_fans = tiles[0].spans(0..1).iter().any(|span| span.sharing == Sharing::Hub);
    let spares = if has_fans { SPARE_ROWS } else { 0 };
    // One more block of rows stays zero, and stands for every body at rest.
    let row_lines = ((spares + row) / MAX_WIDTH + 1) * Twist::<D>::LEN;
    let Arena { memory, tile_lines, tile_rows, tile_arrivals, batches } = arena;
    if interval == 0 {
        batches.lay_out::<D, L>(number, tiles.iter().zip(tile_lines.iter().copied()), schedule, step);
    }
    let lens = [row_lines, row_lines, row_lines, if bounces { row_lines } else { 0 }];
    let mut lines = memory.lines(lens.iter().sum::<usize>() + line);
    let rows = lens.map(|len| {
        let rows = lines.split_off_mut(..len).unwrap_or_default();
        rows[len.saturating_sub(Twist::<D>::LEN)..].fill(Line::zeroed());
        bytemuck::cast_slice_mut(rows)
    });
    let (timing, lanes) = (&Timing::new(step.params, group.rate), PhantomData::<L>);
    GroupStep {
        team,
        step,
        schedule,
        group,
        findings,
        timing,
        tiles,
        rows,
        spares,
        lines,
        tile_lines,
        tile_rows,
        tile_arrivals,
        batches,
        substep: 0,
        found_impact: AtomicBool::new(false),
        lanes,
    }
    .run(interval);
}

impl<D: Solve, L: Lanes> GroupStep<'_, D, L> {
    fn run(mut self, interval: u32) {
        let (step, timing, findings) = (self.step, self.timing, self.findings);
        let len = timing.substeps / self.group.rate.intervals.max(1);
        if interval == 0 {
            self.bodies(
                #[inline(always)]
                |chunk, _| chunk.load(step, timing),
            );
            self.constraints(Pass::Prepare);
        }
        for substep in interval * len..(interval + 1) * len {
            self.substep = substep;
            if substep > 0 {
                self.bodies(
                    #[inline(always)]
                    |chunk, _| chunk.integrate_velocities(step, timing),
                );
            }
            if !self.rows[3].is_empty() {
                self.bounce();
            }
            self.constraints(Pass::Solve);
            self.bodies(
                #[inline(always)]
                |chunk, _| chunk.integrate_positions(timing),
            );
            self.constraints(Pass::Relax);
        }
        if interval + 1 < self.group.rate.intervals {
            return self.bodies(
                #[inline(always)]
                |chunk, _| chunk.publish(step),
            );
        }
        self.constraints(Pass::Store);
        if timing.substeps > 0 {
            self.bodies(
                #[inline(always)]
                |chunk, worker| chunk.finish(step, &mut findings.get(worker)),
            );
        }
    }

    /// Runs waves of impacts while there are any. A wave changes no bit of an island in which nothing hits, so it
    /// does not matter which islands share the group.
    fn bounce(&mut self) {
        let (step, timing, mut bounced) = (self.step, self.timing, false);
        for number in 0..MAX_IMPACT_WAVES {
            self.constraints(Pass::Restitution(Wave::Find { is_first: number == 0 }));
            if !std::mem::take(self.found_impact.get_mut()) {
                break;
            }
            bounced = true;
            for wave in [Wave::Compress; IMPACT_ITERATIONS].into_iter().chain([Wave::Expand, Wave::Finish]) {
                self.constraints(Pass::Restitution(wave));
            }
        }
        if bounced {
            self.bodies(
                #[inline(always)]
                |chunk, _| chunk.take_bounces(step, timing),
            );
        }
    }

    fn bodies(&mut self, pass: impl Fn(Chunk<'_, D, L>, &Worker) + Sync) {
        let (tiles, group) = (self.tiles, self.group);
        let members = &self.schedule.partition.members[group.members.clone()];
        let pushes = if group.rate.intervals > 0 { self.step.pushes } else { &[] };
        let [velocities, delta_pose, first_velocities, arrivals] =
            self.rows.each_mut().map(|rows| rows.get_mut(self.spares..).unwrap_or_default());
        let [velocities, delta_pose, first_velocities] =
            [velocities, delta_pose, first_velocities].map(|rows| pieces(rows, self.tile_rows));
        let arrivals = pieces(arrivals, self.tile_arrivals);
        let parts = (pieces(self.lines, self.tile_lines), velocities, delta_pose, first_velocities, arrivals);
        self.team.for_each_part(
            parts,
            |index, (lines, velocities, delta_pose, first_velocities, arrivals), worker| {
                let tile = &tiles[index];
                let (members, dynamic) =
                    (&members[tile.members.clone()], group.dynamic.saturating_sub(tile.members.start));
                let integrators = bytemuck::cast_slice_mut(&mut lines[tile.lines()..]);
                let chunk = Chunk {
                    members,
                    dynamic,
                    pushes,
                    integrators,
                    velocities,
                    delta_pose,
                    first_velocities,
                    arrivals,
                };
                L::enter(
                    #[inline(always)]
                    || pass(chunk, worker),
                );
            },
        );
    }

    fn constraints(&mut self, pass: Pass) {
        let (schedule, tiles, findings) = (self.schedule, self.tiles, self.findings);
        let [velocities, delta_pose, first_velocities, arrivals] = &mut self.rows;
        let [velocities, delta_pose, first_velocities] = [velocities, delta_pose, first_velocities]
            .map(|rows| Rows::with_spares(rows, self.spares, self.group.dynamic));
        let impacts = (!arrivals.is_empty()).then(|| Impacts {
            velocities: Rows::with_spares(arrivals, self.spares, self.group.dynamic),
            found: &self.found_impact,
            threshold: self.step.params.bounce_threshold,
            inverse_h: self.timing.inverse_h,
        });
        let context = Context {
            step: self.step,
            timing: self.timing,
            substep: self.substep,
            time_left: (self.timing.substeps - self.substep) as f32 * self.timing.h,
            velocities,
            delta_pose,
            first_velocities,
            impacts,
            shares: 1.0,
            is_streamed: size_of_val(self.lines) > schedule.grouping.cached_bytes,
        };
        let mut run_stages = |team: &Team, stages: Range<usize>| {
            team.for_each_part(pieces(self.lines, self.tile_lines), |index, lines, worker| {
                let (tile, unused) = (&tiles[index], &mut Findings::default());
                let mut findings = (pass == Pass::Store).then(|| findings.get(worker));
                for span in tile.spans(stages.clone()) {
                    let entries = &schedule.entries[tile.entries.clone()][span.entries.clone()];
                    let (lines, findings) =
                        (&mut lines[span.lines.clone()], findings.as_deref_mut().unwrap_or(unused));
                    match span.sharing {
                        Sharing::None => {
                            run_span::<D, L>(pass, span.kind, entries, lines, &context, findings)
                        }
                        Sharing::Any => {
                            run_span::<D, f32>(pass, span.kind, entries, lines, &context, findings)
                        }
                        Sharing::Hub => fan::run_pass(pass, entries, &context, |entries, context| {
                            run_span::<D, L>(pass, span.kind, entries, lines, context, findings);
                        }),
                    }
                }
            });
        };
        if !pass.moves_bodies() || tiles.len() == 1 {
            run_stages(self.team, 0..STAGES);
        } else {
            let alone = self.team.alone();
            for stage in &schedule.stages[self.group.stages.clone()] {
                run_stages(if stage.parallel { self.team } else { &alone }, stage.number..stage.number + 1);
            }
        }
        let floats = bytemuck::cast_slice_mut(self.lines);
        self.batches.run_pass::<D, L>(pass, (self.team, &schedule.partition), floats, &context, findings);
    }
}

fn may_bounce(kind: Kind) -> bool {
    matches!(kind, Kind::Contact(ContactKind { watches_impacts: true, .. }))
}

fn run_span<D: Solve, L: Lanes>(
    pass: Pass,
    kind: Kind,
    entries: &[Entry],
    lines: &mut [Line],
    context: &Context<'_, D>,
    findings: &mut Findings,
) {
    let registers = bytemuck::cast_slice_mut(lines);
    match kind {
        Kind::Contact(kind) => contact::run_pass::<D, L>(pass, kind, entries, registers, context, findings),
        Kind::Joint(kernel) => net::run_pass::<D, L>(pass, kernel, entries, registers, context, findings),
        Kind::Wheel => wheel::run_pass::<D, L>(pass, entries, registers, context),
    }
}
