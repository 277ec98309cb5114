//! Characters and soft bodies that have long been idle, and what must end their rest.

use super::stage::*;
use super::*;

/// Steps until nothing is awake, and then on until the game systems have ceased to look at anything.
pub fn settle(world: &mut World) {
    run(world, 4.0);
    assert_eq!((world.counters().awake_bodies, world.counters().awake_particles), (0, 0));
}

/// Makes an edit and steps on. A loaded world looks at every object, so a twin that is loaded anew before each
/// step shows what overlooking none of them gives.
#[track_caller]
pub fn after(world: &World, edit: impl Fn(&mut World)) -> World {
    let (mut world, mut twin, mut snapshot) = (world.clone(), world.clone(), Snapshot::default());
    edit(&mut world);
    edit(&mut twin);
    for step in 0..30 {
        twin.save(&mut snapshot);
        twin.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
        world.audit().unwrap();
        world.step(DT).unwrap();
        twin.step(DT).unwrap();
        assert_eq!(world.state_hash(), twin.state_hash(), "at step {step}");
    }
    world
}

pub fn shift(world: &mut World, body: BodyId, by: Position) {
    let (position, rotation) = (position_of(world, body), world.body(body).unwrap().rotation());
    world.body_mut(body).unwrap().teleport(position + by, rotation).unwrap();
}

#[test]
fn an_idle_character_follows_whatever_happens_to_its_ground_and_no_other_wakes() {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic, BodyKind::Dynamic] {
        let mut world = World::new();
        world.spawn(solid(0.0, -1.5, ShapeDef::new(block(200.0, 1.0)).friction(0.0))).unwrap();
        let [(ground, hero), (_, other)] = [0.0, 20.0].map(|x| {
            let ground = world.spawn(solid(x, -0.5, block(8.0, 1.0)).kind(kind)).unwrap();
            (ground, world.add_character(CharacterDef::new(xy(x, 0.92))).unwrap())
        });
        settle(&mut world);
        let way = |edit: &dyn Fn(&mut World)| {
            let world = after(&world, edit);
            assert!(!is_awake(&world, world.character(other).unwrap().body()));
            world.character(hero).unwrap().position().x
        };
        assert_near(way(&|_| {}), 0.0, 1e-4);
        assert_near(way(&|world| shift(world, ground, place(0.2, 0.0))), 0.2, 0.01);
        assert_near(way(&|world| _ = world.despawn(ground)), 0.0, 1e-4);
        let start = |world: &mut World| {
            let mut ground = world.body_mut(ground).unwrap();
            ground.set_kind(if kind == BodyKind::Fixed { BodyKind::Kinematic } else { kind }).unwrap();
            ground.set_velocity(xy(2.0, 0.0)).unwrap();
        };
        let moved = position_of(&after(&world, start), ground).x;
        assert!(moved > 0.01);
        // Its feet slip on a dynamic ground until friction has given the two one speed.
        let slip = if kind == BodyKind::Dynamic {
            0.2 / (1.0 + 80.0 / world.body(ground).unwrap().mass())
        } else {
            0.0
        };
        assert_near(way(&start), moved - f64::from(slip), 0.02);
        if kind != BodyKind::Dynamic {
            let convey =
                |world: &mut World| first_shape(world, ground).set_surface_velocity(belt(2.0)).unwrap();
            assert_near(way(&convey), 1.0, 0.02);
        }
    }
}

#[test]
fn an_idle_character_that_cannot_budge_still_pushes() {
    let mut world = yard();
    let hero = world.add_character(CharacterDef::new(xy(0.0, 0.92))).unwrap();
    let load = world.spawn(loose(1.42, 1.0, block(2.0, 2.0))).unwrap();
    settle(&mut world);
    let world = after(&world, |world| _ = world.character_mut(hero).unwrap().move_by(xy(0.05, 0.0)).unwrap());
    assert!(position_of(&world, load).x > 1.5);
}

fn jelly(x: f32, y: f32) -> SoftBodyDef {
    SoftBodyDef::lattice(Vector::splat(0.4), [2; AXES]).unwrap().at(xy(x, y))
}

/// With few sleepers they look for what moves, and with many it looks for them.
#[test]
fn a_sleeping_soft_body_wakes_for_what_reaches_it_and_no_other_does() {
    for (count, passers) in [(2, 3), (6, 0)] {
        let mut world = World::new();
        let stand = |index: i32| {
            let x = index as f32 * 5.0;
            (
                world.spawn(solid(x, -0.5, block(3.0, 1.0))).unwrap(),
                world.add_soft_body(jelly(x, 0.45)).unwrap(),
            )
        };
        let stands: Vec<_> = (0..count).map(stand).collect();
        let (ground, target) = stands[0];
        settle(&mut world);
        (0..passers).for_each(|index| _ = world.spawn(crate_at(-20.0, index as f32 * 2.0)).unwrap());
        let wakes = |edit: &dyn Fn(&mut World)| {
            let after = after(&world, edit);
            let stirred =
                |id| after.soft_body(id).unwrap().positions() != world.soft_body(id).unwrap().positions();
            assert!(stands[1..].iter().all(|stand| !stirred(stand.1)));
            stirred(target)
        };
        let shot = |y: f32| loose(-3.0, y, ball(0.2)).velocity(xy(9.0, 0.0)).gravity_scale(0.0);
        assert!(!wakes(&|world| _ = world.spawn(shot(2.0)).unwrap()));
        assert!(wakes(&|world| _ = world.spawn(shot(0.4)).unwrap()));
        assert!(wakes(&|world| _ = world.add_soft_body(jelly(0.1, 1.5)).unwrap()));
        assert!(wakes(&|world| _ = world.despawn(ground)));
        assert!(wakes(&|world| shift(world, ground, place(0.0, -1.0))));
    }
}

#[test]
fn a_sleeping_soft_body_follows_its_anchor() {
    for kind in [BodyKind::Fixed, BodyKind::Kinematic] {
        let mut world = World::new();
        let post = world.spawn(BodyDef::fixed().kind(kind)).unwrap();
        let rope =
            SoftBodyDef::rope(xy(0.0, 0.0), xy(0.0, -1.0), 4).unwrap().holds([Hold::default().body(post)]);
        let rope = world.add_soft_body(rope).unwrap();
        settle(&mut world);
        let top = |edit: &dyn Fn(&mut World)| after(&world, edit).soft_body(rope).unwrap().positions()[0];
        assert_near(top(&|world| shift(world, post, place(0.3, 0.0))).x, 0.3, 1e-3);
        assert!(top(&|world| _ = world.despawn(post)).y < -1.0);
        let start = |world: &mut World| {
            world.body_mut(post).unwrap().set_kind(BodyKind::Kinematic).unwrap();
            world.body_mut(post).unwrap().set_velocity(xy(1.0, 0.0)).unwrap();
        };
        assert_near(top(&start).x, 0.5, 1e-3);
    }
}
