//! Where soft bodies are kept.

use std::ops::{Deref, DerefMut};

use rockslide_core::{Aabb, Handle, Lanes, Position, StateHash, StateHasher, Vector, VectorOf, record};

use super::SoftProps;
use super::coupling::Load;
use super::weave::{Weave, Woven};
use crate::state::{Slots, state};
use crate::{Rules, Space};

/// The radius of particles that have no links to take it from, in metres.
const LONE_RADIUS: f32 = 0.05;

crate::state::reusable! {
    /// Positions that are aligned as `f64`, so that games can borrow them.
    pub(crate) struct Positions<D> {
        coordinates: Vec<f64>,
    }
    derived { dimension: std::marker::PhantomData<D> }
}

impl<D: Space> Positions<D> {
    pub fn new(positions: &[Position<D>]) -> Self {
        Self { coordinates: bytemuck::pod_collect_to_vec(positions), ..Self::default() }
    }

    pub fn coordinates(&self) -> &[f64] {
        &self.coordinates
    }
}

impl<D: Space> Deref for Positions<D> {
    type Target = [Position<D>];
    #[inline]
    fn deref(&self) -> &[Position<D>] {
        bytemuck::cast_slice(&self.coordinates)
    }
}

impl<D: Space> DerefMut for Positions<D> {
    #[inline]
    fn deref_mut(&mut self) -> &mut [Position<D>] {
        bytemuck::cast_slice_mut(&mut self.coordinates)
    }
}

impl<D: Space> StateHash for Positions<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        hasher.records(self);
    }
}

record! {
    /// A pin or an anchor.
    pub(crate) struct Hold<D: Space> {
        pub particle: u32,
        /// Zero for a pin.
        pub body: Handle,
        /// Where a pin is.
        pub position: Position<D>,
        /// Where an anchor is, in its body's frame.
        pub point: VectorOf<D>,
    }
}

impl<D: Space> Hold<D> {
    pub fn is_pin(&self) -> bool {
        self.body == Handle::default()
    }
}

state! {
    /// One soft body. A free slot has one with no particles.
    pub(crate) struct SoftBody<D> {
        pub props: SoftProps,
        pub woven: Woven<D>,
        pub positions: Positions<D>,
        pub velocities: Vec<VectorOf<D>>,
        /// The force on each particle in the next step, or nothing.
        pub forces: Vec<VectorOf<D>>,
        /// By ascending particle.
        pub holds: Vec<Hold<D>>,
        /// The awake or dynamic bodies that it touched or hung on in its last step, ascending.
        pub touching: Vec<Handle>,
        /// Holds the centres of all particles.
        pub bounds: Aabb<D>,
        /// No particle is faster.
        pub top_speed: f32,
        pub still_time: f32,
        pub is_awake: u32,
    }
}

impl<D: Space> SoftBody<D> {
    #[inline]
    pub(super) fn weave(&self) -> &Weave<D> {
        self.woven.get()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.velocities.len()
    }

    /// By default neighbours just touch, which leaves no gap between them.
    pub fn radius(&self, rules: &Rules<D>) -> f32 {
        let link = self.weave().mean_link;
        self.props.radius.get().unwrap_or(if link > 0.0 {
            0.5 * link
        } else {
            LONE_RADIUS * rules.units_per_meter
        })
    }

    /// Holds all that it may touch without moving.
    pub fn padded_bounds(&self, rules: &Rules<D>) -> Aabb<D> {
        self.bounds.grown(self.radius(rules) + rules.margins().speculative)
    }

    /// Whether it has been still for long enough to sleep.
    pub fn is_sleepy(&self, rules: &Rules<D>) -> bool {
        let may_sleep = rules.has(Rules::<D>::SLEEP) && self.props.has(SoftProps::CAN_SLEEP);
        may_sleep && self.still_time > rules.time_to_sleep * 0.9999
    }

    pub fn wake(&mut self) {
        (self.is_awake, self.still_time) = (1, 0.0);
    }

    /// Widens the bounds and the top speed for one particle.
    #[inline]
    pub fn note(&mut self, particle: usize) {
        self.bounds = self.bounds.union(bounds_at(self.positions[particle]));
        self.top_speed = self.top_speed.at_least(self.velocities[particle].length());
    }

    /// Finds the bounds and the top speed anew.
    pub fn survey(&mut self) {
        let origin = self.positions[0];
        let add = |bounds: Aabb<D>, &position: &Position<D>| bounds.union(Aabb::point(position - origin));
        self.bounds = self.positions.iter().fold(Aabb::empty(), add).moved_outward(origin.rounded());
        let fastest = |fastest: f32, velocity: &VectorOf<D>| velocity.length_squared().at_least(fastest);
        self.top_speed = self.velocities.iter().fold(0.0, fastest).sqrt();
    }
}

/// Bounds that hold a position, whatever the rounding to `f32`.
#[inline]
pub(super) fn bounds_at<D: Space>(position: Position<D>) -> Aabb<D> {
    Aabb::point(Vector::zero()).moved_outward(position.rounded())
}

crate::state::reusable! {
    /// The soft body in each slot.
    pub(crate) struct SoftSlots<D> { pub all: Vec<SoftBody<D>> }
}

impl<D: Space> StateHash for SoftSlots<D> {
    fn hash_state(&self, hasher: &mut StateHasher) {
        self.all.iter().for_each(|body| body.hash_state(hasher));
    }
}

state! {
    /// All soft bodies.
    pub(crate) struct SoftBodies<D> {
        pub ids: Slots,
        pub slots: SoftSlots<D>,
    }
    cache {
        /// What they did to rigid bodies in the last step, by ascending [`Load::key`].
        pub loads: Vec<Load<D>>,
    }
}

impl<D: Space> SoftBodies<D> {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ids.len() == 0
    }

    /// Each soft body and its slot.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &SoftBody<D>)> {
        (0..).zip(&self.slots.all).filter(|(_, body)| body.len() > 0)
    }

    /// Wakes each soft body that passes a test.
    pub fn wake_where(&mut self, test: impl Fn(&SoftBody<D>) -> bool) {
        self.slots.all.iter_mut().filter(|body| body.len() > 0 && test(body)).for_each(SoftBody::wake);
    }

    /// Wakes the soft bodies that may touch something within these bounds.
    #[inline]
    pub fn wake_within(&mut self, bounds: Aabb<D>, rules: &Rules<D>) {
        self.wake_where(|body| body.padded_bounds(rules).overlaps(bounds));
    }
}
