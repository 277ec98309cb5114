//! Spheres and capsules against triangles.

use rockslide_core::{Kernel, Lanes, Simd, Vector, Wide};

use super::face::{Face, Tolerance};
use super::shape::{Approach, Corner, Shape};
use super::{Triangle, Vec3};

/// Everything within `radius` of the line from `-arm` to `arm`.
pub(super) struct Round {
    pub arm: Vec3,
    pub radius: f32,
}

impl Shape for Round {
    const SHARP: bool = false;

    #[inline(always)]
    fn center(&self) -> Vec3 {
        Vec3::zero()
    }

    #[inline(always)]
    fn sure_depth(&self, _: &Tolerance) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn has_footprint(&self) -> bool {
        self.arm.length_squared() > 0.0
    }

    #[inline(always)]
    fn rolling_radius(&self, _: Vec3) -> f32 {
        self.radius
    }

    #[inline(always)]
    fn lowest(&self, up: Vec3) -> Corner {
        let upper_is_lowest = self.arm.dot(up) < 0.0;
        let sign = if upper_is_lowest { 1.0 } else { -1.0 };
        (self.arm * sign - up * self.radius, upper_is_lowest.into())
    }

    #[inline(always)]
    fn footprint(&self, up: Vec3, corners: &mut Vec<Corner>) -> Option<Vec3> {
        corners.extend([(-self.arm - up * self.radius, 0), (self.arm - up * self.radius, 1)]);
        None
    }

    /// An end can be nearest to the inside of a triangle only if it is the lowest, so the edges are enough.
    #[inline]
    fn approach(&self, face: &Face, tolerance: &Tolerance) -> Option<Approach> {
        let (height, rise) = (face.height(Vec3::zero()), face.front.dot(self.arm));
        if height < -rise.abs() {
            return None;
        }
        let through = |point| Some(Approach { normal: face.front, separation: -self.radius, point });
        if height < rise.abs() {
            let crossing = self.arm * (-height / rise);
            if face.holds(crossing, tolerance.reach) {
                return through(crossing);
            }
        }
        let (point, offset) = Simd::Portable.run(NearestEdge { triangle: &face.triangle, arm: self.arm });
        let distance = offset.length();
        if distance <= 0.0 {
            return through(point);
        }
        let separation = distance - self.radius;
        (separation <= tolerance.speculative).then(|| Approach {
            normal: offset * (1.0 / distance),
            separation,
            point,
        })
    }
}

/// Finds the point of a triangle's edges that is nearest the line from `-arm` to `arm`, and the way from there
/// to the line. Each edge has a lane.
struct NearestEdge<'a> {
    triangle: &'a Triangle,
    arm: Vec3,
}

impl Kernel for NearestEdge<'_> {
    type Output = (Vec3, Vec3);

    #[inline(always)]
    fn run<L: Lanes>(self) -> Self::Output {
        type Vectors<L> = rockslide_core::Vec3<L>;
        let from = Vectors::<L>::gather(|lane| &self.triangle.0[lane % 3]);
        let edge = Vectors::<L>::gather(|lane| &self.triangle.0[(lane + 1) % 3]) - from;
        let arm = Vectors::<L>::broadcast(self.arm);
        let (per_edge, per_arm) =
            (edge.length_squared().inverse_or_zero(), arm.length_squared().inverse_or_zero());
        // Seen along the edge, the edge is a point, and the line's nearest place is a projection.
        let across = |vector: Vectors<L>| vector - edge * (vector.dot(edge) * per_edge);
        let slant = across(arm);
        let guess =
            (across(from).dot(slant) * slant.length_squared().inverse_or_zero()).within(-L::ONE, L::ONE);
        let free = (arm * guess - from).dot(edge) * per_edge;
        let share = free.within(L::ZERO, L::ONE);
        let point = from + edge * share;
        let offset = arm * (point.dot(arm) * per_arm).within(-L::ONE, L::ONE) - point;
        // Rounding along a long edge must not tilt the normal.
        let offset = Vectors::choose(share.equal(free), across(offset), offset);
        let squares = offset.length_squared();
        let squares = squares.as_slice();
        let nearer = usize::from(squares[1] < squares[0]);
        let nearest = if squares[2] < squares[nearer] { 2 } else { nearer };
        (point.lane(nearest), offset.lane(nearest))
    }
}
