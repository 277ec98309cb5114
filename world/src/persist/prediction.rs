//! Rewinding only the bodies that a late input can reach.
//!
//! They are simulated again in a *sandbox*: the first frame, with all other awake bodies disabled. The old frames say what
//! those others did. If a body of the sandbox comes near one of them, that joins and the run starts again. The colours of
//! contacts follow the whole world's history, so the result is close to a full resimulation's, and not equal to it.

use rockslide_broadphase::WorldBox;
use rockslide_core::error::invalid;
use rockslide_core::{BodyId, Error};

use super::Snapshot;
use crate::rigid::{BodySet, Rigid};
use crate::space::Space;
use crate::state::State;
use crate::step::EventLog;
use crate::store::{BodySlot, Slot};
use crate::world::World;

/// After this many runs that met something new, the whole world is resimulated.
const MAX_RUNS: usize = 3;
/// The most steps that a structure is given to find what a blow does to it.
const LOOKAHEAD: usize = 8;

/// Makes a frame's edits to a world, and steps it once.
pub type Advance<'a, D> = dyn FnMut(&mut World<D>) -> Result<(), Error> + 'a;

/// What a rewind resimulated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewound {
    /// The number of bodies that were awake in the last step that was taken again.
    pub bodies: usize,
    /// Whether that was the whole world, so that the result is a full resimulation's, bit for bit.
    pub is_exact: bool,
}

/// The bodies to resimulate.
struct Reach<'a, D: Space> {
    /// The old frames, and the present.
    frames: Vec<&'a State<D>>,
    bodies: BodySet,
    /// Those that the input has edited. They act on their neighbours, whatever their kind.
    edited: BodySet,
    /// Those whose neighbours in the old frames have joined.
    followed: usize,
}

enum Run<D: Space> {
    /// The sandbox after each frame.
    Done(Vec<State<D>>),
    Widened,
    Whole,
}

/// Bounds on all that a body can touch, with its wheels or feet too.
fn boxes_of<D: Space>(state: &State<D>, body: BodySlot) -> impl Iterator<Item = WorldBox<D>> {
    let exists = state.rigid.body_ids().holds(body);
    let boxes =
        exists.then(|| (state.rigid.solid_boxes(body), state.systems.reach_beyond(&state.rigid, body)));
    boxes.into_iter().flat_map(|(boxes, margin)| boxes.map(move |fat| fat.grown(margin)))
}

fn is_awake<D: Space>(rigid: &Rigid<D>, body: BodySlot) -> bool {
    rigid.body_ids().holds(body) && rigid.row(body).is_some()
}

fn ever_moves<D: Space>(frames: &[&State<D>], body: BodySlot) -> bool {
    frames.iter().any(|frame| is_awake(&frame.rigid, body))
}

/// Whether the blows of the last steps are going to break a bond. A structure feels them a step later, or several.
fn will_break<D: Space>(sandbox: &mut World<D>, start: &State<D>) -> bool {
    let is_broken = |sandbox: &World<D>| {
        sandbox.state.systems.structures.hash_of_bonds() != start.systems.structures.hash_of_bonds()
    };
    let (dt, mut log) = (sandbox.state.rigid.smoothed_dt(), EventLog::default());
    for ahead in 0..LOOKAHEAD {
        let structures = &sandbox.state.systems.structures;
        if is_broken(sandbox)
            || structures.len() == 0
            || ahead > 0 && !structures.are_due()
            || sandbox.step(dt, &mut log).is_err()
        {
            break;
        }
    }
    is_broken(sandbox)
}

impl<D: Space> Reach<'_, D> {
    /// Adds all that the bodies met in the old frames, and so on. Returns false if that is most of the world, or particles.
    fn close(&mut self) -> bool {
        let most = self.frames.iter().map(|frame| frame.rigid.awake_bodies().len()).max().unwrap_or(0) / 2;
        while let Some(&body) = self.bodies.list.get(self.followed) {
            self.followed += 1;
            let acts = |frame: &&&State<D>| {
                frame.rigid.body_ids().holds(body)
                    && (frame.rigid.body_info(body).props.is_dynamic() || self.edited.contains(body))
            };
            for frame in self.frames.iter().filter(acts) {
                let rigid = &frame.rigid;
                let mut add = |other| {
                    if is_awake(rigid, body) || ever_moves(&self.frames, other) {
                        self.bodies.insert(other);
                    }
                };
                rigid.partners_of(body).filter(|&other| !rigid.is_fixed(other)).for_each(&mut add);
                for bounds in boxes_of(frame, body) {
                    rigid.visit_movable_within(bounds, &mut add);
                    if frame.systems.has_awake_particles_within(bounds) {
                        return false;
                    }
                }
            }
            if self.bodies.list.len() > most {
                return false;
            }
        }
        true
    }

    fn run(&mut self, sandbox: &mut World<D>, advance: &mut Advance<'_, D>) -> Run<D> {
        let (mut aside, mut results) = (BodySet::default(), Vec::<State<D>>::new());
        sandbox.take_on(self.frames[0]);
        let State { rigid, systems } = &mut sandbox.state;
        rigid.collect_news(false);
        for label in self.frames[0].rigid.awake_bodies().labels.iter().rev() {
            if !self.bodies.contains(label.slot()) {
                aside.insert(label.slot());
                rigid.set_aside(label.slot());
            }
        }
        systems.set_aside(rigid);
        let start = sandbox.state.clone();
        for number in 1..self.frames.len() {
            // The frame may have asked something of a body that is not here.
            if step_once(sandbox, advance).is_err() || sandbox.state.systems.rows() > 0 {
                return Run::Whole;
            }
            let (before, after, mut edited) = (results.last().unwrap_or(&start), &sandbox.state, Vec::new());
            after.rigid.list_edited([&before.rigid, &self.frames[number].rigid], &mut edited);
            for body in edited {
                self.bodies.insert(body);
                self.followed *= usize::from(!self.edited.insert(body));
            }
            let [mut moved, mut removed] = [Vec::new(), Vec::new()];
            before.rigid.bodies_changed_by(&after.rigid, [&mut moved, &mut removed]);
            moved.iter().chain(&removed).for_each(|&body| _ = self.bodies.insert(BodySlot::of(body)));
            for body in moved.into_iter().map(BodySlot::of) {
                let path = boxes_of(before, body).chain(boxes_of(after, body)).reduce(WorldBox::union);
                for (path, old) in path
                    .into_iter()
                    .flat_map(|path| self.frames[number - 1..=number].iter().map(move |old| (path, old)))
                {
                    old.rigid.visit_movable_within(path, &mut |other| {
                        _ = ever_moves(&self.frames, other) && self.bodies.insert(other)
                    });
                    if old.systems.has_awake_particles_within(path) {
                        return Run::Whole;
                    }
                }
            }
            if !self.close() {
                return Run::Whole;
            } else if self.bodies.list.iter().any(|&body| aside.contains(body)) {
                return Run::Widened;
            }
            results.push(after.clone());
        }
        let is_graftable = |(new, old): (&State<D>, &&State<D>)| {
            self.bodies.list.iter().all(|&body| new.rigid.has_parts_of(&old.rigid, body))
        };
        if results.iter().zip(&self.frames[1..]).all(is_graftable) && !will_break(sandbox, &start) {
            Run::Done(results)
        } else {
            Run::Whole
        }
    }
}

fn step_once<D: Space>(world: &mut World<D>, advance: &mut Advance<'_, D>) -> Result<(), Error> {
    let before = world.steps();
    advance(world)?;
    match world.steps().wrapping_sub(before) {
        1 => Ok(()),
        steps => Err(invalid("the number of steps that `advance` took", steps.cast_signed(), "1")),
    }
}

impl<D: Space> State<D> {
    fn graft(&mut self, source: &Self, bodies: &[BodySlot]) {
        let bodies: Vec<BodySlot> =
            bodies.iter().copied().filter(|&body| source.rigid.body_ids().holds(body)).collect();
        self.rigid.begin_edit(false, true);
        self.rigid.collect_news(self.systems.want_news());
        let outcome = self.rigid.graft(&source.rigid, &bodies);
        debug_assert!(outcome.is_ok(), "what another world holds is valid");
        self.deliver_news();
        self.systems.graft(&self.rigid, &source.systems, &bodies);
    }
}

impl<D: Space> World<D> {
    /// Simulates some frames again, which end at the present, for the bodies that some can reach. Rewrites all but the first,
    /// and lists the bodies of the present that moved and those that went. On an error nothing changes.
    pub fn rewind_for_prediction(
        &mut self,
        frames: &mut [&mut Snapshot<D>],
        seeds: &[BodyId],
        advance: &mut Advance<'_, D>,
        changed: [&mut Vec<BodyId>; 2],
    ) -> Result<Rewound, Error> {
        self.counted(self.check_frames(frames, seeds))?;
        let old = frames.iter().map(|frame| &frame.state).chain([&self.state]).collect();
        let mut reach =
            Reach { frames: old, bodies: BodySet::default(), edited: BodySet::default(), followed: 0 };
        seeds.iter().for_each(|&seed| _ = reach.bodies.insert(BodySlot::of(seed)));
        reach.edited.clone_from(&reach.bodies);
        let mut sandbox = World::around(State::default(), self.jobs.clone(), self.simd());
        let mut run = if reach.close() { Run::Widened } else { Run::Whole };
        for _ in 0..MAX_RUNS {
            if let Run::Widened = run {
                run = reach.run(&mut sandbox, advance);
            }
        }
        let (mut bodies, is_exact) = (reach.bodies.list, !matches!(run, Run::Done(_)));
        Slot::sort(&mut bodies);
        let mut results = if let Run::Done(results) = run { results } else { Vec::new() };
        if is_exact {
            sandbox.take_on(&frames[0].state);
            for _ in 0..frames.len() {
                step_once(&mut sandbox, advance)?;
                results.push(sandbox.state.clone());
            }
        }

        for (frame, result) in frames[1..].iter_mut().zip(&mut results) {
            if is_exact {
                std::mem::swap(&mut frame.state, result)
            } else {
                frame.state.graft(result, &bodies)
            }
            frame.bookmark = None;
        }
        let last = &results[frames.len() - 1];
        if is_exact {
            self.state.rigid.bodies_changed_by(&last.rigid, changed);
            self.take_on(last);
        } else {
            let poses = |rigid: &Rigid<D>, body| rigid.body_ids().holds(body).then(|| rigid.placement(body));
            let moved =
                bodies.iter().filter(|&&body| poses(&self.state.rigid, body) != poses(&last.rigid, body));
            changed[0].extend(moved.map(|&body| BodyId(self.state.rigid.body_ids().handle(body))));
            self.state.graft(last, &bodies);
            self.contact_index.reset();
        }
        self.recorder.iter_mut().for_each(|recorder| recorder.whole_world(&self.state));
        Ok(Rewound { bodies: last.rigid.awake_bodies().len(), is_exact })
    }

    fn check_frames(&self, frames: &[&mut Snapshot<D>], seeds: &[BodyId]) -> Result<(), Error> {
        let steps = || frames.iter().map(|frame| (!frame.is_empty()).then(|| frame.steps()));
        if frames.is_empty()
            || !steps().eq((1..=frames.len() as u64)
                .rev()
                .map(|ago| self.steps().checked_sub(ago).or(Some(u64::MAX))))
        {
            let found = format_args!("snapshots of the steps {:?}", steps().flatten().collect::<Vec<_>>());
            return Err(invalid(
                "frames",
                found,
                format_args!(
                    "one or more that follow each other up to step {}",
                    self.steps().wrapping_sub(1)
                ),
            ));
        }
        let exists =
            |seed: &&BodyId| frames.iter().any(|frame| frame.state.rigid.body_ids().contains(seed.0));
        seeds
            .iter()
            .filter(|seed| !exists(seed))
            .try_for_each(|&seed| self.state.rigid.body_slot(seed).map(drop))
    }
}
