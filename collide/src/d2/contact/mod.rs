//! The 2D narrow phase: pairs are sorted by kinds, and each kernel runs one pair in each lane.

mod alone;
mod boxes;
mod circles;
mod graze;
mod links;
mod pair;
mod patch;
mod polygons;
mod runs;

use rockslide_core::{
    D2, Kernel, Lanes, MAX_WIDTH, Manifold, ManifoldPoint, Pose, Rotation, Simd, Vec2, Vector, Wide,
};

use self::graze::Axis;
use self::pair::{Found, Pair};
use self::polygons::{Rings, Sides};
use super::links::with_links;
use super::polygon::FEW_VERTICES;
use super::tiles::Tiles;
use super::{Geometry, MAX_VERTICES};
use crate::{BATCH_LEN, Class, Collide, ConvexOutcome, ConvexPair, Geometry as _, GridKind, Margins};

// The buckets. That of a pair is the sum of its geometries' weights, so their order does not matter.
const CIRCLE: usize = 0;
const BOX: usize = 1;
const RING: usize = 3;
const ALONE: usize = 2 * RING + 1;
const BUCKETS: usize = RING + BOX + 1;

/// The buffers of one worker's 2D narrow phase.
#[derive(Debug)]
pub struct Scratch {
    buckets: Box<[[Pair; BATCH_LEN]; BUCKETS]>,
    stage: Box<[Sides; MAX_WIDTH]>,
    links: Vec<u32>,
    compound: crate::compound::Buffers<D2>,
}

impl Default for Scratch {
    fn default() -> Self {
        let buckets = Box::new([[Pair::default(); BATCH_LEN]; BUCKETS]);
        Self { buckets, stage: Box::default(), links: Vec::new(), compound: Default::default() }
    }
}

impl Collide for D2 {
    type Geometry = Geometry;
    type Polytope = super::cell::Cell;
    type Scratch = Scratch;

    fn collide_convex(
        simd: Simd,
        margins: Margins,
        pairs: &[ConvexPair<'_, Self>],
        outcomes: &mut [ConvexOutcome<Self>],
        scratch: &mut Scratch,
    ) {
        let mut lens = [0; BUCKETS];
        for (index, pair) in pairs.iter().enumerate() {
            let ((weight_a, half_a), (weight_b, half_b)) = (classify(pair.a), classify(pair.b));
            let bucket = (weight_a + weight_b).min(RING + BOX);
            scratch.buckets[bucket][lens[bucket]] = Pair {
                pose: pair.pose,
                half_a,
                half_b,
                radius_a: pair.a.radius(),
                radius_b: pair.b.radius(),
                memory: f32::from_bits(pair.cache),
                index: f32::from_bits(index as u32),
            };
            if weight_a + weight_b < ALONE {
                lens[bucket] += 1;
            } else {
                outcomes[index] = alone::collide(pair, &scratch.buckets[bucket][lens[bucket]], margins);
            }
        }
        simd.run(Buckets { margins, pairs, outcomes, scratch, lens });
    }

    fn reduce(normal: Vec2, points: &[ManifoldPoint<Self>], slop: f32) -> Manifold<Self> {
        let along = |point: &&ManifoldPoint<Self>| normal.cross(point.point);
        let order = |a: &&ManifoldPoint<Self>, b: &&ManifoldPoint<Self>| along(a).total_cmp(&along(b));
        let (mut manifold, first) = (Manifold::new(normal), points.iter().min_by(order));
        let last = points
            .iter()
            .max_by(order)
            .filter(|last| first.is_some_and(|first| along(last) - along(&first) > 0.01 * slop));
        first.into_iter().chain(last).for_each(|&point| manifold.push(point));
        manifold
    }

    fn collide_composite(
        margins: Margins,
        composite: &Geometry,
        convex: &Geometry,
        pose: Pose<Self>,
        material_of: &dyn Fn(u32) -> u32,
        manifolds: &mut Vec<Manifold<Self>>,
        scratch: &mut Scratch,
    ) -> f32 {
        if composite.compound().is_some() || convex.compound().is_some() {
            let mut buffers = std::mem::take(&mut scratch.compound);
            let gap = crate::compound::collide(
                margins,
                [composite, convex],
                pose,
                material_of,
                manifolds,
                (&mut buffers, scratch),
            );
            scratch.compound = buffers;
            return gap;
        }
        manifolds.clear();
        if !has_area(convex) {
            return f32::MAX;
        }
        if let Some(grid) = composite.grid().filter(|grid| grid.kind() == GridKind::Tiles)
            && let Some(own) = convex.convex()
        {
            let center = convex.centroid();
            let reach = |way: Vec2| {
                pose.rotation.unrotate(way).dot(own.support(pose.rotation.unrotate(way)) - center)
            };
            manifolds.extend(Tiles(grid).unearth(pose.apply(center), reach));
        }
        let list = &mut scratch.links;
        with_links!(
            composite,
            |links| match classify(convex).0 {
                _ if !manifolds.is_empty() => 0.0,
                ALONE => runs::collide::<MAX_VERTICES, _>(
                    margins,
                    links,
                    convex,
                    pose,
                    material_of,
                    manifolds,
                    list
                ),
                _ => runs::collide::<FEW_VERTICES, _>(
                    margins,
                    links,
                    convex,
                    pose,
                    material_of,
                    manifolds,
                    list
                ),
            },
            f32::MAX
        )
    }
}

/// A geometry's weight and its half extents as a [`Pair`] holds them. A capsule is a box with no width.
/// Only a circle has no height, which is how a kernel tells which of the two it is.
#[inline(always)]
fn classify(geometry: &Geometry) -> (usize, Vec2) {
    match *geometry {
        Geometry::Circle { half_extents, .. }
        | Geometry::Rectangle { half_extents, .. }
        | Geometry::Capsule { half_extents, .. } => {
            (if half_extents.y > 0.0 { BOX } else { CIRCLE }, half_extents)
        }
        Geometry::Polygon { ref polygon, .. } => (
            if polygon.has_many() { ALONE } else { RING },
            Vec2::uniform(polygon.extent.inner_radius.at_least(f32::MIN_POSITIVE)),
        ),
        Geometry::HalfSpace { .. } => (ALONE, Vec2::new(0.0, 1.0)),
        Geometry::Segment { .. }
        | Geometry::Chain { .. }
        | Geometry::Grid { .. }
        | Geometry::Compound { .. } => (RING, Vec2::new(0.0, 1.0)),
    }
}

fn has_area(geometry: &Geometry) -> bool {
    geometry.class() == Class::Convex && !matches!(geometry, Geometry::Segment { radius: 0.0, .. })
}

struct Buckets<'a> {
    margins: Margins,
    pairs: &'a [ConvexPair<'a, D2>],
    outcomes: &'a mut [ConvexOutcome<D2>],
    scratch: &'a mut Scratch,
    lens: [usize; BUCKETS],
}

/// Runs a kernel over a bucket. A macro, because a closure this large would need forcing inline each time.
macro_rules! run_bucket {
    ($self:ident, $bucket:expr, |$pair:ident, $live:pat_param| $kernel:expr) => {
        let (bucket, len) = (&$self.scratch.buckets[$bucket], $self.lens[$bucket]);
        for start in (0..len).step_by(L::WIDTH) {
            // Lanes past the end work on stale pairs, and their results are not read.
            let live = &bucket[start..len.min(start + L::WIDTH)];
            let ($pair, $live) = (Pair::<L>::load_records(&bucket[start..]), live);
            let mut found = [Found::default(); MAX_WIDTH];
            rockslide_core::own_frame(
                #[inline(always)]
                || $kernel.store_records(&mut found),
            );
            for (pair, found) in live.iter().zip(&found) {
                $self.outcomes[pair.index()] = found.outcome();
            }
        }
    };
}

impl Kernel for Buckets<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self) {
        let (margins, pairs) = (self.margins, self.pairs);
        let stage = &mut *self.scratch.stage;
        run_bucket!(self, CIRCLE + CIRCLE, |pair, _| circles::with_circle(&pair, margins));
        run_bucket!(self, BOX + CIRCLE, |pair, _| circles::with_box(&pair, margins));
        run_bucket!(self, BOX + BOX, |pair, _| boxes::collide(&pair, margins));
        if self.lens[RING + CIRCLE] + self.lens[RING + BOX] == 0 {
            return;
        }
        let (mut a, mut b, mut axes) = (Rings::empty(), Rings::empty(), [Axis::default(); 2 * FEW_VERTICES]);
        run_bucket!(self, RING + CIRCLE, |pair, live| {
            let other = |pair: &Pair| {
                let ConvexPair { a, b, .. } = pairs[pair.index()];
                if pair.half_a.y == 0.0 { b } else { a }
            };
            a.load(live.iter().map(other), stage);
            circles::with_ring(&pair, &a, margins)
        });
        run_bucket!(self, RING + BOX, |pair, live| {
            a.load(live.iter().map(|pair| pairs[pair.index()].a), stage);
            b.load(live.iter().map(|pair| pairs[pair.index()].b), stage);
            polygons::collide(&pair, [&mut a, &mut b], &mut axes, margins)
        });
    }
}
