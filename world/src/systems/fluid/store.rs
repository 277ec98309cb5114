//! Where fluids are kept.

use rockslide_broadphase::{BroadPhase, WorldBox};
use rockslide_core::{Bits64, Lanes, Position, Vector, VectorOf, record};
use rockslide_fluid::tuning::WALL_RANGE;
use rockslide_fluid::{Shear, resize};

use super::coupling::Load;
use super::grid::Grid;
use super::tuning::SLEEP_PATIENCE;
use super::{FluidId, FluidProps, FluidSlot, Particle};
use crate::rigid::{Rigid, WorldSettings};
use crate::space::Space;
use crate::store::{Ids, Keyed, ShapeSlot, Slot, Tracked, state};
use crate::systems::active::ActiveSet;
use crate::systems::positions::Positions;

/// The deadline of a particle that lives for ever. Any other is a time on the clock.
pub(super) const NEVER: f64 = 0.0;

pub(super) fn time_of(bits: Bits64) -> f64 {
    f64::from_bits(bits.get())
}

/// The earlier of two deadlines.
pub(super) fn earlier(a: f64, b: f64) -> f64 {
    if a == NEVER || (b != NEVER && b < a) { b } else { a }
}

/// The least and the greatest corner of a box that holds a box and a point.
#[inline]
pub(super) fn widened<D: Space>([low, high]: [Position<D>; 2], point: Position<D>) -> [Position<D>; 2] {
    let lesser = |a: f64, b: f64| if b < a { b } else { a };
    let greater = |a: f64, b: f64| if b > a { b } else { a };
    [
        Position::from_axes(|axis| lesser(low.axis(axis), point.axis(axis))),
        Position::from_axes(|axis| greater(high.axis(axis), point.axis(axis))),
    ]
}

record! {
    /// How a fluid moved after its last step.
    pub(crate) struct Flow<D: Space> {
        /// The mean.
        pub velocity: VectorOf<D>,
        /// See [`rockslide_fluid::Demand`].
        pub agitation: f32,
    }
}

state! {
    /// One fluid. Its particles are in the order of their coming.
    pub(crate) struct Fluid<D> {
        pub props: FluidProps,
        pub positions: Positions<D>,
        pub velocities: Vec<VectorOf<D>>,
        /// How far each went in the last step.
        pub moves: Vec<VectorOf<D>>,
        pub pressures: Vec<f32>,
        /// These four are empty for as long as they would hold only zeros.
        pub shears: Vec<Shear<D>>,
        pub deadlines: Vec<Bits64>,
        pub colors: Vec<u32>,
        pub user_data: Vec<Bits64>,
        /// No deadline is earlier.
        pub first_deadline: Bits64,
        /// The corners of a box that holds the centres of all particles.
        pub low: Position<D>,
        pub high: Position<D>,
        /// No particle is faster.
        pub top_speed: f32,
        pub flow: Flow<D>,
        /// The pressure that it is made stiff enough for.
        pub load: f32,
        pub still_time: f32,
        pub is_awake: u32,
        /// It is not awake, but keeps its velocities.
        pub is_paused: u32,
    }
    cache {
        /// What its pool touched in the last step, by ascending key, if it was the first fluid of that pool.
        pub loads: Vec<Load<D>>,
    }
    derived { pub grid: Grid }
}

/// Sets an item of a column that may be empty.
fn set_optional<T: Copy + Default + PartialEq>(column: &mut Vec<T>, len: usize, index: usize, value: T) {
    if value != T::default() || !column.is_empty() {
        resize(column, len, T::default());
        column[index] = value;
    }
}

/// Closes the gaps that some items leave, ascending, and returns how many are left.
fn close_gaps<T: Copy>(column: &mut [T], gone: &[u32]) -> usize {
    if column.is_empty() {
        return 0;
    }
    for (count, &index) in gone.iter().enumerate() {
        let end = gone.get(count + 1).map_or(column.len(), |&next| next as usize);
        column.copy_within(index as usize + 1..end, index as usize - count);
    }
    column.len() - gone.len()
}

fn remove_from<T: Copy>(column: &mut Vec<T>, gone: &[u32]) {
    let len = close_gaps(column, gone);
    column.truncate(len);
}

impl<D: Space> Fluid<D> {
    #[inline]
    pub fn len(&self) -> usize {
        self.velocities.len()
    }

    /// Holds all that it may feel without moving.
    pub fn padded_bounds(&self) -> WorldBox<D> {
        WorldBox::between([self.low, self.high]).grown(self.feeling_range())
    }

    /// A particle feels nothing that is farther away.
    pub fn feeling_range(&self) -> f32 {
        WALL_RANGE * self.props.spacing
    }

    /// Whether it has been still for long enough to sleep.
    pub fn is_sleepy(&self, settings: &WorldSettings<D>) -> bool {
        let may_sleep = settings.has(WorldSettings::<D>::SLEEP) && self.props.can_sleep != 0;
        may_sleep && self.still_time > SLEEP_PATIENCE * settings.time_to_sleep
    }

    /// Whether it collides with a shape.
    pub fn meets(&self, rigid: &Rigid<D>, shape: ShapeSlot) -> bool {
        let props = rigid.shape_props(shape);
        props.is_solid() && self.props.filter.allows(&props.filter, &rigid.settings().layer_matrix)
    }

    pub fn particle(&self, index: usize, clock: f64) -> Particle<D> {
        let deadline = self.deadlines.get(index).map(|&bits| time_of(bits)).filter(|&time| time != NEVER);
        Particle {
            position: self.positions[index],
            velocity: self.velocities[index],
            lifetime: deadline.map(|time| ((time - clock) as f32).at_least(0.0)).into(),
            color: self.colors.get(index).copied().unwrap_or_default(),
            user_data: self.user_data.get(index).copied().unwrap_or_default(),
        }
    }

    /// Gives the other columns an item for each new position, which [`Self::set`] is to fill.
    pub fn lengthen(&mut self) {
        let len = self.positions.len();
        if self.len() == 0 {
            (self.low, self.high) = (self.positions[0], self.positions[0]);
        }
        resize(&mut self.velocities, len, Vector::zero());
        resize(&mut self.moves, len, Vector::zero());
        resize(&mut self.pressures, len, 0.0);
        if !self.shears.is_empty() {
            resize(&mut self.shears, len, Shear::default());
        }
    }

    /// Sets all of a particle. If that moves it, tell the grid.
    pub fn set(&mut self, index: usize, particle: &Particle<D>, clock: f64) {
        let deadline =
            particle.lifetime.get().map_or(NEVER, |time| clock + f64::from(time) + f64::MIN_POSITIVE);
        let len = self.len();
        (self.positions[index], self.velocities[index]) = (particle.position, particle.velocity);
        set_optional(&mut self.deadlines, len, index, Bits64::new(deadline.to_bits()));
        set_optional(&mut self.colors, len, index, particle.color);
        set_optional(&mut self.user_data, len, index, particle.user_data);
        self.first_deadline = Bits64::new(earlier(time_of(self.first_deadline), deadline).to_bits());
        [self.low, self.high] = widened([self.low, self.high], particle.position);
        self.top_speed = self.top_speed.at_least(particle.velocity.length());
    }

    /// Removes some particles, given ascending and once each.
    pub fn remove(&mut self, gone: &[u32]) {
        let len = close_gaps(&mut self.positions, gone);
        self.positions.resize(len);
        [&mut self.velocities, &mut self.moves].into_iter().for_each(|column| remove_from(column, gone));
        [&mut self.deadlines, &mut self.user_data].into_iter().for_each(|column| remove_from(column, gone));
        remove_from(&mut self.pressures, gone);
        remove_from(&mut self.shears, gone);
        remove_from(&mut self.colors, gone);
        self.grid.forget();
        if len == 0 {
            (self.top_speed, self.flow, self.load, self.is_awake, self.is_paused) = Default::default();
            self.loads.clear();
        }
    }
}

state! {
    /// The fluid in each slot.
    pub(crate) struct FluidSlots<D> { pub all: Keyed<FluidId, Tracked<Fluid<D>, 1>> }
}

state! {
    /// All fluids.
    pub(crate) struct Fluids<D> {
        pub ids: Ids<FluidId>,
        pub(super) slots: FluidSlots<D>,
        /// The time that has passed while there were any, as the bits of an `f64`.
        pub(super) clock: Bits64,
    }
    derived {
        /// Holds at least those that are awake.
        pub(super) active: ActiveSet<FluidId>,
        /// The padded bounds of each that has particles: in the moving tier if it is awake, and else in the resting one.
        pub(super) tree: BroadPhase<D>,
        /// The number of all particles.
        pub(super) total: u32,
        /// No deadline is earlier.
        pub(super) first_deadline: f64,
    }
}

impl<D: Space> Fluids<D> {
    /// Each fluid that has particles, and its slot.
    pub(super) fn iter(&self) -> impl Iterator<Item = (FluidSlot, &Fluid<D>)> {
        (0..).map(Slot::new).zip(self.slots.all.iter()).filter(|(_, fluid)| fluid.len() > 0)
    }

    pub fn particles(&self) -> usize {
        self.total as usize
    }

    /// The awake particles, as a measure of the next step's work.
    pub fn awake_particles(&self) -> usize {
        let fluids = self.active.iter().map(|slot| &self.slots.all[slot]);
        fluids.filter(|fluid| fluid.is_awake != 0).map(Fluid::len).sum()
    }
}
