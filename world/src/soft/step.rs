//! The part of soft bodies in a step: waking, solving and falling asleep.

use rockslide_broadphase::Tiers;
use rockslide_core::{Aabb, Lanes, Rotation, Vector};
use rockslide_jobs::Team;
use rockslide_solver::{Params, Twist};

use super::SoftProps;
use super::coupling::Load;
use super::islands::SoftIslands;
use super::solve::{Member, RUN_LEN, Setting, System, Width};
use super::store::{SoftBody, bounds_at};
use crate::Space;
use crate::state::State;

/// The memory that steps reuse.
#[derive(Default)]
pub(crate) struct SoftScratch<D: Space> {
    islands: SoftIslands<D>,
    /// One for each number of substeps in use.
    systems: Vec<System<D>>,
    /// The numbers of substeps in use, ascending.
    rates: Vec<u32>,
    /// For each slot: its place among the members of its system.
    places: Vec<u32>,
    loads: Vec<Load<D>>,
    sleepers: Vec<u32>,
}

impl<D: Space> State<D> {
    /// The awake particles, as a measure of the next step's work.
    pub fn awake_particles(&self) -> usize {
        self.soft.iter().filter(|(_, body)| body.is_awake != 0).map(|(_, body)| body.len()).sum()
    }

    /// Before rigid bodies collide: wakes those that soft bodies lean on or head for, and lends them their loads.
    #[inline]
    pub fn begin_soft_bodies(&mut self, dt: f32, scratch: &mut SoftScratch<D>) {
        if self.soft.is_empty() || dt == 0.0 {
            return;
        }
        for slot in 0..self.soft.slots.all.len() {
            let mut body = std::mem::take(&mut self.soft.slots.all[slot]);
            let held = body.holds.len();
            body.holds.retain(|hold| hold.is_pin() || self.bodies.ids.contains(hold.body));
            if body.holds.len() < held {
                body.wake();
            }
            if body.is_awake != 0 && !body.is_sleepy(&self.rules) {
                let anchors = body.holds.iter().map(|hold| &hold.body);
                body.touching.iter().chain(anchors).for_each(|&other| self.wake_if_dynamic(other));
                self.find_sleepers_ahead(&body, dt, &mut scratch.sleepers);
                scratch.sleepers.iter().for_each(|&sleeper| self.wake(sleeper));
            }
            self.soft.slots.all[slot] = body;
        }
        self.lend_loads();
    }

    /// Lists the sleeping dynamic bodies that a soft body's particles may reach in this step, ascending.
    fn find_sleepers_ahead(&self, body: &SoftBody<D>, dt: f32, sleepers: &mut Vec<u32>) {
        sleepers.clear();
        let padding = body.radius(&self.rules) + self.rules.margins().speculative;
        let is_met = |shape: u32| {
            self.bodies.info[self.shapes.colliders[shape].body].props.is_dynamic()
                && self.soft_body_meets(body, shape)
        };
        let mut is_any_near = false;
        self.broad_phase.overlapping(
            body.bounds.grown(padding + body.top_speed * dt),
            Tiers::RESTING,
            |shape| {
                is_any_near = is_any_near || is_met(shape);
                !is_any_near
            },
        );
        for run in (0..body.len()).step_by(RUN_LEN).filter(|_| is_any_near) {
            let paths = (run..body.len().min(run + RUN_LEN)).map(|particle| {
                let start = bounds_at(body.positions[particle]).grown(padding);
                start.union(start.moved_outward(body.velocities[particle] * dt))
            });
            self.broad_phase.overlapping(
                paths.clone().fold(Aabb::empty(), Aabb::union),
                Tiers::RESTING,
                |shape| {
                    if is_met(shape) && paths.clone().any(|path| path.overlaps(self.shapes.fat_of(shape))) {
                        sleepers.push(self.shapes.colliders[shape].body);
                    }
                    true
                },
            );
        }
        sleepers.sort_unstable();
    }

    /// After the rigid solver: moves the particles, and adds their pushes to the `travel` of bodies.
    #[inline]
    pub fn solve_soft_bodies(
        &mut self,
        team: &Team,
        params: &Params<D>,
        travel: &mut [Twist<D>],
        scratch: &mut SoftScratch<D>,
    ) {
        if self.soft.is_empty() || params.dt == 0.0 {
            return;
        }
        let reaches = travel.iter().zip(&self.bodies.awake.dynamics);
        let farthest =
            reaches.map(|(travel, dynamics)| travel.greatest_within(dynamics.reach)).fold(0.0, f32::at_least);
        for slot in 0..self.soft.slots.all.len() {
            let body = &self.soft.slots.all[slot];
            if body.is_awake == 0 && body.len() > 0 && self.is_disturbed(body, travel, farthest) {
                self.soft.slots.all[slot].is_awake = 1;
            }
        }
        scratch.islands.find(&mut self.soft, &self.rules, params.dt);

        let SoftScratch { islands, systems, rates, places, loads, .. } = scratch;
        rates.clear();
        rates.extend(
            islands
                .substeps()
                .map(|(_, substeps)| substeps)
                .chain(self.soft.loads.iter().map(|load| load.substeps)),
        );
        rates.sort_unstable();
        rates.dedup();
        loads.clear();
        for (&substeps, system) in rates.iter().zip(crate::step::lists_for(systems, rates.len())) {
            self.enlist(system, islands, substeps, places);
            let setting =
                Setting::new(self, travel, farthest, Width::Lanes(params.simd), params.dt, substeps);
            let [first, end] = [substeps, substeps + 1]
                .map(|end| self.soft.loads.partition_point(|load| load.substeps < end));
            system.proxies.begin(self, &self.soft.loads[first..end], setting.h);
            system.step(team, &setting);
            let timing = (setting.dt, setting.fullness);
            system.proxies.finish(self, travel, timing, substeps, loads);
            system
                .members
                .drain(..)
                .for_each(|member| self.soft.slots.all[member.slot as usize] = member.body);
        }
        loads.sort_unstable_by_key(Load::key);
        std::mem::swap(&mut self.soft.loads, loads);
    }

    /// Moves the soft bodies with this number of substeps into a system.
    fn enlist(
        &mut self,
        system: &mut System<D>,
        islands: &SoftIslands<D>,
        substeps: u32,
        places: &mut Vec<u32>,
    ) {
        system.pairs.clear();
        places.clear();
        places.resize(self.soft.slots.all.len(), u32::MAX);
        for (slot, _) in islands.substeps().filter(|&(_, own)| own == substeps) {
            let (place, body) =
                (system.members.len() as u32, std::mem::take(&mut self.soft.slots.all[slot as usize]));
            places[slot as usize] = place;
            system.pairs.extend(body.props.has(SoftProps::SELF_COLLISION).then_some([place; 2]));
            system.members.push(Member::new(slot, body));
        }
        let pairs = islands.pairs().iter().map(|pair| pair.map(|slot| places[slot as usize]));
        system.pairs.extend(pairs.filter(|pair| pair[0] != u32::MAX));
    }

    /// Whether something that moves may reach a sleeping soft body in this step, or has left its anchor.
    fn is_disturbed(&self, body: &SoftBody<D>, travel: &[Twist<D>], farthest: f32) -> bool {
        let mut is_disturbed = body.holds.iter().filter(|hold| !hold.is_pin()).any(|hold| {
            let placement = self.bodies.placement(hold.body.slot);
            let gap = (placement.position - body.positions[hold.particle as usize])
                + placement.rotation.rotate(hold.point);
            self.bodies.row(hold.body.slot).is_some() || gap.length() > self.rules.margins().slop
        });
        let padding = body.radius(&self.rules) + self.rules.margins().speculative;
        self.broad_phase.overlapping(body.bounds.grown(padding + farthest), Tiers::MOVING, |shape| {
            let owner = self.bodies.row(self.shapes.colliders[shape].body);
            if let Some(row) = owner.filter(|_| self.soft_body_meets(body, shape)) {
                let reach = padding + travel[row].greatest_within(self.bodies.awake.dynamics[row].reach);
                let near: Aabb<D> = self.shapes.fat_of(shape).grown(reach);
                is_disturbed = is_disturbed
                    || near.overlaps(body.bounds)
                        && body.positions.iter().any(|&position| near.overlaps(bounds_at(position)));
            }
            !is_disturbed
        });
        is_disturbed
    }

    /// After rigid bodies have fallen asleep: lets soft bodies follow.
    #[inline]
    pub fn end_soft_bodies(&mut self, dt: f32, scratch: &mut SoftScratch<D>) {
        if self.soft.is_empty() || dt == 0.0 {
            return;
        }
        let (bodies, rules) = (&self.bodies, &self.rules);
        scratch.islands.sleep(&mut self.soft, |body| {
            body.is_sleepy(rules) && body.touching.iter().all(|other| bodies.row(other.slot).is_none())
        });
    }
}

crate::memory::heap!(SoftScratch<D> { systems places loads sleepers });
