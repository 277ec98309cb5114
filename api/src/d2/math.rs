//! The 2D vocabulary, and its translation to and from the engine's own maths.

use glam::{DVec2, Vec2};
use rockslide_world::base::{self, Rotation as _};
use rockslide_world::with_default_rounding;

use super::shared::Engine;

pub(super) type D = base::D2;
pub(super) const AXES: usize = 2;
pub(super) type Position = DVec2;
pub(super) type Vector = Vec2;
pub(super) type Rotation = f32;
pub(super) type Angular = f32;
pub(super) type Inertia = f32;
pub(super) type TranslationLocks = [bool; 2];
pub(super) type RotationLocks = bool;
pub(super) const NO_ROTATION: Rotation = 0.0;
pub(super) const NO_INERTIA: Inertia = 0.0;

argument_trait! {
    /// A point of the world: a glam vector, an array or a tuple, of `f32` or `f64`.
    IntoPosition::into_position -> DVec2
}
argument_trait! {
    /// A vector: glam's, an array or a tuple, of `f32` or `f64`.
    IntoVector::into_vector -> Vec2
}
argument_trait! {
    /// A counter-clockwise angle in radians, as `f32` or `f64`.
    IntoRotation::into_rotation -> f32
}
argument_trait! {
    /// A counter-clockwise spin or torque, as `f32` or `f64`.
    IntoAngular::into_angular -> f32
}

convert_components!(IntoPosition::into_position -> DVec2, DVec2::new, f64, [x, y], 2, [Vec2, DVec2], [Vector2, Point2]);
convert_components!(IntoVector::into_vector -> Vec2, Vec2::new, f32, [x, y], 2, [Vec2, DVec2], [Vector2, Point2]);

macro_rules! convert_number {
    ($name:ident::$method:ident) => {
        impl $name for f32 {
            fn $method(self) -> f32 {
                self
            }
        }
        impl $name for f64 {
            fn $method(self) -> f32 {
                with_default_rounding(|| self as f32)
            }
        }
    };
}
convert_number!(IntoRotation::into_rotation);
convert_number!(IntoAngular::into_angular);

impl Engine for base::Vec2 {
    type Public = Vec2;
    #[inline]
    fn public(self) -> Vec2 {
        Vec2::new(self.x, self.y)
    }
    #[inline]
    fn of(vector: Vec2) -> Self {
        Self::new(vector.x, vector.y)
    }
}

impl Engine for base::Rot2 {
    type Public = f32;
    #[inline]
    fn public(self) -> f32 {
        with_default_rounding(|| self.turn())
    }
    #[inline]
    fn of(angle: f32) -> Self {
        let (sin, cos) = crate::trig::sin_cos(angle);
        Self { cos, sin }
    }
    /// The arc tangent can be a few units in the last place from the angle that was given.
    fn exact(self) -> f32 {
        with_default_rounding(|| {
            let near = self.turn();
            let neighbours = (0..17)
                .map(|step: i32| near.to_bits().wrapping_add_signed((step + 1) / 2 * (1 - step % 2 * 2)));
            neighbours.map(f32::from_bits).find(|&angle| Self::of(angle) == self).unwrap_or(near)
        })
    }
}

/// A vector turned counter-clockwise by an angle, with the same bits on every platform.
pub fn rotate_vector(rotation: impl IntoRotation, vector: impl IntoVector) -> Vec2 {
    with_default_rounding(|| {
        base::Rotation::rotate(base::Rot2::of(rotation.into_rotation()), Engine::of(vector.into_vector()))
            .public()
    })
}

/// A rotated vector, in `f64`.
pub(super) fn rotate_exactly(rotation: base::Rot2, DVec2 { x, y }: DVec2) -> DVec2 {
    let (cos, sin) = (f64::from(rotation.cos), f64::from(rotation.sin));
    let scale = 1.0 / (cos * cos + sin * sin).sqrt();
    DVec2::new((cos * x - sin * y) * scale, (sin * x + cos * y) * scale)
}

pub(super) fn rotation_lock_list(locks: RotationLocks) -> [bool; 1] {
    [locks]
}

pub(super) fn rotation_locks_from([lock]: [bool; 1]) -> RotationLocks {
    lock
}

/// The public form of each lane's rotation.
#[inline(always)]
pub(super) fn public_rotations<L: base::Lanes>(rotations: base::Rot2<L>) -> impl Fn(usize) -> Rotation {
    let angles = base::Rotation::turn(rotations);
    move |lane| angles.as_slice()[lane]
}
