//! The joint constructors of 2D, where everything turns about one axis.

use rockslide_world::{JointKind, JointSpec};

use super::math::{D, IntoPosition, IntoRotation, IntoVector};
use super::shared::*;

joint_kinds!(
    Hinge(HingeDef),
    Slider(SliderDef),
    Weld(WeldDef),
    Distance(DistanceDef),
    Wheel(WheelDef),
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

impl HingeDef {
    /// A hinge at a point of the world.
    ///
    /// ```
    /// # use rockslide::d2::*;
    /// # let mut world = World::new();
    /// let post = world.spawn(BodyDef::fixed())?;
    /// let gate = world.spawn(BodyDef::dynamic().at([1.0, 0.0]).shape(Geometry::rectangle(2.0, 0.2)))?;
    /// let hinge = world.add_joint(HingeDef::new(post, gate, [0.0, 0.0]).limits(0.0, 1.5).motor(1.0, 500.0))?;
    /// for _ in 0..120 {
    ///     world.step(1.0 / 60.0)?;
    /// }
    /// assert!(world.joint(hinge)?.angle().is_some_and(|angle| (angle - 1.5).abs() < 0.01));
    /// # Ok::<(), Error>(())
    /// ```
    pub fn new(a: BodyId, b: BodyId, anchor: impl IntoPosition) -> Self {
        Self::mounted(a, b, [JointFrame::at(anchor); 2])
    }
}

impl WheelDef {
    /// A wheel with its hub at an anchor and its suspension along an axis, both in the world.
    pub fn new(
        chassis: BodyId,
        wheel: BodyId,
        anchor: impl IntoPosition,
        suspension: impl IntoVector,
    ) -> Self {
        Self::mounted(chassis, wheel, [JointFrame::at(anchor).along(Some(suspension.into_vector()), None); 2])
    }
}

impl AngleDef {
    /// An angle joint whose angle is now zero.
    pub fn new(a: BodyId, b: BodyId) -> Self {
        Self::mounted(a, b, [JointFrame::AT_ORIGIN; 2])
    }
}

impl RatchetDef {
    /// A ratchet with teeth this far apart, whose angle is now zero.
    pub fn new(a: BodyId, b: BodyId, tooth: f32) -> Self {
        Self::mounted(a, b, [JointFrame::AT_ORIGIN; 2]).tooth(tooth)
    }
}

impl GearDef {
    /// A gear with this ratio.
    pub fn new(a: BodyId, b: BodyId, ratio: f32) -> Self {
        Self::local(a, b).ratio(ratio)
    }
}

impl RackDef {
    /// A rack that runs along an axis, and a pinion with its centre at a point, both in the world.
    pub fn new(
        rack: BodyId,
        pinion: BodyId,
        center: impl IntoPosition,
        axis: impl IntoVector,
        radius: f32,
    ) -> Self {
        Self::mounted(rack, pinion, [JointFrame::at(center).along(Some(axis.into_vector()), None); 2])
            .radius(radius)
    }
}
