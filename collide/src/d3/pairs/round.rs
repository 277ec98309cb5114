//! Spheres and capsules against each other.

use rockslide_core::{D3, Lanes, Pose, Vec3, Vector, Wide};

use super::DEPTH_TOLERANCE;
use super::batch::{Kind, LaneManifold, PairKernel, Point, count};
use crate::Margins;

/// The ends of two capsules' overlap are contact points if their own normals have this cosine with the pair's.
const ALONGSIDE_COSINE: f32 = 0.98;

/// The contact between balls at `center` and at `center + offset`.
#[inline(always)]
fn balls<L: Lanes>(
    center: Vec3<L>,
    offset: Vec3<L>,
    radii: [L; 2],
    fallback: Vec3<L>,
) -> (Vec3<L>, Point<L>) {
    let distance = offset.length();
    let normal = Vec3::choose(distance.greater(L::splat(1e-12)), offset * (L::ONE / distance), fallback);
    let separation = distance - radii[0] - radii[1];
    let at = center + normal * (radii[0] + separation * L::splat(0.5));
    (normal, Point { at, separation, id: L::ZERO })
}

#[inline(always)]
fn single<L: Lanes>((normal, point): (Vec3<L>, Point<L>), margins: Margins) -> LaneManifold<L, 1> {
    let len = count(point.separation.less_eq(L::splat(margins.speculative)));
    LaneManifold { normal, points: [point], len, separation: point.separation }
}

#[inline(always)]
fn upright<L: Lanes>(height: L) -> Vec3<L> {
    Vec3::new(L::ZERO, height, L::ZERO)
}

/// The point of a capsule's axis that is nearest `point`.
#[inline(always)]
fn nearest<L: Lanes>(center: Vec3<L>, axis: Vec3<L>, half_length: L, point: Vec3<L>) -> Vec3<L> {
    center + axis * (point - center).dot(axis).within(-half_length, half_length)
}

pub(super) struct SphereSphere;

impl PairKernel<1> for SphereSphere {
    const KINDS: [Kind; 2] = [Kind::Sphere, Kind::Sphere];

    #[inline(always)]
    fn collide<L: Lanes>(a: Vec3<L>, b: Vec3<L>, pose: Pose<D3, L>, margins: Margins) -> LaneManifold<L, 1> {
        single(balls(Vec3::zero(), pose.position, [a.x, b.x], Vec3::unit(1)), margins)
    }
}

pub(super) struct CapsuleSphere;

impl PairKernel<1> for CapsuleSphere {
    const KINDS: [Kind; 2] = [Kind::Capsule, Kind::Sphere];

    #[inline(always)]
    fn collide<L: Lanes>(a: Vec3<L>, b: Vec3<L>, pose: Pose<D3, L>, margins: Margins) -> LaneManifold<L, 1> {
        let center = upright(pose.position.y.within(-a.y, a.y));
        single(balls(center, pose.position - center, [a.x, b.x], Vec3::unit(0)), margins)
    }
}

pub(super) struct CapsuleCapsule;

impl PairKernel<3> for CapsuleCapsule {
    const KINDS: [Kind; 2] = [Kind::Capsule, Kind::Capsule];

    /// The ends of the stretch where the capsules lie alongside, and the closest point if it is deeper.
    #[inline(always)]
    fn collide<L: Lanes>(a: Vec3<L>, b: Vec3<L>, pose: Pose<D3, L>, margins: Margins) -> LaneManifold<L, 3> {
        let (center, axis, radii) = (pose.position, pose.rotation.matrix().y, [a.x, b.x]);
        // Seen along a, its axis is a point.
        let along_b =
            -(center.x * axis.x + center.z * axis.z) * (axis.x * axis.x + axis.z * axis.z).inverse_or_zero();
        let height = (center.y + axis.y * along_b.within(-b.y, b.y)).within(-a.y, a.y);
        let on_b = nearest(center, axis, b.y, upright(height));
        let on_a = upright(on_b.y.within(-a.y, a.y));
        // Between axes that cross, the offset is rounding noise.
        let crossed = (on_b - on_a).length_squared().less((a.y + b.y) * (a.y + b.y) * L::splat(1e-11));
        let across = Vec3::new(axis.z, L::ZERO, -axis.x).direction_or(Vec3::unit(0));
        let (normal, closest) = balls(on_a, Vec3::choose(crossed, Vec3::zero(), on_b - on_a), radii, across);

        let reach = axis.y.abs() * b.y;
        let heights = [(center.y - reach).within(-a.y, a.y), (center.y + reach).within(-a.y, a.y)];
        let mut alongside = (heights[1] - heights[0]).greater(L::splat(margins.slop));
        let mut ends = [closest; 2];
        for (index, end) in ends.iter_mut().enumerate() {
            let on_a = upright(heights[index]);
            let on_b = nearest(center, axis, b.y, on_a);
            let (own_normal, point) = balls(on_a, on_b - on_a, radii, normal);
            alongside = alongside & own_normal.dot(normal).greater(L::splat(ALONGSIDE_COSINE));
            *end = Point { id: L::splat(1.0 + index as f32), ..point };
        }
        let shallow_ends = ends[0].separation.at_most(ends[1].separation) - closest.separation;
        let with_closest = shallow_ends.greater(L::splat(DEPTH_TOLERANCE * margins.slop));
        let len = L::select(alongside, L::splat(2.0) + count(with_closest), L::ONE);
        let near = closest.separation.less_eq(L::splat(margins.speculative));
        LaneManifold {
            normal,
            points: [Point::choose(alongside, ends[0], closest), ends[1], closest],
            len: L::select(near, len, L::ZERO),
            separation: closest.separation,
        }
    }
}
