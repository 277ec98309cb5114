//! Polygons, segments, chains and outlines.

use super::shared::stage::*;
use super::shared::{assert_near, run};
use super::*;

fn ring(count: usize, radius: impl Fn(usize) -> f32) -> Vec<Vec2> {
    (0..count)
        .map(|index| Vec2::from_angle(std::f32::consts::TAU * index as f32 / count as f32) * radius(index))
        .collect()
}

#[test]
fn a_polygon_is_the_hull_of_its_points_at_any_scale() {
    for scale in [1e-3, 1.0, 1e4] {
        let points = [[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.5, 0.5], [0.5, 0.0], [1e-7, 1e-7], [0.0, 0.0]];
        let polygon = Geometry::polygon(&points.map(|point| Vec2::from(point) * scale)).unwrap();
        assert_near(polygon.volume().unwrap() / (scale * scale), 1.0, 1e-4);
    }
    assert!(Geometry::polygon(&ring(64, |_| 1.0)).is_ok());
    let error = Geometry::polygon(&ring(65, |_| 1.0)).unwrap_err();
    assert!(matches!(error, Error::Limit { .. }) && error.to_string().contains("decompose"), "{error}");
    for flat in [
        &[][..],
        &[[1.0, 1.0]; 5],
        &[[0.0, 0.0], [1.0, 1.0], [2.0, 2.0]],
        &[[0.0, 0.0], [1.0, 0.0], [0.0, f32::NAN]],
    ] {
        assert!(matches!(Geometry::polygon(flat), Err(Error::Invalid { .. })), "{flat:?}");
    }
}

#[test]
fn a_rounded_polygon_has_its_area_and_rests_on_its_rounding() {
    let (mut world, rounded) = (yard(), Geometry::rectangle(2.0, 1.0).rounded(0.25));
    assert_near(rounded.volume().unwrap(), 2.0 + 1.5 + std::f64::consts::PI / 16.0, 1e-5);
    let bodies =
        [loose(0.0, 1.0, rounded), loose(5.0, 1.0, Geometry::segment([-1.0, 0.0], [1.0, 0.0]).rounded(0.75))];
    let bodies = bodies.map(|def| world.spawn(def).unwrap());
    run(&mut world, 1.0);
    bodies.into_iter().for_each(|body| assert_near(position_of(&world, body).y, 0.75, 0.005));
}

#[test]
fn a_star_is_cut_into_polygons_of_its_area() {
    let mut star = ring(64, |index| [2.0, 1.0][index % 2]);
    let area = 64.0 * (std::f64::consts::TAU / 64.0).sin();
    star.push(star[0]);
    for _ in 0..2 {
        let pieces = Geometry::decompose(&star).unwrap();
        assert_near(pieces.iter().map(|piece| piece.volume().unwrap()).sum::<f32>(), area, 1e-4);
        star.reverse();
    }
    assert!(Geometry::decompose(&[[0.0, 0.0], [1.0, 1.0], [1.0, 0.0], [0.0, 2.0]]).is_err());
    assert!(Geometry::decompose(&[[0.0, 0.0], [1.0, 0.0], [2.0, 0.0]]).is_err());
}

#[test]
fn two_shapes_with_no_area_pass_through_each_other() {
    let line = Geometry::segment([-1.0, 0.0], [1.0, 0.0]);
    for under in [line.clone(), Geometry::chain(&[[5.0, 0.0], [-5.0, 0.0]]).unwrap()] {
        let mut world = World::new();
        world.spawn(solid(0.0, 0.0, under)).unwrap();
        world.spawn(solid(0.0, -5.5, block(10.0, 1.0))).unwrap();
        let body = world.spawn(loose(0.0, 3.0, &line)).unwrap();
        run(&mut world, 3.0);
        assert_near(position_of(&world, body).y, -5.0, 0.01);
    }
}

#[test]
fn a_loop_keeps_things_out_or_in_by_its_winding() {
    let mut square = [[-3.0, -3.0], [3.0, -3.0], [3.0, 3.0], [-3.0, 3.0]];
    for rest in [3.5, -2.5] {
        let mut world = World::new();
        world.spawn(solid(0.0, 0.0, Geometry::chain_loop(&square).unwrap())).unwrap();
        let body = world.spawn(loose(0.0, 5.0, ball(0.5))).unwrap();
        run(&mut world, 3.0);
        assert_near(position_of(&world, body).y, rest, 0.005);
        square.reverse();
    }
}

#[test]
fn ghost_points_join_chains_and_hold_nothing() {
    let mut world = World::new();
    for x in (0..10).map(|piece| piece as f32) {
        let piece = Geometry::chain_with_ghosts(
            &[[x + 1.0, 0.0], [x, 0.0]],
            Some([x + 2.0, 0.0]),
            Some([x - 1.0, 0.0]),
        );
        world.spawn(solid(0.0, 0.0, ShapeDef::new(piece.unwrap()).friction(0.0))).unwrap();
    }
    let sliding = world.spawn(loose(1.0, 0.5, unit_box().density(1e3)).velocity(xy(5.0, 0.0))).unwrap();
    let beyond = world.spawn(loose(10.6, 0.5, ball(0.3))).unwrap();
    run(&mut world, 1.5);
    assert_near(velocity_of(&world, sliding).x, 5.0, 1e-3);
    assert!(position_of(&world, beyond).y < -5.0);
}

#[test]
fn repeated_points_of_a_chain_change_nothing_but_the_numbers_of_its_links() {
    for seed in 0..12 {
        let random = &mut Seeded(seed);
        let radii: Vec<_> = (0..24).map(|_| random.between(5.0, 5.6)).collect();
        let clean: Vec<_> = ring(24, |index| radii[index]).into_iter().rev().collect();
        let counts: Vec<_> = (0..24).map(|_| random.between(1.0, 3.5) as usize).collect();
        let untidy: Vec<_> =
            clean.iter().zip(&counts).flat_map(|(&point, &count)| vec![point; count]).collect();
        let [(expected, link), (found, number)] = [&clean, &untidy].map(|points| {
            let mut world = World::new();
            let walls = if seed % 2 == 0 { Geometry::chain_loop(points) } else { Geometry::chain(points) };
            world.spawn(solid(0.0, 0.0, walls.unwrap())).unwrap();
            let part = world.query().ray([0.0, 0.0], [-9.0, 0.3]).nearest().unwrap().unwrap().part;
            let load = world.spawn(loose(0.0, -3.0, unit_box()).velocity(xy(-7.0, 0.0))).unwrap();
            let (mut copy, mut snapshot) = (World::new(), Snapshot::default());
            world.save(&mut snapshot);
            copy.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
            run(&mut copy, 2.0);
            (position_of(&copy, load), part as usize)
        });
        assert_eq!(found, expected);
        assert_eq!(number, counts[..=link].iter().sum::<usize>() - 1);
    }
}

#[test]
fn one_link_of_a_chain_can_be_retuned() {
    let mut world = World::new();
    let chain = world
        .spawn(solid(0.0, 0.0, Geometry::chain(&[[20.0, 0.0], [0.0, 0.0], [-20.0, 0.0]]).unwrap()))
        .unwrap();
    let crates = [5.0, -15.0].map(|x| world.spawn(loose(x, 0.5, unit_box()).velocity(xy(3.0, 0.0))).unwrap());
    first_shape(&mut world, chain).set_part_material(1, Material::default().friction(0.0)).unwrap();
    assert!(first_shape(&mut world, chain).set_part_material(2, Material::default()).is_err());
    run(&mut world, 1.0);
    assert_near(velocity_of(&world, crates[0]).x, 0.0, 1e-3);
    assert_near(velocity_of(&world, crates[1]).x, 3.0, 1e-3);
}
