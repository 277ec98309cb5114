//! The solver's entry points: planning the order of work, and running it.

use bytemuck::Pod;
use rockslide_core::{Kernel, Lanes, Paged, Random};
use rockslide_jobs::{PerWorker, Team};

use crate::access::Shared;
use crate::assembly::{Hold, Rejoining, Topology};
use crate::graph::{Grouping, Schedule};
use crate::group::{Arena, solve_group, words};
use crate::net::Dampers;
use crate::order::sort_distinct;
use crate::pace::{Pace, Site, Surveyor};
use crate::{
    BodyColumns, ConstraintIndex, Contact, Controls, ForceField, Islands, Joint, Links, Params, Problem,
    Solve, TABLES, Tag, Twist,
};

/// The rows of this many bodies outgrow even a shared cache.
const PAST_ANY_CACHE: usize = 200_000;
/// After islands proved not worth finding, this many plans go by before the next try.
const PLANS_BETWEEN_TRIES: u32 = 30;

/// What a step found that the world must look at, in ascending order.
#[derive(Default)]
pub struct Findings {
    /// The contacts that began or ceased to touch, or that took an impact.
    pub contacts: Vec<ConstraintIndex>,
    /// The contacts that failed to hold, so that their bodies are halfway through each other.
    pub sinking_contacts: Vec<ConstraintIndex>,
    /// The rows of the bodies that travel far enough to pass through something.
    pub fast_bodies: Vec<u32>,
    /// The rows of the bodies whose motion overflowed. They are left still.
    pub lost_bodies: Vec<u32>,
    /// The rows of the joints that are loaded past breaking.
    pub broken_joints: Vec<u32>,
    /// The rows of the joints whose motors keep up a speed, in no set order.
    pub running_joints: Vec<u32>,
}

/// A [`Problem`] in the form that workers share.
pub(crate) struct Step<'a, D: Solve> {
    pub params: &'a Params<D>,
    pub fields: &'a [ForceField<D>],
    pub bodies: BodyColumns<'a, D>,
    pub velocities: Shared<'a, Twist<D>>,
    pub delta_pose: Shared<'a, Twist<D>>,
    pub links: [Links<'a>; TABLES],
    pub contacts: [Shared<'a, Contact<D>>; TABLES],
    pub joints: Shared<'a, Joint<D>>,
    pub controls: &'a Paged<Controls<D>>,
    pub topology: &'a Topology,
    /// By row: the share of its spin that a net's damper leaves a body in each substep. It may be empty.
    pub eases: &'a [f32],
}

/// The solver's plan and scratch memory. Nothing in it is state.
#[derive(Default)]
pub struct Solver<D: Solve> {
    schedule: Schedule,
    islands: Islands,
    /// Whether `islands` belongs to the present plan.
    islands_are_current: bool,
    plans_before_next_try: u32,
    shared_arena: Arena,
    arenas: PerWorker<Arena>,
    found: PerWorker<Findings>,
    findings: Findings,
    topology: Topology,
    dampers: Dampers<D>,
    bits: Vec<u64>,
    surveyor: Surveyor<D>,
}

impl<D: Solve> Solver<D> {
    /// For tests: has the next plans cut up the work in an arbitrary way.
    pub fn regroup(&mut self, random: &mut Random) {
        self.schedule.grouping = Grouping::random(random);
    }

    /// Brings the paces up to date, and returns whether a plan is needed. It must come before each plan.
    ///
    /// `is_changed` says whether a tag, a link or an awake body changed since the last plan.
    pub fn survey(&mut self, team: &Team, site: &Site<'_, D>, paces: &mut [Pace], is_changed: bool) -> bool {
        if is_changed {
            self.islands_are_current = false;
            site.note_newcomers(paces);
        }
        if !site.has_work(paces) {
            return is_changed;
        }
        self.islands(team, paces.len(), &site.links, site.tags);
        self.surveyor.run(team, site, self.islands.roots(), paces) | is_changed
    }

    /// Colours and orders the constraints.
    ///
    /// `paces` and `is_dynamic` have one number for each awake body.
    pub fn plan(
        &mut self,
        team: &Team,
        links: &[Links<'_>; TABLES],
        tags: [&mut [Tag]; TABLES],
        paces: &[Pace],
        is_dynamic: &[u32],
    ) {
        let (bodies, workers, grouping) = (paces.len(), team.workers(), self.schedule.grouping);
        self.plans_before_next_try = self.plans_before_next_try.saturating_sub(1);
        let may_pay = bodies >= grouping.split_from && self.plans_before_next_try == 0;
        if may_pay || Pace::any_is_raised(paces) {
            self.islands(team, bodies, links, tags.each_ref().map(|tags| &**tags));
            let alone =
                self.schedule.partition.pack(self.islands.roots(), paces, is_dynamic, (&grouping, workers));
            // Bodies without constraints gain little from a group of their own, while they all fit in cache.
            let are_loose = tags.iter().map(|tags| tags.len()).sum::<usize>() < bodies / 2;
            let pays =
                if bodies < PAST_ANY_CACHE { alone >= bodies / 2 && !are_loose } else { alone >= bodies / 8 };
            if !pays {
                self.plans_before_next_try = PLANS_BETWEEN_TRIES;
            }
        } else {
            self.schedule.partition.keep_whole(is_dynamic, workers);
        }
        self.topology.update(&links[0], tags[0], is_dynamic);
        self.topology.mark(tags[0]);
        self.topology.arrange(&self.schedule.partition);
        self.schedule.build(team, links, tags, &words::<D>);
    }

    /// The lowest row of each awake body's island, for the graph of the present plan.
    pub fn islands(
        &mut self,
        team: &Team,
        bodies: usize,
        links: &[Links<'_>; TABLES],
        tags: [&[Tag]; TABLES],
    ) -> &[u32] {
        // Bodies may have woken since the plan.
        if !std::mem::replace(&mut self.islands_are_current, true) || self.islands.roots().len() != bodies {
            self.islands.find(team, bodies, (links, tags), |_| true);
        }
        self.islands.roots()
    }

    /// Solves one step by the present plan.
    pub fn solve(&mut self, team: &Team, problem: Problem<'_, D>) {
        D::solve(self, team, problem, None);
    }

    /// The rows of all links of the assembly that the body in a row is one of, or none.
    pub fn links_beside(&self, row: usize) -> &[u32] {
        self.topology.links_beside(row)
    }

    /// Adds the assemblies that have woken since the plan. `tags` are those of the joints.
    pub fn note_woken_joints(&mut self, links: &Links<'_>, tags: &[Tag], is_dynamic: &[u32]) {
        if tags.len() != self.topology.joint_count() {
            self.topology.update(links, tags, is_dynamic);
        }
    }

    /// Closes the joints of the assemblies that these bodies are links of, by changing their delta poses.
    pub fn rejoin(&mut self, team: &Team, problem: Problem<'_, D>, holds: &[Hold<D>]) {
        D::solve(self, team, problem, Some(holds));
    }

    /// What the last step found.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Lends memory that the solver has no use for between steps.
    pub fn spare<T: Pod>(&mut self, len: usize) -> &mut [T] {
        self.shared_arena.lend(len)
    }

    /// The scratch memory held.
    pub fn memory_bytes(&mut self) -> usize {
        let arenas: usize = self.arenas.iter_mut().map(|arena| arena.memory_bytes()).sum();
        arenas
            + self.shared_arena.memory_bytes()
            + self.schedule.memory_bytes()
            + self.surveyor.memory_bytes()
            + self.topology.memory_bytes()
            + self.dampers.memory_bytes()
    }

    /// Solves a step, or with holds only rejoins their assemblies.
    pub(crate) fn run(&mut self, team: &Team, problem: Problem<'_, D>, holds: Option<&[Hold<D>]>) {
        let nets = if holds.is_none() { &self.topology.net_joints[..] } else { &[] };
        self.dampers.make(nets, &problem, &self.schedule.partition);
        let Problem { params, fields, mut bodies, velocities, delta_pose, links, contacts, joints, controls } =
            problem;
        let (velocities, delta_pose, contacts) =
            (Shared::new(velocities), Shared::new(delta_pose), contacts.map(Shared::new));
        if !self.dampers.eases.is_empty() {
            bodies.inverse_masses = &self.dampers.inverse_masses;
        }
        let step = Step {
            params,
            fields,
            bodies,
            velocities,
            delta_pose,
            links,
            contacts,
            joints: Shared::new(joints),
            controls,
            topology: &self.topology,
            eases: &self.dampers.eases,
        };
        self.arenas.prepare(team);
        self.found.prepare(team);
        if let Some(holds) = holds {
            let (partition, batches, findings) =
                (&self.schedule.partition, &mut self.shared_arena.batches, &self.found);
            return params.simd.run(Rejoining { team, step: &step, holds, partition, batches, findings });
        }
        for found in self.found.iter_mut().chain([&mut self.findings]) {
            found.contacts.clear();
            found.sinking_contacts.clear();
            found.fast_bodies.clear();
            found.lost_bodies.clear();
            found.broken_joints.clear();
            found.running_joints.clear();
        }
        let Self { schedule, shared_arena, arenas, found, .. } = self;
        params.simd.run(AllGroups { schedule, shared_arena, arenas, found, team, step: &step });

        for found in self.found.iter_mut() {
            self.findings.contacts.append(&mut found.contacts);
            self.findings.sinking_contacts.append(&mut found.sinking_contacts);
            self.findings.fast_bodies.append(&mut found.fast_bodies);
            self.findings.lost_bodies.append(&mut found.lost_bodies);
            self.findings.broken_joints.append(&mut found.broken_joints);
            self.findings.running_joints.append(&mut found.running_joints);
        }
        let Findings { contacts, fast_bodies, .. } = &mut self.findings;
        let shift = contacts.iter().fold(1, |all, item| all | item.index()).ilog2() + 1;
        let item_of = |number: usize| ConstraintIndex::new(number >> shift, number & ((1 << shift) - 1));
        sort_distinct(contacts, &mut self.bits, |item| item.table() << shift | item.index(), item_of);
        sort_distinct(fast_bodies, &mut self.bits, |row| row as usize, |number| number as u32);
        self.findings.sinking_contacts.sort_unstable();
        self.findings.lost_bodies.sort_unstable();
        self.findings.broken_joints.sort_unstable();
    }
}

struct AllGroups<'a, D: Solve> {
    schedule: &'a Schedule,
    shared_arena: &'a mut Arena,
    arenas: &'a PerWorker<Arena>,
    found: &'a PerWorker<Findings>,
    team: &'a Team,
    step: &'a Step<'a, D>,
}

impl<D: Solve> Kernel for AllGroups<'_, D> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { schedule, shared_arena, arenas, found, team, step } = self;
        let groups = &schedule.partition.groups;
        for group in (0..groups.len()).filter(|&index| groups[index].shared) {
            solve_group::<D, L>(team, step, schedule, group, shared_arena, found);
        }
        team.for_each(groups.len(), |index, worker| {
            if !groups[index].shared {
                solve_group::<D, L>(&worker.team(), step, schedule, index, &mut arenas.get(worker), found);
            }
        });
    }
}
