//! Links, bends, cells and pressure against their closed forms.

use super::*;

#[test]
fn a_particle_hangs_as_low_as_its_weight_times_the_compliance() {
    for (substeps, height) in [(1, 0.0), (4, 0.0), (16, 0.0), (64, 0.0), (16, 1e7)] {
        let mut world = World::new();
        let link =
            SoftBodyDef::new(&[xy(0.0, 0.0), xy(0.0, -1.0)]).links([[0, 1]]).at(xy(0.0, height)).pin(0);
        let link = link.particle_mass(0.1).stretch_compliance(1e-3).substeps(substeps).can_sleep(false);
        let link = world.add_soft_body(link).unwrap();
        run(&mut world, 10.0);
        let positions = world.soft_body(link).unwrap().positions();
        assert_eq!(positions[0].y, f64::from(height));
        assert_near(positions[0].y - positions[1].y, 1.001, 1e-5);
    }
}

#[test]
fn a_soft_body_falls_freely_and_keeps_its_shape() {
    let mut world = World::new();
    let id = world.add_soft_body(jelly(1.0, 3).velocity(xy(3.0, 0.0))).unwrap();
    run(&mut world, 1.0);
    let body = world.soft_body(id).unwrap();
    assert_near(body.center_of_mass().x, 3.0, 1e-3);
    assert_near(body.center_of_mass().y, -5.0, 0.01);
    assert_near(body.velocity().y, -10.0, 1e-3);
    assert_near(body.volume(), 1.0, 1e-4);
}

#[test]
fn a_slack_rope_hangs_as_a_catenary() {
    // y = cosh x from -1 to 1 is 2 sinh 1 long, and sags by cosh 1 - 1.
    let (length, mut world) = (2.0 * 1_f32.sinh(), World::new());
    let rope = SoftBodyDef::rope(xy(-1.0, 0.0), xy(length - 1.0, 0.0), 21).unwrap();
    let rope = world.add_soft_body(rope.linear_damping(3.0).can_sleep(false).pin(0)).unwrap();
    world.soft_body_mut(rope).unwrap().pin_at(20, xy(1.0, 0.0)).unwrap();
    run(&mut world, 6.0);
    for position in world.soft_body(rope).unwrap().positions() {
        assert_near(position.y, position.x.cosh() - 1_f64.cosh(), 0.005);
    }
}

#[test]
fn a_stiff_rope_sticks_out_as_far_as_its_bends_allow() {
    let mut world = World::new();
    let rope = SoftBodyDef::rope(xy(0.0, 0.0), xy(2.0, 0.0), 3).unwrap().particle_mass(0.1).pin(0).pin(1);
    let limp = world.add_soft_body(rope.clone().linear_damping(5.0).mask(0)).unwrap();
    let stiff =
        world.add_soft_body(rope.bend_compliance(0.005).linear_damping(5.0).can_sleep(false)).unwrap();
    run(&mut world, 5.0);
    // The tip's weight of 1 N is 2 N at the kink, which gives by 1 cm, and the tip by twice that.
    assert_near(world.soft_body(stiff).unwrap().positions()[2].y, -0.02, 5e-4);
    assert_near(world.soft_body(limp).unwrap().positions()[2].y, -1.0, 0.01);
}

#[test]
fn a_settled_block_keeps_its_volume_and_sleeps() {
    for (mass, compliance) in [(1.0, 1e-3), (1.0, 0.1), (100.0, 1e-3)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let block = jelly(1.0, 5).at(xy(0.0, 2.0)).mass(mass).stretch_compliance(compliance);
        let block = world.add_soft_body(block).unwrap();
        run(&mut world, 6.0);
        let body = world.soft_body(block).unwrap();
        assert_near(body.rest_volume(), 1.0, 1e-5);
        assert_near(body.volume(), 1.0, 0.02);
        assert_near(extent(&world, block, 1).0, body.radius().into(), 1e-3);
        assert!(!body.is_awake(), "{mass} kg at {compliance} still moves at {}", top_speed(&world, block));
    }
}

#[test]
fn a_crushed_block_springs_back() {
    let mut world = weightless();
    let block = jelly(1.0, 4);
    let flat: Vec<_> = block.points.iter().map(|point| point.with_y(0.1 * point.y).into_position()).collect();
    let block = world.add_soft_body(block.positions(flat)).unwrap();
    run(&mut world, 4.0);
    let body = world.soft_body(block).unwrap();
    assert_near(body.volume(), 1.0, 0.01);
    assert_near(body.velocity().length(), 0.0, 1e-3);
}

#[test]
fn a_closed_skin_keeps_its_volume_and_an_empty_one_collapses() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let full = world.add_soft_body(balloon().stretch_compliance(10.0).at(xy(-5.0, 2.0))).unwrap();
    let empty = world
        .add_soft_body(balloon().stretch_compliance(10.0).at(xy(5.0, 2.0)).volume_compliance(None))
        .unwrap();
    run(&mut world, 3.0);
    let share = |id| world.soft_body(id).map(|body| body.volume() / body.rest_volume()).unwrap();
    assert_near(share(full), 1.0, 0.02);
    assert!(share(empty) < 0.5, "{}", share(empty));
}

#[test]
fn gas_swells_a_balloon_until_its_links_hold_the_pressure() {
    let mut world = weightless();
    let def = balloon().pressure(20.0).stretch_compliance(0.01).damping(10.0).can_sleep(false);
    let id = world.add_soft_body(&def).unwrap();
    run(&mut world, 3.0);
    let body = world.soft_body(id).unwrap();
    assert!(body.volume() > 1.1 * body.rest_volume());
    // By virtual work, tension times length sums to the axes times pressure times volume, which is constant.
    let work = |&[a, b]: &[u32; 2]| {
        let length = body.positions()[a as usize].distance(body.positions()[b as usize]) as f32;
        (length - def.points[a as usize].distance(def.points[b as usize])) / 0.01 * length
    };
    let axes = xy(0.0, 0.0).to_array().len() as f32;
    assert_near(body.links().iter().map(work).sum::<f32>() / (axes * 20.0 * body.rest_volume()), 1.0, 0.03);
    assert_near(body.velocity().length(), 0.0, 1e-3);
}

#[test]
fn damping_stills_a_wobble_and_leaves_the_spin() {
    let mut world = weightless();
    let block = jelly(1.0, 3).stretch_compliance(0.1);
    let spin_and_swell: Vec<_> =
        block.points.iter().map(|&point| xy(-point.y, point.x) + xy(point.x, -point.y)).collect();
    let id = world.add_soft_body(block.velocities(spin_and_swell)).unwrap();
    let spin = |world: &World| {
        let body = world.soft_body(id).unwrap();
        body.positions()
            .iter()
            .zip(body.velocities())
            .map(|(at, v)| at.x as f32 * v.y - at.y as f32 * v.x)
            .sum::<f32>()
    };
    let before = spin(&world);
    run(&mut world, 3.0);
    assert_near(spin(&world) / before, 1.0, 0.01);
    assert_near(top_speed(&world, id), 0.5_f64.sqrt(), 0.02);
}

#[test]
fn a_long_cloth_hangs_together_across_its_tiles() {
    let mut world = World::new();
    let cloth = SoftBodyDef::sheet(5.0, 5.0, 50, 50).unwrap().bend_compliance(10.0).substeps(24);
    let cloth =
        world.add_soft_body((0..50).fold(cloth, |cloth, column| cloth.pin(49 * 50 + column))).unwrap();
    run(&mut world, 0.3);
    let body = world.soft_body(cloth).unwrap();
    for &[a, b] in body.links() {
        assert_near(body.positions()[a as usize].distance(body.positions()[b as usize]), 5.0 / 49.0, 0.002);
    }
}
