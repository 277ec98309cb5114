//! Explosions and shattering.

use super::super::plane::{about_z, z_part};
use super::kinds::{Vector, turn};
use super::*;

const IS_3D: bool = size_of::<Vector>() == 12;

fn weightless() -> World {
    World::with_settings(Settings::default().gravity(Vector::ZERO)).unwrap()
}

fn after(blast: ExplosionDef, def: BodyDef) -> (Vector, f32) {
    let mut world = weightless();
    let body = world.spawn(def).unwrap();
    world.explode(blast).unwrap();
    let body = world.body(body).unwrap();
    (body.velocity(), z_part(body.angular_velocity()))
}

#[test]
fn ball_within_the_radius_leaves_at_strength_times_silhouette_without_spin() {
    let shape = ShapeDef::new(ball(0.5)).density(1.0 / ball(0.5).volume().unwrap());
    let def = BodyDef::dynamic().at(xy(1.2, 1.6)).rotation(turn(1.0)).awake(false).shape(shape);
    let (velocity, spin) = after(ExplosionDef::new(Vector::ZERO, 5.0, 10.0), def);
    let speed = if IS_3D { 7.854 } else { 10.0 };
    assert_near((velocity - xy(0.6, 0.8) * speed).length(), 0.0, 1e-3);
    assert_near(spin, 0.0, 1e-4);
}

#[test]
fn blast_fades_with_the_distance_of_the_nearest_point() {
    let blast = ExplosionDef::new(Vector::ZERO, 2.0, 8.0).falloff(4.0);
    for (distance, speed) in [(1.0, 8.0), (2.0, 8.0), (3.0, 6.0), (5.0, 2.0), (6.1, 0.0)] {
        assert_near(after(blast, crate_at(distance + 0.5, 0.0)).0.x, speed, 1e-4);
    }
    assert_eq!(after(blast.falloff(0.0), crate_at(2.6, 0.0)).0, Vector::ZERO);
    assert_near(after(blast.strength(-8.0), crate_at(1.5, 0.0)).0.x, -8.0, 1e-4);
}

#[test]
fn blast_off_centre_spins_a_box() {
    // The impulse 6 acts 0.25 above the centre of a box whose moment is 1/6.
    let (velocity, spin) = after(ExplosionDef::new(xy(-2.0, 0.25), 5.0, 6.0), crate_at(0.0, 0.0));
    assert_near(velocity.x, 6.0, 1e-4);
    assert_near(spin, -9.0, 1e-3);
}

#[test]
fn blast_inside_a_shape_pushes_toward_the_centre_of_mass() {
    let (velocity, spin) = after(ExplosionDef::new(xy(-0.3, -0.4), 1.0, 1.0), crate_at(0.0, 0.0));
    assert_near((velocity - xy(0.6, 0.8) * 1.4).length(), 0.0, 1e-4);
    assert_eq!(spin, 0.0);
    assert_eq!(after(ExplosionDef::new(Vector::ZERO, 0.0, 1.0), crate_at(0.0, 0.0)).0, xy(0.0, 1.0));
}

#[test]
fn blast_spares_what_is_filtered_out_or_not_dynamic() {
    let blast = ExplosionDef::new(xy(-2.0, 0.0), 5.0, 1.0).layer_mask(0b01).mask(0b01);
    let (unit, dynamic) = (ShapeDef::new(block(1.0, 1.0)), BodyDef::dynamic);
    assert_near(after(blast, dynamic().shape(&unit)).0.x, 1.0, 1e-5);
    for def in [
        dynamic().shape(unit.clone().layer(1)),
        dynamic().shape(unit.clone().category(0b10)),
        dynamic().shape(unit.clone().sensor(true)),
        dynamic().shape(&unit).enabled(false),
        BodyDef::kinematic().shape(&unit),
        BodyDef::fixed().shape(&unit),
    ] {
        assert_eq!(after(blast, def).0, Vector::ZERO);
    }
}

#[test]
fn each_shape_of_a_compound_takes_its_own_impulse() {
    let part = |x: f32| ShapeDef::new(block(1.0, 1.0)).offset(xy(x, 0.0));
    let blast = ExplosionDef::new(xy(-2.5, 0.0), 1.0, 4.0).falloff(4.0);
    assert_near(
        after(blast, BodyDef::dynamic().shape(part(-1.0)).shape(part(1.0))).0.x,
        (4.0 + 2.0) / 2.0,
        1e-4,
    );
}

#[test]
fn bad_blast_is_refused_by_name_and_changes_nothing() {
    let mut world = weightless();
    world.spawn(crate_at(1.0, 0.0)).unwrap();
    let (before, blast) = (world.state_hash(), ExplosionDef::default());
    for (def, name) in [
        (blast.at(xy(f32::INFINITY, 0.0)), "center"),
        (blast.radius(-1.0), "radius"),
        (blast.falloff(f32::NAN), "falloff"),
        (blast.strength(f32::INFINITY), "strength"),
        (blast.carve_radius(-1.0), "carve_radius"),
    ] {
        assert!(world.explode(def).unwrap_err().to_string().contains(name));
    }
    assert_eq!(world.state_hash(), before);
}

/// The momentum of all bodies, and their angular momentum about the z axis. All must spin about z.
fn momenta(world: &World) -> (Vector, f32) {
    world.bodies().fold((Vector::ZERO, 0.0), |(linear, angular), body| {
        let (momentum, center) = (body.velocity() * body.mass(), body.center_of_mass());
        let spin = z_part(body.mass_properties().inertia * body.angular_velocity());
        (linear + momentum, angular + spin + center.x as f32 * momentum.y - center.y as f32 * momentum.x)
    })
}

#[test]
fn pieces_that_tile_the_parent_keep_its_momentum_and_angular_momentum() {
    let mut world = weightless();
    let shape = ShapeDef::new(block(1.0, 3.0)).offset(xy(0.5, 1.0)).density(2.5).friction(0.1).layer(4);
    let def = BodyDef::dynamic().at(xy(2.0, 1.0)).velocity(xy(3.0, -1.0)).angular_velocity(about_z(2.0));
    let parent = world.spawn(def.user_data(7).shape(shape)).unwrap();
    run(&mut world, 0.3);
    let before = momenta(&world);

    let pieces = [(0.5, -0.25), (1.5, 0.75), (1.0, 2.0)]
        .map(|(height, y)| PieceDef::new(block(1.0, height)).offset(xy(0.5, y)));
    let mut ids = vec![parent];
    world.shatter(parent, &pieces, &mut ids).unwrap();
    let now = momenta(&world);
    assert_near((now.0 - before.0).length(), 0.0, 1e-4);
    assert_near(now.1, before.1.into(), 1e-3);
    assert!(!world.contains(parent) && ids.len() == 3);
    for (id, piece) in ids.into_iter().zip(pieces) {
        let def = world.body(id).unwrap().def();
        assert_eq!(def.user_data, 7);
        assert_eq!(def.shapes, [ShapeDef::new(piece.geometry).density(2.5).friction(0.1).layer(4)]);
    }
}

#[test]
fn piece_whose_geometry_is_off_its_origin_moves_as_that_part_of_the_parent_did() {
    let mut world = weightless();
    let parent = world.spawn(crate_at(0.0, 0.0).rotation(turn(0.5)).angular_velocity(about_z(3.0))).unwrap();
    let (pieces, mut ids) = (kinds::convex_kinds(), Vec::new());
    world.shatter(parent, &pieces, &mut ids).unwrap();
    for body in ids.into_iter().map(|id| world.body(id).unwrap()) {
        let center = body.center_of_mass();
        assert_near((body.velocity() - xy(-center.y as f32, center.x as f32) * 3.0).length(), 0.0, 1e-5);
    }
}

#[test]
fn shatter_with_one_bad_piece_or_a_bad_parent_changes_nothing() {
    let mut world = weightless();
    let [parent, fixed, bare, gone] = [crate_at(0.0, 5.0), floor(), BodyDef::dynamic(), crate_at(9.0, 9.0)]
        .map(|def| world.spawn(def).unwrap());
    world.despawn(gone);
    let (before, good, mut ids) = (world.state_hash(), PieceDef::new(ball(0.2)), vec![parent]);
    for bad in [
        ball(-1.0).into(),
        block(1.0, f32::INFINITY).into(),
        good.clone().offset(xy(f32::NAN, 0.0)),
        good.clone().rotation(turn(f32::NAN)),
    ] {
        assert!(matches!(world.shatter(parent, [&good, &bad], &mut ids), Err(Error::Invalid { .. })));
    }
    assert!(world.shatter(parent, Vec::<PieceDef>::new(), &mut ids).is_err());
    for body in [fixed, bare, gone] {
        assert!(world.shatter(body, [&good], &mut ids).is_err());
    }
    assert_eq!((world.state_hash(), ids), (before, vec![parent]));
}

#[test]
fn sleeper_on_a_shattered_body_falls() {
    let mut world = World::new();
    let [_, below, above] =
        [floor(), crate_at(0.0, 0.5), crate_at(0.0, 1.5)].map(|def| world.spawn(def).unwrap());
    run(&mut world, 2.0);
    assert!(!world.body(above).unwrap().is_awake());
    world.shatter(below, [PieceDef::new(ball(0.1)).offset(xy(3.0, 0.0))], &mut Vec::new()).unwrap();
    run(&mut world, 2.0);
    assert_near(world.body(above).unwrap().position().y, 0.5, 0.02);
}
