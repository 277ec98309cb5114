//! Shapes that rest, roll and slide.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use super::*;

fn cubes() -> [Geometry; 2] {
    [Geometry::cuboid(1.0, 1.0, 1.0), box_hull(1.0, 1.0, 1.0)]
}

#[test]
fn stacked_shapes_keep_four_points_and_their_ids_under_noise() {
    let mut random = Random::new(5);
    let [cuboid, hull] = cubes();
    let drum = Geometry::cylinder(1.0, 0.5);
    let stacks = [[&cuboid, &cuboid], [&hull, &hull], [&cuboid, &hull], [&cuboid, &drum], [&drum, &drum]];
    for [a, b] in stacks {
        for (shift, yaw) in [(0.0, 0.0), (0.5, 0.0), (0.0, FRAC_PI_2), (0.0, FRAC_PI_4), (0.2, 0.3)] {
            let still = pose([shift, 0.999, 0.0], [0.0, yaw, 0.0]);
            let first = collide(a, b, still).manifold;
            for _ in 0..100 {
                let noise =
                    Pose { position: random.vector(1e-5), rotation: Quat::from_turn(random.vector(1e-5)) };
                let manifold = collide(a, b, still * noise).manifold;
                assert_eq!(manifold.len, 4, "{a:?} {b:?} {shift} {yaw}");
                for point in manifold.points() {
                    let same = first.points().iter().find(|other| other.id == point.id);
                    let stays = same.is_some_and(|same| (same.point - point.point).length() < 0.1);
                    assert!(stays, "{a:?} {b:?} {shift} {yaw} {first:?} {manifold:?}");
                }
            }
        }
    }
}

#[test]
fn a_tilted_cube_keeps_its_raised_corners() {
    for cube in cubes() {
        let outcome =
            collide(&Geometry::cuboid(9.0, 1.0, 9.0), &cube, pose([0.0, 1.047, 0.0], [0.0, 0.0, 0.1]));
        let raised = outcome.manifold.points().iter().filter(|point| point.separation > SPECULATIVE);
        assert_eq!((outcome.manifold.len, raised.count()), (4, 2));
    }
}

#[test]
fn a_log_rolls_at_one_height_on_two_points() {
    let lying = [FRAC_PI_2, 0.0, 0.0];
    let floors = [Geometry::cuboid(9.0, 1.0, 9.0), box_hull(9.0, 1.0, 9.0), Geometry::cylinder(1.0, 9.0)];
    for log in [Geometry::cylinder(2.0, 0.5), Geometry::capsule(3.0, 0.5)] {
        for step in 0..50 {
            let spin = pose([0.0; 3], [0.0, 0.13 * step as f32, 0.0]);
            let on_floors =
                floors.iter().map(|floor| collide(floor, &log, pose([0.0, 1.0, 0.0], lying) * spin));
            for outcome in on_floors {
                assert_eq!(outcome.manifold.len, 2);
                for point in outcome.manifold.points() {
                    assert!(point.separation.abs() < 1e-5 && point.point.x.abs() < 1e-5, "{point:?}");
                    assert!((point.point.z.abs() - 1.0).abs() < 1e-4, "{point:?}");
                }
            }
            let alongside = collide(&log, &log, pose([1.0, 0.5, 0.0], [0.0; 3]) * spin);
            assert!(alongside.manifold.len == 2 && deepest(&alongside).abs() < 1e-5, "{alongside:?}");
        }
    }
}

#[test]
fn a_log_meets_a_seam_on_both_ends() {
    for log in [Geometry::cylinder(1.0, 0.5), Geometry::capsule(2.0, 0.5)] {
        for tile in [Geometry::cuboid(1.0, 1.0, 9.0), box_hull(1.0, 1.0, 9.0)] {
            for step in 0..130 {
                let (x, yaw) = (-0.5 - 0.001 * step as f32, [0.0, 1e-5, 1e-3, 1e-2][step % 4]);
                let place = pose([x, 0.9999, 0.0], [0.0, yaw, 0.0]) * pose([0.0; 3], [FRAC_PI_2, 0.0, 0.0]);
                let manifold = collide(&tile, &log, place).manifold;
                for end in [-0.5, 0.5] {
                    let held = manifold.points().iter().any(|point| (point.point.z - end).abs() < 0.02);
                    assert!(held, "{log:?} {tile:?} {x} {yaw} {manifold:?}");
                }
            }
        }
    }
}

#[test]
fn nothing_catches_on_the_next_tile() {
    let (mut random, up) = (Random::new(6), Vec3::unit(1));
    for tile in cubes() {
        for trial in 0..8 * KINDS {
            let slider = random_shape(trial % KINDS, &mut random);
            let lying = Quat::from_turn(Vec3::unit(0) * (FRAC_PI_2 * random.below(2) as f32));
            let yaw = [0.0, random.range(0.0, 6.0)][random.below(2)];
            let rotation = Quat::from_turn(up * yaw) * lying;
            let height = 0.5 + reach(&slider, rotation.unrotate(-up)) - random.range(0.0, SLOP);
            let across = random.range(-0.6, 0.6);
            for step in 0..800 {
                let position = Vec3::new(-2.0 + 0.003 * step as f32, height, across);
                for outcome in collide_both_ways(&tile, &slider, Pose { position, rotation }) {
                    let level = (outcome.manifold.normal - up).length() < 1e-3;
                    assert!(
                        outcome.manifold.len == 0 || level,
                        "{tile:?} {slider:?} {position:?} {outcome:?}"
                    );
                }
            }
        }
    }
}

#[test]
fn a_step_of_two_slops_stops_a_cube() {
    for cube in cubes() {
        let outcome = collide(&cube, &cube, pose([-1.01, 1.0 - 2.0 * SLOP, 0.0], [0.0; 3]));
        assert!(outcome.manifold.len > 0 && outcome.manifold.normal.x < -0.999);
    }
}

#[test]
fn cubes_in_a_grid_touch_only_face_to_face() {
    for cube in cubes() {
        for cell in (0..27).filter(|&cell| cell != 13) {
            let offset = [cell % 3, cell / 3 % 3, cell / 9].map(|step| (step - 1) as f32 * 0.999);
            let shares_face = offset.iter().filter(|&&step| step != 0.0).count() == 1;
            assert_eq!(
                collide(&cube, &cube, pose(offset, [0.0; 3])).manifold.len,
                if shares_face { 4 } else { 0 }
            );
        }
    }
}

#[test]
fn a_hull_on_a_blunt_keel_is_held_on_both_sides() {
    let floors =
        [Geometry::cuboid(9.0, 2.0, 9.0), box_hull(9.0, 2.0, 9.0), Geometry::half_space(Vec3::unit(1))];
    for (floor, top) in floors.iter().zip([1.0, 1.0, 0.0]) {
        for rise in [0.002, 0.007, 0.015] {
            let points =
                [[0.0, 0.0, -0.5], [0.0, 0.0, 0.5], [-0.5, rise, 0.0], [0.5, rise, 0.0], [0.0, 0.6, 0.0]];
            let hull = Geometry::hull(&points.map(|[x, y, z]| Vec3::new(x, y, z))).unwrap();
            for roll in [-0.003, 0.0, 0.003] {
                for outcome in collide_both_ways(floor, &hull, pose([0.0, top, 0.0], [0.0, 0.0, roll])) {
                    for x in [-0.5, 0.5] {
                        let corner =
                            outcome.manifold.points().iter().find(|at| (at.point.x - x).abs() < 0.01);
                        let is_right =
                            corner.is_some_and(|at| (at.separation - rise - roll * x).abs() < 1e-4);
                        assert!(is_right, "{floor:?} {rise} {roll} {outcome:?}");
                    }
                }
            }
        }
    }
}
