//! Building, searching and casting rays.

use rockslide_collide::Geometry as _;
use rockslide_collide::d3::Geometry;
use rockslide_core::{Aabb, D3, Error, Lanes, Random, StateHash, Vec3, Vector};

use crate::{Corners, dirtied, grid, mesh, noise};

fn triangles_of(geometry: &Geometry) -> Vec<Corners> {
    let mut triangles = Vec::new();
    geometry.visit_triangles(&mut |corners| triangles.push(corners));
    triangles
}

fn holed_field(random: &mut Random) -> Geometry {
    let heights: Vec<_> = (0..9 * 7).map(|_| random.range(-0.6, 0.6)).collect();
    let holes: Vec<_> = (0..8 * 6).map(|cell| cell % 6 == 1).collect();
    Geometry::height_field_with_holes(&heights, 9, 0.7, &holes).unwrap()
}

fn first_hit(triangles: &[Corners], origin: Vec3, translation: Vec3) -> Option<f32> {
    let hits = triangles.iter().filter_map(|&[a, b, c]| {
        let normal = (b - a).cross(c - a);
        let fraction = normal.dot(a - origin) / normal.dot(translation);
        let point = origin + translation * fraction;
        let inside = [[a, b], [b, c], [c, a]]
            .iter()
            .all(|&[from, to]| (to - from).cross(point - from).dot(normal) >= 0.0);
        (inside && normal.dot(translation) < 0.0 && (0.0..=1.0).contains(&fraction)).then_some(fraction)
    });
    hits.reduce(f32::at_most)
}

#[test]
fn rays_hit_the_first_front_on_their_way() {
    let mut random = Random::new(1);
    let field = holed_field(&mut random);
    let triangles = triangles_of(&field);
    assert_eq!(triangles.len(), 2 * 40);
    for geometry in [field, mesh(&triangles), mesh(&dirtied(&triangles, &mut random))] {
        let mut hits = 0;
        for round in 0..3000 {
            let origin = random.vector::<Vec3>(3.0) + Vec3::new(2.5, 1.0, 2.0);
            let translation =
                Vec3::from_axes(|axis| if round % 7 == axis { 0.0 } else { random.range(-6.0, 6.0) });
            let hit = geometry.ray(origin, translation, 1.0).map(|hit| hit.fraction);
            let expected = first_hit(&triangles, origin, translation);
            assert!((hit.unwrap_or(2.0) - expected.unwrap_or(2.0)).abs() < 1e-4, "{hit:?} {expected:?}");
            if let Some(fraction) = hit {
                assert_eq!(geometry.ray(origin, translation, fraction).map(|hit| hit.fraction), hit);
                hits += 1;
            }
        }
        assert!(hits > 200);
    }
}

#[test]
fn no_ray_slips_through_a_seam() {
    let mut random = Random::new(2);
    let triangles = dirtied(&grid(4, 0.37, &mut random, |x, z| 30.0 + noise(x, z, 0.05)), &mut random);
    let heights: Vec<_> = (0..100).map(|_| random.range(0.0, 0.1)).collect();
    let field = Geometry::height_field(&heights, 10, 0.37).unwrap();
    for (geometry, triangles) in [(mesh(&triangles), triangles), (field.clone(), triangles_of(&field))] {
        for [a, b, _] in triangles {
            for target in [a, a + (b - a) * random.range(0.0, 1.0)] {
                let inner = geometry.extent().core.grown(-0.01);
                if inner.contains(Aabb::point(Vec3 { y: inner.center().y, ..target })) {
                    let back = (random.vector::<Vec3>(0.5) + Vec3::unit(1)) * [1.0, 300.0][random.below(2)];
                    assert!(geometry.ray(target + back, back * -2.0, 1.0).is_some());
                    assert!(geometry.ray(target + Vec3::unit(1), Vec3::unit(1) * -1e18, 1.0).is_some());
                    assert!(geometry.ray(target - back, back * 2.0, 1.0).is_none());
                }
            }
        }
    }
}

#[test]
fn a_box_swept_over_a_height_field_visits_every_triangle_that_it_meets() {
    let mut random = Random::new(3);
    let field = holed_field(&mut random);
    let triangles = triangles_of(&field);
    for round in 0..400 {
        let (center, half) = (random.vector::<Vec3>(2.0) + Vec3::new(2.5, 0.0, 2.0), Vec3::uniform(0.4));
        let translation =
            Vec3::from_axes(|axis| if round >> axis & 1 == 0 { 0.0 } else { random.range(-5.0, 5.0) });
        let mut seen = Vec::new();
        field.visit_parts(Aabb::around(center, half), translation, &mut |part| {
            let rockslide_collide::Core::Triangle(corners) = part.convex.core else {
                panic!("not a triangle")
            };
            seen.push(corners);
            1.0
        });
        for corners in &triangles {
            let bounds = corners.map(Aabb::<D3>::point).into_iter().fold(Aabb::empty(), Aabb::union);
            let met = (0..=20)
                .any(|at| Aabb::around(center + translation * (at as f32 / 20.0), half).overlaps(bounds));
            assert!(!met || seen.contains(corners));
        }
    }
}

#[test]
fn triangles_keep_their_numbers_and_materials() {
    let vertices = [Vec3::zero(), Vec3::unit(2), Vec3::unit(0)];
    let geometry =
        Geometry::mesh_with_materials(&vertices, &[[0, 0, 1], [0, 1, 2], [1, 2, 0]], &[4, 5, 6]).unwrap();
    let hit = geometry.ray(Vec3::new(0.2, 1.0, 0.2), Vec3::unit(1) * -2.0, 1.0).unwrap();
    assert_eq!((hit.part, hit.fraction, geometry.material_index(hit.part)), (1, 0.5, 5));
    let field = Geometry::height_field(&[1.0; 9], 3, 2.0).unwrap();
    assert_eq!(field.ray(Vec3::new(1.9, 2.0, 3.9), Vec3::unit(1) * -2.0, 1.0).unwrap().part, 5);
}

#[test]
fn scaling_moves_the_surface_and_changes_the_hash() {
    let field = Geometry::height_field(&[0.0, 1.0, 0.0, 1.0], 2, 1.0).unwrap();
    for geometry in [mesh(&triangles_of(&field)), field] {
        let scaled = geometry.scaled(Vec3::new(4.0, 2.0, 3.0)).unwrap();
        assert_eq!(scaled.ray(Vec3::new(2.0, 2.0, 2.5), Vec3::unit(1) * -2.0, 1.0).unwrap().fraction, 0.5);
        assert!(scaled != geometry && scaled.state_hash() != geometry.state_hash());
        let copy = geometry.scaled(Vec3::uniform(1.0)).unwrap();
        assert!(copy == geometry && copy.state_hash() == geometry.state_hash());
        assert_eq!(geometry.clone().shared_memory(), geometry.shared_memory());
    }
}

#[test]
fn bad_terrain_is_refused_with_the_reason() {
    let good = [Vec3::zero(), Vec3::unit(2), Vec3::unit(0)];
    let refusals = [
        (Geometry::mesh(&good, &[[0, 1, 2], [0, 3, 2]]), "triangle 1"),
        (Geometry::mesh(&[good[0], good[1], Vec3::uniform(f32::NAN)], &[[0, 1, 2]]), "vertex 2"),
        (Geometry::mesh(&good, &[]), "an area"),
        (Geometry::mesh(&good, &[[0, 1, 1]]), "an area"),
        (Geometry::mesh_with_materials(&good, &[[0, 1, 2]], &[]), "materials"),
        (Geometry::height_field(&[0.0; 4], 0, 1.0), "columns"),
        (Geometry::height_field(&[0.0; 5], 2, 1.0), "number of heights"),
        (Geometry::height_field(&[0.0, 0.0, f32::INFINITY, 0.0], 2, 1.0), "height 2"),
        (Geometry::height_field(&[0.0; 4], 2, 0.0), "cell_size"),
        (Geometry::height_field(&[0.0; 9], 3, 6e4), "cell_size"),
        (Geometry::height_field_with_holes(&[0.0; 4], 2, 1.0, &[false; 4]), "holes"),
    ];
    for (result, reason) in refusals {
        let error = result.unwrap_err();
        assert!(matches!(error, Error::Invalid { .. }) && error.to_string().contains(reason), "{error}");
    }
}
