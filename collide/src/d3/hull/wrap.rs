//! Wrapping a cloud in triangles, farthest point first (Quickhull, by Barber, Dobkin and Huhdanpaa).
//!
//! Points are snapped to a fine grid, on which the side of a triangle that a point lies on is exact. So the
//! surface is always closed and convex, whatever the input.

use rockslide_core::{Vec3, Vector};

use super::{MAX_HULL_VERTICES, bounds_of, normal_of, sides};
use crate::d3::precise::Precise;

/// The steps of the grid across the cloud, to within a factor of two.
const GRID_STEPS: f64 = (1u64 << 32) as f64;
/// Bumps below this share of the cloud's size are noise.
const NOISE: f64 = 1e-4;
/// But bumps above this share of its thickness never are.
const THICKNESS_NOISE: f64 = 5e-3;
/// A cloud whose thickness is below this share of its greatest coordinate is flat but for rounding.
const FLAT: f64 = 1e-6;
/// A vertex can be buried by later ones, so wrapping may take more rounds than there are vertices.
const MAX_ROUNDS: usize = 8 * MAX_HULL_VERTICES;

pub(super) struct Triangle {
    /// Indices of points, counter-clockwise from outside.
    pub corners: [usize; 3],
    /// The unit normal.
    pub normal: Precise,
    pub twice_area: f64,
    /// The points that stand higher over this triangle than over any other did when they were last placed.
    outside: Vec<usize>,
    /// The height and index of the highest of them.
    peak: (f64, usize),
}

/// A closed convex surface, in steps of the grid.
pub(super) struct Surface {
    pub points: Vec<Precise>,
    pub triangles: Vec<Triangle>,
    /// The height of bumps that do not count.
    pub tolerance: f64,
    /// The steps in a unit.
    scale: f64,
}

/// `None` if the points span no volume.
pub(super) fn wrap(cloud: &[Vec3], max_faces: usize) -> Option<Surface> {
    let bounds = bounds_of(cloud);
    let size = f64::from((bounds.max - bounds.min).greatest());
    // A power of two, so that snapping rarely has to round.
    let scale = GRID_STEPS / f64::from_bits(size.to_bits() & f64::INFINITY.to_bits());
    if !scale.is_finite() {
        return None;
    }
    let snap = |&point| Precise(((Precise::new(point) - Precise::new(bounds.min)) * scale).0.map(f64::round));
    let points: Vec<Precise> = cloud.iter().map(snap).collect();

    let a = farthest(&points, |point| (point - points[0]).length()).1;
    let b = farthest(&points, |point| (point - points[a]).length()).1;
    let c = farthest(&points, |point| (point - points[a]).cross(points[b] - points[a]).length()).1;
    let normal = normal_of(&[points[a], points[b], points[c]]);
    let (thickness, d) = farthest(&points, |point| normal.dot(point - points[a]).abs());
    let reach = f64::from(bounds.min.magnitudes().upper(bounds.max).greatest());
    if thickness <= FLAT * reach * scale {
        return None;
    }
    let [a, b] = if normal.dot(points[d] - points[a]) > 0.0 { [b, a] } else { [a, b] };
    let tolerance = (NOISE * size * scale).min(THICKNESS_NOISE * thickness);

    let mut surface = Surface { points, triangles: Vec::new(), tolerance, scale };
    [[a, b, c], [b, a, d], [c, b, d], [a, c, d]]
        .into_iter()
        .for_each(|corners| surface.add_triangle(corners));
    (0..cloud.len()).for_each(|point| surface.place(point));
    for _ in 0..MAX_ROUNDS {
        let peaks = surface.triangles.iter().map(|triangle| triangle.peak);
        let (height, point) = peaks.fold((0.0, 0), higher);
        if height <= tolerance || surface.triangles.len() >= max_faces {
            break;
        }
        surface.add_vertex(point);
    }
    Some(surface)
}

fn higher(best: (f64, usize), other: (f64, usize)) -> (f64, usize) {
    if other.0 > best.0 { other } else { best }
}

fn farthest(points: &[Precise], distance: impl Fn(Precise) -> f64) -> (f64, usize) {
    points.iter().map(|&point| distance(point)).zip(0..).fold((0.0, 0), higher)
}

impl Surface {
    pub fn volume(&self) -> f64 {
        let apex = self.triangles[0].corners[0];
        let sum: f64 =
            self.triangles.iter().map(|triangle| -self.height(apex, triangle) * triangle.twice_area).sum();
        sum / (6.0 * self.scale * self.scale * self.scale)
    }

    fn exact_offset(&self, from: usize, to: usize) -> [i128; 3] {
        (self.points[to] - self.points[from]).0.map(|steps| i128::from(steps as i64))
    }

    fn exact_normal(&self, [a, b, c]: [usize; 3]) -> [i128; 3] {
        let (u, v) = (self.exact_offset(a, b), self.exact_offset(a, c));
        [u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]]
    }

    fn sees(&self, point: usize, corners: [usize; 3]) -> bool {
        let (normal, offset) = (self.exact_normal(corners), self.exact_offset(corners[0], point));
        normal[0] * offset[0] + normal[1] * offset[1] + normal[2] * offset[2] > 0
    }

    pub fn height(&self, point: usize, over: &Triangle) -> f64 {
        over.normal.dot(self.points[point] - self.points[over.corners[0]])
    }

    fn add_triangle(&mut self, corners: [usize; 3]) {
        let normal = Precise(self.exact_normal(corners).map(|value| value as f64));
        let (normal, twice_area) = (normal.direction(), normal.length());
        self.triangles.push(Triangle { corners, normal, twice_area, outside: Vec::new(), peak: (0.0, 0) });
    }

    /// Files a point under the triangle that it stands highest over, or forgets it if it is inside.
    fn place(&mut self, point: usize) {
        let heights = self.triangles.iter().map(|triangle| self.height(point, triangle));
        let (height, triangle) = heights.zip(0..).fold((0.0, 0), higher);
        if height > 1.0 {
            let triangle = &mut self.triangles[triangle];
            triangle.outside.push(point);
            triangle.peak = higher(triangle.peak, (height, point));
        }
    }

    fn add_vertex(&mut self, point: usize) {
        let triangles = std::mem::take(&mut self.triangles).into_iter();
        let (seen, hidden): (Vec<_>, _) = triangles.partition(|triangle| self.sees(point, triangle.corners));
        self.triangles = hidden;
        let edges: Vec<[usize; 2]> = seen.iter().flat_map(|triangle| sides(&triangle.corners)).collect();
        for &[from, to] in &edges {
            if !edges.contains(&[to, from]) {
                self.add_triangle([from, to, point]);
            }
        }
        seen.into_iter().flat_map(|triangle| triangle.outside).for_each(|orphan| self.place(orphan));
    }
}
