//! The time per pair of each 2D manifold kernel, sorting and output included.

use std::f32::consts::TAU;
use std::hint::black_box;

use criterion::{Criterion, Throughput};
use rockslide_collide::d2::{Geometry, Scratch};
use rockslide_collide::{BATCH_LEN, Collide, ConvexOutcome, ConvexPair, Margins};
use rockslide_core::{D2, Pose, Random, Rot2, Rotation, Simd, Vec2};

/// Too many for the branch predictor to learn the order of their kinds.
const PAIRS: usize = 256 * BATCH_LEN;

fn polar(angle: f32, radius: f32) -> Vec2 {
    Rot2::from_turn(angle).rotate(Vec2::new(radius, 0.0))
}

fn convex(criterion: &mut Criterion) {
    let (ball, block, capsule) =
        (Geometry::circle(0.5), Geometry::rectangle(1.0, 1.0), Geometry::capsule(1.4, 0.4));
    let pentagon =
        Geometry::polygon(&[0.0, 0.2, 0.4, 0.6, 0.8].map(|turns| polar(turns * TAU, 0.6))).unwrap();
    let mixes: [(&str, &[&Geometry]); 6] = [
        ("circles", &[&ball]),
        ("boxes", &[&block]),
        ("pentagons", &[&pentagon]),
        ("circles and boxes", &[&ball, &block]),
        ("circles, boxes and capsules", &[&ball, &block, &capsule]),
        ("everything", &[&ball, &block, &capsule, &pentagon]),
    ];
    let mut group = criterion.benchmark_group("convex 2d");
    group.throughput(Throughput::Elements(PAIRS as u64));
    for (name, kinds) in mixes {
        let mut random = Random::new(1);
        let pair = |_| {
            let (a, b) = (kinds[random.below(kinds.len())], kinds[random.below(kinds.len())]);
            let position = polar(random.range(0.0, TAU), random.range(0.95, 1.3));
            ConvexPair { a, b, pose: Pose { position, rotation: random.rotation::<D2>() }, cache: 0 }
        };
        let pairs: Vec<ConvexPair<'_, D2>> = (0..PAIRS).map(pair).collect();
        let (mut outcomes, mut scratch) = ([ConvexOutcome::default(); BATCH_LEN], Scratch::default());
        for simd in [Simd::Portable, Simd::Avx2, Simd::Avx512] {
            group.bench_function(format!("{name}/{simd:?}"), |bencher| {
                bencher.iter(|| {
                    for batch in pairs.chunks(BATCH_LEN) {
                        D2::collide_convex(simd, Margins::new(1.0), batch, &mut outcomes, &mut scratch);
                        black_box(&outcomes);
                    }
                });
            });
        }
    }
}

fn chain(criterion: &mut Criterion) {
    let ring: Vec<_> = (0..360).map(|degrees| polar(-TAU * degrees as f32 / 360.0, 40.0)).collect();
    let (bowl, mut random) = (Geometry::chain_loop(&ring).unwrap(), Random::new(2));
    let (mut manifolds, mut scratch) = (Vec::new(), Scratch::default());
    for (name, distance) in [("touching", 39.55), ("clear", 30.0)] {
        let pose =
            |_| Pose { position: polar(random.range(0.0, TAU), distance), rotation: random.rotation::<D2>() };
        let poses: Vec<Pose<D2>> = (0..4096).map(pose).collect();
        let (block, mut poses) = (Geometry::rectangle(0.7, 0.7), poses.iter().cycle());
        criterion.bench_function(&format!("box in a chain/{name}"), |bencher| {
            bencher.iter(|| {
                let pose = *poses.next().unwrap();
                D2::collide_composite(
                    Margins::new(1.0),
                    &bowl,
                    &block,
                    pose,
                    &|_| 0,
                    &mut manifolds,
                    &mut scratch,
                )
            });
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    convex(&mut criterion);
    chain(&mut criterion);
    criterion.final_summary();
}
