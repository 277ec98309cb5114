use rockslide_collide::d2::{Geometry, Scratch};
use rockslide_collide::{BATCH_LEN, ConvexOutcome, ConvexPair};
use rockslide_core::{D2, Pose, Random, Simd, Vec2, Vector};

use crate::oracle::*;

fn distance(a: &Geometry, b: &Geometry, pose: Pose<D2>) -> f32 {
    signed_distance(&core(a, Pose::identity()), &core(b, pose)) - a.radius() - b.radius()
}

/// Two shapes that about touch.
fn close_pair(random: &mut Random) -> (Geometry, Geometry, Pose<D2>) {
    let (a, b) = (any_shape(random), any_shape(random));
    let angle = if random.below(3) == 0 { random.range(-0.01, 0.01) } else { random.range(-3.2, 3.2) };
    let mut pose = Pose { position: polar(random.range(-3.2, 3.2), 4.0), ..pose(0.0, 0.0, angle) };
    let (direction, wanted) = (pose.position * 0.25, random.range(-0.06, 0.04));
    for _ in 0..6 {
        pose.position -= direction * (distance(&a, &b, pose) - wanted);
    }
    (a, b, pose)
}

#[test]
fn manifolds_agree_with_brute_force() {
    let (mut random, mut touching, mut missed) = (Random::new(1), 0, 0);
    for _ in 0..6000 {
        let (a, b, pose) = close_pair(&mut random);
        let (truth, outcome) = (distance(&a, &b, pose), collide(&a, &b, pose, 0));
        let manifold = outcome.manifold;
        let case = format!("{a:?}\n{b:?}\n{pose:?}\n{truth}\n{outcome:?}");
        if manifold.len == 0 {
            assert!(truth > -1.6 * SLOP, "only a graze may go without a contact: {case}");
            assert!(outcome.gap <= truth.abs() + 1e-5 && outcome.gap > truth - 0.3 * SLOP, "{case}");
            missed += u32::from(truth < 3.5 * SLOP);
            continue;
        }
        touching += 1;
        let along_normal = gap_along(&core(&a, Pose::identity()), &core(&b, pose), manifold.normal);
        assert!((manifold.normal.length() - 1.0).abs() < 1e-5, "{case}");
        assert!((along_normal - a.radius() - b.radius() - truth).abs() < 0.3 * SLOP, "{case}");
        assert!((separation(&manifold) - truth).abs() < 0.3 * SLOP, "{case}");
        for point in manifold.points().iter().filter(|point| point.separation < 4.0 * SLOP) {
            let half = manifold.normal * (0.5 * point.separation);
            assert!(height_over(&a, Pose::identity(), point.point - half) < 0.3 * SLOP, "{case}");
            assert!(height_over(&b, pose, point.point + half) < 0.3 * SLOP, "{case}");
        }
        assert!(manifold.len == 1 || manifold.slots[0].id != manifold.slots[1].id, "{case}");
    }
    assert!(touching > 4000 && missed < touching / 15, "{touching} touched, {missed} grazed");
}

#[test]
fn the_gap_of_distant_shapes_is_a_tight_lower_bound() {
    let mut random = Random::new(2);
    for _ in 0..4000 {
        let (a, b) = (any_shape(&mut random), any_shape(&mut random));
        let pose = Pose { position: random.vector(5.0), rotation: random.rotation::<D2>() };
        let (truth, gap) = (distance(&a, &b, pose), collide(&a, &b, pose, 0).gap);
        assert!(truth < 0.03 || (gap <= truth + 1e-5 && gap > 0.95 * truth - SLOP), "{gap} for {truth}");
    }
}

fn bits(outcome: &ConvexOutcome<D2>) -> String {
    format!(
        "{:?} {:?} {:?} {}",
        outcome.manifold.points(),
        outcome.manifold.normal,
        outcome.gap,
        outcome.cache
    )
}

#[test]
fn a_pair_gets_the_same_bits_at_any_width_and_among_any_neighbours() {
    let (mut random, mut scratch) = (Random::new(3), Scratch::default());
    for round in 0..12 {
        let cases: Vec<_> = (0..BATCH_LEN - 11 * round).map(|_| close_pair(&mut random)).collect();
        let pairs: Vec<_> = cases
            .iter()
            .map(|(a, b, pose)| ConvexPair { a, b, pose: *pose, cache: random.bits() as u32 })
            .collect();
        let alone: Vec<_> =
            pairs.iter().map(|pair| bits(&collide(pair.a, pair.b, pair.pose, pair.cache))).collect();
        for simd in [Simd::Portable, Simd::Avx2, Simd::Avx512] {
            assert_eq!(collide_all(simd, &pairs, &mut scratch).iter().map(bits).collect::<Vec<_>>(), alone);
        }
    }
}

#[test]
fn coincident_shapes_are_pushed_apart() {
    let mut random = Random::new(4);
    let specks = [Geometry::circle(1e-20), Geometry::rectangle(1e-20, 1e-20), Geometry::capsule(1.0, 0.5)];
    let dot = Geometry::segment(UP, UP).rounded(0.5);
    for shape in (0..200).map(|_| any_shape(&mut random)).chain(specks).chain([dot]) {
        let manifold = collide(&shape, &shape, Pose::identity(), 0).manifold;
        assert!(separation(&manifold) < 0.0, "{shape:?} {manifold:?}");
        assert!((manifold.normal.length() - 1.0).abs() < 1e-5);
        assert!(manifold.points().iter().all(|point| point.point.length() < 3.0));
    }
}

#[test]
fn shapes_rest_precisely_on_a_floor_thousands_of_times_their_size() {
    let corners = points(&[[-5e3, -1.0], [5e3, -1.0], [5e3, 0.0], [-5e3, 0.0]]);
    let floors = [
        (Geometry::rectangle(1e4, 2.0), 1.0),
        (Geometry::polygon(&corners).unwrap(), 0.0),
        (Geometry::segment(corners[2], corners[3]), 0.0),
    ];
    for (floor, top) in floors {
        for (shape, angle, height) in sliders() {
            for x in [0.3, -4321.0] {
                let manifold = collide(&floor, &shape, pose(x, top + height - 0.001, angle), 0).manifold;
                assert!((manifold.normal - UP).length() < 1e-6, "{shape:?} {manifold:?}");
                assert!((separation(&manifold) + 0.001).abs() < 1e-5, "{shape:?} {manifold:?}");
            }
        }
    }
}

#[test]
fn a_rocking_box_keeps_both_points_and_their_ids() {
    let mut random = Random::new(5);
    let square = Geometry::polygon(&points(&[[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])).unwrap();
    for shape in [Geometry::rectangle(1.0, 1.0), square] {
        for _ in 0..500 {
            let pose = pose(random.range(-0.2, 0.2), random.range(0.99, 1.0), random.range(-0.1, 0.1));
            let mut points = collide(&shape, &shape, pose, 0).manifold.points().to_vec();
            points.sort_by(|a, b| a.point.x.total_cmp(&b.point.x));
            assert_eq!(points.iter().map(|point| point.id).collect::<Vec<_>>(), [0, 1]);
        }
    }
}

#[test]
fn two_shapes_with_no_area_never_collide() {
    let line = Geometry::segment(Vec2::new(-1.0, 0.0), Vec2::new(1.0, 0.0));
    assert_eq!(collide(&line, &line, pose(0.0, 0.0, 1.0), 0).manifold.len, 0);
    assert_ne!(collide(&line, &line.clone().rounded(0.1), pose(0.0, 0.0, 1.0), 0).manifold.len, 0);
}

#[test]
fn thick_segments_meet_end_to_end() {
    let rod = Geometry::segment(Vec2::new(-1.0, 0.0), Vec2::new(1.0, 0.0)).rounded(0.1);
    let manifold = collide(&rod, &rod, pose(2.19, 0.0, 0.0), 0).manifold;
    assert!(manifold.normal.x > 0.9999 && (separation(&manifold) + 0.01).abs() < 1e-5);
}
