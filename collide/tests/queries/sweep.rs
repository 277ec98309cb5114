//! Sweeps, against a bisection of the distance.

use rockslide_collide::query::{
    SweepHit, closest_point, separation, signed_distance, sweep, sweep_both_sides,
};
use rockslide_collide::{Convex, Geometry};
use rockslide_core::{Lanes, Pose, Random, Vector, VectorOf};

use crate::shapes::*;

in_both_dimensions!(
    a_sweep_stops_where_the_distance_first_reaches_zero,
    a_ball_lands_on_boxes_of_any_width_from_any_length_of_cast,
    a_grazing_sweep_lands_at_the_right_distance,
    a_probe_in_touch_hits_only_if_it_moves_inward,
    a_sweep_finds_the_first_part_of_hills,
    a_sweep_passes_up_through_terrain,
    casts_at_both_sides_stop_under_hills,
    a_sweep_at_both_sides_leaves_either_freely,
    a_ball_that_is_level_with_terrain_hits_its_rim,
    any_probe_whose_middle_is_in_front_stops_at_the_rim,
    a_probe_that_is_part_way_through_terrain_meets_no_seam,
    a_probe_that_rests_on_the_next_shape_brushes_past_the_rim,
);

fn cast<D: Shapes>(
    target: &D::Geometry,
    probe: &D::Geometry,
    pose: Pose<D>,
    by: VectorOf<D>,
) -> Option<SweepHit<D>> {
    let cast = |limit| sweep(target, probe.convex().unwrap(), pose, by, SLOP, limit);
    let hit = cast(1.0)?;
    let again = cast(hit.fraction).expect("a limit at the hit keeps it");
    assert_eq!((again.fraction, again.part), (hit.fraction, hit.part));
    assert!(hit.fraction == 0.0 || cast(hit.fraction.next_down()).is_none());
    Some(hit)
}

/// The least of a convex function on `0..=end`.
fn least(end: f32, function: impl Fn(f32) -> f32) -> f32 {
    let (mut low, mut high) = (0.0, end);
    for _ in 0..30 {
        let (left, right) = (low + 0.4 * (high - low), low + 0.6 * (high - low));
        if function(left) < function(right) { high = right } else { low = left }
    }
    function(low).at_most(function(high))
}

fn a_sweep_stops_where_the_distance_first_reaches_zero<D: Shapes>() {
    let (mut random, mut hits) = (Random::new(1), 0);
    for round in 0..ROUNDS {
        let target = any_convex::<D>(&mut random, [1.0, 4.0][round % 2]);
        let probe = if round % 3 == 0 { D::ball(0.4) } else { any_convex::<D>(&mut random, 1.0) };
        let pose = any_pose::<D>(&mut random, 4.0);
        let by = (random.vector::<VectorOf<D>>(1.0) - pose.position) * random.range(0.2, 3.0);
        let gap_at = |time: f32| gap(&target, &probe, Pose { position: pose.position + by * time, ..pose });
        match cast(&target, &probe, pose, by) {
            _ if gap_at(0.0).abs() <= SLOP => {}
            None => assert!(least(1.0, gap_at) > -1e-5, "round {round}"),
            Some(hit) if gap_at(0.0) < 0.0 => assert_eq!((hit.fraction, hit.normal.length()), (0.0, 0.0)),
            Some(hit) => {
                hits += 1;
                assert_near(gap_at(hit.fraction), 0.0, 1e-5);
                assert!(least(hit.fraction, gap_at) > -1e-5 && hit.normal.dot(by) < 0.0, "round {round}");
                assert_near(closest_point(&target, hit.point, 1.0).unwrap().distance, 0.0, 1e-5);
                // The normal is that of a plane between the two.
                let top = target.convex().unwrap().support(hit.normal);
                assert_near((top - hit.point).dot(hit.normal), 0.0, 1e-4);
            }
        }
    }
    assert!(hits > ROUNDS / 5);
}

fn a_ball_lands_on_boxes_of_any_width_from_any_length_of_cast<D: Shapes>() {
    for width in [5.0, 50.0, 500.0, 5000.0] {
        let half_extents = VectorOf::<D>::from_axes(|axis| if axis == 1 { 1.0 } else { 0.5 * width });
        for length in [1.5, 10.0, 1e9, 1e18] {
            for probe in [D::ball(0.5), D::capsule(0.25, 0.25), D::block(Vector::uniform(0.5))] {
                for x in [0.0, 0.37 * width, 0.5 * width] {
                    let hit = cast::<D>(
                        &D::block(half_extents),
                        &probe,
                        at(xy::<D>(x, 3.0)),
                        xy::<D>(0.0, -length),
                    )
                    .unwrap();
                    assert_near(hit.fraction * length, 1.5, 1e-5);
                    assert_near(hit.normal, xy::<D>(0.0, 1.0), 1e-5);
                }
            }
        }
    }
    let hit = cast::<D>(&D::ball(1.0), &D::ball(0.5), at(xy::<D>(0.0, 3.0)), xy::<D>(0.0, -1e18)).unwrap();
    assert_near(hit.fraction * 1e18, 1.5, 1e-5);
}

/// Level floors of every class, and a point in the middle of each.
fn floors<D: Shapes>() -> impl Iterator<Item = (D::Geometry, VectorOf<D>)> {
    let (ground, pose) = D::ground();
    let solids = [(ground, -pose.position), (D::block(Vector::uniform(8.0)), xy::<D>(0.0, 8.0))];
    solids.into_iter().chain(D::terrains(|_, _| 0.0).into_iter().map(|terrain| (terrain, middle::<D>())))
}

fn a_grazing_sweep_lands_at_the_right_distance<D: Shapes>() {
    for (floor, top) in floors::<D>() {
        for probe in [D::ball(0.5), D::capsule(0.25, 0.25), D::block(Vector::uniform(0.5))] {
            let (height, by) = (1.0 / 128.0, xy::<D>(8.0, -1.0 / 64.0));
            let hit = cast::<D>(&floor, &probe, at(top + xy::<D>(-4.0, 0.5 + height)), by).unwrap();
            assert_near(hit.fraction * 8.0, 4.0, 1e-3);
        }
    }
}

fn a_probe_in_touch_hits_only_if_it_moves_inward<D: Shapes>() {
    let mut random = Random::new(2);
    for (floor, top) in floors::<D>() {
        for round in 0..ROUNDS / 10 {
            let (probe, rotation) = (any_convex::<D>(&mut random, 1.0), random.rotation::<D>());
            let (x, sunk) = (random.range(-2.0, 2.0), [0.0, 0.9, -0.9][round % 3] * SLOP);
            let pose = Pose::<D> { position: top + xy::<D>(x, foot::<D>(&probe, rotation) - sunk), rotation };
            assert!(cast(&floor, &probe, pose, xy::<D>(3.0, 0.0)).is_none());
            assert!(cast(&floor, &probe, pose, xy::<D>(-3.0, 1.0)).is_none());
            assert!(cast(&floor, &probe, pose, Vector::zero()).is_none());
            let hit = cast(&floor, &probe, pose, xy::<D>(1.0, -1.0))
                .unwrap_or_else(|| panic!("{probe:?} {pose:?}"));
            assert_near(hit.fraction, (-sunk).at_least(0.0), 1e-5);
            assert!(hit.normal.dot(xy::<D>(1.0, -1.0)) < 0.0);
        }
        let sunk = cast::<D>(&floor, &D::ball(0.5), at(top + xy::<D>(0.3, 0.4)), xy::<D>(0.0, 1.0)).unwrap();
        assert_eq!((sunk.fraction, sunk.normal.length()), (0.0, 0.0));
    }
}

fn a_sweep_finds_the_first_part_of_hills<D: Shapes>() {
    let mut random = Random::new(3);
    for terrain in hills::<D>() {
        for round in 0..ROUNDS / 20 {
            let (probe, mut pose) = (any_convex::<D>(&mut random, 1.0), any_pose::<D>(&mut random, 1.0));
            pose.position += middle::<D>() + xy::<D>(0.0, 4.0);
            let by = (random.vector::<VectorOf<D>>(3.0) + xy::<D>(0.0, -9.0)) * [1.0, 1e17][round % 2];
            let hit = cast(&terrain, &probe, pose, by).unwrap();
            let pose_at = |share: f32| Pose { position: pose.position + by * (hit.fraction * share), ..pose };
            assert!((0..20).all(|step| gap(&terrain, &probe, pose_at(step as f32 / 20.0)) > 0.0));
            assert_near(gap(&terrain, &probe, pose_at(1.0)), 0.0, 1e-5);
            terrain.visit_parts(terrain.extent().core, Vector::zero(), &mut |part| {
                if part.index == hit.part {
                    assert!(signed_distance(part.convex, Convex::ball(0.0), at(hit.point)).distance < 1e-5);
                }
                1.0
            });
        }
    }
}

fn a_sweep_passes_up_through_terrain<D: Shapes>() {
    for terrain in D::terrains(|_, _| 0.0) {
        for probe in [D::ball(0.5), D::block(Vector::uniform(0.5))] {
            for start in [-2.0, -0.2] {
                assert!(
                    cast::<D>(&terrain, &probe, at(middle::<D>() + xy::<D>(-3.0, start)), xy::<D>(6.0, 3.0))
                        .is_none()
                );
            }
        }
    }
}

fn a_ball_that_is_level_with_terrain_hits_its_rim<D: Shapes>() {
    for terrain in D::terrains(|_, _| 0.0) {
        for (radius, height) in [(0.2, 0.1), (0.2, 0.0), (0.02, 0.01), (0.9, 0.85)] {
            let start = |height| at(middle::<D>() + xy::<D>(-9.0, height));
            let hit = cast::<D>(&terrain, &D::ball(radius), start(height), xy::<D>(2.0, 0.0)).unwrap();
            let short = (radius * radius - height * height).sqrt();
            assert_near(hit.fraction, 0.5 * (1.0 - short), 1e-5);
            assert_near(hit.normal, xy::<D>(-short, height) * (1.0 / radius), 1e-3);
            for rise in [0.0, -0.01] {
                assert!(
                    cast::<D>(&terrain, &D::ball(radius), start(-0.5 * radius), xy::<D>(9.0, rise)).is_none()
                );
            }
        }
    }
}

fn any_probe_whose_middle_is_in_front_stops_at_the_rim<D: Shapes>() {
    let (mut random, mut hits) = (Random::new(4), 0);
    for terrain in D::terrains(|_, _| 0.0) {
        for round in 0..ROUNDS / 10 {
            let (probe, rotation) = (any_convex::<D>(&mut random, 1.0), random.rotation::<D>());
            let mut pose = Pose::<D> { position: middle::<D>() + random.vector(1.0), rotation };
            let center = pose.apply(probe.convex().unwrap().core.middle()).axis(1);
            pose.position += xy::<D>(-12.0, random.range(0.0, 0.3) - center);
            let by = xy::<D>(9.0, [0.0, random.range(0.0, 0.3)][round % 2]);
            let gap_at =
                |time: f32| gap(&terrain, &probe, Pose { position: pose.position + by * time, ..pose });
            let touch = (0..30).fold(0.0, |time, _| time + (gap_at(time) - 1e-3) / 9.1);
            let ahead = Pose { position: pose.position + by * touch, ..pose };
            let found = separation(&terrain, probe.convex().unwrap(), ahead, f32::MAX).unwrap();
            let depth = foot::<D>(&probe, rotation) - ahead.position.axis(1);
            match cast(&terrain, &probe, pose, by) {
                Some(hit) => {
                    hits += 1;
                    assert_near(gap_at(hit.fraction), 0.0, 1e-5);
                }
                None => assert!(
                    found.distance > 1.1e-3 || depth < 0.05 || found.normal.axis(1) < -0.6,
                    "round {round}"
                ),
            }
        }
    }
    assert!(hits > ROUNDS / 20, "{hits}");
}

fn a_probe_that_is_part_way_through_terrain_meets_no_seam<D: Shapes>() {
    let mut random = Random::new(5);
    for terrain in D::terrains(|_, _| 0.0) {
        for round in 0..ROUNDS / 10 {
            let (probe, rotation) = (any_convex::<D>(&mut random, 1.0), random.rotation::<D>());
            let mut pose = Pose::<D> { position: middle::<D>() + random.vector(1.0), rotation };
            pose.position -= xy::<D>(0.0, pose.apply(probe.convex().unwrap().core.middle()).axis(1) + 0.01);
            let way = random.vector::<VectorOf<D>>(12.0);
            let by = way + xy::<D>(0.0, [0.0, random.range(-1.0, 1.0)][round % 2] - way.axis(1));
            assert!(cast(&terrain, &probe, pose, by).is_none(), "round {round}");
        }
    }
}

fn a_probe_that_rests_on_the_next_shape_brushes_past_the_rim<D: Shapes>() {
    for terrain in D::terrains(|x, _| -0.3 * x) {
        for probe in [D::ball(0.5), D::capsule(0.25, 0.25), D::block(Vector::uniform(0.5))] {
            let hits = |sunk: f32| {
                cast::<D>(&terrain, &probe, at(middle::<D>() + xy::<D>(-9.0, 0.5 - sunk)), xy::<D>(4.0, 0.0))
            };
            assert!(hits(0.9 * SLOP).is_none() && hits(1.1 * SLOP).is_some());
        }
    }
}

fn casts_at_both_sides_stop_under_hills<D: Shapes>() {
    let mut random = Random::new(6);
    for terrain in hills::<D>() {
        for _ in 0..ROUNDS / 20 {
            let (probe, mut pose) = (any_convex::<D>(&mut random, 1.0), any_pose::<D>(&mut random, 1.0));
            pose.position += middle::<D>() - xy::<D>(0.0, 4.0);
            let by = random.vector::<VectorOf<D>>(2.0) + xy::<D>(0.0, 9.0);
            let hit = sweep_both_sides(&terrain, probe.convex().unwrap(), pose, by, SLOP, 1.0).unwrap();
            let pose_at = |share: f32| Pose { position: pose.position + by * (hit.fraction * share), ..pose };
            assert!((0..20).all(|step| gap(&terrain, &probe, pose_at(step as f32 / 20.0)) > 0.0));
            assert_near(gap(&terrain, &probe, pose_at(1.0)), 0.0, 1e-5);

            let back = terrain.ray_at_backs(pose.position, by, 1.0).unwrap();
            let front = terrain.ray(pose.position + by, -by, 1.0).unwrap();
            assert_near(back.fraction + front.fraction, 1.0, 1e-5);
            assert_near(back.normal, -front.normal, 1e-5);
        }
    }
}

fn a_sweep_at_both_sides_leaves_either_freely<D: Shapes>() {
    for terrain in D::terrains(|_, _| 0.0) {
        for probe in [D::ball(0.5), D::block(Vector::uniform(0.5))] {
            for side in [-1.0, 1.0] {
                let pose = at(middle::<D>() + xy::<D>(-0.01, side * (0.5 - 0.8 * SLOP)));
                let hits = |rise: f32| {
                    sweep_both_sides(
                        &terrain,
                        probe.convex().unwrap(),
                        pose,
                        xy::<D>(5.0, side * rise),
                        SLOP,
                        1.0,
                    )
                };
                assert!(hits(0.0).is_none() && hits(0.002).is_none() && hits(-0.1).is_some());
            }
        }
    }
}
