//! A world: its state, and the machinery that steps it.

use rockslide_core::error::{check_range, limit};
use rockslide_core::{BodyId, Error, Handle, JointId, ShapeId, Simd, StateHash, tuning};
use rockslide_jobs::{Jobs, chunks, with_default_rounding};
use rockslide_solver::ForceField;

use crate::check::{MAX_OBJECTS, Misuse};
use crate::demand::Demand;
use crate::edit::Edit;
use crate::inspect::Memory;
use crate::persist::{HookRecorder, Recorder};
use crate::query::{Overflow, Scene};
use crate::rigid::{
    BodyKind, BodyView, ContactIndex, FieldId, HookDispatcher, Hooks, JointView, Rigid, ShapeView,
    SharedSurvey, Touch, WorldSettings,
};
use crate::space::Space;
use crate::state::State;
use crate::step::{EventLog, Profile, Scratch};
use crate::store::heap::Heap;
use crate::store::{BodySlot, JointSlot, ShapeSlot};
use crate::systems::SystemsView;

/// With less awake or edited than this, waking other threads costs more than it saves.
const WORTH_THREADS: usize = 384;
const MAX_THREADS: usize = 1024;

/// A world of dimension `D`.
pub struct World<D: Space> {
    pub(crate) state: State<D>,
    pub(crate) jobs: Jobs,
    simd: Simd,
    pub(crate) scratch: Scratch<D>,
    /// Whether a step began and did not end, as when a hook panics. Its scratch then holds half-done work.
    is_interrupted: bool,
    /// Whether the coming step is known not to be crowded.
    has_room: bool,
    /// The least work that is shared among threads.
    pub(crate) worth_threads: usize,
    /// The ids that the last edit made.
    made: Vec<Handle>,
    profile: Profile,
    pub(crate) misuse: Misuse,
    pub(crate) overflow: Overflow,
    pub(crate) contact_index: ContactIndex,
    pub(crate) recorder: Option<Box<Recorder>>,
    /// The figures of it that steps measure.
    pub(crate) memory: Memory,
    pub(crate) survey: SharedSurvey,
    demand: Demand,
    /// Whether it plays a recording of a release that never vacated slots, and so must give out the same ids.
    pub(crate) keeps_free_slots: bool,
}

/// The threads for a setting.
pub(crate) fn jobs_for(threads: usize) -> Result<Jobs, Error> {
    check_range("threads", threads, 0, MAX_THREADS)?;
    Jobs::new(threads)
        .map_err(|error| limit("threads", threads, format_args!("what the system can start: {error}")))
}

impl<D: Space> World<D> {
    /// An empty world. Zero threads means the current rayon pool.
    pub fn new(settings: WorldSettings<D>, threads: usize, simd: Simd) -> Result<Self, Error> {
        settings.validate()?;
        Ok(Self::around(
            State { rigid: Rigid::new(settings, simd), systems: Default::default() },
            jobs_for(threads)?,
            simd,
        ))
    }

    pub(crate) fn around(state: State<D>, jobs: Jobs, simd: Simd) -> Self {
        let (scratch, made, profile, misuse) = Default::default();
        Self {
            state,
            jobs,
            simd,
            scratch,
            is_interrupted: false,
            has_room: false,
            worth_threads: WORTH_THREADS,
            made,
            profile,
            misuse,
            overflow: Overflow::default(),
            contact_index: Default::default(),
            recorder: None,
            survey: Default::default(),
            memory: Default::default(),
            demand: Default::default(),
            keeps_free_slots: false,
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
        self.state.rigid.set_simd(simd);
    }

    /// The widest lanes that it uses.
    pub fn simd(&self) -> Simd {
        self.simd
    }

    /// Passes a result through, and counts it if it is a refusal that a correct program never meets.
    #[inline]
    pub fn counted<T>(&self, result: Result<T, Error>) -> Result<T, Error> {
        self.misuse.counted(result)
    }

    /// Applies an edit, and returns the ids of what it made.
    #[inline(always)]
    pub fn apply(&mut self, edit: Edit<'_, D>) -> Result<&[Handle], Error> {
        self.made.clear();
        if let Edit::Sleep(_) | Edit::Correct(_) | Edit::Pause(..) | Edit::Load(_) = edit {
            self.contact_index.reset();
        }
        let outcome = with_default_rounding(
            #[inline(always)]
            || self.state.apply(&edit, &self.jobs, &mut self.scratch.systems, &mut self.made),
        );
        if let (Ok(()), Some(recorder)) = (&outcome, &mut self.recorder) {
            recorder.edit(&edit, &self.made);
        }
        self.counted(outcome).map(|()| self.made.as_slice())
    }

    /// Whether a [`Self::step`] that follows at once would be taken.
    pub fn check_step(&mut self, dt: f32) -> Result<(), Error> {
        self.counted(check_range("dt", dt, 0.0, tuning::MAX_TIME_STEP))?;
        if !self.has_room && self.state.rigid.may_be_crowded() {
            self.jobs.run(self.state.rigid.edited_shapes().len() >= self.worth_threads, |team| {
                self.state.rigid.check_crowding(team)
            })?;
            self.has_room = true;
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
        self.scramble_if_asked();
        (self.has_room, self.is_interrupted) = (false, true);
        self.overflow.clear();
        self.contact_index.reset();
        let mut decisions = self.recorder.as_ref().map(|_| Vec::new());
        let hooks = &mut HookRecorder { hooks, decisions: decisions.as_mut() };
        let dispatcher = &mut HookDispatcher { hooks, misuse: 0 };
        let Self { state, scratch, .. } = self;
        let (params, rigid) = (state.rigid.params_for_step(self.simd, dt), &mut state.rigid);
        rigid.collect_news(state.systems.want_news());
        let work =
            rigid.awake_bodies().len().max(rigid.awake_shapes().len()).max(rigid.edited_shapes().len());
        let (work, load) = (work.max(state.systems.work()), state.step_load());
        self.profile = self
            .jobs
            .run(work >= self.worth_threads, |team| state.step((team, &params), scratch, dispatcher, log));
        self.is_interrupted = false;
        self.misuse.add(dispatcher.misuse);
        if !self.keeps_free_slots {
            self.state.give_up_free_slots();
        }
        self.demand.end_step(load, &mut self.state, &mut self.scratch, log);
        self.memory
            .note_scratch(self.scratch.rigid.bytes() + self.scratch.systems.heap_bytes() + log.heap_bytes());
        self.recorder.iter_mut().for_each(|recorder| recorder.step(dt, decisions.take(), &self.state));
        self.audit_if_asked();
        Ok(())
    }

    /// Drops what a step that never ended left in the scratch.
    pub(crate) fn forget_interrupted_step(&mut self) {
        if std::mem::take(&mut self.is_interrupted) {
            self.scratch = Scratch::default();
        }
    }

    /// Makes room for this many more awake bodies and shapes.
    pub fn reserve(&mut self, bodies: usize, shapes: usize) -> Result<(), Error> {
        self.counted(check_range("bodies", bodies, 0, MAX_OBJECTS).and(check_range(
            "shapes",
            shapes,
            0,
            MAX_OBJECTS,
        )))?;
        self.state.rigid.reserve(bodies, shapes);
        Ok(())
    }

    /// Its settings.
    pub fn settings(&self) -> &WorldSettings<D> {
        self.state.rigid.settings()
    }

    /// The number of steps taken.
    pub fn steps(&self) -> u64 {
        self.state.rigid.steps()
    }

    /// Whether a body exists.
    pub fn has_body(&self, id: BodyId) -> bool {
        self.state.rigid.body_ids().contains(id.0)
    }

    /// Whether a shape exists.
    pub fn has_shape(&self, id: ShapeId) -> bool {
        self.state.rigid.shape_ids().contains(id.0)
    }

    /// Whether a force field exists.
    pub fn has_field(&self, id: FieldId) -> bool {
        self.state.rigid.field_place(id).is_ok()
    }

    /// A body.
    #[inline]
    pub fn body(&self, id: BodyId) -> Result<BodyView<'_, D>, Error> {
        self.counted(self.state.rigid.body_slot(id)).map(|slot| self.body_in(slot))
    }

    /// The body in a slot that is known to be occupied.
    #[inline]
    pub fn body_in(&self, slot: BodySlot) -> BodyView<'_, D> {
        self.state.rigid.body(slot)
    }

    /// A shape.
    #[inline]
    pub fn shape(&self, id: ShapeId) -> Result<ShapeView<'_, D>, Error> {
        self.counted(self.state.rigid.shape_slot(id)).map(|slot| self.shape_in(slot))
    }

    /// The shape in a slot that is known to be occupied.
    #[inline]
    pub fn shape_in(&self, slot: ShapeSlot) -> ShapeView<'_, D> {
        self.state.rigid.shape(slot)
    }

    /// A force field.
    pub fn field(&self, id: FieldId) -> Result<&ForceField<D>, Error> {
        self.counted(self.state.rigid.field_place(id)).map(|place| &self.state.rigid.fields()[place])
    }

    /// All bodies, by ascending slot.
    pub fn bodies(&self) -> impl Iterator<Item = BodyView<'_, D>> {
        self.state.rigid.body_ids().iter().map(|slot| self.body_in(slot))
    }

    /// The bodies that the next step simulates, by row.
    pub fn awake_bodies(&self) -> impl ExactSizeIterator<Item = BodyView<'_, D>> {
        self.state.rigid.awake_bodies().labels.iter().map(|label| self.body_in(label.slot()))
    }

    /// Visits the enabled bodies that are not fixed, by ascending slot.
    #[inline]
    pub fn visit_movable_bodies(&self, mut visit: impl FnMut(BodyId)) {
        let rigid = &self.state.rigid;
        for slot in rigid.body_ids().iter() {
            let may_wake = || rigid.is_enabled(slot) && rigid.body_info(slot).props.kind() != BodyKind::Fixed;
            if rigid.row(slot).is_some() || may_wake() {
                visit(BodyId(rigid.body_ids().handle(slot)));
            }
        }
    }

    /// The first body in this slot or a later one.
    #[inline]
    pub fn body_from(&self, slot: u32) -> Option<BodyId> {
        let ids = self.state.rigid.body_ids();
        (slot..ids.span() as u32)
            .map(BodySlot::new)
            .find(|&slot| ids.is_occupied(slot))
            .map(|slot| BodyId(ids.handle(slot)))
    }

    /// All shapes, by ascending slot.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeView<'_, D>> {
        self.state.rigid.shape_ids().iter().map(|slot| self.shape_in(slot))
    }

    /// All force fields, oldest first.
    pub fn fields(&self) -> impl Iterator<Item = FieldId> {
        self.state.rigid.field_ids()
    }

    /// Whether a joint exists.
    pub fn has_joint(&self, id: JointId) -> bool {
        self.state.rigid.joint_ids().contains(id.0)
    }

    /// A joint.
    pub fn joint(&self, id: JointId) -> Result<JointView<'_, D>, Error> {
        self.counted(self.state.rigid.joint_slot(id)).map(|slot| self.joint_in(slot))
    }

    /// The joint in a slot that is known to be occupied.
    pub fn joint_in(&self, slot: JointSlot) -> JointView<'_, D> {
        self.state.rigid.joint(slot)
    }

    /// All joints, by ascending slot.
    pub fn joints(&self) -> impl Iterator<Item = JointView<'_, D>> {
        self.state.rigid.joint_ids().iter().map(|slot| self.joint_in(slot))
    }

    /// Visits the contacts of the body in a slot, or all of them, in no set order.
    pub fn visit_contacts(&self, body: Option<BodySlot>, visit: &mut dyn FnMut(Touch<D>)) {
        self.state.rigid.visit_contacts(&self.contact_index, body, visit);
    }

    /// What queries look at.
    #[inline]
    pub fn scene(&self) -> Scene<'_, D> {
        Scene { rigid: &self.state.rigid, overflow: &self.overflow }
    }

    /// Its game systems.
    #[inline]
    pub fn systems(&self) -> SystemsView<'_, D> {
        SystemsView { rigid: &self.state.rigid, systems: &self.state.systems, misuse: &self.misuse }
    }

    /// Has the world's threads fill `items`, a block at a time. `fill` gets the index of a block's first item.
    pub fn share_out<T: Send>(
        &self,
        items: &mut [T],
        block_len: usize,
        fill: &(dyn Fn(usize, &mut [T]) + Sync),
    ) {
        self.jobs.run(items.len() > block_len, |team| {
            team.for_each_part(chunks(items, block_len), |block, items, _| fill(block * block_len, items));
        });
    }

    /// A hash of everything that a step reads.
    pub fn state_hash(&self) -> u64 {
        self.state.state_hash()
    }

    /// Where the time of the last step went.
    pub fn profile(&self) -> Profile {
        self.profile
    }
}

impl<D: Space> Clone for World<D> {
    fn clone(&self) -> Self {
        let mut state = self.state.clone();
        state.rigid.forget_plan();
        Self::around(state, self.jobs.clone(), self.simd)
    }
}
