//! What is statically sound stands, awake too, and what is not falls.

use super::stage::*;
use super::*;

fn restless_yard() -> World {
    let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
    world.spawn(floor()).unwrap();
    world
}

/// Cubes from the height `base` up, each within a hundredth of its side of the line `x`.
fn column(world: &mut World, [x, base]: [f32; 2], side: f32, count: u32, random: &mut Seeded) -> Vec<BodyId> {
    let cube = |level: u32| {
        let flaw = random.vector(0.01 * side).reject_from(Vector::Y);
        let at = xy(x, base + (level as f32 + 0.5) * side) + flaw;
        world.spawn(BodyDef::dynamic().at(at).shape(block(side, side))).unwrap()
    };
    (0..count).map(cube).collect()
}

/// How far a body sinks and how far it strays in some seconds.
fn sink_and_stray(world: &mut World, body: BodyId, seconds: f32) -> (f32, f32) {
    let start = position_of(world, body);
    run(world, seconds);
    let shift = position_of(world, body) - start;
    (-shift.y as f32, shift.reject_from(Position::Y).length() as f32)
}

#[test]
fn a_nudged_column_of_any_size_stands_awake() {
    let (mut faults, mut random) = (Faults::default(), Seeded(3));
    let columns = [
        (0.25, 16, 10.0),
        (1.0, 100, 12.0),
        (0.1, 60, 5.0),
        (0.01, 100, 2.0),
        (0.02, 12, 3.0),
        (30.0, 100, 30.0),
    ];
    for (side, count, seconds) in columns {
        let mut world = restless_yard();
        let top = *column(&mut world, [0.0, 0.0], side, count, &mut random).last().unwrap();
        world.body_mut(top).unwrap().set_velocity(xy(0.6 * side.sqrt(), 0.0)).unwrap();
        let (sink, stray) = sink_and_stray(&mut world, top, seconds);
        faults.check(sink.abs() < 0.01 * side * count as f32 && stray < 0.5 * side, || {
            format!("{count} of {side}: sinks {sink}, strays {stray}")
        });
    }
    faults.assert_none();
}

#[test]
fn columns_stand_on_one_pallet_and_under_one_lintel() {
    for (is_pallet, side) in [(true, 0.2), (false, 0.2), (false, 1.0)] {
        let (mut world, mut random) = (restless_yard(), Seeded(4));
        let (base, slab) = if is_pallet { (side, 0.5 * side) } else { (0.0, 40.5 * side) };
        world.spawn(loose(0.0, slab, block(4.0 * side, side))).unwrap();
        let legs = [-1.4, 1.4].map(|x| column(&mut world, [x * side, base], side, 40, &mut random));
        let (sink, stray) = sink_and_stray(&mut world, legs[0][39], 10.0);
        assert!(sink < 0.4 * side && stray < 0.3 * side, "{is_pallet}, {side}: {sink}, {stray}");
    }
}

#[test]
fn a_column_that_is_built_cube_by_cube_stands_and_stands_again_when_woken() {
    let (mut world, mut random, mut top) = (yard(), Seeded(5), None);
    for level in 0..40 {
        top = column(&mut world, [0.0, 0.1 * level as f32 + 0.03], 0.1, 1, &mut random).pop();
        run(&mut world, 0.2);
    }
    run(&mut world, 10.0);
    assert_eq!(world.counters().awake_bodies, 0);
    world.body_mut(top.unwrap()).unwrap().set_velocity(xy(0.2, 0.0)).unwrap();
    run(&mut world, 5.0);
    assert_near((position_of(&world, top.unwrap()) - place(0.0, 3.95)).length(), 0.0, 0.05);
}

#[test]
fn a_stair_of_cubes_falls_only_if_it_overhangs() {
    for side in [0.02, 0.25, 3.0] {
        // The cubes above the lowest have their centre of mass 15 treads out.
        for (reach, stands) in [(0.4, true), (0.55, false)] {
            let mut world = restless_yard();
            let cube = |level: i32| {
                let level = level as f32;
                world
                    .spawn(loose(level * side * reach / 15.0, (level + 0.5) * side, block(side, side)))
                    .unwrap()
            };
            let top = (0..30).map(cube).last().unwrap();
            let (sink, _) = sink_and_stray(&mut world, top, 3.0 + 12.0 * side.sqrt());
            assert_eq!(sink < side, stands, "{side}, {reach}: {sink}");
        }
    }
}

#[test]
fn a_light_crate_carries_one_up_to_a_thousand_times_as_heavy() {
    for (ratio, side) in [(10.0, 1.0), (100.0, 1.0), (1000.0, 1.0), (1000.0, 0.1), (1000.0, 5.0)] {
        let mut world = restless_yard();
        world.spawn(crate_at(0.0, 0.5)).unwrap();
        let heavy = weighing(block(side, side), ratio);
        let heavy = world.spawn(loose(0.1, 1.0 + 0.5 * side, heavy)).unwrap();
        let (sink, stray) = sink_and_stray(&mut world, heavy, 4.0);
        assert!(sink < 0.02 && stray < 0.02, "{ratio}, {side}: {sink}, {stray}");
        assert_near(velocity_of(&world, heavy).length(), 0.0, 0.01);
    }
}

#[test]
fn a_heavy_crate_that_falls_on_a_light_one_stays_there() {
    let (mut faults, mut random) = (Faults::default(), Seeded(6));
    for ratio in [1.0, 2.0, 3.0, 5.0, 10.0, 30.0, 100.0, 1000.0] {
        for (side, fall) in [(1.0, 1.5), (1.0, 1.5), (1.0, 0.2), (0.2, 0.5), (1.0, 4.0), (4.0, 3.0)] {
            let (mut world, fall) = (yard(), fall * random.between(0.9, 1.1));
            world.spawn(loose(0.0, 0.5 * side, block(side, side))).unwrap();
            let heavy = ShapeDef::new(block(side, side)).density(ratio);
            let heavy = world.spawn(loose(0.1 * side, 1.5 * side + fall, heavy)).unwrap();
            let mut rebound: f32 = 0.0;
            for _ in 0..200 {
                world.step(DT).unwrap();
                rebound = rebound.max(velocity_of(&world, heavy).y);
            }
            let off = (position_of(&world, heavy) - place(0.1, 1.5) * f64::from(side)).length() as f32;
            faults.check(rebound < 0.3 && off < 0.1 * side, || {
                format!("{ratio}:1, side {side}, from {fall}: rebounds at {rebound}, ends {off} off")
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_house_of_cards_stands() {
    for height in [0.1, 1.0] {
        let (mut world, lean, thickness) = (restless_yard(), 0.4f32, 0.01 * height);
        let (rise, foot) =
            (height * lean.cos() + thickness * lean.sin(), height * lean.sin() + thickness * lean.cos());
        let card = |x: f32, y: f32, angle: f32| {
            loose(x, y, ShapeDef::new(block(height, thickness)).friction(0.8)).rotation(tilt(angle))
        };
        let mut top = None;
        for storey in 0..4 {
            let base = storey as f32 * (rise + thickness);
            for tent in 0..4 - storey {
                let x = (tent as f32 + 0.5 * storey as f32) * 0.95 * height;
                for side in [-1.0, 1.0] {
                    let angle = std::f32::consts::FRAC_PI_2 + side * lean;
                    top = world.spawn(card(x + side * 0.5 * foot, base + 0.5 * rise, angle)).ok();
                }
                if tent > 0 {
                    let roof = ShapeDef::new(block(0.95 * height, thickness)).friction(0.8);
                    world.spawn(loose(x - 0.475 * height, base + rise + 0.5 * thickness, roof)).unwrap();
                }
            }
        }
        let (sink, stray) = sink_and_stray(&mut world, top.unwrap(), 5.0);
        assert!(sink < 0.1 * height && stray < 0.1 * height, "{height}: {sink}, {stray}");
    }
}
