//! The rigid world's phases of a step. `crate::step` has their order.

mod additions;
mod advance;
mod aim;
mod authority;
mod continuous;
mod courses;
mod encounters;
mod flights;
mod paths;
mod report;
mod solve;
mod tidy;
mod watched;

pub(super) use additions::Additions;
use rockslide_core::{Bits64, Random, Simd};
use rockslide_jobs::Team;
use rockslide_solver::{Params, Solver, Twist};

use super::hooks::{Agenda, HookDispatcher};
use super::pair::{NarrowPhase, PairScratch};
use super::sensor::SensorScratch;
use super::sleep::SleepScratch;
use super::{Rigid, RigidEvents};
use crate::space::Space;
use crate::store::heap::{Heap, heap};

/// The memory that the phases reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct RigidScratch<D: Space> {
    pairs: PairScratch<D>,
    tidying: tidy::Tidying,
    narrow_phase: NarrowPhase<D>,
    solver: Solver<D>,
    /// The workers that the solver's plan was made for.
    planned_workers: usize,
    /// How far each awake body moves in this step.
    pub(super) delta_poses: Vec<Twist<D>>,
    pub(super) additions: Additions<D>,
    reporter: report::Reporter,
    continuous: continuous::Continuous<D>,
    advance: advance::Advance<D>,
    sleep: SleepScratch<D>,
    agenda: Agenda,
    crossings: watched::Crossings,
    sensors: SensorScratch,
}

heap!(RigidScratch<D> {
    pairs tidying narrow_phase planned_workers delta_poses additions reporter continuous advance sleep agenda crossings sensors
} uncounted { solver });

impl<D: Space> RigidScratch<D> {
    /// For tests: has the solver cut up its work in an arbitrary way.
    pub fn regroup(&mut self, random: &mut Random) {
        self.solver.regroup(random);
    }

    /// All but the few buffers whose size does not follow that of the world.
    pub fn bytes(&mut self) -> usize {
        self.solver.memory_bytes() + self.heap_bytes()
    }
}

/// What each phase works with, beside the state.
pub(crate) struct StepContext<'a, 'hooks, D: Space> {
    pub team: &'a Team,
    pub params: &'a Params<D>,
    pub scratch: &'a mut RigidScratch<D>,
    pub hooks: &'a mut HookDispatcher<'hooks, D>,
    pub events: &'a mut RigidEvents<D>,
}

impl<D: Space> Rigid<D> {
    /// The solver's settings for a step of this length, which it remembers.
    pub fn params_for_step(&mut self, simd: Simd, dt: f32) -> Params<D> {
        let params = self.settings.params(simd, dt, self.smoothed_dt);
        self.smoothed_dt = params.smoothed_dt;
        params
    }

    pub fn begin_step(&mut self, context: &mut StepContext<'_, '_, D>) {
        self.steps = Bits64::new(self.steps.get() + 1);
        context.events.begin(self.steps.get());
        context.scratch.additions.begin_step();
        self.close_field_gaps();
        self.adjacency.forget();
        self.woken_layers = 0;
    }

    /// Brings the pairs up to date with the edits since the last step.
    pub fn apply_marks(&mut self, StepContext { team, scratch, .. }: &mut StepContext<'_, '_, D>) {
        self.review_sensors(&mut scratch.sensors);
        self.pair_edited_shapes(team, &mut scratch.pairs);
        scratch.tidying.run(self, team, &mut scratch.solver);
    }

    /// The narrow phase, between the two hooks.
    pub fn collide(&mut self, StepContext { team, params, scratch, hooks, .. }: &mut StepContext<'_, '_, D>) {
        self.screen_pairs(hooks, &mut scratch.agenda);
        scratch.narrow_phase.run(self, team, params);
        self.pre_solve(team, hooks, &mut scratch.agenda);
        scratch.sleep.frontier.advance(self, team);
    }

    /// Turns what the solver found into events.
    pub fn report(&mut self, StepContext { team, params, scratch, events, .. }: &mut StepContext<'_, '_, D>) {
        let findings = scratch.solver.findings();
        scratch.reporter.run(self, team, &findings.contacts, events);
        self.report_strains(params.dt, events);
        self.report_broken_joints(&findings.broken_joints, events);
    }

    /// Continuous collision, and the sensors that fast bodies cross.
    pub fn sweep(&mut self, StepContext { team, params, scratch, hooks, .. }: &mut StepContext<'_, '_, D>) {
        scratch.continuous.run(self, team, params, &mut scratch.solver, &mut scratch.delta_poses, hooks);
        scratch.crossings.run(self, team, &scratch.solver.findings().fast_bodies, &scratch.delta_poses);
    }

    /// Moves the bodies, and the fat boxes that their shapes have left.
    pub fn advance(
        &mut self,
        StepContext { team, params, scratch, events, .. }: &mut StepContext<'_, '_, D>,
    ) {
        scratch.advance.run(self, team, params, &scratch.delta_poses, events);
        // A slow motor is still at work.
        for &joint in &scratch.solver.findings().running_joints {
            let bodies = self.joints.awake.bodies[joint as usize];
            for row in bodies.map(|body| self.bodies.row(body)).into_iter().flatten() {
                self.bodies.awake.still_times[row] = 0.0;
            }
        }
    }

    /// The broad phase, for the fat boxes that moved.
    pub fn find_pairs(&mut self, StepContext { team, scratch, .. }: &mut StepContext<'_, '_, D>) {
        self.pair_moved_shapes(team, scratch.advance.moves(), &mut scratch.pairs);
    }

    pub fn update_sensors(
        &mut self,
        StepContext { team, scratch, hooks, events, .. }: &mut StepContext<'_, '_, D>,
    ) {
        self.sense(team, hooks, &mut scratch.sensors, events);
    }

    /// Takes lost bodies, broken joints and resting islands out of the awake tables.
    pub fn sleep(&mut self, StepContext { team, params, scratch, events, .. }: &mut StepContext<'_, '_, D>) {
        // A touch that sleep finds over may have begun in this step, so its end waits for the next.
        events.ended.append(&mut self.pending.partings);
        let is_edited =
            scratch.advance.disable_lost_bodies(self, &scratch.solver.findings().lost_bodies, events)
                | self.remove_broken_joints(events);
        if !is_edited && params.dt > 0.0 {
            self.sleep_resting_islands(
                team,
                (&mut scratch.solver, &scratch.additions),
                &mut scratch.sleep,
                events,
            );
        }
        scratch.reporter.unsupported.iter().for_each(|&body| self.rouse(body));
    }
}
