//! The soft step of one group, as a list of passes. The same code serves one worker and a whole team.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use rockslide_core::{Lanes, MAX_WIDTH, Wide, tuning};
use rockslide_jobs::{PerWorker, Team, Worker, chunks, pieces};

use crate::access::Rows;
use crate::graph::{Group, Schedule, Span};
use crate::integrate::{Chunk, Motion};
use crate::softness::Softness;
use crate::solver::Step;
use crate::{ContactKind, Findings, Kind, Params, Solve, Twist, contact, joint};

/// The most bodies that a worker claims at once.
const CHUNK_LEN: usize = 1024;

/// A pass over the constraints.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pass {
    /// Builds the rows, and applies last step's forces.
    Prepare,
    /// Solves with position errors, before the bodies move.
    Solve,
    /// Solves without them, after the bodies moved.
    Relax,
    /// Applies restitution.
    Bounce,
    /// Writes the results back. It moves no body.
    Store,
}

/// What follows from a group's substep rate.
pub(crate) struct Timing {
    pub substeps: u32,
    pub h: f32,
    pub inverse_h: f32,
    pub between_bodies: Softness,
    pub against_unmovable: Softness,
    /// The highest frequency of a row of a joint.
    pub joint_hertz: f32,
}

impl Timing {
    fn new<D: Solve>(params: &Params<D>, extra_substeps: u32) -> Self {
        let substeps = (params.substeps + extra_substeps).min(tuning::MAX_SUBSTEPS);
        // A step that moves nothing only passes the forces through, which any length does.
        let (substeps, h) = if params.dt > 0.0 { (substeps, params.dt / substeps as f32) } else { (0, 1.0) };
        // Stiffness follows the substeps, but a spring needs four of them a period to stay calm.
        let hertz = (params.contact_hertz * substeps as f32 / 4.0).at_most(0.25 / h);
        let spring = |hertz: f32| Softness::new(hertz, params.contact_damping_ratio, h);
        Self {
            substeps,
            h,
            inverse_h: 1.0 / h,
            between_bodies: spring(hertz),
            against_unmovable: spring(2.0 * hertz),
            joint_hertz: joint::rigid_hertz(h),
        }
    }
}

/// What a pass over the constraints works on.
pub(crate) struct Sweep<'a, D: Solve> {
    pub step: &'a Step<'a, D>,
    pub timing: &'a Timing,
    pub velocities: Rows<'a, D>,
    /// How far each body has moved and turned since the start of the step.
    pub travel: Rows<'a, D>,
    /// The velocities before the step.
    pub first_velocities: Rows<'a, D>,
    /// The velocity that outside forces add in a substep.
    pub gains: Rows<'a, D>,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
struct Line([f32; MAX_WIDTH]);

/// The memory that a group is solved in. Small groups reuse one per worker, which so stays in cache.
#[derive(Default)]
pub(crate) struct Arena {
    lines: Vec<Line>,
    bounds: Vec<u32>,
}

impl Arena {
    pub fn memory_bytes(&self) -> usize {
        self.lines.capacity() * size_of::<Line>()
    }
}

/// The floats that one constraint of a kind takes in lanes.
pub(crate) fn words<D: Solve>(kind: Kind) -> usize {
    match kind {
        Kind::Contact(kind) => contact::words::<D>(kind),
        Kind::Joint(kernel) => joint::words::<D>(kernel),
    }
}

struct GroupStep<'a, D: Solve, L: Lanes> {
    team: &'a Team,
    step: &'a Step<'a, D>,
    schedule: &'a Schedule,
    group: &'a Group,
    findings: &'a PerWorker<Findings>,
    timing: &'a Timing,
    motions: &'a mut [Motion<D, L>],
    /// The velocities, travel, first velocities and gains.
    rows: [&'a mut [Twist<D>]; 4],
    constraints: &'a mut [Line],
    /// Where each of the group's spans starts in `constraints`.
    bounds: &'a [u32],
}

/// Takes a group through the step.
pub(crate) fn solve_group<D: Solve, L: Lanes>(
    team: &Team,
    step: &Step<'_, D>,
    schedule: &Schedule,
    group: &Group,
    arena: &mut Arena,
    findings: &PerWorker<Findings>,
) {
    let spans = schedule.spans_of(group);
    let lines = &schedule.lines[spans.start..=spans.end];
    arena.bounds.clear();
    arena.bounds.extend(lines.iter().map(|line| line - lines[0]));
    // One more block of rows stays zero, and stands for every body at rest.
    let blocks = group.members.len().div_ceil(MAX_WIDTH) + 1;
    let (motion_lines, row_lines) = (blocks * Motion::<D>::LEN, blocks * Twist::<D>::LEN);
    let needed = motion_lines + 4 * row_lines + arena.bounds[spans.len()] as usize;
    if arena.lines.len() < needed {
        // Nothing in it outlives a step, so free it first rather than copy it.
        arena.lines = Vec::new();
        arena.lines.resize(needed + needed / 8, Line::zeroed());
    }
    let (motions, mut constraints) = arena.lines.split_at_mut(motion_lines);
    let rows = [(); 4].map(|()| {
        let rows = constraints.split_off_mut(..row_lines).unwrap_or_default();
        rows[row_lines - Twist::<D>::LEN..].fill(Line::zeroed());
        bytemuck::cast_slice_mut(rows)
    });
    let (timing, motions) =
        (&Timing::new(step.params, group.extra_substeps), bytemuck::cast_slice_mut(motions));
    let bounds = &arena.bounds;
    GroupStep::<D, L> { team, step, schedule, group, findings, timing, motions, rows, constraints, bounds }
        .run();
}

impl<D: Solve, L: Lanes> GroupStep<'_, D, L> {
    fn run(mut self) {
        let (step, timing, findings) = (self.step, self.timing, self.findings);
        self.bodies(
            #[inline(always)]
            |chunk, _| chunk.load(step, timing),
        );
        self.constraints(Pass::Prepare);
        for substep in 0..timing.substeps {
            if substep > 0 {
                self.bodies(
                    #[inline(always)]
                    |chunk, _| chunk.accelerate(step, timing),
                );
            }
            self.constraints(Pass::Solve);
            self.bodies(
                #[inline(always)]
                |chunk, _| chunk.drift(timing),
            );
            self.constraints(Pass::Relax);
        }
        self.constraints(Pass::Bounce);
        self.constraints(Pass::Store);
        if timing.substeps > 0 {
            self.bodies(
                #[inline(always)]
                |chunk, worker| chunk.finish(step, &mut findings.get(worker).fast_bodies),
            );
        }
    }

    fn bodies(&mut self, pass: impl Fn(Chunk<'_, D, L>, &Worker) + Sync) {
        let (members, dynamic) =
            (&self.schedule.partition.members[self.group.members.clone()], self.group.dynamic);
        let workers = self.team.workers();
        let shares = members.len().div_ceil(CHUNK_LEN * workers) * workers;
        let len = members.len().div_ceil(shares.max(1)).max(CHUNK_LEN / 4).next_multiple_of(MAX_WIDTH);
        let padded = members.len().next_multiple_of(MAX_WIDTH);
        let [velocities, travel, first_velocities, gains] =
            self.rows.each_mut().map(|rows| chunks(&mut rows[..padded], len));
        let parts = (chunks(self.motions, len / L::WIDTH), velocities, travel, first_velocities, gains);
        self.team.for_each_part(
            parts,
            |index, (motions, velocities, travel, first_velocities, gains), worker| {
                let start = index * len;
                let (members, dynamic) =
                    (&members[start..members.len().min(start + len)], dynamic.saturating_sub(start));
                let chunk = Chunk { members, dynamic, motions, velocities, travel, first_velocities, gains };
                L::enter(
                    #[inline(always)]
                    || pass(chunk, worker),
                );
            },
        );
    }

    fn constraints(&mut self, pass: Pass) {
        let (schedule, findings, dynamic) = (self.schedule, self.findings, self.group.dynamic);
        let [velocities, travel, first_velocities, gains] =
            self.rows.each_mut().map(|rows| Rows::new(rows, dynamic));
        let sweep =
            Sweep { step: self.step, timing: self.timing, velocities, travel, first_velocities, gains };
        let all = schedule.spans_of(self.group);
        let mut run_stage = |spans: Range<usize>, parallel: bool| {
            let bounds = &self.bounds[spans.start - all.start..=spans.end - all.start];
            let spans = &schedule.spans[spans];
            if pass == Pass::Bounce && !spans.iter().any(|span| may_bounce(span.kind)) {
                return;
            }
            let run = |index: usize, lines: &mut [Line], worker: &Worker| {
                let mut findings = (pass == Pass::Store).then(|| findings.get(worker));
                let span = &spans[index];
                let run = if span.one_by_one { run_span::<D, f32> } else { run_span::<D, L> };
                run(
                    pass,
                    span,
                    schedule,
                    lines,
                    &sweep,
                    findings.as_deref_mut().unwrap_or(&mut Findings::default()),
                );
            };
            if parallel {
                self.team.for_each_part(pieces(self.constraints, bounds), run);
            } else {
                self.team.alone().for_each_part(pieces(self.constraints, bounds), run);
            }
        };
        if pass == Pass::Store {
            run_stage(all.clone(), true);
        } else {
            for stage in &schedule.stages[self.group.stages.clone()] {
                run_stage(stage.spans.clone(), stage.parallel);
            }
        }
    }
}

fn may_bounce(kind: Kind) -> bool {
    matches!(kind, Kind::Contact(ContactKind { watches_impacts: true, .. }))
}

fn run_span<D: Solve, L: Lanes>(
    pass: Pass,
    span: &Span,
    schedule: &Schedule,
    lines: &mut [Line],
    sweep: &Sweep<'_, D>,
    findings: &mut Findings,
) {
    let (entries, registers) = (&schedule.entries[span.entries.clone()], bytemuck::cast_slice_mut(lines));
    match span.kind {
        Kind::Contact(kind) => {
            contact::run_pass::<D, L>(pass, kind, entries, registers, sweep, &mut findings.contacts)
        }
        Kind::Joint(kernel) => {
            joint::run_pass::<D, L>(pass, kernel, entries, registers, sweep, &mut findings.broken_joints)
        }
    }
}
