//! World positions, in `f64`.

use std::ops::Sub;

use bytemuck::{Pod, Zeroable};

use super::{Dim, Vector};
use crate::{Bits64, Number, Record};

/// A point of the world. The difference of two is a vector.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Position<D: Dim>(D::Coordinates);

// SAFETY: a transparent wrapper of plain data.
unsafe impl<D: Dim> Zeroable for Position<D> {}
// SAFETY: as above.
unsafe impl<D: Dim> Pod for Position<D> {}
// SAFETY: `Dim` is sealed, and both dimensions use an array of `Bits64`, which is aligned to 4.
unsafe impl<D: Dim> Record for Position<D> {
    const NUMBER: Number = Number::Double;
}

impl<D: Dim> Position<D> {
    /// Builds a position from a function of the axis.
    #[inline(always)]
    pub fn from_axes(mut value_of_axis: impl FnMut(usize) -> f64) -> Self {
        let mut position = Self::zeroed();
        for (axis, value) in position.0.as_mut().iter_mut().enumerate() {
            *value = Bits64::new(value_of_axis(axis).to_bits());
        }
        position
    }

    /// One coordinate.
    #[inline(always)]
    pub fn axis(self, axis: usize) -> f64 {
        f64::from_bits(self.0.as_ref()[axis].get())
    }

    /// The point at an offset from this one.
    #[inline(always)]
    pub fn moved(self, offset: D::Vector<f32>) -> Self {
        Self::from_axes(|axis| self.axis(axis) + f64::from(offset.axis(axis)))
    }

    /// The nearest `f32` point.
    #[inline(always)]
    pub fn rounded(self) -> D::Vector<f32> {
        Vector::from_axes(|axis| self.axis(axis) as f32)
    }

    /// The nearest `f32` point and the remainder, which lets lanes subtract far positions accurately.
    #[inline(always)]
    pub fn split(self) -> [D::Vector<f32>; 2] {
        let coarse = self.rounded();
        [coarse, Vector::from_axes(|axis| (self.axis(axis) - f64::from(coarse.axis(axis))) as f32)]
    }
}

impl<D: Dim> Default for Position<D> {
    fn default() -> Self {
        Self::zeroed()
    }
}

impl<D: Dim> PartialEq for Position<D> {
    fn eq(&self, other: &Self) -> bool {
        (0..D::AXES).all(|axis| self.axis(axis) == other.axis(axis))
    }
}

impl<D: Dim> Sub for Position<D> {
    type Output = D::Vector<f32>;
    #[inline(always)]
    fn sub(self, other: Self) -> D::Vector<f32> {
        Vector::from_axes(|axis| (self.axis(axis) - other.axis(axis)) as f32)
    }
}
