//! The part of soft bodies in a step: waking, solving and falling asleep.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::{Lanes, Rotation, ShellSort, Vector};
use rockslide_jobs::Team;
use rockslide_solver::{Interval, Params};

use super::coupling::{Load, soft_body_meets};
use super::islands::SoftIslands;
use super::pace::Rate;
use super::solve::{Context, Member, RUN_LEN, System, Timing, Width};
use super::store::{Hold, SoftBody};
use super::touches::is_sensed;
use super::{SoftBodies, SoftBodySlot, SoftProps, SoftTouch};
use crate::rigid::{Port, Rigid, StepPort};
use crate::space::Space;
use crate::store::{BodySlot, ShapeSlot, Slot, lists_for};
use crate::systems::active::Trigger;
use crate::systems::water::Waters;

/// The memory that steps reuse.
#[derive(Default)]
pub(crate) struct SoftScratch<D: Space> {
    islands: SoftIslands<D>,
    /// One for each rate in use.
    pub(super) systems: Vec<System<D>>,
    /// The rates in use, ascending. None is between steps.
    pub(super) rates: Vec<Rate>,
    /// For each awake soft body: its place among the members of its system.
    places: Vec<u32>,
    sleepers: Vec<BodySlot>,
    pub(super) slots: Vec<SoftBodySlot>,
    pub(super) shapes: Vec<ShapeSlot>,
    pub(super) touches: Vec<SoftTouch>,
    /// Sleeping soft bodies that a rigid one comes near.
    approached: Vec<SoftBodySlot>,
    /// Those that fluids push in this step, each with the intervals of its fluid.
    pub wet: Vec<(SoftBodySlot, u32)>,
}

impl<D: Space> SoftBodies<D> {
    /// The awake particles, as a measure of the next step's work.
    pub fn awake_particles(&self) -> usize {
        let bodies = self.active.iter().map(|slot| &self.slots.all[slot]);
        bodies.filter(|body| body.is_awake != 0).map(SoftBody::len).sum()
    }

    /// Whether a step has anything to do for the soft body in a slot, even if nothing comes near it.
    pub fn is_busy(&self, rigid: &Rigid<D>, slot: SoftBodySlot) -> bool {
        let body = &self.slots.all[slot];
        body.is_awake != 0
            || body.is_paused == 0 && body.holds.iter().any(|hold| is_tugged(rigid, body, hold))
    }

    /// Lists the busy soft bodies, ascending.
    pub(super) fn list_busy(&mut self, rigid: &Rigid<D>, slots: &mut Vec<SoftBodySlot>) {
        let mut active = std::mem::take(&mut self.active);
        active.hear(rigid.news());
        let triggers = |slot: SoftBodySlot| {
            let anchors = self.slots.all[slot].holds.iter().filter(|hold| !hold.is_pin());
            anchors.map(|anchor| Trigger::Body(BodySlot::of(anchor.body)))
        };
        active.sift(|slot| self.is_busy(rigid, slot), triggers, slots);
        self.active = active;
    }

    /// Before rigid bodies collide: wakes those that soft bodies lean on or head for.
    #[inline]
    pub fn begin_step(&mut self, rigid: &mut Port<'_, D>, dt: f32, scratch: &mut SoftScratch<D>) {
        if self.is_empty() || dt == 0.0 {
            return;
        }
        self.list_busy(rigid, &mut scratch.slots);
        for &slot in &scratch.slots {
            let holds = &mut self.slots.all[slot].holds;
            let held = holds.len();
            holds.retain(|hold| hold.is_pin() || rigid.body_ids().contains(hold.body));
            if holds.len() < held {
                self.wake(slot);
            }
            let body = &self.slots.all[slot];
            if body.is_awake != 0 && !body.is_sleepy(rigid.settings()) {
                find_sleepers_ahead(rigid, body, dt, &mut scratch.sleepers);
                let others = body.touching.iter().chain(body.holds.iter().map(|hold| &hold.body));
                let others = others
                    .filter(|&&other| rigid.body_ids().contains(other))
                    .map(|&other| BodySlot::of(other));
                scratch.sleepers.extend(others.filter(|&other| rigid.body_info(other).props.is_dynamic()));
                scratch.sleepers.iter().for_each(|&sleeper| rigid.wake(sleeper));
            }
        }
    }

    /// Before the rigid solver plans: finds the constraints of the particles, and couples the bodies that they push.
    #[inline]
    pub fn prepare(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        waters: &Waters<D>,
        team: &Team,
        params: &Params<D>,
        scratch: &mut SoftScratch<D>,
    ) {
        if self.is_empty() || params.dt == 0.0 {
            return;
        }
        let speeds = (0..rigid.awake_bodies().len()).map(|row| top_speed(rigid, row));
        let farthest = speeds.fold(0.0, f32::at_least) * params.dt;
        self.tree.maintain(team);
        self.list_busy(rigid, &mut scratch.slots);
        let is_awake = |slot: &SoftBodySlot| self.slots.all[*slot].is_awake != 0;
        let awake = scratch.slots.iter().copied().filter(is_awake).count();
        scratch.slots.retain(|slot| !is_awake(slot));
        self.find_approached(rigid, self.ids.len() - awake, params.dt, farthest, &mut scratch.approached);
        scratch.slots.iter().chain(&scratch.approached).for_each(|&slot| self.resume(slot));
        scratch.islands.find(self, rigid, params.dt, farthest);
        for (slot, intervals) in scratch.wet.drain(..) {
            scratch.islands.keep_up_with_fluid(slot, intervals);
        }

        let SoftScratch { islands, systems, rates, places, .. } = scratch;
        rates.extend(islands.rates().map(|(_, rate)| rate));
        rates.sort_unstable();
        rates.dedup();
        for (&rate, system) in rates.iter().zip(lists_for(systems, rates.len())) {
            self.enlist(system, islands, rate, places);
            let timing = Timing::new(rigid, Width::Lanes(params.simd), params.dt, rate);
            system.prepare(team, &Context::new(rigid, waters, &self.loads, farthest, timing));
            system.proxies.couple(rigid, rate.intervals);
        }
    }

    /// After the rigid solver: moves the particles.
    #[inline]
    pub fn finish(&mut self, rigid: &StepPort<'_, D>, team: &Team, dt: f32, scratch: &mut SoftScratch<D>) {
        if dt > 0.0 {
            self.loads.clear();
        }
        for (system, _) in scratch.systems.iter_mut().zip(scratch.rates.drain(..)) {
            system.finish(team, rigid);
            system.proxies.finish(rigid, &system.timing, &mut self.loads);
            for member in system.members.drain(..) {
                self.slots.all[member.slot] = member.body;
                self.refile(member.slot, rigid.settings());
            }
        }
        self.loads.shell_sort_by_key(Load::key);
        self.loads.dedup_by_key(|load| load.key());
    }

    /// Moves the soft bodies of one rate into a system.
    fn enlist(
        &mut self,
        system: &mut System<D>,
        islands: &SoftIslands<D>,
        rate: Rate,
        places: &mut Vec<u32>,
    ) {
        system.pairs.clear();
        places.clear();
        for (slot, own) in islands.rates() {
            let place = if own == rate { system.members.len() as u32 } else { u32::MAX };
            places.push(place);
            if own != rate {
                continue;
            }
            let body = std::mem::take(&mut self.slots.all[slot]);
            system.pairs.extend(body.props.has(SoftProps::SELF_COLLISION).then_some([place; 2]));
            system.members.push(Member::new(slot, body));
        }
        let pairs = islands.pairs().iter().map(|pair| pair.map(|body| places[body as usize]));
        system.pairs.extend(pairs.filter(|pair| pair[0] != u32::MAX));
    }

    /// Lists the sleeping soft bodies that an awake shape may reach in this step. The fewer look for the others.
    fn find_approached(
        &self,
        rigid: &Rigid<D>,
        asleep: usize,
        dt: f32,
        farthest: f32,
        slots: &mut Vec<SoftBodySlot>,
    ) {
        let shapes = rigid.awake_shapes();
        slots.clear();
        if asleep > shapes.len() {
            for (owner, &row) in shapes.owners.iter().zip(&shapes.body_rows) {
                let way = top_speed(rigid, row.index()) * dt;
                self.find(rigid.fat_box(owner.shape).grown(way), Tiers::RESTING, slots);
            }
            Slot::sort(slots);
            slots.dedup();
        } else if asleep > 0 {
            self.find(WorldBox::default().grown(f32::MAX), Tiers::RESTING, slots);
        }
        slots.retain(|&slot| is_approached(rigid, &self.slots.all[slot], dt, farthest));
    }

    /// After rigid bodies have fallen asleep: lets soft bodies follow.
    #[inline]
    pub fn end_step(&mut self, rigid: &mut Port<'_, D>, dt: f32, scratch: &mut SoftScratch<D>) {
        if self.is_empty() || dt == 0.0 {
            return;
        }
        let settings = rigid.settings();
        scratch.islands.sleep(self, settings, |body| {
            body.is_sleepy(settings)
                && body.touching.iter().all(|&other| rigid.row(BodySlot::of(other)).is_none())
        });
    }
}

impl<D: Space> SoftScratch<D> {
    /// Takes the particles through an interval, and has the rigid solver go on with their pushes.
    #[inline]
    pub fn take_turn(&mut self, rigid: &mut StepPort<'_, D>, team: &Team, interval: Interval) {
        for system in &mut self.systems[..self.rates.len()] {
            // One that pushes nothing may have more intervals than the step.
            let parts = system.timing.intervals.min(interval.count);
            if let Some(part) = interval.among(parts) {
                let len = system.timing.substeps / parts;
                system.proxies.begin_interval(rigid, part, &system.timing);
                system.substeps(team, part * len..(part + 1) * len);
                system.proxies.end_interval(&system.timing);
            }
            system.proxies.push(rigid);
            system.pushes.fill([0.0; 4]);
        }
    }
}

/// No point of the body in a row is faster.
fn top_speed<D: Space>(rigid: &Rigid<D>, row: usize) -> f32 {
    rigid.awake_bodies().velocities[row].greatest_within(rigid.awake_bodies().dynamics[row].reach)
}

/// Whether a hold is an anchor whose body is gone, is awake or has left its particle.
fn is_tugged<D: Space>(rigid: &Rigid<D>, body: &SoftBody<D>, hold: &Hold<D>) -> bool {
    if hold.is_pin() || !rigid.body_ids().contains(hold.body) {
        return !hold.is_pin();
    }
    let placement = rigid.placement(BodySlot::of(hold.body));
    let gap =
        (placement.position - body.positions[hold.particle as usize]) + placement.rotation.rotate(hold.point);
    rigid.row(BodySlot::of(hold.body)).is_some() || gap.length() > rigid.settings().margins().slop
}

/// Lists the sleeping dynamic bodies that a soft body's particles may reach in this step, ascending.
fn find_sleepers_ahead<D: Space>(
    rigid: &Rigid<D>,
    body: &SoftBody<D>,
    dt: f32,
    sleepers: &mut Vec<BodySlot>,
) {
    sleepers.clear();
    let padding = body.radius(rigid.settings()) + rigid.settings().margins().speculative;
    let is_met = |shape: ShapeSlot| {
        rigid.body_info(rigid.collider(shape).body).props.is_dynamic() && soft_body_meets(rigid, body, shape)
    };
    let mut is_any_near = false;
    rigid.overlapping(body.bounds.grown(padding + body.top_speed * dt), Tiers::RESTING, |shape| {
        is_any_near = is_any_near || is_met(shape);
        !is_any_near
    });
    for run in (0..body.len()).step_by(RUN_LEN).filter(|_| is_any_near) {
        let paths = (run..body.len().min(run + RUN_LEN)).map(|particle| {
            let start = WorldBox::point(body.positions[particle]).grown(padding);
            start.swept(body.velocities[particle] * dt)
        });
        rigid.overlapping(
            paths.clone().reduce(WorldBox::union).unwrap_or_default(),
            Tiers::RESTING,
            |shape| {
                if is_met(shape) && paths.clone().any(|path| path.overlaps(rigid.fat_box(shape))) {
                    sleepers.push(rigid.collider(shape).body);
                }
                true
            },
        );
    }
    Slot::sort(sleepers);
}

/// Whether something that moves may reach a soft body in this step.
fn is_approached<D: Space>(rigid: &Rigid<D>, body: &SoftBody<D>, dt: f32, farthest: f32) -> bool {
    let mut is_approached = false;
    let padding = body.radius(rigid.settings()) + rigid.settings().margins().speculative;
    rigid.overlapping(body.bounds.grown(padding + farthest), Tiers::MOVING, |shape| {
        let owner = rigid.row(rigid.collider(shape).body);
        if let Some(row) =
            owner.filter(|_| soft_body_meets(rigid, body, shape) || is_sensed(rigid, body, shape))
        {
            let reach = padding + top_speed(rigid, row.index()) * dt;
            let near = rigid.fat_box(shape).grown(reach);
            is_approached = is_approached
                || near.overlaps(*body.bounds)
                    && body.positions.iter().any(|&position| near.overlaps(WorldBox::point(position)));
        }
        !is_approached
    });
    is_approached
}

crate::store::heap::heap!(SoftScratch<D> { islands systems places sleepers slots shapes touches approached rates wet });
