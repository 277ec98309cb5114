//! Changing a body.

use rockslide_world::base::{Bits64, BodyId, Error, Vector as _};
use rockslide_world::{self as engine, BodyEdit, BodyKind, BodyProps, BodyView, Edit, Push, Slot, Wrench};

use super::MassProperties;
use super::convert::{self, Engine, axis_bits, set_flag};
use super::math::{
    self, D, IntoAngular, IntoPosition, IntoRotation, IntoVector, RotationLocks, TranslationLocks,
};
use super::world::Apply;

/// A body, to change or read. A change wakes what it affects.
pub struct BodyMut<'w> {
    pub(super) world: &'w mut engine::World<D>,
    pub(super) id: BodyId,
}

fn linear(vector: impl IntoVector) -> Wrench<D> {
    Wrench::new(convert::vector(vector), engine::base::AngularOf::<D>::zero())
}

fn angular(spin: impl IntoAngular) -> Wrench<D> {
    Wrench::new(engine::base::VectorOf::<D>::zero(), Engine::of(spin.into_angular()))
}

impl BodyMut<'_> {
    pub(super) fn view(&self) -> BodyView<'_, D> {
        self.world.body_in(Slot::of(self.id))
    }

    fn edit(&mut self, edit: BodyEdit<D>) -> Result<(), Error> {
        self.world.edit(Edit::Body(self.id, edit)).map(drop)
    }

    /// For edits that have no argument to refuse.
    fn edit_surely(&mut self, edit: BodyEdit<D>) {
        let outcome = self.edit(edit);
        debug_assert_eq!(outcome, Ok(()));
    }

    fn props_with(&self, change: impl FnOnce(&mut BodyProps)) -> BodyEdit<D> {
        let mut props = *self.view().props();
        change(&mut props);
        BodyEdit::Props(props)
    }

    /// Sets the velocity of the centre of mass. A fixed body refuses any but zero.
    pub fn set_velocity(&mut self, velocity: impl IntoVector) -> Result<(), Error> {
        self.world.steer(self.id, convert::vector(velocity))
    }

    /// Sets the spin. A fixed body refuses any but zero.
    pub fn set_angular_velocity(&mut self, spin: impl IntoAngular) -> Result<(), Error> {
        self.edit(BodyEdit::Spin(Engine::of(spin.into_angular())))
    }

    /// Pushes a dynamic body at its centre of mass through the next step. Forces add up.
    pub fn apply_force(&mut self, force: impl IntoVector) -> Result<(), Error> {
        self.edit(BodyEdit::Force(Push { wrench: linear(force), point: None }))
    }

    /// Pushes a dynamic body at a point of the world through the next step.
    pub fn apply_force_at(&mut self, force: impl IntoVector, point: impl IntoPosition) -> Result<(), Error> {
        self.edit(BodyEdit::Force(Push { wrench: linear(force), point: Some(convert::position(point)) }))
    }

    /// Turns a dynamic body through the next step. Torques add up.
    pub fn apply_torque(&mut self, torque: impl IntoAngular) -> Result<(), Error> {
        self.edit(BodyEdit::Force(Push { wrench: angular(torque), point: None }))
    }

    /// Removes the forces and torques applied since the last step.
    pub fn clear_forces(&mut self) {
        self.edit_surely(BodyEdit::ClearForces);
    }

    /// Changes a dynamic body's momentum at once.
    pub fn apply_impulse(&mut self, impulse: impl IntoVector) -> Result<(), Error> {
        self.edit(BodyEdit::Impulse(Push { wrench: linear(impulse), point: None }))
    }

    /// Strikes a dynamic body at a point of the world.
    pub fn apply_impulse_at(
        &mut self,
        impulse: impl IntoVector,
        point: impl IntoPosition,
    ) -> Result<(), Error> {
        self.edit(BodyEdit::Impulse(Push { wrench: linear(impulse), point: Some(convert::position(point)) }))
    }

    /// Changes a dynamic body's angular momentum at once.
    pub fn apply_angular_impulse(&mut self, impulse: impl IntoAngular) -> Result<(), Error> {
        self.edit(BodyEdit::Impulse(Push { wrench: angular(impulse), point: None }))
    }

    /// Puts the body somewhere else. It keeps its velocity, and strikes nothing on the way.
    pub fn teleport(
        &mut self,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
    ) -> Result<(), Error> {
        self.edit(BodyEdit::Teleport(convert::placement(position, rotation)))
    }

    /// Gives a kinematic body the velocity that reaches a pose in one step of `dt`. It keeps that velocity
    /// afterwards. A move that would pass the speed cap is an [`Error::Limit`].
    pub fn move_to(
        &mut self,
        position: impl IntoPosition,
        rotation: impl IntoRotation,
        dt: f32,
    ) -> Result<(), Error> {
        self.edit(BodyEdit::MoveTo(convert::placement(position, rotation), dt))
    }

    /// Wakes the body and its island.
    pub fn wake(&mut self) {
        self.edit_surely(BodyEdit::Wake);
    }

    /// Puts a dynamic body to sleep; see [`World::put_to_sleep`](super::World::put_to_sleep).
    pub fn sleep(&mut self) -> Result<(), Error> {
        self.world.edit(Edit::Sleep(&[self.id])).map(drop)
    }

    /// Takes the body out of the simulation and of queries, or brings it back. It keeps its id and state.
    pub fn set_enabled(&mut self, enabled: bool) -> Result<(), Error> {
        self.edit(self.props_with(|props| set_flag(&mut props.flags, BodyProps::ENABLED, enabled)))
    }

    /// Changes what moves the body. It keeps its id, shapes and joints. One that becomes fixed stops.
    pub fn set_kind(&mut self, kind: BodyKind) -> Result<(), Error> {
        self.edit(self.props_with(|props| props.kind = kind as u32))
    }

    /// Overrides the mass, until a shape's geometry, pose or density changes.
    pub fn set_mass_properties(&mut self, mass: MassProperties) -> Result<(), Error> {
        self.edit(BodyEdit::Mass(Some(Engine::of(mass))))
    }

    /// Ends an override, and sums the mass from the shapes again.
    pub fn recompute_mass(&mut self) {
        self.edit_surely(BodyEdit::Mass(None));
    }

    /// Puts all of the body's shapes on a layer.
    pub fn set_layer(&mut self, layer: u8) -> Result<(), Error> {
        self.edit(BodyEdit::Layer(layer.into()))
    }
}

/// Declares a setter for each field of the def that is a plain setting.
macro_rules! setters {
    ($($setter:ident($field:ident: $type:ty) => |$props:ident| $change:expr;)*) => {
        impl BodyMut<'_> {
            $(#[doc = concat!("Changes [`BodyDef::", stringify!($field), "`](field@super::BodyDef::", stringify!($field), ").")]
            pub fn $setter(&mut self, $field: $type) -> Result<(), Error> {
                self.edit(self.props_with(|$props| $change))
            })*
        }
    };
}

setters! {
    set_bullet(bullet: bool) => |props| set_flag(&mut props.flags, BodyProps::BULLET, bullet);
    set_can_sleep(can_sleep: bool) => |props| set_flag(&mut props.flags, BodyProps::CAN_SLEEP, can_sleep);
    set_sleep_threshold(sleep_threshold: impl Into<Option<f32>>) => |props| props.sleep_threshold = sleep_threshold.into().into();
    set_extra_substeps(extra_substeps: u32) => |props| props.extra_substeps = extra_substeps;
    set_mass(mass: impl Into<Option<f32>>) => |props| props.mass = mass.into().into();
    set_gravity_scale(gravity_scale: f32) => |props| props.gravity_scale = gravity_scale;
    set_linear_damping(linear_damping: f32) => |props| props.linear_damping = linear_damping;
    set_angular_damping(angular_damping: f32) => |props| props.angular_damping = angular_damping;
    set_max_speed(max_speed: impl Into<Option<f32>>) => |props| props.max_speed = max_speed.into().into();
    set_max_spin(max_spin: impl Into<Option<f32>>) => |props| props.max_spin = max_spin.into().into();
    set_locked_translations(locked_translations: TranslationLocks) => |props| props.locked_translations = axis_bits(locked_translations);
    set_locked_rotations(locked_rotations: RotationLocks) => |props| props.locked_rotations = axis_bits(math::rotation_lock_list(locked_rotations));
    set_dominance(dominance: i32) => |props| props.dominance = dominance;
    set_user_data(user_data: u64) => |props| props.user_data = Bits64::new(user_data);
}
