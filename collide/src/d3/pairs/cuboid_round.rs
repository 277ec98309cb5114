//! A cuboid against a sphere or a capsule.

use rockslide_core::{D3, Lanes, Pose, Vec3, Vector, Wide};

use super::batch::{Kind, LaneManifold, PairKernel, Point, count, sign};
use super::ledge::{Aim, CuboidLedges, Ledge, ledge_floor};
use super::{DEPTH_TOLERANCE, PARALLEL_SQUARED_SINE, rod_slack};
use crate::Margins;

/// A capsule whose axis has a greater cosine with the normal stands on one end.
const STANDING_COSINE: f32 = 0.9;

/// The offset to a point from the nearest point of a cuboid.
#[inline(always)]
fn beyond<L: Lanes>(half: Vec3<L>, point: Vec3<L>) -> Vec3<L> {
    point - point.upper(-half).lower(half)
}

#[inline(always)]
fn aim<L: Lanes>(normal: Vec3<L>, ledges: &CuboidLedges<L>, inner_radii: [L; 2], margins: Margins) -> Aim<L> {
    let mut aim = Aim::new(normal, [ledges.farthest(), Ledge::none()], ledge_floor(inner_radii, margins));
    aim.mind_cuboid(ledges);
    aim
}

pub(super) struct CuboidSphere;

impl PairKernel<1> for CuboidSphere {
    const KINDS: [Kind; 2] = [Kind::Cuboid, Kind::Sphere];

    #[inline(always)]
    fn collide<L: Lanes>(
        half: Vec3<L>,
        b: Vec3<L>,
        pose: Pose<D3, L>,
        margins: Margins,
    ) -> LaneManifold<L, 1> {
        let (center, radius) = (pose.position, b.x);
        let ledges = CuboidLedges::upright(center, half + Vec3::uniform(radius));
        let (offset, face) = (beyond(half, center), ledges.farthest());
        let distance = offset.length();
        let outside = distance.greater(L::splat(1e-12));
        let normal = Vec3::choose(outside, offset * (L::ONE / distance), face.normal);
        let separation = L::select(outside, distance - radius, face.separation);
        let aim = aim(normal, &ledges, [half.least(), radius], margins);
        let at = center - normal * (radius + separation * L::splat(0.5)) + aim.roll(normal, radius);
        let len = count(separation.less_eq(L::splat(margins.speculative)) & !aim.brushes);
        LaneManifold { normal: aim.normal, points: [Point { at, separation, id: L::ZERO }], len, separation }
    }
}

/// The line `center + axis * t`, for `t` within `half_length` of zero.
#[derive(Clone, Copy)]
struct Segment<L: Lanes> {
    center: Vec3<L>,
    axis: Vec3<L>,
    half_length: L,
}

impl<L: Lanes> Segment<L> {
    #[inline(always)]
    fn at(self, t: L) -> Vec3<L> {
        self.center + self.axis * t
    }

    /// Where the line meets the cuboid's planes on the negative and the positive side.
    #[inline(always)]
    fn crossings(self, half: Vec3<L>) -> [Vec3<L>; 2] {
        let rates = Vec3::new(L::ONE / self.axis.x, L::ONE / self.axis.y, L::ONE / self.axis.z);
        [(-half - self.center).times(rates), (half - self.center).times(rates)]
    }

    /// The `t` nearest the cuboid. The slope of the squared distance rises, and is linear between crossings.
    #[inline(always)]
    fn nearest(self, half: Vec3<L>) -> L {
        let (mut low, mut high) = (-self.half_length, self.half_length);
        let mut low_slope = beyond(half, self.at(low)).dot(self.axis);
        let mut high_slope = beyond(half, self.at(high)).dot(self.axis);
        for crossings in self.crossings(half) {
            for crossing in [crossings.x, crossings.y, crossings.z] {
                let t = crossing.within(low, high);
                let slope = beyond(half, self.at(t)).dot(self.axis);
                let falling = slope.less(L::ZERO);
                (low, low_slope) = (L::select(falling, t, low), L::select(falling, slope, low_slope));
                (high, high_slope) = (L::select(falling, high, t), L::select(falling, high_slope, slope));
            }
        }
        low + (high - low) * (-low_slope * (high_slope - low_slope).inverse_or_zero()).within(L::ZERO, L::ONE)
    }

    /// The shortest way out of the cuboid, given the best of its faces.
    #[inline(always)]
    fn way_out(self, half: Vec3<L>, mut best: Ledge<L>, bias: L) -> Ledge<L> {
        for edge in 0..3 {
            let across = Vec3::unit(edge).cross(self.axis);
            let (squared, height) = (across.length_squared(), across.dot(self.center));
            let scale = L::ONE / squared.sqrt();
            let separation = (height.abs() - across.magnitudes().dot(half)) * scale;
            let separation =
                L::select(squared.greater(L::splat(PARALLEL_SQUARED_SINE)), separation, best.separation);
            best = best.or_farther(Ledge { normal: across * (scale * sign(height)), separation }, bias);
        }
        best
    }

    /// The range of `t` that lies over the face nearest to `normal`, stretched to hold `inside`.
    #[inline(always)]
    fn over_face(self, half: Vec3<L>, normal: Vec3<L>, inside: L) -> [L; 2] {
        let ([back, front], leaning) = (self.crossings(half), normal.magnitudes());
        let (mut low, mut high) = (-self.half_length, self.half_length);
        for axis in 0..3 {
            let bounds = leaning.axis(axis).less(leaning.greatest());
            low = L::select(bounds, back.axis(axis).at_most(front.axis(axis)).at_least(low), low);
            high = L::select(bounds, back.axis(axis).at_least(front.axis(axis)).at_most(high), high);
        }
        [low.at_most(inside), high.at_least(inside)]
    }
}

pub(super) struct CuboidCapsule;

impl PairKernel<2> for CuboidCapsule {
    const KINDS: [Kind; 2] = [Kind::Cuboid, Kind::Capsule];

    #[inline(always)]
    fn collide<L: Lanes>(
        half: Vec3<L>,
        b: Vec3<L>,
        pose: Pose<D3, L>,
        margins: Margins,
    ) -> LaneManifold<L, 2> {
        let (radius, tolerance) = (b.x, L::splat(DEPTH_TOLERANCE * margins.slop));
        let core = Segment { center: pose.position, axis: pose.rotation.matrix().y, half_length: b.y };
        let reach = half + core.axis.magnitudes() * core.half_length + Vec3::uniform(radius);
        let ledges = CuboidLedges::upright(core.center, reach);
        let nearest = core.nearest(half);
        let offset = beyond(half, core.at(nearest));
        let distance = offset.length();
        let outside = distance
            .greater((core.center.magnitudes().greatest() + b.y) * L::splat(1e-6) + b.x * L::splat(1e-3));
        let mut way = Ledge { normal: offset * (L::ONE / distance), separation: distance };
        if L::any(!outside) {
            let face = ledges.farthest();
            let out = core.way_out(half, Ledge { separation: face.separation + radius, ..face }, tolerance);
            way.normal = Vec3::choose(outside, way.normal, out.normal);
            way.separation = L::select(outside, distance, out.separation);
        }
        let normal = way.normal;
        let aim = aim(normal, &ledges, [half.least(), radius], margins);

        let landed = Segment { center: core.center - normal * way.separation, ..core };
        let slack = Vec3::from_axes(
            #[inline(always)]
            |axis| rod_slack(radius, core.axis.axis(axis), margins),
        );
        let range = landed.over_face(half + slack, normal, nearest);
        let mut points = [Point::default(); 2];
        for (index, point) in points.iter_mut().enumerate() {
            let on_core = core.at(range[index]);
            let depth = normal.dot(on_core) - normal.magnitudes().dot(half);
            let separation = L::select(outside, beyond(half, on_core).length(), depth) - radius;
            let at = on_core - normal * (radius + separation * L::splat(0.5)) + aim.roll(normal, radius);
            *point = Point { at, separation, id: L::splat(index as f32) };
        }
        let lying = (range[1] - range[0]).greater(L::splat(margins.slop))
            & core.axis.dot(normal).abs().less(L::splat(STANDING_COSINE));
        let second_only = !lying & points[1].separation.less(points[0].separation);
        points[0] = Point::choose(second_only, points[1], points[0]);
        // Which end of a short range is deeper is noise, so it must not choose the id.
        points[0].id = count(!lying & nearest.greater(L::ZERO));
        let separation = way.separation - radius;
        let touches = separation.less_eq(L::splat(margins.speculative)) & !aim.brushes;
        LaneManifold {
            normal: aim.normal,
            points,
            len: L::select(touches, L::ONE + count(lying), L::ZERO),
            separation,
        }
    }
}
