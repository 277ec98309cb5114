//! The nearest point that some planes allow.

use rockslide_core::{Dim, Vector};

use crate::tuning::{PARALLEL, PLANE_ROUNDING};

/// The point nearest `wish` that every plane allows, and the places in the list of the planes that hold it
/// back. Where planes contradict each other, the later one wins.
///
/// A plane is a unit normal and a gap, and allows the points `x` with `normal . x + gap >= 0`.
pub fn nearest_free<D: Dim>(
    wish: D::Vector<f32>,
    planes: &dyn Fn(usize) -> (D::Vector<f32>, f32),
    count: usize,
) -> (D::Vector<f32>, [Option<usize>; 3]) {
    let start = Flat::<D> { point: wish, normals: [Vector::zero(); 3], pressed: [None; 3], rank: 0 };
    let found = start.restricted(planes, count);
    (found.point, found.pressed)
}

/// Where up to three planes meet, and its point that is nearest the wish.
#[derive(Clone, Copy)]
struct Flat<D: Dim> {
    point: D::Vector<f32>,
    /// At unit length and at right angles to each other; zero beyond the rank.
    normals: [D::Vector<f32>; 3],
    pressed: [Option<usize>; 3],
    rank: usize,
}

impl<D: Dim> Flat<D> {
    /// Seidel's method: if the best point so far breaks the next plane, the answer lies on that plane.
    fn restricted(self, planes: &dyn Fn(usize) -> (D::Vector<f32>, f32), count: usize) -> Self {
        let mut best = self;
        for place in 0..if self.rank < D::AXES { count } else { 0 } {
            let (normal, gap) = planes(place);
            if normal.dot(best.point) + gap >= -PLANE_ROUNDING * best.point.magnitudes().greatest() {
                continue;
            }
            let free = self.normals.iter().fold(normal, |free, &other| free - other * other.dot(free));
            let square = free.length_squared();
            if square > PARALLEL {
                let mut flat = self;
                flat.point -= free * ((normal.dot(self.point) + gap) / square);
                flat.normals[self.rank] = free * (1.0 / square.sqrt());
                flat.pressed[self.rank] = Some(place);
                flat.rank += 1;
                best = flat.restricted(planes, place);
            }
        }
        best
    }
}
