//! Hulls of awkward clouds.

use rockslide_collide::Geometry as _;
use rockslide_collide::query::closest_point;
use rockslide_core::sin_cos;

use super::*;

/// Checks that the hull is closed and convex, and holds the cloud to within `tolerance`.
fn sound_hull(cloud: &[Vec3], tolerance: f32) -> Geometry {
    let geometry = Geometry::hull(cloud).unwrap();
    let hull = geometry.as_hull().unwrap();
    let edges = hull.faces().map(<[u8]>::len).sum::<usize>() / 2;
    assert!(hull.vertices().len() <= 64);
    assert_eq!(hull.vertices().len() + hull.faces().len(), edges + 2);
    for &point in cloud {
        assert!(closest_point(&geometry, point, f32::MAX).unwrap().distance <= tolerance, "{point:?}");
    }
    assert!(geometry.mass_properties().volume > 0.0 && geometry.extent().inner_radius > 0.0);
    geometry
}

fn counts(geometry: &Geometry) -> [usize; 2] {
    geometry.as_hull().map(|hull| [hull.vertices().len(), hull.faces().len()]).unwrap()
}

#[test]
fn a_jittered_slab_comes_out_as_a_box() {
    let mut random = Random::new(7);
    for trial in 0..40 {
        let mut cloud = box_corners(1.0, 0.1, 1.0);
        for _ in 8..500 {
            let (point, corner) =
                (random.vector::<Vec3>(0.5).times(Vec3::new(1.0, 0.1, 1.0)), cloud[random.below(8)]);
            let pinned = [random.below(3), random.below(3)];
            cloud
                .push(Vec3::from_axes(|axis| if pinned.contains(&axis) { corner } else { point }.axis(axis)));
        }
        let (rotation, scale) = (random.rotation::<D3>(), [1.0, 1e-3, 1e4][trial % 3]);
        cloud.iter_mut().for_each(|point| *point = rotation.rotate(*point + random.vector(1e-5)) * scale);
        cloud.rotate_left(random.below(500));
        let slab = sound_hull(&cloud, 1e-3 * scale);
        assert!((slab.mass_properties().volume / (0.1 * scale * scale * scale) - 1.0).abs() < 0.01);
        assert_eq!(counts(&slab), [8, 6]);
    }
}

#[test]
fn grids_and_prisms_keep_only_their_corners() {
    let grid: Vec<_> =
        (0..250).map(|n| Vec3::new((n % 5) as f32, (n / 5 % 5) as f32, (n / 25 % 5) as f32)).collect();
    assert_eq!(counts(&sound_hull(&grid, 1e-5)), [8, 6]);
    for sides in 3..=32 {
        let corner = |n: usize| {
            let (sin, cos) = sin_cos((n / 2) as f32 * std::f32::consts::TAU / sides as f32);
            Vec3::new(sin, (n % 2) as f32, cos)
        };
        let prism: Vec<_> = (0..2 * sides).map(corner).collect();
        assert_eq!(counts(&sound_hull(&prism, 1e-5)), [2 * sides, sides + 2]);
    }
    assert_eq!(counts(&sound_hull(&box_corners(5000.0, 0.1, 5000.0), 1e-3)), [8, 6]);
}

#[test]
fn a_dense_ball_is_simplified_to_most_of_its_volume() {
    let mut random = Random::new(8);
    let cloud: Vec<_> = (0..5000).map(|_| random.vector::<Vec3>(1.0).direction_or(Vec3::unit(0))).collect();
    let ball = sound_hull(&cloud, 0.1);
    assert_eq!(counts(&ball)[0], 64);
    assert!(ball.mass_properties().volume > 0.88 * Geometry::sphere(1.0).mass_properties().volume);
}

#[test]
fn rough_thin_and_clustered_clouds_give_sound_hulls() {
    let mut random = Random::new(9);
    for _ in 0..600 {
        let sizes = Vec3::from_axes(|_| [1.0, 1.0, 0.03, 1e-3][random.below(4)]);
        let (jitter, rotation) = ([0.0, 1e-6, 1e-4, 3e-4, 1e-2][random.below(5)], random.rotation::<D3>());
        let point = |_| {
            let node = Vec3::from_axes(|_| random.below(4) as f32 / 3.0);
            rotation.rotate(node.times(sizes) + random.vector(jitter))
        };
        sound_hull(&(0..60).map(point).collect::<Vec<_>>(), 0.02);
    }
}

#[test]
fn clouds_with_no_volume_or_bad_numbers_are_refused() {
    let mut random = Random::new(10);
    for sizes in [[0.0; 3], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0]] {
        for offset in [0.0, 100.0] {
            let frame = pose([offset; 3], [0.3, 0.9, 0.2]);
            let point = |_| frame.apply(Vec3::from_axes(|axis| random.range(-1.0, 1.0) * sizes[axis]));
            assert!(Geometry::hull(&(0..200).map(point).collect::<Vec<_>>()).is_err());
        }
    }
    assert!(Geometry::hull(&[]).is_err());
    for bad in [f32::NAN, f32::INFINITY, 2.001e5] {
        assert!(Geometry::hull(&box_corners(bad, 1.0, 1.0)).is_err());
    }
}
