//! Soft and rigid bodies pushing each other.

use super::*;

fn weighing(def: BodyDef, mass: f32) -> BodyDef {
    let mut world = World::new();
    let own = world.spawn(&def).map(|id| world.body(id).unwrap().mass()).unwrap();
    let mut def = def;
    def.shapes.iter_mut().for_each(|shape| shape.density *= mass / own);
    def
}

#[test]
fn a_cloth_holds_up_what_is_dropped_on_it() {
    for (shape, mass) in [(ball(0.4), 0.05), (ball(0.4), 1.0), (block(0.8, 0.8), 1.0), (ball(0.4), 20.0)] {
        let mut world = World::new();
        let cloth = world.add_soft_body(trampoline()).unwrap();
        let load = world.spawn(weighing(BodyDef::dynamic().at(xy(0.02, 1.5)).shape(shape), mass)).unwrap();
        run(&mut world, 1.5);
        // It is a trampoline, and would go on bouncing.
        world.body_mut(load).unwrap().set_linear_damping(8.0).unwrap();
        run(&mut world, 2.5);
        let (height, lowest) = (world.body(load).unwrap().position().y, extent(&world, cloth, 1).0);
        assert!(lowest < 0.0 && lowest > -0.6, "{mass} kg sags it to {lowest}");
        assert_near(height - lowest, 0.48, 0.1);
    }
}

#[test]
fn a_crate_sleeps_on_a_cloth_and_falls_when_it_is_let_go() {
    for removes in [false, true] {
        let mut world = World::new();
        let cloth = world.add_soft_body(trampoline().linear_damping(2.0)).unwrap();
        let load = world.spawn(crate_at(0.0, 0.7).linear_damping(2.0).angular_damping(2.0)).unwrap();
        run(&mut world, 5.0);
        assert!(!world.body(load).unwrap().is_awake() && !world.soft_body(cloth).unwrap().is_awake());
        if removes {
            assert!(world.remove_soft_body(cloth));
        } else {
            let mut cloth = world.soft_body_mut(cloth).unwrap();
            cloth.def().holds.iter().for_each(|hold| cloth.release(hold.particle).unwrap());
        }
        run(&mut world, 1.0);
        assert!(world.body(load).unwrap().position().y < -2.0);
    }
}

#[test]
fn a_crate_hangs_on_a_rope_that_stretches_by_its_weight() {
    let mut world = World::new();
    let load = world.spawn(weighing(crate_at(0.0, -2.5), 5.0).linear_damping(5.0).can_sleep(false)).unwrap();
    let rope = SoftBodyDef::rope(xy(0.0, 0.0), xy(0.0, -2.0), 11).unwrap().particle_mass(0.1);
    world.add_soft_body(rope.stretch_compliance(2e-4).pin(0).anchor(10, load)).unwrap();
    run(&mut world, 5.0);
    // Ten links carry 50 N each, and 1 to 10 N of rope.
    assert_near(world.body(load).unwrap().position().y, -2.5 - 2e-4 * 555.0, 0.004);
}

#[test]
fn short_steps_among_long_ones_do_not_jolt_a_loaded_rope() {
    for steps in [[0.033, 0.004], [DT, 1e-5]] {
        let mut world = World::with_settings(Settings::default().sleep(false).linear_damping(3.0)).unwrap();
        let load = world.spawn(weighing(crate_at(0.0, -2.5), 5.0)).unwrap();
        let rope = SoftBodyDef::rope(xy(0.0, 0.0), xy(0.0, -2.0), 11).unwrap().pin(0).anchor(10, load);
        let rope = world.add_soft_body(rope).unwrap();
        for dt in steps.repeat(90) {
            world.step(dt).unwrap();
            assert!(top_speed(&world, rope) < 0.5, "{} at {dt}", top_speed(&world, rope));
            assert_near(world.body(load).unwrap().position().y, -2.5, 0.02);
        }
    }
}

#[test]
fn a_rope_tows_a_crate_over_the_floor() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let load = world.spawn(weighing(crate_at(0.0, 0.5), 5.0)).unwrap();
    let tug = world.spawn(BodyDef::kinematic().at(xy(3.0, 0.4)).velocity(xy(1.0, 0.0))).unwrap();
    let rope = SoftBodyDef::rope(xy(0.5, 0.4), xy(3.0, 0.4), 16).unwrap().anchor(0, load).anchor(15, tug);
    world.add_soft_body(rope).unwrap();
    run(&mut world, 4.0);
    let load = world.body(load).unwrap();
    assert_near(load.position().x, 4.0, 0.1);
    assert_near(load.position().y, 0.5, 0.01);
}

#[test]
fn a_soft_block_tips_a_plank() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    world.spawn(BodyDef::fixed().at(xy(0.0, 0.2)).shape(block(0.4, 0.4))).unwrap();
    let plank =
        world.spawn(weighing(BodyDef::dynamic().at(xy(0.0, 0.45)).shape(block(4.0, 0.1)), 2.0)).unwrap();
    run(&mut world, 1.0);
    assert!(!world.body(plank).unwrap().is_awake());
    let block = world.add_soft_body(jelly(0.5, 3).at(xy(1.5, 1.0))).unwrap();
    run(&mut world, 3.0);
    assert_near(world.body(plank).unwrap().point_to_world(xy(2.0, -0.05)).y, 0.0, 0.01);
    assert!(extent(&world, block, 1).0 > 0.2);
}

#[test]
fn a_heavy_soft_block_does_not_press_a_crate_into_the_floor() {
    for (mass, stands_on_another) in [(1.0, false), (30.0, false), (10.0, true)] {
        let mut world = World::new();
        world.spawn(floor().at(xy(0.0, if stands_on_another { -1.5 } else { -0.5 }))).unwrap();
        if stands_on_another {
            world.spawn(crate_at(0.0, -0.5)).unwrap();
        }
        let stand = world.spawn(crate_at(0.0, 0.5)).unwrap();
        let block = jelly(0.6, 4).mass(mass).stretch_compliance(1e-3 / mass).at(xy(0.0, 1.6));
        let block = world.add_soft_body(block).unwrap();
        for _ in 0..240 {
            world.step(DT).unwrap();
            assert_near(world.body(stand).unwrap().position().y, 0.5, 0.02);
        }
        assert_near(extent(&world, block, 1).0, 1.1, 0.02);
        // At 30 times the mass of its stand it may go on trembling.
        assert!(mass > 10.0 || !world.soft_body(block).unwrap().is_awake());
    }
}

#[test]
fn a_joint_carries_the_weight_of_a_soft_block() {
    let mut world = World::with_settings(Settings::default().sleep(false)).unwrap();
    let (wall, shelf) = (world.spawn(BodyDef::fixed()).unwrap(), world.spawn(crate_at(0.0, 0.5)).unwrap());
    let weld = world.add_joint(WeldDef::new(wall, shelf, xy(0.0, 0.5))).unwrap();
    world.add_soft_body(jelly(0.6, 4).mass(20.0).stretch_compliance(5e-5).at(xy(0.0, 1.6))).unwrap();
    for _ in 0..180 {
        world.step(DT).unwrap();
        assert_near(world.body(shelf).unwrap().position().y, 0.5, 0.02);
    }
    assert_near(world.joint(weld).unwrap().force().y, 210.0, 5.0);
}

#[test]
fn soft_and_rigid_bodies_keep_their_momentum_together() {
    for (mass, awake) in [(0.1, true), (1.0, true), (1.0, false), (30.0, true)] {
        let mut world = weightless();
        let struck = world.spawn(weighing(crate_at(0.0, 0.3), mass).awake(awake)).unwrap();
        let towed = world.spawn(weighing(crate_at(-5.0, 0.2), mass)).unwrap();
        world.add_soft_body(jelly(1.0, 4).at(xy(-2.0, 0.0)).velocity(xy(5.0, 0.0))).unwrap();
        let rope = SoftBodyDef::rope(xy(-5.0, 0.7), xy(-5.0, 3.0), 12).unwrap().velocity(xy(-1.0, 2.0));
        world.add_soft_body(rope.anchor(0, towed)).unwrap();
        for _ in 0..90 {
            world.step(DT).unwrap();
            let rigid = world.bodies().map(|body| body.velocity() * body.mass());
            let momenta = rigid.chain(world.soft_bodies().map(|body| body.velocity() * body.mass()));
            assert_near(momenta.fold(xy(-4.0, -2.0), |sum, momentum| sum + momentum).length(), 0.0, 0.01);
        }
        assert!([struck, towed].iter().all(|&id| world.body(id).unwrap().velocity().length() > 0.02));
    }
}

#[test]
fn a_fast_ball_wakes_a_sleeping_cloth_and_is_caught() {
    let mut world = weightless();
    let cloth = world.add_soft_body(trampoline().awake(false)).unwrap();
    let shot = BodyDef::dynamic().at(xy(0.0, 5.0)).velocity(xy(0.0, -40.0)).shape(ball(0.3));
    let shot = world.spawn(weighing(shot, 0.2)).unwrap();
    run(&mut world, 0.05);
    assert!(!world.soft_body(cloth).unwrap().is_awake());
    run(&mut world, 0.5);
    assert!(world.body(shot).unwrap().position().y > 0.0);
}

#[test]
fn an_anchor_follows_its_body_and_ends_with_it() {
    let mut world = World::new();
    let hook = world.spawn(BodyDef::fixed().shape(block(1.0, 1.0))).unwrap();
    let rope =
        SoftBodyDef::rope(xy(0.0, 0.0), xy(0.0, -2.0), 11).unwrap().anchor(0, hook).linear_damping(5.0);
    let rope = world.add_soft_body(rope).unwrap();
    run(&mut world, 2.0);
    assert!(!world.soft_body(rope).unwrap().is_awake());
    assert_near(extent(&world, rope, 1).0, -2.0, 0.01);
    let turn = world.body(hook).unwrap().rotation();
    world.body_mut(hook).unwrap().teleport(xy(0.3, 0.0), turn).unwrap();
    run(&mut world, 3.0);
    assert_near(world.soft_body(rope).unwrap().positions()[0].x, 0.3, 1e-6);
    world.despawn(hook);
    assert_eq!(world.soft_body(rope).unwrap().holds().count(), 0);
    run(&mut world, 1.0);
    assert!(extent(&world, rope, 1).1 < -1.0);
}

/// A load of this mass at the end of a rope of 1 kg and 2 m from the origin.
fn hung(mass: f32, [x, y]: [f32; 2], particles: u32) -> (World, BodyId) {
    let mut world = World::new();
    let load =
        BodyDef::dynamic().at(xy(x, y) * 2.0).shape(ShapeDef::new(block(1.0, 1.0)).density(mass).mask(0));
    let load = world.spawn(load).unwrap();
    let rope = SoftBodyDef::rope(xy(0.0, 0.0), xy(x, y) * 2.0, particles as usize).unwrap();
    world.add_soft_body(rope.pin(0).anchor(particles - 1, load)).unwrap();
    (world, load)
}

#[test]
fn a_light_rope_carries_a_heavy_load_without_stretching() {
    for (mass, particles) in [(5.0, 21), (80.0, 21), (80.0, 50), (1000.0, 11), (1000.0, 21), (1000.0, 31)] {
        let (mut world, load) = hung(mass, [0.0, -1.0], particles);
        run(&mut world, 2.0);
        assert_near(world.body(load).unwrap().position().y, -2.0, 0.02);
    }
}

#[test]
fn a_heavy_load_swings_on_a_rope_and_gains_no_energy() {
    for mass in [10.0, 80.0, 1000.0] {
        let (mut world, load) = hung(mass, [0.8, -0.6], 21);
        for step in 0..400 {
            world.step(DT).unwrap();
            let load = world.body(load).unwrap();
            assert!(load.position().length() < 2.03, "{mass}, step {step}");
            let height = load.position().y + load.kinetic_energy() / f64::from(10.0 * mass);
            assert!(height < -1.15, "{mass}, step {step}: {height}");
        }
    }
}
