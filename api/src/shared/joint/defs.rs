//! The kinds of joint that both dimensions have. Constructors that take an axis only in 3D are with the dimension.

use rockslide_world::base::{BodyId, Vector as _};
use rockslide_world::{JointKind, JointSpec, SWING, TRAVEL, TWIST, with_default_fenv};

use super::super::convert::{self, Engine};
use super::super::math::{
    self, Angular, D, IntoAngular, IntoPosition, IntoRotation, IntoVector, Position, Rotation, Vector,
};
use super::{Freedom, JointCommon, JointDef, JointFrame, Motor, Spring};

joint_def! {
    /// Holds a shared point, and in 3D a shared axis: a door, an elbow, a driven drum.
    ///
    /// A motor has a speed in radians a second, and the most torque that it may use.
    ///
    /// ```
    /// use rockslide::d3::*;
    ///
    /// let mut world = World::new();
    /// let frame = world.spawn(BodyDef::fixed())?;
    /// let door = world.spawn(BodyDef::dynamic().at([0.5, 0.0, 0.0]).shape(Geometry::cuboid(1.0, 2.0, 0.05)))?;
    /// let hinge = world.add_joint(HingeDef::new(frame, door, Vec3::ZERO, Vec3::Y).motor(1.0, 50.0))?;
    /// for _ in 0..60 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.joint(hinge)?.angle().is_some_and(|angle| (angle - 1.0).abs() < 0.05));
    /// # Ok::<(), Error>(())
    /// ```
    pub struct HingeDef as Hinge {
        /// The angle of body b against body a.
        angle: Freedom = Freedom::FREE => [tuning.axes[TWIST]];
    }
}
freedom_setters!(HingeDef, angle, angle);
setters! { HingeDef, |def|
    /// The angle at which the spring is at rest.
    target(angle: f32) { def.angle.target = angle }
}

joint_def! {
    /// Allows travel along one axis and nothing else: a piston, a lift, a drawer.
    pub struct SliderDef as Slider {
        /// The travel of anchor b along the axis.
        travel: Freedom = Freedom::FREE => [tuning.axes[TRAVEL]];
    }
}
freedom_setters!(SliderDef, travel, travel);
setters! { SliderDef, |def|
    /// The travel at which the spring is at rest.
    target(travel: f32) { def.travel.target = travel }
}

impl SliderDef {
    /// A slider through an anchor and along an axis, both in the world.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition, axis: impl IntoVector) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor).along(Some(axis.into_vector()), None); 2])
    }
}

joint_def! {
    /// Holds the relative pose. Two shapes on one body are stiffer and cheaper, but cannot bend or break.
    pub struct WeldDef as Weld {
        /// Lets the anchors part.
        linear_spring: Option<Spring> = None => [tuning.axes[TRAVEL].spring];
        /// Lets the weld bend.
        angular_spring: Option<Spring> = None => [tuning.axes[TWIST].spring];
    }
}

macro_rules! two_spring_setters {
    ($name:ident) => {
        setters! { $name, |def|
            /// Sets both the linear and the angular spring.
            spring(hertz: f32, damping_ratio: f32) {
                def = def.linear_spring(hertz, damping_ratio).angular_spring(hertz, damping_ratio)
            }
            /// The spring on the position.
            linear_spring(hertz: f32, damping_ratio: f32) { def.linear_spring = Some(Spring::hertz(hertz, damping_ratio)) }
            /// The spring on the rotation.
            angular_spring(hertz: f32, damping_ratio: f32) { def.angular_spring = Some(Spring::hertz(hertz, damping_ratio)) }
        }
    };
}
two_spring_setters!(WeldDef);

impl WeldDef {
    /// A weld at a point of the world.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor); 2])
    }
}

joint_def! {
    /// Holds the distance between two points.
    ///
    /// It is a rod until it is given limits, a spring or a motor. Then only those act.
    pub struct DistanceDef as Distance {
        /// The distance. Its target is the length of the rod, or of the spring at rest.
        length: Freedom = Freedom::FREE => [tuning.axes[TRAVEL]];
        /// Whether that target is to be the distance when the joint is added, as by default.
        keeps_length: bool = true => [keeps_length];
    }
}
freedom_setters!(DistanceDef, length, length);
setters! { DistanceDef, |def|
    /// The length of the rod, or of the spring at rest.
    length(length: f32) { (def.length.target, def.keeps_length) = (length, false) }
    /// Makes it a rope, which never pushes.
    rope(length: f32) { def.length.limits = Some([0.0, length]) }
}

impl DistanceDef {
    /// A rod between two points of the world.
    pub fn new(a: BodyId, b: BodyId, on_a: impl IntoPosition, on_b: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(on_a), JointFrame::at(on_b)])
    }
}

joint_def! {
    /// Holds a wheel, body b, on the suspension of a chassis, body a.
    pub struct WheelDef as Wheel {
        /// The travel along the suspension. It has no spring until it is given one.
        travel: Freedom = Freedom::FREE => [tuning.axes[TRAVEL]];
        /// The wheel's angle about its axle.
        spin: Freedom = Freedom::FREE => [tuning.axes[TWIST]];
        /// In 3D, the angle about the suspension. It is locked straight unless it has a spring.
        steering: Freedom = Freedom::FREE => [tuning.axes[SWING]];
    }
}
freedom_setters!(WheelDef, travel, spin);

joint_def! {
    /// Keeps a point of body b within a segment on body a, and lets it turn freely.
    pub struct GrooveDef as Groove {
        /// The travel from the start of the segment. Its limits are the segment.
        travel: Freedom = Freedom::FREE => [tuning.axes[TRAVEL]];
    }
}
freedom_setters!(GrooveDef, travel, travel);

impl GrooveDef {
    /// A groove from `start` to `end` on body a, and the point of body b that runs in it, all in the world.
    pub fn new(
        a: BodyId,
        b: BodyId,
        start: impl IntoPosition,
        end: impl IntoPosition,
        on_b: impl IntoPosition,
    ) -> Self {
        with_default_fenv(|| {
            let start = start.into_position();
            let axis = (end.into_position() - start).into_vector();
            let frames =
                [JointFrame::at(start), JointFrame::at(on_b)].map(|frame| frame.along(Some(axis), None));
            Self::mounted(a, b, frames).limits(0.0, convert::vector(axis).length())
        })
    }
}

joint_def! {
    /// Acts on the relative rotation, and leaves the positions free.
    pub struct AngleDef as Angle {
        /// The angle of body b against body a.
        angle: Freedom = Freedom::FREE => [tuning.axes[TWIST]];
        /// In 3D, whether it keeps the two axes parallel. The spring, if any, then does that instead.
        parallel: bool = false => [tuning.is_parallel];
    }
}
freedom_setters!(AngleDef, angle, angle);
setters! { AngleDef, |def|
    /// The angle at which the spring is at rest.
    target(angle: f32) { def.angle.target = angle }
}

joint_def! {
    /// Lets body b turn one way against body a, and back no further than the last tooth. Positions are free.
    pub struct RatchetDef as Ratchet {
        /// The angle between teeth. If it is negative, the ratchet turns the negative way.
        tooth: f32 = std::f32::consts::FRAC_PI_6 => [tuning.ratio];
        /// The angle of one of the teeth.
        phase: f32 = 0.0 => [tuning.phase];
    }
}
setters! { RatchetDef, |def|
    /// The angle between teeth.
    tooth(angle: f32) { def.tooth = angle }
    /// The angle of one of the teeth.
    phase(angle: f32) { def.phase = angle }
}

joint_def! {
    /// Holds `angle_a + ratio * angle_b` at the phase. Each body needs a hinge of its own.
    ///
    /// The angles are the bodies' own in the world, counted from when the joint or its ratio was set.
    pub struct GearDef as Gear {
        /// With 2, body b turns half as fast as body a and the other way. A belt has a negative ratio.
        ratio: f32 = 1.0 => [tuning.ratio];
        /// The value that the sum is held at.
        phase: f32 = 0.0 => [tuning.phase];
    }
}
setters! { GearDef, |def|
    /// The weight of body b's angle.
    ratio(ratio: f32) { def.ratio = ratio }
    /// The value that the sum is held at.
    phase(angle: f32) { def.phase = angle }
}

joint_def! {
    /// Rolls a pinion, body b, along a rack, body a: it holds `travel + radius * angle` at the phase.
    ///
    /// Both are those of the pinion against the rack, so the two may ride on a vehicle. Each needs a joint of its own.
    pub struct RackDef as Rack {
        /// The pinion's radius. It is positive if the teeth meet on the side of its centre that the y axis of frame a
        /// points away from, as under a wheel.
        radius: f32 = 1.0 => [tuning.ratio];
        /// The value that the sum is held at.
        phase: f32 = 0.0 => [tuning.phase];
    }
}
setters! { RackDef, |def|
    /// The pinion's radius.
    radius(radius: f32) { def.radius = radius }
    /// The value that the sum is held at.
    phase(length: f32) { def.phase = length }
}

joint_def! {
    /// Keeps `length_a + ratio * length_b` within the length of a rope. It never pushes.
    pub struct PulleyDef as Pulley {
        /// The fixed point of the world that length a is measured from.
        over_a: Position = Position::ZERO => [tuning.pulleys.a];
        /// The fixed point of the world that length b is measured from.
        over_b: Position = Position::ZERO => [tuning.pulleys.b];
        /// With 2, body b moves half as far as body a and is pulled twice as hard.
        ratio: f32 = 1.0 => [tuning.ratio];
        /// The length of the rope.
        length: f32 = 0.0 => [tuning.axes[TRAVEL].target];
        /// Whether the length is to be that which the rope has when the joint is added, as by default.
        keeps_length: bool = true => [keeps_length];
    }
}
setters! { PulleyDef, |def|
    /// The fixed points of the world that the rope runs over.
    pulleys(over_a: impl IntoPosition, over_b: impl IntoPosition) {
        (def.over_a, def.over_b) = (over_a.into_position(), over_b.into_position())
    }
    /// The weight of the length on side b.
    ratio(ratio: f32) { def.ratio = ratio }
    /// The length of the rope.
    length(length: f32) { (def.length, def.keeps_length) = (length, false) }
}

impl PulleyDef {
    /// A rope from a point of body a, over two fixed points, to a point of body b, all in the world.
    pub fn new(
        a: BodyId,
        b: BodyId,
        on_a: impl IntoPosition,
        on_b: impl IntoPosition,
        over_a: impl IntoPosition,
        over_b: impl IntoPosition,
    ) -> Self {
        Self::mounted(a, b, [JointFrame::at(on_a), JointFrame::at(on_b)]).pulleys(over_a, over_b)
    }
}

joint_def! {
    /// Drives body b toward a pose or velocity relative to body a, within `max_force` and `max_torque`.
    pub struct ServoDef as Servo {
        /// Where anchor b should be, in frame a.
        position: Vector = Vector::ZERO => [tuning.target.position];
        /// How frame b should be turned, in frame a.
        rotation: Rotation = math::NO_ROTATION => [tuning.target.rotation];
        /// How fast anchor b should move, in frame a.
        velocity: Vector = Vector::ZERO => [tuning.velocity.linear];
        /// How fast body b should spin, in frame a.
        angular_velocity: Angular = Angular::default() => [tuning.velocity.angular];
        /// How it seeks the position. Without it, only the velocity counts.
        linear_spring: Option<Spring> = Some(Spring::FIRM) => [tuning.axes[TRAVEL].spring];
        /// How it seeks the rotation. Without it, only the spin counts.
        angular_spring: Option<Spring> = Some(Spring::FIRM) => [tuning.axes[TWIST].spring];
    }
}
two_spring_setters!(ServoDef);
setters! { ServoDef, |def|
    /// The pose of frame b in frame a to drive toward.
    target(position: impl IntoVector, rotation: impl IntoRotation) {
        (def.position, def.rotation) = (position.into_vector(), rotation.into_rotation())
    }
    /// Seeks a velocity instead of a position. With zero it is friction, as in a game seen from above.
    velocity(velocity: impl IntoVector) { (def.velocity, def.linear_spring) = (velocity.into_vector(), None) }
    /// Seeks a spin instead of a rotation.
    angular_velocity(spin: impl IntoAngular) { (def.angular_velocity, def.angular_spring) = (spin.into_angular(), None) }
}

impl ServoDef {
    /// A servo that acts at a point of the world, and at first holds the present pose.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor); 2])
    }
}

joint_def! {
    /// Pulls a point of body b softly toward a [target](super::JointMut::set_drag_target), for a mouse or a hand.
    ///
    /// The target is anchor a, so body a is usually fixed.
    pub struct DragDef as Drag {
        /// The pull. By default 5 Hz with a damping ratio of 0.7.
        spring: Option<Spring> = Some(Spring::hertz(5.0, 0.7)) => [tuning.axes[TRAVEL].spring];
    }
}
setters! { DragDef, |def|
    /// The pull, by its frequency.
    spring(hertz: f32, damping_ratio: f32) { def.spring = Some(Spring::hertz(hertz, damping_ratio)) }
    /// The pull, in force units.
    spring_constants(stiffness: f32, damping: f32) { def.spring = Some(Spring::constants(stiffness, damping)) }
    /// The point of the world to pull toward.
    target(target: impl IntoPosition) { def.common.frames[0] = JointFrame::at(target) }
}

impl DragDef {
    /// Grabs body b at a point of the world, which is also the first target. The two bodies still collide.
    pub fn new(a: BodyId, b: BodyId, point: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(point); 2]).collide(true)
    }
}

joint_def! {
    /// Holds nothing. It only stops two bodies colliding.
    pub struct FilterDef as Filter {}
}

impl FilterDef {
    /// Stops two bodies colliding.
    pub fn new(a: BodyId, b: BodyId) -> Self {
        Self::local(a, b)
    }
}
