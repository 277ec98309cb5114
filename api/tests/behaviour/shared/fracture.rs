//! Fractures, slices, and what blasts reach.

use super::rollback::assert_survives;
use super::stage::*;
use super::*;

/// The mass, the momentum, and the energy of all motion but that of the common centre.
fn totals(world: &World) -> (f32, Vector, f32) {
    let (mass, momentum, energy) =
        world.bodies().fold((0.0, Vector::ZERO, 0.0), |(mass, momentum, energy), body| {
            (
                mass + body.mass(),
                momentum + body.velocity() * body.mass(),
                energy + body.kinetic_energy() as f32,
            )
        });
    (mass, momentum, energy - 0.5 * momentum.length_squared() / mass)
}

#[test]
fn pieces_keep_mass_and_momentum_and_do_not_fly_apart() {
    let (random, mut ids) = (&mut Seeded(6), Vec::new());
    for (round, kind) in convex_kinds().into_iter().chain(odd_kinds()).cycle().take(36).enumerate() {
        let (mut world, count, size) = (space(), [1, 2, 7, 40][round % 4], [1.0, 0.1, 20.0][round % 3]);
        let shape = ShapeDef::new(kind.scaled(Vector::splat(size)).unwrap()).offset(random.vector(size));
        let def = loose(0.0, 0.0, shape).rotation(turn(round as f32)).mass(70.0).velocity(random.vector(3.0));
        let body = world.spawn(def.angular_velocity(about_z(1.0 / size))).unwrap();
        let (before, def) = (totals(&world), FractureDef::new(count).seed(round as u64));
        world
            .fracture(body, if round % 5 == 0 { def.around(random.vector(size)) } else { def }, &mut ids)
            .unwrap();
        let after = totals(&world);
        assert!(ids.len() == count as usize && !world.contains(body), "{round}: {}", ids.len());
        assert!(
            (after.0 - 70.0).abs() < 0.01 && after.1.abs_diff_eq(before.1, 0.05),
            "{round}: {before:?} {after:?}"
        );
        assert_near(after.2 / before.2, 1.0, 0.1);

        ids.iter().for_each(|&id| {
            let mut piece = world.body_mut(id).unwrap();
            piece.set_velocity(Vector::ZERO).and_then(|()| piece.set_angular_velocity(about_z(0.0))).unwrap();
        });
        run(&mut world, 0.05);
        assert!(world.bodies().all(|piece| piece.velocity().length() < 0.02 * size.max(1.0)), "{round}");
    }
}

#[test]
fn pieces_tile_a_box_and_its_old_faces_are_all_on_the_outside() {
    let (mut world, mut shards) = (space(), Vec::new());
    let pane = world.spawn(solid(5.0, 0.0, ShapeDef::new(block(2.0, 4.0)).friction(0.3))).unwrap();
    world.fracture_with_faces(pane, FractureDef::new(300).around(xy(5.0, 2.0)), &mut shards).unwrap();
    let (mut masses, half) = ([Vec::new(), Vec::new()], Vector::ONE.with_y(2.0));
    for shard in &shards {
        let body = world.body(shard.body).unwrap();
        masses[usize::from(body.position().y > 1.0)].push(body.mass());
        for face in &shard.faces {
            let middle = face.corners.iter().sum::<Vector>() / face.corners.len() as f32;
            let depth = (body.point_to_world(middle) - place(5.0, 0.0)).abs() - half.into_position();
            assert!(if face.is_new { depth.max_element() < 0.0 } else { depth.max_element().abs() < 1e-5 });
        }
    }
    assert_near(masses.iter().flatten().sum::<f32>() / block(2.0, 4.0).volume().unwrap(), 1.0, 1e-4);
    assert!(masses[1].len() > 130 && world.shapes().all(|shape| shape.def().material.friction == 0.3));
}

#[test]
fn a_slice_through_both_legs_of_an_arch_gives_three_pieces_of_their_own_densities() {
    let (mut world, mut ids) = (space(), Vec::new());
    let legs = Geometry::compound([-1.0, 1.0].map(|x| PieceDef::new(slab(1.0, 2.0, 1.0)).offset(xy(x, 1.0))))
        .unwrap();
    let arch = world
        .spawn(
            loose(0.0, 0.0, legs)
                .shape(ShapeDef::new(slab(3.0, 1.0, 1.0)).offset(xy(0.0, 2.5)).density(10.0)),
        )
        .unwrap();
    world.fracture(arch, FractureDef::slice(xy(0.0, 0.5), xy(0.0, 7.0)), &mut ids).unwrap();
    assert_eq!(ids.len(), 3);
    ids.iter()
        .zip([0.5, 0.5, 33.0])
        .for_each(|(&id, mass)| assert_near(world.body(id).unwrap().mass(), mass, 1e-4));
    let top = ids[2];
    world.fracture(top, FractureDef::slice(xy(0.0, 9.0), Vector::Y), &mut ids).unwrap();
    assert_eq!(ids.len(), 1);
}

#[test]
fn pieces_break_again_in_a_rollback_and_bad_fractures_change_nothing() {
    let mut world = yard();
    let (body, line) = (
        world.spawn(crate_at(0.0, 1.0)).unwrap(),
        world.spawn(solid(0.0, -9.0, super::super::kinds::ground(1.0))).unwrap(),
    );
    let (hash, mut ids) = (world.state_hash(), Vec::new());
    let bad = [
        FractureDef::new(0),
        FractureDef::new(u32::MAX),
        FractureDef::new(3).around(xy(f32::NAN, 0.0)),
        FractureDef::slice(Vector::ZERO, Vector::ZERO),
    ];
    for (body, def) in bad.map(|def| (body, def)).into_iter().chain([(line, FractureDef::new(2))]) {
        assert!(matches!(world.fracture(body, def, &mut ids), Err(Error::Invalid { .. })));
    }
    assert_eq!(world.state_hash(), hash);
    assert_survives(&mut world, 10, |world| {
        let largest = world
            .awake_bodies()
            .max_by(|a, b| a.mass().total_cmp(&b.mass()).then(a.id().cmp(&b.id())))
            .unwrap()
            .id();
        world.fracture(largest, FractureDef::new(4).seed(world.steps()), &mut Vec::new()).unwrap();
        world.step(DT).unwrap();
    });
}

#[test]
fn a_blast_reports_what_it_reaches_and_a_fixed_wall_shelters_what_is_behind_it() {
    for shielded in [true, false] {
        let (mut world, mut hits) = (yard(), Vec::new());
        let wall = world.spawn(solid(2.0, 1.0, slab(0.2, 2.0, 9.0))).unwrap();
        let [open, hidden, tall] =
            [crate_at(-3.0, 0.5), crate_at(3.0, 0.5), loose(5.0, 6.0, block(1.0, 12.0))]
                .map(|def| world.spawn(def).unwrap());
        let rope = world.add_soft_body(SoftBodyDef::rope(xy(4.0, 0.2), xy(4.0, 1.0), 4).unwrap()).unwrap();
        world
            .explode_with_hits(ExplosionDef::new(xy(0.0, 0.0), 9.0, 2.0).shielded(shielded), &mut hits)
            .unwrap();
        let reached = |body: BodyId| hits.iter().find(|hit| hit.target.body == body);
        assert!(reached(wall).is_some() && reached(tall).is_some());
        assert!(
            reached(open).unwrap().impulse.abs_diff_eq(velocity_of(&world, open), 1e-5)
                && velocity_of(&world, open).x < -1.9
        );
        let is_still = [
            reached(hidden).is_none(),
            velocity_of(&world, hidden) == Vector::ZERO,
            world.soft_body(rope).unwrap().velocity() == Vector::ZERO,
        ];
        assert_eq!(is_still, [shielded; 3]);
    }
}

#[test]
fn the_bumps_of_the_ground_shelter_nothing() {
    let (mut world, mut hits) = (World::new(), Vec::new());
    let bumps: Vec<_> = (-20..=20)
        .map(|place: i8| [0.5 * f32::from(place), if place % 2 == 0 { 0.0 } else { 0.1 }])
        .collect();
    world.spawn(solid(0.0, 0.0, terrain(&bumps))).unwrap();
    world.spawn_batch([-4.0, -2.0, 3.0, 7.0].map(|x| loose(x, 0.06, ball(0.05))), &mut Vec::new()).unwrap();
    world.explode_with_hits(ExplosionDef::new(xy(0.0, 0.01), 9.0, 1.0), &mut hits).unwrap();
    assert_eq!(hits.len(), 5);
}

#[test]
fn the_shards_of_a_thin_pane_never_hang_in_the_air() {
    for seed in [0, 3, 7, 15] {
        let (mut world, mut shards) = (yard(), Vec::new());
        let pane = if AXES == 2 { slab(0.006, 1.5, 0.0) } else { slab(2.0, 1.5, 0.006) };
        let pane = world.spawn(loose(0.0, 1.0, ShapeDef::new(pane).density(2500.0))).unwrap();
        world.fracture(pane, FractureDef::new(30).seed(seed), &mut shards).unwrap();
        let mut stalls = vec![0; shards.len()];
        for _ in 0..200 {
            let before: Vec<_> = shards.iter().map(|&id| world.body(id).unwrap().center_of_mass()).collect();
            world.step(DT).unwrap();
            for ((&id, before), stall) in shards.iter().zip(before).zip(&mut stalls) {
                let (body, speed) = (world.body(id).unwrap(), velocity_of(&world, id).length());
                let is_stalled =
                    speed > 0.3 && body.center_of_mass().distance(before) < f64::from(0.2 * speed * DT);
                *stall = if is_stalled { *stall + 1 } else { 0 };
                assert!(*stall < 20, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_splinter_that_starts_sunk_in_terrain_comes_up() {
    for (size, depth) in [(0.001, 0.004), (0.004, 0.003), (0.006, 0.001)] {
        for splinter in [block(size, size), block(0.2, size), ball(0.5 * size)] {
            let mut world = World::new();
            world.spawn(solid(0.0, 0.0, terrain(&[[-2.0, 0.0], [0.3, 0.0], [2.0, 0.2]]))).unwrap();
            let body = world.spawn(loose(-0.4, -depth, splinter)).unwrap();
            run(&mut world, 1.0);
            assert!(position_of(&world, body).y > -1.01 * f64::from(depth), "{size}");
        }
    }
}
