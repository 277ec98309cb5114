//! The description of a body.

use std::borrow::Cow;

use rockslide_collide::Geometry;
use rockslide_core::error::{check_range, invalid};
use rockslide_core::{Bits64, Dim, Error, Vector, record, tuning};
use rockslide_solver::{Placement, Twist};

use super::BodyMass;
use crate::check;
use crate::check::Maybe;
use crate::rigid::ShapeSpec;
use crate::space::Space;

/// What moves a body.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "snake_case"))]
pub enum BodyKind {
    /// Nothing: it stays put.
    Fixed,
    /// Only the game, by setting its velocity. It pushes dynamic bodies and is not pushed back.
    Kinematic,
    /// Forces, contacts and joints.
    #[default]
    Dynamic,
}

record! {
    /// A body's settings. See the façade's `BodyDef` for what each means.
    #[allow(missing_docs)]
    pub struct BodyProps {
        /// A [`BodyKind`], as a number.
        pub kind: u32,
        /// The bits [`BodyProps::ENABLED`] and so on.
        pub flags: u32,
        /// One bit for each world axis.
        pub locked_translations: u32,
        /// One bit for each axis of spin.
        pub locked_rotations: u32,
        pub extra_substeps: u32,
        pub dominance: i32,
        pub gravity_scale: f32,
        pub linear_damping: f32,
        pub angular_damping: f32,
        pub max_speed: Maybe,
        pub max_spin: Maybe,
        pub sleep_threshold: Maybe,
        pub user_data: Bits64,
        pub mass: Maybe,
    }
}

impl BodyProps {
    /// The body takes part in the simulation and in queries.
    pub const ENABLED: u32 = 1;
    /// The body is also swept against moving bodies.
    pub const BULLET: u32 = 2;
    /// The body may fall asleep.
    pub const CAN_SLEEP: u32 = 4;
    /// A system keeps the body out of fixed shapes, so it has no contacts with those.
    pub const WALKS: u32 = 8;
    /// Such a body feels gravity, force fields and water only with this.
    pub const FALLS: u32 = 16;

    /// Whether a flag is set.
    #[inline]
    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// What moves the body.
    #[inline]
    pub fn kind(&self) -> BodyKind {
        match self.kind {
            0 => BodyKind::Fixed,
            1 => BodyKind::Kinematic,
            _ => BodyKind::Dynamic,
        }
    }

    #[inline]
    pub(crate) fn is_dynamic(&self) -> bool {
        self.kind() == BodyKind::Dynamic
    }

    #[inline]
    pub(crate) fn is_weightless(&self) -> bool {
        self.flags & (Self::WALKS | Self::FALLS) == Self::WALKS
    }

    /// Whether contacts act between two bodies with these settings.
    #[inline]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let yields = |own: &Self, other: &Self| {
            own.is_dynamic() && !(own.has(Self::WALKS) && other.kind() == BodyKind::Fixed)
        };
        yields(self, other) || yields(other, self)
    }

    pub(crate) fn validate(&self) -> Result<(), Error> {
        check_range("the kind of a body", self.kind, 0, BodyKind::Dynamic as u32)?;
        check_range("extra_substeps", self.extra_substeps, 0, tuning::MAX_SUBSTEPS - 1)?;
        check_range("gravity_scale", self.gravity_scale, -check::MAX_SETTING, check::MAX_SETTING)?;
        check::non_negative("linear_damping", self.linear_damping)?;
        check::non_negative("angular_damping", self.angular_damping)?;
        if let Some(mass) = self.mass.get() {
            check_range("mass", mass, tuning::MASS_RANGE[0], tuning::MASS_RANGE[1])?;
        }
        check::optional_speed("max_speed", self.max_speed)?;
        check::optional_speed("max_spin", self.max_spin)?;
        check::optional_speed("sleep_threshold", self.sleep_threshold)
    }

    /// Refuses a geometry that a body of this kind cannot have.
    pub(crate) fn accepts<D: Space>(&self, geometry: &D::Geometry) -> Result<(), Error> {
        if self.is_dynamic() && !geometry.can_be_dynamic() {
            let refusal =
                || invalid("the kind of a body with terrain geometry", "Dynamic", "Fixed or Kinematic");
            return geometry.as_dynamic().ok_or_else(refusal)?.validate();
        }
        Ok(())
    }

    /// Refuses a velocity that is out of range, or that a body of this kind cannot have.
    #[inline(always)]
    pub(crate) fn accepts_velocity<D: Space>(&self, velocity: Twist<D>) -> Result<(), Error> {
        let limit = if self.kind() == BodyKind::Fixed { 0.0 } else { tuning::MAX_SPEED };
        let name = |own: &'static str, fixed: &'static str| if limit == 0.0 { fixed } else { own };
        check::length(name("velocity", "the velocity of a fixed body"), velocity.linear, limit)?;
        check::length(
            name("angular_velocity", "the angular velocity of a fixed body"),
            velocity.angular,
            limit,
        )
    }

    /// One for each axis that a dynamic body may move along, and zero for the others.
    pub(crate) fn free_translations<D: Dim>(&self) -> D::Vector<f32> {
        free_axes(self.locked_translations)
    }

    /// One for each axis that a dynamic body may turn about, and zero for the others.
    pub(crate) fn free_rotations<D: Dim>(&self) -> D::Angular<f32> {
        free_axes(self.locked_rotations)
    }

    /// A velocity, less what this body's kind and locks rule out.
    #[inline(always)]
    pub(crate) fn restrain<D: Space>(&self, velocity: Twist<D>) -> Twist<D> {
        fn keep<V: Vector<f32>>(vector: V, free: V) -> V {
            vector.zip(free, |value, free| if free == 0.0 { 0.0 } else { value })
        }
        match self.kind() {
            BodyKind::Fixed => Twist::default(),
            BodyKind::Kinematic => velocity,
            BodyKind::Dynamic => Twist::new(
                keep(velocity.linear, self.free_translations::<D>()),
                keep(velocity.angular, self.free_rotations::<D>()),
            ),
        }
    }
}

fn free_axes<V: Vector<f32>>(locked: u32) -> V {
    V::from_axes(|axis| if locked >> axis & 1 == 0 { 1.0 } else { 0.0 })
}

/// All that makes a body.
#[derive(Clone, Debug)]
pub struct BodySpec<'a, D: Space> {
    /// Its settings.
    pub props: BodyProps,
    /// Its pose.
    pub placement: Placement<D>,
    /// The velocity of its centre of mass, and its spin.
    pub velocity: Twist<D>,
    /// Whether it starts awake.
    pub awake: bool,
    /// A mass to use instead of that of its shapes.
    pub mass: Option<BodyMass<D>>,
    /// Its shapes.
    pub shapes: Cow<'a, [ShapeSpec<D>]>,
}

impl<D: Space> BodySpec<'_, D> {
    pub(crate) fn validate(&self) -> Result<(), Error> {
        self.props.validate()?;
        check::position("position", self.placement.position)?;
        check::rotation::<D>("rotation", self.placement.rotation)?;
        self.props.accepts_velocity(self.velocity)?;
        self.mass.as_ref().map_or(Ok(()), BodyMass::validate)?;
        self.shapes.iter().try_for_each(|shape| shape.validate(&self.props))
    }
}
