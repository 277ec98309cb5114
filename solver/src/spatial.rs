//! Spatial vectors: twists, which are motions, and wrenches, which are forces.

use rockslide_core::{Dim, Lanes, Vector, wide};

use crate::Solve;

wide! {
    /// A velocity with a spin, or a translation with a rotation vector.
    pub struct Twist<D: Solve, L> {
        /// The part at the centre of mass.
        pub linear: D::Vector<L>,
        /// The part about the centre of mass.
        pub angular: D::Angular<L>,
        /// Zeros that fill the row to 16 or 32 bytes.
        padding: D::Tangent<L>,
    }
}

impl<D: Solve, L: Lanes> Twist<D, L> {
    /// A twist from its parts.
    #[inline(always)]
    pub fn new(linear: D::Vector<L>, angular: D::Angular<L>) -> Self {
        Self { linear, angular, padding: Vector::zero() }
    }

    /// The motion of the point at the end of an arm from the centre of mass.
    #[inline(always)]
    pub fn at(self, arm: D::Vector<L>) -> D::Vector<L> {
        self.linear + D::swing(self.angular, arm)
    }

    /// A bound on the motion of any point within `reach` of the centre of mass.
    #[inline(always)]
    pub fn greatest_within(self, reach: L) -> L {
        self.linear.length() + self.angular.length() * reach
    }

    /// Both parts times a factor.
    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self::new(self.linear * factor, self.angular * factor)
    }

    /// The sum.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self::new(self.linear + other.linear, self.angular + other.angular)
    }

    /// The difference.
    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        Self::new(self.linear - other.linear, self.angular - other.angular)
    }
}

wide! {
    /// A force with a torque, an impulse with an angular impulse, or one body's part of a Jacobian row.
    pub struct Wrench<D: Dim, L> {
        /// The force.
        pub linear: D::Vector<L>,
        /// The torque.
        pub angular: D::Angular<L>,
    }
}

impl<D: Dim, L: Lanes> Wrench<D, L> {
    /// A wrench from its parts.
    #[inline(always)]
    pub fn new(linear: D::Vector<L>, angular: D::Angular<L>) -> Self {
        Self { linear, angular }
    }

    /// The sum.
    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        Self::new(self.linear + other.linear, self.angular + other.angular)
    }

    #[inline(always)]
    pub(crate) fn from_axes(value: impl Fn(usize) -> L) -> Self {
        Self {
            linear: Vector::from_axes(&value),
            angular: Vector::from_axes(
                #[inline(always)]
                |axis| value(D::AXES + axis),
            ),
        }
    }

    #[inline(always)]
    pub(crate) fn axis(&self, axis: usize) -> L {
        if axis < D::AXES { self.linear.axis(axis) } else { self.angular.axis(axis - D::AXES) }
    }

    /// Both parts times a factor.
    #[inline(always)]
    pub fn scaled(self, factor: L) -> Self {
        Self { linear: self.linear * factor, angular: self.angular * factor }
    }

    #[inline(always)]
    pub(crate) fn add(&mut self, other: Self) {
        self.linear += other.linear;
        self.angular += other.angular;
    }
}

impl<D: Solve, L: Lanes> Wrench<D, L> {
    /// A force at the end of an arm.
    #[inline(always)]
    pub fn along(direction: D::Vector<L>, arm: D::Vector<L>) -> Self {
        Self { linear: direction, angular: D::cross(arm, direction) }
    }

    /// A unit torque.
    #[inline(always)]
    pub(crate) fn about(axis: D::Angular<L>) -> Self {
        Self { linear: Vector::zero(), angular: axis }
    }

    /// The speed of the row whose Jacobian this is.
    #[inline(always)]
    pub(crate) fn on(&self, velocity: &Twist<D, L>) -> L {
        self.linear.dot(velocity.linear) + self.angular.dot(velocity.angular)
    }
}
