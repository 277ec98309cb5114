//! Random pairs of every two kinds.

use rockslide_collide::Geometry as _;
use rockslide_collide::query::{closest_point, signed_distance};
use rockslide_core::Lanes;

use super::*;

/// Pairs that are about to touch or just overlap. Every other one nearly lines up.
fn close_pairs(count: usize, kinds: [usize; 2], random: &mut Random) -> Vec<(Geometry, Geometry, Pose<D3>)> {
    let pair = |index: usize| {
        let [a, b] = kinds.map(|kind| random_shape(kind, random));
        let quarters = Vec3::unit(random.below(3)) * (random.below(4) as f32 * std::f32::consts::FRAC_PI_2);
        let wobble = [0.0, 1e-4, 1e-2, 0.1][random.below(4)];
        let aligned = Quat::from_turn(quarters) * Quat::from_turn(random.vector(wobble));
        let rotation = if index.is_multiple_of(2) { random.rotation::<D3>() } else { aligned };
        let mut pose = Pose { position: random.vector(1.0), rotation };
        let found = signed_distance(a.convex().unwrap(), b.convex().unwrap(), pose);
        pose.position += found.normal * (random.range(-0.04, 0.04) - found.distance);
        (a, b, pose)
    };
    (0..count).map(pair).collect()
}

fn every_two_kinds() -> impl Iterator<Item = [usize; 2]> {
    (0..KINDS * KINDS).map(|index| [index / KINDS, index % KINDS])
}

/// Gives each pair no cache, a meaningless one, or that of a moment before.
fn with_caches<'a>(
    pairs: &'a [(Geometry, Geometry, Pose<D3>)],
    random: &mut Random,
) -> Vec<ConvexPair<'a, D3>> {
    let pair = |(a, b, pose): &'a (Geometry, Geometry, Pose<D3>)| {
        let nudge = Pose { position: random.vector(0.02), rotation: Quat::from_turn(random.vector(0.02)) };
        let (noise, earlier) = (random.bits() as u32, collide(a, b, *pose * nudge).cache);
        ConvexPair {
            a,
            b,
            pose: *pose,
            cache: [0, noise, noise & 0x3_0707, earlier, earlier][random.below(5)],
        }
    };
    pairs.iter().map(pair).collect()
}

fn separation_along(a: &Geometry, b: &Geometry, pose: Pose<D3>, normal: Vec3) -> f32 {
    normal.dot(pose.position) - reach(a, normal) - reach(b, -pose.rotation.unrotate(normal))
}

/// Whether the shapes overlap by so little along two axes far apart that they may be brushing past each other.
fn could_brush(a: &Geometry, b: &Geometry, pose: Pose<D3>) -> bool {
    let mut shallow = Vec::new();
    for (shape, rotation) in [(a, Quat::IDENTITY), (b, pose.rotation)] {
        shape.visit_triangles(&mut |[p, q, r]| {
            let normal = rotation.rotate((q - p).cross(r - p).direction_or(Vec3::unit(0)));
            shallow.extend(
                [normal, -normal].into_iter().filter(|&n| separation_along(a, b, pose, n) > -1.5 * SLOP),
            );
        });
    }
    shallow.push(signed_distance(a.convex().unwrap(), b.convex().unwrap(), pose).normal);
    shallow.iter().any(|first| shallow.iter().any(|&second| first.dot(second) < 0.55))
}

#[test]
fn manifolds_agree_with_the_true_distance() {
    let mut random = Random::new(1);
    for kinds in every_two_kinds() {
        let pairs = close_pairs(400, kinds, &mut random);
        for ((a, b, pose), outcome) in
            pairs.iter().zip(collide_all(Simd::Auto, BATCH_LEN, &with_caches(&pairs, &mut random)))
        {
            let closest = signed_distance(a.convex().unwrap(), b.convex().unwrap(), *pose);
            let (truth, manifold, curved) =
                (closest.distance, outcome.manifold, a.extent().curved || b.extent().curved);
            let check = |holds: bool, what: &str| {
                assert!(holds, "{what}: {a:?} {b:?} {pose:?} at {truth}: {outcome:?}");
            };
            if manifold.len == 0 {
                check(outcome.gap <= truth.at_least(0.0) + 1e-4, "the gap is too wide");
                check(truth > -0.3 * SLOP || could_brush(a, b, *pose), "an overlap is missed");
                continue;
            }
            check((manifold.normal.length() - 1.0).abs() < 1e-4, "the normal is no unit vector");
            check(deepest(&outcome) <= SPECULATIVE, "no point is within the margin");
            check(deepest(&outcome) >= truth - 0.3 * SLOP, "a point is too deep");
            check(truth > 0.0 || deepest(&outcome) <= truth + 0.4 * SLOP, "the deepest point is missed");
            let along = separation_along(a, b, *pose, manifold.normal);
            check(along >= (truth - 0.4 * SLOP).at_most(-1.5 * SLOP), "the normal does not part the shapes");
            for (index, point) in manifold.points().iter().enumerate() {
                check(manifold.points()[..index].iter().all(|other| other.id != point.id), "an id repeats");
                // The point of a round surface moves with the normal, and with the tilt between two rods.
                if point.separation > SPECULATIVE || (curved && point.separation > deepest(&outcome)) {
                    continue;
                }
                let rods = a.height().is_some() && b.height().is_some() && manifold.len > 1;
                let tilt = if rods {
                    pose.rotation.rotate(Vec3::unit(1)).cross(Vec3::unit(1)).length()
                } else {
                    0.0
                };
                // A rod that lies along an edge keeps both ends, even a little beside it.
                let beside = if manifold.len == 2 {
                    a.radius().or(b.radius()).map_or(0.0, |radius| (0.4 * SLOP * radius).sqrt())
                } else {
                    0.0
                };
                let leeway = 0.4 * SLOP
                    + beside
                    + if curved { (manifold.normal - closest.normal).length() + tilt } else { 0.0 };
                for (shape, local) in [(a, point.point), (b, pose.unapply(point.point))] {
                    let away = closest_point(shape, local, f32::MAX).unwrap().distance;
                    check(away.abs() <= 0.5 * point.separation.abs() + leeway, "a point is off a surface");
                }
            }
        }
    }
}

#[test]
fn every_width_and_batch_gives_the_same_bits() {
    let mut random = Random::new(2);
    let mut pairs: Vec<_> = every_two_kinds().flat_map(|kinds| close_pairs(30, kinds, &mut random)).collect();
    (1..pairs.len()).for_each(|index| pairs.swap(index, random.below(index)));
    let bits = |outcome: &ConvexOutcome<D3>| match outcome.manifold.points() {
        [] => format!("{:?} {}", outcome.gap, outcome.cache),
        points => format!("{:?} {points:?} {}", outcome.manifold.normal, outcome.cache),
    };
    let pairs = with_caches(&pairs, &mut random);
    let alone = collide_all(Simd::Portable, 1, &pairs);
    for simd in [Simd::Portable, Simd::Avx2, Simd::Avx512] {
        for batch_len in [1, 37, BATCH_LEN] {
            for (outcome, expected) in collide_all(simd, batch_len, &pairs).iter().zip(&alone) {
                assert_eq!(bits(outcome), bits(expected));
            }
        }
    }
}

#[test]
fn coincident_shapes_get_a_way_out() {
    let mut random = Random::new(3);
    for kinds in every_two_kinds() {
        for turn in [[0.0; 3], [std::f32::consts::FRAC_PI_2, 0.0, 0.0], [0.3, 0.5, 0.7]] {
            let a = random_shape(kinds[0], &mut random);
            let b = if kinds[0] == kinds[1] { a.clone() } else { random_shape(kinds[1], &mut random) };
            let outcome = collide(&a, &b, pose([0.0; 3], turn));
            assert!(deepest(&outcome) < 0.0, "{a:?} {b:?} {turn:?}");
            assert!((outcome.manifold.normal.length() - 1.0).abs() < 1e-4, "{a:?} {b:?} {turn:?}");
            assert!(outcome.manifold.points().iter().all(|point| point.point.length() < 3.0));
        }
    }
}

#[test]
fn anything_lands_on_a_floor_of_any_size_at_its_lowest_point() {
    let (mut random, up) = (Random::new(4), Vec3::unit(1));
    let floors = [
        (Geometry::half_space(up * 3.0), 0.0),
        (Geometry::cuboid(5000.0, 2.0, 5000.0), 1.0),
        (box_hull(5000.0, 2.0, 5000.0), 1.0),
        (Geometry::cylinder(2.0, 2500.0), 1.0),
    ];
    for (floor, top) in &floors {
        for trial in 0..60 * KINDS {
            let shape = random_shape(trial % KINDS, &mut random);
            let wobble = [0.0, 1e-4, 0.02, 3.0][random.below(4)];
            let rotation = Quat::from_turn(random.vector(wobble));
            let height = random.range(-0.03, 0.015);
            let center = top + height + reach(&shape, rotation.unrotate(-up));
            let position = Vec3::new(random.range(-100.0, 100.0), center, random.range(-100.0, 100.0));
            for outcome in collide_both_ways(floor, &shape, Pose { position, rotation }) {
                assert!(
                    (deepest(&outcome) - height).abs() < 1e-3,
                    "{floor:?} {shape:?} {height} {outcome:?}"
                );
                assert!((outcome.manifold.normal - up).length() < 1e-3, "{floor:?} {shape:?} {outcome:?}");
            }
            let lifted = collide(floor, &shape, Pose { position: position + up, rotation });
            assert!(lifted.manifold.len == 0 && (lifted.gap - 1.0 - height).abs() < 2e-3, "{lifted:?}");
        }
    }
}
