//! Where vehicles are kept.

use rockslide_core::error::stale;
use rockslide_core::{BodyId, Error, Handle, Lanes, Position, record};

use super::lists::{BLOCK_LEN, WheelLists};
use super::{VehicleControls, VehicleId, VehicleProps, VehicleSlot, WheelControls, WheelProps};
use crate::rigid::{News, Port};
use crate::space::Space;
use crate::store::{BodySlot, BySlot, Ids, Keyed, Slot, Tracked, state};
use crate::systems::active::ActiveSet;

record! {
    /// What only edits change.
    pub(crate) struct VehicleInfo<D: Space> {
        pub props: VehicleProps<D>,
        /// The slot of its body.
        pub chassis: BodySlot,
        pub wheel_count: u32,
    }
}

record! {
    /// What a vehicle is doing.
    pub struct Running {
        /// What its driver does.
        pub controls: VehicleControls,
        /// From 1 going forward; 0 is neutral and -1 is reverse.
        pub gear: i32,
        /// The time until a shift is over.
        pub shifting: f32,
        /// The speed of its engine.
        pub rpm: f32,
    }
}

record! {
    /// What a wheel is doing.
    pub struct WheelState<D: Space> {
        /// What the game adds at it.
        pub controls: WheelControls,
        /// The shape that it stands on, which may since have gone; zeros in the air.
        pub shape: Handle,
        /// That shape's body.
        pub body: Handle,
        /// The link or triangle.
        pub part: u32,
        /// The point on the ground.
        pub point: Position<D>,
        /// The unit direction out of the ground.
        pub normal: D::Vector<f32>,
        /// The whole force of the ground on it.
        pub force: D::Vector<f32>,
        /// The forces that the next step starts from: of the spring, of the bump stop, ahead and to the left.
        pub spring_force: f32,
        /// See `spring_force`.
        pub stop_force: f32,
        /// See `spring_force`.
        pub ahead_force: f32,
        /// See `spring_force`.
        pub side_force: f32,
        /// How far it is pressed up from where it hangs.
        pub compression: f32,
        /// Positive to the left.
        pub steer_angle: f32,
        /// How far it has rolled, within half a turn either way.
        pub angle: f32,
        /// Positive going forward.
        pub spin: f32,
        /// How much faster its rim goes than the ground passes.
        pub slip_ahead: f32,
        /// How fast it slides to the left.
        pub slip_side: f32,
        /// Whether it turns at a speed of its own, and not as the ground makes it.
        pub is_free: u32,
        /// The torque that a locking differential has been moving to it.
        pub coupling: f32,
        /// The game's id of the surface that it stands on.
        pub surface: u32,
    }
}

impl<D: Space> WheelState<D> {
    /// Whether it was on the ground in the last step.
    #[inline]
    pub fn touches(&self) -> bool {
        self.shape != Handle::default()
    }
}

state! {
    /// All vehicles, by slot.
    pub(crate) struct Vehicles<D> {
        pub ids: Ids<VehicleId>,
        pub(super) info: BySlot<VehicleId, VehicleInfo<D>>,
        pub(super) running: Keyed<VehicleId, Tracked<Running, BLOCK_LEN>>,
        pub(super) wheel_props: WheelLists<WheelProps<D>>,
        pub(super) wheels: WheelLists<WheelState<D>>,
        /// By body, and only as long as it has to be: one more than the slot of its vehicle, or zero.
        pub(super) of_bodies: BySlot<BodyId, u32>,
        /// The farthest that any wheel has ever reached from the origin of its chassis.
        pub(super) reach: f32,
    }
    derived { pub active: ActiveSet<VehicleId> }
}

impl<D: Space> Vehicles<D> {
    pub(super) fn slot(&self, id: VehicleId) -> Result<VehicleSlot, Error> {
        if self.ids.contains(id.0) { Ok(VehicleSlot::of(id)) } else { Err(stale(id)) }
    }

    /// The vehicle whose chassis this is.
    #[inline]
    pub(super) fn of_body(&self, body: BodySlot) -> Option<VehicleSlot> {
        self.of_bodies.get(body)?.checked_sub(1).map(Slot::new)
    }

    #[inline]
    pub(super) fn wheels_of(&self, slot: VehicleSlot) -> &[WheelState<D>] {
        &self.wheels[slot][..self.info[slot].wheel_count as usize]
    }

    #[inline]
    pub(super) fn props_of_wheels(&self, slot: VehicleSlot) -> &[WheelProps<D>] {
        &self.wheel_props[slot][..self.info[slot].wheel_count as usize]
    }

    /// Those that it had keep their state.
    pub(super) fn set_wheel_count(&mut self, slot: VehicleSlot, count: usize) {
        self.wheel_props.resize(slot, count);
        self.wheels.resize(slot, count);
    }

    /// Removes the vehicle whose chassis this is, if there is one.
    #[inline]
    pub(super) fn forget_body(&mut self, rigid: &mut Port<'_, D>, body: BodySlot) {
        if let Some(slot) = self.of_body(body) {
            rigid.attach_to_body(body, None);
            self.set_wheel_count(slot, 0);
            (self.of_bodies[body], self.info[slot], self.running[slot]) = Default::default();
            self.ids.free(slot);
        }
    }

    pub fn bodies(&self) -> impl Iterator<Item = BodySlot> {
        self.ids.iter().map(|slot| self.info[slot].chassis)
    }

    /// A bound on how far from a body its wheels reach.
    pub fn reach_of(&self, body: BodySlot) -> f32 {
        self.of_body(body).map_or(0.0, |_| self.reach)
    }

    /// Has the vehicle on a body do what it does in another world.
    pub fn graft(&mut self, source: &Self, body: BodySlot) {
        if let Some((slot, other)) = self.of_body(body).zip(source.of_body(body)) {
            self.set_wheel_count(slot, source.info[other].wheel_count as usize);
            (self.info[slot], self.running[slot]) = (source.info[other], source.running[other]);
            let count = self.info[slot].wheel_count as usize;
            self.wheel_props[slot][..count].copy_from_slice(source.props_of_wheels(other));
            self.wheels[slot][..count].copy_from_slice(source.wheels_of(other));
            self.reach = self.reach.at_least(source.reach);
            self.active.activate(slot);
        }
    }

    pub fn hear(&mut self, rigid: &mut Port<'_, D>, news: &News<D>) {
        news.removed_bodies.iter().for_each(|&body| self.forget_body(rigid, body));
        news.wakes_within.iter().for_each(|&bounds| self.wake_around(rigid, bounds));
        self.active.hear(news);
    }

    pub fn trim(&mut self) {
        if let Some(span) = self.ids.trim() {
            self.info.truncate(span);
            self.running.truncate(span);
            self.wheel_props.truncate(span);
            self.wheels.truncate(span);
            self.of_bodies.clear_pages_where(|&owner| owner == 0);
            self.active = ActiveSet::of_all(&self.ids);
        }
    }

    pub fn derive(&mut self, rigid: &mut Port<'_, D>) {
        self.active = ActiveSet::of_all(&self.ids);
        self.ids
            .iter()
            .for_each(|slot| rigid.attach_to_body(self.info[slot].chassis, Some(self.ids.handle(slot))));
    }
}
