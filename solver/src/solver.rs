//! The solver's entry points: planning the order of work, and running it.

use bytemuck::Pod;
use rockslide_core::{Kernel, Lanes, Paged, Random};
use rockslide_jobs::{PerWorker, Team};

use crate::access::Shared;
use crate::graph::{Grouping, Schedule};
use crate::group::{Arena, solve_group, words};
use crate::order::sort_distinct;
use crate::pace::{Pace, Site, Surveyor};
use crate::{
    BodyColumns, ConstraintIndex, Contact, Controls, ForceField, InverseMass, Islands, Joint, Links, Params,
    Problem, Solve, TABLES, Tag, Twist, joint,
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
    /// The rows of the joints whose anchors parted by a good share of a slop.
    pub opened_joints: Vec<u32>,
    /// The bodies that taut joints would make flutter, in no set order.
    pub(crate) whips: Vec<joint::Whip>,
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
    whip_sums: Vec<u32>,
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
        D::solve(self, team, problem);
    }

    /// What the last step found.
    pub fn findings(&self) -> &Findings {
        &self.findings
    }

    /// Gives the bodies of taut joints more inertia for the next step. Call it once they have advanced.
    pub fn steady_whipped_bodies(&mut self, inverse_masses: &mut [InverseMass<D>]) {
        joint::steady(&self.findings.whips, &mut self.whip_sums, inverse_masses);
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
    }

    pub(crate) fn run(&mut self, team: &Team, problem: Problem<'_, D>) {
        let Problem { params, fields, bodies, velocities, delta_pose, links, contacts, joints, controls } =
            problem;
        let (velocities, delta_pose, contacts) =
            (Shared::new(velocities), Shared::new(delta_pose), contacts.map(Shared::new));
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
        };
        self.arenas.prepare(team);
        self.found.prepare(team);
        for found in self.found.iter_mut().chain([&mut self.findings]) {
            found.contacts.clear();
            found.sinking_contacts.clear();
            found.fast_bodies.clear();
            found.lost_bodies.clear();
            found.broken_joints.clear();
            found.opened_joints.clear();
            found.whips.clear();
        }
        params.simd.run(AllGroups { solver: self, team, step: &step });

        for found in self.found.iter_mut() {
            self.findings.contacts.append(&mut found.contacts);
            self.findings.sinking_contacts.append(&mut found.sinking_contacts);
            self.findings.fast_bodies.append(&mut found.fast_bodies);
            self.findings.lost_bodies.append(&mut found.lost_bodies);
            self.findings.broken_joints.append(&mut found.broken_joints);
            self.findings.opened_joints.append(&mut found.opened_joints);
            self.findings.whips.append(&mut found.whips);
        }
        let Findings { contacts, fast_bodies, .. } = &mut self.findings;
        let shift = contacts.iter().fold(1, |all, item| all | item.index()).ilog2() + 1;
        let item_of = |number: usize| ConstraintIndex::new(number >> shift, number & ((1 << shift) - 1));
        sort_distinct(contacts, &mut self.bits, |item| item.table() << shift | item.index(), item_of);
        sort_distinct(fast_bodies, &mut self.bits, |row| row as usize, |number| number as u32);
        self.findings.sinking_contacts.sort_unstable();
        self.findings.lost_bodies.sort_unstable();
        self.findings.broken_joints.sort_unstable();
        self.findings.opened_joints.sort_unstable();
    }
}

struct AllGroups<'a, D: Solve> {
    solver: &'a mut Solver<D>,
    team: &'a Team,
    step: &'a Step<'a, D>,
}

impl<D: Solve> Kernel for AllGroups<'_, D> {
    type Output = ();

    fn run<L: Lanes>(self) {
        let Self { solver: Solver { schedule, shared_arena, arenas, found, .. }, team, step } = self;
        let (schedule, arenas, found) = (&*schedule, &*arenas, &*found);
        let groups = &schedule.partition.groups;
        for group in groups.iter().filter(|group| group.shared) {
            solve_group::<D, L>(team, step, schedule, group, shared_arena, found);
        }
        team.for_each(groups.len(), |index, worker| {
            if !groups[index].shared {
                solve_group::<D, L>(
                    &worker.team(),
                    step,
                    schedule,
                    &groups[index],
                    &mut arenas.get(worker),
                    found,
                );
            }
        });
    }
}
