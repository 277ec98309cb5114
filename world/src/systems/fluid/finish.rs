//! Writing a step's motion back into the fluids.

use rockslide_broadphase::{Tiers, WorldBox};
use rockslide_core::{Lanes, Position, Vector, VectorOf, record, tuning};
use rockslide_fluid::{Material, Outcome, Pool, Shear, resize};
use rockslide_jobs::{Team, chunks, each};
use rockslide_solver::{MIN_FORCE, MIN_MOTION, snapped};

use super::obstacles::Environment;
use super::step::Basin;
use super::store::{Fluid, widened};
use super::tuning::{
    LAYERING_PATIENCE, LOAD_FALL, LOAD_RISE, MAX_PRESSURE, SLEEP_MEAN_SPEED, SLEEP_RATTLE, SLEEP_TOP_SPEED,
    STRAY_SPEED,
};
use super::{FluidScratch, Fluids};
use crate::check::is_finite;
use crate::rigid::Rigid;
use crate::space::Space;
use crate::systems::soft::SoftBodies;

/// The particles that one worker writes at once. It sets the order of sums, and so steers results.
const RUN_LEN: usize = 2048;

record! {
    /// What is known of some particles after a step.
    pub(super) struct Summary<D: Space> {
        low: Position<D>,
        high: Position<D>,
        /// The greatest squares of a velocity and of a move, and the greatest *headway*: the product of a move with the last.
        /// A particle that rattles in a sharp hollow makes none.
        fastest: f32,
        farthest: f32,
        headway: f32,
        /// The number of those that plummet, which count for neither of the last two, and the least depth among them.
        strays: u32,
        stray_depth: f32,
        /// The sums of the velocities, and of the headways.
        velocity: VectorOf<D>,
        motion: f32,
    }
}

impl<D: Space> Summary<D> {
    fn with(self, other: Self) -> Self {
        let [low, high] = [other.low, other.high].into_iter().fold([self.low, self.high], widened);
        Self {
            low,
            high,
            fastest: self.fastest.at_least(other.fastest),
            farthest: self.farthest.at_least(other.farthest),
            strays: self.strays + other.strays,
            stray_depth: self.stray_depth.at_most(other.stray_depth),
            headway: self.headway.at_least(other.headway),
            velocity: self.velocity + other.velocity,
            motion: self.motion + other.motion,
        }
    }
}

/// The way in which the particles of a fluid fall.
#[derive(Clone, Copy)]
struct Fall<D: Space> {
    origin: Position<D>,
    /// The axis that is nearest its gravity, or zero.
    down: D::Vector<f32>,
    /// One that is faster along that plummets.
    speed: f32,
}

impl<D: Space> Fall<D> {
    fn new(origin: Position<D>, material: &Material<D>) -> Self {
        let (gravity, most) = (material.gravity, material.gravity.magnitudes().greatest());
        let axis = (0..D::AXES).find(|&axis| most > 0.0 && gravity.axis(axis).abs() == most);
        let down =
            axis.map_or(Vector::zero(), |axis| D::Vector::<f32>::unit(axis) * gravity.axis(axis).signum());
        Self { origin, down, speed: STRAY_SPEED * material.ripple_speed() }
    }

    /// Whether there is no shape left to fall on from some depth.
    fn is_endless(&self, rigid: &Rigid<D>, depth: f32) -> bool {
        let (start, far) = (self.origin.moved(self.down * depth), 2.0 * tuning::MAX_POSITION);
        let corner = |side: f64| {
            let is_start = |axis: usize| f64::from(self.down.axis(axis)) == -side;
            Position::from_axes(|axis| if is_start(axis) { start.axis(axis) } else { side * far })
        };
        let mut is_void = true;
        rigid.overlapping(WorldBox::between([corner(-1.0), corner(1.0)]), Tiers::ALL, |_| {
            is_void = false;
            false
        });
        is_void
    }
}

impl<D: Space> Fluid<D> {
    /// Takes its particles from the pool, where it has some place.
    fn take_back(
        &mut self,
        (pool, place): (&Pool<D>, usize),
        team: &Team,
        max_speed: f32,
        fall: Fall<D>,
        summaries: &mut Vec<Summary<D>>,
    ) -> Summary<D> {
        let len = self.len();
        summaries.resize(len.div_ceil(RUN_LEN), Summary::default());
        let parts = (
            (chunks(&mut self.positions, RUN_LEN), chunks(&mut self.moves, RUN_LEN)),
            (chunks(&mut self.velocities, RUN_LEN), chunks(&mut self.pressures, RUN_LEN)),
            each(summaries),
        );
        team.for_each_part(parts, |run, ((positions, moves), (velocities, pressures), summary), _| {
            let mut all = Summary::<D> { stray_depth: f32::MAX, ..Summary::default() };
            for at in 0..positions.len() {
                let Outcome { mut position, mut velocity, pressure, .. } =
                    pool.outcome(place, run * RUN_LEN + at);
                // One that would leave the range of positions stays at its edge.
                if !(0..D::AXES).all(|axis| position.axis(axis).abs() <= tuning::MAX_POSITION) {
                    (position, velocity) = (positions[at], Vector::zero());
                }
                if velocity.length_squared() > max_speed * max_speed {
                    velocity = velocity.capped(max_speed);
                }
                let headway = moves[at].dot(position - positions[at]).at_least(0.0);
                (moves[at], positions[at]) = (position - positions[at], position);
                velocities[at] = snapped(velocity, MIN_MOTION);
                pressures[at] = snapped(pressure, MIN_FORCE).within(0.0, MAX_PRESSURE);
                [all.low, all.high] =
                    if at == 0 { [position; 2] } else { widened([all.low, all.high], position) };
                all.fastest = velocities[at].length_squared().at_least(all.fastest);
                all.velocity += velocities[at];
                if velocity.dot(fall.down) > fall.speed {
                    all.strays += 1;
                    all.stray_depth = (position - fall.origin).dot(fall.down).at_most(all.stray_depth);
                } else {
                    all.farthest = moves[at].length_squared().at_least(all.farthest);
                    (all.headway, all.motion) = (headway.at_least(all.headway), all.motion + headway);
                }
            }
            *summary = all;
        });
        if self.props.is_sand() {
            resize(&mut self.shears, len, Shear::default());
            team.for_each_part(chunks(&mut self.shears, RUN_LEN), |run, shears, _| {
                for (index, own) in (run * RUN_LEN..).zip(shears) {
                    let shear = pool.outcome(place, index).shear;
                    *own = if is_finite(&shear) { shear } else { Shear::default() };
                }
            });
        }
        let all = summaries.iter().copied().reduce(Summary::with).unwrap_or_default();
        [self.low, self.high] = [all.low, all.high];
        (self.top_speed, self.flow.velocity) = (all.fastest.sqrt(), all.velocity * (1.0 / len as f32));
        self.grid.forget();
        all
    }
}

impl<D: Space> Fluids<D> {
    /// After all bodies have moved: moves the particles, and keeps each on its side of them.
    #[inline]
    pub fn finish(
        &mut self,
        rigid: &Rigid<D>,
        soft: &SoftBodies<D>,
        (team, dt): (&Team, f32),
        scratch: &mut FluidScratch<D>,
    ) {
        for basin in &mut scratch.basins[..scratch.count] {
            basin.with_team(team, |basin, team| {
                let Basin { props, pool, partners, .. } = basin;
                partners.observe_end(rigid, soft, &mut pool.movers);
                pool.finish(
                    team,
                    &Environment { rigid, fluids: props, skins: &partners.skins },
                    dt,
                    self.clock.get(),
                );
                self.take_back(basin, rigid, (team, dt), &mut scratch.summaries);
            });
        }
    }

    fn take_back(
        &mut self,
        basin: &Basin<D>,
        rigid: &Rigid<D>,
        (team, dt): (&Team, f32),
        summaries: &mut Vec<Summary<D>>,
    ) {
        let max_speed = rigid.settings().max_speed.at_most(0.999 * tuning::MAX_SPEED);
        let (pressure, agitation) = basin.findings;
        let rate = if pressure > basin.load { LOAD_RISE } else { LOAD_FALL };
        let load = snapped(basin.load + (pressure - basin.load) * (rate * dt).at_most(1.0), MIN_FORCE);
        let mut densities = basin.props.iter().filter(|own| !own.is_sand()).map(|own| own.density);
        let may_layer = densities.next().is_some_and(|first| densities.any(|own| own != first));
        let (mut still_time, waited) = (f32::MAX, if may_layer { dt / LAYERING_PATIENCE } else { dt });
        for (place, &slot) in basin.slots.iter().enumerate() {
            let (fluid, ripple) =
                (&mut self.slots.all[slot], basin.pool.materials[place].ripple_speed() * dt);
            let fall = Fall::new(fluid.positions[0], &basin.pool.materials[place]);
            let Summary { farthest, headway, motion, strays, stray_depth, .. } =
                fluid.take_back((&basin.pool, place), team, max_speed, fall, summaries);
            // Drops that have spilled off the world must not keep a pond awake for ever.
            let is_still = farthest.sqrt() < SLEEP_RATTLE * ripple
                && headway.sqrt() < SLEEP_TOP_SPEED * ripple
                && (motion / fluid.len() as f32).sqrt() < SLEEP_MEAN_SPEED * ripple
                && (strays == 0
                    || 2 * (strays as usize) < fluid.len() && fall.is_endless(rigid, stray_depth));
            still_time = if is_still { still_time.at_most(fluid.still_time + waited) } else { 0.0 };
            fluid.load = load.within(0.0, MAX_PRESSURE);
            fluid.flow.agitation = snapped(agitation, MIN_MOTION).within(0.0, tuning::MAX_SPEED);
            fluid.loads.clear();
            if place == 0 {
                basin.partners.list_loads(&basin.pool.movers, &mut fluid.loads);
            }
        }
        for &slot in &basin.slots {
            self.slots.all[slot].still_time = still_time;
            self.refile(slot);
        }
    }
}
