//! Joints under strain: stiffness, energy, and the same bits everywhere.

use super::*;

fn energy(world: &World) -> f64 {
    world
        .bodies()
        .map(|body| body.kinetic_energy() + 10.0 * f64::from(body.mass()) * body.center_of_mass().y)
        .sum()
}

/// Twenty links of 0.5 m and 1 kg from the origin along a direction, and a load at the end.
fn chain(link: Geometry, direction: [f32; 2], load: f32, extra_substeps: u32) -> (World, JointId, BodyId) {
    chain_of(20, link, direction, load, extra_substeps)
}

fn chain_of(
    links: u32,
    link: Geometry,
    [x, y]: [f32; 2],
    load: f32,
    extra_substeps: u32,
) -> (World, JointId, BodyId) {
    let (mut world, mut last) = grounded(10.0);
    let mut joints = Vec::new();
    for index in 0..=links {
        let (along, is_link) = (0.5 * index as f32, index < links);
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
fn a_loaded_chain_hangs_still_and_hardly_stretches() {
    for extra_substeps in [0, 12] {
        let (mut world, top, load) = chain(block(0.1, 0.5), [0.0, -1.0], 100.0, extra_substeps);
        for _ in 0..90 {
            world.step(DT).unwrap();
            assert_near(world.body(load).unwrap().position().y, -10.0, 0.005);
        }
        assert_near(world.joint(top).unwrap().force().y, 1200.0, 1.0);
        assert!(world.bodies().all(|body| body.velocity().length() < 1e-3));
    }
}

#[track_caller]
fn assert_no_gain(world: &mut World, steps: u32, allowance: f64, case: impl std::fmt::Debug) {
    let start = energy(world);
    for step in 0..steps {
        world.step(DT).unwrap();
        let gain = energy(world) - start;
        assert!(gain < allowance, "{case:?} gained {gain} J by step {step}");
    }
}

#[test]
fn a_swinging_chain_never_gains_energy_whatever_it_carries() {
    for (is_beads, load) in [(false, 1.0), (false, 4.0), (false, 100.0), (true, 7.0), (true, 1e4)] {
        let link = if is_beads { ball(0.05) } else { block(0.1, 0.5) };
        assert_no_gain(&mut chain(link, [1.0, 0.0], load, 0).0, 330, 0.5, (is_beads, load));
    }
}

#[test]
fn a_loaded_chain_keeps_its_limits_and_gains_no_energy_on_them() {
    for (limit, load) in [(0.1, 20.0), (0.1, 100.0), (0.3, 1000.0)] {
        let (mut world, mut last) = grounded(10.0);
        for index in 0..=20 {
            let x = 0.5 * index as f32;
            let link = weight(x + 0.25, 0.0, block(0.5, 0.1), if index < 20 { 1.0 } else { load });
            let body = world.spawn(link).unwrap();
            world.add_joint(hinge(last, body, xy(x, 0.0)).limits(-limit, limit)).unwrap();
            last = body;
        }
        assert_no_gain(&mut world, 400, 0.5, (limit, load));
        assert!(world.joints().all(|joint| joint.angle().unwrap().abs() < limit + 0.1), "{limit} {load}");
    }
}

#[test]
fn a_welded_beam_of_unlike_parts_comes_to_rest() {
    let (mut world, mut last) = grounded(10.0);
    for (index, width) in [0.45, 0.95, 0.95, 1.0, 0.7].into_iter().enumerate() {
        let body = world.spawn(weight(index as f32 + 0.5, 0.0, block(width, 0.4), 1.0)).unwrap();
        world.add_joint(WeldDef::new(last, body, xy(index as f32, 0.0))).unwrap();
        last = body;
    }
    assert_no_gain(&mut world, 1200, 0.01, "a beam");
    assert!(!world.body(last).unwrap().is_awake());
}

#[test]
fn a_long_chain_stays_whole_under_tension() {
    let mut world = chain_of(270, ball(0.05), [0.6, -0.8], 100.0, 0).0;
    assert_no_gain(&mut world, 100, 0.5, "270 beads");
    assert!(world.joints().all(|joint| joint.position_error() < 1e-3));
}

#[test]
fn a_rod_to_a_far_anchor_holds_and_adds_no_energy_whatever_the_substeps() {
    for substeps in [4, 8, 16, 64] {
        let (mut world, ground) = grounded(0.0);
        world.set_settings(world.settings().clone().substeps(substeps)).unwrap();
        let def = weight(2.0, 0.0, block(0.1, 0.1), 1.0).velocity(xy(0.0, 10.0));
        let body = world.spawn(def.angular_velocity(any_spin([3.0, 0.0, 3.0]))).unwrap();
        let rod = world.add_joint(DistanceDef::new(ground, body, xy(0.0, 0.0), xy(1.0, 0.0))).unwrap();
        let start = world.body(body).unwrap().kinetic_energy();
        for _ in 0..120 {
            world.step(DT).unwrap();
            assert!(world.joint(rod).unwrap().position_error() < 2e-3, "{substeps}");
            assert!(world.body(body).unwrap().kinetic_energy() < 1.001 * start, "{substeps}");
        }
    }
}

#[test]
fn a_chain_whose_post_is_teleported_closes_calmly() {
    for [x, y] in [[10.0, 0.0], [0.0, 10.0], [0.0, -10.0], [3000.0, 0.0]] {
        let (mut world, top, tip) = chain_of(10, block(0.1, 0.5), [0.0, -1.0], 1.0, 0);
        let post = world.joint(top).unwrap().bodies()[0];
        world.body_mut(post).unwrap().teleport(xy(x, y), turned_by(0.0)).unwrap();
        for _ in 0..60 {
            world.step(DT).unwrap();
            // That of a free swing from level.
            assert!(world.body(tip).unwrap().velocity().length() < 12.0, "{x} {y}");
        }
        assert!(world.joints().all(|joint| joint.position_error() < 1e-3), "{x} {y}");
    }
}

#[test]
fn a_disabled_joint_lets_go_and_closes_calmly_when_it_is_enabled() {
    let (mut world, top, tip) = chain_of(3, block(0.1, 0.5), [0.0, -1.0], 50.0, 0);
    run(&mut world, 0.2);
    world.joint_mut(top).unwrap().set_enabled(false).unwrap();
    run(&mut world, 0.5);
    assert!(!world.joint(top).unwrap().is_enabled());
    assert_eq!(world.joint(top).unwrap().force().length(), 0.0);
    assert_near(world.body(tip).unwrap().velocity().y, -5.0, 0.01);
    world.joint_mut(top).unwrap().set_enabled(true).unwrap();
    run(&mut world, 0.5);
    assert_near(world.body(tip).unwrap().position().y, -1.5, 1e-3);
    assert_near(world.body(tip).unwrap().velocity().y, 0.0, 0.01);
}

#[test]
fn a_small_body_far_from_its_anchor_is_held_firmly() {
    for (kind, arm) in (0..4).flat_map(|kind| [(kind, 2.0), (kind, 10.0)]) {
        let ((mut world, ground), anchor) = (grounded(10.0), xy(0.0, 0.0));
        let def = weight(arm, 0.0, block(0.1, 0.1), 1.0).angular_velocity(about_z(3.0));
        let body = world.spawn(def).unwrap();
        let def: JointDef = match kind {
            0 => WeldDef::new(ground, body, anchor).into(),
            1 => hinge(ground, body, anchor).limits(0.0, 1.0).into(),
            2 => hinge(ground, body, anchor).friction(1e4).into(),
            _ => SliderDef::new(ground, body, anchor, xy(0.0, 1.0)).limits(0.0, 1.0).into(),
        };
        let joint = world.add_joint(def).unwrap();
        assert_no_gain(&mut world, 90, 0.01, (kind, arm));
        assert_near(world.body(body).unwrap().position().y, 0.0, 0.005);
        assert!(world.joint(joint).unwrap().position_error() < 0.005, "{kind} {arm}");
    }
}

#[test]
fn heavy_loads_hang_from_rods_sliders_and_welds_without_stretching_them() {
    for kind in 0..3 {
        let (mut world, mut last) = grounded(10.0);
        let mut joints = Vec::new();
        for (index, mass) in [1.0, 1.0, 1.0, 1.0, 500.0].into_iter().enumerate() {
            let (top, centre) = (xy(0.0, -(index as f32)), xy(0.0, -1.0 - index as f32));
            let body = world.spawn(weight(0.0, centre.y, ball(0.4), mass)).unwrap();
            let def: JointDef = match kind {
                0 => DistanceDef::new(last, body, top, centre).into(),
                1 => SliderDef::new(last, body, centre, xy(1.0, 0.0)).into(),
                _ => WeldDef::new(last, body, top.midpoint(centre)).into(),
            };
            joints.push(world.add_joint(def).unwrap());
            last = body;
        }
        run(&mut world, 1.5);
        assert_near(world.body(last).unwrap().position().y, -5.0, 0.005);
        assert_near(world.joint(joints[0]).unwrap().force().y, 5040.0, 5.0);
        assert!(!world.body(last).unwrap().is_awake());
    }
}

#[test]
fn a_light_chain_between_heavy_bodies_settles_on_the_floor_and_sleeps() {
    let mut world = World::new();
    world.spawn(floor()).unwrap();
    let heavy =
        |x: f32| BodyDef::dynamic().at(xy(x, 2.0)).shape(ShapeDef::new(block(1.0, 1.0)).density(50.0));
    let mut last = world.spawn(heavy(-0.5).velocity(xy(2.0, 0.0))).unwrap();
    for index in 0..=8 {
        let x = 0.5 * index as f32;
        let link = BodyDef::dynamic().at(xy(x + 0.25, 2.0)).shape(ShapeDef::new(ball(0.2)).density(5.0));
        let body = world.spawn(if index < 8 { link.angular_damping(2.0) } else { heavy(x + 0.5) }).unwrap();
        world.add_joint(hinge(last, body, xy(x, 2.0))).unwrap();
        last = body;
    }
    run(&mut world, 8.0);
    assert!(world.bodies().all(|body| !body.is_awake()));
    assert!(world.bodies().skip(1).all(|body| body.position().y > 0.19));
    assert!(world.joints().all(|joint| joint.position_error() < 1e-3));
}

#[test]
fn a_figure_that_lands_at_speed_stays_in_one_piece_and_above_the_floor() {
    for (speed, lean) in [(15.0, 0.02), (30.0, 0.1), (100.0, 0.05), (30.0, 0.25)] {
        let mut world = World::new();
        world.spawn(floor()).unwrap();
        let place = |index: f32| xy(lean * index, 1.0 + 0.3 * index);
        let parts = [0.0, 1.0, 2.0, 3.0, 4.0].map(|index| {
            let def = BodyDef::dynamic().at(place(index)).velocity(xy(0.0, -speed)).shape(ball(0.12));
            world.spawn(def).unwrap()
        });
        for (index, pair) in parts.windows(2).enumerate() {
            world.add_joint(hinge(pair[0], pair[1], place(index as f32 + 0.5)).limits(-1.0, 1.0)).unwrap();
        }
        for step in 0..60 {
            assert_no_gain(&mut world, 1, 0.5, (speed, step));
            // Left to itself, a joint would open by up to the travel of a step: 0.25 m and more.
            assert!(world.joints().all(|joint| joint.position_error() < 0.005), "{speed} {step}");
            assert!(parts.iter().all(|&part| world.body(part).unwrap().position().y > 0.0));
        }
    }
}

/// A square of knots that hangs by one corner, with a load at the opposite one.
fn mesh(world: &mut World, ground: BodyId, side: usize, (radius, load): (f32, f32), tie: Tie) {
    let mut knots = Vec::new();
    for index in 0..side * side {
        let (x, y) = (0.5 * (index % side) as f32, -0.5 * (index / side) as f32);
        let mass = if index + 1 == side * side { load } else { 1.0 };
        let knot = world.spawn(weight(x, y, ball(radius), mass)).unwrap();
        if index % side > 0 {
            world.add_joint(tie(index, knots[index - 1], knot, x - 0.25, y)).unwrap();
        }
        if index >= side {
            world.add_joint(pin(knots[index - side], knot, xy(x, y + 0.25))).unwrap();
        }
        knots.push(knot);
    }
    world.add_joint(pin(ground, knots[0], xy(0.0, 0.25))).unwrap();
}

type Tie = fn(usize, BodyId, BodyId, f32, f32) -> JointDef;
const PINS: Tie = |_, a, b, x, y| pin(a, b, xy(x, y)).into();
const ALL_KINDS: Tie = |index, a, b, x, y| {
    let mut kinds = passive_kinds(a, b, x, y);
    kinds.swap_remove(index % kinds.len())
};

#[test]
fn a_mesh_that_swings_a_heavy_body_never_gains_energy() {
    for (side, tie) in [(5, PINS), (26, PINS), (26, ALL_KINDS)] {
        for knots in [(0.2, 300.0), (0.02, 1.0)] {
            let (mut world, ground) = grounded(10.0);
            mesh(&mut world, ground, side, knots, tie);
            assert_no_gain(&mut world, 150, 0.5, (side, knots));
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
fn no_arrangement_of_joints_gains_energy() {
    let kinds = passive_kinds(Prefab::part(0), Prefab::part(1), 0.0, 0.0).len();
    for seed in 0..9 * (kinds + 4) {
        let ((mut world, ground), kind) =
            (grounded(10.0), Some(seed % (kinds + 4)).filter(|&kind| kind < kinds));
        let mass_range = [1.0, 30.0, 1000.0][seed / (kinds + 4) % 3];
        contraption(&mut world, ground, &mut Dice(seed as u64), kind, mass_range);
        // A hundredth of what it starts with, and of what a fall of one metre would add.
        let weight: f64 = world.bodies().map(|body| 10.0 * f64::from(body.mass())).sum();
        let allowance = 0.01 * (energy(&world) + weight);
        assert_no_gain(&mut world, 400, allowance, (seed, kind, mass_range));
    }
}

#[test]
fn locked_axes_that_a_joint_works_against_never_make_it_explode() {
    let kinds = passive_kinds(Prefab::part(0), Prefab::part(1), 0.0, 0.0).len();
    for seed in 0..4 * kinds {
        let ((mut world, ground), dice) = (grounded(10.0), &mut Dice(seed as u64));
        let def = weight(dice.between(0.5, 3.0), dice.between(-2.0, 2.0), block(0.5, 0.5), 1.0);
        let body = world.spawn(def).unwrap();
        world.add_joint(passive_kinds(ground, body, 0.0, 0.0).swap_remove(seed % kinds)).unwrap();
        let locks = std::array::from_fn(|_| dice.below(2) == 0);
        world.body_mut(body).unwrap().set_locked_translations(locks).unwrap();
        assert_no_gain(&mut world, 240, 0.5, (seed, locks));
        assert!(world.body(body).unwrap().is_enabled(), "seed {seed}");
    }
}

#[test]
fn a_body_teleported_from_its_joint_comes_back() {
    for seed in 0..20 {
        let ((mut world, ground), dice) = (grounded(0.0), &mut Dice(seed));
        let body = world.spawn(weight(1.0, 0.0, block(0.5, 0.5), 1.0)).unwrap();
        let joint = world.add_joint(WeldDef::new(ground, body, xy(0.0, 0.0))).unwrap();
        let (place, angle) = (xy(dice.between(-9.0, 9.0), dice.between(-9.0, 9.0)), dice.between(-3.0, 3.0));
        world.body_mut(body).unwrap().teleport(place, turned_by(angle)).unwrap();
        run(&mut world, 0.5);
        assert!(world.joint(joint).unwrap().position_error() < 1e-3, "seed {seed}");
        assert!(world.body(body).unwrap().kinetic_energy() < 1e-3, "seed {seed}");
    }
}

#[test]
fn joints_give_the_same_bits_at_every_width_and_thread_count() {
    let hashes =
        [(Simd::Portable, 1), (Simd::Avx2, 2), (Simd::Avx512, 1), (Simd::Auto, 3)].map(|(simd, threads)| {
            let mut world = World::with_settings(Settings::default().simd(simd).threads(threads)).unwrap();
            let (ground, mut dice) = (world.spawn(BodyDef::fixed()).unwrap(), Dice(1));
            for _ in 0..120 {
                contraption(&mut world, ground, &mut dice, None, 100.0);
            }
            mesh(&mut world, ground, 26, (0.2, 30.0), ALL_KINDS);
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
            run(&mut world, 0.4);
            world.state_hash()
        });
    assert_eq!(hashes, [hashes[0]; 4]);
}
