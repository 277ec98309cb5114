//! Seeded random numbers for property tests and benchmarks.

use crate::{Dim, Rotation, Vector};

/// The SplitMix64 generator of Steele, Lea and Flood.
#[derive(Clone, Debug)]
pub struct Random(u64);

impl Random {
    /// The sequence with this seed.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    /// A whole number in `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    /// A number in `low..high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / 16_777_216.0)
    }

    /// A vector with each component in `-reach..reach`.
    pub fn vector<V: Vector<f32>>(&mut self, reach: f32) -> V {
        V::from_axes(|_| self.range(-reach, reach))
    }

    /// An orientation.
    pub fn rotation<D: Dim>(&mut self) -> D::Rotation<f32> {
        Rotation::from_turn(self.vector(std::f32::consts::PI))
    }
}
