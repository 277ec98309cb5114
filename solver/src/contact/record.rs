//! What is kept of a manifold from step to step.
//!
//! The normal is fixed to body a and the points to body b, so the record stays good for as long as the
//! two barely move against each other, and the narrow phase can leave it alone.

use rockslide_core::{Dim, Lanes, Pose, Rotation, Vector, record, wide};

use crate::Solve;

wide! {
    /// The plane of a contact and its mixed material.
    pub struct Face<D: Dim, L> {
        /// From a to b, in the frame of body a.
        pub normal: D::Vector<L>,
        /// The friction coefficient.
        pub friction: L,
        /// The share of the approach speed that a bounce gives back.
        pub restitution: L,
    }
}

wide! {
    /// One point of a contact.
    pub struct Anchor<D: Dim, L> {
        /// In the frame of body b.
        pub point: D::Vector<L>,
        /// The point's height along the normal, in the frame of body a, at which the shapes touch.
        pub touch_height: L,
        /// The narrow phase's name for the point; negative where there is no point.
        pub id: L,
    }
}

impl<D: Dim, L: Lanes> Anchor<D, L> {
    /// The point in the frame of body a, and its separation, with body b at `pose` in that frame.
    #[inline(always)]
    pub fn locate(&self, normal: D::Vector<L>, pose: Pose<D, L>) -> (D::Vector<L>, L) {
        let point = pose.rotation.rotate(self.point) + pose.position;
        (point, normal.dot(point) - self.touch_height)
    }

    /// Whether there is a point here.
    #[inline(always)]
    pub fn is_used(&self) -> L::Mask {
        self.id.greater_eq(L::ZERO)
    }
}

wide! {
    /// What few contacts have. It is read only if the contact's kind says so.
    pub struct Effects<D: Dim, L> {
        /// The velocity of b against a that the contact aims for, in the frame of body a.
        pub surface_velocity: D::Vector<L>,
        /// How far b moves against a before they touch at the points, in the frame of body a.
        pub lead: D::Vector<L>,
        /// The greatest torque against rolling, per unit of normal force.
        pub rolling_arm: L,
        /// For each body: one, or zero if it dominates the other.
        pub yields: [L; 2],
    }
}

wide! {
    /// The forces on body b in the last substep, which the next step starts from. They are forces and not
    /// impulses so that the time step and the substeps may change.
    pub struct WarmStart<D: Solve, L> {
        /// Along the normal, at each point.
        pub normal: D::PerPoint<L>,
        /// The friction, in world axes.
        pub friction: D::Vector<L>,
        /// The torque against twisting and rolling, in world axes.
        pub torque: D::Angular<L>,
        /// One if the shapes really touch, zero if they are only near.
        pub touching: L,
    }
}

wide! {
    /// What a contact did in the last step.
    pub struct Report<D: Solve, L> {
        /// The impulse along the normal at each point.
        pub normal: D::PerPoint<L>,
        /// The friction impulse on body b, in world axes.
        pub friction: D::Vector<L>,
        /// The closing speed before the step, if the touch is new or the contact watches impacts.
        pub approach_speed: L,
    }
}

record! {
    /// One manifold.
    pub struct Contact<D: Solve> {
        /// Its plane and material.
        pub face: Face<D>,
        /// Its points, the used ones first.
        pub anchors: D::Anchors,
        /// Its forces.
        pub warm_start as "warmth": WarmStart<D>,
        /// Its impulses.
        pub report: Report<D>,
        /// Its rarer properties.
        pub effects: Effects<D>,
        /// The triangle or link that it lies on.
        pub part: u32,
    }
}

impl<D: Solve> Contact<D> {
    /// The anchors that are in use.
    #[inline]
    pub fn points(&self) -> &[Anchor<D>] {
        let anchors = self.anchors.as_ref();
        &anchors[..anchors.iter().take_while(|anchor| anchor.is_used()).count()]
    }

    /// Whether the shapes really touch here.
    #[inline]
    pub fn is_touching(&self) -> bool {
        self.warm_start.touching != 0.0
    }
}
