//! A convex polygon that is cut down by lines.

use rockslide_core::{Aabb, D2, Pose, Vec2};

use super::{Geometry, MAX_VERTICES, Polygon};
use crate::Geometry as _;
use crate::fracture::{HalfSpace, Polytope};

pub(super) type Point = [f64; 2];

/// Each corner, counter-clockwise, and whether a cut made the side that starts there.
#[derive(Clone, Debug, Default)]
pub struct Cell(pub(super) Vec<(Point, bool)>);

impl HalfSpace {
    #[inline]
    pub(super) fn height_2d(&self, [x, y]: Point) -> f64 {
        self.normal[0] * x + self.normal[1] * y - self.offset
    }
}

pub(super) fn widened(point: Vec2) -> Point {
    [point.x.into(), point.y.into()]
}

pub(super) fn blend(from: Point, to: Point, share: f64) -> Point {
    [0, 1].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}

fn rounded([x, y]: Point) -> Vec2 {
    Vec2::new(x as f32, y as f32)
}

impl Polytope<D2> for Cell {
    fn of(geometry: &Geometry, pose: Pose<D2>) -> Self {
        let mut points = Vec::new();
        geometry.visit_lines(&mut |[from, _]| points.push(from));
        // Cuts add corners, for which half of the room is kept.
        let stride = if geometry.radius() > 0.0 { points.len().div_ceil(MAX_VERTICES / 2) } else { 1 };
        Self(points.into_iter().step_by(stride).map(|point| (widened(pose.apply(point)), false)).collect())
    }

    fn of_box(Aabb { min, max }: Aabb<D2>) -> Self {
        Self(
            [min, Vec2::new(max.x, min.y), max, Vec2::new(min.x, max.y)]
                .map(|corner| (widened(corner), false))
                .into(),
        )
    }

    fn assign(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    fn clip(&mut self, keep: HalfSpace, snap: f64) -> bool {
        let len = self.0.len();
        if self.0.iter().all(|&(point, _)| keep.height_2d(point) <= snap) {
            return false;
        }
        if self.0.iter().any(|&(point, _)| keep.height_2d(point) < -snap) {
            for side in 0..len {
                let ((from, is_new), to) = (self.0[side], self.0[(side + 1) % len].0);
                let [start, end] = [from, to].map(|point| keep.height_2d(point));
                if start <= snap {
                    self.0.push((from, is_new || (start >= -snap && end > snap)));
                }
                if (start < -snap && end > snap) || (start > snap && end < -snap) {
                    self.0.push((blend(from, to, start / (start - end)), is_new || end > snap));
                }
            }
        }
        self.0.drain(..len);
        true
    }

    fn corners(&self) -> impl Iterator<Item = Vec2> {
        self.0.iter().map(|&(point, _)| rounded(point))
    }

    fn visit_faces(&self, visit: &mut dyn FnMut(&mut dyn Iterator<Item = Vec2>, bool)) {
        for (&(from, is_new), &(to, _)) in self.0.iter().zip(self.0.iter().cycle().skip(1)) {
            visit(&mut [from, to].into_iter().map(rounded), is_new);
        }
    }

    fn geometry(&self, origin: Vec2) -> Option<Geometry> {
        let ([x, y], stride) = (widened(origin), self.0.len().div_ceil(MAX_VERTICES));
        let points: Vec<_> = self
            .0
            .iter()
            .step_by(stride.max(1))
            .map(|&(point, _)| rounded([point[0] - x, point[1] - y]))
            .collect();
        Geometry::polygon(&points).ok().or_else(|| Polygon::exact(&points).map(Geometry::from))
    }
}
