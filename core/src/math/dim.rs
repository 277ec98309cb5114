//! The maths that differs between two and three dimensions.

use std::fmt::Debug;
use std::ops::{Add, Mul, Sub};

use super::{Quat, Rot2, Sym3, Vec2, Vec3, Vector};
use crate::{Bits64, Lanes, ManifoldPoint, Wide};

/// A dimension. Code that is generic over it never asks which one it is.
pub trait Dim: sealed::Sealed + Copy + Debug + Default + PartialEq + Send + Sync + 'static {
    /// The number of axes of a vector.
    const AXES: usize;
    /// The number of axes of a spin.
    const SPIN_AXES: usize;

    /// A vector.
    type Vector<L: Lanes>: Vector<L> + Wide<L, Scalar = Self::Vector<f32>>;
    /// A spin, torque or rotation vector.
    type Angular<L: Lanes>: Vector<L> + Wide<L, Scalar = Self::Angular<f32>>;
    /// An orientation.
    type Rotation<L: Lanes>: Rotation<Self, L> + Wide<L, Scalar = Self::Rotation<f32>>;
    /// A rotational inertia, or its inverse.
    type Inertia<L: Lanes>: Inertia<Self, L> + Wide<L, Scalar = Self::Inertia<f32>>;
    /// One `f64` per axis.
    type Coordinates: bytemuck::Pod + Debug + Send + Sync + AsRef<[Bits64]> + AsMut<[Bits64]>;
    /// Room for the points of one manifold.
    type Points: Copy
        + Debug
        + Default
        + Send
        + Sync
        + AsRef<[ManifoldPoint<Self>]>
        + AsMut<[ManifoldPoint<Self>]>;

    /// `a x b`, such as the torque of a force `b` at an arm `a`.
    fn cross<L: Lanes>(a: Self::Vector<L>, b: Self::Vector<L>) -> Self::Angular<L>;
    /// `spin x arm`: the velocity that a spin gives the end of an arm.
    fn swing<L: Lanes>(spin: Self::Angular<L>, arm: Self::Vector<L>) -> Self::Vector<L>;
}

/// A vector of dimension `D`.
pub type VectorOf<D, L = f32> = <D as Dim>::Vector<L>;
/// A spin, torque or rotation vector of dimension `D`.
pub type AngularOf<D, L = f32> = <D as Dim>::Angular<L>;
/// An orientation of dimension `D`.
pub type RotationOf<D, L = f32> = <D as Dim>::Rotation<L>;
/// A rotational inertia of dimension `D`.
pub type InertiaOf<D, L = f32> = <D as Dim>::Inertia<L>;

/// An orientation. `a * b` applies `b` first.
pub trait Rotation<D: Dim, L: Lanes>: Copy + Mul<Output = Self> {
    /// No rotation.
    const IDENTITY: Self;
    /// The rotation about the vector by its length in radians.
    fn from_turn(turn: D::Angular<L>) -> Self;
    /// The shortest rotation vector: the inverse of `from_turn`.
    fn turn(self) -> D::Angular<L>;
    /// The opposite rotation.
    fn inverse(self) -> Self;
    /// Removes the drift from unit length.
    fn normalized(self) -> Self;
    /// Rotates a vector.
    fn rotate(self, vector: D::Vector<L>) -> D::Vector<L>;
    /// Rotates a spin or torque.
    fn rotate_spin(self, spin: D::Angular<L>) -> D::Angular<L>;
    /// The half extents of the bounds of a rotated box.
    fn rotate_extents(self, half_extents: D::Vector<L>) -> D::Vector<L>;
    /// A bound on how far apart the two rotations take a point at unit distance, at most sqrt 2 too high.
    fn distance(self, other: Self) -> L;

    /// Rotates a vector backward.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn unrotate(self, vector: D::Vector<L>) -> D::Vector<L> {
        self.inverse().rotate(vector)
    }
}

/// A symmetric map from spin to angular momentum, or back.
pub trait Inertia<D: Dim, L: Lanes>:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<L, Output = Self>
{
    /// The inertia with these moments about the axes.
    fn from_moments(moments: D::Angular<L>) -> Self;
    /// The inertia with these entries, by row and column. Only those on and above the diagonal are read.
    fn from_entries(entry: impl Fn(usize, usize) -> L) -> Self;
    /// The inertia of a unit mass at an offset.
    fn of_point(offset: D::Vector<L>) -> Self;
    /// The moments about the axes.
    fn moments(self) -> D::Angular<L>;
    /// The product with a spin.
    fn apply(self, spin: D::Angular<L>) -> D::Angular<L>;
    /// The same body's inertia after it has turned.
    fn rotated(self, rotation: D::Rotation<L>) -> Self;
    /// The inverse. An axis whose row is zero stays zero, and the others are inverted without it.
    fn inverted(self) -> Self;
    /// Multiplies each row and column by its axis's factor.
    fn masked(self, factors: D::Angular<L>) -> Self;
}

/// Two dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct D2;

/// Three dimensions.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct D3;

impl Dim for D2 {
    const AXES: usize = 2;
    const SPIN_AXES: usize = 1;
    type Vector<L: Lanes> = Vec2<L>;
    type Angular<L: Lanes> = L;
    type Rotation<L: Lanes> = Rot2<L>;
    type Inertia<L: Lanes> = L;
    type Coordinates = [Bits64; 2];
    type Points = [ManifoldPoint<Self>; 2];

    #[cfg_attr(not(unoptimized), inline(always))]
    fn cross<L: Lanes>(a: Vec2<L>, b: Vec2<L>) -> L {
        a.cross(b)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn swing<L: Lanes>(spin: L, arm: Vec2<L>) -> Vec2<L> {
        arm.left() * spin
    }
}

impl Dim for D3 {
    const AXES: usize = 3;
    const SPIN_AXES: usize = 3;
    type Vector<L: Lanes> = Vec3<L>;
    type Angular<L: Lanes> = Vec3<L>;
    type Rotation<L: Lanes> = Quat<L>;
    type Inertia<L: Lanes> = Sym3<L>;
    type Coordinates = [Bits64; 3];
    type Points = [ManifoldPoint<Self>; 4];

    #[cfg_attr(not(unoptimized), inline(always))]
    fn cross<L: Lanes>(a: Vec3<L>, b: Vec3<L>) -> Vec3<L> {
        a.cross(b)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn swing<L: Lanes>(spin: Vec3<L>, arm: Vec3<L>) -> Vec3<L> {
        spin.cross(arm)
    }
}

mod sealed {
    pub trait Sealed {}
    impl Sealed for super::D2 {}
    impl Sealed for super::D3 {}
}
