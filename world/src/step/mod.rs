//! The step, as a list of phases.

mod advance;
mod continuous;
mod mend;
mod profile;
mod report;
mod solve;
mod tidy;
mod watched;

use rockslide_jobs::{Graph, Task, Team};
use rockslide_solver::{Params, Solver, Twist};

use advance::Advance;
use continuous::Continuous;
pub use profile::Profile;
pub(crate) use tidy::Reordering;
use tidy::Tidying;

use crate::hooks::{Agenda, Referee};
use crate::pair::{NarrowPhase, PairScratch};
use crate::sleep::SleepScratch;
use crate::state::State;
use crate::{EventLog, Space};

const VOXELS: usize = 0;
const CHARACTERS: usize = 1;
const VEHICLES: usize = 2;
const EDITS: usize = 3;
const COLLIDE: usize = 4;
const PLAN: usize = 5;
const WATER: usize = 6;
const SOLVE: usize = 7;
const EVENTS: usize = 8;
const CONTINUOUS: usize = 9;
const SOFT: usize = 10;
const ADVANCE: usize = 11;
const PAIRS: usize = 12;
const SLEEP: usize = 13;
const PHASES: usize = 14;

static STEP: Graph<PHASES> = Graph::new([
    Task { name: "voxels", after: &[] },
    Task { name: "characters", after: &[VOXELS] },
    Task { name: "vehicles", after: &[CHARACTERS] },
    Task { name: "edits", after: &[VEHICLES] },
    Task { name: "collide", after: &[EDITS] },
    Task { name: "plan", after: &[COLLIDE] },
    Task { name: "water", after: &[PLAN] },
    Task { name: "solve", after: &[WATER] },
    Task { name: "events", after: &[SOLVE] },
    Task { name: "continuous", after: &[SOLVE] },
    Task { name: "soft bodies", after: &[CONTINUOUS] },
    Task { name: "advance", after: &[EVENTS, SOFT] },
    Task { name: "pairs", after: &[ADVANCE] },
    Task { name: "sleep", after: &[PAIRS] },
]);

/// The memory that steps reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct Scratch<D: Space> {
    /// Whether the coming step is known not to be crowded.
    pub has_room: bool,
    pairs: PairScratch<D>,
    tidying: Tidying,
    narrow_phase: NarrowPhase<D>,
    solver: Solver<D>,
    /// The workers that the solver's plan was made for.
    planned_workers: usize,
    /// How far each awake body moves in this step.
    travel: Vec<Twist<D>>,
    reporter: report::Reporter,
    continuous: Continuous<D>,
    water: crate::water::Flow<D>,
    advance: Advance<D>,
    sleep: SleepScratch,
    pub characters: crate::character::CharacterScratch<D>,
    wheel_loads: Vec<Twist<D>>,
    soft: crate::soft::SoftScratch<D>,
    agenda: Agenda,
    crossings: watched::Crossings,
    sensors: crate::sensor::SensorScratch,
}

crate::memory::heap!(Scratch<D> { pairs tidying narrow_phase travel continuous advance sleep sensors characters wheel_loads soft });

impl<D: Space> Scratch<D> {
    /// All but the few buffers whose size does not follow that of the world.
    pub fn bytes(&mut self) -> usize {
        self.solver.memory_bytes() + crate::memory::Heap::heap_bytes(self)
    }
}

impl<D: Space> State<D> {
    pub fn step(
        &mut self,
        team: &Team,
        params: &Params<D>,
        scratch: &mut Scratch<D>,
        referee: &mut Referee<'_, D>,
        log: &mut EventLog<D>,
    ) -> Profile {
        let run = STEP.start(team);
        self.begin_step(log);
        run.task(VOXELS, || self.shed_fragments(log));
        run.task(CHARACTERS, || self.prepare_characters(params.dt, &mut scratch.characters));
        run.task(VEHICLES, || self.drive_vehicles(team, params.dt, &mut scratch.wheel_loads));
        run.task(EDITS, || {
            self.begin_soft_bodies(params.dt, &mut scratch.soft);
            self.review_sensors(&mut scratch.sensors);
            self.pair_edited_shapes(team, &mut scratch.pairs);
            scratch.tidying.run(self, team, &mut scratch.solver);
        });
        run.task(COLLIDE, || {
            self.screen_pairs(referee, &mut scratch.agenda);
            scratch.narrow_phase.run(self, team, params.simd);
            self.pre_solve(team, referee, &mut scratch.agenda);
        });
        run.task(PLAN, || self.plan(team, scratch));
        run.task(WATER, || scratch.water.run(self, team, params));
        run.task(SOLVE, || self.solve(team, params, scratch));
        let Scratch { pairs, solver, travel, continuous, advance, sleep, crossings, sensors, .. } = scratch;
        run.task(EVENTS, || {
            scratch.reporter.run(self, team, &solver.findings().contacts, log);
            self.report_broken_joints(&solver.findings().broken_joints, log);
        });
        run.task(CONTINUOUS, || {
            continuous.run(self, team, params, solver.findings(), travel, referee);
            crossings.run(self, team, &solver.findings().fast_bodies, travel);
        });
        run.task(SOFT, || self.solve_soft_bodies(team, params, travel, &mut scratch.soft));
        run.task(CHARACTERS, || self.carry_characters(team, &mut scratch.characters, travel));
        run.task(ADVANCE, || {
            advance.run(self, team, params, travel, log);
            solver.steady_whipped_bodies(&mut self.bodies.awake.masses);
        });
        run.task(PAIRS, || self.pair_moved_shapes(team, advance.moves(), pairs));
        run.task(EVENTS, || self.sense(team, referee, sensors, log));
        // A touch that sleep finds over may have begun in this step, so its end waits for the next.
        log.ended.append(&mut self.owed.partings);
        run.task(SLEEP, || {
            let is_edited = advance.disable_lost_bodies(self, log) | self.remove_broken_joints(log);
            if !is_edited && params.dt > 0.0 {
                self.sleep_resting_islands(team, solver, sleep, log);
            }
            self.end_soft_bodies(params.dt, &mut scratch.soft);
        });
        Profile::new(run.finish())
    }

    fn begin_step(&mut self, log: &mut EventLog<D>) {
        self.steps = rockslide_core::Bits64::new(self.steps.get() + 1);
        log.begin(self.steps.get());
    }
}

/// The first `count` of some reusable lists, one for each block of a stage.
pub(crate) fn lists_for<T: Default>(lists: &mut Vec<T>, count: usize) -> &mut [T] {
    if lists.len() < count {
        lists.resize_with(count, T::default);
    }
    &mut lists[..count]
}
