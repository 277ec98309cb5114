//! What a plane cuts off a geometry, and the shadow that the geometry casts.

use std::ops::{Add, Sub};

use rockslide_core::{Dim, Lanes, Vector, atan2};

/// Some of a geometry's volume, or of its area in 2D.
#[derive(Clone, Copy, Debug)]
pub struct Portion<D: Dim> {
    /// How much.
    pub volume: f32,
    /// The volume times its centroid, which adds up and needs no division.
    pub moment: D::Vector<f32>,
}

impl<D: Dim> Portion<D> {
    /// This much volume around a centroid.
    #[inline]
    pub fn at(volume: f32, centroid: D::Vector<f32>) -> Self {
        Self { volume, moment: centroid * volume }
    }

    /// The same portion after a move.
    #[inline]
    pub fn moved(self, offset: D::Vector<f32>) -> Self {
        Self { moment: self.moment + offset * self.volume, ..self }
    }
}

impl<D: Dim> Default for Portion<D> {
    fn default() -> Self {
        Self { volume: 0.0, moment: Vector::zero() }
    }
}

impl<D: Dim> Add for Portion<D> {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self { volume: self.volume + other.volume, moment: self.moment + other.moment }
    }
}

impl<D: Dim> Sub for Portion<D> {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { volume: self.volume - other.volume, moment: self.moment - other.moment }
    }
}

/// Measures of a solid along a unit direction in its own frame. Both are zero for other geometry.
pub trait Cut<D: Dim> {
    /// The points `p` with `up . p <= height`.
    fn below(&self, up: D::Vector<f32>, height: f32) -> Portion<D>;
    /// The area of its parallel projection along a direction; in 2D, the width.
    fn silhouette(&self, direction: D::Vector<f32>) -> f32;

    /// The area that meets a flow, as the tensor `sum(A n n^T) / 2` over the surface. It is the sum of `r r^T` over
    /// these vectors, of which 2D has two. A box gives the area of its faces along each axis.
    fn frontal_areas(&self) -> [D::Vector<f32>; 3];
}

/// A sum of `A n n^T / 2`, by columns.
pub(crate) struct Facing<D: Dim>([D::Vector<f32>; 3]);

impl<D: Dim> Facing<D> {
    /// That of a surface which faces each axis with this area, on both sides.
    pub fn along_axes(areas: D::Vector<f32>) -> Self {
        Self(std::array::from_fn(|axis| D::Vector::<f32>::unit(axis).times(areas)))
    }

    /// With another face, whose normal is as long as its area.
    pub fn with(self, face: D::Vector<f32>) -> Self {
        let half = face.direction_or(Vector::zero()) * 0.5;
        Self(std::array::from_fn(|axis| self.0[axis] + face * half.dot(Vector::unit(axis))))
    }

    /// The columns of its Cholesky factor.
    pub fn roots(self) -> [D::Vector<f32>; 3] {
        let (Self(mut columns), mut roots) = (self, [D::Vector::<f32>::zero(); 3]);
        let least = 1e-6 * (0..D::AXES).map(|axis| columns[axis].axis(axis)).sum::<f32>();
        for axis in 0..D::AXES {
            let pivot = columns[axis].axis(axis);
            if pivot > least {
                roots[axis] = columns[axis] * (1.0 / pivot.sqrt());
                (axis + 1..D::AXES).for_each(|later| columns[later] -= roots[axis] * roots[axis].axis(later));
            }
        }
        roots
    }
}

/// The area of a disc below a height over its centre, and the moment of that area along the height.
#[inline]
pub(crate) fn disc_below(radius_squared: f32, height: f32) -> [f32; 2] {
    let half_chord = (radius_squared - height * height).at_least(0.0).sqrt();
    if half_chord == 0.0 {
        return [if height > 0.0 { std::f32::consts::PI * radius_squared } else { 0.0 }, 0.0];
    }
    let area = radius_squared * atan2(half_chord, -height) + half_chord * height;
    [area.at_least(0.0), half_chord * half_chord * half_chord * (-2.0 / 3.0)]
}

/// Where the line from a point below a plane to one above it crosses. Heights are over the plane.
#[inline]
pub(crate) fn crossing<V: Vector<f32>>((low, depth): (V, f32), (high, rise): (V, f32)) -> V {
    low + (high - low) * (depth / (depth - rise))
}
