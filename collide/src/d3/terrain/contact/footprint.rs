//! The side of a shape that lies on a support, and where triangles pass under it.

use rockslide_core::{D3, Lanes, ManifoldPoint, Vector};

use super::Vec3;
use super::face::{Face, Tolerance};
use super::shape::{Corner, Shape};

/// A triangle that is steeper than this cosine has no well-defined height under a corner.
const MIN_UPWARD: f32 = 0.05;
/// The most points of a manifold.
const MANIFOLD_POINTS: usize = 4;
/// The first id of points where a triangle's edge crosses the outline.
const CROSSING_IDS: u8 = 128;
/// The first id of triangles' corners.
const VERTEX_IDS: u8 = 192;

/// A face or a line of the shape, seen along a support's normal.
#[derive(Debug, Default)]
pub(super) struct Footprint {
    pub corners: Vec<Corner>,
    /// Corners beside it that are about to touch, as many as its own leave room for in a manifold.
    pub low_corners: Vec<Corner>,
    up: Vec3,
    /// The outward normal, if it is a face.
    normal: Option<Vec3>,
    /// The planes around it, as outward normals and offsets.
    walls: Vec<(Vec3, f32)>,
    /// Its product with the way from a point to a corner is the footprint's height over that point.
    gradient: Vec3,
}

impl Footprint {
    /// Corners that are higher than `ceiling` are out of reach.
    #[inline(always)]
    pub fn place(&mut self, shape: &impl Shape, up: Vec3, ceiling: f32) {
        self.corners.clear();
        self.low_corners.clear();
        (self.up, self.normal) = (up, shape.footprint(up, &mut self.corners));
        let in_reach = self.corners.iter().filter(|corner| up.dot(corner.0) <= ceiling).count();
        shape.low_corners(up, ceiling, MANIFOLD_POINTS.saturating_sub(in_reach), &mut self.low_corners);
    }

    /// The contact of a corner with the triangle, if that is under it.
    #[inline(always)]
    pub fn landing(
        &self,
        (corner, id): Corner,
        face: &Face,
        tolerance: &Tolerance,
    ) -> Option<ManifoldPoint<D3>> {
        let upward = face.front.dot(self.up);
        if upward < MIN_UPWARD {
            return None;
        }
        let separation = face.height(corner) / upward;
        (separation <= tolerance.speculative && face.holds(corner - self.up * separation, tolerance.reach))
            .then(|| ManifoldPoint { point: corner - self.up * (0.5 * separation), separation, id })
    }

    /// Prepares [`crossings`](Self::crossings), unless the footprint is seen edge-on and has none.
    pub fn build_walls(&mut self, tolerance: &Tolerance) -> bool {
        self.walls.clear();
        let (up, corners) = (self.up, &self.corners);
        let mut wall = |outward: Vec3, through: Vec3| {
            self.walls.push((outward, outward.dot(through) + tolerance.reach));
        };
        if let Some(normal) = self.normal {
            for (index, &(from, _)) in corners.iter().enumerate() {
                let to = corners[(index + 1) % corners.len()].0;
                wall(up.cross(to - from).direction_or(Vec3::zero()), from);
            }
            self.gradient = -normal * (-normal.dot(up)).inverse_or_zero();
            return -normal.dot(up) >= MIN_UPWARD;
        }
        let (from, to) = (corners[0].0, corners[1].0);
        let rise = (to - from).dot(up);
        let run = to - from - up * rise;
        let along = run.direction_or(Vec3::zero());
        wall(-along, from);
        wall(along, to);
        wall(up.cross(along), from);
        wall(along.cross(up), from);
        self.gradient = up - run * (rise * run.length_squared().inverse_or_zero());
        run.length() > (MIN_UPWARD * rise.abs()).at_least(tolerance.slop)
    }

    /// Visits the ends of the stretch of each of a triangle's edges that is under the footprint.
    pub fn crossings(&self, face: &Face, mut visit: impl FnMut(ManifoldPoint<D3>)) {
        for (index, [from, to]) in (0..).zip(face.triangle.edges()) {
            let vertex_id = VERTEX_IDS + (face.part.wrapping_mul(3).wrapping_add(index) % 64) as u8;
            // The far end, if no wall cuts it off, is the next edge's to report.
            let (mut enter, mut leave) = ((0.0, vertex_id), (1.0, None));
            for (id, &(outward, offset)) in (CROSSING_IDS..).zip(&self.walls) {
                let (start, end) = (outward.dot(from) - offset, outward.dot(to) - offset);
                match (start > 0.0, end > 0.0) {
                    (true, true) => enter.0 = f32::INFINITY,
                    (true, false) if start / (start - end) > enter.0 => enter = (start / (start - end), id),
                    (false, true) if start / (start - end) < leave.0 => {
                        leave = (start / (start - end), Some(id))
                    }
                    _ => {}
                }
                if enter.0 > leave.0 {
                    break;
                }
            }
            if enter.0 > leave.0 {
                continue;
            }
            for (share, id) in [Some(enter), leave.1.map(|id| (leave.0, id))].into_iter().flatten() {
                let point = from + (to - from) * share;
                let separation = self.gradient.dot(self.corners[0].0 - point);
                visit(ManifoldPoint { point: point + self.up * (0.5 * separation), separation, id });
            }
        }
    }
}
