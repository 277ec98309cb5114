//! Where soft bodies are kept.

use rockslide_broadphase::{BroadPhase, WorldBox};
use rockslide_core::{Aabb, Handle, Lanes, Position, Vector, VectorOf, record};

use super::bounds::SoftBounds;
use super::coupling::Load;
use super::topology::{SharedTopology, Topology};
use super::tuning::LONE_RADIUS;
use super::{SoftBodyId, SoftBodySlot, SoftProps, SoftTouch};
use crate::rigid::WorldSettings;
use crate::space::Space;
use crate::store::{Ids, Keyed, Slot, Tracked, state};
use crate::systems::active::ActiveSet;
use crate::systems::positions::Positions;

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
        pub topology as "woven": SharedTopology<D>,
        pub positions: Positions<D>,
        pub velocities: Vec<VectorOf<D>>,
        /// The force on each particle in the next step, or nothing.
        pub forces: Vec<VectorOf<D>>,
        /// By ascending particle.
        pub holds: Vec<Hold<D>>,
        /// The awake or dynamic bodies that it touched or hung on in its last step, ascending.
        pub touching: Vec<Handle>,
        /// Holds the centres of all particles.
        pub bounds: SoftBounds<D>,
        /// No particle is faster.
        pub top_speed: f32,
        pub still_time: f32,
        /// The force that its links are stepped to bear. It rises at once, and fades slowly.
        pub tension: f32,
        pub is_awake: u32,
        /// Whether it is to wake when its region resumes, and not before unless something near it does so.
        pub is_paused: u32,
        /// The touches that it has reported as begun, by ascending shape.
        pub touches: Vec<SoftTouch>,
    }
}

impl<D: Space> SoftBody<D> {
    #[inline]
    pub(super) fn topology(&self) -> &Topology<D> {
        self.topology.get()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.velocities.len()
    }

    /// By default neighbours just touch, which leaves no gap between them.
    pub fn radius(&self, settings: &WorldSettings<D>) -> f32 {
        let link = self.topology().mean_link;
        self.props.radius.get().unwrap_or(if link > 0.0 {
            0.5 * link
        } else {
            LONE_RADIUS * settings.units_per_meter
        })
    }

    /// Holds all that it may touch without moving.
    pub fn padded_bounds(&self, settings: &WorldSettings<D>) -> WorldBox<D> {
        self.bounds.grown(self.radius(settings) + settings.margins().speculative)
    }

    /// Holds all that it may touch in a step.
    pub fn reach(&self, settings: &WorldSettings<D>, dt: f32) -> WorldBox<D> {
        self.padded_bounds(settings).grown(self.top_speed * dt)
    }

    /// Whether it has been still for long enough to sleep.
    pub fn is_sleepy(&self, settings: &WorldSettings<D>) -> bool {
        let may_sleep = settings.has(WorldSettings::<D>::SLEEP) && self.props.has(SoftProps::CAN_SLEEP);
        may_sleep && self.still_time > settings.time_to_sleep * 0.9999
    }

    /// Widens the bounds and the top speed for one particle.
    #[inline]
    pub fn note(&mut self, particle: usize) {
        self.bounds.0 = self.bounds.union(WorldBox::point(self.positions[particle]));
        self.top_speed = self.top_speed.at_least(self.velocities[particle].length());
    }

    /// Finds the bounds and the top speed anew.
    pub fn survey(&mut self) {
        let origin = self.positions[0];
        let add = |bounds: Aabb<D>, &position: &Position<D>| bounds.union(Aabb::point(position - origin));
        self.bounds.0 = WorldBox::at(origin, self.positions.iter().fold(Aabb::empty(), add));
        let fastest = |fastest: f32, velocity: &VectorOf<D>| velocity.length_squared().at_least(fastest);
        self.top_speed = self.velocities.iter().fold(0.0, fastest).sqrt();
    }
}

state! {
    /// The soft body in each slot.
    pub(crate) struct SoftSlots<D> { pub all: Keyed<SoftBodyId, Tracked<SoftBody<D>, 1>> }
}

state! {
    /// All soft bodies.
    pub(crate) struct SoftBodies<D> {
        pub ids: Ids<SoftBodyId>,
        pub(super) slots: SoftSlots<D>,
        /// The touches of removed ones, whose ends the next step reports.
        pub(super) partings: Vec<SoftTouch>,
    }
    cache {
        /// What they did to rigid bodies in the last step, by ascending [`Load::key`].
        pub loads: Vec<Load<D>>,
    }
    derived {
        /// Holds at least those that are awake.
        pub active: ActiveSet<SoftBodyId>,
        /// The padded bounds of each, by slot: in the moving tier if it is awake, and else in the resting one.
        pub(super) tree: BroadPhase<D>,
    }
}

impl<D: Space> SoftBodies<D> {
    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.ids.len() == 0
    }

    /// Each soft body and its slot.
    pub fn iter(&self) -> impl Iterator<Item = (SoftBodySlot, &SoftBody<D>)> {
        (0..).map(Slot::new).zip(self.slots.all.iter()).filter(|(_, body)| body.len() > 0)
    }
}
