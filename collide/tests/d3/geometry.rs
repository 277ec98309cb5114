//! Mass, bounds, rays and limits.

use rockslide_collide::Geometry as _;
use rockslide_collide::query::{closest_point, contains};
use rockslide_core::{Inertia, Sym3};

use super::*;

#[test]
fn mass_matches_a_sum_over_a_grid() {
    const STEPS: usize = 40;
    let mut random = Random::new(11);
    for kind in 0..KINDS {
        let shape = random_shape(kind, &mut random);
        let (mass, bounds) = (shape.mass_properties(), shape.bounds(Quat::IDENTITY));
        let cell = (bounds.max - bounds.min) * (1.0 / STEPS as f32);
        let (mut count, mut first, mut second) = (0.0, Vec3::zero(), Sym3::default());
        for index in 0..STEPS.pow(3) {
            let steps = Vec3::from_axes(|axis| {
                (index / STEPS.pow(axis as u32) % STEPS) as f32 + random.range(0.0, 1.0)
            });
            let point = bounds.min + steps.times(cell);
            if contains(&shape, point) {
                (count, first, second) =
                    (count + 1.0, first + point, second + Sym3::of_point(point - mass.center));
            }
        }
        assert!((count * cell.x * cell.y * cell.z / mass.volume - 1.0).abs() < 0.01, "{shape:?}");
        assert!((first * (1.0 / count) - mass.center).length() < 0.005, "{shape:?}");
        for axis in 0..3 {
            let error = (second * (1.0 / count) - mass.unit_inertia).apply(Vec3::unit(axis));
            assert!(error.length() < 0.015 * mass.unit_inertia.moments().axis(axis), "{shape:?}");
        }
    }
}

#[test]
fn bounds_are_tight_and_drawn_surfaces_face_outward() {
    let mut random = Random::new(12);
    for trial in 0..20 * KINDS {
        let (shape, rotation) = (random_shape(trial % KINDS, &mut random), random.rotation::<D3>());
        for axis in 0..3 {
            let (bounds, direction) = (shape.bounds(rotation), rotation.unrotate(Vec3::unit(axis)));
            assert!((bounds.max.axis(axis) - reach(&shape, direction)).abs() < 1e-5);
            assert!((bounds.min.axis(axis) + reach(&shape, -direction)).abs() < 1e-5);
        }
        let mut volume = 0.0;
        shape.visit_triangles(&mut |[a, b, c]| volume += a.dot(b.cross(c)) / 6.0);
        assert!((volume / shape.mass_properties().volume - 1.0).abs() < 0.04, "{shape:?}");
    }
}

#[test]
fn rays_hit_where_marching_by_the_distance_does() {
    let mut random = Random::new(13);
    for trial in 0..200 * KINDS {
        let shape = random_shape(trial % KINDS, &mut random);
        let origin: Vec3 = random.vector(2.0);
        let direction = (random.vector::<Vec3>(0.7) - origin).direction_or(Vec3::unit(0));
        let nearest = |length: f32| closest_point(&shape, origin + direction * length, f32::MAX).unwrap();
        let marched = (0..200)
            .fold(0.0, |length, _| if length < 9.0 { length + nearest(length).distance } else { length });
        let stretch = [10.0, 1e18][trial / KINDS % 2];
        let hit = shape.ray(origin, direction * stretch, 1.0);
        if contains(&shape, origin) || marched >= 9.0 {
            assert!(hit.is_none(), "{shape:?}");
        } else if nearest(marched).distance < 1e-6 {
            let hit = hit.unwrap();
            assert!((hit.fraction * stretch - marched).abs() < 1e-3, "{shape:?}");
            assert!((reach(&shape, hit.normal) - hit.normal.dot(origin + direction * marched)).abs() < 1e-3);
            assert!(shape.ray(origin, direction * stretch, 0.99 * hit.fraction).is_none());
        }
    }
}

#[test]
fn rays_from_afar_and_along_edges_hit() {
    let down = -Vec3::unit(1);
    let shapes = [Geometry::sphere(0.5), Geometry::capsule(1.0, 0.5), Geometry::cylinder(1.0, 0.5)];
    for shape in shapes.into_iter().chain([Geometry::cuboid(1.0, 1.0, 1.0), box_hull(1.0, 1.0, 1.0)]) {
        for height in [2.0, 1e8] {
            let ray = |x: f32| shape.ray(Vec3::new(x, height, 0.0), down * (2.0 * height), 1.0);
            assert!(
                ray(0.0).unwrap().normal.y == 1.0 && ray(0.5).is_some() && ray(0.5001).is_none(),
                "{shape:?}"
            );
        }
        assert_eq!(shape.ray(down * -0.5, down, 1.0).unwrap().fraction, 0.0);
        assert!(
            shape.ray(down * -0.5, -down, 1.0).is_none()
                && shape.ray(down * -2.0, Vec3::zero(), 1.0).is_none()
        );
    }
    let floor = Geometry::half_space(-down);
    assert_eq!(floor.ray(-down, down * 4.0, 1.0).unwrap().fraction, 0.25);
    assert!(floor.ray(down, down, 1.0).is_none());
}

#[test]
fn sizes_are_accepted_at_their_limits_and_refused_past_them() {
    let kinds: [fn(f32) -> Geometry; 5] = [
        Geometry::sphere,
        |size| Geometry::cuboid(1.0, 2.0 * size, 1.0),
        |size| Geometry::capsule(2.0 * size, 0.5),
        |size| Geometry::cylinder(2.0 * size, 0.5),
        |size| Geometry::cylinder(1.0, size),
    ];
    for kind in kinds {
        assert!(kind(1e5).validate().is_ok() && kind(0.5).validate().is_ok());
        for bad in [1.0001e5, 0.0, -1.0, f32::NAN, f32::INFINITY] {
            assert!(kind(bad).validate().is_err());
        }
    }
    for bad in [0.0, f32::NAN, f32::INFINITY] {
        assert!(Geometry::half_space(Vec3::new(bad, 0.0, 0.0)).validate().is_err());
    }
}

#[test]
fn scaling_multiplies_the_volume_and_keeps_curves_round() {
    let mut random = Random::new(14);
    for kind in 0..KINDS {
        let shape = random_shape(kind, &mut random);
        let doubled = shape.scaled(Vec3::uniform(2.0)).unwrap();
        assert!((doubled.mass_properties().volume / shape.mass_properties().volume - 8.0).abs() < 1e-2);
        let stretched = shape.scaled(Vec3::new(2.0, -1.0, 1.0)).unwrap();
        assert!((stretched.mass_properties().volume / shape.mass_properties().volume - 2.0).abs() < 1e-2);
        assert_eq!(stretched.extent().curved, shape.extent().curved);
        assert!(shape.scaled(Vec3::uniform(0.0)).is_err());
    }
}

#[test]
fn a_ray_misses_beside_a_thin_hull() {
    let corners = [[-2.0, 0.0, -2.0], [2.0, 0.0, -2.0], [2.0, 0.0, 2.0], [-2.0, 1e-4, 2.0]];
    let sheet = Geometry::hull(&corners.map(|[x, y, z]| Vec3::new(x, y, z))).unwrap();
    let hits = |x: f32| sheet.ray(Vec3::new(x, 1.0, 0.0), Vec3::unit(1) * -2.0, 1.0).is_some();
    assert!(hits(0.0) && hits(1.999) && hits(2.0) && !hits(2.001) && !hits(2.05));
}

#[test]
fn rays_hit_sheets_and_needles_only_on_their_surface() {
    let (mut random, mut hits) = (Random::new(15), 0);
    for trial in 0..400 {
        let (size, thin) = ([0.01, 1.0, 100.0][trial % 3], [1e-2, 1e-3, 1e-4, 2e-5][random.below(4)]);
        let sizes = Vec3::new(1.0, thin, [1.0, thin][trial % 2]) * size;
        let rotation = [Quat::IDENTITY, random.rotation::<D3>()][random.below(2)];
        let points = [(); 7].map(|()| rotation.rotate(sizes.times(random.vector(1.0))));
        let Ok(shape) = Geometry::hull(&points) else { continue };
        let vertices = shape.as_hull().unwrap().vertices();
        for _ in 0..50 {
            let [from, to] = [(); 2].map(|()| vertices[random.below(vertices.len())]);
            let share = [0.0, random.range(0.0, 1.0), random.range(-0.5, 0.0)][random.below(3)];
            let way = [to - from, random.vector(size)][random.below(2)].direction_or(Vec3::unit(0));
            let (target, by) = (from + (to - from) * share, way * (8.0 * size));
            let origin = target - by * 0.5;
            let away = |fraction| closest_point(&shape, origin + by * fraction, f32::MAX).unwrap().distance;
            match shape.ray(origin, by, 1.0) {
                Some(hit) => {
                    hits += 1;
                    assert!(away(hit.fraction).abs() < 5e-4 * size, "{trial}: {}", away(hit.fraction));
                }
                None => assert!(away(0.5) > -2e-6 * size, "{trial}: {}", away(0.5)),
            }
        }
    }
    assert!(hits > 4000, "{hits}");
}
