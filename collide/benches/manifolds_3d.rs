//! The time per pair of each 3D manifold kernel, sorting and output included.

use std::f32::consts::TAU;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use rockslide_collide::d3::{Geometry, Scratch};
use rockslide_collide::query::signed_distance;
use rockslide_collide::{BATCH_LEN, Collide, ConvexOutcome, ConvexPair, Geometry as _, Margins};
use rockslide_core::{D3, Pose, Random, Simd, Vec3, sin_cos};

/// Too many for the branch predictor to learn.
const PAIRS: usize = 64 * BATCH_LEN;

/// The hull of points on a golden spiral over a ball.
fn rock(points: usize) -> Geometry {
    let point = |index: usize| {
        let height = 1.0 - (2 * index + 1) as f32 / points as f32;
        let ((sin, cos), reach) = (sin_cos(TAU * index as f32 / 1.618_034), (1.0 - height * height).sqrt());
        Vec3::new(reach * cos, height, reach * sin) * 0.5
    };
    Geometry::hull(&(0..points).map(point).collect::<Vec<_>>()).unwrap()
}

/// Pairs of the given kinds in random poses, `distance` apart.
fn pairs<'a>(kinds: [&[&'a Geometry]; 2], distance: f32) -> Vec<ConvexPair<'a, D3>> {
    let mut random = Random::new(1);
    let pair = |_| {
        let [a, b] = kinds.map(|kinds| kinds[random.below(kinds.len())]);
        let mut pose = Pose { position: random.vector(1.0), rotation: random.rotation::<D3>() };
        let found = signed_distance(a.convex().unwrap(), b.convex().unwrap(), pose);
        pose.position += found.normal * (distance - found.distance);
        ConvexPair { a, b, pose, cache: 0 }
    };
    (0..PAIRS).map(pair).collect()
}

fn main() {
    let (ball, cube) = (&Geometry::sphere(0.5), &Geometry::cuboid(1.0, 1.0, 1.0));
    let (capsule, cylinder) = (&Geometry::capsule(1.4, 0.3), &Geometry::cylinder(1.0, 0.4));
    let (pebble, boulder, floor) = (&rock(10), &rock(32), &Geometry::cuboid(100.0, 1.0, 100.0));
    let (touching, apart) = (-0.002, 0.1);
    let mut mixes = [
        ("spheres", pairs([&[ball]; 2], touching)),
        ("cuboids", pairs([&[cube]; 2], touching)),
        ("spheres and cuboids", pairs([&[ball, cube]; 2], touching)),
        ("capsules", pairs([&[capsule]; 2], touching)),
        ("cuboid and capsule", pairs([&[cube], &[capsule]], touching)),
        ("rocks of 10", pairs([&[pebble]; 2], touching)),
        ("rocks of 32", pairs([&[boulder]; 2], touching)),
        ("rocks of 10, new", pairs([&[pebble]; 2], touching)),
        ("rocks of 32, new", pairs([&[boulder]; 2], touching)),
        ("rocks of 32, apart", pairs([&[boulder]; 2], apart)),
        ("floor and rock", pairs([&[floor], &[boulder]], touching)),
        ("rock and sphere", pairs([&[boulder], &[ball]], touching)),
        ("floor and cylinder", pairs([&[floor], &[cylinder]], touching)),
        ("cylinders", pairs([&[cylinder]; 2], touching)),
    ];
    let mut criterion = Criterion::default().configure_from_args();
    let mut group = criterion.benchmark_group("convex 3d");
    group.throughput(Throughput::Elements(PAIRS as u64));
    let (mut outcomes, mut scratch) = ([ConvexOutcome::default(); BATCH_LEN], Scratch::default());
    for (name, pairs) in &mut mixes {
        let remembers = !name.ends_with("new");
        for simd in [Simd::Portable, Simd::Avx2, Simd::Avx512] {
            let mut step = || {
                for batch in pairs.chunks_mut(BATCH_LEN) {
                    D3::collide_convex(simd, Margins::new(1.0), batch, &mut outcomes, &mut scratch);
                    for (pair, outcome) in batch.iter_mut().zip(black_box(&outcomes)) {
                        pair.cache = if remembers { outcome.cache } else { 0 };
                    }
                }
            };
            group.bench_function(format!("{name}/{simd:?}"), |bencher| bencher.iter(&mut step));
        }
    }
}
