//! A character and its ground: how that moves, and coming down on it.

use rockslide_core::{Lanes, Position, Rotation, Vector};
use rockslide_solver::{Placement, Twist};

use super::tuning::LEAVING_SPEED;
use super::{CharacterSlot, Characters, Encounter};
use crate::check;
use crate::rigid::{BodyEdit, BodyProps, Port, Rigid};
use crate::space::Space;
use crate::store::{BodyRow, BodySlot, ShapeSlot};
use crate::systems::footing::surface_motion;

impl<D: Space> Characters<D> {
    /// A character's ground, and how far that has gone on without it. None if they have parted.
    #[inline]
    pub(super) fn ground_of(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
    ) -> Option<(&Encounter<D>, D::Vector<f32>)> {
        let stance = &self.stances[slot];
        let ground = &stance.ground;
        if !(ground.exists()
            && rigid.shape_ids().contains(ground.shape)
            && rigid.is_enabled(BodySlot::of(ground.body)))
        {
            return None;
        }
        let lag = self.shift_to(slot, rigid.placement(BodySlot::of(ground.body)));
        let stays = lag.length() <= self.info[slot].props.radius;
        (stays && stance.position == self.position_of(rigid, slot)).then_some((ground, lag))
    }

    /// The centre of a character's lower cap, which is the point that its ground carries.
    fn foot(&self, slot: CharacterSlot) -> Position<D> {
        self.stances[slot].position.moved(-self.info[slot].props.capsule().arm)
    }

    /// How far a character goes with its ground if that takes this pose.
    #[inline]
    pub(super) fn shift_to(&self, slot: CharacterSlot, ground: Placement<D>) -> D::Vector<f32> {
        let stance = &self.stances[slot];
        let shift = ground.position - stance.ground_position;
        if bytemuck::bytes_of(&ground.rotation) == bytemuck::bytes_of(&stance.ground_rotation) {
            return shift;
        }
        let arm = self.foot(slot) - stance.ground_position;
        shift + (ground.rotation.rotate(stance.ground_rotation.unrotate(arm)) - arm)
    }

    /// The velocity of a character's ground, and that of a conveyor on it.
    pub(super) fn ground_motion(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        ground: &Encounter<D>,
    ) -> [D::Vector<f32>; 2] {
        // What tips under the foot must not swing the whole character with it.
        let is_dynamic = rigid.body_info(BodySlot::of(ground.body)).props.is_dynamic();
        let point = if is_dynamic { ground.point } else { self.foot(slot) };
        surface_motion(rigid, ShapeSlot::of(ground.shape), ground.part, point, ground.normal)
    }

    /// The sum of those.
    pub(super) fn ground_velocity(
        &self,
        rigid: &Rigid<D>,
        slot: CharacterSlot,
        ground: &Encounter<D>,
    ) -> D::Vector<f32> {
        let [carried, belt] = self.ground_motion(rigid, slot, ground);
        check::in_speed_range(carried + belt)
    }

    /// Whether the world's gravity moves a character, and not the game's.
    pub(super) fn falls(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> bool {
        rigid.body_info(self.body_of(rigid, slot)).props.has(BodyProps::FALLS)
    }

    pub(super) fn set_falling(&self, rigid: &mut Port<'_, D>, slot: CharacterSlot, falls: bool) {
        if self.falls(rigid, slot) != falls {
            let (body, props) = (self.body_of(rigid, slot), rigid.body_info(self.body_of(rigid, slot)).props);
            let outcome = rigid.edit_body(
                body,
                BodyEdit::Props(BodyProps { flags: props.flags ^ BodyProps::FALLS, ..props }),
            );
            debug_assert!(outcome.is_ok(), "a body's own settings are valid");
        }
    }

    /// A character whose body the game has put elsewhere did not walk there.
    pub(super) fn forget_teleport(&mut self, rigid: &Rigid<D>, slot: CharacterSlot) {
        if self.stances[slot].position != self.position_of(rigid, slot) {
            self.stances[slot].motion.stride = Vector::zero();
        }
    }

    /// The velocity of a character's body, less what its legs add.
    pub(super) fn drift(&self, rigid: &Rigid<D>, slot: CharacterSlot) -> D::Vector<f32> {
        rigid.velocity(self.body_of(rigid, slot)).linear - self.stances[slot].motion.gait
    }

    pub(super) fn set_drift(
        &self,
        rigid: &mut Port<'_, D>,
        (slot, row): (CharacterSlot, BodyRow),
        drift: D::Vector<f32>,
    ) {
        let velocity = check::in_speed_range(drift + self.stances[slot].motion.gait);
        rigid.set_velocity(row, Twist::new(velocity, Vector::zero()));
    }

    /// Gives up the ground that a character has just found, if it is on its way up from that.
    pub(super) fn land_unless_rising(&mut self, rigid: &mut Port<'_, D>, slot: CharacterSlot) {
        let speed = self.drift(rigid, slot) - self.ground_velocity(rigid, slot, &self.stances[slot].ground);
        if self.info[slot].props.up.dot(speed) > LEAVING_SPEED * rigid.settings().units_per_meter {
            self.stances[slot].ground = Encounter::default();
        } else {
            self.touch_down(rigid, slot);
        }
    }

    /// Ends a fall on the ground that a character has just found. Its knees end it if that is dynamic.
    pub(super) fn touch_down(&mut self, rigid: &mut Port<'_, D>, slot: CharacterSlot) {
        let Some(row) = rigid.row(self.body_of(rigid, slot)) else { return };
        let (up, ground, motion) =
            (self.info[slot].props.up, self.stances[slot].ground, self.stances[slot].motion);
        let (drift, carried) = (self.drift(rigid, slot), self.ground_velocity(rigid, slot, &ground));
        let level = |vector: D::Vector<f32>| vector - up * up.dot(vector);
        let drift =
            match (rigid.body_info(BodySlot::of(ground.body)).props.is_dynamic(), self.falls(rigid, slot)) {
                (false, _) => level(drift - motion.carried) + carried,
                (true, false) => {
                    level(drift + carried) + up * up.dot(drift + motion.gait).at_most(up.dot(carried))
                }
                (true, true) => drift,
            };
        self.stances[slot].motion.knee = 0.0;
        self.stances[slot].motion.carried = carried;
        self.set_drift(rigid, (slot, row), drift);
    }
}
