//! Adding, changing and removing joints.

use rockslide_world::base::error::invalid;
use rockslide_world::base::{Bits64, BodyId, Error, JointId};
use rockslide_world::{self as engine, Control, Edit, JointKind, JointSpec, JointView, SWING, Slot};

use super::super::World;
use super::super::convert::{self, Engine};
use super::super::math::{D, IntoPosition, IntoRotation, IntoVector};
use super::super::world::Apply;
use super::view::Setting;
use super::{Freedom, Joint, JointDef, JointFrame, Motor, Spring};

impl World {
    /// Joins two bodies, and wakes them.
    ///
    /// The joint is removed with either body, and waits while either is disabled.
    pub fn add_joint(&mut self, def: impl Into<JointDef>) -> Result<JointId, Error> {
        self.add_joint_def(&def.into())
    }

    fn add_joint_def(&mut self, def: &JointDef) -> Result<JointId, Error> {
        self.engine.edit(Edit::AddJoint(&def.spec())).map(|made| JointId(made[0]))
    }

    /// Removes a joint, and wakes its bodies. Returns whether it was there.
    pub fn remove_joint(&mut self, id: JointId) -> bool {
        self.contains(id) && self.engine.edit(Edit::RemoveJoint(id)).is_ok()
    }

    /// A joint, to read.
    pub fn joint(&self, id: JointId) -> Result<Joint<'_>, Error> {
        self.engine.joint(id).map(Joint)
    }

    /// A joint, to change.
    pub fn joint_mut(&mut self, id: JointId) -> Result<JointMut<'_>, Error> {
        self.engine.joint(id)?;
        Ok(JointMut { world: &mut self.engine, id })
    }

    /// All joints, by ascending slot.
    pub fn joints(&self) -> impl Iterator<Item = Joint<'_>> {
        self.engine.joints().map(Joint)
    }

    /// The joints between two bodies, ascending.
    pub fn joints_between(&self, a: BodyId, b: BodyId) -> Result<impl Iterator<Item = JointId>, Error> {
        Ok(self.engine.body(a)?.joint_ids_to(self.engine.body(b)?))
    }
}

/// A joint, to change or read. A change wakes both bodies. A setting that the kind lacks is refused.
pub struct JointMut<'w> {
    world: &'w mut engine::World<D>,
    id: JointId,
}

impl JointMut<'_> {
    pub(super) fn view(&self) -> JointView<'_, D> {
        self.world.joint_in(Slot::of(self.id))
    }

    fn edit(&mut self, change: &dyn Fn(&mut JointSpec<D>)) -> Result<(), Error> {
        let mut spec = self.view().spec();
        change(&mut spec);
        self.world.edit(Edit::SetJoint(self.id, &spec)).map(drop)
    }

    fn require(&self, has_it: bool, setting: impl std::fmt::Display) -> Result<(), Error> {
        let refusal = || {
            invalid(
                "the kind of the joint",
                format_args!("{:?}", self.kind()),
                format_args!("one with {setting}"),
            )
        };
        self.world.counted(if has_it { Ok(()) } else { Err(refusal()) })
    }

    fn edit_freedom(&mut self, setting: Setting, change: &dyn Fn(&mut Freedom)) -> Result<(), Error> {
        let axes = setting.axes(self.kind());
        self.require(!axes.is_empty(), format_args!("{setting:?}"))?;
        self.edit(&|spec| {
            for &axis in axes {
                let mut freedom = spec.tuning.axes[axis].public();
                change(&mut freedom);
                spec.tuning.axes[axis] = Control::of(freedom);
            }
        })
    }

    /// Replaces every setting. The kind and the bodies must stay as they are.
    pub fn set_def(&mut self, def: impl Into<JointDef>) -> Result<(), Error> {
        let new = def.into().spec();
        self.edit(&|spec| *spec = new.clone())
    }

    /// Sets the limits. A joint that is outside them eases in.
    pub fn set_limits(&mut self, low: f32, high: f32) -> Result<(), Error> {
        self.edit_freedom(Setting::Limits, &|freedom| freedom.limits = Some([low, high]))
    }

    /// Removes the limits.
    pub fn clear_limits(&mut self) -> Result<(), Error> {
        self.edit_freedom(Setting::Limits, &|freedom| freedom.limits = None)
    }

    /// Sets the motor's speed and its greatest force or torque.
    pub fn set_motor(&mut self, speed: f32, max_effort: f32) -> Result<(), Error> {
        self.edit_freedom(Setting::Motor, &|freedom| freedom.motor = Some(Motor::new(speed, max_effort)))
    }

    /// Removes the motor or friction.
    pub fn clear_motor(&mut self) -> Result<(), Error> {
        self.edit_freedom(Setting::Motor, &|freedom| freedom.motor = None)
    }

    /// Sets the spring by its frequency.
    pub fn set_spring(&mut self, hertz: f32, damping_ratio: f32) -> Result<(), Error> {
        self.edit_freedom(Setting::Spring, &|freedom| {
            freedom.spring = Some(Spring::hertz(hertz, damping_ratio))
        })
    }

    /// Sets the spring in force units.
    pub fn set_spring_constants(&mut self, stiffness: f32, damping: f32) -> Result<(), Error> {
        self.edit_freedom(Setting::Spring, &|freedom| {
            freedom.spring = Some(Spring::constants(stiffness, damping))
        })
    }

    /// Removes the spring.
    pub fn clear_spring(&mut self) -> Result<(), Error> {
        self.edit_freedom(Setting::Spring, &|freedom| freedom.spring = None)
    }

    /// Sets where the spring is at rest, or the length of a rod or of a pulley's rope.
    pub fn set_target(&mut self, target: f32) -> Result<(), Error> {
        self.edit_freedom(Setting::Target, &|freedom| freedom.target = target)
    }

    /// Sets the point of the world that a drag pulls toward.
    pub fn set_drag_target(&mut self, target: impl IntoPosition) -> Result<(), Error> {
        self.require(self.kind() == JointKind::Drag, "a drag target")?;
        let mount = Engine::of(JointFrame::at(target));
        self.edit(&|spec| spec.mounts[0] = mount)
    }

    /// Sets the position of anchor b in frame a that a servo seeks.
    pub fn set_target_position(&mut self, position: impl IntoVector) -> Result<(), Error> {
        self.require(self.kind() == JointKind::Servo, "a target position")?;
        let position = convert::vector(position);
        self.edit(&|spec| spec.tuning.target.position = position)
    }

    /// Sets the rotation of frame b in frame a that a servo or a ball's spring seeks.
    pub fn set_target_rotation(&mut self, rotation: impl IntoRotation) -> Result<(), Error> {
        self.require(matches!(self.kind(), JointKind::Servo | JointKind::Ball), "a target rotation")?;
        let rotation = Engine::of(rotation.into_rotation());
        self.edit(&|spec| spec.tuning.target.rotation = rotation)
    }

    /// Sets the angle that a wheel steers to, if its def gave it steering.
    pub fn set_steering(&mut self, angle: f32) -> Result<(), Error> {
        let steers = self.view().spec().tuning.axes[SWING].spring.public().is_some();
        self.require(self.kind() == JointKind::Wheel && steers, "steering")?;
        self.edit(&|spec| spec.tuning.axes[SWING].target = angle)
    }

    /// Sets the force beyond which the joint is removed. Infinity is never.
    pub fn set_break_force(&mut self, force: f32) -> Result<(), Error> {
        self.edit(&|spec| spec.props.strength.break_force = force)
    }

    /// Sets the torque beyond which the joint is removed. Infinity is never.
    pub fn set_break_torque(&mut self, torque: f32) -> Result<(), Error> {
        self.edit(&|spec| spec.props.strength.break_torque = torque)
    }

    /// Sets the force beyond which the joint slips. Infinity is never.
    pub fn set_max_force(&mut self, force: f32) -> Result<(), Error> {
        self.edit(&|spec| spec.props.strength.max_force = force)
    }

    /// Sets the torque beyond which the joint slips. Infinity is never.
    pub fn set_max_torque(&mut self, torque: f32) -> Result<(), Error> {
        self.edit(&|spec| spec.props.strength.max_torque = torque)
    }

    /// Sets whether the joint holds. One that is enabled again closes calmly from wherever its bodies then are.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        self.edit(&|spec| spec.props.is_disabled = (!enabled).into())
    }

    /// Sets whether the two bodies collide. Their contacts follow at the next step.
    pub fn set_collide(&mut self, collide: bool) -> Result<(), Error> {
        self.edit(&|spec| spec.props.collides = collide.into())
    }

    /// Sets the game's own number.
    pub fn set_user_data(&mut self, user_data: u64) -> Result<(), Error> {
        self.edit(&|spec| spec.props.user_data = Bits64::new(user_data))
    }
}
