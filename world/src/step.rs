//! The step, as a table of contents.

use std::time::Duration;

use rockslide_jobs::{Graph, Task, TaskTime, Team};
use rockslide_solver::Params;

use crate::rigid::{HookDispatcher, Rigid, RigidEvents, RigidScratch, StepContext};
use crate::space::Space;
use crate::state::State;
use crate::store::cloneable;
use crate::systems::{self, SystemEvents, SystemScratch, SystemStep};

impl<D: Space> State<D> {
    pub fn step(
        &mut self,
        (team, params): (&Team, &Params<D>),
        scratch: &mut Scratch<D>,
        hooks: &mut HookDispatcher<'_, D>,
        log: &mut EventLog<D>,
    ) -> Profile {
        let (Self { rigid, systems }, run) = (self, PHASES.start(team));
        let context =
            &mut StepContext { team, params, scratch: &mut scratch.rigid, hooks, events: &mut log.rigid };
        let mut systems = SystemStep::new(systems, &run, &mut scratch.systems, &mut log.systems);

        rigid.begin_step(context);
        systems.before_collide(rigid, context);
        run.task(EDITS, || rigid.apply_marks(context));
        systems.after_edits(rigid);
        run.task(COLLIDE, || rigid.collide(context));
        systems.before_plan(rigid, context);
        run.task(PLAN, || rigid.plan(context));
        systems.before_solve(rigid, context);
        for interval in Rigid::intervals(context) {
            systems.before_interval(rigid, context, interval);
            if let Some(mut trees) = rigid.lend_worn_trees() {
                let rebuild = || trees.maintain(&Team::inline());
                run.overlap((TREES, rebuild), (SOLVE, || rigid.solve(context, interval)));
                rigid.take_back_trees(trees);
            } else {
                run.task(SOLVE, || rigid.solve(context, interval));
            }
        }
        systems.after_solve(rigid, context);
        run.task(EVENTS, || rigid.report(context));
        run.task(CONTINUOUS, || rigid.sweep(context));
        systems.before_advance(rigid, context);
        run.task(ADVANCE, || rigid.advance(context));
        run.task(PAIRS, || rigid.find_pairs(context));
        systems.before_sensors(rigid, context);
        run.task(SENSORS, || rigid.update_sensors(context));
        run.task(SLEEP, || rigid.sleep(context));
        systems.after_sleep(rigid, context);
        Profile { times: run.finish() }
    }
}

// Each system is one task, however many points of the step it acts at. Those come first.
const EDITS: usize = systems::NAMES.len();
const COLLIDE: usize = EDITS + 1;
const PLAN: usize = EDITS + 2;
const SOLVE: usize = EDITS + 3;
const TREES: usize = EDITS + 4;
const EVENTS: usize = EDITS + 5;
const CONTINUOUS: usize = EDITS + 6;
const ADVANCE: usize = EDITS + 7;
const PAIRS: usize = EDITS + 8;
const SENSORS: usize = EDITS + 9;
const SLEEP: usize = EDITS + 10;
const TASKS: usize = SLEEP + 1;

static PHASES: Graph<TASKS> = {
    let mut tasks = [Task { name: "", after: &[] }; TASKS];
    let mut system = 0;
    while system < EDITS {
        tasks[system].name = systems::NAMES[system];
        system += 1;
    }
    tasks[EDITS] = Task { name: "edits", after: &[] };
    tasks[COLLIDE] = Task { name: "collide", after: &[EDITS] };
    tasks[PLAN] = Task { name: "plan", after: &[COLLIDE] };
    tasks[SOLVE] = Task { name: "solve", after: &[PLAN] };
    tasks[TREES] = Task { name: "trees", after: &[COLLIDE] };
    tasks[EVENTS] = Task { name: "events", after: &[SOLVE] };
    tasks[CONTINUOUS] = Task { name: "continuous", after: &[SOLVE] };
    tasks[ADVANCE] = Task { name: "advance", after: &[EVENTS, CONTINUOUS] };
    tasks[PAIRS] = Task { name: "pairs", after: &[ADVANCE] };
    tasks[SENSORS] = Task { name: "sensors", after: &[PAIRS] };
    tasks[SLEEP] = Task { name: "sleep", after: &[SENSORS] };
    Graph::new(tasks)
};

/// The memory that steps reuse. Nothing in it steers a result.
#[derive(Default)]
pub(crate) struct Scratch<D: Space> {
    pub rigid: RigidScratch<D>,
    pub systems: SystemScratch<D>,
}

cloneable! {
    /// The events of one step.
    pub struct EventLog<D> {
        /// Those of bodies, shapes and joints.
        pub rigid: RigidEvents<D>,
        /// Those of the game systems.
        pub systems: SystemEvents<D>,
    }
}

impl<D: Space> EventLog<D> {
    /// Empties every list.
    pub fn clear(&mut self, step: u64) {
        self.rigid.clear(step);
        self.systems.clear();
    }
}

/// The time that each phase of the last step took. All are zero on the web, which has no clock here.
#[derive(Clone, Copy, Debug, Default)]
pub struct Profile {
    times: [TaskTime; TASKS],
}

impl Profile {
    /// The time of the whole step.
    pub fn total(&self) -> Duration {
        self.times.iter().map(|time| time.total).sum()
    }

    /// The part of the total that more threads cannot shorten.
    pub fn serial(&self) -> Duration {
        self.times.iter().map(|time| time.total.saturating_sub(time.parallel)).sum()
    }

    /// The name and time of each game system, and then of each phase in order. Names may change between releases.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, Duration)> + use<> {
        PHASES.tasks().iter().zip(self.times).map(|(task, time)| (task.name, time.total))
    }
}
