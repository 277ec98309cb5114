//! Vectors and frames in `f64`, which keep a millimetre's gap beside a kilometre's edge.

use std::marker::PhantomData;
use std::ops::{Add, Mul, Neg, Sub};

use rockslide_core::{Dim, Pose, Rotation, Vector};

use crate::{Core, Taper};

/// A vector in `f64`. Axes that the dimension lacks are never computed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fine<D>([f64; 3], PhantomData<D>);

impl<D: Dim> Fine<D> {
    pub const ZERO: Self = Self([0.0; 3], PhantomData);
    /// The direction of last resort, for shapes so symmetric that any would do.
    pub const UP: Self = Self([0.0, 1.0, 0.0], PhantomData);

    #[inline(always)]
    pub fn from_axes(value: impl Fn(usize) -> f64) -> Self {
        Self([value(0), value(1), if D::AXES > 2 { value(2) } else { 0.0 }], PhantomData)
    }

    #[inline(always)]
    pub fn new(vector: D::Vector<f32>) -> Self {
        Self::from_axes(|axis| f64::from(vector.axis(axis)))
    }

    #[inline(always)]
    pub fn unit(along: usize) -> Self {
        Self::from_axes(|axis| if axis == along { 1.0 } else { 0.0 })
    }

    #[inline(always)]
    pub fn rounded(self) -> D::Vector<f32> {
        Vector::from_axes(|axis| self.0[axis] as f32)
    }

    #[inline(always)]
    pub fn axis(self, axis: usize) -> f64 {
        self.0[axis]
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        (1..D::AXES).fold(self.0[0] * other.0[0], |sum, axis| sum + self.0[axis] * other.0[axis])
    }

    #[inline(always)]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    #[inline(always)]
    pub fn direction_or(self, fallback: Self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { fallback }
    }

    /// The part at right angles to the y axis.
    #[inline(always)]
    pub fn level(self) -> Self {
        Self::from_axes(|axis| if axis == 1 { 0.0 } else { self.0[axis] })
    }

    /// A point of the core that lies farthest along the direction; ties go to the first.
    #[inline]
    pub fn support(core: &Core<'_, D>, direction: Self) -> Self {
        let signed = |size: f32, axis: usize| f64::from(if direction.0[axis] < 0.0 { -size } else { size });
        match *core {
            Core::Point => Self::ZERO,
            Core::Segment(ref ends) => direction.farthest(ends),
            Core::Triangle(ref corners) => direction.farthest(corners),
            Core::Points(points) => direction.farthest(points),
            Core::Box(half_extents) => Self::from_axes(|axis| signed(half_extents.axis(axis), axis)),
            Core::Taper(Taper { half_height, radii, has_balls, stretch }) => {
                let stretched =
                    |vector: Self| Self::from_axes(|axis| vector.0[axis] * f64::from(stretch.axis(axis)));
                let direction = stretched(direction);
                let outward =
                    if has_balls != 0 { direction } else { direction.level() }.direction_or(Self::ZERO);
                let low = outward * f64::from(radii[0]) - Self::UP * f64::from(half_height);
                let high = outward * f64::from(radii[1]) + Self::UP * f64::from(half_height);
                stretched(if direction.dot(high) > direction.dot(low) { high } else { low })
            }
            Core::Cylinder { half_height, radius } => {
                direction.level().direction_or(Self::ZERO) * f64::from(radius)
                    + Self::UP * signed(half_height, 1)
            }
        }
    }

    #[inline(always)]
    fn farthest(self, points: &[D::Vector<f32>]) -> Self {
        let (mut best, mut best_height) = (0, f64::NEG_INFINITY);
        for (index, &point) in points.iter().enumerate() {
            let height = self.dot(Self::new(point));
            if height > best_height {
                (best, best_height) = (index, height);
            }
        }
        points.get(best).map_or(Self::ZERO, |&point| Self::new(point))
    }
}

impl<D: Dim> Add for Fine<D> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::from_axes(|axis| self.0[axis] + other.0[axis])
    }
}

impl<D: Dim> Sub for Fine<D> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::from_axes(|axis| self.0[axis] - other.0[axis])
    }
}

impl<D: Dim> Neg for Fine<D> {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        Self::from_axes(|axis| -self.0[axis])
    }
}

impl<D: Dim> Mul<f64> for Fine<D> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        Self::from_axes(|axis| self.0[axis] * factor)
    }
}

/// The lesser value; `b` on a tie or a NaN.
#[inline(always)]
pub(super) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The greater value; `b` on a tie or a NaN.
#[inline(always)]
pub(super) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// A pose as a matrix, so that points and directions are transformed consistently to the last bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct Frame<D> {
    pub origin: Fine<D>,
    axes: [Fine<D>; 3],
}

impl<D: Dim> Frame<D> {
    #[inline(always)]
    pub fn new(origin: Fine<D>, rotation: D::Rotation<f32>) -> Self {
        let column =
            |axis| if axis < D::AXES { Fine::new(rotation.rotate(Vector::unit(axis))) } else { Fine::ZERO };
        Self { origin, axes: [column(0), column(1), column(2)] }
    }

    /// A frame that is not rotated.
    #[inline(always)]
    pub fn at(origin: Fine<D>) -> Self {
        Self { origin, axes: [Fine::unit(0), Fine::unit(1), Fine::unit(2)] }
    }

    /// The frame of a core at a pose. A point has no use for the rotation.
    #[inline(always)]
    pub fn of(core: &Core<'_, D>, pose: Pose<D>) -> Self {
        let origin = Fine::new(pose.position);
        if matches!(core, Core::Point) { Self::at(origin) } else { Self::new(origin, pose.rotation) }
    }

    #[inline(always)]
    pub fn moved(mut self, offset: Fine<D>) -> Self {
        self.origin = self.origin + offset;
        self
    }

    #[inline(always)]
    pub fn rotate(&self, vector: Fine<D>) -> Fine<D> {
        (1..D::AXES).fold(self.axes[0] * vector.0[0], |sum, axis| sum + self.axes[axis] * vector.0[axis])
    }

    #[inline(always)]
    pub fn unrotate(&self, vector: Fine<D>) -> Fine<D> {
        Fine::from_axes(|axis| self.axes[axis].dot(vector))
    }

    #[inline(always)]
    pub fn apply(&self, point: Fine<D>) -> Fine<D> {
        self.rotate(point) + self.origin
    }

    /// The farthest point along an outer direction of a core that lies in this frame.
    #[inline(always)]
    pub fn support(&self, core: &Core<'_, D>, direction: Fine<D>) -> Fine<D> {
        match core {
            Core::Point => self.origin,
            _ => self.apply(Fine::support(core, self.unrotate(direction))),
        }
    }
}
