use std::f32::consts::TAU;

use rockslide_collide::Geometry as _;
use rockslide_collide::d2::Geometry;
use rockslide_core::{D2, Error, Pose, Random, StateHash, Vec2, Vector};

use crate::oracle::*;

fn is_invalid<T>(result: Result<T, Error>) -> bool {
    matches!(result, Err(Error::Invalid { .. }))
}

#[test]
fn mass_matches_a_sum_over_a_grid() {
    let mut random = Random::new(1);
    for _ in 0..25 {
        let shape = any_shape(&mut random);
        let (mass, extent) = (shape.mass_properties(), shape.extent());
        let bounds = extent.core.grown(extent.radius);
        let cell = (bounds.max - bounds.min) * 0.01;
        // Rows are staggered, or a diagonal side would line up with the samples.
        let cells = (0..10_000)
            .map(|index| Vec2::new((index as f32 + 0.5) * 0.01, (index * 6183 % 10_000) as f32 * 0.01));
        let (mut area, mut first, mut polar) = (0.0, Vec2::zero(), 0.0);
        for point in cells.map(|index| bounds.min + index.times(cell)) {
            let height = height_over(&shape, Pose::identity(), point);
            if height < 0.0 {
                assert!((point - extent.core.center()).length() <= extent.outer_radius);
                area += cell.x * cell.y;
                first += point * (cell.x * cell.y);
                polar += (point - mass.center).length_squared() * cell.x * cell.y;
            }
        }
        assert!((area / mass.volume - 1.0).abs() < 0.01, "{shape:?}");
        assert!((first * (1.0 / area) - mass.center).length() < 0.01, "{shape:?}");
        assert!((polar / area / mass.unit_inertia - 1.0).abs() < 0.02, "{shape:?}");
        assert!((height_over(&shape, Pose::identity(), mass.center) + extent.inner_radius).abs() < 1e-4);
    }
}

#[test]
fn bounds_and_drawing_fit_the_shape() {
    let mut random = Random::new(2);
    for _ in 0..200 {
        let (shape, rotation) = (any_shape(&mut random), random.rotation::<D2>());
        let (bounds, core) =
            (shape.bounds(rotation), core(&shape, Pose { position: Vec2::zero(), rotation }));
        assert!((least(core.iter().map(|vertex| vertex.x)) - shape.radius() - bounds.min.x).abs() < 1e-5);
        assert!((least(core.iter().map(|vertex| -vertex.y)) - shape.radius() + bounds.max.y).abs() < 1e-5);
        let (mut covered, mut enclosed) = (0.0, 0.0);
        shape.visit_triangles(&mut |[a, b, c]| covered += 0.5 * (b - a).cross(c - a));
        shape.visit_lines(&mut |[from, to]| enclosed += 0.5 * from.cross(to));
        for area in [covered, enclosed] {
            assert!((area / shape.mass_properties().volume - 1.0).abs() < 0.015, "{shape:?}");
        }
    }
}

#[test]
fn sizes_are_accepted_at_their_limit_and_refused_past_it() {
    let sized = |size: f32| {
        let line = Geometry::segment(Vec2::zero(), UP * if size < 0.0 { 0.0 } else { size });
        [
            Geometry::circle(size),
            Geometry::rectangle(1.0, 2.0 * size),
            Geometry::capsule(2.0 * size, 0.5),
            line,
        ]
    };
    assert!(
        sized(1e5)
            .iter()
            .all(|shape| shape.validate().is_ok() && shape.mass_properties().unit_inertia < 1e11)
    );
    for size in [1.0001e5, 0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(sized(size).iter().all(|shape| is_invalid(shape.validate())), "{size}");
    }
    assert!(is_invalid(Geometry::capsule(0.9, 0.5).validate()));
    assert!(is_invalid(Geometry::circle(1.0).rounded(-0.1).validate()));
    assert!(is_invalid(Geometry::circle(-1.0).rounded(2.0).validate()));
    assert!(is_invalid(Geometry::rectangle(1.0, 1.0).rounded(f32::NAN).validate()));
}

#[test]
fn a_noisy_cloud_becomes_its_rectangle_at_any_scale() {
    let mut random = Random::new(3);
    for scale in [1e-4, 1.0, 1e4] {
        let on_rim = |index: usize| {
            let (along, side) =
                (if index < 4 { (index / 2) as f32 } else { random.range(0.0, 1.0) }, (index % 2) as f32);
            (Vec2::new(along, 0.1 * side) + random.vector(1e-5)) * scale
        };
        let slab = Geometry::polygon(&(0..500).map(on_rim).collect::<Vec<_>>()).unwrap();
        assert_eq!(core(&slab, Pose::identity()).len(), 4);
        assert!((slab.mass_properties().volume / (0.1 * scale * scale) - 1.0).abs() < 0.01);
    }
}

#[test]
fn hulls_take_either_winding_and_refuse_what_is_no_polygon() {
    let mut corners = points(&[[0.0, 0.0], [2.0, 0.0], [1.0, 1.0]]);
    let triangle = Geometry::polygon(&corners).unwrap();
    corners.reverse();
    assert_eq!(Geometry::polygon(&corners).unwrap().state_hash(), triangle.state_hash());
    assert_ne!(triangle.clone().rounded(0.1).state_hash(), triangle.state_hash());
    for bad in [
        &[][..],
        &[[1.0, 1.0]; 5],
        &[[0.0, 0.0], [0.1, 0.3], [0.7, 2.1]],
        &[[0.0, 0.0], [1.0, 0.0], [0.0, f32::NAN]],
    ] {
        assert!(is_invalid(Geometry::polygon(&points(bad))));
    }
    for count in [65, 5000] {
        let circle: Vec<_> = (0..count).map(|index| polar(TAU * index as f32 / count as f32, 1.0)).collect();
        let error = Geometry::polygon(&circle).unwrap_err();
        assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("decompose"));
    }
}

#[test]
fn chains_need_links_with_a_length() {
    assert!(is_invalid(Geometry::chain(&[UP])));
    assert!(is_invalid(Geometry::chain(&[UP, UP, UP])));
    assert!(is_invalid(Geometry::chain_loop(&[UP, -UP, UP])));
    assert!(is_invalid(Geometry::chain_loop(&[UP, -UP, -UP, UP, UP])));
    assert!(is_invalid(Geometry::chain_with_ghosts(&[UP, -UP], Some(UP), None)));
    assert!(is_invalid(Geometry::chain(&[UP, -UP]).unwrap().rounded(0.1).validate()));
}

#[test]
fn scaling_multiplies_the_area_and_keeps_curves_round() {
    let mut random = Random::new(4);
    for _ in 0..100 {
        let shape = any_shape(&mut random);
        let ratio =
            |factors| Ok(shape.scaled(factors)?.mass_properties().volume / shape.mass_properties().volume);
        assert!((ratio(Vec2::uniform(3.0)).unwrap() - 9.0).abs() < 0.01);
        let stretched: Result<f32, Error> = ratio(Vec2::new(2.0, -3.0));
        assert!((stretched.unwrap() - 6.0).abs() < if shape.radius() == 0.0 { 0.01 } else { 0.2 });
        assert!(is_invalid(ratio(Vec2::uniform(0.0))) && is_invalid(ratio(Vec2::uniform(1e9))));
    }
}

fn assert_tiled(outline: &[Vec2]) -> usize {
    let area = 0.5
        * (0..outline.len()).map(|i| outline[i].cross(outline[(i + 1) % outline.len()])).sum::<f32>().abs();
    let pieces = Geometry::decompose(outline).unwrap();
    let total: f32 = pieces.iter().map(|piece| piece.mass_properties().volume).sum();
    assert!((total / area - 1.0).abs() < 1e-4, "{total} of {area}");
    for ring in pieces.iter().map(|piece| core(piece, Pose::identity())) {
        let vertex = |index: usize| ring[index % ring.len()];
        assert!(
            (0..ring.len()).all(|i| (vertex(i + 1) - vertex(i)).cross(vertex(i + 2) - vertex(i + 1)) > 0.0)
        );
    }
    pieces.len()
}

#[test]
fn outlines_decompose_into_convex_pieces_of_the_same_area() {
    let mut random = Random::new(5);
    for count in (3..100).chain([1024]) {
        let spike = |index| polar(TAU * index as f32 / count as f32, random.range(0.2, 2.0));
        let mut star: Vec<_> = (0..count).map(spike).collect();
        assert_tiled(&star);
        star.reverse();
        star.push(star[0]);
        assert_tiled(&star);
    }
    // Stairs on a grid are full of points in a line, exactly so only when they are not turned.
    for round in 0..300 {
        let mut skyline = points(&[[20.0, 0.0], [10.0, 0.0], [0.0, 0.0]]);
        for x in 0..20 {
            let height = 1.0 + random.below(3) as f32;
            skyline.extend(points(&[[x as f32, height], [x as f32 + 1.0, height]]));
        }
        let turned = pose(0.0, 0.0, 0.1 * (round / 2 * (round % 2)) as f32);
        assert_tiled(&skyline.iter().map(|&point| turned.apply(point)).collect::<Vec<_>>());
    }
    let ell = points(&[[0.0, 0.0], [2.0, 0.0], [2.0, 1.0], [1.0, 1.0], [1.0, 2.0], [0.0, 2.0]]);
    assert_eq!(assert_tiled(&ell), 2);
}

#[test]
fn an_outline_that_crosses_itself_or_has_no_area_is_refused() {
    let bow = [[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 1.0]];
    for bad in [&bow[..], &[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]], &[[1.0, 1.0]; 6], &[]] {
        assert!(is_invalid(Geometry::decompose(&points(bad))));
    }
}
