//! The part of fluids in a step: waking, taking turns with the other solvers, and falling asleep.

use rockslide_core::{Lanes, Position, Vector, tuning};
use rockslide_fluid::{Demand, Pace, Pool, Source};
use rockslide_jobs::Team;
use rockslide_solver::{Interval, Params};

use super::coupling::Partners;
use super::finish::Summary;
use super::islands::Islands;
use super::obstacles::{Environment, Finder};
use super::store::Fluid;
use super::tuning::{LARGE_BATCH, MAX_PRESSURE, RAM_STRAIN, WORTH_SHARING};
use super::{FluidProps, FluidSlot, Fluids};
use crate::rigid::{Port, Rigid, StepPort};
use crate::space::Space;
use crate::store::heap::{Heap, heap};
use crate::store::{BodySlot, Slot, lists_for};
use crate::systems::soft::{SoftBodies, SoftBodySlot, SoftScratch};

/// An island of fluids while it takes its step.
#[derive(Default)]
pub(super) struct Basin<D: Space> {
    /// Its fluids, ascending, and the settings of each.
    pub slots: Vec<FluidSlot>,
    pub props: Vec<FluidProps>,
    pub len: usize,
    pub pool: Pool<D>,
    pub partners: Partners<D>,
    /// The substeps of each interval.
    stride: u32,
    /// What it asked of this step's pace, and then what it has found out for the next.
    pub load: f32,
    pub findings: (f32, f32),
}

impl<D: Space> Heap for Pool<D> {
    fn heap_bytes(&self) -> usize {
        self.bytes()
    }
}

heap!(Basin<D> { slots props len pool partners stride load findings });

/// The memory that steps and edits reuse.
#[derive(Default)]
pub(crate) struct FluidScratch<D: Space> {
    islands: Islands,
    finder: Finder<D>,
    pub(super) basins: Vec<Basin<D>>,
    /// How many of those are in use. None is between steps.
    pub(super) count: usize,
    pub(super) summaries: Vec<Summary<D>>,
    awake: Vec<FluidSlot>,
    /// These two are empty between uses.
    pub(super) bodies: Vec<BodySlot>,
    pub(super) soft_bodies: Vec<SoftBodySlot>,
    pub(super) indices: Vec<u32>,
    pub(super) places: Vec<Position<D>>,
}

heap!(FluidScratch<D> { islands finder basins count summaries awake bodies soft_bodies indices places });

impl<D: Space> Basin<D> {
    /// Does some work with the threads that it is worth.
    pub fn with_team<R>(&mut self, team: &Team, work: impl FnOnce(&mut Self, &Team) -> R) -> R {
        if self.len < WORTH_SHARING { work(self, &team.alone()) } else { work(self, team) }
    }

    /// Takes in the particles, with what pulls at them.
    fn load(&mut self, fluids: &Fluids<D>, rigid: &Rigid<D>, team: &Team, params: &Params<D>) {
        let (Self { slots, props, pool, .. }, settings) = (self, rigid.settings());
        props.clear();
        props.extend(slots.iter().map(|&slot| fluids.slots.all[slot].props));
        pool.materials.clear();
        pool.materials.extend(props.iter().map(|own| own.material(settings)));
        let pairs = (0..props.len()).flat_map(|a| (0..props.len()).map(move |b| (a, b)));
        let meetings =
            pairs.map(|(a, b)| a == b || props[a].filter.allows(&props[b].filter, &settings.layer_matrix));
        pool.meetings.clear();
        if !meetings.clone().all(|meet| meet) {
            pool.meetings.extend(meetings);
        }
        pool.load(team, params.simd, &|place| {
            let Fluid { positions, low, high, velocities, pressures, shears, .. } =
                &fluids.slots.all[slots[place]];
            Source { positions, corners: [*low, *high], velocities, pressures, shears }
        });

        let fields_on = |place: usize| {
            let layer = props[place].filter.layer;
            rigid.fields().iter().filter(move |field| field.layers >> layer & 1 != 0)
        };
        if (0..props.len()).any(|place| fields_on(place).next().is_some()) {
            pool.pull(team, &|place, position| {
                // A particle is no point, so the pull has no pole.
                let pulls = fields_on(place)
                    .map(|field| field.acceleration::<f32>(field.center - position, props[place].spacing));
                pulls.fold(D::Vector::<f32>::zero(), |sum, pull| sum + pull)
            });
        }
    }

    /// Cuts up the step, given the speed of the fastest wall against the flow, and that to which particles are held.
    fn begin(&mut self, fluids: &Fluids<D>, [wall_speed, max_speed]: [f32; 2], dt: f32) {
        let mut demand = Demand { load: 0.0, compression: 1.0, agitation: wall_speed, max_substeps: 1 };
        for fluid in self.slots.iter().map(|&slot| &fluids.slots.all[slot]) {
            demand.load = demand.load.at_least(fluid.load);
            demand.compression = demand.compression.at_most(fluid.props.compression);
            demand.agitation = demand.agitation.at_least(fluid.flow.agitation).at_most(tuning::MAX_SPEED);
            demand.max_substeps = demand.max_substeps.max(fluid.props.max_substeps);
        }
        // A bulk modulus `K` stores `K strain^2 / 2`. As a load it lasts, so the body is not let go by a softer fluid.
        let modulus = 2.0 * self.partners.ram / (RAM_STRAIN * RAM_STRAIN);
        demand.load = demand.load.at_least((modulus * demand.compression).at_most(MAX_PRESSURE));
        let pace = Pace::new(&self.pool.materials, demand, dt, self.partners.intervals);
        (self.stride, self.load) = (pace.substeps / self.partners.intervals, demand.load);
        self.pool.begin(pace, max_speed);
    }

    fn take_turn(&mut self, rigid: &StepPort<'_, D>, soft: &mut SoftScratch<D>, team: &Team, number: u32) {
        let Self { props, pool, partners, .. } = self;
        if number == 0 {
            partners.find_soft_rows(soft, &mut pool.movers);
            partners.recall(&mut pool.movers);
        } else {
            partners.observe(rigid, soft, &mut pool.movers);
        }
        let environment = Environment { rigid, fluids: props, skins: &partners.skins };
        if number == 0 {
            pool.board(team, &environment, partners.blow);
        } else {
            pool.realign(team, &environment);
        }
        pool.substeps(team, &environment, self.stride);
        partners.collect_pushes(&mut pool.movers);
        if number + 1 == partners.intervals {
            self.findings = pool.survey(team);
        }
    }
}

impl<D: Space> Fluids<D> {
    /// Before rigid bodies collide: ends lifetimes, and wakes the bodies that restless fluids touch or head for.
    #[inline]
    pub fn begin_step(
        &mut self,
        rigid: &mut Port<'_, D>,
        soft: &mut SoftBodies<D>,
        dt: f32,
        scratch: &mut FluidScratch<D>,
    ) {
        if self.total == 0 || dt == 0.0 {
            return;
        }
        self.age(rigid, soft, dt, scratch);
        let mut awake = std::mem::take(&mut scratch.awake);
        self.list_awake(&mut awake);
        for fluid in awake.iter().map(|&slot| &self.slots.all[slot]) {
            if !fluid.is_sleepy(rigid.settings()) {
                fluid.loads.iter().for_each(|load| load.wake(rigid, soft));
                fluid.wake_bodies(rigid, soft, fluid.way(rigid.settings(), dt), scratch);
            }
        }
        scratch.awake = awake;
    }

    /// Before soft bodies prepare and the rigid solver plans: finds what the particles may meet, and couples that.
    #[inline]
    pub fn prepare(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        (soft, soft_scratch): (&mut SoftBodies<D>, &mut SoftScratch<D>),
        team: &Team,
        params: &Params<D>,
        scratch: &mut FluidScratch<D>,
    ) {
        if self.total == 0 || params.dt == 0.0 {
            return;
        }
        let awake = rigid.awake_bodies();
        let speeds = awake.velocities.iter().zip(awake.dynamics.iter());
        let fastest = speeds
            .fold(0.0, |fastest, (velocity, body)| velocity.greatest_within(body.reach).at_least(fastest));
        let FluidScratch { islands, finder, basins, count, .. } = scratch;
        self.tree.maintain(team);
        islands.find(self, (rigid, soft), params.dt, fastest * params.dt);
        *count = islands.iter().count();
        for (island, basin) in islands.iter().zip(lists_for(basins, *count)) {
            basin.slots.clear();
            basin.slots.extend(island);
            basin.len = basin.slots.iter().map(|&slot| self.slots.all[slot].len()).sum();
            basin.with_team(team, |basin, team| basin.load(self, rigid, team, params));
            let speeds = finder.find(basin, self, (rigid, soft), params.dt, fastest);
            basin.partners.couple(rigid, soft_scratch, params.dt);
            basin.begin(self, speeds, params.dt);
        }
    }

    /// After rigid and soft bodies have fallen asleep: lets fluids follow.
    #[inline]
    pub fn end_step(&mut self, rigid: &Rigid<D>, soft: &SoftBodies<D>, scratch: &mut FluidScratch<D>) {
        for basin in &scratch.basins[..std::mem::take(&mut scratch.count)] {
            let may_sleep = |&slot: &Slot<_>| {
                let fluid: &Fluid<D> = &self.slots.all[slot];
                fluid.is_sleepy(rigid.settings())
                    && !fluid.loads.iter().any(|load| load.is_awake(rigid, soft))
            };
            if basin.slots.iter().all(may_sleep) {
                for &slot in &basin.slots {
                    let fluid = &mut self.slots.all[slot];
                    fluid.velocities.fill(Vector::zero());
                    fluid.moves.fill(Vector::zero());
                    (fluid.top_speed, fluid.flow, fluid.is_awake) = Default::default();
                    self.refile(slot);
                }
            }
        }
    }
}

impl<D: Space> FluidScratch<D> {
    /// Whether any fluid takes this step.
    #[inline]
    pub fn is_flowing(&self) -> bool {
        self.count > 0
    }

    /// Takes the particles through an interval, and has the other solvers go on with their pushes.
    pub fn take_turn(
        &mut self,
        rigid: &mut StepPort<'_, D>,
        soft: &mut SoftScratch<D>,
        team: &Team,
        interval: Interval,
    ) {
        for basin in &mut self.basins[..self.count] {
            if let Some(number) = interval.among(basin.partners.intervals) {
                basin.with_team(team, |basin, team| basin.take_turn(rigid, soft, team, number));
            }
            basin.partners.push(rigid, soft);
        }
    }

    /// After the last interval of all solvers: learns how the bodies answered it.
    #[inline]
    pub fn note_reactions(&mut self, rigid: &StepPort<'_, D>, soft: &SoftScratch<D>) {
        for Basin { partners, pool, .. } in &mut self.basins[..self.count] {
            partners.observe(rigid, soft, &mut pool.movers);
        }
    }

    /// The acceleration that a pool with sand in it gave a body at the end of this step.
    pub fn push_of_sand(&self, rigid: &Rigid<D>, body: BodySlot) -> Option<D::Vector<f32>> {
        let sandy =
            self.basins[..self.count].iter().filter(|basin| basin.props.iter().any(FluidProps::is_sand));
        sandy.filter_map(|basin| basin.partners.push_on(rigid.body_ids().handle(body))).reduce(|a, b| a + b)
    }

    /// Gives back the list of a large fill, which would be a good part of each particle's memory.
    pub(super) fn release_lists(&mut self) {
        self.places.clear();
        self.places.shrink_to(LARGE_BATCH);
    }
}
