//! The signed distance is the greatest separation along any direction, so no direction may beat it.

use rockslide_collide::query::{
    capsule_distance, closest_point, contains, distance, overlaps, separation, signed_distance,
};
use rockslide_collide::{Convex, Core, Geometry};
use rockslide_core::{Dim, Lanes, Pose, Random, Rotation, Vec3, Vector, VectorOf};

use crate::shapes::*;

in_both_dimensions!(
    no_direction_separates_random_shapes_better,
    exactly_touching_and_coincident_shapes_have_true_depths,
    a_pebble_beside_a_huge_box_is_measured_to_the_millimetre,
    overlaps_and_containment_agree_with_the_distance,
    the_nearest_part_is_the_nearest_of_all_parts,
    the_closed_form_for_capsules_agrees_with_the_search,
);

fn vertices<D: Dim>(core: Core<'_, D>) -> Vec<VectorOf<D>> {
    match core {
        Core::Point => vec![Vector::zero()],
        Core::Segment(ends) => ends.to_vec(),
        Core::Triangle(corners) => corners.to_vec(),
        Core::Points(points) => points.to_vec(),
        Core::Box(_) | Core::Cylinder { .. } | Core::Taper(_) => {
            Vec::from_iter((0..1 << D::AXES).map(|signs| {
                core.bounds()
                    .max
                    .times(Vector::from_axes(|axis| if signs >> axis & 1 == 0 { 1.0 } else { -1.0 }))
            }))
        }
    }
}

fn reach<D: Dim>(shape: Convex<'_, D>, direction: VectorOf<D>) -> f32 {
    shape.radius
        + match shape.core {
            Core::Cylinder { half_height, radius } => {
                let along = direction.axis(1);
                half_height * along.abs() + radius * (direction - xy::<D>(0.0, along)).length()
            }
            Core::Box(half_extents) => half_extents.dot(direction.magnitudes()),
            core => vertices(core).iter().fold(f32::MIN, |most, point| most.at_least(point.dot(direction))),
        }
}

/// Every direction that can be normal to a face of the difference of two polytopes.
fn face_normals<D: Dim>(a: Convex<'_, D>, b: Convex<'_, D>, pose: Pose<D>) -> Vec<VectorOf<D>> {
    let mut edges = Vec::new();
    for (core, pose) in [(a.core, Pose::identity()), (b.core, pose)] {
        let points = vertices(core);
        let mut own = Vec::from_iter((0..D::AXES).map(VectorOf::<D>::unit));
        if !matches!(core, Core::Box(_) | Core::Cylinder { .. }) {
            own = Vec::from_iter(
                (0..points.len())
                    .flat_map(|i| (0..i).map(move |j| (i, j)))
                    .map(|(i, j)| points[i] - points[j]),
            );
        }
        edges.extend(own.into_iter().map(|edge| pose.rotation.rotate(edge)));
    }
    let lift = |v: &VectorOf<D>| Vec3::from_axes(|axis| if axis < D::AXES { v.axis(axis) } else { 0.0 });
    let edges = Vec::from_iter(edges.iter().map(lift).chain([Vec3::unit(2)]));
    let normals = edges.iter().flat_map(|&u| edges.iter().map(move |&v| u.cross(v)));
    normals.map(|normal| Vector::from_axes(|axis| normal.axis(axis))).collect()
}

fn check<D: Dim>(a: Convex<'_, D>, b: Convex<'_, D>, pose: Pose<D>, size: f32, random: &mut Random) {
    let found = signed_distance(a, b, pose);
    let context = || format!("{a:?}\n{b:?}\n{pose:?}\n{found:?}");
    let along = |n: VectorOf<D>| n.dot(pose.position) - reach(a, n) - reach(b, pose.rotation.unrotate(-n));
    // A polytope of bounded size only approximates the depth in a cylinder, from above.
    let is_curved = [a.core, b.core].iter().any(|core| matches!(core, Core::Cylinder { .. }));
    let (exact, tolerance) = (4e-6 * size, if is_curved && found.cores_overlap { 1e-2 } else { 4e-6 } * size);
    assert_near(found.normal.length(), 1.0, 1e-6);
    assert!(
        (along(found.normal) - found.distance).abs() <= 10.0 * exact,
        "{} {}",
        along(found.normal),
        context()
    );
    let nearby = (0..40).map(|index| found.normal + random.vector([0.01, 0.1, 1.0, 10.0][index % 4]));
    for direction in face_normals(a, b, pose).into_iter().chain(nearby) {
        let better = along(direction.direction_or(Vector::unit(0)));
        assert!(better <= found.distance + tolerance, "{better} {}", context());
    }
    for (shape, point) in [(a, found.point_a), (b, pose.unapply(found.point_b))] {
        let off_surface = signed_distance(shape, Convex::ball(0.0), at(point)).distance;
        assert!(off_surface.abs() <= 10.0 * tolerance, "{off_surface} {}", context());
    }
    let plain = distance(a, b, pose);
    assert_near(plain.distance, found.distance.at_least(-a.radius - b.radius), exact);
}

fn no_direction_separates_random_shapes_better<D: Shapes>() {
    let mut random = Random::new(1);
    for round in 0..ROUNDS {
        let size = [1.0, 0.01, 300.0][round % 3];
        let (a, b) = (any_convex::<D>(&mut random, size), any_convex::<D>(&mut random, size));
        let triangle = Convex { core: Core::Triangle([(); 3].map(|()| random.vector(size))), radius: 0.0 };
        let a = if round % 7 == 0 { triangle } else { a.convex().unwrap() };
        check(a, b.convex().unwrap(), any_pose(&mut random, 1.2 * size), size, &mut random);
    }
}

fn exactly_touching_and_coincident_shapes_have_true_depths<D: Shapes>() {
    let mut random = Random::new(2);
    let on_grid = |random: &mut Random| VectorOf::<D>::from_axes(|_| (random.below(5) as f32 - 2.0) * 0.5);
    for _ in 0..ROUNDS {
        let points = [(); 2].map(|()| [(); 5].map(|()| on_grid(&mut random)));
        let [a, b] = points.each_ref().map(|points| {
            let core = match random.below(6) {
                0 => Core::<D>::Point,
                1 => Core::Segment([points[0], points[1]]),
                2 => Core::Triangle([points[0], points[1], points[2]]),
                3 => Core::Box(points[0].magnitudes()),
                4 => Core::Cylinder { half_height: 0.5, radius: 1.0 },
                _ => Core::Points(points),
            };
            Convex { core, radius: [0.0, 0.25][random.below(2)] }
        });
        let rotation =
            Rotation::from_turn(D::roll([0.0, 0.0, 1e-6, std::f32::consts::FRAC_PI_2][random.below(4)]));
        check(a, b, Pose { position: on_grid(&mut random), rotation }, 1.0, &mut random);
    }
}

fn a_pebble_beside_a_huge_box_is_measured_to_the_millimetre<D: Shapes>() {
    let mut random = Random::new(3);
    for round in 0..ROUNDS {
        let (width, pebble) = ([5.0, 500.0, 5e4][round % 3], any_convex::<D>(&mut random, 0.05));
        let floor = D::block(Vector::from_axes(|axis| if axis == 1 { 1.0 } else { width }));
        let (mut pose, height) = (any_pose::<D>(&mut random, 0.9 * width), random.range(-0.02, 0.02));
        let y = 1.0 + height + foot::<D>(&pebble, pose.rotation);
        pose.position = Vector::from_axes(|axis| if axis == 1 { y } else { pose.position.axis(axis) });
        let found = separation(&floor, pebble.convex().unwrap(), pose, 1.0).unwrap();
        assert_near(found.distance, height, 1e-4);
        assert_near(found.normal, xy::<D>(0.0, 1.0), 1e-4);
    }
}

fn overlaps_and_containment_agree_with_the_distance<D: Shapes>() {
    let mut random = Random::new(4);
    for round in 0..ROUNDS {
        let target = if round % 10 == 0 { D::ground().0 } else { any_convex::<D>(&mut random, 1.0) };
        let (probe, pose) = (any_convex::<D>(&mut random, 1.0), any_pose::<D>(&mut random, 1.2));
        let apart = gap(&target, &probe, pose).at_least(0.0);
        assert!(overlaps(&target, probe.convex().unwrap(), pose, apart + 1e-5));
        assert!(apart < 1e-5 || !overlaps(&target, probe.convex().unwrap(), pose, apart - 1e-5));

        let closest = closest_point(&target, pose.position, f32::INFINITY).unwrap();
        assert_eq!(contains(&target, pose.position), closest.distance <= 0.0);
        assert_near(closest.point + closest.normal * closest.distance, pose.position, 1e-5);
        assert!(closest_point(&target, pose.position, closest.distance - 1e-5).is_none());
    }
}

fn the_nearest_part_is_the_nearest_of_all_parts<D: Shapes>() {
    let mut random = Random::new(5);
    for terrain in hills::<D>() {
        for round in 0..ROUNDS / 20 {
            let (probe, pose) =
                (any_convex::<D>(&mut random, 1.0), any_pose(&mut random, [2.0, 10.0, 300.0][round % 3]));
            let pose = at::<D>(middle::<D>()) * pose;
            let (probe, mut least) = (probe.convex().unwrap(), f32::INFINITY);
            terrain.visit_parts(terrain.extent().core, Vector::zero(), &mut |part| {
                least = least.at_most(signed_distance(part.convex, probe, pose).distance);
                1.0
            });
            let found = separation(&terrain, probe, pose, f32::INFINITY).unwrap();
            assert_near(found.distance, least, 1e-4);
            assert_eq!(separation(&terrain, probe, pose, 1.0).is_some(), least <= 1.0);
            assert_eq!(overlaps(&terrain, probe, pose, SLOP), least <= SLOP);
            assert!(!contains(&terrain, pose.position));
        }
    }
}

fn the_closed_form_for_capsules_agrees_with_the_search<D: Shapes>() {
    let (mut random, mut answered) = (Random::new(9), 0);
    for round in 0..10 * ROUNDS {
        // On a coarse grid, things are often parallel, touching or of no size.
        let size = [1.0, 0.01, 300.0][round % 3];
        let mut point = |size: f32| match round % 2 {
            0 => random.vector(size),
            _ => VectorOf::<D>::from_axes(|_| (random.below(5) as f32 - 2.0) * size),
        };
        let (corners, ends) = ([size; 3].map(&mut point), [1.0; 2].map(point));
        let core = if round % 5 < 2 {
            Core::<D>::Segment([corners[0], corners[1]])
        } else {
            Core::Triangle(corners)
        };
        let (a, b) = (Convex { core, radius: 0.1 }, Convex { core: Core::Segment(ends), radius: 0.4 });
        if let Some(found) = capsule_distance(a, ends, 0.4) {
            let expected = signed_distance(a, b, Pose::identity());
            assert!(
                (found.distance - expected.distance).abs() < 1e-5 * size.at_least(1.0),
                "{found:?} {expected:?}"
            );
            assert!(
                found.distance < -0.499 || found.normal.dot(expected.normal) > 0.9999,
                "{found:?} {expected:?}"
            );
            answered += 1;
        }
    }
    assert!(answered > 4 * ROUNDS);
}
