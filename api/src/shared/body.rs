//! Reading a body.

use rockslide_world::base::{BodyId, JointId, Lanes, Rotation as _, ShapeId};
use rockslide_world::{BodyKind, BodyProps, BodyView, with_default_rounding};

use super::convert::{self, Engine};
use super::math::{self, Angular, D, IntoPosition, IntoVector, Position, Rotation, Vector};
use super::{BodyDef, BodyMut, Bounds, MassProperties};

/// A body, to read. Settings without a method here are in its [`def`](Self::def).
#[derive(Clone, Copy)]
pub struct Body<'w>(pub(super) BodyView<'w, D>);

impl<'w> Body<'w> {
    pub(super) fn view(&self) -> BodyView<'w, D> {
        self.0
    }

    /// The body's shapes, ascending.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> + use<'w> {
        self.0.shape_ids()
    }

    /// The body's joints, ascending.
    pub fn joints(&self) -> impl Iterator<Item = JointId> + use<'w> {
        self.0.joint_ids()
    }
}

impl BodyMut<'_> {
    /// The body's shapes, ascending.
    pub fn shapes(&self) -> impl Iterator<Item = ShapeId> {
        self.view().shape_ids()
    }

    /// The body's joints, ascending.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.view().joint_ids()
    }
}

for_both_views! {
    impl Body, BodyMut {
        /// The body's id.
        pub fn id(&self) -> BodyId {
            self.view().id()
        }

        /// What would spawn the body again as it is now, with its shapes.
        pub fn def(&self) -> BodyDef {
            BodyDef::of(self.view())
        }

        /// What moves the body.
        pub fn kind(&self) -> BodyKind {
            self.view().props().kind()
        }

        /// The body's origin.
        pub fn position(&self) -> Position {
            self.view().placement().position.public()
        }

        /// How the body is turned. In 2D the angle lies in `(-pi, pi]`.
        pub fn rotation(&self) -> Rotation {
            self.view().placement().rotation.public()
        }

        /// The velocity of the centre of mass.
        pub fn velocity(&self) -> Vector {
            self.view().velocity().linear.public()
        }

        /// The spin, in radians a second.
        pub fn angular_velocity(&self) -> Angular {
            self.view().velocity().angular.public()
        }

        /// The mass in kilograms. Zero unless the body is dynamic.
        pub fn mass(&self) -> f32 {
            self.view().mass().mass
        }

        /// The mass, with its centre and inertia in the body's frame. All zero unless the body is dynamic.
        pub fn mass_properties(&self) -> MassProperties {
            self.view().mass().public()
        }

        /// The centre of mass in the world.
        pub fn center_of_mass(&self) -> Position {
            self.point_to_world(self.view().mass().center.public())
        }

        /// The force that has been applied for the next step.
        pub fn force(&self) -> Vector {
            self.view().load().linear.public()
        }

        /// The torque that has been applied for the next step.
        pub fn torque(&self) -> Angular {
            self.view().load().angular.public()
        }

        /// Whether the next step simulates the body. A fixed or disabled one is never awake.
        pub fn is_awake(&self) -> bool {
            self.view().is_awake()
        }

        /// Whether it is [paused](super::World::pause). It is then not awake, but keeps its velocity.
        pub fn is_paused(&self) -> bool {
            self.view().is_paused()
        }

        /// Whether the body takes part in the simulation and in queries.
        pub fn is_enabled(&self) -> bool {
            self.view().props().has(BodyProps::ENABLED)
        }

        /// Whether the body, when fast, stops at the surface of even a thick moving body.
        pub fn is_bullet(&self) -> bool {
            self.view().props().has(BodyProps::BULLET)
        }

        /// The game's own number.
        pub fn user_data(&self) -> u64 {
            self.view().props().user_data.get()
        }

        /// Where a point of the body's frame is in the world.
        pub fn point_to_world(&self, point: impl IntoVector) -> Position {
            with_default_rounding(|| {
                let offset = point.into_vector().into_position();
                self.position() + math::rotate_exactly(self.view().placement().rotation, offset)
            })
        }

        /// Where a point of the world is in the body's frame.
        pub fn point_to_local(&self, point: impl IntoPosition) -> Vector {
            with_default_rounding(|| {
                let offset = point.into_position() - self.position();
                math::rotate_exactly(self.view().placement().rotation.inverse(), offset).into_vector()
            })
        }

        /// A vector of the body's frame in world axes.
        pub fn vector_to_world(&self, vector: impl IntoVector) -> Vector {
            with_default_rounding(|| {
                let vector = vector.into_vector().into_position();
                math::rotate_exactly(self.view().placement().rotation, vector).into_vector()
            })
        }

        /// A vector of the world in the body's axes.
        pub fn vector_to_local(&self, vector: impl IntoVector) -> Vector {
            with_default_rounding(|| {
                let vector = vector.into_vector().into_position();
                math::rotate_exactly(self.view().placement().rotation.inverse(), vector).into_vector()
            })
        }

        /// The velocity of the body at a point of the world.
        pub fn velocity_at(&self, point: impl IntoPosition) -> Vector {
            with_default_rounding(|| {
                self.view().velocity().at(convert::vector(point.into_position() - self.center_of_mass())).public()
            })
        }

        /// The bounds of the body's shapes, or its origin if it has none.
        pub fn bounds(&self) -> Bounds {
            with_default_rounding(|| Bounds::around(self.view().placement(), self.view().bounds()))
        }

        /// The energy of the body's motion, in joules.
        pub fn kinetic_energy(&self) -> f64 {
            with_default_rounding(|| self.view().kinetic_energy())
        }

        /// The pose to draw: that before the last step at 0, and the present one at 1. `alpha` is clamped.
        pub fn interpolated_pose(&self, alpha: f32) -> (Position, Rotation) {
            with_default_rounding(|| {
                let (ends, alpha) = ([self.view().previous_placement(), self.view().placement()], alpha.within(0.0, 1.0));
                let rotation = super::poses::rotation_between::<f32>(ends.map(|end| end.rotation), alpha);
                (super::poses::position_between(&ends, alpha), rotation.public())
            })
        }
    }
}

debug_as_id!(Body, BodyMut);
