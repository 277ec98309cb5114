//! The 3D vocabulary, and its translation to and from the engine's own maths.

use glam::{DQuat, DVec3, Mat3, Quat, Vec3, Vec3A};
use rockslide_world::base::{self, Rotation as _, Vector as _};
use rockslide_world::with_default_rounding;

use super::shared::Engine;

pub(super) type D = base::D3;
pub(super) const AXES: usize = 3;
pub(super) type Position = DVec3;
pub(super) type Vector = Vec3;
pub(super) type Rotation = Quat;
pub(super) type Angular = Vec3;
pub(super) type Inertia = Mat3;
pub(super) type TranslationLocks = [bool; 3];
pub(super) type RotationLocks = [bool; 3];
pub(super) const NO_ROTATION: Rotation = Quat::IDENTITY;
pub(super) const NO_INERTIA: Inertia = Mat3::ZERO;

argument_trait! {
    /// A point of the world: a glam vector, an array or a tuple, of `f32` or `f64`.
    IntoPosition::into_position -> DVec3
}
argument_trait! {
    /// A vector: glam's, an array or a tuple, of `f32` or `f64`.
    IntoVector::into_vector -> Vec3
}
argument_trait! {
    /// A unit quaternion: glam's, or x, y, z and w in an array or a tuple, of `f32` or `f64`.
    IntoRotation::into_rotation -> Quat
}
argument_trait! {
    /// A spin or torque, as a vector along its axis.
    IntoAngular::into_angular -> Vec3
}

convert_components!(IntoPosition::into_position -> DVec3, DVec3::new, f64, [x, y, z], 3, [Vec3, Vec3A, DVec3], [Vector3, Point3]);
convert_components!(IntoVector::into_vector -> Vec3, Vec3::new, f32, [x, y, z], 3, [Vec3, Vec3A, DVec3], [Vector3, Point3]);
convert_components!(IntoAngular::into_angular -> Vec3, Vec3::new, f32, [x, y, z], 3, [Vec3, Vec3A, DVec3], [Vector3]);
convert_components!(IntoRotation::into_rotation -> Quat, Quat::from_xyzw, f32, [x, y, z, w], 4, [Quat, DQuat], [Quaternion]);

/// The rotation by an angle in radians about an axis of any length, with the same bits on every platform.
/// A zero axis gives no rotation.
pub fn rotation_from_axis_angle(axis: impl IntoVector, angle: f32) -> Quat {
    with_default_rounding(|| {
        let (axis, (sin, cos)) = (base::Vec3::of(axis.into_vector()), crate::trig::sin_cos(0.5 * angle));
        match axis.length() {
            0.0 => Quat::IDENTITY,
            length => base::Quat { v: axis * (sin / length), w: cos }.public(),
        }
    })
}

/// `second * first`, with the same bits on every platform, which glam's product does not have.
pub fn compose_rotations(second: impl IntoRotation, first: impl IntoRotation) -> Quat {
    with_default_rounding(|| {
        (base::Quat::of(second.into_rotation()) * base::Quat::of(first.into_rotation())).normalized().public()
    })
}

/// `rotation * vector`, with the same bits on every platform, which glam's product does not have.
pub fn rotate_vector(rotation: impl IntoRotation, vector: impl IntoVector) -> Vec3 {
    with_default_rounding(|| {
        base::Quat::of(rotation.into_rotation()).rotate(Engine::of(vector.into_vector())).public()
    })
}

impl Engine for base::Vec3 {
    type Public = Vec3;
    #[inline]
    fn public(self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }
    #[inline]
    fn of(vector: Vec3) -> Self {
        Self::new(vector.x, vector.y, vector.z)
    }
}

impl Engine for base::Quat {
    type Public = Quat;
    #[inline]
    fn public(self) -> Quat {
        Quat::from_xyzw(self.v.x, self.v.y, self.v.z, self.w)
    }
    #[inline]
    fn of(rotation: Quat) -> Self {
        let [x, y, z, w] = rotation.to_array();
        Self { v: base::Vec3::new(x, y, z), w }
    }
}

impl Engine for base::Sym3 {
    type Public = Mat3;
    fn public(self) -> Mat3 {
        let Self { xx, yy, zz, xy, xz, yz } = self;
        Mat3::from_cols_array(&[xx, xy, xz, xy, yy, yz, xz, yz, zz])
    }
    /// Takes the symmetric part.
    fn of(matrix: Mat3) -> Self {
        with_default_rounding(|| {
            let [xx, xy, xz, yx, yy, yz, zx, zy, zz] = matrix.to_cols_array();
            Self { xx, yy, zz, xy: 0.5 * (xy + yx), xz: 0.5 * (xz + zx), yz: 0.5 * (yz + zy) }
        })
    }
}

/// A rotated vector, in `f64`.
pub(super) fn rotate_exactly(rotation: base::Quat, vector: DVec3) -> DVec3 {
    let (axis, w) = (rotation.v.public().as_dvec3(), f64::from(rotation.w));
    let twice = axis.cross(vector) * (2.0 / (axis.dot(axis) + w * w));
    vector + twice * w + axis.cross(twice)
}

pub(super) fn rotation_lock_list(locks: RotationLocks) -> [bool; 3] {
    locks
}

pub(super) fn rotation_locks_from(list: [bool; 3]) -> RotationLocks {
    list
}

/// The public form of each lane's rotation.
#[inline(always)]
pub(super) fn public_rotations<L: base::Lanes>(rotations: base::Quat<L>) -> impl Fn(usize) -> Rotation {
    move |lane| base::Wide::lane(&rotations, lane).public()
}
