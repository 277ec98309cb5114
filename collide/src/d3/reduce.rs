//! Choosing the four points that stand for a patch of contact.

use rockslide_core::{D3, Lanes, Manifold, ManifoldPoint, Vec2, Vec3, Vector};

use crate::Margins;

/// Points this many slops apart in depth are equally deep, so that noise does not choose between them.
const DEPTH_NOISE: f32 = 0.1;
/// How many times farther out a later point must be, so that noise does not choose in symmetric patches.
const LEAD: f32 = 1.02;
/// A point must add this share of the square of the patch's length to its area.
const MIN_AREA: f32 = 1e-4;

/// A direction that no face or edge is likely to be square to. It breaks the ties of symmetric patches.
#[inline(always)]
pub(crate) fn skew<L: Lanes>() -> Vec3<L> {
    Vec3::new(L::splat(0.83), L::splat(0.17), L::splat(0.31))
}

/// A candidate for a contact point.
#[derive(Clone, Copy)]
pub(crate) struct Spot<L: Lanes> {
    /// The place in the plane of the patch.
    pub at: Vec2<L>,
    pub separation: L,
    /// A whole number that names the candidate.
    pub tag: L,
    /// Whether the candidate exists.
    pub real: L::Mask,
}

/// The search for the real spot with the greatest score above a floor.
struct Choice<L: Lanes> {
    score: L,
    /// How many times its score a later spot must reach to replace this one.
    lead: f32,
    spot: Spot<L>,
}

impl<L: Lanes> Choice<L> {
    #[inline(always)]
    fn above(floor: L, lead: f32) -> Self {
        let real = L::ONE.less(L::ZERO);
        Self { score: floor, lead, spot: Spot { at: Vec2::zero(), separation: L::ZERO, tag: L::ZERO, real } }
    }

    #[inline(always)]
    fn offer(&mut self, spot: Spot<L>, score: L) {
        let (better, old) = (spot.real & score.greater(self.score), self.spot);
        // The bar does not wait for the comparison, which would chain each offer to the last.
        self.score =
            L::select(spot.real, score * L::splat(self.lead), L::splat(f32::MIN)).at_least(self.score);
        self.spot = Spot {
            at: Vec2::new(L::select(better, spot.at.x, old.at.x), L::select(better, spot.at.y, old.at.y)),
            separation: L::select(better, spot.separation, old.separation),
            tag: L::select(better, spot.tag, old.tag),
            real: better | old.real,
        };
    }
}

/// The deepest spot, the farthest from it, and the two that add most area. The real ones come first.
/// `size` is roughly the length of the patch.
#[inline(always)]
pub(crate) fn spread<L: Lanes>(
    count: usize,
    spot_at: impl Fn(usize) -> Spot<L>,
    size: L,
    slop: f32,
) -> [Spot<L>; 4] {
    let lean = Vec2::new(skew::<L>().x, skew::<L>().y) * (L::splat(DEPTH_NOISE * slop) / size);
    let mut first = Choice::above(L::splat(f32::MIN), 1.0);
    for index in 0..count {
        let spot = spot_at(index);
        first.offer(spot, spot.at.dot(lean) - spot.separation);
    }
    let origin = first.spot.at;
    let mut second = Choice::above(L::splat(0.01 * slop * slop), LEAD);
    for index in 0..count {
        let spot = spot_at(index);
        second.offer(spot, (spot.at - origin).length_squared());
    }
    let (base, least_area) = (second.spot.at - origin, second.score * L::splat(MIN_AREA));
    let mut third = Choice::above(least_area, LEAD);
    for index in 0..count {
        let spot = spot_at(index);
        third.offer(spot, base.cross(spot.at - origin).abs());
    }
    let side = third.spot.at - origin;
    let area = base.cross(side);
    let winding = L::select(area.less(L::ZERO), -L::ONE, L::ONE);
    let (base, side) = (base * winding, side * winding);
    let mut fourth = Choice::above(least_area, LEAD);
    for index in 0..count {
        let spot = spot_at(index);
        // The areas inside the three edges of the triangle add up to its own.
        let (in_base, in_side) = (base.cross(spot.at - origin), (spot.at - origin).cross(side));
        fourth.offer(spot, (in_base + in_side - area.abs()).at_least(-in_base.at_most(in_side)));
    }
    third.spot.real = third.spot.real & second.spot.real;
    fourth.spot.real = fourth.spot.real & third.spot.real;
    [first.spot, second.spot, third.spot, fourth.spot]
}

/// The manifold of at most four well-spread points, the deepest among them. They keep their ids.
#[inline]
pub(crate) fn reduce(normal: Vec3, points: &[ManifoldPoint<D3>], slop: f32) -> Manifold<D3> {
    let mut manifold = Manifold::new(normal);
    if points.len() <= 4 {
        points.iter().for_each(|&point| manifold.push(point));
        return manifold;
    }
    let ([u, v], origin) = (normal.tangents(), points[0].point);
    let size =
        points.iter().fold(slop, |size, at| size.at_least((at.point - origin).magnitudes().greatest()));
    let spot_at = |index: usize| {
        let ManifoldPoint { point, separation, .. } = points[index];
        let at = Vec2::new(u.dot(point - origin), v.dot(point - origin));
        Spot { at, separation, tag: index as u32 as f32, real: true }
    };
    for spot in spread::<f32>(points.len(), spot_at, size, slop) {
        if spot.real {
            manifold.push(points[spot.tag as u32 as usize]);
        }
    }
    manifold
}

/// Gives a patch whose four points are all within the speculative margin the ids 0 to 3, by their order along
/// a fixed direction. Between faces that line up, noise decides which features make a corner, but not where it is.
#[inline]
pub(crate) fn number_level_patch(manifold: &mut Manifold<D3>, margins: Margins) {
    if manifold.len == 4 && manifold.slots.iter().all(|point| point.separation <= margins.speculative) {
        let keys = manifold.slots.map(|point| point.point.dot(skew()));
        for (index, point) in manifold.slots.iter_mut().enumerate() {
            point.id = (0..4).filter(|&other| (keys[other], other) < (keys[index], index)).count() as u8;
        }
    }
}
