//! Bodies with many shapes or joints, edited one at a time.

use super::stage::*;
use super::*;

/// A ball on a compound: its id, centre, radius and density.
type Piece = (ShapeId, Vector, f32, f32);

/// The mass, the centre, and the inertia about z, by brute force.
fn weigh(pieces: &[Piece]) -> (f64, Position, f64) {
    let volume = |radius: f64| std::f64::consts::PI * radius * radius * [1.0, 4.0 / 3.0 * radius][AXES - 2];
    let parts = || {
        pieces.iter().map(|&(_, center, radius, density)| {
            let center = Position::from_array(center.to_array().map(f64::from));
            (volume(radius.into()) * f64::from(density), center, f64::from(radius))
        })
    };
    let mass: f64 = parts().map(|part| part.0).sum();
    let center = parts().map(|(own, center, _)| center * own).sum::<Position>() / mass;
    let inertia = parts().map(|(own, at, radius)| {
        own * (BALL_INERTIA * radius * radius + (at.x - center.x).powi(2) + (at.y - center.y).powi(2))
    });
    (mass, center, inertia.sum())
}

/// Adds, removes or changes one ball. Some outweigh all the others by far.
fn edit_one(world: &mut World, body: BodyId, pieces: &mut Vec<Piece>, wanted: usize, random: &mut Seeded) {
    let (center, radius) = (random.vector(5.0), random.between(0.1, 0.5));
    let density = if random.between(0.0, 1.0) < 0.02 { 1e6 } else { random.between(0.5, 3.0) };
    let def = ShapeDef::new(ball(radius)).offset(center).density(density);
    let place = random.between(0.0, pieces.len() as f32) as usize;
    if pieces.len() < wanted {
        pieces.push((world.add_shape(body, def).unwrap(), center, radius, density));
    } else if pieces.len() > wanted {
        assert!(world.remove_shape(pieces.swap_remove(place).0));
    } else {
        world.shape_mut(pieces[place].0).unwrap().set_def(def).unwrap();
        pieces[place] = (pieces[place].0, center, radius, density);
    }
}

#[test]
fn the_mass_and_the_order_of_shapes_are_right_after_each_edit() {
    let (mut world, mut random, mut pieces) = (space(), Seeded(1), Vec::new());
    let body = world.spawn(BodyDef::dynamic()).unwrap();
    for (round, wanted) in [3_usize, 40, 20, 150, 60, 200, 1, 90].into_iter().enumerate() {
        for _ in 0..wanted.abs_diff(pieces.len()) + 20 {
            edit_one(&mut world, body, &mut pieces, wanted, &mut random);
            let (view, (mass, center, inertia)) = (world.body(body).unwrap(), weigh(&pieces));
            assert_near(view.mass(), mass, 1e-5 * mass);
            assert_near(view.center_of_mass().distance(center), 0.0, 1e-5);
            assert_near(inertia_about_z(view.mass_properties().inertia), inertia, 1e-4 * inertia);
            let mut ids: Vec<ShapeId> = pieces.iter().map(|piece| piece.0).collect();
            ids.sort_unstable();
            assert!(view.shapes().eq(ids));
        }
        if round % 2 == 1 {
            // Nothing keeps the mass of a fixed body up to date.
            world.body_mut(body).unwrap().set_kind(BodyKind::Fixed).unwrap();
            for wanted in [wanted - 9, wanted] {
                (0..12).for_each(|_| edit_one(&mut world, body, &mut pieces, wanted, &mut random));
            }
            world.body_mut(body).unwrap().set_kind(BodyKind::Dynamic).unwrap();
        }
        world.audit().unwrap();
    }
}

#[test]
fn a_compound_has_the_same_bits_whether_or_not_it_is_reloaded_between_edits() {
    let hashes = [false, true].map(|reloads| {
        let (mut world, mut random, mut pieces) = (space(), Seeded(2), Vec::new());
        let body = world.spawn(BodyDef::dynamic().angular_velocity(about_z(1.0))).unwrap();
        let mut snapshot = Snapshot::default();
        for edit in 0..400 {
            edit_one(&mut world, body, &mut pieces, [90, 50, 80, 20][edit / 100], &mut random);
            if reloads && edit % 13 == 0 {
                world.save(&mut snapshot);
                world.restore(&Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()).unwrap();
            }
            if edit % 50 == 0 {
                world.step(DT).unwrap();
            }
        }
        world.state_hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn the_joints_of_a_hub_ascend_however_they_come_and_go() {
    let (mut world, mut random, mut joints) = (space(), Seeded(3), Vec::new());
    let [hub, rim] = [0.0, 3.0].map(|x| world.spawn(crate_at(x, 0.0)).unwrap());
    for wanted in [150, 70, 140, 0, 100] {
        while joints.len() != wanted {
            if joints.len() < wanted {
                let [a, b] = if random.between(0.0, 1.0) < 0.5 { [hub, rim] } else { [rim, hub] };
                joints.push(world.add_joint(WeldDef::new(a, b, xy(1.5, 0.0))).unwrap());
            } else {
                let place = random.between(0.0, joints.len() as f32) as usize;
                assert!(world.remove_joint(joints.swap_remove(place)));
            }
            joints.sort_unstable();
            assert!([hub, rim].iter().all(|&body| world.body(body).unwrap().joints().eq(joints.clone())));
        }
        world.audit().unwrap();
    }
}

#[test]
fn each_weld_to_a_compound_ends_its_contact_and_removing_it_brings_that_back() {
    let mut world = space();
    let pieces = (0..5).map(|place| unit_box().offset(xy(2.0 * place as f32, 0.0)));
    let compound = world.spawn(pieces.fold(BodyDef::dynamic(), BodyDef::shape)).unwrap();
    let crates = [0.0, 2.0, 4.0, 6.0].map(|x| world.spawn(crate_at(x, 0.999)).unwrap());
    world.step(DT).unwrap();
    let weld = |world: &mut World, body| world.add_joint(WeldDef::new(body, compound, xy(0.0, 0.0))).unwrap();
    let first = weld(&mut world, crates[0]);
    weld(&mut world, crates[1]);
    world.step(DT).unwrap();
    assert_eq!(world.counters().pairs, 2);
    weld(&mut world, crates[2]);
    world.remove_joint(first);
    weld(&mut world, crates[3]);
    world.step(DT).unwrap();
    assert_eq!(world.counters().pairs, 1);
    world.audit().unwrap();
}
