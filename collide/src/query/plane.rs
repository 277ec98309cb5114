//! The plane that keeps a moving particle out of a convex shape for one step.

use rockslide_core::{Dim, Lanes, Pose, Vector};

use super::signed_distance;
use crate::{Convex, Core};

/// The most times that a plane is moved on toward where the particle meets the shape.
const MAX_ADVANCES: usize = 4;

/// A plane with the whole shape behind it.
#[derive(Clone, Copy, Debug)]
pub struct Plane<D: Dim> {
    /// The unit direction away from the shape.
    pub normal: D::Vector<f32>,
    /// How far the start of the particle's path lies before it.
    pub distance: f32,
}

impl<D: Dim> Plane<D> {
    /// The plane that touches the shape where it is nearest a point.
    #[inline]
    pub fn nearest(convex: &Convex<'_, D>, point: D::Vector<f32>) -> Self {
        let (normal, distance) = nearest(convex, point);
        Self { normal, distance }
    }

    /// The plane for a particle that goes from `start` along `path`, and touches at distance `radius`.
    ///
    /// The plane nearest the start would also stop a particle that only passes by, such as one that slides
    /// toward a seam in the floor. Any plane will do that has the start before it, so this looks ahead.
    pub fn along(
        convex: &Convex<'_, D>,
        start: D::Vector<f32>,
        path: D::Vector<f32>,
        radius: f32,
        tolerance: f32,
    ) -> Self {
        let at = |share: f32| {
            let (normal, distance) = nearest(convex, start + path * share);
            Self { normal, distance: distance - normal.dot(path) * share }
        };
        let mut plane = at(0.0);
        let clear = plane.distance.at_most(radius) - tolerance;
        let is_passed = |plane: &Self| plane.distance + plane.normal.dot(path) >= clear;
        if is_passed(&plane) || plane.distance <= 0.0 {
            return plane;
        }
        let at_end = at(1.0);
        if at_end.distance >= clear && is_passed(&at_end) {
            return at_end;
        }
        for _ in 0..MAX_ADVANCES {
            let slope = plane.normal.dot(path);
            let ahead = at(((radius - plane.distance) / slope).within(0.0, 1.0));
            let slope_ahead = ahead.normal.dot(path);
            if slope_ahead > 0.0 {
                // It has gone past. A mix of two planes has the shape behind it too, and one lies along the path.
                let along = plane.mixed(ahead, slope / (slope - slope_ahead));
                return if along.distance >= clear { along } else { plane };
            } else if ahead.distance < clear {
                break;
            }
            plane = ahead;
            if is_passed(&plane) || slope_ahead - slope < tolerance {
                break;
            }
        }
        plane
    }

    fn mixed(self, other: Self, share: f32) -> Self {
        let normal = self.normal + (other.normal - self.normal) * share;
        let scale = normal.length().inverse_or_zero();
        Self {
            normal: normal * scale,
            distance: (self.distance + (other.distance - self.distance) * share) * scale,
        }
    }
}

/// The outward normal where a shape is nearest a point, and their distance, which is negative inside.
#[inline]
fn nearest<D: Dim>(convex: &Convex<'_, D>, point: D::Vector<f32>) -> (D::Vector<f32>, f32) {
    let away = match convex.core {
        Core::Point => point,
        Core::Segment([a, b]) => from_segment::<D>(a, b, point),
        Core::Triangle(corners) => from_triangle::<D>(corners, point),
        Core::Box(half_extents) => point - point.lower(half_extents).upper(-half_extents),
        Core::Points(_) | Core::Cylinder { .. } | Core::Taper(_) => Vector::zero(),
    };
    let distance = away.length();
    // Closer than this, rounding decides the direction.
    if distance > 1e-5 * point.magnitudes().greatest() + 1e-12 {
        return (away * (1.0 / distance), distance - convex.radius);
    }
    let found = signed_distance(*convex, Convex::ball(0.0), Pose { position: point, ..Pose::identity() });
    (found.normal, found.distance)
}

fn from_segment<D: Dim>(a: D::Vector<f32>, b: D::Vector<f32>, point: D::Vector<f32>) -> D::Vector<f32> {
    let (edge, offset) = (b - a, point - a);
    offset - edge * (edge.dot(offset) * edge.length_squared().inverse_or_zero()).within(0.0, 1.0)
}

fn from_triangle<D: Dim>([a, b, c]: [D::Vector<f32>; 3], point: D::Vector<f32>) -> D::Vector<f32> {
    let spin = D::cross(b - a, c - a);
    let is_beyond =
        |from: D::Vector<f32>, to: D::Vector<f32>| D::cross(to - from, point - from).dot(spin) <= 0.0;
    let beyond = [[a, b], [b, c], [c, a]].into_iter().filter(|&[from, to]| is_beyond(from, to));
    let from_edges = beyond.map(|[from, to]| from_segment::<D>(from, to, point));
    from_edges
        .reduce(|one, other| if other.length_squared() < one.length_squared() { other } else { one })
        .unwrap_or_else(|| {
            let normal = D::Vector::from_axes(|axis| spin.axis(axis % D::SPIN_AXES));
            normal * (normal.dot(point - a) / normal.length_squared())
        })
}
