//! Manifolds of every kind of convex shape.

use rockslide_collide::d3::Geometry;
use rockslide_collide::query::signed_distance;
use rockslide_collide::{Collide, Convex, Core, Geometry as _, Margins};
use rockslide_core::{D3, Lanes, Manifold, Pose, Quat, Random, Rotation, Vec3, Vector};

use crate::{Corners, dirtied, grid, mesh, noise};

const UP: Vec3 = Vec3::new(0.0, 1.0, 0.0);

fn shapes(random: &mut Random) -> [Geometry; 5] {
    let cloud: Vec<Vec3> = (0..14).map(|_| random.vector(0.5)).collect();
    [
        Geometry::sphere(0.4),
        Geometry::capsule(1.3, 0.2),
        Geometry::cuboid(0.9, 0.5, 0.7),
        Geometry::cylinder(0.8, 0.35),
        Geometry::hull(&cloud).unwrap(),
    ]
}

/// By turns: any orientation, upright, and lying down.
fn orientation(round: usize, random: &mut Random) -> Quat {
    let heading = Quat::from_turn(UP * random.range(-3.0, 3.0));
    match round % 4 {
        0 => heading,
        1 => heading * Quat::from_turn(Vec3::unit(0) * std::f32::consts::FRAC_PI_2),
        _ => random.rotation::<D3>(),
    }
}

/// The pose whose lowest point is `gap` above the plane `y = 0`.
fn standing(shape: &Geometry, rotation: Quat, [x, z]: [f32; 2], gap: f32) -> Pose<D3> {
    Pose { position: Vec3::new(x, gap - shape.bounds(rotation).min.y, z), rotation }
}

fn collide(terrain: &Geometry, shape: &Geometry, pose: Pose<D3>) -> Vec<Manifold<D3>> {
    let (mut manifolds, material_of) = (Vec::new(), |part| terrain.material_index(part));
    D3::collide_composite(
        Margins::new(1.0),
        terrain,
        shape,
        pose,
        &material_of,
        &mut manifolds,
        &mut Default::default(),
    );
    manifolds
}

/// Each manifold's normal and separations, for a failure's message.
fn brief(manifolds: &[Manifold<D3>]) -> String {
    let separations = |manifold: &Manifold<D3>| {
        manifold.points().iter().map(|at| (at.id, at.separation)).collect::<Vec<_>>()
    };
    manifolds.iter().map(|manifold| format!("\n{:?} {:?}", manifold.normal, separations(manifold))).collect()
}

fn deepest(manifolds: &[Manifold<D3>]) -> f32 {
    manifolds.iter().flat_map(Manifold::points).fold(f32::MAX, |least, point| point.separation.at_most(least))
}

fn distance(triangles: &[Corners], shape: &Geometry, pose: Pose<D3>) -> f32 {
    let near = triangles.iter().filter(|corners| (corners[0] - pose.position).length() < 2.5);
    near.fold(1.0, |least, &corners| {
        let triangle = Convex { core: Core::Triangle(corners), radius: 0.0 };
        signed_distance(triangle, shape.convex().unwrap(), pose).distance.at_most(least)
    })
}

/// Lowers the shape until it is about `gap` from the surface.
fn lowered(triangles: &[Corners], shape: &Geometry, mut pose: Pose<D3>, gap: f32) -> Pose<D3> {
    for _ in 0..7 {
        pose.position.y -= distance(triangles, shape, pose) - gap;
    }
    pose
}

/// Whether the surface has the manifold's normal at its deepest point: as a face, or as a ridge or peak.
fn is_on_a_summit(terrain: &Geometry, manifold: &Manifold<D3>) -> bool {
    let at = manifold.points().iter().min_by(|a, b| a.separation.total_cmp(&b.separation)).unwrap();
    let (up, [u, v]) = (manifold.normal, manifold.normal.tangents());
    let around = |reach: f32| {
        [u, v, -u, -v, u + v, u - v, v - u, -u - v].into_iter().filter_map(move |way| {
            terrain.ray(at.point + up * (0.01 - 0.5 * at.separation) + way * reach, up * -0.02, 1.0)
        })
    };
    around(3e-4).all(|hit| hit.fraction > 0.499)
        || around(0.002).all(|hit| hit.fraction > 0.495)
        || around(3e-4).chain(around(0.007)).any(|hit| (hit.normal - up).length() < 0.01)
}

#[test]
fn a_tessellated_plane_acts_as_a_half_space() {
    let mut random = Random::new(1);
    for (size, tilt, dirty) in
        [(0.5, 0.0, false), (0.15, 0.0, true), (0.5, 0.35, true), (0.15, 2.0, false), (40.0, 0.35, false)]
    {
        let frame = Pose::<D3> {
            position: Vec3::new(3.0, -7.0, 5.0),
            rotation: Quat::from_turn(Vec3::new(0.6, 0.0, 0.8) * tilt),
        };
        let mut triangles = grid((2.0 / size) as i32 + 1, size, &mut random, |_, _| 0.0);
        triangles = triangles.iter().map(|corners| corners.map(|corner| frame.apply(corner))).collect();
        let terrain = mesh(&if dirty { dirtied(&triangles, &mut random) } else { triangles });
        for shape in shapes(&mut random) {
            for round in 0..300 {
                let gap = [0.0, random.range(-0.004, 0.019), random.range(-0.12, 0.0)][round % 3];
                let place = [0; 2].map(|_| if round % 5 == 0 { 0.0 } else { random.range(-1.0, 1.0) });
                let pose = standing(&shape, orientation(round, &mut random), place, gap);
                let manifolds = collide(&terrain, &shape, frame * pose);
                let context = format!("{size} {tilt} {shape:?} {round} {gap} {}", brief(&manifolds));
                assert_eq!(manifolds.len(), 1, "{context}");
                assert!((frame.rotation.unrotate(manifolds[0].normal) - UP).length() < 2e-3, "{context}");
                assert!((deepest(&manifolds) - gap).abs() < 5e-4, "{context}");
                for point in manifolds[0].points() {
                    assert!(
                        (frame.unapply(point.point).y - 0.5 * point.separation).abs() < 5e-4,
                        "{context}"
                    );
                }
            }
        }
    }
}

#[test]
fn resting_shapes_keep_their_points_and_ids_across_seams() {
    let floor = Geometry::height_field(&[0.0; 400], 20, 0.25).unwrap();
    let mut random = Random::new(2);
    let [ball, capsule, cuboid, cylinder, _] = shapes(&mut random);
    for (shape, lying, count) in
        [(&ball, 0, 1), (&capsule, 1, 2), (&cuboid, 0, 4), (&cylinder, 0, 4), (&cylinder, 1, 2)]
    {
        let rotation = orientation(lying, &mut random);
        let points_at = |x: f32| {
            let pose = standing(shape, rotation, [x, 2.0], -0.001);
            let manifolds = collide(&floor, shape, pose);
            let mut points: Vec<_> =
                manifolds[0].points().iter().map(|at| (at.id, at.point - pose.position)).collect();
            points.sort_by_key(|point| point.0);
            points
        };
        let first = points_at(1.0);
        assert_eq!(first.len(), count);
        assert!(count > 1 || (first[0].1.x, first[0].1.z) == (0.0, 0.0));
        for step in 0..64 {
            let points = points_at(1.0 + step as f32 / 32.0);
            assert_eq!(points.len(), count);
            assert!(
                points.iter().zip(&first).all(|(a, b)| a.0 == b.0 && (a.1 - b.1).length() < 1e-4),
                "{shape:?}"
            );
        }
    }
}

#[test]
fn the_far_side_of_a_crest_does_not_push_what_overhangs_it() {
    let mut random = Random::new(3);
    for slope in [0.003, 0.02, 0.2, 3.0] {
        let terrain = mesh(&grid(8, 0.25, &mut random, |x, _| -slope * x.at_least(0.0)));
        let [ball, capsule, cuboid, cylinder, _] = shapes(&mut random);
        for (shape, lying) in [(&ball, 0), (&capsule, 1), (&cuboid, 0), (&cylinder, 0), (&cylinder, 1)] {
            for _ in 0..100 {
                let place = [random.range(-0.6, 0.0), random.range(-1.0, 1.0)];
                let pose =
                    standing(shape, orientation(lying, &mut random), place, random.range(-0.004, 0.01));
                let manifolds = collide(&terrain, shape, pose);
                assert!(
                    manifolds.len() == 1 && (manifolds[0].normal - UP).length() < 1e-3,
                    "{slope} {shape:?} {}",
                    brief(&manifolds)
                );
                let hindmost = manifolds[0].points().iter().fold(1.0, |least, at| at.point.x.at_most(least));
                assert!(hindmost <= place[0] + 1e-3);
            }
        }
    }
}

#[test]
fn a_crease_pushes_only_along_its_two_faces() {
    let mut random = Random::new(4);
    for slope in [0.02, 0.2, 1.0] {
        let triangles = grid(8, 0.4, &mut random, |x, _| slope * x.at_least(0.0));
        let terrain = mesh(&dirtied(&triangles, &mut random));
        let ramp = Vec3::new(-slope, 1.0, 0.0).direction_or(UP);
        for shape in shapes(&mut random) {
            for round in 0..150 {
                let (gap, place) =
                    (random.range(-0.01, 0.01), [random.range(-0.7, 0.3), random.range(-1.0, 1.0)]);
                let mut pose = standing(&shape, orientation(round, &mut random), place, gap);
                let onto_ramp = Quat::from_turn(Vec3::unit(2) * -rockslide_core::atan2(slope, 1.0));
                let ramp_gap =
                    |pose: Pose<D3>| ramp.dot(pose.position) + shape.bounds(onto_ramp * pose.rotation).min.y;
                if round % 3 == 0 && slope > 0.1 {
                    pose.position.x -= (ramp_gap(pose) - random.range(-0.01, 0.01)) / ramp.x;
                }
                pose.position.y += (gap - ramp_gap(pose)).at_least(0.0) / ramp.y;
                let manifolds = collide(&terrain, &shape, pose);
                let context = format!("{slope} {shape:?} {round} {}", brief(&manifolds));
                for Manifold { normal, .. } in &manifolds {
                    assert!((*normal - UP).length().at_most((*normal - ramp).length()) < 2e-3, "{context}");
                }
                let floor_gap = pose.position.y + shape.bounds(pose.rotation).min.y;
                assert!((deepest(&manifolds) - floor_gap.at_most(ramp_gap(pose))).abs() < 1e-3, "{context}");
            }
        }
    }
}

#[test]
fn ridges_peaks_and_borders_stop_every_shape_and_dirt_changes_nothing() {
    let mut random = Random::new(5);
    for bumps in [0.0, 0.01, 0.08, 0.3] {
        let triangles = grid(3, 0.5, &mut random, |x, z| noise(x, z, bumps));
        let terrains = [mesh(&triangles), mesh(&dirtied(&triangles, &mut random))];
        for shape in shapes(&mut random) {
            for round in 0..100 {
                let place = [random.range(-1.2, 1.55), random.range(-1.2, 1.2)];
                let above = standing(&shape, orientation(round, &mut random), place, bumps + 0.02);
                let pose = lowered(&triangles, &shape, above, random.range(-0.004, 0.015));
                let expected = distance(&triangles, &shape, pose);
                for terrain in terrains.iter().filter(|_| expected < 0.019) {
                    let manifolds = collide(terrain, &shape, pose);
                    let context = format!("{bumps} {shape:?} {round} {expected} {}", brief(&manifolds));
                    assert!((deepest(&manifolds) - expected).abs() < 1e-3, "{context}");

                    assert!(manifolds.iter().all(|manifold| is_on_a_summit(terrain, manifold)), "{context}");
                }
            }
        }
    }
}

#[test]
fn a_tilted_shape_slides_along_a_ridge_or_border_without_feeling_its_seams() {
    let mut random = Random::new(10);
    let mut roof = |half, size| grid(half, size, &mut random, |x, _| -2.0 * x.abs());
    let (whole, fine) = (roof(1, 3.0), roof(12, 0.25));
    let one_side = |triangles: &[Corners]| {
        triangles.iter().copied().filter(|[a, b, c]| a.x + b.x + c.x < 0.0).collect::<Vec<_>>()
    };
    for (whole, fine) in [(mesh(&one_side(&whole)), mesh(&one_side(&fine))), (mesh(&whole), mesh(&fine))] {
        for shape in shapes(&mut random) {
            for _ in 0..40 {
                let mut pose = standing(&shape, random.rotation::<D3>(), [-0.1, 1.5], 0.1);
                let ridge = Convex { core: Core::Segment([Vec3::zero(), Vec3::unit(2) * 3.0]), radius: 0.0 };
                let gap = signed_distance(ridge, shape.convex().unwrap(), pose);
                pose.position -= gap.normal * (gap.distance + random.range(0.0, 0.004));
                let expected = collide(&whole, &shape, pose);
                for step in (-6..=6).filter(|_| gap.normal.y > 0.5 && expected.len() == 1) {
                    let mut pose = pose;
                    pose.position.z += 1.5 - gap.point_a.z + step as f32 * 0.001;
                    let manifolds = collide(&fine, &shape, pose);
                    let context = format!("{shape:?} {step} {} {}", brief(&expected), brief(&manifolds));
                    assert!((deepest(&manifolds) - deepest(&expected)).abs() < 1e-3, "{context}");
                    assert!(manifolds.iter().all(|manifold| manifold.normal.z.abs() < 2e-3), "{context}");
                }
            }
        }
    }
}

#[test]
fn a_crate_on_a_small_platform_stands_on_its_corners() {
    let platform = mesh(&grid(2, 0.1, &mut Random::new(6), |_, _| 0.0));
    let shape = Geometry::cuboid(2.0, 1.0, 2.0);
    let manifolds = collide(&platform, &shape, standing(&shape, Quat::IDENTITY, [0.1, 0.0], -0.002));
    assert_eq!((manifolds.len(), manifolds[0].len), (1, 4));
    assert!(manifolds[0].points().iter().all(|at| (at.point.x.abs() + at.point.z.abs() - 0.4).abs() < 1e-3));
}

#[test]
fn a_crate_on_the_floor_meets_the_corner_of_a_pillar() {
    let mut triangles = grid(2, 1.0, &mut Random::new(7), |_, _| 0.0);
    for [a, b] in [[Vec3::new(1.0, 0.0, -1.0), Vec3::zero()], [Vec3::zero(), Vec3::new(1.0, 0.0, 1.0)]] {
        triangles.extend([[a, b, b + UP * 2.0], [a, b + UP * 2.0, a + UP * 2.0]]);
    }
    let shape = Geometry::cuboid(1.0, 1.0, 1.0);
    for lean in [-0.002, 0.0, 0.002] {
        let pose = standing(&shape, Quat::from_turn(Vec3::unit(2) * lean), [-0.51, 0.1], -0.001);
        let manifolds = collide(&mesh(&triangles), &shape, pose);
        let pushes = |normal: Vec3| manifolds.iter().any(|manifold| manifold.normal.dot(normal) > 0.999);
        assert!(manifolds.len() == 2 && pushes(UP) && pushes(-Vec3::unit(0)), "{}", brief(&manifolds));
    }
}

#[test]
fn a_sunken_shape_is_pushed_to_the_front_and_one_from_behind_passes() {
    let mut random = Random::new(8);
    let floor = mesh(&grid(8, 0.25, &mut random, |_, _| 0.0));
    for shape in shapes(&mut random) {
        for round in 0..40 {
            let rotation = orientation(round, &mut random);
            let (bounds, center) = (shape.bounds(rotation), rotation.rotate(shape.mass_properties().center));
            let at = |y| Pose { position: Vec3::new(0.3, y, 0.1), rotation };
            for y in [0.02 - center.y, -0.02 - center.y] {
                let manifolds = collide(&floor, &shape, at(y));
                assert!(
                    manifolds.len() == 1 && manifolds[0].normal.y > 0.9999,
                    "{shape:?} {}",
                    brief(&manifolds)
                );
                assert!(deepest(&manifolds) < 0.5 * (y + bounds.min.y), "{shape:?} {}", brief(&manifolds));
            }
            assert!(collide(&floor, &shape, at(0.03 - bounds.max.y)).is_empty(), "{shape:?}");
        }
    }
}

#[test]
fn each_material_under_a_crate_gets_its_own_manifold() {
    let triangles = grid(2, 1.0, &mut Random::new(9), |_, _| 0.0);
    let materials: Vec<_> = triangles.iter().map(|[a, b, c]| u16::from(a.x + b.x + c.x > 0.0)).collect();
    let plain = mesh(&triangles);
    let plain = plain.as_mesh().unwrap();
    let floor = Geometry::mesh_with_materials(plain.vertices(), plain.triangles(), &materials).unwrap();
    let shape = Geometry::cuboid(1.0, 1.0, 1.0);
    let manifolds = collide(&floor, &shape, standing(&shape, Quat::IDENTITY, [0.1, 0.2], 0.0));
    assert_eq!(manifolds.len(), 2);
    for manifold in manifolds {
        let side = if materials[manifold.part as usize] == 1 { 1.0 } else { -1.0 };
        assert!(manifold.len == 4 && manifold.points().iter().all(|at| at.point.x * side > -1e-3));
    }
}

#[test]
fn a_wide_shape_on_thousands_of_triangles_is_held_up_at_its_true_depth() {
    let mut random = Random::new(31);
    let floor = mesh(&grid(30, 0.1, &mut random, |_, _| 0.0));
    for width in [4.0, 9.0] {
        for shape in [Geometry::cuboid(width, 1.0, width), Geometry::cylinder(1.0, 0.5 * width)] {
            for (gap, tilt) in [(0.01, 0.0), (-0.002, 0.0), (-0.03, 0.0), (0.0, 1e-3), (-0.03, 1e-3)] {
                let rotation = Quat::from_turn(Vec3::unit(2) * tilt);
                let pose = Pose { position: Vec3::new(0.03, 0.5 + gap, 0.02), rotation };
                let (found, depth) =
                    (collide(&floor, &shape, pose), gap - tilt * (0.5 * width).at_most(3.03));
                let is_upright = found.iter().all(|manifold| manifold.normal.y > 0.999);
                assert!(
                    is_upright && (deepest(&found) - depth).abs() < 1e-3,
                    "{shape:?} {depth}{}",
                    brief(&found)
                );
            }
        }
    }
}

#[test]
fn a_ball_that_fits_a_finely_cut_bowl_is_held_up() {
    let bowl = mesh(&grid(30, 0.1, &mut Random::new(32), |x, z| 10.0 - (100.0 - x * x - z * z).sqrt()));
    let pose = Pose { position: UP * 9.98, rotation: Quat::IDENTITY };
    let found = collide(&bowl, &Geometry::sphere(9.99), pose);
    assert!(found.iter().all(|manifold| manifold.normal.y > 0.9), "{}", brief(&found));
    assert!((deepest(&found) + 0.01).abs() < 1e-3, "{}", brief(&found));
}

#[test]
fn a_two_sided_mesh_pushes_a_shape_to_the_side_that_it_is_on() {
    let mut random = Random::new(33);
    let triangles = grid(8, 0.25, &mut random, |_, _| 0.0);
    let wound = |&[a, b, c]: &Corners| if random.below(2) == 0 { [a, b, c] } else { [a, c, b] };
    let sheet = mesh(&triangles.iter().map(wound).collect::<Vec<_>>());
    let sheet = Geometry::Mesh(sheet.as_mesh().unwrap().clone().two_sided(true));
    for shape in shapes(&mut random) {
        for round in 0..100 {
            let (gap, place) = (random.range(-0.05, 0.015), [0; 2].map(|_| random.range(-1.0, 1.0)));
            let pose = standing(&shape, orientation(round, &mut random), place, gap);
            for rotation in [Quat::IDENTITY, Quat::from_turn(Vec3::unit(0) * std::f32::consts::PI)] {
                let found = collide(&sheet, &shape, Pose { position: Vec3::zero(), rotation } * pose);
                let is_right = found.len() == 1 && (found[0].normal - rotation.rotate(UP)).length() < 2e-3;
                assert!(is_right && (deepest(&found) - gap).abs() < 5e-4, "{shape:?} {gap}{}", brief(&found));
            }
        }
    }
}
