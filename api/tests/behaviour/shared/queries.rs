//! Rays, sweeps, overlaps and closest points.

use super::kinds::{Position, Vector, convex_kinds, ground, turn};
use super::*;

fn at(x: f32, y: f32) -> Position {
    xy(x, y).into_position()
}

fn fixed(world: &mut World, position: Position, shape: impl Into<ShapeDef>) -> (BodyId, ShapeId) {
    let body = world.spawn(BodyDef::fixed().at(position)).unwrap();
    (body, world.add_shape(body, shape).unwrap())
}

/// Seeded numbers.
struct Dice(u64);

impl Dice {
    fn within(&mut self, limit: f32) -> f32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        ((self.0 >> 40) as f32 / (1 << 23) as f32 - 1.0) * limit
    }

    fn vector(&mut self, limit: f32) -> Vector {
        let mut vector = xy(0.0, 0.0);
        for (axis, value) in vector.as_mut().iter_mut().enumerate() {
            *value = self.within(if axis < 2 { limit } else { 0.1 * limit });
        }
        vector
    }
}

/// Every kind of geometry, offset and turned, on fixed, sleeping and awake bodies around `center`.
fn clutter(center: Position, threads: usize) -> World {
    let mut world = World::with_settings(Settings::default().gravity(xy(0.0, 0.0)).threads(threads)).unwrap();
    let (mut dice, kinds) = (Dice(1), convex_kinds());
    for index in 0..150 {
        let shape = ShapeDef::new(kinds[index % kinds.len()].clone()).mask(0);
        let shape = if index % 2 == 0 {
            shape.offset(dice.vector(1.0)).rotation(turn(dice.within(3.0)))
        } else {
            shape
        };
        let def = match index % 7 {
            0 | 1 => BodyDef::fixed(),
            2 | 3 => BodyDef::dynamic().awake(false),
            _ => BodyDef::dynamic().velocity(dice.vector(8.0)),
        };
        let def = def.at(center + dice.vector(12.0).into_position()).rotation(turn(dice.within(3.0)));
        world.spawn(def.shape(shape)).unwrap();
    }
    fixed(&mut world, center - at(0.0, 10.0), ShapeDef::new(ground(10.0)).mask(0));
    run(&mut world, 0.1);
    world
}

#[test]
fn queries_find_what_asking_each_shape_finds() {
    for center in [at(0.0, 0.0), at(1e6, -1e6), at(16384.0, -16384.0), at(-9e8, 16384.0 * 1001.0)] {
        let (world, mut dice, kinds) = (clutter(center, 1), Dice(2), convex_kinds());
        let (query, hash) = (world.query(), world.state_hash());
        let each = || world.shapes().map(|shape| query.only(shape.id()));
        let (mut hits, mut shapes, mut points, mut seen) = (Vec::new(), Vec::new(), Vec::new(), [0; 3]);
        for probe in kinds.iter().cycle().take(40) {
            let (from, by) = (center + dice.vector(14.0).into_position(), dice.vector(20.0));
            let rotation = turn(dice.within(3.0));
            for is_ray in [true, false] {
                let cast = |query| {
                    if is_ray { Query::ray(query, from, by) } else { query.sweep(probe, from, rotation, by) }
                };
                let mut expected: Vec<Hit> = each().filter_map(|one| cast(one).nearest().unwrap()).collect();
                expected.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
                cast(query).all(&mut hits).unwrap();
                assert_eq!(hits, expected);
                assert_eq!(cast(query).nearest().unwrap(), expected.first().copied());
                assert_eq!(cast(query).any().unwrap(), !expected.is_empty());
                seen[0] += hits.len();
            }
            for kind in 0..4 {
                let overlap = |query| match kind {
                    0 => Query::overlap_point(query, from),
                    1 => query.overlap_box(from, from + (by.abs() * 0.2).into_position()),
                    _ => query.overlap(probe, from, rotation).bounds_only(kind == 3),
                };
                let touched = world.shapes().filter(|shape| overlap(query.only(shape.id())).any().unwrap());
                overlap(query).all(&mut shapes).unwrap();
                assert_eq!(shapes, touched.map(|shape| shape.id()).collect::<Vec<_>>());
                assert_eq!(overlap(query).count().unwrap(), shapes.len());
                seen[1] += shapes.len();
            }
            let mut expected: Vec<_> =
                each().filter_map(|one| one.closest_point(from, 3.0).nearest().unwrap()).collect();
            expected.sort_by(|a, b| a.distance.total_cmp(&b.distance));
            query.closest_point(from, 3.0).all(&mut points).unwrap();
            assert_eq!(points, expected);
            assert_eq!(query.closest_point(from, 3.0).nearest().unwrap(), expected.first().copied());
            seen[2] += points.len();
        }
        assert!(seen.iter().all(|&count| count > 50), "{seen:?}");
        assert_eq!(world.state_hash(), hash);
    }
}

#[test]
fn a_cast_ends_on_the_surface_and_is_clear_before_it() {
    let (world, mut dice) = (clutter(at(500.0, 0.0), 1), Dice(3));
    let (probe, mut hits, mut seen) = (ball(0.3), Vec::new(), 0);
    for index in 0..200 {
        let (from, by) = (at(500.0, 0.0) + dice.vector(14.0).into_position(), dice.vector(20.0));
        let (cast, radius) = match index % 2 {
            0 => (world.query().ray(from, by), 0.0),
            _ => (world.query().sweep(&probe, from, turn(0.0), by).solid(false), 0.3),
        };
        cast.all(&mut hits).unwrap();
        for hit in hits.iter().filter(|hit| hit.fraction > 0.0) {
            let closest =
                |point| world.query().only(hit.shape).closest_point(point, 99.0).nearest().unwrap().unwrap();
            let center = |share: f32| from + (by * hit.fraction * share).into_position();
            assert_near(closest(hit.point).distance, 0.0, 1e-4);
            assert_near(closest(center(1.0)).distance, radius, 1e-4);
            assert_near(closest(hit.point + (hit.normal * 0.01).into_position()).distance, 0.01, 1e-3);
            assert!(f64::from(closest(center(0.9)).distance) > radius - 1e-4);
            assert_near(hit.distance, (by.length() * hit.fraction).into(), 1e-4);
            seen += 1;
        }
    }
    assert!(seen > 200);
}

#[test]
fn a_ball_lands_exactly_on_a_box_of_any_size() {
    for width in [5.0, 50.0, 500.0, 5000.0] {
        let mut world = World::new();
        fixed(&mut world, at(0.0, -0.5), block(width, 1.0));
        for x in [0.0, 0.37 * width, 0.5 * width] {
            let hit = world.query().sweep(&ball(0.5), at(x, 2.0), turn(0.0), xy(0.0, -5.0)).nearest();
            let hit = hit.unwrap().unwrap();
            assert_near(hit.distance, 1.5, 1e-3);
            assert_near(hit.normal.y, 1.0, 1e-5);
        }
    }
}

#[test]
fn a_ray_down_a_seam_hits_the_lower_shape_and_a_grazing_one_does_not_slip_through() {
    let mut world = World::new();
    let tiles = [1.0, 0.0, 2.0].map(|x| fixed(&mut world, at(x + 0.5, -0.5), block(1.0, 1.0)).1);
    let mut hits = Vec::new();
    let seam = world.query().ray(at(1.0, 1.0), xy(0.0, -2.0));
    seam.all(&mut hits).unwrap();
    assert_eq!(
        hits.iter().map(|hit| (hit.shape, hit.fraction)).collect::<Vec<_>>(),
        [(tiles[0], 0.5), (tiles[1], 0.5)]
    );
    assert_eq!(seam.nearest().unwrap(), Some(hits[0]));

    let graze = world.query().ray(at(-7.5, 1e-3), xy(20.0, -2e-3)).nearest().unwrap().unwrap();
    assert_eq!((graze.shape, graze.normal), (tiles[2], xy(0.0, 1.0)));
    assert_near(graze.point.x, 2.5, 1e-3);
    assert!(!world.query().sweep(&block(1.0, 1.0), at(0.5, 0.5), turn(0.0), xy(5.0, 0.0)).any().unwrap());

    let (_, sliver) = fixed(&mut world, at(50.0, 0.0), block(1e-3, 40.0));
    assert_eq!(world.query().ray(at(40.0, 5.0), xy(1e18, 0.0)).nearest().unwrap().unwrap().shape, sliver);
}

#[test]
fn a_sweep_slides_over_flush_tiles_but_stops_at_a_step_and_cannot_slip_down_a_seam() {
    for (angle, step) in [(0.0, 0.0), (0.4, 0.0), (0.0, 1e-3), (0.4, 1e-3)] {
        let mut world = World::new();
        let tile = |x, y| ShapeDef::new(block(1.0, 1.0)).offset(xy(x, y));
        let row = BodyDef::fixed().rotation(turn(angle)).shape(tile(0.0, -0.5)).shape(tile(1.0, -0.5));
        world.spawn(row.shape(tile(2.0, step - 0.5))).unwrap();
        let turned = |x, y| rotate_vector(turn(angle), xy(x, y));
        for probe in [block(1.0, 1.0), ball(0.5), Geometry::capsule(1.0, 0.2)] {
            let sweep = world.query().sweep(&probe, turned(0.0, 0.5), turn(angle), turned(5.0, 0.0));
            let stopper = sweep.nearest().unwrap().map(|hit| hit.shape);
            assert_eq!(stopper, world.shapes().last().map(|shape| shape.id()).filter(|_| step > 0.0));
        }
        let needle = Cloud::new(&[xy(0.0, 0.0), xy(0.0, 1.0)], 0.0).unwrap();
        let stab = world.query().sweep_cloud(&needle, turned(0.5, 1.0), turn(angle), turned(0.0, -3.0));
        assert_near(stab.nearest().unwrap().unwrap().distance, 1.0, 1e-3);
    }
}

#[test]
fn a_cast_from_far_away_loses_no_precision() {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().at(at(3.0, 4.0)).rotation(turn(1.0)).shape(ball(0.05))).unwrap();
    let (from, by, probe) = (at(3.0, 4.0) - at(3e6, 4e6), xy(6e6, 8e6), ball(0.05));
    for cast in [world.query().ray(from, by), world.query().sweep(&probe, from, turn(0.0), by)] {
        let hit = cast.nearest().unwrap().unwrap();
        assert_near(hit.point.distance(at(2.97, 3.96)), 0.0, 1e-4);
        assert_near(hit.normal.distance(xy(-0.6, -0.8)), 0.0, 1e-3);
    }
    assert!(!world.query().ray(from + at(0.07, 0.0), by).any().unwrap());
    assert!(!world.query().ray(from, -by).any().unwrap());
    let closest = world.query().closest_point(from, f32::MAX).nearest().unwrap().unwrap();
    assert_near(closest.distance, 5e6, 2.0);
}

#[test]
fn a_cast_that_starts_inside_has_an_initial_hit_only_if_it_is_solid() {
    let mut world = World::new();
    fixed(&mut world, at(0.0, 0.0), block(2.0, 2.0));
    let probe = ball(0.1);
    let ray = world.query().ray(at(0.5, 0.0), xy(5.0, 0.0));
    let sweep = world.query().sweep(&probe, at(0.5, 0.0), turn(0.0), xy(0.0, 0.0));
    for cast in [ray.solid(true), sweep] {
        let hit = cast.nearest().unwrap().unwrap();
        assert_eq!((hit.fraction, hit.distance, hit.normal), (0.0, 0.0, xy(0.0, 0.0)));
    }
    assert!(!ray.any().unwrap() && !sweep.solid(false).any().unwrap());
}

#[test]
fn terrain_and_one_way_shapes_stop_a_sweep_from_one_side() {
    for shape in [ShapeDef::new(ground(5.0)), ShapeDef::new(block(10.0, 0.002)).one_way(xy(0.0, 1.0))] {
        let mut world = World::new();
        fixed(&mut world, at(0.0, 0.0), shape);
        let blade = Cloud::new(&[xy(0.0, -0.5), xy(0.2, 0.5)], 0.0).unwrap();
        let sweep =
            |y: f32| world.query().sweep_cloud(&blade, at(1.0, y), turn(0.0), xy(0.0, -2.0 * y)).nearest();
        assert_near(sweep(2.0).unwrap().unwrap().distance, 1.5, 2e-3);
        assert_eq!(sweep(-2.0), Ok(None));
    }
}

#[test]
fn queries_follow_edits_without_a_step() {
    let mut world = World::new();
    let body = world.spawn(crate_at(0.0, 0.0)).unwrap();
    let shape = world.body(body).unwrap().shapes().next().unwrap();
    let is_at = |world: &World, x| world.query().overlap_point(at(x, 0.0)).any().unwrap();
    assert!(is_at(&world, 0.504) && !is_at(&world, 0.506));
    world.body_mut(body).unwrap().teleport(at(30.0, 0.0), turn(0.0)).unwrap();
    assert!(is_at(&world, 30.0) && !is_at(&world, 0.0));
    world.shape_mut(shape).unwrap().set_geometry(ball(3.0)).unwrap();
    assert!(is_at(&world, 32.9));
    world.body_mut(body).unwrap().set_enabled(false).unwrap();
    assert!(!is_at(&world, 30.0));
    assert_eq!(world.query().only(shape).overlap_point(at(30.0, 0.0)).any(), Ok(false));
}

#[test]
fn filters_add_up() {
    let mut world = World::new();
    let shape = |x: u8| {
        ShapeDef::new(ball(0.4)).layer(x).category(1 << x).mask(2 << x).user_data(x.into()).sensor(x == 0)
    };
    let row: Vec<_> = (0..30).map(|x| fixed(&mut world, at(x.into(), 0.0), shape(x))).collect();
    fn first<F: Predicate + Copy + Sync>(query: Query<'_, F>) -> f64 {
        query.ray(at(-1.0, 0.0), xy(40.0, 0.0)).nearest().unwrap().unwrap().point.x.round().abs()
    }
    let query = world.query();
    assert_eq!([first(query), first(query.sensors(true)), first(query.only(row[0].1))], [1.0, 0.0, 0.0]);
    assert_eq!(
        [first(query.layer_mask(1 << 5)), first(query.mask(1 << 6)), first(query.category(1 << 8))],
        [5.0, 6.0, 7.0]
    );
    assert_eq!(
        first(query.filter(|shape| shape.user_data() > 8).filter(|shape| shape.layer() % 2 == 0)),
        10.0
    );
    let narrowed = row[..25].iter().fold(query, |query, &(body, _)| query.exclude(body));
    assert_eq!([first(narrowed.exclude(row[25].0)), first(narrowed), first(query)], [26.0, 25.0, 1.0]);
}

#[test]
fn overlaps_are_exact_and_give_their_depth() {
    let mut world = World::new();
    let (_, shape) = fixed(&mut world, at(0.0, 0.0), ball(1.0));
    let corner = world.query().overlap_box(at(0.8, 0.8), at(9e8, 9e8));
    assert_eq!((corner.any(), corner.bounds_only(true).any()), (Ok(false), Ok(true)));
    assert_eq!(world.query().overlap_box(at(0.7, 0.7), at(9e8, 9e8)).count(), Ok(1));
    let mut contacts = Vec::new();
    world.query().overlap(&block(1.0, 1.0), at(1.25, 0.0), turn(0.0)).contacts(&mut contacts).unwrap();
    assert_eq!((contacts.len(), contacts[0].shape), (1, shape));
    assert_near(contacts[0].distance, -0.25, 1e-5);
    assert_near(contacts[0].normal.x, 1.0, 1e-5);
    let inside = world.query().closest_point(at(0.0, 0.25), 0.0).nearest().unwrap().unwrap();
    assert_eq!((inside.distance, inside.point, inside.normal), (-0.75, at(0.0, 1.0), xy(0.0, 1.0)));
}

#[test]
fn bad_queries_are_refused_and_counted() {
    let mut world = World::new();
    let (body, shape) = fixed(&mut world, at(0.0, 0.0), ball(1.0));
    world.despawn(body);
    let (query, origin, down) = (world.query(), at(0.0, 0.0), xy(0.0, -1.0));
    let requests = [CastRequest::ray(origin, down), CastRequest::ray(origin, down).exclude(body)];
    let refusals = [
        query.ray(at(f32::NAN, 0.0), down).any().err(),
        query.ray(origin, down * 2e18).nearest().err(),
        query.sweep(&ball(-1.0), origin, turn(0.0), down).any().err(),
        query.sweep(&ground(1.0), origin, turn(0.0), down).any().err(),
        query.overlap(&ball(1.0), origin, turn(f32::NAN)).any().err(),
        query.overlap_box(at(1.0, 0.0), origin).count().err(),
        query.closest_point(origin, -1.0).nearest().err(),
        query.exclude(body).ray(origin, down).any().err(),
        query.only(shape).overlap_point(origin).any().err(),
        query.cast_batch(&requests, &mut Vec::new()).err(),
    ];
    assert!(refusals[..7].iter().all(|error| matches!(error, Some(Error::Invalid { .. }))), "{refusals:?}");
    assert!(refusals[7..].iter().all(|error| matches!(error, Some(Error::Stale { .. }))), "{refusals:?}");
    assert_eq!(world.counters().misuse, 10);
    assert!(Cloud::new(&[down; 65], 0.0).is_err());
}

#[test]
fn a_batch_answers_as_single_queries_do() {
    let (world, mut dice, probe) = (clutter(at(0.0, 0.0), 3), Dice(4), block(1.0, 2.0));
    let query = world.query().filter(|shape| shape.id().to_bits() >> 32 != 7);
    let (mut casts, mut overlaps, mut expected, mut touched) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for body in world.bodies() {
        let (from, by, others) = (body.position(), dice.vector(9.0), query.exclude(body.id()));
        casts.push(CastRequest::ray(from, by).solid(true).exclude(body.id()));
        expected.push(others.ray(from, by).solid(true).nearest().unwrap());
        casts.push(CastRequest::sweep(&probe, from, turn(1.0), by));
        expected.push(query.sweep(&probe, from, turn(1.0), by).nearest().unwrap());
        overlaps.push(OverlapRequest::new(&probe, from, turn(1.0)).exclude(body.id()));
        let mut shapes = Vec::new();
        others.overlap(&probe, from, turn(1.0)).all(&mut shapes).unwrap();
        touched.push(shapes);
    }
    let (mut hits, mut lists) = (Vec::new(), OverlapLists::default());
    for len in [overlaps.len(), 70, 0] {
        query.cast_batch(&casts[..2 * len], &mut hits).unwrap();
        query.overlap_batch(&overlaps[..len], &mut lists).unwrap();
        assert_eq!(hits, expected[..2 * len]);
        assert_eq!(lists.iter().collect::<Vec<_>>(), touched[..len]);
    }
}

#[test]
fn posed_geometries_answer_without_a_world() {
    let slab = block(4.0, 2.0).at(at(1e5, -1.0), turn(0.0)).unwrap();
    let cube = |y| block(1.0, 1.0).at(at(1e5, y), turn(0.0)).unwrap();
    assert_eq!(slab.ray(at(1e5, 3.0), xy(0.0, -6.0)).unwrap().unwrap().distance, 3.0);
    assert_near(slab.sweep(&cube(3.0), xy(0.0, -6.0)).unwrap().unwrap().distance, 2.5, 1e-4);
    assert_near(slab.distance(&cube(3.0)).unwrap().distance, 2.5, 1e-5);
    assert_eq!(slab.closest_point(at(1e5, -0.25)).unwrap().distance, -0.25);

    let (terrain, mut manifolds) = (ground(5.0).at(at(1e5, 0.0), turn(0.0)).unwrap(), Vec::new());
    for floor in [&slab, &terrain] {
        cube(0.49).manifolds(floor, &mut manifolds).unwrap();
        assert_near(manifolds[0].normal.y, -1.0, 1e-6);
        assert!(manifolds[0].points().len() >= 2);
        manifolds[0].points().iter().for_each(|point| assert_near(point.separation, -0.01, 1e-5));
        floor.manifolds(&cube(0.6), &mut manifolds).unwrap();
        assert!(manifolds.is_empty());
    }
    assert!(terrain.manifolds(&terrain, &mut manifolds).is_err());
}

#[test]
fn a_cast_that_asks_for_back_faces_stops_under_terrain() {
    let mut world = World::new();
    world.spawn(BodyDef::fixed().shape(super::stage::terrain(&[[-3.0, 1.0], [3.0, 1.0]]))).unwrap();
    let (query, probe) = (world.query(), ball(0.25));
    for side in [-1.0, 1.0] {
        let (from, by) = (xy(0.3, 1.0 + 2.0 * side), xy(0.0, -4.0 * side));
        let casts =
            [(query.ray(from, by), 2.0), (query.sweep(&probe, from, super::stage::tilt(0.0), by), 1.75)];
        for (cast, distance) in casts {
            assert_eq!(cast.any().unwrap(), side > 0.0);
            let hit = cast.back_faces(true).nearest().unwrap().unwrap();
            assert_near(hit.distance, distance, 1e-5);
            assert_near(hit.normal.y, side.into(), 1e-5);
        }
    }
}
