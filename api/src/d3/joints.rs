//! The joints that only 3D has, and the constructors that take an axis.

use glam::{Quat, Vec3};
use rockslide_world::{JointKind, JointSpec, SWING, TWIST};

use super::math::{D, IntoAngular, IntoPosition, IntoRotation, IntoVector};
use super::shared::*;

joint_kinds!(
    Hinge(HingeDef),
    Slider(SliderDef),
    Weld(WeldDef),
    Distance(DistanceDef),
    Wheel(WheelDef),
    Ball(BallDef),
    SixAxis(SixAxisDef),
    Groove(GrooveDef),
    Angle(AngleDef),
    Ratchet(RatchetDef),
    Gear(GearDef),
    Pulley(PulleyDef),
    Servo(ServoDef),
    Drag(DragDef),
    Path(PathDef),
    Rack(RackDef),
);

/// A frame at a body's origin that turns about an axis of the world.
fn about(axis: impl IntoVector) -> JointFrame {
    JointFrame::AT_ORIGIN.along(None, Some(axis.into_vector()))
}

impl HingeDef {
    /// A hinge at an anchor and about an axis, both in the world.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition, axis: impl IntoVector) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor).along(None, Some(axis.into_vector())); 2])
    }
}

impl WheelDef {
    /// A wheel with its hub at an anchor, its suspension along one axis and its axle along another, all in the world.
    pub fn new(
        chassis: BodyId,
        wheel: BodyId,
        anchor: impl IntoPosition,
        suspension: impl IntoVector,
        axle: impl IntoVector,
    ) -> Self {
        let frame = JointFrame::at(anchor).along(Some(suspension.into_vector()), Some(axle.into_vector()));
        Self::mounted(chassis, wheel, [frame; 2])
    }
}

setters! { WheelDef, |def|
    /// Steers the wheel to an angle about the suspension, with at most this torque.
    steering(angle: f32, max_torque: f32) { def.steering = def.steering.drive_to(angle, max_torque) }
}

impl AngleDef {
    /// An angle joint about an axis of the world, whose angle is now zero.
    pub fn new(a: BodyId, b: BodyId, axis: impl IntoVector) -> Self {
        Self::mounted(a, b, [about(axis); 2])
    }

    /// Keeps an axis of body b parallel to the same axis of body a, as in holding a vehicle upright.
    pub fn parallel(a: BodyId, b: BodyId, axis: impl IntoVector) -> Self {
        Self { parallel: true, ..Self::new(a, b, axis) }
    }
}

impl RatchetDef {
    /// A ratchet about an axis of the world, with teeth this far apart, whose angle is now zero.
    pub fn new(a: BodyId, b: BodyId, axis: impl IntoVector, tooth: f32) -> Self {
        Self::mounted(a, b, [about(axis); 2]).tooth(tooth)
    }
}

impl GearDef {
    /// A gear between two axles, given in the world, with this ratio.
    pub fn new(a: BodyId, b: BodyId, axle_a: impl IntoVector, axle_b: impl IntoVector, ratio: f32) -> Self {
        Self::mounted(a, b, [about(axle_a), about(axle_b)]).ratio(ratio)
    }
}

impl RackDef {
    /// A rack that runs along an axis, and a pinion with its centre at a point and this axle, all in the world.
    pub fn new(
        rack: BodyId,
        pinion: BodyId,
        center: impl IntoPosition,
        axis: impl IntoVector,
        axle: impl IntoVector,
        radius: f32,
    ) -> Self {
        let frame = JointFrame::at(center).along(Some(axis.into_vector()), Some(axle.into_vector()));
        Self::mounted(rack, pinion, [frame; 2]).radius(radius)
    }
}

setters! { PathDef, |def|
    /// Banks the path: which way is up at each of its points, in the axes of frame a.
    ups(ups: &[impl IntoVector + Copy]) { def.path.ups = ups.iter().map(|up| up.into_vector()).collect() }
}

joint_def! {
    /// Holds a shared point: a shoulder, a link of a chain.
    pub struct BallDef as Ball {
        /// The greatest angle between the z axes of the two frames. From pi on it is no limit.
        cone: f32 = f32::INFINITY => [tuning.axes[SWING].high];
        /// If this is finite the cone is elliptic: it limits the swing about y, and `cone` that about x.
        cone_about_y: f32 = f32::INFINITY => [tuning.axes[SWING + 1].high];
        /// Its limits act on the twist about z. Its spring and its motor's effort act on the whole rotation.
        turning: Freedom = Freedom::FREE => [tuning.axes[TWIST]];
        /// The rotation of frame b in frame a at which the spring is at rest.
        target: Quat = Quat::IDENTITY => [tuning.target.rotation];
        /// The spin that the motor seeks, in frame a.
        spin: Vec3 = Vec3::ZERO => [tuning.velocity.angular];
        /// How fast the target turns, in frame a. A spring damps the difference from this spin, and a drive keeps pace.
        target_spin: Vec3 = Vec3::ZERO => [tuning.target_spin];
    }
}

impl BallDef {
    /// A ball joint at a point of the world.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor); 2])
    }
}

setters! { BallDef, |def|
    /// Limits the swing to a cone about an axis of the world, which is also the axis of the twist.
    /// A local frame keeps its own z axis instead.
    cone(axis: impl IntoVector, half_angle: f32) {
        let axis = axis.into_vector();
        (def.common.frames, def.cone) = (def.common.frames.map(|frame| frame.along(None, Some(axis))), half_angle);
        def.cone_about_y = f32::INFINITY
    }
    /// The same with an elliptic cone. It allows the first half angle about `across`, which becomes the frames' x axis,
    /// and the second about their y axis.
    elliptic_cone(axis: impl IntoVector, across: impl IntoVector, half_angles: [f32; 2]) {
        let (axis, across) = (axis.into_vector(), across.into_vector());
        def.common.frames = def.common.frames.map(|frame| frame.along(Some(across), Some(axis)));
        [def.cone, def.cone_about_y] = half_angles
    }
    /// Keeps the twist from `low` to `high`.
    twist(low: f32, high: f32) { def.turning.limits = Some([low, high]) }
    /// The same as [`twist`](Self::twist).
    limits(low: f32, high: f32) { def = def.twist(low, high) }
    /// Resists turning with this torque. It is a motor of spin zero, and replaces any other.
    friction(max_torque: f32) { def = def.motor(Vec3::ZERO, max_torque) }
    /// Drives body b at a spin, given in frame a, with at most this torque.
    motor(spin: impl IntoAngular, max_torque: f32) {
        (def.spin, def.turning.motor) = (spin.into_angular(), Some(Motor::new(0.0, max_torque)))
    }
    /// Pulls toward the target rotation with a spring of this frequency.
    spring(hertz: f32, damping_ratio: f32) { def.turning = def.turning.spring(hertz, damping_ratio) }
    /// The same spring in force units.
    spring_constants(stiffness: f32, damping: f32) { def.turning = def.turning.spring_constants(stiffness, damping) }
    /// The rotation of frame b in frame a at which the spring is at rest.
    target(rotation: impl IntoRotation) { def.target = rotation.into_rotation() }
    /// How fast the target turns, in frame a.
    target_spin(spin: impl IntoAngular) { def.target_spin = spin.into_angular() }
    /// Drives to a rotation of frame b in frame a and holds it, with at most this torque.
    drive_to(rotation: impl IntoRotation, max_torque: f32) {
        (def.target, def.turning) = (rotation.into_rotation(), def.turning.drive_to(0.0, max_torque))
    }
}

joint_def! {
    /// Locks, limits, frees, springs or drives each axis of frame a by itself. At first all are locked.
    ///
    /// The angular axis with the widest range may make any number of turns. The other two together
    /// should swing by less than half a turn.
    pub struct SixAxisDef as SixAxis {
        /// Travel along x, y and z, then turning about them.
        axes: [Freedom; 6] = [Freedom::LOCKED; 6] => [tuning.axes];
    }
}

impl SixAxisDef {
    /// A joint at a point of the world, with the world's axes.
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor); 2])
    }
}

setters! { SixAxisDef, |def|
    /// The travel along x, y and z.
    linear(axes: [Freedom; 3]) { def.axes[..SWING].copy_from_slice(&axes) }
    /// The turning about x, y and z.
    angular(axes: [Freedom; 3]) { def.axes[SWING..].copy_from_slice(&axes) }
}
