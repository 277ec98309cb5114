use std::f32::consts::TAU;

use rockslide_collide::Geometry as _;
use rockslide_collide::d2::Geometry;
use rockslide_core::{Pose, Random, Vec2, Vector};

use crate::oracle::*;

#[test]
fn rays_stop_on_the_surface_and_miss_only_what_they_do_not_cross() {
    let (mut random, mut hits) = (Random::new(1), 0);
    for _ in 0..5000 {
        let (shape, origin, end) = (any_shape(&mut random), random.vector(2.0), random.vector::<Vec2>(1.0));
        let height = |point| height_over(&shape, Pose::identity(), point);
        let core = core(&shape, Pose::identity());
        let Some(hit) = shape.ray(origin, end - origin, 1.0) else {
            assert!(height(origin) < 1e-5 || signed_distance(&core, &[origin, end]) > shape.radius() - 1e-5);
            continue;
        };
        hits += 1;
        let point = origin + (end - origin) * hit.fraction;
        assert!(height(origin) > -1e-5 && height(point).abs() < 1e-5 && hit.normal.dot(end - origin) <= 0.0);
        assert!((height(point + hit.normal) - 1.0).abs() < 1e-5);
        assert_eq!(shape.ray(origin, end - origin, hit.fraction).unwrap().fraction, hit.fraction);
        assert!(shape.ray(origin, end - origin, hit.fraction.next_down()).is_none());
    }
    assert!(hits > 1000);
}

#[test]
fn rays_from_far_away_and_of_any_length_stay_exact() {
    for (shape, _, _) in sliders() {
        let near = shape.ray(Vec2::new(0.03, 4.0), -UP * 8.0, 1.0).unwrap();
        let long = shape.ray(Vec2::new(0.03, 4.0), -UP * 1e18, 1.0).unwrap();
        let far = shape.ray(Vec2::new(0.03, 1e9), -UP * 1e18, 1.0).unwrap();
        assert!((long.fraction * 1e18 - near.fraction * 8.0).abs() < 1e-5);
        assert!((far.fraction * 1e9 - 1.0).abs() < 1e-6);
        assert!((far.normal - near.normal).length() < 1e-5 && (long.normal - near.normal).length() < 1e-5);
        assert!(shape.ray(UP, Vec2::zero(), 1.0).is_none());
    }
}

#[test]
fn rays_that_graze_hit() {
    let line = Geometry::segment(Vec2::new(0.5, 0.5), Vec2::new(-0.5, 0.5));
    for (shape, fraction) in
        [(Geometry::rectangle(1.0, 1.0), 0.375), (line, 0.375), (Geometry::circle(0.5), 0.5)]
    {
        assert_eq!(shape.ray(Vec2::new(-2.0, 0.5), Vec2::new(4.0, 0.0), 1.0).unwrap().fraction, fraction);
    }
}

#[test]
fn no_ray_slips_through_the_front_of_a_chain_and_all_pass_its_back() {
    let mut random = Random::new(2);
    let mut ring: Vec<_> =
        (0..500).map(|index| polar(-TAU * index as f32 / 500.0, random.range(9.0, 10.0))).collect();
    let cave = Geometry::chain_loop(&ring).unwrap();
    for (index, &vertex) in ring.iter().enumerate() {
        let hit = cave.ray(Vec2::zero(), vertex * 2.0, 1.0).unwrap();
        assert_eq!((hit.fraction, hit.part as usize), (0.5, index.saturating_sub(1)));
        let origin: Vec2 = random.vector(3.0);
        assert!(cave.ray(origin, (vertex - origin) * 1e16, 1.0).is_some());
    }
    ring.reverse();
    assert!(Geometry::chain_loop(&ring).unwrap().ray(Vec2::zero(), UP * 20.0, 1.0).is_none());
}
