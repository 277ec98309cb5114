//! Between glam's types and the engine's.

use rockslide_world::Placement;
use rockslide_world::base::{self, VectorOf};

use super::math::{D, IntoPosition, IntoRotation, IntoVector, Position};

/// A type of the engine that has a public twin.
pub(in super::super) trait Engine: Sized {
    type Public;

    fn public(self) -> Self::Public;

    fn of(public: Self::Public) -> Self;

    /// A twin that converts back to the same bits, if there is one.
    fn exact(self) -> Self::Public {
        self.public()
    }
}

impl Engine for f32 {
    type Public = f32;
    #[inline]
    fn public(self) -> f32 {
        self
    }
    #[inline]
    fn of(number: f32) -> Self {
        number
    }
}

impl Engine for base::Position<D> {
    type Public = Position;
    #[inline]
    fn public(self) -> Position {
        Position::from_array(std::array::from_fn(|axis| self.axis(axis)))
    }
    #[inline]
    fn of(position: Position) -> Self {
        Self::from_axes(|axis| position[axis])
    }
}

pub(in super::super) fn vectors<V: IntoVector + Copy>(points: &[V]) -> Vec<VectorOf<D>> {
    points.iter().copied().map(vector).collect()
}

#[inline]
pub(in super::super) fn vector(vector: impl IntoVector) -> VectorOf<D> {
    Engine::of(vector.into_vector())
}

#[inline]
pub(super) fn position(position: impl IntoPosition) -> base::Position<D> {
    Engine::of(position.into_position())
}

#[inline]
pub(super) fn placement(at: impl IntoPosition, rotation: impl IntoRotation) -> Placement<D> {
    Placement { position: position(at), rotation: Engine::of(rotation.into_rotation()) }
}

/// The flags that hold, as one number.
pub(super) fn flags<const N: usize>(flags: [(bool, u32); N]) -> u32 {
    flags.into_iter().filter(|&(holds, _)| holds).fold(0, |bits, (_, flag)| bits | flag)
}

/// Sets or clears one flag.
pub(super) fn set_flag(bits: &mut u32, flag: u32, holds: bool) {
    *bits = if holds { *bits | flag } else { *bits & !flag };
}

/// One bit for each axis.
pub(super) fn axis_bits<const N: usize>(axes: [bool; N]) -> u32 {
    flags::<N>(std::array::from_fn(|axis| (axes[axis], 1 << axis)))
}

/// The inverse of [`axis_bits`].
pub(super) fn axes_of<const N: usize>(bits: u32) -> [bool; N] {
    std::array::from_fn(|axis| bits >> axis & 1 != 0)
}
