//! Far from the origin a world has the pairs and the hits that it has at the origin.

use super::stage::{Position, Vector, place, space, turn};
use super::*;

/// Where crowds lie. The last two lie across the borders from which bounds are measured anew.
const FAR: [f64; 6] = [0.0, 1e7, 5e8, -9e8, 16384.0, 16384.0 * 30_001.0];

/// The points of a lattice of about `count` around a centre.
fn lattice(center: Position, count: usize, spacing: f64) -> impl Iterator<Item = Position> {
    let axes = center.to_array().len();
    let side = (1usize..).find(|side| side.pow(axes as u32) >= count).unwrap();
    (0..side.pow(axes as u32)).map(move |index| {
        let cell = |axis: usize| (index / side.pow(axis as u32) % side) as f64 - (side / 2) as f64;
        center + Position::from_array(std::array::from_fn(cell)) * spacing
    })
}

fn spawn_balls(world: &mut World, points: impl Iterator<Item = Position>, velocity: Vector) -> Vec<BodyId> {
    let def = BodyDef::dynamic().can_sleep(false).velocity(velocity).shape(ball(0.3));
    points.map(|point| world.spawn(def.clone().at(point)).unwrap()).collect()
}

fn pairs_after_step(world: &mut World) -> usize {
    world.step(DT).unwrap();
    world.counters().pairs
}

#[test]
fn far_crowds_have_the_pairs_of_one_at_the_origin() {
    // At the closer spacing, balls are pairs with their neighbours and do not touch them.
    for (count, spacing) in [(3375, 2.0), (500, 0.66)] {
        let (mut world, mut each) = (space(), None);
        for (crowds, far) in (1..).zip(FAR) {
            spawn_balls(&mut world, lattice(Position::splat(far), count, spacing), Vector::ZERO);
            let pairs = pairs_after_step(&mut world);
            assert_eq!(pairs, crowds * *each.get_or_insert(pairs), "with a crowd at {far}");
        }
        assert_eq!(each == Some(0), spacing == 2.0);
        world.audit().unwrap();
    }
}

#[test]
fn teleported_crowd_keeps_its_pairs() {
    let mut world = space();
    let balls = spawn_balls(&mut world, lattice(Position::ZERO, 500, 0.66), Vector::ZERO);
    let pairs = pairs_after_step(&mut world);
    for far in FAR.into_iter().rev() {
        for (&body, point) in balls.iter().zip(lattice(Position::splat(far), 500, 0.66)) {
            world.body_mut(body).unwrap().teleport(point, turn(0.0)).unwrap();
        }
        assert_eq!(pairs_after_step(&mut world), pairs, "at {far}");
        world.audit().unwrap();
    }
}

#[test]
fn flying_crowd_keeps_its_pairs_and_rolls_back() {
    for (start, speed) in [(16381.0, 7.0), (16384.0 * 30_001.0 + 3.0, -7.0), (5e8, 200.0), (-3e4, 5e4)] {
        let mut world =
            World::with_settings(Settings::default().gravity(xy(0.0, 0.0)).max_speed(1e5)).unwrap();
        spawn_balls(&mut world, lattice(Position::splat(start), 216, 0.66), Vector::splat(speed));
        let (pairs, mut saved) = (pairs_after_step(&mut world), Snapshot::default());
        assert!(pairs > 216);
        for step in 0..60 {
            assert_eq!(pairs_after_step(&mut world), pairs, "from {start}, in step {step}");
            if step == 20 {
                world.save(&mut saved);
            }
        }
        world.audit().unwrap();
        let hash = world.state_hash();
        world.restore(&Snapshot::from_bytes(&saved.to_bytes()).unwrap()).unwrap();
        run(&mut world, 39.0 * DT);
        assert_eq!(world.state_hash(), hash);
    }
}

#[test]
fn crates_slide_and_sleep_on_a_vast_floor_far_from_its_centre() {
    for far in [0.0, 5e8] {
        let mut world = World::new();
        world.spawn(BodyDef::fixed().at(place(far, -0.5)).shape(block(1.8e5, 1.0))).unwrap();
        let crates = [-8e4, -16384.5, 0.0, 16383.5, 49151.0]
            .map(|x| world.spawn(crate_at(0.0, 0.0).at(place(far + x, 1.0)).velocity(xy(3.0, 0.0))).unwrap());
        run(&mut world, 0.6);
        assert_eq!(world.counters().pairs, crates.len());
        run(&mut world, 2.0);
        for body in crates.map(|id| world.body(id).unwrap()) {
            assert!(!body.is_awake());
            assert_near(body.position().y, 0.5, 0.02);
        }
        world.audit().unwrap();
    }
}

#[test]
fn queries_look_at_no_more_shapes_far_out() {
    let mut world = space();
    for far in FAR {
        for (index, point) in lattice(Position::splat(far), 1000, 2.0).enumerate() {
            let def =
                [BodyDef::fixed(), BodyDef::dynamic(), BodyDef::dynamic().awake(false)][index % 3].clone();
            world.spawn(def.at(point).shape(ball(0.3))).unwrap();
        }
    }
    world.step(DT).unwrap();
    let (asked, mut hits) = (std::cell::Cell::new(0), Vec::new());
    let count = |_: Shape<'_>| {
        asked.set(asked.get() + 1);
        true
    };
    let query = world.query().filter(&count);
    for center in FAR.map(Position::splat) {
        assert_eq!((query.overlap_point(center).count().unwrap(), asked.take()), (1, 1));
        let near = query.overlap_box(center - 0.5, center + place(2.0, 0.0) + 0.5).count().unwrap();
        assert_eq!((near, asked.take()), (2, 2));
        assert_near(
            query.closest_point(center + place(0.5, 0.0), 1e9).nearest().unwrap().unwrap().distance,
            0.2,
            1e-5,
        );
        assert_eq!(asked.take(), 1);
        // A slanted ray passes along one diagonal of the crowd, however far it has come.
        let mut along = None;
        for length in [128.0, 1048576.0, 67108864.0] {
            let way = xy(length, -length);
            query.ray(center - way.into_position(), way * 2.0).all(&mut hits).unwrap();
            assert!(hits.len() >= 9 && asked.take() == hits.len(), "{length} m from {center}");
            assert_eq!(hits.len(), *along.get_or_insert(hits.len()));
        }
    }
}
