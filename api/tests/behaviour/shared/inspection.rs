//! Debug drawing, counters, memory and the profile.

use super::kinds::{Position, convex_kinds, ground, turn};
use super::*;

#[derive(Default, Debug, PartialEq)]
struct Sheet {
    points: Vec<(Position, Color)>,
    lines: Vec<([Position; 2], Color)>,
    triangles: Vec<([Position; 3], Color)>,
}

impl DebugDraw for Sheet {
    fn point(&mut self, at: Position, color: Color) {
        self.points.push((at, color));
    }

    fn line(&mut self, from: Position, to: Position, color: Color) {
        self.lines.push(([from, to], color));
    }

    fn triangle(&mut self, corners: [Position; 3], color: Color) {
        self.triangles.push((corners, color));
    }
}

fn draw(world: &World, options: DrawOptions) -> Sheet {
    let mut sheet = Sheet::default();
    world.debug_draw(options, &mut sheet).unwrap();
    sheet
}

fn every_layer() -> DrawOptions {
    let shapes = DrawOptions::default().wireframes(true).solids(true).bounds(true).tree_nodes(true);
    let tints = shapes.sleep_tint(true).islands(true).solver_colors(true);
    tints.contacts(true).impulses(true).joints(true).mass_axes(true).systems(true)
}

/// A stack of two crates, one crate alone, and two crates welded side by side.
fn yard() -> (World, [BodyId; 5]) {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let places = [(0.0, 0.5), (0.0, 1.5), (5.0, 0.5), (10.0, 0.5), (12.0, 0.5)];
    let crates = places.map(|(x, y)| world.spawn(crate_at(x, y)).unwrap());
    world.add_joint(WeldDef::new(crates[3], crates[4], xy(11.0, 0.5))).unwrap();
    run(&mut world, 0.3);
    (world, crates)
}

#[test]
fn nothing_is_drawn_by_default() {
    assert_eq!(draw(&yard().0, DrawOptions::default()), Sheet::default());
}

#[test]
fn wireframes_and_solids_lie_on_their_shapes() {
    for geometry in convex_kinds().into_iter().chain([ground(2.0)]) {
        let mut world = World::new();
        let shape = ShapeDef::new(geometry).offset(xy(1.0, 2.0)).rotation(turn(0.5));
        let body = world.spawn(BodyDef::fixed().at(xy(1e6, 3.0)).rotation(turn(1.0)).shape(shape)).unwrap();
        let sheet = draw(&world, DrawOptions::default().wireframes(true).solids(true));
        assert!(!sheet.lines.is_empty());
        for point in
            sheet.lines.iter().map(|line| line.0[1]).chain(sheet.triangles.iter().flat_map(|face| face.0))
        {
            assert_near(
                world.query().closest_point(point, 1.0).nearest().unwrap().unwrap().distance,
                0.0,
                1e-4,
            );
        }
        world.body_mut(body).unwrap().set_enabled(false).unwrap();
        assert_eq!(draw(&world, every_layer()), Sheet::default());
    }
}

#[test]
fn a_view_keeps_exactly_what_reaches_into_it() {
    let (world, _) = yard();
    let [min, max] = [xy(4.0, 0.2), xy(10.0, 9.0)].map(|corner| corner.into_position());
    let view = Bounds::new(min, max + 1.0);
    let sees = |corners: &[Position]| {
        let [low, high] =
            [Position::min, Position::max].map(|pick| corners.iter().copied().reduce(pick).unwrap());
        low.cmple(view.max).all() && high.cmpge(view.min).all()
    };
    let mut all = draw(&world, every_layer());
    let before = all.lines.len();
    all.points.retain(|point| sees(&[point.0]));
    all.lines.retain(|line| sees(&line.0));
    all.triangles.retain(|face| sees(&face.0));
    assert!((1..before / 2).contains(&all.lines.len()));
    assert_eq!(draw(&world, every_layer().view(view)), all);

    let refuses = |options| world.debug_draw(options, &mut Sheet::default()).is_err();
    assert!(
        refuses(every_layer().view(Bounds::new(max, min))) && refuses(every_layer().marker_scale(f32::NAN))
    );
}

#[test]
fn drawn_impulses_carry_the_weight_also_in_sleep() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let body = world.spawn(crate_at(0.0, 0.5)).unwrap();
    for awake in [true, false] {
        run(&mut world, 0.4);
        assert_eq!(world.body(body).unwrap().is_awake(), awake);
        let sheet = draw(&world, DrawOptions::default().impulses(true).impulse_scale(60.0));
        assert_near(sheet.lines.iter().map(|([from, to], _)| from.distance(*to)).sum::<f64>(), 10.0, 0.05);
        let points = draw(&world, DrawOptions::default().contacts(true)).points;
        assert!(points.len() >= 2 && points.iter().all(|(at, _)| at.y.abs() < 0.01 && at.x.abs() > 0.49));
    }
}

#[test]
fn islands_have_their_own_colours_and_sleepers_are_tinted() {
    let (mut world, crates) = yard();
    let colors = |world: &World, options: DrawOptions| {
        crates.map(|body| {
            let top = world.body(body).unwrap().position() + xy(0.0, 0.1).into_position();
            let depth = Position::ONE - xy(1.0, 1.0).into_position();
            draw(world, options.clone().solids(true).view(Bounds::new(top - depth, top + depth))).triangles[0]
                .1
        })
    };
    for _ in 0..2 {
        let [low, high, alone, left, right] = colors(&world, DrawOptions::default().islands(true));
        assert!(low == high && left == right && low != alone && alone != left && left != low);
        run(&mut world, 1.0);
    }
    world.body_mut(crates[2]).unwrap().wake();
    let [plain, tinted] = [false, true].map(|tint| colors(&world, DrawOptions::default().sleep_tint(tint)));
    assert!(plain[2] == tinted[2] && plain[0] != tinted[0]);
}

#[test]
fn counters_follow_the_world() {
    let (mut world, crates) = yard();
    let counters = world.counters();
    assert_eq!((counters.bodies, counters.awake_bodies, counters.shapes, counters.joints), (6, 5, 6, 1));
    assert_eq!((counters.contacts, counters.awake_islands, counters.sleeping_islands), (5, 3, 0));
    assert!((2..=4).contains(&counters.solver_colors) && counters.tree_height == 1);

    run(&mut world, 1.0);
    world.spawn(crate_at(50.0, 9.0).awake(false)).unwrap();
    world.body_mut(crates[0]).unwrap().wake();
    let counters = world.counters();
    assert_eq!((counters.awake_bodies, counters.awake_islands, counters.sleeping_islands), (2, 1, 3));

    let terrains = [ground(1.0), ground(2.0)];
    for index in 0..6 {
        world.spawn(BodyDef::fixed().shape(terrains[index % 2].clone())).unwrap();
    }
    assert_eq!((counters.shared_geometries, world.counters().shared_geometries), (0, 2));
}

#[test]
fn memory_grows_with_the_world_and_shared_geometry_counts_once() {
    let [small, large] = [1000, 4000].map(|count| {
        let (mut world, terrain) = (World::new(), ground(5000.0));
        for index in 0..count {
            world.spawn(crate_at(2.0 * index as f32 - 4000.0, 0.5)).unwrap();
            world.spawn(BodyDef::fixed().at(xy(0.0, 0.0)).enabled(index == 0).shape(&terrain)).unwrap();
        }
        run(&mut world, 0.05);
        world.memory()
    });
    assert_near(large.persistent as f64 / small.persistent as f64, 4.0, 1.0);
    assert!((400..4000).contains(&(large.persistent / 4000)), "{large:?}");
    assert!(small.shared_geometry > 0 && large.shared_geometry == small.shared_geometry);
    assert!(large.scratch > 2 * small.scratch && large.peak_scratch >= large.scratch, "{small:?} {large:?}");
}

#[test]
fn the_phases_add_up_to_the_step() {
    let profile = yard().0.profile();
    assert_eq!(profile.phases().map(|(_, time)| time).sum::<std::time::Duration>(), profile.total());
    assert!(profile.serial() <= profile.total() && !profile.total().is_zero());
}

#[test]
fn looking_between_any_edits_changes_nothing() {
    let [(mut watched, crates), (mut twin, _)] = [yard(), yard()];
    for step in 0..90 {
        for world in [&mut watched, &mut twin] {
            match step {
                10 | 70 => assert!(world.despawn(crates[step % 7])),
                20 => _ = world.spawn(crate_at(0.2, 3.0)).unwrap(),
                30 => world.body_mut(crates[4]).unwrap().set_enabled(false).unwrap(),
                _ => {}
            }
        }
        let _ = (draw(&watched, every_layer()), watched.counters(), watched.memory(), watched.profile());
        assert_eq!(watched.state_hash(), twin.state_hash());
        [&mut watched, &mut twin].into_iter().for_each(|world| world.step(DT).unwrap());
    }
}
