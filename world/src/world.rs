//! A world: its state, and the machinery that steps it.

use std::sync::atomic::{AtomicU64, Ordering};

use rockslide_core::error::{check_range, limit};
use rockslide_core::{BodyId, Error, Handle, ShapeId, Simd, StateHash, tuning};
use rockslide_jobs::Jobs;
use rockslide_solver::ForceField;

use crate::hooks::{Hooks, Referee};
use crate::journal::{Recorder, Witness};
use crate::query::Spill;
use crate::state::{Slots, State};
use crate::step::Scratch;
use crate::{BodyView, Counters, Edit, EventLog, FieldId, Profile, Rules, ShapeView, Space};

/// With less awake or edited than this, waking other threads costs more than it saves.
const WORTH_THREADS: usize = 384;
const MAX_THREADS: usize = 1024;

/// A world of dimension `D`.
pub struct World<D: Space> {
    pub(crate) state: State<D>,
    pub(crate) jobs: Jobs,
    simd: Simd,
    scratch: Scratch<D>,
    /// The ids that the last edit made.
    made: Vec<Handle>,
    profile: Profile,
    misuse: AtomicU64,
    pub(crate) spill: Spill,
    pub(crate) contact_index: crate::inspect::ContactIndex,
    pub(crate) recorder: Option<Box<Recorder>>,
    /// The figures of it that steps measure.
    pub(crate) memory: crate::Memory,
    pub(crate) survey: crate::survey::SharedSurvey,
}

/// The threads for a setting.
pub(crate) fn jobs_for(threads: usize) -> Result<Jobs, Error> {
    check_range("threads", threads, 0, MAX_THREADS)?;
    Jobs::new(threads)
        .map_err(|error| limit("threads", threads, format_args!("what the system can start: {error}")))
}

impl<D: Space> World<D> {
    /// An empty world. Zero threads means the current rayon pool.
    pub fn new(rules: Rules<D>, threads: usize, simd: Simd) -> Result<Self, Error> {
        rules.validate()?;
        Ok(Self::around(State::new(rules, simd), jobs_for(threads)?, simd))
    }

    pub(crate) fn around(state: State<D>, jobs: Jobs, simd: Simd) -> Self {
        let (scratch, made, profile, misuse) = Default::default();
        Self {
            state,
            jobs,
            simd,
            scratch,
            made,
            profile,
            misuse,
            spill: Spill::default(),
            contact_index: Default::default(),
            recorder: None,
            survey: Default::default(),
            memory: Default::default(),
        }
    }

    /// Starts the threads for [`Self::set_jobs`].
    pub fn start_threads(&self, threads: usize) -> Result<Jobs, Error> {
        self.counted(jobs_for(threads))
    }

    /// Steps on these threads from now on.
    pub fn set_jobs(&mut self, jobs: Jobs) {
        self.jobs = jobs;
    }

    /// Sets the widest lanes that it uses.
    pub fn set_simd(&mut self, simd: Simd) {
        self.simd = simd;
        self.state.broad_phase.set_simd(simd);
    }

    /// The widest lanes that it uses.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Passes a result through, and counts it if it is a refusal that a correct program never meets.
    #[inline]
    pub fn counted<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        if let Err(Error::Stale { .. } | Error::Invalid { .. }) = result {
            self.misuse.fetch_add(1, Ordering::Relaxed);
        }
        result
    }

    /// Applies an edit, and returns the ids of what it made.
    pub fn apply(&mut self, edit: Edit<'_, D>) -> Result<&[Handle], Error> {
        self.made.clear();
        if let Edit::Sleep(_) = edit {
            self.contact_index.reset();
        }
        let outcome = self.state.apply(&edit, &self.jobs, &mut self.scratch, &mut self.made);
        if let (Ok(()), Some(recorder)) = (&outcome, &mut self.recorder) {
            recorder.edit(&edit, &self.made);
        }
        self.counted(outcome).map(|()| self.made.as_slice())
    }

    /// Whether a [`Self::step`] that follows at once would be taken.
    pub fn check_step(&mut self, dt: f32) -> Result<(), Error> {
        self.counted(check_range("dt", dt, 0.0, tuning::MAX_TIME_STEP))?;
        if !self.scratch.has_room && self.state.may_be_crowded() {
            self.jobs.run(self.state.shapes.marked.len() >= WORTH_THREADS, |team| {
                self.state.check_crowding(team)
            })?;
            self.scratch.has_room = true;
        }
        Ok(())
    }

    /// Advances time, and replaces the events in `log`.
    pub fn step(&mut self, dt: f32, log: &mut EventLog<D>) -> Result<(), Error> {
        self.step_with(dt, log, &mut ())
    }

    /// Does [`Self::step`], and asks the hooks about the shapes that want it.
    pub fn step_with(
        &mut self,
        dt: f32,
        log: &mut EventLog<D>,
        hooks: &mut dyn Hooks<D>,
    ) -> Result<(), Error> {
        self.audit_if_asked();
        self.check_step(dt)?;
        self.scratch.has_room = false;
        self.spill.clear();
        self.contact_index.reset();
        let mut decisions = self.recorder.as_ref().map(|_| Vec::new());
        let hooks = &mut Witness { hooks, decisions: decisions.as_mut() };
        let referee = &mut Referee { hooks, misuse: 0 };
        let Self { state, scratch, .. } = self;
        let params = state.rules.params(self.simd, dt, state.pace);
        state.pace = params.pace;
        let work = state.bodies.awake.len().max(state.shapes.awake.len()).max(state.shapes.marked.len());
        let work = work.max(state.awake_particles() / 4);
        self.profile =
            self.jobs.run(work >= WORTH_THREADS, |team| state.step(team, &params, scratch, referee, log));
        *self.misuse.get_mut() += referee.misuse;
        self.memory.note_scratch(self.scratch.bytes() + crate::memory::Heap::heap_bytes(log));
        self.recorder.iter_mut().for_each(|recorder| recorder.step(dt, decisions.take(), &self.state));
        self.audit_if_asked();
        Ok(())
    }

    /// Makes room for this many more awake bodies and shapes.
    pub fn reserve(&mut self, bodies: usize, shapes: usize) -> Result<(), Error> {
        self.counted(check_range("bodies", bodies, 0, Slots::MAX).and(check_range(
            "shapes",
            shapes,
            0,
            Slots::MAX,
        )))?;
        self.state.bodies.awake.reserve(bodies);
        self.state.shapes.awake.reserve(shapes);
        Ok(())
    }

    /// Its settings.
    pub fn rules(&self) -> &Rules<D> {
        &self.state.rules
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.state.steps.get()
    }

    /// Whether a body exists.
    pub fn has_body(&self, id: BodyId) -> bool {
        self.state.bodies.ids.contains(id.0)
    }

    /// Whether a shape exists.
    pub fn has_shape(&self, id: ShapeId) -> bool {
        self.state.shapes.ids.contains(id.0)
    }

    /// Whether a force field exists.
    pub fn has_field(&self, id: FieldId) -> bool {
        self.state.field_ids.contains(id.0)
    }

    /// A body.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<BodyView<'_, D>, Error> {
        self.counted(self.state.body_slot(id)).map(|slot| self.body_in(slot))
    }

    /// The body in a slot that is known to be occupied.
    #[inline]
    pub fn body_in(&self, slot: u32) -> BodyView<'_, D> {
        BodyView { state: &self.state, slot }
    }

    /// A shape.
    #[inline]
    pub fn shape(&self, id: ShapeId) -> Result<ShapeView<'_, D>, Error> {
        self.counted(self.state.shape_slot(id)).map(|slot| self.shape_in(slot))
    }

    /// The shape in a slot that is known to be occupied.
    #[inline]
    pub fn shape_in(&self, slot: u32) -> ShapeView<'_, D> {
        ShapeView { state: &self.state, slot }
    }

    /// A force field.
    pub fn field(&self, id: FieldId) -> Result<&ForceField<D>, Error> {
        self.counted(self.state.field_place(id)).map(|place| &self.state.fields[place])
    }

    /// All bodies, by ascending slot.
    pub fn bodies(&self) -> impl Iterator<Item = BodyView<'_, D>> {
        self.state.bodies.ids.iter().map(|slot| self.body_in(slot))
    }

    /// The first body in this slot or a later one.
    pub fn body_from(&self, slot: u32) -> Option<BodyId> {
        let ids = &self.state.bodies.ids;
        (slot..ids.span() as u32).find(|&slot| ids.is_occupied(slot)).map(|slot| BodyId(ids.handle(slot)))
    }

    /// All shapes, by ascending slot.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeView<'_, D>> {
        self.state.shapes.ids.iter().map(|slot| self.shape_in(slot))
    }

    /// All force fields, oldest first.
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.state.field_handles.iter().copied().map(FieldId)
    }

    /// A hash of everything that a step reads.
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// How much of everything it holds.
    pub fn counters(&self) -> Counters {
        let misuse = self.misuse.load(Ordering::Relaxed);
        Counters {
            lanes: self.simd.lanes(),
            threads: self.jobs.threads(),
            misuse,
            ..self.with_survey(|survey| self.state.counters(survey))
        }
    }

    /// Where the time of the last step went.
    pub fn profile(&self) -> Profile {
        self.profile
    }
}

impl<D: Space> Clone for World<D> {
    fn clone(&self) -> Self {
        let mut state = self.state.clone();
        state.plan_is_stale = true;
        Self::around(state, self.jobs.clone(), self.simd)
    }
}
