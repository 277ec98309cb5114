//! Rigid and soft bodies under the push of a pool.
//!
//! The solvers take turns, an [interval](rockslide_solver::Interval) at a time. Particles push a [`Mover`] for each body,
//! which is free but for the *reaction* that the body met in the last interval. The body's own solver then gives it that
//! push, and the mover is given the momentum by which the two differ. So the mover of a body that is held *leads* it, as
//! if on a spring of `mass / interval^2`. Closing that gap at once would add energy.

use rockslide_core::{Handle, Lanes, Rotation, Vector, record};
use rockslide_fluid::{Mover, Spatial};
use rockslide_solver::{MIN_MOTION, Twist, intervals_to_bear, snapped};

use super::tuning::{
    FREE_INTERVALS, INTERVAL_RANGE, LEAD_FADE, MAX_LEAD, MAX_REACTION, SAND_INTERVALS, SOFT_INTERVALS,
    USUAL_LEAD,
};
use crate::check::{in_effort_range, is_finite};
use crate::rigid::{Filter, Port, Rigid, StepPort};
use crate::space::Space;
use crate::store::heap::heap;
use crate::store::{BodyRow, BodySlot};
use crate::systems::soft::{SoftBodies, SoftBodySlot, SoftRows, SoftScratch};

/// Stands for the particle of what is a rigid body.
const RIGID: u32 = u32::MAX;

record! {
    /// A rigid body, or a particle of a soft one, that a pool touched in its last step.
    pub(crate) struct Load<D: Space> {
        body: Handle,
        particle: u32,
        /// Those of its [`Mover`].
        acceleration: Twist<D>,
        correction: Twist<D>,
        lead: Twist<D>,
    }
}

impl<D: Space> Load<D> {
    pub fn key(&self) -> Key {
        (self.particle != RIGID, self.body.slot, self.body.generation, self.particle)
    }

    pub fn is_sound(&self) -> bool {
        is_finite(&[self.acceleration, self.correction, self.lead])
    }

    pub fn is_awake(&self, rigid: &Rigid<D>, soft: &SoftBodies<D>) -> bool {
        match self.particle {
            RIGID => rigid.body_ids().contains(self.body) && rigid.row(BodySlot::of(self.body)).is_some(),
            _ => soft.ids.contains(self.body) && soft.get(SoftBodySlot::of(self.body)).is_awake != 0,
        }
    }

    pub fn wake(&self, rigid: &mut Port<'_, D>, soft: &mut SoftBodies<D>) {
        if self.particle != RIGID {
            if soft.ids.contains(self.body) {
                soft.wake(SoftBodySlot::of(self.body));
            }
        } else if rigid.body_ids().contains(self.body)
            && rigid.body_info(BodySlot::of(self.body)).props.is_dynamic()
        {
            rigid.wake(BodySlot::of(self.body));
        }
    }
}

/// Orders rigid bodies before soft ones, and each by slot.
type Key = (bool, u32, u32, u32);

fn spatial<D: Space>(Twist { linear, angular, .. }: Twist<D>) -> Spatial<D> {
    Spatial { linear, angular }
}

/// A value of the solver as one of the state: finite, and zero where it has faded.
fn settled<D: Space>(Spatial { linear, angular }: Spatial<D>) -> Twist<D> {
    let twist = snapped(Twist::<D>::new(linear, angular), MIN_MOTION);
    Twist::new(in_effort_range(twist.linear), in_effort_range(twist.angular))
}

/// A soft body near a pool.
#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub filter: Filter,
    pub friction: f32,
    slot: SoftBodySlot,
    is_awake: bool,
    rows: Option<SoftRows>,
}

#[derive(Clone, Copy)]
enum Place {
    Body(BodyRow),
    /// Among the skins.
    Skin(u32),
}

/// What an awake mover stands for.
#[derive(Clone, Copy)]
struct Partner<D: Space> {
    /// Its names, with nothing else filled in.
    load: Load<D>,
    place: Place,
    mover: u32,
    /// At the start of the step.
    rotation: D::Rotation<f32>,
    /// The acceleration with which it falls.
    pull: D::Vector<f32>,
    /// Its velocity at the start of the interval, and the acceleration that the pool gives it through that.
    velocity: Spatial<D>,
    push: Twist<D>,
}

/// All that a pool may push, or be pushed by.
#[derive(Default)]
pub(super) struct Partners<D: Space> {
    /// By ascending key.
    all: Vec<Partner<D>>,
    pub skins: Vec<Skin>,
    /// The rigid bodies that yield.
    coupled: Vec<BodyRow>,
    /// Those of the last step, ascending.
    pub loads: Vec<Load<D>>,
    pub intervals: u32,
    /// Those that any body that yields asks for.
    fewest_intervals: u32,
    /// The length of one.
    time: f32,
    max_lead: f32,
    /// The most energy that a body heavier than the pool may put into a unit of its volume.
    pub ram: f32,
    /// The speed of the fastest body that may strike one of them.
    pub blow: f32,
}

heap!(Partners<D> { all skins coupled loads intervals fewest_intervals time max_lead ram blow });

impl<D: Space> Partners<D> {
    pub fn clear(&mut self, finest_spacing: f32, has_sand: bool) {
        self.fewest_intervals = if has_sand { SAND_INTERVALS } else { INTERVAL_RANGE[0] };
        self.max_lead = MAX_LEAD * finest_spacing;
        self.all.clear();
        self.skins.clear();
        self.coupled.clear();
        self.loads.clear();
        (self.intervals, self.ram) = (1, 0.0);
    }

    fn add(
        &mut self,
        (body, particle): (Handle, u32),
        place: Place,
        pull: D::Vector<f32>,
        movers: &mut [Mover<D>],
    ) -> &mut Partner<D> {
        let mover = movers.len() - 1;
        movers[mover].acceleration.linear = pull;
        self.all.push(Partner {
            load: Load { body, particle, ..Load::default() },
            place,
            mover: mover as u32,
            rotation: Rotation::IDENTITY,
            pull,
            velocity: movers[mover].velocity,
            push: Twist::default(),
        });
        let last = self.all.len() - 1;
        &mut self.all[last]
    }

    /// Adds the mover of a rigid body, and returns its place. Bodies ascend. It is given the density and the mass of the
    /// pool, the least mass that the body has to it, and its mean velocity.
    pub fn add_body(
        &mut self,
        rigid: &Rigid<D>,
        body: BodySlot,
        [density, mass, least_mass]: [f32; 3],
        (flow, dt): (D::Vector<f32>, f32),
        movers: &mut Vec<Mover<D>>,
    ) -> u32 {
        let (info, placement, awake) = (rigid.body_info(body), rigid.placement(body), rigid.awake_bodies());
        let center = placement.position.moved(placement.rotation.rotate(info.local_center()));
        let mut mover = Mover::new(center, Spatial::default());
        let Some(row) = rigid.row(body) else {
            movers.push(mover);
            return movers.len() as u32 - 1;
        };
        (mover.velocity, mover.reach) = (spatial(awake.velocities[row]), awake.dynamics[row].reach);
        if info.props.is_dynamic() {
            let (inverse, own_mass) = (awake.inverse_masses[row], info.mass.mass.at_least(least_mass));
            (mover.yields, mover.inverse_mass, mover.inverse_inertia) =
                (true, inverse.inverse * (info.mass.mass / own_mass), inverse.inverse_inertia);
            let borne = (0..D::AXES).fold(density, |borne, _| borne * 2.0 * mover.reach).at_most(mass);
            // A body that nothing holds needs few, however light it is.
            let held = self
                .load_on(rigid.body_ids().handle(body))
                .map_or(0.0, |load| load.acceleration.greatest_within(mover.reach));
            let felt =
                (held * dt * dt / (USUAL_LEAD * self.max_lead)).at_least(FREE_INTERVALS * FREE_INTERVALS);
            let wanted = intervals_to_bear(felt.at_most(borne / own_mass), INTERVAL_RANGE[1])
                .max(self.fewest_intervals);
            let [_, affordable] = awake.paces[row].affordable_intervals();
            self.intervals = self.intervals.max(wanted.min(affordable));
            self.coupled.push(row);
            let energy = 0.5 * (own_mass - mass) * (mover.velocity.linear - flow).length_squared();
            self.ram = (energy * density / mass).at_least(self.ram);
        }
        let pull =
            if mover.yields && !info.props.is_weightless() { rigid.pull_on(row) } else { Vector::zero() };
        movers.push(mover);
        self.add((rigid.body_ids().handle(body), RIGID), Place::Body(row), pull, movers).rotation =
            placement.rotation;
        movers.len() as u32 - 1
    }

    /// Adds a mover for each particle of a soft body. Returns its place among the skins, and that of the first mover.
    /// Soft bodies ascend, and come after the rigid ones.
    pub fn add_soft_body(
        &mut self,
        (rigid, soft): (&Rigid<D>, &SoftBodies<D>),
        slot: SoftBodySlot,
        movers: &mut Vec<Mover<D>>,
    ) -> (u32, u32) {
        let (body, skin, first) = (soft.get(slot), self.skins.len() as u32, movers.len() as u32);
        let (is_awake, pull) = (body.is_awake != 0, rigid.settings().gravity * body.props.gravity_scale);
        self.skins.push(Skin {
            filter: body.props.filter,
            friction: body.props.friction,
            slot,
            is_awake,
            rows: None,
        });
        for (particle, &position) in (0..).zip(body.positions.iter()) {
            movers.push(Mover::new(position, Spatial::default()));
            self.add((soft.ids.handle(slot), particle), Place::Skin(skin), pull, movers);
        }
        if is_awake {
            self.intervals = self.intervals.max(SOFT_INTERVALS);
        }
        (skin, first)
    }

    fn load_on(&self, body: Handle) -> Option<&Load<D>> {
        let key = Load::<D> { body, particle: RIGID, ..Load::default() }.key();
        self.loads.binary_search_by_key(&key, Load::key).ok().map(|place| &self.loads[place])
    }

    /// Goes on from the loads of the last step, once it is known which movers yield.
    pub fn recall(&self, movers: &mut [Mover<D>]) {
        for load in &self.loads {
            if let Ok(place) = self.all.binary_search_by_key(&load.key(), |partner| partner.load.key()) {
                let mover = &mut movers[self.all[place].mover as usize];
                mover.acceleration = spatial(load.acceleration);
                if mover.yields {
                    let lead = spatial(load.lead);
                    let lead = lead.scaled(
                        (self.max_lead * lead.greatest_within(mover.reach).inverse_or_zero()).at_most(1.0),
                    );
                    (mover.shift, mover.turn) = (lead.linear, Rotation::from_turn(lead.angular));
                    mover.correction = spatial(load.correction);
                    mover.velocity = mover.velocity.plus(mover.correction.scaled(-1.0));
                }
            }
        }
    }

    /// Has the other solvers take their steps in the pool's intervals.
    pub fn couple(&mut self, rigid: &mut StepPort<'_, D>, soft: &mut SoftScratch<D>, dt: f32) {
        self.time = dt / self.intervals as f32;
        rigid.ask_for_intervals(self.intervals);
        self.coupled.iter().for_each(|&row| rigid.couple(row, self.intervals));
        soft.wet
            .extend(self.skins.iter().filter(|skin| skin.is_awake).map(|skin| (skin.slot, self.intervals)));
    }

    /// Once the soft bodies have prepared: learns which of their particles are free, and how they set off.
    pub fn find_soft_rows(&mut self, soft: &mut SoftScratch<D>, movers: &mut [Mover<D>]) {
        self.skins.iter_mut().filter(|skin| skin.is_awake).for_each(|skin| skin.rows = soft.open(skin.slot));
        for partner in &mut self.all {
            if let Place::Skin(skin) = partner.place
                && let Some(rows) = self.skins[skin as usize].rows
            {
                let ((_, linear, inverse_mass), mover) =
                    (soft.motion(rows, partner.load.particle), &mut movers[partner.mover as usize]);
                partner.velocity = Spatial { linear, angular: Vector::zero() };
                (mover.velocity, mover.yields, mover.inverse_mass) =
                    (partner.velocity, inverse_mass > 0.0, Vector::uniform(inverse_mass));
            }
        }
    }

    /// After the pool's turn.
    pub fn collect_pushes(&mut self, movers: &mut [Mover<D>]) {
        for partner in &mut self.all {
            let pushed = std::mem::take(&mut movers[partner.mover as usize].pushed);
            partner.push = settled(pushed.scaled(1.0 / self.time));
        }
    }

    /// Before each turn of the other solvers.
    pub fn push(&self, rigid: &mut StepPort<'_, D>, soft: &mut SoftScratch<D>) {
        for partner in self.all.iter().filter(|partner| partner.push.greatest_within(1.0) > 0.0) {
            match partner.place {
                Place::Body(row) => rigid.push(row, partner.push),
                Place::Skin(skin) => {
                    let rows = self.skins[skin as usize].rows;
                    rows.into_iter()
                        .for_each(|rows| soft.push(rows, partner.load.particle, partner.push.linear));
                }
            }
        }
    }

    /// After an interval: tells the movers where their bodies went, and what else than the push took them there.
    pub fn observe(&mut self, rigid: &StepPort<'_, D>, soft: &SoftScratch<D>, movers: &mut [Mover<D>]) {
        let kept = 1.0 / (1.0 + LEAD_FADE * self.time);
        for partner in &mut self.all {
            let mover = &mut movers[partner.mover as usize];
            let (moved, velocity) = match partner.place {
                Place::Body(row) if mover.yields => {
                    (rigid.delta_poses()[row], rigid.awake_bodies().velocities[row])
                }
                Place::Body(_) => continue,
                Place::Skin(skin) => {
                    let Some(rows) = self.skins[skin as usize].rows else { continue };
                    let (shift, velocity, _) = soft.motion(rows, partner.load.particle);
                    (Twist::new(shift, Vector::zero()), Twist::new(velocity, Vector::zero()))
                }
            };
            if !(is_finite(&moved) && is_finite(&velocity)) {
                continue;
            }
            let (velocity, push, pull) = (spatial(velocity), partner.push, partner.pull);
            let gained = velocity
                .plus(std::mem::replace(&mut partner.velocity, velocity).scaled(-1.0))
                .scaled(1.0 / self.time);
            let most =
                MAX_REACTION * (push.linear.length() + push.angular.length() * mover.reach + pull.length());
            mover.acceleration = Spatial {
                linear: pull + (gained.linear - push.linear - pull).capped(most),
                angular: (gained.angular - push.angular).capped(most * mover.reach.inverse_or_zero()),
            };
            if mover.yields {
                mover.correction = velocity.plus(mover.velocity.scaled(-1.0));
            }
            mover.observe(moved.linear, Rotation::from_turn(moved.angular), [kept, self.max_lead]);
        }
    }

    /// After all has moved: tells the movers where their bodies are.
    pub fn observe_end(&self, rigid: &Rigid<D>, soft: &SoftBodies<D>, movers: &mut [Mover<D>]) {
        for partner in &self.all {
            let (mover, Load { body, particle, .. }) = (&mut movers[partner.mover as usize], partner.load);
            let (center, turn) = if particle == RIGID {
                let (placement, info) =
                    (rigid.placement(BodySlot::of(body)), rigid.body_info(BodySlot::of(body)));
                let center = placement.position.moved(placement.rotation.rotate(info.local_center()));
                (center, placement.rotation * partner.rotation.inverse())
            } else {
                (soft.get(SoftBodySlot::of(body)).positions[particle as usize], Rotation::IDENTITY)
            };
            mover.observe(center - mover.center, turn, [1.0, self.max_lead]);
        }
    }

    /// Lists the loads that the next step goes on from.
    pub fn list_loads(&self, movers: &[Mover<D>], loads: &mut Vec<Load<D>>) {
        for partner in &self.all {
            let mover = &movers[partner.mover as usize];
            if mover.is_touched {
                let [acceleration, correction, lead] =
                    [mover.acceleration, mover.correction, mover.lead].map(settled);
                loads.push(Load { acceleration, correction, lead, ..partner.load });
            }
        }
    }

    /// The acceleration that the pool gave a rigid body in the last interval.
    pub fn push_on(&self, body: Handle) -> Option<D::Vector<f32>> {
        let key = Load::<D> { body, particle: RIGID, ..Load::default() }.key();
        let place = self.all.binary_search_by_key(&key, |partner| partner.load.key()).ok()?;
        Some(self.all[place].push.linear)
    }
}
