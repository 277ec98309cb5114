//! Points in `f64`, in which a product of two `f32` coordinates is exact and cannot overflow.

use std::ops::{Add, Mul, Sub};

use rockslide_core::Vec2;

/// A point or vector in `f64`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Precise {
    pub x: f64,
    pub y: f64,
}

impl Precise {
    pub fn new(point: Vec2) -> Self {
        Self { x: point.x.into(), y: point.y.into() }
    }

    pub fn rounded(self) -> Vec2 {
        Vec2::new(self.x as f32, self.y as f32)
    }

    pub fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y
    }

    pub fn cross(self, other: Self) -> f64 {
        self.x * other.y - self.y * other.x
    }

    pub fn length(self) -> f64 {
        self.dot(self).sqrt()
    }

    /// Turned a quarter clockwise.
    pub fn right(self) -> Self {
        Self { x: self.y, y: -self.x }
    }

    /// The unit vector along one that is not zero.
    pub fn direction(self) -> Self {
        let length = self.length();
        Self { x: self.x / length, y: self.y / length }
    }
}

/// The unit normal on the right of the line between two distinct points.
pub(super) fn right_normal(from: Vec2, to: Vec2) -> Precise {
    (Precise::new(to) - Precise::new(from)).right().direction()
}

/// Twice the area of a triangle; positive if it runs counter-clockwise.
pub(super) fn turn(a: Vec2, b: Vec2, c: Vec2) -> f64 {
    (Precise::new(b) - Precise::new(a)).cross(Precise::new(c) - Precise::new(a))
}

pub(super) fn distance(a: Vec2, b: Vec2) -> f64 {
    (Precise::new(b) - Precise::new(a)).length()
}

impl Add for Precise {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y }
    }
}

impl Sub for Precise {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y }
    }
}

impl Mul<f64> for Precise {
    type Output = Self;
    fn mul(self, factor: f64) -> Self {
        Self { x: self.x * factor, y: self.y * factor }
    }
}
