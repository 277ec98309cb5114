//! Every kind of geometry and joint, and every game system, through bytes and recordings.

use rockslide_world::base::Random;

use super::super::super::kinds::Vector;
use super::super::super::showcase;
use super::*;

pub fn populate(world: &mut World) {
    world.spawn(floor()).unwrap();
    world.add_character(CharacterDef::new(xy(-10.0, 0.92))).unwrap();
    world.spawn(crate_at(-9.0, 0.5)).unwrap();
    world.add_water(WaterDef::new(xy(-17.0, 0.0), Vector::splat(8.0)).density(2.0)).unwrap();
    let float = world.spawn(crate_at(-17.0, 3.0)).unwrap();
    world
        .add_soft_body(SoftBodyDef::rope(xy(-17.0, 2.4), xy(-15.0, 2.4), 5).unwrap().anchor(0, float))
        .unwrap();
    let jelly = SoftBodyDef::lattice(Vector::ONE, Vector::AXES.map(|_| 2)).unwrap();
    world.add_soft_body(jelly.at(xy(-24.0, 1.0))).unwrap();
    world.spawn(BodyDef::dynamic().at(xy(-24.0, 2.3)).shape(ball(0.3))).unwrap();
    showcase::populate(world);
}

pub fn start() -> World {
    let mut world = World::new();
    populate(&mut world);
    world
}

pub fn frame(world: &mut World) {
    let hero = world.characters().next().unwrap().id();
    world.character_mut(hero).unwrap().move_by(xy(0.05, -0.01)).unwrap();
    let soft: Vec<_> = world.soft_bodies().map(|body| body.id()).collect();
    match world.steps() {
        1 => world.soft_body_mut(soft[0]).unwrap().pin(4).unwrap(),
        3 => world.soft_body_mut(soft[1]).unwrap().apply_force(xy(1.0, 0.0)).unwrap(),
        20 => assert!(world.remove_soft_body(soft[0])),
        _ => {}
    }
    showcase::edit(world);
    world.step(DT).unwrap();
}

#[test]
fn every_game_system_survives() {
    assert_survives(&mut start(), 32, frame);
}

#[test]
fn another_revision_keeps_every_game_system() {
    let mut world = start();
    (0..10).for_each(|_| frame(&mut world));
    let rebuilt = Snapshot::from_bytes(&format::of_another_revision(&saved(&world).to_bytes())).unwrap();
    let is_rebuilt_part =
        |name: &str| ["bodies", "shapes", "contacts", "sleep", "joints", "soft"].contains(&name);
    let kept = |hashes: Vec<(&'static str, u64)>| {
        hashes.into_iter().filter(|part| !is_rebuilt_part(part.0)).collect::<Vec<_>>()
    };
    assert_eq!(kept(rebuilt.part_hashes()), kept(world.part_hashes()));
    let mut copy = World::new();
    copy.restore(&rebuilt).unwrap();
    let soft =
        |world: &World| format!("{:?}", world.soft_bodies().map(|body| body.def()).collect::<Vec<_>>());
    assert_eq!(soft(&copy), soft(&world));
}

#[test]
fn every_kind_of_joint_survives_and_keeps_its_turns() {
    let mut world = World::new();
    for kind in 0.. {
        let at = xy(5.0 * kind as f32, 0.0);
        let [a, b] =
            [-1.0, 1.0].map(|side| world.spawn(crate_at(at.x + side, 0.0).velocity(xy(0.0, side))).unwrap());
        let mut kinds = showcase::joints(a, b, at + xy(1.0, 0.0));
        kinds.extend([
            SliderDef::new(a, b, at, xy(0.6, 0.8)).limits(-0.1, 0.1).into(),
            WeldDef::new(a, b, at).spring(3.0, 0.5).into(),
            GrooveDef::new(a, b, at, at + xy(1.0, 1.0), at).into(),
            PulleyDef::new(a, b, at - xy(1.0, 0.0), at + xy(1.0, 0.0), at + xy(-1.0, 3.0), at + xy(1.0, 3.0))
                .into(),
            ServoDef::new(a, b, at).into(),
            DragDef::new(a, b, at).into(),
            FilterDef::new(a, b).into(),
        ]);
        let Some(def) = kinds.into_iter().nth(kind) else { break };
        world.add_joint(def).unwrap();
    }
    assert_survives(&mut world, 2, |world| run(world, 0.25));
    let mut copy = World::new();
    copy.restore(&Snapshot::from_bytes(&format::of_another_revision(&saved(&world).to_bytes())).unwrap())
        .unwrap();
    let angles = |world: &World| world.joints().map(|joint| joint.angle()).collect::<Vec<_>>();
    assert!(angles(&world)[0] > Some(7.0));
    assert_eq!(angles(&copy), angles(&world));
}

#[test]
fn any_geometry_loads_with_the_same_bits() {
    let (mut world, mut random) = (World::new(), Random::new(6));
    for index in 0..60 {
        for geometry in showcase::random_geometry(&mut random, [0.01, 1.0, 500.0][index % 3]) {
            world.spawn(BodyDef::fixed().shape(geometry)).unwrap();
        }
    }
    assert!(world.shapes().count() > 150);
    assert_eq!(Snapshot::from_bytes(&saved(&world).to_bytes()).unwrap().state_hash(), world.state_hash());
}

#[test]
fn a_world_at_its_limits_survives() {
    let mut world = World::with_settings(Settings::default().max_speed(1e5)).unwrap();
    world.spawn(floor()).unwrap();
    for (x, density) in [(0.0, 1e-9), (0.1, 1e12), (0.2, 1.0)] {
        world
            .spawn(BodyDef::dynamic().at(xy(x, 0.2)).shape(ShapeDef::new(block(1.0, 1.0)).density(density)))
            .unwrap();
    }
    let leaving = [0.0, 0.9].map(|y| world.spawn(crate_at(1e9 - 3000.0, y).velocity(xy(9e4, 0.0))).unwrap());
    world.add_joint(WeldDef::new(leaving[0], leaving[1], xy(1e9 - 3000.0, 0.0)).collide(true)).unwrap();
    let pushed = world.spawn(crate_at(5.0, 0.5)).unwrap();
    assert_survives(&mut world, 8, |world| {
        world.body_mut(pushed).unwrap().apply_force(xy(-1e30, -1e29)).unwrap();
        world.step([DT, 0.0, 10.0][world.steps() as usize % 3]).unwrap();
    });
    assert!(!world.body(leaving[0]).unwrap().def().enabled);
}
