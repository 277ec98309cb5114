//! The description of a body.

use rockslide_world::base::Bits64;
use rockslide_world::{BodyKind, BodyMass, BodyProps, BodySpec, BodyView, Placement, ShapeSpec, Twist};

use super::ShapeDef;
use super::convert::{Engine, axes_of, axis_bits, flags};
use super::math::{
    self, Angular, D, Inertia, IntoAngular, IntoPosition, IntoRotation, IntoVector, Position, Rotation,
    RotationLocks, TranslationLocks, Vector,
};

def! {
    /// How a body's mass is spread.
    #[derive(Copy)]
    pub struct MassProperties {
        /// In kilograms, from 1e-9 to 1e12.
        mass: f32 = 1.0;
        /// The centre of mass, in the body's frame.
        center: Vector = Vector::ZERO => center(center: impl IntoVector) { center.into_vector() };
        /// The inertia about the centre of mass, in the body's frame. With zero the body cannot turn.
        inertia: Inertia = math::NO_INERTIA;
    }
}

impl MassProperties {
    /// A mass with an inertia, centred on the body's origin.
    pub fn new(mass: f32, inertia: Inertia) -> Self {
        Self { mass, inertia, center: Vector::ZERO }
    }
}

impl Engine for BodyMass<D> {
    type Public = MassProperties;
    fn public(self) -> MassProperties {
        MassProperties { mass: self.mass, center: self.center.public(), inertia: self.inertia.public() }
    }
    fn of(mass: MassProperties) -> Self {
        Self { mass: mass.mass, center: Engine::of(mass.center), inertia: Engine::of(mass.inertia) }
    }
}

def! {
    /// All that makes a body. It is checked when a world [spawns](super::World::spawn) it.
    ///
    /// An impulse changes the velocity by itself over the mass: 40 N s give 20 kg a speed of 2 m/s.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// let cargo = BodyDef::dynamic().at([0.0, 2.0, 0.0]).mass(20.0).shape(Geometry::cuboid(1.0, 1.0, 1.0));
    /// let cargo = world.spawn(cargo)?;
    /// world.body_mut(cargo)?.apply_impulse([40.0, 0.0, 0.0])?;
    /// assert!((world.body(cargo)?.velocity().x - 2.0).abs() < 1e-5);
    /// # Ok::<(), Error>(())
    /// ```
    pub struct BodyDef {
        /// What moves the body.
        kind: BodyKind = BodyKind::Dynamic;
        /// Where the body's origin is.
        position: Position = Position::ZERO => at(position: impl IntoPosition) { position.into_position() };
        /// How the body is turned.
        rotation: Rotation = math::NO_ROTATION => rotation(rotation: impl IntoRotation) { rotation.into_rotation() };
        /// The velocity of the centre of mass.
        velocity: Vector = Vector::ZERO => velocity(velocity: impl IntoVector) { velocity.into_vector() };
        /// The spin, in radians a second.
        angular_velocity: Angular = Angular::default() => angular_velocity(spin: impl IntoAngular) { spin.into_angular() };
        /// Whether the body, when fast, stops at the surface of even a thick moving body, and is swept even within
        /// a heap of thousands. Elsewhere no body needs this to be kept from passing through another.
        bullet: bool = false;
        /// Whether the body starts awake, as by default. One that has a velocity or cannot sleep always does.
        awake: bool = true;
        /// Whether the body may fall asleep, as by default.
        can_sleep: bool = true;
        /// The body is still while no point of it is faster than this. By default 0.05 m/s.
        sleep_threshold: Option<f32> = None => sleep_threshold(speed: f32) { Some(speed) };
        /// Whether the body takes part in the simulation and in queries, as by default.
        enabled: bool = true;
        /// Substeps for the body's whole island, beyond the world's. They make it stiffer.
        extra_substeps: u32 = 0;
        /// The factor on the world's gravity. By default 1.
        gravity_scale: f32 = 1.0;
        /// Divides the velocity by `1 + h * damping` in each substep of length `h`.
        linear_damping: f32 = 0.0;
        /// Divides the spin by `1 + h * damping` in each substep of length `h`.
        angular_damping: f32 = 0.0;
        /// A cap on the speed, beside the world's.
        max_speed: Option<f32> = None => max_speed(speed: f32) { Some(speed) };
        /// The cap on the spin. By default 45 degrees a substep, or what the body needs to roll at its speed, up to 60 m/s.
        max_spin: Option<f32> = None => max_spin(spin: f32) { Some(spin) };
        /// The world axes that a dynamic body cannot move along.
        locked_translations: TranslationLocks = TranslationLocks::default();
        /// The world axes that a dynamic body cannot turn about.
        locked_rotations: RotationLocks = RotationLocks::default();
        /// Contacts cannot push this body if its rank is above the other body's. Joints can.
        dominance: i32 = 0;
        /// The whole mass in kilograms, spread as the shapes' own masses are. It stays when they change.
        mass: Option<f32> = None => mass(mass: f32) { Some(mass) };
        /// A mass to use instead of that and of the shapes', until a shape's geometry, pose or density changes.
        mass_properties: Option<MassProperties> = None => mass_properties(mass: MassProperties) { Some(mass) };
        /// A number of the game's own, which events repeat.
        user_data: u64 = 0;
        /// The body's shapes.
        shapes: Vec<ShapeDef> = Vec::new() => none;
    }
}

impl BodyDef {
    /// A body that stays put.
    pub fn fixed() -> Self {
        Self::default().kind(BodyKind::Fixed)
    }

    /// A body that only the game moves.
    pub fn kinematic() -> Self {
        Self::default().kind(BodyKind::Kinematic)
    }

    /// A body that forces, contacts and joints move.
    pub fn dynamic() -> Self {
        Self::default()
    }

    /// Adds a shape.
    #[must_use]
    pub fn shape(mut self, shape: impl Into<ShapeDef>) -> Self {
        // Most bodies have one shape, and a game may hold a million defs.
        self.shapes.reserve_exact(usize::from(self.shapes.is_empty()));
        self.shapes.push(shape.into());
        self
    }

    pub(super) fn spec<'a>(&self, shapes: &'a [ShapeSpec<D>]) -> BodySpec<'a, D> {
        let props = BodyProps {
            kind: self.kind as u32,
            flags: flags([
                (self.enabled, BodyProps::ENABLED),
                (self.bullet, BodyProps::BULLET),
                (self.can_sleep, BodyProps::CAN_SLEEP),
            ]),
            locked_translations: axis_bits(self.locked_translations),
            locked_rotations: axis_bits(math::rotation_lock_list(self.locked_rotations)),
            extra_substeps: self.extra_substeps,
            dominance: self.dominance,
            gravity_scale: self.gravity_scale,
            linear_damping: self.linear_damping,
            angular_damping: self.angular_damping,
            max_speed: self.max_speed.into(),
            max_spin: self.max_spin.into(),
            sleep_threshold: self.sleep_threshold.into(),
            user_data: Bits64::new(self.user_data),
            mass: self.mass.into(),
        };
        BodySpec {
            props,
            placement: Placement { position: Engine::of(self.position), rotation: Engine::of(self.rotation) },
            velocity: Twist::new(Engine::of(self.velocity), Engine::of(self.angular_velocity)),
            awake: self.awake,
            mass: self.mass_properties.map(Engine::of),
            shapes: shapes.into(),
        }
    }

    pub(super) fn of(body: BodyView<'_, D>) -> Self {
        let (props, placement, velocity) = (body.props(), body.placement(), body.velocity());
        let enabled = props.has(BodyProps::ENABLED);
        Self {
            kind: props.kind(),
            position: placement.position.public(),
            rotation: placement.rotation.exact(),
            velocity: velocity.linear.public(),
            angular_velocity: velocity.angular.public(),
            bullet: props.has(BodyProps::BULLET),
            awake: body.is_awake() || !enabled || props.kind() == BodyKind::Fixed,
            can_sleep: props.has(BodyProps::CAN_SLEEP),
            sleep_threshold: props.sleep_threshold.get(),
            enabled,
            extra_substeps: props.extra_substeps,
            gravity_scale: props.gravity_scale,
            linear_damping: props.linear_damping,
            angular_damping: props.angular_damping,
            max_speed: props.max_speed.get(),
            max_spin: props.max_spin.get(),
            locked_translations: axes_of(props.locked_translations),
            locked_rotations: math::rotation_locks_from(axes_of(props.locked_rotations)),
            dominance: props.dominance,
            mass: props.mass.get(),
            mass_properties: body.mass_override().map(Engine::public),
            user_data: props.user_data.get(),
            shapes: body.shapes().map(|shape| ShapeDef::of(shape.spec())).collect(),
        }
    }
}
