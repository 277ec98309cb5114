//! Joints under strain: stiffness, energy, and the same bits everywhere.

use super::*;

fn energy(world: &World) -> f64 {
    world
        .bodies()
        .map(|body| body.kinetic_energy() + 10.0 * f64::from(body.mass()) * body.center_of_mass().y)
        .sum()
}

/// Twenty links of 0.5 m and 1 kg from the origin along a direction, and a load at the end.
fn chain(link: Geometry, [x, y]: [f32; 2], load: f32, extra_substeps: u32) -> (World, JointId, BodyId) {
    let (mut world, mut last) = grounded(10.0);
    let mut joints = Vec::new();
    for index in 0..=20 {
        let (along, is_link) = (0.5 * index as f32, index < 20);
        let def = if is_link {
            weight(x * (along + 0.25), y * (along + 0.25), link.clone(), 1.0).rotation(turned_by(x.atan2(-y)))
        } else {
            weight(x * along, y * along, ball(0.5), load).extra_substeps(extra_substeps)
        };
        let body = world.spawn(def.can_sleep(false)).unwrap();
        joints.push(world.add_joint(hinge(last, body, xy(x, y) * along)).unwrap());
        last = body;
    }
    (world, joints[0], last)
}

#[test]
#[ignore = "fails"]
fn a_loaded_chain_hangs_still_and_hardly_stretches() {
    for (extra_substeps, most) in [(0, 0.3), (12, 0.05)] {
        let (mut world, top, load) = chain(block(0.1, 0.5), [0.0, -1.0], 100.0, extra_substeps);
        run(&mut world, 10.0);
        assert_near(world.joint(top).unwrap().force().y, 1200.0, 6.0);
        assert_near(world.body(load).unwrap().position().y, -10.0, most);
        assert!(world.bodies().all(|body| body.velocity().length() < 0.01));
    }
}

#[test]
#[ignore]
fn measure() {
    for load in [1.0, 10.0, 100.0, 1000.0] {
        for extra in [0, 4, 12, 28] {
            let (mut world, top, end) = chain(block(0.1, 0.5), [0.0, -1.0], load, extra);
            let mut out = String::new();
            for _ in 0..4 {
                let (mut low, mut fast) = (0.0f64, 0.0f32);
                for _ in 0..180 {
                    world.step(DT).unwrap();
                    let b = world.body(end).unwrap();
                    low = low.max(-10.0 - b.position().y);
                    fast = fast.max(b.velocity().length());
                }
                out += &format!(" [{low:.4} v{fast:.4}]");
            }
            println!("load {load} extra {extra} force {} {out}", world.joint(top).unwrap().force().y);
        }
    }
}

#[test]
#[ignore = "fails"]
fn a_swinging_chain_never_gains_energy_whatever_it_carries() {
    for link in [block(0.1, 0.5), ball(0.05)] {
        for load in [1.0, 100.0, 1000.0] {
            let (mut world, ..) = chain(link.clone(), [1.0, 0.0], load, 0);
            for step in 0..1200 {
                world.step(DT).unwrap();
                assert!(energy(&world) < 0.5, "{} J at step {step} with {load} kg", energy(&world));
            }
        }
    }
}

#[test]
fn a_strong_motor_does_not_force_a_tiny_body_through_its_limit() {
    for effort in [1e3, 1e9, f32::INFINITY] {
        let (mut world, ground) = grounded(10.0);
        let [a, b] = [0.02, 5.0].map(|x| world.spawn(weight(x, 0.0, ball(0.01), 1e-3)).unwrap());
        let turning =
            world.add_joint(hinge(ground, a, xy(0.0, 0.0)).limits(-1.0, 1.0).motor(50.0, effort)).unwrap();
        let slider =
            SliderDef::new(ground, b, xy(5.0, 0.0), xy(1.0, 1.0)).limits(-1.0, 1.0).motor(-50.0, effort);
        let sliding = world.add_joint(slider).unwrap();
        run(&mut world, 2.0);
        assert_near(angle(&world, turning), 1.0, 1e-3);
        assert_near(travel(&world, sliding), -1.0, 1e-3);
        assert_eq!(world.counters().awake_bodies, 0);
    }
}

#[test]
fn a_limit_hit_at_speed_stops_the_body_dead() {
    let (mut world, ground) = grounded(0.0);
    let body =
        world.spawn(crate_at(1.0, 0.0).velocity(xy(0.0, 60.0)).angular_velocity(about_z(60.0))).unwrap();
    let joint = world.add_joint(hinge(ground, body, xy(0.0, 0.0)).limits(-1.0, 2.0)).unwrap();
    for _ in 0..30 {
        world.step(DT).unwrap();
        assert!(angle(&world, joint) < 2.03);
    }
    assert_near(angle(&world, joint), 2.0, 0.03);
    assert_near(world.body(body).unwrap().kinetic_energy(), 0.0, 1e-3);
}

/// Adds a row of moving bodies of uneven mass, joined by one kind or by any, to the ground and perhaps in a loop.
fn contraption(world: &mut World, ground: BodyId, dice: &mut Dice, kind: Option<usize>, mass_range: f32) {
    let (count, mut last) = (2 + dice.below(5), ground);
    for index in 0..count {
        let mass = mass_range.powf(dice.between(-0.5, 0.5));
        let def =
            weight(index as f32 + 0.5, 0.0, block(dice.between(0.2, 1.0), dice.between(0.1, 0.6)), mass);
        let body = world.spawn(def.velocity(any_vector([(); 3].map(|()| dice.between(-3.0, 3.0))))).unwrap();
        let mut kinds = passive_kinds(last, body, index as f32, 0.0);
        world.add_joint(kinds.swap_remove(kind.unwrap_or_else(|| dice.below(kinds.len())))).unwrap();
        last = body;
    }
    if dice.below(2) == 0 {
        world
            .add_joint(DistanceDef::new(last, ground, xy(count as f32, 0.0), xy(count as f32 - 0.5, 1.5)))
            .unwrap();
    }
}

#[test]
#[ignore = "fails"]
fn no_arrangement_of_joints_gains_energy() {
    let kinds = passive_kinds(Prefab::part(0), Prefab::part(1), 0.0, 0.0).len();
    let mut failures = Vec::new();
    for seed in 0..6 * (kinds + 4) {
        let ((mut world, ground), kind) =
            (grounded(10.0), Some(seed % (kinds + 4)).filter(|&kind| kind < kinds));
        let mass_range = [1.0, 30.0, 1000.0][seed / (kinds + 4) % 3];
        contraption(&mut world, ground, &mut Dice(seed as u64), kind, mass_range);
        // A hundredth of what it starts with, and of what a fall of one metre would add.
        let start = energy(&world);
        let most =
            start + 0.01 * (start + world.bodies().map(|body| 10.0 * f64::from(body.mass())).sum::<f64>());
        let mut greatest = f64::MIN;
        for _ in 0..400 {
            world.step(DT).unwrap();
            assert!(energy(&world).is_finite() && world.events().bodies_lost().is_empty());
            greatest = greatest.max(energy(&world));
        }
        if greatest > most {
            failures.push((seed, kind, mass_range, start, greatest));
        }
    }
    assert!(failures.is_empty(), "{failures:?}");
}

#[test]
fn joints_give_the_same_bits_at_every_width_and_thread_count() {
    let hashes =
        [(Simd::Portable, 1), (Simd::Avx2, 2), (Simd::Avx512, 1), (Simd::Auto, 3)].map(|(simd, threads)| {
            let mut world = World::with_settings(Settings::default().simd(simd).threads(threads)).unwrap();
            let (ground, mut dice) = (world.spawn(BodyDef::fixed()).unwrap(), Dice(1));
            for _ in 0..300 {
                contraption(&mut world, ground, &mut dice, None, 100.0);
            }
            // More joints on one body than there are colours.
            let hub = world.spawn(weight(-5.0, 0.0, ball(1.0), 50.0)).unwrap();
            for index in 0..80 {
                let body = world
                    .spawn(weight(-4.0, 0.0, ball(0.2), 1.0).velocity(xy(0.0, 0.1 * index as f32)))
                    .unwrap();
                let mut kinds = passive_kinds(hub, body, -4.5, 0.0);
                world
                    .add_joint(kinds.swap_remove(index % kinds.len()).max_force(200.0).break_torque(40.0))
                    .unwrap();
            }
            run(&mut world, 0.7);
            world.state_hash()
        });
    assert_eq!(hashes, [hashes[0]; 4]);
}
