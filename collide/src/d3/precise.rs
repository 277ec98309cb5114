//! Vectors of `f64`, for sums that would cancel in `f32`.

use std::ops::{Add, Mul, Sub};

use rockslide_core::Vec3;

/// A vector of `f64`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Precise(pub [f64; 3]);

impl Precise {
    pub fn new(vector: Vec3) -> Self {
        Self([vector.x.into(), vector.y.into(), vector.z.into()])
    }

    pub fn rounded(self) -> Vec3 {
        Vec3::new(self.0[0] as f32, self.0[1] as f32, self.0[2] as f32)
    }

    pub fn dot(self, Self(other): Self) -> f64 {
        self.0[0] * other[0] + self.0[1] * other[1] + self.0[2] * other[2]
    }

    pub fn cross(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[1] * z - self.0[2] * y, self.0[2] * x - self.0[0] * z, self.0[0] * y - self.0[1] * x])
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// The unit vector, or zero for zero.
    pub fn direction(self) -> Self {
        let length = self.length();
        if length > 0.0 { Self(self.0.map(|value| value / length)) } else { self }
    }
}

impl Add for Precise {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] + other.0[axis]))
    }
}

impl Sub for Precise {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self(std::array::from_fn(|axis| self.0[axis] - other.0[axis]))
    }
}

impl Mul<f64> for Precise {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self(self.0.map(|value| value * factor))
    }
}
