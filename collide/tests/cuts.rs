//! Volumes below a plane and silhouettes, against counts of sample points and rays.

use rockslide_collide::query::contains;
use rockslide_collide::{Cut, Geometry, d2, d3};
use rockslide_core::{D2, D3, Dim, Random, Rotation, Vec2, Vec3, Vector};

/// Every geometry here fits in a ball of this radius.
const REACH: f32 = 1.3;

fn check<D: Dim>(geometry: &(impl Geometry<D> + Cut<D>), side: usize) {
    let (mut random, step) = (Random::new(5), 2.0 * REACH / side as f32);
    // A turned lattice has no row along a face.
    let turn = random.rotation::<D>();
    let node = |index: usize| {
        D::Vector::<f32>::from_axes(|axis| {
            ((index / side.pow(axis as u32) % side) as f32 + 0.5) * step - REACH
        })
    };
    let inside: Vec<_> = (0..side.pow(D::AXES as u32))
        .map(|index| turn.rotate(node(index)))
        .filter(|&point| contains(geometry, point))
        .collect();
    let whole = geometry.mass_properties().volume;
    let each = whole / inside.len() as f32;
    for case in 0..60 {
        let up = match case {
            0..12 => D::Vector::<f32>::unit(case % D::AXES) * if case < 6 { 1.0 } else { -1.0 },
            _ => random.vector::<D::Vector<f32>>(1.0).direction_or(Vector::unit(1)),
        };
        let height = random.range(-REACH, REACH);
        let under = || inside.iter().filter(|point| point.dot(up) <= height);
        let moment = under().fold(D::Vector::<f32>::zero(), |sum, &point| sum + point * each);
        let (cut, rest) = (geometry.below(up, height), geometry.below(-up, -height));
        assert!(
            (cut.volume - under().count() as f32 * each).abs() < 0.01 * whole,
            "{geometry:?} {up:?} {height}"
        );
        assert!((cut.moment - moment).length() < 0.01 * whole, "{geometry:?} {up:?} {height}");
        assert!((cut.volume + rest.volume - whole).abs() < 1e-4 * whole, "{geometry:?} {up:?} {height}");
    }
    for _ in 0..4 {
        let (view, last, rays) = (random.rotation::<D>(), D::AXES - 1, side.pow(D::AXES as u32 - 1));
        let direction = view.rotate(Vector::unit(last));
        let hits =
            (0..rays).filter(|&ray| geometry.ray(view.rotate(node(ray)), direction * 3.0, 1.0).is_some());
        let area = (0..last).fold(hits.count() as f32, |area, _| area * step);
        assert!((geometry.silhouette(direction) / area - 1.0).abs() < 0.03, "{geometry:?} {direction:?}");
    }
}

#[test]
fn areas_and_widths_match_samples() {
    let corners = [[-1.0, 0.0], [0.9, -0.5], [0.5, 0.8], [-0.3, 0.7]].map(|[x, y]| Vec2::new(x, y));
    let polygon = d2::Geometry::polygon(&corners).unwrap();
    for geometry in [
        d2::Geometry::circle(0.9),
        d2::Geometry::rectangle(1.0, 2.0),
        d2::Geometry::rectangle(1.0, 0.5).rounded(0.4),
        d2::Geometry::capsule(2.2, 0.5),
        d2::Geometry::capsule(1.6, 0.8),
        d2::Geometry::segment(corners[0], corners[2]).rounded(0.25),
        polygon.clone().rounded(0.2),
        polygon,
    ] {
        check::<D2>(&geometry, 200);
    }
}

#[test]
fn volumes_and_silhouettes_match_samples() {
    let corners = [[-1.0, 0.0, -0.5], [1.0, -0.5, -0.5], [0.5, 1.0, -0.4], [0.0, 0.0, 1.0], [-0.5, 0.9, 0.3]];
    for geometry in [
        d3::Geometry::sphere(0.9),
        d3::Geometry::cuboid(1.0, 1.8, 1.2),
        d3::Geometry::capsule(2.2, 0.6),
        d3::Geometry::cylinder(1.5, 0.8),
        d3::Geometry::hull(&corners.map(|[x, y, z]| Vec3::new(x, y, z))).unwrap(),
    ] {
        check::<D3>(&geometry, 56);
    }
}
