//! The distance between two cores, by the method of Gilbert, Johnson and Keerthi.

use rockslide_core::Dim;

use super::fine::{Fine, Frame, greater};
use super::simplex::{Simplex, Vertex};
use crate::Core;

/// Only a cylinder's curve needs more than a dozen.
const MAX_ITERATIONS: usize = 64;
/// Distances are found to this share of the size of the pair.
const PRECISION: f64 = 1e-11;

/// How two shapes lie to each other.
#[derive(Clone, Copy, Debug)]
pub(super) struct Gap<D> {
    /// Negative where they overlap.
    pub distance: f64,
    /// The unit direction from a to b.
    pub normal: Fine<D>,
    /// The point of a that is nearest b, or deepest in it.
    pub on_a: Fine<D>,
}

impl<D: Dim> Gap<D> {
    /// The gap once both shapes are grown by their roundings.
    #[inline(always)]
    pub fn rounded_by(self, radius_a: f32, radius_b: f32) -> Self {
        Self {
            distance: self.distance - (f64::from(radius_a) + f64::from(radius_b)),
            normal: self.normal,
            on_a: self.on_a + self.normal * f64::from(radius_a),
        }
    }
}

/// All offsets from a point of core a to a point of core b. It holds the origin if they overlap.
pub(super) struct Difference<'a, D: Dim> {
    pub a: &'a Core<'a, D>,
    pub b: &'a Core<'a, D>,
    pub frame: &'a Frame<D>,
}

impl<D: Dim> Difference<'_, D> {
    /// The vertex that lies least far along the direction.
    #[inline]
    pub fn lowest(&self, direction: Fine<D>) -> Vertex<D> {
        let on_a = Fine::support(self.a, direction);
        Vertex { offset: self.frame.support(self.b, -direction) - on_a, on_a }
    }

    /// The gap, which is zero with the guessed normal if the cores overlap, and the simplex that shows it.
    pub fn closest(&self, guess: Fine<D>) -> (Gap<D>, Simplex<D>) {
        let first = self.lowest(guess);
        let mut simplex = Simplex::new(first);
        let (mut nearest, mut on_a) = (first.offset, first.on_a);
        let mut square = nearest.length_squared();
        let mut noise = square * (PRECISION * PRECISION);
        for _ in 0..MAX_ITERATIONS {
            if square <= noise {
                break;
            }
            let vertex = self.lowest(nearest);
            noise = greater(vertex.offset.length_squared() * (PRECISION * PRECISION), noise);
            // What the distance could still lose, times the distance.
            let doubt = square - nearest.dot(vertex.offset);
            if doubt <= 0.0 || doubt * doubt <= noise * square {
                break;
            }
            simplex.push(vertex);
            let blend = simplex.nearest();
            let closer = blend.point.length_squared();
            if closer < square {
                (nearest, square, on_a) = (blend.point, closer, simplex.reduce(&blend));
            } else {
                simplex.len -= 1;
                break;
            }
        }
        let distance = if square > noise { square.sqrt() } else { 0.0 };
        let normal = if square > noise { nearest * (1.0 / distance) } else { guess.direction_or(Fine::UP) };
        (Gap { distance, normal, on_a }, simplex)
    }
}
