//! Structures, and the budget of debris.

use super::rollback::assert_survives;
use super::stage::*;
use super::*;

/// Cubes at some cells of a grid, whose lowest stand on y = 0.
fn masonry(size: f32, cells: impl IntoIterator<Item = [i32; 2]>) -> StructureDef {
    let cube =
        |[x, y]: [i32; 2]| PieceDef::new(block(size, size)).offset(xy(x as f32, y as f32 + 0.5) * size);
    StructureDef::new(cells.into_iter().map(cube))
}

fn rectangle(columns: std::ops::Range<i32>, rows: std::ops::Range<i32>) -> impl Iterator<Item = [i32; 2]> {
    rows.flat_map(move |y| columns.clone().map(move |x| [x, y]))
}

fn worst(world: &World, body: BodyId) -> f32 {
    world.structure(body).unwrap().bonds().iter().map(|bond| bond.load).fold(0.0, f32::max)
}

/// Steps, and returns all that came loose.
fn play(world: &mut World, seconds: f32) -> Vec<Detached> {
    (0..(seconds / DT) as u32)
        .flat_map(|_| {
            world.step(DT).unwrap();
            world.events().detached().to_vec()
        })
        .collect()
}

/// Four storeys on five columns.
fn building() -> StructureDef {
    let is_built = |&[x, y]: &[i32; 2]| x % 6 == 0 || y % 6 == 5;
    masonry(0.5, rectangle(0..25, 0..24).filter(is_built)).anchor_below(0.0).tension(2e6)
}

#[test]
fn the_stress_in_a_column_and_in_a_cantilever_is_that_of_statics() {
    for (size, count) in [(1.0, 3), (0.2, 12), (0.05, 90)] {
        let (mut world, length) = (World::new(), size * count as f32);
        let column = world.spawn_structure(masonry(size, rectangle(0..1, 0..count + 1)).anchor(0)).unwrap();
        assert_near(worst(&world, column) * 1e7 / (20_000.0 * length), 1.0, 0.02);
        let beam = world
            .spawn_structure(
                masonry(size, rectangle(0..count + 1, 0..1))
                    .anchor(0)
                    .tension(1e8)
                    .compression(1e9)
                    .shear(1e9),
            )
            .unwrap();
        assert_near(worst(&world, beam) * 1e8 / (3.0 * 20_000.0 * length * length / size), 1.0, 0.02);
        assert_eq!(world.structure(beam).unwrap().bonds().len(), count as usize);
    }
}

#[test]
fn a_heavy_part_does_not_hang_from_one_thin_support() {
    let weight = 20_000.0 * 400.0;
    for share in [0.8, 1.25] {
        let mut world = World::new();
        let def = masonry(1.0, rectangle(0..25, 0..16).chain([[12, 16]])).anchor(400).bond(387, 400, 0.1);
        let body =
            world.spawn_structure(def.tension(weight / 0.1 / share).shear(1e9).compression(1e9)).unwrap();
        let fallen: Vec<_> = play(&mut world, 0.5).iter().map(|event| event.pieces.len()).collect();
        assert_eq!(fallen, vec![400; usize::from(share > 1.0)]);
        assert_eq!(world.structure(body).unwrap().pieces().len(), if share > 1.0 { 1 } else { 401 });
    }
}

#[test]
fn a_building_stands_shrugs_off_a_pebble_and_falls_when_its_columns_go() {
    for is_anchored in [true, false] {
        let mut world = yard();
        let def = building();
        let (count, mut def) = (def.pieces.len(), def);
        def.anchor_below = def.anchor_below.filter(|_| is_anchored);
        let body = world.spawn_structure(def).unwrap();
        world
            .spawn(
                loose(-3.0, 5.0, ball(0.05))
                    .mass(0.3)
                    .velocity(xy(20.0, 0.0))
                    .linear_damping(1.0)
                    .angular_damping(9.0),
            )
            .unwrap();
        assert!(play(&mut world, 3.0).is_empty() && world.events().bonds_broken().is_empty());
        assert!(!is_awake(&world, body) && position_of(&world, body).length() < 0.005, "{is_anchored}");

        let clear = |world: &mut World, pieces: &[u32]| {
            world.detach_pieces(body, pieces).unwrap();
            play(world, 1.5 * DT).iter().for_each(|event| _ = world.despawn(event.body));
            play(world, 3.0)
        };
        assert!(clear(&mut world, &[7]).is_empty(), "{is_anchored}");
        let fallen = clear(&mut world, &[5, 6, 8]);
        assert!(!is_anchored || fallen.iter().map(|event| event.pieces.len()).sum::<usize>() > count / 2);
        assert!(world.bodies().count() > 10, "{is_anchored}");
        assert!(
            world
                .bodies()
                .skip(2)
                .all(|body| body.velocity().length() < 25.0 && body.center_of_mass().y > -0.1)
        );
    }
}

#[test]
fn a_cannonball_goes_through_a_wall_and_no_mass_is_lost() {
    let mut world = yard();
    let wall = world.spawn_structure(masonry(0.25, rectangle(0..2, 0..16)).anchor_below(0.0)).unwrap();
    let ball = world.spawn(loose(-3.0, 2.0, ball(0.3)).mass(2000.0).velocity(xy(40.0, 0.0))).unwrap();
    assert!(!play(&mut world, 0.5).is_empty());
    assert!(
        position_of(&world, ball).x > 5.0 && velocity_of(&world, ball).x < 40.0,
        "{}",
        position_of(&world, ball)
    );
    let volume: f32 = world
        .shapes()
        .filter(|shape| shape.def().density == 2000.0)
        .map(|shape| shape.geometry().volume().unwrap())
        .sum();
    assert_near(volume / block(0.25, 0.25).volume().unwrap(), 32.0, 1e-3);
    assert!(world.structure(wall).unwrap().pieces().starts_with(&[0, 1]));
}

#[test]
fn a_bridge_breaks_under_the_sum_of_loads_that_each_fell_asleep_on_it() {
    let mut world = World::new();
    let bridge = world.spawn_structure(masonry(1.0, rectangle(0..11, 0..1)).anchor(0).anchor(10)).unwrap();
    let spare = 1.0 - worst(&world, bridge);
    // A beam that is clamped at both ends is bent by an eighth of a load in its middle times its span.
    let mass = 0.45 * spare * 1e6 / 6.0 / (9.0 / 8.0) / 10.0;
    for (place, x) in [4.7, 5.3, 5.0].into_iter().enumerate() {
        world.spawn(loose(x, 1.1, slab(0.2, 0.2, 0.2)).mass(mass)).unwrap();
        assert_eq!(play(&mut world, 1.0).is_empty(), place < 2, "{place}");
    }
}

#[test]
fn a_blast_throws_the_pieces_that_it_frees_and_keeps_the_momentum_of_a_free_whole() {
    let mut world = space();
    let body = world.spawn_structure(masonry(0.5, rectangle(0..20, 0..4))).unwrap();
    world.explode(ExplosionDef::new(xy(5.0, -0.5), 1.0, 1e5)).unwrap();
    let momentum = |world: &World| world.bodies().map(|body| body.velocity() * body.mass()).sum::<Vector>();
    let before = momentum(&world);
    world.step(DT).unwrap();
    assert!(
        !world.events().bonds_broken().is_empty()
            && world.events().detached().iter().all(|event| event.from == body)
    );
    assert!(world.bodies().count() > 4);
    assert_near(momentum(&world).distance(before) / before.length(), 0.0, 0.01);
}

#[test]
fn a_collapse_survives_rollback_and_keeps_to_a_budget() {
    let mut world = yard();
    world.spawn_structure(building()).unwrap();
    world.set_debris_budget(12).unwrap();
    let retired = std::cell::Cell::new(0);
    assert_survives(&mut world, 48, |world| {
        if world.steps() % 12 == 2 {
            world.explode(ExplosionDef::new(xy(world.steps() as f32 / 4.0, 1.0), 2.0, 3e4)).unwrap();
        }
        world.step(DT).unwrap();
        retired.set(retired.get() + world.events().debris_retired().len());
        assert!(world.events().debris_retired().iter().all(|event| !world.contains(event.body)));
        assert!(world.bodies().count() <= 14 + world.events().detached().len());
    });
    assert!(retired.get() > 0);
}

#[test]
fn the_smallest_and_the_oldest_debris_goes_first() {
    let mut world = space();
    world.set_debris_budget(2).unwrap();
    let add = |world: &mut World, x: f32, width: f32| {
        let body = world.spawn(loose(x, 0.0, slab(width, 1.0, 1.0))).unwrap();
        world.mark_debris(&[body, body]).unwrap();
        world.step(DT).unwrap();
        (body, world.events().debris_retired().iter().map(|event| event.body).collect::<Vec<_>>())
    };
    let [(old, _), (small, _), (_, gone)] =
        [(0.0, 1.0), (3.0, 0.5), (6.0, 2.0)].map(|(x, width)| add(&mut world, x, width));
    assert_eq!(gone, [small]);
    run(&mut world, 10.0);
    assert_eq!(add(&mut world, 9.0, 0.9).1, [old]);
}

#[test]
fn bad_structures_are_refused_and_one_ends_with_its_shape() {
    let (mut world, def) = (yard(), || masonry(1.0, rectangle(0..2, 0..2)));
    let (body, hash) = (world.spawn_structure(def()).unwrap(), world.state_hash());
    let heap = masonry(1.0, std::iter::repeat_n([0, 0], 2000));
    for bad in [
        StructureDef::default(),
        def().anchor(4),
        def().bond(1, 1, 1.0),
        def().bond(0, 9, 1.0),
        def().bond(0, 1, -1.0),
        def().shear(0.0),
        def().tension(f32::NAN),
        def().at(xy(f32::NAN, 0.0)),
        heap,
    ] {
        assert!(world.spawn_structure(bad).is_err());
    }
    assert!(world.detach_pieces(body, &[0, 4]).is_err() && world.break_bond(body, 0, 7).is_err());
    assert!(world.structure(world.bodies().next().unwrap().id()).is_err() && world.state_hash() == hash);
    world.break_bond(body, 0, 1).unwrap();
    assert_eq!(world.structure(body).unwrap().bonds().len(), 3);
    world.body_mut(body).unwrap().set_enabled(false).unwrap();
    first_shape(&mut world, body).set_geometry(ball(1.0)).unwrap();
    assert!(!world.is_structure(body));
    let body = world.spawn_structure(def()).unwrap();
    world.remove_shape(world.structure(body).unwrap().shape());
    assert!(!world.is_structure(body));
    world.step(DT).and_then(|()| world.audit()).unwrap();
}

#[test]
fn breaking_a_free_wall_keeps_the_momentum_of_the_ball_at_any_rate() {
    for (dt, speed) in [(1.0 / 30.0, 40.0), (DT, 150.0), (1.0 / 240.0, 80.0)] {
        let mut world = space();
        world.spawn_structure(masonry(0.25, rectangle(0..2, 0..16)).tension(1e5).shear(1e5)).unwrap();
        world.spawn(loose(-3.0, 1.7, ball(0.2)).mass(100.0).velocity(xy(speed, 0.0))).unwrap();
        (0..40).for_each(|_| world.step(dt).unwrap());
        let momentum = world.bodies().map(|body| body.velocity() * body.mass()).sum::<Vector>();
        assert!(
            world.bodies().count() > 3 && momentum.abs_diff_eq(xy(100.0 * speed, 0.0), 0.1 * speed),
            "{dt}: {momentum}"
        );
    }
}
