//! Vectors, rotations and inertia in 3D.

use std::ops::Mul;

use super::vector::linear;
use super::{D3, Inertia, Rotation, Vector, atan2, sin_cos};
use crate::{Lanes, wide};

wide! {
    /// A 3D vector.
    #[allow(missing_docs)]
    pub struct Vec3<L> { pub x: L, pub y: L, pub z: L }
}
linear!(Vec3, x, y, z);

impl<L: Lanes> Vec3<L> {
    /// A vector from its components.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub const fn new(x: L, y: L, z: L) -> Self {
        Self { x, y, z }
    }

    /// The cross product.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn cross(self, o: Self) -> Self {
        Self::new(self.y * o.z - self.z * o.y, self.z * o.x - self.x * o.z, self.x * o.y - self.y * o.x)
    }

    /// Two unit vectors whose cross product is this unit vector (the method of Duff and others, 2017).
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn tangents(self) -> [Self; 2] {
        let sign = L::select(self.z.less(L::ZERO), -L::ONE, L::ONE);
        let scale = -L::ONE / (sign + self.z);
        let mixed = self.x * self.y * scale;
        [
            Self::new(L::ONE + sign * self.x * self.x * scale, sign * mixed, -sign * self.x),
            Self::new(mixed, sign + self.y * self.y * scale, -self.y),
        ]
    }
}

impl<L: Lanes> Vector<L> for Vec3<L> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_axes(mut value_of_axis: impl FnMut(usize) -> L) -> Self {
        Self::new(value_of_axis(0), value_of_axis(1), value_of_axis(2))
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn axis(self, axis: usize) -> L {
        match axis {
            0 => self.x,
            1 => self.y,
            _ => self.z,
        }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn fold(self, combine: impl Fn(L, L) -> L) -> L {
        combine(combine(self.x, self.y), self.z)
    }
}

wide! {
    /// A 3D rotation, as a unit quaternion.
    pub struct Quat<L> {
        /// The axis times the sine of half the angle.
        pub v: Vec3<L>,
        /// The cosine of half the angle.
        pub w: L,
    }
}

impl<L: Lanes> Quat<L> {
    /// The same rotation as a matrix, which is cheaper from the second vector on.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn matrix(self) -> Mat3<L> {
        let twice = self.v + self.v;
        let (squares, scalar) = (self.v.times(twice), twice * self.w);
        let (xy, xz, yz) = (self.v.x * twice.y, self.v.x * twice.z, self.v.y * twice.z);
        Mat3 {
            x: Vec3::new(L::ONE - (squares.y + squares.z), xy + scalar.z, xz - scalar.y),
            y: Vec3::new(xy - scalar.z, L::ONE - (squares.x + squares.z), yz + scalar.x),
            z: Vec3::new(xz + scalar.y, yz - scalar.x, L::ONE - (squares.x + squares.y)),
        }
    }

    /// The same rotation, written with an angle of at most half a turn.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn shortest(self) -> Self {
        let sign = L::select(self.w.less(L::ZERO), -L::ONE, L::ONE);
        Self { v: self.v * sign, w: self.w * sign }
    }
}

impl<L: Lanes> Mul for Quat<L> {
    type Output = Self;
    #[cfg_attr(not(unoptimized), inline(always))]
    fn mul(self, first: Self) -> Self {
        Self {
            v: first.v * self.w + self.v * first.w + self.v.cross(first.v),
            w: self.w * first.w - self.v.dot(first.v),
        }
    }
}

impl<L: Lanes> Rotation<D3, L> for Quat<L> {
    const IDENTITY: Self = Self { v: Vec3::new(L::ZERO, L::ZERO, L::ZERO), w: L::ONE };

    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_turn(turn: Vec3<L>) -> Self {
        let (angle, half) = (turn.length(), L::splat(0.5));
        let (sin, cos) = sin_cos(angle * half);
        Self { v: turn * L::select(angle.greater(L::splat(1e-10)), sin / angle, half), w: cos }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn turn(self) -> Vec3<L> {
        let Self { v, w } = self.shortest();
        let sin = v.length();
        (v + v) * L::select(sin.greater(L::splat(1e-10)), atan2(sin, w) / sin, L::ONE)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn inverse(self) -> Self {
        Self { v: -self.v, w: self.w }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn normalized(self) -> Self {
        let scale = L::ONE / (self.v.length_squared() + self.w * self.w).sqrt();
        Self { v: self.v * scale, w: self.w * scale }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate(self, vector: Vec3<L>) -> Vec3<L> {
        let twice = (self.v + self.v).cross(vector);
        vector + twice * self.w + self.v.cross(twice)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate_spin(self, spin: Vec3<L>) -> Vec3<L> {
        self.rotate(spin)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotate_extents(self, half: Vec3<L>) -> Vec3<L> {
        self.matrix().magnitudes().apply(half)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn distance(self, other: Self) -> L {
        let between = self.inverse() * other;
        (between.v + between.v).length()
    }
}

wide! {
    /// A 3 x 3 matrix, by columns.
    #[allow(missing_docs)]
    pub struct Mat3<L> { pub x: Vec3<L>, pub y: Vec3<L>, pub z: Vec3<L> }
}

impl<L: Lanes> Mat3<L> {
    /// The product with a vector.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply(self, v: Vec3<L>) -> Vec3<L> {
        self.x * v.x + self.y * v.y + self.z * v.z
    }

    /// The product of the transpose with a vector.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn apply_transposed(self, v: Vec3<L>) -> Vec3<L> {
        Vec3::new(self.x.dot(v), self.y.dot(v), self.z.dot(v))
    }

    /// Swaps rows and columns.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn transposed(self) -> Self {
        let Self { x, y, z } = self;
        Self { x: Vec3::new(x.x, y.x, z.x), y: Vec3::new(x.y, y.y, z.y), z: Vec3::new(x.z, y.z, z.z) }
    }

    /// The magnitude of each entry.
    #[cfg_attr(not(unoptimized), inline(always))]
    pub fn magnitudes(self) -> Self {
        Self { x: self.x.magnitudes(), y: self.y.magnitudes(), z: self.z.magnitudes() }
    }
}

wide! {
    /// A symmetric 3 x 3 matrix.
    #[allow(missing_docs)]
    pub struct Sym3<L> { pub xx: L, pub yy: L, pub zz: L, pub xy: L, pub xz: L, pub yz: L }
}
linear!(Sym3, xx, yy, zz, xy, xz, yz);

impl<L: Lanes> Inertia<D3, L> for Sym3<L> {
    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_entries(entry: impl Fn(usize, usize) -> L) -> Self {
        Self {
            xx: entry(0, 0),
            yy: entry(1, 1),
            zz: entry(2, 2),
            xy: entry(0, 1),
            xz: entry(0, 2),
            yz: entry(1, 2),
        }
    }

    #[cfg_attr(not(unoptimized), inline(always))]
    fn from_moments(moments: Vec3<L>) -> Self {
        Self { xx: moments.x, yy: moments.y, zz: moments.z, ..Self::default() }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn of_point(offset: Vec3<L>) -> Self {
        let (Vec3 { x, y, z }, s) = (offset, offset.times(offset));
        Self { xx: s.y + s.z, yy: s.x + s.z, zz: s.x + s.y, xy: -(x * y), xz: -(x * z), yz: -(y * z) }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn moments(self) -> Vec3<L> {
        Vec3::new(self.xx, self.yy, self.zz)
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn apply(self, v: Vec3<L>) -> Vec3<L> {
        Vec3::new(
            self.xx * v.x + self.xy * v.y + self.xz * v.z,
            self.xy * v.x + self.yy * v.y + self.yz * v.z,
            self.xz * v.x + self.yz * v.y + self.zz * v.z,
        )
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn rotated(self, rotation: Quat<L>) -> Self {
        let Mat3 { x, y, z } = rotation.matrix().transposed();
        let (of_x, of_y) = (self.apply(x), self.apply(y));
        Self {
            xx: x.dot(of_x),
            yy: y.dot(of_y),
            zz: z.dot(self.apply(z)),
            xy: y.dot(of_x),
            xz: z.dot(of_x),
            yz: z.dot(of_y),
        }
    }
    /// By the factors `L D Lt`, which stay in range where a determinant would overflow.
    #[cfg_attr(not(unoptimized), inline(always))]
    fn inverted(self) -> Self {
        let first = self.xx.inverse_or_zero();
        let (yx, zx) = (self.xy * first, self.xz * first);
        let second = inverse_pivot(self.yy - yx * self.xy, self.yy);
        let reduced_yz = self.yz - yx * self.xz;
        let zy = reduced_yz * second;
        let third = inverse_pivot(self.zz - zx * self.xz - zy * reduced_yz, self.zz);
        let corner = yx * zy - zx;
        Self {
            xx: first + yx * yx * second + corner * corner * third,
            yy: second + zy * zy * third,
            zz: third,
            xy: -(yx * second + corner * zy * third),
            xz: corner * third,
            yz: -(zy * third),
        }
    }
    #[cfg_attr(not(unoptimized), inline(always))]
    fn masked(self, Vec3 { x, y, z }: Vec3<L>) -> Self {
        Self {
            xx: self.xx * x * x,
            yy: self.yy * y * y,
            zz: self.zz * z * z,
            xy: self.xy * x * y,
            xz: self.xz * x * z,
            yz: self.yz * y * z,
        }
    }
}

/// A pivot that cancellation has reduced to rounding noise counts as zero.
#[cfg_attr(not(unoptimized), inline(always))]
fn inverse_pivot<L: Lanes>(pivot: L, original: L) -> L {
    L::select(pivot.greater(original * L::splat(1e-6)), pivot.inverse_or_zero(), L::ZERO)
}
