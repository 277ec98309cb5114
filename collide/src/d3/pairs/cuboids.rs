//! Two cuboids: the separating axis test, then the overlap of two faces seen along the normal.

use rockslide_core::{D3, Lanes, Mat3, Pose, Vec2, Vec3, Vector, Wide, own_frame};

use super::batch::{Kind, LaneManifold, PairKernel, Point, count, sign};
use super::ledge::{Aim, CuboidLedges, Ledge, ledge_floor};
use super::{CLIP_SLACK, DEPTH_TOLERANCE, PARALLEL_SQUARED_SINE};
use crate::Margins;
use crate::d3::reduce::{Spot, skew, spread};

/// Where a cuboid is cut into octants, as a share of its half extents. Layouts rarely put a corner here.
const OCTANT_CUT: f32 = 0.137;

/// A cuboid in the frame of a.
#[derive(Clone, Copy)]
struct Cuboid<L: Lanes> {
    center: Vec3<L>,
    axes: Mat3<L>,
    half: Vec3<L>,
}

impl<L: Lanes> Cuboid<L> {
    #[inline(always)]
    fn choose(mask: L::Mask, yes: &Self, no: &Self) -> Self {
        Self {
            center: Vec3::choose(mask, yes.center, no.center),
            axes: Mat3::choose(mask, yes.axes, no.axes),
            half: Vec3::choose(mask, yes.half, no.half),
        }
    }

    /// The same cuboid with its axes renamed, so that z is the one nearest `direction` and points along it.
    #[inline(always)]
    fn facing(&self, direction: Vec3<L>) -> Self {
        let (Mat3 { x, y, z }, half) = (self.axes, self.half);
        let along = self.axes.apply_transposed(direction);
        let size = along.magnitudes();
        let is_x = size.x.greater(size.y.at_least(size.z));
        let is_y = !is_x & size.y.greater(size.z);
        let side = sign(L::select(is_x, along.x, L::select(is_y, along.y, along.z)));
        let axes = Mat3 {
            x: Vec3::choose(is_x, z, x),
            y: Vec3::choose(is_y, z, y),
            z: Vec3::choose(is_x, x, Vec3::choose(is_y, y, z)) * side,
        };
        let depth = L::select(is_x, half.x, L::select(is_y, half.y, half.z));
        let half = Vec3::new(L::select(is_x, half.z, half.x), L::select(is_y, half.z, half.y), depth);
        Self { center: self.center, axes, half }
    }

    /// The middle of the face on the z axis.
    #[inline(always)]
    fn top(&self) -> Vec3<L> {
        self.center + self.axes.z * self.half.z
    }
}

/// The best of the nine axes that are square to an edge of each cuboid.
#[inline(always)]
fn farthest_edges<L: Lanes>(half_a: Vec3<L>, b: &Cuboid<L>) -> Ledge<L> {
    // Separations are compared as fractions of signed squares, so that only the winner needs a root.
    let (mut best_square, mut best_scale) = (L::splat(-1e30), L::ONE);
    let (mut best_across, mut best_height) = (Vec3::unit(1), L::ONE);
    let columns = [b.axes.x, b.axes.y, b.axes.z];
    macro_rules! try_edges {
        ($($i:literal $j:literal),*) => {$({
            let (next, last) = (($i + 1) % 3, ($i + 2) % 3);
            let (edge, first, second) = (columns[$j], columns[($j + 1) % 3], columns[($j + 2) % 3]);
            let flat = Vec2::new(edge.axis(next), edge.axis(last));
            let height = flat.cross(Vec2::new(b.center.axis(next), b.center.axis(last)));
            let reach_a = flat.y.abs() * half_a.axis(next) + flat.x.abs() * half_a.axis(last);
            let reach_b = flat.cross(Vec2::new(first.axis(next), first.axis(last))).abs() * b.half.axis(($j + 1) % 3)
                + flat.cross(Vec2::new(second.axis(next), second.axis(last))).abs() * b.half.axis(($j + 2) % 3);
            let (gap, scale) = (height.abs() - reach_a - reach_b, flat.length_squared());
            let square = gap * gap.abs();
            let better = (square * best_scale).greater(best_square * scale)
                & scale.greater(L::splat(PARALLEL_SQUARED_SINE));
            let mut across = [L::ZERO; 3];
            (across[next], across[last]) = (-flat.y, flat.x);
            best_across = Vec3::choose(better, Vec3::new(across[0], across[1], across[2]), best_across);
            best_height = L::select(better, height, best_height);
            (best_square, best_scale) = (L::select(better, square, best_square), L::select(better, scale, best_scale));
        })*};
    }
    try_edges!(0 0, 0 1, 0 2, 1 0, 1 1, 1 2, 2 0, 2 1, 2 2);
    let scale = L::ONE / best_scale.sqrt();
    Ledge {
        normal: best_across * (scale * sign(best_height)),
        separation: best_square.abs().sqrt() * scale * sign(best_square),
    }
}

/// A face as a reference face sees it: `x` and `y` on the reference face, and `z` the separation.
struct Parallelogram<L: Lanes> {
    center: Vec3<L>,
    half_sides: [Vec3<L>; 2],
}

#[inline(always)]
fn flat<L: Lanes>(vector: Vec3<L>) -> Vec2<L> {
    Vec2::new(vector.x, vector.y)
}

#[inline(always)]
fn spot<L: Lanes>(point: Vec3<L>, real: L::Mask) -> Spot<L> {
    Spot { at: flat(point), separation: point.z, tag: L::ZERO, real }
}

impl<L: Lanes> Parallelogram<L> {
    /// The corners of the overlap with a rectangle around the origin.
    #[inline(always)]
    fn overlap(&self, half: Vec2<L>, slack: L) -> [Spot<L>; 12] {
        let mut spots = [spot(self.center, L::ONE.less(L::ZERO)); 12];
        let bounds = half + Vec2::uniform(slack);
        for side in 0..2 {
            let (along, other) = (self.half_sides[side], self.half_sides[1 - side]);
            let nonzero =
                Vec2::new(along.x.abs().at_least(L::splat(1e-20)), along.y.abs().at_least(L::splat(1e-20)));
            let rates = Vec2::new(sign(along.x) / nonzero.x, sign(along.y) / nonzero.y);
            let room = bounds.times(rates.magnitudes());
            for (end, middle) in [self.center + other, self.center - other].into_iter().enumerate() {
                let passing = -flat(middle).times(rates);
                let enter = (passing - room).greatest().at_least(-L::ONE);
                let leave = (passing + room).least().at_most(L::ONE);
                let real = enter.less_eq(leave);
                spots[4 * side + 2 * end] = spot(middle + along * enter, real);
                spots[4 * side + 2 * end + 1] = spot(middle + along * leave, real);
            }
        }
        let [first, second] = self.half_sides;
        let inverse_area = L::ONE / flat(first).cross(flat(second));
        let duals = [flat(second) * inverse_area, flat(first) * -inverse_area];
        let mirrored = Vec2::new(half.x, -half.y);
        for (index, corner) in [half, mirrored, -half, -mirrored].into_iter().enumerate() {
            let offset = corner - flat(self.center);
            let (s, t) = (offset.cross(duals[0]), offset.cross(duals[1]));
            let separation = self.center.z + first.z * s + second.z * t;
            spots[8 + index] =
                spot(Vec3::new(corner.x, corner.y, separation), s.abs().at_least(t.abs()).less_eq(L::ONE));
        }
        spots
    }
}

/// The contact points between the faces that are turned most to each other, and how many count.
#[inline(always)]
fn face_points<L: Lanes>(
    a: &Cuboid<L>,
    b: &Cuboid<L>,
    normal: Vec3<L>,
    margins: Margins,
) -> ([Point<L>; 4], L) {
    let (a, b) = (a.facing(normal), b.facing(-normal));
    let on_b = (-b.axes.z.dot(normal)).greater(a.axes.z.dot(normal) + L::splat(1e-5));
    let (reference, incident) = (Cuboid::choose(on_b, &b, &a), Cuboid::choose(on_b, &a, &b));
    let (outward, origin) = (Vec3::choose(on_b, -normal, normal), reference.top());
    // These rows project along the normal, which leans if it comes from two edges.
    let lean = reference.axes.apply_transposed(outward);
    let rise = reference.axes.z * (L::ONE / lean.z);
    let view = Mat3 { x: reference.axes.x - rise * lean.x, y: reference.axes.y - rise * lean.y, z: rise };
    let face = Parallelogram {
        center: view.apply_transposed(incident.top() - origin),
        half_sides: [
            view.apply_transposed(incident.axes.x) * incident.half.x,
            view.apply_transposed(incident.axes.y) * incident.half.y,
        ],
    };
    let spots = face.overlap(flat(reference.half), L::splat(CLIP_SLACK * margins.slop));
    let size = flat(reference.half).greatest().at_most(flat(incident.half).greatest()) * L::splat(2.0);
    let chosen = spread(
        spots.len(),
        #[inline(always)]
        |index| spots[index],
        size,
        margins.slop,
    );
    let (mut points, mut len) = ([Point::default(); 4], L::ZERO);
    for (point, spot) in points.iter_mut().zip(chosen) {
        let on_face = origin + reference.axes.x * spot.at.x + reference.axes.y * spot.at.y;
        (point.at, point.separation) =
            (on_face + outward * (spot.separation * L::splat(0.5)), spot.separation);
        len += count(spot.real);
    }
    (points, len)
}

/// Names each point by the octant of a cuboid that it lies in, which holds whichever features make it. Points
/// that share an octant are told apart by their order along a fixed direction.
#[inline(always)]
fn name_points<L: Lanes>(points: &mut [Point<L>; 4], len: L, cuboid: &Cuboid<L>) {
    let cuts = cuboid.axes.apply_transposed(cuboid.center) + cuboid.half * L::splat(OCTANT_CUT);
    let (mut octants, mut keys) = ([L::ZERO; 4], [L::ZERO; 4]);
    for (index, point) in points.iter_mut().enumerate() {
        let local = cuboid.axes.apply_transposed(point.at);
        for axis in 0..3 {
            let bit = L::splat((1 << axis) as f32);
            octants[index] += L::select(local.axis(axis).greater(cuts.axis(axis)), bit, L::ZERO);
        }
        (point.id, keys[index]) = (octants[index], point.at.dot(skew()));
    }
    for [early, late] in [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3], [2, 3]] {
        let shared = octants[early].equal(octants[late]) & len.greater(L::splat(late as f32));
        let ahead = keys[early].greater(keys[late]);
        points[early].id += L::select(shared & ahead, L::splat(8.0), L::ZERO);
        points[late].id += L::select(shared & !ahead, L::splat(8.0), L::ZERO);
    }
}

pub(super) struct CuboidCuboid;

impl PairKernel<4> for CuboidCuboid {
    const KINDS: [Kind; 2] = [Kind::Cuboid, Kind::Cuboid];

    #[inline(always)]
    fn collide<L: Lanes>(
        half_a: Vec3<L>,
        half_b: Vec3<L>,
        pose: Pose<D3, L>,
        margins: Margins,
    ) -> LaneManifold<L, 4> {
        let upright = Mat3 { x: Vec3::unit(0), y: Vec3::unit(1), z: Vec3::unit(2) };
        let a = Cuboid { center: Vec3::zero(), axes: upright, half: half_a };
        let b = Cuboid { center: pose.position, axes: pose.rotation.matrix(), half: half_b };
        let spans = b.axes.magnitudes();
        let ledges_a = CuboidLedges::upright(b.center, half_a + spans.apply(half_b));
        let ledges_b = CuboidLedges::new(
            b.axes,
            b.axes.apply_transposed(b.center),
            half_b + spans.apply_transposed(half_a),
        );
        let faces = [ledges_a.farthest(), ledges_b.farthest()];
        let rounding = (half_a.greatest() + half_b.greatest()) * L::splat(2.0 * f32::EPSILON);
        let bias = L::splat(DEPTH_TOLERANCE * margins.slop) + rounding;
        let Ledge { normal, separation } =
            faces[0].or_farther(faces[1], bias).or_farther(farthest_edges(half_a, &b), bias);

        let mut aim = Aim::new(normal, faces, ledge_floor([half_a.least(), half_b.least()], margins));
        aim.mind_cuboid(&ledges_a);
        aim.mind_cuboid(&ledges_b);
        let near = separation.less_eq(L::splat(margins.speculative)) & !aim.brushes;
        if !L::any(near) {
            return LaneManifold::apart(separation);
        }
        let (mut points, len) = own_frame(
            #[inline(always)]
            || face_points(&a, &b, normal, margins),
        );
        let a_is_smaller = (half_a.greatest() * L::splat(1.5)).less(half_b.greatest());
        name_points(&mut points, len, &Cuboid::choose(a_is_smaller, &a, &b));
        let touches = near & points[0].separation.less_eq(L::splat(margins.speculative));
        LaneManifold { normal: aim.normal, points, len: L::select(touches, len, L::ZERO), separation }
    }
}
